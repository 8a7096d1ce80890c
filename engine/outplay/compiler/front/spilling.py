"""Putting values into memory, and copying them as `copy` does."""

from __future__ import annotations

import copy
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

from outplay.compiler import contents
from outplay.compiler.front import constants, in_place, memory
from outplay.compiler.front.escape_analysis import require_plain_copying
from outplay.compiler.front.kinds.arrays import Array
from outplay.compiler.front.kinds.functions import Function, Method
from outplay.compiler.front.kinds.iterators import RUNNING, Cursor, Iterator, StoredIterator
from outplay.compiler.front.kinds.lists import Items, List, new_list
from outplay.compiler.front.kinds.literals import Opaque, is_bystander
from outplay.compiler.front.kinds.numbers import Number
from outplay.compiler.front.kinds.objects import (
    Game,
    Inline,
    Instance,
    Known,
    Object,
    Record,
    new_object,
)
from outplay.compiler.front.kinds.sequences import Constant, Tuple, Vector, moved, pool_for
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import Machine, Paused
from outplay.compiler.front.pools import Pool
from outplay.compiler.front.prelude import arrays, primitives, special
from outplay.compiler.front.shapes import Either, Stored
from outplay.compiler.front.templates import leaves_of, options_of, pools_in
from outplay.compiler.front.unread import Unread
from outplay.compiler.front.values import NULL, Answer, Call, Moved, Ref, Value
from outplay.compiler.ir import Op, Refusal
from outplay.game import states
from outplay.game.codecs.base import is_built_in


def spill(m: Machine, value: Value, like: Value | None = None) -> Value:
    if (
        isinstance(value, Tuple)
        and not hasattr(value.sole_type, "_fields")
        and (
            len(value.items) > constants.SHORT_TUPLE
            or len(leaves_of(value)) > 2 * constants.MOST_LEAVES
        )
    ):
        return moved(m, m.place(), value.types, value.items, like)
    if isinstance(value, Ref):
        held = m.heap[value.address]
        if type(held) is Moved:
            return held.to
        if isinstance(value, Iterator):
            return _iterator(m, value, held, like)
        if isinstance(value, List | Object):
            return value.spilt(m, like)
        raise Refusal("the list of moves is kept elsewhere")
    if type(value) is Unread:
        value.read()
    if isinstance(value, Constant | Instance):
        return constants.in_memory(m, value.constant, like)
    if type(value) is Either or not (parts := value.parts()) or isinstance(value, Stored):
        return value
    exact = m.context.modes.exact_types
    models = (o.parts() for o in options_of(like or NULL) if o.option(exact) == value.option(exact))
    spilt = [spill(m, *pair) for pair in zip(parts, next(models, [None] * len(parts)), strict=True)]
    return (
        value
        if all(a is b for a, b in zip(parts, spilt, strict=True))
        else value.with_parts(iter(spilt))
    )


def _iterator(m: Machine, iterator: Iterator, held: Value, like: Value | None) -> Value:
    if held is RUNNING:
        raise Refusal("a generator is stored while it runs, which is not compiled")
    if isinstance(held, Paused) and held.owner is special.relay:
        return held.variables[0]
    pool = pool_for(m, m.place(), iterator.types, like)
    memory.refreshed(m, pool, "held")
    stored = StoredIterator(pool.find(), Number(memory.new_record(m, pool)))
    m.put(iterator.address, Moved(stored))
    memory.fill_record(m, stored, {"held": held.rolled(m) if isinstance(held, Cursor) else held})
    return stored


# Copies


def _game_fields(m: Machine, game: Game) -> dict[str, Value]:
    root = memory.used(m, m.context.root)
    names = [name for name in root.fields if name not in m.context.given]
    return {name: memory.read(m, Record(root, Number(0)), name) for name in names}


