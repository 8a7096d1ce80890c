"""The player, as its users see it."""

from __future__ import annotations

import copy
import math
import os
import random
from collections.abc import Iterable
from time import perf_counter
from typing import TYPE_CHECKING, Any

from outplay.api.engine import Progress, checked_settings, oracle_for
from outplay.errors import ArgumentError
from outplay.model import arguments
from outplay.model.game import Game
from outplay.model.results import Result
from outplay.players.evaluating import Evaluation
from outplay.players.plans import LEVELS, METHODS, Plan
from outplay.players.thinker import Thinker
from outplay.session.searcher import Searcher

if TYPE_CHECKING:
    from outplay.books import Book
    from outplay.tablebases import Tablebase

USUAL_SECONDS = 1.0
_USUAL = {"method": "auto", "threads": 1, "table_mb": 64}


class Player:
    """Plays as strongly as it can within its limits, and keeps what it has found for the next move.

    Threads may share a player: none waits for another, as each gets a table of its own. A copy or a
    pickle has the same settings, and remembers nothing.
    """

    def __init__(
        self,
        time: float | None = None,
        *,
        depth: int | None = None,
        nodes: int | None = None,
        level: str | None = None,
        method: str = "auto",
        evaluation: Evaluation | None = None,
        threads: int = 1,
        table_mb: float = 64,
        book: Book | Tablebase | str | os.PathLike[str] | None = None,
        seed: int | None = None,
        compiled: bool | None = None,
    ) -> None:
        for name, word, words in ("method", method, METHODS), ("level", level or "full", [*LEVELS]):
            if word not in words:
                raise ArgumentError(f"{name} must be one of {', '.join(words)}, not {word!r}")
        arguments.function("evaluation", evaluation)
        is_limited = time is not None or depth is not None or nodes is not None
        plan = Plan(
            method,
            arguments.amount("time", time if is_limited else USUAL_SECONDS, "seconds"),
            arguments.count("depth", depth, least=1),
            arguments.count("nodes", nodes, least=1),
            LEVELS[level or "full"],
            evaluation,
        )
        oracle = None if book is None else oracle_for(book)
        settings = checked_settings(table_mb, threads, compiled)._replace(oracle=oracle)
        luck = random.Random(arguments.count("seed", seed, least=-(1 << 128)))
        self._mind = _Mind(plan, Thinker(Searcher(settings)), luck)
        self._settings: dict[str, Any] = {
            **{"time": time, "depth": depth, "nodes": nodes, "level": level, "method": method},
            **{"evaluation": evaluation, "threads": threads, "table_mb": table_mb},
            **{"book": oracle and oracle.book, "seed": seed, "compiled": compiled},
        }

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_mind"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        Player.__init__(self, **self._settings)

    def __repr__(self) -> str:
        given = (
            (name, value) for name, value in self._settings.items() if value != _USUAL.get(name)
        )
        words = (
            f"{name}={getattr(value, '__name__', None) or repr(value)}" for name, value in given
        )
        return f"{type(self).__name__}({', '.join(words)})"

    def prepare(self, game: Game) -> None:
        """Compiles or loads the game now, and finds out which search suits it."""
        thinker = self._mind.take()
        try:
            thinker.prepare(game, self._mind.plan)
        finally:
            self._mind.give_back(thinker)

    def choose(
        self,
        game: Game,
        *,
        history: Iterable[Game] = (),
        time: float | None = None,
        progress: Progress | None = None,
    ) -> Result:
        """The move to play. `history` is the positions before this one, and `time` replaces the
        player's own for this move."""
        started, mind = perf_counter(), self._mind
        plan, thinker = mind.plan, mind.take()
        try:
            if time is not None:
                plan = plan._replace(time=arguments.amount("time", time, "seconds"))
            return thinker.choose(game, plan, history, mind.luck, progress, started)
        finally:
            mind.give_back(thinker)

    def stop(self) -> None:
        """Ends the running calls, which return their best moves so far. Any thread may do so."""
        for thinker in [*self._mind.busy]:
            thinker.stop()


class _Mind:
    """A player's thinkers: one for each call that runs at once. They need no lock."""

    def __init__(self, plan: Plan, first: Thinker, luck: random.Random) -> None:
        self.plan, self.luck, self._first = plan, luck, first
        self._idle, self.busy = [first], set[Thinker]()

    def take(self) -> Thinker:
        try:
            thinker = self._idle.pop()
        except IndexError:
            thinker = self._first.another()
        thinker.stopped = False
        self.busy.add(thinker)
        return thinker

    def give_back(self, thinker: Thinker) -> None:
        self.busy.discard(thinker)
        if thinker is self._first or len(self._idle) < (os.cpu_count() or math.inf):
            self._idle.append(thinker)


def plan_of(player: Player) -> tuple[Plan, dict[str, Any]]:
    """With the arguments that it was given."""
    return player._mind.plan, player._settings


def reseeded(player: Player, seed: int) -> Player:
    """A copy, whose luck follows from its own seed and this one."""
    twin = copy.copy(player)
    twin._mind.luck.seed(f"{player._settings['seed']} {seed}")
    return twin
