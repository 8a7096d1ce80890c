"""Iterators: a place in a sequence, or a generator that is paused."""

from __future__ import annotations

from types import GeneratorType
from typing import TYPE_CHECKING

from outplay.compiler.front.kinds.numbers import Number, boolean
from outplay.compiler.front.library import native
from outplay.compiler.front.prelude import primitives, sequences
from outplay.compiler.front.values import Answer, Call, Marker, Part, Ref, Value, kind
from outplay.compiler.ir import Int, Op

if TYPE_CHECKING:
    from outplay.compiler.front.kinds.sequences import Sequence
    from outplay.compiler.front.machine import Machine

RUNNING, SPENT = Marker("running"), Marker("spent")


@kind
class Iterator(Ref):
    """On the heap it has a `Cursor`, a paused frame, or one of the two markers above."""

    types = frozenset({GeneratorType})
    has_true_type = False
    family = "iterator"

    def __str__(self) -> str:
        return "an iterator"

    def iterate(self, m: Machine) -> Answer:
        return self

    def length(self, m: Machine) -> Answer:
        m.fail()

    def truth(self, m: Machine) -> Int:
        return 1

    def contains(self, m: Machine, wanted: Value) -> Answer:
        return Call(sequences.contains, (self, wanted))


@kind
class Cursor(Value):
    """Short loops are unrolled, so that their bodies see constants. The place is then known."""

    source: Part[Sequence]
    place: Part[Number]
    unrolled: tuple[int, int] | None  # the place, and the number of rounds

    def advance(self, m: Machine, address: int) -> Value | None:
        place, size = self.unrolled[0] if self.unrolled else self.place.raw, self.source.size(m)
        if not m.decide(m.emit(Op.LT, place, size)):
            m.put(address, SPENT)
            return None
        place = m.emit(Op.BELOW, place, size)
        if self.unrolled:
            m.put(
                address, Cursor(self.source, self.place, (self.unrolled[0] + 1, self.unrolled[1]))
            )
        else:
            m.put(address, Cursor(self.source, Number(m.emit(Op.ADD, place, 1)), None))
        return self.source.at(m, place)


def cursor(m: Machine, source: Sequence) -> Cursor:
    size, copies = source.size(m), 1
    for other in m.heap.values():
        if isinstance(other, Cursor) and other.unrolled:
            copies *= max(other.unrolled[1], 1)
    if isinstance(size, int) and source.unrolls(m, size <= 9 and size * copies <= m.unrolling):
        return Cursor(source, Number(0), (0, size))
    return Cursor(source, Number(0), None)


@native(primitives.is_iterator)
def _is_iterator(m: Machine, value: Value) -> Value:
    return boolean(int(isinstance(value, Iterator)))
