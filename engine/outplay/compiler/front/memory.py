"""Reading, writing and making the objects of a pool."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from outplay.compiler.contents import ITEMS
from outplay.compiler.domains import TOO_LONG
from outplay.compiler.forms import items_of
from outplay.compiler.front.facts import Context
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.pools import Field, Pool
from outplay.compiler.front.prelude import special
from outplay.compiler.front.shapes import Stored
from outplay.compiler.front.templates import field_of, filled, leaves_as, pools_in, widen
from outplay.compiler.front.values import NULL, Value
from outplay.compiler.ir import HEAP_BYTES, Fault, Int, Op, Struct, Where
from outplay.compiler.lookups import How
from outplay.game.states import MISSING, own_value

_SHARED = "this changes something that all games share; make it in __init__, on self"
HEADER = Struct(size=4)  # a list's is three of these
FIRST_ITEMS = 16  # of a new list that may grow
ROOM, MOST_BOUNDED = 32, 1024  # items, in all the bounded lists of a pool


class Residents:
    """How `constants` takes Python's values in. It sets these, as it knows every kind."""

    adopt: Callable[[Machine, Field, Sequence[Any]], None]
    value: Callable[[Machine, Value, Any], Value]


def held_by(context: Context, pool: Pool, resident: Any, key: str) -> Sequence[Any]:
    """What a resident has in a field now: one value, or a vector's items."""
    if pool is context.root:
        step = context.given.get(key)
        return [own_value(resident, key) if step is None else context.lookups.found[step]]
    if key == ITEMS:
        return context.once("items", lambda: items_of(resident), resident)  # type: ignore[no-any-return]
    if context.lookups.knows(resident):  # so that a change to it is noticed
        context.lookups.pin(How.FIELD, resident, key)
    return [context.fields_of(resident).get(key, MISSING)]


def refreshed(m: Machine, pool: Pool, key: str) -> Field:
    """A field, once its template covers what the pool's residents have in it."""
    while True:
        field = field_of(pool := pool.find(), key)
        field.is_used = True
        if field.adopted == len(pool.residents):
            return field
        before, field.adopted = field.adopted, len(pool.residents)
        try:
            new = pool.residents[before:]
            Residents.adopt(m, field, [v for r in new for v in held_by(m.context, pool, r, key)])
        except BaseException:  # the path has ended, or a call is not folded after all
            field.adopted = min(field.adopted, before)
            raise


def used(m: Machine, pool: Pool) -> Pool:
    m.context.use(pool := pool.find())
    return pool


def is_moving(field: Field) -> bool:
    return any(pool.is_open for pool in pools_in(field.template))


def is_loose(context: Context, field: Field) -> bool:
    pool = field.pool
    return bool(pool and not pool.has_shared and (pool.is_loose or context.is_loose(field.name)))


def is_constant(m: Machine, field: Field) -> bool:
    """Whether what the residents have in it now may be compiled in."""
    pools = [used(m, pool) for pool in pools_in(field.template)]
    if field.pool and not field.is_stored and m.context.is_redealt(field.name):
        if field.pool.is_vector or field.pool is m.context.root:
            field.is_stored = True
            field.change()
        else:  # another object takes this one's place
            used(m, field.pool).learn("is_open")
    if not field.pool or field.pool.is_open or field.is_stored:
        return False
    return not any(p.is_open or p.is_loose for p in pools) and not is_loose(m.context, field)


def address_of(m: Machine, target: Stored) -> Int:
    pool = used(m, target.pool)
    if not pool.is_open and not pool.is_loose and len(pool.residents) == 1:
        return 0
    raw = target.address.raw
    is_stale = pool is not target.pool or (isinstance(raw, int) and raw >= len(pool.residents))
    return m.hidden(raw) if isinstance(raw, int) and is_stale else raw


