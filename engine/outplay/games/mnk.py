"""The m,n,k games: tic-tac-toe, freestyle gomoku and everything between.

0  1  2  .      One spare bit ends each row,
4  5  6  .      so a shift never carries a line
8  9 10  .      into the next row.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from outplay.errors import IllegalMoveError
from outplay.game.base import Game
from outplay.game.pictures import Picture
from outplay.games import notation
from outplay.games.bitboards import completions, indices, line_starts
from outplay.games.notation import MARKS, letters, numbers

Bound = tuple[int, int]
Shuffle = tuple[tuple[int, int, int], ...]  # cells, and how far they shift left and right

DECISIVE = 100_000_000


class Grid(NamedTuple):
    width: int
    height: int
    k: int
    steps: tuple[int, ...]
    cells: int
    weights: tuple[int, ...]  # what each further stone adds to an open line's worth
    mirror: Shuffle
    flip: Shuffle
    transpose: Shuffle  # empty unless the board is square


@functools.cache
def _grid(width: int, height: int, k: int) -> Grid:
    stride = width + 1
    places = [(row, column) for row in range(height) for column in range(width)]

    def shuffle(image: Callable[[int, int], int]) -> Shuffle:
        groups: dict[int, int] = {}
        for row, column in places:
            bit = row * stride + column
            groups[image(row, column) - bit] = groups.get(image(row, column) - bit, 0) | 1 << bit
        return tuple((cells, max(by, 0), max(-by, 0)) for by, cells in groups.items())

    return Grid(
        width,
        height,
        k,
        (1, stride - 1, stride, stride + 1),
        sum(1 << row * stride + column for row, column in places),
        tuple(6 ** max(stones - max(k - 5, 0), 0) for stones in range(k)),
        shuffle(lambda row, column: row * stride + width - 1 - column),
        shuffle(lambda row, column: (height - 1 - row) * stride + column),
        shuffle(lambda row, column: column * stride + row) if width == height else (),
    )


def _shuffled(stones: int, shuffle: Shuffle, cells: int) -> int:
    image = 0
    for group, left, right in shuffle:
        image |= ((stones & group) << left & cells) >> right
    return image


class MNK(Game):
    """Take turns to mark a cell, and be the first with `k` in a line. A move is a cell's number."""

    BEST_RESULT = 1
    SPECIALISE = True

    def __init__(self, width: int, height: int, k: int, players: int = 2) -> None:
        notation.check_size("width", width, 1, 15)
        notation.check_size("height", height, 1, 15)
        notation.check_size("k", k, 1, max(width, height))
        notation.check_size("players", players, 2, len(MARKS))
        self.PLAYERS = players
        self.DEPTH = (
            None if width * height <= (16 if players == 2 else 12) else 4 if players == 2 else 3
        )
        self.grid = _grid(width, height, k)
        self.stones = [0] * players
        self.empty = self.grid.cells
        self.player = 0
        self.winner = -1

    def turn(self) -> int:
        return self.player

    def moves(self) -> Iterator[int]:
        return self._cells(self.empty if self.winner < 0 else 0)

    def perform(self, move: int) -> None:
        grid, cell = self.grid, self._bit(move)
        self.empty &= ~cell
        self.stones[self.player] = stones = self.stones[self.player] | cell
        lines = 0
        for step in grid.steps:
            lines |= line_starts(stones, step, grid.k)
        if lines:
            self.winner = self.player
        self.player = (self.player + 1) % self.PLAYERS

    def value(self) -> list[int]:
        players = range(self.PLAYERS)
        if self.winner >= 0:
            return [1 if player == self.winner else -1 for player in players]
        if not self.empty:
            return [0 for _ in players]
        worths = [self._worth(player) for player in players]
        total = sum(worths)
        return [self.PLAYERS * worth - total for worth in worths]

    def _bit(self, move: int) -> int:
        return 1 << move + move // self.grid.width & self.grid.cells

    def _cells(self, cells: int) -> Iterator[int]:
        for index in indices(cells):
            yield index - index // (self.grid.width + 1)

    def _wins(self, player: int) -> int:
        wins = 0
        for step in self.grid.steps:
            wins |= completions(self.stones[player], step, self.grid.k)
        return wins & self.empty

    def _open_lines(self, player: int) -> list[int]:
        """For each `n` below `k`, the unblocked lines with at least `n` of the player's stones."""
        grid, stones = self.grid, self.stones[player]
        counts = [0] * grid.k
        for step in grid.steps:
            at_least = [line_starts(stones | self.empty, step, grid.k)] + [0] * (grid.k - 1)
            shifted = stones
            for _ in range(grid.k):
                for n in range(grid.k - 1, 0, -1):
                    at_least[n] |= at_least[n - 1] & shifted
                shifted >>= step
            for n in range(grid.k):
                counts[n] += at_least[n].bit_count()
        return counts

    def _worth(self, player: int) -> int:
        """Open lines, counted twice over for the player who can extend them first."""
        grid, counts = self.grid, self._open_lines(player)
        worth = sum(counts[n] * grid.weights[n] for n in range(1, grid.k))
        if player == self.player:
            return DECISIVE if counts[-1] else 2 * worth
        return DECISIVE // 4 if counts[-1] > 1 and self._wins(player).bit_count() > 1 else worth

    # Speed hooks, for two players

    def candidate_moves(self) -> Iterator[int]:
        urgent = self._wins(self.player) or self._wins(1 - self.player)
        return self._cells((urgent or self.empty) if self.winner < 0 else 0)

    def score_bounds(self) -> tuple[Bound, Bound]:
        if self.winner >= 0 or not self.empty:
            result = -1 if self.winner >= 0 else 0
            return (result, 0), (result, 0)
        ours, theirs = self._open_lines(self.player), self._open_lines(1 - self.player)
        if ours[-1]:
            return (1, 1), (1, 1)
        if theirs[-1] > 1 and self._wins(1 - self.player).bit_count() > 1:
            return (-1, 2), (-1, 2)
        worst = (-1, 2 * max(self._missing(theirs), 2)) if self._may_win(theirs, 1) else (0, 0)
        best = (1, 2 * self._missing(ours) - 1) if self._may_win(ours, 2) else (0, 0)
        return worst, best

    def _missing(self, counts: list[int]) -> int:
        return 1 + sum(count == 0 for count in counts)

    def _may_win(self, counts: list[int], tempo: int) -> bool:
        """Erdős and Selfridge: if a line with `n` stones weighs 2**n, a defender can keep the total
        from rising, so a total below one whole line's weight never becomes a line."""
        return tempo * self._weight(counts) >= 1 << self.grid.k

    def _weight(self, counts: list[int]) -> int:
        return counts[0] + sum(counts[n] << n - 1 for n in range(1, self.grid.k))

    def move_priority(self, move: int) -> int:
        made, left = self._open_lines(1 - self.player), self._open_lines(self.player)
        weights = self.grid.weights
        return sum((made[n] - 2 * left[n]) * weights[n] for n in range(self.grid.k))

    def table_key(self) -> tuple[int, int]:
        """The least of the board's reflections and rotations."""
        grid = self.grid
        first, second = least = self.stones[0], self.stones[1]
        turns = (grid.transpose, grid.flip) * 4 if grid.transpose else (grid.mirror, grid.flip) * 2
        for shuffle in turns[:-1]:
            first, second = (
                _shuffled(first, shuffle, grid.cells),
                _shuffled(second, shuffle, grid.cells),
            )
            least = min(least, (first, second))
        return least

    def outplay_proof_in_reach(self, seconds: float) -> bool:
        return self.empty.bit_count() <= 22 + math.log2(seconds)

    # Notation and drawing

    def outplay_read_file(self, source: Any) -> Iterable[Any]:
        from outplay.files.lists import read_list

        return read_list(source, tidy=True)

    def split_moves(self, text: str) -> list[str]:
        return notation.split_squares(text)

    def parse_move(self, text: str) -> int:
        return self._free(notation.parse_square(text, self.grid.width, self.grid.height))

    def _free(self, move: int) -> int:
        if not self.empty & self._bit(move):
            raise IllegalMoveError(f"cell {self.format_move(move)} is taken")
        return move

    def format_move(self, move: int) -> str:
        return notation.format_square(move, self.grid.width)

    def outplay_picture(self) -> Picture:
        width, height = self.grid.width, self.grid.height
        marks = [
            next(
                (MARKS[p] for p, own in enumerate(self.stones) if own & self._bit(cell)),
                ".",
            )
            for cell in range(width * height)
        ]
        rows = [marks[start : start + width] for start in range(0, len(marks), width)]
        return Picture(
            rows,
            column_labels=letters(width),
            row_labels=numbers(height),
            marks=MARKS[: self.PLAYERS],
        )


class TicTacToe(MNK):
    """Three in a row on three by three. Cells are written 1 to 9, row by row."""

    def __init__(self) -> None:
        super().__init__(3, 3, 3)

    def split_moves(self, text: str) -> list[str]:
        return notation.split_numbers(text, 9)

    def parse_move(self, text: str) -> int:
        return self._free(notation.parse_number(text, "cell", 9))

    def format_move(self, move: int) -> str:
        return str(move + 1)

    def outplay_picture(self) -> Picture:
        picture = super().outplay_picture()
        numbered = [
            [str(3 * y + x + 1) if mark == "." else mark for x, mark in enumerate(row)]
            for y, row in enumerate(picture.rows)
        ]
        return Picture(picture.rows, marks=picture.marks, terminal_rows=numbered)
