"""Solving a position that takes only a few nodes, as callers do in loops.

Such a solve is over before any limit, timer or thread could matter, and a whole call costs several
times its search. So after a brief solve, the next is first tried on the same worker, with no call.
"""

from __future__ import annotations

from time import perf_counter
from typing import Any

from outplay.engine.call import Call
from outplay.engine.pv import PackedLine, template_of
from outplay.engine.runner import Root
from outplay.engine.vetting import is_vetted
from outplay.game.moves import own_move
from outplay.game.results import Result, read_proven, weakened
from outplay.game.states import attributes
from outplay.searches.solver import SOLVER
from outplay.searches.solver.root import solve

MOST_NODES = 128


def is_brief(call: Call) -> bool:
    """Whether a finished solve, with no option but `weak`, was one that this could have made."""
    root, settings = call.root, call.state.settings
    if call.nodes > MOST_NODES or not root.entry or not is_vetted(root):
        return False
    if (
        settings.oracle
        or settings.network
        or settings.counting
        or root.entry.program.packer.is_lossy
    ):
        return False
    return root.spec.is_duel and not (root.spec.allows_chance or root.is_real or root.parameters)


class BriefSolver:
    """For games like that of a call which `is_brief`."""

    def __init__(self, call: Call) -> None:
        assert call.root.entry is not None
        self.entry, self._runner = call.root.entry, call.runner(SOLVER)
        self._table, self._origin = call.state.table, call.state.origin
        self._game, _ = template_of(call.state, self.entry, call.game)

    def solve(self, game: Any, moves: list[Any], weak: bool) -> Result | None:
        """None if it is another kind of game, or takes longer."""
        entry, runner, table, started = self.entry, self._runner, self._table, perf_counter()
        if type(game) is not type(self._game) or not (packed := entry.packed(game)):
            return None
        spec, s = entry.spec, runner.s
        root = Root(game, moves, spec, entry, None, packed.state, {}, entry.program.salt, False)
        if not is_vetted(root):
            return None
        table.begin_call()
        runner.load(root, solve, {})
        s.weak, s.buckets, s.alarm = weak, table.buckets, MOST_NODES
        halted = runner.run(self._may_go_on)
        raw, nodes = s.score, s.nodes
        table.nodes += nodes
        table.stored += s.stored
        if halted:
            return None
        move = moves[own_move(game, runner.root_move(s.best), moves) if nodes else 0]
        score, shared = read_proven(raw, True, spec.quickest_win), (self._origin, entry, self._game)
        own = attributes(game).copy()
        line = PackedLine((*shared, spec.quickest_win, weak), packed.state, own, move, raw)
        score, seconds = weakened(score) if weak else score, perf_counter() - started
        return Result(move, score, True, s.deepest, nodes, seconds, True, line)

    def _may_go_on(self) -> bool:
        s = self._runner.s
        s.alarm = min(s.budget, MOST_NODES)
        return bool(s.nodes < MOST_NODES)
