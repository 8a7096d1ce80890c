"""Clocks: counters that are no part of a position, such as chess's for its fifty-move rule.

Positions that differ only in their clocks repeat each other. They also share the table, wherever a
search can tell that no line that matters is long enough for a clock to draw it.
"""

from __future__ import annotations

from outplay.kernel.questions import Slot
from outplay.kernel.worker import NO_LIMIT, Worker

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
