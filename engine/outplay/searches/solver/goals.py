"""Ordering moves by goal patterns, in games of lines and connections.

A *cell* is a player and what one of their moves changes, such as a stone on one square. A *goal* is
a smallest set of cells that wins. `goal_finding` guesses them, and they only ever order moves, so a
wrong one costs time and never an answer. A move is worth the goals that it brings near, and those
of the opponent that it blocks.

Each of a player's goals is one bit of a word. For each ply, *planes* of such words say which are
still open, and count in binary the cells that each lacks.
"""

from __future__ import annotations

from outplay.searches.move_ordering import EFFECTS, HISTORY_LIMIT, MoveOrdering, history_index
from outplay.searches.rule_calls import Slot
from outplay.searches.worker import HalfWords, Words, constant, sized

CELLS = 62  # of one player, so that a set of them is a word
OPEN, ONES, TWOS, FOURS, PLANES = range(5)
GOAL_PLIES = 2 * CELLS + 2
# Beside a history: the worth of a goal that lacks the cell and one more, or two; of a blocked one.
TWO_SHORT, THREE_SHORT, BLOCKED = HISTORY_LIMIT * 5 // 4, HISTORY_LIMIT // 4, HISTORY_LIMIT // 8
# A cell's record: its player's goals that have it; the opponent's that it blocks; the code of the
# opponent's move that it prevents; and the same three for a reply that it always allows, as a stone
# does the cell above it.
ADVANCES, BLOCKS, PREVENTED, REPLY_ADVANCES, REPLY_BLOCKS, REPLY, FIELDS = range(7)


class Goals(MoveOrdering):
    has_goals: bool  # for this root
    # By effect: 1 + the cell's number, in which the second player's begin at CELLS; or else 0.
    cell_of: HalfWords = sized(lambda s: EFFECTS // 2 if s.seeks_goals else 1)
    cells: Words = sized(lambda s: FIELDS * (2 * CELLS + 1))
    planes: Words = sized(lambda s: 2 * PLANES * (GOAL_PLIES + 1))

    @constant
    def seeks_goals(self) -> bool:
        is_unordered = self.has_history and not self.repeats
        return self.use_goals and self.players == 2 and is_unordered and self.has_effects


def effect_of(s: Goals, node: Slot, child: Slot) -> int:
    return s.placement(child, node) + history_index(s, node, child) & EFFECTS - 1


def planes_at(ply: int, player: int) -> int:
    return PLANES * (2 * min(ply, GOAL_PLIES) + player)


def record_of(s: Goals, child: Slot) -> int:
    return FIELDS * s.cell_of[child.effect]


def follow_goals(s: Goals, node: Slot, ply: int) -> None:
    """Gives a node its planes, from its parent's."""
    if not 0 < ply <= GOAL_PLIES:
        return
    cell = record_of(s, node)
    mover = int(cell > FIELDS * CELLS)
    at, was, taken = planes_at(ply, mover), planes_at(ply - 1, mover), s.cells[cell + ADVANCES]
    ones, twos = s.planes[was + ONES], s.planes[was + TWOS]
    s.planes[at + OPEN], s.planes[at + FOURS] = (
        s.planes[was + OPEN],
        s.planes[was + FOURS] ^ taken & ~ones & ~twos,
    )
    s.planes[at + ONES], s.planes[at + TWOS] = ones ^ taken, twos ^ taken & ~ones
    at, was = planes_at(ply, 1 - mover), planes_at(ply - 1, 1 - mover)
    s.planes[at + OPEN] = s.planes[was + OPEN] & ~s.cells[cell + BLOCKS]
    for plane in range(ONES, PLANES):
        s.planes[at + plane] = s.planes[was + plane]


def lacking(s: Goals, ply: int, player: int) -> tuple[int, int, int]:
    """The player's open goals that lack one cell, two and three."""
    at = planes_at(ply, player)
    near, ones, twos = (
        s.planes[at + OPEN] & ~s.planes[at + FOURS],
        s.planes[at + ONES],
        s.planes[at + TWOS],
    )
    return near & ones & ~twos, near & twos & ~ones, near & ones & twos


def goal_score(s: Goals, player: int, cell: int, ply: int) -> int:
    """A move that lets the opponent block a threat of the player's own has wasted it."""
    (one, two, three), own = lacking(s, ply, player), s.cells[cell + ADVANCES]
    blocked = s.cells[cell + BLOCKS] & s.planes[planes_at(ply, 1 - player) + OPEN]
    return (
        TWO_SHORT * s.bit_count(own & two)
        + THREE_SHORT * s.bit_count(own & three)
        + BLOCKED * s.bit_count(blocked)
        - TWO_SHORT * int(s.cells[cell + REPLY_BLOCKS] & one != 0)
    )
