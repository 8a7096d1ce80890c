"""Playing a game out from a leaf of the tree, more or less at random."""

from __future__ import annotations

import math

from outplay.kernel.nodes import heed_limits
from outplay.kernel.numbers import below
from outplay.kernel.questions import Slot
from outplay.kernel.walking import mover_at, next_free, roll
from outplay.model.contract import HISTORY_BITS
from outplay.searches.montecarlo.rewards import foresee, judge
from outplay.searches.montecarlo.tree import REPLIES, Sampler

LONGEST = 1000


def code_for(s: Sampler, mover: int, child: Slot) -> int:
    return mover << HISTORY_BITS | s.move_code(child)


def note(s: Sampler, code: int) -> None:
    s.made[s.made_count] = code
    s.contexts[s.made_count] = s.context
    s.made_count += 1


def step(s: Sampler, node: Slot, child: Slot) -> None:
    s.perform(child, node)
    if s.greed:
        s.context = s.change(child, node)


def play_out(s: Sampler, node: Slot, first: int) -> None:
    """Leaves the rewards in `rewards`."""
    for ply in range(LONGEST):
        heed_limits(s)
        if ply >= s.reach and s.quiet(node):
            break
        if foresee(s, node):
            return
        count = s.candidates(node, s.slot(first)) if s.has_candidates and s.greed else 0
        count = count if count else s.moves(node, s.slot(first))
        if count == 0:
            judge(s, node, True)
            return
        mover = mover_at(s, node)
        if mover < 0:
            child = s.slot(first + roll(s, node, first, count, s.weights))
        elif s.has_stay_legal and not s.greed and s.reach >= LONGEST and s.stay_legal(node):
            fill_in(s, node, first, count)
            return
        else:
            is_greedy = s.greed and below(s, 100) < s.greed
            move = best_known(s, first, count, mover) if is_greedy else below(s, count)
            child = s.slot(first + move)
            note(s, code_for(s, mover, child))
        step(s, node, child)
        node, first = child, next_free(s, first, count)
    judge(s, node, s.over(node) != 0)


def best_known(s: Sampler, first: int, count: int, mover: int) -> int:
    """The move that has done best in earlier playouts."""
    best, most = 0, -math.inf
    for move in range(count):
        code = code_for(s, mover, s.slot(first + move))
        merit = s.habit * s.merits[code] + s.replies[(code + s.context) & REPLIES - 1]
        best, most = move if merit > most else best, max(merit, most)
    return best


def fill_in(s: Sampler, node: Slot, first: int, count: int) -> None:
    """Where moves stay legal until they are made, one list serves the whole playout."""
    for move in range(count):
        s.queue[first + move] = first + move
    for last in range(first + count - 1, max(first - 1, first + count - LONGEST), -1):
        heed_limits(s)
        drawn = first + below(s, last - first + 1)
        child = s.slot(s.queue[drawn])
        s.queue[drawn] = s.queue[last]
        note(s, code_for(s, mover_at(s, node), child))
        step(s, node, child)
        node = child
        if s.over(node):
            break
    judge(s, node, s.over(node) != 0)
