"""Players for other libraries' games. Each module is imported only when it is asked for."""

import importlib
from types import ModuleType

__all__ = ["connectx", "easyai", "openspiel", "pettingzoo"]


def __getattr__(name: str) -> ModuleType:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f"{__name__}.{name}")
