"""Deques, heaps and bisection."""

import bisect
import heapq
from collections import deque
from operator import index
from typing import Any

from outplay.compiler.front.library import stands_for
from outplay.compiler.front.prelude.dicts import steady
from outplay.compiler.front.prelude.primitives import disturb, new


def _changed(queue: Any) -> Any:
    """Its items, which are about to move."""
    disturb(queue._items)
    return queue._items


@stands_for(deque.__init__)
def start(queue: Any, iterable: Any = (), maxlen: Any = None) -> None:
    queue.maxlen = None if maxlen is None else index(maxlen)
    if maxlen is not None and maxlen < 0:
        raise ValueError
    _changed(queue).clear()
    extend(queue, iterable)


@stands_for(deque.append)
def append(queue: Any, item: Any, /) -> None:
    _changed(queue).append(item)
    if queue.maxlen is not None and len(queue._items) > queue.maxlen:
        queue._items.pop(0)


@stands_for(deque.appendleft)
def appendleft(queue: Any, item: Any, /) -> None:
    _changed(queue).insert(0, item)
    if queue.maxlen is not None and len(queue._items) > queue.maxlen:
        queue._items.pop()


@stands_for(deque.extend)
def extend(queue: Any, items: Any, /) -> None:
    for item in list(items) if isinstance(items, deque) else items:
        append(queue, item)


@stands_for(deque.extendleft)
def extendleft(queue: Any, items: Any, /) -> None:
    for item in list(items) if isinstance(items, deque) else items:
        appendleft(queue, item)


@stands_for(deque.popleft)
def popleft(queue: Any, /) -> Any:
    return _changed(queue).pop(0)


@stands_for(deque.rotate)
def rotate(queue: Any, steps: int = 1, /) -> None:
    steps = index(steps)
    if items := _changed(queue):
        place = -steps % len(items)
        items[:] = items[place:] + items[:place]


@stands_for(deque.copy, deque.__copy__)
def copy(queue: Any, /) -> Any:
    made = new(type(queue))
    made._items, made.maxlen = list(queue._items), queue.maxlen
    return made


@stands_for(deque.__eq__)
def equal(queue: Any, other: Any, /) -> Any:
    return queue._items == other._items if isinstance(other, deque) else NotImplemented  # type: ignore[attr-defined]


stands_for(deque.reverse)(lambda queue, /: queue._items.reverse())
stands_for(deque.count)(lambda queue, item, /: queue._items.count(item))
stands_for(deque.index)(lambda queue, /, *args: queue._items.index(*args))
stands_for(deque.clear)(lambda queue, /: _changed(queue).clear())
stands_for(deque.remove)(lambda queue, item, /: _changed(queue).remove(item))
stands_for(deque.pop)(lambda queue, /: _changed(queue).pop())
stands_for(deque.__len__)(lambda queue, /: len(queue._items))
stands_for(deque.__iter__)(lambda queue, /: steady(queue._items))
stands_for(deque.__reversed__)(lambda queue, /: steady(queue._items, True))
stands_for(deque.__contains__)(lambda queue, item, /: item in queue._items)
stands_for(deque.__getitem__)(lambda queue, place, /: queue._items[index(place)])


@stands_for(deque.__setitem__)
def set_item(queue: Any, place: int, item: Any, /) -> None:
    queue._items[index(place)] = item


@stands_for(deque.__delitem__)
def delete_item(queue: Any, place: int, /) -> None:
    del _changed(queue)[index(place)]


@stands_for(deque.insert)
def insert(queue: Any, place: int, item: Any, /) -> None:
    if queue.maxlen is not None and len(queue._items) >= queue.maxlen:
        raise IndexError
    _changed(queue).insert(place, item)


@stands_for(deque.__iadd__)
def add_in_place(queue: Any, items: Any, /) -> Any:
    extend(queue, items)
    return queue


@stands_for(deque.__add__)
def add(queue: Any, other: Any, /) -> Any:
    if not isinstance(other, deque):
        raise TypeError
    return add_in_place(copy(queue), other)


# A heap's list can be read, so each item must end where Python's `heapq` leaves it: a new root goes
# down by the lesser children to a leaf, and then rises to its place.


def _checked(heap: Any) -> Any:
    if not isinstance(heap, list):
        raise TypeError
    return heap


def _rise(heap: Any, place: int, top: int) -> None:
    while place > top and heap[place] < heap[parent := (place - 1) // 2]:
        heap[place], heap[parent] = heap[parent], heap[place]
        place = parent


def _sink(heap: Any, top: int) -> None:
    place = top
    while (child := 2 * place + 1) < len(heap):
        child += child + 1 < len(heap) and not heap[child] < heap[child + 1]
        heap[place], heap[child] = heap[child], heap[place]
        place = child
    _rise(heap, place, top)


@stands_for(heapq.heappush)
def heappush(heap: Any, item: Any, /) -> None:
    list.append(heap, item)
    _rise(heap, len(heap) - 1, 0)


@stands_for(heapq.heapreplace)
def heapreplace(heap: Any, item: Any, /) -> Any:
    least, heap[0] = _checked(heap)[0], item
    _sink(heap, 0)
    return least


@stands_for(heapq.heappop)
def heappop(heap: Any, /) -> Any:
    last = list.pop(heap)
    return heapreplace(heap, last) if heap else last


@stands_for(heapq.heappushpop)
def heappushpop(heap: Any, item: Any, /) -> Any:
    return heapreplace(heap, item) if _checked(heap) and heap[0] < item else item


@stands_for(heapq.heapify)
def heapify(heap: Any, /) -> None:
    for top in range(len(_checked(heap)) // 2 - 1, -1, -1):
        _sink(heap, top)


@stands_for(heapq.nsmallest)
def nsmallest(n: int, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key)[: max(n, 0)]


@stands_for(heapq.nlargest)
def nlargest(n: int, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key, reverse=True)[: max(n, 0)]


def _bisecting(find: Any, insert: Any, after: bool) -> None:
    @stands_for(find)
    def place_of(
        items: Any, wanted: Any, /, lo: int = 0, hi: Any = None, *, key: Any = None
    ) -> int:
        if (low := index(lo)) < 0:
            raise ValueError
        high = len(items) if hi is None or hi == -1 else index(hi)
        while low < high:
            item = items[middle := (low + high) // 2]
            rank = item if key is None else key(item)
            if not wanted < rank if after else rank < wanted:
                low = middle + 1
            else:
                high = middle
        return low

    @stands_for(insert)
    def insort(items: Any, item: Any, /, lo: int = 0, hi: Any = None, *, key: Any = None) -> None:
        items.insert(place_of(items, item if key is None else key(item), lo, hi, key=key), item)


_bisecting(bisect.bisect_left, bisect.insort_left, False)
_bisecting(bisect.bisect_right, bisect.insort_right, True)
