"""Putting a large node's children in order, and taking out those that prove to need no search.

Most of this is for a game with no hooks, whose order has to be learnt.
"""

from outplay.game.scores import UNSETTLED
from outplay.searches.counters import CHILD_CUTOFFS, CUT, FROM_TABLE, log_flagged, tally
from outplay.searches.move_ordering import HISTORY_LIMIT, HISTORY_SHIFT, history_score, move_of
from outplay.searches.nnue import output_of, update_accumulator
from outplay.searches.nodes import require_room
from outplay.searches.rule_calls import Slot
from outplay.searches.solver.children import queue_in_lanes, queue_one_by_one
from outplay.searches.solver.state import (
    NEAR_BELOW,
    SolverState,
    alpha_for,
    is_tabled,
    tt_cutoff,
    usual_work,
)
from outplay.searches.transposition import probe

ETC_FROM = 9  # a node's size
# Beside a child's history: the worth of each move that it has, and of being the last refutation.
MOVE_WORTH, REFUTATION_WORTH = HISTORY_LIMIT // 2, 8 * HISTORY_LIMIT
OUTPUT_WORTH, MOST_OUTPUT = 10 * HISTORY_LIMIT, 64.0  # of a network
ASKED_FROM = 48  # nodes of work. Below that, a network costs more than it saves.
MOBILITY_TRIES = 32  # orderings that may count the children's moves in vain


def order_children(
    s: SolverState, node: Slot, first: int, count: int, ply: int, alpha: int, tt_move: int
) -> tuple[int, int, int]:
    """Queues the children. Returns how many wait, and the best score and move among the rest."""
    if s.in_lanes:
        waiting, best, move = queue_in_lanes(s, node, first, count, ply, alpha, tt_move)
    else:
        waiting, best, move = queue_one_by_one(s, node, first, count, ply, alpha, tt_move)
    if s.has_history and waiting > 1:
        score_children(s, node, first, waiting, first + count, ply)
    if s.use_etc and s.is_tuned and waiting > 1 and node.size >= ETC_FROM:
        return enhanced_tt_cutoff(s, first, waiting, ply, alpha, best, move)
    return waiting, best, move


def score_children(
    s: SolverState, node: Slot, first: int, waiting: int, free: int, ply: int
) -> None:
    """Orders the children of a game that has no priority: by their history, and by leaving the
    opponent few moves. Those are counted only at a large node, and seldom if they never differ."""
    is_large = node.size >= NEAR_BELOW
    counts = (
        s.use_mobility
        and is_large
        and (s.sameness < MOBILITY_TRIES or s.sameness % MOBILITY_TRIES == 0)
    )
    asks = s.has_features and is_large and usual_work(s, ply) >= ASKED_FROM
    require_room(s, free)
    last, changes = 0, 0
    for place in range(first, first + waiting):
        child = s.slot(first + move_of(s.queue[place]))
        moves = child.sign * s.moves(child, s.slot(free)) if counts else 0
        s.queue[place] += history_score(s, node, child, True) + MOVE_WORTH * moves << HISTORY_SHIFT
        if asks:
            s.queue[place] += network_priority(s, node, child) << HISTORY_SHIFT
        last, changes = moves, changes + int(moves != last)
    if is_large:
        s.sameness = 0 if changes > 1 else s.sameness + 1


def network_priority(s: SolverState, node: Slot, child: Slot) -> int:
    """A network's, in the units of the history."""
    update_accumulator(s, child)
    output = output_of(s, 0) * (1 - 2 * s.turn(node))
    return int(max(-MOST_OUTPUT, min(output, MOST_OUTPUT)) * OUTPUT_WORTH)


def promote_refutation(s: SolverState, first: int, waiting: int, code: int) -> None:
    """Moves up the child whose move is like the reply that beat its sibling."""
    for place in range(first, first + waiting):
        if s.move_code(s.slot(first + move_of(s.queue[place]))) == code:
            s.queue[place] += REFUTATION_WORTH << HISTORY_SHIFT


def enhanced_tt_cutoff(
    s: SolverState, first: int, waiting: int, ply: int, alpha: int, best: int, move: int
) -> tuple[int, int, int]:
    """ETC (Aske Plaat and others, 1996): takes out the children that the table settles."""
    kept = 0
    for place in range(first, first + waiting):
        ranked, score = s.queue[place], UNSETTLED
        child = s.slot(first + move_of(ranked))
        if is_tabled(s, child):
            score = tt_cutoff(s, child, ply + 1, probe(s, child, 0), alpha_for(child, alpha))
        if score == UNSETTLED:
            s.queue[first + kept] = ranked
            kept += 1
            continue
        score *= child.sign
        tally(s, ply, CHILD_CUTOFFS, 1)
        flags = FROM_TABLE | CUT * int(score > alpha)
        log_flagged(s, ply, move_of(ranked), score, 0, flags, alpha, alpha + 1)
        if score > alpha:
            return 0, score, move_of(ranked)
        if score > best:
            best, move = score, move_of(ranked)
    return kept, best, move
