"""The exact solver, for one player or for two who are opposed. Start reading at `null_window`.

It asks only whether the score is above some value, and closes in on it by many such questions, as
MTD does (Aske Plaat and others, "Best-First Fixed-Depth Minimax Algorithms", 1996).
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from outplay.game.results import Score, read_proven, read_real, weakened
from outplay.game.scores import INFINITY
from outplay.game.spec import Spec
from outplay.searches.answers import Answer, Goal
from outplay.searches.search import Search
from outplay.searches.solver.costly import import_entries
from outplay.searches.solver.progress import Known, top_of, unproven
from outplay.searches.solver.root import (
    list_candidates,
    solve,
    solve_batch,
    solve_each_move,
    try_root,
)
from outplay.searches.solver.state import SolverState
from outplay.searches.worker import ALL_MOVES

if TYPE_CHECKING:
    from outplay.engine.call import Call


class Solver(Search):
    def serves(self, spec: Spec, goal: Goal) -> bool:
        return goal is Goal.SOLVE and not spec.is_maxn and not spec.has_chance

    def solve(self, call: Call, weak: bool = False, only: int = ALL_MOVES) -> Answer:
        runner = call.run(self, solve, only, weak=weak)
        score = self.score_of(call, raw := runner.s.score, True)
        place = call.best_place(runner, None, only)
        return Answer(place, raw, weakened(score) if weak else score, True, None)

    def proven_so_far(self, call: Call) -> Answer:
        runner = call.runner(self)
        s = runner.s
        low, high = (s.low, s.high) if s.nodes else (-INFINITY, INFINITY)
        known = Known(low, high, runner.traits["best_result"], call.root.is_real, bool(s.weak))
        is_listed = s.nodes > 1 or low > 0  # the first node may be halted while it lists the moves
        place = call.best_place(runner, None) if is_listed else 0
        return unproven(call, place, known, top_of(runner), s.nodes)

    def reaches(self, call: Call, depth: int | None, raw: int, only: int) -> Answer | None:
        found = call.run(self, try_root, only, alpha=raw - 1).s.score
        return Answer(only, found, Score(), False, None) if found >= raw else None

    def batch_registers(self, call: Call, depth: int | None, weak: bool) -> dict[str, Any]:
        return {"weak": weak}

    def score_of(self, call: Call, raw: int, exact: bool) -> Score:
        if call.root.is_real:
            return read_real(read_proven, raw, exact, call.spec.quickest_win)
        return read_proven(raw, exact, call.spec.quickest_win)


SOLVER = Solver(
    "solver",
    SolverState,
    tasks=(solve, try_root, solve_batch, list_candidates, import_entries),
    rule_calls=(
        *("moves", "perform", "turn", "over", "result", "move_code", "identity", "fingerprint"),
        *("key", "bounds", "candidates", "priority", "plies_left", "banked", "placement", "mover"),
        *("reset", "to_draw", "features"),
    ),
    threaded=(solve, try_root),
    batch_task=solve_each_move,
)
