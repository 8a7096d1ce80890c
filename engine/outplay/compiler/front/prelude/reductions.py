"""NumPy's arithmetic on whole arrays."""

import functools
import math
from typing import Any

from outplay.compiler.front.library import stands_for
from outplay.compiler.front.prelude.arrays import (
    array,
    asarray,
    axis_of,
    both,
    diagonal,
    is_evenly_spaced,
    nonzero,
    operand,
    overwrite,
    product,
    transpose,
    unravel,
)
from outplay.compiler.front.prelude.bulk import blank_elements, reduced_by_bits
from outplay.compiler.front.prelude.primitives import (
    cast,
    dtype_of,
    elementwise,
    finished,
    flat,
    inexact,
    is_array,
    is_few,
    is_rough,
    kept,
    layout_of,
    may_round,
    new_array,
    refuse,
    result_dtype,
    take_over,
    view,
)

_INEXACT_POWER = "NumPy's powers of floats round differently on each processor; use math.pow"


def apply(name: str, *args: Any) -> Any:
    operands = [operand(arg) for arg in args]
    if name != "power" or result_dtype(name, *operands).kind != "f":
        return elementwise(name, *operands)
    if isinstance(operands[1], int) and operands[1] == 2:
        return elementwise("square", operands[0])
    return power(*operands)


def _may_round(dtype: Any) -> bool:
    """A last bit of a short float would show in the twelve digits of an estimate."""
    return may_round() and dtype is not dtype_of("float32")


def _nearly(number: Any) -> Any:
    return inexact(number, abs(number) * is_rough(number))


def apply_in_place(name: str, target: Any, other: Any) -> None:
    result = apply(name, target, other)
    if result.dtype.kind != target.dtype.kind and target.dtype.kind != "f":
        refuse("NumPy does not put this result into this array")
    overwrite(target, result)


def _ufunc(name: str) -> None:
    """One more argument would be NumPy's `out`, which is not compiled."""
    stands_for(f"numpy.{name}")(
        (lambda a, /: apply(name, a)) if name in OF_ONE else lambda a, b, /: apply(name, a, b)
    )


OF_TWO = [
    "add",
    "subtract",
    "multiply",
    "true_divide",
    "floor_divide",
    "remainder",
    "bitwise_and",
    "bitwise_or",
    "bitwise_xor",
    "left_shift",
    "right_shift",
    "equal",
    "not_equal",
    "less",
    "less_equal",
    "greater",
    "greater_equal",
    "maximum",
    "minimum",
    "logical_and",
    "logical_or",
    "logical_xor",
]
OF_ONE = [
    "negative",
    "positive",
    "absolute",
    "invert",
    "sign",
    "square",
    "logical_not",
    "sqrt",
    "floor",
    "ceil",
]
for _name in OF_ONE + OF_TWO:
    _ufunc(_name)


@stands_for("numpy.power")
def power(base: Any, exponent: Any, /) -> Any:
    """Unlike `**`, it does not square by multiplying in every version."""
    operands = operand(base), operand(exponent)
    if (dtype := result_dtype("power", *operands)).kind != "f":
        return elementwise("power", *operands)
    if not _may_round(dtype):
        refuse(_INEXACT_POWER)
    if not is_array(found := elementwise("power", *operands)):
        return _nearly(found)
    return new_array([_nearly(number) for number in flat(found)], found.shape, dtype, found)


def _rounded(name: str, function: Any) -> None:
    @stands_for(f"numpy.{name}")
    def each(source: Any, /) -> Any:
        if not may_round():
            refuse("NumPy's exp, log and tanh are compiled only in value(); use those of math")
        numbers = asarray(source if is_array(source) or isinstance(source, list) else [source])
        if numbers.dtype.kind != "f" and numbers.dtype is not dtype_of(int):
            refuse("NumPy makes short floats of these integers; convert them with astype(float)")
        dtype = numbers.dtype if numbers.dtype.kind == "f" else dtype_of(float)
        if not _may_round(dtype):
            refuse("NumPy's exp, log and tanh of float32 are not compiled; use astype(float)")
        found = [cast(_nearly(function(float(number))), dtype) for number in flat(numbers)]
        if is_array(source) or isinstance(source, list):
            return new_array(found, numbers.shape, dtype, numbers)
        return cast(found[0], dtype, True)


for _name in ("exp", "log", "tanh"):
    _rounded(_name, getattr(math, _name))


@stands_for("numpy.where")
def where(condition: Any, /, *choices: Any) -> Any:
    if len(choices) not in (0, 2):
        raise ValueError
    return apply("where", condition, *choices) if choices else nonzero(condition)


@stands_for(*both("clip"))
def clip(source: Any, /, min: Any = None, max: Any = None) -> Any:
    if min is None and max is None:
        refuse("clip() needs a limit")
    source = source if min is None else apply("maximum", source, min)
    return source if max is None else apply("minimum", source, max)


