"""The data and the code that rules read, written the same in every process and on every Python."""

from __future__ import annotations

import array
import dataclasses
import enum
import functools
import hashlib
import numbers
import re
import sys
import types
from collections import deque
from typing import Any

from outplay.model.codecs.arrays import is_array
from outplay.model.codecs.base import CACHED, MISSING, attributes, digest, held, is_fixed, variables
from outplay.model.surroundings import WRAPPED, Surroundings, is_ours

_WRAPPERS = property, staticmethod, classmethod, functools.cached_property, functools.partial
_STEADY = frozenset({"numpy", *sys.stdlib_module_names})  # their functions are known by name


class Description:
    """A digest of a value but for the functions in it, whose code is listed apart."""

    def __init__(self, value: Any, around: Surroundings, with_ours: bool = False) -> None:
        """Our own games change from one release to the next, and count only `with_ours`."""
        self._around, self._with_ours = around, with_ours
        self._parents: list[int] = []
        self.codes: list[types.CodeType] = []
        self.data = digest(self._of(value))

    def _of(self, value: Any) -> object:
        kind = type(value)
        if kind is int:
            return hex(value)
        if kind in (bool, float, str, bytes, range, type(None)):
            return ascii(value)
        if id(value) in self._parents:
            return "cycle"
        if self._around.writes.is_scratch(value):
            return "scratch"
        self._parents.append(id(value))
        try:
            return self._code(value) or self._data(value)
        finally:
            self._parents.pop()

    def _code(self, value: Any) -> object:
        if isinstance(value, type):
            return "the game" if value in self._around.kind.__mro__[:-1] else value.__name__
        if isinstance(value, types.ModuleType):
            return "module" if self._around.is_followed(value.__name__) else value.__name__
        if isinstance(value, types.FunctionType):
            return self._function(value)
        if isinstance(value, (*_WRAPPERS, types.MethodType, CACHED)):
            names = ["__func__"] if isinstance(value, staticmethod | classmethod) else WRAPPED
            return [type(value).__name__, *(self._of(getattr(value, n, None)) for n in names)]
        return None

    def _function(self, function: Any) -> object:
        package = str(function.__globals__.get("__name__")).partition(".")[0]
        if package in _STEADY and not self._around.is_followed(package):
            return function.__name__, self._of(getattr(function, "__wrapped__", None))
        if is_ours(function) and not self._with_ours:
            return "outplay"
        self.codes.append(function.__code__)
        if not self._around.is_followed(function.__globals__.get("__name__")):
            return "function"
        if any(
            one.__code__ is function.__code__ for one in self._around.carried.bound
        ):  # whose other variables are part of the state
            fixed = [] if self._around.carried.rebinds else filter(is_fixed, variables(function))
            return self._of([*fixed])
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        is_scratch = self._around.writes.is_scratch
        free = {n: held(c) for n, c in cells if n != "__class__" and not is_scratch(c)}
        return self._of([function.__defaults__, function.__kwdefaults__, free])

    def _data(self, value: Any) -> object:
        kind = type(value)
        if isinstance(value, enum.Enum):
            return kind.__name__, value._name_ or self._of(value._value_)
        if isinstance(value, self._around.kind):
            return "the game"
        if is_ours(kind) and not self._with_ours:
            return "outplay"
        return kind.__name__, self._contents(value), self._fields(value)

    def _contents(self, value: Any) -> object:
        if isinstance(value, dict | types.MappingProxyType):
            pairs = [p for p in value.items() if not self._is_scratch_key(value, p[0])]
            factory = getattr(value, "default_factory", None)
            # To read a defaultdict adds to it.
            pairs = [p for p in pairs if factory is None or not _is_blank(p[1])]
            return [(self._of(key), self._of(item)) for key, item in pairs], self._of(factory)
        if isinstance(value, set | frozenset):
            return sorted(Description(one, self._around, self._with_ours).data for one in value)
        if isinstance(value, list | tuple | deque | bytearray | array.array):
            return [*map(self._of, value)]
        if is_array(value):
            if value.dtype.hasobject:
                return self._of(value.tolist())
            return (
                value.dtype.kind,
                value.shape,
                hashlib.sha256(repr(value.tolist()).encode()).hexdigest(),
            )
        if isinstance(value, re.Pattern):
            return ascii(value.pattern), value.flags
        if isinstance(value, numbers.Number | str | slice) or hasattr(type(value), "dtype"):
            return str(value)
        if callable(value) and not self._around.is_followed(type(value).__module__):
            is_getter = type(value).__module__ == "operator"
            return repr(value) if is_getter else str(getattr(value, "__name__", ""))
        return None

    def _is_scratch_key(self, holder: object, key: object) -> bool:
        return type(key) is str and self._around.writes.is_scratch(holder, key)

    def _fields(self, value: Any) -> object:
        kind, around = type(value), self._around
        if not (around.is_followed(kind.__module__) or kind.__name__.endswith("Namespace")):
            return None
        own = attributes(value)
        names = around.wanted(own, around.names).intersection(own)
        return [
            (name, self._of(own[name]))
            for name in sorted(names)
            if not around.writes.is_scratch(value, name)
            and not isinstance(getattr(kind, name, MISSING), functools.cached_property)
        ]


def _is_blank(value: Any) -> bool:
    return type(value) in (int, float, bool, str, list, set, dict) and not value


def declaration(kind: type) -> list[Any]:
    """What a class says of itself that its members do not show."""
    found: list[Any] = [[base for base in kind.__bases__ if base is not object]]
    if issubclass(kind, enum.Enum):
        found.append([(name, one._value_) for name, one in kind.__members__.items()])
    if dataclasses.is_dataclass(kind):
        options = getattr(kind, "__dataclass_params__", None)
        found += [getattr(options, name) for name in ("eq", "order", "frozen")]
        for field in dataclasses.fields(kind):
            given = field.default, field.default_factory
            found += [field.name, field.compare, [g for g in given if g is not dataclasses.MISSING]]
    return [*found, getattr(kind, "_fields", ()), getattr(kind, "_field_defaults", {})]
