"""Only `games/`, UCI and the adapters' tables know a built-in game. The games load little."""

import subprocess
import sys

from outplay import games
from outplay.games.registry import BUILT_IN
from tests.sources import MODULES, imported

TABLES = {"outplay.adapters.shared", "outplay.adapters.spiel_games"}
UCI = "outplay.adapters.uci"
OUTSIDE = {name for name in MODULES if not name.startswith(("outplay.games", UCI))}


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
    assert used - OUTSIDE == {"outplay.games.registry", UCI}


def test_the_tables_do_not_ask_for_a_games_class():
    for name in TABLES:
        assert not words(MODULES[name]) & {"isinstance", "issubclass", "type", "__class__"}


def test_every_built_in_game_has_a_name():
    assert sorted(entry.kind.__name__ for entry in BUILT_IN.values()) == sorted(games.__all__)


def test_importing_the_games_loads_no_file_format():
    code = "import sys, outplay.games.registry; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"outplay.files", "outplay.games.formats"}.isdisjoint(loaded)
