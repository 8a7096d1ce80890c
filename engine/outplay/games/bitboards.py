"""Sets of cells as ints, and the lines in them. `step` is the shift from one cell to the next."""

from __future__ import annotations

from collections.abc import Iterator


def indices(cells: int) -> Iterator[int]:
    while cells:
        yield (cells & -cells).bit_length() - 1
        cells &= cells - 1


def line_starts(stones: int, step: int, length: int) -> int:
    """The lowest cell of every line of stones."""
    half = stones
    for _ in range((length - 1) // 2):
        half &= half >> step
    return half & half >> step * (length // 2)


def line_cells(starts: int, step: int, length: int) -> int:
    """Every cell of the lines that start at these."""
    for _ in range((length - 1) // 2):
        starts |= starts << step
    return starts | starts << step * (length // 2)


def occupied_lines(stones: int, step: int, length: int) -> tuple[int, int]:
    """The lowest cell of every line that has a stone, and of every line that has two."""
    once, twice = stones, 0
    for distance in range(1, length):
        twice |= once & stones >> step * distance
        once |= stones >> step * distance
    return once, twice


def completions(stones: int, step: int, length: int) -> int:
    """The cells, on the board or off it, at which one more stone would make a line."""
    before = [-1]  # before[n]: the cells that have n stones just before them
    for _ in range(length - 1):
        before.append((before[-1] & stones) << step)
    found, after = before[length - 1], -1
    for count in range(1, length):
        after = (after & stones) >> step
        found |= before[length - 1 - count] & after
    return found
