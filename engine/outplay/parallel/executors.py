"""Keeping an executor's workers busy, with a bounded number of chunks in flight."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sized
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor
from dataclasses import dataclass
from time import monotonic, perf_counter
from typing import Any

from outplay.engine.state import EngineState, Settings
from outplay.errors import ArgumentError, OutplayError
from outplay.game import arguments
from outplay.game.base import Game
from outplay.game.states import clone
from outplay.parallel.workers import Job, Packer, work

RUNNING_EACH = 3  # chunks for each worker, so that it never waits for its next
HELD_EACH = 32  # chunks for each worker, counting the finished ones behind a slow one
HELD_POSITIONS_EACH = 16_384
RECOUNT_SECONDS, WAIT_SECONDS = 2.0, 0.1


@dataclass(eq=False)
class Flight:
    job: Job
    games: list[Game]
    future: Any


class Dispatcher:
    """Hands jobs to an executor's workers, which have the settings of an engine."""

    def __init__(self, state: EngineState, executor: Any) -> None:
        check_executor(executor)
        self._dask, self._executor = is_client(executor), executor
        own = state.settings
        self._settings = Settings(own.table_mb, compiled=own.compiled, network=own.network)
        self._packer = None if isinstance(executor, ThreadPoolExecutor) else Packer()
        self._landed = threading.Event()
        self._workers, self._recount = 1, 0.0
        self._warned = False

    def workers(self) -> int:
        if monotonic() >= self._recount:  # a cluster's come and go
            self._workers, self._recount = self._count_workers(), monotonic() + RECOUNT_SECONDS
        return self._workers

    def _count_workers(self) -> int:
        if (client := client_behind(self._executor)) is None:
            return int(getattr(self._executor, "_max_workers", None) or os.cpu_count() or 1)
        try:
            return max(int(sum(client.nthreads().values())), 1)
        except (OSError, RuntimeError, AttributeError) as error:
            raise OutplayError(f"the Dask client has no scheduler: {error}") from None

    def submit(self, job: Job, games: list[Game]) -> Flight:
        future: Any = Future()
        if not games:
            future.set_result(([], 0.0))
            return Flight(job, games, future)
        for game in games:
            arguments.check_game(game)
        sent = self._packer.pack(games) if self._packer else games
        options = {"pure": False} if self._dask else {}
        try:
            future = self._executor.submit(_Task(job, self._settings, sent), **options)
        except BrokenExecutor as error:
            future.set_exception(error)
        except RuntimeError as error:
            raise OutplayError(f"the executor takes no work: {error}") from None
        future.add_done_callback(lambda _: self._landed.set())
        return Flight(job, games, future)

    def landed(self, flights: Iterable[Flight]) -> list[Flight]:
        self._landed.clear()
        return [flight for flight in flights if flight.future.done()]

    def wait(self) -> None:
        """Until one lands, or for a moment: an endless wait could not be interrupted on Windows."""
        self._landed.wait(WAIT_SECONDS)

    def collect(self, flight: Flight) -> tuple[list[Any], float]:
        """Its answers, and the seconds that they took."""
        try:
            return flight.future.result()  # type: ignore[no-any-return]
        except CancelledError as error:
            raise OutplayError(f"the executor cancelled the work: {error}") from None
        except Exception as error:
            if not isinstance(error, BrokenExecutor) and not is_killed_worker(error):
                raise
        if not self._warned:
            self._warned = True
            message = "the executor lost a worker for good; its share is solved here"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        return work(flight.job, self._settings, flight.games)

    def cancel(self, flights: Iterable[Flight]) -> None:
        for flight in flights:
            if not self._dask or self._executor.status == "running":
                flight.future.cancel()


def spread(
    dispatcher: Dispatcher, job: Job, chunker: Chunker, wanted: Callable[[list[Game]], list[Game]]
) -> Generator[tuple[list[Game], list[Any]]]:
    """Each chunk in order, with the answers for those of its games that are `wanted`."""
    held: deque[tuple[list[Game], Flight]] = deque()
    running: list[Flight] = []
    landed: dict[Flight, list[Any] | Exception] = {}
    more = True
    try:
        while more or held:
            for flight in dispatcher.landed(running):
                running.remove(flight)
                try:
                    landed[flight], seconds = dispatcher.collect(flight)
                    chunker.learn(len(flight.games) or 64, seconds)
                except Exception as error:  # it is raised once the chunks before it are given out
                    landed[flight] = error
            if held and held[0][1] in landed:
                chunk, flight = held.popleft()
                if isinstance(answers := landed.pop(flight), Exception):
                    raise answers
                yield chunk, answers
            elif more and _has_room(dispatcher.workers(), len(running), [len(c) for c, _ in held]):
                if more := bool(chunk := chunker.take()):
                    running.append(dispatcher.submit(job, wanted(chunk)))
                    held.append((chunk, running[-1]))
            else:
                dispatcher.wait()
    finally:
        dispatcher.cancel(running)


