"""NumPy's arrays.

An array is what it is in NumPy: a shape, and strides through memory that other arrays may share.
So a slice sees every later change, and can make one.
"""

from __future__ import annotations

import itertools
import sys
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from outplay.compiler.front import memory
from outplay.compiler.front.kinds import floats
from outplay.compiler.front.kinds.floats import Float
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.numbers import INT, Number, boolean, fitted, is_numpy_bool
from outplay.compiler.front.kinds.objects import Class, Known
from outplay.compiler.front.kinds.sequences import LIST, Selection, Sequence, Slice, Tuple
from outplay.compiler.front.kinds.texts import Text, text
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.prelude import arrays as prelude
from outplay.compiler.front.prelude import primitives, reductions
from outplay.compiler.front.shapes import Fixed, Stored
from outplay.compiler.front.values import (
    Answer,
    Call,
    Composite,
    Operator,
    Part,
    Parts,
    Ref,
    Value,
    kind,
)
from outplay.compiler.front.windows import difference, stays_inside
from outplay.compiler.ir import Fault, Int, Op, Refusal, Var
from outplay.game.states import MISSING

Size = Any  # a `Fixed` or a `Number`

UFUNCS = {
    **{"add": "add", "sub": "subtract", "mul": "multiply", "truediv": "true_divide"},
    **{"floordiv": "floor_divide", "mod": "remainder", "pow": "power", "and": "bitwise_and"},
    **{"or": "bitwise_or", "xor": "bitwise_xor", "lshift": "left_shift", "rshift": "right_shift"},
    **{"eq": "equal", "ne": "not_equal", "lt": "less", "le": "less_equal", "gt": "greater"},
    **{"ge": "greater_equal", "neg": "negative", "pos": "positive", "abs": "absolute"},
    "invert": "invert",
}


def sized(raw: Int) -> Size:
    return Fixed(raw) if isinstance(raw, int) else Number(raw)


@kind
class Dtype(Value):
    dtype: Any
    family = "dtype"
    has_true_type = True

    def __post_init__(self) -> None:
        self.types = frozenset({object})

    def attribute(self, m: Machine, name: str) -> Answer | None:
        return m.wrap(getattr(self.dtype, name)) if name in ("kind", "type") else None

    def is_identical(self, m: Machine, other: Value) -> Int:
        return int(isinstance(other, Dtype) and other.dtype == self.dtype)

    def operate(self, m: Machine, operator: Operator, right: Value) -> Answer | None:
        other = right.constant if isinstance(right, Class) else right.known(m)
        other = right.dtype if isinstance(right, Dtype) else other
        if other is MISSING or operator.op not in (Op.EQ, Op.NE):
            raise Refusal(f"`{operator.symbol}` of a dtype and {right} is not compiled")
        return boolean(int((self.dtype == other) == (operator.op is Op.EQ)))

    def reflect(self, m: Machine, operator: Operator, left: Value) -> Answer | None:
        return self.operate(m, operator, left)


def element(value: Value, dtype: Any) -> Value:
    """What an array keeps, as the scalar that NumPy gives for it."""
    if isinstance(value, Number) and dtype.kind in "biu":
        return Number(value.raw, frozenset({dtype.type}))
    return (
        Float(value.bits, frozenset({dtype.type}))
        if isinstance(value, Float) and dtype.kind == "f"
        else value
    )


def cast(m: Machine, value: Value, dtype: Any) -> Value:
    """What an array of this type keeps for a value: a plain int, float or str."""
    if dtype.kind == "O":
        return value
    value = value.settled(m)
    if dtype.kind == "U" and isinstance(value, Text):
        most = dtype.itemsize // 4
        if isinstance(known := value.known(m), str):
            return m.wrap(known[:most])
        return text(m.emit(Op.TEXT_PART, value.code.raw, 0, m.emit(Op.MIN, value.size(m), most)))
    if not isinstance(value, Number | Float) or dtype.kind == "U":
        raise Refusal(f"{value} is put into an array of {dtype}, which is not compiled")
    types = frozenset({dtype.type})
    if dtype.kind == "f":
        return floats.real(floats.rounded_for(m, floats.as_bits(m, value), types))
    if dtype.kind == "b":
        is_bool = all(kind is bool or is_numpy_bool(kind) for kind in value.types)
        return Number(value.raw if is_bool and isinstance(value, Number) else value.truth(m))
    raw = value.raw if isinstance(value, Number) else floats.truncated(m, value.bits.raw)
    return Number(raw if value.types == types else fitted(m, raw, types), INT)


