"""Objects with attributes. Dicts, sets and deques are such objects too, with lists for attributes.

One is a constant, or is followed field by field, or is in memory.
"""

from __future__ import annotations

import abc
import enum
import sys
from collections.abc import Hashable
from inspect import ismethod
from types import BuiltinFunctionType, FunctionType
from typing import Any

from outplay.compiler import contents
from outplay.compiler.descriptions import is_data
from outplay.compiler.forms import Types
from outplay.compiler.front import memory
from outplay.compiler.front.facts import Unplanned
from outplay.compiler.front.kinds.floats import Float
from outplay.compiler.front.kinds.lists import new_list
from outplay.compiler.front.kinds.literals import Opaque, opaque
from outplay.compiler.front.kinds.numbers import Number, boolean, member_of
from outplay.compiler.front.kinds.sequences import Tuple, Vector, is_shortcut, pool_for, same_object
from outplay.compiler.front.library import stand_in
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.pools import Fact
from outplay.compiler.front.prelude import by_name, bystanders, special
from outplay.compiler.front.shapes import Either, Stored
from outplay.compiler.front.templates import parts_of
from outplay.compiler.front.values import (
    NULL,
    Answer,
    Call,
    Composite,
    Moved,
    Operator,
    Parts,
    Ref,
    Value,
    kind,
)
from outplay.compiler.ir import Int, Op, Refusal
from outplay.compiler.lookups import How, in_classes, objects_in
from outplay.game.codecs.base import is_built_in
from outplay.game.states import MISSING, attributes


class AnyObject(Value):
    """It has only the behaviour that its class gives it in Python, or in the prelude."""

    family = "object"

    def truth(self, m: Machine) -> Int:
        names = ("__bool__", "__len__")
        if any(m.context.member(t, name) is not MISSING for name in names for t in self.types):
            return super().truth(m)
        return 1

    def is_identical(self, m: Machine, other: Value) -> Int:
        sides = [side.settled(m) if isinstance(side, Ref) else side for side in (self, other)]
        if not any(isinstance(side, Inline) for side in sides):
            return 0 if isinstance(other, Game) else same_object(m, self, other)
        # Where `is` only saves a dataclass from comparing its fields, they are compared.
        is_saving = is_shortcut(m) or m.frames[-1].owner is special.same
        parts = (part for side in sides for part in parts_of(side))
        equals_itself = not any(isinstance(part, Float | Stored | Opaque) for part in parts)
        is_sure = self.sole_type is frozenset or contents.has_generated_equality(self.sole_type)
        if not (is_saving and equals_itself and is_sure):
            raise Unplanned(self.sole_type)
        return 0

    def operate(self, m: Machine, operator: Operator, right: Value) -> Answer | None:
        if operator.op in (Op.EQ, Op.NE) and right.family == "object":
            for side in (self, right):
                if _has_untried_equality(side):
                    raise Refusal(f"`{operator.symbol}` of {side} is not compiled")
            # A dataclass's `__eq__` has an answer for any other of its class, so none gets here.
            is_asked = self.types == right.types and not contents.has_generated_equality(
                self.sole_type
            )
            same = self.is_identical(m, right) if is_asked else 0
            return boolean(m.emit(Op.EQ, same, int(operator.op is Op.EQ)))
        return None


def _has_untried_equality(value: Value) -> bool:
    """Whether it has an `__eq__` that `protocol` has not tried, so that identity is not enough."""
    method = in_classes(value.sole_type.__mro__, "__eq__")
    if method is object.__eq__ or value.types == {BuiltinFunctionType}:
        return False
    return isinstance(value, Class) or not (type(method) is FunctionType or stand_in(method))


def present(m: Machine, value: Value) -> Value | None:
    """The value of a variable or a field, unless that is unset."""
    if type(value) is Either and NULL in value.options:
        value = value.settled(m)
    return None if value is NULL else value


def _of_copy(m: Machine, holder: Value, name: str) -> Answer | None:
    """A copy of the game holds only the attributes that are not constants."""
    is_copy = holder.types == {type(m.context.game)} and name not in m.context.root.fields
    return Game(m.context.game).attribute(m, name) if is_copy else None


