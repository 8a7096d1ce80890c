"""Integers of every type: int, bool, NumPy's scalars, IntEnum and IntFlag.

NumPy's wrap round where Python's grow. That is not imitated: the game runs as Python instead.
"""

from __future__ import annotations

import enum
import functools
import operator
from collections.abc import Callable
from typing import Any

from outplay.compiler import ir
from outplay.compiler.forms import Types
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.prelude import primitives
from outplay.compiler.front.prelude.numbers import power
from outplay.compiler.front.shapes import Leaf
from outplay.compiler.front.values import Answer, Call, Operator, Value, kind
from outplay.compiler.ir import Fault, Int, Op, Refusal, Var
from outplay.game.states import MISSING

INT: Types = frozenset({int})
BOOL: Types = frozenset({bool})
PLAIN = INT | BOOL

WIDEST_CONSTANT = 2048
UNROLLED_POWER = 9

_COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq", "ne": "ne"}
_ARITHMETIC = {
    **{"+": "add", "-": "sub", "*": "mul", "//": "floordiv", "%": "mod"},
    **{"&": "and", "|": "or", "^": "xor"},
}
OPERATORS = {
    **{sign: Operator(sign, n, Op(n), _MIRRORED[n]) for sign, n in _COMPARISONS.items()},
    **{sign: Operator(sign, n, Op(n), f"r{n}") for sign, n in _ARITHMETIC.items()},
    "<<": Operator("<<", "lshift", Op.SHL, "rlshift"),
    ">>": Operator(">>", "rshift", Op.SHR, "rrshift"),
    "**": Operator("**", "pow", None, "rpow"),
    "/": Operator("/", "truediv", None, "rtruediv"),
    "@": Operator("@", "matmul", None, "rmatmul"),
}
_BITWISE = (Op.AND, Op.OR, Op.XOR)


@kind
class Number(Leaf):
    raw: Int
    types: Types = INT
    family = "number"

    def key(self) -> object:
        return Number

    def option(self, exact: bool) -> object:
        """The usual types share their code, unless the rules turn out to tell them apart."""
        return Leaf, None if not exact and _are_usual(self.types) else self.types

    def known(self, m: Machine) -> Any:
        if isinstance(self.raw, Var) or self.types not in (INT, BOOL):
            return MISSING
        return bool(self.raw) if self.types == BOOL else self.raw

    def is_numpy(self) -> bool:
        return not self.types <= PLAIN and any(map(is_numpy, self.types))

    def is_built_in(self) -> bool:
        """Whether it is of no class that could have methods of its own."""
        return all(kind in PLAIN or is_numpy(kind) for kind in self.types)

    def attribute(self, m: Machine, name: str) -> Answer | None:
        if self.types <= PLAIN:
            parts = {"real": self.raw, "numerator": self.raw, "imag": 0, "denominator": 1}
            return Number(parts[name]) if name in parts else None
        if self.is_built_in():
            return None
        members = [member for kind in self.types for member in _members(kind)]
        plain = all(type(member._value_) is int and member._value_ == member for member in members)
        if name in ("value", "_value_") and members and plain and self._is_always(enum.Enum):
            return Number(self.raw)
        if name == "name" or any(name in vars(member) for member in members):
            return Call(primitives.of_member, (self, m.wrap(name))) if members else None
        return None

    def _is_always(self, base: type) -> bool:
        return all(issubclass(kind, base) for kind in self.types)

    def iterate(self, m: Machine) -> Answer:
        m.throw(TypeError)

    length = iterate

    def item(self, m: Machine, index: Value) -> Answer:
        return super().item(m, index) if self.is_numpy() else m.throw(TypeError)

    def truth(self, m: Machine) -> Int:
        return self.raw if self.types == BOOL else m.emit(Op.NE, self.raw, 0)

    def as_index(self, m: Machine) -> Int:
        if any(map(is_numpy_bool, self.types)):
            m.context.need_exact_types()
            raise Refusal("a NumPy bool is used as an index; convert it with int()")
        return self.raw

    def unary(self, m: Machine, name: str) -> Number:
        if len(self.types) > 1 and any(map(is_numpy_bool, self.types)):
            m.context.need_exact_types()
        types = numpy_types(name, self.types) if self.is_numpy() else INT
        return unary(m, name, self.raw, types)

    def operate(self, m: Machine, operator: Operator, right: Value) -> Answer | None:
        if not isinstance(right, Number):
            return None
        is_inverse = operator.name == "pow" and isinstance(right.raw, int) and right.raw < 0
        if operator.name == "truediv" or is_inverse:
            return Call(primitives.as_floats, (m.wrap(operator.symbol), self, right))
        if operator.name == "matmul":
            m.throw(TypeError)
        if self.is_numpy() or right.is_numpy():
            is_arithmetic = operator.op not in (*ir.COMPARISONS, *_BITWISE)
            if is_arithmetic and len(self.types | right.types) > 1 and _may_be_bools(self, right):
                m.context.need_exact_types()
            types = numpy_types(operator.name, self.types, right.types)
        elif operator.op in ir.COMPARISONS:
            types = BOOL
        elif operator.op in _BITWISE and bool in self.types & right.types:
            types = BOOL if self.types == right.types == BOOL else PLAIN
        else:
            types = INT
        return binary(m, operator, self, right, types)

    def is_identical(self, m: Machine, other: Value) -> Int:
        """Each bool, each member of an Enum and each small int exists only once."""
        assert isinstance(other, Number)
        only, *more = self.types | other.types
        if more:
            m.context.need_exact_types()
        if more or not (only in PLAIN or is_numpy_bool(only) or issubclass(only, enum.Enum)):
            return super().is_identical(m, other)
        equal = m.emit(Op.EQ, self.raw, other.raw)
        if only is int:
            is_small = m.emit(Op.AND, m.emit(Op.GE, self.raw, -5), m.emit(Op.LE, self.raw, 256))
            reason = "`is` is applied to a large int; use `==`"
            m.require(m.emit(Op.LE, equal, is_small), Fault.NEEDS_PYTHON, reason)
        return equal


