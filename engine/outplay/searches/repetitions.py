"""Repetitions, and how they are kept from spoiling the table.

A draw by repetition belongs to the line, not to the position. A score that leans on a position
above its node is therefore never stored as a fact.

The rules draw a position at its third occurrence. Between opposed players a line is cut at its
first return: a quickest win passes no position twice, so the result is the same. A position that
has occurred twice, the root included, is a draw on every line, like a finished game. In max-n a
player may well choose otherwise the second time, so every occurrence is counted.
"""

from __future__ import annotations

from outplay.game.scores import MAX_PLY
from outplay.searches.rule_calls import Slot
from outplay.searches.worker import ALL_MOVES, NO_LIMIT, PLIES, Words, Worker, lent, sized

NO_PLY = MAX_PLY + 1
CHAINS = 512
ONCE = 2  # flipped in the check of a position that has occurred only once


class Repetitions(Worker):
    leans_on: int  # the shallowest ply that the current subtree has repeated
    line: Words = sized(lambda s: 2 * PLIES)  # per ply: the position's identity
    # Plies with like keys are chained, each as 1 + its number. The line's length ends `latest`.
    latest: Words = sized(lambda s: CHAINS + 1)
    before: Words = sized(lambda s: PLIES)
    repeated: Words = sized(lambda s: PLIES)  # per ply: whether a line below has come back to it
    past: Words = lent()  # a hash set of the checks of the positions before the root
    past_mask: int
    past_salt: int  # differs from one past to another


def is_repetition(s: Repetitions, node: Slot, ply: int) -> bool:
    """Whether the line that leads to the node, or the past, makes it a draw. It is added."""
    key, check = s.identity(rewound(s, node))
    top = s.latest[CHAINS]
    while top > ply:  # these belong to a line that has been left
        top -= 1
        s.latest[s.line[2 * top + 1] & CHAINS - 1] = s.before[top]
    earlier = s.before[ply] = s.latest[key & CHAINS - 1]
    s.latest[key & CHAINS - 1] = s.latest[CHAINS] = ply + 1
    s.line[2 * ply], s.line[2 * ply + 1], s.repeated[ply] = check, key, 0
    is_last_return = s.is_opposed or is_past(s, check ^ ONCE)
    while earlier:
        is_same = s.line[2 * earlier - 2] == check and s.line[2 * earlier - 1] == key
        if is_same and (earlier > 1 or not may_return_to_root(s)):
            s.leans_on = min(s.leans_on, earlier - 1)
            s.repeated[earlier - 1] = 1
            if is_last_return:
                return True
            is_last_return = True
        earlier = s.before[earlier - 1]
    return ply > 0 and is_past(s, check)


def is_past(s: Repetitions, check: int) -> bool:
    return s.has_past and s.past[place_in_past(s.past, s.past_mask, check)] != 0


def may_return_to_root(s: Repetitions) -> bool:
    """Where one move of the root is scored, its player may come back and try another."""
    return s.only != ALL_MOVES and s.is_opposed


def place_in_past(past: Words, mask: int, check: int) -> int:
    """Where a position is, or would be put."""
    at = check >> 8 & mask
    while past[at] and past[at] != check | 1:
        at = at + 1 & mask
    return at


def identify_root(s: Worker) -> None:
    """A task, by which the runtime learns the checks of the past."""
    s.score = s.identity(rewound(s, s.slot(0)))[1]


def open_subtree(s: Repetitions) -> int:
    """Starts to watch what a node leans on. Returns what `close_subtree` must be given."""
    if not s.repeats:
        return NO_PLY
    outer = s.leans_on
    s.leans_on = NO_PLY
    return outer


def close_subtree(s: Repetitions, outer: int, ply: int) -> bool:
    """Whether the node's score depends on a position above this ply."""
    if not s.repeats:
        return False
    leans = s.leans_on < ply
    s.leans_on = min(s.leans_on, outer)
    return leans


# Clocks: counters that are no part of a position, such as chess's for its fifty-move rule.
#
# Positions that differ only in their clocks repeat each other. They also share the table, wherever
# a search can tell that no line that matters is long enough for a clock to draw it.


TIMELESS_SALT = (
    0x2C1B3C6D94D049BB  # or clocks that stand at 0 would pass for clocks that are ignored
)


def rewound(s: Worker, node: Slot) -> Slot:
    """The position with its clocks reset, in a slot that the next such call overwrites."""
    if not s.has_reset:
        return node
    spare = s.slot(-1 if s.interpreted else s.capacity - 1)
    s.reset(spare, node)
    return spare


def time_left(s: Worker, node: Slot) -> int:
    """A line of fewer plies is not drawn by a clock."""
    return s.to_draw(node) if s.has_to_draw else NO_LIMIT


def key_within(s: Worker, node: Slot, plies: int) -> tuple[int, int]:
    """The node's key and check, for a search whose lines are at most so long."""
    if s.has_reset and plies < time_left(s, node):
        key, check = s.fingerprint(rewound(s, node))
        return key, check ^ TIMELESS_SALT
    return s.fingerprint(node)
