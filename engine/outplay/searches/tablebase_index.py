"""Finding a position in a tablebase by its stable hash.

The index is a hash table whose entries are also in order, so it is the same however it was filled:

    word 0   the hash's key, or 0 where there is no entry
    word 1   | the hash's check 31 | its row 32 |

An entry lies at its key's *home*, or as soon after as the smaller keys allow. A row is the plies
to the end, and then one float or more. Until a game is solved, an entry has its position's number.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from outplay.game.scores import code_of
from outplay.searches.rule_calls import Slot
from outplay.searches.worker import SharedWords, Words, Worker, lent

NUMBER_MASK = (1 << 32) - 1
SPILL = 1024  # entries past the last home. The odds of needing more are below 1 in 10**100.
ABSENT = -1


class TablebaseIndex(Worker):
    index: SharedWords = lent()
    rows: Words = lent()
    homes: int
    positions: int
    row_count: int
    row_words: int
    merges: bool  # a player's position is hashed by its `table_key()`


def home_of(key: int, homes: int) -> int:
    return (key >> 32) * homes >> 31


def length_for(homes: int, positions: int) -> int:
    """The entries of an index, of which the last is always empty."""
    return homes + min(positions, SPILL) + 1


def place_for(index: SharedWords, homes: int, key: int, check: int) -> int:
    """The word at which a hash's entry starts, or would."""
    at = 2 * home_of(key, homes)
    while 0 < index[at] < key or (index[at] == key and index[at + 1] >> 32 < check):
        at += 2
    return at


def number_at(index: SharedWords, at: int, key: int, check: int) -> int:
    is_there = index[at] == key and index[at + 1] >> 32 == check
    return index[at + 1] & NUMBER_MASK if is_there else ABSENT


def insert(index: SharedWords, at: int, key: int, rest: int) -> None:
    while key:
        index[at], key = key, index[at]
        index[at + 1], rest = rest, index[at + 1]
        at += 2


def number_in(index: Sequence[int], homes: int, hashed: tuple[int, int]) -> int:
    """For Python's use, with an index that may be read only as it is needed."""
    words: Any = index
    return number_at(words, place_for(words, homes, *hashed), *hashed)


def stable_hash_of(s: TablebaseIndex, node: Slot) -> tuple[int, int]:
    if s.has_key and s.merges and not (s.has_chance and s.mover(node) < 0):
        return s.key_hash(node)
    return s.stable_hash(node)


def tablebase_row(s: TablebaseIndex, node: Slot) -> int:
    """The word at which a position's row starts, or ABSENT."""
    if not s.has_tablebase:
        return ABSENT
    key, check = stable_hash_of(s, node)
    number = number_at(s.index, place_for(s.index, s.homes, key, check), key, check)
    return number * s.row_words if key and 0 <= number < s.row_count else ABSENT


def scored_at(s: TablebaseIndex, at: int) -> int:
    """A value in a row, as a search without chance knows it."""
    return code_of(s.rows[at]) if s.is_real else int(s.float_of(s.rows[at]))
