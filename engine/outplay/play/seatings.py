"""Who sits where, in the games of one opening.

It is not enough for each player to have each seat. To move just after a weak player is a gain too.
"""

from __future__ import annotations

import itertools
import math
import random

Seats = tuple[int, ...]

FEW_ORDERS = 24  # are all played, however few games are asked for


def games_each(players: int, games: int) -> int:
    """Every order of the players, unless that alone would more than double the match."""
    if (orders := math.factorial(players)) <= max(FEW_ORDERS, 2 * games):
        return orders
    return players * (1 + players % 2)


def seatings(players: int, games: int, rng: random.Random) -> list[Seats]:
    """In each run of as many games as there are players, every player has every seat."""
    if games_each(players, games) == math.factorial(players):
        tables = [(0, *rest) for rest in itertools.permutations(range(1, players))]
        return [table[shift:] + table[:shift] for table in tables for shift in range(players)]
    names = rng.sample(range(players), players)
    return [tuple(names[number] for number in row) for row in _williams_design(players)]


def _williams_design(size: int) -> list[list[int]]:
    """Latin squares in which each number comes just after each other equally often.

    E. J. Williams, "Experimental designs balanced for the estimation of residual effects of
    treatments", 1949.
    """
    zigzag = [(place + 1) // 2 if place % 2 else -place // 2 for place in range(size)]
    rows = [[(number + shift) % size for number in zigzag] for shift in range(size)]
    return rows + [row[::-1] for row in rows] if size % 2 else rows