def _has_room(workers: int, running: int, held: list[int]) -> bool:
    return (
        running < RUNNING_EACH * workers
        and len(held) < HELD_EACH * workers
        and sum(held) < HELD_POSITIONS_EACH * workers
    )


class _Task:
    """A call with its arguments inside, where Dask does not search them for tasks of its own."""

    __name__ = "outplay"

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __call__(self) -> tuple[list[Any], float]:
        return work(*self.arguments)


# Cutting a stream of positions into chunks that each take about the same time.


CHUNK_SECONDS = 0.1
LARGEST_CHUNK = 4096


class Chunker:
    """Starts small, because nothing is known yet of how hard the positions are.

    A generator may go on to play in a game that it has given, so its games are copied.
    """

    def __init__(self, games: Iterable[Game], least: int = 1) -> None:
        try:
            self._games = iter(games)
        except TypeError:
            kind = type(games).__name__
            raise ArgumentError(f"games must be a list or other iterable, not {kind}") from None
        self._size = self._least = least
        self._copies = not isinstance(games, Sized)
        self._failure: Exception | None = None

    def take(self) -> list[Game]:
        """The next chunk, which is empty at the end. A slow source gets a short one."""
        chunk: list[Game] = []
        if self._failure:
            return chunk
        due, size = perf_counter() + CHUNK_SECONDS, self._size
        try:
            for game in self._games:
                chunk.append(clone(game) if self._copies and isinstance(game, Game) else game)
                if len(chunk) >= size or perf_counter() > due:
                    break
        except Exception as error:
            self._failure = error
        return chunk

    def learn(self, count: int, seconds: float, least: int = 1) -> None:
        fitting = int(count * CHUNK_SECONDS / max(seconds, 1e-6))
        self._size = max(
            min(fitting, max(2 * count, self._size), LARGEST_CHUNK), self._least, least
        )

    def finish(self) -> None:
        """Raises what the source raised, now that the positions before it have their answers."""
        if self._failure:
            raise self._failure


# What is particular to Dask, which is an optional extra.


CONNECT_SECONDS = 5.0


@contextlib.contextmanager
def connect(address: str, seconds: float = CONNECT_SECONDS) -> Iterator[Any]:
    """A client of the Dask scheduler at this address."""
    if not isinstance(address, str) or not address.strip():  # Dask would start a cluster
        raise ArgumentError(f"a scheduler's address is like tcp://HOST:8786, not {address!r}")
    try:
        distributed = importlib.import_module("distributed")
    except ImportError:
        raise OutplayError("a cluster needs Dask: pip install 'outplay[cluster]'") from None
    try:
        client = distributed.Client(address, timeout=seconds, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise ArgumentError(f"{address!r} is not a scheduler's address: {error}") from None
    except (OSError, RuntimeError):
        raise OutplayError(
            f"no Dask scheduler answered at {address} within {seconds:g} s"
        ) from None
    with client:
        yield client


def is_client(executor: object) -> bool:
    distributed = sys.modules.get("distributed")
    return distributed is not None and isinstance(executor, distributed.Client)


def check_executor(executor: object) -> None:
    from concurrent.futures import Executor  # which is slow to import

    if not (is_client(executor) or isinstance(executor, Executor)):
        raise ArgumentError(
            f"executor must be a concurrent.futures.Executor or a Dask Client, not {executor!r}"
        )


def client_behind(executor: Any) -> Any:
    """The Dask client that this is, or whose `get_executor()` it is. Otherwise None."""
    client = getattr(executor, "_client", executor)  # Dask gives no public way to it
    return client if is_client(client) else None


def is_killed_worker(error: BaseException) -> bool:
    """Whether Dask has given a task up, because one worker after another died under it."""
    distributed = sys.modules.get("distributed")
    return distributed is not None and isinstance(error, distributed.KilledWorker)
