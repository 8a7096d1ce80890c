"""Files with one position to a line."""

from __future__ import annotations

import re
from collections.abc import Iterator

from outplay.errors import NotationError
from outplay.files.foreign import ForeignFilter
from outplay.files.records import Record, Source, plain
from outplay.files.rows import HEADINGS, entries
from outplay.model.notation import quoted
from outplay.model.position_text import split_position

SCORE = r"([+-]?[0-9]{1,9})(?:\.0+)?"


def read_list(
    source: Source, tidy: bool = False, wanted: tuple[str, ...] = HEADINGS
) -> Iterator[Record]:
    """`tidy` undoes what office programs do to text. It suits moves of plain letters and digits."""
    for entry in entries(ForeignFilter(source).lines(), source, plain if tidy else str, wanted):
        if isinstance(entry, Record):
            yield entry
            continue
        text = without_decimals(entry.text) if tidy else entry.text
        record = row_record(source, entry.line, text)
        if found := re.fullmatch(SCORE, plain(entry.score or "")):
            record.score = int(found[1])
        elif entry.score:  # another game's scale may be anything: "win", 0.5
            record.tags["Score"] = entry.score
        yield record


def row_record(source: Source, line: int, text: str) -> Record:
    """A position's record, with a hint in its error if a spreadsheet or a title is to blame."""
    record = source.position(line, text)
    if isinstance(record.error, NotationError):
        if rounded := re.match(r"[0-9](?:[.,][0-9]+)?[Ee]\+[0-9]+", record.text):
            reason = f"a spreadsheet may have rounded the moves to {quoted(rounded[0])}"
            source.refuse(record, record.line, NotationError(f"{reason}; format them as text"))
        elif not record.moves and re.match(r"[^\W\d]{3,}+\S*+ ", record.text):
            record.error = NotationError(f"{record.error}; a title needs # before it")
    if record.moves or record.error or split_position(source.start, text)[0] is not source.start:
        return record
    return source.refuse(record, record.line, NotationError("the moves are missing"))


def without_decimals(moves: str) -> str:
    """A spreadsheet may have taken the moves for a number, and given it a decimal point."""
    return re.sub(r"^([0-9]+)\.0+$", r"\1", moves)
