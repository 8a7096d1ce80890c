"""The codecs of Enums, of what all copies of a game share, and of plain objects."""

from __future__ import annotations

import copy
import enum
import functools
import numbers
import random
import types
from collections.abc import Callable, Iterable
from typing import Any

from outplay.game.codecs import closures
from outplay.game.codecs.base import (
    ATOMS,
    CODECS,
    MET,
    READERS,
    REFERENCES,
    Codec,
    Memo,
    attributes,
    copied,
    exact,
    is_built_in,
    is_fixed,
    loose,
    name_of,
    read,
    registered,
    slot_names,
    variables,
)

# A class with one of these of its own says for itself how it is copied.
_OF_COPYING = [
    "reduce_ex",
    "reduce",
    "getstate",
    "setstate",
    "deepcopy",
    "getnewargs",
    "getnewargs_ex",
    "new",
]


@registered
class Number(Codec):
    """Such as a fraction."""

    has_identity = False

    @staticmethod
    def suits(kind: type) -> bool:
        return issubclass(kind, numbers.Number) and kind not in ATOMS


@registered
class Object(Codec):
    """It is no more than its class and its attributes."""

    name = "object"

    def __init__(self, kind: type) -> None:
        super().__init__(kind)
        self._has_slots = bool(slot_names(kind)) or not kind.__dictoffset__
        if getattr(getattr(kind, "__dataclass_params__", None), "frozen", False):
            self.has_identity = False  # type: ignore[misc]

    @staticmethod
    def suits(kind: type) -> bool:
        bases = [base for base in kind.__mro__ if base not in (object, types.SimpleNamespace)]
        return (
            not any(
                is_built_in(base) or any(f"__{name}__" in vars(base) for name in _OF_COPYING)
                for base in bases
            )
            and kind is not types.SimpleNamespace
        )

    def copy(self, value: Any, memo: Memo) -> Any:
        twin: Any = object.__new__(self.kind)
        memo[id(value)] = twin
        memo.setdefault(MET, {})[id(self.kind)] = self.kind
        if self._has_slots:
            for name, part in attributes(value).items():
                object.__setattr__(twin, name, copied(part, memo))
            return twin
        own = twin.__dict__
        own |= value.__dict__
        for name, part in own.items():
            if (kind := type(part)) not in ATOMS:  # as `copied` does, without the call
                own[name] = memo[id(part)] if id(part) in memo else CODECS[kind].copy(part, memo)
        return twin

    def exact(self, value: Any, seen: Memo) -> Any:
        picture = attributes(value) if self._has_slots else value.__dict__.copy()
        for name, part in picture.items():
            if type(part) not in ATOMS:
                picture[name] = exact(part, seen)
        return self.label, picture

    def parts(self, value: Any) -> Iterable[Any]:
        own = attributes(value)
        return *own, *own.values()


# The codec that takes any class for no more than its attributes, as a game is taken.
as_object: Callable[[type], Object] = functools.lru_cache(maxsize=256)(Object)


def _read_object(content: dict[str, Any], like: Any) -> Any:
    made = copy.copy(like)
    for name, old in attributes(like).items():
        object.__setattr__(made, name, read(content[name], old))
    return made


READERS["object"] = _read_object


@registered
class Shared(Codec):
    name = "shared"
    has_identity = False
    KINDS = (type, types.BuiltinFunctionType, types.ModuleType, random.SystemRandom)

    @staticmethod
    def suits(kind: type) -> bool:
        return issubclass(kind, Shared.KINDS)

    def copy(self, value: Any, memo: Memo) -> Any:
        return value

    def parts(self, value: Any) -> Iterable[Any]:
        return [repr(value)]

    def loose(self, value: Any, parents: tuple[int, ...]) -> Any:
        return value


@registered
class Bystander(Shared):
    """A lock, a logger or an open file. It cannot be copied, and is no part of a position."""

    name = "bystander"
    NAMES = frozenset(
        {"_thread.lock", "_thread.RLock", "threading.Condition", "threading.Event"}
        | {"threading.Thread", "logging.Logger", "_io.TextIOWrapper", "_io.BufferedWriter"}
    )

    @staticmethod
    def suits(kind: type) -> bool:
        return any(name_of(base) in Bystander.NAMES for base in kind.__mro__)

    def parts(self, value: Any) -> Iterable[Any]:
        return ()

    def loose(self, value: Any, parents: tuple[int, ...]) -> Any:
        return self.label


@registered
class Reference(Shared):
    """A callable or a weak reference. One that leads into the state is made anew for each copy."""

    name = "other"

    @staticmethod
    def suits(kind: type) -> bool:
        return kind in REFERENCES

    def copy(self, value: Any, memo: Memo) -> Any:
        return closures.copy_of(value, memo)

    def parts(self, value: Any) -> Iterable[Any]:
        held = closures.captured(value)
        if not held or isinstance(held[0], random.Random):
            return [repr(value)]
        return value.__name__ if isinstance(value, types.BuiltinMethodType) else "", *held

    def loose(self, value: Any, parents: tuple[int, ...]) -> Any:
        return loose([*self.parts(value)], parents) if closures.captured(value) else value


@registered
class BuiltIn(Reference):
    name = "shared"

    @staticmethod
    def suits(kind: type) -> bool:
        return kind is types.BuiltinFunctionType


@registered
class Function(BuiltIn):
    has_identity = True  # its closure may lead back to it

    @staticmethod
    def suits(kind: type) -> bool:
        return kind is types.FunctionType

    def parts(self, value: Any) -> Iterable[Any]:
        name = id(value.__code__) if "<" in value.__qualname__ else name_of(value)
        return name, *variables(value)

    def loose(self, value: Any, parents: tuple[int, ...]) -> Any:
        if not closures.may_be_bound(value):
            return value
        is_own = closures.is_bound(value, parents[:-1])
        held = [one for one in variables(value) if is_own or is_fixed(one)]
        return value.__qualname__, value.__code__.co_firstlineno, loose(held, parents)


@registered
class Member(Shared):
    name = "member"

    @staticmethod
    def suits(kind: type) -> bool:
        return issubclass(kind, enum.Enum)

    def parts(self, value: Any) -> Iterable[Any]:
        return [value._name_ or value._value_]

    def written(self, value: Any) -> Any:
        return ["member", value.name]


READERS["member"] = lambda name, like: type(like)[name]
SHARED = (*Shared.KINDS, enum.Enum, types.FunctionType)
