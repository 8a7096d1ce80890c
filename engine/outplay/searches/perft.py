"""Counting the lines of one length, which is how rules are checked against published counts."""

from __future__ import annotations

from outplay.kernel.counters import Counted
from outplay.kernel.nodes import generate, visit
from outplay.kernel.questions import Slot
from outplay.kernel.search import Search
from outplay.kernel.worker import outlined


class Counter(Counted):
    depth: int


def count_lines(s: Counter) -> None:
    s.score = perft(s, s.slot(0), 1, 0, s.depth)


@outlined
def perft(s: Counter, node: Slot, free: int, ply: int, depth: int) -> int:
    visit(s, ply)
    first, count = generate(s, node, free, ply)
    if depth == 1:
        return count
    total = 0
    for move in range(count):
        child = s.slot(first + move)
        s.perform(child, node)
        total += perft(s, child, first + count, ply + 1, depth - 1)
    return total


PERFT = Search("perft", Counter, (count_lines,), ("moves", "perform"), read_score=None)
