"""The operators and methods of lists and tuples."""

from operator import index
from typing import Any

from outplay.compiler.front.library import stands_for
from outplay.compiler.front.prelude.primitives import (
    ABSENT,
    as_instance,
    blank,
    cut,
    finished,
    is_float,
    may_be_same,
    refuse,
    same,
    shorten,
    squeeze_in,
    starred,
)

INSERTED = 16  # a longer list is sorted by merging

# Making them


def collect(source: Any) -> Any:
    items = []
    for item in source:
        items.append(item)
    return items


def collect_tuple(source: Any) -> Any:
    return tuple(collect(source))


def copy_as(source: Any, kind: Any) -> Any:
    """A sequence's items, in memory."""
    made = blank(kind, count := len(source))
    for place in range(count):
        made[place] = source[place]
    return finished(made)


@stands_for(tuple.__new__)
def new_tuple(kind: Any, source: Any = (), /) -> Any:
    return as_instance(tuple(source), kind)


def concatenate(left: Any, right: Any, kind: Any) -> Any:
    made = blank(kind, len(left) + len(right))
    for place in range(len(left)):
        made[place] = left[place]
    for place in range(len(right)):
        made[len(left) + place] = right[place]
    return finished(made)


def repeat(source: Any, times: int, kind: Any) -> Any:
    made = blank(kind, count := len(source) * max(times, 0))
    for place in range(count):
        made[place] = source[place % len(source)]
    return finished(made)


def split(source: Any, before: int, after: int) -> Any:
    """What `a, *rest, z = source` assigns."""
    items = list(source)
    if len(items) < before + after:
        raise ValueError
    return starred(items, items[before : len(items) - after], before, after)


# Searching and comparing


def contains(items: Any, wanted: Any) -> bool:
    for item in items:  # noqa: SIM110
        if same(None, item, wanted):
            return True
    return False


@stands_for(list.count, tuple.count, range.count)
def count(items: Any, wanted: Any, /) -> int:
    total = 0
    for item in items:
        total += bool(same(None, item, wanted))
    return total


@stands_for(list.index, tuple.index)
def index_of(items: Any, wanted: Any, start: int = 0, stop: Any = ABSENT, /) -> int:
    start, stop = index(start), None if stop is ABSENT else index(stop)
    for place in (
        range(len(items)) if stop is None and start == 0 else range(len(items))[start:stop]
    ):
        if same(None, items[place], wanted):
            return place
    raise ValueError


stands_for(range.index)(lambda items, wanted, /: index_of(items, wanted))


def _first_difference(left: Any, right: Any) -> int:
    """Its place, or -1 if one sequence starts with the other."""
    place = 0
    for item in left:
        if place >= len(right):
            break
        if not same(None, item, right[place]):
            return place
        place += 1  # noqa: SIM113 (enumerate would not unroll for mixed items)
    return -1


def equal(left: Any, right: Any) -> bool:
    return len(left) == len(right) and _first_difference(left, right) < 0


def unequal(left: Any, right: Any) -> bool:
    return not equal(left, right)


def _deciding(left: Any, right: Any) -> Any:
    """The two values that order two sequences: the first items that differ, or the lengths."""
    place = 0
    for item in left:
        if place >= len(right):
            break
        if not same(None, item, right[place]):
            return item, right[place]
        place += 1  # noqa: SIM113
    return len(left), len(right)


def compare_lt(left: Any, right: Any) -> Any:
    a, b = _deciding(left, right)
    return a < b


def compare_le(left: Any, right: Any) -> Any:
    a, b = _deciding(left, right)
    return a <= b


def compare_gt(left: Any, right: Any) -> Any:
    a, b = _deciding(left, right)
    return a > b


def compare_ge(left: Any, right: Any) -> Any:
    a, b = _deciding(left, right)
    return a >= b


# Changing a list


def extend(items: Any, more: Any) -> None:
    for item in list(more) if may_be_same(items, more) else more:
        items.append(item)


@stands_for(list.__init__)
def start(items: Any, source: Any = (), /) -> None:
    items[:] = source


