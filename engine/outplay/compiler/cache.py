"""Compiled code on disk. Every failure here costs time and nothing else."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import importlib.util
import os
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from outplay.game.codecs.base import digest
from outplay.searches.search import Search

_CHECKSUM = 16
MOST_FILES = 2000
LOCK_SECONDS = 60  # that another process is given, to finish what this one needs too
_PACKAGE = str(Path(__file__).parent.parent)
PREBUILT = Path(_PACKAGE, "prebuilt")  # what was compiled when the package was built
# How the paths begin, within the package, of the source that each kind of file is made from.
_OF_SEARCHES = (
    "searches/",
    "game/scores",
    "game/contract",
    "game/views",
    "compiler/back/numba",
    "compiler/back/glue",
)
_OF_KERNELS = (*_OF_SEARCHES, "compiler/", "game/stable_hash")
_OF_RULES = "compiler/", "game/", "searches/rule_calls"


def folder() -> Path:
    if chosen := os.environ.get("OUTPLAY_CACHE"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("outplay", appauthor=False)


@functools.cache
def _sources() -> dict[str, bytes]:
    """A digest of each file that compiled code may be made from."""
    found = {}
    for top in ("compiler", "game", "searches"):
        for at, _, files in os.walk(os.path.join(_PACKAGE, top)):
            for path in (os.path.join(at, name) for name in files if name.endswith(".py")):
                with open(path, "rb") as file:
                    found[_within_package(path)] = hashlib.blake2b(file.read()).digest()
    return dict(sorted(found.items()))


def _within_package(path: str) -> str:
    return path[len(_PACKAGE) + 1 :].replace(os.sep, "/")


def _source_version(starts: tuple[str, ...], but: tuple[str, ...] = ()) -> str:
    own = [v for k, v in _sources().items() if k.startswith(starts) and not k.startswith(but)]
    return digest(b"".join(own), sys.flags.optimize)


def _version(starts: tuple[str, ...], but: tuple[str, ...] = ()) -> str:
    """It also changes with Python, Numba and NumPy."""
    return digest(_source_version(starts, but), _libraries(), sys.version, sys.platform)


@functools.cache
def _libraries() -> list[bytes]:
    files = {"numba": "_version.py", "llvmlite": "_version.py", "numpy": "version.py"}
    specs = filter(None, map(importlib.util.find_spec, files))  # which imports none of them
    return [Path(one.origin).with_name(files[one.name]).read_bytes() for one in specs if one.origin]


def require_covered(function: Callable[..., object]) -> None:
    """Compiled code must go stale with any edit to its source."""
    if not _within_package(function.__code__.co_filename).startswith(_OF_SEARCHES):
        raise TypeError(f"{function.__qualname__} is in a file that the cache does not watch")


@functools.cache
def search_version(search: Search) -> str:
    """A search may be declared outside the package, in one file."""
    source = Path(sys.modules[search.worker.__module__].__file__ or "").read_bytes()
    return digest(_source_version(_OF_SEARCHES), search.name, source)


@functools.cache
def kernel_version() -> str:
    """Machine code is known by the assembly that it is made from, so it outlasts the translator."""
    return _version(_OF_KERNELS, but=("compiler/front/",))


@functools.cache
def rules_version() -> str:
    return _version(_OF_RULES)


@contextlib.contextmanager
def one_process_at_a_time(name: str) -> Iterator[None]:
    import filelock

    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError, NotImplementedError):
            folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(filelock.FileLock(folder() / f"{name}.lock", LOCK_SECONDS))
        yield


def _checksum(name: str, payload: bytes) -> bytes:
    return hashlib.blake2b(name.encode() + payload, digest_size=_CHECKSUM).digest()


def read(name: str, place: Path | None = None) -> bytes | None:
    try:
        content = ((place or folder()) / name).read_bytes()
    except OSError:
        return None
    payload = content[_CHECKSUM:]
    return payload if content[:_CHECKSUM] == _checksum(name, payload) else None


def write(name: str, payload: bytes, place: Path | None = None) -> None:
    """Writes by renaming, so that a reader never sees half a file."""
    partial = (place or folder()) / f"{name}.{os.getpid()}.{threading.get_ident()}.partial"
    try:
        partial.parent.mkdir(mode=0o755 if place else 0o700, parents=True, exist_ok=True)
        partial.write_bytes(_checksum(name, payload) + payload)
        partial.replace(partial.with_name(name))
        for old in () if place else names("")[MOST_FILES:]:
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
