"""Streams of positions in, streams of answers out, in order and in flat memory."""

from __future__ import annotations

import contextlib
import functools
import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterable
from time import perf_counter
from typing import TYPE_CHECKING, Any

from outplay.batches.chunks import LARGEST_CHUNK, Chunker
from outplay.batches.local import solve_group
from outplay.errors import GameError
from outplay.guards.surroundings import Surroundings, surroundings
from outplay.model import arguments
from outplay.model.game import Game
from outplay.model.moves import mark, place_of
from outplay.model.results import Result
from outplay.model.states import MISSING, clone
from outplay.session.lines import LineFinder, answer_behind, final_result, legal_moves

if TYPE_CHECKING:
    from outplay.api.engine import Engine
    from outplay.batches.workers import Job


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
            rules = {type(game): game for game in chunk} if remote else {}
            around = {kind: surroundings(game) for kind, game in rules.items()}
            for game, result in zip(
                chunk, known.popleft() if known else [None] * len(chunk), strict=True
            ):
                yield result or (
                    _received(engine, game, next(solved), weak, around[type(game)])
                    if remote
                    else next(solved)
                )


def _solve_to_send(engine: Engine, games: list[Game], weak: bool) -> list[Any]:
    return [
        (_named(game, r.move), answer_behind(r), r.depth, r.nodes, r.seconds, r.compiled)
        if callable(r._line)
        else None
        for game, r in zip(games, solve_group(engine, games, weak), strict=True)
    ]


def _named(game: Game, move: Any) -> tuple[Any, object, int | None]:
    """The move, its mark and its place. A class that was sent whole may have no way back."""
    if type(move) is int:
        return move, str(move), None
    place = place_of(move, [*game.moves()])
    try:
        return pickle.loads(pickle.dumps(move)), mark(move), place
    except (pickle.PicklingError, TypeError, AttributeError):
        return MISSING, mark(move), place


def _received(engine: Engine, game: Game, sent: Any, weak: bool, rules: Surroundings) -> Result:
    if sent is None:
        return final_result(game, weak)
    (move, marked, place_there), answer, depth, nodes, seconds, compiled = sent
    moves = [*game.moves()]
    place = place_of(move, moves)
    if place is None or not type(move) is type(moves[place]) is int:
        place = next((at for at, own in enumerate(moves) if mark(own) == marked), place)
    if place is None and not rules.may_draw:  # a bare `object()` is known only by its place
        place = place_there
    if place is None:
        raise GameError(
            f"a worker chose a move that matches none of {moves}; give the moves an __eq__"
        )
    line = LineFinder(engine, clone(game), moves[place], answer, weak, rules)
    return Result(moves[place], answer.score, answer.exact, depth, nodes, seconds, compiled, line)
