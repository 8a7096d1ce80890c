"""Calls. Every function's body is translated in place, so none is left in the compiled code."""

from __future__ import annotations

import inspect
from types import FunctionType

from outplay.compiler import ir
from outplay.compiler.front import builtins
from outplay.compiler.front.attributes import look_up
from outplay.compiler.front.bytecode import Routine, routine
from outplay.compiler.front.machine import Call, Frame, Machine, is_trusted
from outplay.compiler.front.values import (
    GAME,
    NONE,
    NULL,
    Closure,
    Const,
    Method,
    Outer,
    Ref,
    Super,
    Value,
    tup,
    wrap,
)
from outplay.compiler.ir import Refusal, Where


def call(m: Machine, function: Value, args: list[Value], named: dict[str, Value]) -> Value | Frame:
    """The call's result, or the frame that will work it out."""
    if isinstance(function, Method):
        return call(m, function.parts[0], [function.parts[1], *args], named)
    if isinstance(function, Closure):
        return _start(m, function, args, named)
    if function is NONE:
        m.fail()
    if not isinstance(function, Const) or not callable(function.tag):
        raise builtins.refuse_call(function)
    target = builtins.stand_in(function.tag)
    if target is super and not args:
        return _super(m)
    native = next((n for key, n in builtins.NATIVES.items() if key is target), None)
    if native and not named:
        try:
            inspect.signature(native).bind(m, *args)
        except TypeError:
            raise builtins.refuse_call(function) from None
        result = native(m, *args)
        return call(m, result.function, [*result.args], {}) if isinstance(result, Call) else result
    if isinstance(target, FunctionType):
        return _start(m, Const(target), args, named)
    if isinstance(target, type) and issubclass(target, tuple) and m.world.lookups.knows(target):
        fields = look_up(m, "attribute", target, "_fields")
        if isinstance(fields, tuple) and {*fields[len(args) :]} == {*named}:
            return tup([*args, *(named[name] for name in fields[len(args) :])], "tuple", fields)
    raise builtins.refuse_call(function)


def _super(m: Machine) -> Value:
    frame = m.frames[-1]
    cell = frame.variables[frame.routine.names.index("__class__")]
    first = frame.variables[0]
    if (m.heap[first.tag].parts[0] if isinstance(first, Ref) else first) is not GAME:
        raise Refusal("super() compiles only in the game's own methods")
    assert isinstance(cell, Outer)
    return Super(look_up(m, "cell", *cell.tag))


def _start(
    m: Machine, function: Const | Closure, args: list[Value], named: dict[str, Value]
) -> Value | Frame:
    if isinstance(function, Closure):
        code, owner = function.tag
        cells = list(function.parts[1].parts)
    else:
        owner, code = function.tag, function.tag.__code__
        cells = [Outer((owner, str(place))) for place in range(len(code.co_freevars))]
        if not is_trusted(owner) and not m.world.lookups.knows(owner):
            raise Refusal("functions kept inside lists or tuples are not compiled; call it by name")
    body = routine(code)
    if body.handler_line is not None:
        where = Where(code.co_filename, body.handler_line)
        raise Refusal("`try` and `with` are not compiled; test with `if` instead", where)
    if code.co_flags & (inspect.CO_VARKEYWORDS | inspect.CO_COROUTINE):
        raise Refusal(f"{code.co_name} takes **keywords; name its parameters")
    depth = sum(frame.routine is body for frame in m.frames)
    if depth > (16 if is_trusted(owner) else 0):
        raise Refusal(f"{code.co_name} calls itself; write it as a loop")
    variables = _bind(m, function, body, args, dict(named))
    variables += [NULL] * (body.first_free - len(variables)) + cells
    frame = Frame(body, owner, 0, variables, [])
    return m.allocate(frame.pause()) if code.co_flags & inspect.CO_GENERATOR else frame


def _bind(
    m: Machine, function: Const | Closure, body: Routine, args: list[Value], named: dict[str, Value]
) -> list[Value]:
    code = body.code
    count = code.co_argcount
    variables = args[:count]
    for place in range(len(variables), count + code.co_kwonlyargcount):
        name = body.names[place]
        key = str(place - count) if place < count else name
        variables.append(named.pop(name) if name in named else _default(m, function, key))
    if code.co_flags & inspect.CO_VARARGS:
        variables.append(tup(args[count:]))
    elif len(args) > count:
        m.fail()
    if named:
        m.fail(ir.RAISES, f"the argument {min(named)}= is not compiled")
    return variables


def _default(m: Machine, function: Const | Closure, key: str) -> Value:
    """A default, by its negative place or by its keyword."""
    positional = key.startswith("-")
    if isinstance(function, Closure):
        given = function.parts[0].parts
        if not positional or -int(key) > len(given):
            m.fail()
        return given[int(key)]  # type: ignore[no-any-return]
    owner = function.tag
    try:
        value = owner.__defaults__[int(key)] if positional else owner.__kwdefaults__[key]
    except (LookupError, TypeError):
        m.fail()
    return wrap(value if is_trusted(owner) else look_up(m, "default", owner, key))
