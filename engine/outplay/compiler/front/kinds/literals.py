"""Constants that are known by their value: None, strings and floats."""

from __future__ import annotations

import operator as operators
from typing import TYPE_CHECKING, Any

from outplay.compiler import ir
from outplay.compiler.front.kinds.numbers import Number, boolean
from outplay.compiler.front.values import Answer, Operator, Value, kind
from outplay.compiler.ir import Int, Op, Refusal

if TYPE_CHECKING:
    from outplay.compiler.front.machine import Machine


@kind
class Nothing(Value):
    """Python raises at nearly every use of None, which a game most likely never reaches."""

    types = frozenset({type(None)})
    family = "none"

    def truth(self, m: Machine) -> Int:
        return 0

    def is_identical(self, m: Machine, other: Value) -> Int:
        return 1

    def operate(self, m: Machine, operator: Operator, right: Value) -> Answer | None:
        if right.family and operator.op in (Op.EQ, Op.NE):
            answer = (right is self) == (operator.op is Op.EQ)
            types = {bool} | _numpy_bool(right)
            return Number(int(answer), frozenset(types))
        return m.fail() if right.family else None

    reflect = operate  # type: ignore[assignment]

    def _raises(self, m: Machine, *args: Any) -> Any:
        m.fail()

    item = set_item = length = iterate = contains = as_index = unary = call = _raises  # type: ignore[assignment]


NONE = Nothing()


def _numpy_bool(value: Value) -> set[type]:
    """Some versions of NumPy give their own False where a scalar is compared with None."""
    kinds = value.types if isinstance(value, Number) else ()
    return {type(kind(1) == None) for kind in kinds if kind.__module__ == "numpy"}  # noqa: E711


@kind
class Literal(Value):
    """It can be compared with another, but not worked with."""

    constant: Any

    def __post_init__(self) -> None:
        self.types = frozenset({type(self.constant)})

    def key(self) -> object:
        return Literal, repr(self.constant)

    def truth(self, m: Machine) -> Int:
        return int(bool(self.constant))

    def operate(self, m: Machine, operator: Operator, right: Value) -> Answer | None:
        if (
            isinstance(right, Literal)
            and right.types == self.types
            and operator.op in ir.COMPARISONS
        ):
            return boolean(int(getattr(operators, operator.name)(self.constant, right.constant)))
        return None


@kind
class Text(Literal):
    family = "text"

    def length(self, m: Machine) -> Answer:
        return Number(len(self.constant))


@kind
class Float(Literal):
    family = "number"

    def reflect(self, m: Machine, operator: Operator, left: Value) -> Answer | None:
        if operator.op in ir.COMPARISONS and isinstance(left, Number):
            raise Refusal("a float is compared with an int; use ints throughout")
        return None

    def operate(self, m: Machine, operator: Operator, right: Value) -> Answer | None:
        return super().operate(m, operator, right) or self.reflect(m, operator, right)
