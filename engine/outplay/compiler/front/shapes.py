"""The few kinds of value that templates must know. Those in `kinds/` extend them."""

from __future__ import annotations

from outplay.compiler.front.machine import Machine
from outplay.compiler.front.pools import Pool
from outplay.compiler.front.values import Part, Parts, Value, kind
from outplay.compiler.ir import Int, Op


class Leaf(Value):
    """An integer that the compiled code works out. All other values are made of these."""

    raw: Int
    is_plain = True


@kind
class Fixed(Value):
    """An integer that stays known where paths meet, unless they differ in it."""

    raw: int
    is_plain = True

    def option(self, exact: bool) -> object:
        return Leaf, frozenset({int}) if exact else None


@kind
class Either(Value):
    """A value whose kind is not known until the code runs, such as None or an int.

    It can be copied and stored as it is. The path splits only when something is asked of it.
    """

    which: Part[Leaf]
    options: Parts[Value]  # each of another kind; the leaves of all but one are zero
    is_plain = True
    types = frozenset()  # it has none until it is settled

    def __str__(self) -> str:
        return " or ".join(dict.fromkeys(map(str, self.options)))

    def option(self, exact: bool) -> object:
        return Either

    def settled(self, m: Machine) -> Value:
        *others, chosen = self.options
        for place, option in enumerate(others):
            if m.decide(m.emit(Op.EQ, self.which.raw, place)):
                chosen = option
                break
        m.refine(self, chosen)
        return chosen

    def size(self, m: Machine) -> Int:
        """For a sequence that is part of another."""
        return self.settled(m).size(m)  # type: ignore[attr-defined, no-any-return]

    def at(self, m: Machine, place: Int) -> Value:
        return self.settled(m).at(m, place)  # type: ignore[attr-defined, no-any-return]


@kind
class Stored(Value):
    """An object in memory: its number in a closed pool, or else its address."""

    pool: Pool
    address: Part[Leaf]
    is_plain = True

    def __post_init__(self) -> None:
        self.types = frozenset({self.pool.kind})

    def option(self, exact: bool) -> object:
        return Stored, self.types


class ShortTuple(Value):
    """A tuple that is kept item by item."""

    items: tuple[Value, ...]

    def in_memory(self, pool: Pool, address: Value) -> Stored:
        raise NotImplementedError

    def moved_to(self, m: Machine, pool: Pool) -> Stored:
        raise NotImplementedError
