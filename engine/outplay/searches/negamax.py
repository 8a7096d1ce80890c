"""Negamax with alpha-beta pruning, to a depth, for one player or for two who are opposed.

Donald Knuth and Ronald Moore, "An Analysis of Alpha-Beta Pruning" (1975). It adds a transposition
table, mate distance pruning, and the null windows of principal variation search (PVS) for every
move but the first. None of them changes the score, which is always that of plain minimax to the
same depth. So an entry of the table serves only the depth that it was stored for, and the one from
a ply less gives only a move to try first.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from outplay.game.contract import PRIORITY_LIMIT
from outplay.game.results import Score
from outplay.game.scores import (
    INFINITY,
    MAX_CODE,
    MAX_PLY,
    MAX_VALUE,
    UNSETTLED,
    finished,
    plies_of,
    value_of,
)
from outplay.game.spec import Spec
from outplay.searches.abdada import SHARED_PLIES, Abdada, defers, mark_busy
from outplay.searches.answers import Answer, Goal, LimitReached
from outplay.searches.batches import Batched, next_move, write_row
from outplay.searches.counters import (
    EXTENDED,
    HITS,
    PROBES,
    TABLE_CUTOFFS,
    log_move,
    tally,
    tally_cutoff,
    tally_moves,
)
from outplay.searches.move_ordering import (
    as_priority,
    history_score,
    move_of,
    pick_next,
    rank,
    score_moves,
    update_history,
)
from outplay.searches.nodes import enter_node, generate_moves, invariant, make_move
from outplay.searches.repetitions import (
    NO_PLY,
    Repetitions,
    close_subtree,
    is_repetition,
    key_within,
    open_subtree,
)
from outplay.searches.rule_calls import Slot
from outplay.searches.search import Search
from outplay.searches.transposition import (
    NO_MOVE,
    bound_for,
    is_cutoff,
    make_entry,
    move_in,
    prefetch_bucket,
    probe,
    score_in,
    set_key,
    store,
)
from outplay.searches.worker import ALL_MOVES, constant, outlined

if TYPE_CHECKING:
    from outplay.engine.call import Call

# A node is worth each of these from this depth on.
TABLED_FROM, SHARED_FROM = 2, 3
OVERRUN = 12  # plies past the depth. A score that rests on a longer line may rest on a clock.
ASSUMING_SALT = 0x1B873593CC9E2D51  # scores that rest on `assumed` have entries of their own


class NegamaxState(Batched, Abdada, Repetitions):
    depth: int
    skipped: int  # depths between this one and the last that was searched
    alpha: int
    beta: int
    assumed: int  # if not 0, the first player's score for every line that reaches the horizon
    horizons: int  # lines that reached it
    draws: int  # lines that ended in a finished draw, or in a repetition

    @constant
    def ordered_from(self) -> int:
        """The depth from which it pays to make all the children in order to rank them."""
        return (2 if self.has_priority else 3) + (0 if self.is_tuned else 3)


@outlined
def search_root(s: NegamaxState) -> None:
    root = s.slot(0)
    s.best, s.leans_on = max(s.only, 0), NO_PLY
    hash_node(s, root, s.depth)
    s.score = negamax(s, root, 1, 0, s.depth, s.alpha, s.beta)


def negamax(
    s: NegamaxState, node: Slot, free: int, ply: int, depth: int, alpha: int, beta: int
) -> int:
    """Scores a node for its player, using the slots from `free` on.

    With `true` for the score that plain minimax gives, the result `r` keeps to:

        r <= alpha          means  true <= r
        alpha < r < beta    means  true == r
        beta <= r           means  true >= r

    Plies in scores count from the root.
    """
    enter_node(s, ply)
    if s.repeats and is_repetition(s, node, ply):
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
def expand(
    s: NegamaxState, node: Slot, free: int, ply: int, depth: int, alpha: int, beta: int
) -> int:
    """The rest of `negamax`. It stands apart so that a leaf costs no call."""
    invariant(s, alpha < beta and depth >= 0)

    # 1. The game may be over, or its end may be near enough to settle the window.
    first, count = generate_moves(s, node, free, ply)
    if count == 0:
        return final_score(s, node, ply)
    if s.best_result and not s.assumed:
        score = mate_distance_prune(s, node, ply, depth, alpha, beta)
        if score != UNSETTLED:
            return score

    # 2. The table may hold the answer, or at least the move that was best before.
    tabled = is_tabled(s, depth) and count > 1
    tt_move = NO_MOVE
    if tabled:
        if s.interpreted:  # which gains nothing from an early fetch
            hash_node(s, node, depth)
        score, tt_move = tt_probe(s, node, ply, depth, alpha, beta)
        if score != UNSETTLED and ply > 0:
            tally(s, ply, TABLE_CUTOFFS, 1)
            return score

    # 3. Search the moves.
    nodes, outer = s.nodes, open_subtree(s)
    best, move = try_moves(s, node, first, count, ply, depth, alpha, beta, tt_move)
    invariant(s, abs(best) < INFINITY and 0 <= move < count)
    if ply == 0:
        s.best = first - free + move

    # 4. Remember what was found. Of a score that depends on the line, only the move is kept.
    bound = 0 if close_subtree(s, outer, ply) else bound_for(best, alpha, beta)
    if tabled:
        move = move if best > alpha else tt_move
        store(s, node, depth, ply, make_entry(s, ply, best, bound, move, s.nodes - nodes + 1))
    return best


def try_moves(
    s: NegamaxState,
    node: Slot,
    first: int,
    count: int,
    ply: int,
    depth: int,
    alpha: int,
    beta: int,
    tt_move: int,
) -> tuple[int, int]:
    """The best score and move, trying the most promising first until one reaches beta."""
    tally_moves(s, ply, count)
    is_ordered = depth >= s.ordered_from and not s.has_promise
    depth = max(depth - 1, 0)
    shared = s.parallel and s.use_table and depth >= SHARED_FROM and ply < SHARED_PLIES
    if is_ordered:
        order_children(s, node, first, count, depth, tt_move)
    else:
        score_moves(s, node, first, count, tt_move)

    best, best_move, tried = -INFINITY, 0, 0
    while tried < count:
        ranked = pick_next(s, first, count - tried, tried)
        move = move_of(ranked)
        child, nodes = s.slot(first + move), s.nodes
        if not is_ordered:
            make_child(s, node, child, depth)
        if shared:
            if tried and defers(s, child, ranked, first + count - tried - 1):
                continue
            mark_busy(s, child, True)
        score = search_child(s, child, first + count, ply, depth, max(alpha, best), beta, tried)
        if shared:
            mark_busy(s, child, False)
        if is_instructive(s, score, beta):
            update_history(s, node, child, score >= beta, is_ordered and not s.has_priority)
        log_move(s, ply, move, score, s.nodes - nodes, max(alpha, best), beta)
        tried += 1
        if score >= beta:
            tally_cutoff(s, ply, tried)
            return score, move
        if score > best:
            best, best_move = score, move
    return best, best_move


def is_instructive(s: NegamaxState, score: int, beta: int) -> bool:
    """Without an estimate most scores are 0, and any move will do. To change the order for those,
    or for a loss, would only lead away from the positions that the table knows."""
    return score != 0 and (score >= beta or abs(score) < s.threshold)


def order_children(
    s: NegamaxState, node: Slot, first: int, count: int, depth: int, tt_move: int
) -> None:
    """Makes every child first, which costs more but orders them better."""
    for move in range(count):
        child = s.slot(first + move)
        make_child(s, node, child, depth)
        promise = s.priority(child) if s.has_priority else static_priority(s, child)
        history = history_score(s, node, child, not s.has_priority)
        s.queue[first + move] = rank(s, promise, history, move, tt_move)


def static_priority(s: NegamaxState, child: Slot) -> int:
    """The best result comes first, and the worst last, whatever the size of the estimates."""
    value = child.sign * s.estimate(child)
    if s.best_result and abs(value) == s.best_result and s.over(child):
        return PRIORITY_LIMIT if value > 0 else -PRIORITY_LIMIT
    return as_priority(s, value)


def make_child(s: NegamaxState, node: Slot, child: Slot, depth: int) -> None:
    child.sign = make_move(s, node, child)
    if is_tabled(s, depth) and not s.interpreted:
        hash_node(s, child, depth)


def search_child(
    s: NegamaxState, child: Slot, free: int, ply: int, depth: int, alpha: int, beta: int, tried: int
) -> int:
    """PVS: a later move is expected to be worse, which a null window shows most cheaply."""
    if tried and depth and beta > alpha + 1:
        score = descend(s, child, free, ply, depth, alpha, alpha + 1)
        if score <= alpha or score >= beta:
            return score
    return descend(s, child, free, ply, depth, alpha, beta)


def descend(
    s: NegamaxState, child: Slot, free: int, ply: int, depth: int, alpha: int, beta: int
) -> int:
    """The child's score for its parent. The window turns over only if the turn does."""
    sign = child.sign
    if sign < 0:
        alpha, beta = -beta, -alpha
    return sign * negamax(s, child, free, ply + 1, depth, alpha, beta)


