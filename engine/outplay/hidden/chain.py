"""Driving the Markov chain over a player's histories, so that its draws forget the true one.

Among the cards of a deal, it walks from the truth until that is forgotten. A few secrets under many
constraints are more apt to trap a walk, so those are grown afresh.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable
from time import perf_counter
from typing import Any, NamedTuple

from outplay.engine.runner import Runner
from outplay.game.record import Record
from outplay.hidden import knowledge
from outplay.searches.hidden import histories
from outplay.searches.hidden.histories import COLUMNS
from outplay.searches.hidden.metropolis import walk
from outplay.searches.hidden.regrowth import regrow
from outplay.searches.memory import Region

# A round of the burn-in plays so many proposals, for each hidden move and in any case.
ROUND, SHORTEST_ROUND, MOST_ROUNDS = 8, 128, 32
ENOUGH_CHANGES = 5  # for each hidden move, on average
# Proposals for a block of moves that has not changed: at first, and before it is given up.
BLOCK_TRIES, MOST_BLOCK_TRIES = 1024, 200_000
COVER = 8  # times as many tries as a block has choices are taken to try them all
FEW_BITS, BITS_A_LETTER = 16, 4  # in a choice of moves, and in a view's text
FEW_DRAWS = 16  # between looks at the clock
FEW_SECRETS = 24  # hidden moves
FEW_WAYS = 32  # for a block to go. It is then found again, and need not be taken as shown.
# Proposals that are played: to grow a first history, others beside it, or an earlier move's.
GROWING_TRIES, MORE_TRIES, MENDING_TRIES = 300_000, 20_000, 2000
GROWTHS = 32  # among which the draws are shared


class Sprout(NamedTuple):
    """What is grown of a history, for a player's next move to go on from."""

    moves: list[int]
    shown: dict[int, int]  # by ply