def contains(source: Any, wanted: Any) -> bool:
    return bool((source == wanted).any())


@stands_for("numpy.array_equal")
def array_equal(one: Any, other: Any, /) -> bool:
    one, other = asarray(one), asarray(other)
    return bool(one.shape == other.shape and (one == other).all())


@stands_for("numpy.isin")
def isin(source: Any, wanted: Any, /, assume_unique: bool = False, invert: bool = False) -> Any:
    source, wanted = asarray(source), flat(asarray(wanted))
    found = [any(one == element for one in wanted) != bool(invert) for element in flat(source)]
    return new_array(found, source.shape, dtype_of(bool))


# NumPy adds up to a block of floats in so many running totals, and then adds those in pairs.
LANES, BLOCK = 8, 128

# Each of these makes one number of a list of elements, given the dtype of the result.


def _sum(elements: Any, dtype: Any) -> Any:
    total = cast(0, dtype)
    if dtype.kind == "f" and len(elements) >= LANES:
        start = len(elements) - len(elements) % LANES
        total += _half(elements, 0, start, dtype) + _half(elements, 4, start, dtype)
        for place in range(start, len(elements)):
            total += cast(elements[place], dtype)
        return total
    for element in elements:
        total += cast(element, dtype)
    return total


def _half(elements: Any, first: int, stop: int, dtype: Any) -> Any:
    a = b = c = d = cast(0, dtype)
    for place in range(first, stop, LANES):
        a, b = a + cast(elements[place], dtype), b + cast(elements[place + 1], dtype)
        c, d = c + cast(elements[place + 2], dtype), d + cast(elements[place + 3], dtype)
    return (a + b) + (c + d)


def _is_order_known(source: Any, axis: Any) -> bool:
    """Whether NumPy takes the elements in the order that `_sum` and `_prod` do."""
    count = source.size if axis is None else source.shape[axis]
    if axis is not None and count < LANES:
        return True
    is_last = axis is None or axis_of(source, axis) == source.ndim - 1
    return count <= BLOCK and (source.ndim == 1 or (is_last and is_evenly_spaced(source, 1)))


def _need_exact(terms: Any, dtype: Any) -> None:
    """Floats with few enough bits have one sum, in whatever order they are added."""
    total = 0.0
    for term in terms:
        total += abs(scaled := float(term) * 256)
        if not total < (1 << 24 if dtype is dtype_of("float32") else 1 << 53) or scaled % 1:
            refuse("the order in which NumPy adds these is compiled only for float64 in value()")


def _nearly_reduced(reduce: Any, elements: Any, dtype: Any) -> Any:
    size, is_rounded = 0.0, False
    for element in elements:
        size, is_rounded = size + abs(float(element)), is_rounded | is_rough(element)
    return inexact(reduce(elements, dtype), size * is_rounded)


def _prod(elements: Any, dtype: Any) -> Any:
    total = cast(1, dtype)
    for element in elements:
        total *= cast(element, dtype)
    return total


def _count(elements: Any, dtype: Any) -> int:
    total = 0
    for element in elements:
        total += bool(element)
    return total


def _any(elements: Any, dtype: Any) -> bool:
    holds = False
    for element in elements:
        holds |= bool(element)
    return holds


def _all(elements: Any, dtype: Any) -> bool:
    holds = True
    for element in elements:
        holds &= bool(element)
    return holds


def _place_of_extreme(elements: Any, least: bool) -> int:
    if not len(elements):
        raise ValueError
    best, best_place = elements[0], 0
    for place in range(len(elements)):
        if (element := elements[place]) != element:
            return place
        if element < best if least else element > best:
            best, best_place = element, place
    return best_place


def _extreme(elements: Any, dtype: Any, least: bool) -> Any:
    if dtype.kind == "f":
        return elements[_place_of_extreme(elements, least)]
    return min(elements) if least else max(elements)


def _reduced(name: str, reduce: Any, source: Any, axis: Any) -> Any:
    source = asarray(
        source if is_array(source) or isinstance(source, (list, tuple, range)) else [source]
    )
    dtype = result_dtype(name, source)
    if dtype.kind == "f" and name in ("sum", "mean", "prod") and not _is_order_known(source, axis):
        if name == "prod":
            refuse("the order in which NumPy multiplies these floats is not compiled; use a loop")
        if _may_round(dtype):
            reduce = functools.partial(_nearly_reduced, reduce)
        else:
            _need_exact(flat(source), dtype)
    if axis is None or (source.ndim == 1 and axis_of(source, axis) == 0):
        return cast(reduce(flat(source), dtype), dtype, True)
    axis = axis_of(source, axis)
    if name in ("min", "max", "argmin", "argmax") and not source.shape[axis]:
        raise ValueError
    lanes = transpose(source, [*[a for a in range(source.ndim) if a != axis], axis])
    shape, kind = lanes.shape[:-1], dtype_of(int) if name == "count_nonzero" else dtype
    if is_few(count := product(shape)):
        found = [reduce(lanes[unravel(place, shape)], kind) for place in range(count)]
    else:
        storage = blank_elements(kind, count)
        for place in range(count):
            storage[place] = kept(reduce(lanes[unravel(place, shape)], kind), kind)
        found = finished(storage)
        if len(shape) == 1:
            return take_over(found, shape, kind, (1,))
    if name in ("argmin", "argmax"):
        return new_array(found, shape, kind)
    return new_array(found, shape, kind, view(lanes, 0, shape, layout_of(lanes)[1][:-1]))


