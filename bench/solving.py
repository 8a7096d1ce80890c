"""A process that solves what it is sent, with whichever outplay is on its path, and times it.

Each line in is a list of positions, or null for a new engine. A position is the expression that
makes a game, the moves to play in it, and a depth or null. A line out has the seconds and scores.
"""

import json
import sys
import time

import outplay
import outplay.games
from docs.examples import plain_games


def position(start: str, line: list[int | list[int]]) -> outplay.Game:
    games = {name: getattr(outplay.games, name) for name in outplay.games.__all__}
    game: outplay.Game = eval(start, games | vars(plain_games))  # each has a Hex
    for move in line:
        game.perform(tuple(move) if isinstance(move, list) else move)
    return game


def serve() -> None:
    for request in map(json.loads, sys.stdin):
        if request is None:
            engine = outplay.Engine(compiled=True)
            continue
        cases = [(position(start, line), depth) for start, line, depth in request]
        for game, _ in cases:
            engine.prepare(game)
        started = time.perf_counter()
        results = [engine.search(game, depth=d) if d else engine.solve(game) for game, d in cases]
        seconds = time.perf_counter() - started
        print(json.dumps([seconds, [str(result.score) for result in results]]), flush=True)


if __name__ == "__main__":
    serve()
