"""Chess in PGN, EPD and FEN."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, cast

from outplay.errors import NotationError
from outplay.files.lists import read_list
from outplay.files.pgn import PgnReader
from outplay.files.records import Record, Source, keep, plain
from outplay.files.rows import HEADINGS
from outplay.game.notation import quoted
from outplay.games.chess import fen

_TO_REMARK = re.compile(r'(?:"[^"]*+"|\b(?:[abd]m|ce|id)\s+#[-+]?[0-9]|(?!\s(?:#|%|//)).)*+')
_OPERATION = re.compile(r'[\s,|;]*+([A-Za-z]\w*+)((?:"[^"]*+"|[^;"])*+)(?:;|$)')
# Where a FEN's counters are followed by a word, only a known name tells an operation from a move.
_OPCODE = re.compile(
    r'[\s,|;]*(?:[abdps]m|ac[dns]|c[09e]|c[1-8](?=\s+")|id|pv|eco|hmvc|fmvn|D[0-9]+|noop)\s'
)
_UNKNOWN_OPCODE = re.compile(r"(?i)(?![a-hknqrx1-8]*[a-h][1-8][nbrq]? )[a-z]\w+ .*;")
_RESULT = re.compile(r"(?<![^\s,;])(?:1-0|0-1|1/2-1/2)(?![^\s,;])")


def read_chess(source: Source) -> Iterator[Record]:
    """A file that has headings before any game or position is a table."""
    top = re.split(r"[/\[{]|1\.", source.stream.opening)[0]
    names = {name.strip(' "').lower() for name in re.split("[\t\r\n,;|]", top)[:-1]}
    if names & {*HEADINGS}:
        return map(_with_result, read_list(source, tidy=True))
    return _ChessReader(source).read()


class _ChessReader(PgnReader):
    """Games, and lines that hold a position with EPD's operations or with moves."""

    VARIANTS = "chess|classical"
    RESULT = re.compile(r"\*|1-0|0-1|1/2(?:-1/2)?")
    POSITION = re.compile(r'(?i)(?:(?:position\s+)?FEN[\s:"]*+)?[0-9A-Z]*+(?:/[0-9A-Z]*+){3}')
    ONLY_MOVES = re.compile(r"\s*+$")
    LIKE_A_MOVE = re.compile(r"(?!)")  # a `;` in a game always begins a remark

    def set_up(self, text: str) -> Any:
        return cast(Any, self.source.start).from_fen(text)

    def bare(self, text: str) -> str:
        """EPD's operands in quotes may hold any mark."""
        if self.POSITION.match(text) and (found := _TO_REMARK.match(plain(text))):
            return found[0].rstrip(",; \t")
        return super().bare(text)

    def scored_position(self, number: int, text: str) -> Record | None:
        board, rest = fen.split_off(text) or (text, "")
        fields = len(board.split())
        if fields == 5 or (fields == 6 and re.search(r" \S+\t+\S+\s+\S+$", board)):
            return self.source.bad_record(
                number,
                "a number after this FEN may be a counter or a score; write both counters, "
                'or name the columns in a first line such as "fen,score"',
            )
        if not (_OPCODE.match(rest) or (fields == 4 and _UNKNOWN_OPCODE.match(rest))):
            return _with_result(self.source.position(number, text))
        try:
            tags = _operations(rest)
        except NotationError as fault:
            return self.source.refuse(self.source.record(number, board), number, fault)
        if len(board.split()) == 4 and tags.keys() & {"hmvc", "fmvn"}:
            board += f" {tags.get('hmvc', 0)} {tags.get('fmvn', 1)}"
        record = self.source.record(number, board)
        record.tags = tags
        try:
            record.start = self.set_up(board)
        except NotationError as fault:
            return self.source.refuse(record, number, fault)
        record.game = record.start.copy()
        record.score = (
            int(tags["ce"]) if re.fullmatch("[-+]?[0-9]{1,9}", tags.get("ce", "")) else None
        )
        return record


def _with_result(record: Record) -> Record:
    for result in _RESULT.findall(record.text):
        keep(record.tags, "Result", result)
    return record


def _operations(text: str) -> dict[str, str]:
    tags, at = dict[str, str](), 0
    while at < len(text):
        if not (found := _OPERATION.match(text, at)):
            raise NotationError(f'{quoted(text[at:].strip())} is not an operation like "bm Kg6;"')
        keep(tags, found[1], found[2].strip().strip('"'))
        at = found.end()
    for name in ("ce", "hmvc", "fmvn"):
        if f"{name} 2" in tags:
            raise NotationError(f"{name} has two values")
    return tags
