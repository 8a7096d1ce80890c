"""Arrays of bools as the bits of one integer, so that `board == player` is a bitboard.

The bits are worked out at once, so later changes to the operands cannot show in them. An element's
bit need not be its place in the array: a slice, or a reduction along an axis, leaves its bits where
they were. A mask that is written to, or that must be in memory, becomes an ordinary array.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

from outplay.compiler import ir
from outplay.compiler.front.kinds import floats
from outplay.compiler.front.kinds.arrays import UFUNCS, Array, laid_out
from outplay.compiler.front.kinds.floats import Float
from outplay.compiler.front.kinds.lists import List
from outplay.compiler.front.kinds.numbers import OPERATORS, Number
from outplay.compiler.front.kinds.sequences import Constant, Vector, moved
from outplay.compiler.front.kinds.texts import Text
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.templates import from_table
from outplay.compiler.front.values import Part, Value, kind
from outplay.compiler.ir import Comparison, Int, Op, Var
from outplay.compiler.texts import SHORT

MOST_BITS = 128
FOLLOWED = 9  # an array of up to this many elements takes no memory, and needs no mask
_COMPARISONS = {UFUNCS[one.name]: one for one in OPERATORS.values() if one.op in ir.COMPARISONS}
LOGICAL = {"logical_and": Op.AND, "logical_or": Op.OR, "logical_xor": Op.XOR}
_OF_TRUTHS = LOGICAL | {"logical_not": Op.XOR}
_OF_BOOLS = {"bitwise_and": Op.AND, "bitwise_or": Op.OR, "bitwise_xor": Op.XOR, "invert": Op.XOR}
_OF_BOOLS |= {"multiply": Op.AND, "add": Op.OR, "not_equal": Op.XOR}


class Bits(NamedTuple):
    """The truths of an array's elements, row by row. The word's other bits mean nothing."""

    word: Int
    places: tuple[int, ...]

    def alone(self, m: Machine) -> Int:
        return m.emit(Op.AND, self.word, pattern(self.places))

    def moved(self, m: Machine, places: Iterable[int]) -> Int:
        """A word with each truth at its new place, and zeros between."""
        groups: dict[int, list[int]] = {}
        for old, new in zip(self.places, places, strict=True):
            groups.setdefault(old - new, []).append(new)
        parts = [
            m.emit(Op.AND, shifted(m, self.word, distance), pattern(group))
            for distance, group in groups.items()
        ]
        return m.fold(Op.OR, parts[1:], parts[0])


def pattern(places: Iterable[int]) -> int:
    return sum(1 << place for place in {*places})


def shifted(m: Machine, word: Int, down: int) -> Int:
    return m.emit(Op.SHR if down > 0 else Op.SHL, word, abs(down)) if down else word


@kind
class Packed(Value):
    """What a `Mask` has on the translator's heap."""

    site: Hashable
    places: tuple[int, ...]
    word: Part[Number]

    def key(self) -> object:
        return Packed, self.places


@kind
class Mask(List):
    """The memory of an array."""

    def packed(self, m: Machine) -> Packed | None:
        held = m.heap[self.address]
        return held if isinstance(held, Packed) else None

    def size(self, m: Machine) -> Int:
        return len(held.places) if (held := self.packed(m)) else super().size(m)

    def at(self, m: Machine, place: Int) -> Value:
        if not (held := self.packed(m)):
            return super().at(m, place)
        if isinstance(place, Var) and _is_in_order(held.places):
            bit = m.emit(Op.BELOW, place, len(held.places))
        else:
            bit = from_table(m, held.places, place)
        return Number(m.emit(Op.AND, m.emit(Op.SHR, held.word.raw, bit), 1))

    def put(self, m: Machine, place: Int, value: Value) -> None:
        self.spilt(m).put(m, place, value)

    def spilt(self, m: Machine, like: Value | None = None) -> Vector:
        if not (held := self.packed(m)):
            return super().spilt(m, like)
        items = tuple([self.at(m, place) for place in range(len(held.places))])
        return moved(m, held.site, self.types, items, like, self.address)


def _is_in_order(places: tuple[int, ...]) -> bool:
    return places == (*range(len(places)),)


def new_mask(m: Machine, bits: Bits, dtype: Any, shape: list[Int], order: list[int]) -> Array:
    storage = Mask(m.allocate(Number(0)), frozenset({dtype}))
    array = laid_out(m, dtype, storage, shape, order)
    pairs = sorted(zip(offsets_of(array) or (), bits.places, strict=True))
    places = tuple([place for _, place in pairs])
    m.put(storage.address, Packed((m.place(), None), places, Number(bits.word)))
    return array


