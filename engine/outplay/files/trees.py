"""The layout that GGF and SGF share: a game is `(;NAME[value]NAME[value];)`, on any lines."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from outplay.files.text import Line
from outplay.game.notation import quoted

# In the archives of GGS, a line starts with the number of games on it.
OPENING = re.compile(r'(?i)[\s",;]*+(?:[0-9]++\s++)?(?=\(\s*+(?:;\s*+[a-z]{1,2}\s*+|GM)\[)')
_TOKEN = re.compile(r"[A-Za-z]++|\S")
_VALUE = re.compile(r"[^\]]*+")
_COMMENT = re.compile(r"(?:\\.?|[^\\\]])*+")
_COMMENTS = ("C", "GC")
_MORE_PROPERTIES = re.compile(r"[\s;()]*+(?:$|#|%|//|[A-Za-z]*+\s*+\[(?!\w++\s++\"))")


class Property(NamedTuple):
    line: int
    name: str
    value: str


@dataclass
class Tree:
    """One game's properties, gathered as its lines arrive."""

    line: int
    properties: list[Property] = field(default_factory=list)
    fault: tuple[int, str] | None = None
    depth: int = 0  # of round brackets
    _name: str = ""
    _value: list[str] | None = None  # the pieces of one whose "]" is still to come

    def get(self, name: str) -> str | None:
        return next((found.value for found in self.properties if found.name == name), None)

    def is_sgf(self) -> bool:
        """SGF gives its game a number, and GGF a name."""
        if game := self.get("GM"):
            return game.isdigit()
        return any(self.get(name) for name in ("FF", "SZ", "AP"))

    def goes_on_in(self, text: str) -> bool:
        """Whether this line can be the next. A game that was cut short must not swallow others."""
        if OPENING.match(text) and re.search(r"(?i)(?:GM|FF)\[", text):
            return False
        if self._value is None:
            return bool(_MORE_PROPERTIES.match(text))
        return self._name in _COMMENTS or bool(re.match(r"(?i)[^\[\]]*+\]|[-*XO\s]*+$", text))

    def read(self, number: int, text: str, at: int) -> int:
        """Reads from `at` until the game or the line ends, and says where that was."""
        while True:
            if self._value is not None:
                piece = (_COMMENT if self._name in _COMMENTS else _VALUE).match(text, at)
                assert piece
                self._value.append(piece[0])
                if piece.end() == len(text):
                    return len(text)
                value = (" " if self._name in _COMMENTS else "").join(self._value)
                self.properties.append(Property(number, self._name, value.strip()))
                self._value, at = None, piece.end() + 1
            token = _TOKEN.search(text, at)
            if not token or text.startswith(("#", "%", "//"), token.start()):
                return len(text)
            word, at = token[0], token.end()
            if word == "[":
                self._value = []
            elif word == ")":
                self.depth -= 1
                if not self.depth:
                    return at
            elif word == "(":
                self.depth += 1
                if self.depth > 1:
                    self.fault = self.fault or (number, 'a "(" has no place inside a GGF game')
            elif word.isalpha() and text[at : at + 8].lstrip()[:1] in ("[", ""):
                self._name = word.upper()
            elif word != ";" and not self.fault:
                stray = quoted(text[token.start() : at + 50])
                self.fault = number, f"{stray} is not a property like B[f5]"


def with_trees(lines: Iterator[Line], in_comment: Callable[[], bool]) -> Iterator[Line | Tree]:
    """The lines of a PGN file, with a `Tree` for each game that would pass for a variation."""
    tree: Tree | None = None
    for number, text in lines:
        if tree and (text is None or not tree.goes_on_in(text)):
            yield tree
            tree = None
        if text is None or in_comment() or not (tree or OPENING.match(text)):
            yield number, text
            continue
        at = 0
        while at < len(text):
            if not tree:
                if not (opening := OPENING.match(text, at)):
                    yield number, text[at:].lstrip(' \t",;')
                    break
                tree, at = Tree(number), opening.end()
            at = tree.read(number, text, at)
            if not tree.depth:
                yield tree
                tree = None
    if tree:
        yield tree
