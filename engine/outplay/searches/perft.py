"""Perft: counting the lines of one length, by which rules are checked against published counts."""

from __future__ import annotations

from outplay.searches.counters import Counted
from outplay.searches.nodes import enter_node, invariant, require_room
from outplay.searches.rule_calls import Slot
from outplay.searches.search import Search
from outplay.searches.worker import outlined


class PerftState(Counted):
    depth: int


def perft_root(s: PerftState) -> None:
    s.score = perft(s, s.slot(0), 1, 0, s.depth)


@outlined
def perft(s: PerftState, node: Slot, free: int, ply: int, depth: int) -> int:
    enter_node(s, ply)
    invariant(s, depth >= 1)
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


PERFT = Search("perft", PerftState, (perft_root,), ("moves", "possible", "perform"))
