"""A tablebase's file, in format 2: a container whose body is checked block by block."""

from __future__ import annotations

import contextlib
import mmap
import os
import sys
import weakref
import zlib
from collections.abc import Iterator
from operator import index
from pathlib import Path
from typing import Any

from outplay.errors import ArgumentError, TablebaseError
from outplay.game.fingerprints import Fingerprint
from outplay.game.stable_hash import EVERYTHING, HashScheme, Part
from outplay.searches.memory import Region
from outplay.searches.tablebase_index import length_for
from outplay.storage import paths
from outplay.storage.container import SUM, Container, checksum
from outplay.storage.tablebases.contents import About, Contents, Section

FILE = Container("tablebase", paths.TABLEBASE_MAGIC, "Tablebase.save", TablebaseError, format=2)
BLOCK = 1 << 14  # bytes
READ_AT_ONCE = 4 << 20  # a smaller file is read, and so checked, when it is opened


def is_tablebase(path: str | os.PathLike[str]) -> bool:
    with contextlib.suppress(OSError, ValueError):
        if (path := paths.named(path, "a tablebase")).is_file():
            return paths.TABLEBASE.recognises(path)
    return False


def _lengths(about: About) -> tuple[int, int]:
    """Of the index and of the rows, in words."""
    return 2 * length_for(about.homes, about.positions), about.row_words * about.row_count


def pieces(
    contents: Contents, sketch: Any, rules: Fingerprint | None
) -> Iterator[bytes | memoryview]:
    """Each block's checksum starts from the header's plus its own place in the file."""
    about = contents.about._asdict()
    about["labelling"] = about.pop("hash_scheme")
    head = FILE.head(about | {"sketch": sketch}, rules)
    seed, at = zlib.crc32(head), len(head) + SUM.size
    yield head + checksum(head)
    for section in contents[1:]:
        content = section.whole().bytes[: 8 * len(section)]
        for start in range(0, len(content), BLOCK):
            yield (block := content[start : start + BLOCK])
            yield checksum(block, seed + at)
            at += len(block) + SUM.size


def write(path: Path, content: Iterator[bytes | memoryview], force: bool) -> None:
    for source in [*_mapped] if sys.platform == "win32" else ():
        with contextlib.suppress(OSError):
            if path.samefile(source.path):  # Windows replaces no file that is mapped
                source.let_go()
    try:
        paths.save(path, paths.TABLEBASE, content, force)
    except ArgumentError as error:
        raise TablebaseError(str(error)) from None


class _Source:
    """A file's bytes."""

    def __init__(self, name: str, content: bytes | mmap.mmap) -> None:
        self.name, self.content = name, content
        self.seed = 0  # the header's checksum
        if isinstance(content, mmap.mmap):
            self.path = os.path.abspath(name)
            _mapped.add(self)

    def let_go(self) -> None:
        """Reads what is left of the file. The mapping ends once no thread is reading it."""
        self.content = self.content[:]
        _mapped.discard(self)

    def checked(self, at: int, size: int, seed: int) -> bytes:
        content, end = self.content, at + size + SUM.size
        # To touch a mapping past the end of a file that has since shrunk would end the process.
        if end > (content.size() if isinstance(content, mmap.mmap) else len(content)):
            raise FILE.damaged(self.name, "it has been cut short")
        block = content[at:end]
        if block[size:] != checksum(block[:size], seed):
            raise FILE.damaged(self.name, f"bytes {at:,} to {end:,} do not match their checksum")
        return block[:size]


_mapped = weakref.WeakSet[_Source]()


class _StoredSection(Section):
    def __init__(self, source: _Source, start: int, length: int) -> None:
        super().__init__(Region(8 * length), length)
        self._source, self._start = source, start
        self._is_read = bytearray(-(-8 * length // BLOCK))

    def __getitem__(self, at: Any) -> Any:
        if at < len(self):
            self._read(8 * at // BLOCK)
        return super().__getitem__(at)

    def whole(self) -> Region:
        if 0 in self._is_read:
            for block in range(len(self._is_read)):
                self._read(block)
        return self.region

    def _read(self, block: int) -> None:
        if not self._is_read[block]:
            at, start = self._start + block * (BLOCK + SUM.size), block * BLOCK
            size = min(BLOCK, 8 * len(self) - start)
            content = self._source.checked(at, size, self._source.seed + at)
            self.region.bytes[start : start + size] = content
            self._is_read[block] = True


def read_file(path: Path) -> tuple[Contents, Any, Fingerprint | None]:
    content: bytes | mmap.mmap
    with FILE.opened(path) as file:
        if path.stat().st_size <= READ_AT_ONCE:
            content = file.read()
        else:
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return read(str(path), content)


def read(name: str, content: bytes | mmap.mmap) -> tuple[Contents, Any, Fingerprint | None]:
    """The contents, the sketch of the root, and the rules, which an earlier release left out."""
    source = _Source(name, content)
    head = source.checked(0, FILE.head_length(name, content), 0)
    with FILE.header(name, head) as (fields, rules):
        sketch = fields.pop("sketch")
        about = _about(fields)
    source.seed = zlib.crc32(head)
    starts, lengths = [len(head) + SUM.size], _lengths(about)
    for length in lengths:
        starts.append(starts[-1] + 8 * length + SUM.size * -(-8 * length // BLOCK))
    if len(content) != starts[-1]:
        fault = (
            "it has been cut short" if len(content) < starts[-1] else "something follows its end"
        )
        raise FILE.damaged(name, f"{fault}: it has {len(content):,} bytes, not {starts[-1]:,}")
    sections = [_StoredSection(source, starts[at], lengths[at]) for at in (0, 1)]
    if isinstance(content, bytes):
        for section in sections:
            section.whole()
    return Contents(about, *sections), sketch, rules


def _part(own: Any, items: int, is_shared: Any, is_ordered: Any = False, marked: Any = ()) -> Part:
    fields = (*((str(name), at) for name, at in own),)
    return Part(fields, items, bool(is_shared), bool(is_ordered), (*map(str, marked),))


def _about(fields: dict[str, Any]) -> About:
    listed, settings, keys = fields.pop("labelling")
    parts = [_part(*one) for one in listed]
    settings = [(str(name), (index(key), index(check))) for name, (key, check) in settings]
    fields["hash_scheme"] = HashScheme((*parts,), (*settings,), keys)
    fields.setdefault("row_count", fields["positions"])  # as format 1 has
    about = About(**fields)
    counts = about.players, about.positions, about.row_count, about.homes
    named = [at for part in parts for at in (part.items, *dict(part.fields).values())]
    if not (
        all(type(count) is int and 0 < count < 1 << 32 for count in counts)
        and type(about.is_maxn) is type(about.is_banked) is bool
        and type(about.parameters) is dict
        and all(type(at) is int and EVERYTHING <= at < len(parts) for at in [0, *named])
        and keys in (None, "flat", "whole")
    ):
        raise ValueError
    return about
