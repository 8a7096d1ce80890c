"""The names of moves: how they are made, and which move a word names."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any

from outplay.errors import IllegalMoveError, NotationError
from outplay.model.moves import mark
from outplay.model.states import attributes

COLOUR_CODE = re.compile("\x1b\\[[0-9;]*+[mK]")

_BRACKETED = r"\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"
_WORD = {False: re.compile(rf"{_BRACKETED}|[^\s;,]+"), True: re.compile(rf"{_BRACKETED}|[^\s;]+")}
_WORD_END = {False: re.compile(r"[\s;,]|\Z"), True: re.compile(r",*+(?:[\s;]|\Z)")}


class AmbiguousError(NotationError):
    """Text that fits several moves."""


def usual_name(move: Any) -> str:
    if isinstance(move, tuple):
        return f"({','.join(map(_part_name, move))})"
    return _part_name(move)


def _part_name(part: Any) -> str:
    """An object's address would name another move the next time that the moves are made."""
    if type(part) is not object and str(part) == object.__repr__(part):
        return f"{type(part).__name__}({','.join(map(str, attributes(part).values()))})"
    return str(part)


def squeezed(name: str) -> str:
    """Without colour codes or spaces, but for one between two numbers."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(COLOUR_CODE.sub("", name).split()))


def _bare(name: str) -> str:
    return re.sub(r"[\s()]", "", COLOUR_CODE.sub("", name))


def named(game: Any, text: str) -> list[Any]:
    """The move with this name, in a list that is empty if there is none.

    The exact name comes first, then the exact name in brackets, then one that differs only in its
    spaces, brackets and case. Where several moves fit equally, none is chosen.
    """
    pairs = [(str(game.format_move(move)), move) for move in game.moves()]
    found = [pair for pair in pairs if pair[0] == text]
    found = found or [pair for pair in pairs if f"({pair[0]})" == text]
    found = found or [pair for pair in pairs if pair[0] == text.strip()]
    found = found or _near(pairs, text)
    if any(not _alike(move, found[0][1]) for _, move in found[1:]):
        if len({name for name, _ in found}) > 1:
            raise AmbiguousError("this is ambiguous: write the move exactly as it is listed")
        raise AmbiguousError(
            f"this is ambiguous: {len(found)} moves have this name; "
            "give each its own in format_move()"
        )
    return [move for _, move in found[:1]]


def _near(pairs: list[tuple[str, Any]], text: str) -> list[tuple[str, Any]]:
    """`1 12` is never `11 2`. Nor is `s1` ever `S1`, where case tells two legal moves apart."""
    bare, numbers = _bare(text), re.findall(r"\d+", COLOUR_CODE.sub("", text))
    names = {_bare(name) for name, _ in pairs}
    found = [
        (name, move)
        for name, move in pairs
        if _bare(name).lower() == bare.lower()
        and (
            numbers == re.findall(r"\d+", bare)
            or numbers == re.findall(r"\d+", COLOUR_CODE.sub("", name))
        )
    ]
    if len({name.lower() for name in names}) == len(names):
        return found
    return [pair for pair in found if _bare(pair[0]) == bare] or (found if len(found) > 1 else [])


def _alike(one: Any, other: Any) -> bool:
    try:
        return one is other or mark(one) == mark(other)
    except TypeError:  # it cannot be pictured
        return bool(one == other)


def own_names_first(inherited: Callable[[Any, str], Any]) -> Callable[[Any, str], Any]:
    """`parse_move` for a class that renames the moves, and inherits a reader of the old names."""

    def parse_move(self: Any, text: str) -> Any:
        if found := named(self, text):
            return found[0]
        move = inherited(self, text)
        if _shape(str(self.format_move(move))) == _shape(text):  # a new name, of no legal move
            raise IllegalMoveError("this move is not legal here")
        return move

    return parse_move


def _shape(name: str) -> str:
    return re.sub("[a-z]", "a", re.sub(r"\d+", "0", _bare(name).lower()))


def _have_commas(names: Iterable[str]) -> bool:
    return any("," in re.sub(r"\(.*\)", "", name) for name in names)


def words_in(text: str, names: list[str]) -> list[str]:
    """Commas part the words, unless these names have them."""
    words = (word.rstrip(",") for word in _WORD[_have_commas(names)].findall(text))
    return [word for word in words if word]


def words_at(text: str, at: int, names: list[str]) -> list[str]:
    """Each of these names that the text has at this place, as it is spelt there, or else a word."""
    commas, found = _have_commas(names), set[str]()
    for fold in (str, str.lower):
        for name in names:
            for form in (name, squeezed(name), f"({name})"):
                word = text[at : at + len(form)]
                is_whole = word.endswith(")") or _WORD_END[commas].match(text, at + len(word))
                if word and is_whole and fold(word) == fold(form):
                    found.add(word)
        if found:
            return sorted(found)
    plain = _WORD[commas].match(text, at)
    return [plain[0].rstrip(",")] if plain and plain[0].strip(",") else []
