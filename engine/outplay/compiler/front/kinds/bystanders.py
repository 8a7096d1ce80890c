"""Locks, loggers and open files. The rules may hold them and call them, to no effect."""

from __future__ import annotations

from types import FunctionType

from outplay.compiler.front.kinds.functions import Function, Method
from outplay.compiler.front.kinds.literals import UNWRITTEN, Opaque, is_bystander, opaque
from outplay.compiler.front.kinds.numbers import boolean
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.prelude import bystanders, primitives
from outplay.compiler.front.templates import options_of
from outplay.compiler.front.values import Value
from outplay.game.bytecode import usage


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


@native(primitives.writes_as_text, settles=False)
def _writes_as_text(m: Machine, _: Value, value: Value) -> Value:
    """Whether making its text could change it, as its class's code shows."""
    kinds = (kind for one in options_of(value) if one.family == "object" for kind in one.types)
    methods = (m.context.member(kind, name) for kind in kinds for name in ("__str__", "__repr__"))
    codes = (method.__code__ for method in methods if type(method) is FunctionType)
    paths = ((path, code) for code in codes for path in usage(code).writes)
    return boolean(int(any(path[:2] == ("local", *code.co_varnames[:1]) for path, code in paths)))
