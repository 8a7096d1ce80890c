"""Principal variation search (PVS), which spends its nodes where they are likely to matter.

Tony Marsland and Murray Campbell, "Parallel Search of Strongly Ordered Game Trees" (1982). To that
it adds aspiration windows, null-move pruning, futility pruning, late-move reductions and pruning,
and a quiescence search.

Its score is no minimax's: entries serve any shallower depth, late moves are searched less deeply,
and hopeless nodes not at all. But no shortcut ever gives a finished game's score, so a win or a
loss that it finds is real, though perhaps not the quickest.
"""

from __future__ import annotations

from outplay.game.scores import INFINITY, MAX_MOVES, UNSETTLED
from outplay.searches.abdada import SHARED_PLIES, defers, mark_busy
from outplay.searches.counters import (
    HITS,
    PROBES,
    TABLE_CUTOFFS,
    log_move,
    tally,
    tally_cutoff,
    tally_moves,
)
from outplay.searches.evaluator import child_priority, evaluate
from outplay.searches.move_ordering import (
    history_index,
    history_score,
    move_of,
    pick_next,
    promised,
    rank,
    update_history,
)
from outplay.searches.nodes import enter_node, extend_trace, invariant, make_move, require_room
from outplay.searches.numbers import random_below
from outplay.searches.pvs.futility import adjust_margin, gap_of, is_futile
from outplay.searches.pvs.move_picker import (
    late_move_count,
    priority_in,
    reduction,
    score_moves,
    update_histories,
)
from outplay.searches.pvs.quiescence import FORCED_MOVES, qsearch
from outplay.searches.pvs.state import (
    NO_TT_MOVE,
    PvsState,
    depth_in,
    ended,
    hash_node,
    mate_distance_prune,
    tt_probe,
    tt_store,
)
from outplay.searches.repetitions import is_repetition
from outplay.searches.rule_calls import Slot
from outplay.searches.transposition import NO_MOVE, bound_for, is_cutoff, move_in, probe
from outplay.searches.worker import TRACED_PLIES, outlined

SHARED_FROM, NULL_FROM, REDUCED_FROM, INTERNAL_REDUCTION_FROM = 4, 3, 3, 4  # depths
ORDERED_FROM, FUTILITY_TO = 2, 8
REDUCTION_DIVISOR = 5  # divides a reduction


def aspiration_search(s: PvsState) -> None:
    """Searches a narrow window round the guess, and widens it if the score lies outside."""
    root, s.best_score, s.best = s.slot(0), UNSETTLED, s.pv_move
    hash_node(s, root)
    alpha, beta = s.guess - s.width, s.guess + s.width
    while True:
        s.score = pvs(s, root, 1, 0, s.depth, alpha, beta)
        is_wide = max(abs(s.score), s.width) > s.threshold
        s.width = INFINITY if is_wide else 4 * s.width
        if s.score <= alpha:
            alpha = -INFINITY if is_wide else s.score - s.width
        elif s.score >= beta:
            beta = INFINITY if is_wide else s.score + s.width
        else:
            return


def pvs(s: PvsState, node: Slot, free: int, ply: int, depth: int, alpha: int, beta: int) -> int:
    """Scores a node for its player, using the slots from `free` on."""
    enter_node(s, ply)
    if s.repeats and is_repetition(s, node, ply):
        return 0
    if depth <= 0:
        return qsearch(s, node, free, ply, 0, alpha, beta)
    return expand(s, node, free, ply, depth, alpha, beta)


