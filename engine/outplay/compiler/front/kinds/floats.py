"""Floats, Python's and NumPy's. Where NumPy would warn and go on, the game runs as Python."""

from __future__ import annotations

import math
from typing import Any

from outplay.compiler import floats, ir
from outplay.compiler.floats import MOST_WHOLE, TESTS, bits_of, float_of
from outplay.compiler.forms import Types
from outplay.compiler.front import memory
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.numbers import (
    BOOL,
    OPERATORS,
    Number,
    boolean,
    is_numpy,
    numpy_types,
)
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.prelude import primitives
from outplay.compiler.front.rounding import Doubt, rounding_of
from outplay.compiler.front.templates import widen
from outplay.compiler.front.values import Answer, Composite, Operator, Part, Value, kind
from outplay.compiler.ir import Fault, Int, Op, Var
from outplay.game import contract
from outplay.game.states import MISSING

FLOAT: Types = frozenset({float})
ZERO, ONE, INFINITY = bits_of(0.0), bits_of(1.0), bits_of(math.inf)
_TOO_LARGE = "an int is too large to be made a float here"
_IN_DOUBT = "the last bits of NumPy's arithmetic decide this; write the sum as a loop, or use math"
# These functions of the prelude give nearly the same result, whichever way a near tie falls.
_CONTINUOUS = ("_extreme", "_compensated_sum", "_restored", "_norm")
_TESTS = {test.__name__: name for name, test in TESTS.items()}


@kind
class Float(Composite):
    bits: Part[Number]
    types: Types = FLOAT
    family = "number"

    def option(self, exact: bool) -> object:
        return Float, self.types if exact or _is_single(self.types) else None

    def known(self, m: Machine) -> Any:
        raw = self.bits.raw
        return float_of(raw) if isinstance(raw, int) and self.types == FLOAT else MISSING

    def truth(self, m: Machine) -> Int:
        need_apart(m, self.bits.raw, ZERO)
        return test(m, "une", self.bits.raw, ZERO)

    def unary(self, m: Machine, name: str) -> Value:
        m.expect(name != "invert", TypeError)
        function = {"neg": "fneg", "abs": "fabs"}.get(name)
        return real(apply(m, function, self.bits.raw), self.types) if function else self

    def operate(self, m: Machine, operator: Operator, right: Value) -> Answer | None:
        return binary(m, operator, self, right) if isinstance(right, Number | Float) else None

    def reflect(self, m: Machine, operator: Operator, left: Value) -> Answer | None:
        return binary(m, operator, left, self) if isinstance(left, Number) else None


def real(bits: Int, types: Types = FLOAT) -> Float:
    return Float(Number(bits), types)


def _is_single(types: Types) -> bool:
    return any(kind.__name__ == "float32" for kind in types)


def apply(m: Machine, name: str, *args: Int) -> Int:
    if not any(isinstance(arg, Var) for arg in args):
        try:
            return bits_of(floats.FUNCTIONS[name](*map(float_of, args)))  # type: ignore[arg-type]
        except (ArithmeticError, ValueError):
            pass
    return m.emit(Op.FLOAT, *args, about=name)


def test(m: Machine, name: str, left: Int, right: Int) -> Int:
    if isinstance(left, int) and isinstance(right, int):
        return int(floats.TESTS[name](float_of(left), float_of(right)))
    return m.emit(Op.FLOAT_TEST, left, right, about=name)


def _error_so_far(m: Machine) -> Int:
    field = rounding_of(m.context).error
    if not field.template:
        m.context.scratch.append(field)
        widen(m, field, real(0))
    found: Any = memory.load(m, field, [0])
    return found.bits.raw  # type: ignore[no-any-return]


def _may_doubt(m: Machine) -> bool:
    if not (m.context.modes.checks_rounding and m.unit.gives_values):
        return False
    for frame in reversed(m.frames):
        if frame.is_users:
            return True
        held = dict(zip(frame.routine.names, frame.variables, strict=False))
        if frame.owner.__name__ in _CONTINUOUS and held.get("key", NONE) is NONE:
            return False
    return False


