"""Python's operators, on numbers, sequences and constants."""

from __future__ import annotations

import operator

from outplay.compiler import ir
from outplay.compiler.front import memory, prelude, sequences
from outplay.compiler.front.facts import STATE_ADVICE
from outplay.compiler.front.machine import Call, Machine
from outplay.compiler.front.values import (
    GAME,
    NONE,
    Const,
    Marker,
    Range,
    Ref,
    Tup,
    Typed,
    Value,
    is_number,
    name_of,
    number,
    sequence_kind,
    tup,
    wrap,
)
from outplay.compiler.ir import Int, Refusal, Var
from outplay.compiler.lookups import is_data

NAMES = {
    **dict(zip(("<", "<=", ">", ">=", "==", "!="), ir.COMPARISONS, strict=True)),
    **{"+": "add", "-": "sub", "*": "mul", "//": "floordiv", "%": "mod", "**": "pow"},
    **{"&": "and", "|": "or", "^": "xor", "<<": "shl", ">>": "shr"},
}
WIDEST_CONSTANT = 2048


def truth(m: Machine, value: Value) -> Int:
    """0 or 1."""
    if is_number(value):
        return value if _is_bool(value) else m.emit("ne", number(value), 0)  # type: ignore[return-value]
    kind = sequence_kind(value, m.heap)
    if kind == "array":
        raise Refusal("an array is used as a condition; use .any() or .all()")
    if kind:
        return m.emit("ne", sequences.length(m, value), 0)
    if isinstance(value, Const) and (is_data(value.tag) or callable(value.tag)):
        return int(bool(value.tag))
    if isinstance(value, Const) or value is GAME:
        raise Refusal(f"{name_of(value)} is used as a condition; compare it with None")
    return 1


def _is_bool(value: Value) -> bool:
    return isinstance(value, Var) and value.op in ir.COMPARISONS


