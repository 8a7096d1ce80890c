"""Choosing the order in which to search a node's children.

A child waits in the queue as one integer, so that the best is simply the largest:

    | priority 33 | history 16 | its place among the moves, counted backwards 14 |

The history heuristic (Jonathan Schaeffer, 1989) is here a running average of how often a move has
caused a cut-off. It is kept by the move, and by its *effect*: what it changed in the state, such
as the cell that a stone fell into.
"""

from __future__ import annotations

from outplay.game.contract import HISTORY_BITS, PRIORITY_LIMIT
from outplay.game.scores import COARSER, MAX_MOVES
from outplay.searches.rule_calls import Slot
from outplay.searches.worker import Words, Worker, constant, sized

PLACE_MASK = MAX_MOVES - 1
HISTORY_SHIFT = PLACE_MASK.bit_length()
PRIORITY_SHIFT = HISTORY_SHIFT + 16
HISTORY_LIMIT = 1 << 15
EFFECTS = 1 << 15
SORTED_MOVES = 24  # a node that has tried this many will most likely try them all


class MoveOrdering(Worker):
    queue: Words = sized(lambda s: s.capacity)  # per slot: the children that wait to be searched
    history: Words = sized(lambda s: s.players << HISTORY_BITS)
    effect_history: Words = sized(lambda s: EFFECTS)

    @constant
    def has_history(self) -> bool:
        """Whether the history of cut-offs has a say."""
        return self.use_history

    @constant
    def has_effects(self) -> bool:
        return self.use_effect_history and self.is_tuned


def score_moves(s: MoveOrdering, node: Slot, first: int, count: int, tt_move: int) -> None:
    """Queues the moves without playing them."""
    for move in range(count):
        child = s.slot(first + move)
        history = s.history[history_index(s, node, child)] if s.has_history else 0
        s.queue[first + move] = rank(s, promised(s, node, child), history, move, tt_move)


def promised(s: MoveOrdering, node: Slot, child: Slot) -> int:
    """What the game says of a move before it is played."""
    return int(s.promise(node, child)) if s.has_promise else 0


def as_priority(s: Worker, estimate: int) -> int:
    return estimate >> COARSER if s.is_real else estimate


def rank(s: MoveOrdering, priority: int, history: int, move: int, tt_move: int) -> int:
    """`tt_move` is the move that was best when the node was last searched."""
    if s.use_tt_move and move == tt_move:
        priority = PRIORITY_LIMIT + 1
    return (priority << PRIORITY_SHIFT) + (history << HISTORY_SHIFT) + PLACE_MASK - move


def move_of(ranked: int) -> int:
    return PLACE_MASK - (ranked & PLACE_MASK)


def pick_next(s: MoveOrdering, first: int, waiting: int, tried: int) -> int:
    """Removes the best of the waiting children from the queue."""
    last = first + waiting - 1
    best = s.queue[last]
    if tried < SORTED_MOVES:
        for place in range(first, last):
            other = s.queue[place]
            s.queue[place] = min(best, other)
            best = max(best, other)
    return best


def history_index(s: MoveOrdering, node: Slot, child: Slot) -> int:
    return s.turn(node) << HISTORY_BITS | s.move_code(child)


def history_score(s: MoveOrdering, node: Slot, child: Slot, with_effect: bool) -> int:
    """What the history says of a child that has been made."""
    if not s.has_history:
        return 0
    at = history_index(s, node, child)
    if not (s.has_effects and with_effect):
        return s.history[at]
    child.effect = s.change(child, node) + at & EFFECTS - 1
    return blended_history(s, node, child)


def blended_history(s: MoveOrdering, node: Slot, child: Slot) -> int:
    """Of a child that has its effect."""
    return (s.history[history_index(s, node, child)] + 3 * s.effect_history[child.effect]) >> 2


def update_history(s: MoveOrdering, node: Slot, child: Slot, cut: bool, with_effect: bool) -> None:
    if s.has_history:
        at, target = history_index(s, node, child), HISTORY_LIMIT if cut else -HISTORY_LIMIT
        s.history[at] += (target - s.history[at]) >> 5
        if s.has_effects and with_effect:
            s.effect_history[child.effect] += (target - s.effect_history[child.effect]) >> 5
