"""How a result that an earlier release pickled knows its rules."""

from __future__ import annotations

import contextlib
import random
from typing import Any, NamedTuple

from outplay.model import contract
from outplay.model.codecs.base import digest
from outplay.model.moves import in_order
from outplay.model.states import clone
from outplay.model.surroundings import surroundings

GAMES, PLIES = 8, 100


class Conduct(NamedTuple):
    """A position, and a digest of how some seeded games went from there."""

    game: Any
    digest: str

    def holds(self) -> bool:
        with surroundings(self.game).playing():
            return _played(self.game) == self.digest


def _played(start: Any) -> str:
    chance = random.Random(0)
    seen: list[object] = [getattr(start, name) for name in contract.SETTINGS]
    for _ in range(GAMES):
        with contextlib.suppress(Exception):  # a search reports it, if it ever gets there
            game = clone(start)
            for _ in range(PLIES):
                if not (moves := in_order(contract.listed(game))):
                    seen.append(contract.checked_values(game))
                    break
                seen.append((contract.mover(game), len(moves)))
                game.perform(moves[int(chance.random() * len(moves))])
    return digest(seen)
