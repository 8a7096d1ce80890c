"""Streams of positions in, streams of answers out, in order and in flat memory."""

from __future__ import annotations

import contextlib
import functools
import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterable
from time import perf_counter
from typing import Any

from outplay.batches.chunks import LARGEST_CHUNK, Chunker
from outplay.batches.local import solve_group
from outplay.batches.workers import Job
from outplay.errors import GameError
from outplay.guards.surroundings import Surroundings, surroundings
from outplay.model import arguments
from outplay.model.game import Game
from outplay.model.moves import mark, place_of
from outplay.model.results import Result
from outplay.model.states import MISSING, clone
from outplay.session.lines import LineFinder, answer_behind
from outplay.session.queries import final_result, known_result, legal_moves
from outplay.session.searcher import EngineBase, Searcher, searcher_of


def run_chunks(
    searcher: Searcher,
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
        yield from Spreader(searcher, job, executor).run(chunker, wanted)
    else:
        # Each thread needs several positions, or most would wait for the one with the hardest.
        least = 8 * searcher.settings.threads - 7
        chunker = Chunker(games, 1 if promptly else LARGEST_CHUNK)
        while chunk := chunker.take():
            started = perf_counter()
            answers = job(searcher, wanted(chunk))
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
    searcher = searcher_of(engine)
    weak, book, remote = bool(weak), searcher.oracle, executor is not None
    known: deque[list[Result | None]] = deque()

    def wanted(chunk: list[Game]) -> list[Game]:
        if remote:
            for game in chunk:
                arguments.check_game(game)
        if book is None:
            return chunk
        known.append([known_result(searcher, game, legal_moves(game), weak) for game in chunk])
        return [game for game, result in zip(chunk, known[-1], strict=True) if result is None]

    job = functools.partial(_solve_to_send if remote else solve_group, weak=weak)
    with contextlib.closing(run_chunks(searcher, job, games, executor, wanted, promptly)) as chunks:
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
                    _received(searcher, game, next(solved), weak, around[type(game)])
                    if remote
                    else next(solved)
                )


def _solve_to_send(searcher: Searcher, games: list[Game], weak: bool) -> list[Any]:
    return [
        (_named(game, r.move), answer, r.depth, r.nodes, r.seconds, r.compiled)
        if (answer := answer_behind(r))
        else None
        for game, r in zip(games, solve_group(searcher, games, weak), strict=True)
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


def _received(searcher: Searcher, game: Game, sent: Any, weak: bool, rules: Surroundings) -> Result:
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
    line = LineFinder(searcher.origin, clone(game), moves[place], answer, weak, rules)
    return Result(moves[place], answer.score, answer.exact, depth, nodes, seconds, compiled, line)
