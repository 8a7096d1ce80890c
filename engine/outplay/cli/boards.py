"""Boards and players as the terminal shows them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from outplay import games
from outplay.cli.output import paint
from outplay.errors import ArgumentError
from outplay.games import drawing
from outplay.model.game import Game
from outplay.model.states import attributes

Rows = Sequence[Sequence[str]]

_COLOURS = ("red", "yellow", "cyan", "magenta", "green", "blue")


class Players:
    """What the players are called, and how their pieces look."""

    def __init__(self, game: Game, symbols: str | None = None) -> None:
        self._marks, self._titles = _conventions(game)
        self._symbols = self._marks if symbols is None else _symbols(symbols, game.PLAYERS)

    def name(self, player: int) -> str:
        title = self._titles[player] if self._titles else None
        symbol = self._symbols[player] if self._symbols else None
        if title and symbol:
            return f"{title} ({symbol})"
        return title or symbol or f"player {player + 1}"

    def draw(self, game: Game) -> str:
        """The board. A user's game draws itself, or failing that lists its attributes."""
        if type(game).__str__ is object.__str__:
            return _listing(game)
        if (picture := drawing.picture_of(game)) is None:
            return str(game)
        if isinstance(game, games.TicTacToe):
            picture = picture._replace(rows=_numbered(picture.rows))
        elif isinstance(game, games.Checkers):
            picture = picture._replace(rows=_with_square_numbers(picture.rows), sides=())
        rows = [[self._cell(mark) for mark in row] for row in picture.rows]
        caption = re.sub(
            r".* to move", lambda _: f"{self.name(game.turn())} to move", picture.caption
        )
        return drawing.as_text(picture._replace(rows=rows, caption=caption), _width)

    def _cell(self, mark: str) -> str:
        for player, own in enumerate(self._marks):
            if mark.lower() == own.lower():
                symbol = self._symbols[player]
                if mark != own:  # a king
                    symbol = symbol.upper() if symbol.islower() else f"{symbol}+"
                return paint(symbol, _COLOURS[player % len(_COLOURS)], bold=True)
        return mark


def _conventions(game: Game) -> tuple[Sequence[str], Sequence[str]]:
    """Each player's mark on the board, and the name of their side."""
    if isinstance(game, games.MNK | games.ConnectFour):
        return drawing.MARKS[: game.PLAYERS], ()
    if isinstance(game, games.Othello | games.Checkers):
        return "XO" if isinstance(game, games.Othello) else "bw", ("Black", "White")
    return (), ("South", "North") if isinstance(game, games.Kalah) else ()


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


def _listing(game: Game) -> str:
    if type(game).__repr__ is not object.__repr__:
        return repr(game)
    return "\n".join(f"{name} = {value!r}" for name, value in attributes(game).items())


def _numbered(rows: Rows) -> Rows:
    return [
        [str(len(row) * y + x + 1) if mark == "." else mark for x, mark in enumerate(row)]
        for y, row in enumerate(rows)
    ]


def _with_square_numbers(rows: Rows) -> Rows:
    """A key beside the board, because a move names squares that have pieces on them."""
    numbers = iter(range(1, 33))
    return [[*row, " ", *(" " if m == " " else str(next(numbers)) for m in row)] for row in rows]


def _width(cell: str) -> int:
    """In a terminal's columns."""
    text = re.sub("\x1b.*?m", "", cell)
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
