"""What all sequences share, and those that cannot change: tuples, ranges and slices."""

from __future__ import annotations

from collections.abc import Hashable
from types import FunctionType, GeneratorType, MethodType
from typing import Any

from outplay.compiler import ir
from outplay.compiler.contents import ITEMS
from outplay.compiler.forms import Types, as_it_lies
from outplay.compiler.front import memory
from outplay.compiler.front.kinds.iterators import cursor
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.numbers import Number, boolean
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.pools import Pool
from outplay.compiler.front.prelude import primitives
from outplay.compiler.front.prelude import sequences as prelude
from outplay.compiler.front.shapes import ShortTuple, Stored
from outplay.compiler.front.templates import chosen, leaves_of, options_of, widen
from outplay.compiler.front.values import (
    Answer,
    Call,
    Composite,
    Moved,
    Operator,
    Part,
    Parts,
    Ref,
    Value,
    kind,
)
from outplay.compiler.ir import Int, Op, Refusal, Var
from outplay.game.states import MISSING

TUPLE: Types = frozenset({tuple})
LIST: Types = frozenset({list})

IN_REGISTERS = 16  # a longer sequence goes into memory
_FLEETING = frozenset({FunctionType, MethodType, GeneratorType})
_SHUFFLED = "this depends on the order of a shuffled list; a game cannot use chance of its own"


