"""Bringing an object file into this process.

On x86-64 Linux that is done without LLVM, whose import would be a third of a warm start. The code
then lies in one piece, so it can also use direct calls and nearby constants.
"""

from __future__ import annotations

import ctypes
import functools
import itertools
import os
import sys
from collections.abc import Callable

from outplay.compiler.back import elf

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


class Loaded:
    """An object file in this process. Calling `run` releases the GIL."""

    def __init__(self, code: bytes) -> None:
        self.code = code
        self._holder: object
        if IS_LINKED_HERE:
            self._holder, self.address = elf.link(code, ENTRY)
        else:
            from outplay.compiler.back.machine_code import link

            self._holder, self.address = link(code, ENTRY)
        form = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)
        self.run: Callable[[int], int] = form(self.address)
