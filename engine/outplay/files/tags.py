"""The tags of PGN and PDN, and PDN's setups."""

from __future__ import annotations

import re
from collections.abc import Iterator

from outplay.files.records import Record
from outplay.files.text import Line

SETUP = re.compile(r"/\s*+FEN([^/]{1,1000}+)/", re.I)

_QUOTE = "\"'\u201c\u201d\u201e"
_VALUE = r"(?:\\.|[^\\\[]|\[(?!\w++\s)){0,1000}?"  # bounded, so that a failed match stays cheap
_STRICT = re.compile(r'\[\s*+(\w++)\s*+"((?:\\.|[^"\\])*+)"\s*+\]\s*')
_TYPED = re.compile(rf"\[\s*+(\w++)\s*+[{_QUOTE}]({_VALUE})[{_QUOTE}]\s*+\]\s*")
_LOOSE = re.compile(r"\[\s*+(\w++)\s([^\[\]]*+)\]\s*")
_UNFINISHED = re.compile(
    r'(?:^|\]\s*+)\[\s*+(?:\w++\s*+(?:"(?:\\.|[^"\\\]])*+"?\s*+)?)?$|/\s*+FEN[^/]*+(?<!/)$'
)
_ENDS_GAME = re.compile(r"(?:^|\s)(?:\*|[0-9/]++-[0-9/]++)$")
_MOST_LINES = 20


def match_tag(text: str, at: int, loose: bool = True) -> re.Match[str] | None:
    """The name and the value. People leave quotes unescaped, curl them or, loosely, omit them."""
    found = _STRICT.match(text, at) or _TYPED.match(text, at)
    return found or (_LOOSE.match(text, at) if loose else None)


def rejoined(lines: Iterator[Line | Record]) -> Iterator[Line | Record]:
    """Puts a tag or a setup that was wrapped back on its first line."""
    held: list[tuple[int, str]] = []
    for item in lines:
        if isinstance(item, Record) or item[1] is None:
            yield from [*held, item]
            held = []
            continue
        number, text = item[0], item[1]
        if held and re.match(r'[^\[\]]*?"\s*+[\]/]|[\]/]', text):
            number, text = held[0][0], " ".join([*(part for _, part in held), text])
            held = []
        elif held and "[" not in text and len(held) < _MOST_LINES and not _ENDS_GAME.search(text):
            held.append((number, text))
            continue
        yield from held
        held = [(number, text)] if _UNFINISHED.search(text) else []
        if not held:
            yield number, text
    yield from held
