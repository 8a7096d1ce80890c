"""Futility pruning, on both sides of the window, in a game whose scale nobody has told us.

A node is given up if its estimate is far from the window. How far is far enough is learnt, for each
depth and each side. Nodes that nearly reach the margin are searched, as is a sample of those beyond
it. The margin grows when one of those turns out otherwise than its estimate said, and shrinks when
one does not, until surprises are rare.
"""

from __future__ import annotations

from outplay.searches.numbers import random_below, real_of
from outplay.searches.pvs.state import PvsState

WARM_UP = 64.0  # before a margin is trusted
SAMPLED = 32  # one in so many is searched all the same
STEP = 0.04
SURPRISES = 0.04  # the share of nodes at the margin that may turn out otherwise


def gap_of(s: PvsState, estimate: int, alpha: int, beta: int) -> float:
    """How far the estimate lies above a null window, or below it."""
    if beta > alpha + 1 or abs(alpha) >= s.threshold - 1:
        return 0.0
    return real_of(s, estimate) - real_of(s, beta if estimate > alpha else alpha)


def margin_at(depth: int, gap: float) -> int:
    """The place of a margin, which the count of its samples follows."""
    return 4 * depth + 2 * int(gap > 0)


def is_futile(s: PvsState, depth: int, gap: float) -> bool:
    at = margin_at(depth, gap)
    return (
        abs(gap) > s.margins[at] and s.margins[at + 1] >= WARM_UP and random_below(s, SAMPLED) > 0
    )


def adjust_margin(s: PvsState, depth: int, gap: float, is_surprise: bool) -> None:
    at, size = margin_at(depth, gap), abs(gap)
    margin = s.margins[at]
    if s.margins[at + 1] < WARM_UP:
        s.margins[at + 1] += 1.0
        s.margins[at] = max(margin, size)
    elif size > 0.7 * margin:
        s.margins[at] = margin * (1 + STEP if is_surprise else 1 - STEP * SURPRISES)