def need_apart(m: Machine, a: Int, b: Int) -> None:
    """Leaves the game to Python if inexact floats could change which is larger. See `rounding`."""
    if a is b or not (isinstance(a, Var) or isinstance(b, Var)) or not _may_doubt(m):
        return
    error = _error_so_far(m)
    window: Any = apply(m, "fmul", error, ONE)
    size = m.emit(Op.MIN, apply(m, "fabs", a), apply(m, "fabs", b))
    limit = apply(m, "fadd", window, apply(m, "fmul", size, bits_of(2.0**-44)))
    is_near = test(m, "ole", apply(m, "fabs", apply(m, "fsub", a, b)), limit)
    holds = m.emit(Op.LE, is_near, test(m, "oeq", error, ZERO))
    check = m.emit(Op.CHECK, holds, site=m.site(Fault.NEEDS_PYTHON, _IN_DOUBT))
    rounding_of(m.context).checks[check] = Doubt((a, b), window)


def to_whole(m: Machine, name: str, bits: Int) -> Int:
    """`name` is floor, ceil or rint."""
    if _may_doubt(m) and name == "rint":
        need_apart(m, bits, apply(m, "fadd", apply(m, "floor", bits), bits_of(0.5)))
    elif _may_doubt(m):
        need_apart(m, bits, apply(m, "rint", bits))
    return apply(m, name, bits)


def is_finite(m: Machine, bits: Int) -> Int:
    return test(m, "olt", apply(m, "fabs", bits), INFINITY)


def as_bits(m: Machine, value: Value, most: int = (1 << 63) - 1) -> Int:
    """A number as a float. An int that is larger than `most` is left to Python."""
    if isinstance(value, Float):
        return value.bits.raw
    if not isinstance(value, Number):
        if value.family in (None, "object"):
            raise value.refusal("is used as a float")
        m.throw(TypeError)
    if isinstance(value.raw, int) and abs(value.raw) < 1 << 1000:
        return bits_of(float(value.raw))
    site = m.site(Fault.NEEDS_PYTHON, _TOO_LARGE)
    return m.emit(Op.TO_FLOAT, m.emit(Op.FIT, value.raw, -most, most, site=site))


def _exact_bits(m: Machine, number: Any) -> Int:
    """Python divides two ints without rounding either of them first."""
    bits = as_bits(m, number, MOST_WHOLE)
    if isinstance(bits, int):
        m.require(float_of(bits) == number.raw, Fault.NEEDS_PYTHON, _TOO_LARGE)
    return bits


def truncated(m: Machine, bits: Int) -> Int:
    if isinstance(bits, int) and math.isfinite(float_of(bits)):
        return int(float_of(bits))
    fits = test(m, "ole", apply(m, "fabs", bits), bits_of(MOST_WHOLE))
    m.require(fits, Fault.NEEDS_PYTHON, "a float beyond 2**53 is made an int")
    if _may_doubt(m):
        size = apply(m, "fabs", bits)
        need_apart(m, size, m.emit(Op.MAX, apply(m, "rint", size), ONE))
    return m.emit(Op.TO_INT, bits)


def rounded_for(m: Machine, bits: Int, types: Types) -> Int:
    if _is_single(types) and len(types) > 1:
        m.context.need_exact_types()
    return apply(m, "single", bits) if _is_single(types) else bits


def _result_types(name: str, left: Value, right: Value, usual: Types) -> Types:
    has_numpy = any(map(is_numpy, left.types | right.types))
    return numpy_types(name, left.types, right.types) if has_numpy else usual


