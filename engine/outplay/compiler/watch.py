"""Whether compiled code still applies to a game, answered in microseconds while nothing changes.

`==` would not do: it cannot tell 1 from True, or one order of a dict from another, and a class may
define it as it likes. What games share is compared by identity, and what each owns by its contents.
"""

from __future__ import annotations

import abc
import ctypes
import functools
import gc
import marshal
import sys
import types
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import chain, filterfalse, repeat, takewhile
from operator import attrgetter, is_
from typing import Any

from outplay.compiler.descriptions import CACHED, changeable_parts, describe, orders_in, parts_of
from outplay.compiler.lookups import UNREAD, How, Lookups
from outplay.game.codecs.base import is_built_in
from outplay.game.states import MISSING, exactly, is_array, slot_names


class Watch:
    def __init__(self, lookups: Lookups) -> None:
        self._shared = _Shared(lookups)
        self.class_unchanged = self._shared.unchanged
        steps = zip(lookups.steps, lookups.found, strict=True)
        own = {step.name: value for step, value in steps if step.how is How.OWN}
        self._absent = {name for name, value in own.items() if value is MISSING}
        ordered = {
            lookups.steps[step.parent].name: step.name
            for step in lookups.steps
            if step.how is How.ORDER and lookups.steps[step.parent].how is How.OWN
        }
        self._own = {
            name: _Contents(own[name], ordered.get(name))
            for name in own
            if name not in self._absent
        }
        self.memos = self._shared.memos
        self._changeable = [name for name in self._own if [*changeable_parts(own[name])]]
        self._frozen = [name for name in self._own if name not in self._changeable]
        self._last_seen = [own[name] for name in self._frozen]

    def admits(self, game: object, own: dict[str, Any]) -> bool:
        """Whether an instance, with these attributes, has the constants that were compiled in."""
        if not all(map(is_, map(own.get, self._frozen), self._last_seen)):
            if not self._match(self._frozen, own):
                return False
            self._last_seen = [own[name] for name in self._frozen]
        return (
            self._absent.isdisjoint(own)
            and own.keys() >= self._own.keys()
            and (not self._changeable or self._match(self._changeable, own))
        )

    def _match(self, names: list[str], own: dict[str, Any]) -> bool:
        return all(self._own[name].match(own.get(name, MISSING)) for name in names)

    def shares(self, own: dict[str, Any], changing: dict[int, str]) -> bool:
        """Whether the rules can reach something that they change by way of a constant too."""
        parts = (part for name in self._changeable for part in changeable_parts(own[name]))
        shared = changing.keys() & self._shared.parts.keys()
        return bool(shared) or any(id(_owner(part)) in changing for part in parts)


def _owner(part: Any) -> Any:
    """What holds the memory that an array is a view of."""
    while is_array(part) and part.base is not None:
        part = part.base
    return part


class _Contents:
    """A picture of some data, which holds on to the objects and classes in it."""

    def __init__(self, value: Any, ordered: str | None) -> None:
        """`ordered` has the numbers of the sets whose order is compiled in."""
        self._ordered, self._orders = ordered, ordered and orders_in(value, ordered)
        self._met: list[object] = []
        self._description = describe(value, self._met)
        # Version 2 of marshal writes built-in containers by their contents alone, and is quick.
        try:
            self._bytes: bytes | None = marshal.dumps(value, 2)
            if describe(marshal.loads(self._bytes)) != self._description:
                self._bytes = None
        except ValueError:
            self._bytes = None

    def match(self, value: Any) -> bool:
        if not self._has_contents(value):
            return False
        return not self._ordered or orders_in(value, self._ordered) == self._orders

    def _has_contents(self, value: Any) -> bool:
        if self._bytes is None:
            met: list[object] = []
            return describe(value, met) == self._description and all(map(is_, met, self._met))
        try:
            return marshal.dumps(value, 2) == self._bytes
        except ValueError:
            return False


