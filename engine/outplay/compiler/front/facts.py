"""All that the translation of one game has learnt so far."""

from __future__ import annotations

import enum
import functools
from collections import Counter, OrderedDict
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, field, replace
from time import process_time
from typing import Any, TypeVar

from outplay.compiler import contents
from outplay.compiler.descriptions import changeable_parts
from outplay.compiler.domains import Domain
from outplay.compiler.front.library import is_ours
from outplay.compiler.front.pools import Anchor, Fact, Field, Pool, Unit
from outplay.compiler.ir import BUDGET_SECONDS, Cell, Home, Refusal, Where
from outplay.compiler.lookups import How, Lookups, in_classes, may_be_unread
from outplay.compiler.texts import Texts
from outplay.game.codecs import arrays
from outplay.game.codecs.base import is_built_in
from outplay.game.dependencies import dependencies
from outplay.game.redeals import redealt_names
from outplay.game.spec import spec_of
from outplay.game.states import is_array

T = TypeVar("T")


# Memory holds only the contents of these, so a subclass must leave the way to them alone.
_BY_CONTENTS = {
    int: ("__int__", "__index__"),
    tuple: ("__iter__", "__len__", "__getitem__", "__reversed__"),
    list: ("__iter__", "__len__", "__getitem__", "__setitem__", "__reversed__", "append", "pop"),
    OrderedDict: ("__getitem__", "__setitem__", "__delitem__"),
    Counter: ("__setitem__", "get"),
}


@functools.lru_cache(maxsize=1024)
def _built_in_member(kind: type, name: str) -> Any:
    return in_classes(filter(is_built_in, kind.__mro__), name)


def owner_id(value: object) -> int:
    """A view of an array counts as the array."""
    return id(arrays.owner(value) if is_array(value) else value)


class Restart(Exception):
    """The translation must begin again, with other `Modes` or with more of the game as state."""


class WasRead(Restart):
    """These were taken to be `unread`."""


class Unplanned(Exception):
    """The rules do something that the chosen `Layouts` cannot.

    Its arguments are what has to be given up, if that is known: classes, ids and sites.
    """


class NotConstant(Exception):
    """A call cannot be worked out now. See `folding`."""


class OverBudget(Exception):
    """The translation is taking too long."""


class Alphabet(Texts, Fact):
    """It grows as the game shows more characters."""

    def __init__(self) -> None:
        Texts.__init__(self)
        Fact.__init__(self)

    def spelt(self, text: str) -> bytes:
        if new := "".join(dict.fromkeys(c for c in text if c not in self.alphabet)):
            self.alphabet += new
            self.change()
        try:
            return super().spelt(text)
        except ValueError:
            raise Refusal(
                "a string here has a NUL or is too long, or the game uses more than 128 "
                "characters beyond ASCII"
            ) from None

    def code(self, text: str) -> int:
        self.spelt(text)
        self.add(text)
        return super().code(text)


@dataclass
class Order:
    """What is known of where the order of sets goes. See `front.order`."""

    is_read: bool = False  # whether the rules go through any set
    is_exact: bool = False  # whether sets keep the tables that CPython's would
    lists: list[Pool] = field(default_factory=list)  # that may be unordered
    copied: list[Pool] = field(default_factory=list)  # of sets that keep no table
    consumers: set[Hashable] = field(default_factory=set)  # calls of min, max and sorted on those
    shown: list[str] = field(default_factory=list)  # the attributes that `state_dicts` has found


@dataclass
class Modes:
    """Each costs time and changes all the code, so it is off until the rules show a need for it."""

    guesses_kinds: bool = True  # this one is on until a search shows a guess to be wrong
    shapes: Any = None  # what `guesses` has seen of the moves
    columns: dict[int, tuple[Any, dict[str, Any]]] = field(default_factory=dict)  # of each dict
    work: int = 0  # of all the translations so far
    asks_of_dicts: bool = False  # the translation is only for `order.state_dicts`
    exact_types: bool = False  # each type of number has its own code, as True is told from 1
    asks_python: bool = False  # to judge a position, which must then lack nothing
    float_values: bool = False  # `value()` may give a float
    checks_rounding: bool = False  # the last bits of some float depend on the processor
    drains_moves: bool = False  # `moves()` writes to the state, so it may not be left suspended
    unfolded: set[Hashable] = field(default_factory=set)  # each call of these makes its own lists
    # What the rules write outside the state, by a variable's scope and name, or by the id of a cell
    # or a container. Each has the other ways by which they might read it.
    unread: dict[Hashable, set[Hashable]] = field(default_factory=dict)
    read: set[Hashable] = field(default_factory=set)  # those that they do


