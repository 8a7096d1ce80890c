"""What several adapters need."""

from __future__ import annotations

import functools

from outplay.api.engine import Engine
from outplay.errors import ArgumentError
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
