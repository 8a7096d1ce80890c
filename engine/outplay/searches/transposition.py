"""The transposition table: buckets of entries, each of two 64-bit words.

    word 0   the position's check, xor word 1
    word 1   | score 43 | move 9 | work 6 | age 4 | bound 2 |

Threads share the table without locks (Robert Hyatt and Tim Mann, 2002). If two writes interleave,
the words no longer xor to the check, and the entry reads as a miss. A position may have several
entries, told apart by a `variant` such as the depth.

Where values may be floats, a score needs a word to itself. The entry has none, and after it come

    word 2   word 0, xor word 3
    word 3   the score

Small nodes recur soon or never, and are cheap to search again. So each thread may keep them in a
near part of the table, which stays in the CPU's cache. It has no buckets: an entry has one place,
and takes it from whatever is there.
"""

from __future__ import annotations

from outplay.game.scores import MAX_PLY, delayed, plies_of, threshold_for
from outplay.searches.counters import (
    IN_SEARCH,
    IN_TABLE,
    OVERWRITES,
    STORES,
    Counted,
    enter_phase,
    tally,
)
from outplay.searches.rule_calls import Slot
from outplay.searches.worker import SharedWords, constant

WAYS = 4
BUCKET_WORDS = 2 * WAYS

LOWER, UPPER, EXACT = 1, 2, 3
NO_MOVE = 511
AGE_SHIFT, WORK_SHIFT, MOVE_SHIFT, SCORE_SHIFT = 2, 6, 12, 21
KEY_MASK = (1 << 32) - 1
VARIANT_STEP = 0x2545F491  # unlike the hash's own factor, or a counter and a depth would cancel out


class Transpositions(Counted):
    """The runtime fills these in."""

    table: SharedWords
    near_start: int
    near_buckets: int
    far_start: int
    buckets: int
    age: int
    stored: int  # entries put in the far part, by which the runtime knows when to enlarge it
    salt: int  # keeps apart the entries of different games and searches
    epoch: int  # differs from task to task, with room to count a million passes
    wide_score: int  # where values may be floats, that of the last entry to be found or made

    @constant
    def threshold(self) -> int:
        """The score of a finished game is larger in size, and no estimate is."""
        return threshold_for(self.is_real)

    @constant
    def span(self) -> int:
        """The ways that an entry takes, with its score."""
        return 2 if self.is_real else 1

    @constant
    def near_below(self) -> int:
        """The size of node from which on the near part is not used."""
        return 0


def set_key(s: Transpositions, node: Slot, identity: tuple[int, int]) -> None:
    """Gives the node its place in the table."""
    node.key = identity[0]
    node.check = identity[1] ^ s.salt


def prefetch_bucket(s: Transpositions, node: Slot, variant: int) -> None:
    """Starts to fetch a bucket that will soon be probed."""
    if s.use_prefetch:
        s.prefetch(s.table, bucket_of(s, node, variant))


def is_near(s: Transpositions, node: Slot) -> bool:
    return s.near_below > 0 and node.size < s.near_below


def bucket_of(s: Transpositions, node: Slot, variant: int) -> int:
    key = (node.key + (variant & KEY_MASK) * VARIANT_STEP) & KEY_MASK
    if is_near(s, node):
        return s.near_start * BUCKET_WORDS + 2 * ((key * s.near_buckets * WAYS >> 32) & -s.span)
    return (s.far_start + (key * s.buckets >> 32)) * BUCKET_WORDS


def probe(s: Transpositions, node: Slot, variant: int) -> int:
    """The node's entry, or 0."""
    enter_phase(s, IN_TABLE)
    bucket = bucket_of(s, node, variant)
    check = node.check ^ variant
    found = entry_at(s, bucket, check, 0)
    if not is_near(s, node):
        for way in range(s.span, WAYS, s.span):
            found = entry_at(s, bucket + 2 * way, check, found)
    enter_phase(s, IN_SEARCH)
    return found


def entry_at(s: Transpositions, at: int, check: int, otherwise: int) -> int:
    entry = s.table[at + 1]
    if not s.is_real:
        return entry if s.table[at] ^ entry == check else otherwise
    score = s.table[at + 3]
    if s.table[at] ^ entry != check or s.table[at + 2] ^ score != check ^ entry:
        return otherwise
    s.wide_score = score
    return entry


def store(s: Transpositions, node: Slot, variant: int, ply: int, entry: int) -> None:
    enter_phase(s, IN_TABLE)
    at, check = bucket_of(s, node, variant), node.check ^ variant
    if not is_near(s, node):
        at += 2 * way_for(s, at, check)
        s.stored += s.span
    if s.counting:
        old = s.table[at + 1]
        tally(s, ply, STORES, 1)
        tally(s, ply, OVERWRITES, int(old != 0 and s.table[at] ^ old != check))
    s.table[at] = check ^ entry
    s.table[at + 1] = entry
    if s.is_real:
        s.table[at + 2] = check ^ entry ^ s.wide_score
        s.table[at + 3] = s.wide_score
    enter_phase(s, IN_SEARCH)


def way_for(s: Transpositions, bucket: int, check: int) -> int:
    """That of the node's own entry, or else of the one that is cheapest to search again."""
    cheapest = 1 << 20
    for way in range(0, WAYS, s.span):
        old = s.table[bucket + 2 * way + 1]
        own = s.table[bucket + 2 * way] ^ old == check
        cheapest = min(cheapest, (0 if own else replacement_priority(s, old)) * WAYS + way)
    return cheapest & (WAYS - 1)


def replacement_priority(s: Transpositions, entry: int) -> int:
    """At least 1. An entry loses worth with each call that has passed since it was stored."""
    calls_ago = (s.age - (entry >> AGE_SHIFT)) & 15
    return (entry >> WORK_SHIFT & 63) * (16 - calls_ago) + 1


def make_entry(s: Transpositions, ply: int, score: int, bound: int, move: int, work: int) -> int:
    """Packs a score with its plies counted from the node, however the search came to it."""
    if s.quickest:
        score = delayed(score, -ply, s.threshold)
        if abs(score) > s.threshold and plies_of(score) > MAX_PLY:
            bound = 0  # chains of entries could otherwise outgrow PLY_BITS
    if s.is_real:
        s.wide_score, score = score, 0
    return (
        score << SCORE_SHIFT
        | min(move, NO_MOVE) << MOVE_SHIFT
        | s.bit_length(work) << WORK_SHIFT
        | (s.age & 15) << AGE_SHIFT
        | bound
    )


def score_in(s: Transpositions, ply: int, entry: int) -> int:
    """It must be read before the next probe."""
    score = s.wide_score if s.is_real else entry >> SCORE_SHIFT
    return delayed(score, ply, s.threshold) if s.quickest else score


def move_in(entry: int) -> int:
    return entry >> MOVE_SHIFT & NO_MOVE if entry else NO_MOVE


def bound_for(score: int, alpha: int, beta: int) -> int:
    return LOWER * int(score > alpha) | UPPER * int(score < beta)


def is_cutoff(entry: int, score: int, alpha: int, beta: int) -> bool:
    """Whether an entry says all that a search of this window could."""
    needed = bound_for(score, alpha, beta)
    return entry & needed == needed
