"""One game, Breakthrough on six rows of four, in nine styles. All give the same tree.

Each lists its moves in an order of its own, and they sort alike.
"""

import copy
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

import outplay

ROWS, COLUMNS = 6, 4
HOMES = (
    [(r, c) for r in (0, 1) for c in range(COLUMNS)],
    [(r, c) for r in (ROWS - 2, ROWS - 1) for c in range(COLUMNS)],
)


class Base(outplay.Game):
    """Whoever cannot move has lost, as has the opponent of one who has crossed the board."""

    def turn(self):
        return self.player

    def value(self):
        return (0, 0) if not self.is_over() else (1, -1) if self.turn() else (-1, 1)


class Bits(Base):
    def __init__(self):
        self.sides, self.player = [0xFF, 0xFF << 16], 0

    def moves(self):
        own, other = self.sides[self.player], self.sides[1 - self.player]
        if other & (0xF << 20 if self.player else 0xF):
            return
        ahead, pawns = -COLUMNS if self.player else COLUMNS, own
        while pawns:
            at = (pawns & -pawns).bit_length() - 1
            pawns &= pawns - 1
            if at % COLUMNS and not own >> at + ahead - 1 & 1:
                yield at, at + ahead - 1
            if not (own | other) >> at + ahead & 1:
                yield at, at + ahead
            if at % COLUMNS < COLUMNS - 1 and not own >> at + ahead + 1 & 1:
                yield at, at + ahead + 1

    def perform(self, move):
        start, end = move
        self.sides[self.player] ^= 1 << start | 1 << end
        self.player = 1 - self.player
        self.sides[self.player] &= ~(1 << end)


class Lists(Base):
    """Numbers in lists, and a flag for the win."""

    def __init__(self):
        self.grid = [[mark] * COLUMNS for mark in (1, 1, 0, 0, 2, 2)]
        self.player, self.won = 0, False

    def moves(self):
        found, me = [], self.player + 1
        if self.won:
            return found
        for r in range(ROWS):
            for c in range(COLUMNS):
                if self.grid[r][c] == me:
                    y = r - 1 if self.player else r + 1
                    for x in (c - 1, c, c + 1):
                        if 0 <= x < COLUMNS and self.grid[y][x] != me:
                            if x != c or not self.grid[y][x]:
                                found.append((r, c, y, x))
        return found

    def perform(self, move):
        r, c, y, x = move
        self.grid[y][x], self.grid[r][c] = self.grid[r][c], 0
        self.won, self.player = y in (0, ROWS - 1), 1 - self.player


class Scan(Base):
    """Strings in lists, and the end rows looked at whenever anyone asks."""

    def __init__(self):
        self.board, self.player = [[mark] * COLUMNS for mark in "WW..BB"], 0

    def moves(self):
        if "B" in self.board[0] or "W" in self.board[-1]:
            return []
        me, step = ("B", -1) if self.player else ("W", 1)
        return [
            ((r, c), (r + step, x))
            for r, row in enumerate(self.board)
            for c, mark in enumerate(row)
            if mark == me
            for x in range(max(c - 1, 0), min(c + 2, COLUMNS))
            if self.board[r + step][x] == "." or (x != c and self.board[r + step][x] != me)
        ]

    def perform(self, move):
        (r, c), (y, x) = move
        self.board[y][x], self.board[r][c] = self.board[r][c], "."
        self.player = 1 - self.player


class Arrays(Base):
    """NumPy, with 1 and -1 for the sides."""

    def __init__(self):
        self.board, self.player = np.zeros((ROWS, COLUMNS), dtype=int), 0
        self.board[:2], self.board[-2:] = 1, -1

    def moves(self):
        if np.any(self.board[0] == -1) or np.any(self.board[-1] == 1):
            return []
        me, found = -1 if self.player else 1, []
        for r, c in zip(*np.where(self.board == me), strict=True):
            for x in (c - 1, c, c + 1):
                if 0 <= x < COLUMNS and self.board[r + me, x] in ((0,) if x == c else (0, -me)):
                    found.append((int(r), int(c), int(r + me), int(x)))
        return found

    def perform(self, move):
        r, c, y, x = move
        self.board[y, x], self.board[r, c] = self.board[r, c], 0
        self.player = 1 - self.player


