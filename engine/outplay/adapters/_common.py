"""What several adapters need."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from outplay.api.engine import Engine
from outplay.errors import ArgumentError
from outplay.games import ConnectFour
from outplay.model import arguments


@functools.cache
def shared_engine() -> Engine:
    """For adapters that are plain functions, so that each move builds on the last one's table."""
    return Engine()


def checked_time(time: object) -> float:
    seconds = arguments.amount("time", time, "seconds")
    if not seconds:
        raise ArgumentError(f"time must be a positive, finite number of seconds, not {time!r}")
    return seconds


def connect_position(rows: Sequence[Sequence[int]], mover: int, connect: int) -> ConnectFour:
    """The position in which the player marked `mover` (1 or 2) is to move, whoever began."""
    cells = [cell for row in rows for cell in row]
    first = mover if cells.count(1) == cells.count(2) else 3 - mover
    swap = {1: 2, 2: 1} if first == 2 else {}
    return ConnectFour.from_rows([[swap.get(cell, cell) for cell in row] for row in rows], connect)
