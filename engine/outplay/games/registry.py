"""The names by which the command knows the built-in games."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from outplay import games
from outplay.game.base import Game


class BuiltIn(NamedTuple):
    kind: type[Game]
    other_name: str | None = None  # which people may try, and is answered with the right one
    settings: Mapping[str, object] | None = None  # for arguments that have no default


BUILT_IN = {
    "tictactoe": BuiltIn(games.TicTacToe),
    "mnk": BuiltIn(games.MNK, "gomoku", {"width": 15, "height": 15, "k": 5}),
    "connect4": BuiltIn(games.ConnectFour),
    "othello": BuiltIn(games.Othello, "reversi"),
    "checkers": BuiltIn(games.Checkers, "draughts"),
    "chess": BuiltIn(games.Chess),
    "kalah": BuiltIn(games.Kalah, "mancala"),
    "hex": BuiltIn(games.Hex),
    "pig": BuiltIn(games.Pig),
    "leduc": BuiltIn(games.LeducPoker, "poker"),
    "hearts": BuiltIn(games.Hearts),
}