def binary(m: Machine, symbol: str, left: Value, right: Value) -> Value | Call:
    in_place = symbol not in NAMES
    name = NAMES.get(symbol.removesuffix("=") if in_place else symbol)
    if name is None:
        raise Refusal(
            "`/` makes a float; use `//`" if "/" in symbol else f"`{symbol}` is not compiled"
        )
    if is_number(left) and is_number(right):
        return _numbers(m, name, left, right)
    kinds = sequence_kind(left, m.heap), sequence_kind(right, m.heap)
    if "array" in kinds and not in_place:
        return _elementwise(m, name, left, right)
    if name in ir.COMPARISONS:
        return _compare(m, name, left, right)
    if in_place and kinds[0] in ("list", "array"):
        if name != "add" or not isinstance(left, Ref) or kinds[0] == "array":
            raise Refusal(
                sequences.RESIZED if kinds[0] == "list" else "assign to one element at a time"
            )
        return Call(Const(prelude.extend_in_place), (left, right))
    if name == "add" and kinds[0] == kinds[1] and kinds[0] in ("list", "tuple"):
        if sequences.is_short(m, left) and sequences.is_short(m, right):
            items = sequences.items_of(m, left) + sequences.items_of(m, right)
            return sequences.make(m, items, kinds[0])
        return Call(Const(prelude.concatenate), (left, right, Const(kinds[0])))
    repeated, times, kind = (left, right, kinds[0]) if kinds[0] else (right, left, kinds[1])
    if name == "mul" and kind in ("list", "tuple") and is_number(times):
        if isinstance(times, int) and sequences.is_short(m, repeated, 256 // max(times, 1)):
            return sequences.make(m, sequences.items_of(m, repeated) * times, kind)
        return Call(Const(prelude.repeat), (repeated, times, Const(kind)))
    if left is NONE or right is NONE:
        m.fail()
    odd = right if is_number(left) else left
    raise Refusal(f"`{symbol}` is applied to {name_of(odd)}; {STATE_ADVICE}")


def _numbers(m: Machine, name: str, left: Value, right: Value) -> Value | Call:
    a, b = number(left), number(right)
    if not isinstance(left, Typed) and not isinstance(right, Typed):
        return _integers(m, name, a, b)
    if name in ir.COMPARISONS:
        return Typed("bool", m.emit(name, a, b))
    import numpy

    stand_ins = [v.tag if isinstance(v, Typed) else _is_bool(v) or 0 for v in (left, right)]
    dtype = numpy.result_type(*stand_ins).name
    result = _integers(m, name, a, b)
    if isinstance(result, Call) or dtype.startswith("float"):
        raise Refusal("this arithmetic on NumPy scalars is not compiled; convert them with int()")
    if dtype == "bool" and name not in ("and", "or", "xor", "mul"):
        raise Refusal("NumPy's bools do not add up like Python's; convert them with int()")
    for value in (a, b, result) if dtype != "bool" else ():
        memory.fit_dtype(m, value, dtype)
    return Typed(dtype, result)


def _integers(m: Machine, name: str, a: Int, b: Int) -> Int | Call:
    if name in ("floordiv", "mod"):
        m.require(m.emit("ne", b, 0))
    elif name in ("shl", "shr"):
        m.require(m.emit("ge", b, 0))
    if name in ("shl", "pow") and isinstance(b, int) and b > WIDEST_CONSTANT:
        m.fail(ir.BOARD_OVERFLOW)
    if name != "pow":
        return m.emit(name, a, b)
    m.require(m.emit("ge", b, 0), ir.NEEDS_PYTHON, "a negative power makes a float")
    if isinstance(a, int) and isinstance(b, int):
        return int(a**b)
    if isinstance(a, int) and a == 2:
        return m.emit("shl", 1, b)
    if isinstance(a, int) and a == -1:
        return m.emit("select", m.emit("and", b, 1), -1, 1)
    return Call(Const(prelude.power), (a, b))


def _elementwise(m: Machine, name: str, left: Value, right: Value) -> Value:
    if is_number(left) and is_number(right):
        result = _numbers(m, name, left, right)
        assert not isinstance(result, Call)
        return result
    lefts, rights = (None if is_number(v) else sequences.items_of(m, v) for v in (left, right))
    if lefts and rights:
        if len(lefts) != len(rights) or is_number(lefts[0]) != is_number(rights[0]):
            raise Refusal("arrays of different shapes are combined; loop over their elements")
        pairs = list(zip(lefts, rights, strict=True))
    else:
        pairs = [(a, right) for a in lefts or ()] + [(left, b) for b in rights or ()]
    return tup([_elementwise(m, name, a, b) for a, b in pairs], "array")


def _compare(m: Machine, name: str, left: Value, right: Value) -> Value | Call:
    kinds = sequence_kind(left, m.heap), sequence_kind(right, m.heap)
    equality = name in ("eq", "ne")
    if kinds[0] and (kinds[0] == kinds[1]):
        if equality:
            return Call(Const(prelude.equal), (left, right, int(name == "ne")))
        pair = (left, right) if name in ("lt", "le") else (right, left)
        return Call(Const(prelude.precedes), (*pair, int(name in ("le", "ge"))))
    constants = [value.tag for value in (left, right) if isinstance(value, Const)]
    if not all(map(is_data, constants)) or GAME in (left, right):
        raise Refusal("objects are compared; compare ints, or tuples of them")
    if len(constants) == 2 and not any(kinds):
        return int(getattr(operator, name)(*constants))
    if any(isinstance(constant, float) for constant in constants):
        raise Refusal("a float is compared with an int; use ints throughout")
    if not equality:
        m.fail()
    return int(name == "ne")


def unary(m: Machine, name: str, value: Value) -> Value | Call:
    if name == "invert" and isinstance(value, Typed):
        if value.tag == "bool":
            return Typed("bool", m.emit("eq", number(value), 0))
        if value.tag.startswith("u"):
            return Typed(value.tag, m.emit("xor", number(value), (1 << int(value.tag[4:])) - 1))
    if sequence_kind(value, m.heap) == "array":
        return tup([unary(m, name, item) for item in sequences.items_of(m, value)], "array")
    return binary(m, "-", -1 if name == "invert" else 0, value)


def identical(m: Machine, left: Value, right: Value) -> int:
    if left is NONE or right is NONE or isinstance(left, Marker) or isinstance(right, Marker):
        return int(left is right)
    if isinstance(left, Const) and isinstance(right, Const):
        return int(left.tag is right.tag)
    if any(isinstance(side, Const) and side.tag is prelude.ABSENT for side in (left, right)):
        return 0
    raise Refusal("`is` compiles only with None; use `==`")


def contains(m: Machine, container: Value, wanted: Value, negated: int) -> Value | Call:
    if isinstance(container, Const) and isinstance(container.tag, set | frozenset | dict):
        container = tup(map(wrap, container.tag))
    if sequence_kind(container, m.heap) == "array":
        container = flat(m, container)
    if not is_number(wanted):
        return Call(Const(prelude.contains), (container, wanted, negated))
    found: Int = 0
    if isinstance(container, Range) and container.parts[2] == 1:
        start, stop, _ = container.parts
        found = m.emit(
            "and", m.emit("le", start, number(wanted)), m.emit("lt", number(wanted), stop)
        )
    elif isinstance(container, Tup) and all(map(is_number, container.parts)):
        for item in container.parts:
            found = m.emit("or", found, m.emit("eq", number(item), number(wanted)))
    else:
        return Call(Const(prelude.contains), (container, wanted, negated))
    return m.emit("ne", found, negated)


def flat(m: Machine, array: Value) -> Tup:
    if is_number(array):
        return tup([array], "array")
    return tup([x for item in sequences.items_of(m, array) for x in flat(m, item).parts], "array")
