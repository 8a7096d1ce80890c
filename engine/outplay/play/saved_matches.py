"""Writing a match's games so that they read back as those games, or refusing to."""

from __future__ import annotations

import contextlib
import heapq
import inspect
import math
import os
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from outplay.errors import IllegalMoveError, NotationError
from outplay.files import matches
from outplay.files.text import LONGEST_LINE, TOO_LONG
from outplay.game import arguments, contract, pictures
from outplay.game.base import Game, split_position
from outplay.game.moves import in_order, paired, place_of
from outplay.game.new_games import arguments_of, new_game
from outplay.game.notation import quoted, replay, written
from outplay.game.states import (
    child_of,
    clone,
    differences,
    freeze,
    performed,
    position,
)
from outplay.game.trials import own_chance
from outplay.play.match_game import Fixture, Played, play
from outplay.storage import paths

TRIAL_GAMES, TRIAL_PLIES = 4, 200

_BY_LUCK = "the same moves do not give the same game again; leave what is random to outplay.CHANCE"


class Scribe(NamedTuple):
    origin: Game  # from which the file will be read
    before: str  # the text that leads from there to `start`
    start: Game  # of the match
    other: str = ""  # text that leads to `start` from another new game

    @classmethod
    def seeking(cls, start: Game, origin: Game | None) -> Scribe:
        if origin is not None:
            arguments.check_game(origin, may_hide=True)
        way = way_to(start, origin)
        return cls(way.origin, way.text, start, way.other)

    @classmethod
    def at(cls, origin: Game, position: str, start: Game) -> Scribe:
        """For a start that the user has written. Its moves are spelt anew, like those to come."""
        board, moves = split_position(origin, position)
        setup = " ".join(position.strip().removesuffix(moves).partition(";")[0].splitlines())
        setup = "" if board is origin else f"{setup.rstrip()};"
        return cls(origin, f"{setup} {written(board, replay(board, moves)[1])}".strip(), start)

    def destination(self, path: str | os.PathLike[str], force: bool) -> Path:
        """Before the match, it tries the path, and tries writing some random games."""
        file, rng = paths.destination(path, matches.kind_for(self.origin), force), random.Random(0)

        def anyone(game: Game) -> Any:
            return rng.choice(in_order(contract.listed(game)))

        self.require_no_luck()
        seats = tuple(range(self.start.PLAYERS))
        for seed in range(TRIAL_GAMES):
            fixture = Fixture(seats, [], seed, seed)
            self._line(play(self.start, [anyone] * len(seats), fixture, TRIAL_PLIES)[0])
        return file

    def save(
        self, path: str | os.PathLike[str], names: list[str], games: Sequence[Played], force: bool
    ) -> None:
        _write([self] * len(games), path, names, games, force)

    def require_no_luck(self) -> None:
        if own_chance(self.start):
            raise NotationError(f"cannot save a game that would not read back: {_BY_LUCK}")

    def entry(self, names: list[str], game: Played) -> str:
        line, check = self._line(game)
        players = [names[player] for player in game.seats]
        return (
            f"{matches.remark(players, game.values, len(game.moves), check, self.other)}\n{line}\n"
        )

    def _line(self, game: Played) -> tuple[str, str]:
        """The game's text, once that has been read back, and its check."""
        try:
            self._require_repeatable(game)
            line = f"{self.before} {written(self.start, game.moves)}".strip()
            if len(line) > LONGEST_LINE:
                raise NotationError(TOO_LONG)
            if line.startswith("# ") or not line.expandtabs().isprintable():
                raise NotationError(f"a line of a file cannot hold {quoted(line)}")
            check = matches.check_of(self.start, game.moves, len(game.moves))
            if self.before or differences(self.origin, self.start):  # or `written` has read it
                self._require_same(line, game.moves, check)
        except (IllegalMoveError, NotationError) as error:
            raise NotationError(f"cannot save a game that would not read back: {error}") from None
        return line, check

    def _require_same(self, line: str, moves: list[Any], check: str) -> None:
        board, text = split_position(self.origin, line)
        found = replay(board, text)[1]
        pairs = zip(found[len(found) - len(moves) :], moves, strict=False)
        is_same = all(paired([one], [other]) == [0] for one, other in pairs)
        if not is_same or matches.check_of(board, found, len(moves)) != check:
            raise NotationError("from a new game, its moves give another")

    def _require_repeatable(self, played: Played) -> None:
        game = clone(self.start)
        for move in played.moves:
            if place_of(move, contract.listed(game)) is None:
                raise NotationError(_BY_LUCK)
            performed(game, move)
        values = contract.checked_values(game) if contract.over(game) else (0,) * game.PLAYERS
        if (*values,) != (*played.values,):
            raise NotationError(_BY_LUCK)


