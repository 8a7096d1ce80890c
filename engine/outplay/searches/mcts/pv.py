"""The best move, and the principal variation, by the visits in the tree."""

from __future__ import annotations

import math

from outplay.searches.counters import OPENED, log_row
from outplay.searches.mcts.rewards import settled_child, worth_to
from outplay.searches.mcts.tree import (
    CHILD,
    COUNT,
    MOVER,
    ROOT,
    SETTLED,
    SUM,
    VISITS,
    MctsState,
    column,
    is_trusted,
)
from outplay.searches.nodes import extend_trace, require_room
from outplay.searches.worker import TRACED_PLIES, outlined


def chosen_in(s: MctsState, block: int) -> int:
    """The most visited of the open moves, unless a settled one is as good."""
    count, mover = s.tree[block + COUNT], s.tree[block + MOVER]
    visits, sums = column(s, block, VISITS), column(s, block, SUM)
    likeliest, surest, worth, tried = -1, -1, -math.inf, -1.0
    for move in range(count):
        child = settled_child(s, block, move)
        if child and worth_to(s, child, mover) > worth:
            surest, worth = move, worth_to(s, child, mover)
        if not child and s.stats[visits + move] > tried:
            likeliest, tried = move, s.stats[visits + move]
    if s.tree[block + SETTLED] or likeliest < 0:
        return surest
    if s.has_chance and is_trusted(s, block):
        likeliest = best_of_well_tried(s, block, likeliest)
        tried = s.stats[visits + likeliest]
    if surest < 0 or (s.is_duel and worth < 0):
        return likeliest
    return surest if worth * tried >= s.stats[sums + likeliest] else likeliest


def best_of_well_tried(s: MctsState, block: int, best: int) -> int:
    """Where rewards vary far more than their means, all moves are visited about as often."""
    visits, sums = column(s, block, VISITS), column(s, block, SUM)
    enough, most = max(s.stats[visits + best] / 2, 1.0), -math.inf
    for move in range(s.tree[block + COUNT]):
        if s.stats[visits + move] >= enough and not settled_child(s, block, move):
            mean = s.stats[sums + move] / s.stats[visits + move]
            best, most = move if mean > most else best, max(mean, most)
    return best


def trace_most_visited(s: MctsState) -> None:
    block, at, s.best = ROOT, 0, chosen_in(s, ROOT)
    while block and s.traced < TRACED_PLIES and s.tree[block + MOVER] >= 0:
        require_room(s, at + 1)
        count = s.tree[block + COUNT]
        if not count or s.moves(s.slot(at), s.slot(at + 1)) != count:
            return
        move = chosen_in(s, block)
        at, block = extend_trace(s, at, move), s.tree[column(s, block, CHILD) + move]


def log_visits(s: MctsState) -> None:
    """For a profile."""
    if s.counting:
        log_block(s, ROOT, 0)


@outlined
def log_block(s: MctsState, block: int, ply: int) -> None:
    for move in range(s.tree[block + COUNT]):
        child = s.tree[column(s, block, CHILD) + move]
        visits = int(s.stats[column(s, block, VISITS) + move])
        if visits:
            if child and ply + 1 < s.logged_plies:
                log_block(s, child, ply + 1)
            log_row(s, ply, move, 0, visits, OPENED, 0, 0)
