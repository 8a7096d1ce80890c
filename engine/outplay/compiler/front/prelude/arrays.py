"""Making NumPy's arrays, indexing them, and taking views of them."""

from collections.abc import Iterator
from operator import index
from typing import Any

from outplay.compiler.front.library import stands_for
from outplay.compiler.front.prelude.bulk import blank_elements, picked, truths_of
from outplay.compiler.front.prelude.primitives import (
    as_joined,
    cast,
    dtype_of,
    dtypes_for,
    finished,
    flat,
    is_array,
    is_few,
    kept,
    layout_of,
    new_array,
    read_only,
    refuse,
    result_dtype,
    shares_memory,
    stretched,
    take_over,
    view,
)


def both(name: str) -> tuple[str, str]:
    return f"numpy.{name}", f"numpy.ndarray.{name}"


def fill(storage: Any, elements: Any, dtype: Any, shape: Any, strides: Any) -> Any:
    for place in range(len(elements)):
        storage[place] = kept(elements[place], dtype)
    return take_over(finished(storage), shape, dtype, strides)


def product(sizes: Any) -> int:
    total = 1
    for size in sizes:
        total *= size
    return total


# From lists


def _is_nested(value: Any) -> bool:
    return is_array(value) or isinstance(value, (list, tuple, range))


def _shape_of(value: Any) -> Any:
    if is_array(value):
        return value.shape
    if not _is_nested(value):
        return ()
    return (len(value), *_shape_of(value[0])) if len(value) else (0,)


def _gather(value: Any, shape: Any, items: Any) -> None:
    if _is_nested(value) != bool(shape) or (shape and len(value) != shape[0]):
        raise ValueError
    if not shape:
        items.append(value)
    else:
        for item in value:
            _gather(item, shape[1:], items)


@stands_for("numpy.array")
def array(source: Any, /, dtype: Any = None, *, copy: bool = True) -> Any:
    if not copy or not _is_nested(source):
        refuse("this use of numpy.array is not compiled; give it a list or an array")
    if is_array(source):
        kind = source.dtype if dtype is None else dtype_of(dtype)
        return new_array(flat(source), source.shape, kind, source)
    shape = _shape_of(source)
    if len(shape) == 1 and not is_few(shape[0]) and not any(_is_nested(item) for item in source):
        items = source
    else:
        _gather(source, shape, items := [])
    if dtype is not None:
        return new_array(items, shape, dtype_of(dtype))
    if not items:
        return new_array((), shape, dtype_of(float))
    found, is_certain = dtypes_for(items)
    if not is_certain and not any(dtypes_for([item])[0] is found for item in items):
        refuse("this array's type depends on its items; give it a dtype")
    return new_array(items, shape, found)


@stands_for("numpy.asarray")
def asarray(source: Any, /, dtype: Any = None) -> Any:
    is_ready = is_array(source) and (dtype is None or dtype_of(dtype) is source.dtype)
    return source if is_ready else array(source, dtype)


def operand(value: Any) -> Any:
    return asarray(value) if _is_nested(value) else value


def _sizes(shape: Any) -> Any:
    sizes = tuple([index(size) for size in shape]) if _is_nested(shape) else (index(shape),)
    for size in sizes:
        if size < 0:
            raise ValueError
    return sizes


@stands_for("numpy.full")
def full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    sizes, kind = _sizes(shape), dtypes_for([fill_value])[0] if dtype is None else dtype_of(dtype)
    return new_array(stretched(operand(fill_value), sizes), sizes, kind)


@stands_for("numpy.zeros", "numpy.empty")
def zeros(shape: Any, dtype: Any = float) -> Any:
    return full(shape, "" if dtype_of(dtype).kind == "U" else 0, dtype_of(dtype))


stands_for("numpy.ones")(lambda shape, dtype=float: full(shape, 1, dtype_of(dtype)))


@stands_for("numpy.full_like")
def full_like(model: Any, fill_value: Any, dtype: Any = None) -> Any:
    model = asarray(model)
    kind = model.dtype if dtype is None else dtype_of(dtype)
    return new_array(stretched(operand(fill_value), model.shape), model.shape, kind, model)


