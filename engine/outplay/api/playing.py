"""Spending the time for one move of a match: on depth, or on a proof."""

from __future__ import annotations

import contextlib
from time import perf_counter
from typing import Any, NamedTuple

from outplay.api.engine import Engine, Progress
from outplay.errors import GameError
from outplay.guards.referee import Referee
from outplay.model import contract
from outplay.model.chance import may_have_chance
from outplay.model.game import Game
from outplay.model.moves import place_of
from outplay.model.results import Score
from outplay.session.queries import scores
from outplay.session.searcher import searcher_of

RANKING_DEPTH = 7

_OPPOSITES: dict[Any, Any] = {"win": "loss", "loss": "win"}


class Choice(NamedTuple):
    move: Any
    score: Score


def choose(engine: Engine, game: Game, seconds: float) -> Any:
    """The best move that can be found in this time."""
    moves = list(game.moves())
    return moves[0] if len(moves) == 1 else think(engine, game, seconds).move


def think(
    engine: Engine,
    game: Game,
    seconds: float,
    seed: int | None = None,
    progress: Progress | None = None,
) -> Choice:
    """Searches by depth and, where the end is near enough, then tries to prove the result."""
    proving = seconds > 0 and _proof_in_reach(game, seconds)
    if seconds > 0:
        time = seconds / 3 if proving else seconds
        guess = engine.search(game, time=time, seed=seed, progress=progress)
    else:  # a search with no time at all would not even see a win in one
        guess = engine.search(game, depth=2, seed=seed)
    choice, deadline = Choice(guess.move, guess.score), perf_counter() + seconds - guess.seconds
    if proving and not guess.exact:
        with contextlib.suppress(GameError):  # its lines may be too long, or meet chance
            choice, sure = _first_sound_move(engine, game, choice, deadline)
            if sure and choice.score.outcome != "draw":  # the largest win, or the slowest loss
                best = engine.solve(game, time=_until(deadline), seed=seed, progress=progress)
                choice = Choice(best.move, best.score) if best.exact else choice
    return choice


def is_duel(game: Game) -> bool:
    """Whether a move's score follows from the next player's alone."""
    is_opposed = game.PLAYERS == 2 and not contract.is_maxn(game)
    return is_opposed and not game.REPEATS and not may_have_chance(game)


def solve_move(engine: Engine, game: Game, move: Any, **options: Any) -> Score:
    """One move's score in a duel, for the player who makes it. The options are `solve`'s."""
    child = Referee(game).child(game, move)
    score = engine.solve(child, **options).score
    plies = None if score.plies is None else score.plies + 1
    if child.turn() == game.turn():
        return Score(score.outcome, score.value, plies)
    return Score(_OPPOSITES.get(score.outcome, score.outcome), score.value and -score.value, plies)


def _until(deadline: float) -> float:
    return max(deadline - perf_counter(), 0)


def _first_sound_move(
    engine: Engine, game: Game, guess: Choice, deadline: float
) -> tuple[Choice, bool]:
    """Tests the likeliest moves in turn, as refuting one is far cheaper than solving them all.

    Also says whether the move is proved to have the best outcome.
    """
    likely = scores(searcher_of(engine), game, RANKING_DEPTH, _until(deadline) / 4)
    Referee(game).moves(game)  # raises if chance decides which are legal
    del likely[place_of(guess.move, [move for move, _ in likely]) or 0]
    others = sorted(map(Choice._make, likely), key=lambda one: one.score, reverse=True)
    # If a loss was expected anyway, a move that is merely harder to refute may lose by far more.
    behind = not game.QUICKEST_WIN and guess.score < Score("draw")
    drawing = None
    for choice in (guess, *others):
        score = solve_move(engine, game, choice.move, weak=True, time=_until(deadline))
        if score.outcome is None:
            return drawing or (guess if behind else choice), False
        if score.outcome == "win":
            return Choice(choice.move, score), True
        if score.outcome == "draw":
            drawing = drawing or Choice(choice.move, score)
    return drawing or Choice(guess.move, Score("loss")), True


def _proof_in_reach(game: Game, seconds: float) -> bool:
    """A failed proof uses most of the time, so one is tried only where it usually succeeds."""
    return is_duel(game) and game.outplay_proof_in_reach(seconds)
