"""A value whose kind is not known until the code runs, such as None or an int.

It can be copied and stored as it is. The path splits only when something is asked of it.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from outplay.compiler.front.kinds.numbers import Number
from outplay.compiler.front.shapes import Outline, refill
from outplay.compiler.front.values import Part, Parts, Value, kind
from outplay.compiler.ir import Int, Op, Refusal

if TYPE_CHECKING:
    from outplay.compiler.front.machine import Machine

MOST_OPTIONS = 256


@kind
class Either(Value):
    which: Part[Number]
    options: Parts[Value]  # each of another kind; the leaves of all but one mean nothing

    def __post_init__(self) -> None:
        self.types = frozenset()  # it has none until it is settled

    def __str__(self) -> str:
        return " or ".join(dict.fromkeys(map(str, self.options)))

    def settled(self, m: Machine) -> Value:
        *others, chosen = self.options
        for place, option in enumerate(others):
            if m.decide(m.emit(Op.EQ, self.which.raw, place)):
                chosen = option
                break
        m.refine(self, chosen)
        return chosen


def options_of(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Either) else (value,)


def merged(template: Value, value: Value) -> Value:
    """The simplest shape that can stand for both. Its leaves give only their types."""
    options = {option.key(): option for option in options_of(template)}
    for option in options_of(value):
        old = options.setdefault(option.key(), option)
        if isinstance(old, Number):
            options[option.key()] = Number(0, old.types | option.types)
        elif old is not option:
            options[option.key()] = old.with_parts(map(merged, old.parts(), option.parts()))
    if len(options) > MOST_OPTIONS:
        raise Refusal(f"this chooses among more than {MOST_OPTIONS} different objects; use ints")
    return Either(Number(0), (*options.values(),)) if len(options) > 1 else options.popitem()[1]


def leaves_as(m: Machine, value: Value, template: Value) -> list[Int]:
    """A value's leaves, in the places that they have in a template which can stand for it."""
    if isinstance(template, Number):
        assert isinstance(value, Number)
        return [value.raw]
    if not isinstance(template, Either):
        pairs = zip(value.parts(), template.parts(), strict=True)
        return [leaf for part, model in pairs for leaf in leaves_as(m, part, model)]
    places = {option.key(): place for place, option in enumerate(template.options)}
    given = {places[option.key()]: option for option in options_of(value)}
    which = value.which.raw if isinstance(value, Either) else 0
    leaves = [which if [*given] == [*range(len(given))] else selected(m, which, [*given])]
    for place, option in enumerate(template.options):
        blank: list[Int] = [0] * len(Outline([option]).leaves)
        leaves += leaves_as(m, given[place], option) if place in given else blank
    return leaves


def filled(template: Value, leaves: Iterator[Int]) -> Value:
    types = [leaf.types for leaf in Outline([template]).leaves]
    return refill(template, map(Number, leaves, types).__next__)


def selected(m: Machine, place: Int, numbers: Sequence[Int]) -> Int:
    found = numbers[0]
    for index, number in enumerate(numbers[1:], 1):
        if number != found:
            found = m.emit(Op.SELECT, m.emit(Op.EQ, place, index), number, found)
    return found


def chosen(m: Machine, place: Int, values: Sequence[Value]) -> Value:
    """`values[place]`, with no branch."""
    if isinstance(place, int):
        return values[place]
    template = functools.reduce(merged, values)
    columns = zip(*[leaves_as(m, value, template) for value in values], strict=True)
    return filled(template, iter([selected(m, place, column) for column in columns]))
