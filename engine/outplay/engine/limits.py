"""Running a call's tasks within its limits, and on the engine's threads."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import TYPE_CHECKING, Any

from outplay.engine.halts import raise_halt
from outplay.engine.runner import Root, Runner
from outplay.searches.search import Search, Task
from outplay.searches.worker import NEXT_NODE, NO_LIMIT, STOPPED
from outplay.threads import timer

if TYPE_CHECKING:
    from outplay.engine.state import EngineState

HELP_AFTER_SECONDS = 0.0005  # a shorter task is over before a thread has woken
FEW_NODES = 256  # between polls, where the timer's thread cannot be waited for
UNLIMITED_SECONDS = 1.0  # what no limit counts as, when it is shared out


class Limits:
    """The part of a `Call` that knows nothing of positions.

    A compiled worker polls when its alarm is rung: by the timer, by `stop`, or by a helper that has
    finished. Its node count sets it off too, at a node limit or when the table must grow. Those two
    take effect only on the way into a node, so that the timer cannot move them.
    """

    started = 0.0
    deadline: float | None = None
    node_limit: int | None = None
    stopped = False
    on_poll: Callable[[], None] | None = None
    on_task: Callable[[Runner], None] | None = None  # after each, finished or not
    logged_plies = 0  # for a profile
    nodes = deepest = 0
    _recalled = False
    _stride = NO_LIMIT

    def __init__(self, state: EngineState) -> None:
        self.state = state
        self.totals: dict[str, int] = {}  # of the registers that the searches name
        self.running: list[Runner] = []  # the first is on the caller's thread
        self._thread = threading.get_ident()

    def stop(self) -> None:
        self.stopped = True
        self._ring()

    def recall(self) -> None:
        """Ends the task on every thread."""
        self._recalled = True
        self._ring()

    def _ring(self) -> None:
        for runner in self.running:
            runner.s.alarm = 0

    def tick(self, now: float) -> None:
        """A poll takes the GIL, so it is made at every tick only for Ctrl-C and for progress."""
        if self._recalled or self.is_late(now):
            self._ring()
        elif self.on_poll or self._thread == threading.main_thread().ident:
            for runner in self.running[:1]:
                runner.s.alarm = 0

    def is_late(self, now: float) -> bool:
        return self.stopped or (self.deadline is not None and now >= self.deadline)

    def is_spent(self) -> bool:
        """Whether any limit has been reached."""
        is_out = self.node_limit is not None and self.nodes >= self.node_limit
        return is_out or self.is_late(perf_counter())

    @contextlib.contextmanager
    def share(self, part: float) -> Iterator[None]:
        """Inside the block, the limits are this part of what is left of them."""
        now, deadline, nodes = perf_counter(), self.deadline, self.node_limit
        if deadline is None and nodes is None and part < 1:
            self.deadline = now + part * UNLIMITED_SECONDS
        if deadline is not None:
            self.deadline = min(deadline, now + (deadline - now) * part)
        if nodes is not None:
            self.node_limit = self.nodes + int((nodes - self.nodes) * part)
        try:
            yield
        finally:
            self.deadline, self.node_limit = deadline, nodes

    def total_nodes(self) -> int:
        return self.nodes + sum(runner.s.nodes for runner in self.running)

    def run_task(self, root: Root, search: Search, task: Task, given: dict[str, Any]) -> Runner:
        """Returns the worker that finished it."""
        first = self.state.runner(root, search)
        first.load(root, task, given)
        if self.logged_plies:
            first.s.logged_plies = self.logged_plies
        gather = None
        finished: list[tuple[Runner, int]] = []
        if self.state.threads > 1 and first.compiled and task in search.threaded:
            due = perf_counter() + HELP_AFTER_SECONDS
            gather = functools.partial(self._gather, root, given, due, finished)
        try:
            self._begin([first])
            halted = self.work(first, gather)
        finally:
            self.end()
        if self.on_task:
            self.on_task(first)
        if halted == STOPPED and finished:
            first, halted = finished[0]
        if halted:
            raise_halt(self.state, first, root, halted)
        return first

    def run_each(self, root: Root, runners: list[Runner], job: Callable[[Runner], int]) -> None:
        """Gives each loaded worker a thread and a job, which returns 0 or the reason for a halt."""
        pool, halts = self.state.pool, list[tuple[Runner, int]]()
        untouched = dict.fromkeys(runners)

        def do(runner: Runner) -> None:
            del untouched[runner]
            if halted := job(runner):
                halts.append((runner, halted))
                self.recall()

        try:
            self._begin(runners)
            pool.start([functools.partial(do, one) for one in runners[1:]], self.recall)
            do(runners[0])
            pool.wait()
            if not halts:
                for runner in [*untouched]:  # its thread had not yet woken
                    do(runner)
        finally:
            self.end()
        if halts:
            runner, halted = max(halts, key=lambda halt: halt[1] != STOPPED)
            raise_halt(self.state, runner, root, halted)

    def _begin(self, runners: list[Runner]) -> None:
        self.running, self._recalled = runners, False
        if runners[0].compiled and not timer.add(self):
            self._stride = FEW_NODES

    def end(self) -> None:
        """Calls the helpers back, and adds up what was done. To do it again does no harm."""
        try:
            self.state.pool.dismiss()
        finally:
            timer.listeners.discard(self)
        running, self.running, table = self.running, [], self.state.table
        for runner in running:
            s = runner.s
            self.nodes += (nodes := s.nodes)
            if runner.is_tabled:
                table.nodes += nodes
                table.stored += s.stored
            if s.deepest > self.deepest:
                self.deepest = s.deepest
            for name in runner.search.totals:
                self.totals[name] = self.totals.get(name, 0) + getattr(s, name)

    def work(self, runner: Runner, gather: Callable[[], None] | None = None) -> int:
        """Runs a loaded worker on this thread. Returns 0, or the reason why it halted."""

        def poll() -> bool:
            if self.on_poll and runner is self.running[0]:
                self.on_poll()
            if runner.s.nodes >= runner.due and not runner.s.is_arriving:
                runner.s.alarm = NEXT_NODE
                return self._may_go_on()
            if gather and len(self.running) == 1:
                gather()
            return self._set_alarm(runner, gather is not None)

        if not self._set_alarm(runner, gather is not None):
            runner.s.alarm = 0
        return runner.run(poll)

    def _set_alarm(self, runner: Runner, wants_help: bool) -> bool:
        """Whether the worker may go on."""
        s, table, count = runner.s, self.state.table, len(self.running)
        nodes, stride, left = s.nodes, self._stride, NO_LIMIT
        if self.node_limit is not None:
            left = self.node_limit - self.total_nodes()
            stride = min(stride, max(left // count, 1) if left > 0 else 0)
        if runner.is_tabled:
            more = nodes, s.stored
            for other in self.running:
                if other is not runner:
                    more = more[0] + other.s.nodes, more[1] + other.s.stored
            buckets, room = table.buckets, table.grow(*more)
            if table.buckets != buckets:
                self._ring()
            s.buckets, room = table.buckets, room if count == 1 else room // count + FEW_NODES
            stride = stride if stride < room else room
        if wants_help and count == 1:
            stride = min(stride, FEW_NODES)
        runner.due = nodes + stride
        s.alarm = min(runner.due, s.budget)
        return left > 0 and self._may_go_on()

    def _may_go_on(self) -> bool:
        """It is asked after the alarm is set, because that may have overwritten a ring."""
        if self._recalled or self.stopped:
            return False
        return self.deadline is None or perf_counter() < self.deadline

    def _gather(
        self, root: Root, given: dict[str, Any], due: float, finished: list[tuple[Runner, int]]
    ) -> None:
        """Has the other threads join a task that has proved long. The first to finish answers."""
        if perf_counter() < due:
            return
        state, first = self.state, self.running[0]

        def help_with(helper: Runner) -> None:
            if (halted := self.work(helper)) != STOPPED:
                finished.append((helper, halted))
                self.recall()

        helpers = [state.runner(root, first.search, n) for n in range(1, state.threads)]
        for helper in helpers:
            helper.load(root, first.task, given | {"parallel": True})
        state.table.clear_marks()
        first.s.parallel = True
        self.running = [first, *helpers]
        state.pool.start([functools.partial(help_with, one) for one in helpers], self.recall)
