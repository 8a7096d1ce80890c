"""The computer as a player, at each level."""

from __future__ import annotations

import random
from typing import Any, NamedTuple

from outplay import Engine, Game
from outplay.api.playing import Choice, think
from outplay.cli.progress import Progress
from outplay.model.game import drawn
from outplay.model.states import clone


class Level(NamedTuple):
    depth: int | None  # None goes as far as the time allows
    slips: float = 0  # the share of moves that are made at random


LEVELS = {"easy": Level(2, 0.4), "medium": Level(4, 0.1), "hard": Level(8), "full": Level(None)}


class Computer:
    def __init__(self, engine: Engine, seconds: float, seed: int | None) -> None:
        self._engine, self._seconds = engine, seconds
        self._random = random.Random(seed)

    def move(self, game: Game, level: Level) -> Any:
        moves = list(game.moves())
        if len(moves) == 1 or self._random.random() < level.slips:
            return self._random.choice(moves)
        return self.think(game, level.depth).move

    def outcome(self, game: Game) -> Any:
        """Chance's move."""
        Game.roll(clone(game), random.Random(0))  # raises if chance never ends
        return drawn(game, list(game.moves()), self._random)

    def think(self, game: Game, depth: int | None = None) -> Choice:
        engine, seconds, seed = self._engine, self._seconds, self._random.getrandbits(32)
        with Progress("thinking") as progress:
            report = progress.on_result
            if depth is None:
                return think(engine, game, seconds, seed, report)
            found = engine.search(game, depth=depth, time=seconds, seed=seed, progress=report)
            return Choice(found.move, found.score)
