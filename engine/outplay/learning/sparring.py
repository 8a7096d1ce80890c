"""A model's strength, against an opponent that never changes."""

from __future__ import annotations

import math
import random
from time import perf_counter
from typing import NamedTuple

import numpy

from outplay.game.base import Game
from outplay.learning.model import Model
from outplay.play import intervals
from outplay.play.intervals import Interval
from outplay.play.match_game import Fixture, play, shares_of
from outplay.play.player import Player

PLAYOUTS, MOST_GAMES, LIMIT = 200, 100, 1000
LEAST_MOVE_SECONDS = 0.005


class Strength(NamedTuple):
    mean: float
    games: int
    interval: Interval


class Sparring:
    """The model looks one ply ahead. Its opponents run so many playouts of MCTS for each move, or
    fewer if one game from each seat would then take more than all the `seconds`."""

    def __init__(self, game: Game, model: Model, seconds: float, plies: int) -> None:
        self._game, self._seconds = game, seconds
        self._spent, self._last = 0.0, Strength(0.0, 0, (-math.inf, math.inf))
        pace = max(seconds / (game.PLAYERS * plies), LEAST_MOVE_SECONDS)
        self._others = [Player(pace, nodes=PLAYOUTS, method="mcts", table_mb=1)] * (
            game.PLAYERS - 1
        )
        for player in self._players(model):  # so that they compile before the clock starts
            player.prepare(game)

    def _players(self, model: Model) -> list[Player]:
        return [Player(depth=1, evaluation=model, table_mb=1), *self._others]

    def strength(self, model: Model, progress: float) -> Strength:
        """If that share of the seconds is spent already, it is the last figure, with no games.
        But the finished model is always tried."""
        started, left = perf_counter(), progress * self._seconds - self._spent
        if left < 0 and progress < 1:
            return self._last._replace(games=0)
        players = self._players(model)
        seats = self._game.PLAYERS
        due = started + left
        found: list[float] = []
        while not found or len(found) % seats or (len(found) < MOST_GAMES and perf_counter() < due):
            order = tuple((seat + len(found)) % seats for seat in range(seats))
            seed = random.Random(len(found)).getrandbits(64)
            played, _ = play(self._game, players, Fixture(order, [], seed, seed), LIMIT)
            found.append(shares_of(played)[order.index(0)] if seats > 1 else played.values[0])
        self._spent += perf_counter() - started
        mean = sum(one / len(found) for one in found)  # their own sum could overflow
        shares = numpy.array(found), numpy.ones(len(found))
        interval = intervals.of_share(*shares) if seats > 1 else intervals.of_mean(found, mean)
        self._last = Strength(mean, len(found), interval)
        return self._last
