"""What several adapters need: a player, a time, and ConnectX's and PettingZoo's grids as games."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Sequence

from outplay.errors import ArgumentError
from outplay.game import arguments
from outplay.game.base import Game
from outplay.games import ConnectFour, TicTacToe
from outplay.play.player import Player

Rows = list[list[int]]  # top row first: 1 is the agent to move, and 2 its opponent


@functools.cache
def shared_player() -> Player:
    """For adapters that are plain functions, so that each move builds on the last one's table."""
    return Player()


def checked_time(time: object) -> float:
    seconds = arguments.amount("time", time, "seconds")
    if not seconds:
        raise ArgumentError(f"time must be a positive, finite number of seconds, not {time!r}")
    return seconds


def connect_position(rows: Sequence[Sequence[int]], mover: int, connect: int) -> Game:
    """The position in which the player marked `mover` (1 or 2) is to move, whoever began."""
    if mover not in (1, 2):
        raise ArgumentError(f"the mark of the player to move is 1 or 2, not {mover!r}")
    cells = [cell for row in rows for cell in row]
    first = mover if cells.count(1) == cells.count(2) else 3 - mover
    swap = {1: 2, 2: 1} if first == 2 else {}
    return ConnectFour.from_rows([[swap.get(cell, cell) for cell in row] for row in rows], connect)


def _tic_tac_toe(rows: Rows) -> Game:
    cells = list(itertools.chain(*rows))
    own, other = ([at for at, cell in enumerate(cells) if cell == mark] for mark in (1, 2))
    sides = (own, other) if len(own) == len(other) else (other, own)
    game = TicTacToe()
    for ply in range(len(own) + len(other)):
        game.play(sides[ply % 2][ply // 2])
    return game


PETTINGZOO_POSITIONS: dict[str, Callable[[Rows], Game]] = {
    "connect_four_v3": lambda rows: connect_position(rows, 1, 4),
    "tictactoe_v3": _tic_tac_toe,
}