@kind
class Array(Composite, Sequence):
    dtype: Any
    storage: Part[Sequence]
    offset: Part[Size]
    shape: Parts[Size]
    strides: Parts[Size]
    is_writeable: Part[Size] = Fixed(1)
    family = None  # `==` gives another array

    def __post_init__(self) -> None:
        self.types = frozenset({sys.modules["numpy"].ndarray})

    def __str__(self) -> str:
        return "an array"

    def count(self, m: Machine) -> Int:
        return m.fold(Op.MUL, (size.raw for size in self.shape), 1)

    def view(self, m: Machine, offset: Int, axes: list[tuple[Int, Int]]) -> Value:
        """With no axis left, it is an element."""
        if not axes:
            return element(self.storage.at(m, offset), self.dtype)
        shape, strides = (tuple(map(sized, column)) for column in zip(*axes, strict=True))
        return Array(self.dtype, self.storage, sized(offset), shape, strides, self.is_writeable)

    def axes(self) -> list[tuple[Int, Int]]:
        pairs = zip(self.shape, self.strides, strict=True)
        return [(size.raw, stride.raw) for size, stride in pairs]

    def _indices(self, m: Machine, index: Value) -> list[Value] | None:
        """None if the index picks elements by arrays or lists."""
        given: Any = [index]
        if (
            isinstance(index, Sequence)
            and index.base is tuple
            and (given := index.known_items(m)) is None
        ):
            m.require(
                m.emit(Op.EQ, index.size(m), len(self.shape)),
                Fault.NEEDS_PYTHON,
                "this index varies in length",
            )
            given = [index.at(m, place) for place in range(len(self.shape))]
        parts = [part.settled(m) for part in given]
        return (
            None
            if any(isinstance(p, Sequence) and not isinstance(p, Text) for p in parts)
            else parts
        )

    def indexed(self, m: Machine, parts: list[Value]) -> tuple[Int, list[tuple[Int, Int]]]:
        offset, axes = self.offset.raw, self.axes()
        kept: list[tuple[Int, Int]] = []
        m.expect(sum(isinstance(p, Known) and p.constant is ... for p in parts) < 2, IndexError)
        for number, part in enumerate(parts):
            if part is NONE:
                kept.append((1, 0))
                continue
            if isinstance(part, Known) and part.constant is ...:
                whole = len(axes) - sum(later is not NONE for later in parts[number + 1 :])
                kept, axes = kept + axes[:whole], axes[whole:]
                continue
            m.expect(len(axes), IndexError)
            size, stride = axes.pop(0)
            if isinstance(part, Slice):
                place, count, step = _sliced(m, part, size)
                kept.append((count, m.emit(Op.MUL, stride, step)))
            elif isinstance(part, Number) and bool not in part.types:
                place = self.checked(m, part, size)
            else:
                m.context.need_exact_types()
                raise Refusal(f"an array is indexed by {part}, which is not compiled")
            offset = m.emit(Op.ADD, offset, m.emit(Op.MUL, place, stride))
        return offset, kept + axes

    def size(self, m: Machine) -> Int:
        return self.shape[0].raw  # type: ignore[no-any-return]

    def at(self, m: Machine, place: Int) -> Value:
        offset = m.emit(Op.ADD, self.offset.raw, m.emit(Op.MUL, place, self.strides[0].raw))
        return self.view(m, offset, self.axes()[1:])

    def is_fixed(self, m: Machine) -> bool:
        return True

    def attribute(self, m: Machine, name: str) -> Answer | None:
        match name:
            case "shape":
                return Tuple(tuple([Number(size.raw) for size in self.shape]))
            case "size":
                return Number(self.count(m))
            case "ndim":
                return Number(len(self.shape))
            case "dtype":
                return Dtype(self.dtype)
            case "T":
                return self.view(m, self.offset.raw, self.axes()[::-1])
            case "flat":
                return Flat(self)
        return None

    def item(self, m: Machine, index: Value) -> Answer:
        parts = self._indices(m, index)
        return (
            Call(prelude.take, (self, index))
            if parts is None
            else self.view(m, *self.indexed(m, parts))
        )

    def set_item(self, m: Machine, index: Value, value: Value) -> Call | None:
        if (parts := self._indices(m, index)) is None:
            return Call(prelude.put, (self, index, value))
        offset, axes = self.indexed(m, parts)
        if axes:
            return Call(prelude.overwrite, (self.view(m, offset, axes), value))
        self.write(m, offset, value)
        return None

    def write(self, m: Machine, offset: Int, value: Value) -> None:
        m.expect(self.is_writeable.raw, ValueError)
        self.storage.put(m, offset, cast(m, value, self.dtype))

    def delete_item(self, m: Machine, index: Value) -> Call:
        m.throw(ValueError)

    def truth(self, m: Machine) -> Int:
        reason = "an array is used as a condition; use .any() or .all()"
        m.require(m.emit(Op.EQ, self.count(m), 1), Fault.RAISES, reason)
        return Flat(self).at(m, 0).settled(m).truth(m)

    def contains(self, m: Machine, wanted: Value) -> Answer:
        return Call(reductions.contains, (self, wanted))

    def unary(self, m: Machine, name: str) -> Answer:
        return Call(primitives.elementwise, (m.wrap(UFUNCS[name]), self))

    def operate(self, m: Machine, operator: Operator, right: Value) -> Answer:
        return combined(m, operator, self, right)

    def reflect(self, m: Machine, operator: Operator, left: Value) -> Answer:
        return combined(m, operator, left, self)

    def operate_in_place(self, m: Machine, operator: Operator, right: Value) -> Answer | None:
        if operator.name == "matmul":
            raise Refusal("`@=` is not compiled; use `@`")
        ufunc = m.wrap(UFUNCS[operator.name])
        return Call(reductions.apply_in_place, (ufunc, self, right), instead=self)


