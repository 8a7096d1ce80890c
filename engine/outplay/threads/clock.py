"""One thread that tells the time to compiled searches, which never read a clock themselves."""

from __future__ import annotations

import contextlib
import threading
from math import inf
from queue import Empty, SimpleQueue
from time import perf_counter
from typing import Protocol

from outplay.errors import OutplayError
from outplay.threads import forks, stacks

TICK_SECONDS, LONGEST_TICK_SECONDS = 0.004, 0.02
IDLE_SECONDS = 0.25  # after which the thread ends


class Listener(Protocol):
    deadline: float | None

    def tick(self, now: float) -> None:
        """Called every few milliseconds, and at the deadline."""


class _Clock:
    def __init__(self) -> None:
        self.listeners: set[Listener] = set()
        self.after_fork()
        forks.renewed.add(self)

    def after_fork(self) -> None:
        self._running, self._bell = threading.Lock(), SimpleQueue[None]()
        self._wakes_at, self._wanted = inf, False

    def add(self, listener: Listener) -> bool:
        """Whether the listener will get its ticks. It leaves by dropping out of `listeners`."""
        self.listeners.add(listener)
        self._wanted = True
        if not self._running.locked():
            try:
                stacks.start(self._run)
            except OutplayError:
                return False
        elif listener.deadline is not None and listener.deadline < self._wakes_at:
            self._bell.put(None)
        return True

    def _run(self) -> None:
        """It takes the lock itself, so that Ctrl-C in `add` cannot leave that held."""
        while self._wanted and self._running.acquire(blocking=False):
            try:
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
            with contextlib.suppress(Empty):
                self._bell.get(timeout=due - now)

    def _tick(self, now: float) -> float:
        """Returns the next deadline."""
        deadlines = [inf]
        for listener in [*self.listeners]:
            listener.tick(now)
            deadlines.append(listener.deadline or inf)
        return min(deadline for deadline in deadlines if deadline > now)


clock = _Clock()