@functools.cache
def _are_usual(types: Types) -> bool:
    return all(kind in PLAIN or is_numpy_bool(kind) or kind.__name__ == "int64" for kind in types)


def _may_be_bools(*numbers: Number) -> bool:
    return all(bool in x.types or any(map(is_numpy_bool, x.types)) for x in numbers)


def boolean(raw: Int) -> Number:
    return Number(raw, BOOL)


def _members(kind: type) -> list[Any]:
    return [*kind.__members__.values()] if issubclass(kind, enum.Enum) else []


# NumPy's types


def is_numpy(kind: type) -> bool:
    return kind.__module__ == "numpy"


def is_numpy_bool(kind: type) -> bool:
    return is_numpy(kind) and kind.__name__.startswith("bool")


@functools.cache
def limits(kind: type) -> tuple[int, int]:
    import numpy

    if is_numpy_bool(kind):
        return 0, 1
    return int(numpy.iinfo(kind).min), int(numpy.iinfo(kind).max)


class _Subclass(int):
    """To NumPy, an int of any other class is not quite an int."""


def sample(kind: type) -> Any:
    return kind(1) if kind in (int, bool, float) or is_numpy(kind) else _Subclass(1)


def numpy_result(function: Callable[..., Any], *samples: Any) -> type:
    """The type that the installed NumPy gives, whose rules for this differ between versions."""
    import numpy

    try:
        with numpy.errstate(all="ignore"):
            result = function(*samples)
    except TypeError:
        raise Refusal("NumPy does not do this to these types; convert them with int()") from None
    found: type = result.dtype.type if isinstance(result, numpy.ndarray) else type(result)
    if not issubclass(found, int | float | numpy.integer | numpy.bool_ | numpy.float32):
        raise Refusal(f"NumPy makes a {found.__name__} here; convert its integers with int()")
    return found


@functools.cache
def numpy_types(name: str, *operands: Types) -> Types:
    """The types that an operation may give, for operands of which some may be NumPy's."""
    function = getattr(operator, f"__{name}__")
    choices: list[tuple[type, ...]] = [()]
    for types in operands:
        choices = [(*choice, kind) for choice in choices for kind in types]
    return frozenset(
        int if choice == (bool,) else numpy_result(function, *map(sample, choice))
        for choice in choices
    )


