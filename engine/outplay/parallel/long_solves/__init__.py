"""One position that takes long: saving its solve as it goes, and spreading it over an executor.

This process holds the top of the tree, in `proofs` or `values`, and hands out its leaves as `jobs`
of about a second. That top is also all that a checkpoint needs.
"""

from __future__ import annotations

import contextlib
import math
import os
from collections.abc import Iterator
from time import monotonic, perf_counter
from typing import Any, Protocol

from outplay.engine.call import Call
from outplay.engine.runner import salt_from
from outplay.errors import ArgumentError
from outplay.parallel.executors import Dispatcher, check_executor
from outplay.parallel.long_solves.entries import Entries, Stock, harvested, sow
from outplay.parallel.long_solves.jobs import Job, Reply
from outplay.parallel.long_solves.proofs import ProofTree
from outplay.parallel.long_solves.values import ValueTree
from outplay.parallel.long_solves.whole import solve_whole
from outplay.searches.answers import Answer, LimitReached
from outplay.searches.solver import SOLVER
from outplay.searches.solver.progress import top_of

JOB_SECONDS = 1.0  # on a worker. Here, only a checkpoint has need of an end to it.
LOCAL_SECONDS = 0.25  # a shorter solve is over before a worker could have helped
SERVED = 16  # workers. For more, jobs are longer, so that this process can keep up.
SAVE_SECONDS, SAVING_SHARE = 2.0, 1 / 50  # the least between saves; of the time that they may take


class Checkpoint(Protocol):
    state: Any  # what was saved, or None
    nodes: int
    entries: Entries

    def reading(self) -> contextlib.AbstractContextManager[None]:
        """A fault that is met in the block is damage."""

    def save(self, state: dict[str, Any], nodes: int, entries: Entries) -> None: ...


def seconds_for(workers: int, jobs: int) -> float:
    """While some workers have no job, the others' are short, and so are soon split."""
    return JOB_SECONDS * (math.sqrt(max(workers / SERVED, 1)) if jobs >= workers else 1 / 10)


