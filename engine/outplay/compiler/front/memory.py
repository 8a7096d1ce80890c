"""Loading from and storing to the game's state, constant tables and lists' buffers."""

from __future__ import annotations

import itertools
from collections.abc import Hashable

from outplay.compiler import ir
from outplay.compiler.front import prelude
from outplay.compiler.front.facts import LIST_CAPACITY, Buffer, Restart, Retry
from outplay.compiler.front.machine import Call, Machine
from outplay.compiler.front.values import (
    NONE,
    Buffered,
    Const,
    Items,
    Outline,
    Ref,
    Tup,
    Typed,
    Value,
    View,
    name_of,
    number,
    refill,
    tup,
    wrap,
)
from outplay.compiler.ir import Int, Refusal
from outplay.compiler.schemas import Leaf, Record, Schema, Seq

SHORT_TUPLE = 8


def typed(value: Int, dtype: str | None) -> Value:
    return Typed(dtype, value) if dtype else value


def fit_dtype(m: Machine, value: Int, dtype: str) -> None:
    """NumPy would wrap or raise past these limits. Neither is imitated."""
    import numpy

    limits = numpy.iinfo(dtype)
    inside = m.emit(
        "and", m.emit("ge", value, int(limits.min)), m.emit("le", value, int(limits.max))
    )
    m.require(inside, ir.NEEDS_PYTHON, f"a NumPy {dtype} overflows here; convert it with int()")


def load(m: Machine, schema: Schema, index: Int) -> Value | Call:
    if isinstance(schema, Leaf):
        raw = m.emit("load", index, detail=schema.cell)
        if schema.optional:
            return Call(Const(prelude.optional), (raw, wrap(schema.dtype)))
        return typed(raw, schema.dtype)
    if isinstance(schema, Record):
        items = [load(m, item, index) for item in schema.items]
    elif schema.kind == "tuple" and schema.length is not None and schema.length <= SHORT_TUPLE:
        items = [load(m, schema.item, element(m, schema, index, i)) for i in range(schema.length)]
    else:
        return View(schema, index)
    if any(isinstance(item, Call) for item in items):
        raise Refusal("a tuple that holds None is not compiled; use -1, or a list")
    return tup(items, "tuple", schema.fields)


def view_length(m: Machine, schema: Seq, index: Int) -> Int:
    if schema.length is not None:
        return schema.length
    end = m.emit("load", m.emit("add", index, 1), detail=schema.starts)
    return m.emit("max", 0, m.emit("sub", end, m.emit("load", index, detail=schema.starts)))


def element(m: Machine, schema: Seq, index: Int, place: Int) -> Int:
    if schema.length is None:
        return m.emit("add", m.emit("load", index, detail=schema.starts), place)
    if isinstance(index, int) and index == 0:
        return place
    return m.emit("add", m.emit("mul", index, schema.length), place)


def store_number(m: Machine, leaf: Leaf, index: Int, value: Value) -> None:
    facts, name = m.world.facts, leaf.cell.name
    if value is NONE and not leaf.optional and not leaf.in_array:
        facts.optional.add(name)
        raise Restart
    if isinstance(value, Typed) and value.tag != "bool" and not leaf.dtype:
        facts.dtypes[name] = value.tag
        raise Restart
    if isinstance(value, Tup | Ref | View):
        raise Refusal(f"self.{leaf.cell.origin} starts as an int or None but is given a sequence; "
                      "start it as a sequence of the same length")  # fmt: skip
    raw = 0 if value is NONE and leaf.optional else number(value)
    if leaf.in_array and leaf.dtype == "bool":
        raw = m.emit("ne", raw, 0)
    elif leaf.in_array and leaf.dtype:
        fit_dtype(m, raw, leaf.dtype)
    if leaf.optional and value is not NONE:
        raw = m.emit("add", m.emit("mul", raw, 2), 1)
    m.emit("store", index, raw, detail=leaf.cell)


def new_list(m: Machine, items: list[Value]) -> Ref:
    place = m.place()
    if place not in m.world.facts.buffered:
        return m.allocate(Items(place, *items))
    # A list made here on an earlier round of a loop may still be in use.
    in_use = {t.tag[0] for t in m.outline().trees if isinstance(t, Buffered)}
    buffers = (buffer_at(m, (place, copy), ir.SCRATCH) for copy in itertools.count())
    buffer = next(buffer for buffer in buffers if buffer not in in_use)
    if len(items) > LIST_CAPACITY:
        raise Refusal(f"this list has more than {LIST_CAPACITY} items")
    for index, item in enumerate(items):
        write(m, buffer, index, item)
    return m.allocate(Buffered((buffer, "list"), len(items)))


def buffer_at(m: Machine, key: Hashable, home: str) -> Buffer:
    return m.world.buffers.setdefault(key, Buffer(home))


def must_buffer(m: Machine, items: Items) -> None:
    m.world.facts.buffered.add(items.tag)
    raise Retry


def write(m: Machine, buffer: Buffer, index: Int, item: Value) -> None:
    if isinstance(item, Const) and type(item.tag) is tuple:
        item = tup(map(wrap, item.tag))
    outline = Outline([item], m.heap)
    if buffer.home == ir.MOVE and not all(isinstance(t, Tup | Typed) for t in outline.trees):
        raise Refusal(f"a move must be an int or a tuple of ints to compile, not {name_of(item)}")
    if outline.addresses:
        raise Refusal("a list of varying length holds lists here; put tuples into it instead")
    if buffer.template is None:
        buffer.template = item
        buffer.cells = [
            m.world.new_cell("list", buffer.home, LIST_CAPACITY) for _ in outline.leaves
        ]
    elif outline.shape != Outline([buffer.template], {}).shape:
        what = "the moves" if buffer.home == ir.MOVE else "the items of this list"
        raise Refusal(f"{what} differ in kind; make them all ints, or all tuples of one length")
    for cell, leaf in zip(buffer.cells, outline.leaves, strict=True):
        m.emit("store", index, leaf, detail=cell)


def read(m: Machine, buffer: Buffer, index: Int) -> Value:
    if buffer.template is None:  # nothing is ever put into it
        m.fail()
    leaves = (m.emit("load", index, detail=cell) for cell in buffer.cells)
    item: Value = refill(buffer.template, leaves.__next__, {}, {})
    return item


def append(m: Machine, target: Ref, item: Value) -> None:
    held = m.heap[target.tag]
    if isinstance(held, Items):
        m.heap[target.tag] = Items(held.tag, *held.parts, item)
        return
    buffer, length = held.tag[0], held.parts[0]
    if buffer.home != ir.MOVE:  # the contract counts moves itself
        reason = f"this list grows past {LIST_CAPACITY} items"
        m.require(m.emit("lt", length, LIST_CAPACITY), ir.NEEDS_PYTHON, reason)
    index = m.emit("below", length, LIST_CAPACITY)
    write(m, buffer, index, item)
    m.heap[target.tag] = Buffered(held.tag, m.emit("add", index, 1))
