"""Streams of positions in, streams of answers out, in order and in flat memory."""

from __future__ import annotations

import contextlib
import functools
from collections import deque
from collections.abc import Callable, Generator, Iterable
from time import perf_counter
from typing import Any

from outplay.engine.pv import LineFinder, answer_behind
from outplay.engine.queries import final_result, known_result, legal_moves
from outplay.engine.state import EngineBase, EngineState, state_of
from outplay.game.base import Game
from outplay.game.dependencies import Dependencies, dependencies
from outplay.game.results import Result
from outplay.game.states import clone
from outplay.parallel.executors import LARGEST_CHUNK, Chunker
from outplay.parallel.solve_many import solve_group
from outplay.parallel.workers import Job, found_again, named


def run_chunks(
    state: EngineState,
    job: Job,
    games: Iterable[Game],
    executor: Any = None,
    wanted: Callable[[list[Game]], list[Game]] = list,
    promptly: bool = True,
) -> Generator[tuple[list[Game], list[Any]]]:
    """Each chunk of the games, with the job's answers for those in it that are `wanted`."""
    if executor is not None:
        from outplay.parallel.executors import Dispatcher, spread

        chunker = Chunker(games)
        yield from spread(Dispatcher(state, executor), job, chunker, wanted)
    else:
        # Each thread needs several positions, or most would wait for the one with the hardest.
        least = 8 * state.settings.threads - 7
        chunker = Chunker(games, 1 if promptly else LARGEST_CHUNK)
        while chunk := chunker.take():
            started = perf_counter()
            answers = job(state, wanted(chunk))
            chunker.learn(len(chunk), perf_counter() - started, least)
            yield chunk, answers
    chunker.finish()


def solve_stream(
    engine: EngineBase,
    games: Iterable[Game],
    weak: bool = False,
    executor: Any = None,
    *,
    promptly: bool = True,
) -> Generator[Result]:
    """Each game's result, in order. Without `promptly`, the first may wait for thousands more."""
    state = state_of(engine)
    weak, book, remote = bool(weak), state.oracle, executor is not None
    known: deque[list[Result | None]] = deque()

    def wanted(chunk: list[Game]) -> list[Game]:
        if book is None:
            return chunk
        known.append([known_result(state, game, legal_moves(game), weak) for game in chunk])
        return [game for game, result in zip(chunk, known[-1], strict=True) if result is None]

    job = functools.partial(_solve_to_send if remote else solve_group, weak=weak)
    with contextlib.closing(run_chunks(state, job, games, executor, wanted, promptly)) as chunks:
        for chunk, answers in chunks:
            if book is None and not remote:
                yield from answers
                continue
            solved = iter(answers)
            rules = {type(game): game for game in chunk} if remote else {}
            around = {kind: dependencies(game) for kind, game in rules.items()}
            for game, result in zip(
                chunk, known.popleft() if known else [None] * len(chunk), strict=True
            ):
                yield result or (
                    _received(state, game, next(solved), weak, around[type(game)])
                    if remote
                    else next(solved)
                )


def _solve_to_send(state: EngineState, games: list[Game], weak: bool) -> list[Any]:
    return [
        (named(game, r.move), answer, r.depth, r.nodes, r.seconds, r.compiled)
        if (answer := answer_behind(r))
        else None
        for game, r in zip(games, solve_group(state, games, weak), strict=True)
    ]


def _received(state: EngineState, game: Game, sent: Any, weak: bool, rules: Dependencies) -> Result:
    if sent is None:
        return final_result(game, weak)
    name, answer, depth, nodes, seconds, compiled = sent
    move = found_again(game, name, rules)
    line = LineFinder(state.origin, clone(game), move, answer, weak, rules)
    return Result(move, answer.score, answer.exact, depth, nodes, seconds, compiled, line)
