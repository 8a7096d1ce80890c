"""One call's tasks, run within its limits and on the engine's threads."""

from __future__ import annotations

import threading
from collections.abc import Callable
from time import perf_counter
from typing import Any

from outplay.compiler import catalog
from outplay.compiler.ir import Fault
from outplay.errors import GameError
from outplay.kernel.worker import (
    ALL_MOVES,
    FIRST_GAME_FAULT,
    SEARCH,
    SOLVE,
    STOPPED,
    TOO_DEEP,
    TOO_WIDE,
)
from outplay.model import contract
from outplay.runtime.native import NativeRunner
from outplay.runtime.resources import Resources, salt_from
from outplay.runtime.runner import Binding, Runner

POLL_SECONDS = 0.02
HELP_AFTER_SECONDS = 0.0005  # a shorter task is over before a thread has started
_SEARCH_SALT, _FOG_SALT = 0x2545F4914F6CDD1D, 0x1B873593CC9E2D51


class LimitReached(Exception):
    """The time or the nodes ran out, or `stop` was called."""


class StartAgain(Exception):
    """The game has been compiled anew, or must now run as Python."""


class _Pace:
    """Sets a worker's alarm so that it polls about as often as the clock needs."""

    __slots__ = ("nodes", "stride", "time")

    def __init__(self, stride: int) -> None:
        self.nodes, self.time, self.stride = 0, perf_counter(), stride

    def next_stride(self, nodes: int, now: float, seconds: float) -> int:
        if nodes > self.nodes:
            rate = (nodes - self.nodes) / max(now - self.time, 1e-7)
            self.stride = max(min(int(rate * seconds), 4 * self.stride), 1)
        self.nodes, self.time = nodes, now
        return self.stride


