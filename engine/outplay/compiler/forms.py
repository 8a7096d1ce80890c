"""How a game's values lie in cells. A program carries this as JSON, so that `packing` needs no
translator.

A pool holds all the objects of one class that the rules may mix up. If the rules never make, move
or resize one, the pool is closed: its objects are numbered, and each field is an array in the state
or among the constants. Otherwise it is open, and they lie on the heap.
"""

from __future__ import annotations

import contextlib
import enum
import importlib
import sys
import types
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

from outplay.compiler import contents
from outplay.compiler.descriptions import axes_of
from outplay.compiler.domains import Domain, members_of, places_in
from outplay.compiler.floats import bits_of, float_of, whole_in
from outplay.compiler.ir import Cell, Home, Struct
from outplay.game.codecs.base import MISSING, attributes, is_built_in, name_of
from outplay.game.states import is_array

Types: TypeAlias = frozenset[type]
Places: TypeAlias = Sequence[int]  # indexes into a cell, or addresses on the heap


class Writer(Protocol):
    game: object

    def put(self, cell: Cell, places: Places, numbers: Sequence[int]) -> None: ...
    def refer(self, form: Reference, values: Sequence[Any], places: Places) -> None: ...
    def text(self, cell: Cell, text: str) -> int: ...
    def differs(self, name: str) -> None: ...


class Source(Protocol):
    game: Any

    def get(self, cell: Cell, place: int) -> int: ...
    def object_at(self, index: int, address: int) -> Any: ...
    def text(self, code: int) -> str: ...


class Misfit(Exception):
    """A value does not have the type, the shape or the range that was compiled for."""


class Form:
    def accepts(self, value: Any) -> bool:
        raise NotImplementedError

    def write(self, out: Writer, values: Sequence[Any], places: Places) -> None:
        if not all(map(self.accepts, values)):
            raise Misfit

    def read(self, source: Source, place: int) -> Any:
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class Typed(Form):
    """Memory does not say which of its types a value has. The code is the same for them all."""

    types: list[type]  # the plainest first
    cell: Cell

    def accepts(self, value: Any) -> bool:
        return type(value) in self.types

    def write(self, out: Writer, values: Sequence[Any], places: Places) -> None:
        if not {*map(type, values)}.issubset(self.types):
            raise Misfit
        out.put(self.cell, places, self.numbers(out, values))

    def numbers(self, out: Writer, values: Sequence[Any]) -> Sequence[int]:
        raise NotImplementedError


class Whole(Typed):
    def numbers(self, out: Writer, values: Sequence[Any]) -> Sequence[int]:
        if self.types == [int]:
            return values
        if any(getattr(v, "__dict__", None) and not isinstance(v, enum.Enum) for v in values):
            raise Misfit
        return [*map(int, values)]

    def read(self, source: Source, place: int) -> Any:
        return self.typed(source.get(self.cell, place))

    def typed(self, raw: int) -> Any:
        for kind in self.types:
            with contextlib.suppress(ValueError, OverflowError):
                plain = is_built_in(kind) or issubclass(kind, enum.Enum)
                if int(value := kind(raw) if plain else int.__new__(kind, raw)) == raw:
                    return value
        return raw


class Real(Typed):
    def numbers(self, out: Writer, values: Sequence[Any]) -> Sequence[int]:
        numbers: list[Any] = [*map(bits_of, values)]
        if self.cell.is_whole and None in (numbers := [*map(whole_in, numbers)]):
            raise Misfit
        return numbers

    def read(self, source: Source, place: int) -> Any:
        raw = source.get(self.cell, place)
        return self.types[0](raw if self.cell.is_whole else float_of(raw))


class Written(Typed):
    def numbers(self, out: Writer, values: Sequence[Any]) -> Sequence[int]:
        if self.cell.length and {*map(len, values)} - {self.cell.length}:
            raise Misfit
        return [out.text(self.cell, value) for value in values]

    def read(self, source: Source, place: int) -> Any:
        return source.text(source.get(self.cell, place))


