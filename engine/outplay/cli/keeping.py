"""Showing and saving finished work, so that neither is lost when the other fails."""

from __future__ import annotations

import contextlib
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

import typer

from outplay.cli import stops
from outplay.cli.failures import BAD_INPUT
from outplay.cli.output import complain
from outplay.errors import OutplayError
from outplay.model import paths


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
    with stops.saving():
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
