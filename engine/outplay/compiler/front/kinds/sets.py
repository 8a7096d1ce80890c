"""What the prelude's sets need of the translator: loops that are noted, and CPython's tables."""

from __future__ import annotations

from typing import Any

from outplay.compiler import contents, set_layout
from outplay.compiler.contents import LISTED, TABLE
from outplay.compiler.front import memory
from outplay.compiler.front.kinds import bitsets
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.numbers import Number, boolean
from outplay.compiler.front.kinds.objects import Instance, Record, present
from outplay.compiler.front.kinds.sequences import TUPLE, Sequence, Tuple
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import Machine, Paused
from outplay.compiler.front.order import notes
from outplay.compiler.front.prelude import dicts
from outplay.compiler.front.prelude import primitives as primitives
from outplay.compiler.front.shapes import Either, Stored
from outplay.compiler.front.templates import selected
from outplay.compiler.front.values import Answer, Composite, Part, Parts, Value, kind
from outplay.compiler.ir import Int, Op
from outplay.compiler.set_layout import DUMMY, MODULUS, WORD

# Of xxHash, by which CPython hashes a tuple.
_PRIME_1, _PRIME_2, _PRIME_5 = 11400714785074694791, 14029467366897019727, 2870177450012600261


@kind
class Members(Composite, Sequence, notes.Unordered):
    """A set, while a loop goes over it."""

    keys: Part[Stored]
    own: Part[Stored]  # the set's own list of keys
    count: Part[Number]
    is_in_order: Part[Number]
    dense: Part[Value]  # the container, if it is
    words: Parts[Number]  # and what it had when the loop began
    types = TUPLE

    def identity(self, m: Machine) -> object:
        return bitsets.identity_of(m, self.dense) if self.words else None

    def size(self, m: Machine) -> Int:
        if self.words:
            for now, before in zip(bitsets.words_of(m, self.dense), self.words, strict=True):
                if now is not before.raw:
                    m.require(m.emit(Op.EQ, now, before.raw))
            return self.count.raw
        m.require(m.emit(Op.EQ, memory.length_of(m, self.own), self.count.raw))
        return self.count.raw

    def at(self, m: Machine, place: Int) -> Value:
        return memory.read(m, self.keys, contents.ITEMS, place)


@native(primitives.loop_over)
def _loop_over(
    m: Machine, keys: Value, own: Value, is_in_order: Number, dense: Value = NONE
) -> Answer:
    """It is never unrolled, so that `order` sees one loop."""
    m.context.order.is_read = True
    stored: list[Any] = [m.spill(keys), m.spill(own)]
    count = memory.length_of(m, stored[1])
    count = m.hidden(count) if isinstance(count, int) else count
    words = () if dense is NONE else (*map(Number, bitsets.words_of(m, dense)),)
    dense = m.spill(dense) if isinstance(dense, Instance) else dense
    return Members(stored[0], stored[1], Number(count), is_in_order, dense, words).iterate(m)


@native(primitives.constant_order)
def _constant_order(m: Machine, members: Value) -> Value:
    """An order that depends on the process is compiled in only where the rules need it."""
    context = m.context

    def is_sure(constant: Any) -> bool:
        is_steady = context.order.is_exact or all(map(set_layout.has_steady_hash, constant))
        is_copied = context.origin_of(constant) or not isinstance(members, Instance)
        return is_steady and (not is_copied or set_layout.survives_copying(constant))

    if isinstance(members, Instance) and is_sure(members.constant):
        context.lookups.keep_order(members.constant)
        return context.once("keys", lambda: m.wrap((*members.constant,)), members.constant)
    if not context.order.is_exact or not isinstance(members, Record):
        return NONE
    context.use(field := memory.refreshed(m, members.pool, "_keys"))
    residents = memory.used(m, members.pool).residents
    if not memory.is_constant(m, field) or not all(map(is_sure, residents)):
        return NONE
    for resident in residents:
        context.lookups.keep_order(resident)
    return memory.read(m, members, LISTED)


@native(primitives.keeps_tables)
def _keeps_tables(m: Machine) -> Value:
    return boolean(int(m.context.order.is_exact))


