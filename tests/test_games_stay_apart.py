"""Only `games/` and the adapters' tables know a built-in game, and the games load little."""

import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import outplay
from outplay import games
from outplay.games.registry import BUILT_IN

PACKAGE = Path(outplay.__file__).parent
TABLES = {"outplay.adapters.grid_games", "outplay.adapters.spiel_games"}
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): [
        *ast.walk(ast.parse(path.read_text("utf-8")))
    ]
    for path in PACKAGE.rglob("*.py")
}
OUTSIDE = {name for name in MODULES if not name.startswith("outplay.games")}


def imported(module):
    """The package's modules that it imports anywhere, even in a function or only for types."""
    for node in MODULES[module]:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in MODULES)
        elif isinstance(node, ast.ImportFrom) and node.module in MODULES:
            inner = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in inner)


def words(nodes):
    """Every name, attribute and whole string."""
    fields = (
        getattr(node, field, None) for node in nodes for field in ("id", "attr", "name", "value")
    )
    return {field for field in fields if isinstance(field, str)}


def test_only_the_adapters_tables_name_a_built_in_games_class():
    assert {name for name in OUTSIDE if words(MODULES[name]) & set(games.__all__)} == TABLES


def test_the_rest_imports_nothing_of_the_games_but_the_registry():
    used = {other for name in OUTSIDE - TABLES for other in imported(name)}
    assert used - OUTSIDE == {"outplay.games.registry"}


def test_the_tables_do_not_ask_for_a_games_class():
    for name in TABLES:
        assert not words(MODULES[name]) & {"isinstance", "issubclass", "type", "__class__"}


def test_every_built_in_game_has_a_name():
    assert sorted(entry.kind.__name__ for entry in BUILT_IN.values()) == sorted(games.__all__)


def test_games_and_their_formats_import_in_no_circle():
    parts = ("outplay.games", "outplay.files", "outplay.cli", "outplay.adapters")
    graph = {name: set(imported(name)) for name in MODULES if name.startswith(parts)}
    graphlib.TopologicalSorter(graph).prepare()


def test_importing_the_games_loads_no_file_format():
    code = "import sys, outplay.games.registry; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"outplay.files", "outplay.games.formats"}.isdisjoint(loaded)
