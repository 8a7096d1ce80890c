"""Calling a game's class again, as its user may have done."""

from __future__ import annotations

import inspect
import itertools
import sys
from types import CodeType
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


def overridden_and_unused(kind: type[Game], arguments: dict[str, Any]) -> list[Any]:
    """The base classes' methods that the class replaces, and that making a game does not call."""
    called: set[CodeType] = set()
    if sys.getprofile() is not None:  # which could not be put back
        return []
    try:
        sys.setprofile(lambda frame, *_: called.add(frame.f_code))
        new_game(kind, arguments)
    finally:
        sys.setprofile(None)
    return [
        member
        for base in kind.__mro__
        for name, member in vars(base).items()
        if inspect.isfunction(member) and inspect.getattr_static(kind, name) is not member
        if member.__code__ not in called
    ]


def new_game(kind: type[Game], arguments: dict[str, Any]) -> Game | None:
    try:
        game = kind(**arguments)
        contract.listed(game)
    except Exception:  # the arguments are only a guess
        return None
    return game
