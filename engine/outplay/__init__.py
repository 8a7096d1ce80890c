"""Game-tree search for games written as plain Python classes."""

from outplay import naive
from outplay.books import Book
from outplay.checking import check
from outplay.defaults import analyse, perft, search, solve, solve_many
from outplay.engine import Engine
from outplay.errors import (
    CompileError,
    GameError,
    IllegalMoveError,
    NotationError,
    OutplayError,
    SlowGameWarning,
)
from outplay.game import Game
from outplay.profiling import Profile, compare, profile
from outplay.results import Result, Score

__version__ = "0.1.0"

__all__ = [
    "Book",
    "CompileError",
    "Engine",
    "Game",
    "GameError",
    "IllegalMoveError",
    "NotationError",
    "OutplayError",
    "Profile",
    "Result",
    "Score",
    "SlowGameWarning",
    "analyse",
    "check",
    "compare",
    "naive",
    "perft",
    "profile",
    "search",
    "solve",
    "solve_many",
]
