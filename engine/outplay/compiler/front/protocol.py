"""Python's data model. A special method of the user's own comes first, and then the value's kind.

Everything that a game asks of a value passes through here, so no such method can be overlooked.
"""

from __future__ import annotations

import abc
import functools
import itertools
from collections import deque
from collections.abc import Callable
from types import FunctionType
from typing import Any, NewType

from outplay.compiler import ir
from outplay.compiler.contents import built_in_base
from outplay.compiler.descriptions import CACHED
from outplay.compiler.front.kinds import floats
from outplay.compiler.front.kinds.floats import Float
from outplay.compiler.front.kinds.functions import Closure, Function, Method
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.numbers import BOOL, OPERATORS, Number, boolean
from outplay.compiler.front.kinds.objects import AnyObject, Class, Known
from outplay.compiler.front.kinds.sequences import Sequence, Tuple, Vector
from outplay.compiler.front.kinds.texts import Member, Text
from outplay.compiler.front.library import is_ours, native, stand_in
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.prelude import primitives, sequences, special
from outplay.compiler.front.prelude.numbers import modular_power
from outplay.compiler.front.shapes import Either
from outplay.compiler.front.templates import options_of, selected
from outplay.compiler.front.values import Answer, Call, Marker, Operator, Value
from outplay.compiler.ir import Fault, Int, Op, Refusal
from outplay.compiler.lookups import How
from outplay.game.codecs.base import is_built_in
from outplay.game.states import MISSING

_DATA = (int, bool, float, str, range, tuple, list, dict, set, frozenset, deque)
_PLAINEST = {frozenset({kind}) for kind in (int, bool, float, str, range, tuple, list)}


def overriding(m: Machine, value: Value, name: str) -> Value | None:
    """The special method that the value's class has in Python or in the prelude, if it has one."""
    if value.types in _PLAINEST or isinstance(value, Class):
        return None
    context, name = m.context, f"__{name}__"
    if isinstance(value, AnyObject):
        method = context.member(value.sole_type, name)
        if type(method) is FunctionType or stand_in(method):
            return m.wrap(method)
        if not context.inherits(value.sole_type, name):
            raise Refusal(f"{name} of {value} is not a plain method")
        return None
    if all(not isinstance(kind, type) or is_built_in(kind) for kind in value.types):
        return None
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


def _is_simple(m: Machine, value: Value) -> bool:
    """Whether it can be tested and compared with no call and no branch."""
    if type(value) is Either:
        return all(_is_simple(m, option) for option in value.options)
    if isinstance(value, Tuple) and not all(_is_simple(m, item) for item in value.items):
        return False
    if isinstance(value, Tuple | Number | Float | Text | Member):
        return not any(overriding(m, value, name) for name in ("eq", "ne", "bool"))
    return value is NONE


def are_simple(m: Machine, left: Value, right: Value) -> bool:
    return _is_simple(m, left) and _is_simple(m, right) and not _spreads(left, right)


def _for_each(m: Machine, value: Value, answer: Callable[[Value], Int]) -> Int:
    """An answer for whichever option a value has, with no branch."""
    if type(value) is not Either:
        return answer(value)
    return selected(m, value.which.raw, [answer(option) for option in value.options])


def _simply_equal(m: Machine, left: Value, right: Value) -> Int:
    if type(left) is Either:
        return _for_each(m, left, lambda option: _simply_equal(m, option, right))
    if type(right) is Either:
        return _simply_equal(m, right, left)
    if isinstance(left, Tuple) and isinstance(right, Tuple):
        if len(left.items) != len(right.items):
            return 0
        pairs = zip(left.items, right.items, strict=True)
        return m.fold(Op.AND, [simply_same(m, *pair) for pair in pairs], 1)
    if left.family != right.family or (left.family == "object" and left.types != right.types):
        return 0
    answer: Any = left.operate(m, OPERATORS["=="], right) or right.reflect(m, OPERATORS["=="], left)
    return answer.raw  # type: ignore[no-any-return]


