"""Lists that the code makes as it runs.

One is kept item by item while its length is known. It gets a buffer in memory when it is not, and
so does a tuple.
"""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, NoReturn

from outplay.compiler.descriptions import is_tuple
from outplay.compiler.front.facts import LIST_CAPACITY, Buffer, Retry
from outplay.compiler.front.kinds.either import Either, chosen, filled, leaves_as, merged
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.numbers import Number
from outplay.compiler.front.kinds.sequences import LIST, RESIZED, TUPLE, Sequence, Tuple
from outplay.compiler.front.library import native
from outplay.compiler.front.prelude import primitives
from outplay.compiler.front.prelude import sequences as prelude
from outplay.compiler.front.shapes import Outline
from outplay.compiler.front.values import Answer, Call, Part, Parts, Ref, Value, kind
from outplay.compiler.ir import Cell, Fault, Home, Int, Op, Refusal, Var
from outplay.compiler.schemas import Types

if TYPE_CHECKING:
    from outplay.compiler.front.machine import Machine

IN_REGISTERS = 16  # a longer list goes into memory if it is indexed by a number that varies


@kind
class Items(Value):
    site: Hashable  # the place that made it
    items: Parts[Value]


@kind
class Buffered(Value):
    buffer: Buffer
    count: Part[Number]


@kind
class List(Ref, Sequence):
    types: Types = LIST

    def held(self, m: Machine) -> Items | Buffered:
        self.refuse_while_sorted(m)
        held = m.heap[self.address]
        assert isinstance(held, Items | Buffered)
        return held

    def size(self, m: Machine) -> Int:
        held = self.held(m)
        return len(held.items) if isinstance(held, Items) else held.count.raw

    def at(self, m: Machine, place: Int) -> Value:
        held = self.held(m)
        if isinstance(held, Buffered):
            return read(m, held.buffer, place)
        if isinstance(place, Var) and len(held.items) > IN_REGISTERS:
            outline = Outline(held.items)
            if not outline.addresses and any(isinstance(n.raw, Var) for n in outline.leaves):
                _must_buffer(m, held)
        if not held.items:
            m.fail()
        return Tuple(held.items).at(m, place)

    def put(self, m: Machine, place: Int, value: Value) -> None:
        held = self.held(m)
        if isinstance(held, Buffered):
            write(m, held.buffer, place, value)
            return
        if isinstance(place, Var) and len(held.items) > IN_REGISTERS:
            _must_buffer(m, held)
        items = [
            chosen(m, m.emit(Op.EQ, place, n), (old, value)) for n, old in enumerate(held.items)
        ]
        m.put(self.address, Items(held.site, tuple(items)))

    def append(self, m: Machine, item: Value) -> None:
        held = self.held(m)
        if isinstance(held, Items):
            m.put(self.address, Items(held.site, (*held.items, item)))
            return
        if held.buffer.home is not Home.MOVE:  # the contract counts moves itself
            reason = f"this list grows past {LIST_CAPACITY} items"
            m.require(m.emit(Op.LT, held.count.raw, LIST_CAPACITY), Fault.NEEDS_PYTHON, reason)
        place = m.emit(Op.BELOW, held.count.raw, LIST_CAPACITY)
        write(m, held.buffer, place, item)
        m.put(self.address, Buffered(held.buffer, Number(m.emit(Op.ADD, place, 1))))

    def unrolls(self, m: Machine, is_small: bool) -> bool:
        return isinstance(self.held(m), Items)

    def is_same_list(self, other: Value) -> bool:
        return isinstance(other, List) and other.address == self.address

    def is_identical(self, m: Machine, other: Value) -> Int:
        if self.types != LIST:
            return super().is_identical(m, other)
        return int(self.is_same_list(other))


def new_list(m: Machine, items: list[Value], in_memory: bool = False) -> List:
    site = m.place()
    if site not in m.context.facts.buffered and not in_memory:
        return List(m.allocate(Items(site, tuple(items))))
    if len(items) > LIST_CAPACITY:
        raise Refusal(f"this list has more than {LIST_CAPACITY} items")
    # A list made here on an earlier round of a loop may still be in use.
    in_use = {held.buffer for held in m.heap.values() if isinstance(held, Buffered)}
    buffers = (m.context.buffer((site, copy), Home.SCRATCH) for copy in itertools.count())
    buffer = next(buffer for buffer in buffers if buffer not in in_use)
    for place, item in enumerate(items):
        write(m, buffer, place, item)
    return List(m.allocate(Buffered(buffer, Number(len(items)))))


def _must_buffer(m: Machine, held: Items) -> NoReturn:
    m.context.facts.buffered.add(held.site)
    raise Retry


def read(m: Machine, buffer: Buffer, place: Int) -> Value:
    buffer.is_read = True
    if buffer.template is None:  # nothing is ever put into it
        m.fail()
    return filled(buffer.template, iter([m.emit(Op.LOAD, place, cell=c) for c in buffer.cells]))


