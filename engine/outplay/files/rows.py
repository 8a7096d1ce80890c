"""The rows of a list, among the remarks, headings and other columns that a spreadsheet adds."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from outplay.files.records import Record, Source, uncommented
from outplay.files.text import TOO_LONG, Line

SEPARATORS = " \t,;|"
HEADINGS = ("moves", "position", "positions", "sequence")
_NUMBERED = re.compile(r"#[\t;|,]")  # the heading of a column of row numbers
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])(?:[\t,;]|$)")
_OPEN_CELL = re.compile(r'(?:^|[\t;|,])"(?:[^"]|"")*+$')
_MOST_LINES = 50  # in one cell


class _Table(NamedTuple):
    """The columns that a line of headings names."""

    delimiter: str  # empty if they have only spaces between them
    columns: int
    moves: int
    score: int | None


class Entry(NamedTuple):
    line: int
    text: str
    score: str | None  # its cell, if the line is a row of a table
    headed: bool = False  # whether headings say that the first column holds only moves


def entries(
    lines: Iterator[Line | Record],
    source: Source,
    tidy: Callable[[str], str],
    wanted: tuple[str, ...] = HEADINGS,
) -> Iterator[Entry | Record]:
    """Passes over remarks, and the quotes, empty rows and headings that spreadsheets add.
    The positions are in the first column whose heading is `wanted`."""
    table: _Table | None = None

    def in_table() -> bool:
        return bool(table and table.delimiter)

    for item in _whole_rows(lines, in_table):
        if isinstance(item, Record):
            yield item
            continue
        number, line = item
        if line is None:
            yield source.bad_record(number, TOO_LONG)
            continue
        line = tidy(line)
        kept = line if _starts_with_cell(line, table, wanted) else uncommented(line)
        text = kept.replace('"', "").rstrip(SEPARATORS)
        if not text or text.startswith("sep="):
            continue
        if headings := _headings(kept, wanted):
            table = headings
        elif table and table.delimiter:
            yield _row(source, number, line, table)
        elif table and table.score is not None and len(words := text.split()) == table.columns:
            yield Entry(number, words[table.moves], words[table.score])
        else:
            yield Entry(number, text, None)


def _starts_with_cell(line: str, table: _Table | None, wanted: tuple[str, ...]) -> bool:
    """Whether a first `#` or `;` is the spreadsheet's own, and begins no remark."""
    if table and table.delimiter == ";" and re.match(r";\S", line):
        return len(_cells(line, ";")) == table.columns
    return bool(
        _SPREADSHEET_ERROR.match(line) or (_NUMBERED.match(line) and _headings(line, wanted))
    )


def _headings(line: str, wanted: tuple[str, ...]) -> _Table | None:
    text = line.replace('"', "")
    delimiter = next((mark for mark in "\t;|," if mark in text.rstrip(SEPARATORS)), "")
    cells = _cells(line, delimiter) if delimiter else []
    if len(cells) < 2:  # spaces part them, or the whole line is in quotes
        cells = text.rstrip(SEPARATORS).split(delimiter or None)
    names = [name.strip(f'{SEPARATORS}"').lower() for name in cells]
    moves = next((at for at, name in enumerate(names) if name in wanted), None)
    if moves is None:
        return None
    return _Table(delimiter, len(names), moves, names.index("score") if "score" in names else None)


def _row(source: Source, number: int, line: str, table: _Table) -> Entry | Record:
    cells = _cells(line, table.delimiter)
    for at, cell in enumerate(cells):  # in the other columns, "Game #1" begins no remark
        used = at in (table.moves, table.score) or at >= table.columns - 1
        if used and not _SPREADSHEET_ERROR.match(cell) and uncommented(cell) != cell:
            cells[at:] = [uncommented(cell)]
            break
    if any(cells[table.columns :]):
        reason = f"this row has {len(cells)} cells under {table.columns} headings"
        return source.bad_record(
            number, f'{reason}; put quotes round a cell with "{table.delimiter}"'
        )
    if len(cells) == 1 and not table.moves:
        return Entry(number, cells[0], None, headed=True)
    cells += [""] * table.columns
    return Entry(number, cells[table.moves], "" if table.score is None else cells[table.score])


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # a cell too long for it
        cells = line.split(delimiter)
    return [cell.strip() for cell in cells]


def _whole_rows(
    lines: Iterator[Line | Record], in_table: Callable[[], bool]
) -> Iterator[Line | Record]:
    """Joins the lines of a quoted cell. A quote that is never closed joins nothing."""
    held: list[tuple[int, str]] = []
    for item in lines:
        if isinstance(item, Record) or item[1] is None or len(held) > _MOST_LINES:
            yield from [*held, item]
            held = []
        elif not held and not (in_table() and _ends_in_quotes(uncommented(item[1]))):
            yield item
        else:
            held.append((item[0], item[1]))
            if not _ends_in_quotes(row := " ".join(text for _, text in held)):
                yield held[0][0], row
                held = []
    yield from held


def _ends_in_quotes(text: str) -> bool:
    return text.count('"') % 2 == 1 and bool(_OPEN_CELL.search(text))
