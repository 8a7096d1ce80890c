"""What may be a key, of a dict or of a `functools.cache`, and what such a cache remembers."""

from __future__ import annotations

from typing import Any

from outplay.compiler.front import memory
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.objects import Game, Instance, Object, Record
from outplay.compiler.front.kinds.sequences import Tuple
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.pools import Field
from outplay.compiler.front.prelude import primitives, special
from outplay.compiler.front.templates import options_of, pools_in
from outplay.compiler.front.values import NULL, Ref, Value
from outplay.compiler.ir import Refusal

DEEPEST = 3  # of the objects inside a key that are looked into


def _is_unhashable(m: Machine, value: Value) -> bool:
    return value.has_true_type and any(
        m.context.member(kind, "__hash__") is None for kind in value.types
    )


def _field_of(m: Machine, holder: Value, name: str) -> Value:
    """A value that stands for all that the field may hold."""
    if isinstance(holder, Record):
        m.context.use(field := memory.refreshed(m, holder.pool, name))
        return field.template or NULL
    found: Any = holder.attribute(m, name)
    return found or NULL


def _need_sound_hash(m: Machine, key: Value, depth: int) -> None:
    for one in options_of(key):
        one = one.settled(m) if isinstance(one, Ref) else one
        if depth and _is_unhashable(m, one):
            m.expect(one is not key, TypeError)
            raise Refusal(f"this key may hold {one}, which cannot be hashed")
        if isinstance(one, Tuple):
            for item in one.items:
                _need_sound_hash(m, item, depth)
        if not isinstance(one, Object | Record | Instance) or depth > DEEPEST:
            continue
        if m.context.inherits(kind := one.sole_type, "__eq__"):
            continue
        method = m.context.member(kind, "__hash__")
        names = getattr(getattr(method, "__code__", None), "co_names", ())
        if method is object.__hash__ or "id" in names:
            raise Refusal(f"{one} is a key that is hashed by its identity, but has its own __eq__")
        if names and method.__code__.co_filename == "<string>":  # a dataclass's
            for name in names[1:]:
                _need_sound_hash(m, _field_of(m, one, name), depth + 1)


@native(primitives.need_sound_hash, settles=False)
def _need_hash(m: Machine, _: Value, key: Value) -> Value:
    """Compiled code never calls an object's `__hash__`, so that must agree with its `__eq__`."""
    _need_sound_hash(m, key, 0)
    return NONE


def _parts_of_key(m: Machine, key: Value) -> list[Value]:
    if isinstance(key, Ref) or any(_is_unhashable(m, one) for one in options_of(key)):
        key = key.settled(m)
        m.expect(not _is_unhashable(m, key), TypeError)
    parts: list[Value] = []
    for one in options_of(key):
        items = one.items if isinstance(one, Tuple) else ()
        parts += [one, *(part for item in items for part in _parts_of_key(m, item))]
    return parts


@native(primitives.cache_key)
def _cache_key(m: Machine, key: Value) -> Value:
    _need_sound_hash(m, key, 0)
    for part in _parts_of_key(m, key):
        if isinstance(part, Game | Object | Record) and m.context.inherits(
            part.sole_type, "__eq__"
        ):
            pools = [m.context.root] if isinstance(part, Game) else pools_in(m.spill(part))
            memory.effects(m).arguments.update(pools)
    return NONE


def _is_followed(value: Value) -> bool:
    return isinstance(value, Ref) or any(map(_is_followed, value.parts()))


@native(primitives.cache_result, settles=False)
def _cache_result(m: Machine, function: Value, result: Value) -> Value:
    """Its objects go into memory, where all that is done to them is seen."""
    result = m.spill(result) if _is_followed(result) else result
    memory.effects(m).results.update(pools_in(result))
    return result


@native(primitives.memo_of)
def _memo_of(m: Machine, function: Any, empty: Value) -> Value:
    """The outermost call of a recursive function makes the dict, and leaves it for the others."""
    context, code = m.context, getattr(getattr(function, "constant", None), "__code__", None)
    if code is None or not {code.co_name} & {*code.co_names, *code.co_freevars}:
        return NONE

    def make() -> Field:
        context.scratch.append(Field(f"memo{len(context.scratch)}"))
        return context.scratch[-1]

    field = context.once("memo", make, function.constant)  # closures share their code
    is_inner = any(f.routine.code is code and f.owner is function.constant for f in m.frames)
    if not is_inner and m.frames[0].owner is not special.cached:
        memory.write_free(m, field, 0, empty)
    return memory.load(m, field, [0])
