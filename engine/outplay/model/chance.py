"""What stands for chance in `turn()`, and telling a game that has chance from one that has none.

That cannot wait until a search meets chance, because it decides what every score means.
"""

from __future__ import annotations

import enum
import functools
import gc
import sys
import types
import weakref
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from outplay.model.states import ATOMS, attributes


class Mover(enum.IntEnum):
    CHANCE = -5  # not -1, which a game that numbers its players wrongly must still be told of

    def __repr__(self) -> str:
        return self.name


CHANCE = Mover.CHANCE

_NOT_RULES = frozenset({"numpy", "outplay", *sys.stdlib_module_names})
_HOLDERS = (list, tuple, dict, set, frozenset, deque, types.SimpleNamespace, types.CellType)
_WRAPPERS = (property, staticmethod, classmethod, types.MethodType, functools.partial)

# Classes whose `turn()` has given CHANCE as a bare number, as it may from a NumPy array.
met_in: weakref.WeakSet[type] = weakref.WeakSet()


def has_chance(game: Any) -> bool:
    """Whether the game's code names CHANCE, or its data holds it."""
    kind: type = type(game)
    return _is_named_by(kind) or _reaches(attributes(game).values(), game)


def may_have_chance(game: Any) -> bool:
    return type(game) in met_in or has_chance(game)


@functools.lru_cache(maxsize=256)
def _is_named_by(kind: type) -> bool:
    return _reaches([kind], None)


def _reaches(values: Iterable[Any], game: Any) -> bool:
    waiting, seen = [*values], {id(game): game}
    while waiting:
        if (value := waiting.pop()) is CHANCE:
            return True
        if type(value) not in ATOMS and id(value) not in seen:
            seen[id(value)] = value
            if game is not None and isinstance(value, type):
                waiting += [CHANCE] * _is_named_by(value)
            else:
                waiting += _inside(value)
    return False


def _inside(value: Any) -> Iterable[Any]:
    if isinstance(value, type):
        return [*value.__bases__, *vars(value).values()] if _is_rules(value) else ()
    if isinstance(value, types.FunctionType):
        return _named_in(value) if _is_rules(value) else [getattr(value, "__wrapped__", None)]
    if isinstance(value, _HOLDERS + _WRAPPERS) or _is_rules(type(value)):
        parts = gc.get_referents(value)
        return () if ATOMS.issuperset(map(type, parts)) else parts
    return [getattr(value, "__wrapped__", None)] if callable(value) else ()


def _is_rules(defined: Any) -> bool:
    module = defined.__module__ or ""
    return module.partition(".")[0] not in _NOT_RULES or module.startswith("outplay.games")


def _named_in(function: types.FunctionType) -> list[Any]:
    names = {*_names(function.__code__)}
    found = [*map(function.__globals__.get, names), *map(sys.modules.get, names)]
    found += gc.get_referents(*function.__closure__ or ())
    modules = [value for value in found if isinstance(value, types.ModuleType)]
    return [*found, function.__defaults__, *(vars(m).get(name) for m in modules for name in names)]


def _names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for part in code.co_consts:
        yield from _names(part) if isinstance(part, types.CodeType) else ()
