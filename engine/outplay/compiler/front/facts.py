"""What translation learns about a game, and the memory that it lays out for it.

Translation starts out hopeful: every attribute a constant, every list of known length, every type
the one that it has now. When the code shows otherwise, the lesson goes into `Facts` and translation
starts again.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from types import NoneType
from typing import Any, NoReturn, TypeVar

from outplay.compiler import schemas
from outplay.compiler.descriptions import changeable_parts
from outplay.compiler.front.values import STATE_ADVICE, Value
from outplay.compiler.ir import Cell, Home, Refusal
from outplay.compiler.lookups import How, Lookups, in_classes, objects_in
from outplay.compiler.schemas import Row, Schema, Types
from outplay.model.codecs.base import is_built_in
from outplay.model.states import MISSING

T = TypeVar("T")

LIST_CAPACITY = 1024
MOST_STATE = 4096  # integers

# Memory holds only the contents of ints and tuples, so a subclass must leave the way to them alone.
_BY_CONTENTS = {
    int: ("__int__", "__index__"),
    tuple: ("__iter__", "__len__", "__getitem__", "__reversed__"),
}


class Restart(Exception):
    """A new fact makes the translation so far worthless."""


class Retry(Exception):
    """A new fact about a local list. Only the current question has to be translated again."""


@dataclass
class Facts:
    parameters: set[str]  # attributes that never change in a search, but differ between games
    types: dict[str, Types]  # by a schema's path: what it holds in other positions
    changing: set[str] = field(default_factory=set)
    buffered: set[Hashable] = field(default_factory=set)  # places that make lists of any length
    unrolling: dict[str, int] = field(default_factory=dict)  # methods that needed less of it


@dataclass(eq=False)
class Buffer:
    """The memory of a list: a value that can stand for any item, and a cell for each leaf of it."""

    home: Home
    template: Value | None = None
    cells: list[Cell] = field(default_factory=list)
    is_read: bool = False


class Context:
    """One attempt at translating a game."""

    def __init__(self, game: object, facts: Facts, lookups: Lookups) -> None:
        self.game, self.facts, self.lookups = game, facts, lookups
        self.fields: dict[str, Schema] = {}
        self.buffers: dict[Hashable, Buffer] = {}
        self.is_outdated = False  # so it must start again, once it has learnt what more it can
        self._laid_out: list[Schema] = []
        self._origins: dict[int, str] = {}  # by id, the lists inside attributes taken as constant
        self._made: dict[Hashable, tuple[object, Any]] = {}

    def cells(self) -> list[Cell]:
        cells = [cell for schema in self._laid_out for cell in schema.cells()]
        return cells + [cell for buffer in self.buffers.values() for cell in buffer.cells]

    def buffer(self, key: Hashable, home: Home) -> Buffer:
        return self.buffers.setdefault(key, Buffer(home))

    def once(self, key: Hashable, make: Callable[[], T], about: object = None) -> T:
        """Something that is made once for a key, or for a key and one particular object."""
        if (key, id(about)) not in self._made:
            self._made[key, id(about)] = about, make()
        made: T = self._made[key, id(about)][1]
        return made

    # Classes

    def member(self, kind: type, name: str) -> Any:
        """What a class or its bases hold under a name, or MISSING."""
        if is_built_in(kind):
            return in_classes(kind.__mro__, name)
        return self.lookups.take(How.CLASS, kind, name)

    def inherits(self, kind: type, name: str) -> bool:
        """Whether a class has only what its built-in bases give it, under a name."""
        return self.member(kind, name) is in_classes(filter(is_built_in, kind.__mro__), name)

    def admit(self, kind: type) -> None:
        """Refuses a subclass of int or tuple that cannot be known by its contents."""
        for base, names in _BY_CONTENTS.items():
            for name in names if issubclass(kind, base) and not is_built_in(kind) else ():
                if not self.inherits(kind, name):
                    raise Refusal(
                        f"{kind.__name__} has its own {name}; use a plain {base.__name__}"
                    )

    # Memory

    def _lay_out(self, value: Any, name: str, home: Home, origin: str | None) -> Schema:
        schema = schemas.infer([value], name, home, lambda path: Cell(path, home, 0, origin=origin))
        for part in schema.parts():
            for kind in part.types:
                self.admit(kind)
            learnt = self.facts.types.get(part.path, ())
            part.types |= {kind for kind in learnt if self._may_hold(part, kind)}
        for cell, data in schema.spread([value]):
            cell.data, cell.count = data, len(data)
        self._laid_out.append(schema)
        return schema

    def _may_hold(self, schema: Schema, kind: type) -> bool:
        """What was learnt of another instance may not suit this one."""
        if not is_built_in(kind) and not self.lookups.knows(kind):
            return False
        if isinstance(schema, schemas.Leaf):
            return not issubclass(kind, tuple | list)
        return all(issubclass(held, tuple) for held in (kind, *schema.types))

    def table(self, value: object) -> Schema | None:
        """A constant, put into memory so that it can be indexed at run time."""

        def lay_out() -> Schema | None:
            name = f"table {len(self._laid_out)}"
            try:
                return self._lay_out(value, name, Home.CONSTANT, self.origin_of(value))
            except Refusal:
                return None

        return self.once("table", lay_out, value)

    def field(self, name: str) -> Schema:
        """The memory of an attribute that changes, or of a parameter."""
        if name not in self.fields:
            value = getattr(self.game, name, MISSING)
            if value is MISSING:
                raise Refusal(f"self.{name} does not exist yet; give it a value in __init__")
            for number, found in enumerate(objects_in(value)):
                if isinstance(found, type) and not self.lookups.knows(found):
                    self.lookups.take(How.HELD, type(self.game), f"{name} {number}")
            home = Home.STATE if name in self.facts.changing else Home.PARAMETER
            try:
                schema = self._lay_out(value, name, home, name)
            except Refusal as refusal:
                advice = "" if ";" in refusal.reason else f"; {STATE_ADVICE}"
                raise Refusal(f"self.{name} {refusal.reason}{advice}") from None
            if home is Home.STATE:
                _check_state(name, schema)
            self.fields[name] = schema
        return self.fields[name]

    def learn(self, schema: Schema, types: Types) -> None:
        """Notes that the state is given a value of one of these types."""
        if not types <= schema.types:
            self.facts.types[schema.path] = self.facts.types.get(schema.path, types) | types
            self.is_outdated = True
            if NoneType in types - schema.types:  # which changes how every value is stored
                raise Restart

    # Constants that turn out to be state

    def note_origin(self, value: object, name: str) -> None:
        def note() -> None:
            for part in changeable_parts(value):
                self._origins.setdefault(id(part), name)

        self.once("origin", note, value)

    def origin_of(self, value: object) -> str | None:
        """The attribute that the lists in some data belong to."""
        return next(filter(None, map(self._origins.get, map(id, changeable_parts(value)))), None)

    def must_change(self, name: str | None) -> NoReturn:
        if name is None:
            raise Refusal("this changes a list that all games share; make it in __init__, on self")
        if name in self.facts.changing:
            raise Refusal(f"self.{name} shares a list with another attribute; copy it in __init__")
        self.facts.changing.add(name)
        raise Restart


def _check_state(name: str, schema: Schema) -> None:
    if any(isinstance(part, Row) and part.starts for part in schema.parts()):
        raise Refusal(f"the rows of self.{name} differ in length; pad them to one length")
    if sum(cell.count for cell in schema.cells()) > MOST_STATE:
        raise Refusal(f"self.{name} has more than {MOST_STATE} items, and is copied at every move")
