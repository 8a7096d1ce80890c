"""Tallies and logs outside the state, which the rules write and never read. They are left out.

A variable is taken for one when it is first assigned, and a container if the bytecode shows a write
to it. Whatever is loaded from one is `Unread`, and may only go back into one, or into text. Any
other use is a read: the translation then starts again, and refuses the writes instead.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from outplay.compiler.front.bytecode import Instr
from outplay.compiler.front.facts import Context, WasRead
from outplay.compiler.front.kinds.literals import UNWRITTEN
from outplay.compiler.front.kinds.numbers import OPERATORS
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.values import NULL, Value, kind
from outplay.compiler.ir import COMPARISONS
from outplay.compiler.lookups import How

_WRITERS = frozenset(
    {"add", "append", "appendleft", "clear", "discard", "extend", "insert", "update"}
    | {"get", "setdefault"}  # whose results are unread too
)
_DATA = (
    "number",
    "text",
    "tuple",
    "list",
    "none",
)  # families whose operators run no code of a user's
_MOVING = "COPY", "SWAP", "POP_TOP"


@kind
class Unread(Value):
    origins: frozenset[Hashable]  # the keys of `Modes.unread`

    def read(self) -> NoReturn:
        raise WasRead(*self.origins)

    def option(self, exact: bool) -> object:
        self.read()


def _taken(stack: list[Value], count: int) -> list[Value]:
    taken = [value for value in stack[-count:] if value is not NULL]
    del stack[-count:]
    return taken


def _joined(values: list[Value]) -> Unread:
    return Unread(frozenset().union(*(one.origins for one in values if type(one) is Unread)))


def _is_inert(value: Value) -> bool:
    """Whether a container's method would leave it as it is, as it would not an iterator."""
    return value.family != "iterator" and value.has_true_type


def ran(m: Machine, instr: Instr) -> bool:
    """Runs an operation that only writes to what is unread. Gives whether this is one."""
    stack, name = m.frames[-1].stack, instr.name
    top, under = (type(value) is Unread for value in (NULL, NULL, *stack[-2:])[:-3:-1])
    if name == "LOAD_ATTR" and top:
        return instr.arg in _WRITERS
    if name in ("CALL", "CALL_KW"):
        count = instr.arg + (name == "CALL_KW")  # the last is then the names
        function, *args = (value for value in stack[-count - 2 :] if value is not NULL)
        if type(function) is Unread and all(map(_is_inert, args)):
            stack.append(_joined(_taken(stack, count + 2)))
            return True
        if getattr(function, "constant", None) is print and count:
            stack[-count:] = [UNWRITTEN if type(one) is Unread else one for one in args]
    elif name == "BINARY_OP" and (top or under):
        is_test = instr.arg in OPERATORS and OPERATORS[instr.arg].op in COMPARISONS
        if not is_test and all(type(one) is Unread or one.family in _DATA for one in stack[-2:]):
            stack.append(_joined(_taken(stack, 2)))
            return True
    elif name == "BINARY_SUBSCR" and under:
        stack.append(_joined(_taken(stack, 2)))
        return True
    elif name == "STORE_SUBSCR" and under:
        return bool(_taken(stack, 3))
    elif name == "FORMAT_WITH_SPEC" and under:
        stack[-2] = UNWRITTEN
    return False


@contextmanager
def watched(m: Machine, instr: Instr) -> Iterator[None]:
    """Any other operation must leave them on the stack, unless it is a write that `ignores` one."""
    stack = m.frames[-1].stack
    held = [value for value in stack if type(value) is Unread]
    m.has_ignored = False
    try:
        yield
    finally:
        if instr.name not in _MOVING and not m.has_ignored:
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
    for key, aliases in unread.items():
        if not reached.isdisjoint(aliases):
            raise WasRead(key)
