"""Alpha-beta negamax to a depth, for one player or for two who are opposed.

Its score is always that of plain minimax to the same depth. So an entry of the table serves only
the depth that it was stored for, and the one from a ply less gives only a move to try first.
"""

from __future__ import annotations

from outplay.kernel.batches import Batched
from outplay.kernel.clocks import key_within
from outplay.kernel.counters import (
    EXTENDED,
    HITS,
    PROBES,
    TABLE_CUTOFFS,
    log_move,
    tally,
    tally_cutoff,
    tally_moves,
)
from outplay.kernel.nodes import generate, play, visit
from outplay.kernel.ordering import as_priority, enqueue, learn, learnt_of, move_of, rank, take_best
from outplay.kernel.questions import Slot
from outplay.kernel.repetitions import NO_PLY, Repeating, close_subtree, open_subtree, repeats_line
from outplay.kernel.sharing import SHARED_PLIES, Sharing, mark, puts_off
from outplay.kernel.table import (
    NO_MOVE,
    bound_for,
    fetch,
    locate,
    make_entry,
    move_in,
    probe,
    score_in,
    settles,
    store,
)
from outplay.kernel.worker import constant, outlined
from outplay.model.contract import PRIORITY_LIMIT
from outplay.model.scores import INFINITY, UNSETTLED, finished

# A node is worth each of these from this depth on.
TABLED_FROM, SHARED_FROM = 2, 3
OVERRUN = 12  # plies past the depth. A score that rests on a longer line may rest on a clock.


class Deepener(Batched, Sharing, Repeating):
    depth: int
    skipped: int  # depths between this one and the last that was searched
    alpha: int
    beta: int
    assumed: int  # if not 0, the first player's score for every line that reaches the horizon
    horizons: int  # lines that reached it
    draws: int  # lines that ended in a finished draw, or in a repetition

    @constant
    def surveyed_from(self) -> int:
        """The depth from which it pays to make all the children in order to rank them."""
        return (2 if self.has_priority else 3) + 3 * self.interpreted


@outlined
def search_root(s: Deepener) -> None:
    root = s.slot(0)
    s.best, s.leans_on = max(s.only, 0), NO_PLY
    identify(s, root, s.depth)
    s.score = negamax(s, root, 1, 0, s.depth, s.alpha, s.beta)


def negamax(s: Deepener, node: Slot, free: int, ply: int, depth: int, alpha: int, beta: int) -> int:
    """Scores a node for its player, using the slots from `free` on.

    With `true` for the score that plain minimax gives, the result `r` keeps to:

        r <= alpha          means  true <= r
        alpha < r < beta    means  true == r
        beta <= r           means  true >= r

    Plies in scores count from the root.
    """
    visit(s, ply)
    if s.repeats and repeats_line(s, node, ply):
        s.draws += 1
        return 0
    if depth == 0:
        if s.quiet(node):
            return leaf_score(s, node, ply, alpha, beta)
        tally(s, ply, EXTENDED, 1)
        if s.has_to_draw and ply >= s.depth + OVERRUN:
            s.leans_on = -1
    return expand(s, node, free, ply, depth, alpha, beta)


@outlined
def expand(s: Deepener, node: Slot, free: int, ply: int, depth: int, alpha: int, beta: int) -> int:
    """The rest of `negamax`. It stands apart so that a leaf costs no call."""
    # 1. The game may be over, or its end may be near enough to settle the window.
    first, count = generate(s, node, free, ply)
    if count == 0:
        return final_score(s, node, ply)
    if s.best_result and not s.assumed:
        score = foresee(s, node, ply, depth, alpha, beta)
        if score != UNSETTLED:
            return score

    # 2. The table may hold the answer, or at least the move that was best before.
    tabled = is_tabled(s, depth) and count > 1
    hint = NO_MOVE
    if tabled:
        if s.interpreted:  # which gains nothing from an early fetch
            identify(s, node, depth)
        score, hint = recall(s, node, ply, depth, alpha, beta)
        if score != UNSETTLED and ply > 0:
            tally(s, ply, TABLE_CUTOFFS, 1)
            return score

    # 3. Search the moves.
    nodes, outer = s.nodes, open_subtree(s)
    best, move = try_moves(s, node, first, count, ply, depth, alpha, beta, hint)
    if ply == 0:
        s.best = first - free + move

    # 4. Remember what was found. Of a score that depends on the line, only the move is kept.
    bound = 0 if close_subtree(s, outer, ply) else bound_for(best, alpha, beta)
    if tabled:
        move = move if best > alpha else hint
        store(s, node, depth, ply, make_entry(s, ply, best, bound, move, s.nodes - nodes + 1))
    return best


