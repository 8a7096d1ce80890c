"""Imports point one way, the public names stay, and the search does the work that it did."""

import ast
import importlib
import inspect
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import pytest

import outplay
from bench.signature import signature

PACKAGE = Path(outplay.__file__).parent
LAYERS = [
    "errors",
    "views",
    "states results",
    "identity",
    "kernel written",
    "compiler",
    "runtime",
    "game",
    "arguments vetting spelling",
    "lines",
    "batches",
    "engine",
    "defaults books",
    "games naive",
    "checking files playing",
    "profiling adapters",
    "cli",
    "__init__ __main__",
]
LEVEL = {part: level for level, parts in enumerate(LAYERS) for part in parts.split()}

# Where the interface hands a lower layer's object a higher one's job. Each imports on first use.
CALLS_UPWARD = {
    ("game", "defaults"),  # Game.best_move
    ("lines", "defaults"),  # Result.pv, once a result has been pickled away from its engine
    ("batches", "engine"),  # a worker makes an engine of its own
    ("engine", "books"),  # Engine(book=...)
}


def imports(node=None, module=None, deferred=False):
    """Each module's path in the package, a dotted name that it imports when it runs, and whether
    that waits for a call."""
    if node is None:
        for path in PACKAGE.rglob("*.py"):
            parts = path.relative_to(PACKAGE).with_suffix("").parts
            yield from imports(ast.parse(path.read_text("utf-8")), parts)
    elif isinstance(node, ast.Import | ast.ImportFrom):
        prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        yield from ((module, (prefix + alias.name).split("."), deferred) for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child, module, deferred or isinstance(node, ast.FunctionDef))


def test_imports_point_one_way():
    upward = {
        (module[0], name[1], deferred)
        for module, name, deferred in imports()
        if name[0] == "outplay" and name[1:] and name[1] != module[0]
        if LEVEL.get(name[1], 0) >= LEVEL[module[0]]
    }
    assert upward == {(*pair, True) for pair in CALLS_UPWARD}


def test_built_in_games_use_only_what_any_game_can():
    used = {
        name[1] for module, name, _ in imports() if module[0] == "games" and name[0] == "outplay"
    }
    assert used == {"errors", "game", "games"}


def test_only_the_compilers_back_end_knows_numba():
    users = {module[:2] for module, name, _ in imports() if name[0] in ("numba", "llvmlite")}
    assert users == {("compiler", "back")}


def test_importing_the_package_pays_for_nothing_else():
    code = "import sys, outplay, outplay.games, outplay.adapters; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = "numba numpy llvmlite typer rich matplotlib dask sqlite3 pyspiel pettingzoo".split()
    assert set(heavy).isdisjoint(loaded)


def _written(name, member):
    parameters = inspect.signature(member).parameters.values()
    bare = inspect.Signature(
        [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    )
    return f"{name}{bare}"


def public_surface(*modules):
    for module in map(importlib.import_module, modules):
        for name in module.__all__:
            member, path = getattr(module, name), f"{module.__name__}.{name}"
            opaque = inspect.ismodule(member) or re.search("Error|Warning|Result|Profile", name)
            yield path if opaque else _written(path, member)
            for inner in vars(member) if inspect.isclass(member) else ():
                if not inner.startswith("_"):
                    found = getattr(member, inner)
                    yield (
                        _written(f"{path}.{inner}", found) if callable(found) else f"{path}.{inner}"
                    )


RELEASED = Path(__file__).with_name("public_names.txt").read_text().splitlines()
OPENSPIEL = "outplay.adapters.openspiel"  # the one module that cannot load without its framework


def test_the_public_names_and_signatures_are_the_released_ones():
    """Add to the list when you add a name. Nothing in it may change or go."""
    adapters = [f"outplay.adapters.{name}" for name in ("connectx", "pettingzoo")]
    found = public_surface("outplay", "outplay.naive", "outplay.games", *adapters)
    assert sorted(found) == [name for name in RELEASED if not name.startswith(OPENSPIEL)]


def test_the_openspiel_adapters_names_and_signatures_are_the_released_ones():
    pytest.importorskip("pyspiel")
    found = public_surface(OPENSPIEL)
    assert sorted(found) == [name for name in RELEASED if name.startswith(OPENSPIEL)]


SIGNATURE = {
    "tictactoe": 102,
    "mnk": 18,
    "mnk, three players": 123353,
    "connect4": 94642,
    "connect4 by depth": 45374,
    "othello": 713,
    "othello by depth": 15834,
    "checkers": 20206,
    "kalah": 11869,
}


def test_the_node_count_signature_is_unchanged():
    """If you meant to change the search, put the new counts here and say why in the commit."""
    assert signature() == SIGNATURE


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="names an x86 CPU")
def test_a_cpu_without_vector_instructions_searches_the_same_nodes():
    output = subprocess.check_output(
        [sys.executable, "-m", "bench.signature"],
        cwd=Path(__file__).parent.parent,
        env=os.environ | {"OUTPLAY_CPU": "x86-64"},
        text=True,
    )
    assert output.splitlines() == [f"{name}: {nodes}" for name, nodes in SIGNATURE.items()]
