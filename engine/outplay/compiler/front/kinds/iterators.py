"""Iterators: a place in a sequence, or a generator that is paused."""

from __future__ import annotations

from types import GeneratorType
from typing import TYPE_CHECKING, Any

from outplay.compiler.front import memory
from outplay.compiler.front.kinds.numbers import Number, boolean
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.order import notes
from outplay.compiler.front.prelude import primitives, sequences
from outplay.compiler.front.shapes import Either, Stored
from outplay.compiler.front.values import Answer, Call, Marker, Part, Ref, Value, kind
from outplay.compiler.ir import Int, Op

if TYPE_CHECKING:
    from outplay.compiler.front.kinds.sequences import Sequence

RUNNING, SPENT = Marker("running"), Marker("spent")
MOST_ROUNDS = 9  # of a loop that is unrolled
MOST_WORK = 2500  # for all of them together


class _Iterating(Value):
    has_true_type = False
    family = "iterator"

    def __str__(self) -> str:
        return "an iterator"

    def iterate(self, m: Machine) -> Answer:
        return self

    def length(self, m: Machine) -> Answer:
        m.throw(TypeError)

    def truth(self, m: Machine) -> Int:
        return 1

    def contains(self, m: Machine, wanted: Value) -> Answer:
        return Call(sequences.contains, (self, wanted))


@kind
class Iterator(Ref, _Iterating):
    """On the heap it has a `Cursor`, a paused frame, or one of the two markers above."""

    types = frozenset({GeneratorType})


@kind
class StoredIterator(Stored, _Iterating):
    """It has the same in a field. A loop over it goes through `special.relay`."""


@kind
class Cursor(Value):
    """Short loops are unrolled, so that their bodies see constants. The place is then known."""

    source: Part[Sequence]
    place: Part[Number]
    unrolled: tuple[int, int] | None  # the place, and the number of rounds

    def key(self) -> object:
        """A loop over a set shares its code with no other, as `order` has to judge it."""
        return Cursor, self.unrolled, isinstance(self.source, notes.Unordered)

    def rolled(self, m: Machine) -> Cursor:
        place = self.unrolled[0] if self.unrolled else self.place.raw
        start = m.hidden(place) if isinstance(place, int) else place
        return Cursor(
            self.source if isinstance(self.source, Either) else self.source.for_loop(m),
            Number(start),
            None,
        )

    def should_roll(self, m: Machine, address: int) -> bool:
        """Whether the rounds so far show that unrolling costs too much."""
        if not self.unrolled or address not in m.loops or m.is_folding:
            return False
        (place, rounds), (loop, start) = self.unrolled, m.loops[address]
        if place > rounds:  # a list that grows under its loop
            return True
        if not 0 < place < rounds or m.cost_since(start) * rounds <= MOST_WORK * place:
            return False
        if not self.source.is_plain and self.source.must_unroll(m):
            return False
        m.context.rolled.add(loop)
        m.unit.is_outdated = True
        return True

    def advance(self, m: Machine, address: int) -> Value | None:
        source: Any = self.source.settled(m)
        if notes.is_unordered(m, source):
            m.action = notes.Action.NEXT
        place, size = self.unrolled[0] if self.unrolled else self.place.raw, source.size(m)
        if not m.decide(m.emit(Op.LT, place, size)):
            m.put(address, SPENT)
            return None
        place = m.emit(Op.BELOW, place, size)
        if self.unrolled:
            advanced = (self.unrolled[0] + 1, self.unrolled[1])
            m.put(address, Cursor(self.source, self.place, advanced))
        else:
            following = m.emit(Op.ADD, place, 1)
            m.put(address, Cursor(self.source, Number(following), None))
            notes.note_iteration(m, source, place, size, following)
        return source.at(m, place)  # type: ignore[no-any-return]


def is_in_unordered_loop(m: Machine) -> bool:
    return any(type(v) is Cursor and notes.is_unordered(m, v.source) for v in m.heap.values())


def cursor(m: Machine, source: Sequence) -> Iterator:
    size, made = source.size(m), Cursor(source, Number(0), None)
    users = [frame for frame in m.frames if frame.is_users]
    loop = tuple((frame.routine, frame.pc) for frame in (*users[-1:], m.frames[-1]))
    is_short = isinstance(size, int) and size <= MOST_ROUNDS and loop not in m.context.rolled
    if isinstance(size, int) and (is_short or m.is_folding or source.must_unroll(m)):
        address = m.allocate(Cursor(source, Number(0), (0, size)))
        m.loops[address] = loop, m.here()
        return Iterator(address)
    return Iterator(m.allocate(made.rolled(m)))


@native(primitives.is_iterator)
def _is_iterator(m: Machine, value: Value) -> Value:
    return boolean(int(isinstance(value, _Iterating)))


@native(primitives.take_out)
def _take_out(m: Machine, stored: StoredIterator) -> Value:
    held = memory.read(m, stored, "held").settled(m)
    m.expect(held is not RUNNING, ValueError)
    memory.write(m, stored, "held", 0, RUNNING)
    return Iterator(m.allocate(held))


@native(primitives.put_back, settles=False)
def _put_back(m: Machine, stored: StoredIterator, iterator: Any) -> Value:
    memory.write(m, stored, "held", 0, m.heap[iterator.address])
    return m.wrap(None)
