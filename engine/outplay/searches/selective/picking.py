"""The order of a node's moves, where the game says what each promises before it is played.

A *calm* move promises nothing either way. Among those, the two *killers* come first, which last cut
off a node at the same ply. The rest go by their history: alone, and after each of the last moves.
"""

from __future__ import annotations

from outplay.kernel.ordering import (
    HABITS,
    HISTORY_LIMIT,
    PRIORITY_SHIFT,
    history_index,
    move_of,
    promised,
    rank,
)
from outplay.kernel.questions import Slot
from outplay.searches.selective.selector import NO_HINT, Selector

KILLER = 2  # the first one's priority. A promise counts twice as many.


def line_up(s: Selector, node: Slot, first: int, count: int, ply: int, hint: int) -> None:
    """Queues all the moves but the hinted one, and makes none."""
    queued = first
    for move in range(count):
        if move != hint:
            child = s.slot(first + move)
            priority, learnt = 2 * KILLER * promised(s, node, child), 0
            if priority <= 0:
                code = history_index(s, node, child)
                learnt = repute(s, ply, code) >> 2
                if priority == 0:
                    priority = KILLER * int(code == s.killers[2 * ply])
                    priority += int(code == s.killers[2 * ply + 1])
            s.queue[queued] = rank(s, priority, learnt, move, NO_HINT)
            queued += 1


def priority_in(ranked: int) -> int:
    return ranked + (1 << PRIORITY_SHIFT - 1) >> PRIORITY_SHIFT


def after(s: Selector, ply: int, back: int, code: int) -> int:
    """The place of a move's history as the follower of one that was made `back` plies earlier."""
    return (s.played[ply + 2 - back] * 0x2F6B + back * 0x1357 ^ code * 5) & HABITS - 1


def repute(s: Selector, ply: int, code: int) -> int:
    return s.history[code] + s.habits[after(s, ply, 1, code)] + s.habits[after(s, ply, 2, code)]


def reward(
    s: Selector, node: Slot, first: int, count: int, tried: int, ply: int, depth: int
) -> None:
    """The last move that was tried has cut the node off, and the calm ones before it have not.
    They all stand at the far end of the node's queue."""
    bonus = min(400 * depth - 200, HISTORY_LIMIT // 8)
    for turn in range(tried):
        child = s.slot(first + move_of(s.queue[first + count - tried + turn]))
        if promised(s, node, child) > 0:
            if turn == 0:
                return
            continue
        code, change = history_index(s, node, child), -bonus if turn else bonus
        s.history[code] = nudged(s.history[code], change)
        for back in range(1, 3):
            at = after(s, ply, back, code)
            s.habits[at] = nudged(s.habits[at], change)
        if turn == 0 and code != s.killers[2 * ply]:
            s.killers[2 * ply + 1], s.killers[2 * ply] = s.killers[2 * ply], code


def nudged(record: int, change: int) -> int:
    """It stays within the limit."""
    return record + change - record * abs(change) // HISTORY_LIMIT


def reduction(s: Selector, ply: int, depth: int, tried: int, ranked: int, is_main: bool) -> int:
    """The plies by which a late move is first searched less deeply."""
    priority = priority_in(ranked)
    if priority > KILLER + 1:
        return 0
    eighths = 0 + quarter_log(s, depth + 1) * quarter_log(s, tried + 1) // 9
    eighths -= 8 * int(priority > 0) + 8 * int(is_main) + 6 * int(is_improving(s, ply)) - 3
    eighths -= repute(s, ply, s.played[ply + 2]) // (HISTORY_LIMIT // 8)
    return max(eighths >> 3, 0)


def quarter_log(s: Selector, number: int) -> int:
    """About four times the logarithm to base 2."""
    whole = s.bit_length(number) - 1
    return 4 * whole + (number << 2 >> whole & 3)


def is_improving(s: Selector, ply: int) -> bool:
    return ply < 2 or s.estimates[ply] > s.estimates[ply - 2]


def patience_at(s: Selector, ply: int, depth: int, alpha: int) -> int:
    """The number of moves after which the calm ones are given up. If the estimate would do, and yet
    the first moves fail, there is a threat, and any of the others may be the one that meets it."""
    return (4 + depth * depth) * (1 if s.estimates[ply] <= alpha else 4)
