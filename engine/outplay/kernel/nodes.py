"""Arriving at a node, listing its moves, and scoring it when the line ends there."""

from outplay.kernel.counters import NODES, tally
from outplay.kernel.worker import (
    ALL_MOVES,
    OVER_BUDGET,
    STOPPED,
    TOO_DEEP,
    TOO_WIDE,
    Slot,
    Worker,
    outlined,
)
from outplay.model.scores import MAX_MOVES, MAX_PLY, finished


def visit(s: Worker, ply: int) -> None:
    """Counts a node, and halts the search if it has reached a limit."""
    if s.nodes >= s.alarm or ply > s.deepest:
        check_limits(s, ply)
    s.nodes += 1
    tally(s, ply, NODES, 1)


@outlined
def check_limits(s: Worker, ply: int) -> None:
    if ply > MAX_PLY:
        s.halt(TOO_DEEP)
    s.deepest = max(s.deepest, ply)
    if s.nodes < s.alarm:
        return
    if s.nodes >= s.budget:
        s.halt(OVER_BUDGET)
    if not s.poll():
        s.halt(STOPPED)
    s.alarm = min(s.alarm, s.budget)


def generate(s: Worker, node: Slot, free: int, ply: int) -> tuple[int, int]:
    """Puts the moves to search into free slots, and returns the first slot and their number."""
    if free + MAX_MOVES > s.capacity:
        s.halt(TOO_WIDE)
    if s.solving and s.has_candidates and ply > 0:
        count = s.candidates(node, s.slot(free))
        if count:
            return free, count
    count = s.moves(node, s.slot(free))
    if ply == 0 and s.only != ALL_MOVES and s.only < count:
        return free + s.only, 1
    return free, count


def ended(s: Worker, value: int, ply: int) -> int:
    """The score of a game that ends at this ply."""
    if s.quickest:
        return finished(value, ply)
    return value if s.solving else finished(value, 0)


def final_score(s: Worker, node: Slot, ply: int) -> int:
    value = s.result(node)
    if not s.solving and value == 0:
        s.draws += 1
    return ended(s, value, ply)


def horizon_score(s: Worker, node: Slot, ply: int) -> int:
    if s.over(node):
        return final_score(s, node, ply)
    s.horizons += 1
    if s.fog:
        return -s.fog if s.turn(node) else s.fog
    return s.estimate(node)