@kind
class Fields(Value):
    site: Hashable  # the place that made it
    names: tuple[str, ...]
    values: Parts[Value]

    def key(self) -> object:
        return Fields, self.names

    def as_dict(self) -> dict[str, Value]:
        return dict(zip(self.names, self.values, strict=True))


@kind
class Object(Ref, AnyObject):
    types: Types

    def attribute(self, m: Machine, name: str) -> Answer | None:
        held: Any = m.heap[self.address]
        if type(held) is Moved:
            return held.to.attribute(m, name)
        return present(m, held.as_dict().get(name, NULL)) or _of_copy(m, self, name)

    def set_attribute(self, m: Machine, name: str, value: Value) -> None:
        held: Any = m.heap[self.address]
        if type(held) is Moved:
            return held.to.set_attribute(m, name, value)
        fields = dict(sorted((held.as_dict() | {name: value}).items()))
        m.put(self.address, Fields(held.site, (*fields,), (*fields.values(),)))

    def spilt(self, m: Machine, like: Value | None) -> Value:
        held: Any = m.heap[self.address]
        if self.sole_type in m.context.layouts.inline:
            if "_keys" in held.names:
                raise Unplanned(self.sole_type)
            made = m.spill(Inline(held.names, held.values, self.types), like)
            m.put(self.address, Moved(made))
            return made
        pool = pool_for(m, held.site, self.types, like)
        for name in held.names:  # before any code relies on which it has
            memory.refreshed(m, pool, name)
        record = Record(pool.find(), Number(memory.new_record(m, pool)))
        m.put(self.address, Moved(record))
        memory.fill_record(m, record, held.as_dict())
        return record


@kind
class Inline(Composite, AnyObject):
    """An object that is known by its fields alone, as a short tuple is."""

    names: tuple[str, ...]
    values: Parts[Value]
    types: Types

    def as_dict(self) -> dict[str, Value]:
        return dict(zip(self.names, self.values, strict=True))

    def attribute(self, m: Machine, name: str) -> Answer | None:
        return present(m, self.as_dict().get(name, NULL))

    def set_attribute(self, m: Machine, name: str, value: Value) -> None:
        raise Unplanned(self.sole_type)


def new_object(m: Machine, made: type, part: object = None, /, **fields: Value) -> Object:
    fields = dict(sorted(fields.items()))
    held = Fields((m.place(), part), (*fields,), (*fields.values(),))
    return Object(m.allocate(held), frozenset({made}))


@kind
class Record(Stored, AnyObject):
    """An object in memory."""

    def attribute(self, m: Machine, name: str) -> Answer | None:
        pool = self.pool.find()
        is_method = name not in pool.fields and hasattr(pool.kind, name)
        if is_method and not any(name in m.context.fields_of(one) for one in pool.residents):
            memory.used(m, pool).unhidden.add(name)
            return _of_copy(m, self, name)
        return present(m, memory.read(m, self, name)) or _of_copy(m, self, name)

    def set_attribute(self, m: Machine, name: str, value: Value) -> None:
        memory.write(m, self, name, 0, value)


@kind
class Known(AnyObject):
    """An object that exists now, and that the rules do not change."""

    constant: Any

    def __post_init__(self) -> None:
        self.types = frozenset({type(self.constant)})

    def key(self) -> object:
        return type(self), id(self.constant)

    def is_identical(self, m: Machine, other: Value) -> Int:
        return int(isinstance(other, Known) and self.constant is other.constant)

    def call(self, m: Machine, args: list[Value], named: dict[str, Value]) -> Answer:
        """A function that is not written in Python compiles only if it has a stand-in."""
        if stand_in(self.constant):
            return Call(self.constant, (*args,), named)
        name, module = (getattr(self.constant, n, None) for n in ("__name__", "__module__"))
        if name in by_name.METHODS and args and hasattr(self.constant, "__objclass__"):
            kinds = args[0].settled(m).types
            is_own = all(m.context.member(kind, name) is self.constant for kind in kinds)
            if is_own and kinds and args[0].settled(m).has_true_type:
                return Call(by_name.METHODS[name], (*args,), named)
        bound_to = type(getattr(self.constant, "__self__", None))
        if bound_to.__name__.endswith(("Random", "RandomState")):
            raise Refusal(f"{name}() draws a random number, which is not compiled")
        has_module = isinstance(module, str) and module != "builtins"
        prefix = f"{str(module).lstrip('_')}." if has_module else ""
        raise Refusal(f"a call to {prefix}{name or self} is not compiled; write it in plain Python")


