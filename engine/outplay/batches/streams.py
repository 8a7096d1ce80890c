"""Streams of positions in, streams of answers out, in order and in flat memory."""

from __future__ import annotations

import contextlib
import functools
from collections import deque
from collections.abc import Callable, Generator, Iterable
from time import perf_counter
from typing import TYPE_CHECKING, Any

from outplay import arguments
from outplay.batches.chunks import LARGEST_CHUNK, Chunker
from outplay.batches.local import solve_group
from outplay.game import Game
from outplay.lines import LineFinder, answer_behind, final_result, legal_moves
from outplay.results import Result
from outplay.states import clone

if TYPE_CHECKING:
    from outplay.batches.workers import Job
    from outplay.engine import Engine


def run_chunks(
    engine: Engine,
    job: Job,
    games: Iterable[Game],
    executor: Any = None,
    wanted: Callable[[list[Game]], list[Game]] = list,
    promptly: bool = True,
) -> Generator[tuple[list[Game], list[Any]]]:
    """Each chunk of the games, with the job's answers for those in it that are `wanted`."""
    if executor is not None:
        from outplay.batches.spreading import Spreader  # concurrent.futures is slow to import

        chunker = Chunker(games)
        yield from Spreader(engine, job, executor).run(chunker, wanted)
    else:
        # Each thread needs several positions, or most would wait for the one with the hardest.
        least = 8 * engine._resources.threads - 7
        chunker = Chunker(games, 1 if promptly else LARGEST_CHUNK)
        while chunk := chunker.take():
            started = perf_counter()
            answers = job(engine, wanted(chunk))
            chunker.learn(len(chunk), perf_counter() - started, least)
            yield chunk, answers
    chunker.finish()


def solve_stream(
    engine: Engine,
    games: Iterable[Game],
    weak: bool = False,
    executor: Any = None,
    *,
    promptly: bool = True,
) -> Generator[Result]:
    """Each game's result, in order. Without `promptly`, the first may wait for thousands more."""
    weak, book, remote = bool(weak), engine._book, executor is not None
    known: deque[list[Result | None]] = deque()

    def wanted(chunk: list[Game]) -> list[Game]:
        if remote:
            for game in chunk:
                arguments.check_game(game)
        if book is None:
            return chunk
        known.append([book.result(engine, game, legal_moves(game), weak) for game in chunk])
        return [game for game, result in zip(chunk, known[-1], strict=True) if result is None]

    job = functools.partial(_solve_to_send if remote else solve_group, weak=weak)
    with contextlib.closing(run_chunks(engine, job, games, executor, wanted, promptly)) as chunks:
        for chunk, answers in chunks:
            if book is None and not remote:
                yield from answers
                continue
            solved = iter(answers)
            for game, result in zip(
                chunk, known.popleft() if known else [None] * len(chunk), strict=True
            ):
                yield result or (
                    _received(engine, game, next(solved), weak) if remote else next(solved)
                )


def _solve_to_send(engine: Engine, games: list[Game], weak: bool) -> list[Any]:
    return [
        None if r.move is None else (answer_behind(r), r.depth, r.nodes, r.seconds, r.compiled)
        for r in solve_group(engine, games, weak)
    ]


def _received(engine: Engine, game: Game, sent: Any, weak: bool) -> Result:
    if sent is None:
        return final_result(game, weak)
    answer, depth, nodes, seconds, compiled = sent
    move = [*game.moves()][answer.place]
    line = LineFinder(engine, clone(game), move, answer, weak)
    return Result(move, answer.score, answer.exact, depth, nodes, seconds, compiled, line)
