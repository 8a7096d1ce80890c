"""A long solve of a game whose positions repeat. There, a part of the tree is no easier than the
whole, so it is not cut into jobs. What is saved is the bounds, and the table's costly entries."""

from __future__ import annotations

from collections.abc import Callable

from outplay.engine.runner import Runner
from outplay.game.scores import INFINITY
from outplay.parallel.long_solves.bounds import Bounds
from outplay.parallel.long_solves.codes import widened
from outplay.parallel.long_solves.entries import COSTLY_WORK
from outplay.searches.solver import SOLVER
from outplay.searches.solver.root import solve


def solve_whole(bounds: Bounds, now_and_then: Callable[[], None]) -> None:
    call, start, report = bounds.call, bounds.registers(), bounds.call.on_poll
    resumes = start.is_real == call.root.is_real
    low, high = start.low if resumes else -INFINITY, start.high

    def note(runner: Runner) -> None:
        s = runner.s
        if s.nodes and s.low > low:
            move = call.moves[call.best_place(runner, None)]
            bounds.narrow(-INFINITY, widened(s.low, call.root.is_real, True), move)
        if s.nodes and s.high < high and resumes:
            bounds.narrow(INFINITY, widened(s.high, call.root.is_real, True), None)

    def on_poll() -> None:
        note(call.running[0])
        now_and_then()
        if report:
            report()

    call.on_poll = on_poll
    try:
        given = {"low": low, "high": high, "resumes": resumes, "costly_from": COSTLY_WORK}
        note(runner := call.run(SOLVER, solve, weak=bounds.weak, **given))
        bounds.narrow(INFINITY, widened(runner.s.high, call.root.is_real, True), None)
    finally:
        call.on_poll = report
