"""Chess in PGN, EPD and FEN."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, cast

from outplay.errors import NotationError
from outplay.files.lists import read_list
from outplay.files.pgn import PgnReader
from outplay.files.records import Record, Source, plain
from outplay.files.rows import HEADINGS
from outplay.games.chess import fen
from outplay.model.notation import quoted

_STANDARD = re.compile(r"(?i)(standard|normal|chess|classical|from ?position|\?)?")
_TO_REMARK = re.compile(r'(?:"[^"]*+"|(?!\s(?:#|%|//)).)*+')
_OPERATION = re.compile(r'[\s,|;]*+(\w++)((?:"[^"]*+"|[^;"])*+)(?:;|$)')
# Where a FEN's counters are followed by a word, only a known name tells an operation from a move.
_OPCODE = re.compile(r"[\s,|;]*(?:[abdps]m|ac[dns]|c[0-9e]|id|pv|eco|hmvc|fmvn|D[0-9]+|noop)\s")


def read_chess(source: Source) -> Iterator[Record]:
    """A file that has headings before any game or position is a table."""
    top = re.split(r"[/\[{]|1\.", source.head.decode(source.stream.encoding, "replace"))[0]
    names = {name.strip(' "').lower() for name in re.split("[\t\r\n,;|]", top)[:-1]}
    if names & {"fen", *HEADINGS}:
        return read_list(source, True, ("fen",) if "fen" in names else HEADINGS)
    return _ChessReader(source).read()


class _ChessReader(PgnReader):
    """Games, and lines that hold a position with EPD's operations or with moves."""

    RESULT = re.compile(r"\*|1-0|0-1|1/2(?:-1/2)?")
    POSITION = re.compile(r'(?i)(?:(?:position\s+)?FEN[\s:"]*+)?[0-9A-Z]*+(?:/[0-9A-Z]*+){3}')
    ONLY_MOVES = re.compile(r"\s*+$")
    LIKE_A_MOVE = re.compile(r"(?!)")  # a `;` in a game always begins a remark

    def set_up(self, text: str) -> Any:
        return cast(Any, self.source.start).from_fen(text)

    def bare(self, text: str) -> str:
        """EPD's operands in quotes may hold any mark."""
        found = self.POSITION.match(text) and _TO_REMARK.match(plain(text))
        return found[0].rstrip(",; \t") if found else super().bare(text)

    def scored_position(self, number: int, text: str) -> Record | None:
        board, rest = fen.split_off(text) or (text, "")
        is_epd = _OPCODE.match(rest) or (len(board.split()) == 4 and re.match(r"\w\w+ .*;", rest))
        if not is_epd:
            return self.source.position(number, text)
        tags = {found[1]: found[2].strip().strip('"') for found in _OPERATION.finditer(rest)}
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

    def tag_fault(self, name: str, value: str) -> str | None:
        if name == "Variant" and not _STANDARD.fullmatch(value.strip()):
            return f"Variant {quoted(value)} is not standard chess"
        return None
