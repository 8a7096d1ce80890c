"""Checks on what callers pass in."""

from __future__ import annotations

import math
import numbers
import reprlib
from collections.abc import Iterable
from operator import index
from typing import Any

from outplay.errors import ArgumentError, GameError
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.members import is_hidden
from outplay.game.scores import MAX_VALUE

MOST_PLAYERS, MOST_THREADS = 64, 256
_METHODS = frozenset({"turn", "moves", "perform", "value", "quiet"})


def count(name: str, value: Any, least: int) -> int | None:
    if value is None:
        return None
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # such as nodes=1e6
    if isinstance(value, bool) or not hasattr(value, "__index__") or index(value) < least:
        raise ArgumentError(f"{name} must be a whole number, at least {least}, not {value!r}")
    return index(value)


def needed(name: str, value: Any, least: int) -> int:
    """A count that cannot be None."""
    if (found := count(name, value, least)) is None:
        raise ArgumentError(f"{name} must be a whole number, at least {least}, not None")
    return found


def threads(value: Any) -> int:
    found = count("threads", value, least=1)
    if found is None or found > MOST_THREADS:
        raise ArgumentError(f"threads must be from 1 to {MOST_THREADS}, not {value!r}")
    return found


def amount(name: str, value: Any, unit: str) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not float(value) >= 0:
        raise ArgumentError(f"{name} must be a number of {unit}, not {value!r}")
    return None if math.isinf(value) else float(value)


def function(name: str, value: Any) -> None:
    if value is not None and not callable(value):
        raise ArgumentError(f"{name} must be a function, not {value!r}")


def history(game: Game, given: Any) -> list[Game]:
    """The positions before this one, or none if coming back to them would mean nothing."""
    if given is None:
        return []
    wanted = f"history must list the {type(game).__name__} positions before this one"
    if not isinstance(given, Iterable):
        raise ArgumentError(f"{wanted}, not be {type(given).__name__}")
    positions = [*given]
    for position in positions:
        if type(position) is not type(game):
            raise ArgumentError(f"{wanted}, and {reprlib.repr(position)} is not one")
        if position is game and game.REPEATS:
            raise ArgumentError(f"{wanted}, not the game itself; keep game.copy() before each move")
    return positions if game.REPEATS else []


def value_bounds(game: Game) -> tuple[float, float] | None:
    if (given := contract.value_bounds(game)) is None:
        return None
    is_pair = isinstance(given, tuple | list) and len(given) == 2
    if not (is_pair and all(isinstance(one, numbers.Real) for one in given)) or not (
        -math.inf < given[0] <= given[1] < math.inf
    ):
        raise GameError(f"VALUE_BOUNDS must be None or two finite numbers, in order, not {given!r}")
    return float(given[0]), float(given[1])


def check_game(game: Any, may_hide: bool = False) -> None:
    """Only a caller that keeps to what each player knows `may_hide`."""
    if not isinstance(game, Game):
        if isinstance(game, type) and issubclass(game, Game):
            raise GameError(f"pass a game, such as {game.__name__}(), not its class")
        raise GameError(
            f"a game's class must extend outplay.Game, and {type(game).__name__} does not"
        )
    if not _METHODS.isdisjoint(vars(game)):
        for name in sorted(_METHODS.intersection(vars(game))):
            if not callable(vars(game)[name]):
                raise GameError(f"self.{name} hides the method {name}(); give it another name")
    players, best = game.PLAYERS, game.BEST_RESULT
    if type(players) is not int or not 1 <= players <= MOST_PLAYERS:
        raise GameError(f"PLAYERS must be an int from 1 to {MOST_PLAYERS}, not {players!r}")
    if best is not None and (type(best) is not int or not 1 <= best <= MAX_VALUE):
        raise GameError(f"BEST_RESULT must be None or an int from 1 to {MAX_VALUE:,}, not {best!r}")
    if game.BOARD_BITS is not None and game.BOARD_BITS not in range(1, 257):
        raise GameError(f"BOARD_BITS must be None or an int from 1 to 256, not {game.BOARD_BITS!r}")
    if is_hidden(game):
        if not callable(getattr(game, "view", None)):
            raise GameError(
                f"{type(game).__name__} has HIDDEN = True, so it must define view(player): "
                "what that player can see"
            )
        if not may_hide:
            raise ArgumentError(
                f"{type(game).__name__} has hidden information, and this would use what the "
                "players cannot see; use a Player (`outplay play`, `outplay match`) or, for a "
                "small game of two, outplay.equilibrium (`outplay equilibrium`)"
            )
