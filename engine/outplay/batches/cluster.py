"""What is particular to Dask, which is an optional extra."""

from __future__ import annotations

import contextlib
import importlib
import sys
from collections.abc import Iterator
from typing import Any

from outplay.errors import ArgumentError, OutplayError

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
