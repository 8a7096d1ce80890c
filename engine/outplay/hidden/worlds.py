"""Drawing worlds that a player cannot tell from the true one.

Where the histories are few, they are all listed, and the draw is exact. Otherwise a Markov chain
walks over them. That starts at the truth, so nothing is drawn until it has forgotten its start.
"""

from __future__ import annotations

import functools
import math
import random
from collections import Counter, defaultdict
from time import perf_counter
from typing import Any

from outplay.api import default_engine
from outplay.compiler import catalog
from outplay.engine.call import Call
from outplay.engine.halts import StartAgain
from outplay.engine.runner import Runner
from outplay.engine.state import state_of
from outplay.errors import ArgumentError, CompileError, GameError
from outplay.game import arguments, contract
from outplay.game.base import Game
from outplay.game.members import is_hidden
from outplay.game.record import Record
from outplay.game.redeals import has_redeal, redeals
from outplay.game.scores import MAX_PLY
from outplay.game.silence import silently
from outplay.game.states import clone
from outplay.hidden import knowledge
from outplay.searches.hidden import HISTORIES, histories
from outplay.searches.hidden.histories import COLUMNS, list_histories, survey
from outplay.searches.hidden.metropolis import walk
from outplay.searches.memory import Region
from outplay.searches.search import Task

LISTING_STEPS = 2_000_000  # moves that are made in listing all the histories
LAST_RESORT_STEPS = 30_000_000  # the same, where the chain is stuck
PYTHONS_SHARE = 1 / 100  # of such budgets, for rules that are not compiled
# A round of the burn-in plays so many proposals, for each hidden move and in any case.
ROUND, SHORTEST_ROUND, MOST_ROUNDS = 8, 128, 32
ENOUGH_CHANGES = 5  # for each hidden move, on average
# Proposals for a block of moves that has not changed: at first, and before it is given up.
BLOCK_TRIES, MOST_BLOCK_TRIES = 1024, 200_000
COVER = 8  # times as many tries as a block has choices are taken to try them all
FEW_BITS, BITS_A_LETTER = 16, 4  # in a choice of moves, and in a view's text
FEW_DRAWS = 16  # between looks at the clock
APART = 1 / 2  # of the burn-in, between two worlds that a user is given


def determinize(game: Game, player: int, count: int = 1, seed: int | None = None) -> list[Game]:
    """Games that this player cannot tell from `game`, each as likely as chance makes it.

    The other players are taken to have been as likely to make one move as another.
    """
    arguments.check_game(game, may_hide=True)
    if (seat := arguments.needed("player", player, 0)) >= game.PLAYERS:
        raise ArgumentError(f"the players are numbered 0 to {game.PLAYERS - 1}, not {player!r}")
    wanted = arguments.needed("count", count, 0)
    rng = random.Random(arguments.count("seed", seed, least=-(1 << 128)))
    return silently(game, _determinize, game, seat, wanted, rng)


def _determinize(game: Game, player: int, count: int, rng: random.Random) -> list[Game]:
    if not is_hidden(game):
        return [clone(game) for _ in range(count)]
    if has_redeal(game):
        return [world for _, world in zip(range(count), redeals(game, player, rng), strict=False)]
    record = knowledge.checked_record(game)

    def draw(call: Call) -> list[tuple[int, ...]]:
        call.rng = rng
        sampler = Sampler(call, game, record, player, count)
        sampler.draw(LISTING_STEPS, APART)
        return sampler.lines()

    start, state = record.start, state_of(default_engine())
    lines = state.ask(start, contract.listed(start), draw, proving=True, uses_hooks=False)
    rng.shuffle(lines)
    made = {line: knowledge.world_after(start, line) for line in {*lines}}
    return [clone(made[line]) for line in lines]


