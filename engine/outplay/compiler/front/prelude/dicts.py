"""Dicts. See `compiler.contents` for the three lists that one is made of."""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from outplay.compiler.contents import HASH_FACTOR, HASH_MASK
from outplay.compiler.front.library import stands_for
from outplay.compiler.front.prelude import bitsets
from outplay.compiler.front.prelude.primitives import (
    ABSENT,
    are_alike,
    clear_bit,
    combine,
    constant_place,
    copy_slots,
    count_bits,
    cut,
    disturb,
    entry_for,
    find_bit,
    find_hash,
    has_bit,
    hashed,
    is_dense,
    is_fixed,
    need_comparable,
    need_sound_hash,
    need_steady,
    new,
    note_copy,
    note_entry,
    note_loop,
    probe,
    same,
    set_bit,
    slot_count,
    slot_for,
    special_method,
    unplanned,
    vacate,
)


def _both(name: str) -> tuple[Any, ...]:
    return getattr(dict, name), getattr(OrderedDict, name)


def hash_items(key: Any) -> int:
    code = len(key) & HASH_MASK
    for part in key:
        code = (code * HASH_FACTOR + hashed(None, part)) & HASH_MASK
    return code


def place_of(table: Any, key: Any, code: int) -> Any:
    """In a dict or a set that is not dense, or else -1."""
    need_sound_hash(None, key)
    need_comparable(table._keys, key)
    if (place := constant_place(table._keys, key)) is not None:
        return place
    if (place := probe(table._keys, table._hashes, key, code)) is not None:
        return place
    hashes, place = table._hashes, -1
    while True:
        place = find_hash(hashes, code, place)
        if place >= len(hashes):
            return -1
        if same(None, table._keys[place], key):
            return place


def find(table: Any, key: Any) -> Any:
    return find_bit(table, key) if is_dense(table) else place_of(table, key, hashed(None, key))


@stands_for(dict.__contains__, set.__contains__, frozenset.__contains__)
def contains(table: Any, key: Any, /) -> Any:
    return has_bit(table, key) if is_dense(table) else place_of(table, key, hashed(None, key)) >= 0


@stands_for(dict.__len__, set.__len__, frozenset.__len__)
def length(table: Any, /) -> Any:
    return count_bits(table) if is_dense(table) else len(table._keys)


@stands_for(dict.__getitem__)
def item(table: Any, key: Any, /) -> Any:
    if (place := find(table, key)) >= 0:
        return entry_for(table, key, table._values[place])
    if (missing := special_method(table, "missing")) is None:
        raise KeyError
    return missing(table, key)


@stands_for(dict.get)
def get(table: Any, key: Any, default: Any = None, /) -> Any:
    place = find(table, key)
    return default if place < 0 else entry_for(table, key, table._values[place])


@stands_for(*_both("__setitem__"))
def set_item(table: Any, key: Any, value: Any, /) -> None:
    note_entry(None, key, value)
    if is_dense(table):
        table._values[set_bit(table, key)] = value
    elif (place := place_of(table, key, code := hashed(None, key))) >= 0:
        table._values[place] = value
    else:
        _add(table, key, code, value)


def _add(table: Any, key: Any, code: int, value: Any) -> None:
    table._keys.append(key)
    table._hashes.append(code)
    table._values.append(value)


@stands_for(*_both("setdefault"))
def setdefault(table: Any, key: Any, default: Any = None, /) -> Any:
    if (place := find(table, key)) >= 0:
        return table._values[place]
    if is_dense(table):
        set_item(table, key, default)
    else:
        _add(table, key, hashed(None, key), default)
    return default


def _drop(table: Any, start: int, count: int) -> None:
    if is_dense(table):
        for place in range(start, start + count):
            clear_bit(table, place)
            vacate(table._values, place)
        return
    disturb(table._keys)
    cut(table._keys, start, count)
    cut(table._hashes, start, count)
    cut(table._values, start, count)


@stands_for(*_both("pop"))
def pop(table: Any, key: Any, default: Any = ABSENT, /) -> Any:
    if (place := find(table, key)) >= 0:
        default = table._values[place]
        _drop(table, place, 1)
    elif default is ABSENT:
        raise KeyError
    return default


@stands_for(*_both("__delitem__"))
def delete(table: Any, key: Any, /) -> None:
    pop(table, key)


@stands_for(dict.popitem)
def _pop_last(table: Any, /) -> Any:
    return popitem(table)


@stands_for(OrderedDict.popitem)
def popitem(table: Any, /, last: bool = True) -> Any:
    if is_dense(table):
        unplanned()
    if not table._keys:
        raise KeyError
    place = len(table._keys) - 1 if last else 0
    pair = table._keys[place], table._values[place]
    _drop(table, place, 1)
    return pair


@stands_for(*_both("clear"))
def clear(table: Any, /) -> None:
    _drop(table, 0, slot_count(table) if is_dense(table) else len(table._keys))


def _entries(source: Any) -> Any:
    if isinstance(source, dict):
        return dict.items(source)
    if special_method(source, "getitem") is not None and hasattr(source, "keys"):
        return ((key, source[key]) for key in list(source.keys()))
    return source