def _sliced(m: Machine, part: Slice, size: Int) -> tuple[Int, Int, Int]:
    """The start, the count and the step. A window that stays inside has a count that is known."""
    start, stop = part.start, part.stop
    if isinstance(start, Number) and isinstance(stop, Number) and part.step is NONE:
        first, last = start.as_index(m), stop.as_index(m)
        count = difference(last, first)
        if isinstance(first, Var) and count and count > 0 and stays_inside(m, first, last, size):
            return first, count, 1
    places = part.places(m, size)
    return places.start.raw, places.size(m), places.step.raw


def combined(m: Machine, operator: Operator, left: Value, right: Value) -> Call:
    if operator.name == "matmul":
        return Call(reductions.matmul, (left, right))
    is_ready = all(isinstance(side, Array | Number | Float | Text) for side in (left, right))
    is_ready &= operator.name != "pow"  # whose floats need a check
    return Call(
        primitives.elementwise if is_ready else reductions.apply,
        (m.wrap(UFUNCS[operator.name]), left, right),
    )


def laid_out(
    m: Machine, dtype: Any, storage: Sequence, shape: Iterable[Int], order: Iterable[int] = ()
) -> Array:
    """An array with no gaps. `order` has its axes, outermost first; by default it is row by row."""
    sizes = [*shape]
    axes, strides = [*order] or [*range(len(sizes))], list[Int]([1] * len(sizes))
    for inner, outer in itertools.pairwise(reversed(axes)):
        strides[outer] = m.emit(Op.MUL, strides[inner], sizes[inner])
    return Array(dtype, storage, Fixed(0), (*map(sized, sizes),), (*map(sized, strides),))


