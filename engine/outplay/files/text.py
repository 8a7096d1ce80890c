"""From a file or a pipe to numbered lines."""

from __future__ import annotations

import codecs
import contextlib
import io
import json
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any

from outplay.errors import OutplayError
from outplay.game.notation import COLOUR_CODE

LONGEST_LINE = 1_000_000
TOO_LONG = f"this line is longer than the limit of {LONGEST_LINE:,} characters"

Line = tuple[int, str | None]  # its number, from 1, and its stripped text; None if it is too long

_CHUNK = 1 << 16
_SPACED = bytes.maketrans(b"\0\x1a\x1b", b"   ")  # or chardet would take the text for binary
_SHORT_LINE = re.compile(rb"[\s -\xff]*\n[\s -\xff]*")  # whose writer may be waiting for an answer
# Byte-order marks turn up inside files that were joined, Ctrl-Z ends those from DOS, and colour
# codes stay in those captured from a terminal. A program in C may write the NUL that ends a string.
_INVISIBLE = re.compile(
    f"[\ufeff\u200b-\u200f\u2060\x1a]|{COLOUR_CODE.pattern}|^\0++|(?<!\0)\0++(?=\\s*+$)"
)


def decoded(head: bytes, chunks: Iterable[bytes]) -> Iterator[str]:
    """The text as it arrives. chardet would mistake the byte order of a short line, so it tells
    only UTF-8 from Windows-1252, and for each chunk, as the first accent may come late."""
    if not (utf := json.detect_encoding(head)).startswith("utf-8"):  # it needs no JSON
        yield from codecs.iterdecode(chunks, utf, "replace")
        return
    import chardet

    for chunk in chunks:
        found = chardet.detect(chunk.translate(_SPACED), include_encodings=["utf-8", "cp1252"])
        yield chunk.decode(found["encoding"] or "utf-8", "replace")


class Input:
    """A file or standard input, whose first bytes can be seen before it is read."""

    def __init__(self, path: str | None, name: str) -> None:
        chunks, self.head = _chunks(path, name), b""
        for chunk in chunks:
            self.head += chunk
            if len(self.head) >= 4 or _SHORT_LINE.fullmatch(self.head):
                break
        self.chunks = chain([self.head], chunks)

    @cached_property
    def opening(self) -> str:
        return "".join(decoded(self.head, [self.head])).lstrip("\ufeff")


class ChunkStream(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._unread = filter(None, chunks), b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._unread or next(self._chunks, b"")
        given, self._unread = chunk[: len(buffer)], chunk[len(buffer) :]
        buffer[: len(given)] = given
        return len(given)


def read_lines(stream: Input) -> Iterator[Line]:
    """Each line, as soon as it has ended or has passed the limit."""
    as_utf8 = ChunkStream(map(str.encode, decoded(stream.head, stream.chunks)))
    text = io.TextIOWrapper(io.BufferedReader(as_utf8), "utf-8")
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
                while chunk := stream.read1(_CHUNK):
                    while len(chunk) < 2 * _CHUNK and chunk[-1] > 127 and (more := stream.read1(1)):
                        chunk += more  # so as not to cut a character in two
                    yield chunk
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise OutplayError(f"cannot read {name}: {reason}") from None


def _open(path: str | None) -> contextlib.AbstractContextManager[Any]:
    if path is not None:
        return open(path, "rb")
    if sys.stdin is None:
        raise OSError("it is closed")
    return contextlib.nullcontext(getattr(sys.stdin, "buffer", sys.stdin))
