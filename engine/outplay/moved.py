"""The modules that release 0.1 had under other names. Programs and pickles name them."""

from __future__ import annotations

import importlib
import sys
from types import ModuleType
from typing import Any

HOMES = {
    "arguments": ["model.arguments"],
    "checking": ["checks.check"],
    "defaults": ["api.defaults"],
    "engine": ["api.engine"],
    "game": ["model.game"],
    "lines": ["session.lines", "session.queries"],
    "playing": ["api.playing"],
    "results": ["model.results"],
    "runtime.root": ["session.answers"],
    "states": ["model.states", "threads.stacks"],
    "vetting": ["guards.trials"],
    "written": ["model.notation"],
}


class _Moved(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name == "__all__" or not name.startswith("__"):
            homes = HOMES[self.__name__.removeprefix("outplay.")]
            modules = [importlib.import_module(f"outplay.{home}") for home in homes]
            members = {key: value for one in modules for key, value in vars(one).items()}
            members["__all__"] = [key for key in members if not key.startswith("_")]
            if name in members:
                return members[name]
        raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")


def install() -> None:
    for old in HOMES:
        package, _, name = f"outplay.{old}".rpartition(".")
        module = sys.modules[f"outplay.{old}"] = _Moved(f"outplay.{old}")
        setattr(sys.modules[package], name, module)
