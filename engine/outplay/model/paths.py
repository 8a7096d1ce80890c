"""The file that a user names, and writing to it."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Iterable
from pathlib import Path

from outplay.errors import ArgumentError


def named(path: object, owner: str) -> Path:
    """With any `~` spelt out. `owner` says what needs it."""
    if not isinstance(path, str | os.PathLike):
        raise ArgumentError(f"{owner} needs the path of a file, as text or a Path, not {path!r}")
    return Path(os.path.expanduser(path))  # Path's own raises for a name such as ~draft


def destination(path: str | os.PathLike[str]) -> Path:
    """The path, if a file can be there. A caller may ask before starting a long search."""
    file = named(path, "saving")
    if file.is_dir():
        raise ArgumentError(f"cannot write {file}: it is a folder")
    if not file.parent.is_dir():
        raise ArgumentError(f"cannot write {file}: there is no folder {file.parent}")
    return file


def write(file: Path, content: bytes) -> None:
    try:
        file.write_bytes(content)
    except OSError as error:
        raise ArgumentError(f"cannot write {file}: {error.strerror}") from None


def write_whole(path: Path, content: Iterable[bytes | memoryview]) -> None:
    """The file appears whole or not at all, at the far end of any symbolic links."""
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device must stay one
        return write(path, b"".join(content))
    target = Path(os.path.realpath(path))
    draft = Path(f"{target}.{os.getpid()}.{threading.get_ident()}.new")
    try:
        with draft.open("wb") as file:
            with contextlib.suppress(OSError):  # there may be no file yet
                draft.chmod(target.stat().st_mode)
            file.writelines(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise ArgumentError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
