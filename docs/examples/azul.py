"""Azul for 2-4 players, at full size, written the natural way."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

import outplay


class Colour(Enum):
    BLUE = 0
    YELLOW = 1
    RED = 2
    BLACK = 3
    WHITE = 4


CENTRE = -1
FLOOR = 5
PENALTIES = (1, 1, 2, 2, 2, 3, 3)


class Take(NamedTuple):
    source: int
    colour: Colour
    line: int


@dataclass
class Line:
    size: int
    colour: Colour | None = None
    count: int = 0


@dataclass
class Board:
    lines: list = field(default_factory=lambda: [Line(size) for size in range(1, 6)])
    wall: set = field(default_factory=set)
    floor: int = 0
    score: int = 0

    def accepts(self, row, colour):
        line = self.lines[row]
        if line.count == line.size or line.colour not in (None, colour):
            return False
        return (row, (row + colour.value) % 5) not in self.wall

    def run(self, row, column, dr, dc):
        length = 1
        for sign in (1, -1):
            r, c = row + sign * dr, column + sign * dc
            while (r, c) in self.wall:
                length += 1
                r, c = r + sign * dr, c + sign * dc
        return length

    def tile(self, row, colour):
        column = (row + colour.value) % 5
        self.wall.add((row, column))
        across, down = self.run(row, column, 0, 1), self.run(row, column, 1, 0)
        self.score += across + down if across > 1 and down > 1 else max(across, down)

    def full_rows(self):
        return sum(all((r, c) in self.wall for c in range(5)) for r in range(5))

    def bonus(self):
        columns = sum(all((r, c) in self.wall for r in range(5)) for c in range(5))
        colours = sum(
            all((r, (r + colour.value) % 5) in self.wall for r in range(5)) for colour in Colour
        )
        return 2 * self.full_rows() + 7 * columns + 10 * colours


class Azul(outplay.Game):
    QUICKEST_WIN = False

    def __init__(self, players=3, marker_penalty=True):
        self.PLAYERS = players
        self.marker_penalty = marker_penalty
        self.boards = [Board() for _ in range(players)]
        self.factories = [Counter() for _ in range(2 * players + 1)]
        self.centre = Counter()
        self.bag = Counter({colour: 20 for colour in Colour})
        self.lid = Counter()
        self.to_deal = 4 * len(self.factories)
        self.player = 0
        self.marker = None
        self.round = 1
        self.finished = False

    def turn(self):
        return outplay.CHANCE if self.to_deal else self.player

    def moves(self):
        if self.finished:
            return []
        if self.to_deal:
            return [colour for colour in Colour if self.bag[colour]]
        board = self.boards[self.player]
        moves = []
        for source, tiles in [(CENTRE, self.centre), *enumerate(self.factories)]:
            for colour in tiles:
                moves += [
                    Take(source, colour, row) for row in range(5) if board.accepts(row, colour)
                ]
                moves.append(Take(source, colour, FLOOR))
        return moves

    def weight(self, colour):
        return self.bag[colour]

    def perform(self, move):
        if self.to_deal:
            self.deal(move)
        else:
            self.take(move)

    def deal(self, colour):
        self.to_deal -= 1
        self.bag[colour] -= 1
        self.factories[len(self.factories) - 1 - self.to_deal // 4][colour] += 1
        self.refill_bag()

    def refill_bag(self):
        if self.to_deal and not self.bag.total():
            self.bag, self.lid = self.lid, Counter()
            if not self.bag.total():
                self.to_deal = 0

    def take(self, move):
        board = self.boards[self.player]
        if move.source == CENTRE:
            count = self.centre.pop(move.colour)
            if self.marker is None:
                self.marker = self.player
                board.floor += self.marker_penalty
        else:
            factory = self.factories[move.source]
            count = factory.pop(move.colour)
            self.centre.update(factory)
            factory.clear()
        if move.line != FLOOR:
            line = board.lines[move.line]
            placed = min(count, line.size - line.count)
            line.colour = move.colour
            line.count += placed
            count -= placed
        board.floor += count
        self.lid[move.colour] += count
        self.player = (self.player + 1) % self.PLAYERS
        if not self.centre and not any(self.factories):
            self.end_round()

    def end_round(self):
        for board in self.boards:
            for row, line in enumerate(board.lines):
                if line.count == line.size:
                    board.tile(row, line.colour)
                    self.lid[line.colour] += line.size - 1
                    line.colour, line.count = None, 0
            board.score = max(0, board.score - sum(PENALTIES[: board.floor]))
            board.floor = 0
        if any(board.full_rows() for board in self.boards) or self.round == 30:
            for board in self.boards:
                board.score += board.bonus()
            self.finished = True
            return
        if self.marker is not None:
            self.player, self.marker = self.marker, None
        self.round += 1
        self.to_deal = 4 * len(self.factories)
        self.refill_bag()

    def value(self):
        """Each player's lead over the best of the others."""
        scores = [board.score for board in self.boards]
        return [score - max(scores[:i] + scores[i + 1 :]) for i, score in enumerate(scores)]
