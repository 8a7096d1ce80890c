"""From a file or a pipe to numbered lines."""

from __future__ import annotations

import codecs
import contextlib
import io
import json
import re
import sys
from collections.abc import Iterator
from typing import Any

from outplay.errors import OutplayError
from outplay.game.notation import COLOUR_CODE

LONGEST_LINE = 1_000_000
TOO_LONG = f"this line is longer than the limit of {LONGEST_LINE:,} characters"

Line = tuple[int, str | None]  # its number, from 1, and its stripped text; None if it is too long

_CHUNK = 1 << 16
_SHORT_LINE = re.compile(rb"[\s -\xff]*\n[\s -\xff]*")  # whose writer may be waiting for an answer
# Byte-order marks turn up inside files that were joined, Ctrl-Z ends those from DOS, and colour
# codes stay in those captured from a terminal.
_INVISIBLE = re.compile(f"[\ufeff\u200b-\u200f\u2060\x1a]|{COLOUR_CODE.pattern}")


def _as_windows_1252(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("outplay-cp1252", _as_windows_1252)


class Input(io.RawIOBase):
    """A file or standard input, whose first bytes can be seen before it is read."""

    def __init__(self, path: str | None, name: str) -> None:
        self._chunks, self.head = _chunks(path, name), b""
        for chunk in self._chunks:
            self.head += chunk
            if len(self.head) >= 4 or _SHORT_LINE.fullmatch(self.head):
                break
        self._unread = self.head
        self.encoding = json.detect_encoding(self.head)  # which of the UTFs; it needs no JSON
        self.opening = self.head.decode(self.encoding, "ignore").lstrip("\ufeff")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._unread or next(self._chunks, b"")
        given, self._unread = chunk[: len(buffer)], chunk[len(buffer) :]
        buffer[: len(given)] = given
        return len(given)


def read_lines(stream: Input) -> Iterator[Line]:
    """Each line, as soon as it has ended or has passed the limit."""
    text = io.TextIOWrapper(io.BufferedReader(stream), stream.encoding, "outplay-cp1252")
    pieces = iter(lambda: text.readline(LONGEST_LINE + 1), "")
    for number, line in enumerate(pieces, 1):
        if len(line) <= LONGEST_LINE or line.endswith("\n"):
            yield number, _INVISIBLE.sub("", line).strip()
        else:
            yield number, None
            while not next(pieces, "\n").endswith("\n"):
                pass


def _chunks(path: str | None, name: str) -> Iterator[bytes]:
    try:
        with _open(path) as stream:
            if isinstance(stream, io.TextIOBase):  # a stand-in for standard input, as in a notebook
                yield from (line.encode(errors="replace") for line in stream)
            else:
                yield from iter(lambda: stream.read1(_CHUNK), b"")
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise OutplayError(f"cannot read {name}: {reason}") from None


def _open(path: str | None) -> contextlib.AbstractContextManager[Any]:
    if path is not None:
        return open(path, "rb")
    if sys.stdin is None:
        raise OSError("it is closed")
    return contextlib.nullcontext(getattr(sys.stdin, "buffer", sys.stdin))
