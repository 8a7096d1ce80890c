"""Random graphs with chance, and their values in exact fractions, by code of their own."""

from fractions import Fraction
from itertools import product

import outplay
from outplay import CHANCE


class DiceGraph(outplay.Game):
    def __init__(self, edges, turns, values, weights, calm):
        self.edges, self.turns, self.values = edges, turns, values
        self.weights, self.calm = weights, calm
        self.at = 0

    def turn(self):
        return CHANCE if self.turns[self.at] < 0 else self.turns[self.at]

    def moves(self):
        return range(len(self.edges[self.at]))

    def weight(self, move):
        return self.weights[self.at][move]

    def perform(self, move):
        self.at = self.edges[self.at][move]

    def value(self):
        return self.values[self.at]

    def quiet(self):
        return self.calm[self.at]

    def moved_to(self, at):
        game = self.copy()
        game.at = at
        return game


def _variant(name, **settings):
    return type(name, (DiceGraph,), settings)


BoundedDice = _variant("BoundedDice", VALUE_BOUNDS=(-3, 3))
LoneDice = _variant("LoneDice", PLAYERS=1, VALUE_BOUNDS=(-3, 3))
ThreeWayDice = _variant("ThreeWayDice", PLAYERS=3)
KINDS = [DiceGraph, BoundedDice, LoneDice, ThreeWayDice]


def random_graph(kind, chance, size, cyclic=False):
    """A player moves at its root. Some of chance's outcomes have no weight."""
    edges, values, weights = [], [], []
    for at in range(size):
        targets = range(size) if cyclic else range(at + 1, min(at + 7, size))
        is_end = not targets or (at and chance.random() < (0.3 if cyclic else 0.12))
        edges.append([] if is_end else chance.choices(targets, k=chance.randint(1, 3)))
        row = [chance.randint(-3, 3) for _ in range(kind.PLAYERS)]
        values.append([row[0], -row[0]] if kind.PLAYERS == 2 else row)
        weights.append([chance.choice((1, 1, 2, 7, 40 * cyclic)) for _ in edges[-1]])
        weights[-1][:1] = [weight or 3 for weight in weights[-1][:1]]
    turns = [chance.randrange(kind.PLAYERS) for _ in range(size)]
    turns[1:] = [-1 if chance.random() < 0.45 else turn for turn in turns[1:]]
    return kind(edges, turns, values, weights, [chance.random() < 0.85 for _ in range(size)])


def expected(game, at, depth):
    """The first player's value, and whether every line has ended."""
    edges, turn = game.edges[at], game.turns[at]
    if not edges or (depth == 0 and game.calm[at]):
        return Fraction(game.values[at][0]), not edges
    if turn < 0:
        odds = [
            (w, expected(game, to, depth))
            for w, to in zip(game.weights[at], edges, strict=True)
            if w
        ]
        mean = sum(w * value for w, (value, _) in odds) / sum(game.weights[at])
        return mean, all(ended for _, (_, ended) in odds)
    values, ends = zip(*(expected(game, to, depth and depth - 1) for to in edges), strict=True)
    return (min if turn else max)(values), all(ends)


def reached(game, at, choices=None):
    found = [at]
    for one in found:
        edges = game.edges[one]
        edges = [edges[choices[one]]] if choices and one in choices else edges
        found += [to for to in dict.fromkeys(edges) if to not in found]
    return found


def under(game, choices):
    """The first player's value everywhere, if these moves are made. Endless play is worth 0."""
    size, rows = len(game.edges), []
    for at, edges in enumerate(game.edges):
        row = [Fraction(to == at) for to in range(size + 1)]
        if not edges:
            row[size] = Fraction(game.values[at][0])
        elif any(not game.edges[to] for to in reached(game, at, choices)):
            odds = (
                [(1, edges[choices[at]])]
                if at in choices
                else [*zip(game.weights[at], edges, strict=True)]
            )
            for weight, to in odds:
                row[to] -= Fraction(weight, sum(weight for weight, _ in odds))
        rows.append(row)
    for at in range(size):  # Gauss-Jordan, which needs no pivoting in such a matrix
        rows[at] = pivot = [entry / rows[at][at] for entry in rows[at]]
        for other, row in enumerate(rows):
            if other != at and row[at]:
                rows[other] = [a - row[at] * b for a, b in zip(row, pivot, strict=True)]
    return [row[size] for row in rows]


def strategies(game, player):
    own = [at for at, turn in enumerate(game.turns) if turn == player and game.edges[at]]
    moves = product(*(range(len(game.edges[at])) for at in own))
    return [dict(zip(own, chosen, strict=True)) for chosen in moves]


def assured(game, player, strategy):
    """The first player's values if one player keeps to a strategy, and the other does its best."""
    tries = [under(game, strategy | reply) for reply in strategies(game, 1 - player)]
    return [(max if player else min)(values) for values in zip(*tries, strict=True)]


def best_values(game):
    """By trying every pair of strategies. One that looks only at the position is as good as any."""
    tries = [assured(game, 0, strategy) for strategy in strategies(game, 0)]
    return [max(values) for values in zip(*tries, strict=True)]
