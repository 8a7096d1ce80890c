"""The command's standard streams. Text is written as it is, and never read as markup."""

from __future__ import annotations

import contextlib
import errno
import io
import json
import os
import re
import select
import stat
import sys
from collections.abc import Mapping
from typing import Any, TextIO

import typer

from outplay.cli.progress import out_of_the_way
from outplay.game.notation import printable

CLOSED_PIPE = 141  # what a shell reports for any other program whose reader has left
HUNG_UP = 129  # or whose terminal has closed

_STRING_OR_INFINITY = re.compile(r'("(?:[^"\\]|\\.)*+")|Infinity')


def say(text: str = "", end: str = "\n") -> None:
    """Writes to standard output at once."""
    _write(sys.stdout, text + end)


def say_json(fields: Mapping[str, Any]) -> None:
    """JSON has no word for infinity, so that is written as a number too large for a float."""
    text = json.dumps(fields)
    if "Infinity" in text:
        text = _STRING_OR_INFINITY.sub(lambda found: found[1] or "1e999", text)
    say(text)


def complain(message: str) -> None:
    """Writes one line to standard error."""
    _write(sys.stderr, f"outplay: {one_line(with_source_inline(message))}\n")


def with_source_inline(message: str) -> str:
    """Sets off the line of a game's source that the compiler's messages show on its own."""
    return re.sub(r"\n {4}(.*)", r" [\1]", message)


def one_line(text: str) -> str:
    """The text with nothing in it that would move the cursor."""
    return printable(" ".join(part.strip() for part in text.expandtabs(1).splitlines()))


def paint(text: str, colour: str | None = None, bold: bool = False, dim: bool = False) -> str:
    """The text in colour, if standard output is a terminal that wants it."""
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    return typer.style(text, fg=colour, bold=bold or None, dim=dim or None)


def _write(stream: TextIO, text: str) -> None:
    try:
        with out_of_the_way(stream):
            stream.write(text)
            stream.flush()
    except OSError as error:
        is_hung_up = error.errno == errno.EIO and stat.S_ISCHR(os.fstat(stream.fileno()).st_mode)
        is_closed = os.name == "nt" and error.errno == errno.EINVAL
        if not (is_hung_up or is_closed or isinstance(error, BrokenPipeError)):
            raise
        # Python flushes once more as it exits, and that must not fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise typer.Exit(HUNG_UP if is_hung_up else CLOSED_PIPE) from None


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


def prepare_streams(owns_process: bool) -> None:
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
