"""Lists of Connect Four positions, as in Pascal Pons's test sets."""

from __future__ import annotations

import re
from collections.abc import Iterator

from outplay.errors import NotationError
from outplay.files.foreign import ForeignFilter
from outplay.files.lists import SCORE, row_record, without_decimals
from outplay.files.records import Record, Source, plain
from outplay.files.rows import SEPARATORS, entries
from outplay.model.notation import quoted


def read_scored_columns(source: Source, width: int, height: int) -> Iterator[Record]:
    """Each line has the columns played, and perhaps a score after them."""
    scored = None  # whether the last good line had a score
    for entry in entries(ForeignFilter(source).lines(), source, plain):
        if isinstance(entry, Record):
            yield entry
            continue
        text = without_decimals(entry.text)
        try:
            if entry.score is None:
                usual = False if entry.headed else scored
                text, score = _split_score(text, width, height, usual)
            else:
                score = _score(entry.score)
        except NotationError as fault:
            yield source.refuse(source.record(entry.line, text), entry.line, fault)
            continue
        record = row_record(source, entry.line, text)
        record.score = score
        scored = scored if record.error else record.score is not None
        yield record


def _score(cell: str) -> int | None:
    if found := re.fullmatch(SCORE, cell):
        return int(found[1])
    if cell:
        raise NotationError(f"{quoted(cell)} is not a score; write a whole number, such as -2")
    return None


def _split_score(text: str, width: int, height: int, scored: bool | None) -> tuple[str, int | None]:
    """The last number is a score if it cannot be a column, or is set apart unlike the columns."""
    last = re.search(rf"(?<=[\s,;|]){SCORE}$", text)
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
