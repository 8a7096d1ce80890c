"""Python's built-in functions, written in the Python that compiles.

These are translated like a game's own helpers, and never run. A trailing underscore marks a
built-in's stand-in, and `sequence_x` or `array_x` stands for a method `x`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from outplay.kernel.contract import is_sequence

ABSENT: Any = ...


def native(*args: Any) -> Any:
    """Operations that the translator itself supplies: `native("name", ...)`."""
    raise NotImplementedError


def optional(raw: int, dtype: Any) -> Any:
    return native("typed", raw >> 1, dtype) if raw else None


def pick(items: Any, index: int) -> Any:
    place = 0
    for item in items:
        if place == index:
            return item
        place += 1  # noqa: SIM113 (enumerate would come back here)
    raise IndexError


def look_up(pairs: Any, key: Any, default: Any = ABSENT) -> Any:
    for known, value in pairs:
        if known == key:
            return value
    if default is ABSENT:
        raise KeyError
    return default


def power(base: int, exponent: int) -> int:
    result = 1
    for _ in range(exponent):
        result *= base
    return result


def contains(items: Any, wanted: Any, negated: int) -> Any:
    for item in items:
        if item == wanted:
            return not negated
    return negated


def equal(left: Any, right: Any, negated: int) -> Any:
    if len(left) != len(right):
        return negated
    place = 0
    for item in left:
        if item != right[place]:
            return negated
        place += 1  # noqa: SIM113 (enumerate would not unroll for mixed items)
    return not negated


def precedes(left: Any, right: Any, or_equal: int) -> Any:
    for place in range(min(len(left), len(right))):
        if left[place] != right[place]:
            return left[place] < right[place]
    return len(left) < len(right) + or_equal


def concatenate(left: Any, right: Any, kind: str) -> Any:
    return native("as_kind", [*left, *right], kind)


def repeat(items: Any, times: int, kind: str) -> Any:
    return native("as_kind", [item for _ in range(times) for item in items], kind)


def select(items: Any, places: Any, kind: str) -> Any:
    return native("as_kind", [items[place] for place in places], kind)


def assign(items: Any, places: Any, values: Any) -> None:
    values = list(values)
    native("same_length", len(values), len(places))
    for source, place in enumerate(places):
        items[place] = values[source]


def unpack(items: Any, count: int) -> Any:
    return native("unpack", list(items), count)


def extend_in_place(items: Any, more: Any) -> Any:
    for item in list(more) if native("may_alias", items, more) else more:
        items.append(item)
    return items


def sequence_extend(items: Any, more: Any) -> None:
    extend_in_place(items, more)


def sequence_copy(items: Any) -> Any:
    return list(items)


def sequence_count(items: Any, wanted: Any) -> int:
    return sum(1 if item == wanted else 0 for item in items)


def sequence_index(items: Any, wanted: Any) -> int:
    for place, item in enumerate(items):
        if item == wanted:
            return place
    raise ValueError


def sequence_pop(items: Any, place: int = -1) -> Any:
    taken = items[place]
    for later in range(place % len(items) + 1, len(items)):
        items[later - 1] = items[later]
    native("shorten", items)
    return taken


def sequence_remove(items: Any, wanted: Any) -> None:
    items.pop(items.index(wanted))


def sequence_insert(items: Any, place: int, item: Any) -> None:
    place = max(place + len(items), 0) if place < 0 else min(place, len(items))
    items.append(item)
    for later in range(len(items) - 1, place, -1):
        items[later] = items[later - 1]
    items[place] = item


def sequence_reverse(items: Any) -> None:
    for place in range(len(items) // 2):
        items[place], items[~place] = items[~place], items[place]


def sequence_sort(items: Any, *, key: Any = None, reverse: bool = False) -> None:
    keys = [item if key is None else key(item) for item in items]
    for start in range(1, len(items)):
        at = start
        while at and (keys[at - 1] < keys[at] if reverse else keys[at] < keys[at - 1]):
            items[at - 1], items[at] = items[at], items[at - 1]
            keys[at - 1], keys[at] = keys[at], keys[at - 1]
            at -= 1


def array_sum(array: Any) -> Any:
    return native("array_total", array)


def array_any(array: Any) -> Any:
    return native("typed", any(native("flat", array)), "bool")


def array_all(array: Any) -> Any:
    return native("typed", all(native("flat", array)), "bool")


def array_min(array: Any) -> Any:
    return min(native("flat", array))


def array_max(array: Any) -> Any:
    return max(native("flat", array))


def array_count_nonzero(array: Any) -> Any:
    return sum(1 if item else 0 for item in native("flat", array))


def array_flatten(array: Any) -> Any:
    return native("flat", array)


def list_(items: Any = ()) -> Any:
    return native("copy", items) if native("is_short", items) else [item for item in items]


def tuple_(items: Any = ()) -> Any:
    return native("as_kind", list(items), "tuple")


def sorted_(items: Any, *, key: Any = None, reverse: bool = False) -> Any:
    result = list(items)
    result.sort(key=key, reverse=reverse)
    return result


def any_(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


def all_(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def sum_(items: Any, start: Any = 0) -> Any:
    for item in items:
        start = start + item
    return start


def _extreme(items: Any, key: Any, default: Any, name: str) -> Any:
    best = best_key = ABSENT
    for item in items[0] if len(items) == 1 else items:
        rank = item if key is None else key(item)
        if best is not ABSENT and key is None and native("plain_ints", best, item):
            best = best_key = native(name, best, item)
        elif best is ABSENT or (rank < best_key if name == "min" else rank > best_key):
            best, best_key = item, rank
    if best is ABSENT and default is ABSENT:
        raise ValueError
    return default if best is ABSENT else best


def min_(*items: Any, key: Any = None, default: Any = ABSENT) -> Any:
    return _extreme(items, key, default, "min")


def max_(*items: Any, key: Any = None, default: Any = ABSENT) -> Any:
    return _extreme(items, key, default, "max")


def divmod_(left: int, right: int) -> tuple[int, int]:
    return left // right, left % right


def pow_(base: int, exponent: int) -> Any:
    return base**exponent


def next_(iterator: Any, default: Any = ABSENT) -> Any:
    for item in iterator:
        return item
    if default is ABSENT:
        raise StopIteration
    return default


def enumerate_(items: Any, start: int = 0) -> Iterator[Any]:
    if is_sequence(items) and native("is_fixed", items):
        for place in range(len(items)):  # which bounds the count
            yield start + place, items[place]
    else:
        for item in items:
            yield start, item
            start += 1


def reversed_(items: Any) -> Iterator[Any]:
    last = len(items) - 1
    for place in range(len(items)):
        yield items[last - place]


def zip_(*sources: Any, strict: bool = False) -> Iterator[Any]:
    iterators = [iter(source) for source in sources]
    while iterators:
        row: list[Any] = []
        for iterator in iterators:
            for item in iterator:
                row.append(item)
                break
            else:
                if strict and (row or any(True for other in iterators for _ in other)):
                    raise ValueError
                return
        yield tuple(row)


def map_(function: Any, *sources: Any) -> Iterator[Any]:
    for row in zip(*sources):  # noqa: B905
        yield function(*row)


def filter_(function: Any, items: Any) -> Iterator[Any]:
    for item in items:
        if item if function is None else function(item):
            yield item


def product_(*sources: Any, repeat: int = 1) -> Iterator[Any]:
    pools = [source if is_sequence(source) else list(source) for source in sources] * repeat
    total = 1
    for pool in pools:
        total *= len(pool)
    for count in range(total):
        row, step = [], total
        for pool in pools:
            step //= len(pool)
            row.append(pool[count // step % len(pool)])
        yield tuple(row)


def chain_(*sources: Any) -> Iterator[Any]:
    for source in sources:
        yield from source
