"""Telling positions and moves apart as finely as a game's rules could.

`states.freeze` is looser: it says what counts as a repetition, and as a book's position.
"""

from __future__ import annotations

import contextlib
import enum
import hashlib
import numbers
import types
from collections.abc import Callable, Iterator, Sequence
from operator import is_
from typing import Any

from outplay.errors import GameError
from outplay.model import views
from outplay.model.states import (
    ATOMS,
    MISSING,
    SHARED,
    attributes,
    freeze,
    is_array,
    is_immutable,
    is_numpy_scalar,
)

_tables: dict[int, tuple[object, bytes]] = {}  # each is kept alive, so that its id stays its own


def exact_position(game: object) -> list[Any]:
    """A picture whose repr shows every type, every order, and every second name for one object."""
    kind, seen, pictures = type(game), {id(game): 0}, []
    for name, value in sorted(attributes(game).items()):
        if type(value) not in ATOMS:
            pictures.append((name, _picture(value, seen)))
        elif type(default := getattr(kind, name, MISSING)) is not type(value) or default != value:
            pictures.append((name, value))
    return pictures


def exactly(value: Any) -> str:
    return repr(_picture(value, {}))


def _picture(value: Any, seen: dict[Any, Any]) -> Any:
    kind = type(value)
    if kind in ATOMS:
        return value
    if isinstance(value, enum.Enum):
        return _named(kind), value.name or value.value
    if is_numpy_scalar(value):
        return kind.__name__, int(value)
    if isinstance(value, SHARED) and kind is not types.FunctionType:
        return "shared", repr(value)
    if isinstance(value, tuple) and len(value) > 6 and is_immutable(value):
        return _table_picture(value)
    if kind is tuple:
        return "tuple", *_items(value, seen)
    if id(value) in seen:
        return "again", seen[id(value)]
    if not _is_value(value):
        seen[id(value)] = len(seen)
        seen["alive", id(value)] = value
    if kind in (list, set, frozenset):
        return kind.__name__, *_items(value, seen)
    if kind is dict:
        return "dict", *_items(value, seen), *_items(value.values(), seen)
    if kind is types.FunctionType:
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        name = id(value.__code__) if "<" in value.__qualname__ else _named(value)
        return "function", name, *_items([value.__defaults__, *cells], seen)
    if is_array(value) and not hasattr(value, "__dict__"):
        return _array_picture(value, seen)
    parts = value.__reduce_ex__(4)  # what `copy` sees; a global's name, if it makes no copy
    return _named(kind), *_items([[*p] if isinstance(p, Iterator) else p for p in parts], seen)


def _named(kind: Any) -> tuple[str, str]:
    return kind.__module__, kind.__qualname__


def _is_value(value: Any) -> bool:
    """Whether it cannot change, so that a second name for it is as good as a copy."""
    frozen = getattr(getattr(value, "__dataclass_params__", None), "frozen", False)
    return frozen or is_immutable(value) or isinstance(value, numbers.Number)


def _items(values: Any, seen: dict[Any, Any]) -> list[Any]:
    return [item if type(item) in ATOMS else _picture(item, seen) for item in values]


def _array_picture(array: Any, seen: dict[Any, Any]) -> Any:
    content = _items(array.flat, seen) if array.dtype.hasobject else array.tobytes()
    first = seen.setdefault(("memory", id(views.owner(array))), array)
    joint = first is not array and (seen[id(first)], views.address(array) - views.address(first))
    return "array", array.dtype.str, array.shape, array.strides, content, joint


def _table_picture(table: tuple[Any, ...]) -> bytes:
    """A long one is boiled down once, not written out for every position."""
    if not (known := _tables.get(id(table))):
        if len(_tables) > 512:
            _tables.clear()
        text = repr((_named(type(table)), _items(table, {})))
        known = _tables[id(table)] = table, hashlib.blake2b(text.encode(), digest_size=16).digest()
    return known[1]


# Moves


def mark(move: Any) -> object:
    """The same for two moves only if nothing tells them apart."""
    return id(move) if type(move) is object else exactly(move)


def _equal(one: Any, other: Any) -> bool:
    try:
        return bool(one == other)
    except ValueError:  # it holds an array
        return bool(freeze(one) == freeze(other))


def paired(wanted: Sequence[Any], offered: Sequence[Any]) -> list[int | None]:
    """The place of each wanted move among those offered. No place is given twice.

    The very same object is preferred, then one that is alike in every part, then one that is `==`.
    """
    if len(wanted) == len(offered) and all(map(is_, wanted, offered)):
        return list(range(len(wanted)))
    places: dict[int, int] = {}
    free = dict(enumerate(offered))
    labels: tuple[Callable[[Any], object], ...] = id, mark
    for label in labels:
        with contextlib.suppress(TypeError):  # a move that cannot be pictured may still be `==`
            alike: dict[object, list[int]] = {}
            for place, move in free.items():
                alike.setdefault(label(move), []).append(place)
            for index, move in enumerate(wanted):
                if index not in places and (found := alike.get(label(move))):
                    places[index] = found.pop(0)
                    del free[places[index]]
    for index, move in enumerate(wanted):
        for place, other in free.items() if index not in places else ():
            if _equal(move, other):
                places[index] = place
                del free[place]
                break
    return [places.get(index) for index in range(len(wanted))]


def place_of(move: Any, offered: Sequence[Any]) -> int | None:
    """The place of a move that is `==` to this one or, failing that, alike in every part."""
    try:
        return offered.index(move)
    except ValueError:
        return paired([move], offered)[0]


def same_moves(some: Sequence[Any], others: Sequence[Any]) -> bool:
    """Whether they are the same but for their order."""
    return len(some) == len(others) and None not in paired(some, others)


def in_order(moves: Sequence[Any]) -> list[Any]:
    """Sorted in a way that owes nothing to the order that they came in."""
    try:
        return sorted(moves, key=_rank)
    except TypeError:
        return sorted(moves, key=lambda move: repr(freeze(move)))


def _rank(move: Any) -> Any:
    return freeze(move.value if isinstance(move, enum.Enum) else move)


def as_key(move: Any) -> Any:
    """The move as a dict's key: a list or an array becomes a tuple, and a set a frozenset."""
    with contextlib.suppress(TypeError):
        hash(move)
        return move
    if isinstance(move, set):
        return frozenset(move)
    if isinstance(move, list | tuple) or is_array(move):
        return tuple(map(as_key, move.tolist() if is_array(move) else move))
    if isinstance(move, dict):
        return as_key(list(move.items()))
    raise GameError(
        f"analyse gives a dict, and the move {move!r} cannot be a key of one; "
        f"give {type(move).__name__} a __hash__, or make it a frozen dataclass"
    )
