"""Compiling takes turns, because neither LLVM nor Numba can be entered by two threads at once."""

from __future__ import annotations

import functools
import importlib
import sys
import threading
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from outplay.threads import forks, stacks

P = ParamSpec("P")
T = TypeVar("T")

_lock = threading.RLock()
forks.wait_for(_lock)


@functools.cache
def allow_logging() -> None:
    """Numba takes `logging`'s lock, and so does a fork. That must wait for the compiler first."""
    importlib.import_module("logging")
    forks.wait_for(_lock)


def in_turn(function: Callable[P, T]) -> Callable[P, T]:
    """Makes a function wait for its turn, and gives it a stack that LLVM will not overrun."""

    @functools.wraps(function)
    def call(*args: P.args, **keywords: P.kwargs) -> T:
        def locked() -> T:
            with _lock:
                return function(*args, **keywords)

        if "logging" in sys.modules:
            allow_logging()
        return stacks.with_room(locked)

    return call
