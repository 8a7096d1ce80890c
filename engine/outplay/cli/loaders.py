"""From the words on the command line to a game, a position and an engine."""

from __future__ import annotations

import ast
import inspect
import re
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import outplay
from outplay.cli import modules
from outplay.cli.failures import suggestion
from outplay.errors import ArgumentError
from outplay.game.arguments import check_game
from outplay.game.base import Game, split_position
from outplay.games.registry import BUILT_IN
from outplay.storage import paths

_WORDS = {"true": True, "false": False, "none": None}
_PLAYER_SETTINGS = (
    "time",
    "depth",
    "nodes",
    "threads",
    "table_mb",
    "book",
    "seed",
    "compiled",
    "model",
    "temperature",
)


def load_game(name: str, settings: Sequence[str] | None = None) -> Game:
    """The starting position of GAME, given the values of `--set`."""
    built_in = BUILT_IN.get(name.lower())
    kind, usual = (built_in.kind, built_in.settings) if built_in else (_users_class(name), None)
    given = dict(usual or {}) | dict(map(_setting, settings or ()))
    _check_settings(kind, given)
    game = kind(**given)
    check_game(game, may_hide=True)
    return game


def load_position(start: Game, text: str | None) -> Game:
    """The game at POSITION."""
    board, moves = split_position(start, text or "")
    return board.after(moves)


def engine_settings(
    table_mb: float = 64, threads: int = 1, book: Path | None = None, plain: bool = False
) -> dict[str, Any]:
    if book is not None and not paths.named(book, "--book").is_file():
        raise ArgumentError(f"{book}: no such book; `outplay book` or `outplay tabulate` makes one")
    compiled = False if plain else None
    return {"table_mb": table_mb, "threads": threads, "compiled": compiled, "book": book}


def make_engine(
    table_mb: float = 64,
    threads: int = 1,
    book: Path | None = None,
    plain: bool = False,
    model: Path | None = None,
) -> outplay.Engine:
    return outplay.Engine(
        **engine_settings(table_mb, threads, book, plain), model=load_model(model)
    )


def load_model(path: Path | str | None) -> outplay.Model | None:
    return None if path is None else outplay.Model.load(path)


def make_player(text: str, time: float | None, **settings: Any) -> outplay.Player:
    """From words such as `mcts:time=0.1` or `hard`. `time` is for one that names no limit."""
    from outplay.play.options import LEVELS, METHODS

    given: dict[str, Any] = {}
    for word in re.split(r"(?<!=[A-Za-z]):|:(?![\\/])", text):  # but not after a path's drive
        if "=" in word:
            name, value = _setting(word)
            if name not in _PLAYER_SETTINGS:
                hint = suggestion(name, _PLAYER_SETTINGS, "settings")
                raise ArgumentError(f"a player has no setting {name!r}; {hint}")
            is_model, path = name == "model", word.partition("=")[2].strip()
            given |= {"evaluation": load_model(path)} if is_model else {name: value}
        elif (word := word.strip().lower()) in (*METHODS, *LEVELS):
            given["method" if word in METHODS else "level"] = word
        else:
            hint = suggestion(word, (*METHODS, *LEVELS), "kinds")
            raise ArgumentError(f"no player is called {word!r}; {hint}")
    if given.keys().isdisjoint(("time", "depth", "nodes")):
        given["time"] = time
    return outplay.Player(**settings | given)


def _users_class(name: str) -> type[Game]:
    if found := re.fullmatch(r"(.+\.py)(?::(.*))?", name, re.S):
        return _class_in_file(found[1], found[2])
    for known, built_in in BUILT_IN.items():
        if name.lower() == built_in.other_name:
            raise ArgumentError(f"no game is called {name!r}; did you mean {known}?")
    hint = suggestion(name, BUILT_IN, "games")
    own = "" if hint.endswith("?") else ", or your own as file.py:Class"
    raise ArgumentError(f"no game is called {name!r}; {hint}{own}")


def _class_in_file(file: str, name: str | None) -> type[Game]:
    module = modules.load(paths.named(file, "GAME"))
    found = {
        key: value
        for key, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Game) and value is not Game
    }
    if name in found:
        return found[name]
    own = [key for key, value in found.items() if value.__module__ == module.__name__]
    if not name and len(own) == 1:
        return found[own[0]]
    if not name and own:
        raise ArgumentError(f"{file} has several games ({', '.join(own)}); write {file}:{own[-1]}")
    if not name:
        raise ArgumentError(f"{file} defines no class that extends outplay.Game")
    if hasattr(module, name):
        raise ArgumentError(f"{name} in {file} must be a class that extends outplay.Game")
    raise ArgumentError(f"{file} has no class {name}; {suggestion(name, found, 'games in it')}")


def _setting(text: str) -> tuple[str, Any]:
    """A value is a Python literal if it reads as one, and otherwise text."""
    name, equals, value = (part.strip() for part in text.partition("="))
    if not name or not equals:
        raise ArgumentError(f"--set takes NAME=VALUE, such as width=9, not {text!r}")
    name = name.replace("-", "_")
    try:
        return name, ast.literal_eval(value)
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return name, _WORDS.get(value.lower(), value)


def _check_settings(kind: type[Game], given: dict[str, Any]) -> None:
    parameters = inspect.signature(kind).parameters.values()
    named = {p.name: p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
    if not any(p.kind is p.VAR_KEYWORD for p in parameters):
        for name in given:
            if name not in named:
                hint = suggestion(name, named, "settings")
                raise ArgumentError(f"{kind.__name__} has no setting {name!r}; {hint}")
    if missing := [name for name, p in named.items() if p.default is p.empty and name not in given]:
        needed = " ".join(f"--set {name}=..." for name in missing)
        raise ArgumentError(f"{kind.__name__} needs {needed}")


def connected(scheduler: str | None) -> AbstractContextManager[Any]:
    """A Dask client, or None with no address."""
    if scheduler is None:
        return nullcontext()
    from outplay.parallel.executors import connect

    return connect(scheduler)
