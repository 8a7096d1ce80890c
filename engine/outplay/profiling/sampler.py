"""Dividing a search's time, by looking now and then at what it says it is doing.

A clock in the search would cost more than a node. So the search marks the part that is running, and
a second thread reads the mark.
"""

from __future__ import annotations

import contextlib
import gc
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from types import FrameType
from typing import NamedTuple

from outplay.compiler.ir import Where
from outplay.engine.limits import Limits
from outplay.engine.native import NativeRunner
from outplay.engine.runner import Runner
from outplay.searches import counters
from outplay.searches.rule_calls import RULE_CALLS

INTERVAL_SECONDS = 0.0002
SEARCH, TABLE = "search", "table"

# The part of the time that each phase counts towards.
_PART_OF_PHASE = {counters.IN_TABLE: TABLE} | {
    phase: f"{question.method}()" if question.method else SEARCH if question.ask else TABLE
    for phase, question in enumerate(RULE_CALLS.values(), counters.FIRST_RULE)
}
_NOT_THE_USERS = frozenset({"numpy", "outplay", *sys.stdlib_module_names}) - {"__main__"}
_CALLERS = "outplay.engine.", "outplay.profiling."  # of the rules


class Sample(NamedTuple):
    part: str
    where: Where | None = None  # the user's line, if one was running and is known


def by_part(samples: Counter[Sample]) -> Counter[str]:
    parts = Counter[str]()
    for sample, count in samples.items():
        parts[sample.part] += count
    return parts


@contextlib.contextmanager
def sampling(
    call: Limits, samples: Counter[Sample], is_enough: Callable[[], bool] | None = None
) -> Iterator[None]:
    """Adds to `samples` while the block runs, and stops the call once there are enough."""
    finished, thread = threading.Event(), threading.get_ident()

    def watch() -> None:
        while not finished.wait(INTERVAL_SECONDS):
            samples.update(filter(None, (sample_of(runner, thread) for runner in call.running)))
            if is_enough and is_enough():
                call.stop()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()


def sample_of(runner: Runner, thread: int) -> Sample | None:
    """What the worker on that thread is doing now, if anything."""
    mark, phase = divmod(runner.s.phase, 1 << counters.LINE_SHIFT)
    if phase == counters.IDLE:
        return None
    part = _PART_OF_PHASE.get(phase, SEARCH)
    if part in (SEARCH, TABLE):
        return Sample(part)
    if isinstance(runner, NativeRunner):
        return Sample(part, Where(*runner.program.blueprint.lines[mark - 1]) if mark else None)
    # Python 3.11 may collect garbage while it makes a frame's object. A finaliser then lets the
    # other thread run on and leave that frame, which ends the process.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return Sample(part, _users_line(sys._current_frames().get(thread)))
    finally:
        if was_collecting:
            gc.enable()


def _users_line(frame: FrameType | None) -> Where | None:
    """The innermost, of those within the search."""
    while frame and not (module := str(frame.f_globals.get("__name__"))).startswith(_CALLERS):
        code, line = frame.f_code, frame.f_lineno
        is_generated = code.co_filename == "<string>" and code.co_name.startswith("__")
        is_users = module.partition(".")[0] not in _NOT_THE_USERS and not is_generated
        # Python lets go of its lock as a function begins, and the time till then was the caller's.
        is_beginning = line == code.co_firstlineno and not code.co_name.startswith("<")
        if (is_users or module.startswith("outplay.games.")) and line and not is_beginning:
            return Where(code.co_filename, line)
        frame = frame.f_back
    return None


def method(samples: int, runs: int, compiled: bool) -> str:
    """How the shares were measured, in words."""
    if not samples:
        return "The search was too short to sample. Profile a deeper one to see its time divided."
    caveat = (
        "The marks slow compiled code, and the shortest methods most."
        if compiled
        else "perform() includes copying the game."
    )
    return (
        f"Sampled: the search marks which part is running, and a second thread read the mark "
        f"{samples:,} times in {runs} run{'s' if runs > 1 else ''}. "
        f"A share is good to about {min(100 / samples**0.5, 100):.1f} points either way. {caveat}"
    )
