"""Keeping locks sound across `os.fork`, whose child has only the thread that called it."""

from __future__ import annotations

import os
import weakref
from typing import Any, Protocol


class Renewable(Protocol):
    def after_fork(self) -> None:
        """Lets go of whatever the parent's other threads held."""


renewed: weakref.WeakSet[Renewable] = weakref.WeakSet()


def wait_for(lock: Any) -> None:
    """Makes a fork wait until the lock is free. The lock named last is waited for first."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )


def _renew() -> None:
    for one in [*renewed]:
        one.after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew)
