"""What a game's rules can reach besides its state, read from their bytecode.

This one scan serves fingerprints, copies, and the watch on rules that run as Python. It follows
names through the user's own code and data, and stops at the edge of installed libraries.
"""

from __future__ import annotations

import array
import collections
import contextlib
import functools
import sys
import types
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from operator import call, is_
from typing import Any, NamedTuple

from outplay.game import members
from outplay.game.bytecode import usage
from outplay.game.codecs import closures
from outplay.game.codecs.arrays import is_array, loaded_numpy
from outplay.game.codecs.base import ATOMS, MISSING, attributes, held, is_immutable, slot_names
from outplay.game.codecs.objects import SHARED
from outplay.game.writes import Writes

KEPT = 64
SMALL_DICT = 32  # its keys are watched one by one, so that a counter among settings hides none

_BY_ANY_NAME = frozenset(
    {"getattr", "vars", "eval", "attrgetter", "methodcaller", "__dict__", "astuple", "asdict"}
)
_CHANCELESS = frozenset(
    {"abc", "array", "bisect", "builtins", "collections", "copy", "dataclasses", "decimal", "enum"}
    | {"fractions", "functools", "heapq", "itertools", "math", "numbers", "numpy", "operator"}
    | {"outplay", "re", "string", "struct", "types", "typing"}
)
_SOURCES = frozenset({"datetime", "os", "posix", "nt", "random", "secrets", "time", "uuid"})
_OUR_RULES = "outplay.games", "outplay.adapters.easyai", "outplay.engine.evaluator"
_NEVER_FOLLOWED = frozenset({"numpy", "outplay", *sys.stdlib_module_names})
WRAPPED = ("__func__", "__self__", "__wrapped__", "fget", "fset", "func", "args", "keywords")
_COLLECTIONS = (list, tuple, set, frozenset, collections.deque)
_TO_TEXT = "__str__", "__repr__", "__format__"


class Found(NamedTuple):
    """A value, and the first way by which it was reached."""

    value: Any
    holder: Found | None
    key: object  # a name, or a place in a collection

    def holders(self) -> list[Found]:
        found = [self]
        while holder := found[-1].holder:
            found.append(holder)
        return found[1:]

    def __str__(self) -> str:
        if isinstance(self.value, type | types.FunctionType):
            return self.value.__qualname__
        if self.holder is None or isinstance(self.holder.value, types.FunctionType):
            return str(self.key)
        if isinstance(self.holder.value, (*_COLLECTIONS, dict)):
            return f"{self.holder}[{self.key!r}]"
        is_module = isinstance(self.holder.value, types.ModuleType)
        return str(self.key) if is_module else f"{self.holder}.{self.key}"


class _Space(NamedTuple):
    """The attributes of a class, a module or an object."""

    holder: Found
    items: Mapping[str, Any]
    is_own: bool
    done: set[str]