@kind
class Instance(Known):
    """A constant that could be put into memory."""

    def attribute(self, m: Machine, name: str) -> Answer | None:
        if is_data(self.constant):
            return (
                m.spill(self).attribute(m, name)
                if name in m.context.fields_of(self.constant)
                else None
            )
        if not m.context.lookups.knows(self.constant):
            raise Refusal(f".{name} of {self} is not compiled")
        found = m.context.lookups.take(How.FIELD, self.constant, name)
        return None if found is MISSING else m.wrap(found)

    def set_attribute(self, m: Machine, name: str, value: Value) -> None:
        is_shared = not is_data(self.constant) and not m.context.origin_of(self.constant)
        if not (is_shared and m.ignores((How.FIELD, name), (id(self.constant), name))):
            m.spill(self).set_attribute(m, name, value)

    def is_identical(self, m: Machine, other: Value) -> Int:
        if isinstance(other, Known) and not is_data(self.constant):
            return super().is_identical(m, other)
        return AnyObject.is_identical(self, m, other)


@kind
class Game(Known):
    """It stands for whichever copy of the game is being asked."""

    def __str__(self) -> str:
        return "the game"

    def _record(self, m: Machine) -> Record:
        return Record(m.context.root, Number(0))

    def attribute(self, m: Machine, name: str) -> Answer | None:
        context, own = m.context, attributes(self.constant)
        if name in own and name not in context.root.fields:
            held = (one.__self__ if ismethod(one) else one for one in objects_in(own[name]))
            holds_objects = any(contents.is_record(type(one)) for one in held)
            if holds_objects or context.is_loose(name):
                context.manage(name)
        if name in context.root.fields:
            return present(m, memory.read(m, self._record(m), name))
        context.use(context.attributes.setdefault(name, Fact()))
        found = context.lookups.take(How.OWN, type(self.constant), name)
        if found is MISSING:
            return None
        context.note_origin(found, name)
        return m.wrap(found)

    def set_attribute(self, m: Machine, name: str, value: Value) -> None:
        m.context.manage(name)
        memory.write(m, self._record(m), name, 0, value)


@kind
class Module(Known):
    def attribute(self, m: Machine, name: str) -> Answer | None:
        if not m.context.lookups.knows(self.constant):  # the prelude has imported it
            return m.wrap(getattr(self.constant, name))
        if self.constant is sys and name in ("stdout", "stderr"):  # whatever stands there now
            return opaque(bystanders.STDOUT)
        found = m.context.lookups.take(How.ATTRIBUTE, self.constant, name)
        return None if found is MISSING else m.wrap(found)

    def set_attribute(self, m: Machine, name: str, value: Value) -> None:
        if not m.ignores((How.GLOBAL, name)):
            raise Refusal(f"this changes the global {name}; keep all the state on the game")


