"""Dense sets and dicts: their words, and the way from a key to its bit and back.

Such a container has its words in a field whose name tells its domain, so that two of different
layouts never pass for one another.
"""

from __future__ import annotations

from typing import Any

from outplay.compiler.contents import ITEMS
from outplay.compiler.domains import BITS, MISSHAPEN, WORD, Domain, domain_around
from outplay.compiler.front import memory
from outplay.compiler.front.facts import Unplanned
from outplay.compiler.front.kinds.lists import Items, List
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.numbers import Number, boolean
from outplay.compiler.front.kinds.objects import Inline, Instance, Object, Record
from outplay.compiler.front.kinds.sequences import Tuple, Vector
from outplay.compiler.front.kinds.texts import Member, Text
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.order import notes
from outplay.compiler.front.prelude import primitives
from outplay.compiler.front.shapes import Either, Stored
from outplay.compiler.front.templates import selected
from outplay.compiler.front.values import Moved, Value
from outplay.compiler.ir import OUTGROWN, Fault, Int, Op

MOST_PLACES = 1 << 12  # in the table that finds a constant's keys


def field_of(m: Machine, table: Value) -> str | None:
    """That of its words, if it is dense."""
    layouts = m.context.layouts
    if not layouts.domains:
        return None
    if isinstance(table, Object):
        held: Any = m.heap[table.address]
        if type(held) is not Moved:
            return next((name for name in held.names if name.startswith(BITS)), None)
        table = held.to
    if isinstance(table, Inline):
        return table.names[0]
    if isinstance(table, Instance):
        return layouts.residents.get(id(table.constant))
    if not isinstance(table, Record):
        return None
    if (pool := memory.used(m, table.pool)).residents:
        return layouts.residents.get(id(pool.residents[0]))
    return next((name for name in pool.fields if name.startswith(BITS)), None)


def domain_of(m: Machine, table: Value) -> Domain:
    if (name := field_of(m, table)) is None:
        raise Unplanned
    return m.context.layouts.domains[name]


def identity_of(m: Machine, table: Value) -> object:
    """The same for two containers that may be one."""
    if isinstance(table, Object) and type(m.heap[table.address]) is not Moved:
        return m.unit, table.address
    record = m.spill(table)
    return memory.used(m, record.pool) if isinstance(record, Stored) else frozenset


def words_of(m: Machine, table: Value) -> list[Int]:
    words: Any = table.attribute(m, str(field_of(m, table)))
    if not isinstance(words, Tuple):
        raise Unplanned
    return [word.as_index(m) for word in words.items]


def _set_words(m: Machine, table: Value, words: list[Int]) -> Value:
    table.set_attribute(m, str(field_of(m, table)), Tuple((*map(Number, words),)))
    return NONE


def _is_simple(m: Machine, key: Value) -> bool:
    """Whether it can be hashed, and equals only what the built-in types say it does."""
    if isinstance(key, Vector):
        m.context.use(field := memory.refreshed(m, key.pool, ITEMS))
        is_known = not notes.is_unordered(m, key)  # or a set's order would pick the bit
        return is_known and key.types == {tuple} and _is_simple(m, field.template or NONE)
    is_plain = key is NONE or isinstance(key, Number | Text | Member | Tuple | Either)
    has_own = any(not m.context.inherits(kind, "__eq__") for kind in key.types)
    return is_plain and not has_own and all(_is_simple(m, part) for part in key.parts())


def _numbers(m: Machine, domain: Domain, key: Value, is_kept: bool) -> list[Int] | None:
    """One for each axis, or None if the key equals none of the domain's.

    One that `is_kept` will be read back with the domain's types.
    """
    key = key.settled(m)
    if is_kept and not key.types <= {*domain.types}:
        m.fail(Fault.NEEDS_PYTHON, MISSHAPEN)
    if domain.parts and isinstance(key, Tuple | Vector):
        if not m.decide(m.emit(Op.EQ, key.size(m), len(domain.parts))):
            return None
        found = [_numbers(m, part, key.at(m, n), is_kept) for n, part in enumerate(domain.parts)]
        return None if None in found else [number for part in found for number in part or ()]
    if isinstance(key, Member) and key.types == {*domain.types}:
        return [key.place.raw]
    if isinstance(key, Tuple | Vector) and not issubclass(domain.types[0], tuple):
        return None
    if key is not NONE and (domain.is_enumerated or isinstance(key, Member)):
        raise Unplanned  # a member may be a str as well
    return [key.raw] if isinstance(key, Number) and not domain.parts else None


