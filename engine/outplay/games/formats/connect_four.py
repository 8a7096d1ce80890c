"""Lists of Connect Four positions, as in Pascal Pons's test sets, and tables of cells."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, cast

from outplay.errors import NotationError
from outplay.files.lists import SCORE, mixed_numbers, row_record, without_decimals
from outplay.files.records import Record, Source
from outplay.files.rows import SEPARATORS, entries, parted
from outplay.game.base import Game
from outplay.game.notation import quoted

_NO_SCORE = ("-", "x", "X")  # under a full column
_RUN_AND_MORE = re.compile(r"[0-9]{2}[-/\s,;|]++[1-9]|[0-9][-/\s,;|]++[0-9]{2}")
_MARKED = re.compile(r"[+-][0-9]+|0+|[+-]?[0-9]+\.0+")  # a number that can be no column

# John Tromp's connect-4.data: the usual board by columns, each from the bottom, and then a result.
_WIDTH, _HEIGHT = 7, 6
_CELLS = re.compile(r"(?i)((?:[xob][\s,;|]++){41}[xob])(?:[\s,;|]++(.+))?")
_CELL_HEADINGS = re.compile(r"(?i)(?:[a-g][1-6][\s,;|]++){41}g6\b")


class _Layout(NamedTuple):
    """What a line had after its moves. The next is expected to be like it."""

    scores: int
    unmarked: bool = False  # whether only a minus sign or a zero showed that it had a score


def read_scored_columns(source: Source, width: int, height: int) -> Iterator[Record]:
    """Each line has the columns played, and perhaps a score, or one for each column."""
    last: _Layout | None = None
    most = (width * height + 1) // 2
    for entry in entries(source, tidy=True):
        if isinstance(entry, Record):
            yield entry
            continue
        text = entry.text
        if (width, height) == (_WIDTH, _HEIGHT):
            if _CELL_HEADINGS.match(text):
                continue
            if cells := _CELLS.fullmatch(text):
                yield _from_cells(source, entry.line, cells)
                continue
        scores = [entry.score] if entry.score else []
        layout = None
        try:
            if entry.score is None:
                text, scores, layout = _split(text, width, _Layout(0) if entry.headed else last)
            record = row_record(source, entry.line, without_decimals(text))
            record.tags = entry.tags
            if width < 10 and not (record.error or entry.saved) and _RUN_AND_MORE.search(text):
                raise mixed_numbers(text)
            if len(scores) == 1:
                record.score = _score(scores[0])
                if entry.score is None and abs(record.score) > most:
                    raise NotationError(
                        f"{record.score} is too large for a score; separate all the moves or none"
                    )
            elif scores and record.game:
                record.scores = _by_column([*record.game.moves()], scores, most)
                record.score = max(record.scores.values(), default=None)
        except NotationError as fault:
            record = source.refuse(source.record(entry.line, text), entry.line, fault)
        last = last if record.error else layout or _Layout(len(scores))
        yield record


def _from_cells(source: Source, line: int, row: re.Match[str]) -> Record:
    """A position of this game is written as moves, so an order is found that leads to it."""
    cells = "".join(re.findall("[xob]", row[1].lower()))
    columns = [cells[at : at + _HEIGHT].rstrip("b") for at in range(0, len(cells), _HEIGHT)]
    if any("b" in column for column in columns):
        return source.bad_record(line, "a stone has an empty cell below it")
    if cells.count("x") - cells.count("o") not in (0, 1):
        return source.bad_record(line, "x moves first, so it has as many stones as o, or one more")
    if cast(Any, source.start).empties < len(cells):
        return source.bad_record(line, "a row of cells is read only from the empty board")
    if (order := _order_of(source.start, columns, (0,) * _WIDTH, set())) is None:
        return source.bad_record(line, "no order of moves leads to these cells")
    record = source.record(line, "".join(str(column + 1) for column in order))
    record.tags = {"Result": row[2]} if row[2] else {}
    return source.replay(record, [(line, record.text)])


def _order_of(
    game: Game, columns: list[str], heights: tuple[int, ...], tried: set[tuple[int, ...]]
) -> list[int] | None:
    """The moves that fill the columns from these heights, by a depth-first search."""
    if heights == tuple(map(len, columns)):
        return []
    tried.add(heights)
    for move in game.moves():
        after = (*heights[:move], heights[move] + 1, *heights[move + 1 :])
        if columns[move][heights[move] : after[move]] == "xo"[game.turn()] and after not in tried:
            (child := game.copy()).perform(move)
            if (rest := _order_of(child, columns, after, tried)) is not None:
                return [move, *rest]
    return None


def _score(cell: str) -> int:
    if found := re.fullmatch(SCORE, cell):
        return int(found[1])
    raise NotationError(f"{quoted(cell)} is not a score; write a whole number, such as -2")


def _by_column(legal: list[int], cells: list[str], most: int) -> dict[int, int]:
    """Pons's solver gives a full column -1000, and others give it a mark or another big number."""
    numbers = {column: _score(cell) for column, cell in enumerate(cells) if cell not in _NO_SCORE}
    scores = {column: number for column, number in numbers.items() if abs(number) <= most}
    for column, cell in enumerate(cells):
        if column in scores and column not in legal:
            raise NotationError(f"column {column + 1} cannot be played, but has a score of {cell}")
        if column in legal and column not in scores:
            raise NotationError(f"column {column + 1} can be played, but {cell} is no score for it")
    return scores


