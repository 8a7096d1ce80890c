"""Everything outside the game's state that a compilation relied on.

The translator reaches functions, globals and constants only through `Lookups`, which records each
step from the game's class and a digest of what it found. Compiled code is used again only if the
same steps still find the same things, so it cannot go stale.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from enum import StrEnum, auto
from inspect import ismethod
from itertools import islice
from typing import Any, NamedTuple

from outplay.compiler.descriptions import (
    CONTAINERS,
    changeable_parts,
    describe,
    is_data,
    orders_in,
    parts_of,
    sets_in,
)
from outplay.game.codecs import arrays
from outplay.game.codecs.base import ATOMS, CODECS, digest, name_of
from outplay.game.states import MISSING, attributes, is_array


class How(StrEnum):
    """The ways of finding something in a holder, by a name."""

    ROOT = auto()  # the game's class
    OWN = auto()  # an attribute of the game itself
    HELD = auto()  # "name 2": the third class or function of that name that the state holds
    FIELD = auto()  # an attribute of another object itself
    FIELDS = auto()  # the names of all of those
    CLASS = auto()  # in a class and its bases
    SUPER = auto()  # "name 2": in a class's bases, from the second on
    ATTRIBUTE = auto()  # as `getattr` finds it
    TYPE = auto()  # of an object
    INNER = auto()  # "2": the third object or class inside some data
    GLOBAL = auto()  # of a function
    IMPORT = auto()  # "module a,b": what a function's `from module import a, b` finds
    CELL = auto()  # "2": a function's third free variable
    DEFAULT = auto()  # of a function, by its keyword or its negative place
    ORDER = auto()  # "0,2": the order of the first and the third set in some data or function
    SHARING = auto()  # which of the containers that the earlier steps found are one and the same


class Step(NamedTuple):
    how: How
    parent: int  # the earlier step whose find this one looks into
    name: str
    digest: str


def steps_from(rows: Iterable[Any]) -> list[Step]:
    """As JSON gives them back."""
    return [Step(How(how), *rest) for how, *rest in rows]


LOOSE = "loose"  # in place of a digest: any data will do, as it is not compiled in
_MAY_BE_LOOSE = (How.FIELD, How.CLASS, How.SUPER, How.ATTRIBUTE, How.GLOBAL, How.CELL, How.DEFAULT)
UNREAD = "unread"  # likewise: the rules only write to it
_SCOPES = {How.GLOBAL: How.GLOBAL, How.ATTRIBUTE: How.GLOBAL, How.FIELD: How.FIELD}
_SCOPES |= {How.CLASS: How.CLASS, How.SUPER: How.CLASS}
MOST_HELD = 100_000


class Loose:
    """What `take` gives for data that is to be packed for each search."""

    def __init__(self, name: str, step: int) -> None:
        self.name, self.step = name, step


class Ignored(NamedTuple):
    """What `take` gives for a tally or a log."""

    key: Hashable


def may_be_unread(value: object) -> bool:
    """Whether its methods and operators are all Python's own."""
    return type(value) in ATOMS or type(value) in CONTAINERS


def loose_name(step: Step) -> str:
    return f"@{step.name}"


def held_by(game: object) -> Iterator[Any]:
    """The classes and functions in a game's state."""
    waiting, seen = [*attributes(game).values()], {id(game)}
    for value in islice(waiting, MOST_HELD):
        if type(value) not in ATOMS and id(value) not in seen:
            seen.add(id(value))
            if CODECS[type(value)].name == "shared":
                yield value
                continue
            if ismethod(value):
                waiting += value.__func__, value.__self__
                continue
            waiting.append(type(value))
            if isinstance(value, dict | list | tuple | set | frozenset | deque) or is_array(value):
                waiting += [*parts_of(value), getattr(value, "default_factory", None)]
            if CODECS[type(value)].name != "member":
                waiting += attributes(value).values()


def in_classes(classes: Iterable[type], name: str) -> Any:
    return next((vars(base)[name] for base in classes if name in vars(base)), MISSING)


def objects_in(value: object) -> list[object]:
    met: list[object] = []
    describe(value, met)
    return _distinct(met)


def _distinct(objects: list[object]) -> list[object]:
    return list({id(found): found for found in objects}.values())