class Session:
    def __init__(self, resources: Resources) -> None:
        self.resources = resources
        self.started = perf_counter()
        self.deadline: float | None = None
        self.node_limit: int | None = None
        self.stopped = False
        self.on_poll: Callable[[], None] | None = None
        self.on_task: Callable[[Runner], None] | None = None  # after each, finished or not
        self.nodes = self.horizons = self.deepest = 0
        self.running: list[Runner] = []
        self._done = False

    def stop(self) -> None:
        self.stopped = True
        self._wake()

    def _wake(self) -> None:
        for runner in self.running:
            runner.s.alarm = 0

    def total_nodes(self) -> int:
        return self.nodes + sum(runner.s.nodes for runner in self.running)

    def run(self, binding: Binding, solving: bool, task: int, given: dict[str, int]) -> Runner:
        """Runs a task, and returns the worker that finished it."""
        first = self.resources.runner(binding, solving)
        self.prime(first, binding, task, given)
        crew = None
        if self.resources.threads > 1 and first.compiled and task in (SOLVE, SEARCH):
            crew = None if first.traits["maxn"] else _Crew(self, binding, task, given)
        try:
            halted = self.work(first, crew)
        finally:
            helped = crew.dismiss() if crew else None
            self.settle_accounts(binding)
        if self.on_task:
            self.on_task(first)
        if halted == STOPPED and helped:
            first, halted = helped
        if halted:
            self.raise_halt(first, binding, halted)
        return first

    def prime(self, runner: Runner, binding: Binding, task: int, given: dict[str, int]) -> None:
        s, table = runner.s, self.resources.table
        runner.set_root(binding)
        s.depth, s.weak, s.only, s.fog = 0, 0, ALL_MOVES, 0
        for name, value in given.items():
            setattr(s, name, value)
        table.tasks += 1
        s.task, s.age, s.epoch = task, table.calls, table.tasks << 20
        s.nodes = s.horizons = s.draws = s.deepest = s.parallel = 0
        s.near_start = len(self.running) * table.near_buckets
        s.near_buckets, s.far_start, s.salt = table.near_buckets, table.far_start, binding.salt
        if runner.traits["repeats"] and s.only != ALL_MOVES:
            # A stored win may lead back through the root, which for one of its moves is a draw.
            s.salt ^= salt_from(binding.state)
        if not runner.traits["solving"]:
            s.salt ^= _SEARCH_SALT ^ _FOG_SALT * ((s.fog > 0) - (s.fog < 0))
        self._done = False
        self.running.append(runner)

    def work(self, runner: Runner, crew: _Crew | None = None, leads: bool = True) -> int:
        s, table = runner.s, self.resources.table
        careful = self.deadline is not None or crew is not None
        pace = _Pace(1 if not runner.compiled else 8 if careful else 2048)

        def set_alarm(stride: int, spent: int) -> None:
            stride = min(stride, table.grow(spent - self.nodes))
            if self.deadline is not None and s.buckets != table.buckets:
                stride = pace.stride = 1  # the next nodes may each wait for a fresh huge page
            if self.node_limit is not None:
                stride = min(stride, (self.node_limit - spent) // len(self.running))
            s.buckets, s.alarm = table.buckets, s.nodes + stride

        def poll() -> bool:
            if leads and self.on_poll:
                self.on_poll()
            now, spent = perf_counter(), self.total_nodes()
            left = 4 * POLL_SECONDS if self.deadline is None else self.deadline - now
            if left <= 0 or (self.node_limit is not None and spent >= self.node_limit):
                return False
            seconds = min(POLL_SECONDS, max(left / 4, 2e-4))
            if crew and not crew.gather(now, runner):
                seconds = HELP_AFTER_SECONDS / 2
            set_alarm(pace.next_stride(s.nodes, now, seconds), spent)
            return not (self.stopped or self._done)  # read last, so that no wake-up is lost

        set_alarm(pace.stride, self.nodes)
        if self.stopped or self._done or (self.deadline is not None and pace.time >= self.deadline):
            s.alarm = 0
        return runner.run(poll)

    def finish(self) -> None:
        """Calls every thread back."""
        self._done = True
        self._wake()

    def settle_accounts(self, binding: Binding) -> None:
        table = self.resources.table
        running, self.running = self.running, []
        for runner in running:
            s = runner.s
            self.nodes += s.nodes
            table.nodes += s.nodes
            self.horizons += s.horizons
            self.deepest = max(self.deepest, s.deepest)
            if s.draws:
                table.drawn.add(binding.salt)

    def raise_halt(self, runner: Runner, binding: Binding, halted: int) -> None:
        game = binding.game
        if halted == TOO_DEEP:
            raise contract.too_deep(game, bool(runner.traits["solving"]))
        if halted == TOO_WIDE:
            raise GameError(
                f"one line of play offered more than {runner.s.capacity:,} moves in all"
            )
        if halted < FIRST_GAME_FAULT:
            raise LimitReached
        assert isinstance(runner, NativeRunner)
        site = runner.program.site(halted - FIRST_GAME_FAULT)
        if site.fault is Fault.ENDLESS:
            raise GameError(f"{site.where.file}, line {site.where.line}: this loop never ends")
        if site.fault in (Fault.COUNTER_OVERFLOW, Fault.BOARD_OVERFLOW):
            catalog.widen(game, runner.program, site)
        else:
            if site.fault is Fault.RAISES:
                runner.repeat_fault(game)
            self.resources.fall_back(game, catalog.reject(game, runner.program, site))
        raise StartAgain


class _Crew:
    """The threads that join a task once it has proved long. The first to finish answers it."""

    def __init__(
        self, session: Session, binding: Binding, task: int, given: dict[str, int]
    ) -> None:
        self._session, self._order = session, (binding, task, given)
        self._due = perf_counter() + HELP_AFTER_SECONDS
        self._threads: list[threading.Thread] = []
        self._answers: list[tuple[Runner, int]] = []

    def gather(self, now: float, leader: Runner) -> bool:
        if now >= self._due and not self._threads:
            resources = self._session.resources
            resources.table.busy.bytes[:] = bytes(len(resources.table.busy.bytes))
            for number in range(1, resources.threads):
                helper = resources.runner(self._order[0], bool(leader.traits["solving"]), number)
                self._session.prime(helper, *self._order)
                helper.s.parallel = leader.s.parallel = 1
                self._threads.append(
                    threading.Thread(target=self._help, args=(helper,), daemon=True)
                )
            for thread in self._threads:
                thread.start()
        return bool(self._threads)

    def _help(self, helper: Runner) -> None:
        halted = self._session.work(helper, leads=False)
        if halted != STOPPED:
            self._answers.append((helper, halted))
            self._session.finish()

    def dismiss(self) -> tuple[Runner, int] | None:
        self._session.finish()
        join_all(self._threads)
        return self._answers[0] if self._answers else None


def join_all(threads: list[threading.Thread]) -> None:
    """Waits even through Ctrl-C, because the threads' workers are about to be used again."""
    interrupt: Any = None
    for thread in threads:
        while thread.is_alive():
            try:
                thread.join()
            except KeyboardInterrupt as error:
                interrupt = error
    if interrupt:
        raise interrupt