class _Classes:
    """What was found in classes. Any change to one also changes CPython's *version tag* for it."""

    def __init__(self) -> None:
        self.members: dict[tuple[type, str], Any] = {}
        self.absent: dict[type, set[str]] = {}  # `getattr` is slow to miss on a class
        self.contents: dict[type, list[Any]] = {}
        self._tags: list[ctypes.c_uint] = []
        self._versions: list[int] | None = None

    def unchanged(self) -> bool:
        if [*map(_VALUE, self._tags)] == self._versions:
            return True
        classes = {*self.absent, *self.contents, *(kind for kind, _ in self.members)}
        self._versions, self._tags = None, [*map(_version_tag, classes)]
        versions = [*map(_VALUE, self._tags)]  # first, so that no change can slip between
        same = (
            all(getattr(*place, MISSING) is value for place, value in self.members.items())
            and all(vars(kind).keys().isdisjoint(names) for kind, names in self.absent.items())
            and all(_are_same([*vars(kind).values()], was) for kind, was in self.contents.items())
        )
        if same and _HAS_VERSION_TAGS and all(versions):
            self._versions = versions
        return same


def _are_same(some: list[Any], others: list[Any]) -> bool:
    return len(some) == len(others) and all(map(is_, some, others))


def _version_tag(kind: type) -> ctypes.c_uint:
    """`tp_version_tag`. A change makes it 0, and the next lookup gives it a number never used."""
    getattr(kind, "__init__", None)
    return ctypes.c_uint.from_address(id(kind) + 48 * ctypes.sizeof(ctypes.c_void_p))


def _has_version_tags() -> bool:
    if sys.implementation.name != "cpython":
        return False
    kind: Any = type("Probe", (), {})
    before = _version_tag(kind).value
    kind.member = None
    return 0 < before < _version_tag(kind).value


_VALUE, _CODE, _HAS_VERSION_TAGS = attrgetter("value"), attrgetter("__code__"), _has_version_tags()


class _Shared:
    """All that was found by way of the game's class, or of an object that the game holds."""

    def __init__(self, lookups: Lookups) -> None:
        self._attributes: dict[tuple[int, str], Any] = {}  # each holder, by its id and a name
        self._items: dict[tuple[int, str], dict[str, Any]] = {}
        self._classes = _Classes()
        self._containers: list[Collection[Any]] = []
        self._arrays: list[Any] = []
        self._elements: list[Any] = []  # of arrays of objects, so that no address is used again
        self.memos = [Memo(one) for one in lookups.found if type(one) is CACHED]
        self.parts: dict[int, str] = {}  # by id, the name of each list and array
        for (how, parent, name, found), value in zip(lookups.steps, lookups.found, strict=True):
            if how is How.INNER or found == UNREAD:
                self.parts[id(value)] = name
            elif how not in (How.ROOT, How.OWN, How.HELD, How.ORDER, How.SHARING):
                self._step(how, lookups.found[parent], name, value)
                self._inside(value, "a function's variable" if how is How.CELL else name)
        self._holders, self._names = [*self._attributes.values()], [n for _, n in self._attributes]
        self._scopes, self._keys = [*self._items.values()], [key for _, key in self._items]
        self._functions = [*{one for one in lookups.found if type(one) is types.FunctionType}]
        self._codes = [*map(_CODE, self._functions)]
        self._objects, self._measures = [*self._read_objects()], self._read_measures()

    def _attribute(self, holder: object, name: str) -> None:
        if type(holder) in (type, abc.ABCMeta):  # another metaclass may make members up
            self._classes.members[holder, name] = getattr(holder, name, MISSING)  # type: ignore[index]
        else:
            self._attributes[id(holder), name] = holder

    def _item(self, scope: dict[str, Any], key: str) -> None:
        self._items[id(scope), key] = scope

    def _step(self, how: How, holder: Any, name: str, value: object) -> None:
        if how is How.GLOBAL:
            self._item(holder.__globals__, name)
            if name not in holder.__globals__:
                self._item(holder.__builtins__, name)
        elif how is How.CELL:
            if value is not MISSING:
                self._attribute(holder.__closure__[int(name)], "cell_contents")
        elif how is How.DEFAULT:
            self._attribute(holder, "__defaults__" if name.startswith("-") else "__kwdefaults__")
            self._item(holder.__kwdefaults__ or {}, name)
        elif how is How.IMPORT:
            self._item(sys.modules, getattr(value, "__name__", ""))
        elif how is How.FIELDS:
            self._attribute(holder, "__dict__")
            self._containers.append(getattr(holder, "__dict__", {}))
            for slot in slot_names(holder.__class__):
                self._attribute(holder, slot)
        elif how is How.FIELD and name not in slot_names(holder.__class__):
            self._attribute(holder, "__dict__")
            self._item(getattr(holder, "__dict__", {}), name)
        elif how is How.CLASS and value is MISSING:
            self._attribute(holder, "__mro__")
            for base in filterfalse(is_built_in, holder.__mro__):
                self._classes.absent.setdefault(base, set()).add(name)
        elif how is How.SUPER or (how is How.CLASS and getattr(holder, name, MISSING) is not value):
            self._classes.contents |= {base: [*vars(base).values()] for base in holder.__mro__[:-1]}
        else:
            self._attribute(holder, name)

    def _inside(self, value: object, name: str) -> None:
        self.parts[id(value)] = name
        for part in changeable_parts(value):
            self.parts[id(_owner(part))] = name
            if is_array(part):
                self._arrays.append(part)
                self._elements += parts_of(part)
            else:
                self._containers += [part, part.values()] if isinstance(part, dict) else [part]
            if isinstance(part, defaultdict):
                self._attribute(part, "default_factory")

    def _read_objects(self) -> Iterator[object]:
        return chain(
            map(getattr, self._holders, self._names, repeat(MISSING)),
            map(dict.get, self._scopes, self._keys, repeat(MISSING)),
            *self._containers,
        )

    def _read_measures(self) -> list[object]:
        return [*map(len, self._containers), *map(_array_contents, self._arrays)]

    def unchanged(self) -> bool:
        if [*map(_CODE, self._functions)] != self._codes or not self._classes.unchanged():
            return False
        try:
            if not all(map(is_, self._read_objects(), self._objects)):
                return False
        except ValueError:  # a function's variable has been deleted
            return False
        if self._measures and self._read_measures() != self._measures:
            return False
        return not self.memos or not any(memo.is_stale() for memo in self.memos)


