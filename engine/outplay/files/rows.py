"""The rows of a list, among the remarks, headings and other columns that a spreadsheet adds."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from outplay.files.records import Record, Source, keep, plain, uncommented
from outplay.files.text import TOO_LONG, Line
from outplay.files.trees import OPENING
from outplay.game.base import split_position
from outplay.game.notation import quoted

SEPARATORS = " \t,;|"
HEADINGS = ("moves", "position", "positions", "sequence", "fen")
LESSER_HEADINGS = ("epd", "pgn", "pdn")  # which hold the position if none of those is there
# A line with only spaces between its words is a title unless it has "score", or only these.
_OTHER_HEADINGS = re.compile(
    "#|id|index|n|score|value|eval(uation)?|result|outcome|depth|ply|plies|nodes|time|seconds"
    "|best_?move|rating|count|label"
)
_NUMBERED = re.compile(r"#[\t;|,]")  # the heading of a column of row numbers
_NO_REMARK = re.compile(r"#(?:N/A|[A-Z/0]+[!?])(?:[\t,;]|$)")  # a spreadsheet's error
_MATE = re.compile(r"#[-+]?[0-9]+")
_MATCH_GAME = re.compile(r"# .+ v .+: [-+.0-9a-z]+(?:, [-+.0-9a-z]+)++")  # above each that is saved
_OPEN_CELL = re.compile(r'(?:^|[\t;|,])"(?:[^"]|"")*+$')
_PGN_TAG = re.compile(r'\[[A-Z]\w*+\s++"')
_MOST_LINES = 50  # in one cell


class Table(NamedTuple):
    """The columns that a line of headings names."""

    delimiter: str  # empty if they have only spaces between them
    names: list[str]
    moves: list[int]  # those that may hold the position
    scores: list[int]


class Entry(NamedTuple):
    line: int
    text: str
    score: str | None  # its cell, if the text is known to be only a position
    tags: dict[str, str]  # the other cells
    headed: bool = False  # whether headings say that the first column holds only moves
    saved: bool = False  # whether a match wrote it, after its start as that was typed


def entries(source: Source, tidy: bool, table: Table | None = None) -> Iterator[Entry | Record]:
    """Passes over remarks, and the quotes, empty rows and headings that spreadsheets add.
    `tidy` undoes what office programs do to text. It suits moves of plain letters and digits.
    `table` gives the columns of a file that has no headings."""
    last = ""

    def in_table() -> bool:
        return bool(table and table.delimiter)

    for number, line in _whole_rows(source.plain_lines(), in_table):
        if line is None:
            yield source.bad_record(number, TOO_LONG)
            continue
        if _PGN_TAG.match(line) or OPENING.match(line):  # each later line could pass for a game
            yield source.other_format(number, "; the rest of the file is passed over")
            return
        line = plain(line) if tidy else line
        is_saved, last = bool(_MATCH_GAME.fullmatch(last[:1000])), line or last
        kept = line if _starts_with_cell(line, table) else uncommented(line)
        text = (kept.replace('"', "") if tidy or kept[:1] == '"' else kept).rstrip(SEPARATORS)
        if not text or (text.startswith("sep=") and not _is_position(source, text)):
            continue
        if (headings := _headings(kept)) and not _is_data(source, text, kept, headings, table):
            table = headings
        elif is_saved and not in_table():
            yield Entry(number, text, "", {}, saved=True)
        elif table and table.delimiter:
            yield _row(source, number, _uncommented_cells(line, table), table)
        elif table and (cells := _spaced_cells(text, table)):
            yield _row(source, number, cells, table)
        else:
            yield Entry(number, text, None, {})


def _starts_with_cell(line: str, table: Table | None) -> bool:
    """Whether a first `#` or `;` is the spreadsheet's own, and begins no remark."""
    if table and table.delimiter == ";" and re.match(r";\S", line):
        return len(_cells(line, ";")) == len(table.names)
    if table and table.delimiter and 0 in table.scores and _MATE.match(line):
        return True
    return bool(_NO_REMARK.match(line) or (_NUMBERED.match(line) and _headings(line)))


def _headings(line: str) -> Table | None:
    text = line.replace('"', "")
    delimiter = next((mark for mark in "\t;|," if mark in text.rstrip(SEPARATORS)), "")
    cells = _cells(line, delimiter) if delimiter else []
    if len(cells) < 2:  # spaces part them, or the whole line is in quotes
        cells = text.rstrip(SEPARATORS).split(delimiter or None)
    names = [name.strip(f'{SEPARATORS}"') for name in cells]
    moves = [at for at, name in enumerate(names) if name.lower() in HEADINGS]
    if delimiter and not moves:
        moves = [at for at, name in enumerate(names) if name.lower() in LESSER_HEADINGS]
    scores = [at for at, name in enumerate(names) if name.lower() == "score"]
    return Table(delimiter, names, moves, scores) if moves else None


def first_line(source: Source) -> str:
    """The first that is neither blank nor a remark."""
    lines = source.stream.opening.splitlines()
    return next(filter(None, (uncommented(line.strip()) for line in lines)), "")


def begins_with_headings(source: Source) -> bool:
    """For a game whose usual format is no list."""
    first = first_line(source)
    return not re.search(r"[\[{:]", first) and is_headings(first)


