"""The built-in functions that take iterables, and those of `itertools`.

One that returns an iterator takes hold of its arguments at the call, as Python's does, and only
then starts a generator. Python's `zip`, `map`, `filter` and `enumerate` do not remember that they
ran out: asked again, they ask their sources again.
"""

import enum
import functools
import itertools
import math
import sys
from collections.abc import Iterator
from operator import index
from typing import Any

from outplay.compiler.front.library import stands_for
from outplay.compiler.front.prelude.dicts import Values, View
from outplay.compiler.front.prelude.primitives import (
    ABSENT,
    PAUSE,
    are_numbers,
    extreme,
    is_fixed,
    is_float,
    is_frozen,
    is_iterator,
    is_sequence,
    is_unordered,
    lists_moves_freely,
    note_sorted,
    note_tie,
    same,
    special_method,
)
from outplay.compiler.front.prelude.sequences import sort_by


@stands_for(sorted)
def sorted_(source: Any, /, *, key: Any = None, reverse: bool = False) -> Any:
    if is_unordered(source):
        return _sorted_anyhow(source, key, index(reverse) != 0)
    items = list(source)
    items.sort(key=key, reverse=reverse)
    return items


def _sorted_anyhow(source: Any, key: Any, backwards: bool) -> Any:
    items = list(source)
    keys = list(items) if key is None else [key(item) for item in items]
    is_tied = sort_unordered(items, keys, backwards)
    if key is not None and lists_moves_freely():  # where a tie is likely to do no harm
        if not is_tied:
            note_sorted(items)
        return items
    note_tie(items, is_tied, key is not None)
    return as_ordered(items)


def sort_unordered(items: Any, keys: Any, backwards: bool) -> bool:
    """Gives whether two items tie, so that the order which they came in still shows."""
    sort_by(items, keys, backwards)
    for at in range(1, len(items)):
        is_after = keys[at] < keys[at - 1] if backwards else keys[at - 1] < keys[at]
        if not is_after and not same(None, items[at - 1], items[at]):
            return True
    return False


def as_ordered(items: Any) -> Any:
    """A copy that is not taken to be unordered."""
    return list(items)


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


def _plain_sum(items: Any, /, start: Any = 0) -> Any:
    for item in items:
        start = start + item
    return start


INTS_ARE_COMPENSATED = sys.version_info >= (3, 14)


def _compensated_sum(items: Any, /, start: Any = 0) -> Any:
    """What rounding loses is added at the end, or when a number is not one of Python's own."""
    lost: Any = None
    for item in items:
        if is_float(start) and type(start) is float:
            if type(item) is float or (INTS_ARE_COMPENSATED and isinstance(item, int)):
                big, small = (start, item) if abs(start) >= abs(item) else (item, start)
                lost = (0.0 if lost is None else lost) + (big - (start + item) + small)
            elif not isinstance(item, int):
                start, lost = _restored(start, lost), None
        start = start + item
    return _restored(start, lost)


def _restored(total: Any, lost: Any) -> Any:
    return total + lost if lost and math.isfinite(lost) else total


stands_for(sum)(_compensated_sum if sys.version_info >= (3, 12) else _plain_sum)


def _extreme(args: Any, key: Any, default: Any, least: bool) -> Any:
    if len(args) != 1 and default is not ABSENT:
        raise TypeError
    if len(args) == 1 and is_unordered(args[0]):
        return _extreme_anyhow(args[0], key, default, least)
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


def _extreme_anyhow(source: Any, key: Any, default: Any, least: bool) -> Any:
    items = list(source) if key is None else [(key(item), item) for item in source]
    if items:
        return best_of(items, key is not None, least)
    if default is ABSENT:
        raise ValueError
    return default


def best_of(items: Any, are_pairs: bool, least: bool) -> Any:
    """Of an unordered list. It is Python's choice if it beats every other item."""
    best = items[0]
    for item in items:
        if are_numbers(best, item):
            best = extreme(best, item, least)
        elif _beats(item, best, are_pairs, least):
            best = item
    for item in items:
        if not are_numbers(best, item) and not _beats(best, item, are_pairs, least):
            note_tie(items, not same(None, item, best), are_pairs)
    return best[1] if are_pairs else best