# Scores that need no search


def ended(s: NegamaxState, value: int, ply: int) -> int:
    return finished(value, ply if s.quickest else 0, s.threshold)


def final_score(s: NegamaxState, node: Slot, ply: int) -> int:
    value = s.result(node)
    if value == 0:
        s.draws += 1
    return ended(s, value, ply)


def leaf_score(s: NegamaxState, node: Slot, ply: int, alpha: int, beta: int) -> int:
    """Python must list the moves to see whether the game is over. But an end only takes a value
    further from 0, so a value that is past the window on that side is a bound either way."""
    is_lazy = not s.is_tuned and not s.assumed
    value = s.estimate(node) if is_lazy else 0
    if not (is_lazy and (value >= max(beta, 0) or value <= min(alpha, -1))) and s.over(node):
        return final_score(s, node, ply)
    s.horizons += 1
    if s.assumed:
        return -s.assumed if s.turn(node) else s.assumed
    return value if is_lazy else s.estimate(node)


def mate_distance_prune(
    s: NegamaxState, node: Slot, ply: int, depth: int, alpha: int, beta: int
) -> int:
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


def is_tabled(s: NegamaxState, depth: int) -> bool:
    """Near the leaves, searching a node again is cheaper than fetching it from memory."""
    return s.use_table and depth >= TABLED_FROM