@outlined
def expand(s: PvsState, node: Slot, free: int, ply: int, depth: int, alpha: int, beta: int) -> int:
    invariant(s, alpha < beta and depth > 0)

    # 1. The game may be over, or its end may be near enough to settle the window.
    count = candidate_moves(s, node, free, ply)
    if count == 0:
        return ended(s, s.result(node), ply)
    score = mate_distance_prune(s, node, ply, alpha, beta) if ply > 0 else UNSETTLED
    if score != UNSETTLED:
        return score

    # 2. The table may hold the answer from this depth or a greater one, or at least a good move.
    tabled, entry, is_pv = s.use_table and depth >= s.tabled_from, 0, beta > alpha + 1
    if tabled:
        entry, score = tt_probe(s, node, ply)
        tally(s, ply, PROBES, 1)
        tally(s, ply, HITS, int(entry != 0))
        if (
            depth_in(entry) >= depth
            and ply > 0
            and not is_pv
            and is_cutoff(entry, score, alpha, beta)
        ):
            tally(s, ply, TABLE_CUTOFFS, 1)
            return score
    tt_move = move_in(entry) if move_in(entry) < min(count, NO_MOVE) else NO_TT_MOVE
    if ply == 0:
        tt_move = s.best if s.best >= 0 else NO_TT_MOVE

    # 3. Futility pruning, if the estimate is far from the window, and null-move pruning.
    may_prune = (
        s.prunes and ply > 0 and count > 1 and (not is_pv or s.has_promise) and s.quiet(node)
    )
    estimate, gap, move_limit = evaluate(s, node) if may_prune else -INFINITY, 0.0, MAX_MOVES
    if s.has_promise:
        s.estimates[ply], s.killers[2 * ply + 2], s.killers[2 * ply + 3] = estimate, 0, 0
        move_limit = late_move_count(s, ply, depth, alpha) if may_prune else move_limit
        if s.prunes and ply > 0 and tt_move == NO_TT_MOVE and depth >= INTERNAL_REDUCTION_FROM:
            depth -= 1  # an internal iterative reduction
    if may_prune and not is_pv:
        gap = gap_of(s, estimate, alpha, beta) if depth <= FUTILITY_TO else 0.0
        if gap != 0 and is_futile(s, depth, gap):
            if gap > 0 or not s.has_promise:
                return beta if gap > 0 else alpha
            gap, move_limit = 0.0, 0
        if (
            s.has_null
            and estimate >= beta
            and null_move_prunes(s, node, free, count, ply, depth, beta)
        ):
            return beta

    # 4. Search the moves, and remember what was found.
    best, move = try_moves(s, node, free, count, ply, depth, alpha, beta, tt_move, move_limit)
    if gap != 0 and (gap > 0 or best <= alpha or promised(s, node, s.slot(free + move)) <= 0):
        adjust_margin(s, depth, gap, (best > alpha) != (gap > 0))
    if tabled and not (s.has_excluded and ply == 0):
        bound = bound_for(best, alpha, beta)
        tt_store(s, node, ply, best, bound, move if best > alpha else tt_move, depth)
    return best


def candidate_moves(s: PvsState, node: Slot, free: int, ply: int) -> int:
    require_room(s, free)
    count = s.candidates(node, s.slot(free)) if s.has_candidates and ply > 0 else 0
    return count if count else s.moves(node, s.slot(free))


