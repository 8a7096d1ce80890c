"""Games with only the four methods, written as a newcomer would write them."""

from collections.abc import Iterator

import outplay

Cell = tuple[int, int]
LINES = (0, 1), (1, 0), (1, 1), (1, -1)
AROUND = (*LINES, (0, -1), (-1, 0), (-1, -1), (-1, 1))


class Contest(outplay.Game):
    """Two players take turns, and one may have won."""

    player = 0
    winner = -1

    def turn(self) -> int:
        return self.player

    def value(self) -> tuple[int, int]:
        return (0, 0) if self.winner < 0 else (-1, 1) if self.winner else (1, -1)


class BitFour(Contest):
    """Connect Four on bitboards."""

    def __init__(self) -> None:
        self.own = self.other = self.player = 0
        self.winner = -1

    def moves(self) -> Iterator[int]:
        if self.winner < 0:
            for column in range(7):
                if not (self.own | self.other) >> 7 * column + 5 & 1:
                    yield column

    def perform(self, column: int) -> None:
        stones = self.own | (self.own | self.other) + (1 << 7 * column) & 63 << 7 * column
        for step in (1, 6, 7, 8):
            pairs = stones & stones >> step
            if pairs & pairs >> 2 * step:
                self.winner = self.player
        self.own, self.other = self.other, stones
        self.player = 1 - self.player


class InARow(Contest):
    """Four in a row, on a list of rows."""

    def __init__(self, height: int, width: int) -> None:
        self.height, self.width = height, width
        self.board = [[0] * width for _ in range(height)]
        self.player, self.winner = 0, -1

    def run(self, row: int, column: int, down: int, right: int) -> int:
        count, row, column = 0, row + down, column + right
        while 0 <= row < self.height and 0 <= column < self.width:
            if self.board[row][column] != self.player + 1:
                break
            count, row, column = count + 1, row + down, column + right
        return count

    def place(self, row: int, column: int) -> None:
        self.board[row][column] = self.player + 1
        for down, right in LINES:
            if self.run(row, column, down, right) + self.run(row, column, -down, -right) >= 3:
                self.winner = self.player
        self.player = 1 - self.player


class ListFour(InARow):
    """Connect Four on lists."""

    def __init__(self) -> None:
        super().__init__(6, 7)

    def moves(self) -> list[int]:
        return [column for column in range(7) if self.winner < 0 and not self.board[5][column]]

    def perform(self, column: int) -> None:
        row = 0
        while self.board[row][column]:
            row += 1
        self.place(row, column)


class FourInLine(InARow):
    """Any empty cell of five by five may be marked."""

    def __init__(self) -> None:
        super().__init__(5, 5)

    def moves(self) -> Iterator[Cell]:
        for row in range(self.height if self.winner < 0 else 0):
            for column in range(self.width):
                if not self.board[row][column]:
                    yield row, column

    def perform(self, move: Cell) -> None:
        self.place(move[0], move[1])


class LastToMove(Contest):
    """A player who cannot move has lost."""

    def value(self) -> tuple[int, int]:
        return (0, 0) if not self.is_over() else (1, -1) if self.player else (-1, 1)


class Domineering(LastToMove):
    def __init__(self, size: int = 6) -> None:
        self.size, self.player = size, 0
        self.taken = [False] * size * size

    def moves(self) -> Iterator[int]:
        size, step = self.size, 1 if self.player else self.size
        for cell in range(size * size - step):
            fits = not self.player or cell % size < size - 1
            if fits and not self.taken[cell] and not self.taken[cell + step]:
                yield cell

    def perform(self, cell: int) -> None:
        self.taken[cell] = self.taken[cell + (1 if self.player else self.size)] = True
        self.player = 1 - self.player


class Clobber(LastToMove):
    """A stone takes one of the other colour that is next to it."""

    def __init__(self) -> None:
        self.player = 0
        self.stones = [1 + cell % 2 for cell in range(20)]

    def moves(self) -> Iterator[Cell]:
        for cell in range(20):
            if self.stones[cell] == self.player + 1:
                for to in (cell - 5, cell + 5, cell - (cell % 5 > 0), cell + (cell % 5 < 4)):
                    if 0 <= to < 20 and self.stones[to] == 2 - self.player:
                        yield cell, to

    def perform(self, move: Cell) -> None:
        self.stones[move[0]], self.stones[move[1]] = 0, self.player + 1
        self.player = 1 - self.player


