"""What a long solve has proved of its root's score, and what it should ask next."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

from outplay.engine.call import Call
from outplay.game.scores import INFINITY, MAX_CODE, MAX_PLY, MAX_VALUE, finished, threshold_for
from outplay.parallel.long_solves.codes import NAMELESS, name_of, narrowed, read, widened, written
from outplay.searches.answers import Answer
from outplay.searches.solver.progress import Known, proven, unproven
from outplay.searches.solver.root import STRIDE, is_open, next_goal, next_reach
from outplay.searches.solver.top import Branch


class Bounds:
    def __init__(self, call: Call, weak: bool, saved: Any) -> None:
        self.call, self.weak = call, weak
        self.low, self.high, self.place = -INFINITY, INFINITY, 0  # that of the move which has `low`
        self._names = [name_of(move, call.game) for move in call.moves]
        self._best_result = call.state.traits(call.root)["best_result"]
        self._best_result = widened(self._best_result, call.root.is_real, False)
        if saved:
            self.high = read(saved["high"], INFINITY)
            if (place := self.place_named(saved["move"])) is not None:
                self.low, self.place = read(saved["low"], -INFINITY), place

    def to_json(self) -> dict[str, Any]:
        return {
            "low": written(self.low),
            "high": written(self.high),
            "move": self._names[self.place],
        }

    def place_named(self, name: str) -> int | None:
        """None unless just one move has that name."""
        is_unique = name != NAMELESS and self._names.count(name) == 1
        return self._names.index(name) if is_unique else None

    def narrow(self, alpha: int, score: int, move: Any) -> None:
        if score <= alpha:
            self.high = min(self.high, score)
        elif score > self.low:
            self.place = next(at for at, own in enumerate(self.call.moves) if own is move)
            self.low = score

    def widened(self, raw: int) -> int:
        return widened(raw, self.registers().is_real, self.call.spec.is_timed)

    def registers(self) -> Any:
        """As the solver would have them: in ints, unless a float has been met here or elsewhere."""
        is_timed, bounds = self.call.spec.is_timed, (self.low, self.high)
        whole = [narrowed(bound, False, is_timed) for bound in bounds]
        are_whole = bounds == tuple(widened(raw, False, is_timed) for raw in whole)
        is_real = self.call.root.is_real or not are_whole
        low, high = bounds if is_real else whole
        best = narrowed(self._best_result, is_real, False)
        most = best or (MAX_CODE if is_real else MAX_VALUE)
        high = min(high, finished(most, 0, threshold_for(is_real)) if is_timed else most)
        return SimpleNamespace(low=low, high=high, weak=self.weak, is_real=is_real, best=best)

    def is_open(self) -> bool:
        return is_open(self.registers())

    def next_alpha(self) -> int:
        s = self.registers()
        stride = INFINITY if self.call.spec.is_timed and s.best else STRIDE
        return self.widened(next_goal(s, stride, False)) - 1

    def next_probe(self) -> int | None:
        """The alpha that asks for the quickest end which is not yet ruled out."""
        s, reach = self.registers(), 0
        while self.call.spec.is_timed and s.best and reach < MAX_PLY:
            reach, threshold = next_reach(reach), threshold_for(s.is_real)
            for goal in (
                finished(s.best, reach - 1, threshold),
                1 - finished(s.best, reach, threshold),
            ):
                if s.low < goal <= s.high:
                    return self.widened(goal) - 1
        return None

    def answer(self) -> Answer:
        s, quickest = self.registers(), self.call.spec.quickest_win
        raw = s.low if s.low >= 0 else s.high
        score = proven(raw, s.is_real, quickest)
        return Answer(self.place, raw, score, True, None).weak_if(self.weak)

    def so_far(self, top: Branch, nodes: int) -> Answer:
        s = self.registers()
        known = Known(s.low, s.high, s.best, s.is_real, s.weak)
        return unproven(self.call, self.place, known, top, nodes)
