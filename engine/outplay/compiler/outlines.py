"""What the refusal of a game may owe to its position, besides its rules and their constants."""

from __future__ import annotations

from typing import Any

from outplay.compiler.texts import LONGEST
from outplay.model.codecs.base import digest
from outplay.model.states import attributes

SMALL = 256  # items, or bits of an integer
_CONTAINERS = list, tuple, set, frozenset


def outline(game: Any) -> str:
    """The kinds of value under each attribute, and roughly how many there are.

    It seldom changes in the course of a game, so rules that are refused are not tried at each move.
    """
    return digest([(name, _outline(value, game)) for name, value in attributes(game).items()])


def _outline(value: Any, game: Any) -> tuple[list[str], int]:
    kinds, seen, waiting, count = set[str](), {id(game)}, [value], 0
    while waiting:
        value, count = waiting.pop(), count + 1
        kinds.add(type(value).__name__ + " past the limits" * _is_extreme(value))
        if isinstance(value, int | float | str) or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, dict):
            waiting += [*dict.keys(value), *dict.values(value)]
        elif isinstance(value, _CONTAINERS):
            waiting += value
        elif isinstance(size := getattr(type(value), "nbytes", None) and value.nbytes, int):
            count += size
        elif type(value).__module__ != "builtins" and not callable(value):
            waiting += getattr(value, "__dict__", {}).values()
    return sorted(kinds), max(count, SMALL).bit_length()


def _is_extreme(value: object) -> bool:
    if isinstance(value, str):
        return len(value) > LONGEST or "\0" in value
    return isinstance(value, int) and value.bit_length() > SMALL
