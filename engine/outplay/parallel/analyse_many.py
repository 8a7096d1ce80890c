"""Scoring every move of many positions: with no Python between them, wherever that can be."""

from __future__ import annotations

import contextlib
import functools
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sized
from typing import Any

import numpy
from numpy.typing import NDArray

from outplay.compiler.layout import SLOT_HEADER
from outplay.engine import queries
from outplay.engine.call import Call
from outplay.engine.native import NativeRunner
from outplay.engine.state import EngineState
from outplay.errors import ArgumentError, OutplayError
from outplay.game import arguments, contract
from outplay.game.base import Game
from outplay.game.moves import as_key, by_key, keyed
from outplay.game.results import Score, weakened
from outplay.game.scores import MAX_MOVES, MAX_PLY
from outplay.parallel.analyses import Analyses, Cells, Sheet, fields_of, joined, sheet_of
from outplay.parallel.batches import as_compiled, each_chunk, own, states_like
from outplay.parallel.streams import run_chunks
from outplay.parallel.workers import found_again, named
from outplay.searches.answers import Goal, LimitReached
from outplay.searches.batches import IS_EXACT, MOVE, PLACE, SCORE
from outplay.searches.memory import Region
from outplay.searches.negamax import noting_draws
from outplay.searches.search import Search

MOST_POSITIONS, NOTES_BYTES = 128, 64 << 20  # in one task


def analyse_many(
    state: EngineState,
    games: Iterable[Game],
    depth: int | None,
    weak: bool,
    executor: Any,
    progress: Callable[[int, int | None], object] | None,
) -> Analyses:
    arguments.function("progress", progress)
    total = len(games) if isinstance(games, Sized) else None
    done = 0
    sheets = []
    stream = analyse_stream(state, games, depth, weak, executor, promptly=bool(progress))
    with contextlib.closing(stream):
        for sheet in stream:
            sheets.append(sheet)
            if progress:
                progress(done := done + sheet.rows, total)
    return Analyses(joined(sheets), weak)


def analyse_stream(
    state: EngineState,
    games: Iterable[Game],
    depth: int | None,
    weak: bool,
    executor: Any = None,
    promptly: bool = True,
) -> Generator[Sheet]:
    """A sheet for each chunk of the games, in order."""
    depth = arguments.count("depth", depth, least=1)
    if weak and depth is not None:
        raise ArgumentError("weak searches to the end, so it takes no depth")
    book = state.oracle if depth is None and executor is not None else None
    known: deque[list[bool]] = deque()

    def wanted(chunk: list[Game]) -> list[Game]:
        """Workers have no book."""
        listed = ((game, queries.legal_moves(game)) for game in chunk)
        known.append([bool(moves and book and book.answers(game, moves)) for game, moves in listed])
        return [game for game, is_known in zip(chunk, known[-1], strict=True) if not is_known]

    job = functools.partial(
        _analyse_group if executor is None else _to_send, depth=depth, weak=weak
    )
    chunks = run_chunks(state, job, games, executor, wanted if book else list, promptly)
    with contextlib.closing(chunks):
        for chunk, answers in chunks:
            in_book = known.popleft() if book else [False] * len(chunk)
            if executor is not None:
                asked = [
                    game for game, is_known in zip(chunk, in_book, strict=True) if not is_known
                ]
                answers = [_received(asked, *sent) for sent in answers]
            if any(in_book):
                rest = iter(Analyses(joined(answers), weak))
                pairs = zip(chunk, in_book, strict=True)
                found = [_scores(state, g, None, weak) if b else next(rest) for g, b in pairs]
                answers = [sheet_of(found)]
            yield joined(answers)


def _to_send(state: EngineState, games: list[Game], depth: int | None, weak: bool) -> list[Any]:
    sheet = joined(_analyse_group(state, games, depth, weak))
    firsts = numpy.unique(sheet.cells.column, return_index=True)[1]
    examples = zip(sheet.cells.row[firsts].tolist(), sheet.moves, strict=True)
    return [
        (
            sheet.cells,
            [(row, named(games[row], by_key(games[row].moves())[key])) for row, key in examples],
        )
    ]


def _received(games: list[Game], cells: Cells, moves: list[tuple[int, Any]]) -> Sheet:
    return Sheet(len(games), [as_key(found_again(games[row], one)) for row, one in moves], cells)


