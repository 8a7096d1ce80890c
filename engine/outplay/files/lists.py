"""Files with one position to a line."""

from __future__ import annotations

import re
from collections.abc import Iterator

from outplay.errors import NotationError
from outplay.files.records import Record, Source, plain
from outplay.files.rows import SEPARATORS, entries
from outplay.files.text import Line
from outplay.games import MNK, Kalah
from outplay.model.notation import quoted

_SCORE = r"([+-]?[0-9]{1,9})(?:\.0+)?"


def read_list(lines: Iterator[Line | Record], source: Source) -> Iterator[Record]:
    built_in = isinstance(source.start, MNK | Kalah)  # in a user's notation, any mark may matter
    for entry in entries(lines, source, plain if built_in else str):
        if isinstance(entry, Record):
            yield entry
            continue
        record = source.record(entry.line, _whole(entry.text) if built_in else entry.text)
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
    for entry in entries(lines, source, plain):
        if isinstance(entry, Record):
            yield entry
            continue
        record = source.record(entry.line, _whole(entry.text))
        try:
            if entry.score is None:
                usual = False if entry.headed else scored
                record.text, record.score = _split_score(record.text, width, height, usual)
            else:
                record.score = _score(entry.score)
        except NotationError as fault:
            yield source.refuse(record, entry.line, fault)
            continue
        _replay(source, record)
        scored = scored if record.error else record.score is not None
        yield record


def _replay(source: Source, record: Record) -> Record:
    source.replay(record, [(record.line, record.text)])
    if isinstance(record.error, NotationError):
        if rounded := re.match(r"[0-9](?:[.,][0-9]+)?[Ee]\+[0-9]+", record.text):
            reason = f"a spreadsheet may have rounded the moves to {quoted(rounded[0])}"
            source.refuse(record, record.line, NotationError(f"{reason}; format them as text"))
        elif not record.moves and re.match(r"[^\W\d]{3,}+\S*+ ", record.text):
            record.error = NotationError(f"{record.error}; a title needs # before it")
    if record.moves or record.error:
        return record
    return source.refuse(record, record.line, NotationError("the moves are missing"))


def _whole(moves: str) -> str:
    """A spreadsheet may have taken the moves for a number, and given it a decimal point."""
    return re.sub(r"^([0-9]+)\.0+$", r"\1", moves)


def _score(cell: str) -> int | None:
    if found := re.fullmatch(_SCORE, cell):
        return int(found[1])
    if cell:
        raise NotationError(f"{quoted(cell)} is not a score; write a whole number, such as -2")
    return None


def _split_score(text: str, width: int, height: int, scored: bool | None) -> tuple[str, int | None]:
    """The last number is a score if it cannot be a column, or is set apart unlike the columns."""
    last = re.search(rf"(?<=[\s,;|]){_SCORE}$", text)
    moves = text[: last.start()].rstrip(SEPARATORS) if last else text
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