def save_from(
    starts: list[Game],
    origin: Game | None,
    path: str | os.PathLike[str],
    names: list[str],
    games: Sequence[Played],
    force: bool,
) -> None:
    """Each game has a start of its own. All must lead from one origin."""
    scribes = {id(starts[0]): (first := Scribe.seeking(starts[0], origin))}
    for start in starts:
        if id(start) not in scribes:
            scribes[id(start)] = Scribe.seeking(start, first.origin)
    _write([scribes[id(start)] for start in starts], path, names, games, force)


def _write(
    scribes: list[Scribe],
    path: str | os.PathLike[str],
    names: list[str],
    games: Sequence[Played],
    force: bool,
) -> None:
    file = paths.destination(path, matches.kind_for(scribes[0].origin), force)
    scribes[0].require_no_luck()
    entries = [scribe.entry(names, game) for scribe, game in zip(scribes, games, strict=True)]
    paths.write_whole(file, ["\n".join(entries).encode()])


# The way to a position from the start of its game, where only the position is at hand.
#
# A file's lines are read from a new game, so those of a match must begin with that way.


MOST_POSITIONS = 30_000  # that the search for a way looks at
FEW_POSITIONS = 4000  # from a game that may well have the wrong settings
WANDERED_PLIES = 20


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
            if text and is_new and len(_unlike(guess, start)) <= 1:
                return Way(start, "", text)
            return Way(guess, text)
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
    kind, shown = type(start), arguments_of(start)
    made, twin = new_game(kind, shown), new_game(kind, shown)
    if made is None or twin is None:
        return [usual] if (usual := new_game(kind, {})) is not None else [], False
    if (unsteady := differences(made, twin)) and {*differences(start, made)} <= {*unsteady}:
        return [], False  # it is new, and no two new games are alike: their decks are shuffled, say
    is_sure = len(shown) == len(inspect.signature(kind).parameters) and not _unlike(made, start)
    changing = _changing(start)
    settings = {name: value for name, value in shown.items() if name not in changing}
    choices = [settings, shown]
    if differences(made, start):
        choices += [*_with_numbers(start, settings), {}]
    games = (game for choice in choices if (game := new_game(kind, choice)) is not None)
    return [*{position(game): game for game in games}.values()], is_sure


def _changing(start: Game) -> set[str]:
    """The arguments that a game's moves change, as with the fields of a dataclass."""
    game = start.copy()
    names = set[str]()
    rng = random.Random(0)
    for _ in range(WANDERED_PLIES):
        if legal := contract.listed(game):
            names |= _unlike(performed(game, rng.choice(in_order(legal))), start)
    return names


def _with_numbers(start: Game, settings: dict[str, Any]) -> list[dict[str, Any]]:
    """The settings, with the likeliest small values for a number that they lack."""
    kind, looks = type(start), _features(start)

    def distance(choice: dict[str, Any]) -> float:
        return (
            math.inf if (game := new_game(kind, choice)) is None else len(_features(game) ^ looks)
        )

    parameters = inspect.signature(kind).parameters.items()
    names = [name for name, one in parameters if name not in settings and type(one.default) is int]
    return sorted((settings | {name: n} for name in names for n in range(1, 13)), key=distance)[:3]


def _unlike(game: Game, other: Game) -> set[str]:
    ours, theirs = arguments_of(game), arguments_of(other)
    return {name for name in ours | theirs if freeze(ours.get(name)) != freeze(theirs.get(name))}


def _route(origin: Game, goal: Game, most: int) -> list[Any] | None:
    """Limited discrepancy search: it prefers lines in which each move makes the position look more
    like the goal, and of those the one that has come nearest."""
    wanted = position(goal)
    looks = _features(goal)
    seen = {position(origin)}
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
