"""What all sequences share, and those that cannot change: tuples, ranges and slices."""

from __future__ import annotations

from typing import TYPE_CHECKING

from outplay.compiler import ir
from outplay.compiler.front.kinds.either import chosen
from outplay.compiler.front.kinds.iterators import Iterator, cursor
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.numbers import OPERATORS, Number, boolean
from outplay.compiler.front.library import native
from outplay.compiler.front.prelude import primitives
from outplay.compiler.front.prelude import sequences as prelude
from outplay.compiler.front.values import (
    STATE_ADVICE,
    Answer,
    Call,
    Operator,
    Part,
    Parts,
    Value,
    kind,
)
from outplay.compiler.ir import Int, Op, Refusal, Var
from outplay.compiler.schemas import Types

if TYPE_CHECKING:
    from outplay.compiler.front.machine import Machine

TUPLE: Types = frozenset({tuple})
LIST: Types = frozenset({list})

SHORT = 256  # a sequence of known length up to this is copied item by item, with no loop
RESIZED = f"this changes the length of a list in the state; {STATE_ADVICE}"


class Sequence(Value):
    """A kind of sequence gives `size` and `at`, and `put` if it can change."""

    def size(self, m: Machine) -> Int:
        raise NotImplementedError

    def at(self, m: Machine, place: Int) -> Value:
        """The item at a place that is known to be inside."""
        raise NotImplementedError

    def put(self, m: Machine, place: Int, value: Value) -> None:
        m.fail()

    def unrolls(self, m: Machine, is_small: bool) -> bool:
        """Whether a loop over it is unrolled, given that its length is known."""
        return is_small

    def is_fixed(self, m: Machine) -> bool:
        """Whether its length never changes, and a loop can fetch its items from memory."""
        return False

    def is_same_list(self, other: Value) -> bool:
        """Whether the two may be one list."""
        return False

    @property
    def base(self) -> type:
        """The built-in type whose behaviour it has."""
        only = next(iter(self.types))
        return tuple if issubclass(only, tuple) else only

    @property
    def family(self) -> str | None:  # type: ignore[override]
        return self.base.__name__

    def known_items(self, m: Machine, most: int = SHORT) -> list[Value] | None:
        size = self.size(m)
        if isinstance(size, Var) or size > most:
            return None
        return [self.at(m, place) for place in range(size)]

    def checked(self, m: Machine, index: Value, size: Int) -> Int:
        place = index.as_index(m)
        if isinstance(place, int) and isinstance(size, int):
            m.require(-size <= place < size)
            return place % size
        return m.emit(Op.INDEX, place, size, site=m.site())

    def refuse_while_sorted(self, m: Machine) -> None:
        """While Python works out the keys of a sort, the list seems empty."""
        for frame in m.frames:
            if frame.owner is prelude.sort_keys and self.is_same_list(frame.variables[0]):
                raise Refusal("this key reads the list that is being sorted; use sorted()")

    def length(self, m: Machine) -> Answer:
        return Number(self.size(m))

    def truth(self, m: Machine) -> Int:
        return m.emit(Op.NE, self.size(m), 0)

    def iterate(self, m: Machine) -> Answer:
        return Iterator(m.allocate(cursor(m, self)))

    def item(self, m: Machine, index: Value) -> Answer:
        if isinstance(index, Slice):
            return Call(self.base, (Selection(self, index.places(m, self.size(m))),))
        return self.at(m, self.checked(m, index, self.size(m)))

    def set_item(self, m: Machine, index: Value, value: Value) -> Call | None:
        if self.base is not list:
            m.fail()
        if isinstance(index, Slice):
            return Call(prelude.assign_slice, (self, index.places(m, self.size(m)), value))
        self.put(m, self.checked(m, index, self.size(m)), value)
        return None

    def delete_item(self, m: Machine, index: Value) -> Call:
        if isinstance(index, Slice):
            raise Refusal("a slice is deleted; make a new list of the rest")
        return Call(list.pop, (self, index))

    def contains(self, m: Machine, wanted: Value) -> Answer:
        return Call(prelude.contains, (self, wanted))

    def operate(self, m: Machine, operator: Operator, right: Value) -> Answer | None:
        if operator.op is Op.MUL and self.base is not range and isinstance(right, Number):
            return self._repeated(m, right.as_index(m))
        if not isinstance(right, Sequence) or right.base is not self.base:
            return None
        if operator.op in (Op.EQ, Op.NE):
            return Call(prelude.equal if operator.op is Op.EQ else prelude.unequal, (self, right))
        if self.base is range:
            return None
        if operator.op in ir.COMPARISONS:
            return Call(getattr(prelude, f"compare_{operator.name}"), (self, right))
        if operator.op is not Op.ADD:
            return None
        first, second = self.known_items(m), right.known_items(m)
        if first is None or second is None:
            return Call(prelude.concatenate, (self, right, m.wrap(self.base)))
        return Call(self.base, (Tuple((*first, *second)),))

    def reflect(self, m: Machine, operator: Operator, left: Value) -> Answer | None:
        return self.operate(m, operator, left) if operator.op is Op.MUL else None

    def operate_in_place(self, m: Machine, operator: Operator, right: Value) -> Answer | None:
        if self.base is not list:
            return None
        if operator.op is not Op.ADD or right.family in (None, "number"):
            raise Refusal(f"`{operator.symbol}=` of a list and {right} is not compiled")
        return Call(prelude.extend_in_place, (self, right))

    def _repeated(self, m: Machine, times: Int) -> Answer:
        if isinstance(times, int):
            items = self.known_items(m, SHORT // max(times, 1))
            if items is not None:
                return Call(self.base, (Tuple((*items,) * max(times, 0) if items else ()),))
        return Call(prelude.repeat, (self, Number(times), m.wrap(self.base)))


def plain_numbers(*values: Value) -> list[Int] | None:
    """The values as integers, if they are all numbers that can be compared as such."""
    numbers = [value for value in values if isinstance(value, Number)]
    plain = len(numbers) == len(values) and all(number.is_built_in() for number in numbers)
    return [number.raw for number in numbers] if plain else None


@kind
class Tuple(Sequence):
    """A tuple of known length."""

    items: Parts[Value]
    types: Types = TUPLE

    def size(self, m: Machine) -> Int:
        return len(self.items)

    def at(self, m: Machine, place: Int) -> Value:
        if isinstance(place, Var) and (constants := self._constants()) and len(constants) > 2:
            types = frozenset().union(*(item.types for item in self.items))
            return Number(from_table(m, constants, place), types)
        return chosen(m, place, self.items)

    def _constants(self) -> tuple[int, ...] | None:
        raws = [item.raw for item in self.items if isinstance(item, Number)]
        constants = tuple(raw for raw in raws if isinstance(raw, int))
        return constants if len(constants) == len(self.items) else None

    def unrolls(self, m: Machine, is_small: bool) -> bool:
        return is_small or len(self.items) == 1 or self._constants() is None

    def contains(self, m: Machine, wanted: Value) -> Answer:
        if not plain_numbers(wanted, *self.items):
            return super().contains(m, wanted)
        return self._folded(m, Op.OR, [(item, wanted) for item in self.items])

    def operate(self, m: Machine, operator: Operator, right: Value) -> Answer | None:
        if operator.op in (Op.EQ, Op.NE) and isinstance(right, Tuple):
            if len(self.items) != len(right.items):
                return boolean(int(operator.op is Op.NE))
            if plain_numbers(*self.items, *right.items):
                equal = self._folded(m, Op.AND, [*zip(self.items, right.items, strict=True)])
                return equal if operator.op is Op.EQ else boolean(m.emit(Op.EQ, equal.raw, 0))
        return super().operate(m, operator, right)

    @staticmethod
    def _folded(m: Machine, op: Op, pairs: list[tuple[Value, Value]]) -> Number:
        """Whether any, or all, of these pairs of numbers are equal."""
        answers = [left.operate(m, OPERATORS["=="], right) for left, right in pairs]
        raws = [answer.raw for answer in answers if isinstance(answer, Number)]
        return boolean(m.fold(op, raws, int(op is Op.AND)))


def from_table(m: Machine, numbers: tuple[int, ...], place: Int) -> Int:
    """`numbers[place]`, for a place that is known to be inside."""
    if isinstance(place, int):
        return numbers[place]
    table = m.context.table(m.context.once(numbers, lambda: [*numbers]))
    assert table is not None
    return m.emit(Op.LOAD, place, cell=next(table.cells()))


@kind
class Range(Sequence):
    start: Part[Number]
    stop: Part[Number]
    step: Part[Number]
    types = frozenset({range})

    def size(self, m: Machine) -> Int:
        start, stop, step = self.start.raw, self.stop.raw, self.step.raw
        if step in (1, -1):
            return m.emit(
                Op.MAX, 0, m.emit(Op.SUB, *((stop, start) if step == 1 else (start, stop)))
            )
        steps = m.emit(Op.FLOORDIV, m.emit(Op.SUB, start, stop), step)
        return m.emit(Op.MAX, 0, m.emit(Op.SUB, 0, steps))

    def at(self, m: Machine, place: Int) -> Number:
        return Number(m.emit(Op.ADD, self.start.raw, m.emit(Op.MUL, place, self.step.raw)))

    def is_fixed(self, m: Machine) -> bool:
        return True

    def length(self, m: Machine) -> Answer:
        m.require(m.emit(Op.LT, size := self.size(m), 1 << 63))
        return Number(size)

    def attribute(self, m: Machine, name: str) -> Answer | None:
        return {"start": self.start, "stop": self.stop, "step": self.step}.get(name)

    def item(self, m: Machine, index: Value) -> Answer:
        if not isinstance(index, Slice):
            return super().item(m, index)
        places = index.places(m, self.size(m))
        step = Number(m.emit(Op.MUL, self.step.raw, places.step.raw))
        return Range(self.at(m, places.start.raw), self.at(m, places.stop.raw), step)

    def contains(self, m: Machine, wanted: Value) -> Answer:
        if not (numbers := plain_numbers(wanted)) or self.step.raw != 1:
            return super().contains(m, wanted)
        above, below = (
            m.emit(Op.LE, self.start.raw, *numbers),
            m.emit(Op.GT, self.stop.raw, *numbers),
        )
        return boolean(m.emit(Op.AND, above, below))


@kind
class Slice(Value):
    start: Part[Value]
    stop: Part[Value]
    step: Part[Value]
    types = frozenset({slice})

    def places(self, m: Machine, size: Int) -> Range:
        start, stop, given = (end.settled(m) for end in (self.start, self.stop, self.step))
        step = 1 if given is NONE else given.as_index(m)
        if not isinstance(step, int):
            raise Refusal("a slice's step must be a constant")
        m.require(step)
        low, high = (0, size) if step > 0 else (-1, m.emit(Op.SUB, size, 1))

        def clamped(end: Value, default: Int) -> Number:
            if end is NONE:
                return Number(default)
            at = end.as_index(m)
            at = m.emit(Op.SELECT, m.emit(Op.LT, at, 0), m.emit(Op.ADD, at, size), at)
            return Number(m.emit(Op.MAX, low, m.emit(Op.MIN, at, high)))

        first, last = (low, high) if step > 0 else (high, low)
        return Range(clamped(start, first), clamped(stop, last), Number(step))


@kind
class Selection(Sequence):
    """Some places of a sequence, while they are being copied."""

    source: Part[Sequence]
    places: Part[Range]
    types = TUPLE

    def size(self, m: Machine) -> Int:
        return self.places.size(m)

    def at(self, m: Machine, place: Int) -> Value:
        return self.source.at(m, self.places.at(m, place).raw)


@native(range)
def _range(
    m: Machine, first: Value, stop: Value | None = None, step: Value | None = None, /
) -> Value:
    start, end = (0, first.as_index(m)) if stop is None else (first.as_index(m), stop.as_index(m))
    stride = 1 if step is None else step.as_index(m)
    m.require(m.emit(Op.NE, stride, 0))
    return Range(Number(start), Number(end), Number(stride))


@native(slice)
def _slice(m: Machine, first: Value, stop: Value | None = None, step: Value = NONE, /) -> Value:
    return Slice(NONE, first, NONE) if stop is None else Slice(first, stop, step)


@native(primitives.is_fixed)
def _is_fixed(m: Machine, value: Value) -> Value:
    return boolean(int(isinstance(value, Sequence) and value.is_fixed(m)))


@native(primitives.is_frozen)
def _is_frozen(m: Machine, value: Value) -> Value:
    return boolean(int(isinstance(value, Sequence) and value.base in (tuple, range)))


@native(primitives.sequence)
def _sequence(m: Machine, value: Value) -> Value:
    if not isinstance(value, Sequence):
        raise value.refusal("is used as a sequence")
    return value


@native(primitives.may_be_same)
def _may_be_same(m: Machine, items: Sequence, other: Value) -> Value:
    return boolean(int(items.is_same_list(other)))