def fitted(m: Machine, raw: Int, types: Types) -> Int:
    """The number, if each of NumPy's types among these can hold it."""
    if len(types) > 1:  # a bool is then the result only of a bitwise operator, and fits
        types = frozenset(kind for kind in types if not is_numpy_bool(kind))
    if any(issubclass(kind, float) for kind in types):
        raise Refusal("NumPy makes a float of these two integers; convert them with int()")
    for dtype in sorted(filter(is_numpy, types), key=limits):
        reason = f"a NumPy {dtype.__name__} overflows here; convert it with int()"
        raw = _within(m, raw, *limits(dtype), reason)
    return raw


def _within(m: Machine, raw: Int, low: int, high: int, reason: str) -> Int:
    if isinstance(raw, Var):
        return m.emit(Op.FIT, raw, low, high, site=m.site(Fault.NEEDS_PYTHON, reason))
    m.require(low <= raw <= high, Fault.NEEDS_PYTHON, reason)
    return raw


# Arithmetic, once the types of its result are known


def unary(m: Machine, name: str, raw: Int, types: Types) -> Number:
    if name == "invert":
        masks = {
            limits(kind)[1] if is_numpy(kind) and not limits(kind)[0] else -1 for kind in types
        }
        if len(masks) > 1:
            raise Refusal("`~` depends on this number's type, which varies; convert it with int()")
        mask = masks.pop()
        return Number(m.emit(Op.SUB, -1, raw) if mask < 0 else m.emit(Op.XOR, raw, mask), types)
    if name != "pos":
        raw = m.emit(Op.ABS, raw) if name == "abs" else m.emit(Op.SUB, 0, raw)
    return Number(fitted(m, raw, types), types)


def binary(m: Machine, operator: Operator, left: Number, right: Number, types: Types) -> Answer:
    if types <= PLAIN:
        return _integers(m, operator.op, left.raw, right.raw, types, Fault.RAISES)
    if operator.op in (Op.ADD, Op.MUL) and all(map(is_numpy_bool, types)):
        logical = Op.OR if operator.op is Op.ADD else Op.AND
        return Number(m.emit(logical, left.raw, right.raw), types)
    if operator.op in ir.COMPARISONS:
        a, b = _comparable(m, left, right), _comparable(m, right, left)
    else:
        a, b = (x.raw if x.types == types else fitted(m, x.raw, types) for x in (left, right))
    return _integers(m, operator.op, a, b, types, Fault.NEEDS_PYTHON)


def _comparable(m: Machine, number: Number, other: Number) -> Int:
    if all(map(is_numpy, number.types)):
        return number.raw
    bits = 63 if any(map(is_numpy_bool, other.types)) else 64
    reason = "NumPy is given an int of more than 64 bits; convert its integers with int()"
    return _within(m, number.raw, -1 << 63, (1 << bits) - 1, reason)


def _integers(m: Machine, op: Op | None, a: Int, b: Int, types: Types, fault: Fault) -> Answer:
    if op in (Op.FLOORDIV, Op.MOD) and fault is Fault.RAISES:
        m.expect(m.emit(Op.NE, b, 0), ZeroDivisionError)
    elif op in (Op.FLOORDIV, Op.MOD):
        m.require(m.emit(Op.NE, b, 0), fault, "this divides by zero")
    elif op in (Op.SHL, Op.SHR):
        m.require(m.emit(Op.GE, b, 0), fault, "this shifts by less than zero")
    if op in (Op.SHL, None) and isinstance(b, int) and b > WIDEST_CONSTANT:
        m.fail(Fault.BOARD_OVERFLOW)
    if op in ir.COMPARISONS:
        return Number(m.emit(op, a, b), types)
    if op is not None:
        return Number(fitted(m, m.emit(op, a, b), types), types)
    m.require(m.emit(Op.GE, b, 0), Fault.NEEDS_PYTHON, "a negative power makes a float")
    if isinstance(a, int) and isinstance(b, int):
        result: Int = a**b
    elif a == 2:
        result = m.emit(Op.SHL, 1, b)
    elif a == -1:
        result = m.emit(Op.SELECT, m.emit(Op.AND, b, 1), -1, 1)
    elif isinstance(b, int) and b <= UNROLLED_POWER:
        result = m.fold(Op.MUL, [a] * b, 1)
    else:
        return Call(power, (Number(a), Number(b), Number(0, types)))
    return Number(fitted(m, result, types), types)


