"""Names for compiled functions, in the file where Linux's `perf` looks for them."""

from __future__ import annotations

import os
import sys

from outplay.compiler.back import elf
from outplay.compiler.back.loading import ENTRY
from outplay.errors import ArgumentError
from outplay.runtime.native import NativeRunner


def require_linux() -> None:
    if sys.platform != "linux":
        raise ArgumentError("a map for perf can be written only on Linux")


def write_map(game_name: str, runner: NativeRunner) -> None:
    kernel = runner.kernel
    functions = [symbol for symbol in elf.symbols(kernel.code) if symbol.is_function]
    entry = next(one for one in functions if one.name == ENTRY)
    start = kernel.address - entry.offset
    lines = [
        f"{start + one.offset:x} {one.size:x} outplay:{game_name}:{one.name}\n"
        for one in functions
        if one.section == entry.section
    ]
    path = f"/tmp/perf-{os.getpid()}.map"  # perf looks nowhere else, whatever TMPDIR says
    try:
        # Anyone can write in that folder, so a link found there is not followed.
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW
        with open(os.open(path, flags, 0o600), "w", encoding="utf-8") as file:
            file.writelines(lines)
    except OSError as error:
        raise ArgumentError(f"cannot write {path}: {error.strerror}") from None
