"""Hex. Cell `row * size + column` is that bit, and each row lies half a cell right of the last."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from outplay.errors import ArgumentError, IllegalMoveError
from outplay.game.base import Game
from outplay.game.pictures import Picture
from outplay.games import notation
from outplay.games.bitboards import indices
from outplay.games.notation import letters, numbers


class Rhombus(NamedTuple):
    size: int
    swap: bool
    cells: int
    top: int
    bottom: int
    left: int
    right: int


@functools.cache
def _rhombus(size: int, swap: bool) -> Rhombus:
    top, left = (1 << size) - 1, sum(1 << row * size for row in range(size))
    return Rhombus(size, swap, top * left, top, top << size * (size - 1), left, left << size - 1)


class Hex(Game):
    """The first player joins the top to the bottom, and the second the left to the right.

    With `swap`, the second may answer the first stone by the move `size * size`, which takes it
    over, mirrored in the long diagonal.
    """

    DEPTH = 4
    BEST_RESULT = 1
    SPECIALISE = True

    def __init__(self, size: int = 11, swap: bool = False) -> None:
        notation.check_size("size", size, 1, 16)
        if swap not in (False, True):
            raise ArgumentError(f"swap must be True or False, not {swap!r}")
        self.board = _rhombus(size, bool(swap))
        self.own = self.other = 0  # `own` belongs to the player to move
        self.own_joined = self.other_joined = 0  # the stones that reach the top, or the left
        self.player = 0
        self.lost = False

    def turn(self) -> int:
        return self.player

    def moves(self) -> Iterator[int]:
        if not self.lost:
            yield from indices(self.board.cells ^ (self.own | self.other))
            if self._may_swap():
                yield self.board.size**2

    def perform(self, move: int) -> None:
        board = self.board
        if board.swap and move == board.size**2:
            row, column = divmod(self.other.bit_length() - 1, board.size)
            move, self.other, self.other_joined = column * board.size + row, 0, 0
        stone = 1 << move & board.cells
        stones, joined = self.own | stone, self.own_joined
        reached = stone & (self._around(joined) | (board.left if self.player else board.top))
        while reached:
            joined |= reached
            reached = self._around(reached) & stones & ~joined
        self.lost = joined & (board.right if self.player else board.bottom) != 0
        self.own, self.other = self.other, stones
        self.own_joined, self.other_joined = self.other_joined, joined
        self.player ^= 1

    def value(self) -> tuple[int, int]:
        return (0, 0) if not self.lost else (1, -1) if self.player else (-1, 1)

    def _may_swap(self) -> bool:
        return self.board.swap and self.player == 1 and not self.own

    def _around(self, cells: int) -> int:
        board = self.board
        leftward, rightward = (cells & ~board.left) >> 1, (cells & ~board.right) << 1
        above, below = (cells | rightward) >> board.size, (cells | leftward) & ~board.bottom
        return (leftward | rightward | above | below << board.size) & board.cells

    # Speed hooks

    def outplay_moves_stay_legal(self) -> bool:
        return not self._may_swap()

    def outplay_proof_in_reach(self, seconds: float) -> bool:
        empty = self.board.cells ^ (self.own | self.other)
        return empty.bit_count() <= 20 + math.log2(seconds)

    # Notation and drawing

    def outplay_read_file(self, source: Any) -> Iterable[Any]:
        from outplay.files.lists import read_list

        return read_list(source, tidy=True)

    def split_moves(self, text: str) -> list[str]:
        parts = (notation.split_squares(part) for part in text.lower().split("swap"))
        return [word for part in parts for word in (*part, "swap")][:-1]

    def parse_move(self, text: str) -> int:
        size = self.board.size
        if text.strip().lower() == "swap":
            if not self._may_swap():
                raise IllegalMoveError("only the second move of Hex(swap=True) may be a swap")
            return size * size
        cell = notation.parse_square(text, size, size)
        if (self.own | self.other) >> cell & 1:
            raise IllegalMoveError(f"cell {self.format_move(cell)} is taken")
        return cell

    def format_move(self, move: int) -> str:
        size = self.board.size
        return "swap" if move == size * size else notation.format_square(move, size)

    def outplay_picture(self) -> Picture:
        size = self.board.size
        first, second = (self.other, self.own) if self.player else (self.own, self.other)
        marks = ["X" if first >> n & 1 else "O" if second >> n & 1 else "." for n in range(size**2)]
        return Picture(
            [marks[start : start + size] for start in range(0, size**2, size)],
            column_labels=letters(size),
            row_labels=numbers(size),
            marks="XO",
            note="X joins top and bottom",
            slanted=True,
            disc_colours={"X": "#d33", "O": "#36c"},
        )
