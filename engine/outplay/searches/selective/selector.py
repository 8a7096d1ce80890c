"""The selective search's registers, and the scores that it has without searching."""

from __future__ import annotations

from outplay.kernel.network import Networked
from outplay.kernel.numbers import Drawing
from outplay.kernel.questions import Slot
from outplay.kernel.repetitions import Repeating
from outplay.kernel.sharing import Sharing
from outplay.kernel.table import WORK_SHIFT, Tabled, fetch, locate
from outplay.kernel.worker import RealWords, sized
from outplay.model.scores import UNSETTLED, finished

DEEPEST = 62  # an entry holds its depth in place of its work


class Selector(Tabled, Sharing, Repeating, Drawing, Networked):
    depth: int
    prunes: bool  # otherwise every line is searched to the depth
    guess: int  # the score that is expected, give or take `width`
    width: int
    favourite: int  # the root move to try first
    leading: int  # the score of `best`, as soon as there is one; until then UNSETTLED
    nulled: int  # the ply that follows the line's last null move
    margins: RealWords = sized(lambda s: 4 * DEEPEST + 4)


def ended(s: Selector, value: int, ply: int) -> int:
    return finished(value, ply if s.quickest else 0)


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
    locate(s, node, s.fingerprint(node))
    fetch(s, node, 0)


def depth_in(entry: int) -> int:
    return entry >> WORK_SHIFT & 63


def as_work(depth: int) -> int:
    return 1 << depth >> 1