class Dependencies:
    """The rules' surroundings as they were when this was made."""

    def __init__(
        self, kind: type, carried: Carried, asked: Iterable[str], unused: Container[Any] = ()
    ) -> None:
        """It follows the members that are `asked` for, and the code that a state has `carried`,
        but for any functions that are known to be `unused`."""
        self.kind, self.carried, self._unused = kind, carried, unused
        self.names = set(asked)  # of the attributes that the rules read
        self.users_names = set(asked)  # those of them that are not read by our own games alone
        self.assigned: set[str] = set()  # and of those that they write
        self._consulted = set(asked)
        self.may_draw = False  # whether a source of chance may be within reach
        self.names_chance = False  # whether one certainly is
        self.compares_identity = False
        self.tested: set[str] = set()  # the names of the types that they may look for
        self.generators: list[Any] = []  # of random numbers, which every copy of the game shares
        self.notes: dict[str, Any] = {}  # what others have found out about these rules
        self.reached: dict[int, Found] = {}
        self.variables: list[Found] = []  # globals, and the members of classes and modules
        self.writes = Writes(kind)
        self._packages = {base.__module__.partition(".")[0] for base in kind.__mro__}
        self._packages -= _NEVER_FOLLOWED
        # A game may wrap one from a library, whose Python is then as much its rules as its own is.
        held = {one.__module__.partition(".")[0] for one in carried.shared if isinstance(one, type)}
        self._wrapped = held - _NEVER_FOLLOWED
        self._spaces: list[_Space] = []
        self._values: list[tuple[Callable[[], Any], Any]] = []
        self._contents: list[tuple[Callable[[], Any], Any]] = []
        self._explore()
        self._keep(self._values, self._contents)
        # The attributes that the rules set or add to, and never read. Code that is not followed
        # might read any.
        is_clear = not self.may_draw and self.names.isdisjoint(_BY_ANY_NAME)
        self.logs = (self.assigned | self.names) - self._consulted if is_clear else set[str]()

    def unchanged(self) -> bool:
        readers, values = self._quick
        return (
            all(map(is_, map(call, readers), values))
            or all(_same(read(), value) for read, value in self._values)
        ) and all(_same_items(read(), items) for read, items in self._contents)

    def names_same_objects(self) -> bool:
        """Whether no name has come to mean another object. Numbers and texts may have changed."""
        readers, values = self._quick
        if all(map(is_, now := [*map(call, readers)], values)):
            return True
        return all(a is b or is_immutable(a) for a, b in zip(now, values, strict=True))

    @contextlib.contextmanager
    def playing(self) -> Iterator[None]:
        """What the rules themselves change in here is no setting, and is watched no more.

        It is a log or a cache, or else the state of a generator of the user's own.
        """
        try:
            yield
        finally:
            if not self.unchanged():
                self.may_draw = True
                self._keep(
                    [(read, value) for read, value in self._values if _same(read(), value)],
                    [(read, items) for read, items in self._contents if _same_items(read(), items)],
                )

    def is_followed(self, module: str | None) -> bool:
        package = (module or "__main__").partition(".")[0]
        if package in self._packages or (module or "").startswith(_OUR_RULES):
            return True
        if package in self._wrapped and _file_of(module).endswith(".py"):
            return True
        is_library = package in sys.stdlib_module_names or "-packages" in _file_of(package)
        return not (is_library or package.lstrip("_") in _CHANCELESS)

    def reads(self, attribute: str) -> bool:
        return attribute in self.names or not self.names.isdisjoint(_BY_ANY_NAME)

    def wanted(self, space: Mapping[str, Any], names: set[str]) -> set[str]:
        """Those names, and the members of a class or an object that code may use unnamed."""
        found, by_any_name = names.copy(), not names.isdisjoint(_BY_ANY_NAME)
        for name, member in [*space.items()]:
            if type(name) is not str or name in (*members.MAKERS, *_TO_TEXT):
                continue
            if name.startswith("__") and isinstance(member, types.FunctionType):
                found.update(() if name.startswith("__annotate") else (name,))
            elif by_any_name and not (name.startswith("_") and name.endswith("_")):
                is_optional = name in (*members.SEARCHED, *members.NOTATION, "DEPTH", "SPECIALISE")
                found.update(() if is_optional or name.startswith("outplay_") else (name,))
        return found

    def _keep(self, values: list[Any], contents: list[Any]) -> None:
        self._values, self._contents = values, contents
        self._quick = [read for read, _ in values], [value for _, value in values]

    def _explore(self) -> None:
        """Any class, module or object may be asked for any attribute that any of the code reads."""
        roots = self.kind, *self.carried.shared, *self.carried.bound
        pending = collections.deque(Found(one, None, getattr(one, "__name__", "")) for one in roots)
        while pending:
            while pending:
                value = (found := pending.popleft()).value
                if type(value) in ATOMS or value is MISSING or id(value) in self.reached:
                    continue
                self.reached[id(value)] = found
                pending += self._inside(found)
            for holder, space, own, done in self._spaces:
                wanted = self.wanted(space, self.names) if own else self.names
                for name in sorted(filter(space.__contains__, wanted - done)):
                    value = self._named(space, name) if own else space[name]
                    pending.append(Found(value, holder, name))
                    if own and isinstance(holder.value, type | types.ModuleType):
                        self.variables.append(pending[-1])
                done |= wanted
        for _, space, own, done in self._spaces:
            if own:  # nor may a name that is absent appear
                self._value(done.difference(space).isdisjoint, space)
        self.writes.resolve([found.value for found in self.reached.values()])

    def _value(self, read: Callable[..., Any], *args: Any) -> Any:
        self._values.append((reader := functools.partial(read, *args), value := reader()))
        return value

    def _named(self, space: Mapping[Any, Any], name: object) -> Any:
        return self._value(space.get, name, MISSING)

    def _items(self, collection: Iterable[Any]) -> tuple[Any, ...]:
        self._contents.append((reader := functools.partial(tuple, collection), items := reader()))
        return items

    def _inside(self, holder: Found) -> list[Found]:
        """Watches a value, and gives what can be reached from it."""
        value = holder.value
        parts: Iterable[tuple[object, Any]] = ()
        if isinstance(value, types.ModuleType):
            own = self._follows(value.__name__)
            if own or value.__name__.partition(".")[0] in ("numpy", "random"):
                self._spaces.append(_Space(holder, vars(value), own, set()))
        elif isinstance(value, type):
            if self._follows(value.__module__):
                self._spaces.append(_Space(holder, vars(value), True, set()))
            parts = enumerate(value.__mro__)
        elif not isinstance(value, types.FunctionType):
            parts = self._in_object(holder)
        elif self._follows(value.__globals__.get("__name__")):
            parts = () if value in self._unused else self._in_function(holder)
        else:
            parts = [("__wrapped__", getattr(value, "__wrapped__", None))]
        return [Found(part, holder, key) for key, part in parts if type(part) not in ATOMS]

    def _in_object(self, holder: Found) -> list[tuple[object, Any]]:
        value = holder.value
        kind: type = type(value)
        parts = [("__class__", kind), *self._in_collection(value)]
        self.may_draw |= isinstance(value, Iterator)
        if self._follows(kind.__module__) or kind.__name__.endswith("Namespace"):
            self._spaces.append(_Space(holder, getattr(value, "__dict__", {}), True, set()))
            parts += [(n, self._value(getattr, value, n, MISSING)) for n in slot_names(kind)]
        elif callable(value) or hasattr(value, "__get__"):
            self._follows(getattr(value, "__module__", None) or "builtins")
            parts += [(name, _own_attribute(value, name)) for name in WRAPPED]
        if any(hasattr(kind, name) for name in ("getrandbits", "standard_normal")):
            self.generators.append(value)
            self.names_chance = True
        return parts

    def _in_collection(self, value: Any) -> Iterable[tuple[object, Any]]:
        if isinstance(value, dict | types.MappingProxyType):
            keys = self._items(value)
            if len(value) > SMALL_DICT:
                items = self._items(value.values())
            else:
                items = tuple(self._named(value, key) for key in keys)
            names = [key if is_immutable(key) else place for place, key in enumerate(keys)]
            factory = getattr(value, "default_factory", None)
            return *enumerate(keys, -len(keys)), *zip(names, items, strict=True), ("", factory)
        if isinstance(value, _COLLECTIONS):
            held = value if isinstance(value, tuple | frozenset) else self._items(value)
            return () if ATOMS.issuperset(map(type, held)) else enumerate(held)
        if is_array(value) or isinstance(value, bytearray | array.array):
            self._contents.append((lambda: (_bytes_of(value),), (_bytes_of(value),)))
            return enumerate(value.flat) if is_array(value) and value.dtype.hasobject else ()
        return ()

    def _in_function(self, holder: Found) -> list[tuple[object, Any]]:
        function = holder.value
        used = usage(self._value(getattr, function, "__code__"))
        names = {*used.attributes, *(used.globals & _BY_ANY_NAME)}
        if not is_ours(function):
            formats = used.formats or not used.globals.isdisjoint(("str", "repr", "format"))
            names.update(_TO_TEXT if formats else ())
            self.users_names |= names
        self.names |= names
        self.assigned |= used.assigned
        self._consulted |= used.consulted
        self.compares_identity |= used.compares_identity
        self.tested |= used.tested
        self.writes.note(function)
        parts = [(name, self._named(function.__globals__, name)) for name in sorted(used.globals)]
        self.variables += [Found(part, holder, name) for name, part in parts if part is not MISSING]
        if function not in self.carried.bound:  # whose variables are part of the state
            for name in "__defaults__", "__kwdefaults__":
                parts.append((name, self._value(getattr, function, name)))
            cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
            parts += [(name, self._value(held, cell)) for name, cell in cells]
        for kind in [
            part for name, part in parts if isinstance(part, type) and name != "__class__"
        ]:
            makers = (
                Found(getattr(kind, n, None), Found(kind, None, ""), n) for n in members.MAKERS
            )
            for maker in makers:
                parts.append((str(maker.key), maker.value))
                if isinstance(maker.value, types.FunctionType):
                    self.variables.append(maker)
        parts += [(name, sys.modules.get(name)) for name in sorted(used.imports)]
        self.may_draw |= not _CHANCELESS.issuperset(used.imports)
        numpy = loaded_numpy()
        if numpy and "random" in used.attributes and any(part is numpy for _, part in parts):
            parts.append(("random", numpy.random))  # it is lazy
        return [*parts]

    def _follows(self, module: str | None) -> bool:
        """Code that is not followed may be a source of chance."""
        if self.is_followed(module):
            return True
        package = (module or "").partition(".")[0].lstrip("_")
        is_source = package in _SOURCES or (module or "").startswith("numpy.random")
        self.names_chance |= is_source
        self.may_draw |= is_source or package not in _CHANCELESS
        return False


