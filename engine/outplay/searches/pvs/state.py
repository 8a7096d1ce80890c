"""The registers of PVS, and the scores that it has without searching."""

from __future__ import annotations

from outplay.game.scores import MAX_MOVES, UNSETTLED, finished, plies_of, value_of
from outplay.searches.abdada import Abdada
from outplay.searches.nnue import Nnue
from outplay.searches.numbers import Randomised
from outplay.searches.repetitions import Repetitions, key_within, time_left
from outplay.searches.rule_calls import Slot
from outplay.searches.transposition import (
    EXACT,
    WORK_SHIFT,
    Transpositions,
    make_entry,
    prefetch_bucket,
    probe,
    score_in,
    set_key,
    store,
)
from outplay.searches.worker import PLIES, RealWords, Words, constant, lent, sized

DEEPEST = 62  # an entry holds its depth in place of its work
NO_TT_MOVE = MAX_MOVES
FORESIGHT = 20  # plies. A clock that is further from its end is taken not to matter.


class PvsState(Transpositions, Abdada, Repetitions, Randomised, Nnue):
    depth: int
    prunes: bool  # otherwise every line is searched to the depth
    guess: int  # the score that is expected, give or take `width`
    width: int
    pv_move: int  # the root move to try first
    best_score: int  # the score of `best`, as soon as there is one; until then UNSETTLED
    null_move_ply: int  # the ply that follows the line's last null move
    excluded: Words = lent()  # per root move: whether to leave it out
    has_excluded: bool
    margins: RealWords = sized(lambda s: 4 * DEEPEST + 4)

    # For `move_picker`, per ply
    played: Words = sized(lambda s: PLIES + 2)  # the move, from two plies before the root
    killers: Words = sized(lambda s: 2 * PLIES + 2)
    estimates: Words = sized(lambda s: PLIES)  # -INFINITY if it is not quiet

    @constant
    def tabled_from(self) -> int:
        """A depth."""
        return 1 if self.has_promise and not self.interpreted else 2


def ended(s: PvsState, value: int, ply: int) -> int:
    return finished(value, ply if s.quickest else 0, s.threshold)


def is_decided(score: int, depth: int, threshold: int, quickest: bool, best_result: int) -> bool:
    """Whether the root's score is an end that no greater depth could better."""
    is_final = quickest or abs(value_of(score, threshold)) == best_result
    return abs(score) > threshold and is_final and plies_of(score) <= depth


def mate_distance_prune(s: PvsState, node: Slot, ply: int, alpha: int, beta: int) -> int:
    """What the best result, or the game's own bounds, say of an unfinished position."""
    if s.best_result:
        limit = ended(s, s.best_result, ply + 1)
        if limit <= alpha:
            return limit
        if -limit >= beta:
            return -limit
    if s.has_bounds and s.quickest:
        low, high = s.bounds(node, ply)
        if low >= 0 and low >= min(beta, high):
            return low
        if high <= 0 and high <= max(alpha, low):
            return high
    return UNSETTLED


def hash_node(s: PvsState, node: Slot) -> None:
    set_key(s, node, key_within(s, node, FORESIGHT))
    prefetch_bucket(s, node, 0)


def tt_probe(s: PvsState, node: Slot, ply: int) -> tuple[int, int]:
    """The node's entry and its score. An end counts only if no clock comes first, and if it was
    found with today's past, for its line may lead through a position that is now a draw."""
    entry = probe(s, node, 0)
    score = score_in(s, ply, entry)
    if s.repeats and abs(score) > s.threshold:
        is_stale = s.has_past and (
            probe(s, node, s.past_salt) != entry or score_in(s, ply, entry) != score
        )
        if is_stale or plies_of(score) - ply >= time_left(s, node):
            return entry & ~EXACT, score
    return entry, score


def tt_store(
    s: PvsState, node: Slot, ply: int, score: int, bound: int, move: int, depth: int
) -> None:
    entry = make_entry(s, ply, score, bound, move, as_work(depth))
    store(s, node, 0, ply, entry)
    if s.has_past and abs(score) > s.threshold:
        store(s, node, s.past_salt, ply, entry)


def depth_in(entry: int) -> int:
    return entry >> WORK_SHIFT & 63


def as_work(depth: int) -> int:
    return 1 << depth >> 1
