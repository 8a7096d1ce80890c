"""Choosing by alpha-beta, deeper and deeper."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from outplay import searches
from outplay.kernel.search import Search
from outplay.model.results import Score
from outplay.model.scores import (
    COARSER,
    INFINITY,
    MAX_MOVES,
    UNSETTLED,
    float_of_code,
    plies_of,
    threshold_for,
    value_of,
)
from outplay.players.turn import Finding, Turn
from outplay.runtime.halts import LimitReached
from outplay.runtime.memory import Region
from outplay.searches.depth import DEPTH
from outplay.searches.selective import SELECTIVE
from outplay.searches.selective.scouting import scout_root, trace_best
from outplay.searches.selective.selector import DEEPEST
from outplay.session.deepening import at_depth, depths
from outplay.session.ties import break_tie

NARROWED_FROM = 5  # depths


def search_for(game: object, has_chance: bool) -> Search:
    """With chance, and in max-n, there is only the exact search."""
    search = searches.to_a_depth(game, has_chance)
    return SELECTIVE if search is DEPTH else search


class Selection:
    """Each `go_on` runs until a limit. It gives None if no move has yet had a score."""

    def __init__(self, turn: Turn, depth: int | None, prunes: bool) -> None:
        self._turn, self._last, self._prunes = turn, min(depth or DEEPEST, DEEPEST), prunes
        self._runner = turn.call.resources.runner(turn.session.binding, SELECTIVE)
        self._threshold = turn.session.threshold
        self._scores: list[int] = []  # of each finished depth
        self.best, self._raw = -1, UNSETTLED  # the move by its place in the search's own order

    def go_on(self) -> Finding | None:
        while not self.is_done() and self.deepen():
            if self._turn.progress:
                self._turn.report(self.finding())
        return self.finding() if self.best >= 0 else None

    def deepen(self, barred: Collection[int] = ()) -> bool:
        """Searches one ply further, without the root's `barred` moves. False if a limit came."""
        turn, scores = self._turn, self._scores
        given: dict[str, Any] = {"depth": len(scores) + 1, "prunes": self._prunes}
        given |= _window(scores, turn.session.binding.is_real) | {
            "luck": turn.seed(),
            "favourite": self.best,
        }
        if barred:
            given |= {"bars": True, "barred": Region(8 * MAX_MOVES)}
            for place in barred:
                given["barred"].words[place] = 1
        try:
            s = turn.session.run(SELECTIVE, scout_root, **given).s
        except LimitReached:
            if (s := self._runner.s).leading != UNSETTLED:
                self.best, self._raw = s.best, s.leading
            return False
        self.best, self._raw = s.best, s.score
        scores.append(s.score)
        return True

    def is_done(self) -> bool:
        raw, traits = self._scores[-1] if self._scores else 0, self._runner.traits
        is_final = (
            traits["quickest"] or abs(value_of(raw, self._threshold)) == traits["best_result"]
        )
        is_decided = abs(raw) > self._threshold and is_final and plies_of(raw) <= len(self._scores)
        return bool(is_decided) or len(self._scores) >= self._last

    @property
    def raw(self) -> int:
        """The score to tell. In an unfinished depth, a better move may be yet to come."""
        if self._raw < self._threshold and (not self._scores or self._raw < -self._threshold):
            return self._scores[-1] if self._scores else UNSETTLED
        return self._raw

    def finding(self) -> Finding:
        binding, raw = self._turn.session.binding, self.raw
        line = self._turn.call.look(binding, SELECTIVE, trace_best, favourite=self.best).line()
        score = Score(None, raw)
        if abs(raw) > self._threshold:
            score = Score("win" if raw > 0 else "loss")
        elif binding.is_real and raw != UNSETTLED:
            score = Score(None, float_of_code(raw))
        return Finding(line, Score() if raw == UNSETTLED else score, len(self._scores))


def _window(scores: list[int], is_real: bool) -> dict[str, int]:
    """Scores often swing with who has the last move, so like is compared with like."""
    if len(scores) + 1 < NARROWED_FROM or max(map(abs, scores[-4:])) > threshold_for(is_real):
        return {"guess": 0, "width": INFINITY}
    first, second, third, last = scores[-4:]
    swing = abs(last - second) + abs(third - first)
    least = 1 << COARSER if is_real else 2
    return {"guess": third + (last - second) // 2, "width": least + swing}


class Deepening:
    """The same, by the exact search."""

    def __init__(self, turn: Turn, depth: int | None) -> None:
        self._turn, self._depths = turn, [*depths(turn.session, depth)]
        self._found: Finding | None = None
        turn.session.seed = turn.seed()

    def go_on(self) -> Finding | None:
        session = self._turn.session
        while self._depths and not (self._found and self._found.exact):
            try:
                answer = break_tie(session, at_depth(session, self._depths[0]), False)
            except LimitReached:
                break
            score = answer.score if answer.exact else Score(None, answer.score.value)
            line, depth = [session.moves[answer.place]], self._depths.pop(0)
            self._found = Finding(line, score, depth, answer.exact, answer.values)
            self._turn.report(self._found)
        return self._found


def by_depth(turn: Turn, depth: int | None, prunes: bool) -> Selection | Deepening:
    is_selective = search_for(turn.game, turn.session.has_chance) is SELECTIVE
    return Selection(turn, depth, prunes) if is_selective else Deepening(turn, depth)
