"""NumPy's arrays of integers and bools.

An array is what it is in NumPy: a shape, and strides through memory that other arrays may share.
So a slice sees every later change, and can make one.
"""

from __future__ import annotations

import operator as operators
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from outplay.compiler.front.kinds import numbers
from outplay.compiler.front.kinds.iterators import Iterator, cursor
from outplay.compiler.front.kinds.lists import IN_REGISTERS, Items, List, new_list
from outplay.compiler.front.kinds.numbers import Number, numpy_result, sample
from outplay.compiler.front.kinds.sequences import LIST, Sequence, Slice, Tuple
from outplay.compiler.front.library import native
from outplay.compiler.front.prelude import arrays as prelude
from outplay.compiler.front.prelude import primitives
from outplay.compiler.front.values import Answer, Call, Operator, Part, Parts, Value, kind
from outplay.compiler.ir import Fault, Int, Op, Refusal

if TYPE_CHECKING:
    from outplay.compiler.front.machine import Machine

_SHAPES_DIFFER = "arrays of different shapes are combined; loop over their elements"


@kind
class Array(Sequence):
    dtype: type
    storage: Part[Sequence]
    offset: Part[Number]
    shape: Parts[Number]
    strides: Parts[Number]
    family = None  # `==` gives another array

    def __post_init__(self) -> None:
        self.types = frozenset({sys.modules["numpy"].ndarray})

    def __str__(self) -> str:
        return "an array"

    def sample(self) -> Any:
        return sys.modules["numpy"].ones(1, self.dtype)

    def count(self, m: Machine) -> Int:
        return _product(m, self.shape)

    def _view(self, m: Machine, offset: Int, axes: list[tuple[Number, Number]]) -> Value:
        """With no axis left, it is an element."""
        if not axes:
            return Number(self.storage.at(m, offset).as_index(m), frozenset({self.dtype}))
        return Array(self.dtype, self.storage, Number(offset), *zip(*axes, strict=True))

    def _axes(self) -> list[tuple[Number, Number]]:
        return [*zip(self.shape, self.strides, strict=True)]

    def _indexed(self, m: Machine, index: Value) -> tuple[Int, list[tuple[Number, Number]]]:
        is_tuple = isinstance(index, Sequence) and index.base is tuple
        indices = index.known_items(m) if isinstance(index, Sequence) and is_tuple else [index]
        if indices is None:
            raise Refusal("the length of this index must be known when the game is compiled")
        m.require(len(indices) <= len(self.shape))
        offset, kept = self.offset.raw, []
        for given, (size, stride) in zip(indices, self._axes(), strict=False):
            part = given.settled(m)
            if isinstance(part, Slice):
                places = part.places(m, size.raw)
                place = places.start.raw
                kept.append(
                    (Number(places.size(m)), Number(_times(m, stride.raw, places.step.raw)))
                )
            elif isinstance(part, Number) and bool not in part.types:
                place = self.checked(m, part, size.raw)
            else:
                raise Refusal(f"an array is indexed by {part}; use ints and slices")
            offset = _plus(m, offset, _times(m, place, stride.raw))
        return offset, kept + self._axes()[len(indices) :]

    def size(self, m: Machine) -> Int:
        return self.shape[0].raw

    def at(self, m: Machine, place: Int) -> Value:
        offset = _plus(m, self.offset.raw, _times(m, place, self.strides[0].raw))
        return self._view(m, offset, self._axes()[1:])

    def is_fixed(self, m: Machine) -> bool:
        return True

    def attribute(self, m: Machine, name: str) -> Answer | None:
        match name:
            case "shape":
                return Tuple(self.shape)
            case "size":
                return Number(self.count(m))
            case "ndim":
                return Number(len(self.shape))
            case "T":
                return self._view(m, self.offset.raw, self._axes()[::-1])
            case "flat":
                return FlatIterator(m.allocate(cursor(m, Flat(self))))
        return None

    def item(self, m: Machine, index: Value) -> Answer:
        return self._view(m, *self._indexed(m, index))

    def set_item(self, m: Machine, index: Value, value: Value) -> Call | None:
        offset, axes = self._indexed(m, index)
        value = value.settled(m)
        if not axes:
            self.storage.put(m, offset, Number(numbers.cast(m, value, self.dtype)))
            return None
        part = self._view(m, offset, axes)
        assert isinstance(part, Array)
        if isinstance(value, Sequence) and not isinstance(value, Array) and len(axes) == 1:
            m.require(
                m.emit(Op.EQ, value.size(m), part.size(m)), Fault.NEEDS_PYTHON, _SHAPES_DIFFER
            )
            return Call(prelude.overwrite, (part, value))
        return Call(prelude.overwrite, (part, _stretched(m, _operand(m, value), part.shape)))

    def delete_item(self, m: Machine, index: Value) -> Call:
        m.fail()

    def truth(self, m: Machine) -> Int:
        raise Refusal("an array is used as a condition; use .any() or .all()")

    def contains(self, m: Machine, wanted: Value) -> Answer:
        return Call(prelude.contains, (self, wanted))

    def unary(self, m: Machine, name: str) -> Answer:
        dtype = numpy_result(getattr(operators, f"__{name}__"), self.sample())
        return _fresh(m, dtype, self.shape, Mapped(name, dtype, Flat(self)))

    def operate(self, m: Machine, operator: Operator, right: Value) -> Answer:
        return _elementwise(m, operator, self, _operand(m, right))

    def reflect(self, m: Machine, operator: Operator, left: Value) -> Answer:
        return _elementwise(m, operator, _operand(m, left), self)

    def operate_in_place(self, m: Machine, operator: Operator, right: Value) -> Answer:
        other = _operand(m, right)
        _result_type(f"i{operator.name}", self, other)
        dtype, stretched = (
            _result_type(operator.name, self, other),
            _stretched(m, other, self.shape),
        )
        return Call(prelude.overwrite, (self, Combined(operator, dtype, Flat(self), stretched)))


