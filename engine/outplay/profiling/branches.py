"""The top of the search tree, rebuilt from the kernel's log."""

from __future__ import annotations

import struct
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from outplay.kernel.counters import CUT, IS_FIRST, LOG_FIELDS, OPENED, room_at
from outplay.profiling.recording import Task


class Branch(NamedTuple):
    """One search of a move. Its scores are the search's own, for the player who makes it."""

    score: int
    nodes: int
    flags: int
    alpha: int
    beta: int
    children: dict[int, Branch]  # by their places among the search's moves, in the order searched


def _rows(task: Task) -> Iterator[tuple[int, ...]]:
    return struct.iter_unpack(f"{LOG_FIELDS}q", task.log)


def root_nodes(tasks: list[Task]) -> Counter[int]:
    """The nodes under each root move, by its place among the kernel's."""
    totals = Counter[int]()
    for task in tasks:
        for ply, place, _, nodes, *_ in _rows(task):
            if ply == 0:
                totals[task.first_move + place] += nodes
    return totals


def whole_plies(task: Task, wanted: int) -> int:
    """A ply that was dropped from a crowded log would look as if it had been pruned."""
    logged = len(task.log) // (8 * LOG_FIELDS)
    return sum(logged < room_at(ply, wanted) for ply in range(wanted))


def branches(task: Task, plies: int) -> dict[int, Branch]:
    """A move is logged when its search ends, so its children come just before it. A node that was
    searched again shows its last search. A root move shows the last that cut off, if one did."""
    waiting: list[dict[int, Branch]] = [{} for _ in range(plies + 1)]
    for ply, place, score, nodes, flags, alpha, beta in _rows(task):
        if ply >= plies:
            continue
        below, waiting[ply + 1] = waiting[ply + 1] if flags & OPENED else {}, {}
        if ply and flags & IS_FIRST:
            waiting[ply] = {}
        branch = Branch(score, nodes, flags, alpha, beta, below)
        if earlier := waiting[ply].get(place):
            shown = earlier if earlier.flags & CUT > flags & CUT else branch
            branch = shown._replace(nodes=earlier.nodes + nodes)
        waiting[ply][place] = branch
    return waiting[0]
