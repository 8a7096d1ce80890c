"""How nested lists, tuples and arrays of integers are spread over flat cells.

All the integers at one depth share a cell. Item `i` of sequence number `n` is element
`n * length + i` one level down, or `starts[n] + i` if the sequences there differ in length.

A schema also lists the Python types that its values may have. Memory does not say which of them a
value has, so the translator compiles only what gives the same result for them all.
"""

from __future__ import annotations

import contextlib
import enum
import importlib
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import NoneType
from typing import Any, TypeAlias

from outplay.compiler.descriptions import is_integer_array, is_tuple, is_whole
from outplay.compiler.ir import Cell, Home, Refusal
from outplay.model.codecs.base import is_built_in

Types: TypeAlias = frozenset[type]
Read: TypeAlias = Callable[[Cell, int], int]
Spread: TypeAlias = Iterator[tuple[Cell, list[int]]]

DEEPEST = 16


class Misfit(Exception):
    """A value does not have the type, the shape or the range that was compiled for."""


@dataclass(eq=False)
class Schema:
    path: str  # such as "board[][]"
    types: Types

    def spread(self, values: list[Any]) -> Spread:
        """Each cell with its contents, for values that stand side by side."""
        raise NotImplementedError

    def gather(self, read: Read, index: int = 0) -> Any:
        """The value that `spread` took apart, for schemas of fixed lengths."""
        raise NotImplementedError

    def parts(self) -> Iterator[Schema]:
        """The schema and all those inside it."""
        yield self

    def cells(self) -> Iterator[Cell]:
        for part in self.parts():
            yield from (field for field in vars(part).values() if isinstance(field, Cell))

    def _check_types(self, values: list[Any]) -> None:
        if not self.types.issuperset(map(type, values)):
            raise Misfit
        if not all(map(is_built_in, self.types)) and not all(map(_has_schema, values)):
            raise Misfit

    def _choices(self) -> list[type]:
        """The types to give a gathered value, the plainest first."""
        return sorted(self.types - {NoneType}, key=lambda kind: (len(kind.__mro__), kind.__name__))


@dataclass(eq=False)
class Leaf(Schema):
    """An integer. If it may also be None, 0 stands for that, and 2n + 1 for n."""

    cell: Cell

    @property
    def optional(self) -> bool:
        return NoneType in self.types

    def spread(self, values: list[Any]) -> Spread:
        self._check_types(values)
        if self.optional:
            yield self.cell, [0 if value is None else 2 * int(value) + 1 for value in values]
        else:
            yield self.cell, [*map(int, values)]

    def gather(self, read: Read, index: int = 0) -> Any:
        raw = read(self.cell, index)
        if self.optional and not raw:
            return None
        raw >>= self.optional
        for kind in self._choices():
            with contextlib.suppress(ValueError, OverflowError):
                plain = is_built_in(kind) or issubclass(kind, enum.Enum)
                if int(value := kind(raw) if plain else int.__new__(kind, raw)) == raw:
                    return value
        return raw


@dataclass(eq=False)
class Row(Schema):
    """A list, or a tuple whose items are of one kind."""

    item: Schema
    length: int | None
    starts: Cell | None

    def spread(self, values: list[Any]) -> Spread:
        self._check_types(values)
        lengths = [*map(len, values)]
        if self.starts:
            starts = [0]
            for length in lengths:
                starts.append(starts[-1] + length)
            yield self.starts, starts
        elif lengths.count(self.length or 0) < len(lengths):
            raise Misfit
        yield from self.item.spread([item for value in values for item in value])

    def gather(self, read: Read, index: int = 0) -> Any:
        length = self.length or 0
        items = [self.item.gather(read, index * length + place) for place in range(length)]
        return items if list in self.types else tuple.__new__(self._choices()[0], items)

    def parts(self) -> Iterator[Schema]:
        yield self
        yield from self.item.parts()


@dataclass(eq=False)
class Record(Schema):
    """A tuple whose items each have a schema of their own."""

    items: list[Schema]

    def spread(self, values: list[Any]) -> Spread:
        self._check_types(values)
        if any(len(value) != len(self.items) for value in values):
            raise Misfit
        for place, item in enumerate(self.items):
            yield from item.spread([value[place] for value in values])

    def gather(self, read: Read, index: int = 0) -> Any:
        return tuple.__new__(self._choices()[0], [item.gather(read, index) for item in self.items])

    def parts(self) -> Iterator[Schema]:
        yield self
        for item in self.items:
            yield from item.parts()