def null_move_prunes(
    s: PvsState, node: Slot, free: int, count: int, ply: int, depth: int, beta: int
) -> bool:
    """Whether the player would reach beta even without moving."""
    if s.players == 1 or depth < NULL_FROM or s.null_move_ply == ply or abs(beta) >= s.threshold:
        return False
    child, outer = s.slot(free), s.null_move_ply
    s.null(child, node)
    if s.turn(child) == s.turn(node):
        return False
    hash_node(s, child)
    s.null_move_ply, s.played[ply + 2] = ply + 1, 0
    score = -pvs(s, child, free + count, ply + 1, depth - 3 - depth // 4, -beta, 1 - beta)
    s.null_move_ply = outer
    return score >= beta


def try_moves(
    s: PvsState,
    node: Slot,
    first: int,
    count: int,
    ply: int,
    depth: int,
    alpha: int,
    beta: int,
    tt_move: int,
    move_limit: int,
) -> tuple[int, int]:
    """The best score and move. The others are ranked only if the table's does not suffice.
    Late-move pruning: after `move_limit` moves, those that
    promise nothing are given up, unless all so far have lost."""
    tally_moves(s, ply, count)
    is_ordered = count > 1 and (ply == 0 or depth >= ORDERED_FROM + 3 * s.interpreted)
    left = depth - int(not is_forced(s, node, count, ply))
    shared = s.parallel and s.use_table and depth >= SHARED_FROM and ply < SHARED_PLIES
    best, best_move, tried, is_ranked = -INFINITY, 0, 0, False
    while tried < count:
        ranked = rank(s, 0, 0, tt_move, NO_TT_MOVE)
        if tried or tt_move == NO_TT_MOVE:
            if not is_ranked and s.has_promise:
                score_moves(s, node, first, count, ply, tt_move)
            elif not is_ranked:
                order_children(s, node, first, count, ply, left, tt_move, is_ordered)
            ranked, is_ranked = pick_next(s, first, count - tried, tried), True
        move, is_made = move_of(ranked), is_ordered and is_ranked and not s.has_promise
        child, nodes = s.slot(first + move), s.nodes
        if s.has_promise:
            if tried >= move_limit and priority_in(ranked) <= 0 and best > -s.threshold:
                break
            s.queue[first + count - tried - 1] = ranked
            s.played[ply + 2] = history_index(s, node, child)
        if ply == 0 and s.has_excluded and s.excluded[move]:
            tried += 1
            continue
        if not is_made:
            make_child(s, node, child, left)
        if shared:
            if tried and defers(s, child, ranked, first + count - tried - 1):
                continue
            mark_busy(s, child, True)
        low, less = (
            max(alpha, best),
            late_move_reduction(s, child, ply, left, tried, ranked, beta > alpha + 1),
        )
        score = search_child(s, child, first + count, ply, left, low, beta, best > -INFINITY, less)
        if shared:
            mark_busy(s, child, False)
        if score != 0 and not s.has_promise:
            update_history(s, node, child, score > low, is_made)
        log_move(s, ply, move, score, s.nodes - nodes, low, beta)
        tried += 1
        if ply == 0 and score > low:
            s.best, s.best_score = move, score
        if score >= beta:
            tally_cutoff(s, ply, tried)
            if s.has_promise:
                update_histories(s, node, first, count, tried, ply, depth)
            return score, move
        if score > best:
            best, best_move = score, move
    return best, best_move


def is_forced(s: PvsState, node: Slot, count: int, ply: int) -> bool:
    """Such a move costs no depth, as long as the line is not yet twice as long."""
    is_pressed = s.has_promise and count <= FORCED_MOVES and not s.quiet(node)
    return s.prunes and 0 < ply < 2 * s.depth and (count == 1 or is_pressed)


def order_children(
    s: PvsState, node: Slot, first: int, count: int, ply: int, depth: int, tt_move: int, makes: bool
) -> None:
    """Queues all the moves but the table's. At the root, equal ones fall in a random order."""
    queued = first
    for move in range(count):
        if move != tt_move:
            child, promise = s.slot(first + move), 0
            if makes:
                make_child(s, node, child, depth)
                promise = child_priority(s, child)
            history = history_score(s, node, child, makes)
            s.queue[queued] = rank(
                s, promise, history if ply else random_below(s, 1024), move, NO_TT_MOVE
            )
            queued += 1


def make_child(s: PvsState, node: Slot, child: Slot, depth: int) -> None:
    child.sign = make_move(s, node, child)
    if depth >= s.tabled_from:
        hash_node(s, child)


def late_move_reduction(
    s: PvsState, child: Slot, ply: int, depth: int, tried: int, ranked: int, is_pv: bool
) -> int:
    """The plies that a late move is spared, unless it then looks good."""
    if not (tried and s.prunes and depth + 1 >= REDUCED_FROM and s.quiet(child)):
        return 0
    if s.has_promise:
        return min(reduction(s, ply, depth, tried, ranked, is_pv), depth - 1)
    return min(s.bit_length(depth) * s.bit_length(tried) // REDUCTION_DIVISOR, depth - 1)


def search_child(
    s: PvsState,
    child: Slot,
    free: int,
    ply: int,
    depth: int,
    alpha: int,
    beta: int,
    is_later: bool,
    less: int,
) -> int:
    """Later moves must prove themselves with a null window, and first at `less` depth."""
    low, high = alpha, alpha + 1 if is_later and depth else beta
    while True:
        sign = child.sign
        score = sign * pvs(
            s,
            child,
            free,
            ply + 1,
            depth - less,
            low if sign > 0 else -high,
            high if sign > 0 else -low,
        )
        if score <= alpha or not (less or (high < beta and score < beta)):
            return score
        high, less = high if less else beta, 0


def trace_pv(s: PvsState) -> None:
    """Traces the best move, and then the table's moves."""
    at, move = 0, s.pv_move
    while s.traced < TRACED_PLIES and not (s.repeats and is_repetition(s, s.slot(at), s.traced)):
        if move >= candidate_moves(s, s.slot(at), at + 1, s.traced):
            return
        at = extend_trace(s, at, move)
        hash_node(s, s.slot(at))
        move = move_in(probe(s, s.slot(at), 0))
        if move == NO_MOVE:
            return


def list_candidates(s: PvsState) -> None:
    """For a profile: lists the moves that would be searched if the root stood deeper."""
    if s.counting:
        s.score = candidate_moves(s, s.slot(0), 1, 1)
