"""Tells library code from the user's, and registers what stands in for the library's built-ins."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

_TRUSTED = (
    "outplay.compiler.",
    *(f"outplay.game.{one}" for one in ("contract", "scores", "views")),
)
_BASE_CLASSES = ("outplay.game.base", "outplay.adapters.easyai")


class StandIn(NamedTuple):
    function: Callable[..., Any]
    is_native: bool  # it is run on the translator's values, where another is translated
    settles: bool  # its arguments are first each made of one kind


# By the original, or by its dotted name if its module may not have been imported.
STAND_INS: dict[object, StandIn] = {}
SHORTCUTS: dict[int, Callable[..., Any]] = {}  # by the id of the original


def stands_for(*originals: object) -> Callable[[F], F]:
    """Marks a function of the prelude, which is translated like a game's own helpers."""
    return _register(originals, is_native=False, settles=False)


def native(*originals: object, settles: bool = True) -> Callable[[F], F]:
    """Marks a function that takes the machine and values, and answers at once."""
    return _register(originals, is_native=True, settles=settles)


def shortcut(*originals: object) -> Callable[[F], F]:
    """Marks a function that is tried before a stand-in. See `shortcuts`."""

    def register(function: F) -> F:
        SHORTCUTS.update(dict.fromkeys(map(id, originals), function))
        return function

    return register


def _register(originals: tuple[object, ...], is_native: bool, settles: bool) -> Callable[[F], F]:
    def register(function: F) -> F:
        STAND_INS.update(dict.fromkeys(originals, StandIn(function, is_native, settles)))
        return function

    return register


def stand_in(original: object) -> StandIn | None:
    found = _by_identity(len(sys.modules)).get(id(original))
    return found[1] if found else None


@functools.lru_cache(maxsize=1)
def _by_identity(modules: int) -> dict[int, tuple[object, StandIn]]:
    """It is made again after any import."""
    found = {}
    for original, replacement in STAND_INS.items():
        if isinstance(original, str):
            module, *names = original.split(".")
            original = sys.modules.get(module)
            for name in names:  # a version of NumPy may lack it
                original = getattr(original, name, None)
        if original is not None:
            found[id(original)] = original, replacement
    return found


# Whose code a function is


def is_ours(kind: type) -> bool:
    return kind.__module__.startswith(_TRUSTED)


@functools.lru_cache(maxsize=1024)
def is_trusted(function: FunctionType) -> bool:
    """Whether this is the library's own code, which the cache's key already covers."""
    return str(function.__globals__.get("__name__")).startswith(_TRUSTED)


@functools.lru_cache(maxsize=1024)
def is_users(function: FunctionType) -> bool:
    """Whether its lines are worth showing in an error."""
    module = str(function.__globals__.get("__name__"))
    package = module.partition(".")[0]
    if package in sys.stdlib_module_names or package == "numpy" or module.startswith("namedtuple_"):
        return False
    if function.__code__.co_filename == "<string>" and function.__name__.startswith("__"):
        return False  # a dataclass's
    return module not in _BASE_CLASSES and not is_trusted(function)
