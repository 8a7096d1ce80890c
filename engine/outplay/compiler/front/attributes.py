"""Attributes, found as Python finds them: a descriptor, then the value's own, then its class's."""

from __future__ import annotations

import enum
import functools
import inspect
import types
from typing import Any

from outplay.compiler.contents import CONTAINERS
from outplay.compiler.descriptions import CACHED, FieldGetter
from outplay.compiler.front.kinds import bystanders
from outplay.compiler.front.kinds.functions import Closure, Function, Method, Outer, Replacement
from outplay.compiler.front.kinds.literals import Opaque
from outplay.compiler.front.kinds.numbers import Number
from outplay.compiler.front.kinds.objects import AnyObject, Class, Game, Instance, Known, Module
from outplay.compiler.front.library import native, stand_in
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.prelude import by_name, primitives, special
from outplay.compiler.front.values import Answer, Call, Part, Value, kind
from outplay.compiler.ir import Refusal
from outplay.compiler.lookups import How, in_classes
from outplay.game.codecs.base import is_built_in
from outplay.game.states import MISSING

# These descriptors give something that is in the value itself, which its kind may know.
_OWN = (types.MemberDescriptorType, types.GetSetDescriptorType, enum.property)
_IN_C = (types.MethodDescriptorType, types.WrapperDescriptorType)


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
        m.context.need_exact_types()
        raise Refusal(f"{name} depends on whether this is {holder}; keep to one type")
    return first


def get(m: Machine, holder: Value, name: str, default: Value | None = None) -> Answer:
    holder = holder.settled(m)
    if isinstance(holder, Super):
        return _inherited(m, holder, name)
    if isinstance(holder, Class):
        return _of_class(m, holder, name, default)
    if isinstance(holder, Module):
        return holder.attribute(m, name) or default or m.throw(AttributeError)
    if isinstance(holder, Opaque):
        return bystanders.method_of(holder, name) or _refuse(holder, name)
    if holder.family == "iterator" and name in ("__iter__", "__next__"):
        return Method(Function(by_name.METHODS[name]), holder)
    if name == "__call__" and isinstance(holder, Function | Closure | Method):
        return holder
    if not holder.has_true_type or not _is_looked_up_plainly(m, holder):
        raise Refusal(f".{name} of {holder} is not compiled")
    if name == "__class__":
        return type_of(m, holder)
    if name == "__dict__" and isinstance(holder, AnyObject):
        return Call(special.namespace_of, (holder,))
    _refuse_if_reserved(m, holder, name)
    found = member(m, holder, name)
    if isinstance(found, _OWN):
        if isinstance(found, enum.property) and found is not vars(enum.Enum).get(name):
            raise Refusal(f".{name} of {holder} is not compiled")
        is_slot = isinstance(holder, AnyObject) and not is_built_in(found.__objclass__)  # type: ignore[union-attr]
        if own := holder.attribute(m, name):
            return own
        if not is_slot:
            return _refuse(holder, name)
        return default or m.throw(AttributeError)
    if not inspect.isdatadescriptor(found) and (own := holder.attribute(m, name)):
        return own
    if type(found) is property and m.is_catching():
        has_fallback = default or member(m, holder, "__getattr__") is not MISSING
        if has_fallback:  # which Python would use, if the property raised AttributeError
            raise Refusal(f"the property {name} has a default, which is not compiled inside `try`")
    if found is not MISSING:
        return bound(m, found, holder, name)
    if (fallback := member(m, holder, "__getattr__")) is not MISSING:
        m.require(default is None)
        return Call(bound(m, fallback, holder, "__getattr__"), (m.wrap(name),))  # type: ignore[arg-type]
    return default or m.throw(AttributeError)


def _refuse(holder: Value, name: str) -> Value:
    raise Refusal(f".{name} of {holder} is not compiled")


def _refuse_if_reserved(m: Machine, holder: Value, name: str) -> None:
    """The prelude keeps a container's contents under these names."""
    is_reserved = (
        name in ("_keys", "_hashes", "_values", "_items", "_table", "_listed")
        and m.frames[-1].is_users
    )
    if is_reserved and isinstance(holder, AnyObject) and issubclass(holder.sole_type, CONTAINERS):
        raise Refusal(f".{name} of {holder} is not compiled; give it another name")


def _is_looked_up_plainly(m: Machine, holder: Value) -> bool:
    if isinstance(holder, Known) and type(holder) not in (Instance, Game):
        return False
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
    if kind is functools.cached_property:
        function = m.wrap(m.context.lookups.take(How.ATTRIBUTE, found, "func"))
        return Call(special.cached_property, (function, instance, m.wrap(name)))
    if kind is CACHED:
        return Method(m.wrap(found), instance)
    if kind in _IN_C:
        if replacement := stand_in(found):
            return Method(Replacement(replacement, found), instance)
        if name not in by_name.METHODS:
            raise Refusal(f".{name} of {instance} is not compiled; write it in plain Python")
        return Method(Known(found), instance)
    return _unbound(m, found, type_of(m, instance) if kind is classmethod else instance, name)


