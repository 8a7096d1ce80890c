"""What the searches with chance share: weighing outcomes, and keeping floats in the table.

A float needs all of a word, so a record here takes the place of two of the table's entries:

    | the check, xor the next two | an entry with no score | the float's bits | unused |
"""

from __future__ import annotations

from outplay.kernel.batches import Batched
from outplay.kernel.counters import (
    IN_SEARCH,
    IN_TABLE,
    OVERWRITES,
    STORES,
    enter_phase,
    tally,
)
from outplay.kernel.index import ABSENT, Indexed, row_of
from outplay.kernel.network import Networked
from outplay.kernel.nodes import generate, visit, weigh_outcomes
from outplay.kernel.questions import Slot
from outplay.kernel.sharing import Sharing
from outplay.kernel.table import EXACT, bucket_of, locate, make_entry, worth
from outplay.kernel.worker import UNDEFINED, RealWords, outlined, sized
from outplay.model.scores import LARGEST_FLOAT, PLY_BITS, ordered

RECORD_WORDS = 4
ENDED = 1 << 30  # a variant, for nodes whose every line ends within their depth


class Weigher(Batched, Sharing, Indexed, Networked):
    depth: int  # of players' moves; if negative, it never runs out
    recorded: float  # what `find_record` last found
    weights: RealWords = sized(lambda s: s.capacity)  # per slot


def deeper(depth: int) -> int:
    """The depth that is left after a player's move."""
    return depth - int(depth > 0)


def is_tabled(s: Weigher, depth: int, mover: int) -> bool:
    """A last move leads only to leaves, which are cheaper to score again than to fetch."""
    return s.use_table and (depth < 0 or depth >= 1 + int(mover >= 0))


def variant_for(player: int, depth: int) -> int:
    return player << PLY_BITS | depth + 1


def known_row(s: Weigher, node: Slot, ply: int, depth: int) -> int:
    """Where a tablebase has the node's values, which only a solve may use."""
    return row_of(s, node) if depth < 0 and ply > 0 else ABSENT


def mean(s: Weigher, weighted: float, total: float) -> float:
    if weighted != weighted:
        s.halt(UNDEFINED)
    most = max(abs(weighted), LARGEST_FLOAT)  # a mean of finite values is finite
    return max(-most, min(weighted / total, most))


def set_score(s: Weigher, value: float) -> None:
    s.score = ordered(s.bits_of(value))


def find_record(s: Weigher, node: Slot, variant: int) -> int:
    """The node's entry, or 0. Its float is left in `recorded`."""
    enter_phase(s, IN_TABLE)
    bucket, found = bucket_of(s, node, variant), 0
    for way in range(2):
        at = bucket + RECORD_WORDS * way
        entry, bits = s.table[at + 1], s.table[at + 2]
        if s.table[at] ^ entry ^ bits == node.check ^ variant:
            found, s.recorded = entry, s.float_of(bits)
    enter_phase(s, IN_SEARCH)
    return found


def keep_record(s: Weigher, node: Slot, variant: int, ply: int, entry: int, value: float) -> None:
    enter_phase(s, IN_TABLE)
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


def cost_of(s: Weigher, at: int, check: int) -> int:
    """What is lost by writing over a record."""
    entry = s.table[at + 1]
    return 0 if s.table[at] ^ entry ^ s.table[at + 2] == check else worth(s, entry)


def look_for_horizon(s: Weigher) -> None:
    """Scores 1 if some line is unfinished at the depth. A search that prunes cannot tell."""
    s.score = int(has_horizon(s, s.slot(0), 1, 0, s.depth))


@outlined
def has_horizon(s: Weigher, node: Slot, free: int, ply: int, depth: int) -> bool:
    visit(s, ply)
    if depth == 0 and s.quiet(node):
        return not s.over(node)
    first, count = generate(s, node, free, ply)
    if count == 0:
        return False
    mover, nodes = s.mover(node), s.nodes
    tabled = is_tabled(s, depth, mover) and ply > 0
    if tabled:
        locate(s, node, s.fingerprint(node))
        if find_record(s, node, ENDED | depth):
            return False
    if mover < 0:
        weigh_outcomes(s, node, first, count, s.weights)
    for slot in range(first, first + count):
        if mover >= 0 or s.weights[slot] > 0:
            s.perform(s.slot(slot), node)
            left = depth if mover < 0 else deeper(depth)
            if has_horizon(s, s.slot(slot), first + count, ply + 1, left):
                return True
    if tabled:
        keep_record(
            s, node, ENDED | depth, ply, make_entry(s, 0, 0, EXACT, 0, s.nodes - nodes), 0.0
        )
    return False
