"""What is said of a solve that has not finished."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

from outplay.game.results import Proof, Score, ending, read_proven, read_real, weakened
from outplay.game.scores import (
    INFINITY,
    MAX_CODE,
    MAX_VALUE,
    float_of_code,
    threshold_for,
    value_of,
)
from outplay.searches.answers import Answer
from outplay.searches.solver.top import Branch, read_top, share_done

if TYPE_CHECKING:
    from outplay.engine.call import Call
    from outplay.engine.runner import Runner


class Known(NamedTuple):
    """As the solver's registers have it."""

    low: int
    high: int
    best_result: int
    is_real: bool
    weak: bool

    def later_windows(self) -> float:
        """The work that is expected after the window that is being searched, beside its own."""
        if self.low < 0 < self.high:
            return 0.25 if self.weak else 0.5
        return 0.0 if self.weak or self.high - self.low == 1 else 0.25


def proven(raw: int, is_real: bool, quickest_win: bool) -> Score:
    if is_real:
        return read_real(read_proven, raw, True, quickest_win)
    return read_proven(raw, True, quickest_win)


def top_of(runner: Runner) -> Branch:
    """A probe for a quick end says nothing of the proof's size."""
    return Branch() if runner.s.is_probing else read_top(runner)


def unproven(call: Call, place: int, known: Known, top: Branch, nodes: int) -> Answer:
    low, high = _bound(call, known, known.low, -1), _bound(call, known, known.high, 1)
    call.done = max(call.done, share_done(top, nodes, known.later_windows()))
    call.settled = top.settled if top.open else call.settled
    score = weakened(low) if low.outcome == high.outcome else Score()
    proof = Proof(low, high, call.done, (call.settled, len(call.moves)))
    return call.unproven(place)._replace(score=score, proof=proof)


def _bound(call: Call, known: Known, raw: int, side: int) -> Score:
    quickest, threshold = call.spec.quickest_win, threshold_for(known.is_real)
    most = known.best_result or (MAX_CODE if known.is_real else MAX_VALUE)
    is_unbounded = side * raw > 0 and abs(value_of(raw, threshold)) >= most > known.best_result
    if abs(raw) >= INFINITY or is_unbounded:
        best = float_of_code(known.best_result) if known.is_real else known.best_result
        score = ending(side * (best or math.inf), 0, quickest)
    elif call.spec.is_timed and 0 < abs(raw) <= threshold:  # which says only who wins
        score = Score("draw", 0) if side * raw > 0 else Score("win" if raw > 0 else "loss")
    else:
        score = proven(raw, known.is_real, quickest)
    return weakened(score) if known.weak else score
