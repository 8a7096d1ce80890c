"""Importing a user's file, as `python file.py` would but without running its main block."""

from __future__ import annotations

import contextlib
import importlib.util
import sys
import zlib
from pathlib import Path
from types import ModuleType

from outplay.errors import ArgumentError

_loaded: set[Path] = set()


def load(path: Path) -> ModuleType:
    """The file as a module that can import its neighbours, and travel to a cluster's workers."""
    if not path.is_file():
        raise ArgumentError(f"{path}: no such file")
    path = path.absolute()
    name, folder = _free_name(path), str(path.parent)
    module = ModuleType(name)
    module.__file__ = str(path)
    _loaded.add(path)
    sys.modules[name] = module
    sys.path.insert(0, folder)
    try:
        # Not through importlib, whose bytecode cache misses an edit made within the same second.
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except SystemExit:
        raise ArgumentError(
            f'{shown(path)} exits when imported; put its script under if __name__ == "__main__":'
        ) from None
    finally:
        # Last from now on, so that no neighbour hides a module that the engine loads later.
        with contextlib.suppress(ValueError):
            sys.path.remove(folder)
        if folder not in sys.path:
            sys.path.append(folder)
    _pickle_by_value()
    return module


def is_users(name: str, file: str | None) -> bool:
    """Whether a module is a loaded file, or was imported from beside one."""
    package = name.partition(".")[0]
    if not file or package == "outplay":
        return False
    path = Path(file)
    return path in _loaded or any(
        path == loaded.parent / f"{package}.py"
        or (bool(package) and path.is_relative_to(loaded.parent / package))
        for loaded in _loaded
    )


def shown(file: str | Path) -> Path:
    path, here = Path(file), Path.cwd()
    return path.relative_to(here) if path.is_relative_to(here) else path


def _free_name(path: Path) -> str:
    """The file's own name, so that its neighbours can import it back, unless that is taken."""
    name = path.stem
    if name.isidentifier() and name not in sys.modules:
        found = importlib.util.find_spec(name)
        if found is None or found.origin == str(path):
            return name
    return f"_game_{zlib.crc32(bytes(path)):08x}"


def _pickle_by_value() -> None:
    """A worker does not have the user's files, so their classes must be sent whole."""
    try:
        cloudpickle = importlib.import_module("cloudpickle")
    except ImportError:  # it comes with Dask, and nothing else needs it
        return
    for name, module in list(sys.modules.items()):
        own = type(module) is ModuleType and module.__name__ == name
        if own and is_users(name, vars(module).get("__file__")):
            cloudpickle.register_pickle_by_value(module)