@dataclass(eq=False)
class Grid(Schema):
    """A NumPy array, row by row. Its one type is that of its elements."""

    shape: list[int]
    cell: Cell

    def spread(self, values: list[Any]) -> Spread:
        for value in values:
            if not is_integer_array(value) or value.dtype.type not in self.types:
                raise Misfit
            if [*value.shape] != self.shape or _is_stuck(value, self.cell):
                raise Misfit
        yield self.cell, [int(n) for value in values for n in value.ravel().tolist()]

    def gather(self, read: Read, index: int = 0) -> Any:
        import numpy

        size = math.prod(self.shape)
        elements = [read(self.cell, index * size + place) for place in range(size)]
        return numpy.array(elements, dtype=self._choices()[0]).reshape(self.shape)


def _has_schema(value: object) -> bool:
    return value is None or is_whole(value) or is_tuple(value) or type(value) is list


def _is_stuck(array: Any, cell: Cell) -> bool:
    return cell.home is Home.STATE and not array.flags.writeable


def _kind_of(value: Any) -> object:
    if value is None or is_whole(value):
        return int
    if is_integer_array(value):
        return value.dtype.type, value.shape
    if not _has_schema(value):
        note = ", which is not an IntEnum" if isinstance(value, enum.Enum) else ""
        dtype = f" of {value.dtype}" if type(value).__name__ == "ndarray" else ""
        raise Refusal(f"holds a {type(value).__name__}{dtype}{note}")
    return tuple if is_tuple(value) else list


def infer(values: list[Any], path: str, home: Home, new_cell: Callable[[str], Cell]) -> Schema:
    """A schema for values that stand side by side. That of a parameter fixes few of the lengths."""
    kinds, types = {*map(_kind_of, values)}, frozenset(map(type, values))
    if kinds <= {int}:
        return Leaf(path, types or frozenset({int}), new_cell(path))
    if len(kinds) > 1:
        raise Refusal("mixes items of different kinds")
    if path.count("[") > DEEPEST:
        raise Refusal("is nested too deeply")
    first = values[0]
    if is_integer_array(first):
        grid = Grid(path, frozenset({first.dtype.type}), [*first.shape], new_cell(path))
        if any(_is_stuck(value, grid.cell) for value in values):
            raise Refusal("holds an array that is read-only")
        return grid
    lengths = {*map(len, values)}
    length = lengths.pop() if len(lengths) == 1 else None
    if is_tuple(first) and length and _is_mixed(values):
        columns = enumerate(zip(*values, strict=True))
        return Record(
            path, types, [infer([*c], f"{path}[{n}]", home, new_cell) for n, c in columns]
        )
    if home is Home.PARAMETER and all(map(is_built_in, types)):
        length = None
    starts = new_cell(f"{path}.starts") if length is None else None
    item = infer([item for value in values for item in value], f"{path}[]", home, new_cell)
    return Row(path, types, item, length, starts)


def _is_mixed(tuples: list[Any]) -> bool:
    """Whether the places of these tuples differ in kind, or in the types that they hold."""
    if len(tuples[0]) > 8:
        return len({*map(_kind_of, tuples[0])}) > 1
    columns = zip(*tuples, strict=True)
    return len({frozenset((type(v), _kind_of(v)) for v in column) for column in columns}) > 1


# As JSON. A user's class is written as the number of the step that finds it.

_KINDS: dict[str, Any] = {kind.__name__: kind for kind in (Cell, Leaf, Row, Record, Grid)}
_OF_A_CELL = ("name", "home", "count", "offset", "size", "low", "high")


def to_json(part: Any, place_of: Callable[[type], int]) -> Any:
    if isinstance(part, frozenset):
        names = (f"{t.__module__}.{t.__name__}" if is_built_in(t) else place_of(t) for t in part)
        return sorted(names, key=str)
    if isinstance(part, list):
        return [to_json(item, place_of) for item in part]
    if not isinstance(part, Schema | Cell):
        return part
    fields = _OF_A_CELL if isinstance(part, Cell) else vars(part)
    return {"": type(part).__name__} | {n: to_json(getattr(part, n), place_of) for n in fields}


def from_json(data: Any, found: list[Any]) -> Any:
    if isinstance(data, list):
        return [from_json(item, found) for item in data]
    if not isinstance(data, dict):
        return data
    fields = {name: from_json(field, found) for name, field in data.items() if name}
    if "home" in fields:
        fields["home"] = Home(fields["home"])
    else:
        fields["types"] = frozenset(_type_named(name, found) for name in fields["types"])
    return _KINDS[data[""]](**fields)


def _type_named(name: str | int, found: list[Any]) -> Any:
    if isinstance(name, int):
        return found[name]
    module, _, name = name.partition(".")
    return NoneType if name == "NoneType" else getattr(importlib.import_module(module), name)
