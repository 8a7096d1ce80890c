"""Alpha-beta that spends its nodes where they are likely to matter.

Its score is no minimax's: entries serve any shallower depth, late moves are searched less deeply,
and hopeless nodes not at all. But no shortcut ever gives a finished game's score, so a win or a
loss that it finds is real, though perhaps not the quickest.
"""

from __future__ import annotations

from outplay.kernel.counters import (
    HITS,
    PROBES,
    TABLE_CUTOFFS,
    log_move,
    tally,
    tally_cutoff,
    tally_moves,
)
from outplay.kernel.network import appraise
from outplay.kernel.nodes import extend_trace, play, require_room, visit
from outplay.kernel.numbers import below
from outplay.kernel.ordering import (
    as_priority,
    history_index,
    learn,
    learnt_of,
    move_of,
    promised,
    rank,
    take_best,
)
from outplay.kernel.questions import Slot
from outplay.kernel.repetitions import repeats_line
from outplay.kernel.sharing import SHARED_PLIES, mark, puts_off
from outplay.kernel.table import (
    NO_MOVE,
    bound_for,
    move_in,
    probe,
    settles,
)
from outplay.kernel.worker import TRACED_PLIES, outlined
from outplay.model.scores import INFINITY, MAX_MOVES, UNSETTLED
from outplay.searches.selective.margins import adjust, gap_of, is_clear
from outplay.searches.selective.picking import line_up, patience_at, priority_in, reduction, reward
from outplay.searches.selective.quiescence import FORCED_MOVES, settle
from outplay.searches.selective.selector import (
    NO_HINT,
    Selector,
    depth_in,
    ended,
    foresee,
    identify,
    recall,
    remember,
)

SHARED_FROM, NULL_FROM, REDUCED_FROM, UNHINTED_FROM = 4, 3, 3, 4  # depths
SURVEYED_FROM, MARGINS_TO = 2, 8
GENTLENESS = 5  # divides a reduction


def scout_root(s: Selector) -> None:
    """Searches a narrow window round the guess, and widens it if the score lies outside."""
    root, s.leading, s.best = s.slot(0), UNSETTLED, s.favourite
    identify(s, root)
    alpha, beta = s.guess - s.width, s.guess + s.width
    while True:
        s.score = scout(s, root, 1, 0, s.depth, alpha, beta)
        is_wide = max(abs(s.score), s.width) > s.threshold
        s.width = INFINITY if is_wide else 4 * s.width
        if s.score <= alpha:
            alpha = -INFINITY if is_wide else s.score - s.width
        elif s.score >= beta:
            beta = INFINITY if is_wide else s.score + s.width
        else:
            return


def scout(s: Selector, node: Slot, free: int, ply: int, depth: int, alpha: int, beta: int) -> int:
    """Scores a node for its player, using the slots from `free` on."""
    visit(s, ply)
    if s.repeats and repeats_line(s, node, ply):
        return 0
    if depth <= 0:
        return settle(s, node, free, ply, 0, alpha, beta)
    return expand(s, node, free, ply, depth, alpha, beta)