def located(m: Machine, domain: Domain, key: Value, is_kept: bool = False) -> tuple[Int, Int]:
    """Whether a key has a place, and that place. It is any number at all if there is none."""
    if not _is_simple(m, key):
        raise Unplanned
    if (numbers := _numbers(m, domain, key, is_kept)) is None:
        return 0, 0
    inside: Int = 1
    place: Int = 0
    for axis, number in zip(domain.axes(), numbers, strict=True):
        offset = m.emit(Op.SUB, number, axis.low)
        if not axis.is_enumerated:
            fits = m.emit(Op.AND, m.emit(Op.GE, offset, 0), m.emit(Op.LT, offset, axis.count))
            if fits == 0:
                return 0, 0
            inside = fits if inside == 1 else m.emit(Op.AND, inside, fits)
        offset = m.emit(Op.BELOW, offset, axis.count)
        place = m.emit(Op.ADD, m.emit(Op.MUL, place, axis.count), offset)
    return inside, place


def _masks(m: Machine, place: Int, count: int) -> list[Int]:
    """So many words, with only this bit set."""
    bit, word = m.emit(Op.SHL, 1, m.emit(Op.AND, place, WORD - 1)), m.emit(Op.SHR, place, 6)
    return [m.emit(Op.SELECT, m.emit(Op.EQ, word, n), bit, 0) for n in range(count)]


def _bit_at(m: Machine, words: list[Int], place: Int) -> Int:
    """The place may be any number."""
    number, word = m.emit(Op.SHR, place, 6), words[0]
    for index, other in enumerate(words[1:], 1):
        word = m.emit(Op.SELECT, m.emit(Op.EQ, number, index), other, word)
    return m.emit(Op.AND, m.emit(Op.SHR, word, m.emit(Op.AND, place, WORD - 1)), 1)


def _without(m: Machine, word: Int, other: Int) -> Int:
    return m.emit(Op.AND, word, m.emit(Op.XOR, other, (1 << WORD) - 1))


@native(primitives.is_dense)
def _is_dense(m: Machine, table: Value) -> Value:
    return boolean(int(field_of(m, table) is not None))


@native(primitives.are_alike)
def _are_alike(m: Machine, *tables: Value) -> Value:
    names = {field_of(m, table) for table in tables}
    return boolean(int(len(names) == 1 and None not in names))


@native(primitives.words_of)
def _words_of(m: Machine, table: Value) -> Value:
    return Tuple((*map(Number, words_of(m, table)),))


@native(primitives.slot_count)
def _slot_count(m: Machine, table: Value) -> Value:
    return Number(domain_of(m, table).count)


@native(primitives.count_bits)
def _count_bits(m: Machine, table: Value) -> Value:
    return Number(m.fold(Op.ADD, [m.emit(Op.BIT_COUNT, word) for word in words_of(m, table)], 0))


@native(primitives.find_bit, settles=False)
def _find_bit(m: Machine, table: Value, key: Value) -> Value:
    inside, place = located(m, domain_of(m, table), key)
    bit = _bit_at(m, words_of(m, table), place)
    return Number(m.emit(Op.SELECT, m.emit(Op.AND, inside, bit), place, -1))


@native(primitives.has_bit, settles=False)
def _has_bit(m: Machine, table: Value, key: Value) -> Value:
    inside, place = located(m, domain_of(m, table), key)
    return boolean(m.emit(Op.AND, inside, _bit_at(m, words_of(m, table), place)))


@native(primitives.slot_for, settles=False)
def _slot_for(m: Machine, table: Value, key: Value) -> Value:
    return Number(located(m, domain_of(m, table), key)[1])


@native(primitives.set_bit, settles=False)
def _set_bit(m: Machine, table: Value, key: Value) -> Value:
    domain = domain_of(m, table)
    inside, place = located(m, domain, key, is_kept=True)
    m.require(inside, Fault.NO_ROOM, OUTGROWN)
    notes.note(m, notes.Change(identity_of(m, table), True))
    pairs = zip(words_of(m, table), _masks(m, place, domain.words), strict=True)
    _set_words(m, table, [m.emit(Op.OR, *pair) for pair in pairs])
    return Number(place)


@native(primitives.clear_bit)
def _clear_bit(m: Machine, table: Value, place: Number) -> Value:
    """The place may be -1, for none."""
    domain = domain_of(m, table)
    notes.note(m, notes.Change(identity_of(m, table), False))
    pairs = zip(words_of(m, table), _masks(m, place.raw, domain.words), strict=True)
    return _set_words(m, table, [_without(m, *pair) for pair in pairs])


@native(primitives.combine)
def _combine(m: Machine, target: Value, name: Value, one: Value, other: Value) -> Value:
    how, words = name.known(m), words_of(m, one)
    if how == "clear":
        words = [0] * len(words)
    elif how != "copy":
        pairs = zip(words, words_of(m, other), strict=True)
        words = [_without(m, *p) if how == "sub" else m.emit(Op(how), *p) for p in pairs]
    for is_gain in {how not in ("and", "sub", "clear"), how == "or"}:
        notes.note(m, notes.Change(identity_of(m, target), is_gain))
    return _set_words(m, target, words)


