"""Every search does the work that it did, on every built-in game. A refactor changes none of it.

If you mean to change a search, `python -m tests.test_signature` prints the new figures.
"""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

import outplay
from outplay import CHANCE
from outplay.games import MNK, Checkers, Chess, ConnectFour, Hex, Kalah, Othello, Pig, TicTacToe


class Race(outplay.Game):
    """Three players each step once or throw a die, and the first to pass 5 wins."""

    PLAYERS = 3

    def __init__(self):
        self.places, self.player, self.throwing = [0, 0, 0], 0, False

    def turn(self):
        return CHANCE if self.throwing else self.player

    def moves(self):
        return () if max(self.places) > 5 else (1, 2, 3) if self.throwing else (0, 1)

    def perform(self, move):
        self.throwing = not move
        if move:
            self.places[self.player] += move
            self.player = (self.player + 1) % 3

    def value(self):
        return tuple(place + 10 * (place > 5) for place in self.places)


def solve(game, compiled=True, **options):
    return outplay.Engine(table_mb=4, compiled=compiled).solve(game, **options).nodes


def search(game, depth, compiled=True):
    return outplay.Engine(table_mb=4, compiled=compiled).search(game, depth=depth).nodes


def play(game, method, nodes, compiled=True, **options):
    """The nodes are given, so it is what they lead to that shows a change."""
    player = outplay.Player(
        nodes=nodes, method=method, seed=1, table_mb=4, compiled=compiled, **options
    )
    result = player.choose(game)
    return f"{result.nodes} nodes, depth {result.depth}, {result.score}, {result.pv[:6]}"


def tabulate(game):
    table = outplay.tabulate(game)
    return f"{len(table)} positions, {table.score(game)}"


def learn(game):
    """Processors round a network's sums differently, so its later digits are left out."""
    model = outplay.learn(game, positions=2000, seed=1)
    return f"{model(game.after('5'))[0]:.1f}"


def textbook(game):
    return outplay.profile(game, depth=5, textbook=True, table_mb=1).result.nodes


MIDDLE = ConnectFour().after("4444432655")
MATE = "kbK5/pp6/1P6/8/8/8/8/R7 w"
CASES = {
    "solver: tictactoe": lambda: solve(TicTacToe()),
    "solver: mnk": lambda: solve(MNK(4, 4, 3)),
    "solver: connect4": lambda: solve(MIDDLE),
    "solver: connect4, weakly": lambda: solve(MIDDLE, weak=True),
    "solver: connect4, out of nodes": lambda: solve(ConnectFour(), nodes=20_000),
    "solver: othello": lambda: solve(Othello(4)),
    "solver: kalah": lambda: solve(Kalah(4, 3)),
    "solver: hex": lambda: solve(Hex(4)),
    "solver: chess": lambda: solve(Chess.from_fen(MATE)),
    "solver: as Python": lambda: solve(Kalah(3, 2), compiled=False),
    "negamax: connect4": lambda: search(ConnectFour(), 10),
    "negamax: othello": lambda: search(Othello().after("f5d6c3"), 8),
    "negamax: checkers": lambda: search(Checkers().after("11-15 24-20"), 9),
    "negamax: as Python": lambda: search(Checkers(), 4, compiled=False),
    "maxn: mnk": lambda: search(MNK(4, 3, 3, players=3), 5),
    "expectiminimax: pig": lambda: search(Pig(30), 6),
    "expectimaxn": lambda: search(Race(), 6),
    "pvs: connect4": lambda: play(MIDDLE, "alphabeta", 20_000),
    "pvs: chess": lambda: play(Chess(), "alphabeta", 20_000),
    "pvs: as Python": lambda: play(Kalah(), "alphabeta", 500, compiled=False),
    "mcts: hex": lambda: play(Hex(4), "mcts", 2000),
    "mcts: pig": lambda: play(Pig(30), "mcts", 2000),
    "mcts: as Python": lambda: play(Race(), "mcts", 100, compiled=False),
    "auto: connect4": lambda: play(MIDDLE, "auto", 20_000),
    "retrograde: tictactoe": lambda: tabulate(TicTacToe()),
    "retrograde: pig": lambda: tabulate(Pig(12)),
    "self-play: tictactoe": lambda: learn(TicTacToe()),
    "alpha-beta: tictactoe": lambda: textbook(TicTacToe()),
    "perft: tictactoe": lambda: outplay.perft(TicTacToe(), 6),
}
SIGNATURE = {
    "solver: tictactoe": 98,
    "solver: mnk": 18,
    "solver: connect4": 72967,
    "solver: connect4, weakly": 30005,
    "solver: connect4, out of nodes": 20000,
    "solver: othello": 362,
    "solver: kalah": 10770,
    "solver: hex": 28791,
    "solver: chess": 35,
    "solver: as Python": 124,
    "negamax: connect4": 42958,
    "negamax: othello": 12854,
    "negamax: checkers": 24474,
    "negamax: as Python": 392,
    "maxn: mnk": 123353,
    "expectiminimax: pig": 5082,
    "expectimaxn": 657,
    "pvs: connect4": "20000 nodes, depth 12, -16, [2, 2, 5, 0, 1, 2]",
    "pvs: chess": "20000 nodes, depth 7, +14, [5249, 2291, 5446, 7038, 1739, 3063]",
    "pvs: as Python": "500 nodes, depth 5, +64, [2, 4, 1, 5]",
    "mcts: hex": "2000 nodes, depth 8, +0.44389027, [6, 13, 12, 9, 10, 14]",
    "mcts: pig": "2000 nodes, depth 12, +0.12975457, [0]",
    "mcts: as Python": "100 nodes, depth 7, +11.422939, [0]",
    "auto: connect4": "20000 nodes, depth 10, -0.10224531, [2, 2, 5, 2, 2, 3]",
    "retrograde: tictactoe": "5478 positions, draw",
    "retrograde: pig": "3916 positions, +0.36781003",
    "self-play: tictactoe": "0.1",
    "alpha-beta: tictactoe": 2873,
    "perft: tictactoe": 54720,
}


@pytest.mark.parametrize("name", CASES)
def test_the_signature_is_unchanged(name):
    assert CASES[name]() == SIGNATURE[name]


@pytest.mark.thorough
@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="names an x86 CPU")
def test_a_cpu_without_vector_instructions_searches_the_same_nodes():
    names = [name for name in CASES if name.startswith(("solver", "negamax", "maxn"))]
    names.remove("solver: chess")
    output = subprocess.check_output(
        [sys.executable, "-m", __name__, *names],
        cwd=Path(__file__).parent.parent,
        env=os.environ | {"OUTPLAY_CPU": "x86-64"},
        text=True,
    )
    assert output.splitlines() == [f"{name!r}: {SIGNATURE[name]!r}," for name in names]


if __name__ == "__main__":
    for name in sys.argv[1:] or CASES:
        print(f"{name!r}: {CASES[name]()!r},", flush=True)