def _beats(item: Any, other: Any, are_pairs: bool, least: bool) -> Any:
    rank, other_rank = (item[0], other[0]) if are_pairs else (item, other)
    return rank < other_rank if least else rank > other_rank


CONSUMERS, GATHERERS = (sorted_, _extreme), (_sorted_anyhow, _extreme_anyhow)


@stands_for(min)
def min_(*args: Any, key: Any = None, default: Any = ABSENT) -> Any:
    return _extreme(args, key, default, True)


@stands_for(max)
def max_(*args: Any, key: Any = None, default: Any = ABSENT) -> Any:
    return _extreme(args, key, default, False)


@stands_for(next)
def next_(iterator: Any, default: Any = ABSENT, /) -> Any:
    if not is_iterator(iterator):
        try:
            return iterator.__next__()
        except StopIteration:
            if default is ABSENT:
                raise
            return default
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
    if (own := special_method(items, "reversed")) is not None:
        return own(items)  # type: ignore[no-any-return]
    if is_sequence(items) or special_method(items, "getitem") is not None:
        return _backwards(items, len(items))
    if is_iterator(items) or not isinstance(items, (View, Values, enum.EnumType)):
        raise TypeError
    return _backwards(listed := list(items), len(listed))  # type: ignore[arg-type]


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
        yield _combination(pools, count, total)