@kind
class Flat(Composite, Sequence):
    """An array's elements, row by row."""

    array: Part[Array]
    types = LIST
    has_true_type = False

    def option(self, exact: bool) -> object:
        return Flat, self.array.option(exact)

    def size(self, m: Machine) -> Int:
        return self.array.count(m)

    def _offset(self, m: Machine, place: Int) -> Int:
        axes, offset = self.array.axes(), self.array.offset.raw
        while len(axes) > 1:
            size, stride = axes.pop()
            outer, apart = axes[-1]
            if apart == m.emit(Op.MUL, size, stride):  # the two axes run on as one
                axes[-1] = m.emit(Op.MUL, outer, size), stride
            else:
                size = m.emit(Op.MAX, size, 1)
                offset = m.emit(Op.ADD, offset, m.emit(Op.MUL, m.emit(Op.MOD, place, size), stride))
                place = m.emit(Op.FLOORDIV, place, size)
        return m.emit(Op.ADD, offset, m.emit(Op.MUL, place, axes[0][1]))

    def at(self, m: Machine, place: Int) -> Value:
        return self.array.view(m, self._offset(m, place), [])

    def item(self, m: Machine, index: Value) -> Answer:
        if not isinstance(index, Slice):
            return super().item(m, index)
        chosen = Selection(self, index.places(m, self.size(m)))
        shape = Tuple((Number(chosen.size(m)),))
        return Call(primitives.new_array, (chosen, shape, Dtype(self.array.dtype)))

    def set_item(self, m: Machine, index: Value, value: Value) -> Call | None:
        if isinstance(index, Slice):
            raise Refusal("assigning to a slice of .flat is not compiled; use a loop")
        return super().set_item(m, index, value)

    def put(self, m: Machine, place: Int, value: Value) -> None:
        self.array.write(m, self._offset(m, place), value)

    def is_fixed(self, m: Machine) -> bool:
        return True

    def operate(self, m: Machine, operator: Operator, right: Value) -> Answer | None:
        raise Refusal("an operator on .flat is not compiled; use .flatten()")


@native(primitives.is_array)
def _is_array(m: Machine, value: Value) -> Value:
    return boolean(int(isinstance(value, Array)))


@native(primitives.flat)
def _flat(m: Machine, array: Array) -> Value:
    return Flat(array)


def ints_in(m: Machine, numbers: Value) -> list[Int]:
    items = numbers.known_items(m) if isinstance(numbers, Sequence) else None
    if items is None:
        raise Refusal("the number of this array's dimensions must be known when it is compiled")
    return [item.settled(m).as_index(m) for item in items]


@native(primitives.view)
def _view(m: Machine, array: Array, offset: Number, shape: Value, strides: Value) -> Value:
    sizes, steps = ints_in(m, shape), ints_in(m, strides)
    m.require(len(sizes) == len(steps))
    return array.view(m, offset.raw, [*zip(sizes, steps, strict=True)])


@native(primitives.read_only)
def _read_only(m: Machine, array: Array) -> Value:
    return replace(array, is_writeable=Fixed(0))


@native(primitives.layout_of)
def _layout_of(m: Machine, array: Array) -> Value:
    return Tuple((Number(array.offset.raw), Tuple(tuple([Number(s.raw) for s in array.strides]))))


@native(primitives.shares_memory)
def _shares_memory(m: Machine, first: Array, second: Array) -> Value:
    one, other = first.storage, second.storage
    if isinstance(one, Stored) and isinstance(other, Stored):
        is_mixed = memory.used(m, one.pool) is memory.used(m, other.pool)
        places = (memory.address_of(m, side) for side in (one, other))
        return boolean(m.emit(Op.EQ, *places) if is_mixed else 0)
    is_same = isinstance(one, Ref) and isinstance(other, Ref) and one.address == other.address
    return boolean(int(is_same))


@native(primitives.cast)
def _cast(m: Machine, value: Value, dtype: Dtype, as_scalar: Value | None = None) -> Value:
    kept = cast(m, value, dtype.dtype)
    if dtype.dtype.kind == "f" or as_scalar:
        return Number(kept.as_index(m)) if dtype.dtype.metadata else element(kept, dtype.dtype)
    return kept


@native(primitives.kept)
def _kept(m: Machine, value: Value, dtype: Dtype) -> Value:
    return cast(m, value, dtype.dtype)