def is_ours(defined: Any) -> bool:
    """Whether a function, a class or a module is part of this library."""
    if isinstance(defined, types.FunctionType):
        module = defined.__globals__.get("__name__")
    else:
        module = defined.__name__ if isinstance(defined, types.ModuleType) else defined.__module__
    return (module or "").partition(".")[0] == "outplay"


def _own_attribute(value: Any, name: str) -> Any:
    """Without `__getattr__`, by which a mock would make up another object for ever."""
    try:
        return object.__getattribute__(value, name)
    except (AttributeError, TypeError):
        return None


def _file_of(module: str | None) -> str:
    return getattr(sys.modules.get(module or ""), "__file__", None) or ""


class Carried(NamedTuple):
    """The classes and functions that a state brings with it."""

    shared: tuple[Any, ...] = ()
    bound: tuple[Any, ...] = ()  # functions over the state, which each copy has for itself

    @property
    def rebinds(self) -> bool:
        return any(map(closures.rebinds, self.bound))

    @property
    def key(self) -> frozenset[int]:
        return frozenset([*map(id, self.shared), *(id(one.__code__) for one in self.bound)])


def carried_by(game: object) -> Carried:
    shared: dict[int, object] = {}
    bound, seen = list[Any](), {id(game)}
    waiting, functions = [*attributes(game).values()], list[Any]()
    while waiting:
        value = waiting.pop()
        if type(value) in ATOMS or id(value) in seen:
            pass
        elif closures.may_be_bound(value):
            functions.append(value)
        elif isinstance(value, SHARED):
            is_code = callable(value) or isinstance(value, types.ModuleType)
            code = value if is_code else type(value)
            shared[id(code)] = code
        else:
            shared[id(type(value))] = type(value)
            if not is_immutable(value):
                seen.add(id(value))
                waiting += parts_of(value)
        if functions and not waiting:
            seen |= closures.rebound_cells(functions)
            for function in [one for one in functions if closures.is_bound(one, seen)]:
                functions.remove(function)
                seen.add(id(function))
                if isinstance(function, types.FunctionType):
                    bound.append(function)
                waiting += closures.captured(function)
    return Carried((*shared.values(), *functions), (*bound,))


