"""One line for each kind of failure that a user can mend."""

from __future__ import annotations

import difflib
import re
import sys
import traceback
from collections.abc import Collection, Iterable
from typing import Any

import typer

from outplay.cli import modules
from outplay.errors import GameError, OutplayError

BAD_INPUT = 2
INTERRUPTED = 130

# Typer does not export this class, which is Click's, or from 0.26 on that of Typer's copy of Click.
_UsageError: Any = typer.BadParameter.__base__


def describe(error: BaseException) -> str | None:
    """What to tell the user, or None if the fault is this library's and deserves a traceback."""
    if isinstance(error, OutplayError):
        place = _place_of_cause(error)
        return f"{place}: {error}" if place and place not in str(error) else str(error)
    if isinstance(error, _UsageError):
        text: str = error.format_message()
        if "unexpected extra argument" in text:
            return f"{text}; put a position's moves in quotes"
        if re.match("No such option:? '?--depth", text):  # the wording varies with Click's version
            return "No such option: --depth; `outplay search` looks ahead to a depth"
        return text
    if place := place_in_game(error):
        text = error.msg if isinstance(error, SyntaxError) else str(error)
        return f"{place}: {type(error).__name__}: {text}".removesuffix(": ")
    if isinstance(error, OSError):
        cause = error.strerror or str(error)
        return f"{error.filename}: {cause}" if error.filename else cause
    if isinstance(error, MemoryError):
        return "out of memory; try a smaller --table-mb"
    return None


def place_in_game(error: BaseException) -> str | None:
    """The last line of the user's own files that the error passed through."""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return f"{modules.shown(error.filename)}, line {error.lineno}"
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        name, file = frame.f_globals.get("__name__", ""), frame.f_code.co_filename
        if file == "<dynamic-code>":  # cloudpickle's name for code that it sent to a worker
            file = getattr(sys.modules.get(name), "__file__", file)
        if modules.is_users(name, file):
            return f"{modules.shown(file)}, line {line}"
    return None


def _place_of_cause(error: BaseException) -> str | None:
    """Where the user's own exception came from, if the library has wrapped it in another."""
    cause = error.__cause__ or error.__context__
    while isinstance(cause, OutplayError):
        cause = cause.__cause__ or cause.__context__
    return place_in_game(cause) if cause and isinstance(error, GameError) else None


def closest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that a mistyped word was most likely meant for."""
    known = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word.lower(), known, n=1)
    return known[close[0]] if close else None


def suggestion(word: str, choices: Collection[str], plural: str) -> str:
    """The end of a message about a mistyped word."""
    if close := closest(word, choices):
        return f"did you mean {close}?"
    return f"the {plural} are {', '.join(choices)}" if choices else f"there are no {plural}"
