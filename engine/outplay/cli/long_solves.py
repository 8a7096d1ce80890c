"""What `solve` says while one position takes long, and when it is stopped."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from outplay.cli.output import complain
from outplay.cli.progress import Progress, state_of_proof
from outplay.game.results import Result

# Between the lines of a log: at first, and as a share of the time so far. So a day has a hundred.
LOG_SECONDS, LOG_SHARE = 10.0, 1 / 12


@contextlib.contextmanager
def reporting(progress: Progress, checkpoint: Path | None) -> Iterator[Callable[[Result], None]]:
    """Gives the solve's `progress=`. Where there is no live line, it logs one now and then."""
    latest, due = list[Result](), LOG_SECONDS

    def report(result: Result) -> None:
        nonlocal due
        latest[:] = [result]
        if show := progress.on_result:
            show(result)
        elif result.seconds >= due and not result.exact:
            due = result.seconds + max(LOG_SECONDS, result.seconds * LOG_SHARE)
            complain(f"solving: {_reached(result)}")

    try:
        yield report
    except KeyboardInterrupt:
        kept = f"; the same command goes on from {checkpoint}" if checkpoint else ""
        for result in latest:
            complain(f"stopped: {_reached(result)}{kept}")
        raise


def _reached(result: Result) -> str:
    return f"{state_of_proof(result)}, after {result.nodes:,} nodes in {result.seconds:,.1f} s"
