"""Compiling takes turns, because neither LLVM nor Numba can be entered by two threads at once."""

from __future__ import annotations

import functools
import gc
import importlib
import signal
import sys
from collections.abc import Callable
from threading import RLock, current_thread, main_thread
from typing import Any, ParamSpec, TypeVar

from outplay.threads import hold_across_fork, with_stack_room

P = ParamSpec("P")
T = TypeVar("T")

_lock = RLock()
hold_across_fork(_lock)


@functools.cache
def allow_logging() -> None:
    """Numba takes `logging`'s lock, and so does a fork. That must wait for the compiler first."""
    importlib.import_module("logging")
    hold_across_fork(_lock)


def import_whole(module: str) -> None:
    """Imports a module, and holds one Ctrl-C back until that is done. Neither Numba nor llvmlite
    can be imported again in a process where their import was cut short."""
    usual, is_main = signal.getsignal(signal.SIGINT), current_thread() is main_thread()
    if module in sys.modules or not (is_main and callable(usual)):
        importlib.import_module(module)
        return
    held = []

    def hold(*interrupt: Any) -> None:
        held.append(interrupt)
        signal.signal(signal.SIGINT, usual)

    try:
        signal.signal(signal.SIGINT, hold)
        importlib.import_module(module)
    finally:
        signal.signal(signal.SIGINT, usual)
        if held:
            usual(*held[0])


def with_compiler_lock(function: Callable[P, T]) -> Callable[P, T]:
    """Makes a function wait for its turn, and gives it a stack that LLVM will not overrun."""

    @functools.wraps(function)
    def call(*args: P.args, **keywords: P.kwargs) -> T:
        def locked() -> T:
            with _lock:
                # Compiling makes millions of objects and frees few, so looking for cycles is waste.
                was_collecting = gc.isenabled()
                try:
                    gc.disable()
                    return function(*args, **keywords)
                finally:
                    if was_collecting:
                        gc.enable()

        if "logging" in sys.modules:
            allow_logging()
        return with_stack_room(locked)

    return call
