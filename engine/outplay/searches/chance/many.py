"""Max-n with chance, for players who each maximise their own expected value.

Nothing can be pruned, and a tie goes to the first move generated. A position takes one record of
the table for each player.
"""

from __future__ import annotations

from outplay.kernel.batches import next_move, note
from outplay.kernel.counters import (
    EXTENDED,
    HITS,
    PROBES,
    TABLE_CUTOFFS,
    log_reals,
    tally,
    tally_moves,
)
from outplay.kernel.index import ABSENT
from outplay.kernel.network import consider, foreseen
from outplay.kernel.nodes import generate, visit, weigh_outcomes
from outplay.kernel.questions import Slot
from outplay.kernel.sharing import is_busy, mark
from outplay.kernel.table import EXACT, locate, make_entry
from outplay.kernel.worker import PLIES, RealWords, outlined, sized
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

SHARED_PLIES = 7


class Forecaster(Weigher):
    means: RealWords = sized(lambda s: s.players * PLIES)  # per ply: every player's score


@outlined
def forecast(s: Forecaster) -> None:
    root, s.best = s.slot(0), max(s.only, 0)
    expect_all(s, root, 1, 0, s.depth)
    set_score(s, s.means[s.mover(root)])


def forecast_each_move(s: Forecaster) -> None:
    while next_move(s):
        forecast(s)
        note(s, s.score, False)


@outlined
def expect_all(s: Forecaster, node: Slot, free: int, ply: int, depth: int) -> None:
    """Leaves every player's score in this ply's row of `means`."""
    visit(s, ply)
    row, first, count = ply * s.players, free, 0
    if depth != 0 or not s.quiet(node):
        tally(s, ply, EXTENDED, int(depth == 0))
        first, count = generate(s, node, free, ply)
    if s.has_model and count == 0 and not s.over(node):
        consider(s, node)
        for player in range(s.players):
            s.means[row + player] = foreseen(s, node, player)
        return
    if count == 0:
        s.worths(node)
        for player in range(s.players):
            s.means[row + player] = s.float_of(s.values[player])
        return
    known = known_row(s, node, ply, depth)
    if known != ABSENT:
        for player in range(s.players):
            s.means[row + player] = s.float_of(s.rows[known + 1 + player])
        return
    mover, nodes = s.mover(node), s.nodes
    tabled = is_tabled(s, depth, mover) and ply > 0
    if tabled and recall(s, node, ply, depth):
        return

    tally_moves(s, ply, count)
    if mover < 0:
        average_all(s, node, first, count, ply, depth)
    else:
        move = choose_own(s, node, first, count, ply, deeper(depth))
        s.best = first - free + move if ply == 0 else s.best
    if tabled:
        entry = make_entry(s, 0, 0, EXACT, 0, s.nodes - nodes + 1)
        for player in range(s.players):
            keep_record(s, node, variant_for(player, depth), ply, entry, s.means[row + player])


def choose_own(s: Forecaster, node: Slot, first: int, count: int, ply: int, depth: int) -> int:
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


def share_out(s: Forecaster, node: Slot, first: int, count: int, ply: int, depth: int) -> None:
    """Puts in the table those children that no other thread is inside."""
    for slot in range(first, first + count):
        child = s.slot(slot)
        s.perform(child, node)
        locate(s, child, s.fingerprint(child))
        if not is_busy(s, child):
            mark(s, child, True)
            expect_all(s, child, first + count, ply + 1, depth)
            mark(s, child, False)


def average_all(s: Forecaster, node: Slot, first: int, count: int, ply: int, depth: int) -> None:
    row, total = ply * s.players, weigh_outcomes(s, node, first, count, s.weights)
    scale = s.float_of(scale_for(s.bits_of(total)))
    for player in range(s.players):
        s.means[row + player] = 0.0
    for move in range(count):
        weight = s.weights[first + move] * scale
        if weight > 0:
            descend(s, node, first, move, first + count, ply, depth)
            for player in range(s.players):
                s.means[row + player] += weight * s.means[row + s.players + player]
    for player in range(s.players):
        s.means[row + player] = mean(s, s.means[row + player], total * scale)


def descend(
    s: Forecaster, node: Slot, first: int, move: int, free: int, ply: int, depth: int
) -> None:
    child, nodes = s.slot(first + move), s.nodes
    s.perform(child, node)
    expect_all(s, child, free, ply + 1, depth)
    if s.counting:
        value = s.means[(ply + 1) * s.players + max(s.mover(node), 0)]
        log_reals(s, ply, move, value, s.nodes - nodes, 0.0, 0.0, False)


def recall(s: Forecaster, node: Slot, ply: int, depth: int) -> bool:
    locate(s, node, s.fingerprint(node))
    tally(s, ply, PROBES, 1)
    for player in range(s.players):
        if not find_record(s, node, variant_for(player, depth)):
            return False
        s.means[ply * s.players + player] = s.recorded
    tally(s, ply, HITS, 1)
    tally(s, ply, TABLE_CUTOFFS, 1)
    return True
