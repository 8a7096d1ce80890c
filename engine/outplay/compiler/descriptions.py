"""What the compiler can see of a constant, written so that two which differ never read the same."""

from __future__ import annotations

import enum
import hashlib
import types
from collections import namedtuple
from collections.abc import Iterator
from typing import Any

from outplay.model.codecs.base import CODECS, is_built_in, name_of
from outplay.model.states import MISSING, is_array, is_numpy_scalar

ATOMS = frozenset({int, bool, float, str, bytes, range, type(None)})
CONTAINERS = frozenset({tuple, list, set, frozenset, dict})
FieldGetter: Any = type(namedtuple("Named", "field").field)  # type: ignore[attr-defined]


def is_a(value: object, base: type) -> bool:
    """Whether a value is an int, say, or one of a class written in Python that adds no fields."""
    kind = type(value)
    if kind is base or not issubclass(kind, base):
        return kind is base
    plain = all(parent in (base, object) or not is_built_in(parent) for parent in kind.__mro__)
    return plain and (isinstance(value, enum.Enum) or not getattr(value, "__dict__", None))


def is_whole(value: Any) -> bool:
    """Whether a value is an integer of any of the kinds that compile."""
    if is_numpy_scalar(value):
        return is_built_in(type(value)) and value.dtype.kind in "biu"
    return type(value) is bool or is_a(value, int)


def is_tuple(value: object) -> bool:
    return is_a(value, tuple) and not isinstance(value, enum.Enum)


def is_integer_array(value: Any) -> bool:
    exact = is_array(value) and type(value).__module__ == "numpy" and is_built_in(type(value))
    return exact and value.dtype.kind in "biu" and value.ndim > 0


def is_data(value: object) -> bool:
    """Whether a value is known by its contents. Any other is known by its identity."""
    plain = type(value) in ATOMS or type(value) in CONTAINERS
    return plain or is_whole(value) or is_tuple(value) or is_integer_array(value)


def describe(value: Any, met: list[object] | None = None, parents: tuple[int, ...] = ()) -> object:
    """The objects and classes inside some data are only outlined, and are added to `met`."""
    kind = type(value)
    if kind in ATOMS:
        return hex(value) if kind is int else repr(value)
    met = [] if met is None else met
    if not is_data(value):
        met.append(value)
        return _outline(value)
    if not is_built_in(kind):
        met.append(kind)
    if is_whole(value):
        return name_of(kind), hex(int.__index__(value) if isinstance(value, int) else int(value))
    if is_array(value):
        *layout, content = CODECS[kind].parts(value)
        return layout, hashlib.blake2b(content).digest()
    if id(value) in parents:
        return "cycle", parents.index(id(value))
    parents = (*parents, id(value))
    items = tuple.__iter__(value) if isinstance(value, tuple) else CODECS[kind].parts(value)
    if isinstance(value, set | frozenset):
        items = sorted(value, key=lambda item: repr(describe(item)))
    return name_of(kind), [describe(item, met, parents) for item in items]


def _outline(value: Any) -> object:
    """What is relied on in an object, beyond the things that are looked up in it."""
    kind = type(value)
    if kind is types.FunctionType:
        return name_of(value), value.__globals__.get("__name__"), _outline(value.__code__)
    if kind is types.CodeType:
        shape = value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount, value.co_flags
        names = value.co_names, value.co_varnames, value.co_cellvars, value.co_freevars
        place = value.co_filename, value.co_firstlineno, value.co_linetable
        return value.co_code, describe(value.co_consts), shape, names, place
    if kind is slice:
        return "slice", describe((value.start, value.stop, value.step))
    if kind is FieldGetter:
        return "field", value.__reduce__()[1][0]
    if issubclass(kind, type):
        members = value.__members__.items() if issubclass(value, enum.Enum) else ()
        values = [(name, describe(member._value_)) for name, member in members]
        return [*map(name_of, (kind, *value.__mro__))], values
    if issubclass(kind, enum.Enum):
        return name_of(kind), value._name_
    named = is_built_in(kind) and (callable(value) or kind is types.ModuleType)
    return name_of(kind), name_of(value) if named else value is MISSING or value is ...


def changeable_parts(value: Any, parents: tuple[int, ...] = ()) -> Iterator[Any]:
    """The lists, sets, dicts and arrays in some data, each as often as it occurs."""
    kind = type(value)
    if kind in ATOMS or id(value) in parents:
        return
    if kind in (list, set, dict) or is_array(value):
        yield value
    if kind in CONTAINERS or isinstance(value, tuple):
        items = value if isinstance(value, tuple) else CODECS[kind].parts(value)
        if not ATOMS.issuperset(map(type, items)):
            for item in items:
                yield from changeable_parts(item, (*parents, id(value)))
