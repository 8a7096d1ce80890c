"""What the compiler can see of a constant, written so that two which differ never read the same."""

from __future__ import annotations

import enum
import functools
import hashlib
import types
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Iterator
from typing import Any

from outplay.compiler.set_layout import table_of
from outplay.game.codecs.base import CODECS, is_built_in, name_of
from outplay.game.states import MISSING, is_array, is_numpy_scalar

ATOMS = frozenset({int, bool, float, str, bytes, range, type(None)})
CONTAINERS = frozenset(
    {tuple, list, set, frozenset, dict, deque, defaultdict, OrderedDict, Counter}
)
CACHED = type(functools.cache(len))
_SETTINGS: dict[type, tuple[str, ...]] = {deque: ("maxlen",), defaultdict: ("default_factory",)}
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


def is_real(value: object) -> bool:
    kind = type(value)
    return kind is float or (kind.__module__ == "numpy" and kind.__name__ in ("float64", "float32"))


def is_plain_array(value: Any) -> bool:
    if not (is_array(value) and type(value).__name__ == "ndarray" and value.ndim > 0):
        return False
    return bool(value.dtype.isnative and (value.dtype.kind in "biuUO" or value.dtype.char in "df"))


def is_data(value: object) -> bool:
    """Whether a value is known by its contents. Any other is known by its identity."""
    plain = type(value) in ATOMS or type(value) in CONTAINERS
    return plain or is_whole(value) or is_tuple(value) or is_plain_array(value) or is_real(value)


def parts_of(container: Any) -> Any:
    if isinstance(container, dict):
        return CODECS[dict].parts(container)
    if is_array(container):
        return [*container.flat] if container.dtype.hasobject else ()
    if isinstance(container, set | frozenset):  # in the same order in every process
        return sorted(container, key=lambda item: repr(describe(item)))
    return tuple.__iter__(container) if isinstance(container, tuple) else container


def axes_of(array: Any) -> list[int]:
    """In the order that they have in memory, the outermost first."""
    axes = [*range(array.ndim)]
    is_by_rows = array.flags.c_contiguous or any(
        size > 1 and not stride for size, stride in zip(array.shape, array.strides, strict=True)
    )
    return axes if is_by_rows else sorted(axes, key=lambda a: -abs(array.strides[a]))


def describe(value: Any, met: list[object] | None = None, parents: tuple[int, ...] = ()) -> object:
    """The objects and classes inside some data are only outlined, and are added to `met`."""
    kind = type(value)
    if kind in ATOMS:
        return hex(value) if kind is int else repr(value)
    met = [] if met is None else met
    if is_array(value) and is_data(value) and value.dtype.hasobject:
        items = [describe(item, met, parents) for item in parts_of(value)]
        return value.shape, axes_of(value), items
    if not is_data(value):
        met.append(value)
        return _outline(value)
    if not is_built_in(kind):
        met.append(kind)
    if is_whole(value):
        return name_of(kind), hex(int.__index__(value) if isinstance(value, int) else int(value))
    if is_real(value):
        return name_of(kind), repr(float(value))
    if is_array(value) and not value.dtype.hasobject:
        *layout, content = CODECS[kind].parts(value)
        return layout, axes_of(value), hashlib.blake2b(content).digest()
    if id(value) in parents:
        return "cycle", parents.index(id(value))
    parents = (*parents, id(value))
    items = [*parts_of(value), *(getattr(value, name, None) for name in _SETTINGS.get(kind, ()))]
    return name_of(kind), [describe(item, met, parents) for item in items]


def sets_in(value: Any, parents: tuple[int, ...] = ()) -> Iterator[Any]:
    """The sets in some data, or among the literals of a function."""
    if type(value) is types.FunctionType and not parents:
        value = value.__code__
    is_code = type(value) is types.CodeType
    if not (is_code or _is_container(value)) or id(value) in parents:
        return
    if isinstance(value, set | frozenset):
        yield value
    for part in value.co_consts if is_code else parts_of(value):
        if type(part) not in ATOMS:
            yield from sets_in(part, (*parents, id(value)))


def orders_in(value: Any, numbers: str) -> list[list[int]]:
    """The order of each of its sets that has one of these numbers, such as "0,3".

    A frozenset's table comes with it, as that decides the order of the sets that are made from it.
    """
    sets, orders = [*sets_in(value)], []
    for number in numbers.split(","):
        members = sets[int(number)]
        ranks = {id(item): rank for rank, item in enumerate(parts_of(members))}
        table = table_of(members) if type(members) is frozenset else None
        orders.append([*(ranks[id(item)] for item in members), *(table or ())])
    return orders


def _outline(value: Any) -> object:
    """What is relied on in an object, beyond the things that are looked up in it."""
    kind = type(value)
    if kind is types.FunctionType:
        return name_of(value), value.__globals__.get("__name__"), _outline(value.__code__)
    if kind is types.CodeType:
        shape = value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount, value.co_flags
        names = value.co_names, value.co_varnames, value.co_cellvars, value.co_freevars
        place = value.co_filename, value.co_firstlineno, value.co_linetable
        return (
            value.co_code,
            value.co_exceptiontable,
            describe(value.co_consts),
            shape,
            names,
            place,
        )
    if kind is slice:
        return "slice", describe((value.start, value.stop, value.step))
    if kind.__module__ == "numpy.dtypes":
        return "dtype", value.str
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


def _is_container(value: Any) -> bool:
    return type(value) in CONTAINERS or isinstance(value, tuple) or is_array(value)


def changeable_parts(
    value: Any, with_tuples: bool = False, parents: tuple[int, ...] = ()
) -> Iterator[Any]:
    """The lists, sets, dicts and arrays in some data, each as often as it occurs."""
    if not _is_container(value) or id(value) in parents:
        return
    if with_tuples or not isinstance(value, tuple | frozenset):
        yield value
    if isinstance(value, set | frozenset) and not with_tuples:  # nothing in it can change
        return
    if not ATOMS.issuperset(map(type, items := [*parts_of(value)])):
        for item in items:
            yield from changeable_parts(item, with_tuples, (*parents, id(value)))
