"""A model's strength, against an opponent that never changes."""

from __future__ import annotations

import random
from statistics import fmean
from time import perf_counter

from outplay.api.player import Player
from outplay.matches.games import Fixture, play, shares_of
from outplay.model.game import Game
from outplay.networks.model import Model

PLAYOUTS, MOST_GAMES, LIMIT = 200, 100, 1000


class Sparring:
    """The model looks one ply ahead. Its opponents run so many playouts of MCTS for each move."""

    def __init__(self, game: Game, model: Model) -> None:
        self._game = game
        self._others = [Player(nodes=PLAYOUTS, method="mcts", table_mb=1)] * (game.PLAYERS - 1)
        for player in self._players(model):  # so that they compile before the clock starts
            player.prepare(game)

    def _players(self, model: Model) -> list[Player]:
        return [Player(depth=1, evaluation=model, table_mb=1), *self._others]

    def strength(self, model: Model, seconds: float) -> float:
        players, seats, due = self._players(model), self._game.PLAYERS, perf_counter() + seconds
        found: list[float] = []
        while not found or len(found) % seats or (len(found) < MOST_GAMES and perf_counter() < due):
            order = tuple((seat + len(found)) % seats for seat in range(seats))
            seed = random.Random(len(found)).getrandbits(64)
            played, _ = play(self._game, players, Fixture(order, [], seed, seed), LIMIT)
            found.append(shares_of(played)[order.index(0)] if seats > 1 else played.values[0])
        return fmean(found)