class Sequence(Value):
    """A kind of sequence gives `size` and `at`, and `put` if it can change."""

    def size(self, m: Machine) -> Int:
        raise NotImplementedError

    def at(self, m: Machine, place: Int) -> Value:
        """The item at a place that is known to be inside."""
        raise NotImplementedError

    def put(self, m: Machine, place: Int, value: Value) -> None:
        m.throw(TypeError)

    def must_unroll(self, m: Machine) -> bool:
        """Whether a loop over it is unrolled at any cost, given that its length is known."""
        return False

    def for_loop(self, m: Machine) -> Sequence:
        """The same items, in the form that suits a loop which is not unrolled."""
        return self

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
        bases = (
            base for base in (tuple, list) if isinstance(only, type) and issubclass(only, base)
        )
        return next(bases, only)

    @property
    def family(self) -> str | None:  # type: ignore[override]
        return getattr(self.base, "__name__", None)

    def known_items(self, m: Machine, most: int = 256) -> list[Value] | None:
        size = self.size(m)
        if isinstance(size, Var) or size > most:
            return None
        return [self.at(m, place) for place in range(size)]

    def checked(self, m: Machine, index: Value, size: Int) -> Int:
        place = index.as_index(m)
        if isinstance(place, int) and isinstance(size, int):
            m.expect(-size <= place < size, IndexError)
            return place % size
        if m.is_catching() or size == 0:
            above = m.emit(Op.GE, m.emit(Op.ADD, place, size), 0)
            m.expect(m.emit(Op.AND, above, m.emit(Op.LT, place, size)) if size else 0, IndexError)
        if isinstance(place, int) and place >= 0:
            m.require(m.emit(Op.LT, place, size))
            return place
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
        return cursor(m, self)

    def item(self, m: Machine, index: Value) -> Answer:
        if isinstance(index, Slice):
            return Call(self.base, (Selection(self, index.places(m, self.size(m))),))
        return self.at(m, self.checked(m, index, self.size(m)))

    def set_item(self, m: Machine, index: Value, value: Value) -> Call | None:
        m.expect(self.base is list, TypeError)
        if isinstance(index, Slice):
            return Call(prelude.assign_slice, (self, index.places(m, self.size(m)), value))
        self.put(m, self.checked(m, index, self.size(m)), value)
        return None

    def delete_item(self, m: Machine, index: Value) -> Call:
        m.expect(self.base is list, TypeError)
        if isinstance(index, Slice):
            return Call(prelude.delete_slice, (self, index.places(m, self.size(m))))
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
        first, second = (side.known_items(m, m.at_most(IN_REGISTERS)) for side in (self, right))
        if first is None or second is None:
            return Call(prelude.concatenate, (self, right, m.wrap(self.base)))
        return Call(self.base, (Tuple((*first, *second)),))

    def reflect(self, m: Machine, operator: Operator, left: Value) -> Answer | None:
        return self.operate(m, operator, left) if operator.op is Op.MUL else None

    def operate_in_place(self, m: Machine, operator: Operator, right: Value) -> Answer | None:
        if self.base is not list:
            return None
        if operator.op is Op.MUL and isinstance(right, Number):
            return Call(prelude.repeat_in_place, (self, right), instead=self)
        if operator.op is not Op.ADD or (right.family is None and isinstance(right, Sequence)):
            raise Refusal(f"`{operator.symbol}=` of a list and {right} is not compiled")
        return Call(list.extend, (self, right), instead=self)

    def _repeated(self, m: Machine, times: Int) -> Answer:
        if isinstance(times, int):
            items = self.known_items(m, m.at_most(IN_REGISTERS) // max(times, 1))
            if items is not None:
                return Call(self.base, (Tuple((*items,) * max(times, 0) if items else ()),))
        return Call(prelude.repeat, (self, Number(times), m.wrap(self.base)))


def plain_numbers(*values: Value) -> list[Int] | None:
    """The values as integers, if they are all numbers that can be compared as such."""
    numbers = [value for value in values if isinstance(value, Number)]
    plain = len(numbers) == len(values) and all(number.is_built_in() for number in numbers)
    return [number.raw for number in numbers] if plain else None


@kind
class Tuple(Composite, Sequence, ShortTuple):
    """A tuple of known length."""

    items: Parts[Value]
    types: Types = TUPLE

    def known(self, m: Machine) -> Any:
        items = [item.known(m) for item in self.items]
        return MISSING if self.types != TUPLE or any(x is MISSING for x in items) else (*items,)

    def is_known(self, m: Machine) -> bool:
        return self.is_plain and all(type(leaf.raw) is int for leaf in leaves_of(self))

    def size(self, m: Machine) -> Int:
        return len(self.items)

    def at(self, m: Machine, place: Int) -> Value:
        m.require(len(self.items))
        return chosen(m, place, self.items)

    def must_unroll(self, m: Machine) -> bool:
        return len(self.items) < 2 or any(map(is_fleeting, self.items))

    def for_loop(self, m: Machine) -> Sequence:
        return self if self.is_known(m) else m.spill(self)  # type: ignore[return-value]

    def in_memory(self, pool: Pool, address: Any) -> Stored:
        return Vector(pool, address)

    def moved_to(self, m: Machine, pool: Pool) -> Stored:
        return moved(m, None, self.types, self.items, Vector(pool, Number(0)))


def is_fleeting(value: Value) -> bool:
    """Whether it is a function or an iterator, which are best not put into memory."""
    return not _FLEETING.isdisjoint(getattr(value, "types", ()))


@kind
class Vector(Stored, Sequence):
    """A list, a tuple or an array's elements, in memory."""

    def size(self, m: Machine) -> Int:
        self.refuse_while_sorted(m)
        return memory.length_of(m, self)

    def at(self, m: Machine, place: Int) -> Value:
        if memory.used(m, self.pool).is_shuffled:
            frame = m.frames[-1]
            is_for = frame.routine.ops[frame.pc - 1].name == "FOR_ITER"
            loops = is_for or frame.owner is prelude.copy_as
            if not (frame.owner is prelude.contains or (loops and m.unit.lists_moves)):
                raise Refusal(_SHUFFLED)
        return memory.read(m, self, ITEMS, place)

    def put(self, m: Machine, place: Int, value: Value) -> None:
        memory.write(m, self, ITEMS, place, value)

    def append(self, m: Machine, item: Value) -> None:
        item = m.spill(item, self.pool.find().fields[ITEMS].template)
        memory.fill_item(m, self, memory.resize(m, self, 1, grows=True), item)

    def is_fixed(self, m: Machine) -> bool:
        return not memory.used(m, self.pool).is_resized

    def is_same_list(self, other: Value) -> bool:
        return isinstance(other, Vector) and other.pool.find() is self.pool.find()

    def is_identical(self, m: Machine, other: Value) -> Int:
        return same_object(m, self, other) if self.base is list else super().is_identical(m, other)


def is_shortcut(m: Machine) -> bool:
    """Whether `is` only saves a dataclass from comparing its fields."""
    frame = m.frames[-1]
    return frame.routine.code.co_name == "__eq__" and not frame.is_users


def same_object(m: Machine, one: Value, other: Value) -> Int:
    """`is`, for objects that can change. One not yet in memory is none of those that are."""
    if isinstance(one, Ref) or isinstance(other, Ref):
        return int(isinstance(one, Ref) and isinstance(other, Ref) and one.address == other.address)
    pools: list[Any] = [m.spill(one), m.spill(other)]
    for side in pools:
        side.pool.find().learn("is_compared", matters=False)
        if not is_shortcut(m):
            memory.effects(m).compared.add(side.pool)
    if memory.used(m, pools[0].pool) is not memory.used(m, pools[1].pool):
        return 0
    return m.emit(Op.EQ, *(memory.address_of(m, side) for side in pools))


def moved(
    m: Machine,
    site: Hashable,
    types: Types,
    items: tuple[Value, ...],
    like: Value | None = None,
    address: int | None = None,
) -> Vector:
    """A new vector with these items. If it was followed so far, it had this address."""
    pool = pool_for(m, site, types, like)
    field = pool.fields[ITEMS]
    for item in items:  # before any code relies on the field
        if item.is_plain:
            widen(m, field, item)
    vector = Vector(pool.find(), Number(memory.new_vector(m, pool, len(items))))
    if address is not None:
        m.put(address, Moved(vector))
        m.context.survey.links.add((site, pool))
    for place, item in enumerate(items):
        memory.fill_item(m, vector, place, item)
    return vector


def pool_for(m: Machine, site: Hashable, types: Types, like: Value | None) -> Pool:
    """That of the place where an object is going, if it has one for this class."""
    if like:
        for option in options_of(like):
            if isinstance(option, Stored) and option.types == types:
                return option.pool.find()
    (kind,) = types
    return m.context.pool_at(site, kind)


@kind
class Constant(Sequence):
    """A list, a tuple or an array's elements, outside the state."""

    constant: Any

    def __post_init__(self) -> None:
        self.types = frozenset({getattr(self.constant, "dtype", type(self.constant))})

    def key(self) -> object:
        return type(self), id(self.constant)

    def size(self, m: Machine) -> Int:
        return int(
            getattr(self.constant, "size", 0)
            if hasattr(self.constant, "dtype")
            else len(self.constant)
        )

    def at(self, m: Machine, place: Int) -> Value:
        if isinstance(place, Var):
            return self.for_loop(m).at(m, place)
        constant = self.constant
        is_array = hasattr(constant, "dtype")
        return m.wrap(as_it_lies(constant).item(place) if is_array else constant[place])

    def put(self, m: Machine, place: Int, value: Value) -> None:
        self.for_loop(m).put(m, place, value)

    def for_loop(self, m: Machine) -> Sequence:
        return m.spill(self)  # type: ignore[return-value]

    def is_fixed(self, m: Machine) -> bool:
        return True

    def is_identical(self, m: Machine, other: Value) -> Int:
        return same_object(m, self, other) if self.base is list else super().is_identical(m, other)


@kind
class Range(Composite, Sequence):
    start: Part[Number]
    stop: Part[Number]
    step: Part[Number]
    types = frozenset({range})

    def size(self, m: Machine) -> Int:
        start, stop, step = self.start.raw, self.stop.raw, self.step.raw
        if step in (1, -1):
            ends = (stop, start) if step == 1 else (start, stop)
            return m.emit(Op.MAX, 0, m.emit(Op.SUB, *ends))
        steps = m.emit(Op.FLOORDIV, m.emit(Op.SUB, start, stop), step)
        return m.emit(Op.MAX, 0, m.emit(Op.SUB, 0, steps))

    def at(self, m: Machine, place: Int) -> Number:
        return Number(m.emit(Op.ADD, self.start.raw, m.emit(Op.MUL, place, self.step.raw)))

    def is_fixed(self, m: Machine) -> bool:
        return True

    def length(self, m: Machine) -> Answer:
        m.expect(m.emit(Op.LT, size := self.size(m), 1 << 63), OverflowError)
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
        if not (numbers := plain_numbers(wanted)):
            return super().contains(m, wanted)
        start, step = self.start.raw, self.step.raw
        if step == 1:
            tests = [m.emit(Op.LE, start, *numbers), m.emit(Op.GT, self.stop.raw, *numbers)]
        else:
            place = m.emit(Op.FLOORDIV, distance := m.emit(Op.SUB, *numbers, start), step)
            tests = [m.emit(Op.GE, place, 0), m.emit(Op.LT, place, self.size(m))]
            tests.append(m.emit(Op.EQ, m.emit(Op.MUL, place, step), distance))
        return boolean(m.fold(Op.AND, tests[1:], tests[0]))


@kind
class Slice(Composite):
    start: Part[Value]
    stop: Part[Value]
    step: Part[Value]
    types = frozenset({slice})

    def places(self, m: Machine, size: Int) -> Range:
        start, stop, given = (end.settled(m) for end in (self.start, self.stop, self.step))
        step = 1 if given is NONE else given.as_index(m)
        m.expect(m.emit(Op.NE, step, 0), ValueError)
        forward = m.decide(m.emit(Op.GT, step, 0))
        low, high = (0, size) if forward else (-1, m.emit(Op.SUB, size, 1))

        def clamped(end: Value, default: Int) -> Number:
            if end is NONE:
                return Number(default)
            at = end.as_index(m)
            at = m.emit(Op.SELECT, m.emit(Op.LT, at, 0), m.emit(Op.ADD, at, size), at)
            return Number(m.emit(Op.MAX, low, m.emit(Op.MIN, at, high)))

        first, last = (low, high) if forward else (high, low)
        return Range(clamped(start, first), clamped(stop, last), Number(step))


@kind
class Selection(Composite, Sequence):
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
    m.expect(m.emit(Op.NE, stride, 0), ValueError)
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


@native(primitives.is_sequence)
def _is_sequence(m: Machine, value: Value) -> Value:
    return boolean(int(isinstance(value, Sequence)))


@native(primitives.may_be_same)
def _may_be_same(m: Machine, items: Sequence, other: Value) -> Value:
    return boolean(int(items.is_same_list(other)))