def repeat_in_place(items: Any, times: int) -> None:
    items[:] = items * times


def assign_slice(items: Any, places: range, source: Any) -> None:
    values, count = list(source), len(places)
    if len(values) != count and places.step != 1:
        raise ValueError
    if len(values) < count:
        cut(items, places.start + len(values), count - len(values))
    for number in range(len(values)):
        if number < count:
            items[places[number]] = values[number]
        else:
            squeeze_in(items, places.start + number, values[number])


def delete_slice(items: Any, places: range) -> None:
    if places.step == 1:
        cut(items, places.start, len(places))
    else:
        for place in places if places.step < 0 else places[::-1]:
            cut(items, place, 1)


@stands_for(list.copy)
def copy(items: Any, /) -> Any:
    return list(items)


@stands_for(list.clear)
def clear(items: Any, /) -> None:
    shorten(items, len(items))


@stands_for(list.pop)
def pop(items: Any, place: int = -1, /) -> Any:
    place = index(place)
    taken = items[place]
    if place == -1:
        shorten(items, 1)
    else:
        cut(items, place + len(items) if place < 0 else place, 1)
    return taken


@stands_for(list.remove)
def remove(items: Any, wanted: Any, /) -> None:
    items.pop(list.index(items, wanted))


@stands_for(list.insert)
def insert(items: Any, place: int, item: Any, /) -> None:
    place = index(place)
    if not -1 << 63 <= place < 1 << 63:
        raise OverflowError
    place = max(place + len(items), 0) if place < 0 else min(place, len(items))
    squeeze_in(items, place, item)


@stands_for(list.reverse)
def reverse(items: Any, /) -> None:
    for place in range(len(items) // 2):
        items[place], items[~place] = items[~place], items[place]


@stands_for(list.sort)
def sort(items: Any, /, *, key: Any = None, reverse: bool = False) -> None:
    backwards = index(reverse) != 0
    keys = list(items) if key is None else sort_keys(items, list(items), key)[1]
    sort_by(items, keys, backwards)


def sort_keys(items: Any, copied: Any, key: Any) -> Any:
    """`items` is held only so that the translator can see which list is being sorted."""
    keys = []
    for item in copied:
        keys.append(key(item))
    return items, keys


def _is_unordered(key: Any) -> Any:
    return key != key if is_float(key) else isinstance(key, (set, frozenset))


def sort_by(items: Any, keys: Any, backwards: bool) -> None:
    """Any stable sort gives Python's order, so long as the keys are in a total order."""
    for start in range(1, len(items)):
        if _is_unordered(keys[start - 1]) or _is_unordered(keys[start]):
            refuse("sorting sets or NaN is not compiled; give a key that orders them")
    if len(items) > INSERTED:
        merge_sort(items, keys, backwards)
        return
    for start in range(1, len(items)):
        at = start
        while at and _precedes(keys[at], keys[at - 1], backwards):
            items[at - 1], items[at] = items[at], items[at - 1]
            keys[at - 1], keys[at] = keys[at], keys[at - 1]
            at -= 1


def _precedes(key: Any, other: Any, backwards: bool) -> Any:
    return other < key if backwards else key < other


def merge_sort(items: Any, keys: Any, backwards: bool) -> None:
    count, width = len(items), 1
    order, merged = copy_as(range(count), list), copy_as(range(count), list)
    while width < count:
        left = right = middle = end = 0
        for place in range(count):
            if place == end:
                left, middle = place, min(place + width, count)
                right, end = middle, min(middle + width, count)
            if left == middle or (
                right < end and _precedes(keys[order[right]], keys[order[left]], backwards)
            ):
                merged[place], right = order[right], right + 1
            else:
                merged[place], left = order[left], left + 1
        order, merged, width = merged, order, 2 * width
    for start in range(count):  # each cycle of the permutation in turn
        at = start
        while (source := order[at]) != start:
            items[at], items[source] = items[source], items[at]
            keys[at], keys[source] = keys[source], keys[at]
            order[at], at = at, source
        order[at] = at
