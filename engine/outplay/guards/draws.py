"""Noticing where a call draws random numbers or reads the clock, without touching a generator."""

from __future__ import annotations

import gc
import random
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

_GLOBAL = random.random.__self__  # type: ignore[attr-defined]
_CLOCKS = ("time", "perf_counter", "monotonic", "process_time", "thread_time")
_SOURCES = frozenset(
    {"random", "getrandbits", "seed", "urandom", "getrandom", "now", "utcnow", "today"}
    | {*_CLOCKS, *(f"{clock}_ns" for clock in _CLOCKS)}
)


class Site(NamedTuple):
    """The user's line that drew. NumPy's generators do not show theirs."""

    file: str = ""
    line: int = 0
    shuffles: bool = False
    private: bool = False  # from a generator that is copied with the game


UNTRACED = Site(line=-2)  # a profiler is running, which could not be put back


def traced(generators: list[Any], call: Callable[..., T], *args: Any) -> tuple[T, set[Site]]:
    """What the call gives, and where it drew. `generators` are those that all copies share."""
    sites, before = set[Site](), numpy_states(generators)
    if sys.getprofile() is not None:
        answer, sites = call(*args), {UNTRACED}
    else:
        try:
            sys.setprofile(listener(generators, lambda site, _: sites.add(site)))
            answer = call(*args)
        finally:
            sys.setprofile(None)
    if before != numpy_states(generators):
        sites.add(Site())
    return answer, sites


def listener(generators: list[Any], drawn: Callable[[Site, FrameType], object]) -> Any:
    """A function for `sys.setprofile`, which reports each draw."""
    sorting = 0

    def listen(frame: FrameType, event: str, function: Any) -> None:
        nonlocal sorting
        if event[1] != "_":
            return
        if (name := function.__name__) in ("sort", "sorted"):
            sorting += 1 if event == "c_call" else -1
        elif event == "c_call" and name in _SOURCES and not _is_aside(frame):
            source = function.__self__
            shared = source is _GLOBAL or source in generators
            private = isinstance(source, random.Random) and not shared
            drawn(_site(frame, private and name != "seed", bool(sorting)), frame)

    return listen


def _is_aside(frame: FrameType | None) -> bool:
    """A log's records are stamped with the time. So is the garbage collector timed, by callbacks
    that may run in the midst of a rule."""
    callbacks = [getattr(callback, "__code__", None) for callback in gc.callbacks]
    while frame and not frame.f_globals.get("__name__", "").startswith("outplay.guards"):
        if frame.f_code in callbacks or frame.f_globals.get("__name__") == "logging":
            return True
        frame = frame.f_back
    return False


def _site(frame: FrameType, private: bool, shuffles: bool) -> Site:
    while frame.f_back and frame.f_globals.get("__name__") in ("random", "secrets", "uuid"):
        shuffles |= frame.f_code.co_name in ("shuffle", "sample")
        frame = frame.f_back
    return Site(frame.f_code.co_filename, frame.f_lineno, shuffles, private)


def numpy_states(generators: list[Any]) -> list[bytes]:
    import pickle  # few games need it, and it is slow to load

    return [
        pickle.dumps(one.get_state(False) if hasattr(one, "get_state") else one.bit_generator.state)
        for one in generators
        if hasattr(one, "get_state") or hasattr(one, "bit_generator")
    ]
