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


def traced(generators: list[Any], call: Callable[..., T], *args: Any) -> tuple[T, set[Site]]:
    """What the call gives, and where it drew. `generators` are those that all copies share."""
    sites: set[Site] = set()

    def listen(frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call" and function.__name__ in _SOURCES and not _is_collectors(frame):
            source = function.__self__
            shared = source is _GLOBAL or source in generators
            private = isinstance(source, random.Random) and not shared
            sites.add(_site(frame, private and function.__name__ != "seed"))

    if sys.getprofile() is not None:  # somebody else's, which could not be put back
        return call(*args), {Site()}
    before = _numpy_states(generators)
    try:
        sys.setprofile(listen)
        answer = call(*args)
    finally:
        sys.setprofile(None)
    if before != _numpy_states(generators):
        sites.add(Site())
    return answer, sites


def _is_collectors(frame: FrameType | None) -> bool:
    """Libraries time the garbage collector by callbacks, which may run in the midst of a rule."""
    callbacks = [getattr(callback, "__code__", None) for callback in gc.callbacks]
    while callbacks and frame and frame.f_code is not traced.__code__:
        if frame.f_code in callbacks:
            return True
        frame = frame.f_back
    return False


def _site(frame: FrameType, private: bool) -> Site:
    shuffles = False
    while frame.f_back and frame.f_globals.get("__name__") in ("random", "secrets", "uuid"):
        shuffles |= frame.f_code.co_name in ("shuffle", "sample")
        frame = frame.f_back
    return Site(frame.f_code.co_filename, frame.f_lineno, shuffles, private)


def _numpy_states(generators: list[Any]) -> list[bytes]:
    import pickle  # few games need it, and it is slow to load

    return [
        pickle.dumps(one.get_state(False) if hasattr(one, "get_state") else one.bit_generator.state)
        for one in generators
        if hasattr(one, "get_state") or hasattr(one, "bit_generator")
    ]