def laid_out(
    m: Machine, dtype: type, storage: Sequence, shape: Iterable[Int], offset: Int = 0
) -> Array:
    """An array whose elements lie row by row."""
    sizes, strides = [*shape], [Number(1)]
    for size in sizes[:0:-1]:
        strides.insert(0, Number(_times(m, strides[0].raw, size)))
    return Array(dtype, storage, Number(offset), (*map(Number, sizes),), tuple(strides))


def _plus(m: Machine, a: Int, b: Int) -> Int:
    return b if a == 0 else a if b == 0 else m.emit(Op.ADD, a, b)


def _times(m: Machine, a: Int, b: Int) -> Int:
    return b if a == 1 or b == 0 else a if b == 1 or a == 0 else m.emit(Op.MUL, a, b)


def _product(m: Machine, sizes: Iterable[Number]) -> Int:
    product: Int = 1
    for size in sizes:
        product = _times(m, product, size.raw)
    return product


# An array's elements, and those of an array that is about to be made


@kind
class Flat(Sequence):
    array: Part[Array]
    types = LIST

    def size(self, m: Machine) -> Int:
        return self.array.count(m)

    def _offset(self, m: Machine, place: Int) -> Int:
        axes = [(size.raw, stride.raw) for size, stride in self.array._axes()]
        offset = self.array.offset.raw
        while len(axes) > 1:
            size, stride = axes.pop()
            outer, apart = axes[-1]
            if apart == _times(m, size, stride):  # the two axes run on as one
                axes[-1] = _times(m, outer, size), stride
            else:
                size = m.emit(Op.MAX, size, 1)
                offset = _plus(m, offset, _times(m, m.emit(Op.MOD, place, size), stride))
                place = m.emit(Op.FLOORDIV, place, size)
        return _plus(m, offset, _times(m, place, axes[0][1]))

    def at(self, m: Machine, place: Int) -> Value:
        return self.array._view(m, self._offset(m, place), [])

    def put(self, m: Machine, place: Int, value: Value) -> None:
        raw = numbers.cast(m, value.settled(m), self.array.dtype)
        self.array.storage.put(m, self._offset(m, place), Number(raw))

    def unrolls(self, m: Machine, is_small: bool) -> bool:
        storage = self.array.storage
        return is_small or (isinstance(storage, List) and isinstance(storage.held(m), Items))


@kind
class FlatIterator(Iterator):
    """`array.flat`, which can also be indexed."""

    def item(self, m: Machine, index: Value) -> Answer:
        held: Any = m.heap[self.address]
        is_fresh = hasattr(held, "place") and held.place.raw == 0 and not (held.unrolled or [0])[0]
        if not is_fresh or not isinstance(index, Number) or bool in index.types:
            raise Refusal("this use of .flat is not compiled; use .flatten()")
        found: Answer = held.source.item(m, index)
        return found


@kind
class Mapped(Sequence):
    name: str
    dtype: type
    source: Part[Sequence]
    types = LIST

    def size(self, m: Machine) -> Int:
        return self.source.size(m)

    def at(self, m: Machine, place: Int) -> Value:
        raw = numbers.as_number(self.source.at(m, place)).raw
        return numbers.unary(m, self.name, raw, frozenset({self.dtype}))


@kind
class Combined(Sequence):
    operator: Operator
    dtype: type
    left: Part[Sequence]
    right: Part[Sequence]
    types = LIST

    def size(self, m: Machine) -> Int:
        return self.left.size(m)

    def at(self, m: Machine, place: Int) -> Value:
        left, right = (numbers.as_number(side.at(m, place)) for side in (self.left, self.right))
        found = numbers.binary(m, self.operator, left, right, frozenset({self.dtype}))
        if isinstance(found, Call):
            raise Refusal("this power of an array is not compiled; loop over its elements")
        return found


