"""What the rules may tell states apart by, and their loose picture leaves out, but for orders.

Plain numbers and tuples of them have no details, so most games need no more than that picture.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from typing import Any

from outplay.game.codecs.base import ATOMS, CODECS, NAMED, is_built_in
from outplay.game.codecs.containers import CONTAINERS, is_subclassed
from outplay.game.dependencies import Dependencies
from outplay.game.states import SHARED, attributes, deep, freeze, is_array

# A built-in type, and the names by which a test may tell it from its equals.
_TESTED_BY = {"bool": ["bool"], "float": ["float", "int"], "list": ["list", "tuple"]}


def told_apart(rules: Dependencies) -> set[str] | None:
    """The names of the types that may make a position another than its equal, in a repetition.
    None if equal attributes are all that counts."""
    kinds = [one.value for one in rules.reached.values() if isinstance(one.value, type)]
    own = [kind for kind in kinds if is_subclassed(kind)]
    numbers = [kind for kind in kinds if issubclass(kind, int | str) and not is_built_in(kind)]
    told = {kind.__name__ for kind in (*own, *numbers) if kind.__name__ in rules.tested}
    told |= {kind.__name__ for kind in own if len(own) > 1}  # whose methods may differ
    told |= {name for name, tests in _TESTED_BY.items() if not rules.tested.isdisjoint(tests)}
    return told if told or any(kind.__dictoffset__ for kind in own) else None


@deep
def details_of(game: Any, names: Iterable[str], told: set[str] | None = None) -> dict[str, Any]:
    """By attribute: the types that are `told` apart, and each container's own attributes. With no
    `told`, every type that a picture's text does not show, and the second names for one object."""
    own, walk = attributes(game), _Walk(game, told)
    return {name: walk.details(own[name]) for name in names if name in own}


class _Walk:
    def __init__(self, game: Any, told: set[str] | None) -> None:
        self._seen, self._told = {id(game): (0, game)}, told
        marked = {"bool"} if told is None else told
        atoms: frozenset[Any] = ATOMS
        self._plain = frozenset(kind for kind in atoms if kind.__name__ not in marked)

    def details(self, value: Any) -> Any:
        kind, is_strict = type(value), self._told is None
        if kind in self._plain or id(value) in NAMED:
            return None
        is_told = kind is not tuple if self._told is None else kind.__name__ in self._told
        name = (str(value.dtype) if is_array(value) else kind.__name__) if is_told else None
        if kind in ATOMS or isinstance(value, SHARED) or is_array(value):
            return name
        if CODECS[kind].has_identity:
            if id(value) in self._seen:
                return ("again", self._seen[id(value)][0]) if is_strict else None
            self._seen[id(value)] = len(self._seen), value
        own = sorted(attributes(value).items()) if CODECS[kind].name != "bystander" else []
        parts = [*enumerate(_items(value, self._plain)), *own]
        inner = (*((at, found) for at, part in parts if (found := self.details(part))),)
        more = value.maxlen if kind is deque else is_subclassed(kind) and freeze(own)
        return (name, inner, more) if name or inner or more else None


def _items(value: Any, plain: frozenset[type]) -> list[Any]:
    """Those of a container, with a dict's values, if any of them may have details."""
    if not isinstance(value, CONTAINERS):
        return []
    values = value.values() if isinstance(value, dict) else ()
    if plain.issuperset(map(type, value)) and plain.issuperset(map(type, values)):
        return []
    if isinstance(value, list | tuple | deque):
        return [*value]
    keys = sorted(value, key=lambda key: repr(freeze(key)))
    return keys + [value[key] for key in keys] if isinstance(value, dict) else keys
