"""Expectiminimax (Donald Michie, 1966), for one player or for two who are opposed.

A player's node is worth its best move, and chance's node the weighted mean of its outcomes. If
all values lie within known bounds, the first few outcomes may show that the mean falls outside the
window whatever the rest are worth. That is Star1, from Bruce Ballard, "The *-Minimax Search
Procedure for Trees Containing Chance Nodes" (1983).
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from outplay.game import arguments
from outplay.game.scores import MAX_VALUE, scale_for
from outplay.game.spec import Spec
from outplay.searches.abdada import SHARED_PLIES, defers, mark_busy
from outplay.searches.answers import Goal
from outplay.searches.batches import next_move, write_row
from outplay.searches.chance_nodes import (
    RULE_CALLS,
    ChanceSearch,
    ChanceState,
    begin_runs,
    deeper,
    is_mid_run,
    is_tabled,
    look_for_horizon,
    mean,
    pass_share_on,
    set_score,
    tablebase_probe,
    tt_probe,
    tt_store,
    variant_for,
    weigh_or_sample,
)
from outplay.searches.counters import (
    EXTENDED,
    HITS,
    PROBES,
    TABLE_CUTOFFS,
    log_reals,
    tally,
    tally_cutoff,
    tally_moves,
)
from outplay.searches.evaluator import expected_value
from outplay.searches.move_ordering import move_of, pick_next, score_moves, update_history
from outplay.searches.nodes import enter_node, generate_moves, invariant
from outplay.searches.rule_calls import Slot
from outplay.searches.tablebase_index import ABSENT
from outplay.searches.transposition import LOWER, NO_MOVE, UPPER, make_entry, move_in, set_key
from outplay.searches.worker import constant, outlined

if TYPE_CHECKING:
    from outplay.engine.call import Call

ENDLESS = math.inf
SLACK = 1e-9  # of the bounds' size. It widens a child's window by more than rounding can narrow it.


class ExpectiminimaxState(ChanceState):
    floor: float  # the least that the first player's value can be; -ENDLESS if there are no bounds
    ceiling: float
    chosen: int  # the best move of the last player's node

    @constant
    def has_history(self) -> bool:
        return self.use_history and self.players == 2


@outlined
def expectiminimax_root(s: ExpectiminimaxState) -> None:
    root, s.best = s.slot(0), max(s.only, 0)
    begin_runs(s)
    set_score(s, expectiminimax(s, root, 1, 0, s.depth, s.mover(root), -ENDLESS, ENDLESS))


def expectiminimax_each_move(s: ExpectiminimaxState) -> None:
    while next_move(s):
        expectiminimax_root(s)
        write_row(s, s.score, False)


def expectiminimax(
    s: ExpectiminimaxState,
    node: Slot,
    free: int,
    ply: int,
    depth: int,
    player: int,
    alpha: float,
    beta: float,
) -> float:
    """Scores a node for a player, using the slots from `free` on.

    With `true` for the score that plain expectiminimax gives, the result `r` keeps to:

        r <= alpha          means  true <= r
        alpha < r < beta    means  true == r
        beta <= r           means  true >= r
    """
    enter_node(s, ply)
    if depth == 0:
        if s.quiet(node):
            return expected_value(s, node, s.floor, s.ceiling) * (1 - 2 * player)
        tally(s, ply, EXTENDED, 1)
    sign = 1.0
    if s.players == 2 and s.mover(node) == 1 - player:
        sign, player, alpha, beta = -1.0, 1 - player, -beta, -alpha
    return sign * expand(s, node, free, ply, depth, player, alpha, beta)


def worth_to(s: ExpectiminimaxState, node: Slot, player: int) -> float:
    return s.worth(node) * (1 - 2 * player)


@outlined
def expand(
    s: ExpectiminimaxState,
    node: Slot,
    free: int,
    ply: int,
    depth: int,
    player: int,
    alpha: float,
    beta: float,
) -> float:
    """The rest of `expectiminimax`, for a node at which this player or chance is to move."""
    first, count = generate_moves(s, node, free, ply)
    if count == 0:
        return worth_to(s, node, player)
    row = tablebase_probe(s, node, ply, depth)
    if row != ABSENT:
        return s.float_of(s.rows[row + 1]) * (-1 if player and s.mover(node) < 0 else 1)
    mover, variant, tt_move = s.mover(node), variant_for(player, depth), NO_MOVE
    tabled = (
        is_tabled(s, depth, mover) and (ply > 0 or s.only < 0) and not is_mid_run(s, ply, mover)
    )
    if tabled:
        set_key(s, node, s.fingerprint(node))
        entry = tt_probe(s, node, variant)
        tally(s, ply, PROBES, 1)
        tally(s, ply, HITS, int(entry != 0))
        needed = bound_for(s.recorded, alpha, beta)
        if entry & needed == needed and ply > 0:
            tally(s, ply, TABLE_CUTOFFS, 1)
            return s.recorded
        if mover >= 0 and s.players == 2:
            tt_move = move_in(entry if entry else tt_probe(s, node, variant - 1))

    tally_moves(s, ply, count)
    nodes = s.nodes
    if mover < 0:
        value = chance_node(s, node, first, count, ply, depth, player, alpha, beta)
        s.shares[ply + 1] = 0
    else:
        value = max_node(s, node, first, count, ply, deeper(depth), alpha, beta, tt_move)
    if ply == 0:
        s.best = first - free + s.chosen
    if tabled:
        entry = make_entry(s, 0, 0, bound_for(value, alpha, beta), s.chosen, s.nodes - nodes + 1)
        tt_store(s, node, variant, ply, entry, value)
    return value


def bound_for(value: float, alpha: float, beta: float) -> int:
    """No value is beyond an endless window, though it may itself be endless."""
    is_above, is_below = value > alpha or alpha == -ENDLESS, value < beta or beta == ENDLESS
    return LOWER * int(is_above) | UPPER * int(is_below)


def max_node(
    s: ExpectiminimaxState,
    node: Slot,
    first: int,
    count: int,
    ply: int,
    depth: int,
    alpha: float,
    beta: float,
    tt_move: int,
) -> float:
    """The best move's score. The move is left in `chosen`."""
    player, free = s.mover(node), first + count
    enough = min(beta, -s.floor if player else s.ceiling)
    shared = s.parallel and is_tabled(s, depth, 0) and ply < SHARED_PLIES
    score_moves(s, node, first, count, tt_move)
    best, best_move, tried = -ENDLESS, 0, 0
    while tried < count:
        ranked = pick_next(s, first, count - tried, tried)
        move = move_of(ranked)
        child, nodes = s.slot(first + move), s.nodes
        s.perform(child, node)
        if shared:
            set_key(s, child, s.fingerprint(child))
            if tried and defers(s, child, ranked, free - tried - 1):
                continue
            mark_busy(s, child, True)
        value = expectiminimax(s, child, free, ply + 1, depth, player, max(alpha, best), beta)
        if shared:
            mark_busy(s, child, False)
        update_history(s, node, child, value > max(alpha, best), False)
        log_reals(s, ply, move, value, s.nodes - nodes, max(alpha, best), beta, value >= enough)
        tried += 1
        if value > best:
            best, best_move = value, move
        if value >= enough:
            tally_cutoff(s, ply, tried)
            break
    s.chosen = best_move
    return best


