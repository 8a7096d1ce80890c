"""Locks, loggers and open files. The rules may hold them and call them, to no effect."""

from __future__ import annotations

from collections.abc import Iterator
from types import FunctionType

from outplay.compiler.front.kinds.functions import Function, Method
from outplay.compiler.front.kinds.literals import UNWRITTEN, Opaque, is_bystander, opaque
from outplay.compiler.front.kinds.numbers import boolean
from outplay.compiler.front.library import is_users, native
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.prelude import bystanders, primitives
from outplay.compiler.front.templates import options_of
from outplay.compiler.front.values import Value
from outplay.game.bytecode import usage

_WRITERS = *bystanders.LEVELS, "print"
_OF_EXPRESSIONS = (
    *("LOAD", "CALL", "PUSH_NULL", "BUILD", "BINARY", "FORMAT", "CONVERT", "POP_TOP"),
    *("COMPARE", "UNARY", "SWAP", "NOP"),
)


def method_of(holder: Opaque, name: str) -> Value | None:
    methods = bystanders.METHODS.get(holder.name, {})
    found = (bystanders.UNWRITTEN_TEXT if holder is UNWRITTEN else methods).get(name)
    return found and Method(Function(found), holder)


@native(primitives.bystander)
def _bystander(m: Machine, name: Value) -> Value:
    return opaque(name.known(m))


@native(primitives.is_bystander)
def _is_bystander(m: Machine, value: Value) -> Value:
    return boolean(int(is_bystander(value)))


@native(primitives.is_catching)
def _is_catching(m: Machine) -> Value:
    return boolean(int(m.is_catching()))


@native(primitives.guards_only_output)
def _guards_only_output(m: Machine) -> Value:
    """Whether it has no `else`, and each of its statements is a call of a logger or of `print`."""
    caller = m.frames[-2]
    ops, at = caller.routine.ops, caller.pc
    while ops[at].name == "TO_BOOL":
        at += 1
    if ops[at].name != "POP_JUMP_IF_FALSE":
        return boolean(0)
    block = ops[at + 1 : ops[at].target]
    if [op.name for op in block[-2:]] == ["LOAD_CONST", "RETURN_VALUE"]:  # the function ends here
        rest = ops[ops[at].target :][:2]
        block = block[:-2] if [op[:2] for op in block[-2:]] == [op[:2] for op in rest] else block
    writers = sum(op.name.startswith("LOAD") and op.arg in _WRITERS for op in block)
    is_plain = all(op.name.startswith(_OF_EXPRESSIONS) for op in block)
    return boolean(int(is_plain and 0 < writers >= sum(op.name == "POP_TOP" for op in block)))


def _text_methods(m: Machine, value: Value) -> Iterator[FunctionType]:
    kinds = (kind for one in options_of(value) if one.family == "object" for kind in one.types)
    methods = (m.context.member(kind, name) for kind in kinds for name in ("__str__", "__repr__"))
    return (one for one in methods if type(one) is FunctionType and is_users(one))


@native(primitives.has_own_text, settles=False)
def _has_own_text(m: Machine, _: Value, value: Value) -> Value:
    return boolean(int(any(_text_methods(m, value))))


@native(primitives.shows_items)
def _shows_items(m: Machine, value: Value) -> Value:
    is_such = all(issubclass(kind, list | tuple | dict) for kind in value.types)
    return boolean(int(value.has_true_type and is_such))


@native(primitives.writes_as_text, settles=False)
def _writes_as_text(m: Machine, _: Value, value: Value) -> Value:
    """Whether making its text could change it, as its class's code shows."""
    codes = (method.__code__ for method in _text_methods(m, value))
    paths = ((path, code) for code in codes for path in usage(code).writes)
    return boolean(int(any(path[:2] == ("local", *code.co_varnames[:1]) for path, code in paths)))
