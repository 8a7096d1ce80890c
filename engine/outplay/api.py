"""The engine as its users see it, the functions that use a default one, and `accept`."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from outplay.engine import queries
from outplay.engine.call import Call, Guide
from outplay.engine.queries import Progress, legal_moves
from outplay.engine.state import EngineBase, EngineState, Settings, state_of
from outplay.errors import ArgumentError
from outplay.game import arguments
from outplay.game.base import Game
from outplay.game.moves import keyed
from outplay.game.results import Result, Score
from outplay.game.scores import MAX_PLY
from outplay.searches.perft import PERFT, perft_root

if TYPE_CHECKING:
    from outplay.learning.model import Model
    from outplay.parallel.analyses import Analyses
    from outplay.storage.books import Book
    from outplay.storage.tablebases import Tablebase


def checked_settings(table_mb: float, threads: int, compiled: bool | None) -> Settings:
    megabytes = arguments.amount("table_mb", table_mb, "MiB")
    if not megabytes:
        raise ArgumentError(f"table_mb must be a positive number of MiB, not {table_mb!r}")
    count = arguments.threads(threads)
    if compiled not in (None, True, False):
        raise ArgumentError(f"compiled must be True, False or None, not {compiled!r}")
    return Settings(megabytes, count, compiled)


def oracle_for(book: Any) -> Any:
    """For a book, a tablebase, or the path of either."""
    from outplay.storage.books.oracle import BookOracle
    from outplay.storage.tablebases import Tablebase
    from outplay.storage.tablebases.file import is_tablebase
    from outplay.storage.tablebases.oracle import TablebaseOracle

    if isinstance(book, str | os.PathLike) and is_tablebase(book):
        book = Tablebase.load(book)
    return TablebaseOracle(book) if isinstance(book, Tablebase) else BookOracle(book)


def _network(model: Model) -> Any:
    from outplay.learning.model import Model, network_of

    if not isinstance(model, Model):
        raise ArgumentError(f"model must be an outplay.Model, not {model!r}")
    return network_of(model)


def _long_solve(game: Game, checkpoint: Any, executor: Any) -> Callable[[Call], Guide]:
    from outplay.parallel.long_solves import LongSolve
    from outplay.storage.checkpoints import CheckpointFile

    arguments.check_game(game)
    file = None if checkpoint is None else CheckpointFile(checkpoint, game)
    return LongSolve(file, executor).guide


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
        self._state = EngineState(settings._replace(oracle=oracle, network=network))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_state"}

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
        checkpoint: str | os.PathLike[str] | None = None,
        executor: Any = None,
    ) -> Result:
        """Searches to the end of the game. `weak` finds only win, draw or loss.

        `checkpoint` is a file that keeps the work, and from which the same call goes on.
        `executor` is as for `solve_many`, and its workers share this one position.
        """
        guide = None
        if checkpoint is not None or executor is not None:
            guide = self._state.quietly(game, _long_solve, game, checkpoint, executor)
        return queries.best(
            self._state, game, None, True, bool(weak), time, nodes, progress, seed, history, guide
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
            self._state, game, depth, solving, False, time, nodes, progress, seed, history
        )

    def analyse(
        self,
        game: Game,
        *,
        depth: int | None = None,
        time: float | None = None,
        progress: Progress | None = None,
        history: Iterable[Game] = (),
        weak: bool = False,
    ) -> dict[Any, Score]:
        """Every legal move's score, for the player who makes it. With no limit, they are exact."""
        scores = queries.scores(self._state, game, depth, time, progress, history, weak=bool(weak))
        return keyed([*scores])

    def best_lines(
        self, game: Game, count: int = 3, depth: int | None = None, time: float | None = None
    ) -> list[Result]:
        """A result for each of the best moves, the best first. With no limit, they are exact."""
        return queries.best_lines(self._state, game, count, depth, time)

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
        from outplay.parallel.analyse_many import analyse_many

        return analyse_many(self._state, games, depth, bool(weak), executor, progress)

    def solve_many(
        self, games: Iterable[Game], *, weak: bool = False, executor: Any = None
    ) -> list[Result]:
        """Solves each game, and gives the results in the same order.

        `executor` is a `concurrent.futures.Executor` or a Dask `Client`, whose workers then solve.
        """
        from outplay.parallel.streams import solve_stream

        return list(solve_stream(self, games, weak, executor, promptly=False))

    def prepare(self, game: Game) -> None:
        """Compiles or loads the game now, so that no later search has to."""
        queries.prepare(self._state, game)

    def stop(self) -> None:
        """Ends the running call, which returns its best answer so far. Any thread may call this."""
        self._state.stop()

    def clear(self) -> None:
        """Forgets everything that earlier searches found."""
        self._state.clear()


