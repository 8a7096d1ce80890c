"""Max-n, for players who each maximise their own value.

Nothing can be pruned, and a tie goes to the first move generated, so the order of moves is fixed
and the speed hooks do not apply. A position takes one table entry for each player.
"""

from __future__ import annotations

from outplay.kernel.batches import Batched, next_move, note
from outplay.kernel.counters import (
    EXTENDED,
    HITS,
    PROBES,
    TABLE_CUTOFFS,
    log_move,
    tally,
    tally_moves,
)
from outplay.kernel.index import ABSENT, Indexed, row_of, scored_at
from outplay.kernel.network import Networked, consider, foreseen_code
from outplay.kernel.nodes import generate, visit
from outplay.kernel.questions import Slot
from outplay.kernel.repetitions import NO_PLY, Repeating, close_subtree, open_subtree, repeats_line
from outplay.kernel.search import Search
from outplay.kernel.sharing import Sharing, is_busy, mark
from outplay.kernel.table import EXACT, LOWER, locate, make_entry, probe, score_in, store
from outplay.kernel.worker import PLIES, Words, outlined, sized
from outplay.model.results import read_mixed
from outplay.model.scores import INFINITY, MAX_PLY, PLY_BITS, finished

TO_THE_END = -1  # a depth that never runs out
SHARED_FROM, SHARED_PLIES = 3, 7  # threads divide the nodes of such a depth, this near the root
ESTIMATED = LOWER  # in place of EXACT, marks a subtree that reached the horizon


class Maximiser(Batched, Sharing, Repeating, Indexed, Networked):
    depth: int
    horizons: int  # lines that ended in an estimate
    vectors: Words = sized(lambda s: s.players * PLIES)  # per ply: every player's score


def maximise(s: Maximiser) -> None:
    root = s.slot(0)
    s.best, s.leans_on = max(s.only, 0), NO_PLY
    maxn(s, root, 1, 0, s.depth)
    s.score = s.vectors[s.turn(root)]


def maximise_each_move(s: Maximiser) -> None:
    while next_move(s):
        horizons = s.horizons
        maximise(s)
        note(s, s.score, s.horizons == horizons)


@outlined
def maxn(s: Maximiser, node: Slot, free: int, ply: int, depth: int) -> None:
    """Leaves every player's score in this ply's row of `vectors`."""
    visit(s, ply)
    row = ply * s.players
    if s.repeats and repeats_line(s, node, ply):
        for player in range(s.players):
            s.vectors[row + player] = 0
        return
    if depth == 0:
        if s.quiet(node):
            score_leaf(s, node, ply, s.over(node) != 0)
            return
        tally(s, ply, EXTENDED, 1)
    first, count = generate(s, node, free, ply)
    if count == 0:
        score_leaf(s, node, ply, True)
        return
    if s.has_labels and depth == TO_THE_END and ply > 0 and consult(s, node, ply):
        return
    tabled = s.use_table and ply > 0 and (depth == TO_THE_END or depth >= 2)
    if tabled and recall(s, node, ply, depth):
        return

    tally_moves(s, ply, count)
    nodes, horizons, outer = s.nodes, s.horizons, open_subtree(s)
    move = try_moves(s, node, first, count, ply, depth - int(depth > 0))
    if ply == 0:
        s.best = first - free + move

    # Any repetition below puts the node on or above a cycle, where its scores depend on the line.
    if not close_subtree(s, outer, NO_PLY) and tabled:
        bound = EXACT if s.horizons == horizons else ESTIMATED
        for player in range(s.players):
            entry = make_entry(s, ply, s.vectors[row + player], bound, 0, s.nodes - nodes)
            store(s, node, variant_for(player, depth), ply, entry)


def try_moves(s: Maximiser, node: Slot, first: int, count: int, ply: int, depth: int) -> int:
    """Gives the node the scores of its best move. Children that other threads are in come last."""
    is_large = depth == TO_THE_END or depth >= SHARED_FROM
    shared = s.parallel and s.use_table and is_large and ply < SHARED_PLIES
    row, turn, best, best_move, waiting = ply * s.players, s.turn(node), -INFINITY, 0, 0
    tried = 0
    while tried < count + waiting:
        move = tried if tried < count else s.queue[first + tried - count]
        child, before = s.slot(first + move), s.nodes
        tried += 1
        s.perform(child, node)
        if shared:
            locate(s, child, s.fingerprint(child))
            if tried <= count and is_busy(s, child):
                s.queue[first + waiting] = move
                waiting += 1
                continue
            mark(s, child, True)
        maxn(s, child, first + count, ply + 1, depth)
        if shared:
            mark(s, child, False)
        score = s.vectors[row + s.players + turn]
        log_move(s, ply, move, score, s.nodes - before, -INFINITY, INFINITY)
        if score > best or (tried > count and score == best and move < best_move):
            best, best_move = score, move
            for player in range(s.players):
                s.vectors[row + player] = s.vectors[row + s.players + player]
    return best_move


def score_leaf(s: Maximiser, node: Slot, ply: int, over: bool) -> None:
    s.horizons += int(not over)
    if s.has_model and not over:
        consider(s, node)
        for player in range(s.players):
            s.vectors[ply * s.players + player] = foreseen_code(s, node, player)
        return
    s.all_values(node)
    for player in range(s.players):
        value = s.values[player]
        score = finished(value, ply if s.quickest else 0, s.threshold) if over else value
        s.vectors[ply * s.players + player] = score


def consult(s: Maximiser, node: Slot, ply: int) -> bool:
    """Takes the node's scores from a tablebase, if that has them."""
    row = row_of(s, node)
    if row == ABSENT or ply + s.rows[row] > MAX_PLY:
        return False
    for player in range(s.players):
        plies = ply + s.rows[row] if s.quickest else 0
        value = scored_at(s, row + 1 + player)
        s.vectors[ply * s.players + player] = finished(value, plies, s.threshold)
    return True


def variant_for(player: int, depth: int) -> int:
    return player << PLY_BITS | max(depth, 0)


def recall(s: Maximiser, node: Slot, ply: int, depth: int) -> bool:
    locate(s, node, s.fingerprint(node))
    tally(s, ply, PROBES, 1)
    for player in range(s.players):
        entry = probe(s, node, variant_for(player, depth))
        if not entry & EXACT:
            return False
        s.vectors[ply * s.players + player] = score_in(s, ply, entry)
        s.horizons += int(entry & EXACT == ESTIMATED)
    tally(s, ply, HITS, 1)
    tally(s, ply, TABLE_CUTOFFS, 1)
    return True


MAXN = Search(
    "maxn",
    Maximiser,
    tasks=(maximise,),
    questions=(
        "moves",
        "perform",
        "turn",
        "mover",
        "over",
        "quiet",
        "all_values",
        *("identity", "fingerprint", "reset"),
        *("readings", "worth", "estimate"),
    ),
    read_score=read_mixed,
    threaded=(maximise,),
    totals=("horizons",),
    batch_task=maximise_each_move,
)
