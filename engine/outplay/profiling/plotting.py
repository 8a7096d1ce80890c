"""Whether charts can be drawn, which is known without the long import."""

from __future__ import annotations

import importlib.util
from pathlib import Path

from outplay.errors import ArgumentError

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
