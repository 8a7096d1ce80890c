"""The order of a node's moves, where the game says what each promises before it is played.

A *quiet* move promises nothing either way. Among those, the two *killers* come first, which last
cut off a node at the same ply. The rest go by their history, and by their continuation histories.
"""

from __future__ import annotations

from outplay.searches.move_ordering import (
    EFFECTS,
    HISTORY_LIMIT,
    PRIORITY_SHIFT,
    history_index,
    move_of,
    promised,
    rank,
)
from outplay.searches.pvs.state import NO_TT_MOVE, PvsState
from outplay.searches.rule_calls import Slot

KILLER = 2  # the first one's priority. A promise counts twice as many.


def score_moves(s: PvsState, node: Slot, first: int, count: int, ply: int, tt_move: int) -> None:
    """Queues all the moves but the table's, and makes none."""
    queued = first
    for move in range(count):
        if move != tt_move:
            child = s.slot(first + move)
            priority, history = 2 * KILLER * promised(s, node, child), 0
            if priority <= 0:
                code = history_index(s, node, child)
                history = history_score(s, ply, code) >> 2
                if priority == 0:
                    priority = KILLER * int(code == s.killers[2 * ply])
                    priority += int(code == s.killers[2 * ply + 1])
            s.queue[queued] = rank(s, priority, history, move, NO_TT_MOVE)
            queued += 1


def priority_in(ranked: int) -> int:
    return ranked + (1 << PRIORITY_SHIFT - 1) >> PRIORITY_SHIFT


def continuation_index(s: PvsState, ply: int, back: int, code: int) -> int:
    """The place of a move's history as the follower of one that was made `back` plies earlier."""
    return (s.played[ply + 2 - back] * 0x2F6B + back * 0x1357 ^ code * 5) & EFFECTS - 1


def history_score(s: PvsState, ply: int, code: int) -> int:
    return (
        s.history[code]
        + s.effect_history[continuation_index(s, ply, 1, code)]
        + s.effect_history[continuation_index(s, ply, 2, code)]
    )


def update_histories(
    s: PvsState, node: Slot, first: int, count: int, tried: int, ply: int, depth: int
) -> None:
    """The last move that was tried has cut the node off, and the quiet ones before it have not.
    They all stand at the far end of the node's queue."""
    bonus = min(400 * depth - 200, HISTORY_LIMIT // 8)
    for turn in range(tried):
        child = s.slot(first + move_of(s.queue[first + count - tried + turn]))
        if promised(s, node, child) > 0:
            if turn == 0:
                return
            continue
        code, change = history_index(s, node, child), -bonus if turn else bonus
        s.history[code] = with_gravity(s.history[code], change)
        for back in range(1, 3):
            at = continuation_index(s, ply, back, code)
            s.effect_history[at] = with_gravity(s.effect_history[at], change)
        if turn == 0 and code != s.killers[2 * ply]:
            s.killers[2 * ply + 1], s.killers[2 * ply] = s.killers[2 * ply], code


def with_gravity(record: int, change: int) -> int:
    """It stays within the limit."""
    return record + change - record * abs(change) // HISTORY_LIMIT


def reduction(s: PvsState, ply: int, depth: int, tried: int, ranked: int, is_pv: bool) -> int:
    """The plies by which a late move is first searched less deeply."""
    priority = priority_in(ranked)
    if priority > KILLER + 1:
        return 0
    eighths = quarter_log(s, depth + 1) * quarter_log(s, tried + 1) // 9
    eighths -= 8 * int(priority > 0) + 8 * int(is_pv) + 6 * int(is_improving(s, ply)) - 3
    eighths -= history_score(s, ply, s.played[ply + 2]) // (HISTORY_LIMIT // 8)
    return max(eighths >> 3, 0)


def quarter_log(s: PvsState, number: int) -> int:
    """About four times the logarithm to base 2."""
    whole = s.bit_length(number) - 1
    return 4 * whole + (number << 2 >> whole & 3)


def is_improving(s: PvsState, ply: int) -> bool:
    return ply < 2 or s.estimates[ply] > s.estimates[ply - 2]


def late_move_count(s: PvsState, ply: int, depth: int, alpha: int) -> int:
    """The number of moves after which the quiet ones are given up. If the estimate would do, and
    yet the first moves fail, there is a threat, and any of the others may be the one to meet it."""
    return (4 + depth * depth) * (1 if s.estimates[ply] <= alpha else 4)
