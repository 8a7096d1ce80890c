"""Imports point one way, and no module reaches into another."""

import ast
import graphlib
import importlib
import subprocess
import sys

from outplay.searches.worker import Worker, annotations_of
from tests.sources import MODULES, imported

LAYERS = [
    "errors lazy moved",
    "threads",
    "model",
    "kernel files",
    "searches compiler guards games networks",
    "runtime naive",
    "session",
    "batches checks players",
    "books",
    "tablebases",
    "api",
    "profiling adapters matches uci",
    "learning",
    "cli",
    "__main__",
]
LEVEL = {part: level for level, parts in enumerate(LAYERS) for part in parts.split()}
BEST_MOVE = "outplay.game.base", "outplay.api"
IMPORTS = {(name, other) for name in MODULES for other in imported(name)} - {BEST_MOVE}


def folder(module):
    return module.split(".")[1]


def test_imports_point_one_way():
    upward = {
        (name, other)
        for name, other in IMPORTS
        if "outplay" not in (name, other) and folder(name) != folder(other)
        if LEVEL[folder(other)] >= LEVEL[folder(name)]
    }
    assert upward == set()


def test_imports_form_no_circle():
    order = graphlib.TopologicalSorter()
    for name, other in IMPORTS:
        # The translator's kinds of value and its machine name each other's types.
        if other in imported(name, for_types=not name.startswith("outplay.compiler.front")):
            order.add(name, other)
    order.prepare()


def test_the_runtime_and_the_compiler_know_no_search():
    users = {folder(name) for name, other in IMPORTS if other.startswith("outplay.searches")}
    assert users.isdisjoint({"kernel", "runtime", "compiler"})


def test_a_workers_field_is_the_same_kind_in_every_search():
    """Numba knows all the workers as one type."""

    def family(kind):
        return [kind, *(one for heir in kind.__subclasses__() for one in family(heir))]

    for name in MODULES:
        if name.startswith("outplay.searches"):
            importlib.import_module(name)
    ours = [kind for kind in family(Worker) if kind.__module__.startswith("outplay")]
    ours = [
        kind for kind in ours if kind.__module__ != "outplay.engine.interpreted"
    ]  # never compiled
    fields = {pair for kind in ours for pair in dict(annotations_of(kind)).items()}
    assert fields == set(dict(fields).items())


def private_names(nodes, used):
    for node in nodes:
        if used and isinstance(node, ast.ImportFrom):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.Attribute):
            own = isinstance(node.value, ast.Name) and node.value.id in ("self", "cls")
            if own != used:
                yield node.attr
        elif not used and isinstance(node, ast.FunctionDef):
            yield node.name
        elif not used and isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id


def test_no_module_uses_anothers_private_names():
    def names(module, used):
        found = private_names(MODULES[module], used)
        return {name for name in found if name.startswith("_") and not name.endswith("_")}

    ours = {name for module in MODULES for name in names(module, False)}
    # A named tuple's methods, and the fields of a compiled container: see `compiler.contents`.
    ours -= {"_asdict", "_replace", "_make", "_fields", "_keys", "_hashes", "_values", "_items"}
    reached = {
        (module, name) for module in MODULES for name in names(module, True) - names(module, False)
    }
    assert {(module, name) for module, name in reached if name in ours} == set()


def test_built_in_games_use_only_what_any_game_can():
    used = {other for name, other in IMPORTS if name.startswith("outplay.games")}
    assert {other for other in used if folder(other) not in ("games", "files")} == {
        "outplay.errors",
        "outplay.lazy",
        "outplay.game.base",
        "outplay.game.notation",
        "outplay.game.pictures",
    }


def test_only_the_compilers_back_end_knows_numba():
    for name, nodes in MODULES.items():
        lines = [ast.unparse(n) for n in nodes if isinstance(n, ast.Import | ast.ImportFrom)]
        if any(line.split()[1].startswith(("numba", "llvmlite")) for line in lines):
            assert name.startswith("outplay.compiler.back.")


def test_importing_the_package_pays_for_nothing_else():
    code = "import sys, outplay, outplay.games, outplay.adapters; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = "numba numpy llvmlite typer rich matplotlib dask sqlite3 pyspiel pettingzoo".split()
    heavy += [
        f"outplay.{part}" for part in "batches books checks naive profiling tablebases".split()
    ]
    assert set(heavy).isdisjoint(loaded)
