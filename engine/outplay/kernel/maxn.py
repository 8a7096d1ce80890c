"""Max-n, for players who each maximise their own value.

Nothing can be pruned, and a tie goes to the first move generated, so the order of moves is fixed
and the speed hooks do not apply. A position takes one table entry for each player.
"""

from outplay.kernel.counters import (
    EXPANDED,
    EXTENDED,
    HITS,
    MOVES,
    PROBES,
    TABLE_CUTOFFS,
    log_move,
    tally,
)
from outplay.kernel.cycles import NO_PLY, open_subtree, repeats_line
from outplay.kernel.nodes import ended, generate, visit
from outplay.kernel.table import EXACT, LOWER, identify, make_entry, probe, score_in, store
from outplay.kernel.worker import Slot, Worker, outlined
from outplay.model.scores import INFINITY, PLY_BITS

ESTIMATED = LOWER  # in place of EXACT, marks a subtree that reached the horizon


@outlined
def maxn(s: Worker, node: Slot, free: int, ply: int, depth: int) -> None:
    """Leaves every player's score in this ply's row of `vectors`."""
    visit(s, ply)
    row = ply * s.players
    if s.repeats and repeats_line(s, node, ply):
        for player in range(s.players):
            s.vectors[row + player] = 0
        return
    if not s.solving and depth == 0:
        if s.quiet(node):
            score_leaf(s, node, ply, s.over(node) != 0)
            return
        tally(s, ply, EXTENDED, 1)
    first, count = generate(s, node, free, ply)
    if count == 0:
        score_leaf(s, node, ply, True)
        return
    tabled = s.use_table and ply > 0 and (s.solving or depth >= 2)
    if tabled and recall_vector(s, node, ply, depth):
        return

    tally(s, ply, EXPANDED, 1)
    tally(s, ply, MOVES, count)
    nodes, horizons, outer = s.nodes, s.horizons, open_subtree(s)
    turn, best = s.turn(node), -INFINITY
    for move in range(count):
        child, before = s.slot(first + move), s.nodes
        s.perform(child, node)
        maxn(s, child, first + count, ply + 1, max(depth - 1, 0))
        score = s.vectors[row + s.players + turn]
        log_move(s, ply, move, score, s.nodes - before, False)
        if score > best:
            best = score
            for player in range(s.players):
                s.vectors[row + player] = s.vectors[row + s.players + player]
            if ply == 0:
                s.root_move = first - free + move

    # Any repetition below puts the node on or above a cycle, where its scores depend on the line.
    if tabled and s.leans_on == NO_PLY:
        bound = EXACT if s.horizons == horizons else ESTIMATED
        for player in range(s.players):
            entry = make_entry(s, node, ply, s.vectors[row + player], bound, 0, s.nodes - nodes)
            store(s, node, player << PLY_BITS | depth, ply, entry)
    s.leans_on = min(s.leans_on, outer)


def score_leaf(s: Worker, node: Slot, ply: int, over: bool) -> None:
    s.all_values(node)
    s.horizons += int(not over)
    for player in range(s.players):
        value = s.values[player]
        s.vectors[ply * s.players + player] = ended(s, value, ply) if over else value


def recall_vector(s: Worker, node: Slot, ply: int, depth: int) -> bool:
    identify(s, node, depth)
    tally(s, ply, PROBES, 1)
    for player in range(s.players):
        entry = probe(s, node, player << PLY_BITS | depth)
        if not entry & EXACT:
            return False
        s.vectors[ply * s.players + player] = score_in(s, node, ply, entry)
        s.horizons += int(entry & EXACT == ESTIMATED)
    tally(s, ply, HITS, 1)
    tally(s, ply, TABLE_CUTOFFS, 1)
    return True
