"""What is known by its identity: the game, modules, classes and other objects."""

from __future__ import annotations

import enum
from typing import TYPE_CHECKING, Any

from outplay.compiler.front.kinds.numbers import boolean, member_of
from outplay.compiler.front.kinds.stored import assign, load
from outplay.compiler.front.library import stand_in
from outplay.compiler.front.values import STATE_ADVICE, Answer, Call, Operator, Value, kind
from outplay.compiler.ir import Int, Op, Refusal
from outplay.compiler.lookups import How
from outplay.model.codecs.base import is_built_in
from outplay.model.states import MISSING

if TYPE_CHECKING:
    from outplay.compiler.front.machine import Machine


@kind
class Known(Value):
    """An object that exists now, and that the rules do not change."""

    constant: Any
    is_plain: bool = True  # `==` means `is`

    def __post_init__(self) -> None:
        self.types = frozenset({type(self.constant)})

    def key(self) -> object:
        return type(self), id(self.constant)

    @property
    def family(self) -> str | None:  # type: ignore[override]
        return "object" if self.is_plain else None

    def is_identical(self, m: Machine, other: Value) -> Int:
        if not isinstance(other, Known):
            return super().is_identical(m, other)
        return int(self.constant is other.constant)

    def operate(self, m: Machine, operator: Operator, right: Value) -> Answer | None:
        if operator.op in (Op.EQ, Op.NE) and self.family == right.family == "object":
            return boolean(int(self.is_identical(m, right) == (operator.op is Op.EQ)))
        return None

    def truth(self, m: Machine) -> Int:
        names = ("__bool__", "__len__")
        if any(m.context.member(type(self.constant), name) is not MISSING for name in names):
            return super().truth(m)
        return 1

    def call(self, m: Machine, args: list[Value], named: dict[str, Value]) -> Answer:
        """A function that is not written in Python compiles only if it has a stand-in."""
        if stand_in(self.constant):
            return Call(self.constant, (*args,), named)
        name = getattr(self.constant, "__name__", str(self))
        if name in ("set", "dict", "frozenset", "str", "float"):
            raise Refusal(f"this makes a {name}; {STATE_ADVICE}")
        if str(getattr(self.constant, "__module__", "")).startswith("numpy"):
            raise Refusal(f"numpy.{name} is not compiled; loop over the array's elements")
        advice = "count bits with int.bit_count()" if name == "bin" else "use loops and arithmetic"
        raise Refusal(f"a call to {name} is not compiled; {advice}")


@kind
class Instance(Known):
    def attribute(self, m: Machine, name: str) -> Answer | None:
        if isinstance(self.constant, enum.Enum) and name in ("name", "value"):
            name = f"_{name}_"
        if not m.context.lookups.knows(self.constant):
            raise Refusal(f".{name} of {self} is not compiled")
        found = m.context.lookups.take(How.FIELD, self.constant, name)
        return None if found is MISSING else m.wrap(found)


@kind
class Game(Known):
    """It stands for whichever copy of the game is being asked."""

    def __str__(self) -> str:
        return "the game"

    def attribute(self, m: Machine, name: str) -> Answer | None:
        context = m.context
        if name in context.facts.changing or name in context.facts.parameters:
            return load(m, context.field(name), 0)
        found = context.lookups.take(How.OWN, type(self.constant), name)
        if found is MISSING:
            return None
        context.note_origin(found, name)
        return m.wrap(found)

    def set_attribute(self, m: Machine, name: str, value: Value) -> None:
        if name not in m.context.facts.changing:
            m.context.must_change(name)
        assign(m, m.context.field(name), 0, value)


@kind
class Module(Known):
    def attribute(self, m: Machine, name: str) -> Answer | None:
        found = m.context.lookups.take(How.ATTRIBUTE, self.constant, name)
        return None if found is MISSING else m.wrap(found)


@kind
class Class(Known):
    def __str__(self) -> str:
        return f"the class {self.constant.__name__}"

    def call(self, m: Machine, args: list[Value], named: dict[str, Value]) -> Answer:
        made, context = self.constant, m.context
        if type(made) is enum.EnumType and issubclass(made, int) and len(args) == 1 and not named:
            return member_of(m, made, args[0].settled(m))
        if type(made) is type and issubclass(made, tuple) and not is_built_in(made):
            new = context.member(made, "__new__")
            if isinstance(new, staticmethod):
                new = context.lookups.take(How.ATTRIBUTE, new, "__func__")
            if context.inherits(made, "__init__"):
                return Call(m.wrap(new), (self, *args), named)
        return super().call(m, args, named)
