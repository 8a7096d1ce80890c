"""Games with chance, as a newcomer would write them."""

import outplay
from outplay import CHANCE


def slid(row):
    """A row of 2048 after a push to the left, and the points for it."""
    tiles, merged, points = [tile for tile in row if tile], [], 0
    while tiles:
        tile = tiles.pop(0)
        if tiles and tiles[0] == tile:
            tile += tiles.pop(0)
            points += tile
        merged.append(tile)
    return merged + [0] * (len(row) - len(merged)), points


class Game2048(outplay.Game):
    PLAYERS = 1

    def __init__(self, size=4):
        self.size = size
        self.board = [[0] * size for _ in range(size)]
        self.score = 0
        self.tiles_due = 2

    def turn(self):
        return CHANCE if self.tiles_due else 0

    def lines(self, direction):
        """The cells of each line, from the side that the tiles are pushed to."""
        span = range(self.size)
        along = span if direction in ("left", "up") else span[::-1]
        if direction in ("left", "right"):
            return [[(r, c) for c in along] for r in span]
        return [[(r, c) for r in along] for c in span]

    def can_push(self, direction):
        for line in self.lines(direction):
            row = [self.board[r][c] for r, c in line]
            if slid(row)[0] != row:
                return True
        return False

    def moves(self):
        if self.tiles_due:
            span = range(self.size)
            return [(r, c, t) for r in span for c in span if not self.board[r][c] for t in (2, 4)]
        return [way for way in ("up", "right", "down", "left") if self.can_push(way)]

    def weight(self, move):
        return 0.9 if move[2] == 2 else 0.1

    def perform(self, move):
        if self.tiles_due:
            r, c, tile = move
            self.board[r][c] = tile
            self.tiles_due -= 1
            return
        for line in self.lines(move):
            row, points = slid([self.board[r][c] for r, c in line])
            self.score += points
            for (r, c), tile in zip(line, row, strict=True):
                self.board[r][c] = tile
        self.tiles_due = 1

    def value(self):
        return [self.score + 8 * sum(row.count(0) for row in self.board)]


class EinStein(outplay.Game):
    """Ingo Althöfer's EinStein würfelt nicht. The first player starts at the top left."""

    def __init__(self, first=(1, 2, 3, 4, 5, 6), second=(1, 2, 3, 4, 5, 6)):
        self.board = [[0] * 5 for _ in range(5)]  # the second player's cubes are negative
        corner = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (2, 0)]
        for (r, c), one, other in zip(corner, first, second, strict=True):
            self.board[r][c], self.board[4 - r][4 - c] = one, -other
        self.player = 0
        self.die = None

    def turn(self):
        return outplay.CHANCE if self.die is None else self.player

    def cubes(self, player):
        sign = -1 if player else 1
        return {
            sign * cube: (r, c)
            for r, row in enumerate(self.board)
            for c, cube in enumerate(row)
            if sign * cube > 0
        }

    def winner(self):
        if self.board[4][4] > 0 or not self.cubes(1):
            return 0
        if self.board[0][0] < 0 or not self.cubes(0):
            return 1
        return None

    def moves(self):
        if self.winner() is not None:
            return []
        if self.die is None:
            return [1, 2, 3, 4, 5, 6]
        cubes, step = self.cubes(self.player), -1 if self.player else 1
        numbers = [self.die]
        if self.die not in cubes:
            below, above = [n for n in cubes if n < self.die], [n for n in cubes if n > self.die]
            numbers = ([max(below)] if below else []) + ([min(above)] if above else [])
        found = []
        for number in numbers:
            r, c = cubes[number]
            for down, right in (step, step), (step, 0), (0, step):
                if 0 <= r + down < 5 and 0 <= c + right < 5:
                    found.append((r, c, r + down, c + right))
        return found

    def perform(self, move):
        if self.die is None:
            self.die = move
        else:
            r, c, to_r, to_c = move
            self.board[to_r][to_c], self.board[r][c] = self.board[r][c], 0
            self.player, self.die = 1 - self.player, None

    def value(self):
        winner = self.winner()
        if winner is not None:
            return (-1, 1) if winner else (1, -1)
        first = min(max(4 - r, 4 - c) for r, c in self.cubes(0).values())
        second = min(max(r, c) for r, c in self.cubes(1).values())
        return (second - first) / 5, (first - second) / 5
