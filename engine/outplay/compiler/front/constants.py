"""Which kind of value a Python object is. Each line of `_KINDS` registers one."""

from __future__ import annotations

import types
from collections.abc import Callable
from typing import Any

from outplay.compiler.descriptions import is_integer_array, is_tuple, is_whole
from outplay.compiler.front.kinds.arrays import laid_out
from outplay.compiler.front.kinds.functions import Function
from outplay.compiler.front.kinds.literals import NONE, Float, Text
from outplay.compiler.front.kinds.mappings import constant_collection
from outplay.compiler.front.kinds.numbers import Number
from outplay.compiler.front.kinds.objects import Class, Instance, Module
from outplay.compiler.front.kinds.sequences import Range, Slice, Tuple
from outplay.compiler.front.kinds.stored import SHORT_TUPLE, Constant, ConstantElements
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.values import Value
from outplay.compiler.ir import Refusal
from outplay.compiler.lookups import How
from outplay.model.codecs.base import is_built_in


def wrap(m: Machine, constant: Any) -> Value:
    if type(constant) is int:
        return Number(constant)
    return next(make(m, constant) for applies, make in _KINDS if applies(constant))


def _number(m: Machine, number: Any) -> Value:
    m.context.admit(type(number))
    return Number(int(number), frozenset({type(number)}))


def _tuple(m: Machine, items: Any) -> Value:
    m.context.admit(type(items))
    if len(items) <= SHORT_TUPLE and all(map(is_whole, items)):
        return Tuple(tuple([wrap(m, item) for item in items]), frozenset({type(items)}))
    return Constant(items)


def _object(m: Machine, constant: Any) -> Value:
    if constant is m.context.game:
        raise Refusal("the game is reached through another object here; use self")
    kind = type(constant)
    if not is_built_in(kind):
        m.context.lookups.take(How.TYPE, constant, "__class__")
    is_plain = m.context.member(kind, "__eq__") is object.__eq__
    return Class(constant, is_plain) if issubclass(kind, type) else Instance(constant, is_plain)


def _exactly(*kinds: type) -> Callable[[object], bool]:
    return lambda constant: type(constant) in kinds


_KINDS: list[tuple[Callable[[Any], bool], Callable[[Machine, Any], Value]]] = [
    (_exactly(types.NoneType), lambda m, none: NONE),
    (_exactly(types.FunctionType), lambda m, function: Function(function)),
    (is_whole, _number),
    (is_tuple, _tuple),
    (_exactly(list), lambda m, items: Constant(items)),
    (_exactly(dict, set, frozenset), constant_collection),
    (_exactly(range), lambda m, r: Range(Number(r.start), Number(r.stop), Number(r.step))),
    (_exactly(slice), lambda m, s: Slice(wrap(m, s.start), wrap(m, s.stop), wrap(m, s.step))),
    (_exactly(str), lambda m, text: Text(text)),
    (lambda x: type(x) is float and x == x, lambda m, number: Float(number)),
    (is_integer_array, lambda m, a: laid_out(m, a.dtype.type, ConstantElements(a), a.shape)),
    (_exactly(types.ModuleType), lambda m, module: Module(module)),
    (lambda anything: True, _object),
]
