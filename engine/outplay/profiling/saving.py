"""Which files a profile or a comparison may replace: an earlier one, in any of their formats."""

from __future__ import annotations

import os
import re
from pathlib import Path

from outplay.model import paths
from outplay.profiling import plotting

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
    plotting.is_picture(paths.named(path, "saving"))
    return paths.destination(path, REPORT, force)
