"""A learnt evaluation inside a search.

The hidden sums follow the search from one position to the next that is judged, most often a sibling
or a grandchild. Only the rows of the readings that differ are added and taken away. Each player to
move has sums of their own, because many games swap the players' boards at every turn.
"""

from __future__ import annotations

import math

from outplay.kernel.numbers import real_of, within_bounds
from outplay.kernel.questions import Slot
from outplay.kernel.rows import COMPARED, ROW_WORDS
from outplay.kernel.worker import MOST_READINGS, Words, Worker, constant, lent, outlined, sized
from outplay.model.scores import code_of

BLANK, BIAS, FIRST_HEAD = range(3)  # rows. The inputs' follow the heads.
CODING_FIELDS = 2
KEPT_READINGS = MOST_READINGS + COMPARED
NO_READING = -1 << 63


class Networked(Worker):
    network: Words = lent()
    # For each reading: 0 and the row of its first bit; or else the number of its levels and the
    # place of a list of them, which their rows follow.
    coding: Words = lent()
    reading_count: int
    middle: float
    spread: float
    has_margins: bool

    side: int  # whose sums are in use: 0 for chance, and then the players
    is_summed: bool
    hidden: Words = sized(lambda s: ROW_WORDS * s.sides)
    last_read: Words = sized(lambda s: KEPT_READINGS * s.sides)
    last_rows: Words = sized(lambda s: KEPT_READINGS * s.sides)

    @constant
    def sides(self) -> int:
        return self.players + 1 if self.has_readings else 1

    @constant
    def outputs(self) -> int:
        return 1 if self.is_opposed else self.players


@outlined
def consider(s: Networked, node: Slot) -> None:
    """Brings the hidden sums to this position."""
    s.readings(node)
    s.side = 1 + (max(s.mover(node), -1) if s.has_chance else s.turn(node))
    if not s.is_summed:
        start_sums(s)
    for start in range(0, s.reading_count, COMPARED):
        changed = s.changes(s.values, start, s.last_read, kept_at(s, start))
        changed &= (1 << min(s.reading_count - start, COMPARED)) - 1
        while changed:
            take_in(s, start + s.bit_length(changed & -changed) - 1)
            changed &= changed - 1


def kept_at(s: Networked, reading: int) -> int:
    return KEPT_READINGS * s.side + reading


def start_sums(s: Networked) -> None:
    for side in range(s.sides):
        s.copy_row(s.hidden, side, s.network, BIAS)
        for at in range(s.reading_count):
            s.last_read[KEPT_READINGS * side + at] = (
                NO_READING if s.coding[CODING_FIELDS * at] else 0
            )
            s.last_rows[KEPT_READINGS * side + at] = BLANK
    s.is_summed = True


def take_in(s: Networked, place: int) -> None:
    reading, count, at = s.values[place], s.coding[CODING_FIELDS * place], kept_at(s, place)
    first, flipped = s.coding[CODING_FIELDS * place + 1], reading ^ s.last_read[at]
    s.last_read[at] = reading
    if count:
        row = s.coding[level_of(s, first, count, reading) + count]
        if s.last_rows[at] != BLANK:
            s.add_row(s.hidden, s.side, s.network, s.last_rows[at], -1.0)
        if row != BLANK:
            s.add_row(s.hidden, s.side, s.network, row, 1.0)
        s.last_rows[at] = row
        return
    while flipped:
        bit = s.bit_length(flipped & -flipped) - 1
        s.add_row(s.hidden, s.side, s.network, first + bit, 2.0 * (reading >> bit & 1) - 1.0)
        flipped &= flipped - 1


def level_of(s: Networked, first: int, count: int, reading: int) -> int:
    """The place of the last level that the reading reaches."""
    while count > 1:
        half = count >> 1
        first += half * int(s.coding[first + half] <= reading)
        count -= half
    return first


def first_head(s: Networked) -> int:
    return FIRST_HEAD + s.side * s.outputs


def output_of(s: Networked, output: int) -> float:
    """In the position that was last considered."""
    return s.fire(s.hidden, s.side, s.network, first_head(s) + output)


def squeezed(s: Networked, output: float) -> float:
    """What is learnt. Among players it lies between -1 and 1, so that who wins counts for most."""
    return output if s.players == 1 else output / math.sqrt(1 + output * output)


def own_value(s: Networked, node: Slot) -> float:
    """What a lone player has so far, to which the network adds what is still to come."""
    if s.players > 1:
        return s.middle
    return within_bounds(s.worth(node)) if s.has_chance else real_of(s, s.estimate(node))


def foreseen(s: Networked, node: Slot, player: int) -> float:
    """A player's value in the position that was last considered."""
    output = output_of(s, 0 if s.is_opposed else player)
    value = own_value(s, node) + s.spread * (output if s.has_margins else squeezed(s, output))
    return -value if s.is_opposed and player else value


def foreseen_code(s: Networked, node: Slot, player: int) -> int:
    return code_of(s.bits_of(foreseen(s, node, player)))


def appraise(s: Networked, node: Slot) -> int:
    """The estimate for the player to move: the model's if there is one, or else the game's."""
    if not s.has_model:
        return s.estimate(node)
    consider(s, node)
    return foreseen_code(s, node, s.turn(node))
