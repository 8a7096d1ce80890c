"""Repetitions, and how they are kept from spoiling the table.

A draw by repetition belongs to the line, not to the position. A score that leans on a position
above its node is therefore never stored as a fact.
"""

from __future__ import annotations

from outplay.kernel.questions import Slot
from outplay.kernel.worker import PLIES, Words, Worker, sized
from outplay.model.scores import MAX_PLY

NO_PLY = MAX_PLY + 1


class Repeating(Worker):
    leans_on: int  # the shallowest ply that the current subtree has repeated
    line: Words = sized(lambda s: 2 * PLIES)  # per ply: the position's identity
    repeated: Words = sized(lambda s: PLIES)  # per ply: whether a line below has come back to it


def repeats_line(s: Repeating, node: Slot, ply: int) -> bool:
    """Whether the node already stands in the line that leads to it. If not, it is added."""
    key, check = s.identity(node)
    for earlier in range(ply):
        if s.line[2 * earlier] == check and s.line[2 * earlier + 1] == key:
            s.leans_on = min(s.leans_on, earlier)
            s.repeated[earlier] = 1
            return True
    s.line[2 * ply] = check
    s.line[2 * ply + 1] = key
    s.repeated[ply] = 0
    return False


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
