"""The player, as its users see it."""

from __future__ import annotations

import copy
import math
import numbers
import os
import random
from collections.abc import Iterable
from time import perf_counter
from typing import TYPE_CHECKING, Any

from outplay.api import checked_settings, oracle_for
from outplay.engine.evaluator import Evaluation
from outplay.engine.queries import Progress
from outplay.engine.state import EngineState
from outplay.errors import ArgumentError
from outplay.game import arguments
from outplay.game.base import Game
from outplay.game.results import Result
from outplay.play.agent import Agent
from outplay.play.options import LEVELS, METHODS, Options
from outplay.storage import paths

if TYPE_CHECKING:
    from outplay.hidden.strategy import Strategy
    from outplay.storage.books import Book
    from outplay.storage.tablebases import Tablebase

USUAL_SECONDS = 1.0
_USUAL = {"method": "auto", "threads": 1, "table_mb": 64, "temperature": 0}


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
        book: Book | Tablebase | Strategy | str | os.PathLike[str] | None = None,
        seed: int | None = None,
        compiled: bool | None = None,
        temperature: float = 0,
    ) -> None:
        for name, word, words in ("method", method, METHODS), ("level", level or "full", [*LEVELS]):
            if word not in words:
                raise ArgumentError(f"{name} must be one of {', '.join(words)}, not {word!r}")
        arguments.function("evaluation", evaluation)
        is_limited = time is not None or depth is not None or nodes is not None
        options = Options(
            method,
            arguments.amount("time", time if is_limited else USUAL_SECONDS, "seconds"),
            arguments.count("depth", depth, least=1),
            arguments.count("nodes", nodes, least=1),
            LEVELS[level or "full"],
            evaluation,
            temperature=_checked_temperature(temperature),
        )
        if (strategy := _strategy_in(book)) is not None:
            options, book = options._replace(strategy=strategy), None
        oracle = None if book is None else oracle_for(book)
        settings = checked_settings(table_mb, threads, compiled)._replace(oracle=oracle)
        rng = random.Random(arguments.count("seed", seed, least=-(1 << 128)))
        self._agents = _Agents(options, Agent(EngineState(settings)), rng)
        self._settings: dict[str, Any] = {
            **{"time": time, "depth": depth, "nodes": nodes, "level": level, "method": method},
            **{"evaluation": evaluation, "threads": threads, "table_mb": table_mb},
            **{"book": oracle.book if oracle else strategy, "seed": seed, "compiled": compiled},
            "temperature": temperature,
        }

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_agents"}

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
        agent = self._agents.take()
        try:
            agent.state.quietly(game, agent.prepare, game, self._agents.options)
        finally:
            self._agents.give_back(agent)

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
        started, agents = perf_counter(), self._agents
        options, agent = agents.options, agents.take()
        try:
            if time is not None:
                options = options._replace(time=arguments.amount("time", time, "seconds"))
            given = game, options, history, agents.rng, progress, started
            return agent.state.quietly(game, agent.choose, *given)
        finally:
            agents.give_back(agent)

    def stop(self) -> None:
        """Ends the running calls, which return their best moves so far. Any thread may do so."""
        for agent in [*self._agents.busy]:
            agent.stop()


def _checked_temperature(given: Any) -> float:
    if isinstance(given, bool) or not isinstance(given, numbers.Real) or not float(given) >= 0:
        raise ArgumentError(f"temperature must be a number from 0 up, not {given!r}")
    return float(given)


def _strategy_in(book: Any) -> Strategy | None:
    if book is None:
        return None
    from outplay.hidden.strategy import Strategy

    if isinstance(book, str | os.PathLike):
        file = paths.named(book, "a book")
        return Strategy.load(file) if file.is_file() and paths.STRATEGY.recognises(file) else None
    return book if isinstance(book, Strategy) else None


class _Agents:
    """A player's agents: one for each call that runs at once. They need no lock."""

    def __init__(self, options: Options, first: Agent, rng: random.Random) -> None:
        self.options, self.rng, self._first = options, rng, first
        self._idle, self.busy = [first], set[Agent]()

    def take(self) -> Agent:
        try:
            agent = self._idle.pop()
        except IndexError:
            agent = self._first.another()
        agent.stopped = False
        self.busy.add(agent)
        return agent

    def give_back(self, agent: Agent) -> None:
        self.busy.discard(agent)
        if agent is self._first or len(self._idle) < (os.cpu_count() or math.inf):
            self._idle.append(agent)


def options_of(player: Player) -> tuple[Options, dict[str, Any]]:
    """With the arguments that it was given."""
    return player._agents.options, player._settings


def reseeded(player: Player, seed: int) -> Player:
    """A copy, whose rng follows from its own seed and this one."""
    twin = copy.copy(player)
    twin._agents.rng.seed(f"{player._settings['seed']} {seed}")
    return twin


Player.__module__ = "outplay"  # for pickles
