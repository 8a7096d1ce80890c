"""Alpha-beta with a null window, to the end of the game: is a node's score above alpha, or not?"""

from __future__ import annotations

from outplay.game.scores import INFINITY, MAX_MOVES, UNSETTLED
from outplay.searches.abdada import SHARED_PLIES, defers, has_news, mark_busy, spread_news
from outplay.searches.counters import TABLE_CUTOFFS, log_move, tally, tally_cutoff, tally_moves
from outplay.searches.move_ordering import move_of, pick_next, update_history
from outplay.searches.nodes import enter_node, generate_moves, invariant, require_room
from outplay.searches.repetitions import is_repetition, open_subtree
from outplay.searches.rule_calls import Slot
from outplay.searches.solver.children import (
    make_child,
    mate_distance_bound,
    prepare_child,
    try_mate_killer,
)
from outplay.searches.solver.critic import teach
from outplay.searches.solver.goals import effect_of, follow_goals
from outplay.searches.solver.move_ordering import order_children, promote_refutation
from outplay.searches.solver.state import (
    DOOMED,
    NO_CODE,
    SolverState,
    alpha_for,
    ended,
    hash_node,
    is_judged,
    is_tabled,
    leans_on_line,
    note_work,
    tablebase_probe,
    trusts_tt_move,
    tt_cutoff,
    tt_probe,
    tt_store,
)
from outplay.searches.solver.top import note_descent
from outplay.searches.transposition import NO_MOVE, probe
from outplay.searches.worker import OVERTAKEN, catching, outlined

ORDERED_FROM = 5  # a node's size
REFUTATIONS_TRIED = 3  # after so many, no move is likely to succeed
SHARED_FROM = 12  # a node's size


@outlined
def null_window(s: SolverState, node: Slot, free: int, ply: int, alpha: int) -> int:
    """Bounds a node's score for its player, using the slots from `free` on.

    With `true` for the score that plain minimax gives, the result `r` keeps to:

        r <= alpha    means  true <= r
        r > alpha     means  true >= r

    Plies in scores count from the root.
    """
    enter_node(s, ply)
    invariant(s, -INFINITY <= alpha < INFINITY)
    if s.tries_refutations:
        s.refutation = NO_CODE
    if s.repeats and is_repetition(s, node, ply):
        return 0

    # 1. The game may be over, or alpha may lie beyond the best result on the very next ply, or
    # a tablebase may hold the position, or a move that has won elsewhere may win here.
    first, count = candidate_moves(s, node, free, ply)
    if count == 0:
        return ended(s, s.result(node), ply)
    score = mate_distance_bound(s, ply + 1, alpha)
    if s.has_tablebase and score == UNSETTLED:
        score = tablebase_probe(s, node, ply, alpha)
    is_doomed = s.seeks_goals and node.size == DOOMED
    is_likely = is_doomed or (s.has_mate_killers and s.mate_odds[ply] > 0)
    if is_likely and score == UNSETTLED and ply > 0:
        score = try_mate_killer(s, node, first, count, ply, alpha)
    if score != UNSETTLED:
        return score

    # 2. The table may hold the answer, or at least the move that sufficed before.
    if is_doomed:
        prepare_child(s, node, ply - 1)
    tabled = is_tabled(s, node) and count > 1
    tt_move = NO_MOVE
    if tabled:
        if s.interpreted:
            hash_node(s, node, ply)
        score, tt_move = tt_probe(s, node, ply, alpha)
        if score != UNSETTLED and ply > 0:
            tally(s, ply, TABLE_CUTOFFS, 1)
            return score

    # 3. Look for a move that scores above alpha.
    nodes, outer = s.nodes, open_subtree(s)
    tally_moves(s, ply, count)
    if s.seeks_goals and s.has_goals:
        follow_goals(s, node, ply)
    if node.size >= ORDERED_FROM and count > 1:
        best, move = try_best_first(s, node, first, count, ply, alpha, tt_move)
    else:
        best, move = try_one_by_one(s, node, first, count, ply, alpha)
    invariant(s, abs(best) < INFINITY and 0 <= move < count)
    if s.tries_refutations:
        s.refutation = s.move_code(s.slot(first + move)) if best > alpha else NO_CODE
    if ply == 0:
        s.root_move = first - free + move

    # 4. Remember what was found. A score that leans on the line shows only its side of alpha.
    leans = leans_on_line(s, outer, ply, best, alpha)
    if leans:
        best = alpha + int(best > alpha)
    work = s.nodes - nodes + 1
    if count > 1 and (s.measures_work or (s.has_critic and s.teaches_critic)):
        note_work(s, ply, work)
        if 4 * work >= s.judged_from and is_judged(s, max(ply - 1, 0)):
            teach(s, node, 0 if s.has_priority else count, best > alpha, work)
    if tabled:
        tt_store(s, node, ply, best, alpha, move if best > alpha else tt_move, work, leans)
        if best > alpha and s.was_late and is_shared(s, node, ply):
            spread_news(s)
    return best


