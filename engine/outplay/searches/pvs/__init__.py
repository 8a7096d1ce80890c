"""A player's alpha-beta, for one player or for two who are opposed. Start reading at `pvs`."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from outplay.game.results import Score
from outplay.game.scores import (
    COARSER,
    INFINITY,
    MAX_MOVES,
    UNSETTLED,
    float_of_code,
    threshold_for,
)
from outplay.game.spec import Spec
from outplay.searches.answers import Answer, Goal, LimitReached
from outplay.searches.memory import Region
from outplay.searches.pvs.pvs import aspiration_search, list_candidates, trace_pv
from outplay.searches.pvs.state import DEEPEST, PvsState, is_decided
from outplay.searches.search import Search

if TYPE_CHECKING:
    from outplay.engine.call import Call

NARROWED_FROM = 5  # depths


class Pvs(Search):
    def serves(self, spec: Spec, goal: Goal) -> bool:
        return goal is Goal.ALPHA_BETA and not spec.is_maxn and not spec.has_chance


PVS = Pvs(
    "pvs",
    PvsState,
    tasks=(aspiration_search, trace_pv, list_candidates),
    rule_calls=(
        *("moves", "perform", "turn", "over", "quiet", "estimate", "result", "move_code", "change"),
        *("identity", "fingerprint", "bounds", "candidates", "priority", "noisy", "null"),
        *("reset", "to_draw", "promise", "features", "mover", "worth"),
    ),
    threaded=(aspiration_search,),
    is_exact=False,
)


class Aspiration:
    """Iterative deepening, with an aspiration window round the scores of the last depths.

    Each `go_on` runs until a limit. It gives None if no move has yet had a score.
    """

    def __init__(self, call: Call, last: int | None, prunes: bool) -> None:
        self._call, self._last, self._prunes = call, min(last or DEEPEST, DEEPEST), prunes
        self._runner = call.runner(PVS)
        self._scores: list[int] = []  # of each finished depth
        self.best, self._raw = -1, UNSETTLED  # the move by its place in the search's own order

    def go_on(self) -> Answer | None:
        while not self.is_done() and self.deepen():
            if self._call.report:
                self._call.report(self.answer())
        return self.answer() if self.best >= 0 else None

    def deepen(self, excluded: Collection[int] = ()) -> bool:
        """Searches one ply further, without the root's `excluded` moves. False if a limit came."""
        call, scores = self._call, self._scores
        given: dict[str, Any] = {"depth": len(scores) + 1, "prunes": self._prunes}
        given |= {"rng": call.new_seed(), "pv_move": self.best}
        given |= _window(scores, call.root.is_real)
        if excluded:
            given |= {"has_excluded": True, "excluded": Region(8 * MAX_MOVES)}
            for place in excluded:
                given["excluded"].words[place] = 1
        try:
            s = call.run(PVS, aspiration_search, **given).s
        except LimitReached:
            if (s := self._runner.s).best_score != UNSETTLED:
                self.best, self._raw = s.best, s.best_score
            return False
        self.best, self._raw = s.best, s.score
        scores.append(s.score)
        return True

    def is_done(self) -> bool:
        raw, depth = self._scores[-1] if self._scores else 0, len(self._scores)
        traits, threshold = self._runner.traits, self._call.threshold
        facts = threshold, bool(traits["quickest"]), traits["best_result"]
        return is_decided(raw, depth, *facts) or depth >= self._last

    @property
    def raw(self) -> int:
        """The score to tell. In an unfinished depth, a better move may be yet to come."""
        threshold = self._call.threshold
        if self._raw < threshold and (not self._scores or self._raw < -threshold):
            return self._scores[-1] if self._scores else UNSETTLED
        return self._raw

    def answer(self) -> Answer:
        call, raw = self._call, self.raw
        move, *sequel = call.look(PVS, trace_pv, pv_move=self.best).line()
        if raw == UNSETTLED:
            score = Score()
        elif abs(raw) > call.threshold:
            score = Score("win" if raw > 0 else "loss")
        else:
            score = Score(None, float_of_code(raw) if call.root.is_real else raw)
        return Answer(call.place_of(move), raw, score, False, len(self._scores), None, (*sequel,))


def _window(scores: list[int], is_real: bool) -> dict[str, int]:
    """Scores often swing with who has the last move, so like is compared with like."""
    if len(scores) + 1 < NARROWED_FROM or max(map(abs, scores[-4:])) > threshold_for(is_real):
        return {"guess": 0, "width": INFINITY}
    first, second, third, last = scores[-4:]
    swing = abs(last - second) + abs(third - first)
    least = 1 << COARSER if is_real else 2
    return {"guess": third + (last - second) // 2, "width": least + swing}
