"""Ways back to a book's root from some other position of its game, using nothing but data.

They rest on the game's attributes, which may change at any release. So each gives only a guess,
which the reader then tests.
"""

from __future__ import annotations

import contextlib
import dis
import hashlib
import inspect
from typing import Any

from outplay.game.base import Game
from outplay.game.codecs.base import read, written
from outplay.game.states import MISSING, attributes, clone, freeze, position
from outplay.storage.books import rules
from outplay.storage.dict_order import orders_in

_SCALARS = (int, bool, str, float, type(None))


def changing(root: Game) -> set[str]:
    """The attributes that moves change. The others are the game's parameters."""
    start, names = dict(attributes(root)), _assigned(type(root))
    for game, _ in rules.trials(root):
        for name, value in attributes(game).items():
            if name in names or value is (was := start.get(name, MISSING)):
                continue
            if differs(value, was) or orders_in(value, game) != orders_in(was, root):
                names.add(name)
    return names


def _assigned(kind: type) -> set[str]:
    """What `perform` and the methods that it names assign, though perhaps only in rare lines."""
    names = set[str]()
    seen = set[str]()
    pending = {"perform"}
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


def described(name: str, parameters: dict[str, Any]) -> str:
    return f"{name}({', '.join(f'{key}={value!r}' for key, value in parameters.items())})"


def sketch(root: Game) -> dict[str, Any]:
    return {"digest": digest(root)} | drawn(root, sorted(changing(root)))


def drawn(root: Game, names: list[str]) -> dict[str, Any]:
    """Those of these attributes that JSON can hold."""
    own, state = attributes(root), {}
    for name in names:
        with contextlib.suppress(KeyError, TypeError, RecursionError):
            state[name] = written(own[name])
    absent = [name for name in names if name not in own]
    return {"state": state, "absent": absent}


def rewound(game: Game, sketched: dict[str, Any]) -> Game:
    """A game with this one's parameters and the sketch's position."""
    root = clone(game)
    own = attributes(root)
    for name, data in sketched["state"].items():
        if name in own:
            object.__setattr__(root, name, read(data, own[name]))
    for name in sketched["absent"]:
        if name in own:
            object.__delattr__(root, name)
    return root
