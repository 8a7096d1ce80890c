"""Small games of different kinds, each written as a newcomer would write it."""

import itertools
import re
from collections import namedtuple
from dataclasses import dataclass, field

import numpy as np

import outplay


class Nim(outplay.Game):
    def __init__(self, stones=11):
        self.stones = stones
        self.player = 0

    def turn(self):
        return self.player

    def moves(self):
        for take in (1, 2, 3):
            if take <= self.stones:
                yield take

    def perform(self, take):
        self.stones -= take
        self.player ^= 1

    def value(self):
        if self.stones:
            return (0, 0)
        return (1, -1) if self.player else (-1, 1)


class MisereNim(Nim):
    def value(self):
        first, second = super().value()
        return [second, first]


RESULTS = {None: (0, 0), 1: (1, -1), 2: (-1, 1)}
LINES = [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]]


class ListTicTacToe(outplay.Game):
    def __init__(self):
        self.board = [1, 0, 0, 0, 2, 0, 0, 0, 0]
        self.player = 1

    def turn(self):
        return self.player - 1

    def winner(self):
        for player in (1, 2):
            if any(all(self.board[i] == player for i in line) for line in LINES):
                return player
        return None

    def moves(self):
        if self.winner() is not None:
            return []
        return [i for i, cell in enumerate(self.board) if cell == 0]

    def perform(self, move):
        self.board[move] = self.player
        self.player = 3 - self.player

    def revert(self, move):
        self.board[move] = 0
        self.player = 3 - self.player

    def value(self):
        return RESULTS[self.winner()]


class GridTicTacToe(outplay.Game):
    """Nested lists, None for empty, and pairs for moves."""

    def __init__(self):
        self.grid = [[None] * 3 for _ in range(3)]
        self.grid[0][0], self.grid[0][1] = 0, 1
        self.to_move = 0
        self.winner = None

    def turn(self):
        return self.to_move

    def moves(self):
        found = []
        if self.winner is None:
            for row, column in itertools.product(range(3), repeat=2):
                if self.grid[row][column] is None:
                    found.append((row, column))
        return found

    def perform(self, move):
        row, column = move
        me = self.grid[row][column] = self.to_move
        if (
            self.grid[row].count(me) == 3
            or all(r[column] == me for r in self.grid)
            or all(self.grid[i][i] == me for i in range(3))
            or all(self.grid[i][-1 - i] == me for i in range(3))
        ):
            self.winner = me
        self.to_move = 1 - me

    def value(self):
        if self.winner is None:
            return 0, 0
        scores = [-1, -1]
        scores[self.winner] = 1
        return scores


class ArrayConnectThree(outplay.Game):
    def __init__(self):
        self.board = np.zeros((3, 3), dtype=np.int8)
        self.heights = np.zeros(3, dtype=int)
        self.side = 1

    def turn(self):
        return 0 if self.side == 1 else 1

    def won(self, side):
        rows, columns = self.board.shape
        return (
            any(np.all(self.board[r] == side) for r in range(rows))
            or any((self.board[:, c] == side).all() for c in range(columns))
            or sum(self.board[i, i] for i in range(3)) == 3 * side
        )

    def moves(self):
        if not self.won(-self.side):
            yield from (c for c in range(3) if self.heights[c] < len(self.board))

    def perform(self, column):
        self.board[self.heights[column], column] = self.side
        self.heights[column] += 1
        self.side = -self.side

    def value(self):
        lead = 5 if self.won(1) else -5 if self.won(-1) else 0
        return lead, -lead


@dataclass
class DotsAndBoxes(outplay.Game):
    """Two boxes. Closing one earns another turn, and the result is the margin."""

    QUICKEST_WIN = False
    BOXES = (0b0011011, 0b1101100)

    edges: int = 0
    scores: list = field(default_factory=lambda: [0, 0])
    player: int = 0

    def turn(self):
        return self.player

    def moves(self):
        return [edge for edge in range(7) if not self.edges >> edge & 1]

    @property
    def closed(self):
        return sum(self.edges & box == box for box in self.BOXES)

    def perform(self, edge):
        before = self.closed
        self.edges |= 1 << edge
        if self.closed > before:
            self.scores[self.player] += self.closed - before
        else:
            self.player = 1 - self.player

    def value(self):
        return self.scores[0] - self.scores[1], self.scores[1] - self.scores[0]


Bite = namedtuple("Bite", "row length")


class Chomp(outplay.Game):
    """The state is a tuple that is made anew at each move."""

    def __init__(self):
        self.rows = (3, 3, 2)
        self.first = True

    def turn(self):
        return int(not self.first)

    def moves(self):
        return [Bite(r, n) for r, size in enumerate(self.rows) for n in range(size) if r or n]

    def perform(self, bite):
        self.rows = tuple(
            min(size, bite.length) if r >= bite.row else size for r, size in enumerate(self.rows)
        )
        self.first = not self.first

    def value(self):
        if len(self.moves()) > 0:
            return 0, 0
        return (-1, 1) if self.first else (1, -1)


class ThreeWayCoins(outplay.Game):
    """Three players take coins from either end of a row."""

    PLAYERS = 3
    QUICKEST_WIN = False

    def __init__(self, coins=(3, 9, 1, 2, 7, 4, 4, 8)):
        self.coins = list(coins)
        self.left, self.right = 0, len(coins)
        self.purses = [0] * 3

    def turn(self):
        return (self.left + len(self.coins) - self.right) % 3

    def moves(self):
        return range(min(2, self.right - self.left))

    def perform(self, end):
        self.purses[self.turn()] += self.coins[self.right - 1 if end else self.left]
        self.left, self.right = self.left + 1 - end, self.right - end

    def value(self):
        return tuple(self.purses)


