"""A template is a value that can stand for several. Its leaves give only their types.

Where paths meet, and in memory, each value is spread over the leaves of a template. The leaves of
the options that it does not take are zero, so that equal values are spread alike.
"""

from __future__ import annotations

import functools
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from outplay.compiler.contents import ITEMS, is_a
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.pools import Field, Pool
from outplay.compiler.front.shapes import Either, Fixed, Leaf, ShortTuple, Stored
from outplay.compiler.front.values import Value
from outplay.compiler.ir import Cell, Home, Int, Op, Refusal

MOST_OPTIONS = 128
MOST_LENGTHS, MOST_LEAVES, DEEPEST = 3, 48, 5  # of a template's tuples, before they go into memory
_FLAGS = [
    "is_open",
    "is_resized",
    "is_shortened",
    "has_shared",
    "is_compared",
    "is_copied",
    "is_shuffled",
    "is_listed",
    "is_loose",
]


def options_of(value: Value) -> tuple[Value, ...]:
    return value.options if type(value) is Either else (value,)


def leaves_of(value: Value) -> list[Any]:
    if isinstance(value, Leaf):
        return [value]
    return [leaf for part in value.parts() for leaf in leaves_of(part)]


def parts_of(template: Value | None) -> Iterator[Value]:
    if template:
        yield template
        for part in template.parts():
            yield from parts_of(part)


def pools_in(template: Value | None) -> Iterator[Pool]:
    if isinstance(template, Stored):
        yield template.pool.find()
    if template:
        for part in template.parts():
            yield from pools_in(part)


def merged(m: Machine, template: Value, value: Value, site: Hashable) -> Value:
    """The simplest template for both. It is the one given, if that will do."""
    if template is value:
        return template
    exact = m.context.modes.exact_types
    if type(template) is not Either and template.option(exact) == value.option(exact):
        return _joined(m, template, value, site)
    before = options_of(template)
    options = {option.option(exact): option for option in before}
    for option in options_of(value):
        old = options.setdefault(key := option.option(exact), option)
        options[key] = _joined(m, old, option, site)
    found = _with_long_tuples(m, [*options.values()], site)
    if len(found) > MOST_OPTIONS:
        raise Refusal(f"this chooses among more than {MOST_OPTIONS} functions or classes")
    if len(found) == len(before) and all(a is b for a, b in zip(found, before, strict=True)):
        return template
    return Either(m.wrap(0), (*found,)) if len(found) > 1 else found[0]  # type: ignore[arg-type]


def _joined(m: Machine, old: Value, new: Value, site: Hashable) -> Value:
    if old is new:
        return old
    if isinstance(old, Fixed):
        return old if isinstance(new, Fixed) and new.raw == old.raw else m.wrap(0)
    if isinstance(old, Stored) and isinstance(new, Stored):
        unite(m, old.pool, new.pool)
        return old
    before = old.parts()
    parts = [merged(m, a, b, site) for a, b in zip(before, new.parts(), strict=True)]
    if any(a is not b for a, b in zip(parts, before, strict=True)):
        old = old.with_parts(iter(parts))
    if "types" in vars(old) and not new.types <= old.types:
        return replace(old, types=old.types | new.types)  # type: ignore[type-var]
    return old


def _depth(value: Value) -> int:
    inner = max(map(_depth, value.parts()), default=0)
    return inner + 1 if isinstance(value, ShortTuple) else inner


def _with_long_tuples(m: Machine, options: list[Value], site: Hashable) -> list[Value]:
    """Tuples that grow round a loop must go into memory, and then all of their class do."""
    for types in {option.types for option in options if isinstance(option, ShortTuple)}:
        short = [one for one in options if isinstance(one, ShortTuple) and one.types == types]
        stored = (one for one in options if isinstance(one, Stored) and one.types == types)
        long = next(stored, None)
        grows = len(short) > MOST_LENGTHS or any(_depth(one) > DEEPEST for one in short)
        if long or grows or sum(len(leaves_of(one)) for one in short) > MOST_LEAVES:
            long = long or short[0].in_memory(
                m.context.pool_at(site, short[0].sole_type), m.wrap(0)
            )
            for one in short:
                long.pool.find().note_length(len(one.items))
                for item in one.items:
                    widen(m, long.pool.find().fields[ITEMS], item)
            options = [one for one in options if one not in short and one is not long] + [long]
    return options


def widen(m: Machine, field: Field, value: Value) -> None:
    """Makes room in a field for a value."""
    field.is_used = True
    while True:  # to merge may change the field itself, if its objects hold one another
        old = field.template
        new = value if old is None else merged(m, old, value, field)
        if field.template is old:
            break
    if new is not old:
        field.template = new
        if _has_new_tuples(old, new):
            field.adopted = 0
        leaves = enumerate(leaves_of(new))
        field.cells = [Cell(f"{field.name} {number}", Home.SCRATCH, 1) for number, _ in leaves]
        field.change()
    if field.pool and field.pool.merged_into:
        widen(m, field_of(field.pool.find(), field.key), new)


