"""NumPy's functions that put an array's elements in another order, or repeat or drop some."""

from operator import index
from typing import Any

from outplay.compiler.front.library import stands_for
from outplay.compiler.front.prelude.arrays import (
    array,
    asarray,
    axis_of,
    both,
    by_rows,
    overwrite,
    ravel,
    swapaxes,
    unravel,
)
from outplay.compiler.front.prelude.primitives import (
    cast,
    dtype_of,
    flat,
    is_array,
    new_array,
    refuse,
    result_dtype,
)


def _lines(source: Any, axis: int) -> Any:
    """Views of it that each run along the axis."""
    lanes = swapaxes(source, axis, -1)
    if lanes.ndim == 1:
        yield lanes
    else:
        for place in range(lanes.size // max(lanes.shape[-1], 1)):
            yield lanes[unravel(place, lanes.shape[:-1])]


@stands_for("numpy.ndarray.sort")
def sort_in_place(source: Any, /, axis: int = -1, kind: Any = None) -> None:
    for line in _lines(source, axis):
        overwrite(line, new_array(sorted(line), line.shape, line.dtype))


@stands_for("numpy.sort")
def sort(source: Any, /, axis: Any = -1, kind: Any = None) -> Any:
    made = asarray(source).flatten() if axis is None else array(source)
    sort_in_place(made, -1 if axis is None else axis)
    return made


@stands_for(*both("argsort"))
def argsort(source: Any, /, axis: int = -1, kind: Any = None) -> Any:
    if (line := asarray(source)).ndim != 1 or axis_of(line, axis):
        refuse("argsort() is compiled only for one dimension")
    order = sorted(range(len(line)), key=lambda place: line[place])
    if kind != "stable" and any(line[order[n - 1]] == line[order[n]] for n in range(1, len(line))):
        refuse("NumPy orders these ties differently on each processor; give kind='stable'")
    return new_array(order, line.shape, dtype_of(int))


@stands_for("numpy.unique")
def unique(source: Any, /, return_index: bool = False, *, return_counts: bool = False) -> Any:
    elements = list(flat(source := asarray(source)))
    kept = sorted(set(elements))
    found: Any = (array(kept, source.dtype),)
    if return_index:
        found = (*found, array([elements.index(one) for one in kept], int))
    if return_counts:
        found = (*found, array([elements.count(one) for one in kept], int))
    return found if return_index or return_counts else found[0]


def _running(name: str, combine: Any) -> None:
    @stands_for(*both(name))
    def running(source: Any, /, axis: Any = None, dtype: Any = None) -> Any:
        source = asarray(source).flatten() if axis is None else asarray(source)
        kind = result_dtype("sum", source) if dtype is None else dtype_of(dtype)
        made = array(source, kind)
        for line in _lines(made, axis or 0):
            for place in range(1, len(line)):
                line[place] = combine(cast(line[place - 1], kind), cast(line[place], kind))
        return made


_running("cumsum", lambda a, b: a + b)
_running("cumprod", lambda a, b: a * b)


@stands_for("numpy.bincount")
def bincount(source: Any, /, *, minlength: int = 0) -> Any:
    if (source := asarray(source)).ndim != 1 or minlength < 0:
        raise ValueError
    counts = [0] * minlength
    for element in source:
        if (number := index(element)) < 0:
            raise ValueError
        counts += [0] * (number + 1 - len(counts))
        counts[number] += 1
    return new_array(counts, (len(counts),), dtype_of(int))


@stands_for("numpy.diff")
def diff(source: Any, /, *, axis: int = -1) -> Any:
    lanes = swapaxes(source, 0, axis)
    later, earlier = swapaxes(lanes[1:], 0, axis), swapaxes(lanes[:-1], 0, axis)
    return later != earlier if lanes.dtype.kind == "b" else later - earlier


def _picked(source: Any, places: Any, axis: Any) -> Any:
    """A new array of the slices at these places."""
    lanes = ravel(source) if axis is None else swapaxes(source, 0, axis)
    taken = lanes[new_array(places, (len(places),), dtype_of(int))]
    return taken if not axis else by_rows(swapaxes(taken, 0, axis))


def _count(source: Any, axis: Any) -> Any:
    return source.size if axis is None else source.shape[axis]


@stands_for(*both("repeat"))
def repeat(source: Any, repeats: int, /, axis: Any = None) -> Any:
    source = asarray(source if is_array(source) or isinstance(source, (list, tuple)) else [source])
    if index(repeats) < 0:
        raise ValueError
    places = [place // repeats for place in range(_count(source, axis) * repeats)]
    return _picked(source, places, axis)


@stands_for("numpy.delete")
def delete(source: Any, places: Any, /, axis: Any = None) -> Any:
    every = range(_count(source := asarray(source), axis))
    if isinstance(places, slice):
        gone = list(every[places])
    elif is_array(places) or isinstance(places, (list, tuple)):
        if asarray(places).dtype.kind == "b":
            refuse("delete() by a mask is not compiled; index by its inverse")
        gone = [every[place] for place in places]
    else:
        gone = [every[places]]
    return _picked(source, [place for place in every if place not in gone], axis)


@stands_for("numpy.expand_dims")
def expand_dims(source: Any, /, axis: int) -> Any:
    place = axis_of((source := asarray(source))[None], axis)
    return source[(slice(None),) * place + (None,)]