class Enumerated(Typed):
    def numbers(self, out: Writer, values: Sequence[Any]) -> Sequence[int]:
        places = {id(one): place for place, one in enumerate(members_of(self.types[0]))}
        if not places.keys() >= {*map(id, values)}:
            raise Misfit
        return [places[id(value)] for value in values]

    def read(self, source: Source, place: int) -> Any:
        return members_of(self.types[0])[source.get(self.cell, place)]


@dataclass(eq=False, repr=False)
class Same(Form):
    """One object, which takes no memory: None, a function, a class, or no attribute at all."""

    constant: Any

    def accepts(self, value: Any) -> bool:
        return value is self.constant

    def read(self, source: Source, place: int) -> Any:
        return self.constant


@dataclass(eq=False, repr=False)
class Itself(Form):
    """The game."""

    kind: type

    def accepts(self, value: Any) -> bool:
        return type(value) is self.kind

    def write(self, out: Writer, values: Sequence[Any], places: Places) -> None:
        if any(value is not out.game for value in values):
            raise Misfit

    def read(self, source: Source, place: int) -> Any:
        return source.game


@dataclass(eq=False, repr=False)
class Ignored(Form):
    """Something that the rules only pass around."""

    name: str

    def accepts(self, value: Any) -> bool:
        return name_of(type(value)) == self.name

    def read(self, source: Source, place: int) -> Any:
        return MISSING


@dataclass(eq=False, repr=False)
class Size(Form):
    """An array's length or stride, where it is always the same."""

    number: int
    name: str

    def write(self, out: Writer, values: Sequence[Any], places: Places) -> None:
        if any(value != self.number for value in values):
            out.differs(self.name)

    def read(self, source: Source, place: int) -> Any:
        return self.number


@dataclass(eq=False, repr=False)
class Parts(Form):
    """A short tuple, or a range."""

    kind: type
    parts: list[Form]

    def accepts(self, value: Any) -> bool:
        if type(value) is not self.kind or getattr(value, "__dict__", None):
            return False
        return self.kind is range or len(value) == len(self.parts)  # type: ignore[arg-type]

    def write(self, out: Writer, values: Sequence[Any], places: Places) -> None:
        super().write(out, values, places)
        rows = [(r.start, r.stop, r.step) for r in values] if self.kind is range else values
        for part, column in zip(self.parts, zip(*rows, strict=True), strict=False):
            part.write(out, column, places)

    def read(self, source: Source, place: int) -> Any:
        parts = [part.read(source, place) for part in self.parts]
        return range(*parts) if self.kind is range else tuple.__new__(self.kind, parts)


@dataclass(eq=False, repr=False)
class Inlined(Form):
    """An object that is known by its fields alone."""

    kind: type
    names: list[str]
    parts: list[Form]

    def accepts(self, value: Any) -> bool:
        return type(value) is self.kind and sorted(attributes(value)) == self.names

    def write(self, out: Writer, values: Sequence[Any], places: Places) -> None:
        super().write(out, values, places)
        rows = [*map(attributes, values)]
        for name, part in zip(self.names, self.parts, strict=True):
            part.write(out, [row[name] for row in rows], places)

    def read(self, source: Source, place: int) -> Any:
        made: Any = object.__new__(self.kind)
        for name, part in zip(self.names, self.parts, strict=True):
            if (value := part.read(source, place)) is not MISSING:
                object.__setattr__(made, name, value)
        return made


@dataclass(eq=False, repr=False)
class Bound(Form):
    """A method: its function, and its object."""

    parts: list[Form]

    def accepts(self, value: Any) -> bool:
        return type(value) is types.MethodType

    def write(self, out: Writer, values: Sequence[Any], places: Places) -> None:
        super().write(out, values, places)
        for name, part in zip(("__func__", "__self__"), self.parts, strict=True):
            part.write(out, [getattr(value, name) for value in values], places)

    def read(self, source: Source, place: int) -> Any:
        return types.MethodType(*(part.read(source, place) for part in self.parts))


