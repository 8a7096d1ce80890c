"""Scores and moves in forms that mean the same on every worker, and in every release.

One worker may hold a game's values as ints and another as floats, so a long solve always holds a
score as a search of floats does. A checkpoint has it as a value and a number of plies.
"""

from __future__ import annotations

import bisect
import functools
from operator import index
from typing import Any

from outplay.errors import GameError
from outplay.game.scores import (
    FINISHED,
    INFINITY,
    MAX_VALUE,
    PLY_MASK,
    REAL_FINISHED,
    bits_of,
    code_of,
    finished,
    float_of_code,
    plies_of,
    value_of,
)
from outplay.game.stable_hash import stable_hash_of

NAMELESS = "?"


def widened(raw: int, is_real: bool, is_timed: bool) -> int:
    """A search's own score, in the long solve's form."""
    if is_real or abs(raw) >= INFINITY or (is_timed and abs(raw) <= FINISHED):
        return raw
    code = code_of(bits_of(float(value_of(raw) if is_timed else raw)))
    return finished(code, plies_of(raw), REAL_FINISHED) if is_timed else code


def narrowed(score: int, is_real: bool, is_timed: bool) -> int:
    """The least of a search's own scores that is as good."""
    if is_real or abs(score) >= INFINITY:
        return score
    most = finished(MAX_VALUE + 1, 0) if is_timed else MAX_VALUE + 1
    key = functools.partial(widened, is_real=False, is_timed=is_timed)
    return bisect.bisect_left(range(-most, most), score, key=key) - most


def written(score: int) -> list[Any] | None:
    """None if it is past every result."""
    if abs(score) >= INFINITY:
        return None
    plies = plies_of(score) if abs(score) > REAL_FINISHED else None
    return [float_of_code(value_of(score, REAL_FINISHED)), plies]


def read(fields: Any, beyond: int) -> int:
    if fields is None:
        return beyond
    value, plies = fields
    code = code_of(bits_of(float(value)))
    if plies is not None and not 0 <= index(plies) <= PLY_MASK:
        raise ValueError
    return code if plies is None else finished(code, plies, REAL_FINISHED)


def name_of(move: Any, game: Any) -> str:
    """It owes nothing to the order of the moves. Two of one position may have the same."""
    try:
        return "{:x}-{:x}".format(*stable_hash_of(move, game))
    except (GameError, TypeError, RecursionError):
        return NAMELESS