class Chain:
    """The `line` holds a survey of the true history. `run` puts a task to it."""

    def __init__(
        self,
        runner: Runner,
        run: Callable[..., Runner],
        line: Region,
        record: Record,
        player: int,
        scale: float,
    ) -> None:
        self._runner = runner
        self._line, self._record, self._player, self._scale = line, record, player, scale
        self._blocks, self._misses = Region(8 * (len(record.moves) + 2)), Region(16 * BLOCK_TRIES)
        self._run = functools.partial(run, block_proposals=self._blocks, misses=self._misses)
        self._hidden = [ply for ply, alike in enumerate(self._column(histories.ALIKE)) if alike > 1]
        self._shown: dict[int, int] = {}
        self._grown: list[int] = []

    def _column(self, column: int) -> list[int]:
        return self._line.words[column::COLUMNS].tolist()

    def _put(self, column: int, values: dict[int, int]) -> None:
        for ply, value in values.items():
            self._line.words[ply * COLUMNS + column] = value

    def draw(self, count: int, apart: float, due: float | None, earlier: Sprout | None) -> bool:
        """False if it cannot leave the truth. The draws are this share of a burn-in `apart`,
        and end when they are `due`, once there are some."""
        if earlier:
            self._shown, proposals = earlier.shown, ROUND * ROUND * len(self._hidden)
            if earlier.moves and self._grow(earlier.moves, MENDING_TRIES):
                return self._draw(count, math.ceil(apart * proposals), due)
            self._line.bytes[:] = bytes(len(self._line.bytes))
            self._put(histories.MOVE, dict(enumerate(self._record.moves)))
            self._run(histories.survey)
        self._grown = self._grown if self._has_few_secrets() else []
        hidden = [ply for ply in self._hidden if ply not in self._shown]
        proposals, has_mixed = self._burn_in(len(hidden))
        blocks = self._stuck(hidden, 1 if has_mixed else ENOUGH_CHANGES)
        self._put(histories.BLOCK, {ply: block for block in blocks for ply in blocks[block]})
        are_free = [self._thaw(block, plies, apart) for block, plies in blocks.items()]
        moves = self._column(histories.MOVE)  # as those that are shown may have changed places
        self._shown = {ply: moves[ply] for ply in self._shown}
        if self._grow(self._grown, GROWING_TRIES) if self._has_few_secrets() else all(are_free):
            return self._draw(count, math.ceil(apart * proposals), due)
        return False

    def _draw(self, count: int, proposals: int, due: float | None) -> bool:
        """With few secrets it grows others, for about as long as the first one took."""
        step, left = -(-count // GROWTHS), max(self._runner.s.replays / self._scale, MORE_TRIES)
        if not self._has_few_secrets():
            step, left = count if due is None else FEW_DRAWS, 0
        for done in range(0, count, step):
            if done and left > 0:
                is_grown = self._grow([], left if due is None else MENDING_TRIES)
                left -= self._runner.s.replays / self._scale
                if not is_grown:
                    self._return_to(self._grown)
            self._run(walk, proposals=proposals, wanted_draws=min(step, count - done))
            self._grown = self._column(histories.MOVE)[:-1]
            if due is not None and perf_counter() > due:
                break
        return True

    @property
    def sprout(self) -> Sprout:
        return Sprout(self._grown, self._shown)

    # Growing afresh

    def _is_deal(self) -> bool:
        """It is known by its numbers of outcomes, which fall with each card."""
        counts, movers = self._column(histories.COUNT), self._column(histories.MOVER)
        dealt = itertools.pairwise(ply for ply, mover in enumerate(movers) if mover < 0)
        falls = {ply for last, ply in dealt if counts[ply] == counts[last] - 1}
        return 3 * len(falls.intersection(self._hidden)) >= len(self._hidden) > 2

    def _has_few_secrets(self) -> bool:
        return 0 < len(self._hidden) - len(self._shown) <= FEW_SECRETS and not self._is_deal()

    def _grow(self, moves: list[int], tries: float) -> bool:
        """From these moves, which owe nothing to the truth."""
        self._put(histories.SHOWN, {ply: move + 1 for ply, move in self._shown.items()})
        self._put(histories.MOVE, dict(enumerate(moves)))
        try:
            given = {"carried": len(moves), "proposals": math.ceil(tries * self._scale)}
            return bool(self._run(regrow, **given).s.score)
        finally:  # for a limit may have come
            if (grown := self._runner.s.grown) >= len(self._grown):
                self._grown = self._column(histories.MOVE)[:grown]

    def _return_to(self, moves: list[int]) -> None:
        """A whole history that a walk has left, in which shown moves may have changed places."""
        self._put(histories.SHOWN, dict.fromkeys(self._shown, 0))
        self._put(histories.MOVE, dict(enumerate(moves)))
        fits = self._run(regrow, carried=len(moves), proposals=0).s.score
        assert fits

    # Walking from the truth

    def _burn_in(self, hidden: int) -> tuple[int, bool]:
        """The proposals that it took, and whether enough were accepted."""
        each = max(ROUND * hidden, SHORTEST_ROUND)
        proposals = replays = accepted = 0
        while replays < each or (
            accepted < ENOUGH_CHANGES * hidden and replays < MOST_ROUNDS * each
        ):
            more = min(proposals * each // (2 * replays + 1), 8 * proposals) + each
            s = self._run(walk, proposals=more).s
            proposals, replays, accepted = (
                proposals + more,
                replays + s.replays,
                accepted + s.accepted,
            )
            if proposals > 4096 * each:  # hardly any is even played
                break
        return proposals, accepted >= ENOUGH_CHANGES * hidden

    def _stuck(self, hidden: list[int], least: int) -> dict[int, list[int]]:
        """The moves that have hardly changed, or have only changed places with one another, as dice
        do whose sum is known. They go by one more than the ply at which changes were seen."""
        columns = histories.CHANGES, histories.FRESH, histories.FAILS_AT, histories.MOVE
        changes, fresh, fails_at, moves = map(self._column, columns)
        true = Counter(self._record.moves[ply] for ply in hidden if not fresh[ply])
        groups, blocks, is_deal = defaultdict[int, list[int]](list), {}, self._is_deal()
        for ply in hidden:
            groups[1 + fails_at[ply]].append(ply)
        for block, plies in groups.items():
            kept = (Counter(moves[ply] for ply in plies) & true).total()
            is_shuffled = 2 * kept > len(plies) > 1 and not any(fresh[ply] for ply in plies)
            counted = changes if is_deal else fresh
            if stuck := [ply for ply in plies if is_shuffled or counted[ply] < least]:
                blocks[block] = stuck
        return blocks

    def _could_show(self, plies: list[int], view_at: int) -> bool:
        """Whether a view is long enough to tell which moves were made, as a checksum is not."""
        counts = self._column(histories.COUNT)
        bits = sum(math.log2(counts[ply] / place) for place, ply in enumerate(plies, 1))
        if bits < FEW_BITS:
            return True
        line = self._record.moves[: view_at + 1]
        shown: Any = knowledge.world_after(self._record.start, line)
        return bits <= BITS_A_LETTER * len(repr(shown.view(self._player)))

    def _thaw(self, block: int, plies: list[int], apart: float) -> bool:
        """Draws together some moves that did not change one by one, as all were seen through at
        the same ply. False if the player cannot know them, and yet no others were found.

        If different draws never give the same view, that view has shown the moves, as at a
        showdown. If they do, only to try them all can show that the player has worked them out.
        """
        counts = self._column(histories.COUNT)
        enough = COVER * math.prod(counts[ply] for ply in plies)
        could_show = functools.cache(lambda: self._could_show(plies, block - 1))
        true = sorted(self._record.moves[ply] for ply in plies)
        tries, accepted, misses = 0, 0, dict[int, int]()
        while accepted < ENOUGH_CHANGES and (accepted or tries < enough):
            if tries >= max(MOST_BLOCK_TRIES * self._scale, BLOCK_TRIES):
                return False
            more = max(tries // 2, 16)
            s = self._run(walk, only_block=block, proposals=more, most_misses=BLOCK_TRIES).s
            tries, found, moves = tries + more, self._misses.words, self._column(histories.MOVE)
            misses.update(zip(found[: 2 * s.missed : 2], found[1 : 2 * s.missed : 2], strict=True))
            is_kept = sorted(moves[ply] for ply in plies) == true  # though its order may change
            accepted += s.accepted if accepted or not is_kept else 0
            is_shown = not accepted and len({*misses.values()}) == len(misses)
            if is_shown and tries >= min(BLOCK_TRIES, enough) and could_show():
                self._shown |= {ply: moves[ply] for ply in plies if enough > COVER * FEW_WAYS}
                return True
        if accepted:
            self._blocks.words[block] = math.ceil(apart * tries)
        return True
