"""The commonest calls of the prelude, answered in one step. The code comes to the same.

Each gives None for arguments that are not the usual ones. It counts for the work that it saves, so
that what is inlined and unrolled stays the same.
"""

from __future__ import annotations

import functools

from outplay.compiler.contents import ITEMS
from outplay.compiler.front import memory, protocol
from outplay.compiler.front.kinds.dicts import find_hash
from outplay.compiler.front.kinds.numbers import INT, PLAIN, Number
from outplay.compiler.front.kinds.sequences import Vector
from outplay.compiler.front.kinds.texts import Text, digits
from outplay.compiler.front.library import native, shortcut
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.prelude import primitives
from outplay.compiler.front.values import Value
from outplay.compiler.ir import Block, End, Op, Var


def _is_int(value: Value) -> bool:
    return type(value) is Number and value.types == INT


def _extreme(op: Op, m: Machine, args: list[Value]) -> Value | None:
    if len(args) < 2 or not all(map(_is_int, args)):
        return None
    m.work += 35 * len(args)
    first, *others = (arg.as_index(m) for arg in args)
    return Number(m.fold(op, others, first))


shortcut(min)(functools.partial(_extreme, Op.MIN))
shortcut(max)(functools.partial(_extreme, Op.MAX))


@shortcut(int)
def _int(m: Machine, args: list[Value]) -> Value | None:
    if len(args) != 1 or type(args[0]) is not Number or not args[0].types <= PLAIN:
        return None
    m.work += 40
    return Number(args[0].raw)


@shortcut(str)
def _str(m: Machine, args: list[Value]) -> Value | None:
    if len(args) != 1 or not (type(args[0]) is Text or _is_int(args[0])):
        return None
    m.work += 50
    return digits(m, args[0]) if isinstance(args[0], Number) else args[0]


@shortcut(format)
def _format(m: Machine, args: list[Value]) -> Value | None:
    return _str(m, args[:1]) if len(args) == 2 and args[1].known(m) == "" else None


@native(primitives.probe, settles=False)
def _probe(m: Machine, keys: Value, hashes: Value, key: Value, code: Number) -> Value:
    """The place of a key that is compared with no call, or -1. None for any other."""
    if not isinstance(keys, Vector) or not isinstance(hashes, Vector):
        return m.wrap(None)
    m.context.use(field := memory.refreshed(m, keys.pool, ITEMS))
    is_known = isinstance(code.raw, int) and memory.is_constant(m, field)
    if is_known or not field.template or not protocol.are_simple(m, field.template, key):
        return m.wrap(None)
    head, tried, again, found, absent, after = blocks = [Block() for _ in range(6)]
    for block in blocks:  # in case the path ends before one is reached
        block.close(End.FAIL, [], site=m.site())
    head.params, after.params = ([Var(Op.PARAM, [], m.where)] for _ in range(2))
    m.block.close(End.JUMP, [-1], head)
    m.block = head
    place, size = find_hash(m, hashes, code, Number(head.params[0])).raw, hashes.size(m)
    head.close(End.BRANCH, [m.emit(Op.GE, place, size)], absent, tried)
    absent.close(End.JUMP, [-1], after)
    m.block = tried
    is_same = protocol.simply_same(m, keys.at(m, m.emit(Op.BELOW, place, keys.size(m))), key)
    tried.close(End.BRANCH, [is_same], found, again)
    found.close(End.JUMP, [place], after)
    again.close(End.JUMP, [place], head)
    m.block = after
    m.work += 90
    return Number(after.params[0])