def offsets_of(array: Array) -> list[int] | None:
    """From its first element to each, if those are known now and are not too many."""
    axes: list[Any] = array.axes()
    if any(isinstance(number, Var) for axis in axes for number in axis):
        return None
    if not 0 < math.prod(size for size, _ in axes) <= MOST_BITS:
        return None
    ways = ([place * stride for place in range(size)] for size, stride in axes)
    return [*map(sum, itertools.product(*ways))]


def bits_of(m: Machine, array: Array) -> Bits | None:
    """None unless they can be had for much less than a visit to each element."""
    if not (offsets := offsets_of(array)):
        return None
    first = array.offset.raw
    if isinstance(array.storage, Mask) and (held := array.storage.packed(m)):
        if isinstance(first, int):
            return Bits(held.word.raw, tuple([held.places[first + at] for at in offsets]))
        if not _is_in_order(held.places):
            return None
        lowest = min(offsets)
        down = m.emit(Op.BELOW, m.emit(Op.ADD, first, lowest), len(held.places))
        return Bits(m.emit(Op.SHR, held.word.raw, down), tuple([at - lowest for at in offsets]))
    return _compared(m, "not_equal", [array, Number(0)]) if array.dtype.kind in "biuf" else None


def computed(m: Machine, name: str, operands: list[Value]) -> Bits | None:
    """NumPy's function of each element, where that gives bools. The arrays are of one shape."""
    arrays = [one for one in operands if isinstance(one, Array)]
    are_bools = all(array.dtype.kind == "b" for array in arrays)
    op = _OF_TRUTHS.get(name) or (_OF_BOOLS.get(name) if are_bools else None)
    if not op or len(arrays) < len(operands):
        return _compared(m, name, operands) if name in _COMPARISONS else None
    found = [bits for array in arrays if (bits := bits_of(m, array))]
    distinct = [bits.places for bits in found if len({*bits.places}) == len(bits.places)]
    if len(found) < len(arrays) or not distinct:
        return None
    places = distinct[0]
    words = [bits.word if bits.places == places else bits.moved(m, places) for bits in found]
    return Bits(m.emit(op, *[*words, pattern(places)][:2]), places)


def _compared(m: Machine, name: str, operands: list[Value]) -> Bits | None:
    arrays = [one for one in operands if isinstance(one, Array)]
    offsets = offsets_of(arrays[0])
    if not offsets or len(offsets) <= FOLLOWED or offsets_of(arrays[-1]) != offsets:
        return None
    lowest, count = min(offsets), max(offsets) - min(offsets) + 1
    if count > MOST_BITS or not all(_is_in_memory(m, array) for array in arrays):
        return None
    places = tuple([at - lowest for at in offsets])
    lane = m.emit(Op.ADD, m.emit(Op.LANE, count), lowest)
    in_lanes: Any = tuple([isinstance(one, Array) for one in operands])
    sides = [
        one.view(m, m.emit(Op.ADD, one.offset.raw, lane), []) if isinstance(one, Array) else one
        for one in operands
    ]
    if not (found := _comparable(m, name, sides, in_lanes)):
        return None
    test, *numbers = found
    for number in itertools.compress(numbers, in_lanes):
        if not (isinstance(number, Var) and number.op is Op.LOAD):
            return None
    about = Comparison(test, pattern(places), in_lanes)
    return Bits(m.emit(Op.COMPARE_LANES, *numbers, about=about), places)


def _is_in_memory(m: Machine, array: Array) -> bool:
    held = array.storage.held(m) if isinstance(array.storage, List) else array.storage
    is_word = array.dtype.kind in "biuf" or (
        array.dtype.kind == "U" and array.dtype.itemsize <= 4 * SHORT
    )
    return is_word and isinstance(held, Vector | Constant)


def _comparable(
    m: Machine, name: str, sides: list[Value], in_lanes: tuple[bool, bool]
) -> tuple[str, Int, Int] | None:
    """A test, and the integers to give it, with nothing done to those that are in lanes."""
    operator, (left, right) = _COMPARISONS[name], sides
    if isinstance(left, Number) and isinstance(right, Number):
        return str(operator.op), left.raw, right.raw
    if isinstance(left, Text) and isinstance(right, Text) and operator.op in (Op.EQ, Op.NE):
        return str(operator.op), left.code.raw, right.code.raw
    if all(isinstance(side, Float) for side in itertools.compress(sides, in_lanes)):
        return floats.comparable(m, operator, left, right, in_lanes)
    return None
