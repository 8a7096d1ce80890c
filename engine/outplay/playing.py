"""How every adapter spends the time that it has for a move."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from time import perf_counter
from typing import Any

from outplay import arguments
from outplay.engine import Engine
from outplay.errors import ArgumentError
from outplay.game import Game
from outplay.games import MNK, Checkers, ConnectFour, Kalah, Othello

RANKING_DEPTH = 7


@functools.cache
def shared_engine() -> Engine:
    """For adapters that are plain functions, so that each move builds on the last one's table."""
    return Engine()


def checked_time(time: object) -> float:
    seconds = arguments.amount("time", time, "seconds")
    if not seconds:
        raise ArgumentError(f"time must be a positive, finite number of seconds, not {time!r}")
    return seconds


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
        child = game.copy()
        child.perform(move)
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


def connect_position(rows: Sequence[Sequence[int]], mover: int, connect: int) -> ConnectFour:
    """The position in which the player marked `mover` (1 or 2) is to move, whoever began."""
    cells = [cell for row in rows for cell in row]
    first = mover if cells.count(1) == cells.count(2) else 3 - mover
    swap = {1: 2, 2: 1} if first == 2 else {}
    return ConnectFour.from_rows([[swap.get(cell, cell) for cell in row] for row in rows], connect)