def binary(
    m: Machine, operator: Operator, left: Value, right: Value, types: Types | None = None
) -> Value:
    name = operator.name
    is_defined = operator.op not in (Op.AND, Op.OR, Op.XOR, Op.SHL, Op.SHR) and name != "matmul"
    m.expect(is_defined, TypeError)
    compares = operator.op in ir.COMPARISONS
    working = (not compares and types) or _result_types("add", left, right, FLOAT)
    both_whole = isinstance(left, Number) and isinstance(right, Number)
    if both_whole:
        working = types or _result_types("truediv", left, right, FLOAT)
    a, b = (_exact_bits(m, side) if both_whole else as_bits(m, side) for side in (left, right))
    a, b = (rounded_for(m, bits, working) for bits in (a, b))
    if compares:
        need_apart(m, a, b)
        for side in (left, right):
            # Python compares exactly, and a large int was rounded.
            if isinstance(side, Number) and (isinstance(side.raw, Var) or _is_large(side)):
                is_large = m.emit(Op.GT, m.emit(Op.ABS, side.raw), MOST_WHOLE)
                is_sound = m.emit(Op.LT, m.emit(Op.ADD, is_large, test(m, "oeq", a, b)), 2)
                reason = "a float is compared with an int beyond 2**53"
                m.require(is_sound, Fault.NEEDS_PYTHON, reason)
        return Number(test(m, _TESTS[name], a, b), types or _result_types(name, left, right, BOOL))
    if name in ("truediv", "floordiv", "mod"):
        if working == FLOAT:
            m.expect(test(m, "une", b, ZERO), ZeroDivisionError)
        else:
            m.require(test(m, "une", b, ZERO), Fault.NEEDS_PYTHON, "NumPy divides by zero here")
    if name in ("floordiv", "mod"):
        quotient, remainder = _divided(m, a, b, working)
        bits = remainder if name == "mod" else quotient
    elif name == "pow":
        bits = checked(m, "pow", a, b)
    else:
        bits = apply(m, {"truediv": "fdiv"}.get(name, f"f{name}"), a, b)
    return real(rounded_for(m, bits, working), working)


def _is_large(value: Value) -> bool:
    return isinstance(value, Number) and isinstance(value.raw, int) and abs(value.raw) > MOST_WHOLE


def comparable(
    m: Machine, operator: Operator, left: Value, right: Value, are_elements: tuple[bool, bool]
) -> tuple[str, Int, Int] | None:
    """A comparison with the floats of an array, as a bare test. None if each needs a check."""
    sides = left, right
    if _may_doubt(m) or any(not isinstance(s, Number | Float) or _is_large(s) for s in sides):
        return None
    working = _result_types("add", left, right, FLOAT)
    a, b = (
        as_bits(m, side) if is_element else rounded_for(m, as_bits(m, side, MOST_WHOLE), working)
        for side, is_element in zip(sides, are_elements, strict=True)
    )
    return _TESTS[operator.name], a, b


def _divided(m: Machine, a: Int, b: Int, types: Types) -> tuple[Int, Int]:
    """The quotient and the remainder. The remainder is exact, and takes the divisor's sign."""

    def step(name: str, left: Int, right: Int) -> Int:
        return rounded_for(m, apply(m, name, left, right), types)

    if _may_doubt(m):
        to_whole(m, "floor", apply(m, "fdiv", a, b))
    rest = checked(m, "fmod", a, b)
    opposed = m.emit(Op.NE, test(m, "olt", rest, ZERO), test(m, "olt", b, ZERO))
    has_rest = test(m, "une", rest, ZERO)
    adjusts = m.emit(Op.AND, has_rest, opposed)
    quotient = step("fdiv", step("fsub", a, rest), b)
    quotient = m.emit(Op.SELECT, adjusts, step("fsub", quotient, ONE), quotient)
    below = apply(m, "floor", quotient)  # it goes to the nearest whole number, and a tie goes down
    is_nearer_above = test(m, "ogt", apply(m, "fsub", quotient, below), bits_of(0.5))
    quotient = m.emit(Op.SELECT, is_nearer_above, apply(m, "fadd", below, ONE), below)
    quotient = apply(m, "copysign", quotient, apply(m, "fdiv", a, b))
    rest = m.emit(Op.SELECT, adjusts, apply(m, "fadd", rest, b), rest)
    return quotient, apply(m, "copysign", rest, b)