def _axes(source: Any, axis: Any) -> Any:
    given = range(source.ndim) if axis is None else axis if isinstance(axis, tuple) else (axis,)
    return [axis_of(source, one) for one in given]


def _with_axes(found: Any, source: Any, axis: Any) -> Any:
    gone = _axes(source, axis)
    shape = tuple([1 if one in gone else source.shape[one] for one in range(source.ndim)])
    return (found if is_array(found) else array([found])).reshape(shape)


def _from(name: str, function: Any, source: Any, axis: Any, initial: Any) -> Any:
    if name not in ("min", "max") or axis is not None:
        refuse("`initial` is compiled only for the min or the max of a whole array")
    return function(new_array([initial, *flat(source)], (source.size + 1,), source.dtype))


def _over_axes(name: str, function: Any, source: Any, axis: Any) -> Any:
    gone = _axes(source, axis)
    if name in ("argmin", "argmax", "mean") or (
        name in ("sum", "prod") and source.dtype.kind == "f"
    ):
        refuse("this is not compiled over several axes; take one at a time")
    kept = [one for one in range(source.ndim) if one not in gone]
    lanes, sizes = transpose(source, [*kept, *gone]), [source.shape[one] for one in kept]
    return function(lanes.reshape((*sizes, product(lanes.shape[len(kept) :]))), -1)


def _reduction(name: str, reduce: Any, *others: str) -> None:
    @stands_for(*(("numpy.count_nonzero",) if name == "count_nonzero" else both(name)), *others)
    def function(
        source: Any, /, axis: Any = None, *, keepdims: bool = False, initial: Any = None
    ) -> Any:
        if keepdims:
            return _with_axes(function(source, axis, initial=initial), asarray(source), axis)
        if initial is not None:
            return _from(name, function, asarray(source), axis, initial)
        if isinstance(axis, tuple):
            return _over_axes(name, function, asarray(source), axis)
        if (found := reduced_by_bits(name, source, axis)) is not None:
            return found
        return _reduced(name, reduce, source, axis)


_reduction("sum", _sum)
_reduction("prod", _prod)
_reduction("count_nonzero", _count)
_reduction("any", _any)
_reduction("all", _all)
_reduction("mean", lambda elements, dtype: _sum(elements, dtype) / len(elements))
_reduction("min", lambda elements, dtype: _extreme(elements, dtype, True), "numpy.amin")
_reduction("max", lambda elements, dtype: _extreme(elements, dtype, False), "numpy.amax")
_reduction("argmin", lambda elements, dtype: _place_of_extreme(elements, True))
_reduction("argmax", lambda elements, dtype: _place_of_extreme(elements, False))
stands_for(*both("trace"))(lambda source, offset=0: diagonal(source, offset).sum())


def _inner(left: Any, right: Any, dtype: Any) -> Any:
    """BLAS chooses the order of the floats, and may not round their products."""
    if dtype.kind == "f" and _may_round(dtype):
        found, size, is_rounded = 0.0, 0.0, False
        for place in range(len(left)):
            term = float(left[place]) * float(right[place])
            found, size = found + term, size + abs(term)
            is_rounded |= is_rough(left[place], right[place])
        return cast(inexact(found, size * is_rounded), dtype, True)
    if dtype.kind == "f":
        _need_exact(flat(left), dtype)
        _need_exact(flat(right), dtype)
        _need_exact((float(left[at]) * float(right[at]) for at in range(len(left))), dtype)
    total = cast(0, dtype)
    for place in range(len(left)):
        total += cast(left[place], dtype) * cast(right[place], dtype)
    return cast(total, dtype, True)


@stands_for(*both("dot"), "numpy.matmul")
def matmul(left: Any, right: Any, /) -> Any:
    left, right = asarray(left), asarray(right)
    if left.ndim > 2 or right.ndim > 2:
        refuse("`@` is compiled only for one and two dimensions")
    if left.shape[-1] != right.shape[0]:
        raise ValueError
    dtype = result_dtype("result_type", left.dtype, right.dtype)
    if left.ndim == right.ndim == 1:
        return _inner(left, right, dtype)
    rows, columns = (
        left if left.ndim > 1 else left[None],
        right.T if right.ndim > 1 else right[None],
    )
    items = [_inner(row, column, dtype) for row in rows for column in columns]
    return new_array(items, left.shape[:-1] + right.shape[1:], dtype)