stands_for("numpy.zeros_like", "numpy.empty_like")(
    lambda model, dtype=None: full_like(model, 0, dtype)
)
stands_for("numpy.ones_like")(lambda model, dtype=None: full_like(model, 1, dtype))
stands_for("numpy.copy")(lambda source, /: array(source))
stands_for("numpy.ndarray.astype")(
    lambda source, dtype, *, copy=True: (array if copy else asarray)(source, dtype_of(dtype))
)
stands_for("numpy.ndarray.flatten")(
    lambda source, /: new_array(flat(source), (source.size,), source.dtype)
)
stands_for("numpy.shape")(lambda source, /: asarray(source).shape)
stands_for("numpy.size")(
    lambda source, /, axis=None: (
        asarray(source).size if axis is None else asarray(source).shape[axis]
    )
)


@stands_for("numpy.ndarray.copy")
def by_rows(source: Any, /) -> Any:
    return new_array(flat(source), source.shape, source.dtype)


@stands_for("numpy.arange")
def arange(*ends: Any, dtype: Any = None) -> Any:
    numbers = range(*ends)
    return new_array(numbers, (len(numbers),), dtype_of(int if dtype is None else dtype))


@stands_for("numpy.eye")
def eye(rows: int, /, M: Any = None, k: int = 0, dtype: Any = float) -> Any:
    shape = _sizes((rows, rows if M is None else M))
    ones = [place % shape[1] - place // shape[1] == k for place in range(product(shape))]
    return new_array(ones, shape, dtype_of(dtype))


stands_for("numpy.identity")(lambda size, /, dtype=float: eye(size, dtype=dtype))


@stands_for("numpy.ndarray.tolist")
def tolist(source: Any, /) -> Any:
    if source.ndim > 1:
        return [tolist(row) for row in source]
    return list(source) if source.dtype.kind in "OU" else [element.item() for element in source]


@stands_for("numpy.ndarray.item")
def item(source: Any, /, *place: Any) -> Any:
    if not place and source.size != 1:
        raise ValueError
    element = source[place] if len(place) > 1 else flat(source)[place[0] if place else 0]
    return element if source.dtype.kind in "OU" else element.item()


# Changing one


def overwrite(target: Any, source: Any) -> None:
    """The source may be a view of the target, so all of it is read first."""
    source, elements = operand(source), flat(target)
    if is_array(source) and source.ndim == target.ndim == 1 and shares_memory(source, target):
        _need_apart(target, source)
    values = stretched(by_rows(source) if is_array(source) else source, target.shape)
    for place in range(len(elements)):
        elements[place] = values[place]


def _need_apart(target: Any, source: Any) -> None:
    """Between lines that run the same way in different steps, NumPy does not read first."""
    (to, (step,)), (start, (stride,)) = layout_of(target), layout_of(source)
    if step != stride and step * stride > 0:
        for place in range(len(target)):
            read, rest = divmod(to + place * step - start, stride)
            if not rest and 0 <= read < len(source) and read != place:
                refuse("this assigns an array to a part of itself; assign a copy")


@stands_for("numpy.ndarray.fill")
def fill_with(target: Any, value: Any, /) -> None:
    if _is_nested(value):
        refuse("fill() of a sequence is not compiled; assign to a slice")
    overwrite(target, value)


def _chosen(source: Any, index: Any) -> Any:
    """For an index that holds arrays: the shape they broadcast to, and its parts."""
    given = index if isinstance(index, tuple) else (index,)
    if any([is_array(part) and part.dtype.kind not in "biu" for part in given]):
        raise IndexError
    parts = tuple([operand(part) for part in given])
    if len(parts) == 1 and is_array(parts[0]) and parts[0].dtype.kind == "b":
        if parts[0].shape != source.shape[: parts[0].ndim]:
            raise IndexError
        parts = nonzero(parts[0])
    shape: Any = ()
    for part in parts:
        if isinstance(part, slice) or part is None or (is_array(part) and part.dtype.kind == "b"):
            refuse("this mix of slices, masks and arrays in an index is not compiled")
        if is_array(part) and part.ndim > len(shape):
            shape = part.shape
    return shape, parts


def _key(columns: Any, place: int) -> Any:
    return tuple([index(column[place]) for column in columns])


def take(source: Any, index: Any) -> Any:
    if isinstance(index, tuple) and len(index) == 2 and isinstance(index[0], slice):
        if source.ndim != 2:
            refuse("this index is not compiled")
        taken = take(source[index[0]].T, index[1])
        return taken.T if taken.ndim == 2 else transpose(taken, (-1, *range(taken.ndim - 1)))
    if isinstance(index, tuple) and len(index) == 2 and isinstance(index[1], slice):
        return take(source[:, index[1]], index[0])
    shape, parts = _chosen(source, index)
    columns = tuple([stretched(part, shape) for part in parts])
    if rest := source.shape[len(columns) :]:
        items: Any = []
        for place in range(product(shape)):
            items.extend(flat(source[_key(columns, place)]))
        model = view(source, 0, rest, layout_of(source)[1][len(columns) :])
        return new_array(items, (*shape, *rest), source.dtype, model)
    items = picked(source, columns)
    if len(shape) == 1:
        return new_array(items, shape, source.dtype)
    return new_array(items, shape, source.dtype, *[part for part in parts if is_array(part)])


def put(target: Any, index: Any, source: Any) -> None:
    (shape, parts), source = _chosen(target, index), operand(source)
    for part in parts:
        if is_array(part) and shares_memory(part, target):
            refuse("this assigns to an array by a part of itself; index by a copy")
    columns = tuple([stretched(part, shape) for part in parts])
    if len(columns) < target.ndim and is_array(source):
        refuse("this assignment of arrays to chosen rows is not compiled; use a loop")
    values = stretched(by_rows(source) if is_array(source) else source, shape)
    for place in range(product(shape)):
        target[_key(columns, place)] = values[place]


def unravel(place: Any, shape: Any) -> Any:
    if len(shape) < 2:
        return (place,)
    return (*unravel(place // shape[-1], shape[:-1]), place % shape[-1])


@stands_for("numpy.unravel_index")
def unravel_index(place: Any, shape: Any) -> Any:
    if not 0 <= place < product(shape):
        raise ValueError
    return unravel(cast(place, dtype_of(int), True), shape)


def _true_places(source: Any, shape: Any, by_axis: bool = False) -> Any:
    """A row for each true element, with its coordinates in an array of this shape."""
    ndim, kind = len(shape), dtype_of(int)
    if (truths := truths_of(source)) is None:
        elements = flat(source)
        places = [place for place in range(len(elements)) if elements[place]]
        if by_axis:
            items = [unravel(place, shape)[axis] for axis in range(ndim) for place in places]
            return new_array(items, (ndim, len(places)), kind).T
        items = places if ndim == 1 else [n for place in places for n in unravel(place, shape)]
        return new_array(items, (len(places), ndim), kind)
    count = truths.bit_count()
    storage, (down, across) = (
        blank_elements(kind, count * ndim),
        (1, count) if by_axis else (ndim, 1),
    )
    for row in range(count):
        lowest = truths & -truths
        coordinates = unravel(max(lowest.bit_length() - 1, 0), shape)
        for axis in range(ndim):
            storage[row * down + axis * across] = coordinates[axis]
        truths &= truths - 1
    return take_over(finished(storage), (count, ndim), kind, (down, across))


@stands_for("numpy.flatnonzero")
def flatnonzero(source: Any, /) -> Any:
    return _true_places(source := asarray(source), (source.size,))[:, 0]


@stands_for(*both("nonzero"))
def nonzero(source: Any, /) -> Any:
    table = _true_places(source := asarray(source), source.shape)
    return tuple([table[:, axis] for axis in range(source.ndim)])


@stands_for("numpy.argwhere")
def argwhere(source: Any, /) -> Any:
    return _true_places(source := asarray(source), source.shape, by_axis=True)


@stands_for("numpy.ndindex")
def ndindex(*shape: Any) -> Iterator[Any]:
    sizes = _sizes(shape[0] if isinstance(shape[0], tuple) else shape)
    return (unravel(place, sizes) for place in range(product(sizes)))


@stands_for("numpy.ndenumerate")
def ndenumerate(source: Any, /) -> Iterator[Any]:
    elements = flat(source := asarray(source))
    return ((unravel(place, source.shape), elements[place]) for place in range(len(elements)))


# Views


def axis_of(source: Any, axis: int) -> int:
    if not -source.ndim <= axis < source.ndim:
        raise ValueError
    return index(axis) % source.ndim  # type: ignore[no-any-return]


@stands_for(*both("transpose"))
def transpose(source: Any, /, *axes: Any) -> Any:
    source = asarray(source)
    if not axes or axes[0] is None:
        return source.T
    order, (offset, strides) = axes[0] if _is_nested(axes[0]) else axes, layout_of(source)
    order = [axis_of(source, a) for a in order]
    if len(order) != source.ndim or not all([a in order for a in range(source.ndim)]):
        raise ValueError
    return view(
        source, offset, tuple([source.shape[a] for a in order]), tuple([strides[a] for a in order])
    )


@stands_for(*both("swapaxes"))
def swapaxes(source: Any, one: int, other: int, /) -> Any:
    one, other = axis_of(source, one), axis_of(source, other)
    return transpose(
        source, [other if a == one else one if a == other else a for a in range(source.ndim)]
    )


@stands_for("numpy.flip")
def flip(source: Any, axis: Any = None) -> Any:
    source = asarray(source)
    turned = [axis is None or a == axis_of(source, axis) for a in range(source.ndim)]
    return source[tuple([slice(None, None, -1 if turns else 1) for turns in turned])]


stands_for("numpy.fliplr")(lambda source, /: flip(source, 1))
stands_for("numpy.flipud")(lambda source, /: flip(source, 0))


@stands_for("numpy.rot90")
def rot90(source: Any, k: int = 1) -> Any:
    source, k = asarray(source), k % 4
    if source.ndim < 2:
        raise ValueError
    if k % 2:
        return swapaxes(flip(source, 1), 0, 1) if k == 1 else flip(swapaxes(source, 0, 1), 1)
    return flip(flip(source, 0), 1) if k else source[:]


@stands_for(*both("diagonal"))
def diagonal(source: Any, offset: int = 0) -> Any:
    if (source := asarray(source)).ndim != 2:
        refuse("a diagonal is compiled only for two dimensions")
    (start, (down, across)), row, column = layout_of(source), max(-offset, 0), max(offset, 0)
    count = max(min(source.shape[0] - row, source.shape[1] - column), 0)
    return read_only(view(source, start + row * down + column * across, (count,), (down + across,)))


@stands_for("numpy.diag")
def diag(source: Any, k: int = 0) -> Any:
    if (source := asarray(source)).ndim != 1:
        return diagonal(source, k)
    made = zeros((len(source) + abs(k),) * 2, source.dtype)
    for place in range(len(source)):
        made[place + max(-k, 0), place + max(k, 0)] = source[place]
    return made


def _step(source: Any) -> Any:
    """The stride of the last axis that has more than one element."""
    step, strides = 1, layout_of(source)[1]
    for axis in range(source.ndim):
        step = strides[axis] if source.shape[axis] > 1 else step
    return step


def is_evenly_spaced(source: Any, step: int) -> bool:
    """Whether its elements, row by row, lie this far apart."""
    shape, strides, holds = source.shape, layout_of(source)[1], True
    for axis in range(source.ndim):
        holds &= (shape[axis] < 2) | (strides[axis] == step * product(shape[axis + 1 :]))
    return holds or not source.size


def _may_be_viewed(source: Any, shape: Any) -> bool:
    """Whether the new shape has a boundary wherever the old axes do not run on as one."""
    sizes, strides = source.shape, layout_of(source)[1]
    blocks = [product(shape[a:]) for a in range(len(shape))]
    holds, count, reach = True, 1, 0
    for axis in range(source.ndim - 1, -1, -1):
        holds &= (sizes[axis] < 2) | (count < 2) | (strides[axis] == reach) | (count in blocks)
        reach = strides[axis] * sizes[axis] if sizes[axis] > 1 else reach
        count *= sizes[axis]
    return holds


def _distance(source: Any, place: int) -> int:
    """From its first element to this one, counted row by row."""
    steps, strides = unravel(place, source.shape), layout_of(source)[1]
    return sum([steps[axis] * strides[axis] for axis in range(source.ndim)])


@stands_for(*both("reshape"))
def reshape(source: Any, first: Any, /, *more: Any) -> Any:
    source, given = asarray(source), tuple(first) if _is_nested(first) else (first, *more)
    if sum([size < 0 for size in given]) > 1:
        raise ValueError
    known = product([size for size in given if size >= 0])
    shape = tuple([source.size // known if size < 0 else index(size) for size in given])
    if product(shape) != source.size:
        raise ValueError
    offset, step = layout_of(source)[0], _step(source)
    blocks = [product(shape[a + 1 :]) for a in range(len(shape))]
    if is_evenly_spaced(source, step):
        return view(source, offset, shape, tuple([step * block for block in blocks]))
    if len(shape) == 1 or not _may_be_viewed(source, shape):
        return new_array(flat(source), shape, source.dtype)
    return view(source, offset, shape, tuple([_distance(source, block) for block in blocks]))


@stands_for(*both("ravel"))
def ravel(source: Any, /) -> Any:
    source = asarray(source)
    return reshape(source, -1) if is_evenly_spaced(source, 1) else source.flatten()


# Joining


@stands_for("numpy.concatenate")
def concatenate(parts: Any, /, axis: Any = 0) -> Any:
    given = [ravel(part) if axis is None else asarray(part) for part in parts]
    arrays = given if axis is None or axis == 0 else [swapaxes(part, 0, axis) for part in given]
    rest, items, kind = arrays[0].shape[1:], [], arrays[0].dtype
    for part in arrays:
        if part.shape[1:] != rest:
            raise ValueError
        kind = result_dtype("result_type", kind, part.dtype)
        items.extend(flat(part))
    joined = new_array(items, (sum([len(part) for part in arrays]), *rest), kind)
    return as_joined(swapaxes(joined, 0, axis) if axis else joined, given) if rest else joined


def _at_least(part: Any, ndim: int) -> Any:
    part = asarray(part if _is_nested(part) else [part])
    return part if part.ndim >= ndim else part[None]


@stands_for("numpy.append")
def append(source: Any, values: Any, axis: Any = None) -> Any:
    return concatenate((source, _at_least(values, 1)), axis)


@stands_for("numpy.hstack")
def hstack(parts: Any, /) -> Any:
    arrays = [_at_least(part, 1) for part in parts]
    return concatenate(arrays, int(arrays[0].ndim > 1))


stands_for("numpy.vstack")(lambda parts, /: concatenate([_at_least(part, 2) for part in parts]))


@stands_for("numpy.stack")
def stack(parts: Any, /, axis: int = 0) -> Any:
    if axis:
        place = axis_of(asarray(parts[0])[None], axis)
        wider = [asarray(part)[(slice(None),) * place + (None,)] for part in parts]
        return concatenate(wider, place)
    if not len(parts):
        raise ValueError
    made = by_rows(parts) if is_array(parts) else array(parts)
    return as_joined(made, [asarray(part)[None] for part in parts]) if made.ndim > 2 else made


@stands_for("numpy.roll")
def roll(source: Any, shift: Any, axis: Any = None) -> Any:
    if isinstance(axis, tuple):
        shifts = shift if isinstance(shift, tuple) else (shift,) * len(axis)
        for place in range(len(axis)):
            source = _rolled(source, shifts[place], axis[place])
        return (
            source if len(shifts) == len(axis) > 0 else refuse("give roll() a shift for each axis")
        )
    if axis is None:
        return (
            reshape(roll(ravel(source), shift, 0), asarray(source).shape)
            if asarray(source).ndim > 1
            else _rolled(source, shift, 0)
        )
    return _rolled(source, shift, axis)


def _rolled(source: Any, shift: int, axis: int) -> Any:
    made = array(source := asarray(source))
    source, target = swapaxes(source, 0, axis), swapaxes(made, 0, axis)
    cut = -index(shift) % max(len(source), 1)
    target[: len(source) - cut], target[len(source) - cut :] = source[cut:], source[:cut]
    return made
