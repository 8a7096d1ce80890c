"""How nested lists, tuples and arrays of integers are spread over flat cells.

All the integers at one depth share a cell. Item `i` of sequence number `n` is element
`n * length + i` one level down, or `starts[n] + i` if the sequences there differ in length.
"""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from outplay.compiler.ir import Cell, Refusal
from outplay.states import is_array, is_numpy_scalar


class Misfit(Exception):
    """A value does not have the shape or the range that was compiled for."""


@dataclass(eq=False)
class Leaf:
    cell: Cell
    dtype: str | None = None  # NumPy's name for it, if Python would hold a NumPy scalar
    optional: bool = False  # 0 stands for None, and 2n + 1 for n
    in_array: bool = False


@dataclass(eq=False)
class Seq:
    kind: str  # "list", "tuple" or "array"
    item: Schema
    length: int | None
    starts: Cell | None = None
    fields: tuple[str, ...] = ()  # of a named tuple


@dataclass(eq=False)
class Record:
    """A tuple whose items differ in kind."""

    items: list[Schema]
    fields: tuple[str, ...] = ()


Schema: TypeAlias = Leaf | Seq | Record


def kind_of(value: object) -> str | None:
    if isinstance(value, tuple | range):
        return "tuple"
    return "list" if type(value) is list else "array" if is_array(value) else None


def infer(
    values: list[Any],
    name: str,
    new_cell: Callable[[str], Cell],
    loose: bool,
    in_array: bool = False,
) -> Schema:
    """A schema for values that stand side by side. A loose one fixes few of the lengths."""
    kinds = {kind_of(value) for value in values}
    if kinds <= {None}:
        for value in values:
            if not (isinstance(value, int) or value is None or is_numpy_scalar(value)):
                note = ", which is not an IntEnum" if isinstance(value, enum.Enum) else ""
                raise Refusal(f"holds a {type(value).__name__}{note}")
        dtype = next((value.dtype.name for value in values if is_numpy_scalar(value)), None)
        return Leaf(new_cell(name), dtype, any(value is None for value in values), in_array)
    kind = kinds.pop()
    if kinds or kind is None:
        raise Refusal("mixes items of different kinds")
    lengths = {len(value) for value in values}
    fields = getattr(values[0], "_fields", ())
    length = lengths.pop() if len(lengths) == 1 else None
    if kind == "tuple" and length and len({kind_of(item) for item in values[0]}) > 1:
        columns = enumerate(zip(*values, strict=True))
        return Record([infer([*c], f"{name}.{i}", new_cell, loose) for i, c in columns], fields)
    if loose and not fields and kind != "array":
        length = None
    items = [item for value in values for item in value]
    starts = new_cell(f"{name}.starts") if length is None else None
    item = infer(items, f"{name}[]", new_cell, loose, kind == "array")
    return Seq(kind, item, length, starts, fields)


def spread(schema: Schema, values: list[Any], lists: list[int]) -> Iterator[tuple[Cell, list[int]]]:
    """Each cell with its contents. The ids of the lists passed through are added to `lists`."""
    if isinstance(schema, Leaf):
        if schema.optional:
            values = [0 if value is None else 2 * _number(value) + 1 for value in values]
        yield schema.cell, [value if type(value) is int else _number(value) for value in values]
    elif isinstance(schema, Record):
        if any(kind_of(value) != "tuple" or len(value) != len(schema.items) for value in values):
            raise Misfit
        for place, item in enumerate(schema.items):
            yield from spread(item, [value[place] for value in values], lists)
    else:
        starts = [0]
        for value in values:
            if kind_of(value) != schema.kind or schema.length not in (None, len(value)):
                raise Misfit
            if schema.kind == "array" and value.dtype.name != next(leaves(schema)).dtype:
                raise Misfit
            if schema.kind == "list" or (schema.kind == "array" and value.base is None):
                lists.append(id(value))
            starts.append(starts[-1] + len(value))
        if schema.starts:
            yield schema.starts, starts
        yield from spread(schema.item, [item for value in values for item in value], lists)


def _number(value: Any) -> int:
    if isinstance(value, int) or is_numpy_scalar(value):
        return int(value)
    raise Misfit


def gather(schema: Schema, read: Callable[[Cell, int], int], index: int = 0) -> Any:
    """The Python value that `spread` took apart, for schemas of fixed lengths."""
    if isinstance(schema, Leaf):
        raw = read(schema.cell, index)
        return (raw >> 1 if raw else None) if schema.optional else raw
    if isinstance(schema, Record):
        return _tuple([gather(item, read, index) for item in schema.items], schema.fields)
    length = schema.length or 0
    items = [gather(schema.item, read, index * length + place) for place in range(length)]
    if schema.kind == "array":
        import numpy

        return numpy.array(items, dtype=next(leaves(schema)).dtype)
    return items if schema.kind == "list" else _tuple(items, schema.fields)


def _tuple(items: list[Any], fields: tuple[str, ...]) -> tuple[Any, ...]:
    from collections import namedtuple

    return namedtuple("Fields", fields)(*items) if fields else tuple(items)


def parts(schema: Schema) -> Iterator[Schema]:
    """The schema and all those inside it."""
    yield schema
    if not isinstance(schema, Leaf):
        for item in schema.items if isinstance(schema, Record) else [schema.item]:
            yield from parts(item)


def leaves(schema: Schema) -> Iterator[Leaf]:
    return (part for part in parts(schema) if isinstance(part, Leaf))


def cells(schema: Schema) -> Iterator[Cell]:
    for part in parts(schema):
        if isinstance(part, Leaf):
            yield part.cell
        elif isinstance(part, Seq) and part.starts:
            yield part.starts


def to_json(schema: Schema) -> list[Any]:
    def cell(c: Cell) -> list[Any]:
        return [c.name, c.home, c.count, c.offset, c.size, c.low, c.high]

    if isinstance(schema, Leaf):
        return ["leaf", cell(schema.cell), schema.dtype, schema.optional, schema.in_array]
    if isinstance(schema, Record):
        return ["record", [to_json(item) for item in schema.items], schema.fields]
    starts = schema.starts and cell(schema.starts)
    return [schema.kind, to_json(schema.item), schema.length, starts, schema.fields]


def from_json(data: list[Any]) -> Schema:
    def cell(c: list[Any]) -> Cell:
        return Cell(c[0], c[1], c[2], offset=c[3], size=c[4], low=c[5], high=c[6])

    if data[0] == "leaf":
        return Leaf(cell(data[1]), *data[2:])
    if data[0] == "record":
        return Record([from_json(item) for item in data[1]], tuple(data[2]))
    return Seq(data[0], from_json(data[1]), data[2], data[3] and cell(data[3]), tuple(data[4]))
