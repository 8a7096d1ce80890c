"""Arithmetic on a network's rows, each of HIDDEN float32s, which machine code does in vectors."""

from __future__ import annotations

from collections.abc import MutableSequence
from typing import TypeAlias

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

    def fire(self, sums: Words, at: int, weights: Words, row: int) -> float:
        """The product of the weights with those of the sums that are positive."""
        raise NotImplementedError

    def changes(self, one: Words, at: int, other: Words, start: int) -> int:
        """A bit for each of the next COMPARED words that differs."""
        raise NotImplementedError

    # Only machine code has the rest, as only it learns.

    def gather_rows(self, to: Words, source: Words, rows: HalfWords, first: int, end: int) -> None:
        """Adds the listed rows to the first row of `to`."""
        raise NotImplementedError

    def scatter_row(self, slopes: Words, row: Words, rows: HalfWords, first: int, end: int) -> None:
        """Adds a row to the gradient of each listed one."""
        raise NotImplementedError

    def add_gated(
        self, to: Words, at: int, source: Words, row: int, factor: float, gate: Words
    ) -> None:
        """Adds only where the first row of the gate is positive."""
        raise NotImplementedError

    def descend_row(
        self, weights: Words, row: int, slopes: Words, rate: float, kept: float
    ) -> None:
        """Takes one step of Kingma and Ba's Adam. For each row of weights, `slopes` has three: the
        gradient, which is then cleared, and the running means of it and of its square. The weights
        are first multiplied by `kept`."""
        raise NotImplementedError
