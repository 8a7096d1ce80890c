"""Small games for the books' tests. The kept books are for these rules, so leave them alone."""

import outplay
from docs.examples.positions import child


class Heaps(outplay.Game):
    """Take up to `most` stones from one of two heaps. Whoever takes the last wins."""

    def __init__(self, left=4, right=3, most=2):
        self.heaps = [left, right]
        self.most = most
        self.player = 0

    def turn(self):
        return self.player

    def moves(self):
        for heap in range(2):
            for take in range(1, self.most + 1):
                if take <= self.heaps[heap]:
                    yield heap, take

    def perform(self, move):
        self.heaps[move[0]] -= move[1]
        self.player ^= 1

    def value(self):
        if self.heaps[0] or self.heaps[1]:
            return 0, 0
        return (1, -1) if self.player else (-1, 1)


class Scramble(outplay.Game):
    """A tree with arbitrary results, and with turns that come in no fixed order."""

    def __init__(self, seed=1, players=2, opposed=True, quickest=True):
        self.code, self.left = seed, 6
        self.PLAYERS, self.ZERO_SUM, self.QUICKEST_WIN = players, opposed, quickest

    def turn(self):
        return self.code // 7 % self.PLAYERS

    def moves(self):
        return [move for move in (2, 0, 1) if self.left > 0]

    def perform(self, move):
        self.code = (self.code * 31 + move * 17 + 5) % 101
        self.left -= 1 + move % 2

    def value(self):
        values = [self.code // (1 + 3 * player) % 5 - 2 for player in range(self.PLAYERS)]
        return [values[0], -values[0]] if self.PLAYERS == 2 and self.ZERO_SUM else values


class Ring(outplay.Game):
    """Push a counter either way round a ring. Whoever brings it to 0 wins."""

    REPEATS = True

    def __init__(self, steps=(1, 3), size=7):
        self.steps, self.size, self.place, self.player = steps, size, 2, 0

    def turn(self):
        return self.player

    def moves(self):
        return list(self.steps) if self.place else []

    def perform(self, move):
        self.place = (self.place + move) % self.size
        self.player ^= 1

    def value(self):
        if self.place:
            return 0, 0
        return (1, -1) if self.player else (-1, 1)


def within(root, plies):
    """Every line's position up to this many plies, transpositions and all."""
    level, found = [root], [root]
    for _ in range(plies):
        level = [child(game, move) for game in level for move in list(game.moves())]
        found += level
    return found


def exactly(score):
    return score.outcome, score.value, score.plies
