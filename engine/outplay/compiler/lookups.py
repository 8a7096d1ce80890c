"""Everything outside the game's state that a compilation relied on.

The translator reaches functions, globals and constants only through `Lookups`, which records each
step from the game's class and a digest of what it found. Compiled code is used again only if the
same steps still find the same things, so it cannot go stale.
"""

from __future__ import annotations

import copy
import enum
import hashlib
import types
from itertools import repeat
from typing import Any, NamedTuple

from outplay.states import MISSING, attributes, is_array, is_immutable, is_numpy_scalar


class Step(NamedTuple):
    how: str
    parent: int  # the earlier step whose find this one looks into
    name: str
    digest: str


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=12).hexdigest()


def is_data(value: object) -> bool:
    """Whether a value is all in its description, so that nothing needs looking up inside it."""
    plain = (int, float, str, bytes, range, type(None), enum.Enum)
    containers = (tuple, list, set, frozenset, dict)
    return isinstance(value, plain + containers) or is_array(value) or is_numpy_scalar(value)


def describe(value: Any, depth: int = 0) -> object:
    if type(value) is int:
        return value if value.bit_length() < 4096 else hex(value)
    if depth > 16:
        return "deep"
    if isinstance(value, tuple | list):
        items = [describe(item, depth + 1) for item in value]
        return type(value).__name__, getattr(value, "_fields", None), items
    if isinstance(value, set | frozenset):
        return "set", sorted(repr(describe(item, depth + 1)) for item in value)
    if isinstance(value, dict):
        return type(value).__name__, [describe(pair, depth + 1) for pair in value.items()]
    if is_array(value):
        return str(value.dtype), value.shape, hashlib.blake2b(value.tobytes()).digest()
    if is_data(value):
        return repr(value)
    if isinstance(value, types.FunctionType):
        return value.__module__, describe(value.__code__)
    if isinstance(value, types.CodeType):
        shape = value.co_argcount, value.co_kwonlyargcount, value.co_flags
        names = value.co_names, value.co_varnames, value.co_cellvars, value.co_freevars
        place = value.co_filename, value.co_firstlineno, value.co_linetable
        return value.co_code, describe(value.co_consts, depth + 1), shape, names, place
    if value is MISSING:
        return "missing"
    named = isinstance(value, type | types.BuiltinFunctionType | types.ModuleType)
    return type(value).__qualname__, getattr(value, "__name__", "") if named else ""


def _in_classes(classes: tuple[type, ...], name: str) -> Any:
    return next((vars(base)[name] for base in classes if name in vars(base)), MISSING)


def _follow(game: object, how: str, parent: Any, name: str) -> Any:
    if how == "own":
        return attributes(game).get(name, MISSING)
    if how == "class":
        return _in_classes(parent.__mro__, name)
    if how == "super":
        order = type(game).__mro__
        return _in_classes(order[order.index(parent) + 1 :], name)
    if how == "global":
        return parent.__globals__.get(name, parent.__builtins__.get(name, MISSING))
    if how == "cell":
        try:
            return parent.__closure__[int(name)].cell_contents
        except ValueError:  # not yet assigned
            return MISSING
    if how == "default":
        return parent.__defaults__[int(name)] if name[0] == "-" else parent.__kwdefaults__[name]
    if how == "field":
        return attributes(parent).get(name, MISSING)
    return getattr(parent, name, MISSING)


class Lookups:
    def __init__(self, game: object) -> None:
        self.game = game
        self.steps = [Step("root", 0, "", "")]
        self.found: list[Any] = [type(game)]
        self._places = {id(type(game)): 0}
        self._taken: dict[tuple[str, int, str], int] = {}

    def knows(self, holder: object) -> bool:
        return id(holder) in self._places

    def take(self, how: str, holder: object, name: str) -> Any:
        """Looks `name` up in something found earlier. Gives MISSING if it is not there."""
        key = how, self._places[id(holder)], name
        if key not in self._taken:
            self._taken[key] = len(self.steps)
            self._record(*key)
        return self.found[self._taken[key]]

    def _record(self, how: str, parent: int, name: str) -> Step:
        value = _follow(self.game, how, self.found[parent], name)
        first = self._places.setdefault(id(value), len(self.steps))
        # Later steps look into the first find of an object, so a second must be that same object.
        alias = None if is_data(value) else first
        self.steps.append(Step(how, parent, name, digest(describe(value), alias)))
        self.found.append(value)
        return self.steps[-1]

    def replay(self, steps: list[Step]) -> bool:
        """Whether recorded steps find the same things today."""
        try:
            return all(self._record(*step[:3]) == step for step in steps[1:])
        except (AttributeError, LookupError, TypeError, ValueError):
            return False


class Watch:
    """The same question as `Lookups.replay`, answered in a microsecond while nothing changes."""

    def __init__(self, lookups: Lookups) -> None:
        self._holders: list[Any] = []
        self._names: list[str] = []
        self._scopes: list[dict[str, Any]] = []
        self._globals: list[str] = []
        self._own: list[str] = []
        self._absent: set[str] = set()
        self._arrays: list[tuple[Step, Any]] = []
        kind = type(lookups.game)
        for step, value in zip(lookups.steps[1:], lookups.found[1:], strict=True):
            how, parent, name, _ = step
            holder = lookups.found[parent]
            if is_data(value) and not _comparable(value):
                self._arrays.append((step, holder))
            elif how == "own" and value is MISSING:
                self._absent.add(name)
            elif how == "own":
                self._own.append(name)
            elif how == "global":
                self._scopes.append(holder.__globals__)
                self._globals.append(name)
            elif how == "cell":
                self._watch(holder.__closure__[int(name)], "cell_contents")
            elif how == "default":
                self._watch(holder, "__defaults__" if name[0] == "-" else "__kwdefaults__")
            elif how == "super":
                for base in kind.__mro__:
                    self._watch(base, name)
            else:
                self._watch(holder, name)
            if isinstance(value, types.FunctionType):
                self._watch(value, "__code__")
        self._shared = [_snapshot(value) for value in self._read_shared()]
        own = attributes(lookups.game)
        self._own_values = [_snapshot(own[name]) for name in self._own]

    def _watch(self, holder: object, name: str) -> None:
        self._holders.append(holder)
        self._names.append(name)

    def _read_shared(self) -> list[Any]:
        return [
            *map(getattr, self._holders, self._names, repeat(MISSING)),
            *map(dict.get, self._scopes, self._globals, repeat(MISSING)),
        ]

    def class_unchanged(self) -> bool:
        try:
            return self._read_shared() == self._shared
        except ValueError:  # an array has taken some value's place
            return False

    def admits(self, game: object, own: dict[str, Any]) -> bool:
        """Whether an instance, with these attributes, has the constants that were compiled in."""
        try:
            if [*map(own.get, self._own)] != self._own_values or not self._absent.isdisjoint(own):
                return False
        except ValueError:
            return False
        return not self._arrays or all(
            digest(describe(_follow(game, step.how, holder, step.name)), None) == step.digest
            for step, holder in self._arrays
        )


def _comparable(value: Any) -> bool:
    """Whether `==` against a deep copy shows any change."""
    if is_immutable(value):
        return True
    if isinstance(value, list | tuple | set | frozenset | dict):
        return all(map(_comparable, value.values() if isinstance(value, dict) else value))
    return is_data(value) and not is_array(value)


def _snapshot(value: Any) -> Any:
    mutable = is_data(value) and not is_immutable(value) and _comparable(value)
    return copy.deepcopy(value) if mutable else value
