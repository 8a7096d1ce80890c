"""Solving a game that is on a tape: each position is marked with the row of its result.

If every move leads to a later position, one `sweep` from the last position does that.

Otherwise the moves are reversed, and results are passed back from the ends, the largest first and
among those the nearest. So the first win to reach a position is its best, and the last loss is its
least bad. Whatever no result settles is a draw: neither side can do better than to play for ever,
or to end level. Until it is settled, a position's mark is OPEN and the number of its moves that
may not lose.

A task that makes rows returns when they have no more room, and can then go on.
"""

from __future__ import annotations

import math

from outplay.searches.nodes import invariant
from outplay.searches.retrograde.graph import GraphState, count_outcome, step, value_at
from outplay.searches.retrograde.tape import DRAWN, row_for, take
from outplay.searches.tablebase_index import NUMBER_MASK, length_for
from outplay.searches.worker import HalfWords, lent

OPEN = 1 << 31


class BackwardState(GraphState):
    unreached: int  # positions whose first move is still on the tape, and the root
    most_rows: int
    largest_end: float  # the size of its value

    parents: HalfWords = lent()  # the moves, reversed: | the parent's number | turned 1 |
    firsts: HalfWords = lent()  # where each position's parents start
    ends: HalfWords = lent()  # the finished positions whose value is neither 0 nor the largest
    end_count: int
    ends_queued: int
    queued: HalfWords = lent()
    queue_length: int


def take_move(s: BackwardState) -> tuple[int, int]:
    """Its child, and whether that is the other player's."""
    step(s)
    ago, turned = take(s)
    s.unreached -= int(ago == 0)
    return s.unreached - ago, turned


def sweep_back(s: BackwardState) -> None:
    while s.solved < s.positions and s.row_count < s.most_rows:
        number, is_over = take(s)
        s.solved += 1
        s.marks[s.positions - s.solved] = number if is_over else best_row(s, number)


def best_row(s: BackwardState, moves: int) -> int:
    best, haste = -math.inf, -OPEN
    for _ in range(moves):
        child, turned = take_move(s)
        row = s.marks[child]
        value = value_at(s, row, 0) * (1 - 2 * turned)
        its_haste = -s.rows[2 * row] if value > 0 else s.rows[2 * row]
        if value > best or (value == best and its_haste > haste):
            best, haste = value, its_haste
    return row_for(s, best, abs(haste) + 1)


def mark_ends(s: BackwardState) -> None:
    for node in range(s.positions - 1, -1, -1):
        number, is_over = take(s)
        s.marks[node] = number if is_over else OPEN | number
        for _ in range(0 if is_over else number):
            take_move(s)
        if is_over and 0 < abs(value_at(s, number, 0)) < s.largest_end:
            s.ends[s.end_count] = node
            s.end_count += 1


def tells_at_once(s: BackwardState, node: int) -> bool:
    """Whether it is finished, and drawn or of the largest size. No move to it need be reversed."""
    mark = s.marks[node]
    row = mark * int(mark < OPEN)
    size = abs(value_at(s, row, 0))
    return (mark < OPEN) & (s.rows[2 * row] == 0) & ((size == 0) | (size == s.largest_end))


def count_parents(s: BackwardState) -> None:
    for _ in range(s.positions):
        number, is_over = take(s)
        for _ in range(0 if is_over else number):
            child = take_move(s)[0]
            s.firsts[child] += int(not tells_at_once(s, child))
    for node in range(s.positions):
        step(s)
        s.firsts[node + 1] += s.firsts[node]


def reverse(s: BackwardState) -> None:
    """It makes two rows at most."""
    for node in range(s.positions - 1, -1, -1):
        number, is_over = take(s)
        for _ in range(0 if is_over else number):
            child, turned = take_move(s)
            if not tells_at_once(s, child):
                s.firsts[child] -= 1
                s.parents[s.firsts[child]] = node << 1 | turned
            elif s.marks[child] != DRAWN:
                tell(s, node, turned, s.marks[child])


def size_of_end(s: BackwardState, place: int) -> float:
    return abs(value_at(s, s.marks[s.ends[place]], 0))


def work_back(s: BackwardState) -> None:
    """`ends` has the largest first."""
    while s.row_count + 2 <= s.most_rows:
        if s.solved == s.queue_length:
            if s.ends_queued == s.end_count:
                return
            queue_ends(s, size_of_end(s, s.ends_queued))
        node = s.queued[s.solved]
        s.solved += 1
        for edge in range(s.firsts[node], s.firsts[node + 1]):
            step(s)
            tell(s, s.parents[edge] >> 1, s.parents[edge] & 1, s.marks[node])


def queue_ends(s: BackwardState, size: float) -> None:
    while s.ends_queued < s.end_count and size_of_end(s, s.ends_queued) == size:
        step(s)
        enqueue(s, s.ends[s.ends_queued])
        s.ends_queued += 1


def enqueue(s: BackwardState, node: int) -> None:
    invariant(s, s.queue_length < s.positions)  # none is settled twice
    s.queued[s.queue_length] = node
    s.queue_length += 1


def tell(s: BackwardState, parent: int, turned: int, row: int) -> None:
    """Gives a position the result of one of its children."""
    worth, mark = value_at(s, row, 0) * (1 - 2 * turned), s.marks[parent]
    if mark > OPEN + 1 and worth < 0:
        s.marks[parent] = mark - 1
    elif mark > OPEN:
        s.marks[parent] = row_for(s, worth, s.rows[2 * row] + 1)
        enqueue(s, parent)


def index_rows(s: BackwardState) -> None:
    """Has each entry of the index name its position's row, and counts the outcomes."""
    for at in range(0, 2 * length_for(s.homes, s.positions), 2):
        step(s)
        if s.index[at]:
            number = s.index[at + 1] & NUMBER_MASK
            row = s.marks[number] * int(s.marks[number] < OPEN)
            s.index[at + 1] += row - number
            count_outcome(s, value_at(s, row, 0), s.rows[2 * row])