@outlined
def expand(s: Selector, node: Slot, free: int, ply: int, depth: int, alpha: int, beta: int) -> int:
    # 1. The game may be over, or its end may be near enough to settle the window.
    count = worth_trying(s, node, free, ply)
    if count == 0:
        return ended(s, s.result(node), ply)
    score = foresee(s, node, ply, alpha, beta) if ply > 0 else UNSETTLED
    if score != UNSETTLED:
        return score

    # 2. The table may hold the answer from this depth or a greater one, or at least a good move.
    tabled, entry, is_aside = s.use_table and depth >= s.tabled_from, 0, beta == alpha + 1
    if tabled:
        entry, score = recall(s, node, ply)
        tally(s, ply, PROBES, 1)
        tally(s, ply, HITS, int(entry != 0))
        if depth_in(entry) >= depth and ply > 0 and is_aside and settles(entry, score, alpha, beta):
            tally(s, ply, TABLE_CUTOFFS, 1)
            return score
    hint = move_in(entry) if move_in(entry) < min(count, NO_MOVE) else NO_HINT
    if ply == 0:
        hint = s.best if s.best >= 0 else NO_HINT

    # 3. The estimate may be too far from the window, or so good that even passing would do.
    may_prune = s.prunes and ply > 0 and count > 1 and (is_aside or s.has_promise) and s.quiet(node)
    estimate, gap, patience = appraise(s, node) if may_prune else -INFINITY, 0.0, MAX_MOVES
    if s.has_promise:
        s.estimates[ply], s.killers[2 * ply + 2], s.killers[2 * ply + 3] = estimate, 0, 0
        patience = patience_at(s, ply, depth, alpha) if may_prune else patience
        depth -= int(s.prunes and ply > 0 and hint == NO_HINT and depth >= UNHINTED_FROM)
    if may_prune and is_aside:
        gap = gap_of(s, estimate, alpha, beta) if depth <= MARGINS_TO else 0.0
        if gap != 0 and is_clear(s, depth, gap):
            if gap > 0 or not s.has_promise:
                return beta if gap > 0 else alpha
            gap, patience = 0.0, 0
        if s.has_null and estimate >= beta and can_pass(s, node, free, count, ply, depth, beta):
            return beta

    # 4. Search the moves, and remember what was found.
    best, move = try_moves(s, node, free, count, ply, depth, alpha, beta, hint, patience)
    if gap != 0 and (gap > 0 or best <= alpha or promised(s, node, s.slot(free + move)) <= 0):
        adjust(s, depth, gap, (best > alpha) != (gap > 0))
    if tabled and not (s.bars and ply == 0):
        bound = bound_for(best, alpha, beta)
        remember(s, node, ply, best, bound, move if best > alpha else hint, depth)
    return best


def worth_trying(s: Selector, node: Slot, free: int, ply: int) -> int:
    require_room(s, free)
    count = s.candidates(node, s.slot(free)) if s.has_candidates and ply > 0 else 0
    return count if count else s.moves(node, s.slot(free))


