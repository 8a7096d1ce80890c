"""Keeping an executor's workers busy, with a bounded number of chunks in flight."""

from __future__ import annotations

import os
import threading
import warnings
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor
from time import monotonic
from typing import Any, NamedTuple

from outplay.batches import cluster
from outplay.batches.chunks import Chunker
from outplay.batches.workers import Job, Packer, work
from outplay.errors import OutplayError
from outplay.model import arguments
from outplay.model.game import Game
from outplay.session.searcher import Searcher, Settings

RUNNING_EACH = 3  # chunks for each worker, so that it never waits for its next
HELD_EACH = 32  # chunks for each worker, counting the finished ones behind a slow one
HELD_POSITIONS_EACH = 16_384
RECOUNT_SECONDS = 2.0


class _Flight(NamedTuple):
    games: list[Game]
    future: Any


class Spreader:
    def __init__(self, searcher: Searcher, job: Job, executor: Any) -> None:
        cluster.check_executor(executor)
        self._dask = cluster.is_client(executor)
        self._job, self._executor = job, executor
        own = searcher.settings
        self._settings = Settings(own.table_mb, compiled=own.compiled, network=own.network)
        self._packer = None if isinstance(executor, ThreadPoolExecutor) else Packer()
        self._landed = threading.Event()
        self._workers, self._recount = 1, 0.0
        self._warned = False

    def run(
        self, chunker: Chunker, wanted: Callable[[list[Game]], list[Game]]
    ) -> Generator[tuple[list[Game], list[Any]]]:
        """Each chunk in order, with the answers for those of its games that are `wanted`."""
        held: deque[tuple[list[Game], _Flight]] = deque()
        running: list[_Flight] = []
        landed: dict[int, list[Any] | Exception] = {}
        more = True
        try:
            while more or held:
                self._landed.clear()
                for flight in [flight for flight in running if flight.future.done()]:
                    running = [other for other in running if other is not flight]
                    landed[id(flight)] = self._collect(flight, chunker)
                if held and id(held[0][1]) in landed:
                    chunk, flight = held.popleft()
                    answers = landed.pop(id(flight))
                    if isinstance(answers, Exception):
                        raise answers
                    yield chunk, answers
                elif more and self._has_room(len(running), [len(chunk) for chunk, _ in held]):
                    if more := bool(chunk := chunker.take()):
                        running.append(self._submit(wanted(chunk)))
                        held.append((chunk, running[-1]))
                else:
                    self._landed.wait(0.1)  # an endless wait could not be interrupted on Windows
        finally:
            for flight in running:
                if not self._dask or self._executor.status == "running":
                    flight.future.cancel()

    def _has_room(self, running: int, held: list[int]) -> bool:
        if monotonic() >= self._recount:  # a cluster's workers come and go
            self._workers, self._recount = self._count_workers(), monotonic() + RECOUNT_SECONDS
        return (
            running < RUNNING_EACH * self._workers
            and len(held) < HELD_EACH * self._workers
            and sum(held) < HELD_POSITIONS_EACH * self._workers
        )

    def _count_workers(self) -> int:
        if (client := cluster.client_behind(self._executor)) is None:
            return int(getattr(self._executor, "_max_workers", None) or os.cpu_count() or 1)
        try:
            return max(int(sum(client.nthreads().values())), 1)
        except (OSError, RuntimeError, AttributeError) as error:
            raise OutplayError(f"the Dask client has no scheduler: {error}") from None

    def _submit(self, games: list[Game]) -> _Flight:
        future: Any = Future()
        if not games:
            future.set_result(([], 0.0))
            return _Flight(games, future)
        for game in games:
            arguments.check_game(game)
        sent = self._packer.pack(games) if self._packer else games
        options = {"pure": False} if self._dask else {}
        try:
            future = self._executor.submit(_Task(self._job, self._settings, sent), **options)
        except BrokenExecutor as error:
            future.set_exception(error)
        except RuntimeError as error:
            raise OutplayError(f"the executor takes no work: {error}") from None
        future.add_done_callback(lambda _: self._landed.set())
        return _Flight(games, future)

    def _collect(self, flight: _Flight, chunker: Chunker) -> list[Any] | Exception:
        """An error is returned, to be raised once the chunks before it have been given out."""
        try:
            try:
                answers, seconds = flight.future.result()
            except Exception as error:
                if not isinstance(error, BrokenExecutor) and not cluster.is_killed_worker(error):
                    raise
                if not self._warned:
                    self._warned = True
                    message = "the executor lost a worker for good; its share is solved here"
                    warnings.warn(message, RuntimeWarning, stacklevel=2)
                answers, seconds = work(self._job, self._settings, flight.games)
        except CancelledError as error:
            return OutplayError(f"the executor cancelled the work: {error}")
        except Exception as error:
            return error
        chunker.learn(len(flight.games) or 64, seconds)
        return list(answers)


class _Task:
    """A call with its arguments inside, where Dask does not search them for tasks of its own."""

    __name__ = "outplay"

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __call__(self) -> tuple[list[Any], float]:
        return work(*self.arguments)
