"""Attributes, found as Python finds them: a descriptor, then the value's own, then its class's."""

from __future__ import annotations

import enum
import inspect
import types
from typing import Any

from outplay.compiler.descriptions import FieldGetter
from outplay.compiler.front.kinds.functions import Method, Outer, Replacement
from outplay.compiler.front.kinds.literals import Text
from outplay.compiler.front.kinds.numbers import Number
from outplay.compiler.front.kinds.objects import Class, Game, Instance, Known, Module
from outplay.compiler.front.library import native, stand_in
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.values import Answer, Box, Call, Part, Ref, Value, kind
from outplay.compiler.ir import Refusal
from outplay.compiler.lookups import How, in_classes
from outplay.model.codecs.base import is_built_in
from outplay.model.states import MISSING

# These descriptors give something that is in the value itself, which its kind may know.
_OWN = (types.MemberDescriptorType, types.GetSetDescriptorType, enum.property)
_PLAIN_LOOKUPS = {base.__getattribute__ for base in (object, types.SimpleNamespace)}


@kind
class Super(Value):
    owner: type  # the class whose bases are searched
    start: int  # in its order of resolution
    receiver: Part[Value]
    types = frozenset({super})


def member(m: Machine, holder: Value, name: str) -> Any:
    """What the value's class holds under a name. It must not depend on which class that is."""
    first, *others = (m.context.member(kind, name) for kind in holder.types)
    if any(found is not first and (stand_in(found) or 0) != stand_in(first) for found in others):
        raise Refusal(f"{name} depends on whether this is {holder}; keep to one type")
    return first


def get(m: Machine, holder: Value, name: str) -> Answer:
    holder = holder.settled(m)
    if isinstance(holder, Super):
        return _inherited(m, holder, name)
    if isinstance(holder, Class):
        return _of_class(m, holder, name)
    if isinstance(holder, Module):
        return holder.attribute(m, name) or m.fail()
    if not holder.has_true_type or not _is_looked_up_plainly(m, holder):
        raise Refusal(f".{name} of {holder} is not compiled")
    if name == "__class__":
        return type_of(m, holder)
    found = member(m, holder, name)
    if isinstance(found, _OWN):
        if getattr(type(found), "__module__", "") == "enum" and found is not vars(enum.Enum).get(
            name
        ):
            raise Refusal(f".{name} of {holder} is not compiled")
        return holder.attribute(m, name) or _refuse(holder, name)
    if not inspect.isdatadescriptor(found) and (own := holder.attribute(m, name)):
        return own
    if found is not MISSING:
        return bound(m, found, holder, name)
    if (fallback := member(m, holder, "__getattr__")) is not MISSING:
        return Call(bound(m, fallback, holder, "__getattr__"), (Text(name),))  # type: ignore[arg-type]
    m.fail()


def _refuse(holder: Value, name: str) -> Value:
    raise Refusal(f".{name} of {holder} is not compiled")


def _is_looked_up_plainly(m: Machine, holder: Value) -> bool:
    if isinstance(holder, Known):
        return (
            type(holder) in (Instance, Game)
            and member(m, holder, "__getattribute__") in _PLAIN_LOOKUPS
        )
    return all(m.context.inherits(kind, "__getattribute__") for kind in holder.types)


def bound(m: Machine, found: Any, instance: Value, name: str) -> Answer:
    """A class's member, as an instance sees it."""
    kind = type(found)
    if kind is types.FunctionType:
        return Method(m.wrap(found), instance)
    if kind is property:
        return Call(m.wrap(m.context.lookups.take(How.ATTRIBUTE, found, "fget")), (instance,))
    if kind is FieldGetter:
        return instance.item(m, Number(found.__reduce__()[1][0]))
    if kind is types.MethodDescriptorType:
        if (replacement := stand_in(found)) is None:
            advice = "loop over its elements" if str(instance) == "an array" else "use a loop"
            raise Refusal(f".{name} of {instance} is not compiled; {advice}")
        return Method(Replacement(replacement, name), instance)
    return _unbound(m, found, type_of(m, instance) if kind is classmethod else instance, name)


