"""Playing a game out from a leaf of the tree: at random, or by each move's average reward so far.

That is MAST (Hilmar Finnsson and Yngvi Bjornsson, 2008), with a second average for each move as a
reply to the one before.
"""

from __future__ import annotations

import math

from outplay.game.contract import HISTORY_BITS
from outplay.searches.mcts.rewards import set_rewards, solve_by_bounds
from outplay.searches.mcts.tree import REPLIES, MctsState
from outplay.searches.nodes import mover_at, next_free, poll_if_rung, sample_outcome
from outplay.searches.numbers import random_below
from outplay.searches.rule_calls import Slot

LONGEST = 1000


def code_for(s: MctsState, mover: int, child: Slot) -> int:
    return mover << HISTORY_BITS | s.move_code(child)


def record_move(s: MctsState, code: int) -> None:
    s.made[s.made_count] = code
    s.contexts[s.made_count] = s.context
    s.made_count += 1


def step(s: MctsState, node: Slot, child: Slot) -> None:
    s.perform(child, node)
    if s.greedy_percent:
        s.context = s.change(child, node)


def play_out(s: MctsState, node: Slot, first: int) -> None:
    """Leaves the rewards in `rewards`."""
    for ply in range(LONGEST):
        poll_if_rung(s)
        if ply >= s.playout_plies and s.quiet(node):
            break
        if solve_by_bounds(s, node):
            return
        count = s.candidates(node, s.slot(first)) if s.has_candidates and s.greedy_percent else 0
        count = count if count else s.moves(node, s.slot(first))
        if count == 0:
            set_rewards(s, node, True)
            return
        mover = mover_at(s, node)
        if mover < 0:
            child = s.slot(first + sample_outcome(s, node, first, count, s.weights))
        elif (
            s.has_stay_legal
            and not s.greedy_percent
            and s.playout_plies >= LONGEST
            and s.stay_legal(node)
        ):
            fill_in(s, node, first, count)
            return
        else:
            is_greedy = s.greedy_percent and random_below(s, 100) < s.greedy_percent
            move = best_by_mast(s, first, count, mover) if is_greedy else random_below(s, count)
            child = s.slot(first + move)
            record_move(s, code_for(s, mover, child))
        step(s, node, child)
        node, first = child, next_free(s, first, count)
    set_rewards(s, node, s.over(node) != 0)


def best_by_mast(s: MctsState, first: int, count: int, mover: int) -> int:
    """The move that has done best in earlier playouts."""
    best, most = 0, -math.inf
    for move in range(count):
        code = code_for(s, mover, s.slot(first + move))
        merit = s.mast_weight * s.mast[s.mast_at + REPLIES + code]
        merit += s.mast[s.mast_at + ((code + s.context) & REPLIES - 1)]
        best, most = move if merit > most else best, max(merit, most)
    return best


def fill_in(s: MctsState, node: Slot, first: int, count: int) -> None:
    """Where moves stay legal until they are made, one list serves the whole playout."""
    for move in range(count):
        s.queue[first + move] = first + move
    for last in range(first + count - 1, max(first - 1, first + count - LONGEST), -1):
        poll_if_rung(s)
        drawn = first + random_below(s, last - first + 1)
        child = s.slot(s.queue[drawn])
        s.queue[drawn] = s.queue[last]
        record_move(s, code_for(s, mover_at(s, node), child))
        step(s, node, child)
        node = child
        if s.over(node):
            break
    set_rewards(s, node, s.over(node) != 0)
