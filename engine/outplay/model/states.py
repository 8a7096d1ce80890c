"""Copying and comparing the attributes of any game object."""

from __future__ import annotations

import copy
import enum
import functools
import hashlib
import random
import sys
import types
from collections import deque
from typing import Any, TypeVar

from outplay.model.views import joined_copies

T = TypeVar("T")

MISSING: Any = object()
ATOMS = frozenset({int, bool, str, bytes, float, type(None), range})
SHARED = (
    *(enum.Enum, type, types.FunctionType, types.BuiltinFunctionType, types.ModuleType),
    random.SystemRandom,  # it has no state to copy
)

# Tables of masks are long tuples. Remembering them makes a copy cost no more than the position.
# Each is kept alive here, so that its id stays its own.
_immutable: dict[int, tuple[Any, ...]] = {}
_pictures: dict[int, tuple[object, bytes]] = {}


def is_array(value: object) -> bool:
    """Whether this is a NumPy array, found without importing NumPy."""
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(value, numpy.ndarray)


def is_numpy_scalar(value: object) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(value, numpy.integer | numpy.bool_)


@functools.lru_cache(maxsize=256)
def slot_names(kind: type) -> tuple[str, ...]:
    return tuple(
        name
        for base in kind.__mro__
        for name, member in vars(base).items()
        if isinstance(member, types.MemberDescriptorType)
    )


def attributes(game: object) -> dict[str, Any]:
    """The instance's own attributes, slots included. The result must not be changed."""
    own: dict[str, Any] = getattr(game, "__dict__", {})
    kind: type = type(game)
    if slots := slot_names(kind):
        return own | {name: getattr(game, name) for name in slots if hasattr(game, name)}
    return own


def is_immutable(value: object) -> bool:
    if type(value) in ATOMS or id(value) in _immutable:
        return True
    if not isinstance(value, tuple | frozenset) or not all(map(is_immutable, value)):
        return False
    if hasattr(value, "__dict__"):  # a subclass's attributes can change
        return False
    if isinstance(value, tuple) and len(value) > 6:
        if len(_immutable) > 512:
            _immutable.clear()
        _immutable[id(value)] = value
    return True


def clone(game: T) -> T:
    """A deep copy, several times as fast as `copy.deepcopy` on the usual kinds of state."""
    memo: dict[int, Any] = {}
    twin = _cloned(game, memo)
    if id(memo) in memo and (joined := joined_copies(memo[id(memo)])):  # all that `deepcopy` met
        return _cloned(game, joined)
    return twin


def copy_of(value: T) -> T:
    """A deep copy of one attribute."""
    return _copy(value, {})  # type: ignore[no-any-return]


def has_views(game: object) -> bool:
    """Whether its state holds arrays that share memory."""
    memo: dict[int, Any] = {}
    _cloned(game, memo)
    return bool(joined_copies(memo.get(id(memo), ())))


def _cloned(game: T, memo: dict[int, Any]) -> T:
    twin = memo[id(game)] = object.__new__(type(game))
    for name, value in attributes(game).items():
        copied = value if type(value) in ATOMS else _copy(value, memo)
        object.__setattr__(twin, name, copied)
    return twin


def child_of(game: T, move: Any) -> T:
    """A copy of the game, after the move."""
    child: Any = clone(game)
    child.perform(move)
    return child  # type: ignore[no-any-return]


def shallow_clone(game: T, replaced: dict[str, Any]) -> T:
    """A game with the same attributes, but for those that are replaced."""
    kind: type = type(game)
    if slot_names(kind):
        return clone(game)
    twin = object.__new__(type(game))
    twin.__dict__.update(game.__dict__)
    if replaced:
        twin.__dict__.update(replaced)
    return twin


def _copy(value: Any, memo: dict[int, Any]) -> Any:
    if type(value) is not list:
        kept = is_immutable(value) or isinstance(value, SHARED)
        return value if kept else copy.deepcopy(value, memo)
    if id(value) not in memo:
        flat = ATOMS.issuperset(map(type, value))
        memo[id(value)] = value[:] if flat else [_copy(item, memo) for item in value]
    return memo[id(value)]


def freeze(value: Any, parents: tuple[int, ...] = ()) -> Any:
    """A hashable picture of a value. Equal states give equal pictures, with equal reprs."""
    kind = type(value)
    if kind is bool or is_numpy_scalar(value):
        return int(value)
    if kind in ATOMS or isinstance(value, SHARED):
        return value
    if isinstance(value, tuple) and len(value) > 6 and _is_table(value):
        return _table_picture(value)
    if id(value) in parents:
        return ("cycle", parents.index(id(value)))
    parents = (*parents, id(value))
    if isinstance(value, list | tuple | deque | bytearray):
        return tuple([item if type(item) is int else freeze(item, parents) for item in value])
    if isinstance(value, set | frozenset):
        return ("set", *sorted((freeze(item, parents) for item in value), key=repr))
    if isinstance(value, dict):
        pairs = [(freeze(key, parents), freeze(item, parents)) for key, item in value.items()]
        return ("dict", *sorted(pairs, key=repr))
    if is_array(value):
        return freeze(value.tolist(), parents)
    # Anything else is pictured as `copy` sees it: its constructor's arguments and its state.
    _, *parts = value.__reduce_ex__(4)
    contents = [list(part) if hasattr(part, "__next__") else part for part in parts]
    return (kind.__qualname__, freeze(contents, parents))


def _is_table(value: object) -> bool:
    """Immutable in all that `freeze` shows, which leaves out a subclass's attributes."""
    return is_immutable(value) or (
        isinstance(value, tuple | frozenset) and all(map(_is_table, value))
    )


def _table_picture(table: tuple[Any, ...]) -> Any:
    """A long one is boiled down once, not written out for every position."""
    known = _pictures.get(id(table))
    if known:
        return known[1]
    picture = tuple(map(freeze, table))
    if len(text := repr(picture)) < 200:
        return picture
    if len(_pictures) > 512:
        _pictures.clear()
    boiled = hashlib.blake2b(text.encode(), digest_size=16).digest()
    _pictures[id(table)] = table, boiled
    return boiled


def position(game: object) -> tuple[tuple[str, Any], ...]:
    """What makes two games the same position: every attribute that differs from the class's."""
    kind, parents = type(game), (id(game),)
    pictures = []
    for name, value in sorted(attributes(game).items()):
        default = getattr(kind, name, MISSING)
        if type(default) not in ATOMS or type(value) not in ATOMS or default != value:
            pictures.append((name, value if type(value) is int else freeze(value, parents)))
    return tuple(pictures)


def differences(before: object, after: object) -> list[str]:
    """The names of the attributes in which two games differ."""
    old, new = dict(position(before)), dict(position(after))
    return [name for name in sorted(old | new) if old.get(name, MISSING) != new.get(name, MISSING)]
