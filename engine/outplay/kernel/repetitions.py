"""Repetitions, and how they are kept from spoiling the table.

A draw by repetition belongs to the line, not to the position. A score that leans on a position
above its node is therefore never stored as a fact. A position from before the root is a draw on
every line, like a finished game.
"""

from __future__ import annotations

from outplay.kernel.questions import Slot
from outplay.kernel.worker import PLIES, Words, Worker, lent, sized
from outplay.model.scores import MAX_PLY

NO_PLY = MAX_PLY + 1


class Repeating(Worker):
    leans_on: int  # the shallowest ply that the current subtree has repeated
    line: Words = sized(lambda s: 2 * PLIES)  # per ply: the position's identity
    repeated: Words = sized(lambda s: PLIES)  # per ply: whether a line below has come back to it
    past: Words = lent()  # a hash set of the checks of the positions before the root
    past_mask: int


def repeats_line(s: Repeating, node: Slot, ply: int) -> bool:
    """Whether the node stands in the line that leads to it, or in the past. If not, it is added."""
    key, check = s.identity(node)
    for earlier in range(ply):
        if s.line[2 * earlier] == check and s.line[2 * earlier + 1] == key:
            s.leans_on = min(s.leans_on, earlier)
            s.repeated[earlier] = 1
            return True
    if s.has_past and ply > 0 and s.past[place_in_past(s.past, s.past_mask, check)]:
        return True
    s.line[2 * ply] = check
    s.line[2 * ply + 1] = key
    s.repeated[ply] = 0
    return False


def place_in_past(past: Words, mask: int, check: int) -> int:
    """Where a position is, or would be put."""
    at = check >> 8 & mask
    while past[at] and past[at] != check | 1:
        at = at + 1 & mask
    return at


def identify_root(s: Worker) -> None:
    """A task, by which the runtime learns the checks of the past."""
    s.score = s.identity(s.slot(0))[1]


def open_subtree(s: Repeating) -> int:
    """Starts to watch what a node leans on. Returns what `close_subtree` must be given."""
    if not s.repeats:
        return NO_PLY
    outer = s.leans_on
    s.leans_on = NO_PLY
    return outer


def close_subtree(s: Repeating, outer: int, ply: int) -> bool:
    """Whether the node's score depends on a position above this ply."""
    if not s.repeats:
        return False
    leans = s.leans_on < ply
    s.leans_on = min(s.leans_on, outer)
    return leans