@dataclass
class Survey:
    """What `compiler.layouts` needs to know of sets and dicts. Each is known by its *column* of
    keys: a pool, or the site of a list that is not in memory yet."""

    made: set[tuple[Hashable, object]] = field(default_factory=set)  # creation site, and column
    links: set[tuple[object, object]] = field(default_factory=set)  # columns that belong together
    looped: set[object] = field(default_factory=set)
    looped_by_key: set[object] = field(default_factory=set)  # dicts, and not for their values alone


@dataclass
class Layouts:
    """What `compiler.layouts` has chosen. Objects that exist now are known by their ids."""

    # Each dense set or dict has the name of the field of its words.
    domains: dict[str, Domain] = field(default_factory=dict)
    sites: dict[Hashable, str] = field(default_factory=dict)  # for those that the rules make
    residents: dict[int, str] = field(default_factory=dict)
    inline: frozenset[type] = frozenset()
    in_place: set[int] = field(default_factory=set)
    bounded: set[int] = field(default_factory=set)
    changed: set[int] = field(default_factory=set)  # those that a copy cannot share
    growth: int = 0  # how often a search has outgrown a bounded list
    given_up: frozenset[object] = frozenset()

    @property
    def has_choices(self) -> bool:
        return bool(self.domains or self.inline or self.in_place)

    def without(self, given_up: Collection[object]) -> Layouts:
        """A copy, which a translation may add its twins to."""
        names = "inline", "in_place", "bounded"
        kept: Any = {name: getattr(self, name).difference(given_up) for name in names}
        kept |= {"changed": {*self.changed}, "residents": {**self.residents}}
        return replace(self, **kept, given_up=frozenset(given_up))


def _is_within(name: str, wholes: Iterable[str]) -> bool:
    return any(name == one or name.startswith((f"{one}.", f"{one}[")) for one in wholes)