def simply_same(m: Machine, left: Value, right: Value) -> Int:
    """An item of a container equals itself, even if it is NaN. But floats have no identity here."""
    sides = [[one for one in options_of(side) if float in one.types] for side in (left, right)]
    for pair in itertools.product(*sides):
        are_numbers = [floats.test(m, "oeq", one.bits.raw, one.bits.raw) for one in pair]  # type: ignore[attr-defined]
        reason = "NaN is compared as an item of a container; use math.isnan"
        m.require(m.fold(Op.OR, are_numbers, 0), Fault.NEEDS_PYTHON, reason)
    return _simply_equal(m, left, right)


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
    if type(function) is Known and m.context.lookups.knows(wrapper := function.constant):
        if type(wrapper) is CACHED:
            inner = m.wrap(m.context.lookups.take(How.ATTRIBUTE, wrapper, "__wrapped__"))
            return Call(special.cached, (inner, *args), named)
        if type(wrapper) is functools.partial:
            parts = (
                m.wrap(m.context.lookups.take(How.ATTRIBUTE, wrapper, n))
                for n in ("func", "args", "keywords")
            )
            return Call(special.call_partial, (*parts, *args), named)
    if isinstance(function, Known) and function.types == {NewType}:
        return args[0]
    if isinstance(function, AnyObject) and (method := overriding(m, function, "call")):
        return Call(method, (function, *args), named)
    return function.call(m, args, named)


@native(len)
def length(m: Machine, value: Value, /) -> Answer:
    if method := overriding(m, value, "len"):
        return Call(special.length, (method, value))
    return value.length(m)


@native(iter)
def iterate(m: Machine, value: Value, sentinel: Value | None = None, /) -> Answer:
    if sentinel:
        return Call(special.until, (value, sentinel))
    if method := overriding(m, value, "iter"):
        return Call(special.iterate, (method, value))
    if isinstance(value, AnyObject) and (method := overriding(m, value, "getitem")):
        return Call(special.by_index, (method, value))
    return value.iterate(m)


@native(bool)
def truth(m: Machine, value: Value = NONE, /) -> Answer:
    if type(value) is Either and _is_simple(m, value):
        return boolean(_for_each(m, value, lambda option: option.truth(m)))
    value = value.settled(m)
    if method := overriding(m, value, "bool"):
        return Call(special.truth, (method, value))
    if isinstance(value, AnyObject) and (method := overriding(m, value, "len")):
        return Call(special.is_filled, (method, value))
    return boolean(value.truth(m))


def contains(m: Machine, container: Value, wanted: Value) -> Answer:
    container = container.settled(m)
    if method := overriding(m, container, "contains"):
        return Call(special.contains, (method, container, wanted))
    if isinstance(container, AnyObject) and not isinstance(container, Class):
        return Call(sequences.contains, (container, wanted))
    if (
        isinstance(container, Sequence)
        and container.base in (list, tuple)
        and _is_simple(m, wanted)
    ):
        items = None if isinstance(container, Vector) else container.known_items(m, 16)
        if (
            items is not None
            and all(_is_simple(m, item) for item in items)
            and not _spreads(wanted, *items)
        ):
            return boolean(m.fold(Op.OR, [simply_same(m, item, wanted) for item in items], 0))
        return Call(sequences.contains, (container, wanted))
    return container.contains(m, wanted.settled(m))


def _spreads(*values: Value) -> bool:
    """NumPy compares one of its numbers with each item of a tuple."""
    options = [option for value in values for option in options_of(value)]
    has_numpy = any(kind.__module__ == "numpy" for option in options for kind in option.types)
    return has_numpy and any(isinstance(option, Tuple) for option in options)


def unary(m: Machine, name: str, value: Value) -> Answer:
    value = value.settled(m)
    if method := overriding(m, value, name):
        return Call(method, (value,))
    return value.unary(m, name)


@native(abs)
def _abs(m: Machine, value: Value, /) -> Answer:
    return unary(m, "abs", value)


def identical(m: Machine, left: Value, right: Value) -> Int:
    if isinstance(left, Marker) or isinstance(right, Marker) or right is NONE:
        return _for_each(m, left, lambda a: _for_each(m, right, lambda b: int(a is b)))
    if type(left) is Either and isinstance(right, Member):
        return _for_each(m, left, lambda option: identical(m, option, right))
    left, right = left.settled(m), right.settled(m)
    if isinstance(left, Marker) or isinstance(right, Marker):
        return int(left is right)
    return 0 if left.types.isdisjoint(right.types) else left.is_identical(m, right)


