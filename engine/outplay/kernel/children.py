"""Making a node's children, and choosing the order in which to search them.

A child waits in the queue as one integer, so that the best is simply the largest:

    | priority 33 | history 16 | 1023 - its place among the moves 10 |
"""

from outplay.kernel.counters import log_move
from outplay.kernel.nodes import final_score
from outplay.kernel.table import identify, probe, score_in, settles
from outplay.kernel.worker import Slot, Worker
from outplay.model.contract import HISTORY_BITS, PRIORITY_LIMIT
from outplay.model.scores import INFINITY, MAX_MOVES, MAX_PLY

UNSETTLED = -INFINITY - 1
PLACE_MASK = MAX_MOVES - 1
HISTORY_SHIFT, PRIORITY_SHIFT = 10, 26
HISTORY_LIMIT = 1 << 15
SORTED_MOVES = 24  # a node that has tried this many will most likely try them all


def is_tabled(s: Worker, node: Slot) -> bool:
    """Near the leaves, searching a node again is cheaper than fetching it from memory."""
    return s.use_table and node.size >= (7 if s.solving else 2)


def is_surveyed(s: Worker, node: Slot) -> bool:
    """Whether to make all the children first, which costs more but orders them better."""
    return node.size >= (5 if s.solving else 2 if s.has_priority else 3)


def size_of(s: Worker, node: Slot, depth: int) -> int:
    if not s.solving:
        return depth
    return s.plies_left(node) if s.has_plies_left else MAX_PLY


def make_child(s: Worker, node: Slot, child: Slot, ply: int, depth: int, alpha: int) -> int:
    """Plays the child's move. Returns its score if that needs no search, otherwise UNSETTLED."""
    turn = s.turn(node)
    s.perform(child, node)
    sign = 1 if s.turn(child) == turn else -1
    if s.solving and s.has_bounds:
        low, high = s.bounds(child, ply + 1)
        if sign < 0:
            low, high = -high, -low
        if high <= alpha:
            return high
        if low > alpha:
            return low
    elif s.solving and is_surveyed(s, node) and s.over(child):
        return sign * final_score(s, child, ply + 1)
    child.sign = sign
    child.size = size_of(s, child, depth)
    if is_tabled(s, child):
        identify(s, child, depth)
    return UNSETTLED


def survey(
    s: Worker, node: Slot, first: int, count: int, ply: int, depth: int, alpha: int, hint: int
) -> tuple[int, int, int]:
    """Makes every child, and queues those that need a search.

    Returns how many wait, and the best score and move among the rest. Only a solve settles
    children here, and its window is null, so any score above alpha ends the node.
    """
    waiting, best, best_move = 0, -INFINITY, 0
    for move in range(count):
        child = s.slot(first + move)
        score = make_child(s, node, child, ply, depth, alpha)
        if not s.solving or score == UNSETTLED:
            s.queue[first + waiting] = rank(s, node, child, promise(s, child), move, hint)
            waiting += 1
            continue
        log_move(s, ply, move, score, 0, score > alpha)
        if score > alpha:
            return 0, score, move
        if score > best:
            best, best_move = score, move
    return waiting, best, best_move


def look_ahead(s: Worker, first: int, waiting: int, ply: int, alpha: int) -> tuple[int, int]:
    """A score above alpha that the table already holds for a child, and the move to it."""
    for place in range(first, first + waiting):
        move = move_of(s.queue[place])
        child = s.slot(first + move)
        if is_tabled(s, child):
            entry = probe(s, child, 0)
            score = score_in(s, child, ply + 1, entry)
            floor = alpha if child.sign > 0 else -alpha - 1
            if child.sign * score > alpha and settles(entry, score, floor, floor + 1):
                log_move(s, ply, move, child.sign * score, 0, True)
                return child.sign * score, move
    return UNSETTLED, 0


def enqueue(s: Worker, node: Slot, first: int, count: int, hint: int) -> None:
    """Queues the moves without playing them."""
    for move in range(count):
        s.queue[first + move] = rank(s, node, s.slot(first + move), 0, move, hint)


def promise(s: Worker, child: Slot) -> int:
    if s.has_priority:
        return s.priority(child)
    return 0 if s.solving else child.sign * s.estimate(child)


def rank(s: Worker, node: Slot, child: Slot, priority: int, move: int, hint: int) -> int:
    # Against a deadline in plies, the move that once sufficed is a worse guide than the game's own.
    if s.use_hints and move == hint and not (s.solving and s.quickest and s.has_priority):
        priority = PRIORITY_LIMIT + 1
    history = s.history[history_index(s, node, child)] if learns(s) else 0
    return (priority << PRIORITY_SHIFT) + (history << HISTORY_SHIFT) + PLACE_MASK - move


def move_of(ranked: int) -> int:
    return PLACE_MASK - (ranked & PLACE_MASK)


def take_best(s: Worker, first: int, waiting: int, tried: int) -> int:
    """Removes the best of the waiting children from the queue."""
    last = first + waiting - 1
    best = s.queue[last]
    if tried < SORTED_MOVES:
        for place in range(first, last):
            other = s.queue[place]
            s.queue[place] = min(best, other)
            best = max(best, other)
    return best


def learns(s: Worker) -> bool:
    return s.use_history and not (s.solving and s.has_priority)


def history_index(s: Worker, node: Slot, child: Slot) -> int:
    return s.turn(node) << HISTORY_BITS | s.move_code(child)


def learn(s: Worker, node: Slot, child: Slot, cut: bool) -> None:
    """Keeps a running average of how often each move causes a cut-off."""
    if learns(s):
        at = history_index(s, node, child)
        s.history[at] += ((HISTORY_LIMIT if cut else -HISTORY_LIMIT) - s.history[at]) >> 5
