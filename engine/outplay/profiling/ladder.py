"""One search, timed on each rung from naive minimax up to compiled code on several threads.

minimax      `naive.minimax`
alpha-beta   the engine's search as Python, with its ordering and the game's hooks but no table
table        the same with the table
compiled     that as machine code, whose nodes differ only where the two hashes overwrite apart
threads      an engine's whole search, with the techniques that pay only in machine code
"""

from __future__ import annotations

import contextlib
import functools
import math
import os
import threading
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import Any, NamedTuple

from outplay import naive
from outplay.api import checked_settings
from outplay.engine import queries
from outplay.engine.runner import Root
from outplay.engine.state import EngineState
from outplay.errors import ArgumentError, CompileError, GameError
from outplay.game import arguments, contract
from outplay.game.base import Game
from outplay.game.results import Result, Score
from outplay.game.spec import spec_of
from outplay.profiling.comparison import Comparison
from outplay.searches.answers import Goal

USUAL_THREADS = 8  # at most, unless more are asked for
SHORT_SECONDS, SHORT_RUNS = 0.05, 3  # a rung this quick is given the best of this many runs
PROBE_SECONDS = 2.0


class _Run(NamedTuple):
    result: Result | None  # None if it was stopped
    seconds: float
    nodes: int | None


class _OutOfTime(BaseException):
    """Not an `Exception`, which a game might catch."""


class _Untuned(EngineState):
    """Makes in machine code the very search that Python makes."""

    def __init__(self, table_mb: float) -> None:
        super().__init__(
            checked_settings(table_mb, 1, True)._replace(off=frozenset({"use_tuning"}))
        )

    def root_for(self, *args: Any, **named: Any) -> Root:
        """Python knows no best result but one that the game declares."""
        return super().root_for(*args, **named)._replace(reach=0)


def compare(
    game: Game,
    depth: int | None = None,
    *,
    limit: float | None = 10,
    threads: int | None = None,
    table_mb: float = 64,
) -> Comparison:
    """Times the same search five ways, and checks that they agree. With no depth, it is a solve.

    A rung is stopped after `limit` seconds. Raises `GameError` if two rungs give different scores.
    """
    arguments.check_game(game)
    depth = arguments.count("depth", depth, least=0)
    seconds = arguments.amount("limit", limit, "seconds")
    if seconds == 0:
        raise ArgumentError("limit must be more than 0 seconds")
    threads = arguments.count("threads", threads, least=1) or min(_cores(), USUAL_THREADS)
    if game.is_over():
        raise ArgumentError("the game is over, so there is no search to compare")
    contract.turn(game)  # nor is there where chance is to move

    plain = checked_settings(table_mb, 1, False)
    engines = {
        "alpha-beta": EngineState(plain._replace(off=frozenset({"use_table"}))),
        "table": EngineState(plain),
        "compiled": _Untuned(table_mb),
        "threads": EngineState(checked_settings(table_mb, threads, True)),
    }
    skipped = {}
    if threads == 1:
        skipped["threads"] = "there is only one thread"

    started = perf_counter()
    with contextlib.suppress(CompileError):  # met again below, where it marks the rungs
        for name in {"compiled", "threads"} - skipped.keys():
            _prepare(engines[name], game, depth)
    prepare_seconds = perf_counter() - started

    runs = {"minimax": _quickest(_minimax, game, depth, seconds)}
    for name, engine in engines.items():
        try:
            if name not in skipped:
                runs[name] = _quickest(_search, engine, game, depth, seconds)
        except CompileError as error:
            skipped[name] = str(error).splitlines()[0]
        engine.clear()

    return Comparison(
        {
            "game": type(game).__name__,
            "depth": depth,
            "limit": seconds,
            "threads": threads,
            "maxn": spec_of(game).is_maxn,
            "prepare_seconds": prepare_seconds,
            "agree": _check_agreement(game, runs),
            "rungs": [
                _rung(game, name, runs.get(name), runs["minimax"], skipped.get(name))
                for name in ("minimax", *engines)
            ],
        }
    )