@dataclass(eq=False, repr=False)
class Bitset(Form):
    """A frozenset that is known by its words alone."""

    domain: Domain
    words: Form

    def accepts(self, value: Any) -> bool:
        return type(value) is frozenset

    def write(self, out: Writer, values: Sequence[Any], places: Places) -> None:
        super().write(out, values, places)
        try:
            self.words.write(out, [*map(self.domain.words_for, values)], places)
        except ValueError:
            raise Misfit from None

    def read(self, source: Source, place: int) -> Any:
        return frozenset(map(self.domain.key_at, places_in(self.words.read(source, place))))


@dataclass(eq=False, repr=False)
class OneOf(Form):
    cell: Cell
    options: list[Form]

    def write(self, out: Writer, values: Sequence[Any], places: Places) -> None:
        options = [*enumerate(self.options)]
        chosen = [next((n for n, one in options if one.accepts(value)), -1) for value in values]
        if -1 in chosen:
            raise Misfit
        if self.cell.home is Home.PARAMETER:  # the code reads the options that are not taken too
            for cell in cells_in(self):
                out.put(cell, places, [0] * len(places))
        out.put(self.cell, places, chosen)
        for number in sorted({*chosen}):
            taken = [at for at, choice in enumerate(chosen) if choice == number]
            self.options[number].write(out, [values[n] for n in taken], [places[n] for n in taken])

    def read(self, source: Source, place: int) -> Any:
        return self.options[source.get(self.cell, place)].read(source, place)


@dataclass(eq=False, repr=False)
class Reference(Form):
    pool: int
    kind: Any
    cell: Cell

    def accepts(self, value: Any) -> bool:
        if isinstance(self.kind, type):
            plain = not contents.is_vector(self.kind) or self.kind is list or not attributes(value)
            return type(value) is self.kind and plain
        return type(value) is sys.modules["numpy"].ndarray and value.dtype == self.kind

    def write(self, out: Writer, values: Sequence[Any], places: Places) -> None:
        super().write(out, values, places)
        out.refer(self, values, places)

    def read(self, source: Source, place: int) -> Any:
        return source.object_at(self.pool, source.get(self.cell, place))


