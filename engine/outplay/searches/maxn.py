"""Max-n, for players who each maximise their own value.

Carol Luckhardt and Keki Irani, "An Algorithmic Solution of N-Person Games" (1986). Nothing can be
pruned, and a tie goes to the first move generated, so the order of moves is fixed and the speed
hooks do not apply. A position takes one table entry for each player.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from outplay.game.scores import (
    INFINITY,
    MAX_PLY,
    PLY_BITS,
    finished,
    float_of_code,
    plies_of,
    value_of,
)
from outplay.game.spec import Spec
from outplay.searches.abdada import Abdada, is_busy, mark_busy
from outplay.searches.answers import TO_THE_END, Answer, Goal
from outplay.searches.batches import Batched, next_move, write_row
from outplay.searches.counters import (
    EXTENDED,
    HITS,
    PROBES,
    TABLE_CUTOFFS,
    log_move,
    tally,
    tally_moves,
)
from outplay.searches.evaluator import evaluate_all
from outplay.searches.nnue import Nnue
from outplay.searches.nodes import enter_node, generate_moves, invariant
from outplay.searches.repetitions import (
    NO_PLY,
    Repetitions,
    close_subtree,
    is_repetition,
    open_subtree,
)
from outplay.searches.rule_calls import Slot
from outplay.searches.search import Search
from outplay.searches.tablebase_index import ABSENT, TablebaseIndex, scored_at, tablebase_row
from outplay.searches.transposition import EXACT, LOWER, make_entry, probe, score_in, set_key, store
from outplay.searches.worker import ALL_MOVES, PLIES, Words, outlined, sized

if TYPE_CHECKING:
    from outplay.engine.call import Call

SHARED_FROM, SHARED_PLIES = 3, 7  # threads divide the nodes of such a depth, this near the root
ESTIMATED = LOWER  # in place of EXACT, marks a subtree that reached the horizon


class MaxnState(Batched, Abdada, Repetitions, TablebaseIndex, Nnue):
    depth: int
    horizons: int  # lines that ended in an estimate
    vectors: Words = sized(lambda s: s.players * PLIES)  # per ply: every player's score


def maxn_root(s: MaxnState) -> None:
    root = s.slot(0)
    s.best, s.leans_on = max(s.only, 0), NO_PLY
    maxn(s, root, 1, 0, s.depth)
    s.score = s.vectors[s.turn(root)]


def maxn_each_move(s: MaxnState) -> None:
    while next_move(s):
        horizons = s.horizons
        maxn_root(s)
        write_row(s, s.score, s.horizons == horizons)


@outlined
def maxn(s: MaxnState, node: Slot, free: int, ply: int, depth: int) -> None:
    """Leaves every player's score in this ply's row of `vectors`."""
    enter_node(s, ply)
    row = ply * s.players
    if s.repeats and is_repetition(s, node, ply):
        for player in range(s.players):
            s.vectors[row + player] = 0
        return
    if depth == 0:
        if s.quiet(node):
            score_leaf(s, node, ply, s.over(node) != 0)
            return
        tally(s, ply, EXTENDED, 1)
    first, count = generate_moves(s, node, free, ply)
    if count == 0:
        score_leaf(s, node, ply, True)
        return
    if s.has_tablebase and depth == TO_THE_END and ply > 0 and tablebase_probe(s, node, ply):
        return
    tabled = s.use_table and ply > 0 and (depth == TO_THE_END or depth >= 2)
    if tabled and tt_probe(s, node, ply, depth):
        return

    tally_moves(s, ply, count)
    nodes, horizons, outer = s.nodes, s.horizons, open_subtree(s)
    move = try_moves(s, node, first, count, ply, depth - int(depth > 0))
    invariant(s, 0 <= move < count and abs(s.vectors[row]) < INFINITY)
    if ply == 0:
        s.best = first - free + move

    # Any repetition below puts the node on or above a cycle, where its scores depend on the line.
    if not close_subtree(s, outer, NO_PLY) and tabled:
        bound = EXACT if s.horizons == horizons else ESTIMATED
        for player in range(s.players):
            entry = make_entry(s, ply, s.vectors[row + player], bound, 0, s.nodes - nodes)
            store(s, node, variant_for(player, depth), ply, entry)


def try_moves(s: MaxnState, node: Slot, first: int, count: int, ply: int, depth: int) -> int:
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
            set_key(s, child, s.fingerprint(child))
            if tried <= count and is_busy(s, child):
                s.queue[first + waiting] = move
                waiting += 1
                continue
            mark_busy(s, child, True)
        maxn(s, child, first + count, ply + 1, depth)
        if shared:
            mark_busy(s, child, False)
        score = s.vectors[row + s.players + turn]
        log_move(s, ply, move, score, s.nodes - before, -INFINITY, INFINITY)
        if score > best or (tried > count and score == best and move < best_move):
            best, best_move = score, move
            for player in range(s.players):
                s.vectors[row + player] = s.vectors[row + s.players + player]
    return best_move


def score_leaf(s: MaxnState, node: Slot, ply: int, over: bool) -> None:
    s.horizons += int(not over)
    evaluate_all(s, node, over)
    for player in range(s.players):
        value = s.values[player]
        score = finished(value, ply if s.quickest else 0, s.threshold) if over else value
        s.vectors[ply * s.players + player] = score


def tablebase_probe(s: MaxnState, node: Slot, ply: int) -> bool:
    """Takes the node's scores from a tablebase, if that has them."""
    row = tablebase_row(s, node)
    if row == ABSENT or ply + s.rows[row] > MAX_PLY:
        return False
    for player in range(s.players):
        plies = ply + s.rows[row] if s.quickest else 0
        value = scored_at(s, row + 1 + player)
        s.vectors[ply * s.players + player] = finished(value, plies, s.threshold)
    return True


