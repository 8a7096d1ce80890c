"""From what translation has learnt to the forms that `packing` works with."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from outplay.compiler import forms, texts
from outplay.compiler.contents import ITEMS, TABLE
from outplay.compiler.forms import Form, Places, PoolForm, Reference
from outplay.compiler.front import escape_analysis, memory
from outplay.compiler.front.facts import Context
from outplay.compiler.front.kinds.arrays import Array
from outplay.compiler.front.kinds.floats import Float
from outplay.compiler.front.kinds.functions import Function, Method
from outplay.compiler.front.kinds.literals import NONE, Opaque, is_bystander
from outplay.compiler.front.kinds.numbers import Number
from outplay.compiler.front.kinds.objects import Game, Inline, Known
from outplay.compiler.front.kinds.sequences import Range, Tuple
from outplay.compiler.front.kinds.texts import Member, Text
from outplay.compiler.front.pools import Field, Pool
from outplay.compiler.front.shapes import Either, Fixed, Stored
from outplay.compiler.front.templates import options_of, pools_in
from outplay.compiler.front.values import NULL, Value
from outplay.compiler.ir import HEAP_BYTES, Cell, Home, Refusal, Struct, Where
from outplay.compiler.layout import Sizes
from outplay.compiler.lookups import How
from outplay.compiler.packing import Packer, Packing
from outplay.game.states import MISSING
from outplay.searches.rule_calls import KEY, RULE_CALLS

_NO_SIZES = Sizes(0, 0, 8, 0, 0, 0, False, b"")


def plainest_first(value: Value) -> list[type]:
    return sorted(value.types, key=lambda kind: (len(kind.__mro__), kind.__name__))


class Plan:
    def __init__(self, context: Context) -> None:
        self.context, self.live = context, escape_analysis.live_pools(context)
        self.cells: list[Cell] = list(context.tables)
        self.blanks: set[Cell] = set()  # these are zero where their option is not taken
        self.exact: set[Cell] = set()  # these never hold anything but copies of what they do now
        self.structs: list[Struct] = []
        self.floats: dict[Cell, set[int]] = {}  # the bits that each cell of floats begins with
        self.lengths: dict[Cell, set[int]] = {}  # likewise of strings
        self.left_out: list[Where] = []  # the lines that served only cells which are dropped
        self.is_plain = True  # no cell has been dropped, or given another meaning
        self._in_state = {*escape_analysis.reached_from([context.root])}
        self.held = self._in_state | {
            *escape_analysis.reached_from(pools_in(context.moves.template))
        }
        for number, pool in enumerate(self.live):
            pool.number = number
        self.pools = [*map(self._pool, self.live)]
        self.move = self._field(context.moves, Home.MOVE, 1, is_kept=True)
        self._field(context.values, Home.VALUES, 1)
        for field in context.scratch:
            self._field(field, Home.SCRATCH, 1)
        self._note_domains()
        self._sum_up_settings()
        _Survey(self).run()
        self._pin_constants()

    def drop(self, dead: set[Cell]) -> None:
        """The cells keep their forms, by which a game's values are still checked."""
        self.cells = [cell for cell in self.cells if cell not in dead]
        self.floats = {cell: bits for cell, bits in self.floats.items() if cell not in dead}
        self.is_plain &= not any(cell.home is Home.STATE or cell.in_state for cell in dead)
        for struct in self.structs:
            struct.cells = [cell for cell in struct.cells if cell not in dead]
        for cell in dead:
            cell.is_dropped, cell.low, cell.high = True, 0, 0

    def _note_domains(self) -> None:
        for pool, form in zip(self.live, self.pools, strict=True):
            for name in filter(None, escape_analysis.layouts_of(self.context, pool)):
                form.words, form.domain = name, self.context.layouts.domains[name]
                for slots in pools_in(getattr(pool.fields.get("_values"), "template", None)):
                    self.pools[slots.number].has_vacancies = True
                    self.blanks.update(slots.fields[ITEMS].cells)

    def _sum_up_settings(self) -> None:
        """A key need not cover what the rules never change, so the table's salt has to."""
        if not any(
            one.form is KEY and one.method and one.is_for(self.context.spec)
            for one in RULE_CALLS.values()
        ):
            return
        names = [
            name
            for name, field in self.context.root.fields.items()
            if not field.is_stored and memory.is_moving(field)
            if not any(map(escape_analysis.is_changed, pools_in(field.template)))
        ]
        if names:
            self.cells.append(cell := Cell("settings", Home.PARAMETER, 1))
            cell.is_word = True
            self.pools[0].settings, self.pools[0].summary = names, cell

    def _pin_constants(self) -> None:
        """Records the way to all that memory holds of the constants, so that a change is seen."""
        lookups, compares = self.context.lookups, False
        for (pool, _), resident in escape_analysis.shared_residents(self.context).items():
            compares |= pool.is_compared
            if pool.kind is frozenset and TABLE in pool.fields:
                lookups.keep_order(resident)
            if lookups.knows(resident) and not pool.is_vector:
                lookups.pin(How.TYPE, resident, "__class__")
                for name in sorted(pool.fields.keys() | pool.unhidden):
                    lookups.pin(How.FIELD, resident, name)
                if pool.is_listed:
                    lookups.pin(How.FIELDS, resident, "")
        lookups.finish(compares)

    def _pool(self, pool: Pool) -> PoolForm:
        context, count, length = self.context, len(pool.residents), pool.length
        length = None if length is None or not pool.is_vector else max(length, 0)
        is_ragged, is_loose = pool.is_vector and length is None, pool.is_loose and not pool.is_open
        starts, lengths, header = None, None, []
        if pool.is_open:
            self.structs.append(pool.struct)
            pool.struct.in_state = pool in self._in_state
        if pool.is_open and is_ragged:
            header, struct = pool.header, Struct(pool.header)
            self.structs.append(struct)
            for cell in header:
                cell.struct, cell.in_state, cell.low, cell.high = (
                    struct,
                    pool.struct.in_state,
                    0,
                    HEAP_BYTES,
                )
            self.cells += header
        elif pool.is_bounded:
            length, lengths = memory.room_in(context, pool), pool.header[0]
            lengths.home, lengths.count = self._home(pool, pool.fields[ITEMS]), count
            lengths.low, lengths.high, count = 0, length, count * length
            lengths.room = length
            self.cells.append(lengths)
            self.blanks.update(pool.fields[ITEMS].cells)
        elif pool.is_vector:
            counts = [len(memory.held_by(context, pool, one, ITEMS)) for one in pool.residents]
            count = sum(counts)
            if is_ragged and not pool.is_open:
                self.cells.append(starts := pool.starts)
                starts.home = Home.PARAMETER if is_loose else Home.CONSTANT
                starts.data, starts.count = [0, *itertools.accumulate(counts)], len(counts) + 1
        flags = (
            pool.is_open,
            is_loose,
            escape_analysis.is_value(pool),
            escape_analysis.is_changed(pool),
        )
        record = pool.struct if pool.is_open else None
        unhidden = sorted(pool.unhidden - pool.fields.keys())
        sizes = len(pool.residents), length
        form = PoolForm(pool.name, pool.kind, *flags, *sizes, record, starts, header, unhidden)
        form.lengths = lengths
        for key, field in pool.fields.items():
            if field.template or key == ITEMS:
                form.fields[key] = self._field(
                    field, self._home(pool, field), count, pool in self.held
                )
                pool.struct.cells += field.cells * pool.is_open
                if pool.is_open:
                    for cell in field.cells:
                        cell.struct, cell.in_state = pool.struct, pool.struct.in_state
                        self.exact |= (
                            {cell} if not field.is_stored and not pool.is_vector else set()
                        )
        return form

    def _home(self, pool: Pool, field: Field) -> Home:
        if pool.is_open:
            return Home.HEAP
        if field.is_stored or memory.is_moving(field):
            is_twin = not self.context.twins.keys().isdisjoint(pool.places)
            return Home.SCRATCH if is_twin else Home.STATE
        return Home.PARAMETER if memory.is_loose(self.context, field) else Home.CONSTANT

    def _field(self, field: Field, home: Home, count: int, is_kept: bool = False) -> Form | None:
        for cell in field.cells:
            cell.home, cell.count = home, count
            cell.data = [0] * count * (home is Home.CONSTANT)
        self.cells += field.cells
        if field.template is None:
            return None
        return self._form(field.template, iter(field.cells), field.name, is_kept)

    def _form(self, template: Value, cells: Iterator[Cell], name: str, is_kept: bool) -> Form:
        """`is_kept` says that it may be part of a position or a move."""

        def inner(parts: Sequence[Value]) -> list[Any]:
            return [self._form(part, cells, name, is_kept) for part in parts]

        if isinstance(template, Either):
            cell = next(cells)
            options = inner(template.options)
            self.blanks.update(found for option in options for found in forms.cells_in(option))
            return forms.OneOf(cell, options)
        for kind, form in (
            (Number, forms.Whole),
            (Float, forms.Real),
            (Text, forms.Written),
            (Member, forms.Enumerated),
        ):
            if isinstance(template, kind):
                cell = next(cells)
                cell.points_to, cell.is_word = str if kind is Text else None, kind in (Float, Text)
                if kind is Float:
                    self.floats[cell] = set()
                return form(plainest_first(template), cell)
        if isinstance(template, Stored):
            cell, pool = next(cells), template.pool.find()
            if pool.is_open:
                cell.points_to, cell.low, cell.high = pool.number, 0, HEAP_BYTES
            return Reference(pool.number, pool.kind, cell)
        if isinstance(template, Fixed):
            return forms.Size(template.raw, name)
        if isinstance(template, Tuple | Range):
            return forms.Parts(template.sole_type, inner(template.parts()))
        if isinstance(template, Inline) and template.types == {frozenset}:
            domain = self.context.layouts.domains[template.names[0]]
            return forms.Bitset(domain, *inner(template.parts()))
        if isinstance(template, Inline):
            return forms.Inlined(template.sole_type, [*template.names], inner(template.parts()))
        if isinstance(template, Method) and all(
            isinstance(one, Function) for one in options_of(template.function)
        ):
            return forms.Bound(inner(template.parts()))
        if isinstance(template, Array):
            elements, offset, is_writeable, *sizes = inner(template.parts())
            sizes.insert(0, offset)
            if (
                is_kept
                and self.context.game.REPEATS
                and not all(type(s) is forms.Size for s in sizes)
            ):
                raise Refusal(f"self.{name} is given a view of an array; give it a copy")
            return forms.Grid(elements, sizes, is_writeable)
        is_inner = isinstance(template, Function) and not self.context.lookups.knows(
            template.constant
        )
        if not is_inner and (template is NONE or template is NULL or isinstance(template, Known)):
            constant = MISSING if template is NULL else getattr(template, "constant", None)
            return (
                forms.Itself(type(constant)) if isinstance(template, Game) else forms.Same(constant)
            )
        is_lost = self.context.modes.asks_python and not is_bystander(template)
        if is_kept and (is_lost or not isinstance(template, Opaque)):
            raise Refusal(f"self.{name} is given {template}, which cannot be kept in a position")
        inner(template.parts())
        return forms.Ignored(getattr(template, "name", ""))

    def packer(self, sizes: Sizes, known: list[tuple[int, int, Any]]) -> Packer:
        given = {
            name: self.context.lookups.found[step] for name, step in self.context.given.items()
        }
        return Packer(self.pools, sizes, self.context.texts, known, given)

    def shared_area(self) -> tuple[bytes, list[tuple[int, int, Any]]]:
        """The heap's constants, and the place of each constant object that a game may hold."""
        context, shared = self.context, escape_analysis.shared_residents(self.context)
        known = [
            (p.number, p.places[key], value) for (p, key), value in shared.items() if not p.is_open
        ]
        area = context.texts.area()
        area += bytes(-len(area) % 8)
        out = _Placing(self, known, len(area))
        for anchor in context.anchors.values():
            if (pool := anchor.pool.find()).is_open and not context.was_owned(anchor.value):
                anchor.address = out.place(
                    Reference(pool.number, pool.kind, pool.starts), anchor.value
                )
        out.drain()
        area += out.image
        context.end_of_constants.address = len(area)
        known += [
            (p.number, out.addresses[p.number, key], v)
            for (p, key), v in shared.items()
            if p.is_open
        ]
        return area, [
            one for one in known if self.live[one[0]] in self.held or self.live[one[0]].is_compared
        ]


