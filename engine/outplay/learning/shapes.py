"""What a network reads of a game, by the names and the values of its attributes.

A position is read as a fixed number of integers, and each *reading* switches on some inputs. A
*shape* says how: it has a part for each kind of value that was seen at some place in the game.
"""

from __future__ import annotations

import enum
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

WORD_BITS = 60  # of a bitboard, in one reading
LARGEST = 1 << 61
ABSENT = -LARGEST - 1  # the reading of a number that is not there
MOST_INPUTS = 1 << 14
DEEPEST = 8


class Named(NamedTuple):
    """An Enum's member, as the key of a dict or a set."""

    enum: str
    name: str


class Number(NamedTuple):
    """It switches on the input of the last level that it reaches, once it is scaled."""

    scale: int
    levels: tuple[int, ...]  # the first is ABSENT
    usual: int  # the place of the commonest, which needs no input


class Bits(NamedTuple):
    width: int


class Token(NamedTuple):
    """One of a few names, counted from 1. Any other is 0."""

    of: str  # "text", an Enum's "member", or an object's "class"
    names: tuple[str, ...]
    usual: int


class Items(NamedTuple):
    of: str  # a "sequence", the "letters" of a text, or a dict's "values"
    length: int
    is_fixed: bool
    shape: Shape


class Entries(NamedTuple):
    of: str  # a "dict", or a "sequence" whose items are not alike
    keys: tuple[Any, ...]
    shape: Shape


class Members(NamedTuple):
    """Whether each is in a set."""

    keys: tuple[Any, ...]


class Fields(NamedTuple):
    fields: tuple[tuple[str, Shape], ...]


Part: TypeAlias = Number | Bits | Token | Items | Entries | Members | Fields
Shape: TypeAlias = tuple[Part, ...]
Column: TypeAlias = Number | Bits  # one reading
Leaf: TypeAlias = Number | Bits | Token
Path: TypeAlias = tuple[Any, ...]


def columns(shape: Shape) -> Iterator[Column]:
    for part in shape:
        match part:
            case Number():
                yield part
            case Bits(width):
                yield from (Bits(min(width - at, WORD_BITS)) for at in range(0, width, WORD_BITS))
            case Token(_, names, usual):
                yield Number(1, (ABSENT, *range(1, len(names) + 1)), usual)
            case Items(_, length, _, inner):
                yield from (one for _ in range(length) for one in columns(inner))
            case Entries(_, keys, inner):
                yield from (one for _ in keys for one in columns(inner))
            case Members(keys):
                yield from (Bits(1) for _ in keys)
            case Fields(fields):
                yield from (one for _, inner in fields for one in columns(inner))


def leaves(shape: Shape, path: Path = ()) -> Iterator[tuple[Path, Leaf]]:
    """Each part that holds no others, in the order of the inputs, with the keys that lead to it."""
    for part in shape:
        match part:
            case Items(_, length, _, inner):
                yield from (one for at in range(length) for one in leaves(inner, (*path, at)))
            case Entries(_, keys, inner):
                yield from (one for key in keys for one in leaves(inner, (*path, key)))
            case Members(keys):
                yield from (((*path, key), Bits(1)) for key in keys)
            case Fields(fields):
                yield from (one for name, inner in fields for one in leaves(inner, (*path, name)))
            case _:
                yield (*path, getattr(part, "of", None)), part


def inputs_of(column: Column) -> int:
    return column.width if isinstance(column, Bits) else len(column.levels) - 1


def is_key(value: Any) -> bool:
    """Whether a file can name it."""
    if isinstance(value, enum.Enum):
        return value.name in type(value).__members__
    return all(map(is_key, value)) if isinstance(value, tuple) else type(value) in (int, str, bool)


def named(key: Any) -> Any:
    """A key as a shape holds it."""
    if isinstance(key, enum.Enum):
        return Named(type(key).__name__, key.name)
    return (*map(named, key),) if isinstance(key, tuple) else key


def _key_to_json(key: Any) -> Any:
    if type(key) is Named:
        return key._asdict()
    return [*map(_key_to_json, key)] if type(key) is tuple else key


def to_json(shape: Shape) -> list[dict[str, Any]]:
    def written(part: Any) -> dict[str, Any]:
        own: dict[str, Any] = {"kind": type(part).__name__.lower()} | part._asdict()
        if "keys" in own:
            own["keys"] = _key_to_json(part.keys)
        if isinstance(part, Fields):
            own["fields"] = {name: to_json(inner) for name, inner in part.fields}
        return own | ({"shape": to_json(part.shape)} if "shape" in own else {})

    return [*map(written, shape)]


def from_json(data: Any, depth: int = 0) -> Shape:
    """Raises ValueError, or the like, for anything that `to_json` could not have written."""
    _require(depth <= 2 * DEEPEST and type(data) is list)
    return (*(_part(one, depth + 1) for one in data),)


def _part(data: Any, depth: int) -> Part:
    match data:
        case {"kind": "number", "scale": int(scale), "levels": list(levels), "usual": int(usual)}:
            _require(all(type(level) is int and level <= LARGEST for level in levels))
            _require(levels == sorted({ABSENT, *levels}) and levels[0] == ABSENT)
            _require(0 <= usual < len(levels) and 0 < scale <= 1 << 20)
            return Number(scale, (*levels,), usual)
        case {"kind": "bits", "width": int(width)} if 0 < width <= 256:
            return Bits(width)
        case {"kind": "token", "of": "text" | "member" | "class", "names": list(names)}:
            _require(all(type(name) is str for name in names))
            return Token(data["of"], (*names,), range(len(names) + 1).index(data["usual"]))
        case {"kind": "items", "of": "sequence" | "letters" | "values", "length": int(length)}:
            _require(0 < length <= MOST_INPUTS)
            return Items(data["of"], length, bool(data["is_fixed"]), _inner(data["shape"], depth))
        case {"kind": "entries", "of": "dict" | "sequence", "keys": list(keys)}:
            _require(data["of"] == "dict" or all(type(key) is int and key >= 0 for key in keys))
            return Entries(data["of"], _keys(keys), _inner(data["shape"], depth))
        case {"kind": "members", "keys": list(keys)}:
            return Members(_keys(keys))
        case {"kind": "fields", "fields": dict(fields)} if fields:
            _require(not any(name.startswith("__") for name in fields))
            return Fields((*((name, _inner(inner, depth)) for name, inner in fields.items()),))
    raise ValueError


def _inner(data: Any, depth: int) -> Shape:
    _require(bool(data))
    return from_json(data, depth)


def _keys(keys: list[Any]) -> tuple[Any, ...]:
    _require(bool(keys))
    return (*map(_key, keys),)


def _key(data: Any) -> Any:
    match data:
        case {"enum": str(kind), "name": str(name)}:
            return Named(kind, name)
        case list():
            return (*map(_key, data),)
    _require(is_key(data))
    return data


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError
