"""The way to a position from the start of its game, where only the position is at hand.

A file's lines are read from a new game, so those of a match must begin with that way.
"""

from __future__ import annotations

import contextlib
import heapq
import inspect
import itertools
from collections.abc import Iterator
from typing import Any

from outplay.errors import NotationError
from outplay.model import contract, pictures
from outplay.model.game import Game
from outplay.model.notation import replay, written
from outplay.model.position_text import split_position
from outplay.model.states import attributes, child_of, differences, freeze, position

MOST_POSITIONS = 30_000  # that the search for a way looks at
FEW_POSITIONS = 4000  # from a game that may well have the wrong settings


def origin_and_text(start: Game, origin: Game | None) -> tuple[Game, str]:
    """A new game, and the text that leads from it to `start`. If it is beyond us to call the
    game's class as the user did, `start` may well be new itself, and stands as the origin."""
    guesses, is_sure = ([origin], True) if origin is not None else _new_games(start)
    for guess in guesses:
        if (
            text := text_of(start, guess, MOST_POSITIONS if is_sure else FEW_POSITIONS)
        ) is not None:
            return guess, text
    if not is_sure:
        return start, ""
    raise NotationError(
        f"the match began at a position that cannot be written: no moves were found that lead to "
        f"it from {'a new game' if origin is None else 'the origin'}. Give the game from which the "
        "file will be read, as save(path, origin=game), or give the class outplay_position_text()"
    )


def text_of(goal: Game, origin: Game, most: int = MOST_POSITIONS) -> str | None:
    """The goal, written as a position of a game that begins at the origin."""
    if type(goal) is not type(origin):
        return None
    if not differences(goal, origin):
        return ""
    if contract.has_hook(goal, "outplay_position_text"):
        hooked: Any = goal.copy()
        text = f"{hooked.outplay_position_text()};"
        with contextlib.suppress(ValueError):
            if not differences(goal, replay(*split_position(origin, text))[0]):
                return text
    return None if (moves := _route(origin, goal, most)) is None else written(origin, moves)


def _new_games(start: Game) -> tuple[list[Game], bool]:
    """What the class gives for the arguments that the position shows, and for none. And whether
    the position has shown them all."""
    kind, shown = type(start), _arguments(start)
    made, twin, usual = _made(kind, shown), _made(kind, shown), _made(kind, {})
    if made is None or twin is None:
        return [] if usual is None else [usual], False
    if (unsteady := differences(made, twin)) and {*differences(start, made)} <= {*unsteady}:
        return [], False  # it is new, and no two new games are alike: their decks are shuffled, say
    is_sure = len(shown) == len(inspect.signature(kind).parameters)
    is_sure = is_sure and freeze(_arguments(made)) == freeze(_arguments(start))
    return [made, usual] if usual is not None and differences(made, usual) else [made], is_sure


def _arguments(game: Game) -> dict[str, Any]:
    """Those of the constructor that the game, or one of its attributes, keeps by the same name."""
    holders, found = [game := game.copy(), *attributes(game).values()], {}
    for name in inspect.signature(type(game)).parameters:
        for holder, spelling in itertools.product(holders, (name, f"_{name}", name.upper())):
            if hasattr(holder, spelling) and not callable(value := getattr(holder, spelling)):
                found[name] = value
                break
    return found


def _made(kind: type[Game], arguments: dict[str, Any]) -> Game | None:
    try:
        game = kind(**arguments)
        contract.listed(game)
    except Exception:  # the arguments are only a guess
        return None
    return game


def _route(origin: Game, goal: Game, most: int) -> list[Any] | None:
    """Limited discrepancy search: it prefers lines in which each move makes the position look more
    like the goal, and of those the one that has come nearest."""
    wanted, looks, seen = position(goal), _features(goal), {position(origin)}
    frontier = [(0, len(_features(origin) ^ looks), 0, origin, list[Any]())]
    while frontier and len(seen) < most:
        setbacks, before, _, game, line = heapq.heappop(frontier)
        for move in contract.listed(game):
            if (found := position(child := child_of(game, move))) == wanted:
                return [*line, move]
            if found not in seen:
                seen.add(found)
                distance = len(_features(child) ^ looks)
                rank = setbacks + (distance >= before), distance, len(seen)
                heapq.heappush(frontier, (*rank, child, [*line, move]))
    return None


def _features(game: Game) -> set[Any]:
    """A picture is the better guide, as a state often swaps its sides at each move."""
    picture = pictures.picture_of(game)
    return {*_leaves([*picture.rows] if picture else position(game), ())}


def _leaves(value: Any, path: tuple[int, ...]) -> Iterator[Any]:
    if isinstance(value, tuple | list):
        for place, part in enumerate(value):
            yield from _leaves(part, (*path, place))
    elif isinstance(value, frozenset):
        yield from ((path, part) for part in value)
    elif type(value) is int and value >= 0:
        yield from ((path, bit) for bit in range(value.bit_length()) if value >> bit & 1)
    else:
        yield path, value
