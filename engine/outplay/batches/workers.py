"""How a chunk travels to a worker, and what the worker does with it."""

from __future__ import annotations

import functools
import importlib
import pickle
import threading
from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

from outplay.errors import ArgumentError
from outplay.game import Game
from outplay.states import attributes

if TYPE_CHECKING:
    from outplay.engine import Engine

# One answer for each game. An answer must not hold a game, whose class would travel back with it.
Job = Callable[["Engine", list[Game]], list[Any]]
Settings = tuple[float, bool | None]  # `table_mb` and `compiled`

_local = threading.local()


class Parcel(NamedTuple):
    """Classes go apart from states, so that a worker can see that it has them already."""

    classes: bytes
    states: bytes

    def open(self) -> list[Game]:
        classes, games = _classes(self.classes), []
        for place, state in pickle.loads(self.states):
            games.append(game := object.__new__(classes[place]))
            for name, value in state.items():
                object.__setattr__(game, name, value)
        return games


class Packer:
    def __init__(self) -> None:
        self._places: dict[type, int] = {}
        self._classes = b""
        try:  # it sends a class from `__main__` or a notebook whole, where pickle sends its name
            self._dumps = importlib.import_module("cloudpickle").dumps
        except ImportError:
            self._dumps = pickle.dumps

    def pack(self, games: list[Game]) -> Parcel:
        places, known = self._places, len(self._places)
        states = [(places.setdefault(type(g), len(places)), attributes(g)) for g in games]
        try:
            if len(places) > known or not self._classes:
                self._classes = self._dumps(list(places))
            return Parcel(self._classes, self._dumps(states))
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            names = ", ".join(kind.__name__ for kind in places)
            raise ArgumentError(f"{names} cannot be sent to a worker: {error}") from None


@functools.lru_cache(maxsize=1)
def _classes(pickled: bytes) -> list[type[Game]]:
    """Loading a class again would replace its methods, and the compiler would have to look anew."""
    classes: list[type[Game]] = pickle.loads(pickled)
    return classes


def work(job: Job, settings: Settings, sent: Parcel | list[Game]) -> tuple[list[Any], float]:
    """The answers, and the seconds they took. Each thread keeps its engine, and so its table."""
    from outplay.engine import Engine

    if getattr(_local, "settings", None) != settings:
        _local.engine = Engine(table_mb=settings[0], compiled=settings[1])
        _local.settings = settings
    started = perf_counter()
    answers = job(_local.engine, sent.open() if isinstance(sent, Parcel) else sent)
    return answers, perf_counter() - started
