"""None, and values of which only the type is known."""

from __future__ import annotations

from typing import Any

from outplay.compiler.front.kinds.numbers import Number
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.prelude import bystanders
from outplay.compiler.front.values import Answer, Operator, Value, kind
from outplay.compiler.ir import Int, Op


@kind
class NoneValue(Value):
    """Python raises at nearly every use of None, which a game most likely never reaches."""

    types = frozenset({type(None)})
    family = "none"
    is_plain = True

    def known(self, m: Machine) -> Any:
        return None

    def truth(self, m: Machine) -> Int:
        return 0

    def is_identical(self, m: Machine, other: Value) -> Int:
        return 1

    def operate(self, m: Machine, operator: Operator, right: Value) -> Answer | None:
        if right.family and operator.op in (Op.EQ, Op.NE):
            answer = (right is self) == (operator.op is Op.EQ)
            types = {bool} | _numpy_bool(right)
            return Number(int(answer), frozenset(types))
        return m.throw(TypeError) if right.family not in (None, "text") else None

    reflect = operate  # type: ignore[assignment]

    def _raises(self, m: Machine, *args: Any) -> Any:
        m.throw(TypeError)

    item = set_item = length = iterate = contains = as_index = unary = call = _raises  # type: ignore[assignment]


NONE = NoneValue()


def _numpy_bool(value: Value) -> set[type]:
    """Some versions of NumPy give their own False where a scalar is compared with None."""
    kinds = value.types if isinstance(value, Number) else ()
    return {type(kind(1) == None) for kind in kinds if kind.__module__ == "numpy"}  # noqa: E711


@kind
class Opaque(Value):
    """Something that can be passed around, and no more."""

    name: str  # of its class
    description: str
    is_plain = True
    types = frozenset({object})
    has_true_type = False

    def __str__(self) -> str:
        return self.description

    def key(self) -> object:
        return (Opaque, self.name) if is_bystander(self) else super().key()

    def operate(self, m: Machine, operator: Operator, right: Value) -> Answer | None:
        is_joined = operator.op is Op.ADD and right is UNWRITTEN
        is_repeated = operator.op is Op.MUL and isinstance(right, Number)
        return self if self is UNWRITTEN and (is_joined or is_repeated) else None

    def truth(self, m: Machine) -> Int:
        return 1 if is_bystander(self) else super().truth(m)

    def is_identical(self, m: Machine, other: Value) -> Int:
        return 0 if other is NONE else super().is_identical(m, other)


def opaque(name: str) -> Opaque:
    return Opaque(name, f"a {name.rpartition('.')[2]}")


def is_bystander(value: Value) -> bool:
    return isinstance(value, Opaque) and value.name in bystanders.METHODS


UNWRITTEN = Opaque("builtins.str", "text made from a float or an object")
