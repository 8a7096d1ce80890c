"""What a game's rules can reach besides its state, read from their bytecode.

The compiler keeps its own exact account. This one serves games that run as Python, and books. It
follows names through the user's own code and data, and stops at the edge of installed libraries.
"""

from __future__ import annotations

import array
import collections
import contextlib
import dis
import functools
import sys
import types
from collections.abc import Callable, Iterable, Iterator, Mapping
from operator import call, is_
from typing import Any, NamedTuple

from outplay.kernel.questions import HOOKS
from outplay.model import contract
from outplay.model.states import (
    ATOMS,
    MISSING,
    SHARED,
    attributes,
    is_array,
    is_immutable,
    slot_names,
)

KEPT = 64
SMALL_DICT = 32  # its keys are watched one by one, so that a counter among settings hides none

_ASKED = (
    *("turn", "moves", "perform", "value", "quiet", "is_over", "revert"),
    *HOOKS.values(),
    *contract.SETTINGS,
)
_MAKERS = ("__init__", "__post_init__", "__new__")  # followed only where the rules name the class
_BY_ANY_NAME = frozenset({"getattr", "vars", "eval", "attrgetter", "methodcaller", "__dict__"})
_CHANCELESS = frozenset(
    {"abc", "array", "bisect", "builtins", "collections", "copy", "dataclasses", "decimal", "enum"}
    | {"fractions", "functools", "heapq", "itertools", "math", "numbers", "numpy", "operator"}
    | {"outplay", "re", "string", "struct", "types", "typing"}
)
_OUR_RULES = "outplay.games", "outplay.adapters.easyai"
_NEVER_FOLLOWED = frozenset({"numpy", "outplay", *sys.stdlib_module_names})
_WRAPPED = ("__func__", "__self__", "__wrapped__", "fget", "fset", "func", "args", "keywords")
_COLLECTIONS = (list, tuple, set, frozenset, collections.deque)


class Reads(NamedTuple):
    globals: frozenset[str]
    attributes: frozenset[str]
    imports: frozenset[str]
    assigned: frozenset[str]


@functools.lru_cache(maxsize=4096)
def reads(code: types.CodeType) -> Reads:
    """The names that a function looks up, in itself and in the functions written inside it."""
    steps = list(dis.get_instructions(code))
    inner = [reads(part) for part in code.co_consts if isinstance(part, types.CodeType)]
    kinds = (
        ("LOAD_GLOBAL", "LOAD_NAME"),
        ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "IMPORT_FROM"),
        ("IMPORT_NAME",),
        ("STORE_ATTR",),
    )
    own = [frozenset(step.argval for step in steps if step.opname in kind) for kind in kinds]
    return Reads(*(frozenset().union(*names) for names in zip(own, *inner, strict=True)))


