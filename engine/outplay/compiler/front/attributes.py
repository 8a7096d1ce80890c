"""Attributes of the game, of constants and of sequences."""

from __future__ import annotations

import enum
import types
from typing import Any

from outplay.compiler.front import memory, operators, prelude, sequences
from outplay.compiler.front.facts import STATE_ADVICE
from outplay.compiler.front.machine import Call, Machine
from outplay.compiler.front.values import (
    ARRAY_VIEW,
    GAME,
    NONE,
    Const,
    Method,
    Super,
    Tup,
    Value,
    View,
    is_number,
    name_of,
    sequence_kind,
    tup,
    wrap,
)
from outplay.compiler.ir import Refusal
from outplay.compiler.lookups import is_data
from outplay.states import MISSING


def look_up(m: Machine, how: str, holder: object, name: str) -> Any:
    if not m.world.lookups.knows(holder):
        raise Refusal("functions and objects kept inside lists or tuples are not compiled")
    return m.world.lookups.take(how, holder, name)


def get(m: Machine, holder: Value, name: str) -> Value | Call:
    kind = type(m.world.game)
    if holder is GAME:
        return _of_game(m, name)
    if isinstance(holder, Super):
        return _bind(m, look_up(m, "super", holder.tag, name), GAME, kind, name)
    if is_number(holder) and name in ("bit_count", "bit_length"):
        return Method(None, Const(getattr(int, name)), holder)
    if sequence_kind(holder, m.heap):
        return _of_sequence(m, holder, name)
    if holder is NONE:
        m.fail()
    if not isinstance(holder, Const):
        raise Refusal(f".{name} of {name_of(holder)} is not compiled")
    owner = holder.tag
    if type(owner) is dict and name in ("get", "items", "keys", "values"):
        return Method(None, Const(getattr(dict, name)), holder)
    if isinstance(owner, enum.Enum) and name == "value":
        return wrap(owner.value)
    if is_data(owner):
        raise Refusal(f".{name} of {name_of(holder)} is not compiled; {STATE_ADVICE}")
    if isinstance(owner, types.ModuleType | enum.EnumType):
        return _bind(m, look_up(m, "attribute", owner, name), None, None, name)
    if isinstance(owner, type):
        return _bind(m, look_up(m, "class", owner, name), None, owner, name)
    return _of_object(m, holder, name)


def _of_game(m: Machine, name: str) -> Value | Call:
    world, kind = m.world, type(m.world.game)
    if name == "__class__":
        return Const(kind)
    if name in world.facts.changing or name in world.facts.parameters:
        return memory.load(m, world.field(name), 0)
    own = look_up(m, "own", kind, name)
    if own is MISSING:
        return _bind(m, look_up(m, "class", kind, name), GAME, kind, name)
    world.note_origin(own, name)
    return wrap(own)


def _of_object(m: Machine, holder: Const, name: str) -> Value | Call:
    own = look_up(m, "field", holder.tag, name)
    if own is not MISSING:
        return wrap(own)
    kind = look_up(m, "attribute", holder.tag, "__class__")
    return _bind(m, look_up(m, "class", kind, name), holder, kind, name)


def _bind(m: Machine, found: Any, instance: Value | None, kind: Any, name: str) -> Value | Call:
    if found is MISSING:
        m.fail()
    if isinstance(found, staticmethod | classmethod):
        function = Const(look_up(m, "attribute", found, "__func__"))
        return Method(None, function, Const(kind)) if isinstance(found, classmethod) else function
    if instance is None:
        return wrap(found)
    if isinstance(found, types.FunctionType):
        return Method(None, Const(found), instance)
    if isinstance(found, property):
        return Call(Const(look_up(m, "attribute", found, "fget")), (instance,))
    if hasattr(found, "__get__"):
        raise Refusal(f"{name} is a {type(found).__name__}; use a plain method or property")
    return wrap(found)


def _of_sequence(m: Machine, holder: Value, name: str) -> Value | Call:
    inside = sequences.held(m, holder)
    fields: tuple[str, ...] = inside.tag[1] if isinstance(inside, Tup) else ()
    if isinstance(inside, View | Const):
        fields = getattr(inside.tag, "fields" if isinstance(inside, View) else "_fields", ())
    if name in fields:
        return sequences.item_at(m, holder, fields.index(name))
    if sequence_kind(holder, m.heap) == "array":
        return _of_array(m, holder, name)
    method = list.append if name == "append" else getattr(prelude, f"sequence_{name}", None)
    if method is None:
        raise Refusal(f".{name} of a list or tuple is not compiled")
    return Method(None, Const(method), holder)


def _of_array(m: Machine, array: Value, name: str) -> Value:
    if name in ("shape", "size", "ndim"):
        shape, inner = [], array
        while not is_number(inner):
            items = sequences.items_of(m, inner)
            shape.append(len(items))
            inner = items[0] if items else 0
        size = len(operators.flat(m, array).parts)
        return tup(shape) if name == "shape" else size if name == "size" else len(shape)
    if name == "flat":
        return tup(operators.flat(m, array).parts, ARRAY_VIEW)
    method = getattr(prelude, f"array_{name}", None)
    if method is None:
        raise Refusal(f".{name} of an array is not compiled; loop over its elements")
    return Method(None, Const(method), array)


def put(m: Machine, holder: Value, name: str, value: Value) -> Call | None:
    if holder is not GAME:
        raise Refusal(f"this changes .{name} of another object; keep all the state on the game")
    world, kind = m.world, type(m.world.game)
    if isinstance(look_up(m, "class", kind, "__setattr__"), types.FunctionType):
        raise Refusal(
            "the game defines __setattr__, or is a frozen dataclass; use plain attributes"
        )
    found = look_up(m, "class", kind, name)
    if isinstance(found, property):
        return Call(wrap(look_up(m, "attribute", found, "fset")), (GAME, value))
    if name not in world.facts.changing:
        world.must_change(name)
    sequences.assign(m, world.field(name), 0, value)
    return None
