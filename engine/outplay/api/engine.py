"""The engine, as its users see it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from outplay.errors import ArgumentError
from outplay.model import arguments
from outplay.model.game import Game
from outplay.model.moves import as_key
from outplay.model.results import Result, Score
from outplay.session import queries
from outplay.session.queries import Progress
from outplay.session.searcher import EngineBase, Searcher, Settings

if TYPE_CHECKING:
    from outplay.batches.analyses import Analyses
    from outplay.books import Book
    from outplay.networks.model import Model
    from outplay.tablebases import Tablebase

__all__ = ["Engine", "Progress", "checked_settings", "oracle_for"]


def checked_settings(table_mb: float, threads: int, compiled: bool | None) -> Settings:
    megabytes = arguments.amount("table_mb", table_mb, "MiB")
    if not megabytes:
        raise ArgumentError(f"table_mb must be a positive number of MiB, not {table_mb!r}")
    count = arguments.threads(threads)
    if compiled not in (None, True, False):
        raise ArgumentError(f"compiled must be True, False or None, not {compiled!r}")
    return Settings(megabytes, count, compiled)


def oracle_for(book: Book | Tablebase | str | os.PathLike[str]) -> Any:
    from outplay.books.consulting import Consultant  # these are slow to import
    from outplay.tablebases import Tablebase
    from outplay.tablebases.consulting import TableConsultant
    from outplay.tablebases.storage import is_tablebase

    if isinstance(book, str | os.PathLike) and is_tablebase(book):
        book = Tablebase.load(book)
    return TableConsultant(book) if isinstance(book, Tablebase) else Consultant(book)


def _network(model: Model) -> Any:
    from outplay.networks.model import Model, network_of

    if not isinstance(model, Model):
        raise ArgumentError(f"model must be an outplay.Model, not {model!r}")
    return network_of(model)


class Engine(EngineBase):
    """A search, with a table that it keeps between calls.

    Threads may share an engine: their calls take turns. A copy or a pickle has the same settings,
    and an empty table.
    """

    def __init__(
        self,
        table_mb: float = 64,
        threads: int = 1,
        compiled: bool | None = None,
        book: Book | Tablebase | str | os.PathLike[str] | None = None,
        model: Model | None = None,
    ) -> None:
        settings = checked_settings(table_mb, threads, compiled)
        oracle = None if book is None else oracle_for(book)
        self._settings = table_mb, threads, compiled, oracle and oracle.book, model
        network = None if model is None else _network(model)
        self._searcher = Searcher(settings._replace(oracle=oracle, network=network))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_searcher"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        Engine.__init__(self, *self._settings)

    def solve(
        self,
        game: Game,
        *,
        weak: bool = False,
        time: float | None = None,
        nodes: int | None = None,
        progress: Progress | None = None,
        seed: int | None = None,
        history: Iterable[Game] = (),
    ) -> Result:
        """Searches to the end of the game. `weak` finds only win, draw or loss."""
        return queries.best(
            self._searcher, game, None, True, bool(weak), time, nodes, progress, seed, history
        )

    def search(
        self,
        game: Game,
        *,
        depth: int | None = None,
        time: float | None = None,
        nodes: int | None = None,
        progress: Progress | None = None,
        seed: int | None = None,
        history: Iterable[Game] = (),
    ) -> Result:
        """Searches deeper and deeper until a limit. With none, that is the game's `DEPTH`."""
        unlimited = depth is None and time is None and nodes is None
        if unlimited:
            depth = arguments.count("DEPTH", getattr(game, "DEPTH", None), least=0)
        depth = arguments.count("depth", depth, least=0)
        solving = unlimited and depth is None
        return queries.best(
            self._searcher, game, depth, solving, False, time, nodes, progress, seed, history
        )

    def analyse(
        self,
        game: Game,
        *,
        depth: int | None = None,
        time: float | None = None,
        progress: Progress | None = None,
        history: Iterable[Game] = (),
    ) -> dict[Any, Score]:
        """Every legal move's score, for the player who makes it. With no limit, they are exact."""
        scores = queries.scores(self._searcher, game, depth, time, progress, history)
        return {as_key(move): score for move, score in scores}

    def best_lines(
        self, game: Game, count: int = 3, depth: int | None = None, time: float | None = None
    ) -> list[Result]:
        """A result for each of the best moves, the best first. With no limit, they are exact."""
        return queries.best_lines(self._searcher, game, count, depth, time)

    def analyse_many(
        self,
        games: Iterable[Game],
        depth: int | None = None,
        weak: bool = False,
        executor: Any = None,
        *,
        progress: Callable[[int, int | None], object] | None = None,
    ) -> Analyses:
        """`analyse` for each game, as NumPy arrays. `executor` is as for `solve_many`.

        `progress` receives the number of games done, and the total if `games` has a length.
        """
        from outplay.batches.analysing import analyse_many

        return analyse_many(self._searcher, games, depth, bool(weak), executor, progress)

    def solve_many(
        self, games: Iterable[Game], *, weak: bool = False, executor: Any = None
    ) -> list[Result]:
        """Solves each game, and gives the results in the same order.

        `executor` is a `concurrent.futures.Executor` or a Dask `Client`, whose workers then solve.
        """
        from outplay.batches import solve_stream

        return list(solve_stream(self, games, weak, executor, promptly=False))

    def prepare(self, game: Game) -> None:
        """Compiles or loads the game now, so that no later search has to."""
        queries.prepare(self._searcher, game)

    def stop(self) -> None:
        """Ends the running call, which returns its best answer so far. Any thread may call this."""
        self._searcher.stop()

    def clear(self) -> None:
        """Forgets everything that earlier searches found."""
        self._searcher.clear()
