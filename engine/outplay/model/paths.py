"""Writing to the file that a user names."""

from __future__ import annotations

import os
from pathlib import Path

from outplay.errors import ArgumentError


def destination(path: str | os.PathLike[str]) -> Path:
    """The path, if a file can be there. A caller may ask before starting a long search."""
    if not isinstance(path, str | os.PathLike):
        raise ArgumentError(f"the path must be text or a Path, not {path!r}")
    file = Path(path).expanduser()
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
