"""Dicts and sets that never change, and whose keys are constants."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

from outplay.compiler.front.kinds.either import chosen
from outplay.compiler.front.kinds.literals import NONE, Text
from outplay.compiler.front.kinds.numbers import Number, boolean
from outplay.compiler.front.kinds.objects import Known
from outplay.compiler.front.kinds.sequences import Sequence, Tuple, from_table
from outplay.compiler.front.library import native
from outplay.compiler.front.values import STATE_ADVICE, Answer, Part, Value, kind
from outplay.compiler.ir import Int, Op, Refusal, Var
from outplay.compiler.schemas import Types

if TYPE_CHECKING:
    from outplay.compiler.front.machine import Machine

FEW_KEYS = 4  # so many are tried one by one
DENSE = 4096  # keys that lie among so many possible ones are looked up in one step


class Key(NamedTuple):
    """Two keys are equal if they have the same pattern and the same numbers."""

    pattern: object
    numbers: tuple[Int, ...]


def key_of(m: Machine, value: Value) -> Key:
    value = value.settled(m)
    if not value.types.isdisjoint((list, dict, set)):
        m.fail()
    if isinstance(value, Known) and value.family == "object":
        return Key(value.key(), ())
    if all(
        m.context.inherits(kind, name) for kind in value.types for name in ("__eq__", "__hash__")
    ):
        if isinstance(value, Number):
            return Key(int, (value.raw,))
        if value is NONE or isinstance(value, Text):
            return Key(value.key(), ())
        items = (
            value.known_items(m) if isinstance(value, Sequence) and value.base is tuple else None
        )
        if items is not None:
            keys = [key_of(m, item) for item in items]
            return Key(tuple(key.pattern for key in keys), sum((key.numbers for key in keys), ()))
    raise Refusal(f"{value} is not compiled as a key; use ints, or tuples of them of one length")


class Index:
    """The places of some constant keys."""

    def __init__(self, keys: list[Key]) -> None:
        self._places: dict[object, dict[Any, int]] = {}
        for place, key in enumerate(keys):
            self._places.setdefault(key.pattern, {})[key.numbers] = place

    def find(self, m: Machine, value: Value) -> Int:
        """The key's place plus one, or 0."""
        pattern, numbers = key_of(m, value)
        places = self._places.get(pattern, {})
        if not any(isinstance(number, Var) for number in numbers):
            return places.get(numbers, -1) + 1
        if len(places) > FEW_KEYS:
            return _search(m, numbers, places)
        found: Int = 0
        for known, place in places.items():
            matches = [m.emit(Op.EQ, *pair) for pair in zip(numbers, known, strict=True)]
            found = m.emit(Op.SELECT, _all(m, matches), place + 1, found)
        return found


def _all(m: Machine, conditions: list[Int]) -> Int:
    return m.fold(Op.AND, conditions[1:], conditions[0])


def _search(m: Machine, numbers: tuple[Int, ...], places: dict[Any, int]) -> Int:
    """Numbers each key within the box that holds them all, and looks that number up."""
    lows, highs = ([pick(column) for column in zip(*places, strict=True)] for pick in (min, max))
    total = math.prod(high - low + 1 for low, high in zip(lows, highs, strict=True))

    def coded(key: tuple[Int, ...]) -> Any:
        code: Int = 0
        for number, low, high in zip(key, lows, highs, strict=True):
            code = m.emit(Op.ADD, m.emit(Op.MUL, code, high - low + 1), m.emit(Op.SUB, number, low))
        return code

    above = [m.emit(Op.GE, *pair) for pair in zip(numbers, lows, strict=True)]
    inside = _all(m, above + [m.emit(Op.LE, *pair) for pair in zip(numbers, highs, strict=True)])
    code = m.emit(Op.BELOW, m.emit(Op.SELECT, inside, coded(numbers), 0), total)
    by_code = m.context.once(
        "codes", lambda: {coded(k): at + 1 for k, at in places.items()}, places
    )
    if total <= max(DENSE, 8 * len(places)):
        found = from_table(m, tuple(by_code.get(n, 0) for n in range(total)), code)
        return m.emit(Op.SELECT, inside, found, 0)
    codes = tuple(sorted(by_code))
    at: Int = 0
    for bit in reversed(range(len(codes).bit_length())):
        probe = m.emit(Op.MIN, m.emit(Op.ADD, at, 1 << bit), len(codes) - 1)
        at = m.emit(Op.SELECT, m.emit(Op.LE, from_table(m, codes, probe), code), probe, at)
    inside = m.emit(Op.AND, inside, m.emit(Op.EQ, from_table(m, codes, at), code))
    return m.emit(Op.SELECT, inside, from_table(m, tuple(map(by_code.__getitem__, codes)), at), 0)


