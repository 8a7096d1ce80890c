"""Expectiminimax, for one player or for two who are opposed.

A player's node is worth its best move, and chance's node the weighted mean of its outcomes. If
all values lie within known bounds, the first few outcomes may show that the mean falls outside the
window whatever the rest are worth. That is Bruce Ballard's Star1.
"""

from __future__ import annotations

import math

from outplay.kernel.batches import next_move, note
from outplay.kernel.counters import (
    EXTENDED,
    HITS,
    PROBES,
    TABLE_CUTOFFS,
    log_reals,
    tally,
    tally_cutoff,
    tally_moves,
)
from outplay.kernel.index import ABSENT
from outplay.kernel.network import consider, foreseen
from outplay.kernel.nodes import generate, visit, weigh_outcomes
from outplay.kernel.ordering import enqueue, learn, move_of, take_best
from outplay.kernel.questions import Slot
from outplay.kernel.sharing import SHARED_PLIES, mark, puts_off
from outplay.kernel.table import LOWER, NO_MOVE, UPPER, locate, make_entry, move_in
from outplay.kernel.worker import constant, outlined
from outplay.model.scores import scale_for
from outplay.searches.chance.events import (
    Weigher,
    deeper,
    find_record,
    is_tabled,
    keep_record,
    known_row,
    mean,
    set_score,
    variant_for,
)

ENDLESS = math.inf
SLACK = 1e-9  # of the bounds' size. It widens a child's window by more than rounding can narrow it.


class Averager(Weigher):
    floor: float  # the least that the first player's value can be; -ENDLESS if there are no bounds
    ceiling: float
    chosen: int  # the best move of the last player's node

    @constant
    def learns(self) -> bool:
        return self.use_history and self.players == 2


@outlined
def average_root(s: Averager) -> None:
    root, s.best = s.slot(0), max(s.only, 0)
    set_score(s, expected(s, root, 1, 0, s.depth, s.mover(root), -ENDLESS, ENDLESS))


def average_each_move(s: Averager) -> None:
    while next_move(s):
        average_root(s)
        note(s, s.score, False)


def expected(
    s: Averager, node: Slot, free: int, ply: int, depth: int, player: int, alpha: float, beta: float
) -> float:
    """Scores a node for a player, using the slots from `free` on.

    With `true` for the score that plain expectiminimax gives, the result `r` keeps to:

        r <= alpha          means  true <= r
        alpha < r < beta    means  true == r
        beta <= r           means  true >= r
    """
    visit(s, ply)
    if depth == 0:
        if s.quiet(node):
            return at_horizon(s, node, player)
        tally(s, ply, EXTENDED, 1)
    sign = 1.0
    if s.players == 2 and s.mover(node) == 1 - player:
        sign, player, alpha, beta = -1.0, 1 - player, -beta, -alpha
    return sign * expand(s, node, free, ply, depth, player, alpha, beta)


def at_horizon(s: Averager, node: Slot, player: int) -> float:
    if not s.has_model or s.over(node):
        return worth_to(s, node, player)
    consider(s, node)
    return max(s.floor, min(foreseen(s, node, 0), s.ceiling)) * (1 - 2 * player)


def worth_to(s: Averager, node: Slot, player: int) -> float:
    return s.worth(node) * (1 - 2 * player)


