"""Checks that a game can be searched by copying it, whatever way its author had in mind."""

from __future__ import annotations

import contextlib
import copy
import inspect
import weakref
from collections import deque
from collections.abc import Iterator
from typing import Any

from outplay.errors import GameError
from outplay.states import attributes, child_of, clone, differences, freeze, is_array

TRIAL_PLIES = 12

_unshared: weakref.WeakSet[type] = weakref.WeakSet()


def check_revert(game: Any) -> None:
    """Tries every move of this position. The search itself copies, which is faster."""
    for move in list(game.moves() or ()):
        trial = child_of(game, move)
        trial.revert(move)
        for name in differences(game, trial):
            was, now = (attributes(g).get(name, getattr(g, name, None)) for g in (game, trial))
            raise GameError(
                f"revert({move!r}) does not undo perform({move!r}): "
                f"self.{name} was {was!r}, and is now {now!r}"
            )


def check_sharing(game: Any) -> None:
    """Refuses a game whose moves change a list of its class or module that the rules then read.

    Every copy would see those changes. A cache or a log there is harmless, and passes. The compiler
    refuses them all, so only a game that runs as Python needs this.
    """
    if type(game) in _unshared:
        return
    try:
        shared = {name: (value, copy.deepcopy(value)) for name, value in _containers(game)}
    except Exception:  # what cannot be copied could not be put back
        shared = {}
    if shared and _trial_changes(game):
        changed = [name for name, (now, was) in shared.items() if freeze(now) != freeze(was)]
        for name in changed:
            _restore(*shared[name])
        if changed:
            raise GameError(
                f"perform() changes {' and '.join(changed)}, which every copy of the game shares; "
                "make the state in __init__, on self"
            )
    _unshared.add(type(game))


def _containers(game: Any) -> Iterator[tuple[str, Any]]:
    """The mutable values of the game's classes, and the globals that their methods name."""
    for base in type(game).__mro__:
        for name, member in vars(base).items():
            found = {} if name.startswith("__") else {f"{base.__name__}.{name}": member}
            if inspect.isfunction(member):
                used = inspect.getclosurevars(member)
                found = {**used.globals, **used.nonlocals}
            for label, value in found.items():
                if isinstance(value, list | dict | set | deque | bytearray) or is_array(value):
                    yield label, value


def _trial_changes(game: Any) -> bool:
    """Whether playing on a copy changes what the game itself says."""

    def says() -> Any:
        return freeze([game.turn(), list(game.moves()), game.value()])

    with contextlib.suppress(Exception):  # the search reports it, if it ever gets there
        before, trial = says(), clone(game)
        for _ in range(TRIAL_PLIES):
            trial.perform(next(iter(trial.moves())))
            if says() != before:
                return True
    return False


def _restore(container: Any, contents: Any) -> None:
    if is_array(container):
        container[...] = contents
    else:
        container.clear()
        (getattr(container, "update", None) or container.extend)(contents)
