"""How a chunk travels to a worker, what the worker does with it, and how its moves return."""

from __future__ import annotations

import functools
import importlib
import pickle
import threading
from collections.abc import Callable
from time import perf_counter
from typing import Any, NamedTuple

from outplay.engine.state import EngineState, Settings
from outplay.errors import ArgumentError, GameError
from outplay.game import members
from outplay.game.base import Game
from outplay.game.dependencies import Dependencies, dependencies
from outplay.game.fingerprints import Fingerprint, described, fingerprint
from outplay.game.moves import mark, place_of
from outplay.game.portable import is_plain, portable
from outplay.game.states import MISSING, attributes, clone, has_views

# An answer must not hold a game, whose class would travel back with it.
Job = Callable[[EngineState, list[Game]], list[Any]]

_local = threading.local()


def dumps(value: object) -> bytes:
    try:  # it sends a class from `__main__` or a notebook whole, where pickle sends its name
        pickler = importlib.import_module("cloudpickle")
    except ImportError:
        pickler = pickle
    return bytes(pickler.dumps(value))


class Parcel(NamedTuple):
    """Classes go apart from states, so that a worker can see that it has them already."""

    classes: bytes
    states: bytes

    def open(self) -> list[Game]:
        classes, games = _classes(self.classes), []
        for place, state in pickle.loads(self.states):
            if not isinstance(state, dict):
                games.append(state)
                continue
            games.append(game := object.__new__(classes[place]))
            for name, value in state.items():
                object.__setattr__(game, name, value)
        return games


class Packer:
    def __init__(self) -> None:
        self._places: dict[type, int] = {}
        self._classes = b""
        self._samples: list[tuple[Game, Fingerprint]] = []  # a game of each class

    def pack(self, games: list[Game]) -> Parcel:
        places, known = self._places, len(self._places)
        try:
            states = [
                (
                    places.setdefault(type(g), len(places)),
                    attributes(g) if is_plain(g) else portable(g),
                )
                for g in games
            ]
            if len(places) > known or not self._classes:
                examples = {type(game): game for game in games}
                for game in map(examples.__getitem__, [*places][known:]):
                    rules = fingerprint(game, members.SEARCHED, with_state=False)
                    self._samples.append((portable(clone(game)), rules))
                self._classes = dumps(self._samples)
            parcel = Parcel(self._classes, dumps(states))
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            names = ", ".join(kind.__name__ for kind in places)
            where = next(filter(None, map(_unsendable, games)), "")
            raise ArgumentError(f"{names} cannot be sent to a worker: {where}{error}") from None
        viewing = next(filter(has_views, games), None) if b"numpy" in parcel.states else None
        if viewing is not None:
            raise GameError(
                f"{type(viewing).__name__} cannot be sent to a worker, as that would cut apart its "
                "arrays that share memory; keep only one of them on self, or use threads"
            )
        return parcel


def _unsendable(game: Game) -> str | None:
    """Names the first attribute that cannot be pickled."""
    for name, value in attributes(game).items():
        try:
            dumps(value)
        except (pickle.PicklingError, TypeError, AttributeError):
            return f"in self.{name}, "
    return None


@functools.lru_cache(maxsize=1)
def _classes(pickled: bytes) -> list[type[Game]]:
    """Loading a class again would replace its methods, and the compiler would have to look anew."""
    samples = pickle.loads(pickled)
    for game, rules in samples:
        if changes := rules.changes(game):
            raise GameError(
                f"{type(game).__name__} plays differently on a worker, for which "
                f"{described(changes)}; start new workers, or keep such settings on self"
            )
    return [type(game) for game, _ in samples]


def work(job: Job, settings: Settings, sent: Parcel | list[Game]) -> tuple[list[Any], float]:
    """The answers, and the seconds they took. Each thread keeps its table."""
    if not hasattr(_local, "state") or _local.state.settings != settings:
        _local.state = EngineState(settings)
    started = perf_counter()
    answers = job(_local.state, sent.open() if isinstance(sent, Parcel) else sent)
    return answers, perf_counter() - started


def named(game: Game, move: Any) -> tuple[Any, object, int | None]:
    """The move, its mark and its place. A class that was sent whole may have no way back."""
    if type(move) is int:
        return move, str(move), None
    place = place_of(move, [*game.moves()])
    try:
        return pickle.loads(pickle.dumps(move)), mark(move), place
    except (pickle.PicklingError, TypeError, AttributeError):
        return MISSING, mark(move), place


def found_again(
    game: Game,
    name: tuple[Any, object, int | None],
    rules: Dependencies | None = None,
    moves: list[Any] | None = None,
) -> Any:
    """The game's own move, for one that a worker has `named`."""
    (move, marked, place_there), moves = name, moves or [*game.moves()]
    place = place_of(move, moves)
    if place is None or not type(move) is type(moves[place]) is int:
        place = next((at for at, own in enumerate(moves) if mark(own) == marked), place)
    if place is None and not (rules or dependencies(game)).may_draw:
        place = place_there  # a bare `object()` is known only by its place
    if place is None:
        raise GameError(
            f"a worker chose a move that matches none of {moves}; give the moves an __eq__"
        )
    return moves[place]
