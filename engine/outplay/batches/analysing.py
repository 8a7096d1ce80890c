"""Scoring every move of many positions: with no Python between them, wherever that can be."""

from __future__ import annotations

import contextlib
import functools
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sized
from typing import Any

import numpy
from numpy.typing import NDArray

from outplay.batches.analyses import Analyses, Cells, Sheet, fields_of, joined, sheet_of
from outplay.batches.compiled import as_compiled, each_chunk, own, states_like
from outplay.batches.streams import run_chunks
from outplay.batches.workers import found_again, named
from outplay.compiler.layout import SLOT_HEADER
from outplay.errors import ArgumentError, OutplayError
from outplay.kernel.batches import IS_EXACT, MOVE, PLACE, SCORE
from outplay.kernel.search import Search
from outplay.model import arguments, contract
from outplay.model.game import Game
from outplay.model.moves import as_key, by_key
from outplay.model.results import Score, weakened
from outplay.model.scores import MAX_MOVES, MAX_PLY
from outplay.runtime.halts import LimitReached
from outplay.runtime.memory import Region
from outplay.runtime.native import NativeRunner
from outplay.searches import to_a_depth, to_the_end
from outplay.searches.exact import EXACT
from outplay.searches.maxn import TO_THE_END
from outplay.session import queries, tasks
from outplay.session.searcher import Searcher
from outplay.session.session import Session

MOST_POSITIONS, NOTES_BYTES = 128, 64 << 20  # in one task


def analyse_many(
    searcher: Searcher,
    games: Iterable[Game],
    depth: int | None,
    weak: bool,
    executor: Any,
    progress: Callable[[int, int | None], object] | None,
) -> Analyses:
    arguments.function("progress", progress)
    total, done, sheets = len(games) if isinstance(games, Sized) else None, 0, []
    stream = analyse_stream(searcher, games, depth, weak, executor, promptly=bool(progress))
    with contextlib.closing(stream):
        for sheet in stream:
            sheets.append(sheet)
            if progress:
                progress(done := done + sheet.rows, total)
    return Analyses(joined(sheets), weak)


def analyse_stream(
    searcher: Searcher,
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
    book = searcher.oracle if depth is None and executor is not None else None
    known: deque[list[bool]] = deque()

    def wanted(chunk: list[Game]) -> list[Game]:
        """Workers have no book."""
        listed = ((game, queries.legal_moves(game)) for game in chunk)
        known.append([bool(moves and book and book.answers(game, moves)) for game, moves in listed])
        return [game for game, is_known in zip(chunk, known[-1], strict=True) if not is_known]

    job = functools.partial(
        _analyse_group if executor is None else _to_send, depth=depth, weak=weak
    )
    chunks = run_chunks(searcher, job, games, executor, wanted if book else list, promptly)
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
                found = [_scores(searcher, g, None, weak) if b else next(rest) for g, b in pairs]
                answers = [sheet_of(found)]
            yield joined(answers)


def _to_send(searcher: Searcher, games: list[Game], depth: int | None, weak: bool) -> list[Any]:
    sheet = joined(_analyse_group(searcher, games, depth, weak))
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
    searcher: Searcher, games: list[Game], depth: int | None, weak: bool
) -> list[Sheet]:
    games, sheets, start = games if depth else as_compiled(searcher, games), [], 0
    singles: list[dict[Any, Score]] = []
    try:
        while start < len(games):
            if sheet := _analyse_run(searcher, games, start, depth, weak):
                sheets += [sheet_of(singles), sheet] if singles else [sheet]
                singles = []
            else:
                singles.append(_scores(searcher, games[start], depth, weak))
            start += sheet.rows if sheet else 1
    except LimitReached:
        raise OutplayError("the engine was stopped before every position had its scores") from None
    return [*sheets, sheet_of(singles)] if singles else sheets


def _scores(searcher: Searcher, game: Game, depth: int | None, weak: bool) -> dict[Any, Score]:
    found = queries.scores(searcher, game, depth, weak=weak, guesses=False)
    return {as_key(move): score for move, score in found}


def _analyse_run(
    searcher: Searcher, games: list[Game], start: int, depth: int | None, weak: bool
) -> Sheet | None:
    """The game at `start`, and as many of the next as share its compiled program, if it has one."""
    if not queries.legal_moves(first := games[start]) or (searcher.oracle and depth is None):
        return None
    choose = to_the_end if depth is None else to_a_depth

    def ask(session: Session) -> Sheet | None:
        binding = session.binding
        program = binding.entry and binding.entry.program
        if not (
            program and program.has_plain_moves and program.allows_chance == session.has_chance
        ):
            return None
        states = [*states_like(binding, map(games.__getitem__, range(start, len(games))))]
        run = games[start : start + len(states)]
        for game in run if session.has_chance else ():
            if not contract.over(game):
                contract.turn(game)  # chance has no move to choose
        search = choose(first, session.has_chance)
        return (
            _read(session, search, run, _notes(session, search, states, depth, weak), weak)
            if run
            else None
        )

    return searcher.ask(first, [], ask, choose, proving=depth is None)


def _notes(
    session: Session, search: Search, states: list[bytes], depth: int | None, weak: bool
) -> NDArray[Any]:
    """The rows of `kernel.batches`, with places among all the states."""
    assert session.binding.entry and search.batch_task
    words = MOVE + max(-((SLOT_HEADER - session.binding.entry.program.sizes.move_size) // 8), 1)
    given: dict[str, Any] = {"note_words": words}
    if search is EXACT:
        given["weak"] = weak
    else:
        given["depth"] = TO_THE_END if depth is None else min(depth, MAX_PLY)
    if session.has_chance and not contract.is_maxn(session.game):
        given["floor"], given["ceiling"] = tasks.bounds_of(session, depth is None)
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

    try:
        parts = each_chunk(session, search, search.batch_task, lend, states, most, take)
    finally:
        tasks.note_draws(session)
    return numpy.concatenate(parts)


def _read(
    session: Session, search: Search, games: list[Game], notes: NDArray[Any], weak: bool
) -> Sheet:
    """Each distinct score and move is decoded once."""
    runner = session.call.resources.runner(session.binding, search)
    assert isinstance(runner, NativeRunner)
    raws, kinds = numpy.unique(notes[:, SCORE], return_inverse=True)
    scores = [session.read(search, raw, False) for raw in raws.tolist()]
    if not session.has_chance:
        scores = [weakened(one) if weak and one.outcome else one for one in scores]
    value, plies, proven = (field[kinds] for field in fields_of(scores))
    proven |= (notes[:, SCORE] == 0) & (notes[:, IS_EXACT] != 0)

    words = numpy.ascontiguousarray(notes[:, MOVE:])
    keys = words.view(f"V{words[0].nbytes}") if words.shape[1] > 1 else words
    _, firsts, columns = numpy.unique(keys.ravel(), return_index=True, return_inverse=True)
    moves = [own(games[notes[at, PLACE]], runner.plain_move(words[at].tobytes())) for at in firsts]
    cells = Cells(notes[:, PLACE], columns, value, plies, proven)
    return Sheet(len(games), [*map(as_key, moves)], cells)