@stands_for(*_both("update"), *_both("__init__"))
def update(table: Any, source: Any = (), /, **named: Any) -> None:
    for key, value in _entries(source):
        set_item(table, key, value)
    for key, value in named.items():
        set_item(table, key, value)


def of_pairs(pairs: Any) -> Any:
    update(table := new(dict), pairs)
    return table


def _copied(source: Any, kind: Any) -> Any:
    table = new(kind)
    if are_alike(table, source):
        combine(table, "copy", source, None)
        copy_slots(table, source._values)
    elif is_dense(table) or is_dense(source):
        for key, value in dict.items(source):
            set_item(table, key, value)
    else:
        table._keys, table._hashes = list(source._keys), list(source._hashes)
        table._values = list(source._values)
        note_copy(table, source)
    return table


@stands_for(dict)
def dict_(source: Any = (), /, **named: Any) -> Any:
    table = _copied(source, dict) if isinstance(source, dict) else of_pairs(source)
    update(table, **named)
    return table


@stands_for(dict.copy)
def copy(table: Any, /) -> Any:
    return _copied(table, dict)


@stands_for(OrderedDict.copy, Counter.copy)
def copy_alike(table: Any, /) -> Any:
    return _copied(table, type(table))


@stands_for(vars(dict)["fromkeys"], vars(OrderedDict)["fromkeys"])
def fromkeys(kind: Any, keys: Any, value: Any = None, /) -> Any:
    table = kind()
    for key in keys:
        table[key] = value
    return table


@stands_for(dict.__or__)
def union(table: Any, other: Any, /) -> Any:
    return merge(copy(table), other) if isinstance(other, dict) else NotImplemented


@stands_for(OrderedDict.__or__, defaultdict.__or__)
def union_alike(table: Any, other: Any, /) -> Any:
    return merge(table.copy(), other) if isinstance(other, dict) else NotImplemented


@stands_for(OrderedDict.move_to_end)
def move_to_end(table: Any, /, key: Any, last: bool = True) -> None:
    if is_dense(table):
        unplanned()
    if (place := find(table, key)) < 0:
        raise KeyError
    disturb(table._keys)
    end = len(table._keys) - 1 if last else 0
    table._keys.insert(end, table._keys.pop(place))
    table._hashes.insert(end, table._hashes.pop(place))
    table._values.insert(end, table._values.pop(place))


@stands_for(*_both("__ior__"))
def merge(table: Any, other: Any, /) -> Any:
    update(table, other)
    return table


@stands_for(dict.__eq__)
def equal(table: Any, other: Any, /) -> Any:
    return _has_same_items(table, other) if isinstance(other, dict) else NotImplemented


@stands_for(OrderedDict.__eq__)
def equal_in_order(table: Any, other: Any, /) -> Any:
    if isinstance(other, OrderedDict) and list(table) != list(other):
        return False
    return equal(table, other)


def _has_same_items(table: Any, other: Any) -> bool:
    if length(table) != length(other):
        return False
    for key, value in dict.items(table):
        place = find(other, key)
        if place < 0 or not same(None, value, other._values[place]):
            return False
    return True


# Loops and views


class Loop:
    """`disturb` finds these by the names of their fields."""

    def __init__(self, watched: Any) -> None:
        self._watched, self._is_disturbed = watched, False


def steady(keys: Any, backwards: bool = False) -> Any:
    """A loop over a set's or a deque's items, which must not change."""
    if is_fixed(keys):
        return reversed(keys) if backwards else iter(keys)
    return _steadily(Loop(keys), len(keys), backwards)


def _steadily(loop: Loop, count: int, backwards: bool) -> Iterator[Any]:
    for place in range(count):
        need_steady((len(loop._watched) == count) & (not loop._is_disturbed))
        yield loop._watched[count - 1 - place if backwards else place]
    if not backwards:
        need_steady((len(loop._watched) == count) & (not loop._is_disturbed))


def _looped(table: Any, part: str, backwards: bool = False) -> Any:
    """A loop over a dict's "keys", "values" or "items"."""
    if is_dense(table):
        if backwards:
            unplanned()
        keys = bitsets.looped(table)
        return keys if part == "keys" else _with_values(table, keys, part)
    note_loop(table, part != "values")
    keys = table._keys
    if part != "items" and is_fixed(keys):
        items = keys if part == "keys" else table._values
        return reversed(items) if backwards else iter(items)
    last = 0 if is_fixed(keys) or not keys else table._hashes[-1]
    return _through(table, Loop(keys), len(keys), last, part, backwards)


def _with_values(table: Any, keys: Any, part: str) -> Iterator[Any]:
    for key in keys:
        yield value_for(table, key) if part == "values" else (key, value_for(table, key))


def value_for(table: Any, key: Any) -> Any:
    return table._values[slot_for(table, key)]


