"""Ways back to a book's root from some other position of its game, using nothing but data.

They rest on the game's attributes, which may change at any release. So each gives only a guess,
which the reader then tests.
"""

from __future__ import annotations

import contextlib
import copy
import dis
import enum
import hashlib
import inspect
import sys
from collections import deque
from typing import Any

from outplay.books import rules
from outplay.model.game import Game
from outplay.model.states import (
    MISSING,
    attributes,
    clone,
    freeze,
    is_array,
    is_numpy_scalar,
    position,
)

_SCALARS = (int, bool, str, float, type(None))
_COLLECTIONS: dict[str, Any] = {
    kind.__name__: kind for kind in (list, tuple, set, frozenset, deque, bytes, bytearray)
}


def changing(root: Game) -> set[str]:
    """The attributes that moves change. The others are the game's parameters."""
    start, names = dict(attributes(root)), _assigned(type(root))
    for game, _ in rules.trials(root):
        for name, value in attributes(game).items():
            if name not in names and differs(value, start.get(name, MISSING)):
                names.add(name)
    return names


def _assigned(kind: type) -> set[str]:
    """What `perform` and the methods that it names assign, though perhaps only in rare lines."""
    names, seen, pending = set[str](), set[str](), {"perform"}
    while pending:
        seen.add(method := pending.pop())
        for base in kind.__mro__:
            if inspect.isfunction(function := vars(base).get(method)):
                steps = dis.get_instructions(function)
                names.update(step.argval for step in steps if step.opname == "STORE_ATTR")
                pending |= {*function.__code__.co_names} - seen
    return names


def differs(one: Any, other: Any) -> bool:
    if one is other:
        return False
    return one is MISSING or other is MISSING or bool(freeze(one) != freeze(other))


def parameters(game: Game) -> dict[str, Any]:
    """The constructor's arguments, as far as attributes of the same names show them."""
    own = attributes(game)
    holders = [game, *(value for value in own.values() if hasattr(value, "_fields"))]
    found = {}
    for name in inspect.signature(type(game)).parameters:
        values = [getattr(holder, name, MISSING) for holder in holders]
        values += [own.get(f"_{name}", MISSING), own.get(name.upper(), MISSING)]
        if shown := [value for value in values if type(value) in _SCALARS]:
            found[name] = shown[0]
    return found


def constructed(game: Game, recorded: dict[str, Any]) -> Game:
    """A new game of this one's class."""
    accepted = inspect.signature(type(game)).parameters
    return type(game)(**{name: value for name, value in recorded.items() if name in accepted})


def digest(game: Game) -> str:
    return hashlib.sha256(repr(position(game)).encode()).hexdigest()


def sketch(root: Game) -> dict[str, Any]:
    own, names, state = attributes(root), sorted(changing(root)), {}
    for name in names:
        with contextlib.suppress(KeyError, TypeError, RecursionError):
            state[name] = _written(own[name])
    absent = [name for name in names if name not in own]
    return {"digest": digest(root), "state": state, "absent": absent}


def rewound(game: Game, drawn: dict[str, Any]) -> Game:
    """A game with this one's parameters and the sketch's position."""
    root = clone(game)
    own = attributes(root)
    for name, data in drawn["state"].items():
        if name in own:
            object.__setattr__(root, name, _read(data, own[name]))
    for name in drawn["absent"]:
        if name in own:
            object.__delattr__(root, name)
    return root


def _written(value: Any) -> Any:
    if type(value) in _SCALARS:
        return value
    if is_numpy_scalar(value):
        return int(value)
    if isinstance(value, enum.Enum):
        return ["member", value.name]
    if is_array(value):
        return ["array", _written(value.tolist())]
    if isinstance(value, dict):
        return ["dict", [[_written(key), _written(item)] for key, item in value.items()]]
    for name, kind in _COLLECTIONS.items():
        if isinstance(value, kind):
            return [name, [_written(item) for item in value]]
    if not attributes(value) or callable(value):
        raise TypeError
    return ["object", {name: _written(item) for name, item in attributes(value).items()}]


def _read(data: Any, like: Any) -> Any:
    """Classes come from `like`, the value that this one replaces, and never from the file."""
    if not isinstance(data, list):
        return data
    kind, content = data
    if kind == "member":
        return type(like)[content]
    if kind == "array":
        return sys.modules["numpy"].array(_read(content, None), like.dtype)
    if kind == "dict":
        made = copy.copy(like) if isinstance(like, dict) else {}
        made.clear()
        made.update((_read(key, None), _read(item, None)) for key, item in content)
        return made
    if kind == "object":
        made = copy.copy(like)
        for name, old in attributes(like).items():
            object.__setattr__(made, name, _read(content[name], old))
        return made
    olds = like if isinstance(like, list | tuple) and like else [None]
    items = [_read(item, olds[place % len(olds)]) for place, item in enumerate(content)]
    return like._make(items) if hasattr(like, "_make") else _COLLECTIONS[kind](items)