def candidate_moves(s: SolverState, node: Slot, free: int, ply: int) -> tuple[int, int]:
    """The first slot of the moves to search, and their number."""
    if s.has_candidates and ply > 0:
        require_room(s, free)
        count = s.candidates(node, s.slot(free))
        if count:
            return free, count
    return generate_moves(s, node, free, ply)


def try_one_by_one(
    s: SolverState, node: Slot, first: int, count: int, ply: int, alpha: int
) -> tuple[int, int]:
    """The best score and move of a small node, which makes each child only when its turn comes."""
    best, best_move = -INFINITY, 0
    for move in range(count):
        child, nodes = s.slot(first + move), s.nodes
        score = make_child(s, node, child, ply, alpha, False)
        if score == UNSETTLED:
            prepare_child(s, child, ply)
            if count == 1:
                if s.seeks_goals:
                    child.effect = effect_of(s, node, child)
                note_descent(s, ply, first, 1, 0, 0, 0, best)
            score = descend(s, child, first + count, ply, alpha)
        log_move(s, ply, move, score, s.nodes - nodes, alpha, alpha + 1)
        if score > alpha:
            tally_cutoff(s, ply, move + 1)
            return score, move
        if score > best:
            best, best_move = score, move
    return best, best_move


def try_best_first(
    s: SolverState, node: Slot, first: int, count: int, ply: int, alpha: int, tt_move: int
) -> tuple[int, int]:
    """The best score and move of a large node, which is worth ordering well."""
    trusted = tt_move if trusts_tt_move(s, alpha) else MAX_MOVES
    waiting, best, best_move = order_children(s, node, first, count, ply, alpha, trusted)
    tried = 0
    while waiting:
        ranked = pick_next(s, first, waiting, tried)
        move = move_of(ranked)
        child, nodes = s.slot(first + move), s.nodes
        note_descent(s, ply, first, count, move, waiting - 1, tried, best)
        if not is_shared(s, child, ply):
            score = descend(s, child, first + count, ply, alpha)
        elif tried and defers(s, child, ranked, first + waiting - 1):
            continue
        else:
            score = descend_shared(s, first + move, first + count, ply, alpha)
        if not (s.seeks_goals and child.size == DOOMED):
            update_history(s, node, child, score > alpha, True)
        log_move(s, ply, move, score, s.nodes - nodes, alpha, alpha + 1)
        waiting -= 1
        tried += 1
        if score > best:
            best, best_move = score, move
            if score > alpha:
                break
        if (
            s.tries_refutations
            and tried <= REFUTATIONS_TRIED
            and s.refutation != NO_CODE
            and child.sign < 0
        ):
            promote_refutation(s, first, waiting, s.refutation)
        if not s.repeats and waiting and is_shared(s, node, ply):
            score, _ = tt_probe(s, node, ply, alpha)  # another thread may have finished the node
            if score != UNSETTLED and ply > 0:
                return score, tt_move

    s.was_late = tried > 1
    if best > alpha:
        tally_cutoff(s, ply, tried)
    return best, best_move


def descend(s: SolverState, child: Slot, free: int, ply: int, alpha: int) -> int:
    """The child's score for its parent."""
    return child.sign * null_window(s, child, free, ply + 1, alpha_for(child, alpha))


def descend_shared(s: SolverState, slot: int, free: int, ply: int, alpha: int) -> int:
    """Marks the child for other threads, and leaves it as soon as one of them has settled it."""
    child = s.slot(slot)
    if not s.repeats and has_news(s):
        unwind_if_settled(s, ply)
    s.path[2 * ply + 2], s.path[2 * ply + 3] = slot + 1, alpha_for(child, alpha)
    mark_busy(s, child, True)
    reason = try_null_window(s, child, free, ply + 1, alpha_for(child, alpha))
    mark_busy(s, child, False)
    s.path[2 * ply + 2] = 0
    if reason and not (reason == OVERTAKEN and s.overtaken == ply + 1):
        s.halt(reason)
    return child.sign * s.found


@catching
def try_null_window(s: SolverState, node: Slot, free: int, ply: int, alpha: int) -> None:
    s.found = null_window(s, node, free, ply, alpha)


# Which nodes the solver's threads share, and how one learns that its work is no longer needed.


def is_shared(s: SolverState, node: Slot, ply: int) -> bool:
    large = node.size >= SHARED_FROM and (s.has_plies_left or ply < SHARED_PLIES)
    return s.parallel and s.use_table and large


@outlined
def unwind_if_settled(s: SolverState, ply: int) -> None:
    """Unwinds to the highest node of the line that the table now settles."""
    for above in range(ply + 1):
        if s.path[2 * above]:
            node, alpha = s.slot(s.path[2 * above] - 1), s.path[2 * above + 1]
            s.found = tt_cutoff(s, node, above, probe(s, node, 0), alpha)
            if s.found != UNSETTLED:
                s.overtaken = above
                s.halt(OVERTAKEN)
