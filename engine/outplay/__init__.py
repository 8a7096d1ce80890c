"""Game-tree search for games written as plain Python classes."""

import typing as _typing

from outplay import lazy as _lazy
from outplay import moved as _moved
from outplay.api.defaults import analyse, analyse_many, best_lines, perft, search, solve, solve_many
from outplay.api.engine import Engine
from outplay.errors import (
    CompileError,
    GameError,
    IllegalMoveError,
    NotationError,
    OutplayError,
    SlowGameWarning,
)
from outplay.model.game import CHANCE, Game
from outplay.model.pictures import Picture
from outplay.model.results import Result, Score
from outplay.threads import limits as _limits

if _typing.TYPE_CHECKING:
    from outplay import naive
    from outplay.api.accepting import accept
    from outplay.api.player import Player
    from outplay.batches.analyses import Analyses
    from outplay.books import Book
    from outplay.checks.check import check
    from outplay.learning import learn
    from outplay.matches import Standings, match
    from outplay.networks.model import Model
    from outplay.profiling import Profile, compare, profile
    from outplay.tablebases import Tablebase, tabulate

_lazy.export(
    __name__,
    {"naive": "naive", "Book": "books", "check": "checks.check", "Player": "api.player"}
    | {"learn": "learning", "Model": "networks.model", "Analyses": "batches.analyses"}
    | {"accept": "api.accepting"}
    | dict.fromkeys(("Standings", "match"), "matches")
    | {name: name for name in ("books", "batches")}
    | dict.fromkeys(("Profile", "compare", "profile"), "profiling")
    | dict.fromkeys(("Tablebase", "tabulate"), "tablebases"),
)
_moved.install()
_limits.spare_address_space()

__version__ = "0.1.0"

__all__ = [
    "CHANCE",
    "Analyses",
    "Book",
    "CompileError",
    "Engine",
    "Game",
    "GameError",
    "IllegalMoveError",
    "Model",
    "NotationError",
    "OutplayError",
    "Picture",
    "Player",
    "Profile",
    "Result",
    "Score",
    "SlowGameWarning",
    "Standings",
    "Tablebase",
    "accept",
    "analyse",
    "analyse_many",
    "best_lines",
    "check",
    "compare",
    "learn",
    "match",
    "naive",
    "perft",
    "profile",
    "search",
    "solve",
    "solve_many",
    "tabulate",
]