def kept_words(call: Call) -> int:
    return 2 + (call.root.entry.program.sizes.state_size // 8 if call.root.entry else 0)


class Sampler:
    """The call is about the record's start. What has been `drawn` stands if a limit ends it."""

    def __init__(self, call: Call, game: Game, record: Record, player: int, count: int) -> None:
        if (plies := len(record.moves)) > MAX_PLY:
            raise GameError(f"the game has passed the limit of {MAX_PLY} plies; give it a redeal()")
        self._call, self._game, self._record, self._count = call, game, record, count
        self._plies, self._scale = plies, 1 if call.root.entry else PYTHONS_SHARE
        self._line, self.drawn = Region(8 * COLUMNS * (plies + 1)), Region(8 + 8 * count * plies)
        self._blocks, self._misses = Region(8 * (plies + 2)), Region(16 * BLOCK_TRIES)
        self._given: dict[str, Any] = {
            **{"player": player, "plies": plies, "kept_words": kept_words(call)},
            **{"line": self._line, "line_reals": self._line, "drawn": self.drawn},
            **{"block_proposals": self._blocks, "misses": self._misses},
            "line_states": Region(16 * (plies + 1) * kept_words(call)),
            "pinned": Region(8 * histories.PINS),
        }
        for ply, move in enumerate(record.moves):
            self._line.words[ply * COLUMNS + histories.MOVE] = move

    def lines(self) -> list[tuple[int, ...]]:
        words, plies = self.drawn.words, self._plies
        return [(*words[1 + n * plies :][:plies],) for n in range(words[0])]

    def draw(self, steps: int, apart: float, due: float | None = None) -> None:
        """It lists the histories if that takes so many `steps`. Otherwise the chain's draws are
        this share of its burn-in `apart`, and end when they are `due`, once it has some."""
        try:
            self._survey()
            steps = int(steps * self._scale)
            if not (self._steps_to_list() <= steps and self._list(2 * steps)):
                self._walk(apart, due)
        finally:
            self._call.runner(HISTORIES).discard_all()

    def _run(self, task: Task, **more: Any) -> Runner:
        return self._call.run(HISTORIES, task, **self._given, **more, rng=self._call.new_seed())

    def _column(self, column: int) -> list[int]:
        return self._line.words[column::COLUMNS].tolist()

    def _survey(self) -> None:
        call, game, runner = self._call, self._game, self._run(survey)
        count, mover = self._column(histories.COUNT)[-1], self._column(histories.MOVER)[-1]
        found = runner.arrays["last_views"].words.tolist(), mover if count else None, count
        if runner.s.score == self._plies and found == knowledge.situation(game):
            return
        if not (call.root.entry and knowledge.leads_to(self._record, game)):
            raise knowledge.off_the_record(game)
        fall_back(call, "its views or its moves are not the same compiled as in Python")

    # Listing

    def _steps_to_list(self) -> float:
        """If every history branched as the true one does."""
        steps, lines = 0.0, 1.0
        for count, alike in zip(
            *map(self._column, (histories.COUNT, histories.ALIKE)), strict=True
        ):
            steps, lines = steps + lines * count, min(lines * alike, 1e100)
        return steps

    def _list(self, steps: int) -> bool:
        s = self._run(list_histories, steps_left=steps).s
        if s.steps_left < 0:
            return False
        stride = s.mass / max(self._count, 1)
        marks = {"mark": stride * 0.999999 * self._call.rng.random(), "mark_stride": stride}
        try:
            self._run(list_histories, steps_left=steps, wanted_draws=self._count, **marks)
        except BaseException:
            self.drawn.words[0] = 0  # the first few are not a fair sample
            raise
        return True

    # The chain

    def _walk(self, apart: float, due: float | None) -> None:
        hidden = [ply for ply, alike in enumerate(self._column(histories.ALIKE)) if alike > 1]
        proposals, has_mixed = self._burn_in(len(hidden))
        blocks = self._stuck(hidden, 1 if has_mixed else ENOUGH_CHANGES)
        for block, plies in blocks.items():
            for ply in plies:
                self._line.words[ply * COLUMNS + histories.BLOCK] = block
        if all(self._thaw(block, plies, apart) for block, plies in blocks.items()):
            while left := self._count - self.drawn.words[0]:
                draws = left if due is None else min(left, FEW_DRAWS)
                self._run(walk, proposals=math.ceil(apart * proposals), wanted_draws=draws)
                if due is not None and perf_counter() > due:
                    break
        elif not self._list(int(LAST_RESORT_STEPS * self._scale)):
            raise GameError(
                f"player {self._given['player']} cannot tell all that is hidden, but no other way "
                "could be found for the game to have gone: too many hidden moves would have to "
                f"change at once. Give {type(self._game).__name__} a redeal(player, rng)"
            )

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
        groups, blocks = defaultdict[int, list[int]](list), {}
        for ply in hidden:
            groups[1 + fails_at[ply]].append(ply)
        for block, plies in groups.items():
            kept = (Counter(moves[ply] for ply in plies) & true).total()
            is_shuffled = 2 * kept > len(plies) > 1 and not any(fresh[ply] for ply in plies)
            if stuck := [ply for ply in plies if is_shuffled or changes[ply] < least]:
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
        return bits <= BITS_A_LETTER * len(repr(shown.view(self._given["player"])))

    def _thaw(self, block: int, plies: list[int], apart: float) -> bool:
        """Draws together some moves that did not change one by one, as all were seen through at
        the same ply. False if the player cannot know them, and yet no others were found.

        If different draws never give the same view, that view has shown the moves, as at a
        showdown. If they do, only to try them all can show that the player has worked them out.
        """
        counts = self._column(histories.COUNT)
        enough = COVER * math.prod(counts[ply] for ply in plies)
        could_show = functools.cache(lambda: self._could_show(plies, block - 1))
        tries, accepted, misses = 0, 0, dict[int, int]()
        while accepted < ENOUGH_CHANGES and (accepted or tries < enough):
            is_shown = len({*misses.values()}) == len(misses)
            if tries >= BLOCK_TRIES and is_shown and not accepted and could_show():
                return True
            if tries >= max(MOST_BLOCK_TRIES * self._scale, BLOCK_TRIES):
                return False
            more = max(tries // 2, 16)
            s = self._run(walk, only_block=block, proposals=more, most_misses=BLOCK_TRIES).s
            tries, accepted, found = tries + more, accepted + s.accepted, self._misses.words
            misses.update(zip(found[: 2 * s.missed : 2], found[1 : 2 * s.missed : 2], strict=True))
        if accepted:
            self._blocks.words[block] = math.ceil(apart * tries)
        return True


def fall_back(call: Call, reason: str) -> None:
    """Has the call start again, as Python."""
    assert call.root.entry
    error = CompileError(catalog.explain(call.game, reason, None, []))
    call.state.give_up(call.game, call.root.entry.program, error)
    raise StartAgain
