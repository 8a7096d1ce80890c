"""Compiled code on disk. Every failure here costs time and nothing else."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import importlib.util
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from outplay.kernel.search import Search
from outplay.model.codecs.base import digest

_CHECKSUM = 16
MOST_FILES = 2000
COVERED = ("model", "kernel", "searches", "compiler")  # the folders whose code is compiled


def folder() -> Path:
    if chosen := os.environ.get("OUTPLAY_CACHE"):
        return Path(chosen)
    usual = {"win32": "~/AppData/Local", "darwin": "~/Library/Caches"}.get(sys.platform, "~/.cache")
    base = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME")
    return Path(os.path.expanduser(base or usual), "outplay")


@functools.cache
def _covered() -> list[str]:
    package = Path(__file__).parent.parent
    folders = (found for name in COVERED for found in os.walk(package / name))
    return sorted(
        f"{at}{os.sep}{name}" for at, _, files in folders for name in files if name.endswith(".py")
    )


def require_covered(function: Callable[..., object]) -> None:
    """Compiled code must go stale with any edit to its source."""
    if str(Path(function.__code__.co_filename)) not in _covered():
        raise TypeError(f"{function.__qualname__} is in a file that the cache does not watch")


@functools.cache
def version_of(search: Search) -> str:
    """A search may be declared outside the package, in one file."""
    source = Path(sys.modules[search.worker.__module__].__file__ or "").read_bytes()
    return digest(toolchain(translator=False), search.name, source)


@functools.cache
def toolchain(translator: bool = True) -> str:
    """Changes with the search's and the compiler's source, with Python, Numba and NumPy.

    Machine code is known by the assembly that it is made from, so it outlasts the translator.
    """
    sources = hashlib.blake2b()
    front = str(Path(__file__).with_name("front"))
    for path in _covered():
        if translator or not path.startswith(front):
            sources.update(Path(path).read_bytes())
    for name, file in (
        ("numba", "_version.py"),
        ("llvmlite", "_version.py"),
        ("numpy", "version.py"),
    ):
        found = importlib.util.find_spec(name)  # which does not import it
        if found and found.origin:
            sources.update(Path(found.origin).with_name(file).read_bytes())
    return digest(sources.digest(), sys.version, sys.platform, sys.flags.optimize)


def _checksum(name: str, payload: bytes) -> bytes:
    return hashlib.blake2b(name.encode() + payload, digest_size=_CHECKSUM).digest()


def read(name: str) -> bytes | None:
    try:
        content = (folder() / name).read_bytes()
    except OSError:
        return None
    payload = content[_CHECKSUM:]
    return payload if content[:_CHECKSUM] == _checksum(name, payload) else None


def write(name: str, payload: bytes) -> None:
    """Writes by renaming, so that a reader never sees half a file."""
    partial = folder() / f"{name}.{os.getpid()}.{threading.get_ident()}.partial"
    try:
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        partial.write_bytes(_checksum(name, payload) + payload)
        partial.replace(folder() / name)
        for old in names("")[MOST_FILES:]:
            (folder() / old).unlink()
    except OSError:
        with contextlib.suppress(OSError):
            partial.unlink()


def names(prefix: str) -> list[str]:
    """This cache's own files that start with the prefix, the newest first."""
    try:
        with os.scandir(folder()) as entries:
            found = [
                (entry.stat().st_mtime_ns, entry.name)
                for entry in entries
                if entry.name.startswith(prefix) and entry.name.endswith(".outplay")
            ]
    except OSError:
        return []
    return [name for _, name in sorted(found, reverse=True)]
