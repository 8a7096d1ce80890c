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
from typing import TYPE_CHECKING

from outplay.game.codecs.base import digest
from outplay.searches.search import Search

if TYPE_CHECKING:
    from importlib.resources.abc import Traversable

_CHECKSUM = 16
MOST_FILES = 2000
LOCK_SECONDS = 60  # that another process is given, to finish what this one needs too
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
def _package() -> Traversable:
    if (place := Path(__file__).parent.parent).is_dir():
        return place
    from importlib import resources  # which reads a zip too, but is slow to import

    return resources.files("outplay")


def prebuilt() -> Traversable:
    """What was compiled when the package was built."""
    return _package() / "prebuilt"


@functools.cache
def _sources() -> dict[str, bytes]:
    """A digest of each file that compiled code may be made from."""
    found = {}
    waiting = [(top, _package() / top) for top in ("compiler", "game", "searches")]
    for path, one in waiting:
        if path.endswith((".py", ".pyc")):
            found[path] = hashlib.blake2b(one.read_bytes()).digest()
        elif one.name != "__pycache__" and one.is_dir():
            waiting += [(f"{path}/{inner.name}", inner) for inner in one.iterdir()]
    return dict(sorted(found.items()))


def has_sources() -> bool:
    """A frozen app has none, unless it was built with our hook."""
    return bool(_sources())


def _source_version(starts: tuple[str, ...], but: tuple[str, ...] = ()) -> str:
    own = [v for k, v in _sources().items() if k.startswith(starts) and not k.startswith(but)]
    return digest(b"".join(own), sys.flags.optimize)


def _version(starts: tuple[str, ...], but: tuple[str, ...] = ()) -> str:
    """It also changes with Python, Numba and NumPy."""
    return digest(_source_version(starts, but), _libraries(), sys.version, sys.platform)


@functools.cache
def _libraries() -> list[bytes]:
    files = {"numba": "_version.py", "llvmlite": "_version.py", "numpy": "version.py"}
    found = []
    for spec in filter(None, map(importlib.util.find_spec, files)):  # which imports none of them
        try:
            found.append(Path(spec.origin or "?").with_name(files[spec.name]).read_bytes())
        except OSError:  # it is zipped or frozen
            found.append(importlib.import_module(spec.name).__version__.encode())
    return found


def require_covered(function: Callable[..., object]) -> None:
    """Compiled code must go stale with any edit to its source."""
    package, _, inner = getattr(function, "__globals__", {})["__name__"].partition(".")
    if package != "outplay" or not f"{inner.replace('.', '/')}/".startswith(_OF_SEARCHES):
        raise TypeError(f"{function.__qualname__} is in a file that the cache does not watch")


@functools.cache
def search_version(search: Search) -> str:
    """A search may be declared outside the package, in one file."""
    module = sys.modules[search.worker.__module__]
    is_ours = module.__name__.startswith("outplay.searches.")
    source = b"" if is_ours else Path(module.__file__ or "").read_bytes()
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


def read(name: str, place: Traversable | None = None) -> bytes | None:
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
