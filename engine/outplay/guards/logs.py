"""Finding a record of the moves in a game's state, which tells every line from every other."""

from __future__ import annotations

import contextlib
import random
from collections import deque
from collections.abc import Iterator

from outplay.model.game import Game
from outplay.model.states import SHARED, attributes, clone

PLIES, DEEPEST = 8, 3


def logs_in(game: Game) -> str:
    """Names the lists that grow at each of a few seeded moves, if there are any."""
    trial, luck = clone(game), random.Random(0)
    growing = dict(_lengths(trial, "self", DEEPEST))
    with contextlib.suppress(Exception):  # the end, or a fault that is a search's to report
        for _ in range(PLIES):
            trial.perform(luck.choice([*trial.moves()]))
            now = _lengths(trial, "self", DEEPEST)
            growing = {path: length for path, length in now if length > growing.get(path, length)}
        return " and ".join(growing)
    return ""


def _lengths(holder: object, path: str, depth: int) -> Iterator[tuple[str, int]]:
    for name, value in attributes(holder).items():
        if isinstance(value, list | tuple | deque):
            yield f"{path}.{name}", len(value)
        elif depth and not isinstance(value, SHARED):
            yield from _lengths(value, f"{path}.{name}", depth - 1)
