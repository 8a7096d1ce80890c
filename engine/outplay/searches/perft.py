"""Counting the lines of one length, which is how rules are checked against published counts."""

from __future__ import annotations

from outplay.kernel.counters import Counted
from outplay.kernel.nodes import require_room, visit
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
    require_room(s, free)
    count = s.possible(node, s.slot(free)) if s.has_possible else s.moves(node, s.slot(free))
    if depth == 1:
        return count
    total = 0
    for move in range(count):
        child = s.slot(free + move)
        s.perform(child, node)
        total += perft(s, child, free + count, ply + 1, depth - 1)
    return total


PERFT = Search("perft", Counter, (count_lines,), ("moves", "possible", "perform"), read_score=None)
