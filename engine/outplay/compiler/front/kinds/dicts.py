"""What the prelude's dicts and sets need of the translator: hashing, lookup and change checks."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from outplay.compiler import contents
from outplay.compiler.contents import HASH_FACTOR, HASH_MASK, ITEMS
from outplay.compiler.floats import MOST_WHOLE, bits_of
from outplay.compiler.front import guesses, memory
from outplay.compiler.front.facts import Unplanned
from outplay.compiler.front.kinds import floats
from outplay.compiler.front.kinds.lists import List, few_items
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.numbers import Number, boolean
from outplay.compiler.front.kinds.objects import AnyObject, Fields, blank_object, new_container
from outplay.compiler.front.kinds.sequences import Sequence, Tuple, Vector
from outplay.compiler.front.kinds.texts import Member, Text, as_text
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.prelude import dicts, primitives
from outplay.compiler.front.shapes import Either, Stored
from outplay.compiler.front.templates import from_table, options_of, selected
from outplay.compiler.front.values import Answer, Call, Ref, Value
from outplay.compiler.ir import Fault, Int, Op, Refusal
from outplay.game.states import MISSING

SCANNED = 32  # a constant with more keys gets an index
_OF_A_LOOP = "_is_disturbed", "_watched"  # the fields of a `dicts.Loop`


def _folded(m: Machine, number: Int) -> Int:
    half = m.emit(Op.XOR, number, m.emit(Op.SHR, number, 32))
    return m.emit(Op.AND, m.emit(Op.XOR, half, m.emit(Op.SHR, half, 16)), HASH_MASK)


def hash_of(m: Machine, key: Value) -> Int | None:
    """As `contents.hash_of` gives it. None if that takes a loop, or raises."""
    if type(key) is Either:
        hashes = [hash_of(m, option) for option in key.options]
        return None if None in hashes else selected(m, key.which.raw, hashes)  # type: ignore[arg-type]
    if isinstance(key, Number | Tuple | Member) and not all(
        m.context.inherits(t, "__eq__") for t in key.types
    ):
        raise Refusal(f"{key} has its own __eq__, and is not compiled as a key")
    if isinstance(key, Number):
        return _folded(m, key.raw)
    if key.family == "text":
        text = as_text(m, key)
        known = text.known(m)
        return (
            m.emit(Op.TEXT_HASH, text.code.raw)
            if known is MISSING
            else contents.hash_of(known, m.context.texts)
        )
    if isinstance(key, Member):
        return key.place.raw if key.family else None
    if isinstance(key, floats.Float):
        fits = floats.test(m, "olt", floats.apply(m, "fabs", key.bits.raw), bits_of(MOST_WHOLE))
        return _folded(m, floats.truncated(m, m.emit(Op.SELECT, fits, key.bits.raw, 0)))
    if isinstance(key, Tuple):
        total: Int = len(key.items)
        for part in key.items:
            if (more := hash_of(m, part)) is None:
                return None
            mixed = m.emit(Op.ADD, m.emit(Op.MUL, total, HASH_FACTOR), more)
            total = m.emit(Op.AND, mixed, HASH_MASK)
        return total
    hashable = isinstance(key, AnyObject) and all(
        m.context.member(t, "__hash__") for t in key.types
    )
    return 0 if key is NONE or hashable else None


@native(primitives.hashed, settles=False)
def _hashed(m: Machine, _: Value, key: Value) -> Answer:
    if (found := hash_of(m, key)) is None and (found := hash_of(m, key := key.settled(m))) is None:
        if key.family is None and not isinstance(key, Sequence):
            raise key.refusal("is used as a key")
        m.require(key.types.isdisjoint({range, set}))  # Python can look these up
        m.expect(isinstance(key, Sequence) and key.base is tuple, TypeError)
        return Call(dicts.hash_items, (key,))
    return Number(found)


@native(primitives.need_comparable, settles=False)
def _need_comparable(m: Machine, keys: Sequence, key: Value) -> Value:
    """An object hashes as 0, so it would never meet a tuple, say, that its `__eq__` accepts."""
    held = keys.held(m) if isinstance(keys, List) else keys
    if isinstance(held, Vector):
        m.context.use(field := memory.refreshed(m, held.pool, ITEMS))
        others = [field.template or NONE]
    else:
        others = held.parts()
    options = [one for value in (key, *others) for one in options_of(value) if one is not NONE]
    plain = [one for one in options if not isinstance(one, AnyObject)]
    for one in options:
        if plain and isinstance(one, AnyObject) and not m.context.inherits(one.sole_type, "__eq__"):
            raise Refusal(f"{one} has its own __eq__, and is a key beside {plain[0]}; use one kind")
    return NONE


@native(primitives.find_hash)
def find_hash(m: Machine, hashes: Sequence, wanted: Number, after: Number) -> Number:
    """The first place after another that has this hash, or else the length."""
    size, start = hashes.size(m), m.emit(Op.ADD, after.raw, 1)
    if not isinstance(hashes, Vector) and (items := few_items(m, hashes)) is not None:
        found = size
        for place, item in reversed([*enumerate(items)]):
            is_equal = m.emit(Op.EQ, item.as_index(m), wanted.raw)
            is_it = m.emit(Op.AND, is_equal, m.emit(Op.LE, start, place))
            found = m.emit(Op.SELECT, is_it, place, found)
        return Number(found)
    assert isinstance(hashes, Vector)
    field = memory.refreshed(m, hashes.pool, ITEMS)
    m.context.use(field)
    pool, address = memory.used(m, hashes.pool), memory.address_of(m, hashes)
    if field.template is None:
        return Number(size)
    if memory.is_constant(m, field) and isinstance(address, int):
        known = pool.residents[address]
        if isinstance(wanted.raw, int) and isinstance(start, int):
            return Number([*known, wanted.raw].index(wanted.raw, start))
        if len(known) > SCANNED:
            first, following = m.context.once("index", lambda: _index(known), known)
            last = m.emit(Op.BELOW, m.emit(Op.MAX, after.raw, 0), len(known))
            onward = from_table(m, following, last)
            head = from_table(m, first, m.emit(Op.AND, wanted.raw, len(first) - 1))
            return Number(m.emit(Op.SELECT, m.emit(Op.LT, after.raw, 0), head, onward))
    index, *base = memory.place_in(m, pool, address, start)
    count = m.emit(Op.MAX, 0, m.emit(Op.SUB, size, start))
    distance = m.emit(Op.SCAN, index, count, wanted.raw, *base, cell=field.cells[0])
    return Number(m.emit(Op.ADD, start, distance))


def _index(hashes: list[int]) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Chains of the places whose hashes end alike: the first of each, and each one's next."""
    first = [len(hashes)] * min(4 << len(hashes).bit_length(), HASH_MASK + 1)
    following = [0] * len(hashes)
    for place in reversed(range(len(hashes))):
        bucket = hashes[place] & len(first) - 1
        following[place], first[bucket] = first[bucket], place
    return (*first,), (*following,)


