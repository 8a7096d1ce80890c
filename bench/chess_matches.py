"""Matches between UCI engines, with python-chess as the interface and the referee."""

import contextlib
import gc
import random
import shutil
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

import chess
import chess.engine
import numpy

from outplay.play.intervals import of_player

OURS = [sys.executable, "-m", "outplay", "uci"]
OPENING = 4  # random plies, which capture nothing and leave nothing to be captured
GRACE = 0.05  # seconds by which a move may pass its fixed time


def installed(name):
    folders = None, str(Path(sys.executable).parent), "/usr/games"  # Debian's is not on the PATH
    return next(filter(None, (shutil.which(name, path=folder) for folder in folders)), None)


@contextlib.contextmanager
def started(command, options=None, **more):
    with chess.engine.SimpleEngine.popen_uci(command, timeout=120, **more) as engine:
        engine.configure(options or {})
        engine.ping()
        yield engine


@dataclass
class Tally:
    """Of the first engine. An illegal move of either raises python-chess's EngineError."""

    points: list = field(default_factory=list)
    forfeits: int = 0  # on time. The other engine is never held to its own.
    slowest: float = 0

    @property
    def share(self):
        return sum(self.points) / len(self.points)

    def __str__(self):
        pairs = numpy.reshape(self.points, (-1, 2))
        low, high = of_player(pairs.sum(1), numpy.full(len(pairs), 2), 2)
        counts = "+{} ={} -{}".format(*map(self.points.count, (1, 0.5, 0)))
        return f"{self.share:.0%} ({low:.0%} to {high:.0%}; {counts})"


def opening(luck):
    board = chess.Board()
    while board.ply() < OPENING:
        board.push(luck.choice([*board.legal_moves]))
        if board.is_check() or any(board.generate_legal_captures()):
            board.reset()
    return board


@contextlib.contextmanager
def uncollected():
    """A pause of the referee's garbage collector would be charged to the engine that is to move."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
        gc.collect()


def match(ours, theirs, games, seconds, increment=None, seed=0):
    """`seconds` is for each move; or with an increment, for the whole game."""
    tally = Tally()
    for number in range(games):
        board, side = opening(random.Random(f"{seed} {number // 2}")), bool(number % 2)
        tally.points.append(
            play(board, {side: ours, not side: theirs}, side, seconds, increment, tally)
        )
    return tally


@uncollected()
def play(board, engines, side, seconds, increment, tally):
    clocks, game = dict.fromkeys(engines, seconds), object()
    for engine in engines.values():  # `ucinewgame` comes with a first search, and is off the clock
        engine.play(chess.Board(), chess.engine.Limit(depth=1), game=game)
    while not (board.is_game_over() or board.is_repetition() or board.is_fifty_moves()):
        limit = chess.engine.Limit(time=seconds)
        if increment is not None:
            white, black = clocks[chess.WHITE], clocks[chess.BLACK]
            limit = chess.engine.Limit(
                white_clock=white, black_clock=black, white_inc=increment, black_inc=increment
            )
        mover, began = board.turn, time.perf_counter()
        move = engines[mover].play(board, limit, game=game).move
        if move is None and mover != side:  # sunfish has none until it has finished a depth
            move = engines[mover].play(board, chess.engine.Limit(depth=1), game=game).move
        board.push(move)
        taken = time.perf_counter() - began
        if mover == side:
            tally.slowest = max(tally.slowest, taken)
            if taken > (seconds + GRACE if increment is None else clocks[mover]):
                tally.forfeits += 1
                return 0
        clocks[mover] = max(clocks[mover] - taken, 0) + (increment or 0)
    return float(board.turn != side) if board.is_checkmate() else 0.5
