"""Alpha-beta as the textbooks give it, for a profile that matches a trace made by hand.

Donald Knuth and Ronald Moore, "An Analysis of Alpha-Beta Pruning" (1975). It makes one pass, takes
the moves in the game's own order, and has no table and no hook. A finished game outranks an
estimate, as in every search, but a quicker win is no better.
"""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING

from outplay.game.results import Score
from outplay.game.scores import INFINITY, finished, threshold_for
from outplay.searches.answers import TO_THE_END, Answer
from outplay.searches.counters import Counted, log_move, tally_cutoff, tally_moves
from outplay.searches.nodes import enter_node, generate_moves, invariant, make_move
from outplay.searches.repetitions import Repetitions, is_repetition
from outplay.searches.rule_calls import Slot
from outplay.searches.search import Search
from outplay.searches.worker import ALL_MOVES, outlined

if TYPE_CHECKING:
    from outplay.engine.call import Call


class AlphaBetaState(Counted, Repetitions):
    depth: int  # if negative, it never runs out
    horizons: int  # lines that ended in an estimate


def alpha_beta_root(s: AlphaBetaState) -> None:
    s.score = alpha_beta(s, s.slot(0), 1, 0, s.depth, -INFINITY, INFINITY)


@outlined
def alpha_beta(
    s: AlphaBetaState, node: Slot, free: int, ply: int, depth: int, alpha: int, beta: int
) -> int:
    enter_node(s, ply)
    invariant(s, alpha < beta)
    if s.repeats and is_repetition(s, node, ply):
        return 0
    first, count = generate_moves(s, node, free, ply)
    if count == 0:
        return finished(s.result(node), 0, threshold_for(s.is_real))
    if depth == 0 and s.quiet(node):
        s.horizons += 1
        return s.estimate(node)

    tally_moves(s, ply, count)
    best, depth = -INFINITY, depth - int(depth > 0)
    for move in range(count):
        child, nodes, floor = s.slot(first + move), s.nodes, max(alpha, best)
        sign = make_move(s, node, child)
        low, high = (floor, beta) if sign > 0 else (-beta, -floor)
        score = sign * alpha_beta(s, child, first + count, ply + 1, depth, low, high)
        log_move(s, ply, move, score, s.nodes - nodes, floor, beta)
        if ply == 0 and score > best:
            s.best = move
        best = max(best, score)
        if best >= beta:
            tally_cutoff(s, ply, move + 1)
            break
    return best


class AlphaBeta(Search):
    def solve(self, call: Call, weak: bool = False, only: int = ALL_MOVES) -> Answer:
        return self.to_depth(call, TO_THE_END)._replace(depth=None)

    def to_depth(
        self, call: Call, depth: int, only: int = ALL_MOVES, is_last: bool = True, skipped: int = 0
    ) -> Answer:
        runner = call.run(self, alpha_beta_root, depth=depth)
        raw, exact = runner.s.score, not runner.s.horizons
        score = self.score_of(call, raw, exact)
        return Answer(call.best_place(runner, depth), raw, score, exact, depth)

    def score_of(self, call: Call, raw: int, exact: bool) -> Score:
        return dataclasses.replace(super().score_of(call, raw, exact), plies=None)


ALPHA_BETA = AlphaBeta(
    "textbook",
    AlphaBetaState,
    tasks=(alpha_beta_root,),
    rule_calls=("moves", "perform", "turn", "quiet", "estimate", "result", "identity", "reset"),
    totals=("horizons",),
)
