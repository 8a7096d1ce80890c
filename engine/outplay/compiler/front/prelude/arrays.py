"""NumPy's functions and methods."""

from typing import Any

from outplay.compiler.front.library import stands_for
from outplay.compiler.front.prelude.primitives import as_result, flat, long_list


def fill(storage: Any, elements: Any, array: Any) -> Any:
    for element in elements:
        storage.append(int(element))
    return array


def overwrite(array: Any, source: Any) -> Any:
    """The source may be a view of the array, so all of it is read first."""
    values, elements = long_list(), flat(array)
    for value in source:
        values.append(value)
    for place in range(len(elements)):
        elements[place] = values[place]
    return array


def contains(array: Any, wanted: Any) -> bool:
    return bool((array == wanted).any())


def _nonzero(elements: Any) -> int:
    total = 0
    for element in elements:
        total += int(element) != 0
    return total


@stands_for("numpy.count_nonzero")
def count_nonzero(array: Any, /) -> Any:
    elements = flat(array)
    return as_result(_nonzero(elements), "count_nonzero", elements)


@stands_for("numpy.any", "numpy.ndarray.any")
def any_(array: Any, /) -> Any:
    elements = flat(array)
    return as_result(_nonzero(elements) > 0, "any", elements)


@stands_for("numpy.all", "numpy.ndarray.all")
def all_(array: Any, /) -> Any:
    elements = flat(array)
    return as_result(_nonzero(elements) == len(elements), "all", elements)


@stands_for("numpy.sum", "numpy.ndarray.sum")
def sum_(array: Any, /) -> Any:
    elements, total = flat(array), 0
    for element in elements:
        total += int(element)
    return as_result(total, "sum", elements)


@stands_for("numpy.min", "numpy.amin", "numpy.ndarray.min")
def min_(array: Any, /) -> Any:
    return min(flat(array))


@stands_for("numpy.max", "numpy.amax", "numpy.ndarray.max")
def max_(array: Any, /) -> Any:
    return max(flat(array))
