"""A call whose arguments are constants, and which reads nothing else, is worked out once.

A second interpreter runs it with every loop unrolled, and gives up at the first thing that is not
known now. A list that it returns becomes a constant, although Python would make a new one at each
call. If the rules could tell, the translation starts again, and leaves that function alone.
"""

from __future__ import annotations

from types import CodeType
from typing import Any

from outplay.compiler.domains import members_of
from outplay.compiler.front.facts import NotConstant
from outplay.compiler.front.kinds.lists import Items, List
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.objects import Known, Object
from outplay.compiler.front.kinds.sequences import TUPLE, Constant, Tuple
from outplay.compiler.front.kinds.texts import Member
from outplay.compiler.front.machine import Frame, Machine
from outplay.compiler.front.pools import Unit
from outplay.compiler.front.values import NULL, Value
from outplay.game.states import MISSING

WORTHWHILE = 300  # work. A cheaper call is simply inlined, which keeps what it makes its own.
MOST_WORK = 60_000  # for all the calls of one translation


def _key(m: Machine, value: Value) -> object:
    """MISSING unless it is a constant."""
    if value is NULL or value is NONE:
        return value
    if isinstance(value, Known | Constant):
        return id(value.constant)
    known = value.known(m)
    return known if known is MISSING else repr(known)


def _python(m: Machine, value: Value, made: list[Any]) -> Any:
    """The object that a value stands for. `made` gathers the lists and dicts."""
    held: Any = m.heap[value.address] if isinstance(value, List | Object) else None
    if isinstance(held, Items) and value.types == {list}:
        made.append([_python(m, item, made) for item in held.items])
    elif value.types == {dict} and "_keys" in getattr(held, "names", ()):
        keys, values = (_python(m, held.as_dict()[name], made) for name in ("_keys", "_values"))
        made.append(dict(zip(keys, values, strict=True)))
    elif isinstance(value, Tuple) and value.types == TUPLE:
        return (*(_python(m, item, made) for item in value.items),)
    elif isinstance(value, Member) and isinstance(value.place.raw, int):
        return members_of(value.sole_type)[value.place.raw]
    elif value is NONE or (known := value.known(m)) is not MISSING:
        return None if value is NONE else known
    else:
        raise NotConstant
    return made[-1]


def _worked_out(m: Machine, frame: Frame) -> tuple[Unit, list[Any]]:
    """The unit has the facts that were relied on. The list has the result, if there is one."""
    context, found = m.context, list[Any]()

    def finish(inner: Machine, result: Value) -> None:
        if inner.work >= WORTHWHILE:
            found.append(_python(inner, result, made := list[Any]()))
            context.folded |= {id(one): (one, frame.routine) for one in made}

    outer, context.unit = context.unit, Unit("", lambda _: (frame.pause(), finish), facts=[])
    context.unit.is_outdated = False
    inner: Any = type(m)(context, m.where)
    inner.most_work = MOST_WORK - context.folding_work
    try:
        inner.run()
    except NotConstant:
        pass
    finally:
        unit, context.unit = context.unit, outer
    context.folding_work += inner.work
    return unit, found


def folded(m: Machine, frame: Frame) -> Value | None:
    """The result of a call that is about to begin, if it is a constant."""
    body, context = frame.routine, m.context
    has_loop = body.loops or any(isinstance(one, CodeType) for one in body.code.co_consts)
    if m.is_folding or not has_loop or not frame.is_users or body.code.co_freevars:
        return None
    keys = [_key(m, value) for value in frame.variables]
    if body in context.modes.unfolded or any(key is MISSING for key in keys):
        return None
    calls: dict[object, tuple[Unit, list[Any]]] = context.once("folded", dict, frame.owner)
    if (key := (body, *keys)) not in calls or (calls[key][0].is_outdated and calls[key][1]):
        calls[key] = _worked_out(m, frame)
    unit, found = calls[key]
    if not found:
        return None
    for fact in unit.facts:
        context.use(fact)
    m.unit.anchors += unit.anchors
    m.unit.is_outdated |= unit.is_outdated
    return m.wrap(found[0])
