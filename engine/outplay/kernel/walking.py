"""Going down one line of play, with no way back."""

from __future__ import annotations

from outplay.kernel.nodes import require_room, weigh_outcomes
from outplay.kernel.numbers import Drawing, below
from outplay.kernel.questions import Slot
from outplay.kernel.worker import RealWords, Worker

FINE = 1 << 30


def mover_at(s: Worker, node: Slot) -> int:
    """Negative for chance."""
    return s.mover(node) if s.has_chance else s.turn(node)


def next_free(s: Worker, first: int, count: int) -> int:
    """Where to list the moves that follow those from `first`. Only the last three lists are
    needed, so compiled code goes round three stretches, whose starts stay in the CPU's cache."""
    if s.interpreted:
        require_room(s, first + count)
        return first + count
    stretch = s.capacity // 3 - 1
    return first + stretch if first <= 2 * stretch else 1


def roll(s: Drawing, node: Slot, first: int, count: int, weights: RealWords) -> int:
    """One of chance's outcomes."""
    if not s.has_weight:
        return below(s, count)
    left = weigh_outcomes(s, node, first, count, weights) * (below(s, FINE) + 0.5) / FINE
    move = 0
    while left > weights[first + move] and move < count - 1:
        left -= weights[first + move]
        move += 1
    return move
