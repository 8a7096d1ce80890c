"""Telling moves apart as finely as a game's rules could, whatever order they come in."""

from __future__ import annotations

import contextlib
import enum
from collections.abc import Callable, Iterable, Sequence
from operator import is_
from typing import Any, TypeVar

from outplay.errors import GameError
from outplay.game.states import exactly, freeze, is_array, is_numpy_scalar

T = TypeVar("T")


def mark(move: Any) -> object:
    """The same for two moves only if nothing tells them apart."""
    return id(move) if type(move) is object else exactly(move)


def label(move: Any) -> object:
    """As `mark`, but an integer is itself, be it NumPy's."""
    return int(move) if type(move) is int or is_numpy_scalar(move) else mark(move)


def _loosely(move: Any) -> object:
    return id(move) if type(move) is object else (type(move), freeze(move))


def _equal(one: Any, other: Any) -> bool:
    try:
        return bool(one == other)
    except ValueError:  # it holds an array
        return bool(freeze(one) == freeze(other))


def paired(wanted: Sequence[Any], offered: Sequence[Any]) -> list[int | None]:
    """The place of each wanted move among those offered. No place is given twice.

    The very same object is preferred, then one that is alike in every part, then one that is
    alike but for its numbers' types, then one that is `==`.
    """
    if len(wanted) == len(offered) and all(map(is_, wanted, offered)):
        return list(range(len(wanted)))
    places: dict[int, int] = {}
    free = dict(enumerate(offered))
    ways: tuple[Callable[[Any], object], ...] = id, mark, _loosely
    for way in ways:
        with contextlib.suppress(TypeError):  # a move that cannot be pictured may still be `==`
            alike: dict[object, list[int]] = {}
            for place, move in free.items():
                alike.setdefault(way(move), []).append(place)
            for index, move in enumerate(wanted):
                if index not in places and (found := alike.get(way(move))):
                    places[index] = found.pop(0)
                    del free[places[index]]
    for index, move in enumerate(wanted):
        if index not in places:
            for place, other in free.items():
                if _equal(move, other):
                    places[index] = place
                    del free[place]
                    break
    return [places.get(index) for index in range(len(wanted))]


def place_of(move: Any, offered: Sequence[Any]) -> int | None:
    """The place of a move that is `==` to this one or, failing that, alike in every part. Of
    several, as named tuples of two classes may be, it is the most alike."""
    with contextlib.suppress(ValueError):
        place = offered.index(move)
        if offered[place] is move or offered.count(move) == 1:
            return place
    return paired([move], offered)[0]


def own_move(game: Any, move: Any, moves: list[Any]) -> int:
    """The place of a move from compiled code among Python's, or the other way round."""
    if (place := place_of(move, moves)) is None:
        raise GameError(
            f"{type(game).__name__}.moves() gives other moves compiled than as Python: "
            f"{move!r} is not among {moves}; search with compiled=False"
        )
    return place


def same_moves(some: Sequence[Any], others: Sequence[Any]) -> bool:
    """Whether they are the same but for their order."""
    return len(some) == len(others) and None not in paired(some, others)


def in_order(moves: Sequence[Any]) -> list[Any]:
    """Sorted in a way that owes nothing to the order that they came in."""
    try:
        return sorted(moves, key=_rank)
    except TypeError:
        return sorted(moves, key=lambda move: repr(freeze(move)))


def _rank(move: Any) -> Any:
    return freeze(move.value if isinstance(move, enum.Enum) else move)


def by_key(moves: Iterable[Any], key: Callable[[Any], Any] | None = None) -> dict[Any, Any]:
    """The way back from `as_key`, or from another key. Moves that differ may not share one."""
    found: dict[Any, Any] = {}
    for move in moves:
        first = found.setdefault((key or as_key)(move), move)
        if first is not move and mark(first) != mark(move):
            raise GameError(
                f"the moves {first!r} and {move!r} compare equal, and so cannot be listed apart; "
                "make them dataclasses that compare every field, or add a field that differs"
            )
    return found


def keyed(pairs: Sequence[tuple[Any, T]]) -> dict[Any, T]:
    """A dict from each move to its pair's other part. Equal moves must agree in that."""
    found = {as_key(move): (type(move), other) for move, other in pairs}
    if len(found) < len(pairs) and any(found[as_key(m)] != (type(m), o) for m, o in pairs):
        by_key(move for move, _ in pairs)
    return {key: other for key, (_, other) in found.items()}


def as_key(move: Any) -> Any:
    """The move as a dict's key: a list or an array becomes a tuple, and a set a frozenset."""
    with contextlib.suppress(TypeError):
        hash(move)
        return move
    if isinstance(move, set):
        return frozenset(move)
    if isinstance(move, list | tuple) or is_array(move):
        return tuple(map(as_key, move.tolist() if is_array(move) else move))
    if isinstance(move, dict):
        return as_key(list(move.items()))
    raise GameError(
        f"analyse gives a dict, and the move {move!r} cannot be a key of one; "
        f"give {type(move).__name__} a __hash__, or make it a frozen dataclass"
    )


def by_move(moves: list[Any], weights: list[float]) -> dict[Any, float]:
    """Probabilities, in proportion to the weights."""
    found, total = dict.fromkeys(by_key(moves), 0.0), sum(weights)
    for key, weight in zip(map(as_key, moves), weights, strict=True):
        found[key] += weight / total
    return found