def new_dict(m: Machine, pairs: list[tuple[Value, Value]]) -> Answer:
    keys = [key.known(m) for key, _ in pairs]
    for pair in pairs:
        guesses.note_entry(m, *pair)
    is_dense = m.frames[-1].is_users and m.creation_site(dict) in m.context.layouts.sites
    if is_dense or any(key is MISSING for key in keys) or len({*keys}) < len(keys):
        return Call(dicts.of_pairs, (Tuple(tuple([Tuple(pair) for pair in pairs])),))
    return of_known_keys(m, pairs)


def of_known_keys(m: Machine, pairs: list[tuple[Value, Value]]) -> Value:
    """They must all differ. The dict is not dense."""
    keys = [key.known(m) for key, _ in pairs]
    hashes: list[Value] = [Number(contents.hash_of(key, m.context.texts)) for key in keys]
    columns = {
        "_keys": [key for key, _ in pairs],
        "_hashes": hashes,
        "_values": [v for _, v in pairs],
    }
    return new_container(m, dict, columns)


def keywords_of(m: Machine, mapping: Value) -> dict[str, Value]:
    mapping = mapping.settled(m)
    columns: list[Any] = [
        mapping.attribute(m, n) for n in ("_keys", "_values") if mapping.types == {dict}
    ]
    if None in columns:
        raise Unplanned
    keys, values = [column.known_items(m) for column in columns] or (None, None)
    names = [key.known(m) if isinstance(key, Text) else MISSING for key in keys or ()]
    if keys is None or values is None or MISSING in names:
        raise Refusal("the keys that follow `**` must be known when the game is compiled")
    return dict(zip(names, values, strict=True))


@native(primitives.new, object.__new__, dict.__new__, list.__new__, set.__new__)
def _new(m: Machine, made: Any, /, *args: Value, **named: Value) -> Value:
    m.expect(isinstance(getattr(made, "constant", None), type), TypeError)
    return blank_object(m, made.constant)


# A dict, a set or a deque that changes under a loop. What Python does then depends on how its
# table lies in memory, so the game goes back to Python.


def _is_same_list(m: Machine, one: Value, other: Value) -> Int:
    one = one.settled(m) if isinstance(one, Ref) else one
    if isinstance(one, Ref) and isinstance(other, Ref):
        return int(one.address == other.address)
    if not isinstance(one, Stored) or not isinstance(other, Stored):
        return 0
    if memory.used(m, one.pool) is not memory.used(m, other.pool):
        return 0
    return m.emit(Op.EQ, memory.address_of(m, one), memory.address_of(m, other))


@native(primitives.disturb)
def _disturb(m: Machine, items: Value, *_: Value) -> Value:
    for address, held in m.heap.items():
        if type(held) is Fields and held.names == _OF_A_LOOP:
            before: Any = held.values[0]
            found = [_is_same_list(m, one, items) for one in options_of(held.values[1])]
            if any(same != 0 for same in found):
                flag = boolean(m.fold(Op.OR, found, before.raw))
                m.put(address, replace(held, values=(flag, held.values[1])))
    return NONE


@native(primitives.need_steady)
def _need_steady(m: Machine, holds: Number) -> Value:
    reason = "this changes a container in a loop over it; loop over a copy"
    m.require(holds.raw, Fault.RAISES, reason)
    return NONE
