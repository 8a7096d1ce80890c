"""Dividing a search's time, by looking now and then at what it says it is doing."""

from __future__ import annotations

import contextlib
import threading
from collections import Counter
from collections.abc import Iterator

from outplay.kernel import counters
from outplay.kernel.questions import QUESTIONS
from outplay.runtime.call import Call

INTERVAL_SECONDS = 0.0002
SEARCH, TABLE = "search", "table"

# The part of the time that each phase counts towards.
_PART_OF_PHASE = {counters.IN_TABLE: TABLE} | {
    phase: f"{question.method}()" if question.method else SEARCH if question.ask else TABLE
    for phase, question in enumerate(QUESTIONS.values(), counters.FIRST_RULE)
}


@contextlib.contextmanager
def sampling(call: Call, samples: Counter[str]) -> Iterator[None]:
    """Adds to `samples` while the block runs. A clock in the search would cost more than a node."""
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(INTERVAL_SECONDS):
            for runner in call.running:
                if (phase := runner.s.phase) != counters.IDLE:
                    samples[_PART_OF_PHASE.get(phase, SEARCH)] += 1

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()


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
        f"{samples:,} times in {runs} run{'s' * (runs > 1)}. "
        f"A share is good to about {min(100 / samples**0.5, 100):.1f} points either way. {caveat}"
    )
