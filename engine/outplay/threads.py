"""What the library needs of threads. Nothing here knows about games or searches."""

from __future__ import annotations

import _thread
import contextlib
import ctypes
import os
import sys
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from math import inf
from queue import SimpleQueue
from time import perf_counter
from typing import Any, Protocol, TypeVar

from outplay.errors import OutplayError

# Keeping locks sound across `os.fork`, whose child has only the thread that called it.


class Renewable(Protocol):
    def after_fork(self) -> None:
        """Lets go of whatever the parent's other threads held."""


renewed_after_fork: weakref.WeakSet[Renewable] = weakref.WeakSet()


def hold_across_fork(lock: Any) -> None:
    """Makes a fork wait until the lock is free. The lock named last is waited for first."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )


def _renew() -> None:
    for one in [*renewed_after_fork]:
        one.after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew)


# The size of a thread's stack. Machine code that overran it would end the process.


T = TypeVar("T")

STACK_MARGIN = 48 << 10  # left for a call back into Python
ENOUGH, ROOMY = 1900 << 10, 16 << 20  # the main thread on Windows has just under 2 MiB

_local = threading.local()
_settings_lock = threading.RLock()  # for those of the whole process
hold_across_fork(_settings_lock)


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


def stack_extent() -> tuple[int, int]:
    """The address below which a search on this thread must not go, and the stack's size."""
    try:
        return _local.extent  # type: ignore[no-any-return]
    except AttributeError:
        low, size = _measure()
        _local.extent = low + STACK_MARGIN, size
        return stack_extent()


def start_thread(function: Callable[..., object], *args: Any) -> None:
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


def with_stack_room(function: Callable[[], T]) -> T:
    """Calls the function, on another thread if this one's stack is small."""
    if not 0 < stack_extent()[1] < ENOUGH:
        return function()
    outcome = SimpleQueue[Any]()

    def call() -> None:
        try:
            outcome.put((function(), None))
        except BaseException as error:
            outcome.put((None, error))

    start_thread(call)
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


# What other libraries reserve for each thread, in a process whose memory `ulimit` bounds.


BLAS_THREAD_BYTES = 80 << 20  # its stack and buffer, in NumPy's copy of OpenBLAS and in SciPy's
BLAS_SHARE = 1 / 8  # of the limit
_ARENA_MAX, _ARENAS = -8, 2  # glibc's setting, which bounds the 64 MiB that it reserves a thread