def variant_for(player: int, depth: int) -> int:
    return player << PLY_BITS | max(depth, 0)


def tt_probe(s: MaxnState, node: Slot, ply: int, depth: int) -> bool:
    set_key(s, node, s.fingerprint(node))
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


# From the root


class Maxn(Search):
    def serves(self, spec: Spec, goal: Goal) -> bool:
        return goal is not Goal.SAMPLE and spec.is_maxn and not spec.has_chance

    def solve(self, call: Call, weak: bool = False, only: int = ALL_MOVES) -> Answer:
        return self._answer(call, None, only).weak_if(weak)

    def to_depth(
        self, call: Call, depth: int, only: int = ALL_MOVES, is_last: bool = True, skipped: int = 0
    ) -> Answer:
        return self._answer(call, depth, only)

    def _answer(self, call: Call, depth: int | None, only: int) -> Answer:
        horizons = call.totals.get("horizons", 0)
        runner = call.run(self, maxn_root, only, **self.batch_registers(call, depth, False))
        raw, exact = runner.s.score, call.totals["horizons"] == horizons
        scores = runner.arrays["vectors"].words[: call.spec.players]
        codes = (value_of(score, call.threshold) for score in scores)
        values = tuple(map(float_of_code if call.root.is_real else int, codes))
        place = call.best_place(runner, depth, only)
        plies = max(plies_of(score) * (abs(score) > call.threshold) for score in scores)
        score = self.score_of(call, raw, exact)
        return Answer(place, raw, score, exact, depth, values, plies=plies)

    def batch_registers(self, call: Call, depth: int | None, weak: bool) -> dict[str, Any]:
        return {"depth": TO_THE_END if depth is None else depth}


MAXN = Maxn(
    "maxn",
    MaxnState,
    tasks=(maxn_root,),
    rule_calls=(
        *("moves", "perform", "turn", "mover", "over", "quiet", "all_values"),
        *("identity", "fingerprint", "reset", "features", "worth", "estimate"),
    ),
    threaded=(maxn_root,),
    totals=("horizons",),
    batch_task=maxn_each_move,
)
