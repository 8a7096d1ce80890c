"""Choosing the order in which to search a node's children.

A child waits in the queue as one integer, so that the best is simply the largest:

    | priority 33 | history 16 | its place among the moves, counted backwards 14 |

The history is a running average of how often a move has caused a cut-off. It is kept by the move,
and by its *habit*: what it changed in the state, such as the cell that a stone fell into.
"""

from __future__ import annotations

from outplay.kernel.questions import Slot
from outplay.kernel.worker import Words, Worker, constant, sized
from outplay.model.contract import HISTORY_BITS, PRIORITY_LIMIT
from outplay.model.scores import COARSER, MAX_MOVES

PLACE_MASK = MAX_MOVES - 1
HISTORY_SHIFT = PLACE_MASK.bit_length()
PRIORITY_SHIFT = HISTORY_SHIFT + 16
HISTORY_LIMIT = 1 << 15
HABITS = 1 << 15
SORTED_MOVES = 24  # a node that has tried this many will most likely try them all


class Ordering(Worker):
    queue: Words = sized(lambda s: s.capacity)  # per slot: the children that wait to be searched
    history: Words = sized(lambda s: s.players << HISTORY_BITS)
    habits: Words = sized(lambda s: HABITS)

    @constant
    def learns(self) -> bool:
        """Whether the history of cut-offs has a say."""
        return self.use_history

    @constant
    def has_habits(self) -> bool:
        return self.use_habits and not self.interpreted


def enqueue(s: Ordering, node: Slot, first: int, count: int, hint: int) -> None:
    """Queues the moves without playing them."""
    for move in range(count):
        child = s.slot(first + move)
        learnt = s.history[history_index(s, node, child)] if s.learns else 0
        s.queue[first + move] = rank(s, promised(s, node, child), learnt, move, hint)


def promised(s: Ordering, node: Slot, child: Slot) -> int:
    """What the game says of a move before it is played."""
    return int(s.promise(node, child)) if s.has_promise else 0


def as_priority(s: Ordering, estimate: int) -> int:
    return estimate >> COARSER if s.is_real else estimate


def rank(s: Ordering, priority: int, learnt: int, move: int, hint: int) -> int:
    """`hint` is the move that was best when the node was last searched."""
    if s.use_hints and move == hint:
        priority = PRIORITY_LIMIT + 1
    return (priority << PRIORITY_SHIFT) + (learnt << HISTORY_SHIFT) + PLACE_MASK - move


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


def learnt_of(s: Ordering, node: Slot, child: Slot, with_habit: bool) -> int:
    """What the history says of a child that has been made."""
    if not s.learns:
        return 0
    at = history_index(s, node, child)
    if not (s.has_habits and with_habit):
        return s.history[at]
    child.habit = s.change(child, node) + at & HABITS - 1
    return (s.history[at] + 3 * s.habits[child.habit]) >> 2


def learn(s: Ordering, node: Slot, child: Slot, cut: bool, with_habit: bool) -> None:
    if s.learns:
        at, target = history_index(s, node, child), HISTORY_LIMIT if cut else -HISTORY_LIMIT
        s.history[at] += (target - s.history[at]) >> 5
        if s.has_habits and with_habit:
            s.habits[child.habit] += (target - s.habits[child.habit]) >> 5
