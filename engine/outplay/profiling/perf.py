"""Names for compiled functions, in the file where Linux's `perf` looks for them."""

from __future__ import annotations

import os
import struct
import sys
from collections.abc import Iterator

from outplay.compiler.back.glue import ENTRY
from outplay.errors import ArgumentError
from outplay.runtime.native import NativeRunner

_SECTION = struct.Struct("<IIQQQQIIQQ")
_SYMBOL = struct.Struct("<IBBHQQ")
_SYMBOL_TABLE, _FUNCTION = 2, 2


def require_linux() -> None:
    if sys.platform != "linux":
        raise ArgumentError("a map for perf can be written only on Linux")


def _functions(elf: bytes) -> Iterator[tuple[str, int, int, int]]:
    """The name, section, offset and size of each function in a 64-bit little-endian object."""
    start, count = struct.unpack_from("<Q12xH", elf, 0x28)
    sections = [_SECTION.unpack_from(elf, start + n * _SECTION.size) for n in range(count)]
    for _, kind, _, _, offset, length, link, *_ in sections:
        if kind == _SYMBOL_TABLE:
            names, symbols = elf[sections[link][4] :], elf[offset : offset + length]
            for name, info, _, section, value, size in _SYMBOL.iter_unpack(symbols):
                if info & 15 == _FUNCTION:
                    yield names[name : names.index(0, name)].decode(), section, value, size


def write_map(game_name: str, runner: NativeRunner) -> None:
    kernel = runner.kernel
    functions = list(_functions(kernel.code))
    home, entry = next((section, at) for name, section, at, _ in functions if name == ENTRY)
    lines = [
        f"{kernel.address - entry + at:x} {size:x} outplay:{game_name}:{name}\n"
        for name, section, at, size in functions
        if section == home
    ]
    path = f"/tmp/perf-{os.getpid()}.map"  # perf looks nowhere else, whatever TMPDIR says
    try:
        # Anyone can write in that folder, so a link found there is not followed.
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW
        with open(os.open(path, flags, 0o600), "w", encoding="utf-8") as file:
            file.writelines(lines)
    except OSError as error:
        raise ArgumentError(f"cannot write {path}: {error.strerror}") from None
