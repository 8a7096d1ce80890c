"""Alpha-beta negamax, for one player or for two who are opposed."""

from outplay.kernel.children import (
    PLACE_MASK,
    UNSETTLED,
    enqueue,
    is_surveyed,
    is_tabled,
    learn,
    learns,
    look_ahead,
    make_child,
    move_of,
    survey,
    take_best,
)
from outplay.kernel.counters import (
    CUTOFFS,
    EXPANDED,
    EXTENDED,
    FIRST_CUTOFFS,
    HITS,
    MOVES,
    PROBES,
    TABLE_CUTOFFS,
    log_move,
    tally,
)
from outplay.kernel.cycles import close_subtree, open_subtree, provisional_variant, repeats_line
from outplay.kernel.nodes import ended, final_score, generate, horizon_score, visit
from outplay.kernel.sharing import is_shared, is_taken, mark, put_off
from outplay.kernel.table import (
    NO_MOVE,
    bound_for,
    make_entry,
    move_in,
    probe,
    score_in,
    settles,
    store,
)
from outplay.kernel.worker import Slot, Worker, outlined
from outplay.model.scores import INFINITY

LOOK_AHEAD_FROM = 9


def negamax(s: Worker, node: Slot, free: int, ply: int, depth: int, alpha: int, beta: int) -> int:
    """Scores a node for its player, using the slots from `free` on.

    With `true` for the score that plain minimax gives, the result `r` keeps to:

        r <= alpha          means  true <= r
        alpha < r < beta    means  true == r
        beta <= r           means  true >= r

    A solve has no depth and only null windows. Plies in scores count from the root.
    """
    visit(s, ply)
    if s.repeats and repeats_line(s, node, ply):
        return 0
    if not s.solving and depth == 0:
        if s.quiet(node):
            return horizon_score(s, node, ply)
        tally(s, ply, EXTENDED, 1)
    return expand(s, node, free, ply, depth, alpha, beta)


@outlined
def expand(s: Worker, node: Slot, free: int, ply: int, depth: int, alpha: int, beta: int) -> int:
    """The rest of `negamax`. It stands apart so that a leaf costs no call."""
    if s.solving:
        depth, beta = 0, alpha + 1

    # 1. The game may be over.
    first, count = generate(s, node, free, ply)
    if count == 0:
        return final_score(s, node, ply)

    # 2. The window may ask for more than the best result on the very next ply, or the game may
    # know of an end that lies within the depth.
    if s.best_result and not s.fog:
        limit = ended(s, s.best_result, ply + 1)
        if limit <= alpha:
            return limit
        if -limit >= beta:
            return -limit
        if not s.solving and s.has_bounds and s.quickest and not s.repeats and ply > 0:
            score = foresee(s, node, ply, depth, alpha, beta)
            if score != UNSETTLED:
                return score

    # 3. The table may hold the answer, or at least the move that was best before.
    tabled = is_tabled(s, node) and count > 1
    hint = NO_MOVE
    if tabled:
        score, hint = recall(s, node, ply, depth, alpha, beta)
        if score != UNSETTLED and ply > 0:
            tally(s, ply, TABLE_CUTOFFS, 1)
            return score

    # 4. Search the moves.
    nodes = s.nodes
    outer = open_subtree(s) if s.repeats else 0
    best, move = try_moves(s, node, first, count, ply, depth, alpha, beta, hint)
    if ply == 0:
        s.root_move = first - free + move

    # 5. Remember what was found.
    bound, variant = bound_for(best, alpha, beta), depth
    if s.repeats and close_subtree(s, outer, ply, best, beta):
        if s.solving:
            best = beta if best >= beta else alpha
        if s.provisional:
            variant = provisional_variant(s)
        else:
            bound = 0
    if tabled:
        move = move if best > alpha else hint
        entry = make_entry(s, node, ply, best, bound, move, s.nodes - nodes + 1)
        store(s, node, variant, ply, entry)
    return best


def foresee(s: Worker, node: Slot, ply: int, depth: int, alpha: int, beta: int) -> int:
    """A bound of the game's that minimax to this depth would also find, or UNSETTLED."""
    low, high = s.bounds(node, ply)
    slowest = ended(s, s.best_result, ply + depth)
    if low >= slowest and low >= min(beta, high):
        return low
    if high <= -slowest and high <= max(alpha, low):
        return high
    return UNSETTLED


