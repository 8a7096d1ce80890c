"""The file that a user names, and writing to it."""

from __future__ import annotations

import contextlib
import os
import stat
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from outplay.errors import ArgumentError

HEAD_BYTES = 1 << 16


class Kind(NamedTuple):
    """What is being saved. It replaces only a file of its own kind, or an empty one."""

    name: str
    recognises: Callable[[Path], bool]


MODEL_MAGIC, TABLEBASE_MAGIC = b"outplay model\r\n\0", b"outplay table\r\n\0"
MODEL = Kind("a model", lambda file: head(file).startswith(MODEL_MAGIC))
CHECKPOINT_MAGIC = b"outplay solve\r\n\0"
CHECKPOINT = Kind("a checkpoint", lambda file: head(file).startswith(CHECKPOINT_MAGIC))
STRATEGY_MAGIC = b"outplay mixed\r\n\0"
STRATEGY = Kind("a strategy", lambda file: head(file).startswith(STRATEGY_MAGIC))
TABLEBASE = Kind("a tablebase", lambda file: head(file).startswith(TABLEBASE_MAGIC))


def named(path: object, owner: str) -> Path:
    """With any `~` spelt out. `owner` says what needs it."""
    if not isinstance(path, str | os.PathLike):
        raise ArgumentError(f"{owner} needs the path of a file, as text or a Path, not {path!r}")
    return Path(os.path.expanduser(path))  # Path's own raises for a name such as ~draft


def head(file: Path) -> bytes:
    """Its first bytes. To close a file drops all the locks that the process has on it, a book's
    among them, so one that is open already is read through that descriptor."""
    with contextlib.suppress(OSError):  # Windows has no such folder, and no such locks
        for descriptor in _open_on(file, map(int, os.listdir("/dev/fd"))):
            with contextlib.suppress(OSError):
                return os.pread(descriptor, HEAD_BYTES, 0)
    with file.open("rb") as opened:
        return opened.read(HEAD_BYTES)


def standard_stream(file: Path) -> int | None:
    """The descriptor of standard output or standard error, if it leads to this file."""
    return next(_open_on(file, (1, 2)), None)


def _open_on(file: Path, descriptors: Iterable[int]) -> Iterator[int]:
    for descriptor in descriptors:
        with contextlib.suppress(OSError):
            if (own := os.fstat(descriptor)).st_ino and os.path.samestat(own, file.stat()):
                yield descriptor


def destination(path: str | os.PathLike[str], kind: Kind, force: bool) -> Path:
    """The path, once it has been tried. A caller should ask before it starts on long work."""
    file = named(path, "saving")
    with _reporting(file):
        if standard_stream(file):
            return file
        try:
            found = file.stat()
        except (FileNotFoundError, NotADirectoryError):
            if not (folder := Path(os.path.realpath(file)).parent).is_dir():
                shown = folder if file.parent.is_dir() else file.parent
                raise ArgumentError(f"cannot write {file}: there is no folder {shown}") from None
        else:
            if objection := _objection(file, found, kind, force):
                raise ArgumentError(f"cannot write {file}: {objection}")
            if not stat.S_ISREG(found.st_mode):
                return file
        with _draft(Path(os.path.realpath(file))) as draft:
            draft.write_bytes(b"\0")  # a full disk may have room for an empty file
    return file


def _objection(file: Path, found: os.stat_result, kind: Kind, force: bool) -> str | None:
    mode, remedy = found.st_mode, "choose another name, or replace it with --force (force=True)"
    if stat.S_ISDIR(mode) or stat.S_ISSOCK(mode):
        return f"it is a {'folder' if stat.S_ISDIR(mode) else 'socket'}"
    if not (os.access(file, os.W_OK) or stat.S_ISREG(mode)):
        return "Permission denied"
    if force:
        return None
    if not os.access(file, os.W_OK):
        return f"it is read-only; {remedy}"
    if stat.S_ISBLK(mode) or (stat.S_ISREG(mode) and found.st_size and not kind.recognises(file)):
        return f"it exists, and is not {kind.name}; {remedy}"
    return None


def save(
    path: str | os.PathLike[str], kind: Kind, content: Iterable[bytes | memoryview], force: bool
) -> None:
    write_whole(destination(path, kind, force), content)


def write_whole(path: Path, content: Iterable[bytes | memoryview]) -> None:
    """The file appears whole or not at all, at the far end of any symbolic links."""
    with _reporting(path):
        if descriptor := standard_stream(path):  # what has been printed there stays
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            with open(descriptor, "wb", closefd=False) as opened:
                opened.write(b"".join(content))
        elif path.exists() and not path.is_file():  # a pipe or a device must stay one
            path.write_bytes(b"".join(content))
        else:
            with replacing(path) as draft, draft.open("wb") as file:
                with contextlib.suppress(OSError):  # there may be no file yet
                    draft.chmod(path.stat().st_mode)
                file.writelines(content)
                file.flush()
                os.fsync(file.fileno())


@contextlib.contextmanager
def replacing(path: Path, unless: Callable[[], bool] = lambda: False) -> Iterator[Path]:
    """A draft to write and close. It then takes the file's place in one step, `unless` by then
    it should not."""
    target = Path(os.path.realpath(path))
    with _draft(target) as draft:
        yield draft
        if not unless():
            draft.replace(target)


@contextlib.contextmanager
def _draft(target: Path) -> Iterator[Path]:
    """A free name beside the target. No file is left under it."""
    draft = target.with_name(f"{target.name[:40]}.{os.getpid()}.{threading.get_ident()}.new")
    try:
        draft.unlink(missing_ok=True)  # a process that was killed may have had the same number
        yield draft
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


@contextlib.contextmanager
def _reporting(file: Path) -> Iterator[None]:
    if "\0" in str(file):
        raise ArgumentError(f"cannot write {str(file)!r}: a name cannot hold a null character")
    try:
        yield
    except OSError as error:
        raise ArgumentError(f"cannot write {file}: {error.strerror}") from None
