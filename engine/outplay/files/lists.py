"""Files with one position to a line."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from outplay.errors import NotationError
from outplay.files.records import Record, Source, plain, uncommented
from outplay.files.text import TOO_LONG, Line
from outplay.written import quoted

_SEPARATORS = " \t,;|"
_MOVES_HEADINGS = ("moves", "position", "positions", "sequence")
_SCORE = r"([+-]?[0-9]{1,9})(?:\.0+)?"
_NUMBERED = re.compile(r"#[\t;|,]")  # the heading of a column of row numbers
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])(?:[\t,;]|$)")


class _Table(NamedTuple):
    """The columns that a line of headings names."""

    delimiter: str  # empty if they have only spaces between them
    columns: int
    moves: int
    score: int | None


class _Entry(NamedTuple):
    line: int
    text: str
    score: str | None  # its cell, if the line is a row of a table
    headed: bool = False  # whether headings say that the first column holds only moves


def read_list(lines: Iterator[Line | Record], source: Source) -> Iterator[Record]:
    for entry in _entries(lines, source):
        if isinstance(entry, Record):
            yield entry
            continue
        record = source.record(entry.line, entry.text)
        if found := re.fullmatch(_SCORE, plain(entry.score or "")):
            record.score = int(found[1])
        elif entry.score:  # another game's scale may be anything: "win", 0.5
            record.tags["Score"] = entry.score
        yield _replay(source, record)


def read_connect_four(
    lines: Iterator[Line | Record], source: Source, width: int, height: int
) -> Iterator[Record]:
    """Each line has the columns played, and perhaps a score after them."""
    scored = None  # whether the last good line had a score
    for entry in _entries(lines, source, plain):
        if isinstance(entry, Record):
            yield entry
            continue
        record = source.record(entry.line, entry.text)
        try:
            if entry.score is None:
                usual = False if entry.headed else scored
                record.text, record.score = _split_score(entry.text, width, height, usual)
            else:
                record.text, record.score = entry.text.removesuffix(".0"), _score(entry.score)
        except NotationError as fault:
            yield source.refuse(record, entry.line, fault)
            continue
        _replay(source, record)
        scored = scored if record.error else record.score is not None
        yield record


def _replay(source: Source, record: Record) -> Record:
    source.replay(record, [(record.line, record.text)])
    if record.moves or record.error:
        return record
    return source.refuse(record, record.line, NotationError("the moves are missing"))


def _entries(
    lines: Iterator[Line | Record], source: Source, tidy: Callable[[str], str] = str
) -> Iterator[_Entry | Record]:
    """Passes over remarks, and the quotes, empty rows and headings that spreadsheets add."""
    table = None
    for item in lines:
        if isinstance(item, Record):
            yield item
            continue
        number, line = item
        if line is None:
            yield source.unread(number, TOO_LONG)
            continue
        line = tidy(line)
        kept = line if _starts_with_cell(line, table) else uncommented(line)
        text = kept.replace('"', "").rstrip(_SEPARATORS)
        if not text or text.startswith("sep="):
            continue
        if headings := _headings(kept):
            table = headings
        elif table and table.delimiter:
            yield _row(source, number, line, table)
        elif table and table.score is not None and len(words := text.split()) == table.columns:
            yield _Entry(number, words[table.moves], words[table.score])
        else:
            yield _Entry(number, text, None)


def _starts_with_cell(line: str, table: _Table | None) -> bool:
    """Whether a first `#` or `;` is the spreadsheet's own, and begins no remark."""
    if table and table.delimiter == ";" and re.match(r";\S", line):
        return len(_cells(line, ";")) == table.columns
    return bool(_SPREADSHEET_ERROR.match(line) or (_NUMBERED.match(line) and _headings(line)))


def _headings(line: str) -> _Table | None:
    text = line.replace('"', "")
    delimiter = next((mark for mark in "\t;|," if mark in text.rstrip(_SEPARATORS)), "")
    cells = _cells(line, delimiter) if delimiter else text.rstrip(_SEPARATORS).split()
    names = [name.lower() for name in cells]
    moves = next((at for at, name in enumerate(names) if name in _MOVES_HEADINGS), None)
    if moves is None:
        return None
    return _Table(delimiter, len(names), moves, names.index("score") if "score" in names else None)


def _row(source: Source, number: int, line: str, table: _Table) -> _Entry | Record:
    cells = _cells(line, table.delimiter)
    for at, cell in enumerate(cells):  # in the other columns, "Game #1" begins no remark
        used = at in (table.moves, table.score) or at >= table.columns - 1
        if used and not _SPREADSHEET_ERROR.match(cell) and uncommented(cell) != cell:
            cells[at:] = [uncommented(cell)]
            break
    if any(cells[table.columns :]):
        reason = f"this row has {len(cells)} cells under {table.columns} headings"
        return source.unread(number, f'{reason}; put quotes round a cell with "{table.delimiter}"')
    if len(cells) == 1 and not table.moves:
        return _Entry(number, cells[0].removesuffix(".0"), None, headed=True)
    cells += [""] * table.columns
    return _Entry(number, cells[table.moves], "" if table.score is None else cells[table.score])


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # a cell too long for it
        cells = line.split(delimiter)
    return [cell.strip() for cell in cells]


def _score(cell: str) -> int | None:
    if found := re.fullmatch(_SCORE, cell):
        return int(found[1])
    if cell:
        raise NotationError(f"{quoted(cell)} is not a score; write a whole number, such as -2")
    return None


def _split_score(text: str, width: int, height: int, scored: bool | None) -> tuple[str, int | None]:
    """The last number is a score if it cannot be a column, or is set apart unlike the columns."""
    last = re.search(rf"(?<=[\s,;|]){_SCORE}$", text)
    moves = text[: last.start()].rstrip(_SEPARATORS) if last else text
    if stray := re.search(r"(?<=[\s,;|])[+-][0-9]+", moves):
        raise NotationError(f"{quoted(stray[0])} is a score, so it must come last on its line")
    if text.endswith("-"):
        raise NotationError("a score's minus sign goes before it")
    if not last or not moves:
        return moves, None
    score, gap = int(last[1]), text[len(moves) : last.start()]
    inner_gaps = set(re.findall(r"[\s,;|/-]+", moves))
    if last[0] != str(abs(score)) or not score:
        is_score = True
    elif inner_gaps:
        is_score = _mark(gap) not in map(_mark, inner_gaps)
    elif (len(moves) > 1 and width < 10) or score > width:
        is_score = True
    elif scored is None:
        raise NotationError(
            f"{quoted(text)} may be two moves, or a move and its score; "
            f"write {moves}-{score} or {moves} +{score}"
        )
    else:
        is_score = scored
    if is_score and abs(score) > (width * height + 1) // 2:
        raise NotationError(f"{score} is too large for a score; separate all the moves or none")
    return (moves, score) if is_score else (text, None)


def _mark(gap: str) -> str:
    return gap.strip(" ")[:1]
