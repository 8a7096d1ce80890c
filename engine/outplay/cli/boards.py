"""Boards and players as the terminal shows them."""

from __future__ import annotations

import re
import unicodedata

from outplay.cli.output import paint
from outplay.errors import ArgumentError
from outplay.game.base import Game
from outplay.game.outlines import outline_lines, state_shown, view_shown
from outplay.game.pictures import Picture, as_text, caption, picture_of, player_name

_COLOURS = ("red", "yellow", "cyan", "magenta", "green", "blue")


class Players:
    """What the players are called, and how their pieces look."""

    def __init__(self, game: Game, symbols: str | None = None) -> None:
        self._picture = picture_of(game) or Picture(())
        self._symbols = [] if symbols is None else _symbols(symbols, game.PLAYERS)

    def name(self, player: int) -> str:
        return player_name(self._picture, player, self._symbols)

    def draw(self, game: Game) -> str:
        if isinstance(shown := state_shown(game), Picture):
            return as_text(self._painted(shown), caption(game, shown, self._symbols), width_of)
        return shown if isinstance(shown, str) else "\n".join(outline_lines(shown, " = "))

    def draw_view(self, game: Game, seat: int) -> str:
        if isinstance(shown := view_shown(game, seat), Picture):
            return as_text(self._painted(shown), shown.note, width_of)
        return "\n".join(outline_lines(shown, ": "))

    def _painted(self, picture: Picture) -> Picture:
        if picture.terminal_rows:
            picture = picture._replace(rows=picture.terminal_rows, column_labels=(), row_labels=())
        return picture._replace(
            rows=[[self._cell(mark, picture) for mark in row] for row in picture.rows],
            panels={title: self._painted(one) for title, one in (picture.panels or {}).items()},
        )

    def _cell(self, mark: str, picture: Picture) -> str:
        for player, own in enumerate(picture.marks):
            if mark in own:
                if player < len(self._symbols):
                    mark = _redrawn(mark, own[0], self._symbols[player])
                return paint(mark, _COLOURS[player % len(_COLOURS)], bold=True)
        return mark


def _redrawn(mark: str, usual: str, symbol: str) -> str:
    """A piece of the player whose `usual` mark is shown as `symbol`."""
    if mark == usual:
        return symbol
    if mark == usual.upper():  # a king
        return symbol.upper() if symbol.islower() else f"{symbol}+"
    return mark


def _symbols(text: str, players: int) -> list[str]:
    symbols = [part.strip() for part in text.split(",")] if "," in text or players == 1 else [*text]
    if len(symbols) != players or len(set(symbols)) != players:
        raise ArgumentError(
            f"--symbols takes {players} different symbols, such as A,B, not {text!r}"
        )
    for symbol in symbols:
        if symbol.strip() in ("", ".") or any(unicodedata.category(c) == "Cc" for c in symbol):
            raise ArgumentError(f"{symbol!r} cannot be a symbol: it would not show on the board")
    return symbols


def width_of(cell: str) -> int:
    """In a terminal's columns."""
    text = re.sub("\x1b.*?m", "", cell)
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
