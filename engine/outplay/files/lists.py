"""Files with one position to a line."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from outplay.errors import NotationError
from outplay.files.records import Record, Source, plain, uncommented
from outplay.files.text import Line
from outplay.written import quoted

_SEPARATORS = " \t,;|"
_MOVES_HEADINGS = ("moves", "position", "positions", "sequence")
_SCORE = r"([+-]?[0-9]{1,9})(?:\.0+)?"
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])(?:[\t,;]|$)")


class _Table(NamedTuple):
    """The columns that a line of headings names."""

    delimiter: str
    moves: int
    score: int | None


class _Entry(NamedTuple):
    line: int
    text: str
    score: str | None  # its cell, if the file is a table


def read_list(lines: Iterator[Line], source: Source) -> Iterator[Record]:
    for entry in _entries(lines):
        yield _replay(source, source.record(entry.line, entry.text))


def read_connect_four(
    lines: Iterator[Line], source: Source, width: int, height: int
) -> Iterator[Record]:
    """Each line has the columns played, and perhaps a score after them."""
    scored = None  # whether the last good line had a score
    for entry in _entries((number, plain(text)) for number, text in lines):
        record = source.record(entry.line, entry.text)
        try:
            if entry.score is None:
                record.text, record.score = _split_score(entry.text, width, height, scored)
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


def _entries(lines: Iterator[Line]) -> Iterator[_Entry]:
    """Passes over remarks, and the quotes, empty rows and headings that spreadsheets add."""
    table = None
    for number, line in lines:
        line = line if _SPREADSHEET_ERROR.match(line) else uncommented(line)
        text = line.replace('"', "").rstrip(_SEPARATORS)
        if not text or text.startswith("sep="):
            continue
        if headings := _headings(text):
            table = headings if headings.delimiter else None
        elif table:
            cells = dict(enumerate(_cells(line, table.delimiter)))
            score = "" if table.score is None else cells.get(table.score, "")
            yield _Entry(number, cells.get(table.moves, ""), score)
        else:
            yield _Entry(number, text, None)


def _headings(text: str) -> _Table | None:
    delimiter = next((mark for mark in "\t;|," if mark in text), "")
    names = [name.strip().lower() for name in text.split(delimiter or None)]
    moves = next((at for at, name in enumerate(names) if name in _MOVES_HEADINGS), None)
    if moves is None:
        return None
    return _Table(delimiter, moves, names.index("score") if "score" in names else None)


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
