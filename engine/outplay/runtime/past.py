"""The positions before the root, which a line could come back to."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from time import perf_counter
from typing import Any, TypeVar

from outplay.compiler.catalog import Entry, packed_for
from outplay.model import contract
from outplay.model.game import DRAWING_OCCURRENCES
from outplay.model.states import recast

T = TypeVar("T")

ALWAYS_READ = 8  # the latest positions, however little time there is


def one_short_of_a_draw(occurrences: Iterable[T]) -> set[T]:
    return {one for one, count in Counter(occurrences).items() if count + 1 >= DRAWING_OCCURRENCES}


def drawn_on_return(game: Any, history: Iterable[Any]) -> set[object]:
    """The identities of the positions that the rules would draw if play came to them again."""
    return one_short_of_a_draw(map(contract.identity, [*history, game]))


class Past:
    """They are read from the latest back, for at most so many seconds."""

    def __init__(self, positions: Sequence[Any], seconds: float = math.inf) -> None:
        self.positions, self._seconds = positions, seconds
        self.is_whole = True
        self.registers: dict[str, Any] = {}  # the first runner works them out
        self.root_salt = 0  # and this, for a search of all the root's moves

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
