"""Max-n with chance, for players who each maximise their own expected value.

It is `maxn` (Luckhardt and Irani, 1986) with the chance nodes of `expectiminimax` (Michie, 1966).
Nothing can be pruned, and a tie goes to the first move generated. A position takes one record of
the table for each player.
"""

from __future__ import annotations

from outplay.game.scores import scale_for
from outplay.game.spec import Spec
from outplay.searches.abdada import is_busy, mark_busy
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
    tally_moves,
)
from outplay.searches.evaluator import expected_values
from outplay.searches.nodes import enter_node, generate_moves, invariant
from outplay.searches.rule_calls import Slot
from outplay.searches.tablebase_index import ABSENT
from outplay.searches.transposition import EXACT, make_entry, set_key
from outplay.searches.worker import PLIES, RealWords, outlined, sized

SHARED_PLIES = 7


class ExpectimaxnState(ChanceState):
    means: RealWords = sized(lambda s: s.players * PLIES)  # per ply: every player's score


@outlined
def expectimaxn_root(s: ExpectimaxnState) -> None:
    root, s.best = s.slot(0), max(s.only, 0)
    begin_runs(s)
    expectimaxn(s, root, 1, 0, s.depth)
    set_score(s, s.means[s.mover(root)])


def expectimaxn_each_move(s: ExpectimaxnState) -> None:
    while next_move(s):
        expectimaxn_root(s)
        write_row(s, s.score, False)


@outlined
def expectimaxn(s: ExpectimaxnState, node: Slot, free: int, ply: int, depth: int) -> None:
    """Leaves every player's score in this ply's row of `means`."""
    enter_node(s, ply)
    row, first, count = ply * s.players, free, 0
    if depth != 0 or not s.quiet(node):
        tally(s, ply, EXTENDED, int(depth == 0))
        first, count = generate_moves(s, node, free, ply)
    if count == 0:
        expected_values(s, node)
        for player in range(s.players):
            s.means[row + player] = s.float_of(s.values[player])
        return
    known = tablebase_probe(s, node, ply, depth)
    if known != ABSENT:
        for player in range(s.players):
            s.means[row + player] = s.float_of(s.rows[known + 1 + player])
        return
    mover, nodes = s.mover(node), s.nodes
    tabled = is_tabled(s, depth, mover) and ply > 0 and not is_mid_run(s, ply, mover)
    if tabled and tt_probe_all(s, node, ply, depth):
        return

    tally_moves(s, ply, count)
    if mover < 0:
        chance_node(s, node, first, count, ply, depth)
    else:
        move = max_node(s, node, first, count, ply, deeper(depth))
        invariant(s, 0 <= move < count)
        if ply == 0:
            s.best = first - free + move
    if tabled:
        entry = make_entry(s, 0, 0, EXACT, 0, s.nodes - nodes + 1)
        for player in range(s.players):
            tt_store(s, node, variant_for(player, depth), ply, entry, s.means[row + player])


def max_node(s: ExpectimaxnState, node: Slot, first: int, count: int, ply: int, depth: int) -> int:
    """Gives the node the scores of its best move."""
    if s.parallel and is_tabled(s, depth, 0) and ply < SHARED_PLIES:
        share_out(s, node, first, count, ply, depth)
    row, mover, best = ply * s.players, s.mover(node), 0
    for move in range(count):
        descend(s, node, first, move, first + count, ply, depth)
        if move == 0 or s.means[row + s.players + mover] > s.means[row + mover]:
            best = move
            for player in range(s.players):
                s.means[row + player] = s.means[row + s.players + player]
    return best


def share_out(
    s: ExpectimaxnState, node: Slot, first: int, count: int, ply: int, depth: int
) -> None:
    """Puts in the table those children that no other thread is inside."""
    for slot in range(first, first + count):
        child = s.slot(slot)
        s.perform(child, node)
        set_key(s, child, s.fingerprint(child))
        if not is_busy(s, child):
            mark_busy(s, child, True)
            expectimaxn(s, child, first + count, ply + 1, depth)
            mark_busy(s, child, False)


def chance_node(
    s: ExpectimaxnState, node: Slot, first: int, count: int, ply: int, depth: int
) -> None:
    row, total = ply * s.players, weigh_or_sample(s, node, first, count, ply, depth)
    scale = s.float_of(scale_for(s.bits_of(total)))
    for player in range(s.players):
        s.means[row + player] = 0.0
    for move in range(count):
        weight = s.weights[first + move] * scale
        if weight > 0:
            pass_share_on(s, ply, depth, move, weight / (total * scale))
            descend(s, node, first, move, first + count, ply, depth)
            for player in range(s.players):
                s.means[row + player] += weight * s.means[row + s.players + player]
    s.shares[ply + 1] = 0
    for player in range(s.players):
        s.means[row + player] = mean(s, s.means[row + player], total * scale)


def descend(
    s: ExpectimaxnState, node: Slot, first: int, move: int, free: int, ply: int, depth: int
) -> None:
    child, nodes = s.slot(first + move), s.nodes
    s.perform(child, node)
    expectimaxn(s, child, free, ply + 1, depth)
    if s.counting:
        value = s.means[(ply + 1) * s.players + max(s.mover(node), 0)]
        log_reals(s, ply, move, value, s.nodes - nodes, 0.0, 0.0, False)


def tt_probe_all(s: ExpectimaxnState, node: Slot, ply: int, depth: int) -> bool:
    set_key(s, node, s.fingerprint(node))
    tally(s, ply, PROBES, 1)
    for player in range(s.players):
        if not tt_probe(s, node, variant_for(player, depth)):
            return False
        s.means[ply * s.players + player] = s.recorded
    tally(s, ply, HITS, 1)
    tally(s, ply, TABLE_CUTOFFS, 1)
    return True


class Expectimaxn(ChanceSearch):
    def serves(self, spec: Spec, goal: Goal) -> bool:
        return goal is not Goal.SAMPLE and spec.has_chance and spec.is_maxn


EXPECTIMAXN = Expectimaxn(
    "expectimaxn",
    ExpectimaxnState,
    tasks=(expectimaxn_root, look_for_horizon),
    rule_calls=(*RULE_CALLS, "worths"),
    threaded=(expectimaxn_root,),
    totals=("samplings",),
    batch_task=expectimaxn_each_move,
)
