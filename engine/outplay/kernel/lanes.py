"""Putting one question to several children at once, each in a lane of a vector.

The compiler offers this for the questions whose code has no loop and a small state. A set of lanes
is an int with a bit for each. Answers are kept in rows, until the next children are made.
"""

from __future__ import annotations

from outplay.kernel.questions import QUESTIONS, Slot

LANES = 4  # eight measured no faster, as most nodes have few moves worth trying
ROWS = 4
NUMBERS = {name: number for number, name in enumerate(QUESTIONS)}
ASKED = "turn", "bounds", "priority"
TURN, BOUNDS, PRIORITY = (NUMBERS[name] for name in ASKED)


class LanePrimitives:
    """Only machine code has these."""

    def perform_each(self, node: Slot, first: Slot, live: int) -> None:
        """Makes the node's children by the moves in the slots from `first` on."""
        raise NotImplementedError

    def ask_each(self, question: int, live: int, ply: int, row: int) -> None:
        """Leaves the answers in a row. An answer of two numbers takes the next row too."""
        raise NotImplementedError

    def adopt(self, child: Slot, lane: int) -> None:
        """Gives a slot the state that is in a lane."""
        raise NotImplementedError

    def in_lane(self, row: int, lane: int) -> int:
        raise NotImplementedError

    def above(self, row: int, number: int) -> int:
        """The lanes that hold more than the number, whether they are live or not."""
        raise NotImplementedError

    def largest(self, row: int, live: int, sign: int) -> int:
        """The most that `sign` times any of these lanes is, or -INFINITY."""
        raise NotImplementedError

    def first_lane(self, live: int) -> int:
        raise NotImplementedError


def lanes_for(count: int) -> int:
    return (1 << min(count, LANES)) - 1
