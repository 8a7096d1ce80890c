"""Sets and frozensets. Their keys are kept in the order of our own hashes, which is not Python's.

In a game that needs Python's order, each set also has the table that CPython's would, or None.
Otherwise a set of small keys is a bitset.
"""

from typing import Any

from outplay.compiler.front.library import stands_for
from outplay.compiler.front.prelude import bitsets
from outplay.compiler.front.prelude import set_tables as tables
from outplay.compiler.front.prelude.dicts import contains, find, length, place_of
from outplay.compiler.front.prelude.primitives import (
    apart,
    are_alike,
    clear_bit,
    combine,
    constant_order,
    cut,
    has_none,
    hashed,
    is_dense,
    keeps_tables,
    loop_over,
    need_order,
    new,
    note_copy,
    note_loop,
    python_hash,
    set_bit,
    set_table,
    shorten,
    squeeze_in,
    table_of,
)

SETS: Any = set, frozenset


def _both(name: str) -> tuple[Any, ...]:
    return getattr(set, name), getattr(frozenset, name)


@stands_for(*_both("__iter__"))
def iterate(members: Any, /) -> Any:
    if (listed := constant_order(members)) is not None:
        return iter(listed)
    if is_dense(members):
        return bitsets.looped(members)
    note_loop(members)
    keys = members._keys
    if keeps_tables() and (table := table_of(members)) is not None:
        places = apart(tables.ranked, table, [python_hash(key) for key in keys])
        return loop_over([keys[place] for place in places], keys, True)
    return loop_over(keys, keys, False)


def _keys_of(members: Any) -> Any:
    return bitsets.keys_of(members) if is_dense(members) else members._keys


def _new(kind: Any) -> Any:
    members = new(kind)
    if keeps_tables():
        set_table(members, apart(tables.fresh))
    return members


def _follow(members: Any, change: Any, *args: Any) -> None:
    """Brings a set's table up to date with its keys."""
    set_table(members, apart(change, table_of(members), *args, len(members._keys)))


@stands_for(set.add)
def add(members: Any, key: Any, /) -> None:
    if insert(members, key) and keeps_tables():
        _follow(members, tables.added, python_hash(key))


def insert(members: Any, key: Any, /) -> bool:
    """Gives whether the key is new. The table is left to the caller."""
    if is_dense(members):  # which has no table
        set_bit(members, key)
        return True
    if place_of(members, key, code := hashed(None, key)) >= 0:
        return False
    hashes, place = members._hashes, len(members._hashes)
    while place and hashes[place - 1] > code:
        place -= 1
    squeeze_in(hashes, place, code)
    squeeze_in(members._keys, place, key)
    return True


@stands_for(set.discard)
def discard(members: Any, key: Any, /) -> None:
    if take_away(members, key) and keeps_tables():
        _follow(members, tables.dropped, python_hash(key))


def take_away(members: Any, key: Any, /) -> bool:
    """Gives whether the key was there. The table is left to the caller."""
    place = find(members, key)
    if is_dense(members):
        clear_bit(members, place)
        return True
    if place < 0:
        return False
    cut(members._hashes, place, 1)
    cut(members._keys, place, 1)
    return True


@stands_for(set.remove)
def remove(members: Any, key: Any, /) -> None:
    before = length(members)
    discard(members, key)
    if length(members) == before:
        raise KeyError


@stands_for(set.pop)
def pop(members: Any, /) -> Any:
    if not length(members):
        raise KeyError
    if is_dense(members):
        need_order(length(members) == 1)
        discard(members, key := _keys_of(members)[0])
        return key
    place = 0
    if keeps_tables() and (table := table_of(members)) is not None:
        code = apart(tables.popped, table)
        while python_hash(members._keys[place]) != code:
            place += 1
    else:
        need_order(len(members._keys) == 1)
    members._hashes.pop(place)
    return members._keys.pop(place)


@stands_for(set.clear)
def clear(members: Any, /) -> None:
    if is_dense(members):
        combine(members, "clear", members, None)
        return
    shorten(members._hashes, len(members._hashes))
    shorten(members._keys, len(members._keys))
    if keeps_tables():
        set_table(members, apart(tables.emptied, table_of(members)))


@stands_for(set.__init__)
def start(members: Any, source: Any = (), /) -> None:
    clear(members)
    update(members, source)


@stands_for(set.update)
def update(members: Any, /, *sources: Any) -> None:
    for source in sources:
        if not isinstance(source, SETS):
            _add_each(members, source)
        elif are_alike(members, source):
            absorb(members, source)
        elif not keeps_tables() or source is not members:
            for key in list(_keys_of(source)):
                insert(members, key)
            if keeps_tables():
                merge(members, table_of(source))


def absorb(members: Any, other: Any, /) -> None:
    combine(members, "or", members, other)


def merge(members: Any, table: Any, /) -> None:
    _follow(members, tables.merged, table)


def _add_each(members: Any, source: Any) -> None:
    if keeps_tables() and isinstance(source, dict) and type(source) is dict:
        set_table(members, apart(tables.roomy, table_of(members), len(source)))
    for key in source:
        add(members, key)


def _made(kind: Any, source: Any) -> Any:
    if not isinstance(source, SETS):
        _add_each(members := _new(kind), source)
        return members
    members = new(kind)
    if is_dense(members) or is_dense(source):
        update(members, source)
        return members
    members._keys, members._hashes = list(source._keys), list(source._hashes)
    note_copy(members, source)
    if keeps_tables():
        table = apart(tables.merged, apart(tables.fresh), table_of(source), len(source._keys))
        set_table(members, table)
    return members


@stands_for(set)
def set_(source: Any = (), /) -> Any:
    return _made(set, source)


