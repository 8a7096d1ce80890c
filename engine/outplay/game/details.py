"""What the rules may tell states apart by, and their loose picture leaves out, but for orders.

Plain numbers and tuples of them have no details, so most games need no more than that picture.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from typing import Any

from outplay.game.codecs.base import ATOMS, CODECS, NAMED
from outplay.game.codecs.containers import CONTAINERS, is_subclassed
from outplay.game.states import SHARED, attributes, deep, freeze, is_array

_PLAIN = ATOMS - {bool}


@deep
def details_of(game: Any, names: Iterable[str], is_strict: bool = True) -> dict[str, Any]:
    """By attribute: the class and the attributes of each container that `is_subclassed`. If it is
    strict, also the other types, and the second names for one object."""
    own, walk = attributes(game), _Walk(game, is_strict)
    return {name: walk.details(own[name]) for name in names if name in own}


class _Walk:
    def __init__(self, game: Any, is_strict: bool) -> None:
        self._seen, self._is_strict = {id(game): (0, game)}, is_strict

    def details(self, value: Any) -> Any:
        kind, is_strict = type(value), self._is_strict
        if kind in _PLAIN or id(value) in NAMED:
            return None
        if kind is bool or isinstance(value, SHARED) or is_array(value):
            return str(getattr(value, "dtype", kind.__name__)) if is_strict else None
        if CODECS[kind].has_identity:
            if id(value) in self._seen:
                return ("again", self._seen[id(value)][0]) if is_strict else None
            self._seen[id(value)] = len(self._seen), value
        own = sorted(attributes(value).items()) if CODECS[kind].name != "bystander" else []
        parts = [*enumerate(_items(value)), *own]
        inner = (*((at, found) for at, part in parts if (found := self.details(part))),)
        if is_subclassed(kind):
            return kind.__name__, inner, freeze(own)
        if is_strict and kind is not tuple:
            return kind.__name__, inner, value.maxlen if kind is deque else None
        return inner or None


def _items(value: Any) -> list[Any]:
    """Those of a container, with a dict's values, if any of them may have details."""
    if not isinstance(value, CONTAINERS):
        return []
    values = value.values() if isinstance(value, dict) else ()
    if _PLAIN.issuperset(map(type, value)) and _PLAIN.issuperset(map(type, values)):
        return []
    if isinstance(value, list | tuple | deque):
        return [*value]
    keys = sorted(value, key=lambda key: repr(freeze(key)))
    return keys + [value[key] for key in keys] if isinstance(value, dict) else keys