def binary(m: Machine, symbol: str, left: Value, right: Value) -> Answer:
    in_place = symbol not in OPERATORS
    operator = OPERATORS[symbol.removesuffix("=") if in_place else symbol]
    if (
        type(left) is Number
        and type(right) is Number
        and left.is_built_in()
        and right.is_built_in()
    ):
        return left.operate(m, operator, right) or m.fail()
    if operator.op in (Op.EQ, Op.NE) and _is_simple(m, left) and _is_simple(m, right):
        options = (*options_of(left), *options_of(right))
        if not _spreads(left, right) and not any(
            t.__module__ == "numpy" for o in options for t in o.types
        ):
            equal = _simply_equal(m, left, right)
            return boolean(equal if operator.op is Op.EQ else m.emit(Op.EQ, equal, 0))
    left, right = left.settled(m), right.settled(m)
    if methods := _methods(m, operator, left, right, in_place):
        return Call(special.operate, (Tuple((*methods,)), m.wrap(symbol), left, right))
    return _plainly(m, m.wrap(symbol), left, right)


@native(primitives.plainly)
def _plainly(m: Machine, symbol: Value, left: Value, right: Value) -> Answer:
    """An operator as the built-in types have it."""
    in_place = (sign := symbol.known(m)) not in OPERATORS
    operator = OPERATORS[sign.removesuffix("=") if in_place else sign]
    answer = left.operate_in_place(m, operator, right) if in_place else None
    if answer := answer or left.operate(m, operator, right) or right.reflect(m, operator, left):
        return answer
    is_opaque = any(type(side) is Known or not side.family for side in (left, right))
    is_spread = any(
        isinstance(a, Number | Float)
        and any(t.__module__ == "numpy" for t in a.types)
        and isinstance(b, Sequence)
        and b.family != "text"
        for a, b in ((left, right), (right, left))
    )
    if is_opaque or is_spread:
        raise Refusal(f"`{sign}` of {left} and {right} is not compiled")
    if any(isinstance(side, AnyObject) and _is_imitated(side.sole_type) for side in (left, right)):
        m.require(operator.op in (Op.EQ, Op.NE))  # Python says whether this raises
    m.expect(operator.op in (Op.EQ, Op.NE), TypeError)
    return boolean(int(operator.op is Op.NE))


def _is_imitated(kind: type) -> bool:
    """Whether the real class may have operators that the prelude lacks."""
    return is_ours(kind) or built_in_base(kind) is not object


def _methods(
    m: Machine, operator: Operator, left: Value, right: Value, in_place: bool
) -> list[Value]:
    """The methods that Python tries, each with its arguments, before a built-in type's own."""

    def attempt(holder: Value, name: str, other: Value) -> list[Value]:
        if method := overriding(m, holder, name):
            return [Tuple((method, holder, other))]
        if (
            name == "ne"
            and isinstance(holder, AnyObject | Member)
            and (method := overriding(m, holder, "eq"))
        ):
            kind: Any = holder.sole_type
            if not m.context.inherits(kind, "__eq__") and kind.__ne__ is not object.__ne__:
                raise Refusal(f"`!=` of {holder} does not use its __eq__; give it a __ne__")
            return [Tuple((Method(m.wrap(special.negated), method), holder, other))]
        return []

    first = attempt(left, f"i{operator.name}", right) if in_place else []
    own, reflected = attempt(left, operator.name, right), attempt(right, operator.reflection, left)
    compares = operator.op in ir.COMPARISONS
    if (
        (own or reflected)
        and compares
        and operator.op not in (Op.EQ, Op.NE)
        and not isinstance(left, AnyObject)
    ) and any(frame.owner is sequences.sort_by for frame in m.frames):
        raise Refusal(f"this sorts by a method of {left}; give a key that is an int or a tuple")
    if not reflected or (left.types == right.types and not compares):
        return first + own
    # A subclass goes first, but in arithmetic only with a method that its base does not have.
    mirror = f"__{operator.reflection}__"
    if any(
        (r is not t and isinstance(t, type) and issubclass(r, t))
        and (compares or m.context.member(r, mirror) is not m.context.member(t, mirror))
        for r in right.types
        for t in left.types
    ):
        return first + reflected + own
    if not own and not isinstance(left, AnyObject) and left is not NONE:
        # A built-in type answers for its own family, and passes on anything else.
        if left.family == right.family and (left.family == "number" or left.types == right.types):
            return first
        if (
            left.family in (None, right.family)
            or any(t.__module__ == "numpy" for t in left.types)
            or (in_place and left.family == "list")
        ):
            raise Refusal(
                f"`{operator.symbol}` of {left} and {right} is not compiled; call the method"
            )
    return first + own + reflected


