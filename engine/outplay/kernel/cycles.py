"""Repetitions, and how they are kept from spoiling the table.

A draw by repetition belongs to the line, not to the position. A score that leans on a position
above its node is therefore never stored as a fact.

Dropping all such scores would make a solve list every path of a graph with cycles. But a null
window asks only whether one player, the attacker, can force a result, and a repetition merely
assumes that the repeated position is no such win. So a solve keeps these scores as provisional
entries, valid for one pass. If no assumption is refuted by the end of the pass, all of them hold
together. Otherwise it passes again, knowing more wins than before.
"""

from outplay.kernel.worker import Slot, Worker
from outplay.model.scores import MAX_PLY, PLY_BITS

NO_PLY = MAX_PLY + 1


def repeats_line(s: Worker, node: Slot, ply: int) -> bool:
    """Whether the node already stands in the line that leads to it. If not, it is added."""
    key, check = s.identity(node)
    for earlier in range(ply):
        if s.line[2 * earlier] == check and s.line[2 * earlier + 1] == key:
            s.leans_on = min(s.leans_on, earlier)
            s.assumed[earlier] = 1
            s.draws += 1
            return True
    s.line[2 * ply] = check
    s.line[2 * ply + 1] = key
    s.assumed[ply] = 0
    return False


def provisional_variant(s: Worker) -> int:
    return s.epoch << PLY_BITS


def open_subtree(s: Worker) -> int:
    """Starts to watch what a node leans on. Returns what `close_subtree` must be given."""
    outer = s.leans_on
    s.leans_on = NO_PLY
    return outer


def close_subtree(s: Worker, outer: int, ply: int, score: int, beta: int) -> bool:
    """Whether the node's score depends on the line that led to it."""
    leans = s.leans_on < ply
    if s.solving and (score >= beta) == (beta > 0):  # the attacker won, and needed no draw for it
        s.refuted = s.refuted or s.assumed[ply] != 0
        s.leans_on = outer
        return False
    s.leans_on = min(s.leans_on, outer)
    return leans
