"""A learnt evaluation inside a search.

The hidden sums follow the search from one position to the next that is judged, most often a parent,
a child or a sibling. Only the rows of the readings that differ are added and taken away.
"""

from __future__ import annotations

import math

from outplay.kernel.numbers import real_of
from outplay.kernel.questions import Slot
from outplay.kernel.rows import COMPARED, ROW_WORDS
from outplay.kernel.worker import MOST_READINGS, Words, Worker, constant, lent, outlined, sized
from outplay.model.scores import code_of

BLANK, BIAS, FIRST_HEAD = range(3)  # rows. The inputs' follow the heads.
CODING_FIELDS = 2
NO_READING = -1 << 63


class Networked(Worker):
    network: Words = lent()
    # For each reading: 0 and the row of its first bit; or else the number of its levels and the
    # place of a list of them, which their rows follow.
    coding: Words = lent()
    reading_count: int
    middle: float
    spread: float

    is_summed: bool
    hidden: Words = sized(lambda s: ROW_WORDS)
    last_read: Words = sized(lambda s: MOST_READINGS + COMPARED if s.has_readings else 1)
    last_rows: Words = sized(lambda s: MOST_READINGS if s.has_readings else 1)

    @constant
    def outputs(self) -> int:
        return 1 if self.is_opposed else self.players


@outlined
def consider(s: Networked, node: Slot) -> None:
    """Brings the hidden sums to this position."""
    s.readings(node)
    if not s.is_summed:
        start_sums(s)
    for start in range(0, s.reading_count, COMPARED):
        changed = s.changes(s.values, s.last_read, start)
        changed &= (1 << min(s.reading_count - start, COMPARED)) - 1
        while changed:
            take_in(s, start + s.bit_length(changed & -changed) - 1)
            changed &= changed - 1


def start_sums(s: Networked) -> None:
    s.copy_row(s.hidden, 0, s.network, BIAS)
    for at in range(s.reading_count):
        s.last_read[at] = NO_READING if s.coding[CODING_FIELDS * at] else 0
        s.last_rows[at] = BLANK
    s.is_summed = True


def take_in(s: Networked, at: int) -> None:
    reading, count = s.values[at], s.coding[CODING_FIELDS * at]
    first, flipped = s.coding[CODING_FIELDS * at + 1], reading ^ s.last_read[at]
    s.last_read[at] = reading
    if count:
        row = s.coding[level_of(s, first, count, reading) + count]
        if s.last_rows[at] != BLANK:
            s.add_row(s.hidden, 0, s.network, s.last_rows[at], -1.0)
        if row != BLANK:
            s.add_row(s.hidden, 0, s.network, row, 1.0)
        s.last_rows[at] = row
        return
    while flipped:
        bit = s.bit_length(flipped & -flipped) - 1
        s.add_row(s.hidden, 0, s.network, first + bit, 2.0 * (reading >> bit & 1) - 1.0)
        flipped &= flipped - 1


def level_of(s: Networked, first: int, count: int, reading: int) -> int:
    """The place of the last level that the reading reaches."""
    while count > 1:
        half = count >> 1
        first += half * int(s.coding[first + half] <= reading)
        count -= half
    return first


def head_for(s: Networked, node: Slot) -> int:
    """The first of the rows for whoever is to move."""
    mover = max(s.mover(node), -1) if s.has_chance else s.turn(node)
    return FIRST_HEAD + (mover + 1) * s.outputs


def squeezed(s: Networked, output: float) -> float:
    """A lone player's score has no bound. Any other lies between -1 and 1."""
    return output if s.players == 1 else output / math.sqrt(1 + output * output)


def own_value(s: Networked, node: Slot) -> float:
    """What a lone player has so far, to which the network adds what is still to come."""
    if s.players > 1:
        return s.middle
    return s.worth(node) if s.has_chance else real_of(s, s.estimate(node))


def foreseen(s: Networked, node: Slot, player: int) -> float:
    """A player's value in the position that was last considered."""
    head = head_for(s, node) + (0 if s.is_opposed else player)
    value = own_value(s, node) + s.spread * squeezed(s, s.fire(s.hidden, 0, s.network, head))
    return -value if s.is_opposed and player else value


def foreseen_code(s: Networked, node: Slot, player: int) -> int:
    return code_of(s.bits_of(foreseen(s, node, player)))


def appraise(s: Networked, node: Slot) -> int:
    """The estimate for the player to move: the model's if there is one, or else the game's."""
    if not s.has_model:
        return s.estimate(node)
    consider(s, node)
    return foreseen_code(s, node, s.turn(node))
