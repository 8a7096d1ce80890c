"""The positions before the root, which a line could come back to."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from time import perf_counter
from typing import Any

from outplay.compiler.catalog import Entry, packed_for
from outplay.model.states import recast

ALWAYS_READ = 8  # the latest positions, however little time there is


class Past:
    """They are read from the latest back, for at most so many seconds."""

    def __init__(self, positions: Sequence[Any], seconds: float = math.inf) -> None:
        self.positions, self._seconds = positions, seconds
        self.is_whole = True
        self.registers: dict[str, Any] = {}  # the first runner works them out

    def read(
        self, kind: type, entry: Entry | None, parameters: dict[int, bytes]
    ) -> Iterator[tuple[Any, bytes]]:
        """Those that the root's program could reach, in its class and with their packed states."""
        due = perf_counter() + self._seconds
        for count, position in enumerate(reversed(self.positions)):
            if count >= ALWAYS_READ and perf_counter() > due:
                self.is_whole = False
                return
            game = recast(position, kind)
            if not entry:
                yield game, b""
            elif (packed := packed_for(entry, game)) and packed[1] == parameters:
                yield game, packed[0]