@kind
class Set(Value):
    """It cannot be iterated, because its order is not specified."""

    keys: Part[Sequence]
    index: Index
    types: Types
    family = "set"

    def length(self, m: Machine) -> Answer:
        return self.keys.length(m)

    def truth(self, m: Machine) -> Int:
        return self.keys.truth(m)

    def contains(self, m: Machine, wanted: Value) -> Answer:
        return boolean(m.emit(Op.NE, self.index.find(m, wanted), 0))


@kind
class Dict(Set):
    values: Part[Sequence]
    family = "dict"

    def iterate(self, m: Machine) -> Answer:
        return self.keys.iterate(m)

    def item(self, m: Machine, index: Value) -> Answer:
        found = self.index.find(m, index)
        m.require(found)
        return self.value_at(m, found)

    def value_at(self, m: Machine, found: Int) -> Value:
        place = m.emit(Op.BELOW, m.emit(Op.MAX, m.emit(Op.SUB, found, 1), 0), self.values.size(m))
        return self.values.at(m, place)

    def pairs(self, m: Machine) -> list[tuple[Value, Value]]:
        keys, values = self.keys.known_items(m), self.values.known_items(m)
        if keys is None or values is None:
            raise Refusal("this dict is too large to be unpacked")
        return [*zip(keys, values, strict=True)]

    def keywords(self, m: Machine) -> dict[str, Value]:
        named = {key.constant: value for key, value in self.pairs(m) if isinstance(key, Text)}
        m.require(len(named) == self.keys.size(m))
        return named


@kind
class DictView(Value):
    mapping: Part[Dict]
    types: Types

    def _items(self) -> Sequence:
        if self.types == _KEYS or self.types == _VALUES:
            return self.mapping.keys if self.types == _KEYS else self.mapping.values
        return Pairs(self.mapping.keys, self.mapping.values)

    def length(self, m: Machine) -> Answer:
        return self.mapping.length(m)

    def truth(self, m: Machine) -> Int:
        return self.mapping.truth(m)

    def iterate(self, m: Machine) -> Answer:
        return self._items().iterate(m)

    def contains(self, m: Machine, wanted: Value) -> Answer:
        if self.types == _ITEMS:
            return super().contains(m, wanted)
        return (self.mapping if self.types == _KEYS else self.mapping.values).contains(m, wanted)


@kind
class Pairs(Sequence):
    keys: Part[Sequence]
    values: Part[Sequence]
    types = frozenset({tuple})

    def size(self, m: Machine) -> Int:
        return self.keys.size(m)

    def at(self, m: Machine, place: Int) -> Value:
        return Tuple((self.keys.at(m, place), self.values.at(m, place)))

    def unrolls(self, m: Machine, is_small: bool) -> bool:
        return self.keys.unrolls(m, is_small) or self.values.unrolls(m, is_small)


DICT: Types = frozenset({dict})
_VIEWS: tuple[Any, ...] = dict.keys, dict.values, dict.items
_KEYS, _VALUES, _ITEMS = (frozenset({type(view({}))}) for view in _VIEWS)


def constant_collection(m: Machine, collection: Any) -> Set:
    def make() -> Set:
        keys, index = m.wrap((*collection,)), Index([key_of(m, m.wrap(k)) for k in collection])
        assert isinstance(keys, Sequence)
        if type(collection) is not dict:
            return Set(keys, index, frozenset({type(collection)}))
        values = m.wrap((*collection.values(),))
        assert isinstance(values, Sequence)
        return Dict(keys, index, DICT, values)

    return m.context.once("collection", make, collection)


def new_dict(m: Machine, pairs: list[tuple[Value, Value]]) -> Dict:
    entries: dict[Key, tuple[Value, Value]] = {}
    for given, value in pairs:
        key = key_of(m, given)
        if any(isinstance(number, Var) for number in key.numbers):
            raise Refusal(f"this makes a dict whose keys are not constants; {STATE_ADVICE}")
        entries[key] = entries.get(key, (given,))[0], value
    index = m.context.once((Index, *entries), lambda: Index([*entries]))
    keys, values = (Tuple(tuple(entry[side] for entry in entries.values())) for side in (0, 1))
    return Dict(keys, index, DICT, values)


@native(dict.get, settles=False)
def _get(m: Machine, mapping: Dict, key: Value, default: Value = NONE, /) -> Answer:
    found = mapping.index.find(m, key)
    if found == 0:
        return default
    return chosen(m, m.emit(Op.NE, found, 0), (default, mapping.value_at(m, found)))


@native(dict.keys)
def _keys(m: Machine, mapping: Dict, /) -> Value:
    return DictView(mapping, _KEYS)


@native(dict.values)
def _values(m: Machine, mapping: Dict, /) -> Value:
    return DictView(mapping, _VALUES)


@native(dict.items)
def _items(m: Machine, mapping: Dict, /) -> Value:
    return DictView(mapping, _ITEMS)
