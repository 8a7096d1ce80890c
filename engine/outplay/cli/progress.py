"""A live line on standard error. It appears only in a terminal, and only once work proves long."""

from __future__ import annotations

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator
from time import monotonic
from typing import TYPE_CHECKING, Self, TextIO

from outplay.compiler import program
from outplay.game.results import Result

if TYPE_CHECKING:
    import rich.progress

QUIET_SECONDS = 0.3
REDRAW_SECONDS = 0.1

_screen = threading.RLock()
_running: list[Progress] = []


class Progress:
    """A clock, or with a `total` a bar with the time left. It also says when a game is compiling.

    `hint`, `done` and `total` may be set at any time. Print with `output.say`, which
    moves the line out of the way.
    """

    def __init__(self, label: str, total: int | None = None, shown: bool = True) -> None:
        self.hint, self.done, self.total = "", 0, total
        self._label, self._figures = label, ""
        self.shown = shown and sys.stderr.isatty()
        self._compiling = 0
        self._started = monotonic()
        self._finished = threading.Event()
        self._painter = threading.Thread(target=self._paint, daemon=True)
        self._display: rich.progress.Progress | None = None

    def __enter__(self) -> Self:
        if self.shown:
            program.observers.append(self._on_compile)
            _running.append(self)
            self._painter.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self.shown:
            self._finished.set()
            with _screen:
                self.hide()
            self._painter.join()
            _running.remove(self)
            program.observers.remove(self._on_compile)

    def advance(self, steps: int = 1) -> None:
        self.done += steps

    def update(self, done: int, total: int | None) -> None:
        self.done, self.total = done, total

    @property
    def on_result(self) -> Callable[[Result], None] | None:
        """For a search's `progress=`. None when nobody is watching, so that it costs nothing."""
        return self._on_result if self.shown else None

    def _on_result(self, result: Result) -> None:
        rate = result.nodes / max(result.seconds, 1e-6)
        state = f"depth {result.depth}  score {result.score}"
        state = state_of_proof(result) if result.settled else state
        self._figures = f"{state}  {_rounded(result.nodes)} nodes  {_rounded(rate)} nodes/s"

    def _on_compile(self, starting: bool) -> None:
        self._compiling += 1 if starting else -1

    def _paint(self) -> None:
        if self._finished.wait(QUIET_SECONDS):
            return
        display = _new_display()
        task = display.add_task("", total=None, detail="")
        display.tasks[0].start_time = self._started
        while True:
            with _screen:
                if self._finished.is_set():
                    return
                self._display = display
                display.columns = _columns(self.total is not None and not self._compiling)
                label, detail = self._label, f"{self._figures}  {self.hint}".strip()
                if self._compiling:
                    label, detail = "compiling", "(the result is kept for next time)"
                elif self.done > 1 and self.total is None:
                    label = f"{label}: {self.done:,} done"
                display.update(
                    task, description=label, detail=detail, completed=self.done, total=self.total
                )
                if self is _running[-1]:
                    with contextlib.suppress(OSError):
                        display.start()
                        display.refresh()
                else:
                    self.hide()
            self._finished.wait(REDRAW_SECONDS)

    def hide(self) -> None:
        if self._display and self._display.live.is_started:
            with contextlib.suppress(OSError):  # the terminal may have closed
                self._display.live.stop()


def proved(result: Result) -> str:
    """What an unfinished solve has shown, in words that no result has."""
    low, high = result.bounds
    if low.outcome == high.outcome == "win":
        return f"at least a {low}"
    if low.outcome == high.outcome == "loss":
        return f"at best a {high}"
    if "draw" in (low.outcome, high.outcome):
        return "at least a draw" if low.outcome == "draw" else "at best a draw"
    return "unproven"


def state_of_proof(result: Result) -> str:
    if not result.settled:
        return str(result.score)
    settled, moves = result.settled
    return f"{proved(result)}, {settled} of {moves} moves settled, about {result.done:.0%} done"


@contextlib.contextmanager
def out_of_the_way(stream: TextIO) -> Iterator[None]:
    """Takes the live line off the screen while something else is written there."""
    with _screen:
        if _running and stream.isatty():
            for progress in _running:
                progress.hide()
        yield


def _new_display() -> rich.progress.Progress:
    from rich.console import Console
    from rich.progress import Progress

    return Progress(
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        get_time=monotonic,
    )


def _columns(counted: bool) -> tuple[rich.progress.ProgressColumn | str, ...]:
    from rich import progress

    label = progress.TextColumn("{task.description}", markup=False)
    detail = progress.TextColumn("{task.fields[detail]}", markup=False)
    if not counted:
        return label, progress.TimeElapsedColumn(), detail
    left = progress.TimeRemainingColumn(compact=True)
    return label, progress.BarColumn(16), progress.MofNCompleteColumn(), left, "left", detail


def _rounded(number: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:.1f}{suffix}"
    return f"{number:.0f}"
