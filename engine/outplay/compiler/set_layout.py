"""The table of a CPython set, which decides the order of a loop over it, as a list of ints.

    [hash, EMPTY or DUMMY for each slot ..., slots not EMPTY, members, where pop() goes on]

Hashes are unsigned. A table knows its members only by them, so a set in which two members share a
hash has no table. Neither has one whose hashes differ from one process to the next.
"""

from __future__ import annotations

import ctypes
from typing import Any

WORD = (1 << 64) - 1
EMPTY, DUMMY = WORD, 1 << 63  # no object has the first as its hash; the second is also "no hash"
FILL, USED, FINGER, COUNTS = -3, -2, -1, 3
MODULUS = (1 << 61) - 1  # a smaller int is its own hash


class _Set(ctypes.Structure):
    """What follows an object's header in `PySetObject`. An entry is a key and its hash."""

    _fields_ = (
        ("fill", ctypes.c_ssize_t),
        ("used", ctypes.c_ssize_t),
        ("mask", ctypes.c_ssize_t),
        ("entries", ctypes.POINTER(ctypes.c_uint64)),
    )


def has_steady_hash(key: Any) -> bool:
    """Whether it is an int or a tuple of such, whose hash is the same in every process."""
    method: object = type(key).__hash__
    if isinstance(key, tuple):
        return method is tuple.__hash__ and all(map(has_steady_hash, key))
    return method is int.__hash__


def table_of(members: frozenset[Any]) -> list[int] | None:
    hashes = {hash(key) & WORD for key in members if has_steady_hash(key)} - {DUMMY}
    if len(hashes) != len(members):
        return None
    body = _Set.from_address(id(members) + object.__basicsize__)
    words = body.entries[: 2 * (body.mask + 1)]
    slots = [
        EMPTY if not key else code if code in hashes else DUMMY
        for key, code in zip(words[::2], words[1::2], strict=True)
    ]
    return [*slots, body.fill, body.used, 0]


def survives_copying(members: Any) -> bool:
    """Whether every copy of a game has this set in the same order. A copy adds each member anew."""
    return isinstance(members, frozenset) or [*{key for key in members}] == [*members]