def room_in(context: Context, pool: Pool) -> int:
    """For the items of each bounded list. It is a guess, which is checked as the list grows."""
    longest = max(map(len, pool.residents), default=0)
    room = max(longest + longest // 3, ROOM // max(len(pool.residents), 1), 1)
    return (room + -room % 8) << 2 * context.layouts.growth


def may_be_bounded(m: Machine, pool: Pool) -> bool:
    pool = used(m, pool)
    if pool.is_open or not pool.residents or not m.context.layouts.bounded >= pool.places.keys():
        return False
    return len(pool.residents) * room_in(m.context, pool) <= MOST_BOUNDED


def length_of(m: Machine, vector: Stored) -> Int:
    pool, address = used(m, vector.pool), address_of(m, vector)
    if pool.length is not None:
        return max(pool.length, 0)
    effects(m).read.add(pool.fields[ITEMS])
    if pool.is_open:
        return m.emit(Op.LOAD, 0, address, cell=pool.header[0])
    if pool.is_bounded:
        length = m.emit(Op.LOAD, address, cell=pool.header[0])
        return m.emit(Op.BELOW, length, room_in(m.context, pool) + 1)
    if isinstance(address, int) and not pool.is_loose:
        return len(held_by(m.context, pool, pool.residents[address], ITEMS))
    end, start = (m.emit(Op.LOAD, m.emit(Op.ADD, address, n), cell=pool.starts) for n in (1, 0))
    return m.emit(Op.MAX, 0, m.emit(Op.SUB, end, start))


def place_in(m: Machine, pool: Pool, address: Int, index: Int) -> list[Int]:
    """What a load or a store takes, for a record's field or a vector's item."""
    if pool.is_open:
        if pool.is_vector and pool.length is None:
            address = m.emit(Op.LOAD, 0, address, cell=pool.header[2])
        return [index, address]
    if not pool.is_vector:
        return [address]
    if pool.is_bounded:
        room = room_in(m.context, pool)
        return [m.emit(Op.ADD, m.emit(Op.MUL, address, room), m.emit(Op.BELOW, index, room))]
    if pool.length is None:
        return [m.emit(Op.ADD, m.emit(Op.LOAD, address, cell=pool.starts), index)]
    return [m.emit(Op.ADD, m.emit(Op.MUL, address, pool.length), index)]


def load(m: Machine, field: Field, place: list[Int]) -> Value:
    m.context.use(field)
    if field.template is None:  # nothing is ever put into it
        m.fail()
    return filled(field.template, iter([m.emit(Op.LOAD, *place, cell=c) for c in field.cells]))


def store(
    m: Machine, field: Field, place: list[Int], value: Value, op: Op = Op.STORE, only_if: Int = 1
) -> None:
    """The field must already have room for the value. Unless `only_if` holds, it gets zeros."""
    m.context.use(field)
    if field.template is None or (field.pool and field.pool.merged_into):
        m.unit.is_outdated = True
        return
    cells = field.cells
    for cell, leaf in zip(cells, leaves_as(m, value, field.template), strict=True):
        m.emit(op, place[0], m.emit(Op.SELECT, only_if, leaf, 0), *place[1:], cell=cell)


def write_free(m: Machine, field: Field, index: Int, value: Value) -> None:
    """Writes to a field of no pool: a move, a player's value, an argument or a result."""
    widen(m, field, value := m.spill(value, field.template))
    store(m, field, [index], value)


def read(m: Machine, holder: Stored, key: str, index: Int = 0) -> Value:
    field = refreshed(m, holder.pool, key)
    pool, address = used(m, holder.pool), address_of(m, holder)
    m.context.use(field)
    if field.template is None:
        return m.fail() if pool.is_vector else NULL
    if not is_constant(m, field):
        effects(m).read.add(field)
        return load(m, field, place_in(m, pool, address, index))
    if isinstance(address, int) and isinstance(index, int):
        held = held_by(m.context, pool, pool.residents[address], key)
        m.require(index < len(held))
        return Residents.value(m, field.template, held[index])
    place = place_in(m, pool, address, index)
    if isinstance(field.template, Stored):  # the rows of a board are numbered in order
        inner = field.template.pool.find()
        sizes = len(pool.residents), len(inner.residents), pool.is_in_order, inner.is_in_order
        run = functools.partial(_run_of, m.context, pool, key, inner)
        if numbers := m.context.once((field, inner, sizes), run):
            number = m.emit(Op.ADD, m.emit(Op.BELOW, place[0], len(numbers)), numbers[0])
            return _current(filled(field.template, iter([number])))
    return _current(load(m, field, place))


def _run_of(context: Context, pool: Pool, key: str, inner: Pool) -> list[int]:
    """The numbers of the objects that a field holds, if each is one more than the last."""
    held = [value for one in pool.residents for value in held_by(context, pool, one, key)]
    numbers = [inner.places.get(id(value), 0) for value in held]
    return numbers if numbers and numbers == [*range(numbers[0], numbers[0] + len(numbers))] else []


def _current(value: Value) -> Value:
    if isinstance(value, Stored) and value.pool.merged_into:
        return type(value)(value.pool.find(), value.address)
    return value


def will_change(m: Machine, target: Stored) -> None:
    context, pool = m.context, target.pool.find()
    effects(m).changed.add(pool)
    if pool.has_shared:
        for name in {*map(context.origin_of, pool.residents)} - {None}:
            context.manage(str(name))
    if used(m, pool).has_shared and pool.is_open:
        start = m.emit(Op.ADDRESS, about=context.end_of_constants)
        m.require(m.emit(Op.GE, target.address.raw, start), Fault.NEEDS_PYTHON, _SHARED)


def _will_store(m: Machine, holder: Stored, field: Field) -> None:
    if not field.is_stored:
        field.is_stored = True
        field.change()
    will_change(m, holder)


def write(m: Machine, holder: Stored, key: str, index: Int, value: Value) -> None:
    if not m.overwrite(holder, key, index, value):
        replace(m, holder, key, index, value)


def replace(
    m: Machine, holder: Stored, key: str, index: Int, value: Value, only_if: Int = 1
) -> None:
    """Has the field hold this very value, whatever it held."""
    widen(m, field := refreshed(m, holder.pool, key), value := m.spill(value, field.template))
    _will_store(m, holder, field := refreshed(m, holder.pool, key))
    place = place_in(m, used(m, holder.pool), address_of(m, holder), index)
    store(m, field, place, value, only_if=only_if)


def new_record(m: Machine, pool: Pool) -> Int:
    pool.find().learn("is_open")
    effects(m).made.add(pool)
    return m.emit(Op.ALLOCATE, 1, about=used(m, pool).struct)


def fill_record(m: Machine, record: Stored, fields: dict[str, Value]) -> None:
    """Gives a new record its fields, and marks the pool's others as absent."""
    for key, value in [*fields.items()]:
        fields[key] = m.spill(value, refreshed(m, record.pool, key).template)
        widen(m, refreshed(m, record.pool, key), fields[key])
    for key in [*record.pool.find().fields]:
        widen(m, refreshed(m, record.pool, key), fields.setdefault(key, NULL))
    pool = used(m, record.pool)
    for key, value in fields.items():
        store(m, pool.fields[key], [0, record.address.raw], value, Op.FILL)


def new_vector(m: Machine, pool: Pool, count: Int) -> Int:
    """Its items must all be filled in before anything else is done."""
    (pool := pool.find()).learn("is_open")
    effects(m).made.add(pool)
    pool.note_length(count if isinstance(count, int) else None)
    reason = "this makes a list or an array that is too long"
    m.require_room(m.emit(Op.LT, count, HEAP_BYTES), pool, Fault.NEEDS_PYTHON, reason)
    count = m.emit(Op.BELOW, count, HEAP_BYTES)
    if used(m, pool).length is not None:
        return m.emit(Op.ALLOCATE, count, about=pool.struct)
    room = max(count, FIRST_ITEMS) if pool.is_resized and isinstance(count, int) else count
    address, items = (
        m.emit(Op.ALLOCATE, 3, about=HEADER),
        m.emit(Op.ALLOCATE, room, about=pool.struct),
    )
    for cell, number in zip(pool.header, (count, room, items), strict=True):
        m.emit(Op.FILL, 0, number, address, cell=cell)
    return address


def fill_item(m: Machine, vector: Stored, index: Int, value: Value) -> None:
    widen(m, field := refreshed(m, vector.pool, ITEMS), value := m.spill(value, field.template))
    field, pool = refreshed(m, vector.pool, ITEMS), used(m, vector.pool)
    store(m, field, place_in(m, pool, address_of(m, vector), index), value, Op.FILL)


def new_slots(m: Machine, pool: Pool, count: int) -> Int:
    """A dense dict's, all empty."""
    address = new_vector(m, pool, count)
    m.context.use(field := refreshed(m, pool, ITEMS))
    items = place_in(m, pool := used(m, pool), address, 0)[1]
    m.emit(Op.ZERO, count, items, about=pool.struct)
    for cell in field.cells:  # so that their ranges hold 0
        m.emit(Op.FILL, 0, 0, items, cell=cell)
    return address


def blank_item(m: Machine, vector: Stored, index: Int) -> None:
    """Empties a slot of a dense dict, or of a bounded list."""
    m.context.use(field := refreshed(m, vector.pool, ITEMS))
    _will_store(m, vector, field)
    first, *rest = place_in(m, used(m, vector.pool), address_of(m, vector), index)
    for cell in field.cells:
        m.emit(Op.STORE, first, 0, *rest, cell=cell)


def _will_resize(m: Machine, vector: Stored) -> Pool:
    pool = vector.pool.find()
    if not may_be_bounded(m, pool):
        pool.learn("is_open")
    pool.learn("is_resized")
    pool.note_length(None)
    if pool.is_open:
        will_change(m, vector)
    else:
        _will_store(m, vector, refreshed(m, pool, ITEMS))
    return used(m, pool)


def _store_length(m: Machine, vector: Stored, length: Int, about: str | None) -> None:
    """Of a bounded list."""
    pool = vector.pool.find()
    room = room_in(m.context, pool)
    m.require_room(m.emit(Op.LE, length, room), pool, Fault.NO_ROOM, TOO_LONG)
    length = m.emit(Op.BELOW, length, room + 1)
    m.emit(Op.STORE, address_of(m, vector), length, cell=pool.header[0], about=about)


def resize(m: Machine, vector: Stored, by: Int, grows: bool) -> Int:
    """Changes a list's length, and gives the old one. See `clear_end` for one that shrinks."""
    pool = _will_resize(m, vector)
    if not grows:
        pool.learn("is_shortened", matters=False)
    address, (length, room, _) = vector.address.raw, pool.header
    old = length_of(m, vector) if pool.is_bounded else m.emit(Op.LOAD, 0, address, cell=length)
    new = m.emit(Op.ADD if grows else Op.SUB, old, by)
    if pool.is_bounded:
        _store_length(m, vector, new, "length")
        return old
    if grows:
        m.emit(Op.RESERVE, address, new, m.emit(Op.LOAD, 0, address, cell=room), about=pool.struct)
    m.emit(Op.STORE, 0, m.emit(Op.BELOW, new, HEAP_BYTES), address, cell=length, about="length")
    return old


class _SizeOf(NamedTuple):
    """For `Op.ADDRESS`. It is not known until the cells have their ranges."""

    struct: Struct

    @property
    def address(self) -> int:
        return self.struct.size


def drop_first(m: Machine, vector: Stored) -> bool:
    """A list on the heap just begins one item later. Gives whether it is one."""
    if (pool := _will_resize(m, vector)).is_open:
        resize(m, vector, 1, grows=False)
        address, size = vector.address.raw, m.emit(Op.ADDRESS, about=_SizeOf(pool.struct))
        for cell, step in zip(pool.header[1:], (-1, size), strict=True):
            moved = m.emit(Op.ADD, m.emit(Op.LOAD, 0, address, cell=cell), step)
            m.emit(Op.STORE, 0, m.emit(Op.BELOW, moved, HEAP_BYTES), address, cell=cell)
    return pool.is_open


def set_length(m: Machine, vector: Stored, length: Int) -> None:
    """Of a list that may be bounded. All its items are about to be written."""
    _will_resize(m, vector)
    lost = m.emit(Op.SUB, length_of(m, vector), length)
    _store_length(m, vector, length, None)
    clear_end(m, vector, lost)


def clear_end(m: Machine, vector: Stored, count: Int) -> None:
    """What a bounded list has just lost becomes zeros, so that equal lists lie alike."""
    if used(m, vector.pool).is_bounded:
        end = length_of(m, vector)
        for place in [0] if count == 1 else m.counted(count):
            blank_item(m, vector, m.emit(Op.ADD, end, place))


def slide(m: Machine, vector: Stored, to: Int, source: Int, count: Int, grows: bool) -> None:
    """Moves items within a list that has just been resized."""
    pool = used(m, vector.pool)
    if pool.is_open:
        items = m.emit(Op.LOAD, 0, vector.address.raw, cell=pool.header[2])
        m.emit(Op.SLIDE, to, source, count, items, about=pool.struct)
        return
    m.context.use(field := pool.fields[ITEMS])
    for step in m.counted(count):
        offset = m.emit(Op.SUB, m.emit(Op.SUB, count, 1), step) if grows else step
        old, new = (
            place_in(m, pool, address_of(m, vector), m.emit(Op.ADD, start, offset))[0]
            for start in (source, to)
        )
        for cell in field.cells:
            m.emit(Op.STORE, new, m.emit(Op.LOAD, old, cell=cell), cell=cell)


# Effects, by which `escape_analysis` judges each `functools.cache`


@dataclasses.dataclass(eq=False)
class Effects:
    """What one cached function does to memory, or what all the code outside any does."""

    where: Where
    made: set[Pool] = dataclasses.field(default_factory=set)
    copied: set[Pool] = dataclasses.field(default_factory=set)  # with all that they hold
    changed: set[Pool] = dataclasses.field(default_factory=set)
    compared: set[Pool] = dataclasses.field(default_factory=set)
    read: set[Field] = dataclasses.field(default_factory=set)
    results: set[Pool] = dataclasses.field(default_factory=set)
    arguments: set[Pool] = dataclasses.field(default_factory=set)  # those known by identity


def all_effects(context: Context) -> dict[Hashable, Effects]:
    return context.once("effects", dict)


def cached_caller(m: Machine) -> Hashable:
    """The innermost cached function that is running, or None."""
    for frame in reversed(m.frames):
        if frame.owner is special.cached:
            return frame.variables[0].key()
    return m.unit.cached


def effects(m: Machine) -> Effects:
    everyone, function = all_effects(m.context), cached_caller(m)
    if function not in everyone:
        everyone[function] = Effects(m.where)
    return everyone[function]
