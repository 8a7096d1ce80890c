"""The arguments and the result of a `functools.cache`'s function. See `front.caches`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from outplay.compiler.front import caches
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.objects import Game, Object, Record
from outplay.compiler.front.kinds.sequences import Tuple
from outplay.compiler.front.library import native
from outplay.compiler.front.prelude import primitives
from outplay.compiler.front.templates import options_of, pools_in
from outplay.compiler.front.values import Ref, Value

if TYPE_CHECKING:
    from outplay.compiler.front.machine import Machine


def _is_unhashable(m: Machine, value: Value) -> bool:
    return value.has_true_type and any(
        m.context.member(kind, "__hash__") is None for kind in value.types
    )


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
    for part in _parts_of_key(m, key):
        if isinstance(part, Game | Object | Record) and m.context.inherits(
            part.sole_type, "__eq__"
        ):
            pools = [m.context.root] if isinstance(part, Game) else pools_in(m.spill(part))
            caches.doings(m).arguments.update(pools)
    return NONE


def _is_followed(value: Value) -> bool:
    return isinstance(value, Ref) or any(map(_is_followed, value.parts()))


@native(primitives.cache_result, settles=False)
def _cache_result(m: Machine, function: Value, result: Value) -> Value:
    """Its objects go into memory, where all that is done to them is seen."""
    result = m.spill(result) if _is_followed(result) else result
    caches.doings(m).results.update(pools_in(result))
    return result