class Breakthrough(LastToMove):
    """Pawns step ahead or aslant, take only aslant, and win on the far row."""

    def __init__(self, width: int = 3, height: int = 6) -> None:
        self.width, self.player, self.through = width, 0, False
        self.cells = [1] * 2 * width + [0] * (height - 4) * width + [2] * 2 * width

    def moves(self) -> Iterator[Cell]:
        own, ahead = self.player + 1, -self.width if self.player else self.width
        for cell in range(0 if self.through else len(self.cells)):
            if self.cells[cell] == own:
                for side in (-1, 0, 1):
                    if 0 <= cell % self.width + side < self.width:
                        there = self.cells[cell + ahead + side]
                        if not there or (side and there != own):
                            yield cell, cell + ahead + side

    def perform(self, move: Cell) -> None:
        self.cells[move[0]], self.cells[move[1]] = 0, self.player + 1
        self.through = not self.width <= move[1] < len(self.cells) - self.width
        self.player = 1 - self.player


class Hex(Contest):
    """On five by five, with a spare bit after each row."""

    CELLS, EDGES = 0x1F7DF7DF, ((0x1F, 0x1F << 24), (0x1041041, 0x1041041 << 4))

    def __init__(self) -> None:
        self.stones, self.player, self.winner = [0, 0], 0, -1

    def moves(self) -> Iterator[int]:
        empty = self.CELLS & ~(self.stones[0] | self.stones[1]) if self.winner < 0 else 0
        while empty:
            yield empty & -empty
            empty &= empty - 1

    def perform(self, cell: int) -> None:
        self.stones[self.player] |= cell
        group, before = cell, 0
        while group != before:
            before, wide = group, group | group << 1 | group >> 5
            group = (wide | wide << 5 | wide >> 1) & self.stones[self.player] | before
        if group & self.EDGES[self.player][0] and group & self.EDGES[self.player][1]:
            self.winner = self.player
        self.player = 1 - self.player


class Reversi(Contest):
    """A move of (-1, -1) passes, and the game is worth its margin."""

    QUICKEST_WIN = False

    def __init__(self, size: int = 6) -> None:
        self.size, low, high = size, size // 2 - 1, size // 2
        self.board = [[0] * size for _ in range(size)]
        self.board[low][high] = self.board[high][low] = 1
        self.board[low][low] = self.board[high][high] = -1
        self.player = self.passes = 0

    def turned(self, row: int, column: int, down: int, right: int) -> int:
        own, count, row, column = 1 - 2 * self.player, 0, row + down, column + right
        while 0 <= row < self.size and 0 <= column < self.size and self.board[row][column]:
            if self.board[row][column] == own:
                return count
            count, row, column = count + 1, row + down, column + right
        return 0

    def moves(self) -> Iterator[Cell]:
        stuck = self.passes < 2
        for row in range(self.size):
            for column in range(self.size):
                if not self.board[row][column] and any(
                    self.turned(row, column, down, right) for down, right in AROUND
                ):
                    stuck = False
                    yield row, column
        if stuck:
            yield -1, -1

    def perform(self, move: Cell) -> None:
        row, column = move
        self.passes = self.passes + 1 if row < 0 else 0
        if row >= 0:
            for down, right in AROUND:
                for n in range(self.turned(row, column, down, right) + 1):
                    self.board[row + n * down][column + n * right] = 1 - 2 * self.player
        self.player = 1 - self.player

    def value(self) -> tuple[int, int]:
        lead = sum(sum(row) for row in self.board)
        return lead, -lead


class Sowing(Contest):
    """Kalah, with five pits of three seeds."""

    QUICKEST_WIN = False

    def __init__(self) -> None:
        self.pits, self.player = [3, 3, 3, 3, 3, 0] * 2, 0

    def moves(self) -> list[int]:
        if not sum(self.pits[:5]) or not sum(self.pits[6:11]):
            return []
        return [pit for pit in range(6 * self.player, 6 * self.player + 5) if self.pits[pit]]

    def perform(self, pit: int) -> None:
        store, seeds, self.pits[pit] = 6 * self.player + 5, self.pits[pit], 0
        while seeds:
            pit = (pit + 1) % 12
            if pit != 16 - store:
                self.pits[pit] += 1
                seeds -= 1
        if pit == store:
            return
        if pit // 6 == self.player and self.pits[pit] == 1 and self.pits[10 - pit]:
            self.pits[store] += 1 + self.pits[10 - pit]
            self.pits[pit] = self.pits[10 - pit] = 0
        self.player = 1 - self.player

    def value(self) -> tuple[int, int]:
        lead = sum(self.pits[:6]) - sum(self.pits[6:])
        return lead, -lead
