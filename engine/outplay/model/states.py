"""Copying and comparing whole games. `codecs` says how each kind of value takes part."""

from __future__ import annotations

import copy
from typing import Any, TypeVar

from outplay.errors import GameError
from outplay.model.codecs.arrays import is_array, is_numpy_scalar
from outplay.model.codecs.base import (
    ATOMS,
    MISSING,
    attributes,
    copied,
    exact,
    is_immutable,
    slot_names,
)
from outplay.model.codecs.base import loose as freeze
from outplay.model.codecs.objects import SHARED, as_object
from outplay.model.codecs.views import joined_copies

__all__ = [
    "ATOMS",
    "MISSING",
    "SHARED",
    "attributes",
    "freeze",
    "is_array",
    "is_immutable",
    "is_numpy_scalar",
    "slot_names",
]

T = TypeVar("T")

_PERISHABLE = frozenset({list, dict, set})


def clone(game: T) -> T:
    """A deep copy, several times as fast as `copy.deepcopy` on the usual kinds of state."""
    memo: dict[int, Any] = {}
    codec = as_object(type(game))
    try:
        twin: T = codec.copy(game, memo)
    except (TypeError, copy.Error) as error:
        raise GameError(
            f"{_uncopyable(game)} cannot be copied ({error}), and a search copies the game at "
            "every move; keep it on the class or outside the game"
        ) from error
    if id(memo) in memo and (joined := joined_copies(memo[id(memo)])):  # all that `deepcopy` met
        twin = codec.copy(game, joined)
    return twin


def _uncopyable(holder: object, path: str = "self", parents: tuple[object, ...] = ()) -> str:
    """The innermost attribute that cannot be copied."""
    parents = (*parents, holder)
    for name, value in attributes(holder).items():
        try:
            copied(value, {id(parent): parent for parent in parents})
        except (TypeError, copy.Error):
            return _uncopyable(value, f"{path}.{name}", parents)
    return path


def copy_of(value: T) -> T:
    """A deep copy of one attribute."""
    return copied(value, {})  # type: ignore[no-any-return]


def recast(game: T, kind: type) -> T:
    """The game if it is of this class, and otherwise a copy that is."""
    if type(game) is not kind:
        object.__setattr__(game := clone(game), "__class__", kind)
    return game


def unread(game: T) -> T:
    """A game in the user's own class, if it is in the one that a network reads it by."""
    return recast(game, getattr(type(game), "outplay_unread", type(game)))


def has_views(game: object) -> bool:
    """Whether its state holds arrays that share memory."""
    memo: dict[int, Any] = {}
    as_object(type(game)).copy(game, memo)
    return bool(joined_copies(memo.get(id(memo), ())))


def performed(game: Any, move: Any) -> Any:
    """The same game, after the move. That stays whole, even if the rules use up their argument."""
    game.perform(move.copy() if type(move) in _PERISHABLE else move)
    return game


def child_of(game: T, move: Any) -> T:
    """A copy of the game, after the move."""
    return performed(clone(game), move)  # type: ignore[no-any-return]


def shallow_clone(game: T, replaced: dict[str, Any]) -> T:
    """A game with the same attributes, but for those that are replaced."""
    kind: type = type(game)
    if slot_names(kind):
        return clone(game)
    twin = object.__new__(type(game))
    twin.__dict__.update(game.__dict__)
    if replaced:
        twin.__dict__.update(replaced)
    return twin


def own_value(game: object, name: str) -> Any:
    """An attribute of the game, or MISSING. A plain default on its class counts as its own."""
    if (value := attributes(game).get(name, MISSING)) is MISSING:
        default = getattr(type(game), name, MISSING)
        return default if type(default) in ATOMS else MISSING
    return value


def position(game: object) -> tuple[tuple[str, Any], ...]:
    """What makes two games the same position: every attribute that differs from the class's."""
    kind, parents = type(game), (id(game),)
    pictures = []
    for name, value in sorted(attributes(game).items()):
        default = getattr(kind, name, MISSING)
        if type(default) not in ATOMS or type(value) not in ATOMS or default != value:
            pictures.append((name, value if type(value) is int else freeze(value, parents)))
    return tuple(pictures)


def exact_position(game: object) -> list[Any]:
    """The same for two games only if no rule could tell them apart."""
    kind, seen, pictures = type(game), {id(game): (0, game)}, []
    for name, value in sorted(attributes(game).items()):
        if type(value) not in ATOMS:
            pictures.append((name, exact(value, seen)))
        elif type(default := getattr(kind, name, MISSING)) is not type(value) or default != value:
            pictures.append((name, value))
    return pictures


def exactly(value: Any) -> str:
    return repr(exact(value, {}))


def differences(before: object, after: object) -> list[str]:
    """The names of the attributes in which two games differ."""
    old, new = dict(position(before)), dict(position(after))
    return [name for name in sorted(old | new) if old.get(name, MISSING) != new.get(name, MISSING)]