def _unbound(m: Machine, found: Any, owner: Value, name: str) -> Value:
    """A class's member, as the class sees it."""
    kind = type(found)
    if kind is types.ClassMethodDescriptorType and (replacement := stand_in(found)):
        return Method(Replacement(replacement, found), owner)
    if kind in (staticmethod, classmethod):
        lookups = m.context.lookups
        function = m.wrap(
            lookups.take(How.ATTRIBUTE, found, "__func__")
            if lookups.knows(found)
            else found.__func__
        )
        return Method(function, owner) if kind is classmethod else function
    value = m.wrap(found)
    plain = kind in (types.FunctionType, property, CACHED, *_IN_C) or stand_in(found)
    if not plain and m.context.member(kind, "__get__") is not MISSING:
        raise Refusal(f"{name} is a {kind.__name__}; use a plain method or property")
    return value


def _of_class(m: Machine, holder: Class, name: str, default: Value | None) -> Answer:
    owner = holder.constant
    if name == "__members__" and isinstance(owner, enum.EnumType):
        return Call(dict, (holder.by_name(m),))
    if name == "__name__":
        return m.wrap(owner.__name__)
    if isinstance(owner, enum.EnumType) and name in owner.__members__:
        return m.wrap(m.context.lookups.take(How.ATTRIBUTE, owner, name))
    found = m.context.member(owner, name)
    of_its_class = m.context.member(type(owner), name)
    if found is of_its_class is MISSING and m.context.inherits(type(owner), "__getattr__"):
        return default or m.throw(AttributeError)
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
    m.expect(found is not MISSING, AttributeError)
    if isinstance(holder.receiver, Class):
        return _unbound(m, found, holder.receiver, name)
    return bound(m, found, holder.receiver, name)


def put(m: Machine, holder: Value, name: str, value: Value) -> Call | None:
    holder = holder.settled(m)
    if isinstance(holder, AnyObject) and not m.context.inherits(holder.sole_type, "__setattr__"):
        return Call(m.wrap(member(m, holder, "__setattr__")), (holder, m.wrap(name), value))
    return _put_plainly(m, holder, name, value)


def _put_plainly(m: Machine, holder: Value, name: str, value: Value) -> Call | None:
    if isinstance(holder, AnyObject) and not isinstance(holder, Class | Module):
        _refuse_if_reserved(m, holder, name)
        found, (owner,) = member(m, holder, name), holder.types
        if name == "__dict__":
            return Call(special.replace_attributes, (holder, value))
        if type(found) is property:
            setter = m.context.lookups.take(How.ATTRIBUTE, found, "fset")
            return Call(m.wrap(setter), (holder, value))
        if inspect.isdatadescriptor(found) and not isinstance(found, _OWN[:2]):
            raise Refusal(f"{name} is a {type(found).__name__}; use a plain attribute or property")
        is_open = owner.__dictoffset__ or isinstance(found, _OWN) or not m.frames[-1].is_users
        m.expect(bool(is_open), AttributeError)
    holder.set_attribute(m, name, value)
    return None


def _name(m: Machine, name: Value) -> str:
    if type(known := name.settled(m).known(m)) is not str:
        raise Refusal("the name of this attribute must be known when the game is compiled")
    return known


def _done(m: Machine, call: Call | None) -> Answer:
    return call._replace(instead=m.wrap(None)) if call else m.wrap(None)


@native(getattr, settles=False)
def _getattr(m: Machine, holder: Value, name: Value, default: Value | None = None, /) -> Answer:
    return get(m, holder, _name(m, name), default)


@native(setattr, settles=False)
def _setattr(m: Machine, holder: Value, name: Value, value: Value, /) -> Answer:
    return _done(m, put(m, holder, _name(m, name), value))


@native(object.__setattr__, primitives.set_plainly, settles=False)
def _object_setattr(m: Machine, holder: Value, name: Value, value: Value, /) -> Answer:
    return _done(m, _put_plainly(m, holder, _name(m, name), value))


@native(type)
def type_of(m: Machine, value: Value, /) -> Class:
    if len(value.types) > 1:
        m.context.need_exact_types()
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
    held: Any = first.attribute(m, "held") if first.types == {types.CellType} else first
    after = m.wrap(m.context.lookups.take(How.CELL, cell.function, str(cell.place)))
    return after, held.settled(m)