def checked(m: Machine, name: str, *args: Int) -> Int:
    """A function of `math`, which raises where C's gives NaN, or an infinity for finite numbers."""
    result = apply(m, name, *args)
    finite = m.fold(Op.AND, [is_finite(m, arg) for arg in args], 1)
    stays_finite = m.emit(Op.LE, finite, is_finite(m, result))
    is_sound = m.emit(Op.AND, stays_finite, test(m, "oeq", result, result))
    m.require(is_sound, Fault.RAISES, f"{name} has no finite result here")
    return result


@native(primitives.as_floats)
def _as_floats(m: Machine, symbol: Value, left: Value, right: Value) -> Value:
    return binary(m, OPERATORS[symbol.known(m)], left, right)


def _of_math(name: str) -> None:
    @native(getattr(math, name))
    def function(m: Machine, first: Value, second: Value | None = None, /) -> Value:
        args = [as_bits(m, value) for value in (first, second) if value]
        if name == "log" and second:
            over, under = (real(checked(m, name, arg)) for arg in args)
            return binary(m, OPERATORS["/"], over, under)
        m.require(len(args) == (2 if name in ("atan2", "copysign", "fmod", "pow") else 1))
        if name == "copysign" and m.frames[-1].is_users:
            need_apart(m, args[1], ZERO)
        elif name == "fmod" and _may_doubt(m):
            to_whole(m, "floor", apply(m, "fdiv", *args))
        return real(checked(m, name, *args))


def _to_whole(original: Any, name: str | None) -> None:
    @native(original)
    def function(m: Machine, value: Value, /) -> Value:
        if isinstance(value, Number):
            return Number(value.raw)
        bits = as_bits(m, value)
        return Number(truncated(m, to_whole(m, name, bits) if name else bits))


for _name in floats.FROM_C:
    _of_math(_name)
for _pair in (
    (math.floor, "floor"),
    (math.ceil, "ceil"),
    (math.trunc, None),
    (primitives.nearest, "rint"),
):
    _to_whole(*_pair)


@native(primitives.is_rough)
def _is_rough(m: Machine, *factors: Value) -> Value:
    """Short fractions, and anything times zero, are multiplied and added with no rounding."""
    is_rough: Int = 0
    is_nothing: Int = 0
    for bits in (as_bits(m, factor) for factor in factors):
        scaled = apply(m, "fmul", bits, bits_of(256.0))
        is_long = test(m, "ogt", apply(m, "fabs", bits), bits_of(2.0 ** (32 // len(factors))))
        has_fraction = test(m, "une", scaled, apply(m, "rint", scaled))
        is_rough = m.fold(Op.OR, [is_long, has_fraction], is_rough)
        is_nothing = m.emit(Op.OR, is_nothing, test(m, "oeq", bits, ZERO))
    return boolean(m.emit(Op.GT, is_rough, is_nothing))


@native(primitives.inexact)
def _inexact(m: Machine, number: Float, size: Value) -> Value:
    rounding = rounding_of(m.context)
    more = apply(m, "fmul", as_bits(m, size), bits_of(2.0**-52))
    memory.write_free(m, rounding.error, 0, real(apply(m, "fadd", _error_so_far(m), more)))
    rounding.sources.add(bits := m.emit(Op.FLOAT, *[number.bits.raw] * 2, about="copysign"))
    return real(bits, number.types)


@native(primitives.as_float)
def _as_float(m: Machine, value: Value) -> Value:
    return real(as_bits(m, value))


@native(primitives.float_bits, bits_of)
def _float_bits(m: Machine, value: Value) -> Value:
    return Number(as_bits(m, value))


@native(primitives.is_float, contract.is_float)
def _is_float(m: Machine, value: Value) -> Value:
    return boolean(int(isinstance(value, Float)))
