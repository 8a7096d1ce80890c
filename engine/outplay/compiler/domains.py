"""A small range of keys, each with a place of its own.

A set of such keys is a bitset. A dict is a bitset of the keys that it has, and an array with a
slot for every key. `layouts` decides which containers are *dense* in this way.
"""

from __future__ import annotations

import enum
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

WORD = 64
MOST_KEYS = 8 * WORD
BITS = "#"  # begins the name of a dense container's field of words
# The reasons of sites at which a layout has failed.
MISSHAPEN = "a value is not of the shape that its layout was chosen for"
TOO_LONG = "a list has outgrown its room in the state"
VACANT: Any = object()  # stands in a dict's empty slot. Its memory holds zeros.


def members_of(kind: Any) -> list[Any]:
    return list({id(member): member for member in kind.__members__.values()}.values())


@dataclass
class Domain:
    """Ints or members of an Enum from `low` on, or else the tuples of some other domains' keys."""

    types: list[type]  # the plainest first
    low: int
    count: int
    parts: list[Domain]

    @classmethod
    def of_tuples(cls, types: list[type], parts: list[Domain]) -> Domain:
        return cls(types, 0, math.prod(part.count for part in parts), parts)

    @property
    def words(self) -> int:
        return -(-self.count // WORD)

    @property
    def is_enumerated(self) -> bool:
        return issubclass(self.types[0], enum.Enum) and not issubclass(self.types[0], int)

    def numbers(self, key: Any) -> Iterator[int]:
        """One for each of its axes. Raises ValueError for a key of another shape."""
        if type(key) not in self.types:
            raise ValueError
        if self.parts:
            for part, item in zip(self.parts, key, strict=True):
                yield from part.numbers(item)
        else:
            yield members_of(type(key)).index(key) if self.is_enumerated else int(key)

    def axes(self) -> list[Domain]:
        return [axis for part in self.parts for axis in part.axes()] or [self]

    def place_of(self, key: Any) -> int:
        """Raises ValueError for a key that has none."""
        place = 0
        for axis, number in zip(self.axes(), self.numbers(key), strict=True):
            if not 0 <= number - axis.low < axis.count:
                raise ValueError
            place = place * axis.count + number - axis.low
        return place

    def key_at(self, place: int) -> Any:
        if self.is_enumerated:
            return members_of(self.types[0])[self.low + place]
        if not self.parts:
            return self.types[0](self.low + place)
        items = []
        for part in reversed(self.parts):
            place, rest = divmod(place, part.count)
            items.append(part.key_at(rest))
        return tuple.__new__(self.types[0], items[::-1])

    def words_for(self, keys: Any) -> tuple[int, ...]:
        bits = sum(1 << self.place_of(key) for key in keys)
        return (*(bits >> WORD * n & (1 << WORD) - 1 for n in range(self.words)),)

    def slots_for(self, table: dict[Any, Any]) -> list[Any]:
        slots = [VACANT] * self.count
        for key, value in dict.items(table):
            slots[self.place_of(key)] = value
        return slots


def domain_around(keys: list[Any]) -> Domain | None:
    """The smallest that holds these keys, if they are all of one shape that has one."""
    kind = type(keys[0])
    if any(type(key) is not kind for key in keys):
        return None
    if kind is tuple and len({*map(len, keys)}) == 1 and keys[0]:
        parts = [domain_around([*column]) for column in zip(*keys, strict=True)]
        return None if None in parts else Domain.of_tuples([kind], [*filter(None, parts)])
    if kind is int:
        return Domain([kind], min(keys), max(keys) - min(keys) + 1, [])
    is_plain = issubclass(kind, enum.Enum) and kind.__eq__ is object.__eq__
    return Domain([kind], 0, len(members_of(kind)), []) if is_plain else None


def places_in(words: tuple[int, ...]) -> list[int]:
    return [
        WORD * n + bit for n, word in enumerate(words) for bit in range(WORD) if word >> bit & 1
    ]
