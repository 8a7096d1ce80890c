"""What has no bearing on a game, and so does nothing: printing, logging and locks."""

import _thread
import threading
import warnings
from typing import Any

from outplay.compiler.front.library import stands_for
from outplay.compiler.front.prelude.primitives import (
    bystander,
    is_bystander,
    refuse,
    unwritten,
    writes_as_text,
)

_LEVELS = "debug", "info", "warning", "warn", "error", "exception", "critical", "log"


@stands_for(warnings.warn, "pprint.pprint", "pprint.pp", *(f"logging.{name}" for name in _LEVELS))
def nothing(*args: Any, **named: Any) -> None:
    """It has nothing to do."""


@stands_for(print)
def print_(*args: Any, sep: Any = " ", end: Any = "\n", file: Any = None, flush: Any = 0) -> None:
    if file is not None and not is_bystander(file):
        refuse("print() is given a file that the rules could read; leave `file` out")
    for value in args:
        if writes_as_text(None, value):
            str(value)


stands_for("logging.getLogger")(lambda name=None: bystander("logging.Logger"))
stands_for(threading.Lock, _thread.allocate_lock)(lambda: bystander("_thread.lock"))
stands_for(threading.RLock)(lambda: bystander("_thread.RLock"))

_LOGGER = dict.fromkeys(_LEVELS, nothing) | {"isEnabledFor": lambda logger, level: False}
_STREAM = {"write": lambda stream, text: unwritten(), "flush": nothing}
_LOCK = dict.fromkeys(("release", "__exit__"), nothing) | {"__enter__": lambda lock: True}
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
