"""Positions from a NumPy array of boards."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy

from outplay.errors import NotationError

T = TypeVar("T")


def cells_of(boards: Any) -> Any:
    """The cells hold 0, 1 for the first player, and 2 for the second, who may be given as -1."""
    try:
        cells = numpy.asarray(boards)
    except ValueError:
        raise NotationError("the boards must all have the same rows and columns") from None
    if cells.ndim != 3 or cells.dtype.kind not in "iuf":
        raise NotationError(
            "boards must be numbers in the shape (boards, rows, columns), "
            f"not {cells.dtype} in the shape {cells.shape}"
        )
    second = 2 if (cells == 2).any() else -1
    for board, row, column in numpy.argwhere((cells != 0) & (cells != 1) & (cells != second))[:1]:
        stray = cells[board, row, column]
        raise NotationError(f"boards[{board}]: a cell holds 0, 1 or {second}, not {stray}")
    return (cells == 1) + (cells == second) * numpy.uint8(2)


def players_of(players: Any, count: int) -> list[int]:
    given = numpy.asarray(players, object)
    if given.shape not in ((), (count,)) or not numpy.isin(given, (0, 1)).all():
        raise NotationError(
            f"players must be 0 or 1, or one of those for each of the {count:,} boards"
        )
    return [*map(int, numpy.broadcast_to(given, count))]


def with_spare(cells: Any) -> Any:
    """An empty cell ends each line."""
    return numpy.pad(cells, ((0, 0), (0, 0), (0, 1)))


def positions(make: Callable[..., T], cells: Any, *more: list[int]) -> list[T]:
    """`make` is given each player's cells as bits, the first cell lowest, and an item of `more`."""
    flat, found = cells.reshape(len(cells), cells.shape[1] * cells.shape[2]), list[T]()
    sides = (numpy.packbits(flat == mark, 1, "little").tolist() for mark in (1, 2))
    try:
        for first, second, *rest in zip(*sides, *more, strict=True):
            found.append(
                make(int.from_bytes(first, "little"), int.from_bytes(second, "little"), *rest)
            )
    except NotationError as error:
        raise NotationError(f"boards[{len(found)}]: {error}") from None
    return found
