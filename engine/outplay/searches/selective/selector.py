"""The selective search's registers, and the scores that it has without searching."""

from __future__ import annotations

from outplay.kernel.clocks import key_within, time_left
from outplay.kernel.network import Networked
from outplay.kernel.numbers import Drawing
from outplay.kernel.questions import Slot
from outplay.kernel.repetitions import Repeating
from outplay.kernel.sharing import Sharing
from outplay.kernel.table import (
    EXACT,
    WORK_SHIFT,
    Tabled,
    fetch,
    locate,
    make_entry,
    probe,
    score_in,
    store,
)
from outplay.kernel.worker import PLIES, RealWords, Words, constant, lent, sized
from outplay.model.scores import MAX_MOVES, UNSETTLED, finished, plies_of

DEEPEST = 62  # an entry holds its depth in place of its work
NO_HINT = MAX_MOVES
FORESIGHT = 20  # plies. A clock that is further from its end is taken not to matter.


class Selector(Tabled, Sharing, Repeating, Drawing, Networked):
    depth: int
    prunes: bool  # otherwise every line is searched to the depth
    guess: int  # the score that is expected, give or take `width`
    width: int
    favourite: int  # the root move to try first
    leading: int  # the score of `best`, as soon as there is one; until then UNSETTLED
    nulled: int  # the ply that follows the line's last null move
    barred: Words = lent()  # per root move: whether to leave it out
    bars: bool
    margins: RealWords = sized(lambda s: 4 * DEEPEST + 4)

    # For `picking`, per ply
    played: Words = sized(lambda s: PLIES + 2)  # the move, from two plies before the root
    killers: Words = sized(lambda s: 2 * PLIES + 2)
    estimates: Words = sized(lambda s: PLIES)  # -INFINITY if it is not quiet

    @constant
    def tabled_from(self) -> int:
        """A depth."""
        return 1 if self.has_promise and not self.interpreted else 2


def ended(s: Selector, value: int, ply: int) -> int:
    return finished(value, ply if s.quickest else 0, s.threshold)


def foresee(s: Selector, node: Slot, ply: int, alpha: int, beta: int) -> int:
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


def identify(s: Selector, node: Slot) -> None:
    locate(s, node, key_within(s, node, FORESIGHT))
    fetch(s, node, 0)


def recall(s: Selector, node: Slot, ply: int) -> tuple[int, int]:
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


def remember(
    s: Selector, node: Slot, ply: int, score: int, bound: int, move: int, depth: int
) -> None:
    entry = make_entry(s, ply, score, bound, move, as_work(depth))
    store(s, node, 0, ply, entry)
    if s.has_past and abs(score) > s.threshold:
        store(s, node, s.past_salt, ply, entry)


def depth_in(entry: int) -> int:
    return entry >> WORK_SHIFT & 63


def as_work(depth: int) -> int:
    return 1 << depth >> 1
