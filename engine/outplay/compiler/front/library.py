"""What the translator puts in the place of functions and methods that are not written in Python."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


class StandIn(NamedTuple):
    function: Callable[..., Any]
    is_native: bool  # it is run on the translator's values, where another is translated
    settles: bool  # its arguments are first each made of one kind


# By the original, or by its dotted name if its module may not have been imported.
STAND_INS: dict[object, StandIn] = {}


def stands_for(*originals: object) -> Callable[[F], F]:
    """Marks a function of the prelude, which is translated like a game's own helpers."""
    return _register(originals, is_native=False, settles=False)


def native(*originals: object, settles: bool = True) -> Callable[[F], F]:
    """Marks a function that takes the machine and values, and answers at once."""
    return _register(originals, is_native=True, settles=settles)


def _register(originals: tuple[object, ...], is_native: bool, settles: bool) -> Callable[[F], F]:
    def register(function: F) -> F:
        STAND_INS.update(dict.fromkeys(originals, StandIn(function, is_native, settles)))
        return function

    return register


def stand_in(original: object) -> StandIn | None:
    found = _by_identity("numpy" in sys.modules).get(id(original))
    return found and found[1]


@functools.cache
def _by_identity(with_numpy: bool) -> dict[int, tuple[object, StandIn]]:
    found = {}
    for original, replacement in STAND_INS.items():
        if isinstance(original, str):
            module, *names = original.split(".")
            if not with_numpy:
                continue
            original = sys.modules[module]
            for name in names:  # a version of NumPy may lack it
                original = getattr(original, name, None)
        if original is not None:
            found[id(original)] = original, replacement
    return found
