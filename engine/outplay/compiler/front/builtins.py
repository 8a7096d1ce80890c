"""The built-in functions that the translator supplies itself. `prelude` has the others."""

from __future__ import annotations

import builtins
import itertools
import sys
from collections.abc import Callable
from typing import Any

from outplay.compiler import ir
from outplay.compiler.front import memory, operators, prelude, sequences
from outplay.compiler.front.facts import STATE_ADVICE
from outplay.compiler.front.machine import Call, Machine
from outplay.compiler.front.values import (
    NONE,
    SPENT,
    Buffered,
    Const,
    Cursor,
    Items,
    Paused,
    Range,
    Ref,
    Tree,
    Tup,
    Typed,
    Value,
    View,
    is_number,
    name_of,
    number,
    sequence_kind,
    tup,
    wrap,
)
from outplay.compiler.ir import Refusal, Var
from outplay.kernel import contract

Native = Callable[..., Value | Call]


def iterate(m: Machine, source: Value) -> Value:
    """`iter`. Short loops are unrolled, so that their bodies see constants."""
    if isinstance(source, Ref):
        held = m.heap[source.tag]
        if isinstance(held, Cursor | Paused) or held is SPENT:
            return source
    if isinstance(source, Const) and type(source.tag) is dict:
        source = tup(map(wrap, source.tag))
    if source is NONE or is_number(source):
        m.fail()
    size, inside = sequences.length(m, source), sequences.held(m, source)
    constants = isinstance(inside, Tup) and size != 1 and all(type(p) is int for p in inside.parts)
    copies = 1
    for other in m.heap.values():
        if isinstance(other, Cursor) and other.tag is not None:
            copies *= max(other.tag[1], 1)
    if not isinstance(size, int) or isinstance(inside, Buffered):
        unrolled = False
    elif (isinstance(inside, Tup | Items) and not constants) or not sequences.is_uniform(m, source):
        unrolled = True
    else:
        unrolled = size <= 9 and size * copies <= m.unrolling
    return m.allocate(Cursor((0, size) if unrolled else None, source, 0))


def _range(m: Machine, *args: Value) -> Value:
    start, stop, step = (0, args[0], 1) if len(args) == 1 else (*args, 1)[:3]
    m.require(m.emit("ne", number(step), 0))
    return Range(None, number(start), number(stop), number(step))


def _len(m: Machine, value: Value) -> Value:
    if isinstance(value, Const) and isinstance(value.tag, str | set | frozenset | dict):
        return len(value.tag)
    return sequences.length(m, value)


def _abs(m: Machine, value: Value) -> Value:
    result = m.emit("abs", number(value))
    if isinstance(value, Typed) and value.tag != "bool":
        memory.fit_dtype(m, result, value.tag)
    return memory.typed(result, value.tag if isinstance(value, Typed) else None)


def _isinstance(m: Machine, value: Value, classes: Value) -> Value:
    wanted = classes.parts if isinstance(classes, Tup) else [classes]
    kinds = [kind.tag for kind in wanted if isinstance(kind, Const)]
    if len(kinds) < len(wanted) or not set(kinds) <= {int, tuple, list}:
        raise Refusal("isinstance compiles only for int, tuple and list")
    found = {"tuple": tuple, "list": list}.get(sequence_kind(value, m.heap) or "")
    return int((int if isinstance(value, int | Var) else found) in kinds)


def _whole(m: Machine, value: Value, source: Value) -> Value:
    if not is_number(value):
        m.fail()
    return number(value)


def _own_list(m: Machine, target: Value) -> Ref:
    if sequence_kind(target, m.heap) != "list":
        m.fail()
    if not isinstance(target, Ref):
        raise Refusal(sequences.RESIZED)
    return target


def append(m: Machine, target: Value, item: Value) -> Value:
    memory.append(m, _own_list(m, target), item)
    return NONE


def _shorten(m: Machine, target: Value) -> Value:
    address = _own_list(m, target).tag
    held = m.heap[address]
    if isinstance(held, Items):
        m.heap[address] = Items(held.tag, *held.parts[:-1])
    else:
        m.heap[address] = Buffered(held.tag, m.emit("max", 0, m.emit("sub", held.parts[0], 1)))
    return NONE


def as_kind(m: Machine, fresh: Value, kind: Tree) -> Value:
    """Turns a list that nothing else holds into a tuple or an array."""
    held = sequences.held(m, fresh)
    if kind.tag == "list":
        return fresh
    if isinstance(held, Items):
        return tup(held.parts, kind.tag)
    return m.allocate(Buffered((held.tag[0], kind.tag), *held.parts))


