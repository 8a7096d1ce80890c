"""Functions that are not inlined. Their arguments and results go through cells."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from outplay.compiler import graph
from outplay.compiler.front import in_place, memory
from outplay.compiler.front.bytecode import routine
from outplay.compiler.front.facts import Context
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.machine import Frame, Machine, Paused
from outplay.compiler.front.pools import Field, Unit
from outplay.compiler.front.prelude import sequences, special
from outplay.compiler.front.shapes import Stored
from outplay.compiler.front.templates import options_of, widen
from outplay.compiler.front.values import NULL, Part, Value, kind
from outplay.compiler.ir import End, Fault, Op, Where

MOST_VARIANTS = 3  # of one function, for arguments of different kinds
_TOO_DEEP = "this recursion is too deep for the stack"


@kind
class Raised(Value):
    """In place of a result."""

    error: Part[Value]
    types = frozenset()


@dataclass
class Outlined:
    unit: Unit
    arguments: list[Field]
    result: Field


def translate_unit(
    context: Context, unit: Unit, make: Callable[[Context, Where], Any], where: Where
) -> None:
    outer, context.unit = context.unit, unit
    unit.is_outdated, unit.is_running = False, True
    unit.callees, unit.anchors = [], []
    unit.overwritings, unit.shared, unit.trees, unit.calls = [], [], [], []
    m = make(context, where)
    m.run()
    unit.blocks, unit.where = graph.in_order(m.entry), where
    unit.is_running = False
    context.modes.work += m.work
    context.unit = outer


def _kinds(value: Value, exact: bool) -> object:
    """Enough to keep apart the calls whose objects should not be mixed up."""
    first = options_of(value)[0]
    return first.option(exact), isinstance(first, Stored) and first.pool.find()


def _flags(m: Machine, frame: Frame, args: list[Value]) -> dict[int, bool]:
    """The arguments that are known, of the parameters whose default is a bool. Such a flag turns
    code on or off, and may decide the kind of the result, so each setting has its own variants."""
    code, owner = frame.routine.code, frame.owner
    if code is not owner.__code__:
        return {}
    names = code.co_varnames[: code.co_argcount]
    defaults = dict(zip(reversed(names), reversed(owner.__defaults__ or ()), strict=False))
    defaults |= owner.__kwdefaults__ or {}
    places = (code.co_varnames.index(n) for n, default in defaults.items() if type(default) is bool)
    return {at: flag for at in sorted(places) if type(flag := args[at].known(m)) is bool}


def _function(m: Machine, frame: Frame, args: list[Value]) -> Outlined:
    context, catching = m.context, m.is_catching()
    lists = m.unit.lists_moves and (context.shuffles or context.spec.is_maxn)
    values = m.unit.gives_values and context.modes.checks_rounding
    flags = _flags(m, frame, args)
    moves = tuple(place for place, value in enumerate(frame.variables) if value in m.moves)
    purpose = catching, lists, values, (cached := memory.cached_caller(m)), moves, *flags.items()
    variants = context.functions.setdefault((frame.routine, frame.owner, *purpose), {})
    running = (one for one in variants.values() if one.unit is m.unit)
    key = tuple([_kinds(arg, context.modes.exact_types) for arg in args])
    if key not in variants and (found := next(running, None)):
        return found  # type: ignore[no-any-return]
    # Lists that are only sorted alike have no reason to share a pool.
    has_room = len(variants) < MOST_VARIANTS or frame.owner is sequences.merge_sort
    key = key if key in variants or has_room else ("others",)
    if key not in variants:
        name = frame.routine.code.co_name.strip("<>").encode("ascii", "ignore").decode()
        name += f".{len(context.scratch)}"
        fields = [Field(f"{name}.{place}") for place in range(len(args) + 1)]
        context.scratch += fields

        def start(inner: Machine) -> tuple[Paused, Callable[[Machine, Value], None]]:
            variables = [memory.load(inner, field, [0]) for field in fields[:-1]]
            for place, flag in flags.items():
                variables[place] = inner.wrap(flag)
            inner.moves += [variables[place] for place in moves if variables[place] is not NULL]
            return replace(frame, variables=variables, stack=[]).pause(), finish

        def finish(inner: Machine, result: Value) -> None:
            memory.write_free(inner, fields[-1], 0, result)
            inner.block.close(End.RETURN, [])

        unit = Unit(name, start, catching=catching, lists_moves=lists, gives_values=values)
        unit.cached = cached
        variants[key] = Outlined(unit, fields[:-1], fields[-1])
    return variants[key]  # type: ignore[no-any-return]


def call_outlined(m: Machine, frame: Frame) -> Value:
    args = [m.spill(value) for value in frame.pause().variables]
    callee = _function(m, frame, args)
    for field, arg in zip(callee.arguments, args, strict=True):
        widen(m, field, arg)
    # One that has been translated waits for the next round, by when more has been learnt.
    if not callee.unit.blocks and not callee.unit.is_running:
        translate_unit(m.context, callee.unit, type(m), m.where)
    for field, arg in zip(callee.arguments, args, strict=True):
        memory.store(m, field, [0], arg)
    m.unit.callees.append(callee.unit)
    if m.context.layouts.in_place:
        m.unit.calls.append((callee.unit, in_place.held_pools(m)))
    m.emit(Op.CALL, site=m.site(Fault.NEEDS_PYTHON, _TOO_DEEP), about=callee.unit.name)
    result = memory.load(m, callee.result, [0])
    if any(isinstance(option, Raised) for option in options_of(result)):
        result = result.settled(m)
        if isinstance(result, Raised):
            m.throw(result.error.settled(m))
    return result


def relay_of(m: Machine, stored: Value) -> Paused:
    """A generator that gives what an iterator in memory does."""
    body = routine(special.relay.__code__)
    start = next(pc for pc, op in enumerate(body.ops) if op.name == "RETURN_GENERATOR") + 1
    variables = [stored, *[NULL] * (len(body.names) - 1)]
    return Frame(body, special.relay, start, variables, [NONE]).pause()  # type: ignore[arg-type]
