"""Code that was not written for the compiler: a library's board, and an evaluation in C."""

import time

import pytest

import outplay
from bench.games import connect_four_styles

EVALUATION_SECONDS, PLAYOUTS, DEPTH = 10e-6, 20_000, 3


def share_of_the_evaluation(style):
    spent = []

    def evaluation(game):
        started = time.perf_counter()
        while (taken := time.perf_counter() - started) < EVALUATION_SECONDS:
            pass
        spent.append(taken)
        return 0.1, -0.1

    player = outplay.Player(nodes=PLAYOUTS, method="mcts", evaluation=evaluation, seed=1)
    assert player.choose(style()).compiled
    spent.clear()
    started = time.perf_counter()
    player.choose(style())
    return sum(spent) / (time.perf_counter() - started)


def test_a_python_evaluation(figures):
    styles = connect_four_styles.STYLES
    figures(
        "Share of MCTS's time in a Python evaluation of 10 µs",
        lambda: {style.__name__: f"{share_of_the_evaluation(style):.0%}" for style in styles},
    )


@pytest.mark.slow
def test_python_chess(race):
    game = pytest.importorskip("docs.examples.python_chess").PythonChess().after("e2e4 e7e5")

    def contender(compiled):
        def prepare():
            (engine := outplay.Engine(compiled=compiled)).search(game, depth=1)
            return lambda: engine.search(game, depth=DEPTH).score

        return prepare

    sides = {"outplay": contender(True), "as Python": contender(False)}
    answers = race(f"python-chess's Board, to depth {DEPTH}", sides)
    assert answers["outplay"][0] == answers["as Python"][0]
