"""From bytes to numbered lines, whatever the encoding and the line ends."""

from __future__ import annotations

import codecs
import contextlib
import io
import itertools
import re
import sys
from collections.abc import Iterator
from typing import Any

from outplay.errors import OutplayError

Line = tuple[int, str]  # its number, from 1, and its text without the space around it

_CHUNK = 1 << 16
_ENCODINGS = (  # by byte-order mark, or by where the zero bytes of plain letters fall
    (rb"\xff\xfe\0\0|[^\0]\0\0\0", "utf-32-le"),
    (rb"\0\0\xfe\xff|\0\0\0[^\0]", "utf-32-be"),
    (rb"\xff\xfe|[^\0]\0", "utf-16-le"),
    (rb"\xfe\xff|\0[^\0]", "utf-16-be"),
)
# Byte-order marks turn up inside files that were joined, Ctrl-Z ends those from DOS, and colour
# codes stay in those captured from a terminal.
_INVISIBLE = re.compile("[\ufeff\u200b-\u200f\u2060\x1a]|\x1b\\[[0-9;]*+[mK]")
_UNDECODED = re.compile("[\udc80-\udcff]")


def read_lines(path: str | None, name: str) -> Iterator[Line]:
    """Each line of a file, or of standard input, as soon as its end has arrived."""
    try:
        with _open(path) as stream:
            for number, line in enumerate(_split(_decode(stream, name)), 1):
                yield number, _tidy(line)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise OutplayError(f"cannot read {name}: {reason}") from None


def _open(path: str | None) -> contextlib.AbstractContextManager[Any]:
    if path is not None:
        return open(path, "rb")
    if sys.stdin is None:
        raise OSError("it is closed")
    return contextlib.nullcontext(getattr(sys.stdin, "buffer", sys.stdin))


def _decode(stream: Any, name: str) -> Iterator[str]:
    if isinstance(stream, io.TextIOBase):  # a stand-in for standard input, as in a notebook
        yield from stream
        return
    chunks = iter(lambda: stream.read1(_CHUNK), b"")
    head = b""
    for chunk in chunks:
        head += chunk
        if len(head) >= 4 or (b"\n" in head and b"\0" not in head):
            break
    encoding = next((found for mark, found in _ENCODINGS if re.match(mark, head)), "utf-8")
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    texts = codecs.iterdecode(itertools.chain([head], chunks), encoding, errors)
    first = next(texts, "")
    if re.search("[\0-\x08]", first.partition("\n")[0]):
        raise OutplayError(f"cannot read {name}: it is not text; unpack it, or save it as text")
    yield first
    yield from texts


def _split(texts: Iterator[str]) -> Iterator[str]:
    """A CR ends its line at once, without waiting to see whether LF follows."""
    pieces: list[str] = []
    after_return = False
    for text in texts:
        *ended, rest = re.split(r"\r\n?|\n", text.removeprefix("\n") if after_return else text)
        after_return = text.endswith("\r")
        for piece in ended:
            yield "".join([*pieces, piece])
            pieces.clear()
        pieces.append(rest)
    if any(pieces):
        yield "".join(pieces)


def _tidy(line: str) -> str:
    if _UNDECODED.search(line):  # not UTF-8, so Windows's superset of Latin-1
        line = line.encode("utf-8", "surrogateescape").decode("cp1252", "replace")
    return _INVISIBLE.sub("", line).strip()
