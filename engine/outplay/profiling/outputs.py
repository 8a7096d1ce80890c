"""The files that a profile or a comparison can be saved in."""

from __future__ import annotations

import importlib.util
import os
import re
from pathlib import Path

from outplay.errors import ArgumentError
from outplay.storage import paths

# They may replace an earlier one, in any of their formats.
_OURS = re.compile(
    rb'<!DOCTYPE html>.*\.outplay \{|\{\s+"game": "[^"]*",\s+"(?:kind": "(?:solve|search)"'
    rb'|depth": \w+,\s+"limit")|(?:\x89PNG|<\?xml).{0,2000}Matplotlib',
    re.S,
)


def _is_report(file: Path) -> bool:
    if (head := paths.head(file)).startswith(b"%PDF"):  # which names its maker at its end
        return b"/Creator (Matplotlib" in file.read_bytes()
    return bool(_OURS.match(head))


REPORT = paths.Kind("a report or a chart", _is_report)


def destination(path: str | os.PathLike[str], force: bool) -> Path:
    """The path, once it has been tried, if what its name asks for can be made."""
    is_picture(paths.named(path, "saving"))
    return paths.destination(path, REPORT, force)


# Whether charts can be drawn, which is known without the long import.


NEEDS_PLOT = "charts need Matplotlib: pip install 'outplay[plot]'"
PICTURES = ".png", ".svg", ".pdf"


def can_plot() -> bool:
    return importlib.util.find_spec("matplotlib") is not None


def is_picture(file: Path) -> bool:
    """Whether it is named as a picture, which must then be one that can be drawn."""
    if file.suffix.lower() in (".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".eps"):
        raise ArgumentError(f"cannot write {file}: a picture's name ends in {', '.join(PICTURES)}")
    if file.suffix.lower() in PICTURES and not can_plot():
        raise ArgumentError(NEEDS_PLOT)
    return file.suffix.lower() in PICTURES
