"""Calling a game's class again, as its user may have done."""

from __future__ import annotations

import inspect
import itertools
from typing import Any

from outplay.game import contract
from outplay.game.base import Game
from outplay.game.states import attributes


def arguments_of(game: Game) -> dict[str, Any]:
    """Those of the constructor that the game, or one of its attributes, keeps by the same name."""
    holders, found = [game := game.copy(), *attributes(game).values()], {}
    for name in inspect.signature(type(game)).parameters:
        for holder, spelling in itertools.product(holders, (name, f"_{name}", name.upper())):
            if hasattr(holder, spelling) and not callable(value := getattr(holder, spelling)):
                found[name] = value
                break
    return found


def new_game(kind: type[Game], arguments: dict[str, Any]) -> Game | None:
    try:
        game = kind(**arguments)
        contract.listed(game)
    except Exception:  # the arguments are only a guess
        return None
    return game