class _DeepCopy:
    def __init__(self, m: Machine, shares: bool = False) -> None:
        """If it `shares`, as `Game.copy` does, the copy refers to the same constants."""
        self.m, self.shares = m, shares
        self.made: dict[object, Value] = {}
        self.views: dict[int, Array] = {}  # by the id of their storage
        self.in_place: set[Pool] = set()
        self.has_begun = False

    def of(self, value: Value) -> Value:
        m = self.m
        if isinstance(value, Ref) and type(held := m.heap[value.address]) is Moved:
            value = held.to
        if isinstance(value, Iterator | StoredIterator):
            m.throw(TypeError)
        if isinstance(value, Method) and isinstance(value.function, Function | Either):
            return replace(value, receiver=self.of(value.receiver))
        if is_bystander(value) and self.shares:
            return value
        if isinstance(value, Opaque | Method) or type(value) is Known:
            raise value.refusal("is copied")
        if isinstance(value, Game | Ref):
            return self._followed(value)
        if isinstance(value, Constant | Instance):
            if self.shares and not m.context.origin_of(value.constant):
                return value
            value = m.spill(value)
        if isinstance(value, Stored):
            return self._stored(value)
        if isinstance(value, Array) and isinstance(value.storage, Stored | Constant | List):
            if self.views.setdefault(id(value.storage), value) is not value and not self.shares:
                raise Refusal("deepcopy() of two views of one array is not compiled; copy each")
            return replace(value, storage=self.of(value.storage))  # type: ignore[arg-type]
        is_container = isinstance(value, Tuple | Inline) or type(value) is Either
        return (
            value.with_parts(map(self._option if type(value) is Either else self.of, value.parts()))
            if is_container
            else value
        )

    def _option(self, value: Value) -> Value:
        """One of several, which must stay plain. It is not known to be the one that is there."""
        if isinstance(value, Game):
            raise Refusal("this copies the game by way of a value that may be something else")
        return self.of(value)

    def _followed(self, value: Game | Ref) -> Value:
        m, key = self.m, getattr(value, "address", None)
        if key not in self.made:
            kind = value.sole_type
            require_plain_copying(m, kind)
            held: Any = None if key is None else m.heap[key]
            if isinstance(held, Items):
                twin = self.made[key] = new_list(m, [], value.types, len(self.made))
                for item in held.items:
                    twin.append(m, self.of(item))
            else:
                made = self.made[key] = new_object(m, kind, len(self.made))
                fields = _game_fields(m, value) if isinstance(value, Game) else held.as_dict()
                for name, part in fields.items():
                    made.set_attribute(m, name, self.of(part))
        return self.made[key]

    def _stored(self, value: Stored) -> Value:
        m = self.m
        if (made := in_place.deep_copy(m, value, self.in_place)) is not None:
            return made
        value.pool.find().learn("is_copied", matters=False)
        if not (pool := memory.used(m, value.pool)).is_open:  # nothing tells it from a copy
            return value
        memory.effects(m).copied.add(pool)
        if not self.has_begun:
            self.has_begun = bool(m.emit(Op.FORGET))
        copy = m.emit(Op.COPY, value.address.raw, int(self.shares), about=pool)
        return type(value)(pool, Number(copy))


@native(states.clone)
def _clone(m: Machine, value: Value, /) -> Value:
    return _DeepCopy(m, shares=True).of(value)


@native(primitives.deep_copy)
def _deep_copy(m: Machine, value: Value, /) -> Answer:
    if isinstance(value, Array) and not value.dtype.hasobject:  # a view's copy has no gaps
        return Call(arrays.array, (value,))
    originals = [one for pool in pools_in(value) for one in pool.find().residents]
    for original in [m.context.game] if isinstance(value, Game) else originals:
        if fault := m.context.once("copied", partial(_copy_fault, original), original):
            raise Refusal(f"deepcopy() fails on this in Python ({fault})")
    return _DeepCopy(m).of(value)


def _copy_fault(original: object) -> str:
    """What the rules never read, such as a lock, is not compiled, but Python has to copy it."""
    try:
        copy.deepcopy(original)
    except (TypeError, copy.Error) as error:
        return str(error)
    return ""


@native(primitives.shallow_copy)
def _shallow_copy(m: Machine, value: Value, /) -> Answer:
    if isinstance(value, Array):
        return Call(arrays.array, (value,))
    if isinstance(value, List | Vector | Constant) and value.base is list:
        return Call(list, (value,)) if value.types == {list} else Call(special.copy_list, (value,))
    if not isinstance(value, Game | Object | Record | Instance | Inline):
        return _DeepCopy(m).of(value) if isinstance(value, Opaque | Iterator | Known) else value
    kind = value.sole_type
    if contents.built_in_base(kind) is not object and hasattr(kind, "copy"):
        if not is_built_in(kind) and kind is not Counter:  # its `copy` gives something else
            raise Refusal(f"copy.copy() of {value} is not compiled; give it a __copy__")
        return Call(special.call_copy, (value,))
    require_plain_copying(m, kind)
    return new_object(m, kind, **fields_of(m, value))


def fields_of(m: Machine, value: Value) -> dict[str, Value]:
    """All of an object's own attributes. Of the game's, only those that are not constants."""
    if isinstance(value, Game):
        return _game_fields(m, value)
    if isinstance(value, Inline):
        return value.as_dict()
    if isinstance(value, Object):
        held: Any = m.heap[value.address]
        return held.as_dict()  # type: ignore[no-any-return]
    record: Any = m.spill(value)
    pool = record.pool.find()
    for name in [name for one in pool.residents for name in m.context.fields_of(one)]:
        memory.refreshed(m, pool, name)
    memory.used(m, pool).is_listed = True
    return {name: memory.read(m, record, name) for name in [*pool.find().fields]}


@native(primitives.attributes_of)
def _attributes_of(m: Machine, value: Value) -> Value:
    if not isinstance(value, Game | Object | Record | Instance | Inline):
        raise value.refusal("is asked for its attributes")
    if value.types == {type(m.context.game)}:
        for name in states.attributes(m.context.game):
            m.context.manage(name)
    pairs = fields_of(m, value).items()
    return Tuple(tuple([Tuple((m.wrap(name), held)) for name, held in pairs if held is not NULL]))