def can_pass(
    s: Selector, node: Slot, free: int, count: int, ply: int, depth: int, beta: int
) -> bool:
    """Whether the player would reach beta even without moving."""
    if s.players == 1 or depth < NULL_FROM or s.nulled == ply or abs(beta) >= s.threshold:
        return False
    child, outer = s.slot(free), s.nulled
    s.null(child, node)
    if s.turn(child) == s.turn(node):
        return False
    identify(s, child)
    s.nulled, s.played[ply + 2] = ply + 1, 0
    score = -scout(s, child, free + count, ply + 1, depth - 3 - depth // 4, -beta, 1 - beta)
    s.nulled = outer
    return score >= beta


def try_moves(
    s: Selector,
    node: Slot,
    first: int,
    count: int,
    ply: int,
    depth: int,
    alpha: int,
    beta: int,
    hint: int,
    patience: int,
) -> tuple[int, int]:
    """The best score and move. The others are ranked only if the hinted one does not suffice.
    After `patience` moves, those that promise nothing are given up, unless all so far have lost."""
    tally_moves(s, ply, count)
    surveyed = count > 1 and (ply == 0 or depth >= SURVEYED_FROM + 3 * s.interpreted)
    left = depth - int(not is_forced(s, node, count, ply))
    shared = s.parallel and s.use_table and depth >= SHARED_FROM and ply < SHARED_PLIES
    best, best_move, tried, is_ranked = -INFINITY, 0, 0, False
    while tried < count:
        ranked = rank(s, 0, 0, hint, NO_HINT)
        if tried or hint == NO_HINT:
            if not is_ranked and s.has_promise:
                line_up(s, node, first, count, ply, hint)
            elif not is_ranked:
                survey(s, node, first, count, ply, left, hint, surveyed)
            ranked, is_ranked = take_best(s, first, count - tried, tried), True
        move, is_made = move_of(ranked), surveyed and is_ranked and not s.has_promise
        child, nodes = s.slot(first + move), s.nodes
        if s.has_promise:
            if tried >= patience and priority_in(ranked) <= 0 and best > -s.threshold:
                break
            s.queue[first + count - tried - 1] = ranked
            s.played[ply + 2] = history_index(s, node, child)
        if ply == 0 and s.bars and s.barred[move]:
            tried += 1
            continue
        if not is_made:
            make_child(s, node, child, left)
        if shared:
            if tried and puts_off(s, child, ranked, first + count - tried - 1):
                continue
            mark(s, child, True)
        low, less = max(alpha, best), cut_for(s, child, ply, left, tried, ranked, beta > alpha + 1)
        score = search_child(s, child, first + count, ply, left, low, beta, best > -INFINITY, less)
        if shared:
            mark(s, child, False)
        if score != 0 and not s.has_promise:
            learn(s, node, child, score > low, is_made)
        log_move(s, ply, move, score, s.nodes - nodes, low, beta)
        tried += 1
        if ply == 0 and score > low:
            s.best, s.leading = move, score
        if score >= beta:
            tally_cutoff(s, ply, tried)
            if s.has_promise:
                reward(s, node, first, count, tried, ply, depth)
            return score, move
        if score > best:
            best, best_move = score, move
    return best, best_move


def is_forced(s: Selector, node: Slot, count: int, ply: int) -> bool:
    """Such a move costs no depth, as long as the line is not yet twice as long."""
    is_pressed = s.has_promise and count <= FORCED_MOVES and not s.quiet(node)
    return s.prunes and 0 < ply < 2 * s.depth and (count == 1 or is_pressed)


def survey(
    s: Selector, node: Slot, first: int, count: int, ply: int, depth: int, hint: int, makes: bool
) -> None:
    """Queues all the moves but the hinted one. At the root, equal ones fall in a random order."""
    queued = first
    for move in range(count):
        if move != hint:
            child, promise = s.slot(first + move), 0
            if makes:
                make_child(s, node, child, depth)
                promise = (
                    s.priority(child)
                    if s.has_priority and not s.has_model
                    else as_priority(s, child.sign * appraise(s, child))
                )
            learnt = learnt_of(s, node, child, makes)
            s.queue[queued] = rank(s, promise, learnt if ply else below(s, 1024), move, NO_HINT)
            queued += 1


def make_child(s: Selector, node: Slot, child: Slot, depth: int) -> None:
    child.sign = play(s, node, child)
    if depth >= s.tabled_from:
        identify(s, child)


def cut_for(
    s: Selector, child: Slot, ply: int, depth: int, tried: int, ranked: int, is_main: bool
) -> int:
    """The plies that a late move is spared, unless it then looks good."""
    if not (tried and s.prunes and depth + 1 >= REDUCED_FROM and s.quiet(child)):
        return 0
    if s.has_promise:
        return min(reduction(s, ply, depth, tried, ranked, is_main), depth - 1)
    return min(s.bit_length(depth) * s.bit_length(tried) // GENTLENESS, depth - 1)


def search_child(
    s: Selector,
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
        score = sign * scout(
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


def trace_best(s: Selector) -> None:
    """Traces the favourite, and then the table's moves."""
    at, move = 0, s.favourite
    while s.traced < TRACED_PLIES and not (s.repeats and repeats_line(s, s.slot(at), s.traced)):
        if move >= worth_trying(s, s.slot(at), at + 1, s.traced):
            return
        at = extend_trace(s, at, move)
        identify(s, s.slot(at))
        move = move_in(probe(s, s.slot(at), 0))
        if move == NO_MOVE:
            return


def list_candidates(s: Selector) -> None:
    """For a profile: lists the moves that would be searched if the root stood deeper."""
    if s.counting:
        s.score = worth_trying(s, s.slot(0), 1, 1)
