"""Choosing the order in which to search a node's children.

A child waits in the queue as one integer, so that the best is simply the largest:

    | priority 33 | history 16 | its place among the moves, counted backwards 14 |
"""

from __future__ import annotations

from outplay.kernel.questions import Slot
from outplay.kernel.worker import Words, Worker, constant, sized
from outplay.model.contract import HISTORY_BITS, PRIORITY_LIMIT
from outplay.model.scores import MAX_MOVES

PLACE_MASK = MAX_MOVES - 1
HISTORY_SHIFT = PLACE_MASK.bit_length()
PRIORITY_SHIFT = HISTORY_SHIFT + 16
HISTORY_LIMIT = 1 << 15
SORTED_MOVES = 24  # a node that has tried this many will most likely try them all


class Ordering(Worker):
    queue: Words = sized(lambda s: s.capacity)  # per slot: the children that wait to be searched
    history: Words = sized(lambda s: s.players << HISTORY_BITS)

    @constant
    def learns(self) -> bool:
        """Whether the history of cut-offs has a say."""
        return self.use_history


def enqueue(s: Ordering, node: Slot, first: int, count: int, hint: int) -> None:
    """Queues the moves without playing them."""
    for move in range(count):
        s.queue[first + move] = rank(s, node, s.slot(first + move), 0, move, hint)


def rank(s: Ordering, node: Slot, child: Slot, priority: int, move: int, hint: int) -> int:
    """`hint` is the move that was best when the node was last searched."""
    if s.use_hints and move == hint:
        priority = PRIORITY_LIMIT + 1
    history = s.history[history_index(s, node, child)] if s.learns else 0
    return (priority << PRIORITY_SHIFT) + (history << HISTORY_SHIFT) + PLACE_MASK - move


def move_of(ranked: int) -> int:
    return PLACE_MASK - (ranked & PLACE_MASK)


def take_best(s: Ordering, first: int, waiting: int, tried: int) -> int:
    """Removes the best of the waiting children from the queue."""
    last = first + waiting - 1
    best = s.queue[last]
    if tried < SORTED_MOVES:
        for place in range(first, last):
            other = s.queue[place]
            s.queue[place] = min(best, other)
            best = max(best, other)
    return best


def history_index(s: Ordering, node: Slot, child: Slot) -> int:
    return s.turn(node) << HISTORY_BITS | s.move_code(child)


def learn(s: Ordering, node: Slot, child: Slot, cut: bool) -> None:
    """Keeps a running average of how often each move causes a cut-off."""
    if s.learns:
        at = history_index(s, node, child)
        s.history[at] += ((HISTORY_LIMIT if cut else -HISTORY_LIMIT) - s.history[at]) >> 5
