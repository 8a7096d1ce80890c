"""Whether any game can be compiled in this process."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import sys
from collections.abc import Iterator

from outplay.compiler import cache
from outplay.compiler.back import loader
from outplay.compiler.lock import import_whole
from outplay.errors import CompileError

PYTHONS = (3, 11), (3, 15)  # the first and the last whose bytecode `front` knows


class NoCompiler(CompileError):
    """No game compiles in this process."""


def require_compiler() -> None:
    """An operation can keep its name and change its meaning, so a new Python is not even tried."""
    name, version = sys.implementation.name, sys.version_info[:2]
    if name != "cpython" or not PYTHONS[0] <= version <= PYTHONS[1]:
        first, last = ("{}.{}".format(*known) for known in PYTHONS)
        raise NoCompiler(
            f"no game can be compiled: this outplay knows the bytecode of CPython {first} to "
            f"{last}, not of {name} {version[0]}.{version[1]}; upgrade outplay, or use one of those"
        )
    if obstacle := _obstacle():
        raise NoCompiler(f"no game can be compiled: {obstacle}")


@functools.cache
def _obstacle() -> str | None:
    if missing := [name for name in ("llvmlite", "numba") if not importlib.util.find_spec(name)]:
        return f"{missing[0]} is not installed"
    if not cache.has_sources():
        return "outplay's own files cannot be read, and compiled code is known by them"
    try:
        loader.try_running_code()
    except (ImportError, OSError) as error:
        return f"this system will not load new code ({str(error).splitlines()[0]})"
    return None


def load_llvm() -> None:
    """Call this before importing any module that makes code."""
    with loading("llvmlite"):
        import_whole("llvmlite.binding")


@contextlib.contextmanager
def loading(library: str) -> Iterator[None]:
    """For the import of one that is installed, but may not suit this system or this NumPy."""
    try:
        yield
    except (ImportError, OSError) as error:
        reason = " ".join(str(error).split())
        raise NoCompiler(f"no game can be compiled: {library} fails to load ({reason})") from None
