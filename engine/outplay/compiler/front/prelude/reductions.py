"""NumPy's arithmetic on whole arrays."""

from typing import Any

from outplay.compiler.front.library import stands_for
from outplay.compiler.front.prelude.arrays import (
    array,
    asarray,
    axis_of,
    both,
    diagonal,
    nonzero,
    operand,
    overwrite,
    product,
    transpose,
    unravel,
)
from outplay.compiler.front.prelude.primitives import (
    cast,
    dtype_of,
    elementwise,
    flat,
    is_array,
    new_array,
    refuse,
    result_dtype,
)


def apply(name: str, *args: Any) -> Any:
    return elementwise(name, *[operand(arg) for arg in args])


def apply_in_place(name: str, target: Any, other: Any) -> None:
    result = apply(name, target, other)
    if result.dtype.kind != target.dtype.kind and target.dtype.kind != "f":
        refuse("NumPy does not put this result into this array")
    overwrite(target, result)


def _ufunc(name: str) -> None:
    stands_for(f"numpy.{name}")(lambda *args: apply(name, *args))


UFUNCS = [
    "add",
    "subtract",
    "multiply",
    "true_divide",
    "floor_divide",
    "remainder",
    "power",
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
    "negative",
    "positive",
    "absolute",
    "invert",
    "sign",
    "square",
    "maximum",
    "minimum",
    "logical_and",
    "logical_or",
    "logical_not",
    "logical_xor",
    "sqrt",
    "exp",
    "log",
    "tanh",
    "floor",
    "ceil",
]
for _name in UFUNCS:
    _ufunc(_name)


@stands_for("numpy.where")
def where(condition: Any, /, *choices: Any) -> Any:
    return apply("where", condition, *choices) if choices else nonzero(condition)


@stands_for(*both("clip"))
def clip(source: Any, low: Any, high: Any, /) -> Any:
    source = source if low is None else apply("maximum", source, low)
    return source if high is None else apply("minimum", source, high)


def contains(source: Any, wanted: Any) -> bool:
    return bool((source == wanted).any())


@stands_for("numpy.array_equal")
def array_equal(one: Any, other: Any, /) -> bool:
    one, other = asarray(one), asarray(other)
    return bool(one.shape == other.shape and (one == other).all())


@stands_for("numpy.isin")
def isin(source: Any, wanted: Any, /) -> Any:
    source, wanted = asarray(source), flat(asarray(wanted))
    found = [any(one == element for one in wanted) for element in flat(source)]
    return new_array(found, source.shape, dtype_of(bool))


# Each of these makes one number of a list of elements, given the dtype of the result.


def _sum(elements: Any, dtype: Any) -> Any:
    total = cast(0, dtype)
    for element in elements:
        total += cast(element, dtype)
    return total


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


def _reduced(name: str, reduce: Any, source: Any, axis: Any, keepdims: bool) -> Any:
    source = asarray(
        source if is_array(source) or isinstance(source, (list, tuple, range)) else [source]
    )
    dtype = result_dtype(name, source)
    if keepdims:
        refuse("keepdims is not compiled; use reshape")
    if axis is None or (source.ndim == 1 and axis_of(source, axis) == 0):
        return cast(reduce(flat(source), dtype), dtype, True)
    axis = axis_of(source, axis)
    lanes = transpose(source, [*[a for a in range(source.ndim) if a != axis], axis])
    shape, kind = lanes.shape[:-1], dtype_of(int) if name == "count_nonzero" else dtype
    return new_array(
        [reduce(lanes[unravel(place, shape)], kind) for place in range(product(shape))], shape, kind
    )


def _reduction(name: str, reduce: Any, *others: str) -> None:
    @stands_for(*both(name), *others)
    def function(source: Any, /, axis: Any = None, *, keepdims: bool = False) -> Any:
        return _reduced(name, reduce, source, axis, keepdims)


_reduction("sum", _sum)
_reduction("prod", _prod)
_reduction("count_nonzero", _count)
_reduction("any", lambda elements, dtype: _count(elements, dtype) > 0)
_reduction("all", lambda elements, dtype: _count(elements, dtype) == len(elements))
_reduction("mean", lambda elements, dtype: _sum(elements, dtype) / len(elements))
_reduction("min", lambda elements, dtype: _extreme(elements, dtype, True), "numpy.amin")
_reduction("max", lambda elements, dtype: _extreme(elements, dtype, False), "numpy.amax")
_reduction("argmin", lambda elements, dtype: _place_of_extreme(elements, True))
_reduction("argmax", lambda elements, dtype: _place_of_extreme(elements, False))
stands_for(*both("trace"))(lambda source, offset=0: diagonal(source, offset).sum())


@stands_for(*both("cumsum"))
def cumsum(source: Any, /) -> Any:
    dtype = result_dtype("sum", source := asarray(source))
    total, totals = cast(0, dtype), []
    for element in flat(source):
        totals.append(total := total + cast(element, dtype))
    return new_array(totals, (source.size,), dtype)


def _line(source: Any) -> Any:
    if (source := asarray(source)).ndim != 1:
        refuse("sorting is compiled only for one dimension")
    return source


stands_for("numpy.sort")(lambda source, /: array(sorted(_line(source)), _line(source).dtype))
stands_for("numpy.unique")(
    lambda source, /: array(sorted(set(flat(asarray(source)))), asarray(source).dtype)
)


def _inner(left: Any, right: Any, dtype: Any) -> Any:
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
