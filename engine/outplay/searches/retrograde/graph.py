"""A game as a graph, whose positions are numbered from its root, where a tape cannot hold it.

A position's moves are `edges[starts[n]:starts[n + 1]]`, each `| the child's number | turned 1 |`.
A row's value is for its own player, or for the first where chance is to move, and `turned` says
that the child's is for the other. Until a position is solved, its row starts with who is to move.
"""

from __future__ import annotations

import math

from outplay.searches.nodes import poll_limits
from outplay.searches.retrograde.tape import Tape
from outplay.searches.worker import HalfWords, RealWords, Worker, lent

# What may come of solving the components.
SOLVED, TANGLED, UNDEFINED, ENDLESS_CHANCE, UNBOUNDED, IMPRECISE = range(6)


class Graph(Tape):
    starts: HalfWords = lent()
    edges: HalfWords = lent()
    extras: RealWords = lent()  # per edge, if needed: its weight, or what its child has banked
    edge_count: int
    is_weighed: bool
    is_banked: bool  # a row's second float is what its own position has banked


class GraphState(Graph):
    solved: int  # positions, for progress
    is_maxn: bool  # a row has a value for each player
    is_timed: bool  # for max-n: whether a quicker win is a better one

    # To find and solve the components
    marks: HalfWords = lent()
    trail: HalfWords = lent()
    pending: HalfWords = lent()
    hopes: RealWords = lent()
    supports: RealWords = lent()
    has_fallen: bool  # some hope, in the last sweep

    wins: int
    losses: int
    longest: int


def step(s: Worker) -> None:
    """Counts some work, and halts if the caller has had enough."""
    if s.nodes >= s.alarm:
        poll_limits(s, True)
    s.nodes += 1


def value_at(s: Graph, node: int, column: int) -> float:
    return s.float_of(s.rows[node * s.row_words + 1 + column])


def set_value(s: Graph, node: int, column: int, value: float) -> None:
    s.rows[node * s.row_words + 1 + column] = s.bits_of(value + 0.0)


def share_of(s: Graph, edge: int, total: float, value: float) -> float:
    """What an outcome adds to the mean, where all the weights have this total."""
    if not abs(value) < math.inf:
        return value
    return (s.extras[edge] if s.is_weighed else 1.0) / total * value


def count_outcome(s: GraphState, value: float, plies: int) -> None:
    s.wins += int(value > 0)
    s.losses += int(value < 0)
    s.longest = max(s.longest, plies if value > 0 else 0)