def spare_address_space() -> None:
    """With no limit, or where the user has chosen, it changes nothing."""
    if sys.platform != "linux":
        return
    import resource

    limits = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    if not (limits := [limit for limit in limits if limit != resource.RLIM_INFINITY]):
        return
    if "MALLOC_ARENA_MAX" not in os.environ:
        with contextlib.suppress(AttributeError, OSError):
            ctypes.CDLL(None).mallopt(_ARENA_MAX, _ARENAS)
    # OpenBLAS starts a thread for each core when it is loaded, and ends the process if it cannot.
    threads = max(int(min(limits) * BLAS_SHARE) // BLAS_THREAD_BYTES, 1)
    if threads < (os.cpu_count() or 1) and "OMP_NUM_THREADS" not in os.environ:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", str(threads))


# One thread that tells the time to compiled searches, which never read a clock themselves.


TICK_SECONDS, LONGEST_TICK_SECONDS = 0.004, 0.02
IDLE_SECONDS = 0.25  # after which the thread ends


class Listener(Protocol):
    deadline: float | None

    def tick(self, now: float) -> None:
        """Called every few milliseconds, and at the deadline."""


@contextlib.contextmanager
def _fine_clock() -> Iterator[None]:
    """Windows ends a wait only every 15.6 ms, unless it is asked for better."""
    with contextlib.ExitStack() as stack:
        if sys.platform == "win32":
            ctypes.windll.winmm.timeBeginPeriod(1)
            stack.callback(ctypes.windll.winmm.timeEndPeriod, 1)
        yield


class Bell:
    """A wait that always ends. That of `SimpleQueue.get` may not, in Python 3.11: if its time runs
    out just as it begins, it waits for ever. And Ctrl-C could leave an `Event`'s lock held."""

    def __init__(self) -> None:
        self._silence = threading.Lock()
        self._silence.acquire()

    def ring(self) -> None:
        with contextlib.suppress(RuntimeError):  # it has been rung already
            self._silence.release()

    def wait(self, seconds: float) -> None:
        self._silence.acquire(timeout=seconds)


class _Timer:
    def __init__(self) -> None:
        self.listeners: set[Listener] = set()
        self.after_fork()
        renewed_after_fork.add(self)

    def after_fork(self) -> None:
        self._running, self._bell = threading.Lock(), Bell()
        self._wakes_at, self._wanted = inf, False

    def add(self, listener: Listener) -> bool:
        """Whether the listener will get its ticks. It leaves by dropping out of `listeners`."""
        self.listeners.add(listener)
        self._wanted = True
        if not self._running.locked():
            try:
                start_thread(self._run)
            except OutplayError:
                return False
        elif listener.deadline is not None and listener.deadline < self._wakes_at:
            self._bell.ring()
        return True

    def _run(self) -> None:
        """It takes the lock itself, so that Ctrl-C in `add` cannot leave that held."""
        while self._wanted and self._running.acquire(blocking=False):
            try:
                with _fine_clock():
                    self._tick_until_idle()
            finally:
                self._running.release()

    def _tick_until_idle(self) -> None:
        due = ends_at = inf
        while (now := perf_counter()) < ends_at or self._wanted or self.listeners:
            self._wakes_at = inf
            if self._wanted or self.listeners:
                self._wanted, ends_at = False, now + IDLE_SECONDS
            # A late tick means that other threads want the GIL, and each poll would wait for it.
            pause = min(TICK_SECONDS + 4 * max(now - due, 0), LONGEST_TICK_SECONDS)
            self._wakes_at = due = min(now + pause, self._tick(now))
            self._bell.wait(due - now)

    def _tick(self, now: float) -> float:
        """Returns the next deadline."""
        deadlines = [inf]
        for listener in [*self.listeners]:
            listener.tick(now)
            deadlines.append(listener.deadline or inf)
        return min(deadline for deadline in deadlines if deadline > now)


timer = _Timer()


# Helper threads that last between calls.
#
# Ctrl-C can strike the caller between any two steps here. So no step needs a later one to follow
# it, and `dismiss` may be called any number of times.


_WAIT_SECONDS = 0.002


class _Shift:
    """The jobs that were handed out together."""

    def __init__(self, jobs: Sequence[Callable[[], None]], recall: Callable[[], None]) -> None:
        self.jobs, self.recall = jobs, recall
        self.over = False
        self.working: set[int] = set()
        self.errors: list[BaseException] = []
        self.returned = Bell()

    def work(self, number: int) -> None:
        self.working.add(number)  # before the look at `over`, so that `dismiss` misses nobody
        try:
            if not self.over:
                self.jobs[number]()
        except BaseException as error:
            self.errors.append(error)
            self.recall()
        finally:
            self.working.discard(number)
            self.returned.ring()


Inbox = SimpleQueue[_Shift | None]


def _serve(inbox: Inbox, number: int) -> None:
    while shift := inbox.get():
        shift.work(number)
        del shift  # which leads back to the crew


def _close(inboxes: list[Inbox]) -> None:
    for inbox in inboxes:
        inbox.put(None)


class ThreadPool:
    """Its threads end when it is collected."""

    def __init__(self) -> None:
        self._inboxes: list[Inbox] = []
        self._shift: _Shift | None = None
        weakref.finalize(self, _close, self._inboxes).atexit = False
        renewed_after_fork.add(self)

    def after_fork(self) -> None:
        self._inboxes.clear()
        self._shift = None

    def hire(self, count: int) -> None:
        while len(self._inboxes) < count:
            start_thread(_serve, inbox := Inbox(), len(self._inboxes))
            self._inboxes.append(inbox)

    def start(self, jobs: Sequence[Callable[[], None]], recall: Callable[[], None]) -> None:
        """Gives each job a thread. `recall` must make the jobs return soon."""
        self.hire(len(jobs))
        self._shift = shift = _Shift(jobs, recall)
        for inbox in self._inboxes[: len(jobs)]:
            inbox.put(shift)

    def wait(self) -> None:
        """Waits for the jobs that have begun. No other begins."""
        self._end(recalling=False)

    def dismiss(self) -> None:
        """Calls the threads back, and waits until they are."""
        self._end(recalling=True)

    def _end(self, recalling: bool) -> None:
        if (shift := self._shift) is None:
            return
        shift.over = True
        while shift.working:
            if recalling:
                shift.recall()
            shift.returned.wait(_WAIT_SECONDS)
        # A thread that wakes late still holds the shift, and must not hold the workers with it.
        self._shift, shift.jobs, shift.recall = None, (), lambda: None
        if shift.errors:
            del shift.errors[1:]
            raise shift.errors.pop()
