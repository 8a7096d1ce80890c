"""Names that were meant for a hook or a setting, which the search would ignore in silence."""

from __future__ import annotations

import inspect
from typing import Any

from outplay.errors import GameError
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.bytecode import usage
from outplay.game.dependencies import dependencies
from outplay.game.members import is_hidden
from outplay.game.spec import spec_of
from outplay.game.states import attributes
from outplay.searches.rule_calls import PLAYING_HOOKS, RULE_HOOKS, SPEED_HOOKS

_METHODS = (*SPEED_HOOKS, "quiet", "revert")
_PROTOCOLS = (
    *(name for name in vars(Game) if name.startswith("outplay_")),
    *PLAYING_HOOKS,
    *RULE_HOOKS,
    "outplay_features",
    "outplay_show_view",
)
_SETTINGS = (*contract.SETTINGS, "DEPTH", "SPECIALISE")


def check_spelling(game: Game) -> None:
    """A name that the game's own code reads is a helper's, however like a hook's it is."""
    classes = [base for base in type(game).__mro__ if base not in Game.__mro__]
    used = set(dependencies(game).names)
    for member in (member for base in classes for member in vars(base).values()):
        function = getattr(member, "__func__", None) or getattr(member, "fget", member)
        if inspect.isfunction(function):
            used |= usage(inspect.unwrap(function).__code__).attributes
            used |= {text for text in function.__code__.co_consts if isinstance(text, str)}
    spaces: list[tuple[str, Any]] = [(base.__name__, vars(base)) for base in classes]
    spaces.append(("self", {n: value for n, value in attributes(game).items() if n.isupper()}))
    own_methods = (*_METHODS, "weight") if spec_of(game).has_chance else _METHODS
    own_methods = (*own_methods, "redeal") if is_hidden(game) else own_methods
    settings = (*_SETTINGS, "HIDDEN") if callable(getattr(game, "view", None)) else _SETTINGS
    for holder, space in spaces:
        for name, member in space.items():
            if name in used or name.startswith("_") or hasattr(Game, name):
                continue
            is_setting = member is None or isinstance(member, int)
            methods = _PROTOCOLS if name.startswith("outplay") else own_methods
            for meant in settings if is_setting else methods if inspect.isroutine(member) else ():
                if meant not in space and _is_slip(name, meant):
                    raise GameError(
                        f"nothing uses {holder}.{name}; if it is meant to be {meant}, spell it so, "
                        "and otherwise give it a name that is less alike"
                    )


def _is_slip(name: str, meant: str) -> bool:
    """The longer the name, the more letters may be wrong. `quit` is no slip for `quiet`."""
    name, meant = (text.replace("_", "").lower() for text in (name, meant))
    if sorted(name) == sorted(meant):
        return True
    allowed = 0 if len(meant) < 6 else 1 if len(meant) < 8 else 2 if len(meant) < 9 else 3
    return len(name) + len(meant) - 2 * _in_common(name, meant) <= allowed


def _in_common(one: str, other: str) -> int:
    """The length of their longest common subsequence."""
    row = [0] * (len(other) + 1)
    for letter in one:
        last, row = row, [0]
        for place, theirs in enumerate(other):
            row.append(last[place] + 1 if letter == theirs else max(last[place + 1], row[-1]))
    return row[-1]