class Context:
    def __init__(self, game: Any, loose: frozenset[str], modes: Modes, layouts: Layouts) -> None:
        """`loose` names what differs between games, and so is not to be compiled in."""
        self.game, self.loose, self.modes = game, loose, modes
        self.layouts, self.survey = layouts.without(layouts.given_up), Survey()
        self.twins: dict[int, tuple[Any, object]] = {}  # by id, with its site. See `in_place`.
        self.tops: dict[int, Any] = {}  # those of them that no other holds
        self.lookups = Lookups(game, loose, self._unread_as)
        self._written = dependencies(game).writes.changed
        self.due = process_time() + BUDGET_SECONDS
        self.busy = Counter[Where]()  # the paths that have been followed from each line
        self.unit = Unit("", None)
        self.functions: dict[Hashable, Any] = {}
        self.root = Pool(type(game), "")  # its fields are the attributes that are not constants
        self.root.add_resident(game)
        self.pools = [self.root]
        self.attributes: dict[str, Fact] = {}  # of the game, those taken to be constants
        self.given: dict[str, int] = {}  # the root's fields that are constants, with their steps
        self.moves, self.values = Field("move", home=Home.MOVE), Field("value", home=Home.VALUES)
        self.scratch: list[Field] = []
        self.tables: list[Cell] = []
        self.texts = Alphabet()
        self.anchors: dict[Hashable, Anchor] = {}
        self.end_of_constants = Anchor(self.root, None)
        self.homes: dict[int, Pool] = {}  # by id, the pool of each resident that can change
        self.rolled: set[Hashable] = set()  # loops that are too costly to unroll
        self.costs: dict[Hashable, int] = {}  # of inlining each function
        self.hints: dict[Hashable, Any] = {}  # what varied round each loop last time
        self.folded: dict[int, tuple[Any, Hashable]] = {}  # by id, what a constant call has made
        self.folding_work = 0
        self.spec, self.redealt = spec_of(game), redealt_names(game)
        writes = dependencies(game).writes
        self._only_redealt = [name for name in self.redealt if not writes.alters(game, name)]
        self.shuffles = False
        self.drops_iterators = False  # of the moves, in asking if the game is over
        self.order = Order()
        self.listed_at: Where | None = None  # the definition of `moves()`
        self._origins: dict[int, list[str]] = {}  # by id, the lists inside constant attributes
        self._members: dict[tuple[type, str], Any] = {}
        self._made: dict[Hashable, tuple[object, Any]] = {}

    @property
    def writes_outside(self) -> bool:
        return bool(self._written)

    def use(self, fact: Fact) -> None:
        fact.users.add(self.unit)
        if self.unit.facts is not None:
            self.unit.facts.append(fact)

    def once(self, key: Hashable, make: Callable[[], T], about: object = None) -> T:
        """Something that is made once for a key, or for a key and one particular object."""
        if (key, id(about)) not in self._made:
            self._made[key, id(about)] = about, make()
        made: T = self._made[key, id(about)][1]
        return made

    def _unread_as(self, variable: Hashable, value: object) -> Hashable | None:
        """The key in `Modes.unread` of something that is looked up, if it has one."""
        modes, parts = self.modes, self._written and {*map(id, changeable_parts(value))}
        if variable not in modes.unread:
            if not parts or parts.isdisjoint(self._written) or id(value) in modes.read:
                return None
            variable = id(value)
        modes.unread.setdefault(variable, set()).update(map(id, changeable_parts(value)))
        if not may_be_unread(value):
            raise WasRead(variable)
        return variable

    def need_exact_types(self) -> None:
        if not self.modes.exact_types:
            self.modes.exact_types = True
            raise Restart

    # Classes

    def member(self, kind: type, name: str) -> Any:
        """What a class or its bases hold under a name, or MISSING."""
        if (kind, name) not in self._members:
            if is_built_in(kind) or is_ours(kind) or kind is enum.EnumType:
                self._members[kind, name] = in_classes(kind.__mro__, name)
            else:
                self.know(kind)
                self._members[kind, name] = self.lookups.take(How.CLASS, kind, name)
        return self._members[kind, name]

    def know(self, shared: Any) -> None:
        """Finds a way to a class or a function that the game's state holds."""
        if not self.lookups.knows(shared) and not self.lookups.find_held(shared):
            raise Refusal(f"{shared!r} cannot be found from the game; name it in the rules")

    def inherits(self, kind: type, name: str) -> bool:
        """Whether a class has only what its built-in bases give it, under a name."""
        return self.member(kind, name) is _built_in_member(kind, name)

    def admit(self, kind: type) -> None:
        """Refuses a subclass that cannot be known by its contents."""
        if is_built_in(kind):
            return
        self.member(kind, "__class__")
        for base, names in _BY_CONTENTS.items():
            if not issubclass(kind, base):
                continue
            for name in names:
                if not self.inherits(kind, name):
                    reason = f"{kind.__name__} has its own {name}"
                    raise Refusal(f"{reason}; use a plain {base.__name__}")

    # Memory

    def table(self, numbers: tuple[int, ...]) -> Cell:
        def make() -> Cell:
            name = f"table{len(self.tables)}"
            self.tables.append(Cell(name, Home.CONSTANT, len(numbers), [*numbers]))
            return self.tables[-1]

        return self.once(numbers, make)

    def is_loose(self, name: str) -> bool:
        return _is_within(name, self.loose)

    def is_redealt(self, name: str) -> bool:
        """Whether it differs between the worlds of one search, and so is part of the state."""
        return _is_within(name, self.redealt)

    def pool_at(self, site: Hashable, kind: Any, name: str = "") -> Pool:
        def make() -> Pool:
            pool = Pool(kind, name or f"{getattr(kind, '__name__', 'array')}@{len(self.pools)}")
            if self.is_loose(name):
                pool.is_loose, pool.length = True, None
            elif kind in (list, dict, set) and _is_within(name, self._only_redealt):
                # Its size may differ from world to world, though no move changes it.
                pool.is_open, pool.is_resized, pool.length = True, kind is list, None
            self.pools.append(pool)
            return pool

        return self.once((site, kind), make).find()

    def fields_of(self, record: Any) -> dict[str, Any]:
        def make() -> dict[str, Any]:
            if name := self.layouts.residents.get(id(record)):
                return contents.dense_fields(record, name, self.layouts.domains[name])
            fields = contents.fields_of(record, self.texts)
            if isinstance(record, dict):  # a layout knows its lists by their ids
                _, known = self.modes.columns.setdefault(id(record), (record, fields))
                known["_hashes"][:] = fields["_hashes"]
                return known
            return fields

        return self.once("fields", make, record)

    # Constants that turn out to be state

    def note_origin(self, value: object, name: str) -> None:
        def note() -> None:
            for part in changeable_parts(value, with_tuples=True):
                self._origins.setdefault(owner_id(part), []).append(name)

        self.once(("origin", name), note, value)

    def origin_of(self, value: object) -> str | None:
        """The attribute that some data belongs to, while that is taken to be constant."""
        names = (name for name in self._origins_of(value) if name not in self.root.fields)
        return next(names, None)

    def _origins_of(self, value: object) -> list[str]:
        return self._origins.get(owner_id(value), [])

    def was_owned(self, value: object) -> bool:
        """Whether some data belongs to an attribute that is no longer taken to be constant."""
        return bool(self._origins_of(value)) and not self.origin_of(value)

    def awaits_reading(self, value: object) -> bool:
        """Whether some data has just joined the state, and the code that uses it is outdated."""
        fields = [self.root.fields.get(name) for name in self._origins_of(value)]
        return any(field and not field.is_used for field in fields)

    def manage(self, name: str) -> Field:
        """Has an attribute of the game packed into memory for each search."""
        if name not in self.root.fields:
            self.root.add_field(name)
            self.root.change()
            self.lookups.forget_own(name)
            self.attributes.setdefault(name, Fact()).change()
        return self.root.fields[name]
