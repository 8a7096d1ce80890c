"""Imports point one way, and no module reaches into another."""

import ast
import graphlib
import importlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

from outplay.searches.registry import SEARCHES
from outplay.searches.search import Search
from outplay.searches.worker import Worker, annotations_of
from tests.sources import MODULES, imported

LAYERS = [
    "errors lazy pyinstaller",
    "threads",
    "game",
    "searches",
    "compiler",
    "engine naive",
    "parallel",
    "storage",
    "files",
    "games",
    "api pickles",
    "hidden",
    "play checks",
    "learning",
    "profiling adapters web",
    "cli",
    "__main__",
]
LEVEL = {part: level for level, parts in enumerate(LAYERS) for part in parts.split()}
# Each of these is made inside a function.
UPWARD = {
    ("outplay.game.base", "outplay.api"),  # for Game.best_move
    ("outplay.api", "outplay.learning.model"),
    ("outplay.play.standings", "outplay.profiling.match_report"),
    ("outplay.play.agent", "outplay.learning.model"),
}
IMPORTS = {(name, other) for name in MODULES for other in imported(name, for_types=False)}
ROOT = Path(__file__).parent.parent


def folder(module):
    return module.split(".")[1]


def test_imports_point_one_way():
    upward = {
        (name, other)
        for name, other in IMPORTS
        if "outplay" not in (name, other) and folder(name) != folder(other)
        if LEVEL[folder(other)] >= LEVEL[folder(name)]
    }
    assert upward == UPWARD
    for name, other in UPWARD:
        module = MODULES[name][0]
        assert other not in {getattr(statement, "module", None) for statement in module.body}


def test_imports_form_no_circle():
    order = graphlib.TopologicalSorter()
    for name, other in IMPORTS - UPWARD:
        order.add(name, other)
    order.prepare()


def test_the_compiler_knows_no_search():
    searches = {
        name
        for name in MODULES
        if name.startswith("outplay.searches")
        if any(isinstance(one, Search) for one in vars(importlib.import_module(name)).values())
    }
    assert len(searches) > len(SEARCHES)
    used = {other for name, other in IMPORTS if name.startswith("outplay.compiler")}
    assert used.isdisjoint(searches)


@pytest.mark.parametrize(
    ("place", "others"),
    [("tests", {"bench"}), ("bench", {"tests"}), ("docs/examples", {"bench", "tests"})],
)
def test_the_tests_and_the_benchmarks_do_not_import_each_other(place, others):
    """It reads the text, which also finds the code that is given to another process."""
    naming = rf"""(\bfrom |\bimport |import(orskip|_module)\(["'])({"|".join(others)})\b"""
    paths = [*(ROOT / place).rglob("*.py")]
    assert paths and [path for path in paths if re.search(naming, path.read_text("utf-8"))] == []


def test_a_workers_field_is_the_same_kind_in_every_search():
    """Numba knows all the workers as one type."""

    def family(kind):
        return [kind, *(one for heir in kind.__subclasses__() for one in family(heir))]

    for name in MODULES:
        if name.startswith("outplay.searches"):
            importlib.import_module(name)
    ours = [kind for kind in family(Worker) if kind.__module__.startswith("outplay")]
    never_compiled = "outplay.engine.interpreted"
    ours = [kind for kind in ours if kind.__module__ != never_compiled]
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
    ours -= {"_put", "_get"}  # what `queue` has its subclasses define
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
    parts = "checks learning naive parallel profiling storage.books storage.tablebases"
    assert {f"outplay.{part}" for part in parts.split()} <= MODULES.keys()
    heavy += [f"outplay.{part}" for part in parts.split()]
    assert set(heavy).isdisjoint(loaded)
