"""Python values as the translator knows them.

Each kind of value is a class. Some of its fields are known now, and the others are its parts:
values whose leaves are numbers that the compiled code works out. Two values of one shape can share
the code that follows them. A value is never changed; whatever Python can change is on the heap.

A value keeps its Python type, and answers only for the built-in behaviour of that type. What its
class does not answer is refused.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields
from types import MappingProxyType
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    NamedTuple,
    NoReturn,
    Self,
    TypeAlias,
    TypeVar,
    dataclass_transform,
)

from outplay.compiler.forms import Types
from outplay.compiler.front.library import is_ours
from outplay.compiler.ir import Int, Op, Refusal
from outplay.game.states import MISSING

if TYPE_CHECKING:
    from outplay.compiler.front.machine import Machine

V = TypeVar("V", bound="Value")

# A field that is annotated with one of these is a part.
Part: TypeAlias = V
Parts: TypeAlias = tuple[V, ...]


class Operator(NamedTuple):
    symbol: str
    name: str  # "add" for `__add__`
    op: Op | None  # None for those that are not one operation on integers
    reflection: str  # the name of the right operand's method


class Call(NamedTuple):
    """An answer that is whatever a function returns. A bare one is Python's or the prelude's."""

    function: Value | Callable[..., Any]
    args: tuple[Value, ...]
    named: Mapping[str, Value] = MappingProxyType({})
    instead: Value | None = None  # the answer, if the function is called only for its effect


Answer: TypeAlias = "Value | Call"


class Value:
    types: Types = frozenset()  # any of which it may have
    has_true_type: ClassVar[bool] = True  # if not, its type only resembles Python's
    # Values of different families are never equal. Nothing is assumed of one that has none.
    family: ClassVar[str | None] = None

    # Whether it is data and no more, so that paths which differ in it can still meet.
    is_plain: bool = False

    _known: ClassVar[tuple[str, ...]] = ()
    _single: ClassVar[tuple[str, ...]] = ()
    _several: ClassVar[tuple[str, ...]] = ()

    @property
    def sole_type(self) -> type:
        """For the kinds of value that always have just one."""
        (only,) = self.types
        return only

    # Its shape

    def key(self) -> object:
        """All that is known of it now, apart from its parts."""
        state = self.__dict__
        return type(self), *[state[n] for n in self._known], *[len(state[n]) for n in self._several]

    def option(self, exact: bool) -> object:
        """Values with one of these can be merged part by part."""
        return self.key()

    def known(self, m: Machine) -> Any:
        """The Python value, if it cannot change and is known now. Otherwise MISSING."""
        return MISSING

    def parts(self) -> list[Value]:
        state, parts = self.__dict__, []
        for name in self._single:
            parts.append(state[name])
        for name in self._several:
            parts += state[name]
        return parts

    def with_parts(self, parts: Iterator[Value]) -> Self:
        if not self._single and not self._several:
            return self
        state = self.__dict__.copy()
        for name in self._single:
            state[name] = next(parts)
        for name in self._several:
            state[name] = tuple([next(parts) for _ in state[name]])
        twin = object.__new__(type(self))
        twin.__dict__ = state
        return twin

    def settled(self, m: Machine) -> Value:
        """The value, as one of a single kind. The path may have to split for that."""
        return self

    def __str__(self) -> str:
        name = " or ".join(sorted(kind.__name__ for kind in self.types)) or "value"
        return "None" if name == "NoneType" else f"{'an' if name[0] in 'aeiou' else 'a'} {name}"

    # What Python may ask of it

    def attribute(self, m: Machine, name: str) -> Answer | None:
        """An attribute that the value itself has, rather than its class."""
        return None

    def set_attribute(self, m: Machine, name: str, value: Value) -> None:
        raise self.refusal(f"has its .{name} set")

    def item(self, m: Machine, index: Value) -> Answer:
        self.lacks(m, "is indexed", "getitem")

    def set_item(self, m: Machine, index: Value, value: Value) -> Call | None:
        self.lacks(m, "is changed", "setitem")

    def delete_item(self, m: Machine, index: Value) -> Call:
        self.lacks(m, "is changed", "delitem")

    def length(self, m: Machine) -> Answer:
        self.lacks(m, "is used as a sequence", "len")

    def iterate(self, m: Machine) -> Answer:
        self.lacks(m, "is used as a sequence", "iter", "getitem")

    def contains(self, m: Machine, wanted: Value) -> Answer:
        self.lacks(m, "is searched", "contains", "iter", "getitem")

    def truth(self, m: Machine) -> Int:
        """0 or 1."""
        raise self.refusal("is used as a condition")

    def as_index(self, m: Machine) -> Int:
        if self.family in (None, "object"):
            self.lacks(m, "is used as an int", "index")
        m.throw(TypeError)

    def unary(self, m: Machine, name: str) -> Answer:
        self.lacks(m, "is used as a number", name)

    def operate(self, m: Machine, operator: Operator, right: Value) -> Answer | None:
        """None leaves the answer to the right operand."""
        return None

    def operate_in_place(self, m: Machine, operator: Operator, right: Value) -> Answer | None:
        return None

    def reflect(self, m: Machine, operator: Operator, left: Value) -> Answer | None:
        return None

    def is_identical(self, m: Machine, other: Value) -> Int:
        """`is`, for a value that may be of the same type."""
        raise Refusal(f"`is` is applied to {self}; use `==`")

    def call(self, m: Machine, args: list[Value], named: dict[str, Value]) -> Answer:
        self.lacks(m, "is called", "call")

    def lacks(self, m: Machine, use: str, *methods: str) -> NoReturn:
        """Raises TypeError as Python does, if its class has none of these special methods."""
        kinds = self.types if self.has_true_type else ()
        are_pythons = all(isinstance(kind, type) and not is_ours(kind) for kind in kinds)
        found = (m.context.member(kind, f"__{name}__") for kind in kinds for name in methods)
        if kinds and are_pythons and all(one is MISSING for one in found):
            m.throw(TypeError)
        raise self.refusal(use)

    def refusal(self, use: str) -> Refusal:
        return Refusal(f"{self} {use}, which is not compiled")


@dataclass_transform(eq_default=False)
def kind(cls: type[V]) -> type[V]:
    """Makes a dataclass of a kind of value, and sorts its fields into parts and the rest."""
    made: Any = dataclass(eq=False, repr=False)(cls)
    notes = {field.name: str(field.type).partition("[")[0] for field in fields(made)}
    made._single = tuple(name for name in notes if notes[name] == "Part")
    made._several = tuple(name for name in notes if notes[name] == "Parts")
    made._known = tuple(name for name in notes if notes[name] not in ("Part", "Parts"))
    return cls


@kind
class Marker(Value):
    """Something of the translator's own, which no game can get hold of."""

    name: str
    types = frozenset()


@kind
class Unset(Value):
    """An empty variable, an empty place on the stack, or an attribute that an object lacks."""

    is_plain = True
    types = frozenset()


@kind
class Ref(Value):
    """Something that Python can change, and that the translator follows on its own heap.

    It takes no memory unless it has to. `memory.spill` then leaves a `Moved` in its place.
    """

    address: int

    def settled(self, m: Machine) -> Value:
        held = m.heap[self.address]
        return held.to if type(held) is Moved else self


@kind
class Moved(Value):
    to: Part[Value]


class Composite(Value):
    """It is plain if its parts are."""

    @property
    def is_plain(self) -> bool:  # type: ignore[override]
        return all(part.is_plain for part in self.parts())


NULL = Unset()
