"""Readies the standard streams for a run of the command."""

from __future__ import annotations

import contextlib
import io
import os
import select
import sys
from typing import Any

_WAIT_SECONDS = 0.1


class _Interruptible(io.FileIO):
    """Waits in short spells. A Ctrl-C that lands just before a read begins does not wake that read,
    and Python would raise it only once more input had come.
    """

    def readinto(self, buffer: Any) -> int | None:
        self.read(0)  # raises if it is not open for reading, and so would never be ready
        while not select.select([self], [], [], _WAIT_SECONDS)[0]:
            pass
        return super().readinto(buffer)


def prepare(owns_process: bool) -> None:
    """In another program's process, standard input may already hold text, so it is not replaced."""
    if owns_process and os.name == "posix" and sys.stdin is sys.__stdin__ and sys.stdin:
        raw = _Interruptible(sys.stdin.fileno(), closefd=False)
        sys.stdin = io.TextIOWrapper(io.BufferedReader(raw), sys.stdin.encoding, newline="\n")
    sys.stdin = sys.stdin or io.StringIO()  # it is None if the shell has closed it
    for stream in (sys.stdin, sys.stdout):
        # A game's own symbols, or a stray byte, must not end the run in a narrow locale.
        if isinstance(stream, io.TextIOWrapper):
            with contextlib.suppress(io.UnsupportedOperation):
                stream.reconfigure(errors="replace")