class Surroundings:
    """The rules' surroundings as they were when this was made."""

    def __init__(self, kind: type, carried: Iterable[object]) -> None:
        self.names: set[str] = set()  # of the attributes that the rules read
        self.assigned: set[str] = set()  # and of those that they write
        self.may_draw = False  # whether a source of chance is within reach
        self.generators: list[Any] = []  # of random numbers, which every copy of the game shares
        self.notes: dict[str, Any] = {}  # what others have found out about these rules
        self._packages = {base.__module__.partition(".")[0] for base in kind.__mro__}
        self._packages -= _NEVER_FOLLOWED
        # A game may wrap one from a library, whose Python is then as much its rules as its own is.
        carried = [*carried]
        held = {one.__module__.partition(".")[0] for one in carried if isinstance(one, type)}
        self._wrapped = held - _NEVER_FOLLOWED
        self._reached: dict[int, object] = {}
        self._spaces: list[tuple[Mapping[str, Any], bool, set[str]]] = []
        self._values: list[tuple[Callable[[], Any], Any]] = []
        self._contents: list[tuple[Callable[[], Any], Any]] = []
        self._explore([kind, *carried])
        self._keep(self._values, self._contents)

    def unchanged(self) -> bool:
        readers, values = self._quick
        return (
            all(map(is_, map(call, readers), values))
            or all(_same(read(), value) for read, value in self._values)
        ) and all(_same_items(read(), items) for read, items in self._contents)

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

    def _keep(self, values: list[Any], contents: list[Any]) -> None:
        self._values, self._contents = values, contents
        self._quick = [read for read, _ in values], [value for _, value in values]

    def _explore(self, pending: list[Any]) -> None:
        """Any class, module or object may be asked for any attribute that any of the code reads."""
        self.names.update(_ASKED)
        while pending:
            while pending:
                value = pending.pop()
                if type(value) not in ATOMS and id(value) not in self._reached:
                    self._reached[id(value)] = value
                    pending += self._inside(value) if value is not MISSING else ()
            for space, own, done in self._spaces:
                wanted = self.names.copy()
                if own:
                    wanted.update(_unnamed(space, not self.names.isdisjoint(_BY_ANY_NAME)))
                for name in wanted - done:
                    if name in space:
                        pending.append(self._named(space, name) if own else space[name])
                done |= wanted
        for space, own, done in self._spaces:
            if own:  # nor may a name that is absent appear
                self._value(done.difference(space).isdisjoint, space)

    def _value(self, read: Callable[..., Any], *args: Any) -> Any:
        self._values.append((reader := functools.partial(read, *args), value := reader()))
        return value

    def _named(self, space: Mapping[Any, Any], name: object) -> Any:
        return self._value(space.get, name, MISSING)

    def _items(self, collection: Iterable[Any]) -> Iterable[Any]:
        self._contents.append((reader := functools.partial(tuple, collection), items := reader()))
        return () if ATOMS.issuperset(map(type, items)) else items

    def _inside(self, value: Any) -> list[Any]:
        """Watches a value, and gives what can be reached from it."""
        if isinstance(value, types.ModuleType):
            return self._in_module(value)
        if isinstance(value, type):
            if self._is_own(value.__module__):
                self._spaces.append((vars(value), True, set()))
            return list(value.__mro__)
        if isinstance(value, types.FunctionType):
            own = self._is_own(value.__globals__.get("__name__"))
            return self._in_function(value) if own else [getattr(value, "__wrapped__", None)]
        kind: type = type(value)
        found = [kind, *self._in_collection(value)]
        self.may_draw |= isinstance(value, Iterator)
        if self._is_own(kind.__module__) or kind.__name__.endswith("Namespace"):
            self._spaces.append((getattr(value, "__dict__", {}), True, set()))
            found += [self._value(getattr, value, n, MISSING) for n in slot_names(kind)]
        elif callable(value) or hasattr(value, "__get__"):
            self._is_own(getattr(value, "__module__", None) or "builtins")
            found += [getattr(value, name, None) for name in _WRAPPED]
        if any(hasattr(kind, name) for name in ("getrandbits", "standard_normal")):
            self.generators.append(value)
        return found

    def _in_collection(self, value: Any) -> Iterable[Any]:
        if isinstance(value, dict | types.MappingProxyType):
            if len(value) > SMALL_DICT:
                return *self._items(value), *self._items(value.values())
            return *self._items(value), *(self._named(value, key) for key in value)
        if isinstance(value, tuple | frozenset):
            return value
        if isinstance(value, _COLLECTIONS):
            return self._items(value)
        if is_array(value) or isinstance(value, bytearray | array.array):
            self._contents.append((lambda: (_bytes_of(value),), (_bytes_of(value),)))
        return ()

    def _in_module(self, module: Any) -> list[Any]:
        own = self._is_own(module.__name__)
        if own or module.__name__.partition(".")[0] in ("numpy", "random"):
            self._spaces.append((vars(module), own, set()))
        return []

    def _in_function(self, function: types.FunctionType) -> list[Any]:
        used = reads(self._value(getattr, function, "__code__"))
        self.names |= used.attributes | (used.globals & _BY_ANY_NAME)
        self.assigned |= used.assigned
        found = [self._named(function.__globals__, name) for name in used.globals]
        found += [self._value(getattr, function, n) for n in ("__defaults__", "__kwdefaults__")]
        found += [self._value(_held, cell) for cell in function.__closure__ or ()]
        classes = [value for value in found if isinstance(value, type)]
        found += [getattr(kind, name, None) for kind in classes for name in _MAKERS]
        found += [sys.modules.get(name) for name in used.imports]
        self.may_draw |= not _CHANCELESS.issuperset(used.imports)
        if "random" in used.attributes and (numpy := sys.modules.get("numpy")):
            found += [numpy.random] if any(value is numpy for value in found) else []  # it is lazy
        return found

    def _is_own(self, module: str | None) -> bool:
        """Whether a module's code is to be followed. Any other may be a source of chance."""
        package = (module or "__main__").partition(".")[0]
        if package in self._packages or (module or "").startswith(_OUR_RULES):
            return True
        if package in self._wrapped and _file_of(module).endswith(".py"):
            return True
        if package.lstrip("_") in _CHANCELESS:
            self.may_draw |= (module or "").startswith("numpy.random")
        elif package in sys.stdlib_module_names or "-packages" in _file_of(package):
            self.may_draw = True
        else:
            return True
        return False


def _file_of(module: str | None) -> str:
    return getattr(sys.modules.get(module or ""), "__file__", None) or ""


_kept: dict[tuple[object, ...], Surroundings] = {}


def surroundings(game: object) -> Surroundings:
    """The same object for as long as nothing in it changes."""
    carried: dict[int, object] = {}
    _find_code(attributes(game).values(), carried, {id(game)})
    key = type(game), *sorted(carried)  # which the surroundings keep alive
    found = _kept.get(key)
    if found is None or not found.unchanged():
        if len(_kept) >= KEPT:
            _kept.clear()
        found = _kept[key] = Surroundings(type(game), carried.values())
    return found


def _find_code(values: Iterable[Any], found: dict[int, object], seen: set[int]) -> None:
    """The functions and classes that a state brings with it."""
    for value in values:
        if type(value) in ATOMS or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, SHARED) and (callable(value) or isinstance(value, types.ModuleType)):
            found[id(value)] = value
            continue
        found[id(type(value))] = type(value)
        if isinstance(value, types.MethodType | functools.partial):
            _find_code([getattr(value, name, None) for name in _WRAPPED], found, seen)
        elif not isinstance(value, SHARED) and not is_immutable(value):
            if isinstance(value, (*_COLLECTIONS, dict)):
                _find_code(value.values() if isinstance(value, dict) else value, found, seen)
            _find_code(attributes(value).values(), found, seen)


def _unnamed(space: Mapping[str, Any], by_any_name: bool) -> Iterator[str]:
    """The members that code may use without naming them."""
    for name, member in [*space.items()]:
        if name.startswith("__") and isinstance(member, types.FunctionType):
            yield from () if name in (*_MAKERS, "__str__", "__repr__") else (name,)
        elif by_any_name and not (name.startswith("_") and name.endswith("_")):
            yield name


def _held(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # not yet assigned
        return MISSING


def _bytes_of(buffer: Any) -> bytes:
    return bytes(buffer.tobytes() if is_array(buffer) else buffer)


def _same(one: Any, other: Any) -> bool:
    return one is other or (type(one) is type(other) and type(one) in ATOMS and one == other)


def _same_items(some: tuple[Any, ...], others: tuple[Any, ...]) -> bool:
    return len(some) == len(others) and (
        all(map(is_, some, others)) or all(map(_same, some, others))
    )
