"""Pickling a game so that it still holds the constants that its rules know by identity."""

from __future__ import annotations

import pickle
from typing import Any

from outplay.game.codecs.base import ATOMS, MISSING, attributes, is_immutable, within
from outplay.game.constants import constants_of
from outplay.game.record import record_of
from outplay.game.states import copy_and_parts, copy_with


class _Name:
    """It stands for a constant, and is unpickled as the one of that name."""

    def __init__(self, kind: type, classes: list[type], label: str) -> None:
        self._parts = kind, classes, label

    def __reduce__(self) -> tuple[Any, ...]:
        return constant, self._parts


def constant(kind: type, classes: list[type], label: str) -> Any:
    if (found := constants_of(kind).named(classes, label)) is MISSING:
        raise pickle.UnpicklingError(
            f"{kind.__name__} held {label}, which its code no longer names"
        )
    return found


constant.__module__ = "outplay.pickles"


def is_plain(game: Any) -> bool:
    """Whether its attributes can be pickled apart from it."""
    if record_of(game):
        return False
    parts = [one for one in attributes(game).values() if type(one) not in ATOMS]
    if all(map(is_immutable, parts)):
        return True
    return portable(game) is game and not any(one is game for one in within(parts, through=True))


def portable(game: Any) -> Any:
    """The game, or a copy that is only fit to be pickled. Raises PicklingError if none can be."""
    copy_and_parts(game)
    known = constants_of(type(game))
    if not (held := {key: one for key, one in known.held.items() if known.is_compared(one)}):
        return game
    reached = {*map(id, within([game], through=True))}
    names = {}
    for key in held.keys() & reached:
        if not (label := known.label(held[key])):
            raise pickle.PicklingError(
                f"its state holds a {type(held[key]).__name__} from a cache or a set, which would "
                "be another object there; give that class an __eq__"
            )
        names[key] = _Name(type(game), known.classes, label)
    return copy_with(game, known.held | names)[0] if names else game
