"""Only `perform` may change a game. A question, such as `moves()`, may fill a cache and no more."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable
from typing import Any

from outplay.errors import GameError
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.moves import in_order, same_moves
from outplay.game.states import child_of, clone, differences, position

COMPARED_CHANGES, COMPARED_PLIES = 8, 4  # of each kind that a question makes, and after each


class ChangedByAsking(GameError):
    """A question has changed how the game goes on."""


class Questions:
    def __init__(self) -> None:
        self._changes = Counter[tuple[str, str]]()  # by a question, to an attribute
        self._last: tuple[Any, Any] = None, None

    def position_of(self, game: Game) -> Any:
        """The game must not change between one call and the next."""
        if self._last[0] is not game:
            self._last = game, position(game)
        return self._last[1]

    def ask(self, game: Game, method: str, ask: Callable[[Any], Any]) -> Any:
        """The answer of a copy."""
        answer = ask(trial := clone(game))
        for name in differences(game, trial) if position(trial) != self.position_of(game) else ():
            self._changes[method, name] += 1
            count = self._changes[method, name]
            if count <= COMPARED_CHANGES or not count % 16:
                if _plays_alike(game, trial, ask):
                    break
                raise ChangedByAsking(
                    f"{method}() changes self.{name}; only perform() may change the state"
                )
        return answer


def _plays_alike(game: Game, asked: Game, ask: Any) -> bool:
    """Whether a question has only filled a cache, as far as some moves from here show.

    The game that was asked, twice, and the one that was not must give the same answers.
    """
    luck, game, asked = random.Random(0), clone(game), clone(asked)
    ask(asked)
    for _ in range(COMPARED_PLIES):
        if not differences(game, asked):
            break
        moves = in_order(contract.listed(clone(game)))
        try:
            alike = same_moves(moves, contract.listed(clone(asked)))
            if not alike or _says(game) != _says(asked):
                return False
            if not moves:
                break
            move = luck.choice(moves)
            asked = child_of(asked, move)
        except Exception:
            return False
        game = child_of(game, move)
    return True


def _says(game: Game) -> object:
    """A search may ask whose turn it is first, but it asks for the moves before any value."""
    mover = contract.mover(game := clone(game))
    contract.listed(game)
    return mover, contract.quiet(game), contract.checked_values(game)
