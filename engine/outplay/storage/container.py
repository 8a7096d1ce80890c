"""What the files of tablebases, models and checkpoints share. Numbers are little-endian.

16 bytes   the magic, which says what the file holds
 4         the format
 4         the header's length
 ...       the header: a JSON object, with the rules' fingerprint if it is known
 ...       the body, with its CRC-32 checksums, as each kind of file lays it out
"""

from __future__ import annotations

import contextlib
import json
import mmap
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from outplay.errors import OutplayError
from outplay.game.fingerprints import Fingerprint

START = struct.Struct("<16sII")
SUM = struct.Struct("<I")


class Container(NamedTuple):
    """One kind of file."""

    noun: str
    magic: bytes
    writer: str  # what makes such a file, for a user who has given another
    error: type[OutplayError]
    format: int = 1  # that is written. Every earlier one is read too.

    def head(self, fields: dict[str, Any], rules: Fingerprint | None) -> bytes:
        """All that comes before the body."""
        if rules:
            fields = fields | {"fingerprint": rules.to_json()}
        header = json.dumps(fields).encode()
        return START.pack(self.magic, self.format, len(header)) + header

    @contextlib.contextmanager
    def opened(self, path: Path) -> Iterator[BinaryIO]:
        try:
            if path.exists() and not path.is_file():
                raise self.error(f"cannot read {path}: it is not a file")
            with path.open("rb") as file:
                yield file
        except OSError as error:
            raise self.error(f"cannot read {path}: {error.strerror}") from None

    def head_length(self, name: str, content: bytes | mmap.mmap) -> int:
        """Refuses a file of another kind or format. One that is cut short fails its checksum."""
        if content[: len(self.magic)] != self.magic:
            raise self.error(f"{name}: this is not a {self.noun}; {self.writer} writes one")
        _, version, size = START.unpack(content[: START.size].ljust(START.size))
        if not 0 < version <= self.format and len(content) >= START.size:
            raise self.error(
                f"{name}: the {self.noun} is of format {version}, and this outplay reads up to "
                f"format {self.format}; upgrade outplay, unless the file is damaged"
            )
        return START.size + int(size)

    @contextlib.contextmanager
    def header(self, name: str, head: bytes) -> Iterator[tuple[dict[str, Any], Fingerprint | None]]:
        """The fields and the rules. A fault met in reading them, in the block too, is damage."""
        try:
            fields, rules = json.loads(head[START.size :]), None
            if "fingerprint" in fields:
                rules = Fingerprint.from_json(fields.pop("fingerprint"))
            yield fields, rules
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            raise self.damaged(name, "its header makes no sense") from None

    def damaged(self, name: str, detail: str) -> OutplayError:
        return self.error(f"{name}: the {self.noun} is damaged: {detail}")


def checksum(content: bytes | memoryview, seed: int = 0) -> bytes:
    return SUM.pack(zlib.crc32(content, seed & 0xFFFFFFFF))
