"""Drawing worlds that a player cannot tell from the true one.

Where the histories are few, they are all listed, and the draw is exact. Otherwise a Markov chain
walks over them. Nothing is drawn from that until it has forgotten the true one.
"""

from __future__ import annotations

import random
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
from outplay.hidden.chain import Chain, Sprout
from outplay.searches.hidden import HISTORIES, histories
from outplay.searches.hidden.histories import COLUMNS, list_histories, survey
from outplay.searches.memory import Region
from outplay.searches.search import Task

LISTING_STEPS = 2_000_000  # moves that are made in listing all the histories
LAST_RESORT_STEPS = 30_000_000  # the same, where the chain is stuck
STEPS_A_WORLD = 30_000
LATER_STEPS = 4  # for each that is made up to the last hidden move
PYTHONS_SHARE = 1 / 100  # of such budgets, for rules that are not compiled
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
        sampler.draw(min(LISTING_STEPS, (count + 9) * STEPS_A_WORLD), APART)
        return sampler.lines()

    start, state = record.start, state_of(default_engine())
    lines = state.ask(start, contract.listed(start), draw, proving=True, uses_hooks=False)
    rng.shuffle(lines)
    made = {line: knowledge.world_after(start, line) for line in {*lines}}
    return [clone(made[line]) for line in lines]


class Sampler:
    """The call is about the record's start. What has been `drawn` stands if a limit ends it."""

    def __init__(self, call: Call, game: Game, record: Record, player: int, count: int) -> None:
        if (plies := len(record.moves)) > MAX_PLY:
            raise GameError(f"the game has passed the limit of {MAX_PLY} plies; give it a redeal()")
        self._call, self._game, self._record, self._count = call, game, record, count
        self._plies, self._scale = plies, 1 if call.root.entry else PYTHONS_SHARE
        self._line, self.drawn = Region(8 * COLUMNS * (plies + 1)), Region(8 + 8 * count * plies)
        self.sprout: Sprout | None = None
        self._given: dict[str, Any] = {
            **{"player": player, "plies": plies, "kept_words": call.kept_words},
            **{"line": self._line, "line_reals": self._line, "drawn": self.drawn},
            "line_states": Region(16 * (plies + 1) * call.kept_words),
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
        runner, chain = self._call.runner(HISTORIES), None
        try:
            self._survey()
            steps = int(steps * self._scale)
            if self._steps_to_list() <= steps and self._list(2 * steps):
                return
            player = self._given["player"]
            chain = Chain(runner, self._run, self._line, self._record, player, self._scale)
            if chain.draw(self._count, apart, due, self.sprout):
                return
            if not self._list(int(LAST_RESORT_STEPS * self._scale)):
                raise GameError(
                    f"player {player} cannot tell all that is hidden, but no other way could be "
                    "found for the game to have gone: too many hidden moves would have to change "
                    f"at once. Give {type(self._game).__name__} a redeal(player, rng)"
                )
        finally:
            self.sprout = chain.sprout if chain else None
            runner.discard_all()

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
        """If every history branched as the true one does, until the last hidden move. After that
        most are soon ruled out."""
        steps, lines, known = 0.0, 1.0, 0.0
        columns = histories.COUNT, histories.ALIKE
        for count, alike in zip(*map(self._column, columns), strict=True):
            steps, lines = steps + lines * count, min(lines * alike, 1e100)
            known = steps if alike > 1 else known
        return min(steps, LATER_STEPS * known)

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


def fall_back(call: Call, reason: str) -> None:
    """Has the call start again, as Python."""
    assert call.root.entry
    error = CompileError(catalog.explain(call.game, reason, None, []))
    call.state.give_up(call.game, call.root.entry.program, error)
    raise StartAgain