class Centipede(outplay.Game):
    """Two players who are not opposed."""

    ZERO_SUM = False
    round = 0
    taken = False

    def turn(self):
        return self.round % 2

    def moves(self):
        return () if self.taken or self.round == 6 else (0, 1)

    def perform(self, take):
        self.taken = bool(take)
        self.round += not take

    def value(self):
        big, small = divmod(5 * 2**self.round, 3)
        return (small, big) if self.turn() else (big, small)


class Jugs(outplay.Game):
    """One player measures out two litres, and can go round in circles."""

    PLAYERS = 1
    REPEATS = True
    SIZES = (3, 4)

    def __init__(self):
        self.jugs = [0, 0]

    def moves(self):
        if 2 not in self.jugs:
            for jug, (held, size) in enumerate(zip(self.jugs, self.SIZES, strict=True)):
                yield (jug, 0) if held == size else (jug, 1)
                if held:
                    yield jug, 2

    def perform(self, move):
        jug, action = move
        if action == 2:
            poured = min(self.jugs[jug], self.SIZES[1 - jug] - self.jugs[1 - jug])
            self.jugs[jug] -= poured
            self.jugs[1 - jug] += poured
        else:
            self.jugs[jug] = self.SIZES[jug] * action

    def value(self):
        return (int(2 in self.jugs),)


def attacks(square, forward):
    return [square + forward + side for side in (-1, 1) if 0 <= square % 3 + side < 3]


class Hexapawn(outplay.Game):
    """Captures extend the search."""

    def __init__(self):
        self.cells = [1, 1, 1, 0, 0, 0, -1, -1, -1]
        self.side = 1

    def turn(self):
        return self.side < 0

    def captures(self):
        for at in range(9):
            if self.cells[at] == self.side:
                for to in attacks(at, 3 * self.side):
                    if self.cells[to] == -self.side:
                        yield at, to

    def arrived(self):
        return 1 in self.cells[6:] or -1 in self.cells[:3]

    def moves(self):
        if not self.arrived():
            yield from self.captures()
            for at, cell in enumerate(self.cells):
                if cell == self.side and not self.cells[at + 3 * cell]:
                    yield at, at + 3 * cell

    def quiet(self):
        return self.arrived() or next(self.captures(), None) is None

    def perform(self, move):
        start, end = move
        self.cells[start], self.cells[end] = 0, self.cells[start]
        self.side *= -1

    def value(self):
        lead = sum(self.cells) if any(True for _ in self.moves()) else -10 * self.side
        return lead, -lead


class LongCram(outplay.Game):
    """Dominoes on a strip that lies across the top of a 256-bit board."""

    def __init__(self):
        self.free = 0b1111_1111_1101 << 244 | 0b111 << 63
        self.count = 0

    def turn(self):
        return self.count & 1

    def moves(self):
        pairs = self.free & self.free >> 1
        while pairs:
            yield (pairs & -pairs).bit_length() - 1
            pairs &= pairs - 1

    def perform(self, at):
        self.free ^= 3 << at
        self.count += 1

    def value(self):
        lead = self.free.bit_count() if self.is_over() else 0
        return (lead, -lead) if self.turn() else (-lead, lead)


class GrowingBoard(outplay.Game):
    """Nothing in the starting state or the constants shows that it needs 200 bits."""

    def __init__(self):
        self.marks = 0
        self.at = 0
        self.player = 0

    def turn(self):
        return self.player

    def moves(self):
        return sorted([50, 30, 40], key=lambda step: -step) if self.at < 150 else []

    def perform(self, step):
        self.at += step
        self.marks |= 1 << self.at
        self.player ^= 1

    def value(self):
        lead = self.marks % 7 - 3
        return lead, -lead


class Dither(outplay.Game):
    """One player may wait or step, and wins on the third step. The other can only wait."""

    REPEATS = True

    def __init__(self):
        self.steps = self.player = 0

    def turn(self):
        return self.player

    def moves(self):
        return [] if self.steps == 3 else [0] if self.player else [0, 1]

    def perform(self, step):
        self.steps += step
        self.player ^= 1

    def value(self):
        return (1, -1) if self.steps == 3 else (0, 0)


COMPILED = [
    Nim,
    MisereNim,
    ListTicTacToe,
    GridTicTacToe,
    ArrayConnectThree,
    DotsAndBoxes,
    Chomp,
    ThreeWayCoins,
    Centipede,
    Jugs,
    Hexapawn,
    LongCram,
    GrowingBoard,
    Dither,
]


class WordGame(outplay.Game):
    """Strings, a set and a growing history."""

    WORDS = ("ant", "tea", "tar", "rat", "axe", "ear", "elk")

    def __init__(self):
        self.history = ["sofa"]
        self.unused = set(self.WORDS)

    def turn(self):
        return 1 - len(self.history) % 2

    def moves(self):
        return [word for word in sorted(self.unused) if word[0] == self.history[-1][-1]]

    def perform(self, word):
        self.history.append(word)
        self.unused.remove(word)

    def value(self):
        return (0, 0) if self.moves() else (1, -1) if self.turn() else (-1, 1)


class PatternWordGame(WordGame):
    """A regular expression does not compile."""

    def moves(self):
        return [word for word in sorted(self.unused) if re.match(self.history[-1][-1], word)]
