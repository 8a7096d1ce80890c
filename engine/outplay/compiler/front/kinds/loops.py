"""Telling the loops over a dict, a set or a deque that it has changed under them.

What Python does then depends on how its table lies in memory, so the game goes back to Python.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from outplay.compiler.front import memory
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.numbers import Number, boolean
from outplay.compiler.front.kinds.objects import Fields
from outplay.compiler.front.library import native
from outplay.compiler.front.prelude import primitives
from outplay.compiler.front.shapes import Stored
from outplay.compiler.front.templates import options_of
from outplay.compiler.front.values import Ref, Value
from outplay.compiler.ir import Fault, Int, Op

if TYPE_CHECKING:
    from outplay.compiler.front.machine import Machine

_OF_A_LOOP = "_is_disturbed", "_watched"  # the fields of a `dicts.Loop`


def _is_same_list(m: Machine, one: Value, other: Value) -> Int:
    one = one.settled(m) if isinstance(one, Ref) else one
    if isinstance(one, Ref) and isinstance(other, Ref):
        return int(one.address == other.address)
    if not isinstance(one, Stored) or not isinstance(other, Stored):
        return 0
    if memory.used(m, one.pool) is not memory.used(m, other.pool):
        return 0
    return m.emit(Op.EQ, memory.address_of(m, one), memory.address_of(m, other))


@native(primitives.disturb)
def _disturb(m: Machine, items: Value, *_: Value) -> Value:
    for address, held in m.heap.items():
        if type(held) is Fields and held.names == _OF_A_LOOP:
            before: Any = held.values[0]
            found = [_is_same_list(m, one, items) for one in options_of(held.values[1])]
            if any(same != 0 for same in found):
                flag = boolean(m.fold(Op.OR, found, before.raw))
                m.put(address, replace(held, values=(flag, held.values[1])))
    return NONE


@native(primitives.need_steady)
def _need_steady(m: Machine, holds: Number) -> Value:
    m.require(
        holds.raw, Fault.RAISES, "this changes a container in a loop over it; loop over a copy"
    )
    return NONE
