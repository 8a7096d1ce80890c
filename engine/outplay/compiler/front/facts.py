"""What translation learns about a game, and the memory that it lays out for it.

Translation starts out hopeful: every attribute a constant, every list of known length. When the
code shows otherwise, the lesson goes into `Facts` and translation starts again.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NoReturn

from outplay.compiler import ir, schemas
from outplay.compiler.front.values import Value
from outplay.compiler.ir import Cell, Refusal
from outplay.compiler.lookups import Lookups
from outplay.compiler.schemas import Schema, Seq
from outplay.states import MISSING

LIST_CAPACITY = 1024
MOST_STATE = 4096  # integers

STATE_ADVICE = "use only ints, bools, and fixed-length lists, tuples or arrays of them"


class Restart(Exception):
    """A new fact makes the translation so far worthless."""


class Retry(Exception):
    """A new fact about a local list. Only the current question has to be translated again."""


@dataclass
class Facts:
    parameters: set[str]  # attributes that never change in a search, but differ between games
    optional: set[str]  # cells that may hold None
    changing: set[str] = field(default_factory=set)
    dtypes: dict[str, str] = field(default_factory=dict)
    buffered: set[Hashable] = field(default_factory=set)  # places that make lists of any length
    unrolling: dict[str, int] = field(default_factory=dict)  # methods that needed less of it


@dataclass(eq=False)
class Buffer:
    """The memory of a list. It gets a cell for each leaf of the first item put into it."""

    home: str
    template: Value | None = None
    cells: list[Cell] = field(default_factory=list)


class World:
    """One attempt at translating a game."""

    def __init__(self, game: object, facts: Facts) -> None:
        self.game = game
        self.facts = facts
        self.lookups = Lookups(game)
        self.cells: list[Cell] = []
        self.fields: dict[str, Schema] = {}
        self.buffers: dict[Hashable, Buffer] = {}
        self.origins: dict[int, str] = {}  # by id, the lists inside attributes taken as constant
        self._tables: dict[int, tuple[object, Schema]] = {}
        self.tuples: dict[tuple[int, ...], tuple[int, ...]] = {}  # so that equal ones share a table
        self.dicts: dict[object, dict[object, object]] = {}
        self.keep: list[object] = []  # objects known by their ids, which must not be reused

    def new_cell(self, name: str, home: str, count: int = 0, origin: str | None = None) -> Cell:
        self.cells.append(Cell(name, home, count, origin=origin))
        return self.cells[-1]

    def _lay_out(self, value: Any, name: str, home: str, origin: str | None) -> Schema:
        def new_cell(path: str) -> Cell:
            return self.new_cell(path, home, origin=origin)

        known = len(self.cells)
        try:
            schema = schemas.infer([value], name, new_cell, loose=home == ir.PARAMETER)
        except Refusal:
            del self.cells[known:]
            raise
        for leaf in schemas.leaves(schema):
            leaf.optional |= leaf.cell.name in self.facts.optional
            leaf.dtype = leaf.dtype or self.facts.dtypes.get(leaf.cell.name)
        for cell, data in schemas.spread(schema, [value], []):
            cell.data, cell.count = data, len(data)
        return schema

    def table(self, value: object) -> Schema | None:
        """A constant, put into memory so that it can be indexed at run time."""
        if id(value) not in self._tables:
            name = f"table{len(self._tables)}"
            try:
                schema = self._lay_out(value, name, ir.CONSTANT, self.origins.get(id(value)))
            except Refusal:
                return None
            self._tables[id(value)] = value, schema
        return self._tables[id(value)][1]

    def field(self, name: str) -> Schema:
        """The memory of an attribute that changes, or of a parameter."""
        if name not in self.fields:
            value = getattr(self.game, name, MISSING)
            if value is MISSING:
                raise Refusal(f"self.{name} does not exist yet; give it a value in __init__")
            home = ir.STATE if name in self.facts.changing else ir.PARAMETER
            try:
                schema = self._lay_out(value, name, home, name)
            except Refusal as refusal:
                raise Refusal(f"self.{name} {refusal.reason}; {STATE_ADVICE}") from None
            if home == ir.STATE:
                _check_state(name, schema)
            self.fields[name] = schema
        return self.fields[name]

    def note_origin(self, value: object, name: str, depth: int = 0) -> None:
        if schemas.kind_of(value) and depth < 8:
            self.origins.setdefault(id(value), name)
            for item in value if isinstance(value, list | tuple) else ():
                self.note_origin(item, name, depth + 1)

    def must_change(self, name: str | None) -> NoReturn:
        if name is None:
            raise Refusal("this changes a list that all games share; make it in __init__, on self")
        if name in self.facts.changing:
            raise Refusal(f"self.{name} shares a list with another attribute; copy it in __init__")
        self.facts.changing.add(name)
        raise Restart


def _check_state(name: str, schema: Schema) -> None:
    if any(isinstance(part, Seq) and part.starts for part in schemas.parts(schema)):
        raise Refusal(f"the rows of self.{name} differ in length; pad them to one length")
    if sum(cell.count for cell in schemas.cells(schema)) > MOST_STATE:
        raise Refusal(f"self.{name} has more than {MOST_STATE} items, and is copied at every move")