def _unbound(m: Machine, found: Any, owner: Value, name: str) -> Value:
    """A class's member, as the class sees it."""
    kind = type(found)
    if kind in (staticmethod, classmethod):
        function = m.wrap(m.context.lookups.take(How.ATTRIBUTE, found, "__func__"))
        return Method(function, owner) if kind is classmethod else function
    value = m.wrap(found)
    plain = kind in (types.FunctionType, property) or stand_in(found)
    if not plain and m.context.member(kind, "__get__") is not MISSING:
        raise Refusal(f"{name} is a {kind.__name__}; use a plain method or property")
    return value


def _of_class(m: Machine, holder: Class, name: str) -> Value:
    owner = holder.constant
    if isinstance(owner, enum.EnumType) and name in owner.__members__:
        return m.wrap(m.context.lookups.take(How.ATTRIBUTE, owner, name))
    found = m.context.member(owner, name)
    of_its_class = m.context.member(type(owner), name)
    if found is MISSING or inspect.isdatadescriptor(of_its_class):
        return _refuse(holder, name)
    if not m.context.inherits(type(owner), "__getattribute__"):
        return _refuse(holder, name)
    return _unbound(m, found, holder, name)


def _inherited(m: Machine, holder: Super, name: str) -> Answer:
    if is_built_in(holder.owner):
        found = in_classes(holder.owner.__mro__[holder.start :], name)
    else:
        found = m.context.lookups.take(How.SUPER, holder.owner, f"{name} {holder.start}")
    if found is MISSING:
        m.fail()
    if isinstance(holder.receiver, Class):
        return _unbound(m, found, holder.receiver, name)
    return bound(m, found, holder.receiver, name)


def put(m: Machine, holder: Value, name: str, value: Value) -> Call | None:
    holder = holder.settled(m)
    if isinstance(holder, Game):
        if not m.context.inherits(type(holder.constant), "__setattr__"):
            raise Refusal(
                "the game defines __setattr__, or is a frozen dataclass; use plain attributes"
            )
        found = member(m, holder, name)
        if type(found) is property:
            return Call(
                m.wrap(m.context.lookups.take(How.ATTRIBUTE, found, "fset")), (holder, value)
            )
        if inspect.isdatadescriptor(found) and type(found) is not types.MemberDescriptorType:
            raise Refusal(f"{name} is a {type(found).__name__}; use a plain attribute or property")
    holder.set_attribute(m, name, value)
    return None


@native(type)
def type_of(m: Machine, value: Value, /) -> Class:
    if len(value.types) > 1 or not value.has_true_type:
        raise Refusal(f"the type of {value} is not known when the game is compiled")
    found = m.wrap(*value.types)
    assert isinstance(found, Class)
    return found


@native(super)
def _super(m: Machine, after: Value | None = None, receiver: Value | None = None, /) -> Value:
    if after is None:
        after, receiver = _implicit_arguments(m)
    if not isinstance(after, Class) or receiver is None:
        raise Refusal("this use of super() is not compiled")
    owner = (receiver if isinstance(receiver, Class) else type_of(m, receiver)).constant
    m.require(after.constant in owner.__mro__)
    return Super(owner, owner.__mro__.index(after.constant) + 1, receiver)


def _implicit_arguments(m: Machine) -> tuple[Value, Value]:
    frame = m.frames[-1]
    m.require("__class__" in frame.routine.names and frame.routine.code.co_argcount > 0)
    cell, first = frame.variables[frame.routine.names.index("__class__")], frame.variables[0]
    assert isinstance(cell, Outer)
    held = m.heap[first.address] if type(first) is Ref else None
    after = m.wrap(m.context.lookups.take(How.CELL, cell.function, str(cell.place)))
    return after, (held.held if isinstance(held, Box) else first).settled(m)
