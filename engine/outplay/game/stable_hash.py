"""A position's stable hash: a hash of what its attributes hold, by which a tablebase knows it.

Equal values have equal hashes, on any machine and however they are compiled. Tablebases of format 1
rest on this, so it cannot change: docs/formats.md defines it. `compiler.back.stable_hash` works
out the same from a compiled state.
"""

from __future__ import annotations

import enum
import functools
import hashlib
from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from outplay.errors import GameError
from outplay.game import contract
from outplay.game.chance import CHANCE
from outplay.game.codecs import arrays
from outplay.game.codecs.base import CODECS, NAMED
from outplay.game.codecs.closures import holds_state
from outplay.game.scores import bits_of
from outplay.game.states import (
    MISSING,
    SHARED,
    attributes,
    is_array,
    is_immutable,
    is_numpy_scalar,
    own_value,
)

StableHash = tuple[int, int]  # a key, which is odd and has 63 bits, and a check of 31

MASK = (1 << 64) - 1
FACTORS = 0x9E3779B97F4A7C15, 0xD1342543DE82EF95
INT, WIDE, REAL, TEXT, NAME, SEQUENCE, BAG, AGAIN, FIELD, END = (
    number * 0xBF58476D1CE4E5B9 & MASK for number in range(1, 11)
)
EVERYTHING = -1  # in place of a part
KEPT_CONSTANTS = 64

_constants: dict[int, tuple[Any, StableHash]] = {}  # by id


class Unhashable(Exception):
    """A position's hash would leave something out: perhaps the attributes that are named."""


class Part(NamedTuple):
    """What counts of the values at some place in a game. It gives other parts by their numbers."""

    fields: tuple[tuple[str, int], ...]  # the attributes, in the order of their names
    items: int  # of a container: its items, keys and values
    is_shared: bool  # whether it matters that two of them are one object
    is_ordered: bool = False  # whether the order of a dict matters
    marked: tuple[str, ...] = ()  # the types that are told from others of equal value, as bool is


class HashScheme(NamedTuple):
    parts: tuple[Part, ...]  # the game's own comes first
    # The attributes that are read but do not change, each with its hash. They are left out of a
    # position's, so a position in which one differs has no place among these.
    settings: tuple[tuple[str, StableHash], ...]
    # If positions are merged, how `table_key()` is read: as its numbers alone, or as any value is.
    keys: Literal["flat", "whole"] | None = None

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.parts[0].fields]

    def stable_hash(self, game: Any) -> StableHash:
        writer = Writer(self.parts, game)
        if self.keys is None or contract.mover(game) == CHANCE:
            for name, part in self.parts[0].fields:
                writer.field(name, own_value(game, name), part)
        else:
            key = game.table_key()
            for value in _flat(key) if self.keys == "flat" else [key]:
                writer.value(value, EVERYTHING)
        return writer.finish()

    def differences(self, game: Any) -> list[str]:
        """The settings that are not this game's."""
        values = ((name, stable_hash, own_value(game, name)) for name, stable_hash in self.settings)
        return [
            n
            for n, stable_hash, v in values
            if v is not MISSING and stable_hash_of(v, game) != stable_hash
        ]

    def require_rest_as_in(self, start: Any, game: Any) -> None:
        """Sees that the attributes which its hashes leave out have not changed."""
        for name in (attributes(game).keys() | attributes(start).keys()).difference(self.names):
            if own_value(game, name) is not own_value(start, name):
                raise Unhashable(name)


def stable_hash_of(value: Any, game: Any) -> StableHash:
    """That of one of a game's attributes, whole."""
    if id(value) in _constants:
        return _constants[id(value)][1]
    writer = Writer((), game)
    writer.value(value, EVERYTHING)
    stable_hash = writer.finish()
    if isinstance(value, tuple) and is_immutable(value):
        if len(_constants) > KEPT_CONSTANTS:
            _constants.clear()
        _constants[id(value)] = value, stable_hash
    return stable_hash


@functools.lru_cache(maxsize=1024)
def word_for(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode(errors="replace")).digest()[:8], "little")


def name_for(value: Any) -> str:
    """Of None, an Enum's member, a class, a function or a module."""
    if isinstance(value, enum.Enum):
        return value._name_ or str(value._value_)
    name = getattr(value, "__qualname__", None) or getattr(value, "__name__", None) or str(value)
    return f"{name}{value.__code__.co_firstlineno}" if name.endswith("<lambda>") else name


def _flat(key: Any) -> Iterator[int]:
    if isinstance(key, int) or is_numpy_scalar(key):
        yield int(key)
    elif isinstance(key, enum.Enum):
        yield [*dict.fromkeys(type(key).__members__.values())].index(key)
    elif isinstance(key, str):
        yield int.from_bytes(key.encode(errors="replace"), "little")
    elif contract.is_float(key):
        yield bits_of(key)
    else:
        for part in key:
            yield from _flat(part)


