"""Fits the weights of the built-in estimates again, and holds them against those in use.

python -m bench.fit connect4|kalah [POSITIONS]    (chess has `bench.fit_chess`)

An estimate is linear in its weights, so each term is read off by setting only its weight.
Connect Four's are a logistic regression on exact results, and Kalah's least squares on deep
searches. Those in use came from a larger sample than this script's. Apart from chess, the other
games' weights were chosen from their usual features, and not fitted.

In Kalah a learnt model measured no stronger than the estimate. Connect Four's is remade by:

outplay learn connect4 engine/outplay/games/models/connect4.model --time 300 --seed 1
"""

import random
import sys
from unittest import mock

import numpy

import outplay
from outplay.games import ConnectFour, Kalah, connect_four, kalah

UNIT = 16  # Kalah's estimate divides by so much


def flat(weights):
    return numpy.array([n for one in weights for n in numpy.atleast_1d(one)], float)


def shaped(kind, numbers):
    rest = iter(round(number) for number in numbers)
    return kind(*((next(rest), next(rest)) if type(n) is tuple else next(rest) for n in kind()))


def positions(kind, count, plies, wanted):
    """From games in which one move in three is random, and the others look two plies ahead."""
    luck, engine = random.Random(0), outplay.Engine(1)
    while count:
        game = kind()
        for _ in range(luck.randrange(*plies)):
            if moves := [*game.moves()]:
                is_random = luck.random() < 1 / 3
                game.perform(luck.choice(moves) if is_random else engine.search(game, depth=2).move)
        if not game.is_over() and wanted(game):
            count -= 1
            yield game


def terms(module, games, renewed):
    size, columns = len(flat(module.WEIGHTS)), []
    for row in UNIT * numpy.eye(size):
        with mock.patch.object(module, "WEIGHTS", shaped(module.Weights, row)):
            columns.append([game.value()[game.turn()] / UNIT for game in renewed(games)])
    return numpy.array(columns).T


def for_connect_four(count):
    """Logistic regression on exact results."""
    games = [*positions(ConnectFour, count, (12, 30), lambda game: abs(game.value()[0]) < 1000)]
    shares = {"win": 1, "draw": 0.5, "loss": 0}
    truth = numpy.array([shares[r.score.outcome] for r in outplay.solve_many(games, weak=True)])
    x = terms(connect_four, games, iter) / 32

    def fit(rows):
        weights = numpy.zeros(x.shape[1])
        for _ in range(12):  # Newton's method
            p = 1 / (1 + numpy.exp(-x[rows] @ weights))
            curve = x[rows].T * (p * (1 - p)) @ x[rows]
            weights += numpy.linalg.lstsq(curve, x[rows].T @ (truth[rows] - p), rcond=1e-9)[0]
        return weights

    return connect_four, fit, lambda weights: 1 / (1 + numpy.exp(-x @ weights)) - truth


def for_kalah(count):
    """Least squares on searches of 12 plies, in seeds."""

    def renewed(games):
        kalah._board.cache_clear()
        board = Kalah().board
        kalah._board.cache_clear()
        for game in games:
            (game := game.copy()).board = board
            yield game

    games, engine = [*positions(Kalah, count, (2, 40), lambda _: True)], outplay.Engine()
    scores = (engine.search(game, depth=12).score for game in games)
    truth = numpy.array([score.value / (1 if score.outcome else 8) for score in scores])
    x = terms(kalah, games, renewed) / 8

    def fit(rows):
        return numpy.linalg.lstsq(x[rows], truth[rows], rcond=1e-9)[0]

    return kalah, fit, lambda weights: x @ weights - truth


def main(name, count="20000"):
    module, fit, errors = {"connect4": for_connect_four, "kalah": for_kalah}[name](int(count))
    unseen = slice(int(count) // 5)
    fitted = shaped(module.Weights, fit(slice(unseen.stop, None)))
    for title, weights in ("in use", module.WEIGHTS), ("fitted", fitted):
        error = numpy.sqrt(numpy.mean(errors(flat(weights))[unseen] ** 2))
        print(f"{title}, with an error of {error:.3f} on unseen positions:\n{weights}")


if __name__ == "__main__":
    main(*sys.argv[1:])
