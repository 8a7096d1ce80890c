"""Sets and frozensets. Their keys are kept in the order of their hashes, which is not Python's."""

from typing import Any

from outplay.compiler.front.library import stands_for
from outplay.compiler.front.prelude.dicts import contains, place_of, steady
from outplay.compiler.front.prelude.primitives import cut, hashed, keys_of, new, shorten, squeeze_in

SETS: Any = set, frozenset


def _both(name: str) -> tuple[Any, ...]:
    return getattr(set, name), getattr(frozenset, name)


@stands_for(*_both("__iter__"))
def iterate(members: Any, /) -> Any:
    return steady(keys_of(members))


@stands_for(set.add)
def add(members: Any, key: Any, /) -> None:
    if place_of(members, key, code := hashed(None, key)) < 0:
        hashes, place = members._hashes, len(members._hashes)
        while place and hashes[place - 1] > code:
            place -= 1
        squeeze_in(hashes, place, code)
        squeeze_in(members._keys, place, key)


@stands_for(set.discard)
def discard(members: Any, key: Any, /) -> None:
    if (place := place_of(members, key, hashed(None, key))) >= 0:
        cut(members._hashes, place, 1)
        cut(members._keys, place, 1)


@stands_for(set.remove)
def remove(members: Any, key: Any, /) -> None:
    before = len(members._keys)
    discard(members, key)
    if len(members._keys) == before:
        raise KeyError


@stands_for(set.pop)
def pop(members: Any, /) -> Any:
    if not members._keys:
        raise KeyError
    members._hashes.pop(0)
    return members._keys.pop(0)


@stands_for(set.clear)
def clear(members: Any, /) -> None:
    shorten(members._hashes, len(members._hashes))
    shorten(members._keys, len(members._keys))


@stands_for(set.__init__)
def start(members: Any, source: Any = (), /) -> None:
    clear(members)
    update(members, source)


@stands_for(set.update)
def update(members: Any, /, *sources: Any) -> None:
    for source in sources:
        for key in list(source._keys) if isinstance(source, SETS) else source:
            add(members, key)


def _made(kind: Any, source: Any) -> Any:
    members = new(kind)
    if isinstance(source, SETS):
        members._keys, members._hashes = list(source._keys), list(source._hashes)
    else:
        for key in source:
            add(members, key)
    return members


@stands_for(set)
def set_(source: Any = (), /) -> Any:
    return _made(set, source)


@stands_for(frozenset)
def frozenset_(source: Any = (), /) -> Any:
    return _made(frozenset, source)


def _base(members: Any) -> Any:
    return set if isinstance(members, set) else frozenset


@stands_for(*_both("copy"))
def copy(members: Any, /) -> Any:
    return _made(_base(members), members)


def _as_set(source: Any) -> Any:
    return source if isinstance(source, SETS) else _made(set, source)


def _filtered(members: Any, sources: Any, inside: bool) -> Any:
    for source in sources:
        other, kept = _as_set(source), new(_base(members))
        for place in range(len(members._keys)):
            key, code = members._keys[place], members._hashes[place]
            if (place_of(other, key, code) >= 0) == inside:
                kept._keys.append(key)
                kept._hashes.append(code)
        members = kept
    return members if sources else copy(members)


@stands_for(*_both("union"))
def union(members: Any, /, *sources: Any) -> Any:
    update(made := copy(members), *sources)
    return made


@stands_for(*_both("intersection"))
def intersection(members: Any, /, *sources: Any) -> Any:
    return _filtered(members, sources, True)


@stands_for(*_both("difference"))
def difference(members: Any, /, *sources: Any) -> Any:
    return _filtered(members, sources, False)


@stands_for(*_both("symmetric_difference"))
def symmetric_difference(members: Any, source: Any, /) -> Any:
    other = _as_set(source)
    return union(difference(members, other), difference(other, members))


def _become(members: Any, made: Any) -> Any:
    members._keys[:], members._hashes[:] = made._keys, made._hashes
    return members


@stands_for(set.intersection_update)
def intersection_update(members: Any, /, *sources: Any) -> None:
    _become(members, intersection(members, *sources))


@stands_for(set.difference_update)
def difference_update(members: Any, /, *sources: Any) -> None:
    _become(members, difference(members, *sources))


@stands_for(*_both("issubset"))
def issubset(members: Any, source: Any, /) -> bool:
    other = _as_set(source)
    return all(contains(other, key) for key in members._keys)


@stands_for(*_both("issuperset"))
def issuperset(members: Any, source: Any, /) -> bool:
    return issubset(_as_set(source), members)


@stands_for(*_both("isdisjoint"))
def isdisjoint(members: Any, source: Any, /) -> bool:
    return not any(contains(members, key) for key in source)


def _operator(name: str, function: Any) -> None:
    def operate(members: Any, other: Any, /) -> Any:
        return function(members, other) if isinstance(other, SETS) else NotImplemented

    def in_place(members: Any, other: Any, /) -> Any:
        return (
            _become(members, function(members, other))
            if isinstance(other, SETS)
            else NotImplemented
        )

    stands_for(*_both(f"__{name}__"))(operate)
    if hasattr(set, f"__i{name}__"):
        stands_for(getattr(set, f"__i{name}__"))(in_place)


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
    _operator(_name, _function)