@stands_for(frozenset)
def frozenset_(source: Any = (), /) -> Any:
    if keeps_tables() and isinstance(source, frozenset) and type(source) is frozenset:
        return source
    return _made(frozenset, source)


def _base(members: Any) -> Any:
    return set if isinstance(members, set) else frozenset


@stands_for(*_both("copy"))
def copy(members: Any, /) -> Any:
    return _base(members)(members)


def _as_set(source: Any) -> Any:
    return source if isinstance(source, SETS) else _made(set, source)


def _filtered(members: Any, other: Any, inside: bool) -> Any:
    """The table is left to the caller."""
    kept = new(_base(members))
    if are_alike(kept, members, other):
        combine(kept, "and" if inside else "sub", members, other)
        return kept
    if is_dense(kept) or is_dense(members) or is_dense(other):
        for key in _keys_of(members):
            if contains(other, key) == inside:
                insert(kept, key)
        return kept
    for place in range(len(members._keys)):
        key, code = members._keys[place], members._hashes[place]
        if (place_of(other, key, code) >= 0) == inside:
            kept._keys.append(key)
            kept._hashes.append(code)
    return kept


@stands_for(*_both("union"))
def union(members: Any, /, *sources: Any) -> Any:
    made = _made(_base(members), members)
    for source in sources:
        if not keeps_tables() or source is not members:
            update(made, source)
    return made


@stands_for(*_both("intersection"))
def intersection(members: Any, /, *sources: Any) -> Any:
    for source in sources:
        kept = _filtered(members, _as_set(source), True)
        if keeps_tables():
            is_plain = isinstance(source, SETS) and source is not members
            other = table_of(source) if is_plain else None
            set_table(kept, apart(tables.shared, table_of(members), other, len(kept._keys)))
        members = kept
    return members if sources else _made(_base(members), members)


@stands_for(*_both("difference"))
def difference(members: Any, /, *sources: Any) -> Any:
    if not sources:
        return _made(_base(members), members)
    kept = _filtered(members, other := _as_set(sources[0]), False)
    if keeps_tables():
        own = None if isinstance(sources[0], dict) else table_of(members)
        is_set = isinstance(sources[0], SETS)
        set_table(kept, apart(tables.without, own, table_of(other), is_set, len(kept._keys)))
    difference_update(kept, *sources[1:])
    return kept


@stands_for(*_both("symmetric_difference"))
def symmetric_difference(members: Any, source: Any, /) -> Any:
    other = _as_set(source)
    made = _filtered(members, other, False)
    if are_alike(made, members, other):
        combine(made, "xor", members, other)
        return made
    for key in _keys_of(_filtered(other, members, False)):
        insert(made, key)
    if keeps_tables():
        set_table(made, None)
    return made


def _become(members: Any, made: Any) -> None:
    if are_alike(members, made):
        combine(members, "copy", made, None)
        return
    if is_dense(members) or is_dense(made):
        start(members, list(_keys_of(made)))
        return
    members._keys[:], members._hashes[:] = made._keys, made._hashes
    if keeps_tables():
        set_table(members, apart(tables.replaced, table_of(members), table_of(made)))


@stands_for(set.intersection_update)
def intersection_update(members: Any, /, *sources: Any) -> None:
    _become(members, intersection(members, *sources))


@stands_for(set.difference_update)
def difference_update(members: Any, /, *sources: Any) -> None:
    for source in sources:
        other = _as_set(source)
        if are_alike(members, other):
            subtract(members, other)
            continue
        for key in list(_keys_of(other)):
            take_away(members, key)
        if keeps_tables():
            reduce(members, None if other is members else table_of(other))


def subtract(members: Any, other: Any, /) -> None:
    combine(members, "sub", members, other)


def reduce(members: Any, table: Any, /) -> None:
    _follow(members, tables.reduced, table)


@stands_for(set.symmetric_difference_update)
def _toggle(members: Any, other: Any, /) -> None:
    _become(members, symmetric_difference(members, other))


@stands_for(*_both("issubset"))
def issubset(members: Any, source: Any, /) -> Any:
    if are_alike(members, other := _as_set(source)):
        return has_none("sub", members, other)
    return all(contains(other, key) for key in _keys_of(members))


@stands_for(*_both("issuperset"))
def issuperset(members: Any, source: Any, /) -> Any:
    return issubset(_as_set(source), members)


@stands_for(*_both("isdisjoint"))
def isdisjoint(members: Any, source: Any, /) -> Any:
    if isinstance(source, SETS) and are_alike(members, source):
        return has_none("and", members, source)
    return not any(contains(members, key) for key in source)


def _operator(name: str, function: Any, change: Any) -> None:
    def operate(members: Any, other: Any, /) -> Any:
        return function(members, other) if isinstance(other, SETS) else NotImplemented

    def in_place(members: Any, other: Any, /) -> Any:
        if not isinstance(other, SETS):
            return NotImplemented
        change(members, other)
        return members

    stands_for(*_both(f"__{name}__"))(operate)
    if change:
        stands_for(getattr(set, f"__i{name}__"))(in_place)


_IN_PLACE = {"or": update, "and": intersection_update, "sub": difference_update, "xor": _toggle}

for _name, _function in {
    "or": union,
    "and": intersection,
    "sub": difference,
    "xor": symmetric_difference,
    "le": issubset,
    "ge": issuperset,
    "lt": lambda a, b: len(a) < len(b) and issubset(a, b),
    "gt": lambda a, b: len(a) > len(b) and issubset(b, a),
    "eq": lambda a, b: len(a) == len(b) and issubset(a, b),
}.items():
    _operator(_name, _function, _IN_PLACE.get(_name))
