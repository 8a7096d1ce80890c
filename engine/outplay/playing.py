"""Spending the time for one move of a match: on depth, or on a proof."""

from __future__ import annotations

import math
from time import perf_counter
from typing import Any

from outplay.engine import Engine
from outplay.game import Game
from outplay.games import MNK, Checkers, ConnectFour, Kalah, Othello
from outplay.states import child_of

RANKING_DEPTH = 7


def choose(engine: Engine, game: Game, seconds: float) -> Any:
    """The best move that can be found in this time."""
    moves = list(game.moves())
    if len(moves) == 1:
        return moves[0]
    if seconds <= 0:  # a search with no time at all would not even see a win in one
        return engine.search(game, depth=2).move
    if not proof_in_reach(game, seconds):
        return engine.search(game, time=seconds).move
    guess = engine.search(game, time=seconds / 3)
    deadline = perf_counter() + seconds - guess.seconds
    move, sure = _first_sound_move(engine, game, guess.move, deadline)
    if sure and (best := engine.solve(game, time=_until(deadline))).exact:
        return move if best.score.outcome == "draw" else best.move
    return move


def _until(deadline: float) -> float:
    return max(deadline - perf_counter(), 0)


def _first_sound_move(engine: Engine, game: Game, guess: Any, deadline: float) -> tuple[Any, bool]:
    """Tests the likeliest moves in turn, as refuting one is far cheaper than solving them all.

    Also says whether the move is proved to have the best outcome.
    """
    likely = engine.analyse(game, depth=RANKING_DEPTH, time=_until(deadline) / 4)
    drawing: list[Any] = []
    for move in sorted(likely, key=lambda move: (move == guess, likely[move]), reverse=True):
        child = child_of(game, move)
        outcome = engine.solve(child, weak=True, time=_until(deadline)).score.outcome
        if outcome is None:
            return [*drawing, move][0], False
        if outcome == "draw":
            drawing.append(move)
        elif (outcome == "win") == (child.turn() == game.turn()):
            return move, True
    return [*drawing, guess][0], True


def proof_in_reach(game: Game, seconds: float) -> bool:
    """A failed proof uses most of the time, so one is tried only where it usually succeeds."""
    doublings = math.log2(max(seconds, 1e-6))
    if isinstance(game, ConnectFour):
        return game.empties <= 39 + doublings
    if isinstance(game, Othello):
        return game.plies_left() <= 19 + doublings
    if isinstance(game, Kalah):
        return game.plies_left() <= 28 + doublings
    if isinstance(game, MNK):
        return game.empty.bit_count() <= 22 + doublings
    return not isinstance(game, Checkers)  # of any other game, nothing is known