def _combination(pools: Any, count: int, step: int) -> Any:
    row: Any = ()
    for pool in pools:
        step //= len(pool)
        row = (*row, pool[count // step % len(pool)])
    return row


@stands_for(itertools.chain)
def chain(*sources: Any) -> Iterator[Any]:
    return (item for source in sources for item in source)


@stands_for(vars(itertools.chain)["from_iterable"])
def chain_from(kind: Any, sources: Any, /) -> Iterator[Any]:
    return (item for source in sources for item in source)


@stands_for(functools.reduce)
def reduce(function: Any, items: Any, total: Any = ABSENT, /) -> Any:
    for item in items:
        total = item if total is ABSENT else function(total, item)
    if total is ABSENT:
        raise TypeError
    return total


@stands_for(itertools.count)
def count(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    while True:
        yield start
        start += step


@stands_for(itertools.repeat)
def repeat(item: Any, times: Any = None) -> Iterator[Any]:
    for _ in count() if times is None else range(times):
        yield item


@stands_for(itertools.cycle)
def cycle(source: Any, /) -> Iterator[Any]:
    return _cycled(iter(source))


def _cycled(iterator: Any) -> Iterator[Any]:
    seen = []
    for item in iterator:
        seen.append(item)
        yield item
    while seen:
        yield from seen


@stands_for(itertools.islice)
def islice(source: Any, first: Any, stop: Any = ABSENT, step: Any = None, /) -> Iterator[Any]:
    start, stop = (0, first) if stop is ABSENT else (first or 0, stop)
    if start < 0 or (stop is not None and stop < 0) or (step is not None and step < 1):
        raise ValueError
    return _sliced(iter(source), start, stop, step or 1)


def _sliced(iterator: Any, start: int, stop: Any, step: int) -> Iterator[Any]:
    place = 0
    while stop is None or place < max(start, stop):
        if (item := next(iterator, PAUSE)) is PAUSE:
            return
        if place >= start and (place - start) % step == 0:
            yield item
        place += 1


@stands_for(itertools.accumulate)
def accumulate(iterable: Any, func: Any = None, *, initial: Any = None) -> Iterator[Any]:
    return _accumulated(iter(iterable), func, ABSENT if initial is None else initial)


def _accumulated(iterator: Any, function: Any, total: Any) -> Iterator[Any]:
    if total is not ABSENT:
        yield total
    for item in iterator:
        total = (
            item if total is ABSENT else total + item if function is None else function(total, item)
        )
        yield total


@stands_for(itertools.takewhile)
def takewhile(holds: Any, source: Any, /) -> Iterator[Any]:
    return _taken(holds, iter(source))


def _taken(holds: Any, iterator: Any) -> Iterator[Any]:
    for item in iterator:
        if not holds(item):
            return
        yield item


@stands_for(itertools.dropwhile)
def dropwhile(holds: Any, source: Any, /) -> Iterator[Any]:
    return _dropped(holds, iter(source))


def _dropped(holds: Any, iterator: Any) -> Iterator[Any]:
    dropping = True
    for item in iterator:
        if not (dropping := dropping and bool(holds(item))):
            yield item


@stands_for(itertools.pairwise)
def pairwise(source: Any, /) -> Iterator[Any]:
    return _paired(iter(source))


def _paired(iterator: Any) -> Iterator[Any]:
    before = ABSENT
    for item in iterator:
        if before is not ABSENT:
            yield before, item
        before = item


@stands_for(itertools.zip_longest)
def zip_longest(*sources: Any, fillvalue: Any = None) -> Iterator[Any]:
    return _longest(_iterators(sources), fillvalue)


def _longest(iterators: Any, fill: Any) -> Iterator[Any]:
    while True:
        row: Any = ()
        has_any = False
        for iterator in iterators:
            item = next(iterator, PAUSE)
            row, has_any = (*row, fill if item is PAUSE else item), has_any or item is not PAUSE
        if not has_any:
            return
        yield row


stands_for(itertools.starmap)(lambda function, rows, /: (function(*row) for row in rows))
stands_for(itertools.compress)(
    lambda data, selectors: (item for item, is_kept in zip(data, selectors) if is_kept)  # noqa: B905
)
stands_for(itertools.filterfalse)(
    lambda holds, items, /: (item for item in items if not (item if holds is None else holds(item)))
)


@stands_for(itertools.groupby)
def groupby(iterable: Any, key: Any = None) -> Iterator[Any]:
    return _grouped(_Groups(iter(iterable), key))


class _Groups:
    """The item that has been read ahead, which a group and the loop over the groups share."""

    def __init__(self, iterator: Any, key: Any) -> None:
        self.iterator, self.key, self.number = iterator, key, 0
        self.item = self.label = None
        self.has_item = False

    def look(self) -> bool:
        if not self.has_item:
            for item in self.iterator:
                self.item, self.label = item, item if self.key is None else self.key(item)
                self.has_item = True
                break
        return self.has_item

    def members(self, label: Any, number: int) -> Iterator[Any]:
        while self.number == number and self.look() and self.label == label:
            self.has_item = False
            yield self.item


def _grouped(groups: _Groups) -> Iterator[Any]:
    while groups.look():
        yield (label := groups.label), groups.members(label, groups.number)
        groups.number += 1
        while groups.look() and groups.label == label:
            groups.has_item = False


def _picked(pool: Any, places: Any, count: int) -> Any:
    return tuple([pool[places[place]] for place in range(count)])


def _rising(pool: Any, count: int, gap: int) -> Iterator[Any]:
    """Each choice of places that rise by at least the gap, in order."""
    places = [gap * place for place in range(count)]
    while not count or places[-1] < len(pool):
        yield _picked(pool, places, count)
        moved = count - 1
        while moved >= 0 and places[moved] + gap * (count - 1 - moved) >= len(pool) - 1:
            moved -= 1
        if moved < 0:
            return
        first = places[moved] + 1
        for place in range(moved, count):
            places[place] = first + gap * (place - moved)


def _counted(r: int) -> int:
    if index(r) < 0:
        raise ValueError
    return index(r)


stands_for(itertools.combinations)(lambda iterable, r: _rising(tuple(iterable), _counted(r), 1))
stands_for(itertools.combinations_with_replacement)(
    lambda iterable, r: _rising(tuple(iterable), _counted(r), 0)
)


@stands_for(itertools.permutations)
def permutations(iterable: Any, r: Any = None) -> Iterator[Any]:
    pool = tuple(iterable)
    return _arranged(pool, len(pool) if r is None else _counted(r))


def _arranged(pool: Any, count: int) -> Iterator[Any]:
    """The digits of a number, in falling bases, each pick one of the places that are left."""
    total = 1
    for taken in range(count):
        total *= max(len(pool) - taken, 0)
    for number in range(total):
        left, places, step = list(range(len(pool))), [], total
        for _ in range(count):
            step //= len(left)
            places.append(left.pop(number // step % len(left)))
        yield _picked(pool, places, count)
