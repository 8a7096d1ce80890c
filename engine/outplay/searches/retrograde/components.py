"""Solving a graph one strongly connected component at a time, each after those that it leads to.

This serves the games that `backward` cannot: with chance, of max-n, or merged apart from what is
banked. The components are found by David Pearce's form of Tarjan's algorithm, without recursion.
"""

from __future__ import annotations

import math

from outplay.searches.retrograde.graph import (
    SOLVED,
    TANGLED,
    UNDEFINED,
    GraphState,
    count_outcome,
    set_value,
    share_of,
    step,
    value_at,
)
from outplay.searches.retrograde.value_iteration import solve_alone, solve_cycle
from outplay.searches.worker import outlined

DONE = (1 << 32) - 1  # a mark


def solve_components(s: GraphState) -> None:
    """`marks` has the earliest open position that each is known to reach, by its order of entry.
    `trail` has, for each on the way from the root: its number, its next edge and that order."""
    depth, waiting, entered = 0, 0, 1
    enter(s, 0, 0, entered)
    while depth >= 0 and s.score == SOLVED:
        step(s)
        node, edge = s.trail[3 * depth], s.trail[3 * depth + 1]
        if edge == s.starts[node + 1]:
            s.pending[waiting] = node
            waiting += 1
            if s.marks[node] == s.trail[3 * depth + 2]:
                waiting = close(s, waiting, s.marks[node])
            depth -= 1
        elif s.marks[s.edges[edge] >> 1]:
            s.marks[node] = min(s.marks[node], s.marks[s.edges[edge] >> 1])
            s.trail[3 * depth + 1] = edge + 1
        else:
            depth, entered = depth + 1, entered + 1
            enter(s, s.edges[edge] >> 1, depth, entered)


def enter(s: GraphState, node: int, depth: int, entered: int) -> None:
    s.trail[3 * depth], s.trail[3 * depth + 1] = node, s.starts[node]
    s.trail[3 * depth + 2] = s.marks[node] = entered


@outlined
def close(s: GraphState, end: int, mark: int) -> int:
    """Solves the component at the end of `pending`, and returns where it starts."""
    start, node = end - 1, s.pending[end - 1]
    while start and s.marks[s.pending[start - 1]] >= mark:
        start -= 1
    is_cycle = end - start > 1
    for edge in range(s.starts[node], s.starts[node + 1]):
        is_cycle = is_cycle or s.edges[edge] >> 1 == node
    if not (s.is_maxn or s.is_banked):
        s.score = solve_cycle(s, start, end) if is_cycle else solve_alone(s, node)
    elif is_cycle:
        s.score = TANGLED
    else:
        settle(s, node)
    for place in range(start, end):
        s.marks[s.pending[place]] = DONE
    s.solved += end - start
    return start


def settle(s: GraphState, node: int) -> None:
    """Solves a position of max-n, or one with something banked, whose children are solved."""
    mover, first, last = s.rows[node * s.row_words], s.starts[node], s.starts[node + 1]
    plies, column = 0, max(mover, 0) if s.is_maxn else 0
    if first < last and mover < 0:
        average(s, node, first, last)
    elif first < last:
        best = first
        for edge in range(first + 1, last):
            best = edge if is_better(s, edge, best, column) else best
        plies = 1 + plies_after(s, best)
        for one in range(s.row_words - 1 - int(s.is_banked)):
            set_value(s, node, one, value_after(s, best, one))
    s.rows[node * s.row_words] = plies
    count_outcome(s, value_at(s, node, column), plies)


def average(s: GraphState, node: int, first: int, last: int) -> None:
    for player in range(s.row_words - 1):
        weighted, total = 0.0, 0.0
        for edge in range(first, last):
            weight = s.extras[edge] if s.is_weighed else 1.0
            weighted, total = weighted + weight * value_after(s, edge, player), total + weight
        mean = weighted / total
        if not abs(mean) < math.inf:  # the sum may have overflowed, which a sum of shares cannot
            mean = 0.0
            for edge in range(first, last):
                mean += share_of(s, edge, total, value_after(s, edge, player))
        set_value(s, node, player, mean)
        if mean != mean:
            s.score = UNDEFINED


def plies_after(s: GraphState, edge: int) -> int:
    return s.rows[(s.edges[edge] >> 1) * s.row_words]


def value_after(s: GraphState, edge: int, column: int) -> float:
    value = value_at(s, s.edges[edge] >> 1, column)
    if s.is_banked:
        value += s.extras[edge] - value_at(s, s.edges[edge] >> 1, 1)
    return -value if s.edges[edge] & 1 else value


def is_better(s: GraphState, edge: int, other: int, column: int) -> bool:
    value, rival = value_after(s, edge, column), value_after(s, other, column)
    if value != rival or not s.is_timed:
        return value > rival
    sooner = plies_after(s, other) - plies_after(s, edge)
    return sooner * (int(value > 0) - int(value < 0)) > 0
