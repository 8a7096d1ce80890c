"""What translation learns about the objects that have to be in memory.

It starts out hopeful: every pool closed, every list of one length, no field ever changed, and each
of the kind that it has now. Code that shows otherwise changes the fact, and every function that has
relied on it is translated again. Facts only ever change one way, so that comes to an end.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from outplay.compiler.contents import ITEMS, is_vector
from outplay.compiler.front.values import Value
from outplay.compiler.ir import Block, Cell, Home, Struct, Where

UNSEEN = -1  # the length of a pool's vectors, before it has any


@dataclass(eq=False)
class Unit:
    """A rule call, or a function that is not inlined."""

    name: str
    start: Any  # given an interpreter, gives the first frame and what to do with the result
    blocks: list[Block] = field(default_factory=list)
    callees: list[Unit] = field(default_factory=list)
    anchors: list[Anchor] = field(default_factory=list)  # that its code refers to
    # For `in_place`: its overwritings, what each copy shares and copies, and what each call holds.
    overwritings: list[Any] = field(default_factory=list)
    shared: list[tuple[Pool, object]] = field(default_factory=list)
    trees: list[tuple[Pool, object]] = field(default_factory=list)
    calls: list[tuple[Unit, set[Pool]]] = field(default_factory=list)
    facts: Any = None  # a list of those that it has used, if it is a call that is folded
    catching: bool = False  # its caller may catch what it raises
    lists_moves: bool = False
    gives_values: bool = False
    cached: Hashable = None  # the innermost cached function that it is called by
    where: Where = Where("", 0)  # noqa: RUF009
    is_outdated: bool = True
    is_running: bool = False


class Fact:
    def __init__(self) -> None:
        self.users: set[Unit] = set()

    def change(self) -> None:
        for unit in self.users:
            unit.is_outdated = True
        self.users = set()


class Field(Fact):
    """A value that can stand for anything the field holds, and a cell for each of its leaves."""

    def __init__(self, name: str, pool: Pool | None = None, home: Home = Home.SCRATCH) -> None:
        super().__init__()
        self.name, self.pool, self.home = name, pool, home
        self.key = name
        self.template: Value | None = None
        self.cells: list[Cell] = []
        self.is_used = self.is_stored = False
        self.adopted = 0  # residents whose values the template covers


class Pool(Fact):
    """All the objects of one kind that the rules may mix up. See `compiler.forms`."""

    def __init__(self, kind: Any, name: str) -> None:
        super().__init__()
        self.kind, self.name = kind, name
        self.is_vector = is_vector(kind)
        self.fields: dict[str, Field] = {}
        self.residents: list[Any] = []  # those that exist before the search
        self.places: dict[int, int] = {}
        self.length: int | None = UNSEEN
        self.is_open = self.is_resized = self.is_shortened = self.is_loose = False
        self.has_shared = False  # some resident is a constant, and not the game's own
        self.is_compared = self.is_copied = self.is_shuffled = self.is_in_order = False
        self.unhidden: set[str] = set()  # members of the class that no object has hidden so far
        self.is_listed = False  # the rules have asked for all of its objects' fields
        self.merged_into: Pool | None = None
        self.number = 0
        self.struct = Struct()
        self.starts = Cell(f"{name} starts", Home.CONSTANT, 0)
        self.header = [Cell(f"{name} {part}", Home.HEAP, 1) for part in ("length", "room", "items")]
        if self.is_vector:
            self.add_field(ITEMS)

    def add_field(self, key: str) -> Field:
        joint = "" if key == ITEMS or not self.name else "."
        made = self.fields[key] = Field(f"{self.name}{joint}{key}", self)
        made.key = key
        return made

    def find(self) -> Pool:
        pool = self
        while pool.merged_into:
            pool = pool.merged_into
        return pool

    def learn(self, name: str, matters: bool = True) -> None:
        """Sets one of the flags."""
        if not getattr(self, name):
            setattr(self, name, True)
            if matters:
                self.change()

    def note_length(self, length: int | None) -> None:
        if self.length is not None and length != UNSEEN and length != self.length:
            self.length = length if self.length == UNSEEN else None
            self.change()

    def add_resident(self, value: Any) -> int:
        if id(value) not in self.places:
            self.places[id(value)] = len(self.residents)
            self.residents.append(value)
            if self.is_vector:
                self.note_length(value.size if hasattr(value, "dtype") else len(value))
            if not self.is_open:
                self.change()
        return self.places[id(value)]

    def put_in_order(self, values: Sequence[Any]) -> None:
        """If they are all its residents, as a board's rows are, they are numbered in this order."""
        ids = [*map(id, values)]
        if self.is_open or self.is_in_order or sorted(ids) != sorted(self.places):
            return
        if ids != [*self.places]:
            self.residents, self.places = [*values], {one: at for at, one in enumerate(ids)}
            for one in self.fields.values():
                one.adopted *= one.adopted == len(ids)
            self.learn("is_in_order")

    @property
    def is_bounded(self) -> bool:
        """Whether its lists change their length, and lie in the state for all that."""
        return self.is_resized and not self.is_open

    def changeable(self) -> Iterator[Field]:
        return (one for one in self.fields.values() if one.is_stored)


@dataclass(eq=False)
class Anchor:
    """A constant that the code refers to in memory."""

    pool: Pool
    value: Any
    address: int = 0  # if the pool is open
