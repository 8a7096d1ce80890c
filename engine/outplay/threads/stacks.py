"""The size of a thread's stack. Machine code that overran it would end the process."""

from __future__ import annotations

import _thread
import contextlib
import ctypes
import sys
import threading
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from typing import Any, TypeVar

from outplay.errors import OutplayError
from outplay.threads import forks

T = TypeVar("T")

MARGIN = 48 << 10  # left for a call back into Python
ENOUGH, ROOMY = 2 << 20, 16 << 20

_local = threading.local()
_settings_lock = threading.RLock()  # for those of the whole process
forks.wait_for(_settings_lock)


def _measure() -> tuple[int, int]:
    """The lowest address of this thread's stack and its size, or zeros if the system won't say."""
    low, size = ctypes.c_size_t(), ctypes.c_size_t()
    if sys.platform == "win32":
        ctypes.windll.kernel32.GetCurrentThreadStackLimits(ctypes.byref(low), ctypes.byref(size))
        return low.value, size.value - low.value
    system, thread = ctypes.CDLL(None), ctypes.c_size_t(threading.get_ident())
    if sys.platform == "darwin":
        top, length = system.pthread_get_stackaddr_np, system.pthread_get_stacksize_np
        top.restype = length.restype = ctypes.c_size_t
        return top(thread) - length(thread), length(thread)
    attributes = (ctypes.c_size_t * 32)()
    if hasattr(system, "pthread_getattr_np") and not system.pthread_getattr_np(thread, attributes):
        system.pthread_attr_getstack(attributes, ctypes.byref(low), ctypes.byref(size))
        system.pthread_attr_destroy(attributes)
    return low.value, size.value


def extent() -> tuple[int, int]:
    """The address below which a search on this thread must not go, and the stack's size."""
    try:
        return _local.extent  # type: ignore[no-any-return]
    except AttributeError:
        low, size = _measure()
        _local.extent = low + MARGIN, size
        return extent()


def start(function: Callable[..., object], *args: Any) -> None:
    """Starts a thread with room for any search, which does not keep the process alive.

    `threading` would wait for it to run, and Ctrl-C in that wait leaves its locks in doubt.
    """
    with _settings_lock:
        usual = _thread.stack_size()  # asking for it also resets it
        try:
            _thread.stack_size(ROOMY)
            _thread.start_new_thread(function, args)
        except RuntimeError as error:
            raise OutplayError(f"no thread could be started: {error}") from None
        finally:
            _thread.stack_size(usual)


def with_room(function: Callable[[], T]) -> T:
    """Calls the function, on another thread if this one's stack is small."""
    if not 0 < extent()[1] < ENOUGH:
        return function()
    outcome = SimpleQueue[Any]()

    def call() -> None:
        try:
            outcome.put((function(), None))
        except BaseException as error:
            outcome.put((None, error))

    start(call)
    answer, error = outcome.get()
    if error is not None:
        raise error
    return answer  # type: ignore[no-any-return]


@contextlib.contextmanager
def deep_recursion(frames: int) -> Iterator[None]:
    """Makes room for this many more Python frames. Threads may overlap in here."""
    with _settings_lock:
        sys.setrecursionlimit(sys.getrecursionlimit() + frames)
    try:
        yield
    finally:
        with _settings_lock:
            sys.setrecursionlimit(max(sys.getrecursionlimit() - frames, 1000))