def _has_new_tuples(old: Value | None, new: Value) -> bool:
    def count(template: Value | None) -> int:
        return sum(is_a(p.kind, tuple) for p in pools_in(template))

    return count(new) != count(old)


def field_of(pool: Pool, key: str) -> Field:
    if key not in pool.fields:
        pool.add_field(key)
        # What makes its objects must give them this too.
        if pool.is_open or pool.is_listed or key in pool.unhidden:
            pool.change()
    return pool.fields[key]


def unite(m: Machine, one: Pool, other: Pool) -> None:
    kept, gone = one.find(), other.find()
    if kept is gone:
        return
    if gone.residents and not kept.residents:  # its name is then one that a user knows
        kept, gone = gone, kept
    if "@" in kept.name[1:] and gone.residents:
        kept.name = gone.name
    gone.merged_into = kept
    gone.change()
    for flag in _FLAGS:
        if getattr(gone, flag):
            kept.learn(flag)
    kept.note_length(gone.length)
    kept.unhidden |= gone.unhidden
    for resident in gone.residents:
        kept.add_resident(resident)
    for key, field in [*gone.fields.items()]:
        field.change()
        twin = field_of(kept.find(), key)
        twin.is_used |= field.is_used
        if field.is_stored and not twin.is_stored:
            twin.is_stored = True
            twin.change()
        if field.template:
            widen(m, twin, field.template)


def leaves_as(m: Machine, value: Value, template: Value) -> list[Int]:
    """A value's leaves, in the places that they have in a template which can stand for it."""
    if isinstance(template, Leaf):
        return [value.raw]  # type: ignore[attr-defined]
    if type(template) is not Either:
        if isinstance(template, Stored) and type(value) is Either:  # tuples of several lengths
            each = [leaves_as(m, option, template)[0] for option in value.options]
            return [selected(m, value.which.raw, each)]
        if isinstance(template, Stored) and isinstance(value, ShortTuple):
            value = value.moved_to(m, template.pool.find())
        pairs = zip(value.parts(), template.parts(), strict=True)
        return [leaf for part, model in pairs for leaf in leaves_as(m, part, model)]
    exact, given = m.context.modes.exact_types, options_of(value)
    places = {option.option(exact): place for place, option in enumerate(template.options)}
    taken = [places.get(one.option(exact), places.get((Stored, one.types), -1)) for one in given]
    which = value.which.raw if type(value) is Either else 0
    leaves = [which if taken == [*range(len(taken))] else selected(m, which, taken)]
    for place, option in enumerate(template.options):
        blank: list[Int] = [0] * len(leaves_of(option))
        rows = [
            leaves_as(m, v, option) if at == place else blank
            for v, at in zip(given, taken, strict=True)
        ]
        is_converted = any(isinstance(v, ShortTuple) for v in given) and isinstance(option, Stored)
        if is_converted or taken.count(place) > 1 or any(map(_has_constants, given)):
            leaves += [selected(m, which, column) for column in zip(*rows, strict=True)]
        else:
            leaves += rows[taken.index(place)] if place in taken else blank
    return leaves


def _has_constants(option: Value) -> bool:
    """Whether its leaves may be other than zero when it is not the option taken."""
    return any(isinstance(part, Fixed | Either | ShortTuple) for part in option.parts())


def filled(template: Value, leaves: Iterator[Int]) -> Value:
    if isinstance(template, Leaf):
        return type(template)(next(leaves), template.types)  # type: ignore[call-arg]
    parts = template.parts()
    return template.with_parts(iter([filled(p, leaves) for p in parts])) if parts else template


def selected(m: Machine, place: Int, numbers: Sequence[Int]) -> Int:
    if isinstance(place, int):
        return numbers[place]
    if len(numbers) > 4 and all(type(number) is int for number in numbers):
        return from_table(m, tuple(numbers), place)  # type: ignore[arg-type]
    found = numbers[0]
    for index, number in enumerate(numbers[1:], 1):
        if number != numbers[0]:
            found = m.emit(Op.SELECT, m.emit(Op.EQ, place, index), number, found)
    return found


def from_table(m: Machine, numbers: tuple[int, ...], place: Int) -> Int:
    """`numbers[place]`, for a place that is known to be inside."""
    if isinstance(place, int) or len({*numbers}) == 1:
        return numbers[place if isinstance(place, int) else 0]
    return m.emit(Op.LOAD, place, cell=m.context.table(numbers))


def chosen(m: Machine, place: Int, values: Sequence[Value]) -> Value:
    """`values[place]`, with no branch."""
    if isinstance(place, int):
        return values[place]
    values, site = [m.spill(value) for value in values], m.place()
    template = functools.reduce(lambda a, b: merged(m, a, b, site), values)
    columns = zip(*[leaves_as(m, value, template) for value in values], strict=True)
    return filled(template, iter([selected(m, place, column) for column in columns]))