def _array_contents(array: Any) -> object:
    return array.dtype, array.shape, array.strides, array.tobytes()


# What a `functools.cache` of the rules holds.
#
# Compiled code calls the function itself. So it applies only while each result in the cache is the
# one that the function would give today.


def _entries_of(wrapper: Any) -> dict[Any, Any]:
    """There is no other way to the keys. Any results that are dicts come before them."""
    tables = [one for one in gc.get_referents(wrapper) if type(one) is dict]
    return [one for one in tables if one is not vars(wrapper)][-1]


def _keyword_mark() -> object:
    wrapper: Any = functools.cache(dict)
    wrapper(name=0)
    return next(iter(_entries_of(wrapper)))[0]


_MARK = _keyword_mark()


class Memo:
    def __init__(self, wrapper: Any) -> None:
        self.wrapper, self._entries = wrapper, _entries_of(wrapper)
        self._checked: dict[Any, Any] = {}

    def is_stale(self) -> bool:
        """Only the entries that have been added since the last call are worked out again."""
        try:
            new = [*takewhile(self._is_new, reversed(self._entries.items()))]
            for key, entry in reversed(new):
                args, named = self._arguments(key)
                held, fresh = self.wrapper(*args, **named), self.wrapper.__wrapped__(*args, **named)
                if held is not fresh and exactly(held) != exactly(fresh):
                    return True
                self._checked[key] = entry
        except Exception:  # it no longer gives a result at all
            return True
        if len(self._checked) > 2 * len(self._entries):
            self._checked = dict(self._entries)
        return False

    def _is_new(self, pair: tuple[Any, Any]) -> bool:
        return self._checked.get(pair[0], MISSING) is not pair[1]

    def _arguments(self, key: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """A key is one int or str, or else: arguments, a mark, names with their values, types."""
        if type(key) is not tuple:
            return (key,), {}
        marks = [place for place, part in enumerate(key) if part is _MARK]
        is_typed = self.wrapper.cache_parameters()["typed"]
        if not marks:
            return key[: len(key) // 2] if is_typed else key, {}
        args, rest = key[: marks[0]], key[marks[0] + 1 :]
        if is_typed:
            rest = rest[: (len(rest) - len(args)) // 3 * 2]
        return args, dict(zip(rest[::2], rest[1::2], strict=True))