def parts_of(value: Any) -> list[Any]:
    if isinstance(value, types.MethodType | functools.partial):
        return [getattr(value, name, None) for name in WRAPPED]
    parts = [*attributes(value).values()]
    if isinstance(value, dict):
        return [*parts, *value, *value.values(), getattr(value, "default_factory", None)]
    return [*parts, *value] if isinstance(value, _COLLECTIONS) else parts


_kept: dict[tuple[object, ...], Dependencies] = {}
scans: collections.Counter[int] = collections.Counter()  # by a class's id, those that went stale


def dependencies(game: object, asked: tuple[str, ...] = members.SEARCHED) -> Dependencies:
    """The same object for as long as nothing in it changes."""
    carried = carried_by(game)
    if members.is_hidden(game) and "perform" in asked:
        asked = (*asked, *members.OF_HIDDEN)
    key = type(game), carried.key, asked  # the surroundings keep those ids alive
    found = _kept.get(key)
    if found is None or not found.unchanged():
        scans.update([id(type(game))] if found else [])
        if len(_kept) >= KEPT:
            _kept.clear()
        found = _kept[key] = Dependencies(type(game), carried, asked)
    return found


def _bytes_of(buffer: Any) -> bytes:
    return bytes(buffer.tobytes() if is_array(buffer) else buffer)


def _same(one: Any, other: Any) -> bool:
    return one is other or (type(one) is type(other) and type(one) in ATOMS and one == other)


def _same_items(some: tuple[Any, ...], others: tuple[Any, ...]) -> bool:
    return len(some) == len(others) and (
        all(map(is_, some, others)) or all(map(_same, some, others))
    )
