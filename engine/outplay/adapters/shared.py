"""What several adapters need."""

from __future__ import annotations

import functools

from outplay.errors import ArgumentError
from outplay.game import arguments
from outplay.play.player import Player


@functools.cache
def shared_player() -> Player:
    """For adapters that are plain functions, so that each move builds on the last one's table."""
    return Player()


def checked_time(time: object) -> float:
    seconds = arguments.amount("time", time, "seconds")
    if not seconds:
        raise ArgumentError(f"time must be a positive, finite number of seconds, not {time!r}")
    return seconds