def hash_node(s: NegamaxState, node: Slot, depth: int) -> None:
    set_key(s, node, key_within(s, node, depth + OVERRUN))
    prefetch_bucket(s, node, depth)
    prefetch_bucket(s, node, depth - 1)


def tt_probe(
    s: NegamaxState, node: Slot, ply: int, depth: int, alpha: int, beta: int
) -> tuple[int, int]:
    """The table's score for the node, or UNSETTLED, and the move to try first."""
    entry = probe(s, node, depth)
    tally(s, ply, PROBES, 1)
    if not entry:
        return UNSETTLED, move_in(probe(s, node, depth - 1 - s.skipped))
    tally(s, ply, HITS, 1)
    score = score_in(s, ply, entry)
    return score if is_cutoff(entry, score, alpha, beta) else UNSETTLED, move_in(entry)


# Telling when a depth's score is the true one, whatever the unfinished lines turn out to hold


def is_best_result(score: int, best_result: int, threshold: int) -> bool:
    """No line could improve on it, so it is exact if it lies within the depth."""
    return abs(score) > threshold and abs(value_of(score, threshold)) == best_result


@outlined
def confirm(s: NegamaxState) -> None:
    """Replaces a finished game's `score` by whether it stands if the worst is assumed of every
    unfinished line, and if the best is."""
    beyond_all = finished((MAX_CODE if s.is_real else MAX_VALUE) + 1, MAX_PLY // 2, s.threshold)
    score, best = s.score, -beyond_all if s.turn(s.slot(0)) else beyond_all
    holds = score > 0 or reaches(s, score, -best)
    s.score = int(holds and (score < 0 or not reaches(s, score + 1, best)))


def reaches(s: NegamaxState, goal: int, assumed: int) -> bool:
    salt = ASSUMING_SALT if assumed > 0 else -ASSUMING_SALT
    s.alpha, s.beta, s.assumed, s.salt = goal - 1, goal, assumed, s.salt ^ salt
    search_root(s)
    s.assumed, s.salt = 0, s.salt ^ salt
    return s.score >= goal


def deepen_each_move(s: NegamaxState) -> None:
    last = s.depth
    while next_move(s):
        s.depth, score, is_exact = 0, 0, False
        while s.depth < last and not is_exact:
            s.depth, s.alpha, s.beta, horizons = s.depth + 1, -INFINITY, INFINITY, s.horizons
            search_root(s)
            score, is_complete = s.score, s.horizons == horizons
            if is_best_result(score, s.best_result, s.threshold):
                is_exact = plies_of(score) <= s.depth
            elif (is_complete and abs(score) > s.threshold) or (
                score == 0 and (is_complete or s.depth == last)
            ):
                confirm(s)
                is_exact = s.score != 0
        write_row(s, score, is_exact)
    s.depth = last


# From the root


class Negamax(Search):
    def serves(self, spec: Spec, goal: Goal) -> bool:
        return goal is Goal.DEPTH and not spec.is_maxn and not spec.has_chance

    def to_depth(
        self, call: Call, depth: int, only: int = ALL_MOVES, is_last: bool = True, skipped: int = 0
    ) -> Answer:
        horizons = call.totals.get("horizons", 0)
        window = {"alpha": -INFINITY, "beta": INFINITY}
        with noting_draws(call):
            runner = call.run(self, search_root, only, depth=depth, skipped=skipped, **window)
        raw, place = runner.s.score, call.best_place(runner, depth, only)
        if is_best_result(raw, runner.traits["best_result"], call.threshold):
            exact = plies_of(raw) <= depth
        elif abs(raw) > call.threshold or (raw == 0 and _has_met_draws(call)):
            is_complete = call.totals["horizons"] == horizons
            exact = (is_last or is_complete) and self._is_confirmed(call, raw, depth, only)
        else:
            exact = False
        score = self.score_of(call, raw, False)
        if exact and raw == 0:
            score = Score("draw", score.value)
        return Answer(place, raw, score, exact, depth)

    def _is_confirmed(self, call: Call, raw: int, depth: int, only: int) -> bool:
        with contextlib.suppress(LimitReached), noting_draws(call):
            return bool(call.run(self, confirm, only, depth=depth, score=raw).s.score)
        return False

    def reaches(self, call: Call, depth: int | None, raw: int, only: int) -> Answer | None:
        with noting_draws(call):
            found = call.run(self, search_root, only, depth=depth, alpha=raw - 1, beta=raw).s.score
        return Answer(only, found, Score(), False, depth) if found >= raw else None

    def batch_registers(self, call: Call, depth: int | None, weak: bool) -> dict[str, Any]:
        return {"depth": depth}


@contextlib.contextmanager
def noting_draws(call: Call) -> Iterator[None]:
    """For later calls, which may find those draws in the table."""
    try:
        yield
    finally:
        if call.totals.get("draws") and call.root.entry:
            call.state.table.drawn.add(call.root.salt)


def _has_met_draws(call: Call) -> bool:
    """Whether a score of 0 may be a finished draw."""
    return bool(call.totals.get("draws")) or call.root.salt in call.state.table.drawn


NEGAMAX = Negamax(
    "negamax",
    NegamaxState,
    tasks=(search_root, confirm),
    rule_calls=(
        *("moves", "perform", "turn", "over", "quiet", "estimate", "result", "move_code"),
        *("identity", "fingerprint", "reset", "to_draw", "bounds", "priority", "promise", "change"),
    ),
    threaded=(search_root, confirm),
    totals=("horizons", "draws"),
    batch_task=deepen_each_move,
)