@outlined
def expand(
    s: Averager, node: Slot, free: int, ply: int, depth: int, player: int, alpha: float, beta: float
) -> float:
    """The rest of `expected`, for a node at which this player or chance is to move."""
    first, count = generate(s, node, free, ply)
    if count == 0:
        return worth_to(s, node, player)
    row = known_row(s, node, ply, depth)
    if row != ABSENT:
        return s.float_of(s.rows[row + 1]) * (-1 if player and s.mover(node) < 0 else 1)
    mover, variant, hint = s.mover(node), variant_for(player, depth), NO_MOVE
    tabled = is_tabled(s, depth, mover) and (ply > 0 or s.only < 0)
    if tabled:
        locate(s, node, s.fingerprint(node))
        entry = find_record(s, node, variant)
        tally(s, ply, PROBES, 1)
        tally(s, ply, HITS, int(entry != 0))
        needed = bound_for(s.recorded, alpha, beta)
        if entry & needed == needed and ply > 0:
            tally(s, ply, TABLE_CUTOFFS, 1)
            return s.recorded
        if mover >= 0 and s.players == 2:
            hint = move_in(entry if entry else find_record(s, node, variant - 1))

    tally_moves(s, ply, count)
    nodes = s.nodes
    if mover < 0:
        value = average(s, node, first, count, ply, depth, player, alpha, beta)
    else:
        value = choose(s, node, first, count, ply, deeper(depth), alpha, beta, hint)
    if ply == 0:
        s.best = first - free + s.chosen
    if tabled:
        entry = make_entry(s, 0, 0, bound_for(value, alpha, beta), s.chosen, s.nodes - nodes + 1)
        keep_record(s, node, variant, ply, entry, value)
    return value


def bound_for(value: float, alpha: float, beta: float) -> int:
    """No value is beyond an endless window, though it may itself be endless."""
    is_above, is_below = value > alpha or alpha == -ENDLESS, value < beta or beta == ENDLESS
    return LOWER * int(is_above) | UPPER * int(is_below)


def choose(
    s: Averager,
    node: Slot,
    first: int,
    count: int,
    ply: int,
    depth: int,
    alpha: float,
    beta: float,
    hint: int,
) -> float:
    """The best move's score. The move is left in `chosen`."""
    player, free = s.mover(node), first + count
    enough = min(beta, -s.floor if player else s.ceiling)
    shared = s.parallel and is_tabled(s, depth, 0) and ply < SHARED_PLIES
    enqueue(s, node, first, count, hint)
    best, best_move, tried = -ENDLESS, 0, 0
    while tried < count:
        ranked = take_best(s, first, count - tried, tried)
        move = move_of(ranked)
        child, nodes = s.slot(first + move), s.nodes
        s.perform(child, node)
        if shared:
            locate(s, child, s.fingerprint(child))
            if tried and puts_off(s, child, ranked, free - tried - 1):
                continue
            mark(s, child, True)
        value = expected(s, child, free, ply + 1, depth, player, max(alpha, best), beta)
        if shared:
            mark(s, child, False)
        learn(s, node, child, value > max(alpha, best), False)
        log_reals(s, ply, move, value, s.nodes - nodes, max(alpha, best), beta, value >= enough)
        tried += 1
        if value > best:
            best, best_move = value, move
        if value >= enough:
            tally_cutoff(s, ply, tried)
            break
    s.chosen = best_move
    return best


def average(
    s: Averager,
    node: Slot,
    first: int,
    count: int,
    ply: int,
    depth: int,
    player: int,
    alpha: float,
    beta: float,
) -> float:
    """The mean of the outcomes. They are added in their own order, as plain expectiminimax does."""
    total = weigh_outcomes(s, node, first, count, s.weights)
    scale = s.float_of(scale_for(s.bits_of(total)))
    total *= scale
    least, most = (-s.ceiling, -s.floor) if player else (s.floor, s.ceiling)
    slack = SLACK * total * max(most, -least)
    weighted, seen, low, high = 0.0, 0.0, -ENDLESS, ENDLESS
    for move in range(count):
        child, weight, nodes = s.slot(first + move), s.weights[first + move] * scale, s.nodes
        if weight == 0:
            continue
        seen += weight
        if most < ENDLESS:  # what this one must be worth, if the rest are the best or the worst
            low = (alpha * total - weighted - (total - seen) * most - slack) / weight
            high = (beta * total - weighted - (total - seen) * least + slack) / weight
        s.perform(child, node)
        value = expected(s, child, first + count, ply + 1, depth, player, low, high)
        weighted += weight * value
        is_cut = most < ENDLESS and not low < value < high
        log_reals(s, ply, move, value, s.nodes - nodes, low, high, is_cut)
        if is_cut:
            return (weighted + (total - seen) * (most if value <= low else least)) / total
    return mean(s, weighted, total)
