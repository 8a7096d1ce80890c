"""Copying and comparing whole games. `codecs` says how each kind of value takes part."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Container
from typing import Any, ParamSpec, TypeVar

from outplay.errors import GameError
from outplay.game.codecs import closures
from outplay.game.codecs.arrays import is_array, is_numpy_scalar, joined_copies
from outplay.game.codecs.base import (
    ATOMS,
    CALLABLES,
    MET,
    MISSING,
    RECORD,
    STATE,
    Memo,
    attributes,
    copied,
    exact,
    is_immutable,
    slot_names,
    within,
)
from outplay.game.codecs.base import loose as freeze
from outplay.game.codecs.objects import SHARED, as_object
from outplay.game.constants import constants_of
from outplay.game.members import is_hidden
from outplay.game.record import Record, record_of
from outplay.game.scores import MAX_PLY
from outplay.threads import deep_recursion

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

P = ParamSpec("P")
T = TypeVar("T")

DEEPEST_WALK = 12 * MAX_PLY  # frames

_PERISHABLE = frozenset({list, dict, set})


def deep(walk: Callable[P, T]) -> Callable[P, T]:
    """For a walk over a state, which may link to the one before it all through a long game."""

    @functools.wraps(walk)
    def retried(*args: P.args, **named: P.kwargs) -> T:
        try:
            return walk(*args, **named)
        except RecursionError:
            pass
        try:
            with deep_recursion(DEEPEST_WALK):
                return walk(*args, **named)
        except RecursionError:
            raise GameError(
                "the state is nested too deeply to be copied or compared; if it links to the one "
                "before it, drop that link in perform(), or keep the earlier states in a list"
            ) from None

    return retried


def clone(game: T) -> T:
    """A deep copy, which shares only what is constant. It is several times as fast as
    `copy.deepcopy` on the usual kinds of state."""
    return copy_and_parts(game)[0]  # type: ignore[no-any-return]


@deep
def copy_and_parts(game: Any) -> tuple[Any, Memo]:
    known = constants_of(type(game))
    try:
        twin, memo = copy_with(game, held := known.held)
    except GameError:  # what cannot be copied may be a constant, which need not be
        parts = {id(one): one for one in within([game])}
        kinds = {id(type(one)): type(one) for one in parts.values() if one is not game}
        known.learn(game, kinds, parts.keys(), copy_with)
        twin, memo = copy_with(game, held := known.held)
    if len(memo) > 2 or memo[MET] or not known.is_known:  # a flat state has nothing to share
        known.learn(game, memo[MET], memo.keys(), copy_with)
    return (twin, memo) if held is known.held else copy_with(game, known.held)


def copy_with(game: Any, given: Memo) -> tuple[Any, Memo]:
    """A copy, and that of each part by the original's id. Some parts' copies are `given`."""
    codec, memo = as_object(type(game)), given.copy()
    try:
        twin = codec.copy(game, memo)
        again = joined_copies(memo[id(memo)]) if id(memo) in memo else {}  # what `deepcopy` met
        if CALLABLES in memo:
            state = memo.keys() - given.keys() | closures.rebound_cells(memo[CALLABLES])
            if any(closures.is_bound(one, state) for one in memo[CALLABLES]):
                again[STATE] = state
        if again:
            twin = codec.copy(game, memo := given | again)
    except (TypeError, copy.Error) as error:
        raise GameError(
            f"{_uncopyable(game)} cannot be copied ({error}), and a search copies the game at "
            "every move; keep it on the class or outside the game"
        ) from error
    del memo[MET][id(type(game))]
    return twin, memo


def _uncopyable(holder: object, path: str = "self", parents: tuple[object, ...] = ()) -> str:
    """The innermost attribute that cannot be copied."""
    parents = (*parents, holder)
    for name, value in attributes(holder).items():
        try:
            copied(value, {id(parent): parent for parent in parents})
        except (TypeError, copy.Error):
            return _uncopyable(value, f"{path}.{name}", parents)
    return path


def recast(game: T, kind: type) -> T:
    """The game if it is of this class, and otherwise a copy that is."""
    if type(game) is not kind:
        object.__setattr__(game := clone(game), "__class__", kind)
    return game


def unread(game: T) -> T:
    """A game in the user's own class, if it is in the one that a network reads it by."""
    return recast(game, getattr(type(game), "outplay_unread", type(game)))


@deep
def has_views(game: object) -> bool:
    """Whether its state holds arrays that share memory."""
    memo: dict[int, Any] = {}
    as_object(type(game)).copy(game, memo)
    return bool(joined_copies(memo.get(id(memo), ())))


def performed(game: Any, move: Any) -> Any:
    """The same game, after the move. That stays whole, even if the rules use up their argument,
    unless it is a part of the state, such as a pile."""
    record = (record_of(game) or Record(clone(game))).after(move) if is_hidden(game) else None
    if type(move) in _PERISHABLE and not any(one is move for one in within([game], through=True)):
        move = move.copy()
    game.perform(move)
    if record:
        vars(game)[RECORD] = record
    return game


def child_of(game: T, move: Any) -> T:
    """A copy of the game, after the move."""
    twin, own = with_move(game, move)
    twin.perform(own.copy() if own is move and type(move) in _PERISHABLE else own)
    return twin  # type: ignore[no-any-return]


def with_move(game: Any, move: Any) -> tuple[Any, Any]:
    """A copy of the game and of its move, which may be one of its own pieces or methods."""
    if type(move) in ATOMS or is_immutable(move):
        return clone(game), move
    twin, memo = copy_and_parts(game)
    state = memo[STATE] = {key for key, part in memo.items() if key != id(part)}
    if state.isdisjoint(map(id, parts := [*within([move], through=True)])):
        return twin, move
    for part in parts:
        if state.isdisjoint(map(id, within([part], through=True))):
            memo[id(part)] = part
    return twin, copied(move, memo)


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


@deep
def position(game: object, but: Container[str] = ()) -> tuple[tuple[str, Any], ...]:
    """What makes two games the same position: every attribute that differs from the class's."""
    kind, parents = type(game), (id(game),)
    pictures = []
    for name, value in sorted(attributes(game).items()):
        if name in but:
            continue
        default = getattr(kind, name, MISSING)
        if type(default) not in ATOMS or type(value) not in ATOMS or default != value:
            pictures.append((name, value if type(value) is int else freeze(value, parents)))
    return tuple(pictures)


@deep
def exact_position(game: object, but: Container[str] = ()) -> list[Any]:
    """The same for two games only if no rule could tell them apart."""
    kind, seen, pictures = type(game), {id(game): (0, game)}, []
    for name, value in sorted(attributes(game).items()):
        if name in but:
            continue
        if type(value) not in ATOMS:
            pictures.append((name, exact(value, seen)))
        elif type(default := getattr(kind, name, MISSING)) is not type(value) or default != value:
            pictures.append((name, value))
    return pictures


@deep
def exactly(value: Any) -> str:
    return repr(exact(value, {}))


@deep
def differences(before: object, after: object) -> list[str]:
    """The names of the attributes in which two games differ."""
    old, new = dict(position(before)), dict(position(after))
    return [name for name in sorted(old | new) if old.get(name, MISSING) != new.get(name, MISSING)]