class LongSolve:
    """A call's guide. It outlasts the call, which may have to start again."""

    def __init__(self, checkpoint: Checkpoint | None, executor: Any) -> None:
        if executor is not None:
            check_executor(executor)
        self._checkpoint, self._executor = checkpoint, executor
        self._saved = checkpoint and checkpoint.state
        self._earlier = checkpoint.nodes if checkpoint else 0
        self._stock = Stock(checkpoint.entries if checkpoint else Entries())
        self._tree: Any = None
        self._salt, self._save_at = salt_from(os.urandom(8)), 0.0

    def guide(self, call: Call) -> LongSolve:
        spec, state, self._call = call.spec, call.state, call
        if spec.draws_repetitions and (spec.is_maxn or call.root.history):
            raise ArgumentError(
                "with REPEATS, checkpoint and executor take no history and no game of max-n, "
                "as a position's result then depends on the line that leads to it"
            )
        self._is_whole = spec.repeats and not (spec.is_maxn or spec.has_chance)
        if self._is_whole and self._executor is not None:
            message = "a game with REPEATS cannot be cut into jobs, and so is solved here"
            state.warn_once((type(call.game), "whole"), RuntimeWarning(message))
        self._inner = state.twin()
        self._dispatcher = None if self._executor is None else Dispatcher(state, self._executor)
        return self

    def solve(self, weak: bool, only: int) -> Answer:
        call = self._call
        kind: Any = ValueTree if call.spec.is_maxn or call.spec.has_chance else ProofTree
        with self._checkpoint.reading() if self._checkpoint else contextlib.nullcontext():
            self._tree = kind(call, weak, self._saved)
        self._sow()
        with self._saving():
            if self._is_whole:
                solve_whole(self._tree.bounds, self._save_if_due)
            else:
                self._work()
        return self._tree.answer()  # type: ignore[no-any-return]

    def reaches(self, raw: int, only: int) -> Answer | None:
        if self._is_whole:
            return SOLVER.reaches(self._call, None, raw, only)
        self._tree.ask_about(raw, only)
        with self._saving():
            self._work()
        return self._tree.answer()  # type: ignore[no-any-return]

    def proven_so_far(self) -> Answer:
        tree, nodes = self._tree, self._earlier + self._call.total_nodes()
        if self._is_whole:
            return tree.bounds.so_far(top_of(self._call.runner(SOLVER)), nodes)  # type: ignore[no-any-return]
        return tree.so_far(nodes)  # type: ignore[no-any-return]

    def _sow(self) -> None:
        if isinstance(self._tree, ProofTree):
            sow(self._call, self._stock.costliest())

    # Saving

    @contextlib.contextmanager
    def _saving(self) -> Iterator[None]:
        self._save_at = monotonic() + SAVE_SECONDS
        try:
            yield
        finally:
            self._saved = self._tree.to_json()
            self._save(self._saved)

    def _save_if_due(self) -> None:
        if self._checkpoint and monotonic() >= self._save_at:
            self._save(self._tree.to_json())

    def _save(self, state: dict[str, Any]) -> None:
        if not self._checkpoint:
            return
        started, call = monotonic(), self._call
        if self._is_whole:
            self._stock.add(harvested(call), started)
        try:
            self._checkpoint.save(
                state, self._earlier + call.total_nodes(), self._stock.costliest()
            )
        except ArgumentError as error:
            message = f"{error}; the solve goes on, and the file stays as it was meanwhile"
            call.state.warn_once((ArgumentError, str(error)), RuntimeWarning(message))
        self._save_at = monotonic() + max(SAVE_SECONDS, (monotonic() - started) / SAVING_SHARE)

    # Running jobs

    def _work(self) -> None:
        call, tree, flights = self._call, self._tree, dict[Any, Any]()
        here_until = perf_counter() + LOCAL_SECONDS
        try:
            while tree.is_open():
                if call.is_spent():
                    raise LimitReached
                if self._dispatcher and (left := here_until - perf_counter()) <= 0:
                    self._spread(self._dispatcher, flights)
                else:
                    seconds = left if self._dispatcher else 2 * JOB_SECONDS
                    for node in tree.next_jobs(1):
                        self._land(node, self._here(node, seconds))
                self._save_if_due()
                if call.on_poll:
                    call.on_poll()
        finally:
            for node in flights.values():
                node.is_running = False
            if self._dispatcher:
                self._dispatcher.cancel(flights)
        if self._dispatcher:  # for the line, and for later calls
            self._sow()

    def _job(self, node: Any, seconds: float, workers: int) -> Job:
        call, node.is_running = self._call, True
        nodes = None if call.node_limit is None else (call.node_limit - call.nodes) // workers + 1
        return Job(node.alpha, node.ply, seconds, nodes, self._salt)

    def _here(self, node: Any, seconds: float) -> Reply:
        call, before = self._call, self._call.nodes

        def watch(inner: Call) -> bool:
            call.nodes = before + inner.total_nodes()
            if call.on_poll:
                call.on_poll()
            return not call.is_late(perf_counter())

        job = self._job(node, seconds, 1)._replace(watch=watch)
        try:
            return job.run(self._inner, [node.game])[0]
        finally:
            call.nodes = before

    def _spread(self, dispatcher: Dispatcher, flights: dict[Any, Any]) -> None:
        workers = dispatcher.workers()
        if nodes := self._tree.next_jobs(max(workers - len(flights), 0)):
            seconds = seconds_for(workers, len(flights) + len(nodes))
            entries = self._stock.recent(2 * JOB_SECONDS)
            for node in nodes:
                job = self._job(node, seconds, workers)._replace(entries=entries)
                flights[dispatcher.submit(job.run, [node.game])] = node
        if flights and not any(flight.future.done() for flight in flights):
            dispatcher.wait()
        for flight in dispatcher.landed(flights):
            (reply,), _ = dispatcher.collect(flight)
            self._land(flights.pop(flight), reply)

    def _land(self, node: Any, reply: Reply) -> None:
        call, node.is_running = self._call, False
        call.nodes += reply.nodes
        call.deepest = max(call.deepest, node.ply + reply.deepest)
        self._stock.add(reply.entries, monotonic())
        self._tree.land(node, reply)