@native(primitives.same, settles=False)
def _same(m: Machine, _: Value, left: Value, right: Value) -> Answer:
    if are_simple(m, left, right):
        return boolean(simply_same(m, left, right))
    left, right = left.settled(m), right.settled(m)
    if isinstance(left, AnyObject) and left.types == right.types and overriding(m, left, "eq"):
        return Call(special.same, (left, right))
    for side in (left, right):
        if side.family is None or (overriding(m, side, "eq") and not isinstance(side, AnyObject)):
            raise Refusal(f"{side} is compared as an item of a list or tuple; use `==` on it")
    return binary(m, "==", left, right)


@native(primitives.special_method)
def _special_method(m: Machine, value: Value, name: Value) -> Value:
    return overriding(m, value, name.known(m)) or NONE


@native(callable)
def _callable(m: Machine, value: Value, /) -> Value:
    if isinstance(value, Known):
        return boolean(int(callable(value.constant)))
    if isinstance(value, Closure | Function | Method):
        return boolean(1)
    return boolean(int(m.context.member(next(iter(value.types)), "__call__") is not MISSING))


@native(primitives.is_exactly_bool)
def _is_exactly_bool(m: Machine, value: Value) -> Value:
    if bool in value.types and len(value.types) > 1:
        m.context.need_exact_types()
    return boolean(int(value.types == BOOL))


@native(divmod)
def _divmod(m: Machine, left: Value, right: Value, /) -> Answer:
    if any(
        overriding(m, side, name)
        for side in (left, right)
        for name in ("divmod", "rdivmod", "mod", "floordiv")
    ):
        raise Refusal(f"divmod of {left} and {right} is not compiled; use // and %")
    return Call(special.divide, (left, right))


@native(pow)
def _pow(m: Machine, base: Value, exponent: Value, modulus: Value = NONE, /) -> Answer:
    if modulus is not NONE:
        return Call(modular_power, (base, exponent, modulus))
    return binary(m, "**", base, exponent)


@native(isinstance)
def _isinstance(m: Machine, value: Value, classes: Value, /) -> Value:
    wanted = tuple(_classes(m, classes))
    is_data = all(
        kind in _DATA or (type(kind) is type and not is_built_in(kind)) for kind in wanted
    )
    is_vague = not is_data or not (value.family or isinstance(value, Method))
    is_imitation = not value.has_true_type or any(is_ours(kind) for kind in value.types)
    if not value.types or (is_vague and is_imitation and not all(map(is_ours, wanted))):
        raise Refusal(f"isinstance of {value} is not compiled")
    answers = {issubclass(kind, wanted) for kind in value.types}
    if len(answers) > 1:
        m.context.need_exact_types()
        raise Refusal(f"isinstance depends on whether this is {value}; keep to one type")
    return boolean(int(answers.pop()))


@native(issubclass)
def _issubclass(m: Machine, kind: Value, classes: Value, /) -> Value:
    if not isinstance(kind, Class):
        m.throw(TypeError)
    return boolean(int(issubclass(kind.constant, tuple(_classes(m, classes)))))


def _classes(m: Machine, classes: Value) -> list[type]:
    classes = classes.settled(m)
    if isinstance(classes, Class) and (
        type(classes.constant) is abc.ABCMeta
        or m.context.inherits(type(classes.constant), "__instancecheck__")
    ):
        return [classes.constant]
    items = (
        classes.known_items(m) if isinstance(classes, Sequence) and classes.base is tuple else None
    )
    if items is None:
        raise Refusal("isinstance compiles only for plain classes, and tuples of them")
    return [found for part in items for found in _classes(m, part)]
