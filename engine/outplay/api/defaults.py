"""The functions that use a default engine."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from outplay.api.engine import Engine, Progress
from outplay.errors import ArgumentError
from outplay.model import arguments
from outplay.model.game import Game
from outplay.model.results import Result, Score
from outplay.model.scores import MAX_PLY
from outplay.searches.perft import PERFT, count_lines
from outplay.session.queries import legal_moves
from outplay.session.searcher import searcher_of
from outplay.session.session import Session

if TYPE_CHECKING:
    from outplay.batches.analyses import Analyses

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
) -> Result:
    """`Engine.solve` on a default engine."""
    engine = default_engine()
    return engine.solve(
        game, weak=weak, time=time, nodes=nodes, progress=progress, seed=seed, history=history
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
) -> dict[Any, Score]:
    """`Engine.analyse` on a default engine."""
    return default_engine().analyse(
        game, depth=depth, time=time, progress=progress, history=history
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
    moves = legal_moves(game)

    def ask(session: Session) -> int:
        return int(session.run(PERFT, count_lines, depth=plies).s.score)

    searcher = searcher_of(default_engine())
    return searcher.ask(game, moves, ask, PERFT, proving=False) if plies else 1