def _split(text: str, width: int, last: _Layout | None) -> tuple[str, list[str], _Layout | None]:
    """The moves end at a number that cannot be a column, or that is set apart unlike them."""
    if re.search(r"[0-9]-$", text):
        raise NotationError("a score's minus sign goes before it")
    words, alike = parted(text)
    if len(words) > 2 and {*words[1:-1:2]} <= {"-", "/"} and len(words) != width + 1:  # 4 - 4 - 5
        words, alike = parted(text := re.sub(" ([-/]) ", r"\1", text))
    if len(words) == 1 or not all(re.fullmatch(r"[-+./0-9]*|[xX]", word) for word in words):
        return text, [], None
    is_run = not re.fullmatch("[0-9]" if width < 10 else "[0-9]+", words[0])
    marked = next((at for at, word in enumerate(words) if at and _MARKED.fullmatch(word)), alike)
    count = 1 if is_run else min(alike, marked)
    is_by_column = len(words) == width + 1 and (
        marked < min(alike, width) or last == _Layout(width)
    )
    if (is_by_column and alike == len(words)) or (
        count == len(words) == 2 and _is_scored(words, width, last)
    ):
        count = 1
    elif count == len(words) > 2 and last and last.unmarked:
        raise NotationError(
            f"{quoted(text)} may end in a move or, like the line before, in a score; "
            'put "+" before a score, or "-" between the moves'
        )
    moves, rest = words[:count], words[count:]
    if len(rest) not in (0, 1, width):
        if stray := next(filter(_MARKED.fullmatch, rest[:-1]), None):
            raise NotationError(
                f"{quoted(stray)} is a score, so it must come last on its line, "
                f"or be one of {width}: a score for each column"
            )
        raise mixed_numbers(text)
    if count > 1 and width < 10 and any(len(word) > 1 for word in moves):
        raise mixed_numbers(text)
    if not rest:
        return text, [], None
    if not any(map(_MARKED.fullmatch, rest)) and count > 1 and not re.search(r"[\t,;|]", text):
        raise mixed_numbers(text)  # only a wider space sets it apart
    ending = re.match(rf"(?:[^\s,;|]*+[\s,;|]++){{{count}}}", text)
    assert ending
    is_unmarked = 1 < count < alike and not rest[0].startswith("+")
    return ending[0].rstrip(SEPARATORS), rest, _Layout(len(rest), is_unmarked and len(rest) == 1)


def _is_scored(words: list[str], width: int, last: _Layout | None) -> bool:
    """Whether two numbers are a move and its score."""
    move, number = words
    if not re.fullmatch("[0-9]{1,9}", number) or int(number) > width:
        return True
    if last is None:
        raise NotationError(
            f'"{move} {number}" may be two moves, or a move and its score; '
            f"write {move}-{number} or {move} +{number}"
        )
    return last.scores == 1