def try_moves(
    s: Deepener,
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
    tally_moves(s, ply, count)
    surveyed = depth >= s.surveyed_from and not s.has_promise
    depth = max(depth - 1, 0)
    shared = s.parallel and s.use_table and depth >= SHARED_FROM and ply < SHARED_PLIES
    if surveyed:
        survey(s, node, first, count, depth, hint)
    else:
        enqueue(s, node, first, count, hint)

    best, best_move, tried = -INFINITY, 0, 0
    while tried < count:
        ranked = take_best(s, first, count - tried, tried)
        move = move_of(ranked)
        child, nodes = s.slot(first + move), s.nodes
        if not surveyed:
            make_child(s, node, child, depth)
        if shared:
            if tried and puts_off(s, child, ranked, first + count - tried - 1):
                continue
            mark(s, child, True)
        score = search_child(s, child, first + count, ply, depth, max(alpha, best), beta, tried)
        if shared:
            mark(s, child, False)
        if is_instructive(s, score, beta):
            learn(s, node, child, score >= beta, surveyed and not s.has_priority)
        log_move(s, ply, move, score, s.nodes - nodes, max(alpha, best), beta)
        tried += 1
        if score >= beta:
            tally_cutoff(s, ply, tried)
            return score, move
        if score > best:
            best, best_move = score, move
    return best, best_move


def is_instructive(s: Deepener, score: int, beta: int) -> bool:
    """Without an estimate most scores are 0, and any move will do. To change the order for those,
    or for a loss, would only lead away from the positions that the table knows."""
    return score != 0 and (score >= beta or abs(score) < s.threshold)


def survey(s: Deepener, node: Slot, first: int, count: int, depth: int, hint: int) -> None:
    """Makes every child first, which costs more but orders them better."""
    for move in range(count):
        child = s.slot(first + move)
        make_child(s, node, child, depth)
        promise = s.priority(child) if s.has_priority else promise_of(s, child)
        learnt = learnt_of(s, node, child, not s.has_priority)
        s.queue[first + move] = rank(s, promise, learnt, move, hint)


def promise_of(s: Deepener, child: Slot) -> int:
    """The best result comes first, and the worst last, whatever the size of the estimates."""
    value = child.sign * s.estimate(child)
    if s.best_result and abs(value) == s.best_result and s.over(child):
        return PRIORITY_LIMIT if value > 0 else -PRIORITY_LIMIT
    return as_priority(s, value)


def make_child(s: Deepener, node: Slot, child: Slot, depth: int) -> None:
    child.sign = play(s, node, child)
    if is_tabled(s, depth) and not s.interpreted:
        identify(s, child, depth)


def search_child(
    s: Deepener, child: Slot, free: int, ply: int, depth: int, alpha: int, beta: int, tried: int
) -> int:
    """A later move is expected to be worse, which a null window shows most cheaply."""
    if tried and depth and beta > alpha + 1:
        score = descend(s, child, free, ply, depth, alpha, alpha + 1)
        if score <= alpha or score >= beta:
            return score
    return descend(s, child, free, ply, depth, alpha, beta)


def descend(
    s: Deepener, child: Slot, free: int, ply: int, depth: int, alpha: int, beta: int
) -> int:
    """The child's score for its parent. The window turns over only if the turn does."""
    sign = child.sign
    if sign < 0:
        alpha, beta = -beta, -alpha
    return sign * negamax(s, child, free, ply + 1, depth, alpha, beta)


# Scores that need no search


def ended(s: Deepener, value: int, ply: int) -> int:
    return finished(value, ply if s.quickest else 0, s.threshold)


def final_score(s: Deepener, node: Slot, ply: int) -> int:
    value = s.result(node)
    if value == 0:
        s.draws += 1
    return ended(s, value, ply)


def leaf_score(s: Deepener, node: Slot, ply: int, alpha: int, beta: int) -> int:
    """Python must list the moves to see whether the game is over. But an end only takes a value
    further from 0, so a value that is past the window on that side is a bound either way."""
    is_lazy = s.interpreted and not s.assumed
    value = s.estimate(node) if is_lazy else 0
    if not (is_lazy and (value >= max(beta, 0) or value <= min(alpha, -1))) and s.over(node):
        return final_score(s, node, ply)
    s.horizons += 1
    if s.assumed:
        return -s.assumed if s.turn(node) else s.assumed
    return value if is_lazy else s.estimate(node)


def foresee(s: Deepener, node: Slot, ply: int, depth: int, alpha: int, beta: int) -> int:
    """Nothing beats the best result on the very next ply. And the game's own bounds may show an
    end that lies within the depth, which minimax would also find."""
    limit = ended(s, s.best_result, ply + 1)
    if limit <= alpha:
        return limit
    if -limit >= beta:
        return -limit
    if s.has_bounds and s.quickest and not s.repeats and ply > 0:
        low, high = s.bounds(node, ply)
        slowest = ended(s, s.best_result, ply + depth)
        if low >= slowest and low >= min(beta, high):
            return low
        if high <= -slowest and high <= max(alpha, low):
            return high
    return UNSETTLED


# The table


def is_tabled(s: Deepener, depth: int) -> bool:
    """Near the leaves, searching a node again is cheaper than fetching it from memory."""
    return s.use_table and depth >= TABLED_FROM


def identify(s: Deepener, node: Slot, depth: int) -> None:
    locate(s, node, key_within(s, node, depth + OVERRUN))
    fetch(s, node, depth)
    fetch(s, node, depth - 1)


def recall(s: Deepener, node: Slot, ply: int, depth: int, alpha: int, beta: int) -> tuple[int, int]:
    """The table's score for the node, or UNSETTLED, and the move to try first."""
    entry = probe(s, node, depth)
    tally(s, ply, PROBES, 1)
    if not entry:
        return UNSETTLED, move_in(probe(s, node, depth - 1 - s.skipped))
    tally(s, ply, HITS, 1)
    score = score_in(s, ply, entry)
    return score if settles(entry, score, alpha, beta) else UNSETTLED, move_in(entry)