class _Placing(Packing):
    def __init__(self, plan: Plan, known: list[tuple[int, int, Any]], at: int) -> None:
        packer = Packer(
            [dataclasses.replace(plan.pools[0], fields={}, summary=None), *plan.pools[1:]],
            _NO_SIZES,
            plan.context.texts,
            known,
            {},
        )
        super().__init__(packer, plan.context.game, b"", at)
        self.plan = plan

    def fields_of(self, pool: PoolForm, record: Any) -> dict[str, Any]:
        return self.plan.context.fields_of(record)

    def _note(self, index: int, value: Any) -> None:
        """Constants never change, so they may overlap."""

    def place(self, form: Reference, value: Any) -> int:
        return self._numbers(form, [value], None)[0]


class _Survey(_Placing):
    """Notes the constants' data, and the range of what every other cell holds to begin with."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan, [], 0)

    def run(self) -> None:
        plan = self.plan
        for key, form in plan.pools[0].fields.items():
            form.write(self, memory.held_by(plan.context, plan.live[0], self.game, key), [0])
        for number, pool in enumerate(plan.live[1:], 1):
            if pool.residents:
                self._write(number, pool.residents, [*range(len(pool.residents))])

    def put(self, cell: Cell, places: Places, numbers: Sequence[int]) -> None:
        if cell in self.plan.floats:
            self.plan.floats[cell].update(numbers)
        if cell.home is Home.CONSTANT:
            for place, number in zip(places, numbers, strict=True):
                cell.data[place] = number
        elif numbers and not cell.name.endswith((" starts", " length", " room", " items")):
            cell.data = [
                min(*numbers, *cell.data, numbers[0]),
                max(*numbers, *cell.data, numbers[0]),
            ]

    def text(self, cell: Cell, text: str) -> int:
        self.plan.lengths.setdefault(cell, set()).add(len(text))
        if len(text) <= texts.SHORT or cell.home in (Home.CONSTANT, Home.PARAMETER):
            return self.plan.context.texts.code(text)
        return texts.ANY[0]

    def refer(self, form: Reference, values: Sequence[Any], places: Places) -> None:
        pool = self.plan.live[form.pool]
        if not pool.is_open:
            self.put(form.cell, places, [pool.places[id(value)] for value in values])
