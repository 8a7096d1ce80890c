"""Quiescence search: past the depth, following the moves that would upset an estimate."""

from __future__ import annotations

from outplay.game.scores import INFINITY, UNSETTLED
from outplay.searches.counters import EXTENDED, tally
from outplay.searches.evaluator import evaluate
from outplay.searches.move_ordering import as_priority, move_of, pick_next, promised, rank
from outplay.searches.nodes import enter_node, make_move, require_room
from outplay.searches.pvs.state import PvsState, ended, mate_distance_prune
from outplay.searches.rule_calls import Slot
from outplay.searches.transposition import NO_MOVE
from outplay.searches.worker import outlined

FORCED_MOVES = 6  # a position that is not quiet, and has no more, is taken to force one of them
FORCED_PLIES, LONGEST = 12, 24  # past the depth


def qsearch(s: PvsState, node: Slot, free: int, ply: int, past: int, alpha: int, beta: int) -> int:
    """The score of a node that lies `past` plies beyond the depth."""
    if s.over(node):
        return ended(s, s.result(node), ply)
    if s.has_bounds:
        score = mate_distance_prune(s, node, ply, alpha, beta)
        if score != UNSETTLED:
            return score
    is_quiet = s.quiet(node) != 0
    if past == LONGEST or (is_quiet and not s.has_noisy):
        return evaluate(s, node)
    return quiesce(s, node, free, ply, past, alpha, beta, is_quiet)


@outlined
def quiesce(
    s: PvsState, node: Slot, free: int, ply: int, past: int, alpha: int, beta: int, is_quiet: bool
) -> int:
    """Unless a move is forced, the player may stand pat, and keep the estimate. With no hook to
    name the noisy moves, they are those that promise something, or else those that raise the
    estimate by at least half as much as the best does. One that promises a loss is left out."""
    require_room(s, free)
    count = 0 if is_quiet else s.moves(node, s.slot(free))
    is_forced = 0 < count <= FORCED_MOVES and past < FORCED_PLIES
    best = -INFINITY if is_forced else evaluate(s, node)
    if best >= beta:
        return best
    if s.has_noisy and not is_forced:
        count = s.noisy(node, s.slot(free))
    tally(s, ply, EXTENDED, int(count > 0))
    top = best
    for move in range(count):
        child = s.slot(free + move)
        if s.has_promise:
            child.size = promised(s, node, child)
        else:
            child.sign = make_move(s, node, child)
            child.size = child.sign * evaluate(s, child) if count > 1 or not is_forced else 0
        top = max(top, child.size)
        priority = child.size if s.has_promise else as_priority(s, child.size)
        s.queue[free + move] = rank(s, priority, 0, move, NO_MOVE + count)
    worth_trying = max((best + top) // 2, alpha) + 1
    if is_forced or s.has_noisy or s.has_promise:
        worth_trying = int(not s.has_noisy) if s.has_promise and not is_forced else -INFINITY
    for tried in range(count):
        child = s.slot(free + move_of(pick_next(s, free, count - tried, tried)))
        if child.size < worth_trying:
            break
        if s.has_promise:
            child.sign = make_move(s, node, child)
        enter_node(s, ply + 1)
        low, high = max(alpha, best), beta
        if child.sign < 0:
            low, high = -high, -low
        best = max(best, child.sign * qsearch(s, child, free + count, ply + 1, past + 1, low, high))
        if best >= beta:
            break
    return best
