"""A game as a graph, whose positions are numbered from its root.

A position's moves are `edges[starts[n]:starts[n + 1]]`, each `| the child's number | turned 1 |`.
A row's value is for its own player, or for the first where chance is to move, and `turned` says
that the child's is for the other. Until a position is solved, its row starts with who is to move.
"""

from __future__ import annotations

import math

from outplay.searches.nodes import invariant, poll_limits
from outplay.searches.tablebase_index import TablebaseIndex
from outplay.searches.worker import HalfWords, RealWords, Worker, lent

# What may come of solving the components.
SOLVED, TANGLED, UNDEFINED, ENDLESS_CHANCE, UNBOUNDED, IMPRECISE = range(6)


class Graph(TablebaseIndex):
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

    # To work backwards
    parents: HalfWords = lent()  # the edges, reversed
    firsts: HalfWords = lent()  # where each position's parents start
    ends: HalfWords = lent()  # the finished positions that are not drawn
    end_count: int
    queued: HalfWords = lent()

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


def count_outcomes(s: GraphState) -> None:
    """Follows `work_back`, and leaves each row starting with its plies."""
    for node in range(s.positions):
        step(s)
        plies = max(-s.rows[node * s.row_words], 0)
        s.rows[node * s.row_words] = plies
        count_outcome(s, value_at(s, node, 0), plies)


# Retrograde analysis, for one player or for two who are opposed, with no chance.
#
# Results are passed back from the ends, the largest first and among those the nearest. So the first
# win to reach a position is its best, and the last loss is its least bad. Whatever no result
# settles is a draw: neither side can do better than to play for ever, or to end level.
#
# While this runs, a row starts with the number of moves that may not lose, or else minus its plies.


def reverse(s: GraphState) -> None:
    for edge in range(s.edge_count):
        step(s)
        s.firsts[s.edges[edge] >> 1] += 1
    for node in range(s.positions):
        step(s)
        s.firsts[node + 1] += s.firsts[node]
    for node in range(s.positions):
        step(s)
        s.rows[node * s.row_words] = s.starts[node + 1] - s.starts[node]
        for edge in range(s.starts[node], s.starts[node + 1]):
            child, turned = s.edges[edge] >> 1, s.edges[edge] & 1
            place = s.firsts[child] - 1
            s.firsts[child], s.parents[place] = place, node << 1 | turned


def list_ends(s: GraphState) -> None:
    """Scores 1 if they differ in size, and so must be sorted."""
    for node in range(s.positions):
        step(s)
        if value_at(s, node, 0) != 0:
            s.ends[s.end_count] = node
            s.end_count += 1
            s.score |= int(size_of_end(s, s.end_count - 1) != size_of_end(s, 0))


def size_of_end(s: GraphState, place: int) -> float:
    return abs(value_at(s, s.ends[place], 0))


def work_back(s: GraphState) -> None:
    count = 0
    for place in range(s.end_count):
        step(s)
        s.queued[count] = s.ends[place]
        count += 1
        if place + 1 == s.end_count or size_of_end(s, place + 1) != size_of_end(s, place):
            while s.solved < count:
                count = pass_back(s, s.queued[s.solved], count)
                s.solved += 1


def pass_back(s: GraphState, node: int, count: int) -> int:
    """Tells a settled position's parents, and queues those that it settles."""
    value, plies = value_at(s, node, 0), -s.rows[node * s.row_words]
    for edge in range(s.firsts[node], s.firsts[node + 1]):
        step(s)
        parent, worth = s.parents[edge] >> 1, -value if s.parents[edge] & 1 else value
        hopeful = s.rows[parent * s.row_words]
        if hopeful > 1 and worth < 0:
            s.rows[parent * s.row_words] = hopeful - 1
        elif hopeful > 0:
            s.rows[parent * s.row_words] = -plies - 1
            set_value(s, parent, 0, worth)
            invariant(s, count < s.positions)  # none is settled twice
            s.queued[count] = parent
            count += 1
    return count