def affordable_depth(game: Game, most: int) -> int | None:
    """The deepest search that naive minimax finishes in a moment, or None if it reaches the end."""
    for depth in range(1, most + 1):
        result = _minimax(game, depth, PROBE_SECONDS).result
        if result is None:
            return max(depth - 1, 1)
        if result.exact:
            return None
    return most


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextlib.contextmanager
def _alarm(seconds: float | None, stop: Callable[[], None]) -> Iterator[threading.Event]:
    """Calls `stop` once the time is up. The event tells whether it was."""
    rung, finished = threading.Event(), threading.Event()

    def wait() -> None:
        pause = None if seconds is None else min(seconds, threading.TIMEOUT_MAX)
        while not finished.wait(pause):
            rung.set()
            stop()
            pause = 0.01  # and again, in case the search had not yet begun

    waiter = threading.Thread(target=wait, daemon=True)
    waiter.start()
    try:
        yield rung
    finally:
        finished.set()
        waiter.join()


def _minimax(game: Game, depth: int | None, limit: float | None) -> _Run:
    """Minimax has no limit, and a look at the clock in each node would slow the baseline.

    So it plays a private subclass, whose `perform` is replaced when the time is up.
    """

    def give_up(*_: object) -> None:
        raise _OutOfTime

    kind = type(type(game).__name__, (type(game),), {"__slots__": ()})
    twin = game.copy()
    object.__setattr__(twin, "__class__", kind)
    started = perf_counter()
    try:
        with _alarm(limit, lambda: setattr(kind, "perform", give_up)):
            result = naive.minimax(twin, depth)
    except _OutOfTime:
        return _Run(None, perf_counter() - started, None)
    return _Run(result, result.seconds, result.nodes)


def _prepare(engine: EngineState, game: Game, depth: int | None) -> None:
    goal = Goal.SOLVE if depth is None else Goal.DEPTH
    engine.ask(game, queries.legal_moves(game), lambda _: None, goal, proving=True)


def _search(engine: EngineState, game: Game, depth: int | None, limit: float | None) -> _Run:
    engine.clear()
    _prepare(engine, game, depth)
    # Not `time=`, which would give part of a solve's time to a different search.
    with _alarm(limit, engine.stop) as stopped:
        result = queries.best(engine, game, depth, solving=depth is None)
    return _Run(None if stopped.is_set() else result, result.seconds, result.nodes)


def _quickest(run: Callable[..., _Run], *args: Any) -> _Run:
    runs = [run(*args)]
    while len(runs) < SHORT_RUNS and runs[-1].result and runs[-1].seconds < SHORT_SECONDS:
        runs.append(run(*args))
    return min(runs, key=lambda one: (one.result is None, one.seconds))


def _check_agreement(game: Game, runs: dict[str, _Run]) -> bool | None:
    """True if the scores agree, and None if fewer than two can be held to that."""
    scores = {name: run.result.score for name, run in runs.items() if run.result}
    if spec_of(game).allows_chance:  # shuffled outcomes are added up in another order
        first = next(iter(scores.values()), Score())
        near = functools.partial(math.isclose, first.value or 0, rel_tol=1e-9, abs_tol=1e-9)
        scores = {name: first if near(one.value or 0) else one for name, one in scores.items()}
    elif len(set(scores.values())) > 1 and game.REPEATS:
        # What a repetition hides from an estimate depends on the order of the search.
        scores = {name: score for name, score in scores.items() if score.outcome}
    if len(set(scores.values())) > 1:
        found = ", ".join(f"{name}: {score}" for name, score in scores.items())
        raise GameError(
            f"the searches disagree ({found}); a speed hook may be wrong, or the rules may depend "
            "on something outside the game's attributes; outplay.check(game) looks for the cause"
        )
    return True if len(scores) > 1 else None


def _rung(game: Game, name: str, run: _Run | None, base: _Run, why: str | None) -> dict[str, Any]:
    result = run.result if run else None
    ratio = base.seconds / result.seconds if result and result.seconds else None
    return {
        "name": name,
        "status": "finished" if result else "stopped" if run else "skipped",
        "reason": why,
        "move": str(game.format_move(result.move)) if result else None,
        "score": str(result.score) if result else None,
        "outcome": result.score.outcome if result else None,
        "value": result.score.value if result else None,
        "plies": result.score.plies if result else None,
        "nodes": run.nodes if run else None,
        "seconds": run.seconds if run else None,
        "speedup": ratio if base.result else None,
        "speedup_at_least": None if base.result else ratio,
    }
