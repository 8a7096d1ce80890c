"""The built-in functions that take iterables, and those of `itertools`.

One that returns an iterator takes hold of its arguments at the call, as Python's does, and only
then starts a generator. Python's `zip`, `map`, `filter` and `enumerate` do not remember that they
ran out: asked again, they ask their sources again.
"""

import itertools
from collections.abc import Iterator
from operator import index
from typing import Any

from outplay.compiler.front.library import stands_for
from outplay.compiler.front.prelude.primitives import (
    ABSENT,
    PAUSE,
    are_numbers,
    extreme,
    is_fixed,
    is_frozen,
    is_iterator,
    sequence,
)


@stands_for(sorted)
def sorted_(source: Any, /, *, key: Any = None, reverse: bool = False) -> Any:
    items = list(source)
    items.sort(key=key, reverse=reverse)
    return items


@stands_for(any)
def any_(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


@stands_for(all)
def all_(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


@stands_for(sum)
def sum_(items: Any, /, start: Any = 0) -> Any:
    for item in items:
        start = start + item
    return start


def _extreme(args: Any, key: Any, default: Any, least: bool) -> Any:
    if len(args) != 1 and default is not ABSENT:
        raise TypeError
    best = best_key = ABSENT
    for item in args[0] if len(args) == 1 else args:
        rank = item if key is None else key(item)
        if key is None and are_numbers(best, item):
            best = best_key = extreme(best, item, least)
        elif best is ABSENT or (rank < best_key if least else rank > best_key):
            best, best_key = item, rank
    if best is ABSENT and default is ABSENT:
        raise ValueError
    return default if best is ABSENT else best


@stands_for(min)
def min_(*args: Any, key: Any = None, default: Any = ABSENT) -> Any:
    return _extreme(args, key, default, True)


@stands_for(max)
def max_(*args: Any, key: Any = None, default: Any = ABSENT) -> Any:
    return _extreme(args, key, default, False)


@stands_for(next)
def next_(iterator: Any, default: Any = ABSENT, /) -> Any:
    if not is_iterator(iterator):
        raise TypeError
    for item in iterator:
        return item
    if default is ABSENT:
        raise StopIteration
    return default


@stands_for(enumerate)
def enumerate_(source: Any, /, start: int = 0) -> Iterator[Any]:
    if is_fixed(source):
        return _numbered_places(source, index(start))
    return _numbered(iter(source), index(start))


def _numbered_places(items: Any, start: int) -> Iterator[Any]:
    for place in range(len(items)):  # which bounds the count
        yield start + place, items[place]


def _numbered(iterator: Any, count: int) -> Iterator[Any]:
    while True:
        for item in iterator:
            yield count, item
            count += 1
        yield PAUSE


@stands_for(reversed)
def reversed_(items: Any, /) -> Iterator[Any]:
    return _backwards(items, len(sequence(items)))


def _backwards(items: Any, count: int) -> Iterator[Any]:
    for step in range(count):
        if not is_fixed(items) and count - step > len(items):
            return
        yield items[count - 1 - step]


def _iterators(sources: Any) -> Any:
    return tuple([iter(source) for source in sources])


@stands_for(zip)
def zip_(*sources: Any, strict: bool = False) -> Iterator[Any]:
    return _zipped(_iterators(sources), bool(strict))


def _zipped(iterators: Any, strict: bool) -> Iterator[Any]:
    while iterators:
        row = _row(iterators, strict)
        yield PAUSE if row is None else row


def _row(iterators: Any, strict: bool) -> Any:
    row: Any = ()
    for iterator in iterators:
        for item in iterator:
            row = (*row, item)
            break
        else:
            if strict and (row or any(True for other in iterators[1:] for _ in other)):
                raise ValueError
            return None
    return row


@stands_for(map)
def map_(function: Any, source: Any, /, *others: Any) -> Iterator[Any]:
    return _mapped(function, _iterators((source, *others)))


def _mapped(function: Any, iterators: Any) -> Iterator[Any]:
    while True:
        row = _row(iterators, False)
        yield PAUSE if row is None else function(*row)


@stands_for(filter)
def filter_(function: Any, source: Any, /) -> Iterator[Any]:
    return _filtered(function, iter(source))


def _filtered(function: Any, iterator: Any) -> Iterator[Any]:
    while True:
        for item in iterator:
            if item if function is None else function(item):
                yield item
        yield PAUSE


@stands_for(itertools.product)
def product(*sources: Any, repeat: int = 1) -> Iterator[Any]:
    if index(repeat) < 0:
        raise ValueError
    if not repeat:
        return _combinations(())
    pools = [source if is_frozen(source) else tuple(source) for source in sources]
    return _combinations(tuple(pools) * repeat)


def _combinations(pools: Any) -> Iterator[Any]:
    total = 1
    for pool in pools:
        total *= len(pool)
    for count in range(total):
        row, step = [], total
        for pool in pools:
            step //= len(pool)
            row.append(pool[count // step % len(pool)])
        yield tuple(row)


@stands_for(itertools.chain)
def chain(*sources: Any) -> Iterator[Any]:
    for source in sources:
        yield from source
