"""What a player has been asked to do."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from outplay.engine.evaluator import Evaluation
from outplay.searches.answers import Goal

if TYPE_CHECKING:
    from outplay.hidden.strategy import Strategy

METHODS = "auto", "alphabeta", "mcts", "random"
PLAYOUTS_A_PLY = 4  # as many times more playouts stand for one more ply of depth


class Level(NamedTuple):
    depth: int | None  # None goes as far as the time allows
    epsilon: float = 0  # the share of moves that are made at random


LEVELS = {"easy": Level(2, 0.4), "medium": Level(4, 0.1), "hard": Level(8), "full": Level(None)}


class Options(NamedTuple):
    method: str = "auto"
    time: float | None = None
    depth: int | None = None
    nodes: int | None = None
    level: Level = LEVELS["full"]
    evaluation: Evaluation | None = None
    way: str | None = None  # to search, if that is not to be chosen for the game
    strategy: Strategy | None = None  # its book, for a game with hidden information
    temperature: float = 0

    @property
    def reach(self) -> int | None:
        return self.depth or self.level.depth

    @property
    def playouts(self) -> int | None:
        return self.reach and PLAYOUTS_A_PLY ** min(self.reach, 24)

    @property
    def proves(self) -> bool:
        return self.method == "auto" and self.reach is None

    @property
    def goals(self) -> list[Goal]:
        """Those of the searches that it may use."""
        if self.method == "mcts":
            return [Goal.SAMPLE]
        goals = [Goal.SOLVE, Goal.ALPHA_BETA] if self.proves else [Goal.ALPHA_BETA]
        goals = [Goal.DEPTH] if self.temperature else goals
        may_sample = self.method == "auto" and not (self.depth or self.evaluation or self.way)
        return [*goals, Goal.SAMPLE] if may_sample else goals