class Writer:
    """It takes in a position as words, each with a tag, and keeps two running hashes of them."""

    def __init__(self, parts: tuple[Part, ...], game: Any) -> None:
        self._parts, self._game = parts, game
        self._sums = 0, 0
        self._seen: dict[int, tuple[int, Any]] = {}

    def add(self, tag: int, word: int) -> None:
        first, second = self._sums
        first = ((first + tag ^ word) & MASK) * FACTORS[0]
        second = ((second ^ tag) + word & MASK) * FACTORS[1]
        self._sums = (first >> 64 ^ first) & MASK, (second >> 64 ^ second) & MASK

    def finish(self) -> StableHash:
        self.add(END, 0)
        return self._sums[0] >> 1 | 1, self._sums[1] >> 33

    def field(self, name: str, value: Any, part: int) -> None:
        if value is not MISSING:
            self.add(FIELD, word_for(name))
            self.value(value, part)

    def value(self, value: Any, part: int) -> None:
        if part != EVERYTHING and type(value).__name__ in self._parts[part].marked:
            self.add(NAME, word_for(type(value).__name__))
        if isinstance(value, int) or (type(value) is not list and is_numpy_scalar(value)):
            number = int(value)
            while not -1 << 63 <= number < 1 << 63:
                self.add(WIDE, number)
                number >>= 64
            self.add(INT, number)
        elif value is None or isinstance(value, SHARED):
            if holds_state(value, self._game):
                raise GameError(
                    f"a tablebase cannot see the variables of {name_for(value)}, which it changes; "
                    "keep them on self"
                )
            self.add(NAME, word_for(name_for(value)))
        elif isinstance(value, str):
            self.add(TEXT, len(value))
            for letter in value:
                self.add(INT, ord(letter))
        elif contract.is_float(value):
            is_whole = abs(value) < 1 << 53 and value == int(value)
            self.add(*((INT, int(value)) if is_whole else (REAL, bits_of(value))))
        elif id(value) in NAMED:
            self.add(NAME, word_for(NAMED[id(value)][1]))
        elif value is self._game:
            self.add(NAME, word_for("self"))
        elif is_array(value):
            if self._is_again(owner := arrays.owner(value), part) and is_array(owner):
                self.add(INT, (arrays.address(value) - arrays.address(owner)) // value.itemsize)
            self._grid(value.tolist(), value.ndim, self._items_part(part))
        elif isinstance(value, tuple | range) or not self._is_again(value, part):
            self._object(value, part)

    def _items_part(self, part: int) -> int:
        return part if part == EVERYTHING else self._parts[part].items

    def _is_again(self, value: Any, part: int) -> bool:
        if not (CODECS[type(value)].has_identity if part == EVERYTHING else self._parts[part][2]):
            return False
        if id(value) in self._seen:
            self.add(AGAIN, self._seen[id(value)][0])
            return True
        self._seen[id(value)] = len(self._seen), value
        return False

    def _grid(self, rows: Any, dimensions: int, part: int) -> None:
        if not dimensions:
            return self.value(rows, part)
        self.add(SEQUENCE, len(rows))
        for row in rows:
            self._grid(row, dimensions - 1, part)

    def _object(self, value: Any, part: int) -> None:
        inner = self._items_part(part)
        is_ordered = part != EVERYTHING and self._parts[part].is_ordered
        if isinstance(value, range):
            self._grid((value.start, value.stop, value.step), 1, inner)
        elif isinstance(value, list | tuple | deque | bytes | bytearray):
            self._grid(value, 1, inner)
        elif isinstance(value, dict) and (is_ordered or isinstance(value, OrderedDict)):
            self._grid([one for pair in value.items() for one in pair], 1, inner)
        elif isinstance(value, dict | set | frozenset):
            self._bag(value.items() if isinstance(value, dict) else zip(value), inner)
        else:
            self.add(NAME, word_for(type(value).__name__))
            if type(value) is object:
                raise GameError(
                    "a tablebase cannot tell one bare object() from another; use an Enum"
                )
            if (
                part == EVERYTHING
                and not attributes(value)
                and CODECS[type(value)].name != "object"
            ):
                self._grid([*CODECS[type(value)].parts(value)], 1, part)
        if type(value) not in (list, tuple):
            own = attributes(value)
            fields = self._parts[part].fields if part >= 0 else [(n, part) for n in sorted(own)]
            for name, part_of_field in fields:
                self.field(name, own.get(name, MISSING), part_of_field)
        if not isinstance(value, list | tuple | range):
            self.add(END, 0)

    def _bag(self, entries: Iterable[tuple[Any, ...]], part: int) -> None:
        """Each entry is hashed apart, and those hashes are added up, so that order has no say."""
        outer, first, second = self._sums, 0, 0
        for entry in entries:
            self._sums = 0, 0
            for value in entry:
                self.value(value, part)
            self.add(END, 0)
            first, second = first + self._sums[0], second + self._sums[1]
        self._sums = outer
        self.add(BAG, first)
        self.add(BAG, second)