class Table(Base):
    """A dict from places to owners."""

    def __init__(self):
        self.pawns = {place: owner for owner in (0, 1) for place in HOMES[owner]}
        self.player, self.won = 0, False

    def moves(self):
        if self.won:
            return
        for (r, c), owner in self.pawns.items():
            if owner == self.player:
                y = r - 1 if owner else r + 1
                if (y, c) not in self.pawns:
                    yield (r, c), (y, c)
                for x in (c - 1, c + 1):
                    if 0 <= x < COLUMNS and self.pawns.get((y, x)) != owner:
                        yield (r, c), (y, x)

    def perform(self, move):
        start, end = move
        self.pawns[end] = self.pawns.pop(start)
        self.won, self.player = end[0] in (0, ROWS - 1), 1 - self.player


class Sets(Base):
    """Two frozensets, which change places at each move."""

    def __init__(self):
        self.own, self.other, self.player = frozenset(HOMES[0]), frozenset(HOMES[1]), 0

    def moves(self):
        if any(r == (ROWS - 1 if self.player else 0) for r, _ in self.other):
            return []
        step, taken = -1 if self.player else 1, self.own | self.other
        return [
            ((r, c), (r + step, x))
            for r, c in self.own
            for x in (c - 1, c, c + 1)
            if 0 <= x < COLUMNS and (r + step, x) not in (taken if x == c else self.own)
        ]

    def perform(self, move):
        start, end = move
        self.own, self.other = self.other - {end}, self.own - {start} | {end}
        self.player = 1 - self.player


class Colour(Enum):
    WHITE = 0
    BLACK = 1


class Square(NamedTuple):
    row: int
    column: int


@dataclass(frozen=True, order=True)
class Move:
    start: Square
    end: Square


class Pawn:
    def __init__(self, colour):
        self.colour = colour

    def steps(self, board, at):
        row = at.row + (1 if self.colour is Colour.WHITE else -1)
        for column in range(max(at.column - 1, 0), min(at.column + 2, COLUMNS)):
            other = board[Square(row, column)]
            if other is None or (column != at.column and other.colour is not self.colour):
                yield Move(at, Square(row, column))


class Board:
    def __init__(self):
        colours = Colour.WHITE, Colour.WHITE, None, None, Colour.BLACK, Colour.BLACK
        self.squares = [[one and Pawn(one) for _ in range(COLUMNS)] for one in colours]

    def __getitem__(self, at):
        return self.squares[at.row][at.column]

    def __setitem__(self, at, pawn):
        self.squares[at.row][at.column] = pawn


class Objects(Base):
    """Pawns that know their own moves, on a board that is an object too."""

    def __init__(self):
        self.board, self.colour, self.winner = Board(), Colour.WHITE, None

    def turn(self):
        return self.colour.value

    def moves(self):
        if self.winner is not None:
            return
        for row in range(ROWS):
            for column in range(COLUMNS):
                pawn = self.board[at := Square(row, column)]
                if pawn is not None and pawn.colour is self.colour:
                    yield from pawn.steps(self.board, at)

    def perform(self, move):
        self.board[move.end], self.board[move.start] = self.board[move.start], None
        if move.end.row in (0, ROWS - 1):
            self.winner = self.colour
        self.colour = Colour.BLACK if self.colour is Colour.WHITE else Colour.WHITE


class Text(Base):
    """One string."""

    def __init__(self):
        self.cells, self.player = "W" * 8 + "." * 8 + "B" * 8, 0

    def moves(self):
        cells, me, found = self.cells, "WB"[self.player], []
        if "B" in cells[:COLUMNS] or "W" in cells[-COLUMNS:]:
            return found
        for at, mark in enumerate(cells):
            if mark == me:
                ahead = at - COLUMNS if self.player else at + COLUMNS
                for side in (-1, 0, 1):
                    if 0 <= at % COLUMNS + side < COLUMNS and cells[ahead + side] != me:
                        if side or cells[ahead] == ".":
                            found.append((at, ahead + side))
        return found

    def perform(self, move):
        start, end = move
        cells = self.cells[:end] + self.cells[start] + self.cells[end + 1 :]
        self.cells, self.player = cells[:start] + "." + cells[start + 1 :], 1 - self.player


class Logged(Lists):
    """Keeps every earlier board, and the moves, for an undo button."""

    def __init__(self):
        super().__init__()
        self.boards, self.played = [], []

    def perform(self, move):
        self.boards.append(copy.deepcopy(self.grid))
        self.played.append(move)
        super().perform(move)


STYLES = Bits, Lists, Scan, Arrays, Table, Sets, Objects, Text, Logged