@kind
class Repeated(Sequence):
    number: Part[Number]
    count: Part[Number]
    types = LIST

    def size(self, m: Machine) -> Int:
        return self.count.raw

    def at(self, m: Machine, place: Int) -> Value:
        return self.number


def _fresh(m: Machine, dtype: type, shape: tuple[Number, ...], elements: Sequence) -> Answer:
    """A new array. A small one is kept in registers."""
    items = elements.known_items(m, IN_REGISTERS)
    storage = new_list(m, [Number(numbers.cast(m, x, dtype)) for x in items or ()], items is None)
    array = laid_out(m, dtype, storage, (size.raw for size in shape))
    return Call(prelude.fill, (storage, elements, array)) if items is None else array


def _operand(m: Machine, value: Value) -> Array | Number:
    """The value as NumPy takes it. A list or a tuple becomes an array."""
    if isinstance(value, Array | Number):
        return value
    shape, level = [], [value]
    while level and all(isinstance(row, Sequence) for row in level):
        rows = [row.known_items(m) if isinstance(row, Sequence) else None for row in level]
        lengths = {None if row is None else len(row) for row in rows}
        if len(lengths) > 1 or None in lengths:
            break
        shape.append(lengths.pop() or 0)
        level = [item for row in rows for item in row or ()]
    if not level or not all(isinstance(x, Number) and len(x.types) == 1 for x in level):
        raise Refusal(f"NumPy is given {value} that is not compiled; loop over its items")
    samples = [sample(kind) for kind in {kind for item in level for kind in item.types}]
    dtype = numpy_result(sys.modules["numpy"].array, samples)
    raws = [numbers.fitted(m, numbers.as_number(x).raw, frozenset({dtype})) for x in level]
    return laid_out(m, dtype, Tuple((*map(Number, raws),)), shape)


def _result_type(name: str, left: Array | Number, right: Array | Number) -> type:
    function = getattr(operators, f"__{name}__")
    lefts, rights = (
        [side.sample()] if isinstance(side, Array) else [*map(sample, side.types)]
        for side in (left, right)
    )
    found = {numpy_result(function, a, b) for a in lefts for b in rights}
    if len(found) > 1:
        raise Refusal(
            "this array's type depends on a number's, which varies; convert it with int()"
        )
    return found.pop()


def _stretched(m: Machine, value: Array | Number, shape: tuple[Number, ...]) -> Sequence:
    """The elements of an operand, once it has been broadcast to a shape."""
    if isinstance(value, Number):
        return Repeated(value, Number(_product(m, shape)))
    extra = len(shape) - len(value.shape)
    m.require(extra >= 0, Fault.NEEDS_PYTHON, _SHAPES_DIFFER)
    strides = [Number(0)] * extra
    for wanted, (size, stride) in zip(shape[extra:], value._axes(), strict=True):
        if size.raw != 1:
            m.require(m.emit(Op.EQ, size.raw, wanted.raw), Fault.NEEDS_PYTHON, _SHAPES_DIFFER)
        strides.append(Number(0) if size.raw == 1 else stride)
    return Flat(Array(value.dtype, value.storage, value.offset, shape, tuple(strides)))


def _elementwise(
    m: Machine, operator: Operator, left: Array | Number, right: Array | Number
) -> Answer:
    shapes = [side.shape if isinstance(side, Array) else () for side in (left, right)]
    short, long = sorted(shapes, key=len)
    extra = len(long) - len(short)
    shape = (
        *long[:extra],
        *(b if a.raw == 1 else a for a, b in zip(long[extra:], short, strict=True)),
    )
    dtype = _result_type(operator.name, left, right)
    sides = (_stretched(m, side, shape) for side in (left, right))
    return _fresh(m, dtype, shape, Combined(operator, dtype, *sides))


# Built-ins


def _array(m: Machine, value: Value) -> Array:
    array = _operand(m, value)
    if not isinstance(array, Array):
        return laid_out(m, _only_dtype(array), Tuple((Number(array.raw),)), [1])
    return array


def _only_dtype(number: Number) -> type:
    if len(number.types) > 1 or not number.is_numpy():
        raise Refusal(f"NumPy is given {number} where it is compiled only for an array")
    return next(iter(number.types))


@native(primitives.flat)
def _flat(m: Machine, value: Value) -> Value:
    return Flat(_array(m, value))


@native(primitives.as_result)
def _as_result(m: Machine, number: Number, name: Any, elements: Flat) -> Value:
    function = getattr(sys.modules["numpy"], name.constant)
    types = frozenset({numpy_result(function, elements.array.sample())})
    return Number(numbers.fitted(m, number.raw, types), types)


@native("numpy.ndarray.copy")
def _copy(m: Machine, array: Array, /) -> Answer:
    return _fresh(m, array.dtype, array.shape, Flat(array))


@native("numpy.ndarray.flatten")
def _flatten(m: Machine, array: Array, /) -> Answer:
    return _fresh(m, array.dtype, (Number(array.count(m)),), Flat(array))
