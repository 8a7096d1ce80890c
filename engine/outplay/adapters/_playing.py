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

OBVIOUS_PLIES = 9  # any opponent sees a win or a loss that is nearer than this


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
    # The outcome is cheaper to prove than the score, and a search stands in if even that fails.
    guess = engine.search(game, time=seconds / 3)
    deadline = perf_counter() + seconds - guess.seconds
    proof = engine.solve(game, weak=True, time=_until(deadline))
    move = proof.move if proof.score.outcome in ("win", "draw") else guess.move
    if not proof.exact or not (best := engine.solve(game, time=_until(deadline))).exact:
        return move
    if best.score.outcome == "win" or not game.QUICKEST_WIN:
        return best.move
    risks = {}
    for move in sorted(moves, key=lambda move: move != best.move):
        if (risk := _risk_of_a_slip(engine, game, move, deadline)) is None:
            break
        risks[move] = risk
    return max(risks, key=risks.__getitem__, default=best.move)


def _until(deadline: float) -> float:
    return max(deadline - perf_counter(), 0)


def _risk_of_a_slip(
    engine: Engine, game: Game, move: Any, deadline: float
) -> tuple[int, float] | None:
    """A move's true value, and the share of the sensible replies that would give us more.

    With no win to be had, the best move is the one that the opponent is likeliest to misplay.
    """
    child, values = game.copy(), []
    child.perform(move)
    for reply in child.moves():
        after = child.copy()
        after.perform(reply)
        result = engine.solve(after, time=_until(deadline))
        if not result.exact:
            return None
        value, obvious = result.values[game.turn()], (result.score.plies or 0) < OBVIOUS_PLIES
        if value < 0 and obvious:
            return value, -1
        if value <= 0 or not obvious:
            values.append(value)
    true = min(values, default=0)
    return true, sum(value > true for value in values) / max(len(values), 1)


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