def unpack(m: Machine, source: Value, count: int) -> Value | Call:
    if source is NONE or is_number(source):
        m.fail()
    if not sequence_kind(source, m.heap) or not sequences.is_plain(m, source):
        return Call(Const(prelude.unpack), (source, count))
    m.require(m.emit("eq", sequences.length(m, source), count))
    return tup(sequences.items_of(m, source, count))


def _same_length(m: Machine, new: Value, old: Value) -> Value:
    m.require(m.emit("eq", number(new), number(old)), ir.NEEDS_PYTHON, sequences.RESIZED)
    return NONE


def _array_total(m: Machine, array: Value) -> Value:
    items: tuple[Value, ...] = operators.flat(m, array).parts
    total: ir.Int = 0
    for item in items:
        total = m.emit("add", total, number(item))
    unsigned = any(isinstance(item, Typed) and item.tag.startswith("u") for item in items)
    dtype = "uint64" if unsigned else "int64"
    memory.fit_dtype(m, total, dtype)
    return Typed(dtype, total)


def _is_fixed(m: Machine, source: Value) -> Value:
    return int(isinstance(source, View | Const | Range) and sequences.is_uniform(m, source))


def bit_count(m: Machine, value: Value) -> Value:
    return m.emit("bit_count", number(value))


def bit_length(m: Machine, value: Value) -> Value:
    return m.emit("bit_length", number(value))


def dict_get(m: Machine, mapping: Const, key: Value, default: Value = NONE) -> Call:
    return Call(Const(prelude.look_up), (sequences.pairs_of(mapping), key, default))


_FOR_PRELUDE: dict[str, Native] = {
    "array_total": _array_total,
    "as_kind": as_kind,
    "copy": lambda m, items: memory.new_list(m, sequences.items_of(m, items)),
    "flat": operators.flat,
    "is_fixed": _is_fixed,
    "is_short": lambda m, value: int(sequences.is_short(m, value)),
    "max": lambda m, a, b: m.emit("max", a, b),
    "may_alias": lambda m, a, b: int(isinstance(b, Ref) and a.tag == b.tag),
    "min": lambda m, a, b: m.emit("min", a, b),
    "plain_ints": lambda m, *values: int(all(isinstance(v, int | Var) for v in values)),
    "same_length": _same_length,
    "shorten": _shorten,
    "typed": lambda m, value, dtype: memory.typed(number(value), dtype.tag),
    "unpack": unpack,
}

NATIVES: dict[Any, Native] = {
    abs: _abs,
    bool: lambda m, value=0: operators.truth(m, value),
    int: lambda m, value=0: number(value),
    isinstance: _isinstance,
    iter: iterate,
    len: _len,
    range: _range,
    contract.is_sequence: lambda m, value: int(sequence_kind(value, m.heap) is not None),
    contract.whole: _whole,
    prelude.native: lambda m, name, *args: _FOR_PRELUDE[name.tag](m, *args),
    int.bit_count: bit_count,
    int.bit_length: bit_length,
    list.append: append,
    dict.get: dict_get,
    dict.items: lambda m, mapping: sequences.pairs_of(mapping),
    dict.keys: lambda m, mapping: tup(map(wrap, mapping.tag)),
    dict.values: lambda m, mapping: tup(map(wrap, mapping.tag.values())),
}


def stand_in(function: Any) -> Any:
    """The prelude's version of a function from Python or NumPy, or the function itself."""
    name = getattr(function, "__name__", "")
    if function in (getattr(builtins, name, None), getattr(itertools, name, None)):
        return getattr(prelude, f"{name}_", function)
    if function is getattr(sys.modules.get("numpy"), name, None):
        found = getattr(prelude, f"array_{name}", None)
        if found is None:
            raise Refusal(f"numpy.{name} is not compiled; loop over the array's elements")
        return found
    return function


def refuse_call(function: Value) -> Refusal:
    name = getattr(function.tag, "__name__", None) if isinstance(function, Const) else None
    if name in ("set", "dict", "frozenset", "str", "float"):
        return Refusal(f"this makes a {name}; {STATE_ADVICE}")
    advice = "count bits with int.bit_count()" if name == "bin" else "use loops and arithmetic"
    return Refusal(f"a call to {name or name_of(function)} is not compiled; {advice}")