def _through(
    table: Any, loop: Loop, count: int, last: int, part: str, backwards: bool
) -> Iterator[Any]:
    keys = loop._watched
    values: Any = None if part == "keys" else table._values
    for step in range(count):
        _need_same_keys(table, loop, count, last)
        place = count - 1 - step if backwards else step
        if part == "items":
            yield keys[place], values[place]
        else:
            yield keys[place] if part == "keys" else values[place]
    _need_same_keys(table, loop, count, last)


def _need_same_keys(table: Any, loop: Loop, count: int, last: int) -> None:
    """A function that is not inlined cannot tell the loop, but it leaves another key last."""
    if is_fixed(loop._watched):
        return
    if len(loop._watched) != count and not isinstance(table, OrderedDict):
        raise RuntimeError
    need_steady((len(loop._watched) == count) & (not loop._is_disturbed))
    need_steady(not count or table._hashes[count - 1] == last)


stands_for(*_both("__iter__"))(lambda table, /: _looped(table, "keys"))
stands_for(*_both("__reversed__"))(lambda table, /: _looped(table, "keys", True))


class View:
    def __init__(self, table: Any) -> None:
        self.table = table

    def __len__(self) -> Any:
        return length(self.table)

    def __eq__(self, other: object) -> Any:
        return set(self) == _as_set(other)  # type: ignore[call-overload]

    def __and__(self, other: Any) -> Any:
        return set(self).intersection(other)  # type: ignore[call-overload]

    def __or__(self, other: Any) -> Any:
        return set(self).union(other)  # type: ignore[call-overload]

    def __sub__(self, other: Any) -> Any:
        return set(self).difference(other)  # type: ignore[call-overload]

    def __rsub__(self, other: Any) -> Any:
        return set(other).difference(self)  # type: ignore[arg-type]

    def __xor__(self, other: Any) -> Any:
        return set(self).symmetric_difference(other)  # type: ignore[call-overload]

    def __le__(self, other: Any) -> Any:
        return set(self) <= _as_set(other)  # type: ignore[call-overload]

    def __lt__(self, other: Any) -> Any:
        return set(self) < _as_set(other)  # type: ignore[call-overload]

    def __ge__(self, other: Any) -> Any:
        return set(self) >= _as_set(other)  # type: ignore[call-overload]

    def __gt__(self, other: Any) -> Any:
        return set(self) > _as_set(other)  # type: ignore[call-overload]

    def isdisjoint(self, other: Any, /) -> Any:
        return not any(item in self for item in other)  # type: ignore[operator]

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__


def _as_set(other: Any) -> Any:
    return set(other) if isinstance(other, View) else other  # type: ignore[call-overload]


class Keys(View):
    def __iter__(self) -> Any:
        return _looped(self.table, "keys")

    def __reversed__(self) -> Any:
        return _looped(self.table, "keys", True)

    def __contains__(self, key: Any) -> Any:
        return contains(self.table, key)


class Values:
    def __init__(self, table: Any) -> None:
        self.table = table

    def __len__(self) -> Any:
        return length(self.table)

    def __iter__(self) -> Any:
        return _looped(self.table, "values")

    def __reversed__(self) -> Any:
        return _looped(self.table, "values", True)


class Items(View):
    def __iter__(self) -> Any:
        return _looped(self.table, "items")

    def __reversed__(self) -> Any:
        return _looped(self.table, "items", True)

    def __contains__(self, pair: Any) -> Any:
        if not isinstance(pair, tuple) or len(pair) != 2:
            return False
        place = find(self.table, pair[0])
        return place >= 0 and same(None, self.table._values[place], pair[1])


@stands_for(*_both("keys"))
def keys(table: Any, /) -> Any:
    return Keys(table)


@stands_for(*_both("values"))
def values(table: Any, /) -> Any:
    return Values(table)


@stands_for(*_both("items"))
def items(table: Any, /) -> Any:
    return Items(table)


# defaultdict and Counter


@stands_for(defaultdict.__init__)
def start_default(table: Any, factory: Any = None, source: Any = (), /, **named: Any) -> None:
    if factory is not None and not callable(factory):
        raise TypeError
    table.default_factory = factory
    update(table, source, **named)


@stands_for(defaultdict.__missing__)
def missing(table: Any, key: Any, /) -> Any:
    if table.default_factory is None:
        raise KeyError
    set_item(table, key, value := table.default_factory())
    return value


@stands_for(defaultdict.copy, defaultdict.__copy__)
def copy_default(table: Any, /) -> Any:
    made = _copied(table, type(table))
    made.default_factory = table.default_factory
    return made


@stands_for(Counter.__init__, Counter.update)
def count(table: Any, source: Any = None, /, **named: Any) -> None:
    if special_method(source, "getitem") is not None and isinstance(source, Mapping):
        for key, number in source.items():
            set_item(table, key, get(table, key, 0) + number)
    elif source is not None:
        for key in source:
            set_item(table, key, get(table, key, 0) + 1)
    if named:
        count(table, named)


@stands_for(Counter.most_common)
def most_common(table: Any, n: Any = None) -> Any:
    return sorted(table.items(), key=lambda pair: pair[1], reverse=True)[
        : None if n is None else max(n, 0)
    ]
