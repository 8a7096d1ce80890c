"""NumPy's reductions of arrays of bools, by shifts and counts of their bits."""

from __future__ import annotations

import math
from typing import Any

from outplay.compiler.front.kinds.arrays import Array, Flat, element
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.masks import (
    FOLLOWED,
    Bits,
    bits_of,
    new_mask,
    offsets_of,
    pattern,
    shifted,
)
from outplay.compiler.front.kinds.numbers import Number
from outplay.compiler.front.kinds.sequences import Tuple
from outplay.compiler.front.kinds.ufuncs import fresh, order_like, result_dtype
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.prelude import bulk
from outplay.compiler.front.values import Answer, Value
from outplay.compiler.ir import Int, Op, Var

_OF_TRUTHS = ("any", "all", "count_nonzero")
_OF_BOOLS = ("sum", "argmax", "argmin")


@native(bulk.reduced_by_bits)
def _reduced_by_bits(m: Machine, function: Value, array: Value, axis: Value) -> Answer:
    name = function.known(m)
    if not isinstance(array, Array):
        return NONE
    if name not in _OF_TRUTHS and (name not in _OF_BOOLS or array.dtype.kind != "b"):
        return NONE
    ndim, along = len(array.shape), axis.known(m)
    if axis is not NONE and not (type(along) is int and -ndim <= along < ndim):
        return NONE
    is_whole = axis is NONE or ndim == 1
    if name.startswith("arg"):
        bits = _in_order(m, array) if is_whole else None
    else:
        bits = bits_of(m, array)
    if not bits or len({*bits.places}) < len(bits.places):
        return NONE
    dtype = result_dtype(m, name, (array,))
    if not is_whole:
        return _along(m, name, array, bits, along % ndim, dtype)
    number = Number(_reduced(m, name, bits))
    return number if dtype.metadata else element(number, dtype)


def _reduced(m: Machine, name: str, bits: Bits) -> Int:
    word, full = bits.alone(m), pattern(bits.places)
    if name in ("any", "all"):
        return m.emit(Op.NE, word, 0) if name == "any" else m.emit(Op.EQ, word, full)
    if not name.startswith("arg"):
        return m.emit(Op.BIT_COUNT, word)
    word = m.emit(Op.XOR, word, full) if name == "argmin" else word
    word = m.emit(Op.MAX, word, 1)  # if all are alike, it is the first
    return m.emit(Op.SUB, m.emit(Op.BIT_LENGTH, m.emit(Op.AND, word, m.emit(Op.SUB, 0, word))), 1)


def _along(m: Machine, name: str, array: Array, bits: Bits, axis: int, dtype: Any) -> Answer:
    axes: list[Any] = array.axes()
    size, _ = axes.pop(axis)
    inner = math.prod(later for later, _ in axes[axis:])
    starts = [at for at in range(len(bits.places)) if at // inner % size == 0]
    lines = [bits.places[at : at + size * inner : inner] for at in starts]
    model: Any = array.view(m, 0, axes)
    shape, order = [size for size, _ in axes], order_like(m, [model], len(axes))
    if name not in ("any", "all"):
        counts = Tuple(tuple([Number(_reduced(m, name, Bits(bits.word, line))) for line in lines]))
        if name == "count_nonzero":  # which may give a plain int, but not along an axis
            dtype = result_dtype(m, "argmax", (array,))
        return fresh(m, dtype, shape, counts, order)
    ways = {(*sorted(place - min(line) for place in line),) for line in lines}
    if len(ways) > 1:
        return NONE
    # The whole word is reduced, so that every window of a board shares the work.
    words = [shifted(m, bits.word, distance) for distance in ways.pop()]
    word = m.fold(Op.OR if name == "any" else Op.AND, words[1:], words[0])
    return new_mask(m, Bits(word, (*map(min, lines),)), dtype, shape, order)


def _in_order(m: Machine, array: Array) -> Bits | None:
    """Each element's bit is its place, counted row by row."""
    if not (offsets := offsets_of(array)):
        return None
    places = (*range(len(offsets)),)
    if bits := bits_of(m, array):
        return Bits(bits.moved(m, places), places)
    if len(places) > FOLLOWED or array.dtype.kind not in "biuf":
        return None
    truths = [shifted(m, Flat(array).at(m, at).settled(m).truth(m), -at) for at in places]
    return Bits(m.fold(Op.OR, truths[1:], truths[0]), places)


@native(bulk.truths_of)
def _truths_of(m: Machine, array: Array) -> Value:
    bits = _in_order(m, array)
    return Number(bits.word) if bits and isinstance(bits.word, Var) else NONE
