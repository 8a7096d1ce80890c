"""A game of opposed players with no chance, in a few bytes for each position.

Its moves lie on a *tape* of bits, which is written in the order of the positions and read
backwards. An item is a number and a flag, and a small number takes few bits:

    | the number, less its top bit | its bit length 5 | the flag 1 |

A position has an item for each move, and then one of its own:

    a move           how many positions ago its child was found, or 0 if by this move; turned
    with moves       their number; 0
    a finished one   its row; 1

Positions with the same result share a row, of which there are seldom more than a few hundred.
"""

from __future__ import annotations

from outplay.searches.numbers import HALF_MASK
from outplay.searches.tablebase_index import TablebaseIndex
from outplay.searches.worker import HalfWords, lent

DRAWN = 0  # a row
ITEM_BYTES = 5  # at most
RECENT, TRIES = 65521, 8  # places in the index of rows, and how many of them a row may have


class Tape(TablebaseIndex):
    tape: HalfWords = lent()
    taped: int  # bits
    recent_rows: HalfWords = lent()


def put(s: Tape, number: int, flag: int) -> None:
    length = s.bit_length(number)
    put_bits(s, number ^ (1 << length >> 1), max(length - 1, 0))
    put_bits(s, length << 1 | flag, 6)


def put_bits(s: Tape, bits: int, count: int) -> None:
    at = s.taped >> 5
    both = s.tape[at] | bits << (s.taped & 31)
    s.tape[at], s.tape[at + 1] = both & HALF_MASK, both >> 32
    s.taped += count


def take(s: Tape) -> tuple[int, int]:
    """The last number and its flag."""
    tail = take_bits(s, 6)
    return take_bits(s, max((tail >> 1) - 1, 0)) | 1 << (tail >> 1) >> 1, tail & 1


def take_bits(s: Tape, count: int) -> int:
    s.taped -= count
    at = s.taped >> 5
    return (s.tape[at] | s.tape[at + 1] << 32) >> (s.taped & 31) & (1 << count) - 1


def row_for(s: Tape, value: float, plies: int) -> int:
    """A row with this result. If there are very many, some are made twice."""
    if value == 0:
        return DRAWN
    bits = s.bits_of(value)
    home = place = (bits % RECENT + TRIES * plies) % RECENT
    while place < home + TRIES and s.recent_rows[place]:
        row = s.recent_rows[place]
        if s.rows[2 * row] == plies and s.rows[2 * row + 1] == bits:
            return row
        place += 1
    place = place if place < home + TRIES else home
    row = s.recent_rows[place] = s.row_count
    s.rows[2 * row], s.rows[2 * row + 1] = plies, bits
    s.row_count += 1
    return row
