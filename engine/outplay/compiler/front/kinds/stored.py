"""Sequences that exist before the search: the game's state, its parameters, and constants.

A list of the state is a place in memory, where Python's is an object. The two behave alike so long
as nothing refers to a list when another takes its place, and no list is in two places.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from types import NoneType
from typing import TYPE_CHECKING, Any

from outplay.compiler.front.kinds.arrays import Array, laid_out
from outplay.compiler.front.kinds.either import Either, chosen, selected
from outplay.compiler.front.kinds.lists import Buffered, List
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.numbers import Number
from outplay.compiler.front.kinds.sequences import LIST, RESIZED, Sequence, Tuple, from_table
from outplay.compiler.front.shapes import Outline
from outplay.compiler.front.values import STATE_ADVICE, Part, Value, kind
from outplay.compiler.ir import Cell, Fault, Home, Int, Op, Refusal, Var
from outplay.compiler.schemas import Grid, Leaf, Record, Row, Schema

if TYPE_CHECKING:
    from outplay.compiler.front.machine import Machine

SHORT_TUPLE = 8  # one up to this long is loaded whole
_SHARED = "this stores a list that is also used elsewhere; store a copy of it"


@kind
class View(Sequence):
    """A list or a long tuple in memory."""

    schema: Row
    index: Part[Number]  # among the sequences of that schema

    def __post_init__(self) -> None:
        self.types = self.schema.types

    def size(self, m: Machine) -> Int:
        self.refuse_while_sorted(m)
        if self.schema.length is not None:
            return self.schema.length
        end = m.emit(Op.LOAD, m.emit(Op.ADD, self.index.raw, 1), cell=self.schema.starts)
        start = m.emit(Op.LOAD, self.index.raw, cell=self.schema.starts)
        return m.emit(Op.MAX, 0, m.emit(Op.SUB, end, start))

    def at(self, m: Machine, place: Int) -> Value:
        return load(m, self.schema.item, _element(m, self.schema, self.index.raw, place))

    def put(self, m: Machine, place: Int, value: Value) -> None:
        _require_state(m, next(self.schema.cells()))
        assign(m, self.schema.item, _element(m, self.schema, self.index.raw, place), value)

    def is_fixed(self, m: Machine) -> bool:
        return True

    def is_same_list(self, other: Value) -> bool:
        return isinstance(other, View) and other.schema is self.schema


@kind
class Elements(Sequence):
    """All the elements of the arrays that share a schema."""

    schema: Grid
    types = LIST

    def at(self, m: Machine, place: Int) -> Value:
        return Number(m.emit(Op.LOAD, place, cell=self.schema.cell))

    def put(self, m: Machine, place: Int, value: Value) -> None:
        _require_state(m, self.schema.cell)
        m.emit(Op.STORE, place, value.as_index(m), cell=self.schema.cell)


@kind
class Constant(Sequence):
    """A list or a tuple that is taken never to change."""

    constant: Any

    def __post_init__(self) -> None:
        self.types = frozenset({type(self.constant)})

    def key(self) -> object:
        return type(self), id(self.constant)

    def size(self, m: Machine) -> Int:
        return len(self.constant)

    def at(self, m: Machine, place: Int) -> Value:
        if isinstance(place, int):
            return m.wrap(self.constant[place])
        if not self.constant:
            m.fail()
        if isinstance(table := m.context.table(self.constant), Row):
            return View(table, Number(0)).at(m, place)
        return chosen(m, place, [*map(m.wrap, self.constant)])

    def put(self, m: Machine, place: Int, value: Value) -> None:
        m.context.must_change(m.context.origin_of(self.constant))

    def is_fixed(self, m: Machine) -> bool:
        return isinstance(m.context.table(self.constant), Row)

    def unrolls(self, m: Machine, is_small: bool) -> bool:
        return is_small or not self.is_fixed(m)


@kind
class ConstantElements(Constant):
    """Those of a constant array."""

    def at(self, m: Machine, place: Int) -> Value:
        array = self.constant
        numbers = m.context.once("elements", lambda: (*map(int, array.ravel().tolist()),), array)
        if not numbers:
            m.fail()
        return Number(from_table(m, numbers, place))


def _require_state(m: Machine, cell: Cell) -> None:
    if cell.home is not Home.STATE:
        m.context.must_change(cell.origin)


def _element(m: Machine, schema: Row, index: Int, place: Int) -> Int:
    if schema.length is None:
        return m.emit(Op.ADD, m.emit(Op.LOAD, index, cell=schema.starts), place)
    return place if index == 0 else m.emit(Op.ADD, m.emit(Op.MUL, index, schema.length), place)


def load(m: Machine, schema: Schema, index: Int) -> Value:
    if isinstance(schema, Leaf):
        types = schema.types - {NoneType}
        if not types:
            return NONE
        raw = m.emit(Op.LOAD, index, cell=schema.cell)
        if not schema.optional:
            return Number(raw, types)
        return Either(Number(m.emit(Op.NE, raw, 0)), (NONE, Number(m.emit(Op.SHR, raw, 1), types)))
    if isinstance(schema, Grid):
        offset = m.emit(Op.MUL, index, math.prod(schema.shape))
        (dtype,) = schema.types
        return laid_out(m, dtype, Elements(schema), schema.shape, offset)
    if isinstance(schema, Record):
        return Tuple(tuple([load(m, item, index) for item in schema.items]), schema.types)
    assert isinstance(schema, Row)
    view = View(schema, Number(index))
    if view.base is tuple and schema.length is not None and schema.length <= SHORT_TUPLE:
        return Tuple(tuple([view.at(m, place) for place in range(schema.length)]), schema.types)
    return view


def assign(m: Machine, schema: Schema, index: Int, value: Value) -> None:
    """Stores a value in the game's state. A list is copied in, so nothing else may hold it."""
    if isinstance(schema, Leaf):
        m.emit(Op.STORE, index, _encoded(m, schema, value), cell=schema.cell)
        return
    value = value.settled(m)
    if _is_in_place(m, schema, index, value):
        return
    lists: list[int] = []
    stores = [*_spread(m, schema, index, value, lists)]  # every load comes before any store
    reached, replaced = m.outline(), {*schema.parts()}
    if any(isinstance(v, View | Elements) and v.schema in replaced for v in _kept(reached)):
        raise Refusal("this replaces data that a variable still refers to; copy that first")
    if len({*lists}) < len(lists) or not reached.addresses.keys().isdisjoint(lists):
        raise Refusal(_SHARED)
    for leaf, place, raw in stores:
        m.emit(Op.STORE, place, raw, cell=leaf.cell)