def write(m: Machine, buffer: Buffer, place: Int, item: Value) -> None:
    item = _spelt_out(m, item.settled(m) if buffer.home is Home.MOVE else item)
    if Outline([item]).addresses:
        raise Refusal("a list of varying length holds lists here; put tuples into it instead")
    old = buffer.template
    buffer.template = item if old is None else merged(old, item)
    before, after = Outline([old] if old else []), Outline([buffer.template])
    if buffer.home is Home.MOVE and not all(isinstance(part, Tuple) for part in after.branches):
        buffer.template = old
        if all(isinstance(part, Tuple) for part in Outline([item]).branches):
            raise Refusal(
                "the moves differ in kind; make them all ints, or all tuples of one length"
            )
        raise Refusal(f"a move must be an int or a tuple of ints to compile, not {item}")
    if before.shape != after.shape:
        buffer.cells = [Cell("list", buffer.home, LIST_CAPACITY) for _ in after.leaves]
        if old is not None or buffer.is_read:
            raise Retry
    elif buffer.is_read and [n.types for n in before.leaves] != [n.types for n in after.leaves]:
        raise Retry
    for cell, leaf in zip(buffer.cells, leaves_as(m, item, buffer.template), strict=True):
        m.emit(Op.STORE, place, leaf, cell=cell)


def _spelt_out(m: Machine, item: Value) -> Value:
    """Short tuples have one shape, wherever they come from."""
    if isinstance(item, Either):
        return chosen(m, item.which.raw, [_spelt_out(m, option) for option in item.options])
    if isinstance(item, Sequence) and item.base is tuple and not isinstance(item, List):
        items = item.known_items(m, len(item.items) if isinstance(item, Tuple) else IN_REGISTERS)
        if items is not None:
            return Tuple(tuple([_spelt_out(m, part) for part in items]), item.types)
    return item


# Built-ins

_EMPTY = Tuple(())


def _known(m: Machine, source: Value) -> list[Value] | None:
    if isinstance(source, Tuple):
        return [*source.items]
    return source.known_items(m) if isinstance(source, Sequence) else None


@native(list)
def _list(m: Machine, source: Value = _EMPTY, /) -> Answer:
    items = _known(m, source)
    return Call(prelude.collect, (source,)) if items is None else new_list(m, items)


@native(tuple)
def _tuple(m: Machine, source: Value = _EMPTY, /) -> Answer:
    items = _known(m, source)
    return Call(prelude.collect_tuple, (source,)) if items is None else Tuple(tuple(items))


@native(primitives.long_list)
def _long_list(m: Machine) -> Value:
    return new_list(m, [], in_memory=True)


@native(primitives.frozen)
def frozen(m: Machine, fresh: List) -> Value:
    held = fresh.held(m)
    return Tuple(held.items) if isinstance(held, Items) else List(m.allocate(held), TUPLE)


def _own(m: Machine, target: Value) -> List:
    if not isinstance(target, List):
        raise Refusal(RESIZED)
    return target


@native(list.append, settles=False)
def _append(m: Machine, target: Value, item: Value, /) -> Value:
    _own(m, target).append(m, item)
    return NONE


@native(list.extend)
def _extend(m: Machine, target: Value, more: Value, /) -> Answer:
    items = _known(m, more)
    if items is None:
        return Call(prelude.extend, (target, more))
    for item in items:
        _own(m, target).append(m, item)
    return NONE


@native(primitives.shorten)
def _shorten(m: Machine, target: Value, by: Number) -> Value:
    held = _own(m, target).held(m)
    if isinstance(held, Buffered):
        count = m.emit(Op.MAX, 0, m.emit(Op.SUB, held.count.raw, by.raw))
        m.put(_own(m, target).address, Buffered(held.buffer, Number(count)))
    else:
        assert isinstance(by.raw, int)
        m.put(_own(m, target).address, Items(held.site, held.items[: len(held.items) - by.raw]))
    return NONE


@native(primitives.same_length)
def _same_length(m: Machine, new: Number, old: Number) -> Value:
    reason = "this assignment to a slice changes the length of a list"
    m.require(m.emit(Op.EQ, new.raw, old.raw), Fault.NEEDS_PYTHON, reason)
    return NONE


@native(primitives.starred)
def _starred(m: Machine, items: List, rest: Value, before: Number, after: Number) -> Value:
    assert isinstance(before.raw, int) and isinstance(after.raw, int)
    first = [items.at(m, place) for place in range(before.raw)]
    last = [items.at(m, m.emit(Op.ADD, items.size(m), place)) for place in range(-after.raw, 0)]
    return Tuple((*first, rest, *last))


@native(primitives.as_instance)
def _as_instance(m: Machine, items: Tuple | List, made: Any) -> Value:
    subclass: Any = getattr(made, "constant", None)
    m.require(isinstance(subclass, type) and issubclass(subclass, tuple))
    if not is_tuple(tuple.__new__(subclass)):
        raise Refusal(f"{made} is not compiled; use a named tuple")
    m.context.admit(subclass)
    return dataclasses.replace(items, types=frozenset({subclass}))
