"""What a player sees, as a hash: the same for equal values of a kind, compiled or not, anywhere.

Strategies of format 1 and pickled games rest on these hashes, so they cannot change.
A value is folded in after its parts, so no two read alike.
"""

from __future__ import annotations

import enum
import functools
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable
from types import SimpleNamespace
from typing import Any

from outplay.errors import GameError
from outplay.game.codecs.base import NAMED, attributes, is_built_in
from outplay.game.codecs.containers import is_subclassed
from outplay.game.scores import bits_of

MASK = (1 << 63) - 1
FACTOR, INCREMENT, SHIFT = 0x5851F42D4C957F2D, 0x14057B7EF767814F, 31
WIDE, REAL, TEXT, NOTHING, SEQUENCE, BAG, OBJECT, TURN = (
    number * 0x3F58476D1CE4E5B9 & MASK for number in range(1, 9)
)
CHUNK = 62  # bits of an int
OFFER_MASK = (1 << 48) - 1  # so that the sum of the most moves fits
MOVE_SHIFT = 10  # a move's hash is kept short enough for a float to hold

Folder = Callable[[int, Any], int]


def mixed(code: int, word: int) -> int:
    code = ((code ^ word) * FACTOR + INCREMENT) & MASK
    return code ^ code >> SHIFT


def view(game: Any, player: int) -> int:
    return folded(0, game.view(min(player, game.PLAYERS - 1)))


def choice(game: Any, move: Any) -> float:
    return float(_hash_of(move))


def move_hash(move: Any) -> int:
    return _hash_of_atom(move) if type(move) in (int, str) else _hash_of(move)


def _hash_of(move: Any) -> int:
    return folded(int(isinstance(move, list)), move) >> MOVE_SHIFT


_hash_of_atom = functools.lru_cache(maxsize=4096)(_hash_of)


def offer_hash(hashes: Iterable[int]) -> int:
    """Of the legal moves of a player, in any order. It is never 0."""
    return sum(mixed(move, TURN) & OFFER_MASK for move in hashes) + 1


def folded(code: int, value: Any) -> int:
    """The hash so far, with one more value in it. The compiler has its own version of this."""
    kind: type = type(value)
    try:
        return (folder_for(kind) or _other)(code, value)
    except RecursionError:
        raise GameError(
            "a view or a move holds an object that leads back to itself; "
            "give only what the player sees of it, such as a card's rank and suit"
        ) from None


@functools.lru_cache(maxsize=256)
def folder_for(kind: type) -> Folder | None:
    kinds: tuple[tuple[Any, Folder], ...] = (
        (int, fold_int),
        (enum.Enum, _member),
        (float, fold_float),
        (str, fold_text),
        (type(None), _nothing),
        (list | tuple | range | deque | bytes | bytearray, fold_items),
        (set | frozenset, _members),
        (OrderedDict, _pairs),
        (dict, _entries),
    )
    found = next((folder for bases, folder in kinds if issubclass(kind, bases)), None)
    return functools.partial(_tagged, found, tag) if found and (tag := kind_tag(kind)) else found


def tag_for(kind: type) -> int:
    return OBJECT ^ text_hash(kind.__name__)


def kind_tag(kind: type) -> int:
    """What tells a value from an equal one of the plainest kind, as False from 0; or 0."""
    if kind.__module__ in ("builtins", "collections", "numpy"):
        name = kind.__name__
        return tag_for(bool) if "bool" in name else tag_for(float) if "float" in name else 0
    return tag_for(kind)


def _tagged(folder: Folder, tag: int, code: int, value: Any) -> int:
    code = folder(code, value)
    for name in sorted(own := attributes(value) if is_subclassed(type(value)) else {}):
        code = folded(fold_text(code, name), own[name])
    return mixed(code, tag)


def _pairs(code: int, table: Any) -> int:
    for key in table:
        code = folded(folded(code, key), table[key])
    return mixed(code, BAG ^ len(table))


def fold_int(code: int, number: int) -> int:
    while not -1 << CHUNK <= number < 1 << CHUNK:
        code = mixed(mixed(code, WIDE), number & (1 << CHUNK) - 1)
        number >>= CHUNK
    return mixed(code, number & MASK)


def fold_float(code: int, number: float) -> int:
    if abs(number) < 1 << 53 and number == int(number):
        return mixed(code, int(number) & MASK)
    return mixed(fold_int(code, bits_of(number)), REAL)


def text_hash(text: str) -> int:
    code = TEXT
    for letter in text:
        code = mixed(code, ord(letter))
    return code


def fold_text(code: int, text: str) -> int:
    return mixed(code, text_hash(text))


def _member(code: int, member: enum.Enum) -> int:
    return fold_text(code, member._name_ or str(member._value_))


def _nothing(code: int, value: None) -> int:
    return mixed(code, NOTHING)


def fold_items(code: int, items: Any) -> int:
    for item in items:
        code = folded(code, item)
    return mixed(code, SEQUENCE ^ len(items))


def _members(code: int, members: Any) -> int:
    total = BAG
    for member in members:
        total ^= mixed(folded(BAG, member), BAG)
    return mixed(code, total)


def _entries(code: int, table: Any) -> int:
    total = BAG
    for key in table:
        total ^= mixed(folded(folded(BAG, key), table[key]), BAG)
    return mixed(code, total)


def _other(code: int, value: Any) -> int:
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        return folded(code, value.tolist())
    if hasattr(value, "as_integer_ratio"):  # a fraction or a decimal
        return fold_items(code, value.as_integer_ratio())
    is_data = type(value) is SimpleNamespace or not (callable(value) or is_built_in(type(value)))
    if is_data and (own := attributes(value)):
        code = fold_items(code, [own[name] for name in sorted(own)])
        return mixed(code, tag_for(type(value)))
    if id(value) in NAMED:
        return fold_text(code, NAMED[id(value)][1])
    raise GameError(
        f"with HIDDEN, views and moves must be plain values, and {value!r} is not one; use "
        "numbers, text, None, Enums, containers, or objects whose attributes are those"
    )