def _is_in_place(m: Machine, schema: Schema, index: Int, value: Value) -> bool:
    """`self.board += 1` ends by storing the array where it is."""
    if not isinstance(value, View | Array) or isinstance(index, Var):
        return False
    there, given = Outline([load(m, schema, index)]), Outline([value])
    return there.shape == given.shape and all(
        a.raw == b.raw for a, b in zip(there.leaves, given.leaves, strict=True)
    )


def _kept(outline: Outline) -> Iterator[Value]:
    """What is reached, and what may be in the lists that are."""
    for value in outline.branches:
        yield value
        if isinstance(value, Buffered):
            value.buffer.is_read = True
            yield from Outline(filter(None, [value.buffer.template])).branches


def _encoded(m: Machine, leaf: Leaf, value: Value) -> Int:
    if isinstance(value, Either) and all(o is NONE or isinstance(o, Number) for o in value.options):
        return selected(m, value.which.raw, [_encoded(m, leaf, option) for option in value.options])
    value = value.settled(m)
    if isinstance(value, Sequence):
        raise Refusal(
            f"self.{leaf.cell.origin} starts as an int or None but is given a sequence; "
            "start it as a sequence of the same length"
        )
    if value is not NONE and not isinstance(value, Number):
        raise Refusal(f"self.{leaf.cell.origin} is given {value}; {STATE_ADVICE}")
    m.context.learn(leaf, value.types)
    if not isinstance(value, Number):
        return 0
    return m.emit(Op.ADD, m.emit(Op.MUL, value.raw, 2), 1) if leaf.optional else value.raw


def _spread(
    m: Machine, schema: Schema, index: Int, value: Value, lists: list[int]
) -> Iterator[tuple[Leaf, Int, Int]]:
    """What to store where. The addresses of the lists that it comes from are added to `lists`."""
    if isinstance(schema, Leaf):
        yield schema, index, _encoded(m, schema, value)
        return
    value, base = value.settled(m), list if list in schema.types else tuple
    if isinstance(schema, Grid):
        raise Refusal("this replaces a whole array in the state; assign to its items instead")
    if not isinstance(value, Sequence) or value.base is not base:
        raise Refusal(
            f"this replaces a {base.__name__} in the state with {value}; keep to one kind"
        )
    if base is list:
        if not isinstance(value, List):
            raise Refusal(_SHARED)
        lists.append(value.address)
    m.context.learn(schema, value.types)
    assert isinstance(schema, Row | Record)
    count, size = len(schema.items) if isinstance(schema, Record) else schema.length, value.size(m)
    if count is None or (isinstance(size, int) and size != count):
        raise Refusal(RESIZED)
    m.require(m.emit(Op.EQ, size, count), Fault.NEEDS_PYTHON, RESIZED)
    for place in range(count):
        if isinstance(schema, Record):
            yield from _spread(m, schema.items[place], index, value.at(m, place), lists)
        else:
            inner = _element(m, schema, index, place)
            yield from _spread(m, schema.item, inner, value.at(m, place), lists)
