"""The codecs of Python's own values. A subclass may hold more, so `copy` is asked about those."""

from __future__ import annotations

import copy
import functools
from collections import deque
from collections.abc import Iterable
from operator import is_
from typing import Any

from outplay.game.codecs.base import (
    ATOMS,
    LONG_TUPLE,
    READERS,
    TABLES,
    Codec,
    Memo,
    boiled_down,
    copied,
    is_immutable,
    loose,
    read,
    registered,
    written,
)

_COLLECTIONS: tuple[Any, ...] = list, tuple, set, frozenset, deque, bytes, bytearray
CONTAINERS = list, tuple, deque, set, frozenset, dict


def is_subclassed(kind: Any) -> bool:
    """Whether it is a container of the user's own, such as a named tuple."""
    is_container = isinstance(kind, type) and issubclass(kind, CONTAINERS)
    return is_container and kind.__module__ not in ("builtins", "collections")


@registered
class Collection(Codec):
    @staticmethod
    def suits(kind: type) -> bool:
        return issubclass(kind, _COLLECTIONS)

    def loose(self, value: Any, parents: tuple[int, ...]) -> Any:
        if isinstance(value, bytes):
            return super().loose(value, parents)
        if isinstance(value, tuple) and len(value) > LONG_TUPLE and _is_table(value):
            return boiled_down(value, lambda table: tuple(map(loose, table)), 200)
        items = [item if type(item) is int else loose(item, parents) for item in value]
        return (
            ("set", *sorted(items, key=repr)) if isinstance(value, set | frozenset) else (*items,)
        )

    def written(self, value: Any) -> Any:
        tag = next(kind for kind in _COLLECTIONS if isinstance(value, kind)).__name__
        return [tag, [written(item) for item in value]]


def _is_table(value: object) -> bool:
    """Immutable in all that `loose` shows, which leaves out a subclass's attributes."""
    return is_immutable(value) or (
        isinstance(value, tuple | frozenset) and all(map(_is_table, value))
    )


def _read_collection(kind: Any, content: list[Any], like: Any) -> Any:
    olds = like if isinstance(like, list | tuple) and like else [None]
    items = [read(item, olds[place % len(olds)]) for place, item in enumerate(content)]
    return like._make(items) if hasattr(like, "_make") else kind(items)


READERS.update({k.__name__: functools.partial(_read_collection, k) for k in _COLLECTIONS})


@registered
class List(Collection):
    name = "list"

    @staticmethod
    def suits(kind: type) -> bool:
        return kind is list

    def copy(self, value: Any, memo: Memo) -> Any:
        twin = memo[id(value)] = value[:]
        if not ATOMS.issuperset(map(type, value)):
            twin[:] = [copied(item, memo) for item in value]
        return twin

    def parts(self, value: Any) -> Iterable[Any]:
        return value  # type: ignore[no-any-return]

    def exact(self, value: Any, seen: Memo) -> Any:
        if ATOMS.issuperset(map(type, value)):
            return self.label, [*value]
        return super().exact(value, seen)


@registered
class Deque(List):
    name = "deque"

    @staticmethod
    def suits(kind: type) -> bool:
        return kind is deque

    def copy(self, value: Any, memo: Memo) -> Any:
        twin = memo[id(value)] = deque(maxlen=value.maxlen)
        twin.extend([copied(item, memo) for item in value])
        return twin

    def exact(self, value: Any, seen: Memo) -> Any:
        return value.maxlen, super().exact(value, seen)


@registered
class Set(List):
    name = "set"

    @staticmethod
    def suits(kind: type) -> bool:
        return kind is set

    def copy(self, value: Any, memo: Memo) -> Any:
        twin = memo[id(value)] = {copied(item, memo) for item in value}
        return twin


@registered
class Tuple(List):
    name = "tuple"
    has_identity = False

    @staticmethod
    def suits(kind: type) -> bool:
        """A named tuple has no `__dict__`, unless it is of a subclass."""
        return (issubclass(kind, tuple) and not kind.__dictoffset__) or kind is frozenset

    def copy(self, value: Any, memo: Memo) -> Any:
        if is_immutable(value):
            return value
        items = [copied(item, memo) for item in value]
        if id(value) in memo or all(map(is_, items, value)):  # an item may lead back to it
            return memo.get(id(value), value)
        base: Any = frozenset if self.kind is frozenset else tuple
        return memo.setdefault(id(value), base.__new__(self.kind, items))

    def exact(self, value: Any, seen: Memo) -> Any:
        if len(value) > LONG_TUPLE and is_immutable(value) and id(value) in TABLES:
            return boiled_down(value, lambda table: List.exact(self, table, {}), 0)
        return super().exact(value, seen)


@registered
class Mapping(Codec):
    @staticmethod
    def suits(kind: type) -> bool:
        return issubclass(kind, dict)

    def loose(self, value: Any, parents: tuple[int, ...]) -> Any:
        pairs = [(loose(key, parents), loose(item, parents)) for key, item in value.items()]
        return "dict", *sorted(pairs, key=repr)

    def written(self, value: Any) -> Any:
        return ["dict", [[written(key), written(item)] for key, item in value.items()]]


def _read_dict(content: list[Any], like: Any) -> Any:
    made = copy.copy(like) if isinstance(like, dict) else {}
    made.clear()
    made.update((read(key, None), read(item, None)) for key, item in content)
    return made


READERS["dict"] = _read_dict


@registered
class Dict(Mapping):
    name = "dict"

    @staticmethod
    def suits(kind: type) -> bool:
        return kind is dict

    def copy(self, value: Any, memo: Memo) -> Any:
        twin = memo[id(value)] = {}
        if ATOMS.issuperset(map(type, value.values())) and all(map(is_immutable, value)):
            twin.update(value)
        else:
            twin.update({copied(key, memo): copied(item, memo) for key, item in value.items()})
        return twin

    def parts(self, value: Any) -> Iterable[Any]:
        return *value, *value.values()


@registered
class Atom(Collection):
    name = "atom"
    has_identity = False

    @staticmethod
    def suits(kind: type) -> bool:
        return kind in ATOMS or kind is range

    def copy(self, value: Any, memo: Memo) -> Any:
        return value

    def parts(self, value: Any) -> Iterable[Any]:
        return [repr(value)]

    def loose(self, value: Any, parents: tuple[int, ...]) -> Any:
        return int(value) if type(value) is bool else value

    def written(self, value: Any) -> Any:
        if type(value) is range:
            raise TypeError
        return super().written(value) if type(value) is bytes else value
