"""The transposition table: buckets of entries, each of two 64-bit words.

    word 0   the position's check, xor word 1
    word 1   | score 43 | move 9 | work 6 | age 4 | bound 2 |

Threads share the table without locks. If two writes interleave, the words no longer xor to the
check, and the entry reads as a miss. A depth-limited search makes the depth part of the position's
identity, so it only ever uses a score from exactly the depth that it was asked for.

Most nodes of a solve lie close to the end of the game. They recur soon or never, and are cheap to
search again, so each thread keeps them in a near part of the table that stays in the CPU's cache.
"""

from outplay.kernel.counters import IN_SEARCH, IN_TABLE, OVERWRITES, STORES, enter_phase, tally
from outplay.kernel.worker import Slot, Worker
from outplay.model.scores import MAX_PLY, delayed, plies_of

WAYS = 4
NEAR_SIZE = 12
BUCKET_WORDS = 2 * WAYS

LOWER, UPPER, EXACT = 1, 2, 3
NO_MOVE = 511
AGE_SHIFT, WORK_SHIFT, MOVE_SHIFT, SCORE_SHIFT = 2, 6, 12, 21
KEY_MASK = (1 << 32) - 1


def identify(s: Worker, node: Slot, depth: int) -> None:
    """Works out where the node lives in the table, and starts to fetch that bucket."""
    keyed = s.interpreted or (s.solving and s.has_key)
    key, check = s.key(node) if keyed else s.identity(node)
    node.key = key
    node.check = check ^ s.salt
    if s.use_prefetch:
        s.prefetch(bucket_of(s, node, depth))
        if not s.solving:
            s.prefetch(bucket_of(s, node, depth - 1))


def bucket_of(s: Worker, node: Slot, variant: int) -> int:
    key = (node.key + (variant & KEY_MASK) * 0x61C88647) & KEY_MASK
    if s.use_near_table and s.solving and s.has_plies_left and node.size < NEAR_SIZE:
        return (s.near_start + (key * s.near_buckets >> 32)) * BUCKET_WORDS
    return (s.far_start + (key * s.buckets >> 32)) * BUCKET_WORDS


def probe(s: Worker, node: Slot, variant: int) -> int:
    """The node's entry, or 0. `variant` tells apart the entries of one position."""
    enter_phase(s, IN_TABLE)
    bucket = bucket_of(s, node, variant)
    check = node.check ^ variant
    found = 0
    for way in range(WAYS):
        entry = s.table[bucket + 2 * way + 1]
        found = entry if s.table[bucket + 2 * way] ^ entry == check else found
    enter_phase(s, IN_SEARCH)
    return found


def store(s: Worker, node: Slot, variant: int, ply: int, entry: int) -> None:
    """Replaces the node's own entry, or else the one that is cheapest to search again."""
    enter_phase(s, IN_TABLE)
    bucket = bucket_of(s, node, variant)
    check = node.check ^ variant
    cheapest = 1 << 20
    for way in range(WAYS):
        old = s.table[bucket + 2 * way + 1]
        own = s.table[bucket + 2 * way] ^ old == check
        cheapest = min(cheapest, (0 if own else worth(s, old)) * WAYS + way)
    at = bucket + 2 * (cheapest & (WAYS - 1))
    if s.counting:
        tally(s, ply, STORES, 1)
        tally(s, ply, OVERWRITES, int(cheapest >= WAYS and s.table[at + 1] != 0))
    s.table[at] = check ^ entry
    s.table[at + 1] = entry
    enter_phase(s, IN_SEARCH)


def worth(s: Worker, entry: int) -> int:
    """At least 1. An entry loses worth with each call that has passed since it was stored."""
    calls_ago = (s.age - (entry >> AGE_SHIFT)) & 15
    return (entry >> WORK_SHIFT & 63) * (16 - calls_ago) + 1


def make_entry(
    s: Worker, node: Slot, ply: int, score: int, bound: int, move: int, work: int
) -> int:
    """Packs a score as the node itself sees it, however the search came to the node."""
    if s.quickest:
        score = delayed(score, -ply)
        if plies_of(score) > MAX_PLY:  # chains of entries could otherwise outgrow PLY_BITS
            bound = 0
    elif s.solving and s.has_banked:
        score -= s.banked(node)
    return (
        score << SCORE_SHIFT
        | min(move, NO_MOVE) << MOVE_SHIFT
        | s.bit_length(work) << WORK_SHIFT
        | (s.age & 15) << AGE_SHIFT
        | bound
    )


def score_in(s: Worker, node: Slot, ply: int, entry: int) -> int:
    score = entry >> SCORE_SHIFT
    if s.quickest:
        return delayed(score, ply)
    return score + s.banked(node) if s.solving and s.has_banked else score


def move_in(entry: int) -> int:
    return entry >> MOVE_SHIFT & NO_MOVE if entry else NO_MOVE


def bound_for(score: int, alpha: int, beta: int) -> int:
    return LOWER * int(score > alpha) | UPPER * int(score < beta)


def settles(entry: int, score: int, alpha: int, beta: int) -> bool:
    """Whether an entry says all that a search of this window could."""
    needed = bound_for(score, alpha, beta)
    return entry & needed == needed
