"""Backing up values in a game with chance.

A mean of playouts is slow to show a rare prize, and never forgets a disaster that a player can
avoid. So a trusted block passes up its expectimax value instead: its outcomes' by their weights, or
its best move's. How its playouts are shared out then biases nothing, so a rare outcome gets more
than its weight, and a settled move none.
"""

from __future__ import annotations

from outplay.searches.mcts.pv import chosen_in
from outplay.searches.mcts.rewards import settled_child
from outplay.searches.mcts.tree import (
    AMAF_VISITS,
    COLUMNS,
    COUNT,
    MOVER,
    REWARDS,
    SUM,
    VISITS,
    MctsState,
    column,
)

RARE_SHARE = 1 / 4  # of chance's playouts, beside the weights: all outcomes have these equally


def credit_expected(s: MctsState, block: int, move: int, is_whole: bool) -> None:
    """`expected` is one more playout's rewards, or if `is_whole`, the value of all of them."""
    visits = s.stats[column(s, block, VISITS) + move]
    for player in range(s.players):
        at, value = column(s, block, COLUMNS + player) + move, s.expected[player]
        s.stats[at] = visits * value if is_whole else s.stats[at] + value
    mover = max(s.tree[block + MOVER], 0)
    s.stats[column(s, block, SUM) + move] = s.stats[column(s, block, COLUMNS + mover) + move]


def evaluate_block(s: MctsState, block: int) -> None:
    """Leaves its value in `expected`."""
    for player in range(s.players):
        s.expected[player] = 0.0
    if s.tree[block + MOVER] >= 0:
        add_value(s, block, chosen_in(s, block), 1.0)
        return
    total, weights = 0.0, column(s, block, AMAF_VISITS)
    for move in range(s.tree[block + COUNT]):
        total += add_value(s, block, move, s.stats[weights + move])
    for player in range(s.players):
        s.expected[player] /= total


def add_value(s: MctsState, block: int, move: int, weight: float) -> float:
    """Returns the weight, or 0 if nothing is known of the move."""
    child, visits = settled_child(s, block, move), s.stats[column(s, block, VISITS) + move]
    if child:
        for player in range(s.players):
            s.expected[player] += weight * s.stats[child + REWARDS + player]
    elif visits > 0:
        for player in range(s.players):
            total = s.stats[column(s, block, COLUMNS + player) + move]
            s.expected[player] += weight * (total / visits)
    else:
        return 0.0
    return weight


def neediest_outcome(s: MctsState, block: int) -> int:
    """Of those that are open, the one that is furthest behind its share of the playouts."""
    count = s.tree[block + COUNT]
    weights, visits = column(s, block, AMAF_VISITS), column(s, block, VISITS)
    best, most = 0, 0.0
    for move in range(count):
        weight = s.stats[weights + move]
        need = (weight + RARE_SHARE / count) / (s.stats[visits + move] + 0.01)
        if need > most and weight > 0 and not settled_child(s, block, move):
            best, most = move, need
    return best
