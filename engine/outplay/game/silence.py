"""Keeps rules that print or log quiet while a call runs them as Python, as it does at the root.

Only what the rules themselves write is dropped, and only on a thread that is in such a call. So a
progress report still shows, and so does a move that another thread plays.
"""

from __future__ import annotations

import contextlib
import inspect
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from types import CodeType, FunctionType
from typing import Any, NamedTuple, TypeVar

from outplay.game.bytecode import usage
from outplay.game.dependencies import dependencies, is_ours
from outplay.threads import hold_across_fork

T = TypeVar("T")

KEPT = 128
_WRITERS = frozenset({"print", "pprint", "stdout", "stderr", "logging"})
_DEBUGGERS = frozenset({"breakpoint", "set_trace"})
_STREAMS = "stdout", "stderr"


class _Noise(NamedTuple):
    codes: frozenset[CodeType]
    loggers: list[Any]


_noises: dict[type, _Noise | None] = {}
_running: list[tuple[int, _Noise]] = []  # each with its thread
_lock = threading.RLock()
hold_across_fork(_lock)


def _noise_of(game: Any) -> _Noise | None:
    reached = [found.value for found in dependencies(game).reached.values()]
    codes = {one.__code__ for one in reached if type(one) is FunctionType and not is_ours(one)}
    names = {name for one in map(usage, codes) for name in (*one.globals, *one.attributes)}
    loggers = []
    if "logging" in sys.modules:
        import logging  # which waits, if another thread is in the middle of it

        loggers = [one for one in reached if isinstance(one, logging.Logger)]
        loggers += [logging.root] * ("logging" in names)
    is_noisy = loggers or not names.isdisjoint(_WRITERS)
    return _Noise(frozenset(codes), loggers) if is_noisy and names.isdisjoint(_DEBUGGERS) else None


def _is_heard() -> bool:
    own = [noise.codes for thread, noise in _running if thread == threading.get_ident()]
    frame = inspect.currentframe() if own and not sys.gettrace() else None
    while frame and not any(frame.f_code in codes for codes in own):
        frame = frame.f_back
    return frame is None


def _is_logged(record: Any) -> bool:
    if not (is_heard := _is_heard()):
        with contextlib.suppress(Exception):  # as a handler would
            record.getMessage()
    return is_heard


class _Muffled:
    def __init__(self, stream: Any) -> None:
        self.stream = stream

    def write(self, text: str) -> Any:
        return self.stream.write(text) if _is_heard() else len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


@contextlib.contextmanager
def _muffling(noise: _Noise) -> Iterator[None]:
    with _lock:
        _running.append(own := (threading.get_ident(), noise))
        for name in _STREAMS:
            if (stream := getattr(sys, name)) and type(stream) is not _Muffled:
                setattr(sys, name, _Muffled(stream))
        for logger in noise.loggers:
            logger.addFilter(_is_logged)
    try:
        yield
    finally:
        with _lock:
            _running.remove(own)
            for name in () if _running else _STREAMS:
                if type(stream := getattr(sys, name)) is _Muffled:
                    setattr(sys, name, stream.stream)
            for logger in noise.loggers:
                if not any(logger in other.loggers for _, other in _running):
                    logger.removeFilter(_is_logged)


def silently(game: Any, function: Callable[..., T], /, *args: Any, **named: Any) -> T:
    try:
        noise = _noises[type(game)]
    except KeyError:
        if len(_noises) >= KEPT:
            _noises.clear()
        noise = _noises[type(game)] = _noise_of(game)
    if not noise:
        return function(*args, **named)
    with _muffling(noise):
        return function(*args, **named)
