"""Alpha-beta as the textbooks give it, for a profile that matches a trace made by hand.

It makes one pass, takes the moves in the game's own order, and has no table and no hook. A finished
game outranks an estimate, as in every search, but a quicker win is no better.
"""

from __future__ import annotations

from outplay.kernel.counters import Counted, log_move, tally_cutoff, tally_moves
from outplay.kernel.nodes import generate, play, visit
from outplay.kernel.questions import Slot
from outplay.kernel.repetitions import Repeating, repeats_line
from outplay.kernel.search import Search
from outplay.kernel.worker import outlined
from outplay.model.results import read_mixed
from outplay.model.scores import INFINITY, finished, threshold_for


class Pupil(Counted, Repeating):
    depth: int  # if negative, it never runs out
    horizons: int  # lines that ended in an estimate


def trace_root(s: Pupil) -> None:
    s.score = alpha_beta(s, s.slot(0), 1, 0, s.depth, -INFINITY, INFINITY)


@outlined
def alpha_beta(s: Pupil, node: Slot, free: int, ply: int, depth: int, alpha: int, beta: int) -> int:
    visit(s, ply)
    if s.repeats and repeats_line(s, node, ply):
        return 0
    first, count = generate(s, node, free, ply)
    if count == 0:
        return finished(s.result(node), 0, threshold_for(s.is_real))
    if depth == 0 and s.quiet(node):
        s.horizons += 1
        return s.estimate(node)

    tally_moves(s, ply, count)
    best, depth = -INFINITY, depth - int(depth > 0)
    for move in range(count):
        child, nodes, floor = s.slot(first + move), s.nodes, max(alpha, best)
        sign = play(s, node, child)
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


TEXTBOOK = Search(
    "textbook",
    Pupil,
    tasks=(trace_root,),
    questions=("moves", "perform", "turn", "quiet", "estimate", "result", "identity", "reset"),
    read_score=lambda raw, exact, timed: read_mixed(raw, exact, False),
    totals=("horizons",),
)