def recall(s: Worker, node: Slot, ply: int, depth: int, alpha: int, beta: int) -> tuple[int, int]:
    """The table's score for the node, or UNSETTLED, and the move to try first."""
    entry = probe(s, node, depth)
    tally(s, ply, PROBES, 1)
    if entry:
        tally(s, ply, HITS, 1)
        score = score_in(s, node, ply, entry)
        if settles(entry, score, alpha, beta):
            return score, move_in(entry)
    elif not s.solving:
        entry = probe(s, node, depth - 1)
    if s.repeats and s.provisional and ply > 0:
        assumed = probe(s, node, provisional_variant(s))
        if settles(assumed, score_in(s, node, ply, assumed), alpha, beta):
            s.leans_on = -1
            return score_in(s, node, ply, assumed), NO_MOVE
    return UNSETTLED, move_in(entry)


def try_moves(
    s: Worker,
    node: Slot,
    first: int,
    count: int,
    ply: int,
    depth: int,
    alpha: int,
    beta: int,
    hint: int,
) -> tuple[int, int]:
    """The best score and move, trying the most promising first until one reaches beta."""
    tally(s, ply, EXPANDED, 1)
    tally(s, ply, MOVES, count)
    depth = max(depth - 1, 0)
    surveyed = is_surveyed(s, node)
    in_order = not surveyed and not learns(s) and hint == NO_MOVE  # nothing to sort them by
    if surveyed:
        waiting, best, best_move = survey(s, node, first, count, ply, depth, alpha, hint)
        if s.solving and s.use_lookahead and waiting > 1 and node.size >= LOOK_AHEAD_FROM:
            score, move = look_ahead(s, first, waiting, ply, alpha)
            if score != UNSETTLED:
                waiting, best, best_move = 0, score, move
    else:
        if not in_order:
            enqueue(s, node, first, count, hint)
        waiting, best, best_move = count, -INFINITY, 0

    tried = 0
    while waiting and best < beta:
        ranked = PLACE_MASK - tried if in_order else take_best(s, first, waiting, tried)
        move = move_of(ranked)
        child = s.slot(first + move)
        nodes = s.nodes
        score = UNSETTLED if surveyed else make_child(s, node, child, ply, depth, alpha)
        if score == UNSETTLED:
            shared = not in_order and is_shared(s, child, ply)
            if shared and tried and is_taken(s, child, ranked):
                s.queue[first + waiting - 1] = put_off(ranked)
                continue
            if shared:
                mark(s, child, True)
            score = search_child(s, child, first + count, ply, depth, alpha, beta, tried)
            if shared:
                mark(s, child, False)
        learn(s, node, child, score >= beta)
        log_move(s, ply, move, score, s.nodes - nodes, score >= beta)
        waiting -= 1
        tried += 1
        if score > best:
            best, best_move = score, move
            if not s.solving:
                alpha = max(alpha, best)
        if s.solving and not s.repeats and waiting and best < beta and is_shared(s, node, ply):
            score, _ = recall(s, node, ply, 0, alpha, beta)  # another thread may have finished it
            if score != UNSETTLED and ply > 0:
                return score, hint

    if best >= beta:
        tally(s, ply, CUTOFFS, 1)
        tally(s, ply, FIRST_CUTOFFS, int(tried <= 1))
    return best, best_move


def search_child(
    s: Worker, child: Slot, free: int, ply: int, depth: int, alpha: int, beta: int, tried: int
) -> int:
    """A later move is expected to be worse, which a null window shows most cheaply."""
    if not s.solving and tried and depth and beta > alpha + 1:
        score = descend(s, child, free, ply, depth, alpha, alpha + 1)
        if score <= alpha or score >= beta:
            return score
    return descend(s, child, free, ply, depth, alpha, beta)


def descend(s: Worker, child: Slot, free: int, ply: int, depth: int, alpha: int, beta: int) -> int:
    """The child's score for its parent. The window turns over only if the turn does."""
    sign = child.sign
    if sign < 0:
        alpha, beta = -beta, -alpha
    return sign * negamax(s, child, free, ply + 1, depth, alpha, beta)