def is_headings(line: str) -> bool:
    """Whether it names several columns, of which one holds the position."""
    table = _headings(uncommented(line.strip()))
    return bool(table and table.delimiter)


def unheaded(row: str, is_board: Callable[[str], object]) -> Table | None:
    """The columns of a table that has no headings, if one after the first holds a board."""
    for delimiter in "\t,;|":
        cells = _cells(row, delimiter)
        boards = [at for at, cell in enumerate(cells) if is_board(cell)]
        if len(boards) == 1 and boards[0]:
            return Table(delimiter, [""] * len(cells), boards, [])
    return None


def _is_data(source: Source, text: str, line: str, headings: Table, table: Table | None) -> bool:
    """A move, or a cell of any column, may be spelt like a heading."""
    if table and table.delimiter:
        cell = [*_cells(line, table.delimiter), *[""] * len(table.names)][table.moves[0]]
        if re.search("[0-9]", cell) or _is_position(source, cell):
            return True
    return _is_position(source, text) or _is_position(source, headings.names[0])


def _is_position(source: Source, text: str) -> bool:
    return bool(source.position(0, text).moves) or _is_board(source, text) is True


def _is_board(source: Source, text: str) -> bool | None:
    """None if it is meant for one, but is wrong."""
    try:
        return split_position(source.start, text)[0] is not source.start
    except ValueError:
        return None


def _spaced_cells(text: str, table: Table) -> list[str]:
    """Any words to spare belong to the position. There are no cells under a title."""
    words, at = text.split(), table.moves[0]
    spare = len(words) - len(table.names)
    others = [name.lower() for name in table.names if name.lower() not in HEADINGS]
    if spare < 0 or not others:
        return []
    if not all(map(_OTHER_HEADINGS.fullmatch, others)):
        return words if table.scores else []
    return [*words[:at], " ".join(words[at : at + spare + 1]), *words[at + spare + 1 :]]


def _uncommented_cells(line: str, table: Table) -> list[str]:
    """Where every column has its cell, a remark can end the row only from the last of them.
    In a column that is only kept, "Game #1" begins none."""
    cells, columns = _cells(line, table.delimiter), len(table.names)
    for at, cell in enumerate(cells):
        is_read = at in table.moves or at in table.scores or at >= columns
        if uncommented(cell) == cell or _NO_REMARK.match(cell) or _MATE.fullmatch(cell):
            continue
        if len(cells) == columns:
            cells[at] = uncommented(cell) if is_read else cell
        elif is_read or at == columns - 1:
            return [*cells[:at], uncommented(cell)]
    return cells


def _row(source: Source, number: int, cells: list[str], table: Table) -> Entry | Record:
    names = table.names
    if any(cells[len(names) :]):
        reason = f"this row has {len(cells)} cells under {len(names)} headings"
        advice = f'put quotes round a cell with "{table.delimiter}"'
        return source.bad_record(
            number, f"{reason}; {advice if table.delimiter else 'put commas between the columns'}"
        )
    if len(cells) == 1 and not table.moves[0]:
        return Entry(number, cells[0], None, {}, headed=True)
    cells = [*cells, *[""] * len(names)]
    moves, scores = ([at for at in places if cells[at]] for places in (table.moves, table.scores))
    if len(moves) > 1:
        moves = [at for at in moves if _is_board(source, cells[at]) is not False] or moves
    for places, what in (moves, "position"), (scores, "score"):
        if other := next((at for at in places if cells[at] != cells[places[0]]), None):
            both = f"the columns {quoted(names[places[0]])} and {quoted(names[other])}"
            return source.bad_record(number, f"{both} may each hold the {what}; rename one")
    tags: dict[str, str] = {}
    for at, name in enumerate(names):
        if cells[at] and at not in moves and at not in scores:
            keep(tags, name or f"Column {at + 1}", cells[at])
    return Entry(number, cells[moves[0]] if moves else "", cells[scores[0]] if scores else "", tags)


def parted(text: str) -> tuple[list[str], int]:
    """The words of a line, and how many come before a gap that is unlike the first."""
    parts = re.split(r"([\s,;|]+)", text)
    marks = [gap.strip(" ")[:1] for gap in parts[1::2]]
    alike = next((at for at, mark in enumerate(marks) if mark != marks[0]), len(marks))
    wide = [at for at, gap in enumerate(parts[1::2]) if gap.startswith("  ") and not gap.strip(" ")]
    if wide and wide[0] and len(wide) in (1, len(marks) - wide[0]):  # columns that are lined up
        alike = min(alike, wide[0])
    return parts[::2], alike + 1


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # a cell too long for it
        cells = line.split(delimiter)
    return [cell.strip() for cell in cells]


def _whole_rows(lines: Iterator[Line], in_table: Callable[[], bool]) -> Iterator[Line]:
    """Joins the lines of a quoted cell. A quote that is never closed joins nothing."""
    held: list[tuple[int, str]] = []
    for number, text in lines:
        if text is None or len(held) > _MOST_LINES:
            yield from [*held, (number, text)]
            held = []
        elif not held and not (in_table() and _ends_in_quotes(uncommented(text))):
            yield number, text
        else:
            held.append((number, text))
            if not _ends_in_quotes(row := " ".join(part for _, part in held)):
                yield held[0][0], row
                held = []
    yield from held


def _ends_in_quotes(text: str) -> bool:
    return text.count('"') % 2 == 1 and bool(_OPEN_CELL.search(text))
