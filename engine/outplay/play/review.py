"""Scoring a position's moves, and finding a game's mistakes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from outplay.api import Engine
from outplay.engine import queries
from outplay.engine.queries import Progress
from outplay.engine.state import state_of
from outplay.errors import ArgumentError
from outplay.game.base import CHANCE, Game
from outplay.game.moves import as_key, by_key, keyed
from outplay.game.referee import Referee
from outplay.game.results import Score
from outplay.game.spec import spec_of
from outplay.game.states import child_of

LINE_SHARE = 1 / 8  # of the time for a position, kept for its best line
WORST_SLIPS = 3

_BLUNDERS = {  # by the outcomes of the best move and the one played; None is not proven
    ("win", "draw"): "threw away a win",
    ("win", "loss"): "threw away a win",
    ("draw", "loss"): "threw away a draw",
    ("win", None): "missed a win",
    (None, "loss"): "allowed a forced loss",
}


def described(score: Score) -> str:
    """A score's own text leaves out the value if it has a distance."""
    hidden = score.plies is not None and score.value not in (1, -1)
    return f"{score}, worth {score.value}" if hidden else str(score)


def best_first(scores: dict[Any, Score]) -> dict[Any, Score]:
    return dict(sorted(scores.items(), key=lambda pair: pair[1], reverse=True))


def own_moves(game: Game, scores: dict[Any, Score]) -> list[tuple[Any, Score]]:
    """Each key as the move that it stands for, which may be a list, with its score."""
    moves = by_key(game.moves())
    return [(moves.get(key, key), score) for key, score in scores.items()]


class Turn(NamedTuple):
    """One move of a game, beside the best one."""

    number: int
    game: Game
    move: Any
    score: Score
    best: Any
    best_score: Score

    @property
    def blunder(self) -> str | None:
        return _BLUNDERS.get((self.best_score.outcome, self.score.outcome))

    @property
    def cost(self) -> float:
        return (self.best_score.value or 0) - (self.score.value or 0)


@dataclass(frozen=True)
class Judge:
    """Scores exactly, unless it has a depth or a time for each position."""

    engine: Engine
    depth: int | None
    time: float | None
    weak: bool
    progress: Progress | None = None
    history: Sequence[Game] = ()  # before the position that is judged

    def __post_init__(self) -> None:
        if self.weak and self.limited:
            raise ArgumentError("--weak searches to the end, so it takes no --depth or --time")

    @property
    def limited(self) -> bool:
        return self.depth is not None or self.time is not None

    def scores(self, game: Game) -> dict[Any, Score]:
        """Every move's score, the best first."""
        time = self.time * (1 - LINE_SHARE) if self.time and self.time > 0 else self.time
        limits = self.depth, time, self.progress, self.history or None
        found = queries.scores(state_of(self.engine), game, *limits, weak=self.weak)
        scores = keyed([*found])
        return best_first(scores)

    def line(self, game: Game, move: Any) -> list[Any]:
        child = child_of(game, move)
        past = [*self.history, game] if self.history else []
        if child.turn() == CHANCE:
            return [move]
        if not self.limited:
            return [move, *self.engine.solve(child, weak=self.weak, history=past).pv]
        if self.depth == 1:
            return [move]
        depth = self.depth - 1 if self.depth else self.depth
        time = None if self.time is None else self.time * LINE_SHARE
        return [move, *self.engine.search(child, depth=depth, time=time, history=past).pv]

    def turn(self, number: int, game: Game, move: Any) -> Turn:
        spec = spec_of(game)
        if self.limited or not spec.is_duel or spec.repeats or spec.allows_chance:
            scores = self.scores(game)
            score, (best, best_score) = scores[as_key(move)], own_moves(game, scores)[0]
        else:  # two solves, where scoring every move would take one each
            score, result = self._solve_move(game, move), self.engine.solve(game, weak=self.weak)
            best, best_score = result.move, result.score
        return Turn(number, game, move, score, move if score == best_score else best, best_score)

    def verdicts(self, turns: list[Turn]) -> dict[int, str]:
        """What was wrong with each mistake, by its move number."""
        found = {turn.number: turn.blunder for turn in turns if turn.blunder}
        if self.limited or any(turn.best_score.outcome is None for turn in turns):
            slips = [turn for turn in turns if not turn.blunder and turn.cost > 0]
            for turn in sorted(slips, key=lambda turn: -turn.cost)[:WORST_SLIPS]:
                found[turn.number] = f"lost {turn.cost:{'.3g' if type(turn.cost) is float else ''}}"
        return found

    def _solve_move(self, game: Game, move: Any) -> Score:
        """In a duel, it follows from the score of the position after it."""
        child = Referee(game).child(game, move)
        score = self.engine.solve(child, weak=self.weak, progress=self.progress).score
        score = Score(score.outcome, score.value, None if score.plies is None else score.plies + 1)
        return score if child.turn() == game.turn() else -score
