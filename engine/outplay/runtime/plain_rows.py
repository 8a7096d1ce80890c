"""`kernel.rows`, for a search that runs as Python."""

from __future__ import annotations

from typing import Any

from outplay.kernel.rows import COMPARED, HIDDEN


class PlainRows:
    def copy_row(self, to: Any, at: int, source: Any, row: int) -> None:
        _row(to, at)[:] = _row(source, row)

    def add_row(self, to: Any, at: int, source: Any, row: int, factor: float) -> None:
        _row(to, at)[:] += factor * _row(source, row)

    def fire(self, sums: Any, at: int, weights: Any, row: int) -> float:
        return float(_row(sums, at).clip(0) @ _row(weights, row))

    def changes(self, one: Any, at: int, other: Any, start: int) -> int:
        return sum((one[at + n] != other[start + n]) << n for n in range(COMPARED))


def _row(words: Any, number: int) -> Any:
    import numpy

    return numpy.frombuffer(words, numpy.float32, HIDDEN, 4 * HIDDEN * number)
