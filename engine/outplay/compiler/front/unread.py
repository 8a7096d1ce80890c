"""Tallies and logs outside the state, which the rules write and never read. They are left out.

A variable is taken for one when it is first assigned, and a container if the bytecode shows a write
to it. Whatever is loaded from one is `Unread`, and may only go back into one, or into text. Any
other use is a read: the translation then starts again, and refuses the writes instead.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NoReturn

from outplay.compiler.front.bytecode import Instr
from outplay.compiler.front.facts import Context, WasRead
from outplay.compiler.front.kinds.literals import UNWRITTEN
from outplay.compiler.front.kinds.numbers import OPERATORS
from outplay.compiler.front.kinds.sequences import Tuple
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.shapes import Either
from outplay.compiler.front.values import NULL, Value, kind
from outplay.compiler.ir import COMPARISONS
from outplay.compiler.lookups import How

_WRITERS = frozenset(
    {"add", "append", "appendleft", "clear", "discard", "extend", "insert", "update"}
    | {"get", "setdefault"}  # whose results are unread too
)
_DATA = "number", "text", "tuple", "list", "none"  # whose operators run no code of a user's
_MOVING = "COPY", "SWAP", "POP_TOP"
_STORES = "STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR"
_SAFE = "+", "+=", "-", "-=", "append", "clear"  # these raise for every operand of a type, or none
EVERY_DEPTH = 99


@kind
class Unread(Value):
    origins: frozenset[Hashable]  # the keys of `Modes.unread`
    depth: int = 0  # 1 for an item of what the variable holds, and so on
    method: str = ""  # it is this method of that

    def read(self) -> NoReturn:
        raise WasRead(*self.origins)

    def option(self, exact: bool) -> object:
        self.read()


class _Depths:
    """A log may be given a part of the state. Nothing may then be done to that part through it."""

    def __init__(self) -> None:
        self.given: dict[Hashable, int] = {}  # the least at which one was given such a thing
        self.used: dict[Hashable, int] = {}  # the most at which something was done


def _depths(context: Context) -> _Depths:
    return context.once("depths", _Depths)


def _is_atomic(value: Value) -> bool:
    """Whether it and all its parts are Python's own, and never change."""
    if type(value) is Either:
        return all(_is_atomic(option) for option in value.options)
    if isinstance(value, Tuple):
        return all(_is_atomic(item) for item in value.items)
    return value is UNWRITTEN or value.family in ("number", "text", "none")


def _give(m: Machine, origins: Iterable[Hashable], depth: int, value: Value) -> None:
    is_back = type(value) is Unread and (value.origins, value.depth) == (frozenset(origins), depth)
    if not is_back and not _is_atomic(value):
        given = _depths(m.context).given
        given.update({key: min(depth, given.get(key, depth)) for key in origins})


def _use(m: Machine, value: Value, how: str = "", depth: int = 0) -> None:
    """An error that the rules could catch would tell them something of it."""
    if type(value) is Unread:
        if value.method or (m.is_catching() and how not in _SAFE):
            value.read()
        used = _depths(m.context).used
        used.update({key: max(value.depth, depth, used.get(key, 0)) for key in value.origins})


def _taken(stack: list[Value], count: int) -> list[Value]:
    taken = [value for value in stack[-count:] if value is not NULL]
    del stack[-count:]
    return taken


def _is_inert(value: Value) -> bool:
    """Whether a container's method would leave it as it is, as it would not an iterator."""
    return value.family != "iterator" and value.has_true_type


def _written(m: Machine, value: Value) -> Value:
    _use(m, value, "+", EVERY_DEPTH)
    return UNWRITTEN if type(value) is Unread else value


def _called(m: Machine, count: int) -> bool:
    stack = m.frames[-1].stack
    function, *args = (value for value in stack[-count - 2 :] if value is not NULL)
    if getattr(function, "constant", None) is print and count:
        stack[-count:] = [_written(m, one) for one in args]
    if type(function) is not Unread or not function.method or not all(map(_is_inert, args)):
        return False
    if function.depth and not all(_is_atomic(one) for one in args):  # it may be a user's method
        return False
    _use(m, replace(function, method=""), function.method)
    for one in args:
        _give(m, function.origins, function.depth + 1, one)
    _taken(stack, count + 2)
    stack.append(Unread(function.origins, function.depth + 1))
    return True


def _operated(m: Machine, sign: str) -> bool:
    operands = (stack := m.frames[-1].stack)[-2:]
    if sign in OPERATORS and OPERATORS[sign].op in COMPARISONS:
        return False
    if not all(type(one) is Unread or one.family in _DATA for one in operands):
        return False
    result = next(one for one in operands if type(one) is Unread)
    for one in operands:
        _use(m, one, sign)
        if one is not result:
            _give(m, result.origins, result.depth + 1, one)
    stack[-2:] = [result]
    return True


def ran(m: Machine, instr: Instr) -> bool:
    """Runs an operation that only writes to what is unread. Gives whether this is one."""
    stack, name = m.frames[-1].stack, instr.name
    under, top = (NULL, NULL, *stack[-2:])[-2:]
    if name in ("CALL", "CALL_KW"):
        return _called(m, instr.arg + (name == "CALL_KW"))  # whose last is the names
    if name == "BINARY_OP" and Unread in (type(top), type(under)):
        return _operated(m, instr.arg)
    if name == "LOAD_ATTR" and type(top) is Unread and instr.arg in _WRITERS and not top.method:
        stack[-1] = replace(top, method=instr.arg)
        return True
    if type(under) is Unread and name in ("BINARY_SUBSCR", "STORE_SUBSCR"):
        _use(m, under)
        if name == "STORE_SUBSCR":
            _give(m, under.origins, under.depth + 1, _taken(stack, 3)[0])
        else:
            stack[-2:] = [replace(under, depth=under.depth + 1)]
        return True
    if name == "FORMAT_WITH_SPEC":
        stack[-2] = _written(m, under)
    return False


@contextmanager
def watched(m: Machine, instr: Instr) -> Iterator[None]:
    """Any other operation must leave them on the stack, unless it is a write that `ignores` one."""
    stack = m.frames[-1].stack
    held = [value for value in stack if type(value) is Unread]
    stored = stack[-1 - (instr.name == "STORE_ATTR")] if instr.name in _STORES else NULL
    m.ignored = None
    try:
        yield
    finally:
        if m.ignored is not None:
            _give(m, [m.ignored], 0, stored)
        elif instr.name not in _MOVING:
            for value in held:
                if value not in stack:
                    value.read()


def verify(context: Context) -> None:
    """Nothing that is unread may be within the rules' reach in another way."""
    unread: dict[Any, Any] = context.modes.unread
    if not unread:
        return
    reached: set[Hashable] = {*context.lookups.parts(), *context.lookups.pinned}
    for pool in context.pools:
        reached.update(pool.places)
        reached.update((How.CLASS, name) for name in pool.fields if hasattr(pool.kind, name))
        reached.update((key, name) for key in pool.places for name in pool.fields)
    depths = _depths(context)
    for key, aliases in unread.items():
        is_misused = depths.used.get(key, -1) >= depths.given.get(key, EVERY_DEPTH + 1)
        if is_misused or not reached.isdisjoint(aliases):
            raise WasRead(key)
