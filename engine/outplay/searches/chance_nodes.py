"""What the searches with chance share: weighing outcomes, and keeping floats in the table.

A float needs all of a word, so a record here takes the place of two of the table's entries:

    | the check, xor the next two | an entry with no score | the float's bits | unused |
"""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING, Any

from outplay.game.results import Score, read_expected
from outplay.game.scores import LARGEST_FLOAT, PLY_BITS, ordered
from outplay.searches.abdada import Abdada
from outplay.searches.answers import TO_THE_END, Answer, LimitReached
from outplay.searches.batches import Batched
from outplay.searches.counters import IN_SEARCH, IN_TABLE, OVERWRITES, STORES, enter_phase, tally
from outplay.searches.nnue import Nnue
from outplay.searches.nodes import FINE, enter_node, generate_moves, weigh_outcomes
from outplay.searches.rule_calls import Slot
from outplay.searches.search import Search
from outplay.searches.tablebase_index import ABSENT, TablebaseIndex, tablebase_row
from outplay.searches.transposition import (
    EXACT,
    bucket_of,
    make_entry,
    replacement_priority,
    set_key,
)
from outplay.searches.worker import ALL_MOVES, PLIES, UNDEFINED, RealWords, Words, outlined, sized

if TYPE_CHECKING:
    from outplay.engine.call import Call

RULE_CALLS = (
    *("moves", "perform", "mover", "over", "quiet", "weight", "fingerprint"),
    *("features", "turn", "worth", "estimate"),  # for a model
)
RECORD_WORDS = 4
ENDED = 1 << 30  # a variant, for nodes whose every line ends within their depth

# For a search that samples. It lists so many outcomes at the first of a run of chance's nodes.
MOST_LISTED = 500
SAMPLES, LAST_SAMPLES = 36, 216  # for the whole run; the second, if only one move is to follow
WIDER_BITS, WIDEST = 3, 2  # those are so much greater for each step of `widening`
SHARE_BITS, WIDENING_AT = 16, 24


class ChanceState(Batched, Abdada, TablebaseIndex, Nnue):
    depth: int  # of players' moves; if negative, it never runs out
    recorded: float  # what `tt_probe` last found
    weights: RealWords = sized(lambda s: s.capacity)  # per slot
    is_sampling: bool
    widening: int
    luck: int
    samplings: int  # nodes at which it has sampled
    # Per ply, within a run of chance's nodes: a seed, and the node's share of the samples.
    shares: Words = sized(lambda s: PLIES + 1)


def deeper(depth: int) -> int:
    """The depth that is left after a player's move."""
    return depth - int(depth > 0)


def is_tabled(s: ChanceState, depth: int, mover: int) -> bool:
    """A last move leads only to leaves, which are cheaper to score again than to fetch."""
    return s.use_table and (depth < 0 or depth >= 1 + int(mover >= 0))


def is_mid_run(s: ChanceState, ply: int, mover: int) -> bool:
    """Whether the node's score rests on its share of the samples, and so is not for the table."""
    return s.is_sampling and mover < 0 and s.shares[ply] != 0


def begin_runs(s: ChanceState) -> None:
    """A halt may have left some shares behind."""
    for ply in range(PLIES + 1 if s.is_sampling else 0):
        s.shares[ply] = 0


def share_at(s: ChanceState, ply: int, depth: int) -> int:
    """All runs start from one seed, so that rival moves meet the same luck."""
    samples = (LAST_SAMPLES if 0 <= depth <= 1 else SAMPLES) << WIDER_BITS * s.widening
    fresh = (s.luck + depth + 1) << SHARE_BITS | samples
    return s.shares[ply] if s.shares[ply] else fresh


def is_sampled(s: ChanceState, count: int, ply: int) -> bool:
    share = s.shares[ply] & (1 << SHARE_BITS) - 1
    return s.is_sampling and count > (share if share else MOST_LISTED << WIDER_BITS * s.widening)


def weigh_or_sample(
    s: ChanceState, node: Slot, first: int, count: int, ply: int, depth: int
) -> float:
    """As `weigh_outcomes`. If they are too many, each weighs as often as evenly spaced marks fall
    on it. That is sparse sampling (Kearns, Mansour and Ng, 2002), made systematic."""
    total = weigh_outcomes(s, node, first, count, s.weights)
    if not is_sampled(s, count, ply):
        return total
    share, s.samplings = share_at(s, ply, depth), s.samplings + 1
    samples = share & (1 << SHARE_BITS) - 1
    offset, passed, marked = ((s.mixed(share, FINE) >> 20 & FINE - 1) + 0.5) / FINE, 0.0, 0
    for slot in range(first, first + count):
        passed += s.weights[slot] / total * samples
        marks = min(int(passed + offset), samples)
        s.weights[slot], marked = float(marks - marked), marks
    return float(marked)


def pass_share_on(s: ChanceState, ply: int, depth: int, move: int, part: float) -> None:
    """Gives an outcome its `part` of the node's samples. The caller clears that afterwards."""
    if s.is_sampling:
        share = share_at(s, ply, depth)
        samples = max(int((share & (1 << SHARE_BITS) - 1) * part + 1e-6), 1)
        s.shares[ply + 1] = s.mixed(share, move) >> SHARE_BITS << SHARE_BITS | samples


def variant_for(player: int, depth: int) -> int:
    return player << PLY_BITS | depth + 1


def tablebase_probe(s: ChanceState, node: Slot, ply: int, depth: int) -> int:
    """Where a tablebase has the node's values, which only a solve may use."""
    return tablebase_row(s, node) if depth < 0 and ply > 0 else ABSENT


