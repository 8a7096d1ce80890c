"""The positions before the root, which a line could come back to."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from time import perf_counter
from typing import Any

from outplay.game import contract
from outplay.game.base import DRAWING_OCCURRENCES

ALWAYS_READ = 8  # the latest positions, however little time there is


class Occurrences:
    def __init__(self, positions: Iterable[Any] = ()) -> None:
        self.counts = Counter[Any]()
        self.drawing: set[Any] = set()  # one more occurrence of these would be a draw
        self.add(positions)

    def add(self, positions: Iterable[Any]) -> None:
        for position in positions:
            self.counts[position] += 1
            if self.counts[position] + 1 >= DRAWING_OCCURRENCES:
                self.drawing.add(position)


def drawn_on_return(game: Any, history: Iterable[Any]) -> set[object]:
    """The identities of the positions that the rules would draw if play came to them again."""
    return Occurrences(map(contract.identity, [*history, game])).drawing


class GameSoFar(list[Any]):
    """A history that only grows, and whose positions nothing changes. Each is read only once."""

    def __init__(self) -> None:
        self.read: dict[object, tuple[int, Occurrences]] = {}  # by who reads: how many, and what


class History:
    """One call's. It is read from the latest position back, for at most so many seconds."""

    def __init__(self, positions: Sequence[Any], seconds: float = math.inf) -> None:
        self.positions, self._seconds = positions, seconds
        self.is_whole = True
        self.registers: dict[str, Any] = {}  # the first runner works them out
        self.root_salt = 0  # and this, for a search of all the root's moves

    def occurrences(self, reader: object, check_of: Callable[[Any], int | None]) -> Occurrences:
        """By their checks. A position has none if the root's program could not reach it."""
        kept = self.positions.read if isinstance(self.positions, GameSoFar) else {}
        known, found = kept.pop(reader, (0, Occurrences()))
        due = perf_counter() + self._seconds
        for count, position in enumerate(reversed(self.positions[known:])):
            if count >= ALWAYS_READ and perf_counter() > due:
                self.is_whole = False
                return found
            if (check := check_of(position)) is not None:
                found.add([check])
        kept[reader] = len(self.positions), found
        return found
