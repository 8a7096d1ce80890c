"""Bringing an object file into this process.

On x86-64 Linux that is done without LLVM, whose import would be a third of a warm start. The code
then lies in one piece, so it can also use direct calls and nearby constants.
"""

from __future__ import annotations

import ctypes
import functools
import itertools
import mmap
import os
import struct
import sys
from collections.abc import Callable
from typing import NamedTuple

from outplay.errors import CompileError

ENTRY = "outplay_run"
_CPUS = "/proc/cpuinfo"
IS_LINKED_HERE = (
    sys.platform == "linux"
    and os.uname().machine == "x86_64"
    and sys.maxsize > 1 << 32
    and os.access(_CPUS, os.R_OK)
)


@functools.cache
def cpu() -> object:
    """Differs between two machines that cannot share code."""
    if not IS_LINKED_HERE:
        from outplay.compiler.back.machine_code import target

        return target()
    with open(_CPUS, "rb") as lines:
        first = [*itertools.takewhile(bytes.strip, lines)]
    said = [
        line for line in first if line.startswith((b"vendor", b"cpu family", b"model", b"flags"))
    ]
    return said, os.environ.get("OUTPLAY_CPU")


def try_running_code() -> None:
    """Raises OSError where that is forbidden, as by SELinux. LLVM's own loader would not notice."""
    if IS_LINKED_HERE:
        _make_executable(mmap.mmap(-1, mmap.PAGESIZE, flags=mmap.MAP_PRIVATE))
    else:
        from outplay.compiler.back import machine_code

        machine_code.try_running_code()


class Loaded:
    """An object file in this process. Calling `run` releases the GIL."""

    def __init__(self, code: bytes) -> None:
        self.code = code
        self._holder: object
        if IS_LINKED_HERE:
            self._holder, self.address = link(code, ENTRY)
        else:
            from outplay.compiler.back import machine_code

            self._holder, self.address = machine_code.link(code, ENTRY)
        form = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)
        self.run: Callable[[int], int] = form(self.address)


# Reading a 64-bit ELF object, and linking one for x86-64 into this process.


_SECTION, _SYMBOL, _RELOCATION = map(struct.Struct, ("<4xIQ8xQQII16x", "<IBxHQQ", "<QIIq"))
_SYMBOLS, _RELOCATIONS, _ZEROS, _IN_MEMORY, _FUNCTION = 2, 4, 8, 2, 2
_ABSOLUTE, _RELATIVE, _THROUGH_TABLE = {1}, {2, 4}, {9, 41, 42}  # kinds of relocation
_ALIGNMENT = 64
_JUMP = bytes.fromhex("ff2502000000cccc")  # to the address that follows it


class Section(NamedTuple):
    kind: int
    flags: int
    offset: int
    size: int
    link: int
    applies_to: int


class Symbol(NamedTuple):
    name: str
    is_function: bool
    section: int  # 0 if it is defined elsewhere
    offset: int
    size: int


def _sections(code: bytes) -> list[Section]:
    start, count = struct.unpack_from("<Q12xH", code, 0x28)
    return [*map(Section._make, _SECTION.iter_unpack(code[start : start + count * _SECTION.size]))]


def _content(code: bytes, section: Section) -> bytes:
    return bytes(section.size) if section.kind == _ZEROS else code[section.offset :][: section.size]


def symbols(code: bytes) -> list[Symbol]:
    sections = _sections(code)
    table = next(section for section in sections if section.kind == _SYMBOLS)
    names = _content(code, sections[table.link])
    return [
        Symbol(names[at : names.index(0, at)].decode(), info & 15 == _FUNCTION, *place)
        for at, info, *place in _SYMBOL.iter_unpack(_content(code, table))
    ]


def link(code: bytes, entry: str) -> tuple[mmap.mmap, int]:
    """The memory that holds the code, which is then read-only, and the address of its entry.

    It starts with a jump to each symbol, by which the code reaches C's library however far it is.
    """
    sections, named, system = _sections(code), symbols(code), ctypes.CDLL(None)
    image, starts = bytearray((_JUMP + bytes(8)) * len(named)), {}
    for number, section in enumerate(sections):
        if section.flags & _IN_MEMORY:
            image += bytes(-len(image) % _ALIGNMENT)
            starts[number] = len(image)
            image += _content(code, section)
    memory = mmap.mmap(-1, len(image), flags=mmap.MAP_PRIVATE)
    base = _start_of(memory)

    def address(symbol: Symbol) -> int:
        if symbol.section:
            return base + starts[symbol.section] + symbol.offset
        if not hasattr(system, symbol.name):
            raise CompileError(f"the compiled search needs {symbol.name}, which is missing")
        return ctypes.cast(system[symbol.name], ctypes.c_void_p).value or 0

    for section in sections:
        if section.kind != _RELOCATIONS or section.applies_to not in starts:
            continue
        for offset, kind, number, addend in _RELOCATION.iter_unpack(_content(code, section)):
            at, jump, to = starts[section.applies_to] + offset, 16 * number, address(named[number])
            struct.pack_into("<Q", image, jump + 8, to)
            if kind in _ABSOLUTE:
                struct.pack_into("<q", image, at, to + addend)
            elif kind in _RELATIVE:
                near = to - base if named[number].section else jump
                struct.pack_into("<i", image, at, near + addend - at)
            elif kind in _THROUGH_TABLE:
                struct.pack_into("<i", image, at, jump + 8 + addend - at)
            else:
                raise CompileError(f"the compiled search has a relocation of unknown kind {kind}")
    memory[:] = image
    _make_executable(memory)
    return memory, address(next(symbol for symbol in named if symbol.name == entry))


def _start_of(memory: mmap.mmap) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))


def _make_executable(memory: mmap.mmap) -> None:
    extent = map(ctypes.c_size_t, (_start_of(memory), len(memory)))
    if ctypes.CDLL(None, use_errno=True).mprotect(*extent, mmap.PROT_READ | mmap.PROT_EXEC):
        raise OSError(os.strerror(ctypes.get_errno()))