@native(primitives.has_none)
def _has_none(m: Machine, name: Value, one: Value, other: Value) -> Value:
    how, pairs = name.known(m), zip(words_of(m, one), words_of(m, other), strict=True)
    words = [_without(m, *pair) if how == "sub" else m.emit(Op(how), *pair) for pair in pairs]
    return boolean(m.emit(Op.EQ, m.fold(Op.OR, words[1:], words[0]), 0))


def _key_at(m: Machine, domain: Domain, place: Int) -> Value:
    types = frozenset(domain.types)
    if not domain.parts:
        number = m.emit(Op.ADD, place, domain.low)
        return Member(Number(number), types) if domain.is_enumerated else Number(number, types)
    items = []
    for part in reversed(domain.parts):
        items.append(_key_at(m, part, m.emit(Op.MOD, place, part.count)))
        place = m.emit(Op.FLOORDIV, place, part.count)
    return Tuple((*reversed(items),), types)


@native(primitives.key_at)
def _key_at_place(m: Machine, table: Value, place: Number) -> Value:
    domain = domain_of(m, table)
    return _key_at(m, domain, m.emit(Op.BELOW, place.raw, domain.count))


@native(primitives.copy_slots)
def copy_slots(m: Machine, table: Value, source: Any) -> Value:
    """Into a dict that has its keys already. The two may spell their values in different ways,
    but an empty slot is zeros in both."""
    slots: Any = table.attribute(m, "_values")
    words = words_of(m, table)
    m.context.use(field := memory.refreshed(m, source.pool, ITEMS))
    for place in m.counted(domain_of(m, table).count):
        if field.template:
            memory.replace(m, slots, ITEMS, place, source.at(m, place), _bit_at(m, words, place))
        else:
            memory.blank_item(m, slots, place)
    return NONE


@native(primitives.vacate)
def _vacate(m: Machine, slots: Value, place: Number) -> Value:
    memory.blank_item(m, m.spill(slots), place.raw)  # type: ignore[arg-type]
    return NONE


@native(primitives.unplanned)
def _unplanned(m: Machine) -> Value:
    raise Unplanned


# What the first translation tells `layouts`.


def _column(m: Machine, table: Value) -> object:
    """The pool of its keys, or the site of a list of them that is not in memory yet."""
    keys: Any = table.attribute(m, "_keys")
    held = keys.held(m) if isinstance(keys, List) else keys
    return held.site if isinstance(held, Items) else held.pool if isinstance(held, Stored) else None


@native(primitives.note_copy)
def _note_copy(m: Machine, table: Value, source: Value) -> Value:
    survey = m.context.survey
    if not m.context.layouts.domains:
        survey.made.add((m.creation_site(table.sole_type), _column(m, table)))
        if issubclass(table.sole_type, dict):
            survey.links.add((_column(m, table), _column(m, source)))
    return NONE


@native(primitives.note_loop)
def _note_loop(m: Machine, table: Value, by_key: Value = NONE) -> Value:
    if not m.context.layouts.domains:
        m.context.survey.looped.add(_column(m, table))
        if by_key.known(m):
            m.context.survey.looped_by_key.add(_column(m, table))
    return NONE


@native(primitives.constant_place, settles=False)
def _constant_place(m: Machine, keys: Value, key: Value) -> Value:
    """Of a key among some that never change, by one read of a table. None if there is no table."""
    if not isinstance(keys, Stored):
        return NONE
    m.context.use(field := memory.refreshed(m, keys.pool, ITEMS))
    residents, address = memory.used(m, keys.pool).residents, memory.address_of(m, keys)
    if not memory.is_constant(m, field) or not residents:
        return NONE
    listed = residents[address if isinstance(address, int) else 0]
    if not isinstance(address, int) and any(other != listed for other in residents):
        return NONE
    if not (found := m.context.once("places", lambda: _places_of(listed), listed)):
        return NONE
    try:
        inside, place = located(m, found[0], key)
    except Unplanned:
        return NONE
    return Number(selected(m, m.emit(Op.SELECT, inside, place, len(found[1]) - 1), found[1]))


def _places_of(keys: list[Any]) -> tuple[Domain, list[int]] | None:
    if not keys or not (domain := domain_around(keys)) or domain.count > MOST_PLACES:
        return None
    places = [-1] * (domain.count + 1)  # the last is for a key that is outside
    for place, key in enumerate(keys):
        places[domain.place_of(key)] = place
    return domain, places