def mean(s: ChanceState, weighted: float, total: float) -> float:
    if weighted != weighted:
        s.halt(UNDEFINED)
    most = max(abs(weighted), LARGEST_FLOAT)  # a mean of finite values is finite
    return max(-most, min(weighted / total, most))


def set_score(s: ChanceState, value: float) -> None:
    s.score = ordered(s.bits_of(value))


def tt_probe(s: ChanceState, node: Slot, variant: int) -> int:
    """The node's entry, or 0. Its float is left in `recorded`."""
    enter_phase(s, IN_TABLE)
    variant |= s.widening << WIDENING_AT
    bucket, found = bucket_of(s, node, variant), 0
    for way in range(2):
        at = bucket + RECORD_WORDS * way
        entry, bits = s.table[at + 1], s.table[at + 2]
        if s.table[at] ^ entry ^ bits == node.check ^ variant:
            found, s.recorded = entry, s.float_of(bits)
    enter_phase(s, IN_SEARCH)
    return found


def tt_store(s: ChanceState, node: Slot, variant: int, ply: int, entry: int, value: float) -> None:
    enter_phase(s, IN_TABLE)
    variant |= s.widening << WIDENING_AT
    at, check = bucket_of(s, node, variant), node.check ^ variant
    if cost_of(s, at + RECORD_WORDS, check) < cost_of(s, at, check):
        at += RECORD_WORDS
    tally(s, ply, STORES, 1)
    tally(s, ply, OVERWRITES, int(s.counting and cost_of(s, at, check) > 1))
    s.stored += 2
    s.table[at] = check ^ entry ^ s.bits_of(value)
    s.table[at + 1] = entry
    s.table[at + 2] = s.bits_of(value)
    enter_phase(s, IN_SEARCH)


def cost_of(s: ChanceState, at: int, check: int) -> int:
    """What is lost by writing over a record."""
    entry = s.table[at + 1]
    return 0 if s.table[at] ^ entry ^ s.table[at + 2] == check else replacement_priority(s, entry)


def look_for_horizon(s: ChanceState) -> None:
    """Scores 1 if some line is unfinished at the depth, or sampled. Pruning would hide that."""
    begin_runs(s)
    s.score = int(has_horizon(s, s.slot(0), 1, 0, s.depth))


@outlined
def has_horizon(s: ChanceState, node: Slot, free: int, ply: int, depth: int) -> bool:
    enter_node(s, ply)
    if depth == 0 and s.quiet(node):
        return not s.over(node)
    first, count = generate_moves(s, node, free, ply)
    if count == 0:
        return False
    mover, nodes = s.mover(node), s.nodes
    tabled = is_tabled(s, depth, mover) and ply > 0 and not is_mid_run(s, ply, mover)
    if tabled:
        set_key(s, node, s.fingerprint(node))
        if tt_probe(s, node, ENDED | depth):
            return False
    if mover < 0 and is_sampled(s, count, ply):
        return True
    total = weigh_outcomes(s, node, first, count, s.weights) if mover < 0 else 0.0
    for slot in range(first, first + count):
        if mover >= 0 or s.weights[slot] > 0:
            if mover < 0:
                pass_share_on(s, ply, depth, slot - first, s.weights[slot] / total)
            s.perform(s.slot(slot), node)
            left = depth if mover < 0 else deeper(depth)
            if has_horizon(s, s.slot(slot), first + count, ply + 1, left):
                return True
    s.shares[ply + 1] = 0
    if tabled:
        tt_store(s, node, ENDED | depth, ply, make_entry(s, 0, 0, EXACT, 0, s.nodes - nodes), 0.0)
    return False


# From the root


class ChanceSearch(Search):
    """Its first task searches, and its scores are the `ordered` bits of floats."""

    def solve(self, call: Call, weak: bool = False, only: int = ALL_MOVES) -> Answer:
        return self._answer(call, None, only)

    def to_depth(
        self, call: Call, depth: int, only: int = ALL_MOVES, is_last: bool = True, skipped: int = 0
    ) -> Answer:
        answer = self._answer(call, depth, only)
        with contextlib.suppress(LimitReached):
            is_unfinished = call.run(self, look_for_horizon, only, **_reach(call, depth)).s.score
            return answer._replace(exact=not is_unfinished)
        return answer

    def reaches(self, call: Call, depth: int | None, raw: int, only: int) -> Answer | None:
        found = self._answer(call, depth, only)
        return found if found.raw >= raw else None

    def _answer(self, call: Call, depth: int | None, only: int) -> Answer:
        runner = call.run(self, self.tasks[0], only, **self.batch_registers(call, depth, False))
        raw, means = runner.s.score, runner.arrays.get("means")
        values = (*means.bytes.cast("d")[: call.spec.players],) if means else None
        place = call.best_place(runner, depth, only)
        return Answer(place, raw, read_expected(raw), depth is None, depth, values)

    def batch_registers(self, call: Call, depth: int | None, weak: bool) -> dict[str, Any]:
        return _reach(call, depth)

    def score_of(self, call: Call, raw: int, exact: bool) -> Score:
        return read_expected(raw)


def _reach(call: Call, depth: int | None) -> dict[str, Any]:
    if depth is None or call.widening is None:
        return {"depth": TO_THE_END if depth is None else depth}
    luck = (call.seed or 0) & FINE - 1
    return {"depth": depth, "is_sampling": True, "widening": call.widening, "luck": luck}
