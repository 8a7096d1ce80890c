"""Playing with an engine's own table, and scoring one move by the position after it."""

from __future__ import annotations

import random
from time import perf_counter
from typing import Any, NamedTuple

from outplay.api.engine import Engine, Progress
from outplay.guards.referee import Referee
from outplay.model import contract
from outplay.model.chance import may_have_chance
from outplay.model.game import Game
from outplay.model.results import Score
from outplay.players.plans import Plan
from outplay.players.thinker import Thinker
from outplay.session.searcher import searcher_of


class Choice(NamedTuple):
    move: Any
    score: Score


def choose(engine: Engine, game: Game, seconds: float) -> Any:
    return think(engine, game, seconds).move


def think(
    engine: Engine,
    game: Game,
    seconds: float,
    seed: int | None = None,
    progress: Progress | None = None,
) -> Choice:
    """As a `Player` would. Release 0.1 had this in place of one."""
    plan = Plan(time=seconds) if seconds > 0 else Plan(depth=2)
    thinker, luck = Thinker(searcher_of(engine)), random.Random(seed or 0)
    found = thinker.choose(game, plan, (), luck, progress, perf_counter())
    return Choice(found.move, found.score)


def is_duel(game: Game) -> bool:
    """Whether a move's score follows from the next player's alone."""
    is_opposed = game.PLAYERS == 2 and not contract.is_maxn(game)
    return is_opposed and not game.REPEATS and not may_have_chance(game)


def solve_move(engine: Engine, game: Game, move: Any, **options: Any) -> Score:
    """One move's score in a duel, for the player who makes it. The options are `solve`'s."""
    child = Referee(game).child(game, move)
    score = engine.solve(child, **options).score
    score = Score(score.outcome, score.value, None if score.plies is None else score.plies + 1)
    return score if child.turn() == game.turn() else -score
