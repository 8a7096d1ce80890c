"""Stopping a verb and keeping its work. SIGTERM and a hang-up stop it as Ctrl-C does."""

from __future__ import annotations

import contextlib
import functools
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any, Protocol

import typer

from outplay.cli.failures import BAD_INPUT
from outplay.cli.output import complain
from outplay.errors import OutplayError
from outplay.storage import paths

if TYPE_CHECKING:
    from concurrent.futures import Executor


SIGNALS = [getattr(signal, f"SIG{name}", None) for name in ("INT", "TERM", "HUP", "BREAK")]
PATIENCE_SECONDS = 3  # a signal often comes twice, and the second must not spoil the saving
_POOL = "outplay-pool"


class _Watch:
    def __init__(self) -> None:
        self.number: int | None = None  # of the first signal
        self.is_saving = False
        self._since = 0.0

    def handle(self, number: int, _: object) -> None:
        """A save gives way only to a person who insists, as it may be waiting for a pipe."""
        if self.number is None:
            self.number, self._since = number, monotonic()
            if not self.is_saving:
                raise KeyboardInterrupt
        elif monotonic() > self._since + PATIENCE_SECONDS:
            self._since = monotonic()
            if number == signal.SIGINT or not self.is_saving:
                raise KeyboardInterrupt


_watches: list[_Watch] = []


def stoppable(verb: Callable[..., None]) -> Callable[..., None]:
    """After a signal, its status is 128 and the signal's number, as a shell would report it.

    A signal that is ignored, as under `nohup`, or that the program around handles, is left alone.
    """

    @functools.wraps(verb)
    def run(*arguments: Any, **named: Any) -> None:
        if threading.current_thread() is not threading.main_thread():
            return verb(*arguments, **named)
        usual = signal.SIG_DFL, signal.default_int_handler
        taken = {n: old for n in filter(None, SIGNALS) if (old := signal.getsignal(n)) in usual}
        _watches.append(watch := _Watch())
        try:
            for number in taken:
                signal.signal(number, watch.handle)
            verb(*arguments, **named)
        except (KeyboardInterrupt, typer.Exit):
            if watch.number is None:
                raise
        finally:
            _watches.pop()
            for number, old in taken.items():
                signal.signal(number, old)
        if watch.number is not None:
            raise typer.Exit(128 + watch.number)

    return run


@contextlib.contextmanager
def pool(threads: int) -> Iterator[Executor]:
    """Threads whose work is not waited for, if the verb is stopped."""
    from concurrent.futures import ThreadPoolExecutor

    executor = ThreadPoolExecutor(threads, _POOL)
    try:
        yield executor
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


def leave_pools(status: int) -> None:
    """Ends the process if such a thread is still busy, as Python would wait for it for ever."""
    due = monotonic() + 1
    for thread in threading.enumerate():
        if thread.name.startswith(_POOL):
            thread.join(max(due - monotonic(), 0))
            if thread.is_alive():
                with contextlib.suppress(OSError):
                    sys.stdout.flush()
                os._exit(status)


@contextlib.contextmanager
def saving() -> Iterator[None]:
    """A signal that comes meanwhile changes only the exit status."""
    watch = _watches[-1] if _watches else _Watch()
    watch.is_saving = True
    try:
        yield
    finally:
        watch.is_saving = False


# Showing and saving finished work, so that neither is lost when the other fails.


class Save(Protocol):
    def __call__(self, path: Path, /, *, force: bool) -> None: ...


def keep(
    file: Path | None,
    force: bool,
    save: Save,
    show: Callable[[], None] = lambda: None,
    rescue: Save | None = None,
) -> bool:
    """Whether the file was written. If it cannot be, `rescue` or `save` is tried elsewhere.

    It may be called while an exception is on its way out, which then keeps its say.
    """
    is_failing = sys.exception() is not None
    with saving():
        try:
            show()
        finally:
            is_saved = file is not None and _saved(file, force, save, rescue or save)
    if file is not None and not is_saved and not is_failing:
        raise typer.Exit(BAD_INPUT)
    return is_saved


def _saved(file: Path, force: bool, save: Save, rescue: Save) -> bool:
    try:
        save(file, force=force)
    except OutplayError as error:
        spare = _rescued(file, rescue)
        complain(f"{error}; the work is kept in {spare}" if spare else str(error))
        return False
    return True


def _rescued(file: Path, save: Save) -> Path | None:
    for folder in None, os.curdir, os.path.expanduser("~"):  # the first is the temporary one
        with contextlib.suppress(OSError, OutplayError):
            descriptor, name = tempfile.mkstemp(file.suffix, f"{file.stem[:40]}-", folder)
            os.close(descriptor)
            try:
                save(Path(name), force=False)
            except BaseException:
                os.unlink(name)
                raise
            return Path(name)
    return None


def clear_of(file: Path | None) -> contextlib.AbstractContextManager[Any]:
    """Where a binary file is to be standard output, what is said goes to standard error."""
    if file is not None and paths.standard_stream(file) == 1 and not file.is_char_device():
        return contextlib.redirect_stdout(sys.stderr)
    return contextlib.nullcontext()
