"""A move as a button: its label, and the parts by which many moves are grouped."""

from __future__ import annotations

import dataclasses
import re
from enum import Enum
from typing import Any

from outplay.game.base import Game
from outplay.game.notation import COLOUR_CODE, printable
from outplay.game.outlines import value_text, writes_itself

Part = tuple[str, str]  # what it is called, if anything, and its value


def _own_name(game: Game, move: Any) -> str:
    return printable(" ".join(COLOUR_CODE.sub("", str(game.format_move(move))).split()))


def _fields(game: Game, move: Any) -> list[Part] | None:
    """None if the game names this move itself."""
    if type(game).format_move is not Game.format_move:
        return None
    if dataclasses.is_dataclass(move) and not writes_itself(move):
        return [(one.name, value_text(getattr(move, one.name))) for one in dataclasses.fields(move)]
    if isinstance(move, tuple | list):
        names = getattr(move, "_fields", [""] * len(move))
        return [*zip(names, map(value_text, move), strict=True)]
    return None


def label(game: Game, move: Any) -> str:
    if (fields := _fields(game, move)) is None:
        is_member = type(game).format_move is Game.format_move and isinstance(move, Enum)
        return value_text(move) if is_member else _own_name(game, move)
    words = ", ".join(f"{name} {value}".strip() for name, value in fields)
    return words if isinstance(move, tuple | list) else f"{type(move).__name__} {words}".strip()


def parts(game: Game, move: Any) -> list[Part]:
    if (fields := _fields(game, move)) is None:
        name = label(game, move)
        words = re.findall(r"(?<!\w)-\d+|[^\s,;:()\[\]+>-]+", name)
        return [("", word) for word in words] or [("", name)]
    return [("", "" if type(move) in (tuple, list) else type(move).__name__), *fields]
