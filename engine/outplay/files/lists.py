"""Files with one position to a line."""

from __future__ import annotations

import re
from collections.abc import Iterator

from outplay.errors import NotationError
from outplay.files.records import Record, Source, keep, plain
from outplay.files.rows import SEPARATORS, Table, entries, parted
from outplay.game.base import split_position
from outplay.game.notation import quoted

SCORE = r"([+-]?[0-9]{1,9})(?:\.0+)?"
_NUMBER = re.compile(r"[+-]?[0-9]+(?:\.[0-9]+)?")


def read_list(source: Source, tidy: bool = False, table: Table | None = None) -> Iterator[Record]:
    """`tidy` undoes what office programs do to text. It suits moves of plain letters and digits."""
    for entry in entries(source, tidy, table):
        if isinstance(entry, Record):
            yield entry
            continue
        text = without_decimals(entry.text) if tidy else entry.text
        record = row_record(source, entry.line, text)
        record.tags = entry.tags
        if found := re.fullmatch(SCORE, plain(entry.score or "")):
            record.score = int(found[1])
        elif entry.score:  # another game's scale may be anything: "win", 0.5
            keep(record.tags, "Score", entry.score)
        elif entry.score is None and not record.error and _may_end_in_score(source, record):
            source.refuse(record, entry.line, mixed_numbers(text))
        yield record


def _may_end_in_score(source: Source, record: Record) -> bool:
    """Whether numbers that were played are set apart unlike the moves before them."""
    text = split_position(source.start, record.text)[1].strip(SEPARATORS)
    words, alike = parted(text)
    if len(words) < 2 or not _NUMBER.fullmatch(words[-1]) or len(record.moves) < len(words):
        return False
    if alike < len(words) and all(map(_NUMBER.fullmatch, words[alike:])):
        return True
    runs = (word for word in words if re.fullmatch("[-/0-9]+", word))
    return any(len(record.start.split_moves(run)) > 1 for run in runs)


def mixed_numbers(text: str) -> NotationError:
    return NotationError(
        f"in {quoted(text)}, the moves cannot be told from other numbers; separate all the "
        'moves alike, or name the columns in a first line such as "moves,score"'
    )


def row_record(source: Source, line: int, text: str) -> Record:
    """A position's record, with a hint in its error if a spreadsheet or a title is to blame."""
    record = source.position(line, text)
    if isinstance(record.error, NotationError):
        if rounded := re.match(r"[0-9](?:[.,][0-9]+)?[Ee]\+[0-9]+", record.text):
            reason = f"a spreadsheet may have rounded the moves to {quoted(rounded[0])}"
            source.refuse(record, record.line, NotationError(f"{reason}; format them as text"))
        elif not record.moves and re.match(r"[^\W\d]{3,}+[^\s,;|]*+[\s,;|]", record.text):
            record.error = NotationError(f"{record.error}; a title needs # before it")
    if record.moves or record.error or split_position(source.start, text)[0] is not source.start:
        return record
    return source.refuse(
        record, record.line, NotationError("the position or the moves are missing")
    )


def without_decimals(moves: str) -> str:
    """A spreadsheet may have taken the moves for a number, and given it a decimal point."""
    return re.sub(r"^([0-9]+)\.0+$", r"\1", moves)