def _has_table(m: Machine, record: Stored) -> bool:
    """The operators of a dict's views build their sets in other ways than the prelude's do."""
    in_view = any(frame.owner in vars(dicts.View).values() for frame in m.frames)
    return not in_view and not notes.is_among(memory.used(m, record.pool), m.context.order.copied)


@native(primitives.table_of)
def _table_of(m: Machine, members: Value) -> Value:
    record: Any = m.spill(members)
    if not _has_table(m, record):
        return NONE
    return present(m, memory.read(m, record, TABLE)) or NONE  # a subclass's object starts with none


@native(primitives.set_table, settles=False)
def _set_table(m: Machine, members: Value, table: Value) -> Value:
    if isinstance(members, Stored | Instance):
        record: Any = m.spill(members)
    else:  # it is new
        members.set_attribute(m, TABLE, NONE)
        record = m.spill(members)
    memory.write(m, record, TABLE, 0, table if _has_table(m, record) else NONE)
    return NONE


@native(primitives.apart, settles=False)
def _apart(m: Machine, function: Value, *args: Value) -> Value:
    m.action = notes.Action.TABLE
    frame = function.call(m, [*args], {})
    assert isinstance(frame, Paused)
    return m.call_outlined(frame.resume())


def _hash_of(m: Machine, key: Value) -> Int:
    if type(key) is Either:
        return selected(m, key.which.raw, [_hash_of(m, option) for option in key.options])
    if not isinstance(key, Number | Tuple) or any(
        m.context.member(kind, "__hash__") not in (int.__hash__, tuple.__hash__)
        and kind.__module__ != "numpy"
        for kind in key.types
    ):
        return DUMMY
    if isinstance(key, Number):
        code = m.emit(Op.SUB, key.raw, m.emit(Op.EQ, key.raw, -1))
        is_small = m.emit(Op.LT, m.emit(Op.ABS, key.raw), MODULUS)
        return m.emit(Op.SELECT, is_small, m.emit(Op.AND, code, WORD), DUMMY)
    total: Int = _PRIME_5
    is_known: Int = 1
    for lane in (_hash_of(m, item) for item in key.items):
        is_known = m.emit(Op.AND, is_known, m.emit(Op.NE, lane, DUMMY))
        total = m.emit(Op.AND, m.emit(Op.ADD, total, m.emit(Op.MUL, lane, _PRIME_2)), WORD)
        total = m.emit(Op.OR, m.emit(Op.SHL, total, 31), m.emit(Op.SHR, total, 33))
        total = m.emit(Op.AND, m.emit(Op.MUL, total, _PRIME_1), WORD)
    total = m.emit(Op.AND, m.emit(Op.ADD, total, len(key.items) ^ _PRIME_5 ^ 3527539), WORD)
    return m.emit(Op.SELECT, m.emit(Op.AND, is_known, m.emit(Op.NE, total, WORD)), total, DUMMY)


@native(primitives.python_hash, settles=False)
def _python_hash(m: Machine, key: Value) -> Value:
    return Number(_hash_of(m, key))


@native(primitives.need_order)
def _need_order(m: Machine, is_needless: Number) -> Value:
    if is_needless.raw != 1:
        m.context.order.is_read = True
        notes.note(m, notes.Need(), is_needless.raw)
    return NONE


@native(primitives.is_unordered)
def _is_unordered(m: Machine, source: Value) -> Value:
    is_set = any(isinstance(t, type) and issubclass(t, contents.SETS) for t in source.types)
    is_noted = notes.place_of(m.frames[:-1]) in m.context.order.consumers
    return boolean(int(is_set or is_noted or notes.is_unordered(m, source)))


@native(primitives.note_tie)
def _note_tie(m: Machine, items: Value, is_tied: Number, by_key: Number) -> Value:
    if isinstance(items, Stored) and is_tied.raw != 0:
        notes.note(m, notes.Tie(items.pool, by_key.raw != 0), is_tied.raw)
    return NONE


@native(primitives.note_sorted)
def _note_sorted(m: Machine, items: Value) -> Value:
    if isinstance(items, Stored):
        notes.note(m, notes.Sorted(items.pool), items.address.raw)
    return NONE


@native(primitives.lists_moves_freely)
def _lists_moves_freely(m: Machine) -> Value:
    return boolean(int(m.unit.lists_moves and not m.context.spec.is_maxn))
