"""The way to a position from the start of its game, where only the position is at hand.

A file's lines are read from a new game, so those of a match must begin with that way.
"""

from __future__ import annotations

import contextlib
import heapq
import inspect
import itertools
import math
import random
from collections.abc import Iterator
from typing import Any, NamedTuple

from outplay.errors import NotationError
from outplay.model import contract, pictures
from outplay.model.game import Game
from outplay.model.moves import in_order
from outplay.model.notation import replay, written
from outplay.model.position_text import split_position
from outplay.model.states import attributes, child_of, differences, freeze, performed, position

MOST_POSITIONS = 30_000  # that the search for a way looks at
FEW_POSITIONS = 4000  # from a game that may well have the wrong settings
TRIAL_PLIES = 20


class Way(NamedTuple):
    origin: Game  # a new game
    text: str  # that leads from there to the position
    other: str = ""  # if the position is new itself: text that leads to it from another new game


def way_to(start: Game, origin: Game | None) -> Way:
    """If it is beyond us to call the game's class as the user did, `start` may well be new itself,
    and stands as the origin."""
    guesses, is_sure = ([origin], True) if origin is not None else _new_games(start)
    is_new = any(not differences(guess, start) for guess in guesses)
    most = MOST_POSITIONS if is_sure and not is_new else FEW_POSITIONS
    for guess in guesses:
        if (text := text_of(start, guess, most)) is not None:
            # Nothing tells Nim(8) from Nim(11) after two moves, so both are served.
            is_either = text and is_new and len(_unlike(guess, start)) <= 1
            return Way(start, "", text) if is_either else Way(guess, text)
    if not is_sure:
        return Way(start, "")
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
    """What the class gives for the settings that the position shows, for all the arguments that it
    shows, and for none. And whether it has shown them all."""
    kind, shown = type(start), _arguments(start)
    made, twin = _made(kind, shown), _made(kind, shown)
    if made is None or twin is None:
        return [usual] if (usual := _made(kind, {})) is not None else [], False
    if (unsteady := differences(made, twin)) and {*differences(start, made)} <= {*unsteady}:
        return [], False  # it is new, and no two new games are alike: their decks are shuffled, say
    is_sure = len(shown) == len(inspect.signature(kind).parameters) and not _unlike(made, start)
    changing = _changing(start)
    settings = {name: value for name, value in shown.items() if name not in changing}
    choices = [settings, shown]
    if differences(made, start):
        choices += [*_with_numbers(start, settings), {}]
    games = (game for choice in choices if (game := _made(kind, choice)) is not None)
    return [*{position(game): game for game in games}.values()], is_sure


def _changing(start: Game) -> set[str]:
    """The arguments that a game's moves change, as with the fields of a dataclass."""
    game, names, luck = start.copy(), set[str](), random.Random(0)
    for _ in range(TRIAL_PLIES):
        if legal := contract.listed(game):
            names |= _unlike(performed(game, luck.choice(in_order(legal))), start)
    return names


def _with_numbers(start: Game, settings: dict[str, Any]) -> list[dict[str, Any]]:
    """The settings, with the likeliest small values for a number that they lack."""
    kind, looks = type(start), _features(start)

    def distance(choice: dict[str, Any]) -> float:
        return math.inf if (game := _made(kind, choice)) is None else len(_features(game) ^ looks)

    parameters = inspect.signature(kind).parameters.items()
    names = [name for name, one in parameters if name not in settings and type(one.default) is int]
    return sorted((settings | {name: n} for name in names for n in range(1, 13)), key=distance)[:3]


def _unlike(game: Game, other: Game) -> set[str]:
    ours, theirs = _arguments(game), _arguments(other)
    return {name for name in ours | theirs if freeze(ours.get(name)) != freeze(theirs.get(name))}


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
