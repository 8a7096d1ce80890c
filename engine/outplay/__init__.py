"""Game-tree search for games written as plain Python classes."""

import typing as _typing

from outplay import lazy as _lazy
from outplay import pickles as _pickles  # noqa: F401
from outplay import threads as _threads
from outplay.api import (
    Engine,
    accept,
    analyse,
    analyse_many,
    best_lines,
    perft,
    search,
    solve,
    solve_many,
)
from outplay.errors import (
    CompileError,
    GameError,
    IllegalMoveError,
    NotationError,
    OutplayError,
    SlowGameWarning,
)
from outplay.game.base import CHANCE, Game
from outplay.game.pictures import Picture
from outplay.game.results import Result, Score

if _typing.TYPE_CHECKING:
    from outplay import naive
    from outplay.checks import check
    from outplay.hidden.equilibrium import equilibrium
    from outplay.hidden.exploitability import exploitability
    from outplay.hidden.strategy import Strategy
    from outplay.hidden.worlds import determinize
    from outplay.learning.model import Model
    from outplay.learning.training import learn
    from outplay.parallel.analyses import Analyses
    from outplay.play.match import match
    from outplay.play.player import Player
    from outplay.play.standings import Standings
    from outplay.profiling.ladder import compare
    from outplay.profiling.profiler import Profile, profile
    from outplay.storage.books import Book
    from outplay.storage.tablebases import Tablebase, tabulate
    from outplay.web.server import serve

_lazy.export(
    __name__,
    {
        "naive": "naive",
        "check": "checks",
        "determinize": "hidden.worlds",
        "equilibrium": "hidden.equilibrium",
        "exploitability": "hidden.exploitability",
        "Strategy": "hidden.strategy",
        "learn": "learning.training",
        "Model": "learning.model",
        "Analyses": "parallel.analyses",
        "Player": "play.player",
        "match": "play.match",
        "Standings": "play.standings",
        "compare": "profiling.ladder",
        "profile": "profiling.profiler",
        "Profile": "profiling.profiler",
        "Book": "storage.books",
        "tabulate": "storage.tablebases",
        "Tablebase": "storage.tablebases",
        "serve": "web.server",
    },
)
_threads.spare_address_space()

__version__ = "0.2.0"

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
    "Strategy",
    "Tablebase",
    "accept",
    "analyse",
    "analyse_many",
    "best_lines",
    "check",
    "compare",
    "determinize",
    "equilibrium",
    "exploitability",
    "learn",
    "match",
    "naive",
    "perft",
    "profile",
    "search",
    "serve",
    "solve",
    "solve_many",
    "tabulate",
]
