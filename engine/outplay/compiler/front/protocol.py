"""Python's data model. A special method of the user's own comes first, and then the value's kind.

Everything that a game asks of a value passes through here, so no such method can be overlooked.
"""

from __future__ import annotations

from types import FunctionType

from outplay.compiler import ir
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.numbers import BOOL, INT, OPERATORS, Number, boolean
from outplay.compiler.front.kinds.objects import Class, Instance, Known
from outplay.compiler.front.kinds.sequences import TUPLE, Sequence
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.prelude import primitives, sequences, special
from outplay.compiler.front.values import STATE_ADVICE, Answer, Call, Operator, Value
from outplay.compiler.ir import Int, Op, Refusal
from outplay.model.codecs.base import is_built_in


def overriding(m: Machine, value: Value, name: str) -> Value | None:
    """The special method that the value's class has in Python, if it has one."""
    if all(map(is_built_in, value.types)):
        return None
    context, name = m.context, f"__{name}__"
    found = {
        None if context.inherits(t, name) else id(context.member(t, name)): t for t in value.types
    }
    if len(found) > 1:
        raise Refusal(f"{name} depends on whether this is {value}; keep to one type")
    if None in found:
        return None
    method = context.member(found.popitem()[1], name)
    if type(method) is not FunctionType:
        raise Refusal(f"{name} of {value} is not a plain method")
    return m.wrap(method)


def item(m: Machine, holder: Value, index: Value) -> Answer:
    holder = holder.settled(m)
    if method := overriding(m, holder, "getitem"):
        return Call(method, (holder, index))
    return holder.item(m, index.settled(m))


def set_item(m: Machine, holder: Value, index: Value, value: Value) -> Call | None:
    holder = holder.settled(m)
    if method := overriding(m, holder, "setitem"):
        return Call(method, (holder, index, value))
    return holder.set_item(m, index.settled(m), value)


def delete_item(m: Machine, holder: Value, index: Value) -> Call:
    holder = holder.settled(m)
    if method := overriding(m, holder, "delitem"):
        return Call(method, (holder, index))
    return holder.delete_item(m, index.settled(m))


def call(m: Machine, function: Value, args: list[Value], named: dict[str, Value]) -> Answer:
    function = function.settled(m)
    if isinstance(function, Instance) and (method := overriding(m, function, "call")):
        return Call(method, (function, *args), named)
    return function.call(m, args, named)


@native(len)
def length(m: Machine, value: Value, /) -> Answer:
    if method := overriding(m, value, "len"):
        return Call(special.length, (method, value))
    return value.length(m)


@native(iter)
def iterate(m: Machine, value: Value, /) -> Answer:
    if method := overriding(m, value, "iter"):
        return Call(special.iterate, (method, value))
    return value.iterate(m)


@native(bool)
def truth(m: Machine, value: Value = NONE, /) -> Answer:
    if method := overriding(m, value, "bool"):
        return Call(special.truth, (method, value))
    if isinstance(value, Known) and (method := overriding(m, value, "len")):
        return Call(special.is_filled, (method, value))
    return boolean(value.truth(m))


def contains(m: Machine, container: Value, wanted: Value) -> Answer:
    container = container.settled(m)
    if method := overriding(m, container, "contains"):
        return Call(special.contains, (method, container, wanted))
    return container.contains(m, wanted.settled(m))


def unary(m: Machine, name: str, value: Value) -> Answer:
    value = value.settled(m)
    if method := overriding(m, value, name):
        return Call(method, (value,))
    return value.unary(m, name)


@native(abs)
def _abs(m: Machine, value: Value, /) -> Answer:
    return unary(m, "abs", value)


def identical(m: Machine, left: Value, right: Value) -> Int:
    left, right = left.settled(m), right.settled(m)
    return 0 if left.types.isdisjoint(right.types) else left.is_identical(m, right)