def chance_node(
    s: ExpectiminimaxState,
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
    total = weigh_or_sample(s, node, first, count, ply, depth)
    scale = s.float_of(scale_for(s.bits_of(total)))
    total *= scale
    invariant(s, 0 < total <= 1 and s.floor <= s.ceiling)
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
        pass_share_on(s, ply, depth, move, weight / total)
        s.perform(child, node)
        value = expectiminimax(s, child, first + count, ply + 1, depth, player, low, high)
        weighted += weight * value
        is_cut = most < ENDLESS and not low < value < high
        log_reals(s, ply, move, value, s.nodes - nodes, low, high, is_cut)
        if is_cut:
            return (weighted + (total - seen) * (most if value <= low else least)) / total
    return mean(s, weighted, total)


# From the root


class Expectiminimax(ChanceSearch):
    def serves(self, spec: Spec, goal: Goal) -> bool:
        return goal is not Goal.SAMPLE and spec.has_chance and not spec.is_maxn

    def batch_registers(self, call: Call, depth: int | None, weak: bool) -> dict[str, Any]:
        floor, ceiling = value_bounds(call, depth is None)
        return super().batch_registers(call, depth, weak) | {"floor": floor, "ceiling": ceiling}


def value_bounds(call: Call, is_solving: bool) -> tuple[float, float]:
    """Of the first player's value, as declared or as inferred."""
    floor, ceiling = arguments.value_bounds(call.game) or (-ENDLESS, ENDLESS)
    inferred = call.root.entry.program.blueprint.best_worth if call.root.entry else 0
    if 0 < inferred <= MAX_VALUE:
        floor, ceiling = max(floor, -inferred), min(ceiling, inferred)
    if is_solving and (best := call.spec.best_result):
        floor, ceiling = max(floor, -best), min(ceiling, best)
    return floor, ceiling


EXPECTIMINIMAX = Expectiminimax(
    "expectiminimax",
    ExpectiminimaxState,
    tasks=(expectiminimax_root, look_for_horizon),
    rule_calls=(*RULE_CALLS, "move_code", "change"),
    threaded=(expectiminimax_root,),
    totals=("samplings",),
    batch_task=expectiminimax_each_move,
)
