"""Whether charts can be drawn, which is known without the long import."""

from __future__ import annotations

import importlib.util

NEEDS_PLOT = "charts need Matplotlib: pip install 'outplay[plot]'"


def can_plot() -> bool:
    return importlib.util.find_spec("matplotlib") is not None
