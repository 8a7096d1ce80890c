"""Helper threads that last between calls.

Ctrl-C can strike the caller between any two steps here. So no step needs a later one to follow it,
and `dismiss` may be called any number of times.
"""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Callable, Sequence
from queue import Empty, SimpleQueue

from outplay.threads import forks, stacks

_WAIT_SECONDS = 0.002


class _Shift:
    """The jobs that were handed out together."""

    def __init__(self, jobs: Sequence[Callable[[], None]], recall: Callable[[], None]) -> None:
        self.jobs, self.recall = jobs, recall
        self.over = False
        self.working: set[int] = set()
        self.errors: list[BaseException] = []
        self.returned = SimpleQueue[None]()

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
            self.returned.put(None)


Inbox = SimpleQueue[_Shift | None]


def _serve(inbox: Inbox, number: int) -> None:
    while shift := inbox.get():
        shift.work(number)
        del shift  # which leads back to the crew


def _close(inboxes: list[Inbox]) -> None:
    for inbox in inboxes:
        inbox.put(None)


class Crew:
    """Its threads end when it is collected."""

    def __init__(self) -> None:
        self._inboxes: list[Inbox] = []
        self._shift: _Shift | None = None
        weakref.finalize(self, _close, self._inboxes).atexit = False
        forks.renewed.add(self)

    def after_fork(self) -> None:
        self._inboxes.clear()
        self._shift = None

    def hire(self, count: int) -> None:
        while len(self._inboxes) < count:
            stacks.start(_serve, inbox := Inbox(), len(self._inboxes))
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
            with contextlib.suppress(Empty):
                shift.returned.get(timeout=_WAIT_SECONDS)
        # A thread that wakes late still holds the shift, and must not hold the workers with it.
        self._shift, shift.jobs, shift.recall = None, (), lambda: None
        if shift.errors:
            del shift.errors[1:]
            raise shift.errors.pop()
