"""Lists. One is followed item by item for as long as that can be, and is then put into memory."""

from __future__ import annotations

import dataclasses
from collections.abc import Hashable
from typing import Any

from outplay.compiler.contents import ITEMS
from outplay.compiler.forms import Types
from outplay.compiler.front import memory
from outplay.compiler.front.kinds.iterators import is_in_unordered_loop
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.numbers import Number, boolean
from outplay.compiler.front.kinds.sequences import (
    IN_REGISTERS,
    LIST,
    Constant,
    Sequence,
    Tuple,
    Vector,
    moved,
)
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.order.notes import Action
from outplay.compiler.front.pools import Field
from outplay.compiler.front.prelude import primitives
from outplay.compiler.front.prelude import sequences as prelude
from outplay.compiler.front.templates import chosen
from outplay.compiler.front.values import Answer, Call, Moved, Part, Parts, Ref, Value, kind
from outplay.compiler.ir import Home, Int, Op, Refusal, Var

MOST_ITEMS = 64  # that are followed one by one


@kind
class Items(Value):
    site: Hashable  # the place that made it
    items: Parts[Value]

    def key(self) -> object:
        return Items, len(self.items)


@kind
class List(Ref, Sequence):
    types: Types = LIST

    def held(self, m: Machine) -> Items | Vector:
        self.refuse_while_sorted(m)
        held: Any = m.heap[self.address]
        return held.to if type(held) is Moved else held  # type: ignore[return-value]

    def spilt(self, m: Machine, like: Value | None = None) -> Vector:
        held = self.held(m)
        if isinstance(held, Vector):
            return held
        return moved(m, held.site, self.types, held.items, like, self.address)

    def will_vary(self, m: Machine) -> None:
        if isinstance(held := self.held(m), Items):
            m.context.pool_at(held.site, self.sole_type).note_length(None)

    def size(self, m: Machine) -> Int:
        held = self.held(m)
        return len(held.items) if isinstance(held, Items) else held.size(m)

    def _for_place(self, m: Machine, place: Int, *more: Value) -> Items | Vector:
        held = self.held(m)
        if isinstance(held, Items) and isinstance(place, Var):
            plain = all(item.is_plain for item in (*held.items, *more))
            constant = not more and plain and Tuple(held.items).is_known(m)
            if not plain or (len(held.items) > IN_REGISTERS // 2 and not constant):
                return self.spilt(m)
        return held

    def at(self, m: Machine, place: Int) -> Value:
        held = self._for_place(m, place)
        return (Tuple(held.items) if isinstance(held, Items) else held).at(m, place)

    def put(self, m: Machine, place: Int, value: Value) -> None:
        held = self._for_place(m, place, value)
        if isinstance(held, Items) and isinstance(place, Var) and is_in_unordered_loop(m):
            held = self.spilt(m)  # where `counts[kind] += 1` is seen to commute
        if isinstance(held, Vector):
            return held.put(m, place, value)
        items = [
            chosen(m, m.emit(Op.EQ, place, n), (old, value)) for n, old in enumerate(held.items)
        ]
        m.put(self.address, Items(held.site, tuple(items)))

    def append(self, m: Machine, item: Value) -> None:
        held = self.held(m)
        if isinstance(held, Items) and len(held.items) < m.at_most(MOST_ITEMS):
            m.put(self.address, Items(held.site, (*held.items, item)))
        else:
            self.spilt(m).append(m, item)

    def must_unroll(self, m: Machine) -> bool:
        held = self.held(m)
        return isinstance(held, Items) and Tuple(held.items).must_unroll(m)

    def is_same_list(self, other: Value) -> bool:
        return isinstance(other, List) and other.address == self.address

    def is_identical(self, m: Machine, other: Value) -> Int:
        return int(self.is_same_list(other))


@kind
class Output(Ref, Sequence):
    """The list in which the contract gathers moves or values. Its count is on the heap."""

    field: Field
    types = LIST

    def size(self, m: Machine) -> Int:
        count: Any = m.heap[self.address]
        return count.raw  # type: ignore[no-any-return]

    def append(self, m: Machine, item: Value) -> None:
        place = m.emit(Op.BELOW, self.size(m), 1 << 16)  # the contract counts them itself
        if self.field.home is Home.MOVE:
            item = _spelt_out(m, item)
        memory.write_free(m, self.field, place, item)
        m.put(self.address, Number(m.emit(Op.ADD, place, 1)))


def _spelt_out(m: Machine, item: Value) -> Value:
    """A short tuple needs no memory as a move, wherever it comes from."""
    if (
        isinstance(item, Vector | Constant | Tuple)
        and item.base is tuple
        and (items := item.known_items(m, IN_REGISTERS // 2)) is not None
    ):
        return Tuple(tuple([_spelt_out(m, part) for part in items]), item.types)
    return item


def new_list(m: Machine, items: list[Value], types: Types = LIST, part: object = None) -> List:
    """`part` tells apart the lists that one operation makes."""
    return List(m.allocate(Items((m.place(), part), tuple(items))), types)


@kind
class Filling(Value):
    """A new vector, while its items are filled in."""

    vector: Part[Vector]
    is_plain = True
    types = frozenset()

    def set_item(self, m: Machine, index: Value, value: Value) -> None:
        memory.fill_item(m, self.vector, index.as_index(m), value)


# Built-ins

_EMPTY = Tuple(())


def few_items(m: Machine, source: Value) -> list[Value] | None:
    """A sequence's items, if they are worth following one by one."""
    if isinstance(source, Tuple):
        return [*source.items]
    if isinstance(source, List) and isinstance(held := source.held(m), Items):
        return [*held.items]
    most = m.at_most(IN_REGISTERS // 2 + 1)
    return source.known_items(m, most) if isinstance(source, Sequence) else None


def _collected(m: Machine, source: Value, made: type) -> Answer:
    if (items := few_items(m, source)) is not None:
        return new_list(m, items) if made is list else Tuple(tuple(items))
    if isinstance(source, Sequence):
        return Call(prelude.copy_as, (source, m.wrap(made)))
    return Call(prelude.collect if made is list else prelude.collect_tuple, (source,))


@native(list)
def _list(m: Machine, source: Value = _EMPTY, /) -> Answer:
    return _collected(m, source, list)


@native(tuple)
def _tuple(m: Machine, source: Value = _EMPTY, /) -> Answer:
    is_tuple = isinstance(source, Vector | Constant) and source.types == {tuple}
    return source if is_tuple else _collected(m, source, tuple)


@native(primitives.blank)
def _blank(m: Machine, made: Any, count: Value) -> Value:
    pool = m.context.pool_at(m.place(), made.constant)
    return Filling(Vector(pool, Number(memory.new_vector(m, pool, count.as_index(m)))))


@native(primitives.finished)
def _finished(m: Machine, target: Filling) -> Value:
    return target.vector


def _own(m: Machine, target: Value) -> Any:
    return m.spill(target) if isinstance(target, Constant) else target


@native(list.append, settles=False)
def _append(m: Machine, target: Value, item: Value, /) -> Value:
    m.action = Action.APPEND
    m.require(target.family != "object")  # another bound method's, where several share a place
    _own(m, target).append(m, item)
    return NONE


@native(list.extend)
def _extend(m: Machine, target: Value, more: Value, /) -> Answer:
    items = few_items(m, more)
    if items is None:
        return Call(prelude.extend, (target, more))
    m.action = Action.APPEND
    for item in items:
        _own(m, target).append(m, item)
    return NONE


@native(primitives.cut)
def _cut(m: Machine, target: Value, start: Number, count: Number) -> Value:
    if (
        isinstance(target, List)
        and isinstance(start.raw, int)
        and isinstance(count.raw, int)
        and isinstance(held := target.held(m), Items)
    ):
        items = held.items[: start.raw] + held.items[start.raw + count.raw :]
        m.put(target.address, Items(held.site, items))
        return NONE
    vector: Any = m.spill(target)
    if start.raw == 0 and count.raw == 1 and memory.drop_first(m, vector):
        return NONE
    end = m.emit(Op.ADD, start.raw, count.raw)
    after = m.emit(Op.SUB, memory.resize(m, vector, count.raw, grows=False), end)
    if m.decide(m.emit(Op.GT, after, 0)):
        memory.slide(m, vector, start.raw, end, after, grows=False)
    memory.clear_end(m, vector, count.raw)
    return NONE


@native(primitives.shorten)
def _shorten(m: Machine, target: Sequence, by: Number) -> Value:
    if isinstance(target, List) and isinstance(by.raw, int):
        return _cut(m, target, Number(m.emit(Op.SUB, target.size(m), by.raw)), by)
    vector: Any = m.spill(target)
    memory.resize(m, vector, by.raw, grows=False)
    memory.clear_end(m, vector, by.raw)
    return NONE


@native(primitives.squeeze_in, settles=False)
def _squeeze_in(m: Machine, target: Value, place: Number, item: Value) -> Value:
    if (
        isinstance(target, List)
        and isinstance(place.raw, int)
        and isinstance(held := target.held(m), Items)
    ):
        items = *held.items[: place.raw], item, *held.items[place.raw :]
        m.put(target.address, Items(held.site, items))
        return NONE
    vector: Any = m.spill(target)
    item = m.spill(item, vector.pool.find().fields[ITEMS].template)
    after = m.emit(Op.SUB, memory.resize(m, vector, 1, grows=True), place.raw)
    memory.slide(m, vector, m.emit(Op.ADD, place.raw, 1), place.raw, after, grows=True)
    memory.fill_item(m, vector, place.raw, item)
    return NONE


@native(primitives.starred)
def _starred(m: Machine, items: Sequence, rest: Value, before: Number, after: Number) -> Value:
    assert isinstance(before.raw, int) and isinstance(after.raw, int)
    first = [items.at(m, place) for place in range(before.raw)]
    last = [items.at(m, m.emit(Op.ADD, items.size(m), place)) for place in range(-after.raw, 0)]
    return Tuple((*first, rest, *last))


@native(primitives.as_instance)
def _as_instance(m: Machine, items: Sequence, made: Any) -> Answer:
    subclass: Any = getattr(made, "constant", None)
    m.require(isinstance(subclass, type) and issubclass(subclass, tuple))
    m.context.admit(subclass)
    if isinstance(items, Tuple):
        return dataclasses.replace(items, types=frozenset({subclass}))
    return Call(prelude.copy_as, (items, made))


@native(primitives.is_few)
def _is_few(m: Machine, count: Number) -> Value:
    return boolean(int(isinstance(count.raw, int) and count.raw <= IN_REGISTERS))


@native(primitives.shuffle)
def _shuffle(m: Machine, items: Value) -> Value:
    """It is left in one of the orders that it might have. `Vector.at` limits what may follow."""
    if not isinstance(items, List | Vector) or items.base is not list:
        raise Refusal(f"{items} is shuffled; a game cannot use chance of its own")
    m.context.shuffles = True
    m.spill(items).pool.find().learn("is_shuffled")  # type: ignore[attr-defined]
    return NONE