class Lookups:
    def __init__(
        self,
        game: object,
        loose: Collection[str] = (),
        unread_as: Callable[[Hashable, Any], Hashable | None] = lambda variable, value: None,
    ) -> None:
        """`unread_as` is given a variable and its value, and has a key if nothing reads them."""
        self.game, self._loose, self._unread_as = game, {*loose}, unread_as
        self._unread: dict[int, Hashable] = {}  # by their steps
        self.pinned: set[tuple[How, str]] = set()
        self._held: list[Any] | None = None
        self.is_tainted = False  # some step goes by way of an attribute that has been forgotten
        self.is_reordered = False  # a replay has found a set in another order
        self._loose_places: set[int] = set()  # in a replay
        self._ordered: dict[int, object] = {}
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
        step = self.steps[place := self._step(how, self._places[id(holder)], name)]
        if step.digest == UNREAD:
            return Ignored(self._unread[place])
        return (
            Loose(f"{loose_name(step)}.{place}", place)
            if step.digest == LOOSE
            else self.found[place]
        )

    def _step(self, how: How, parent: int, name: str) -> int:
        if (key := (how, parent, name)) not in self._taken:
            self._taken[key] = len(self.steps)
            self._record(*key, self._follow(how, self.found[parent], name))
        return self._taken[key]

    def pin(self, how: How, holder: object, name: str) -> None:
        """Looks up something that is compiled in, even if its name is a loose one."""
        step = self.steps[place := self._step(how, self._places[id(holder)], name)]
        self.pinned.add((how, name))
        if step.digest == LOOSE:
            self.steps[place] = step._replace(digest=digest(describe(self.found[place]), []))

    def keep_order(self, members: object) -> None:
        """Notes that the order of a constant set is compiled in. Processes may differ in it."""
        self._ordered[id(members)] = members

    def finish(self, compares: bool) -> None:
        """Takes the last steps. `compares` is whether the rules ask `is` of a constant."""
        if self._ordered:
            for place, value in self._compiled_in():
                numbers = [n for n, one in enumerate(sets_in(value)) if id(one) in self._ordered]
                if numbers:
                    self._step(How.ORDER, place, ",".join(map(str, numbers)))
        if compares:
            self._step(How.SHARING, 0, "")

    def _compiled_in(self) -> list[tuple[int, Any]]:
        return [
            (place, self.found[place])
            for place, step in enumerate(self.steps)
            if step.how not in (How.ROOT, How.ORDER, How.SHARING)
            if step.digest not in (LOOSE, UNREAD)
        ]

    def _sharing(self) -> list[int]:
        found = [value for at, value in self._compiled_in() if self.steps[at].how is not How.OWN]
        parts = [part for one in found for part in changeable_parts(one, with_tuples=True)]
        firsts: dict[int, int] = {}
        return [
            firsts.setdefault(id(part), len(firsts))
            for part in parts
            if not isinstance(part, tuple)
        ]

    def _namesakes(self, name: str) -> list[Any]:
        if self._held is None:
            self._held = [*held_by(self.game)]
        return [one for one in self._held if name_of(one).replace(" ", "") == name]

    def find_held(self, shared: object) -> bool:
        name = name_of(shared).replace(" ", "")
        for number, found in enumerate(self._namesakes(name)):
            if found is shared:
                return self.take(How.HELD, type(self.game), f"{name} {number}") is shared
        return False

    def forget_own(self, name: str) -> None:
        """Notes that an attribute is not a constant after all. Its step then checks nothing."""
        if (place := self._taken.get((How.OWN, 0, name))) is not None:
            self.is_tainted |= any(step.parent == place for step in self.steps[place + 1 :])
            self.steps[place] = Step(How.ROOT, 0, "", "")

    def parts(self) -> set[int]:
        """The ids of all that the steps have found which could change."""
        found = [value for _, value in self._compiled_in()]
        parts = [part for value in found for part in changeable_parts(value)]
        return {id(arrays.owner(one) if is_array(one) else one) for one in (*found, *parts)}

    def _follow(self, how: How, holder: Any, name: str) -> Any:
        word, _, number = name.partition(" ")
        match how:
            case How.OWN:
                return attributes(self.game).get(name, MISSING)
            case How.HELD:
                return self._namesakes(word)[int(number)]
            case How.IMPORT:
                module, names = word.lstrip("."), [*filter(None, number.split(","))]
                try:
                    return __import__(
                        module, holder.__globals__, None, names, len(word) - len(module)
                    )
                except ImportError:
                    return MISSING
            case How.TYPE:
                return type(holder)
            case How.FIELD:
                return attributes(holder).get(name, MISSING)
            case How.FIELDS:
                return (*attributes(holder),)
            case How.ORDER:
                return orders_in(holder, name)
            case How.SHARING:
                return self._sharing()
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

    def _is_unread(self, how: How, holder: Any, name: str, value: object) -> bool:
        if (place := len(self.steps)) in self._unread:  # in a replay
            return may_be_unread(value)
        variable: Hashable = _SCOPES.get(how), name.partition(" ")[0]
        if how is How.CELL:
            variable = id(holder.__closure__[int(name)])
        if (key := self._unread_as(variable, value)) is not None:
            self._unread[place] = key
        return place in self._unread

    def _record(self, how: How, parent: int, name: str, value: object) -> None:
        place, met = len(self.steps), list[object]()
        if how in _MAY_BE_LOOSE and self._is_unread(how, self.found[parent], name, value):
            self.steps.append(Step(how, parent, name, UNREAD))
            self.found.append(value)
            return
        description = describe(value, met)
        is_named = f"@{name}" in self._loose and how in _MAY_BE_LOOSE
        if (is_named or place in self._loose_places) and is_data(value) and not met:
            self.steps.append(Step(how, parent, name, LOOSE))
            self.found.append(value)
            return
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

    def replay(self, steps: list[Step], differing: set[str] | None = None) -> bool:
        """Whether recorded steps find the same things today, but for data that is `differing`."""
        self._loose_places = {place for place, step in enumerate(steps) if step.digest == LOOSE}
        self._unread = {place: None for place, step in enumerate(steps) if step.digest == UNREAD}
        try:
            for place, step in enumerate(steps):
                if place == len(self.steps) and step.how is How.ROOT:
                    self.steps.append(step)
                    self.found.append(None)
                elif place == len(self.steps) and step.how is not How.INNER:
                    self._step(step.how, step.parent, step.name)
                if self.steps[place] == step:
                    continue
                if self.steps[place][:3] != step[:3]:
                    return False
                if step.how is How.ORDER:
                    self.is_reordered = True
                elif differing is None or not is_data(self.found[place]):
                    return False
                elif step.how is How.OWN or step.how in _MAY_BE_LOOSE:
                    differing.add(step.name if step.how is How.OWN else loose_name(step))
        except (AttributeError, LookupError, TypeError, ValueError):
            return False
        return True
