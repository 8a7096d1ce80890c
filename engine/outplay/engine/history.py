"""The positions before the root, which a line could come back to."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from time import perf_counter
from typing import Any

from outplay.game import contract
from outplay.game.base import DRAWING_OCCURRENCES

ALWAYS_READ = 8  # the latest positions, however little time there is


class Occurrences:
    def __init__(self, positions: Iterable[Any] = ()) -> None:
        self.seen: set[Any] = set()
        self.drawing: set[Any] = set()  # one more occurrence of these would be a draw
        self.forms: dict[Any, list[Any]] = {}  # of each identity, as it has occurred
        for position in positions:
            self.add(position, position)

    def add(self, form: Any, identity: Any) -> None:
        """A search may know one position in several forms, as with 0 at first and 0.0 later."""
        (forms := self.forms.setdefault(identity, [])).append(form)
        self.seen.add(form)
        if len(forms) + 1 >= DRAWING_OCCURRENCES:
            self.drawing.update(forms[-DRAWING_OCCURRENCES:])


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

    def occurrences(
        self, reader: object, read: Callable[[Any], tuple[int, Any] | None]
    ) -> Occurrences:
        """`read` gives a check and an identity, unless the root's program could not get there."""
        kept = self.positions.read if isinstance(self.positions, GameSoFar) else {}
        known, found = kept.pop(reader, (0, Occurrences()))
        due = perf_counter() + self._seconds
        for count, position in enumerate(reversed(self.positions[known:])):
            if count >= ALWAYS_READ and perf_counter() > due:
                self.is_whole = False
                return found
            if pair := read(position):
                found.add(*pair)
        kept[reader] = len(self.positions), found
        return found