@dataclass(eq=False, repr=False)
class Grid(Form):
    """A NumPy array: its elements, and its offset, lengths and strides in them."""

    elements: Reference
    sizes: list[Form]
    is_writeable: Form

    def accepts(self, value: Any) -> bool:
        return self.elements.accepts(value) and 1 + 2 * value.ndim == len(self.sizes)

    def write(self, out: Writer, values: Sequence[Any], places: Places) -> None:
        super().write(out, values, places)
        self.elements.write(out, values, places)
        rows = [(0, *value.shape, *strides_for(value)) for value in values]
        self.is_writeable.write(out, [1] * len(values), places)
        for size, column in zip(self.sizes, zip(*rows, strict=True), strict=False):
            size.write(out, column, places)

    def read(self, source: Source, place: int) -> Any:
        flat = as_it_lies(self.elements.read(source, place)).reshape(-1)
        offset, *sizes = (size.read(source, place) for size in self.sizes)
        shape, steps = (
            sizes[: len(sizes) // 2],
            [n * flat.itemsize for n in sizes[len(sizes) // 2 :]],
        )
        return sys.modules["numpy"].lib.stride_tricks.as_strided(flat[offset:], shape, steps)


def _within(form: Form) -> Iterator[Any]:
    yield form
    for part in vars(form).values():
        for one in part if isinstance(part, list) else [part]:
            if isinstance(one, Form):
                yield from _within(one)
            elif isinstance(one, Cell):
                yield one


def cells_in(form: Form) -> Iterator[Cell]:
    return (one for one in _within(form) if isinstance(one, Cell))


def references_in(form: Form) -> Iterator[Reference]:
    return (one for one in _within(form) if isinstance(one, Reference))


def has_the_game(form: Form) -> bool:
    return any(isinstance(one, Itself) for one in _within(form))


def has_objects(form: Form | None) -> bool:
    parts = getattr(form, "parts", None) or getattr(form, "options", ())
    return isinstance(form, Reference | Grid | Itself | Inlined) or any(map(has_objects, parts))


def as_it_lies(array: Any) -> Any:
    """A view whose rows run in the order that its elements have in memory."""
    return array.transpose(axes_of(array))


def items_of(vector: Any) -> Any:
    return as_it_lies(vector).ravel().tolist() if is_array(vector) else vector


def strides_for(array: Any) -> list[int]:
    strides, stride = [0] * array.ndim, 1
    for axis in reversed(axes_of(array)):
        strides[axis], stride = stride, stride * array.shape[axis]
    return strides


@dataclass(eq=False, repr=False)
class PoolForm:
    name: str
    kind: Any  # a class, or a dtype
    is_open: bool
    is_loose: bool  # its contents and their number are not compiled in
    is_value: bool  # nothing changes its objects, or tells them from their copies
    is_changed: bool  # the rules may change one of its objects, or something inside one
    count: int
    length: int | None  # of every vector in it
    struct: Struct | None  # if it is open
    starts: Cell | None  # of closed vectors that differ in length
    header: list[Cell]  # of open ones: the length, the room, and the address of the items
    unhidden: list[str]  # members of the class, which no object may hide with one of its own
    fields: dict[str, Any] = field(default_factory=dict)
    settings: list[str] = field(default_factory=list)  # fields on the heap that a key may leave out
    summary: Cell | None = None  # a parameter that holds their digest
    words: str = ""  # the field of those of dense sets or dicts
    domain: Domain | None = None  # and their keys
    lengths: Cell | None = None  # of bounded lists, each of which has room for `length` items
    has_vacancies: bool = False  # its vectors are the slots of dense dicts


# As JSON. A user's class or function is written as the number of the step that finds it.

_RECORDS = (Whole, Real, Written, Enumerated, Same, Itself, Ignored, Size, Parts, OneOf, Reference)
_BY_NAME: dict[str, Any] = {
    k.__name__: k for k in (*_RECORDS, Grid, Inlined, Bound, Bitset, PoolForm, Domain, Cell, Struct)
}
_OF_A_CELL = (
    "name",
    "home",
    "count",
    "offset",
    "size",
    "low",
    "high",
    "is_dropped",
    "is_whole",
    "length",
)
_SINGLES = {"missing": MISSING} | {k: v for k, v in vars(types).items() if k.endswith("Type")}


def to_json(part: Any, step_of: Callable[[object], int | None]) -> Any:
    if part is None or type(part) in (int, bool, str) or isinstance(part, Home):
        return part
    if isinstance(part, list):
        return [to_json(item, step_of) for item in part]
    if isinstance(part, dict):
        return {"": "dict", "pairs": to_json([[*pair] for pair in part.items()], step_of)}
    if isinstance(part, Struct):
        return {"": "Struct", "size": part.size}
    if isinstance(part, Form | PoolForm | Domain | Cell):
        names: Any = _OF_A_CELL if type(part) is Cell else vars(part)
        if type(part) is Cell and part.home is Home.CONSTANT:
            names += ("data",)
        return {"": type(part).__name__} | {n: to_json(getattr(part, n), step_of) for n in names}
    if name := next((name for name, single in _SINGLES.items() if part is single), None):
        return {"": "single", "name": name}
    if (step := step_of(part)) is not None:
        return {"": "step", "number": step}
    if isinstance(part, type):
        return {"": "class", "module": part.__module__, "name": part.__name__}
    return {"": "dtype", "name": part.str}


def from_json(data: Any, found: Any) -> Any:
    if isinstance(data, list):
        return [from_json(item, found) for item in data]
    if not isinstance(data, dict):
        return data
    fields = {name: from_json(value, found) for name, value in data.items() if name}
    match data[""]:
        case "dict":
            return dict(fields["pairs"])
        case "single":
            return _SINGLES[data["name"]]
        case "step":
            return found[data["number"]]
        case "class":
            return getattr(importlib.import_module(data["module"]), data["name"])
        case "dtype":
            return importlib.import_module("numpy").dtype(data["name"])
        case "Cell":
            fields["home"] = Home(fields["home"])
    return _BY_NAME[data[""]](**fields)