def binary(m: Machine, symbol: str, left: Value, right: Value) -> Answer:
    in_place = symbol not in OPERATORS
    operator = OPERATORS.get(symbol.removesuffix("=") if in_place else symbol)
    if operator is None:
        slash = "/" in symbol
        raise Refusal("`/` makes a float; use `//`" if slash else f"`{symbol}` is not compiled")
    left, right = left.settled(m), right.settled(m)
    built_in = all(map(is_built_in, left.types | right.types))
    if not built_in and (overridden := _overridden(m, operator, left, right, in_place)):
        return overridden
    answer = left.operate_in_place(m, operator, right) if in_place else None
    answer = answer or left.operate(m, operator, right) or right.reflect(m, operator, left)
    if answer:
        return answer
    if operator.op in (Op.EQ, Op.NE) and _are_never_equal(left, right):
        return boolean(int(operator.op is Op.NE))
    raise Refusal(f"`{symbol}` is applied to {left} and {right}; {STATE_ADVICE}")


def _are_never_equal(left: Value, right: Value) -> bool:
    spreads = any(isinstance(side, Number) and side.is_numpy() for side in (left, right))
    return not spreads and bool(left.family and right.family) and left.family != right.family


def _overridden(
    m: Machine, operator: Operator, left: Value, right: Value, in_place: bool
) -> Call | None:
    """The user's method that Python would try first. It must not pass the question on."""
    own = overriding(m, left, f"i{operator.name}") if in_place else None
    if own:
        return Call(special.operate, (own, left, right))
    own, reflected = overriding(m, left, operator.name), overriding(m, right, operator.reflection)
    if not own and not reflected:
        return None
    if operator.op in ir.COMPARISONS and any(f.owner is sequences.sort_by for f in m.frames):
        raise Refusal(f"this sorts by a method of {left}; give a key that is an int or a tuple")
    below = any(r is not t and issubclass(r, t) for r in right.types for t in left.types)
    if own and not (reflected and below):
        return Call(special.operate, (own, left, right))
    # An int or a tuple yields to a subclass, and knows nothing of any other class.
    plain = left.types == INT or (left.types == TUPLE and not in_place) or left is NONE
    if reflected and plain and not (left.types == INT and bool in right.types):
        return Call(special.operate, (reflected, right, left))
    if reflected and not own and left.types == right.types and len(left.types) == 1:
        if not isinstance(left, Known):
            return None
        if operator.op in ir.COMPARISONS:
            return Call(special.operate, (reflected, right, left))
    raise Refusal(f"`{operator.symbol}` of {left} and {right} is not compiled; call the method")


@native(primitives.same)
def _same(m: Machine, left: Value, right: Value) -> Answer:
    for side in (left, right):
        if overriding(m, side, "eq") or side.family is None:
            raise Refusal(f"{side} is compared as an item of a list or tuple; use `==` on it")
    return binary(m, "==", left, right)


@native(primitives.is_exactly_bool)
def _is_exactly_bool(m: Machine, value: Value) -> Value:
    return boolean(int(value.types == BOOL))


@native(divmod)
def _divmod(m: Machine, left: Value, right: Value, /) -> Answer:
    if not all(isinstance(side, Number) and side.is_built_in() for side in (left, right)):
        raise Refusal(f"divmod of {left} and {right} is not compiled; use // and %")
    return Call(special.divide, (left, right))


@native(pow)
def _pow(m: Machine, base: Value, exponent: Value, /) -> Answer:
    return binary(m, "**", base, exponent)


@native(isinstance)
def _isinstance(m: Machine, value: Value, classes: Value, /) -> Value:
    wanted = tuple(_classes(m, classes))
    if not value.has_true_type and not {*wanted} <= {int, bool, str, tuple, list, dict, set}:
        raise Refusal(f"isinstance of {value} is not compiled")
    answers = {issubclass(kind, wanted) for kind in value.types}
    if len(answers) > 1:
        raise Refusal(f"isinstance depends on whether this is {value}; keep to one type")
    return boolean(int(answers.pop()))


def _classes(m: Machine, classes: Value) -> list[type]:
    classes = classes.settled(m)
    if isinstance(classes, Class) and m.context.inherits(
        type(classes.constant), "__instancecheck__"
    ):
        return [classes.constant]
    items = (
        classes.known_items(m) if isinstance(classes, Sequence) and classes.base is tuple else None
    )
    if items is None:
        raise Refusal("isinstance compiles only for plain classes, and tuples of them")
    return [found for part in items for found in _classes(m, part)]