@kind
class Class(Known):
    def __str__(self) -> str:
        return f"the class {self.constant.__name__}"

    def set_attribute(self, m: Machine, name: str, value: Value) -> None:
        owner = self.constant
        if not (m.context.inherits(type(owner), "__setattr__") and m.ignores((How.CLASS, name))):
            reason = f"this changes {owner.__name__}.{name}, which all games share"
            raise Refusal(f"{reason}; keep it on self")

    def members(self, m: Machine) -> Tuple:
        if not isinstance(self.constant, enum.EnumType):
            m.throw(TypeError)
        members: list[object] = [*self.constant]
        return Tuple((*map(m.wrap, members),))

    def iterate(self, m: Machine) -> Answer:
        return self.members(m).iterate(m)

    def contains(self, m: Machine, wanted: Value) -> Answer:
        if issubclass(self.constant, enum.Flag) or type(self.constant) is not enum.EnumType:
            raise self.refusal("is searched")
        return Call(special.is_member, (self, wanted))

    def by_name(self, m: Machine) -> Tuple:
        members: dict[str, object] = {**self.constant.__members__}
        return Tuple((*(Tuple((m.wrap(n), m.wrap(x))) for n, x in members.items()),))

    def length(self, m: Machine) -> Answer:
        return self.members(m).length(m)

    def item(self, m: Machine, index: Value) -> Answer:
        if not isinstance(self.constant, enum.EnumType):
            getter = getattr(m.context.member(self.constant, "__class_getitem__"), "__func__", list)
            is_alias = getter.__module__ in ("builtins", "types", "typing")
            if not is_alias or hasattr(type(self.constant), "__getitem__"):
                raise self.refusal("is indexed")
            return self  # such as `list[int]`, which is called as `list` is
        return Call(special.member_named, (self.by_name(m), index))

    def call(self, m: Machine, args: list[Value], named: dict[str, Value]) -> Answer:
        made, context = self.constant, m.context
        if stand_in(made):
            return super().call(m, args, named)
        if isinstance(made, enum.EnumType) and len(args) == 1 and not named:
            if issubclass(made, int):
                return member_of(m, made, args[0].settled(m))
            is_plain = context.member(made, "_missing_") is vars(enum.Enum)["_missing_"]
            return Call(special.member_worth, (m.wrap(is_plain), self.members(m), args[0]))
        if type(made) not in (type, abc.ABCMeta) and not context.inherits(type(made), "__call__"):
            raise Refusal(
                f"{made.__name__} has a metaclass that makes its objects, which is not compiled"
            )
        m.expect(not getattr(made, "__abstractmethods__", None), TypeError)
        if not named and len(args) == _fields_in(m, made):
            context.admit(made)
            m.work += 60  # as for the `shortcuts`
            return Tuple((*args,), frozenset({made}))
        if not context.inherits(made, "__new__") or issubclass(made, tuple):
            return Call(special.construct, (self, *args), named)
        fresh = blank_object(m, made)
        if issubclass(made, BaseException):
            fresh.set_attribute(m, "args", Tuple((*args,)))
        start = context.member(made, "__init__")
        if start is object.__init__ or (
            issubclass(made, BaseException) and context.inherits(made, "__init__")
        ):
            m.expect(start is not object.__init__ or not (args or named), TypeError)
            return fresh
        return Call(m.wrap(start), (fresh, *args), named, instead=fresh)


def _fields_in(m: Machine, made: type) -> int:
    """Of a named tuple that is made in the usual way. Otherwise -1."""
    if not issubclass(made, tuple) or not m.context.inherits(made, "__init__"):
        return -1
    new = getattr(m.context.member(made, "__new__"), "__func__", None)
    is_usual = new and new.__globals__.get("__name__", "").startswith("namedtuple_")
    return new.__code__.co_argcount - 1 if new and is_usual else -1


def blank_object(m: Machine, made: type) -> Value:
    base = contents.built_in_base(made)
    if not is_built_in(made) and m.context.member(made, "__del__") is not MISSING:
        raise Refusal(f"{made.__name__} has a __del__, which is not compiled")
    m.context.admit(made)
    if base is list:
        return new_list(m, [], frozenset({made}))
    if not contents.is_record(made) and not issubclass(made, BaseException):
        raise Refusal(f"making a {made.__name__} is not compiled")
    if base.__name__ == "deque":
        return new_object(m, made, _items=new_list(m, [], part="_items"))
    if not issubclass(made, (dict, *contents.SETS)):
        return new_object(m, made)
    if name := m.context.layouts.sites.get(m.creation_site(made)):
        domain = m.context.layouts.domains[name]
        fields: dict[str, Value] = {name: Tuple((Number(0),) * domain.words)}
        if issubclass(made, dict):
            pool = m.context.pool_at(m.place(), list)
            fields["_values"] = Vector(pool, Number(memory.new_slots(m, pool, domain.count)))
        return new_object(m, made, **fields)
    names = ["_keys", "_hashes", "_values"][: 2 + issubclass(made, dict)]
    return new_container(m, made, {name: [] for name in names})


def new_container(m: Machine, made: type, columns: dict[str, list[Value]]) -> Object:
    """A dict or a set that is not dense."""
    lists = {name: new_list(m, held, part=name) for name, held in columns.items()}
    keys: Any = m.heap[lists["_keys"].address]
    m.context.survey.made.add((m.creation_site(made), keys.site))
    return new_object(m, made, **lists)
