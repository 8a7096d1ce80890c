"""Files with one position to a line."""

from __future__ import annotations

import re
from collections.abc import Iterator

from outplay.errors import NotationError
from outplay.files.records import Record, Source, plain, quoted, uncommented
from outplay.files.text import Line

_SEPARATORS = " \t,;|"
_HEADING = re.compile(r"(?i)sep=.?|(?:positions?|moves|sequence)(?:[\s,;|]+[a-z_]+)*")
_LAST_NUMBER = re.compile(r"(?<=[\s,;|])([+-]?[0-9]{1,9})(?:\.0+)?$")


def read_list(lines: Iterator[Line], source: Source) -> Iterator[Record]:
    for number, text in _entries(lines):
        yield source.replay(source.record(number, text), [(number, text)])


def read_connect_four(
    lines: Iterator[Line], source: Source, width: int, height: int
) -> Iterator[Record]:
    """Each line has the columns played, and perhaps a score after them."""
    scored = None  # whether the last good line had a score
    for number, text in _entries((number, plain(text)) for number, text in lines):
        record = source.record(number, text)
        try:
            record.text, record.score = _split_score(text, width, height, scored)
        except NotationError as fault:
            yield source.refuse(record, number, fault)
            continue
        source.replay(record, [(number, record.text)])
        scored = scored if record.error else record.score is not None
        yield record


def _entries(lines: Iterator[Line]) -> Iterator[Line]:
    """Passes over remarks, and the quotes, empty cells and headings that spreadsheets add."""
    for number, line in lines:
        text = uncommented(line).replace('"', "").strip(_SEPARATORS)
        if text and not _HEADING.fullmatch(text):
            yield number, text


def _split_score(text: str, width: int, height: int, scored: bool | None) -> tuple[str, int | None]:
    """The last number is a score if it cannot be a column, or is set apart unlike the columns."""
    last = _LAST_NUMBER.search(text)
    moves = text[: last.start()].rstrip(_SEPARATORS) if last else text
    if stray := re.search(r"(?<=[\s,;|])[+-][0-9]+", moves):
        raise NotationError(f"{quoted(stray[0])} is a score, so it must come last on its line")
    if not last:
        return text, None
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