# The functions that use a default engine.


_defaults = threading.local()


def default_engine() -> Engine:
    """Each thread has its own, so that none waits for another."""
    if not hasattr(_defaults, "engine"):
        _defaults.engine = Engine()
    return _defaults.engine  # type: ignore[no-any-return]


def solve(
    game: Game,
    *,
    weak: bool = False,
    time: float | None = None,
    nodes: int | None = None,
    progress: Progress | None = None,
    seed: int | None = None,
    history: Iterable[Game] = (),
    checkpoint: str | os.PathLike[str] | None = None,
    executor: Any = None,
) -> Result:
    """`Engine.solve` on a default engine."""
    return default_engine().solve(
        game,
        weak=weak,
        time=time,
        nodes=nodes,
        progress=progress,
        seed=seed,
        history=history,
        checkpoint=checkpoint,
        executor=executor,
    )


def search(
    game: Game,
    *,
    depth: int | None = None,
    time: float | None = None,
    nodes: int | None = None,
    progress: Progress | None = None,
    seed: int | None = None,
    history: Iterable[Game] = (),
) -> Result:
    """`Engine.search` on a default engine."""
    engine = default_engine()
    return engine.search(
        game, depth=depth, time=time, nodes=nodes, progress=progress, seed=seed, history=history
    )


def analyse(
    game: Game,
    *,
    depth: int | None = None,
    time: float | None = None,
    progress: Progress | None = None,
    history: Iterable[Game] = (),
    weak: bool = False,
) -> dict[Any, Score]:
    """`Engine.analyse` on a default engine."""
    return default_engine().analyse(
        game, depth=depth, time=time, progress=progress, history=history, weak=weak
    )


def best_lines(
    game: Game, count: int = 3, depth: int | None = None, time: float | None = None
) -> list[Result]:
    """`Engine.best_lines` on a default engine."""
    return default_engine().best_lines(game, count, depth, time)


def analyse_many(
    games: Iterable[Game],
    depth: int | None = None,
    weak: bool = False,
    executor: Any = None,
    *,
    progress: Callable[[int, int | None], object] | None = None,
) -> Analyses:
    """`Engine.analyse_many` on a default engine."""
    return default_engine().analyse_many(games, depth, weak, executor, progress=progress)


def solve_many(games: Iterable[Game], *, weak: bool = False, executor: Any = None) -> list[Result]:
    """`Engine.solve_many` on a default engine."""
    return default_engine().solve_many(games, weak=weak, executor=executor)


def perft(game: Game, depth: int) -> int:
    """The number of move sequences of exactly this length."""
    plies = arguments.count("depth", depth, least=0)
    if plies is None or plies > MAX_PLY:
        raise ArgumentError(f"depth must be from 0 to {MAX_PLY}, not {depth!r}")
    moves = legal_moves(game, may_hide=True)

    def ask(call: Call) -> int:
        return int(call.run(PERFT, perft_root, depth=plies).s.score)

    state = state_of(default_engine())
    return state.ask(game, moves, ask, PERFT, proving=False, uses_hooks=False) if plies else 1


# Taking a book, a tablebase or a model over for rules that have changed.


def accept(game: Game, stored: Book | Tablebase | Model | str | os.PathLike[str]) -> None:
    """Records that what is stored holds for this game's rules too, which it then has for its own.

    A file is rewritten, and a Tablebase or a Model is changed in memory. It is still refused if the
    game is seen to play otherwise.
    """
    from outplay.learning.model import Model, adopt
    from outplay.storage import paths
    from outplay.storage.books import Book, reader_of
    from outplay.storage.tablebases import Tablebase, recogniser_of

    arguments.check_game(game)
    if isinstance(stored, Book):
        reader_of(stored).accept(game)
    elif isinstance(stored, Tablebase):
        recogniser_of(stored).accept(game)
    elif isinstance(stored, Model):
        adopt(stored, game)
    else:
        file = paths.named(stored, "accept")
        if not file.is_file():
            raise ArgumentError(f"there is no book, tablebase or model at {file}")
        for kind, holder in (paths.MODEL, Model), (paths.TABLEBASE, Tablebase):
            if kind.recognises(file):
                accept(game, loaded := holder.load(file))
                return loaded.save(file)
        accept(game, Book(file))


Engine.__module__ = "outplay"  # for pickles
