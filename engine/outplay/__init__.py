"""Game-tree search for games written as plain Python classes."""

import typing as _typing

from outplay import moved as _moved
from outplay import naive
from outplay.api.defaults import analyse, perft, search, solve, solve_many
from outplay.api.engine import Engine
from outplay.books import Book
from outplay.checks.check import check
from outplay.errors import (
    CompileError,
    GameError,
    IllegalMoveError,
    NotationError,
    OutplayError,
    SlowGameWarning,
)
from outplay.model.game import Game
from outplay.model.pictures import Picture
from outplay.model.results import Result, Score

if _typing.TYPE_CHECKING:
    from outplay.profiling import Profile, compare, profile
else:

    def __getattr__(name: str) -> object:
        """The profiler is loaded on first use, so that a plain search starts sooner."""
        if name not in ("Profile", "compare", "profile"):
            raise AttributeError(f"module 'outplay' has no attribute {name!r}")
        from outplay import profiling

        return getattr(profiling, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


_moved.install()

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
    "Picture",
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
