"""Names that a package loads on first use, so that a plain search starts sooner."""

from __future__ import annotations

import importlib
import sys


def export(package: str, homes: dict[str, str]) -> None:
    """`homes` gives each name's module within the package, or beside it after a dot. One that is
    its own home is a module."""
    members = vars(sys.modules[package])

    def find(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = importlib.import_module(f".{homes[name]}", package)
        return members.setdefault(name, module if homes[name] == name else getattr(module, name))

    members.update(__getattr__=find, __dir__=lambda: sorted({*members, *homes}))
