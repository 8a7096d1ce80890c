"""Checkers in Portable Draughts Notation."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, cast

from outplay.files.lists import read_list
from outplay.files.pgn import PgnReader
from outplay.files.records import Record, Source
from outplay.files.rows import begins_with_headings
from outplay.game.notation import quoted

_ENGLISH_CHECKERS = "21"  # PDN's number for it
# After its number, a GameType may give who starts, the width, the height, the corner of the first
# square as that player sees it, and whether the board is inverted.
_LAYOUT = re.compile(r"(?i)21(?:,[BW](?:,8,8(?:,(?:N[12]?|[AS][03]?)(?:,0)?)?)?)?,?")
_BLACK_AT_A1 = re.compile(r"(?i)21,(?:B,8,8,[AS]0|W,8,8,[AS]3)")
_TURNED = str.maketrans("abcdefgh12345678", "hgfedcba87654321")


def read_pdn(source: Source) -> Iterator[Record]:
    if begins_with_headings(source):
        return read_list(source, tidy=True)
    return _PdnReader(source).read()


class _PdnReader(PgnReader):
    """PDN games and problems, and bare FEN lines."""

    VARIANTS = "checkers|(english|american)( checkers| draughts)?"
    RESULT = re.compile(r"\*|[012]-0|0-[12]|1-1|1/2(?:-1/2)?|0\.5-0\.5")
    POSITION = re.compile(r'(?i)(?:FEN[\s:"]*+)?[BWR?]\s*+:')

    def set_up(self, text: str) -> Any:
        return cast(Any, self.source.start).from_fen(text)

    def upright(self, text: str, tags: dict[str, str]) -> str:
        if not _BLACK_AT_A1.match(tags.get("GameType", "").replace(" ", "")):
            return text
        no_colour = "(?<!:)" if self.POSITION.match(text) else ""  # in a FEN, ":B1" is Black's 1
        square = rf"(?i){no_colour}[a-h][1-8](?![0-9])"
        return re.sub(square, lambda found: found[0].lower().translate(_TURNED), text)

    def tag_fault(self, name: str, value: str) -> str | None:
        kind = "".join(value.split())
        if name != "GameType" or not kind or _LAYOUT.fullmatch(kind):
            return super().tag_fault(name, value)
        if kind.split(",")[0] == _ENGLISH_CHECKERS:
            return f"GameType {quoted(value)} lays the board out unlike the usual 21,B,8,8,N1,0"
        return f"GameType {quoted(value)} is not English checkers, which is {_ENGLISH_CHECKERS}"
