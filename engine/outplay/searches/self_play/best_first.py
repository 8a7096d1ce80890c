"""Choosing a move by a short best-first minimax search, and learning from its tree.

Richard Korf and David Chickering, "Best-First Minimax Search" (1996), expand the leaf at the end of
the best line. Expanded nodes then learn their backed-up values, as in Joel Veness and others,
"Bootstrapping from Game Tree Search" (2009). The search stops at chance.

A node is known by its slot, counted from that of the root's first move.
"""

from __future__ import annotations

import math

from outplay.searches.nnue import update_accumulator
from outplay.searches.nodes import mover_at, poll_if_rung
from outplay.searches.numbers import random_below
from outplay.searches.rule_calls import Slot
from outplay.searches.self_play.examples import record
from outplay.searches.self_play.state import (
    MOST_EXPANSIONS,
    NODES,
    OWED,
    SelfPlayState,
    base_of,
    finish,
    learnt,
)
from outplay.searches.worker import outlined

KEPT_ONE_IN = 4  # of the expanded nodes, which are much like one another


def best_first(s: SelfPlayState, root: Slot, first: int, count: int) -> int:
    """The best of the root's moves, which are listed from `first` on. All are left made."""
    end = min(NODES, s.capacity // 3 - 1 - s.widest)
    mover, used, grown = mover_at(s, root), count, 0
    judge_children(s, root, first, 0, count)
    while grown < MOST_EXPANSIONS and used < end:
        node, depth = best_of(s, 0, count, mover, True), 0
        if node < 0:
            break
        while s.widths[node]:
            s.path[depth], depth = node, depth + 1
            node = best_of(s, s.first_children[node], s.widths[node], s.movers[node], True)
        leaf = s.slot(first + node)
        width = s.moves(leaf, s.slot(first + used))
        s.expanded_nodes[grown], s.grown_places[grown] = node, -1
        if width == 0 or random_below(s, KEPT_ONE_IN) == 0:
            s.grown_places[grown] = record(s, leaf)
        for output in range(s.outputs):
            s.grown_bases[grown * s.outputs + output] = base_of(s, output)
        if width:
            s.first_children[node], s.widths[node] = used, width
            judge_children(s, leaf, first, used, width)
            back_up(s, node)
        else:
            settle(s, leaf, node)
        for above in range(depth - 1, -1, -1):
            back_up(s, s.path[above])
        used, grown = used + width, grown + 1
    for one in range(grown):
        for output in range(s.outputs if s.grown_places[one] >= 0 else 0):
            value = s.means[s.expanded_nodes[one] * s.outputs + output]
            s.targets[s.grown_places[one] * s.outputs + output] = (
                value - s.grown_bases[one * s.outputs + output]
            )
    s.ledger[OWED] += used // s.children_a_replay
    return best_of(s, 0, count, mover, False)


@outlined
def judge_children(s: SelfPlayState, parent: Slot, first: int, start: int, count: int) -> None:
    """The network judges finished games too, which spares asking whether each child is one."""
    for node in range(start, start + count):
        poll_if_rung(s)
        child = s.slot(first + node)
        s.perform(child, parent)
        s.widths[node], s.movers[node] = 0, mover_at(s, child)
        s.is_open[node] = int(s.movers[node] >= 0)
        update_accumulator(s, child)
        for output in range(s.outputs):
            s.means[node * s.outputs + output] = base_of(s, output) + learnt(s, output)


def settle(s: SelfPlayState, finished: Slot, node: int) -> None:
    finish(s, finished)
    s.is_open[node] = 0
    for output in range(s.outputs):
        s.means[node * s.outputs + output] = s.returns[output]


def worth_to(s: SelfPlayState, node: int, mover: int) -> float:
    return s.means[node] * (1 - 2 * mover) if s.is_opposed else s.means[node * s.outputs + mover]


def best_of(s: SelfPlayState, start: int, count: int, mover: int, only_open: bool) -> int:
    """With `only_open`, -1 if none is, or if one of them is a sure win."""
    best, most = -1 if only_open else start, -math.inf
    for node in range(start, start + count):
        worth = worth_to(s, node, mover)
        if only_open and not s.is_open[node]:
            if worth >= 1 and not s.has_margins:
                return -1
        elif worth > most:
            best, most = node, worth
    return best


def back_up(s: SelfPlayState, node: int) -> None:
    start, count, mover = s.first_children[node], s.widths[node], s.movers[node]
    best = best_of(s, start, count, mover, False)
    for output in range(s.outputs):
        s.means[node * s.outputs + output] = s.means[best * s.outputs + output]
    s.is_open[node] = int(best_of(s, start, count, mover, True) >= 0)
