"""Everything outside the game's state that a compilation relied on.

The translator reaches functions, globals and constants only through `Lookups`, which records each
step from the game's class and a digest of what it found. Compiled code is used again only if the
same steps still find the same things, so it cannot go stale.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from enum import StrEnum, auto
from typing import Any, NamedTuple

from outplay.compiler.descriptions import describe, is_data
from outplay.model.codecs.base import digest
from outplay.model.states import MISSING, attributes


class How(StrEnum):
    """The ways of finding something in a holder, by a name."""

    ROOT = auto()  # the game's class
    OWN = auto()  # an attribute of the game itself
    HELD = auto()  # "name 2": the third class of the values in an attribute that is not constant
    FIELD = auto()  # an attribute of another object itself
    CLASS = auto()  # in a class and its bases
    SUPER = auto()  # "name 2": in a class's bases, from the second on
    ATTRIBUTE = auto()  # as `getattr` finds it
    TYPE = auto()  # of an object
    INNER = auto()  # "2": the third object or class inside some data
    GLOBAL = auto()  # of a function
    CELL = auto()  # "2": a function's third free variable
    DEFAULT = auto()  # of a function, by its keyword or its negative place


class Step(NamedTuple):
    how: How
    parent: int  # the earlier step whose find this one looks into
    name: str
    digest: str


def in_classes(classes: Iterable[type], name: str) -> Any:
    return next((vars(base)[name] for base in classes if name in vars(base)), MISSING)


def objects_in(value: object) -> list[object]:
    met: list[object] = []
    describe(value, met)
    return _distinct(met)


def _distinct(objects: list[object]) -> list[object]:
    return list({id(found): found for found in objects}.values())


class Lookups:
    def __init__(self, game: object) -> None:
        self.game = game
        self.steps: list[Step] = []
        self.found: list[Any] = []
        self._places: dict[int, int] = {}
        self._taken: dict[tuple[How, int, str], int] = {}
        self._record(How.ROOT, 0, "", type(game))

    def knows(self, holder: object) -> bool:
        return id(holder) in self._places

    def place_of(self, holder: object) -> int:
        return self._places[id(holder)]

    def take(self, how: How, holder: object, name: str) -> Any:
        """Looks `name` up in something found earlier. Gives MISSING if it is not there."""
        key = how, self._places[id(holder)], name
        if key not in self._taken:
            self._taken[key] = len(self.steps)
            self._record(*key, self._follow(how, holder, name))
        return self.found[self._taken[key]]

    def _follow(self, how: How, holder: Any, name: str) -> Any:
        word, _, number = name.partition(" ")
        match how:
            case How.OWN:
                return attributes(self.game).get(name, MISSING)
            case How.HELD:
                return objects_in(getattr(self.game, word))[int(number)]
            case How.TYPE:
                return type(holder)
            case How.FIELD:
                return attributes(holder).get(name, MISSING)
            case How.CLASS | How.SUPER:
                return in_classes(holder.__mro__[int(number or 0) :], word)
            case How.GLOBAL:
                return holder.__globals__.get(name, holder.__builtins__.get(name, MISSING))
            case How.CELL:
                try:
                    return holder.__closure__[int(name)].cell_contents
                except ValueError:  # not yet assigned
                    return MISSING
            case How.DEFAULT if name.startswith("-"):
                given = holder.__defaults__ or ()
                return given[int(name)] if -int(name) <= len(given) else MISSING
            case How.DEFAULT:
                return (holder.__kwdefaults__ or {}).get(name, MISSING)
        return getattr(holder, name, MISSING)

    def _record(self, how: How, parent: int, name: str, value: object) -> None:
        place, met = len(self.steps), list[object]()
        description = describe(value, met)
        if is_data(value):
            inner = _distinct(met)
            order = {id(found): number for number, found in enumerate(inner)}
            identity: object = [order[id(found)] for found in met]
        else:  # later steps look into the first find of an object, so a second must be that one
            inner, identity = [], (self._places.setdefault(id(value), place), value is self.game)
        self.steps.append(Step(how, parent, name, digest(description, identity)))
        self.found.append(value)
        for number, found in enumerate(inner):
            self._record(How.INNER, place, str(number), found)

    def replay(self, steps: list[Step]) -> bool:
        """Whether recorded steps find the same things today."""
        try:
            for place, step in enumerate(steps):
                if place == len(self.steps) and step.how is not How.INNER:
                    self.take(step.how, self.found[step.parent], step.name)
                if self.steps[place] != step:
                    return False
        except (AttributeError, LookupError, TypeError, ValueError):
            return False
        return True

    def without(self, names: Collection[str]) -> Lookups:
        """The same steps, less those through attributes that have turned out not to be constant."""
        fewer = Lookups(self.game)
        for how, parent, name, _ in self.steps[1:]:
            dropped = how is How.INNER or (how is How.OWN and name in names)
            if not dropped and fewer.knows(self.found[parent]):
                fewer.take(how, self.found[parent], name)
        return fewer
