"""Value iteration, for cycles in a game with chance of one player or of two who are opposed.

Plain value iteration can settle on a wrong value, and cannot tell how far it is from the right one.
So each position has two *hopes*: the most that its own player may still expect, and the most that
the other may. They start too high and only fall, and the value is known once they sum to nearly 0.

A hope can feed on itself round a cycle, though endless play is worth 0. So now and then each is cut
to what some way out of the component supports, with the other side playing its likeliest moves.
That is the widest-path bound of Phalakarn, Takisaka, Haas and Hasuo, for both sides at once.

An edge's number is also the place of its parent's hope among the child's two.
"""

from __future__ import annotations

import math

from outplay.searches.retrograde.graph import (
    ENDLESS_CHANCE,
    IMPRECISE,
    SOLVED,
    UNBOUNDED,
    UNDEFINED,
    GraphState,
    set_value,
    share_of,
    step,
    value_at,
)
from outplay.searches.worker import outlined

ERROR = 1e-9  # in all. Each component may add its share, by its number of positions.
PROMISED = 1e-6  # of the values' size if that is over 1, where rounding stops the hopes short
NEAR = 4 * ERROR  # a move this close to the best is as good
CUT_EVERY = 16  # sweeps
FAR = 1 << 40  # plies


def solve_alone(s: GraphState, node: int) -> int:
    """A position whose children are all solved."""
    is_over = s.starts[node] == s.starts[node + 1]
    value = value_at(s, node, 0) if is_over else hope_of(s, node, 0)
    conclude(s, node, value)
    s.rows[node * s.row_words] = 0 if is_over else plies_of(s, node, is_chances(s, node))
    return SOLVED if value == value else UNDEFINED


@outlined
def solve_cycle(s: GraphState, start: int, end: int) -> int:
    """The component in `pending[start:end]`, where children mostly come before their parents."""
    most, has_exit = 0.0, False
    for place in range(start, end):
        node = s.pending[place]
        has_exit = has_exit or not is_chances(s, node)
        for edge in range(s.starts[node], s.starts[node + 1]):
            step(s)
            most = max(most, abs(s.hopes[s.edges[edge]]))
            has_exit = has_exit or s.marks[s.edges[edge] >> 1] > s.positions
    if not has_exit or most == math.inf:
        return UNBOUNDED if has_exit else ENDLESS_CHANCE
    for place in range(start, end):
        s.hopes[2 * s.pending[place]] = s.hopes[2 * s.pending[place] + 1] = most

    gap, sweeps, wanted = 2 * most, 0, ERROR * (end - start) / s.positions
    while gap > wanted:
        gap, sweeps = sweep(s, start, end), sweeps + 1
        if gap > wanted and (sweeps % CUT_EVERY == 0 or not s.has_fallen):
            cut_unsupported(s, start, end)
            if not s.has_fallen:
                break
    for place in range(start, end):
        node = s.pending[place]
        conclude(s, node, s.hopes[2 * node] / 2 - s.hopes[2 * node + 1] / 2)
    count_plies(s, start, end)
    return SOLVED if gap <= PROMISED * max(most, 1.0) else IMPRECISE


def is_chances(s: GraphState, node: int) -> bool:
    return s.rows[node * s.row_words] < 0


def conclude(s: GraphState, node: int, value: float) -> None:
    set_value(s, node, 0, value)
    s.hopes[2 * node] = s.supports[2 * node] = value
    s.hopes[2 * node + 1] = s.supports[2 * node + 1] = -value


def hope_of(s: GraphState, node: int, side: int) -> float:
    """By its children's. Side 0 is the position's own player."""
    first, last = s.starts[node], s.starts[node + 1]
    if is_chances(s, node):
        weighted, total = 0.0, 0.0
        for edge in range(first, last):
            weight = s.extras[edge] if s.is_weighed else 1.0
            weighted, total = weighted + weight * s.hopes[s.edges[edge] ^ side], total + weight
        mean = weighted / total
        if not abs(mean) < math.inf:  # the sum may have overflowed, which a sum of shares cannot
            mean = 0.0
            for edge in range(first, last):
                mean += share_of(s, edge, total, s.hopes[s.edges[edge] ^ side])
        return mean
    hope = s.hopes[s.edges[first] ^ side]
    for edge in range(first + 1, last):
        other = s.hopes[s.edges[edge] ^ side]
        hope = other if (other < hope if side else other > hope) else hope
    return hope


def lower(s: GraphState, at: int, hope: float) -> None:
    if hope < s.hopes[at]:
        s.hopes[at], s.has_fallen = hope, True


def sweep(s: GraphState, start: int, end: int) -> float:
    """Returns the widest gap between a position's two hopes."""
    gap, s.has_fallen = 0.0, False
    for place in range(start, end):
        step(s)
        node = s.pending[place]
        lower(s, 2 * node, hope_of(s, node, 0))
        lower(s, 2 * node + 1, hope_of(s, node, 1))
        gap = max(gap, s.hopes[2 * node] + s.hopes[2 * node + 1])
    return gap


@outlined
def cut_unsupported(s: GraphState, start: int, end: int) -> None:
    """A way out supports the least of the hopes along it. Any hope up to 0 needs no support."""
    for place in range(2 * start, 2 * end):
        s.supports[2 * s.pending[place >> 1] + (place & 1)] = 0.0
    has_risen = True
    while has_risen:
        has_risen = False
        for place in range(2 * start, 2 * end):
            step(s)
            node, side = s.pending[place >> 1], place & 1
            if s.supports[2 * node + side] < s.hopes[2 * node + side]:
                support = min(support_of(s, node, side), s.hopes[2 * node + side])
                if support > s.supports[2 * node + side]:
                    s.supports[2 * node + side], has_risen = support, True
    for place in range(2 * start, 2 * end):
        at = 2 * s.pending[place >> 1] + (place & 1)
        lower(s, at, s.supports[at])


def support_of(s: GraphState, node: int, side: int) -> float:
    first, last = s.starts[node], s.starts[node + 1]
    if side and not is_chances(s, node):
        likeliest = s.edges[first]
        for edge in range(first + 1, last):
            likeliest = s.edges[edge] if s.hopes[s.edges[edge]] > s.hopes[likeliest] else likeliest
        return s.supports[likeliest ^ 1]
    support = 0.0
    for edge in range(first, last):
        support = max(support, s.supports[s.edges[edge] ^ side])
    return support


def count_plies(s: GraphState, start: int, end: int) -> None:
    """A move that keeps a value may go round for ever. One with fewer plies leads to the end."""
    for place in range(start, end):
        node = s.pending[place]
        s.marks[node], s.rows[node * s.row_words] = int(is_chances(s, node)), FAR
    has_fallen = True
    while has_fallen:
        has_fallen = False
        for place in range(start, end):
            step(s)
            node = s.pending[place]
            plies = plies_of(s, node, s.marks[node] != 0)
            if plies < s.rows[node * s.row_words]:
                s.rows[node * s.row_words], has_fallen = plies, True


def plies_of(s: GraphState, node: int, is_chance: bool) -> int:
    """To the end by the best moves: with luck, with the leader hurrying and the other delaying."""
    value = s.hopes[2 * node]
    delays = value < 0 and not is_chance
    plies, least = 0 if delays else FAR, value - NEAR * min(max(abs(value), 1.0), 1e300)
    for edge in range(s.starts[node], s.starts[node + 1]):
        if is_chance or s.hopes[s.edges[edge]] >= least:
            after = 1 + s.rows[(s.edges[edge] >> 1) * s.row_words]
            plies = max(plies, after) if delays else min(plies, after)
    return min(plies, FAR)
