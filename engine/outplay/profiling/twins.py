"""A seeded trial that looks for twins: positions which play alike, but which the table keeps apart.

Counts can show that the table answers little, but not whether it could have answered more.
"""

from __future__ import annotations

import contextlib
import random
from collections.abc import Callable, Iterator
from time import thread_time
from typing import Any

from outplay.game import contract
from outplay.game.base import Game
from outplay.game.states import child_of, differences

SECONDS = 1.0  # for a trial. One that runs out has found nothing.
SWAPS, FARTHEST_SWAP = 60, 4  # lines in which two moves change places; the plies between those
ENOUGH_TWINS, PLAYOUTS = 3, 3  # the latter for each pair
MOST_PLIES = 100  # of a playout


def keeping_apart(game: Game, key: Callable[[Game], object]) -> list[str] | None:
    """The attributes that differ wherever two orders of the same moves give twins. None if no
    orders do, or if any two positions share a `key`."""
    with contextlib.suppress(Exception):  # a fault in the rules is a search's to report
        trial, pairs = _Trial(), []
        for one, other in trial.transposed(game):
            if key(one) == key(other):
                return None
            pairs.append((one, other))
        found = []
        for one, other in pairs:
            if all(trial.play_alike(one, other) for _ in range(PLAYOUTS)):
                found.append(set(differences(one, other)))
            if len(found) == ENOUGH_TWINS:
                return sorted(set.intersection(*found))
    return None


class _Trial:
    def __init__(self) -> None:
        self._rng, self._due = random.Random(0), thread_time() + SECONDS

    def _moves(self, game: Game) -> list[Any]:
        if thread_time() > self._due:
            raise TimeoutError
        return contract.listed(game)

    def transposed(self, game: Game) -> Iterator[tuple[Game, Game]]:
        """Both lines end with the same move, as a note of only the last move does little harm."""
        for _ in range(SWAPS):
            first = self._rng.randrange(FARTHEST_SWAP)
            second = first + 1 + self._rng.randrange(FARTHEST_SWAP)
            one, line = game, list[Any]()
            while len(line) < second + 2 and (moves := self._moves(one)):
                line.append(self._rng.choice(moves))
                one = child_of(one, line[-1])
            if len(line) == second + 2 and line[first] != line[second]:
                line[first], line[second] = line[second], line[first]
                if (other := self._after(game, line)) is not None:
                    yield one, other

    def _after(self, game: Game, line: list[Any]) -> Game | None:
        for move in line:
            if move not in self._moves(game):
                return None
            game = child_of(game, move)
        return game

    def play_alike(self, one: Game, other: Game) -> bool:
        """Whether both offer the same moves all through one playout, and end with equal values."""
        for _ in range(MOST_PLIES):
            moves, others = self._moves(one), self._moves(other)
            if moves != others or (moves and contract.mover(one) != contract.mover(other)):
                return False
            if not moves:
                break
            place = self._rng.randrange(len(moves))
            one, other = child_of(one, moves[place]), child_of(other, others[place])
        return contract.checked_values(one) == contract.checked_values(other)
