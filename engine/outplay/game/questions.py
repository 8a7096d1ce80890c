"""Only `perform` may change a game. A question, such as `moves()`, may fill a cache and no more."""

from __future__ import annotations

import functools
import random
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from outplay.errors import GameError
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.dependencies import dependencies
from outplay.game.moves import in_order, same_moves
from outplay.game.states import child_of, clone, differences, exact_position, position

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
                ask(asked := clone(trial))  # a second time, as a search may
                if play_alike(game, asked, COMPARED_PLIES):
                    break
                raise ChangedByAsking(
                    f"{method}() changes self.{name}; only perform() may change the state"
                )
        return answer


def may_cache(game: Game) -> bool:
    """Whether a question may leave something in the state, as reading a `defaultdict` does."""
    around = dependencies(game, ("moves", "turn", "value"))
    reached = (one.value for one in around.reached.values())
    return bool(around.writes.names) or any(
        one is defaultdict or isinstance(one, functools.cached_property) for one in reached
    )


def after_asking(game: Game) -> Game:
    """A copy with its caches filled, and so the same whether or not the game has been asked."""
    if contract.listed(asked := clone(game)):
        contract.mover(asked)
    asked.value()
    return asked


def play_alike(game: Game, other: Game, plies: int, seed: int = 0) -> bool:
    """Whether two games give the same answers along a seeded line."""
    luck = random.Random(seed)
    for _ in range(plies):
        if repr(exact_position(game)) == repr(exact_position(other)):
            break
        moves = in_order(contract.listed(clone(game)))
        try:
            alike = same_moves(moves, contract.listed(clone(other)))
            if not alike or _says(game) != _says(other):
                return False
            if not moves:
                break
            move = luck.choice(moves)
            other = child_of(other, move)
        except Exception:
            return False
        game = child_of(game, move)
    return True


def _says(game: Game) -> object:
    """A search may ask whose turn it is first, but it asks for the moves before any value."""
    mover = contract.mover(game := clone(game))
    contract.listed(game)
    return mover, contract.quiet(game), contract.checked_values(game)
