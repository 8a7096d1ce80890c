"""What has no bearing on a game, and so does nothing: printing, logging and locks."""

import _thread
import threading
import warnings
from typing import Any

from outplay.compiler.front.library import stands_for
from outplay.compiler.front.prelude.primitives import (
    bystander,
    guards_only_output,
    has_own_text,
    is_bystander,
    is_catching,
    refuse,
    shows_items,
    unwritten,
    writes_as_text,
)

LEVELS = "debug", "info", "warning", "warn", "error", "exception", "critical", "log"


def nothing(*args: Any, **named: Any) -> None:
    """It has nothing to do."""


@stands_for(warnings.warn, *(f"logging.{name}" for name in LEVELS))
def log(*args: Any, **named: Any) -> None:
    for value in args:
        if writes_as_text(None, value):  # which logging does at some levels only
            refuse("making the text of this object changes it; log str() of it")


def _show(value: Any, how: Any) -> None:
    """Runs the user's own code that printing would, as it may change the state."""
    if has_own_text(None, value):
        how(value)
    elif shows_items(value):
        for item in value.values() if isinstance(value, dict) else value:
            _show(item, repr)


stands_for("pprint.pprint", "pprint.pp")(lambda value, *args, **named: _show(value, repr))


def _is_enabled(logger: Any, level: Any) -> bool:
    if not guards_only_output():
        refuse("the level of a logger decides more than what is logged")
    return False


def _release(lock: Any) -> None:
    if is_catching():
        refuse("whether this lock is held would decide what is caught; use `with`")


@stands_for(print)
def print_(*args: Any, sep: Any = " ", end: Any = "\n", file: Any = None, flush: Any = 0) -> None:
    if file is not None and not is_bystander(file):
        refuse("print() is given a file that the rules could read; leave `file` out")
    for value in args:
        _show(value, str)


stands_for("logging.getLogger")(lambda name=None: bystander("logging.Logger"))
stands_for(threading.Lock, _thread.allocate_lock)(lambda: bystander("_thread.lock"))
stands_for(threading.RLock)(lambda: bystander("_thread.RLock"))

_LOGGER = dict.fromkeys(LEVELS, log) | {"isEnabledFor": _is_enabled}
_STREAM = {"write": lambda stream, text: unwritten(), "flush": nothing}
_LOCK = {"__enter__": lambda lock: True, "__exit__": nothing, "release": _release}
_LOCK["acquire"] = lambda lock: True  # with arguments it could fail, and is refused
# Text that is only to be printed may be padded or trimmed first.
UNWRITTEN_TEXT = dict.fromkeys(
    ("center", "ljust", "rjust", "zfill", "strip", "lstrip", "rstrip", "lower", "upper", "replace"),
    lambda text, *args: text,
)
STDOUT = "_io.TextIOWrapper"

# By the name of each class, those of its methods that compile.
METHODS: dict[str, dict[str, Any]] = {
    **dict.fromkeys(("logging.Logger", "logging.RootLogger"), _LOGGER),
    **dict.fromkeys(("_thread.lock", "_thread.RLock"), _LOCK),
    STDOUT: _STREAM,
}
