"""The primitives that machine code does in vectors."""

from __future__ import annotations

from collections.abc import MutableSequence
from typing import TypeAlias

from outplay.searches.rule_calls import RULE_CALLS, Slot

# Putting one rule call to several children at once, each in a lane of a vector.
#
# The compiler offers this for the rule calls whose code has no loop and a small state. A set of
# lanes is an int with a bit for each. Answers are kept in rows, until the next children are made.


LANES = 4  # eight measured no faster, as most nodes have few moves worth trying
ROWS = 4
NUMBERS = {name: number for number, name in enumerate(RULE_CALLS)}
ASKED = "turn", "bounds", "priority"
TURN, BOUNDS, PRIORITY = (NUMBERS[name] for name in ASKED)


class LanePrimitives:
    """Only machine code has these."""

    def perform_each(self, node: Slot, first: Slot, live: int) -> None:
        """Makes the node's children by the moves in the slots from `first` on."""
        raise NotImplementedError

    def ask_each(self, rule_call: int, live: int, ply: int, row: int) -> None:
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


# Arithmetic on a network's rows, each of HIDDEN float32s, which machine code does in vectors.


Words: TypeAlias = MutableSequence[int]
HalfWords: TypeAlias = MutableSequence[int]

HIDDEN = 256
ROW_WORDS = HIDDEN // 2
COMPARED = 16  # words


class RowPrimitives:
    """Each row is given by an array and its number there."""

    def copy_row(self, to: Words, at: int, source: Words, row: int) -> None:
        raise NotImplementedError

    def add_row(self, to: Words, at: int, source: Words, row: int, factor: float) -> None:
        raise NotImplementedError

    def relu_dot(self, sums: Words, at: int, weights: Words, row: int) -> float:
        """The product of the weights with those of the sums that are positive."""
        raise NotImplementedError

    def changes(self, one: Words, at: int, other: Words, start: int) -> int:
        """A bit for each of the next COMPARED words that differs."""
        raise NotImplementedError

    # Only machine code has the rest, as only it learns.

    def gather_rows(self, to: Words, source: Words, rows: HalfWords, first: int, end: int) -> None:
        """Adds the listed rows to the first row of `to`."""
        raise NotImplementedError

    def scatter_row(
        self, gradients: Words, row: Words, rows: HalfWords, first: int, end: int
    ) -> None:
        """Adds a row to the gradient of each listed one."""
        raise NotImplementedError

    def add_gated(
        self, to: Words, at: int, source: Words, row: int, factor: float, gate: Words
    ) -> None:
        """Adds only where the first row of the gate is positive."""
        raise NotImplementedError

    def adam_row(
        self, weights: Words, row: int, gradients: Words, rate: float, kept: float
    ) -> None:
        """Takes one step of Adam (Kingma and Ba, 2015). For each row of weights, `gradients` has
        three: the gradient, which is then cleared, and the running means of it and of its square.
        The weights are first multiplied by `kept`."""
        raise NotImplementedError


# The same for the solver's own network, whose rows are short and all lie in one array. Its inputs
# are bits, and those of one word have the 64 rows from `first` on.


SHORT = 32
SHORT_WORDS = SHORT // 2


class ShortRowPrimitives:
    """Only machine code has these."""

    def copy_short_row(self, weights: Words, to: int, source: int) -> None:
        raise NotImplementedError

    def follow_inputs(
        self, weights: Words, sums: int, first: int, changed: int, inputs: int
    ) -> None:
        """Adds the row of each changed input that is now set, and takes away the others'."""
        raise NotImplementedError

    def short_output(self, weights: Words, sums: int, outputs: int) -> float:
        """The product of the output's weights with those of the sums that are positive."""
        raise NotImplementedError

    def descend_short(
        self, weights: Words, sums: int, outputs: int, slopes: int, step: float, rows: float
    ) -> None:
        """Takes a step of gradient descent in the output's weights. It leaves the step for an
        input's row in `slopes`, and moves the sums as they will be once so many rows take it."""
        raise NotImplementedError

    def adjust_inputs(self, weights: Words, slopes: int, first: int, inputs: int) -> None:
        """Adds the slopes to the row of each input that is set."""
        raise NotImplementedError