# Built-ins

_DTYPES = [f"numpy.{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]


def as_number(value: Value) -> Number:
    if not isinstance(value, Number):
        raise value.refusal("is used as an int")
    return value


@native(primitives.like)
def _like(m: Machine, value: Number, model: Number) -> Number:
    return Number(fitted(m, value.raw, model.types), model.types)


@native(operator.index)
def _index(m: Machine, value: Value, /) -> Number:
    return Number(value.as_index(m))


@native(int.bit_count, *(f"{dtype}.bit_count" for dtype in _DTYPES))
def _bit_count(m: Machine, value: Number, /) -> Number:
    return Number(m.emit(Op.BIT_COUNT, value.raw))


@native(int.bit_length)
def _bit_length(m: Machine, value: Number, /) -> Number:
    return Number(m.emit(Op.BIT_LENGTH, value.raw))


@native(primitives.are_numbers)
def _are_numbers(m: Machine, *values: Value) -> Number:
    if not all(isinstance(value, Number) and value.is_built_in() for value in values):
        return boolean(0)
    options = {value.option(m.context.modes.exact_types) for value in values}
    return boolean(int(len(options) == 1))


@native(primitives.extreme)
def _extreme(m: Machine, a: Number, b: Number, least: Number) -> Number:
    if a.is_numpy() or b.is_numpy():
        _comparable(m, a, b), _comparable(m, b, a)
    return Number(m.emit(Op.MIN if least.raw else Op.MAX, a.raw, b.raw), a.types | b.types)


def member_of(m: Machine, kind: type, value: Value) -> Number:
    """`kind(value)`, for an IntEnum or an IntFlag."""
    raw, members = as_number(value).raw, _members(kind)
    if any(member._value_ != int(member) for member in members) or as_number(value).is_numpy():
        raise Refusal(f"this call of {kind.__name__} is not compiled; use its members by name")
    m.context.admit(kind)
    if getattr(kind, "_boundary_", None) is enum.KEEP:
        m.require(m.emit(Op.GE, raw, 0), Fault.NEEDS_PYTHON, "this flag is negative")
    else:
        matches = (m.emit(Op.EQ, raw, int(member)) for member in members)
        is_member = m.fold(Op.OR, matches, 0)
        if m.context.member(kind, "_missing_") is not vars(enum.Enum)["_missing_"]:
            m.require(is_member)  # Python says whether this raises
        else:
            m.expect(is_member, ValueError)
    return Number(raw, frozenset({kind}))


def _flag_of(flag: Value) -> tuple[Any, Int]:
    only, *more = flag.types
    if more or not isinstance(flag, Number):
        raise Refusal(f"{flag} is not compiled as a flag; use an IntFlag")
    return only, flag.raw


def _combine_flags(op: Op, m: Machine, flag: Value, other: Value, /) -> Number:
    kind, raw = _flag_of(flag)
    if not isinstance(other, Number) or not other.types <= PLAIN | {kind}:
        raise Refusal(f"{flag} is combined with {other}; convert them with int()")
    return member_of(m, kind, Number(m.emit(op, raw, other.raw)))


for _op in _BITWISE:
    native(getattr(enum.Flag, f"__{_op}__"))(functools.partial(_combine_flags, _op))


@native(enum.Flag.__invert__)
def _invert_flag(m: Machine, flag: Value, /) -> Number:
    kind, raw = _flag_of(flag)
    if isinstance(raw, Var):
        raise Refusal("`~` is applied to a flag that varies; convert it with int()")
    return Number(int(enum.Flag.__invert__(kind(raw))), flag.types)