def _analyse_group(
    state: EngineState, games: list[Game], depth: int | None, weak: bool
) -> list[Sheet]:
    games, sheets, start = games if depth else as_compiled(state, games), [], 0
    singles: list[dict[Any, Score]] = []
    try:
        while start < len(games):
            if sheet := _analyse_run(state, games, start, depth, weak):
                sheets += [sheet_of(singles), sheet] if singles else [sheet]
                singles = []
            else:
                singles.append(_scores(state, games[start], depth, weak))
            start += sheet.rows if sheet else 1
    except LimitReached:
        raise OutplayError("the engine was stopped before every position had its scores") from None
    return [*sheets, sheet_of(singles)] if singles else sheets


def _scores(state: EngineState, game: Game, depth: int | None, weak: bool) -> dict[Any, Score]:
    found = queries.scores(state, game, depth, weak=weak, guesses=False)
    return keyed([*found])


def _analyse_run(
    state: EngineState, games: list[Game], start: int, depth: int | None, weak: bool
) -> Sheet | None:
    """The game at `start`, and as many of the next as share its compiled program, if it has one."""
    if not queries.legal_moves(first := games[start]) or (state.oracle and depth is None):
        return None
    goal = Goal.SOLVE if depth is None else Goal.DEPTH

    def ask(call: Call) -> Sheet | None:
        root = call.root
        program = root.entry.program if root.entry else None
        if not (
            program and program.has_plain_moves and program.allows_chance == call.spec.has_chance
        ):
            return None
        states = [*states_like(root, map(games.__getitem__, range(start, len(games))))]
        run = games[start : start + len(states)]
        if call.spec.has_chance:
            for game in run:
                if not contract.over(game):
                    contract.turn(game)  # chance has no move to choose
        search = call.search_for(goal)
        if not run:
            return None
        return _read(call, search, run, _notes(call, search, states, depth, weak), weak)

    return state.ask(first, [], ask, goal, proving=depth is None)


def _notes(
    call: Call, search: Search, states: list[bytes], depth: int | None, weak: bool
) -> NDArray[Any]:
    """The rows of `searches.batches`, with places among all the states."""
    assert call.root.entry and search.batch_task
    words = MOVE + max(-((SLOT_HEADER - call.root.entry.program.sizes.move_size) // 8), 1)
    given = search.batch_registers(call, None if depth is None else min(depth, MAX_PLY), weak)
    given["note_words"] = words
    regions: dict[NativeRunner, Region] = {}
    most = max(min(NOTES_BYTES // (8 * words * MAX_MOVES), MOST_POSITIONS), 1)

    def lend(runner: NativeRunner) -> dict[str, Any]:
        regions[runner] = Region(8 * words * MAX_MOVES * most, sparse=True)
        return given | {"notes": regions[runner]}

    def take(runner: NativeRunner, start: int, chunk: list[bytes]) -> NDArray[Any]:
        s = runner.s
        rows = numpy.array(regions[runner].words[: s.noted]).reshape(-1, words)
        rows[:, PLACE] += start
        s.loaded = s.noted = s.choices = 0
        return rows

    with noting_draws(call):
        parts = each_chunk(call, search, search.batch_task, lend, states, most, take)
    return numpy.concatenate(parts)


def _read(call: Call, search: Search, games: list[Game], notes: NDArray[Any], weak: bool) -> Sheet:
    """Each distinct score and move is decoded once."""
    runner = call.runner(search)
    assert isinstance(runner, NativeRunner)
    raws, kinds = numpy.unique(notes[:, SCORE], return_inverse=True)
    scores = [search.score_of(call, raw, False) for raw in raws.tolist()]
    if not call.spec.has_chance:
        scores = [weakened(one) if weak and one.outcome else one for one in scores]
    value, plies, proven = (field[kinds] for field in fields_of(scores))
    proven |= (notes[:, SCORE] == 0) & (notes[:, IS_EXACT] != 0)

    words = numpy.ascontiguousarray(notes[:, MOVE:])
    keys = words.view(f"V{words[0].nbytes}") if words.shape[1] > 1 else words
    _, firsts, columns = numpy.unique(keys.ravel(), return_index=True, return_inverse=True)
    moves = [own(games[notes[at, PLACE]], runner.plain_move(words[at].tobytes())) for at in firsts]
    move_keys = [*map(as_key, moves)]
    if len({*move_keys}) < len(moves):  # which is no harm unless in one position
        for game in games:
            by_key(game.moves())
    cells = Cells(notes[:, PLACE], columns, value, plies, proven)
    return Sheet(len(games), move_keys, cells)
