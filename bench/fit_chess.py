"""Fits the weights of chess's estimate to the library's games against itself.

python -m bench.fit_chess play FILE MINUTES [SEED]    adds games to the file, a line for each
python -m bench.fit_chess fit FILE...                 prints the fields of `Weights`

A position's label is a blend of the scores that follow it in its game, as in TD(lambda). Each
weight is drawn slightly towards the one in use, so that rare terms stay sane. Play and fit in turn.
"""

import random
import sys
import textwrap
import time
from pathlib import Path
from unittest import mock

import numpy

import outplay
from outplay.game.contract import identity
from outplay.games import Chess
from outplay.games.chess import estimate
from outplay.games.chess.weights import Weights

NODES, OPENING, LONGEST, DECIDED = 2000, (6, 14), 250, 800
SCALE = 170  # hundredths of a pawn for each factor of e in the odds of winning
LAMBDA, PULL, STEPS = 0.7, 3e-3, 3
FIELD = 16  # bits for each term's count


def one_game(player, luck):
    """White's score at each ply and at the end, with the position if it is a quiet one."""
    game, history, met = Chess(), [], set()
    for _ in range(luck.randrange(*OPENING)):
        sound = [move for move in game.moves() if game.outplay_move_promise(move) >= 0]
        if sound:
            game.perform(luck.choice(sound))
    while not (game.is_over() or identity(game) in met or game.ply > LONGEST):
        met.add(identity(game))
        found, sign = player.choose(game, history=history), 1 - 2 * game.player
        score = {"win": DECIDED, "loss": -DECIDED}.get(found.score.outcome, found.score.value or 0)
        if abs(score) >= DECIDED:
            yield "", sign * numpy.sign(score) * DECIDED
            return
        is_quiet = game.quiet() and game.outplay_move_promise(found.move) <= 0
        yield game.fen() if is_quiet else "", sign * score
        history.append(game.copy())
        game.perform(found.move)
        history = history if game.clock else []
    yield "", DECIDED * game.value()[0] * game.is_over()


def play(path, minutes, seed="0"):
    luck, end = random.Random(seed), time.monotonic() + 60 * float(minutes)
    player = outplay.Player(nodes=NODES, method="alphabeta", table_mb=1, seed=luck.getrandbits(32))
    with Path(path).open("a") as out:
        while time.monotonic() < end:
            print(*(f"{fen},{score}" for fen, score in one_game(player, luck)), sep=";", file=out)


def labelled(paths):
    """Each quiet position, with White's chance as the scores from there on tell it."""
    for line in (line for path in paths for line in Path(path).read_text().splitlines()):
        truth = None
        for fen, score in (ply.split(",") for ply in reversed(line.split(";"))):
            now = chance(float(score))
            truth = now if truth is None else LAMBDA * truth + (1 - LAMBDA) * now
            if fen:
                yield Chess.from_fen(fen), float(score), truth


def shaped(items):
    rest = iter(items)
    return Weights(
        *(next(rest) if type(w[0]) is int else (*(next(rest) for _ in w),) for w in Weights())
    )


def terms_of(games, size):
    """Each weight is given a field of its own in one long int, so one sum counts every term."""
    middle = sum(1 << FIELD * place + FIELD - 1 for place in range(size))
    with mock.patch.object(estimate, "WEIGHTS", shaped(1 << FIELD * n for n in range(size))):
        sums = [estimate.terms(game.pieces, *sides(game), game.player) + middle for game in games]
    counts = numpy.frombuffer(b"".join(one.to_bytes(2 * size, "little") for one in sums), "<u2")
    return (counts.reshape(-1, size) - numpy.float32(1 << FIELD - 1)).astype(numpy.int8)


def sides(game):
    return (game.other, game.own) if game.player else (game.own, game.other)


def chance(scores):
    return 1 / (1 + numpy.exp(-scores / SCALE))


def fit(*paths):
    used = numpy.concatenate([numpy.reshape(weight, (-1, 2)) for weight in Weights()]).astype(float)
    games, scores, truth = zip(*labelled(paths), strict=True)
    truth = numpy.array(truth)
    early = numpy.array([estimate.phase_of(game.pieces) for game in games]) / estimate.OPENING_PHASE
    scales = [
        estimate.scale_of(game.pieces, *sides(game)[:: 1 if score > 0 else -1])
        for game, score in zip(games, scores, strict=True)
    ]
    shares = numpy.array([early, 1 - early]).T * numpy.array(scales)[:, None] / estimate.FULL_SCALE
    counts, weights, unseen = terms_of(games, len(used)), used.ravel(), len(games) // 10

    def batches(start, stop):
        for at in range(start, stop, 20_000):
            part = slice(at, min(at + 20_000, stop))
            yield (counts[part, :, None] * shares[part, None]).reshape(-1, used.size), truth[part]

    def error(weights):
        return (
            sum(((chance(x @ weights) - y) ** 2).sum() for x, y in batches(0, unseen)) / unseen
        ) ** 0.5

    for _ in range(STEPS):  # Newton's method
        curve, slope = PULL * numpy.eye(used.size), PULL * (used.ravel() - weights)
        for x, y in batches(unseen, len(games)):
            p = chance(x @ weights)
            curve += x.T * (p * (1 - p)) @ x / SCALE**2
            slope += x.T @ (y - p) / SCALE
        weights = weights + numpy.linalg.solve(curve, slope)
    print(
        f"# The error on unseen games goes from {error(used.ravel()):.4f} to {error(weights):.4f}."
    )
    fitted = shaped((round(first), round(second)) for first, second in weights.reshape(-1, 2))
    for name, weight in fitted._asdict().items():
        print(textwrap.indent(field(name, weight), "    "))


def field(name, weight):
    if type(weight[0]) is int or len(weight) < 8:
        return f"{name}: {'Pair' if type(weight[0]) is int else 'Pairs'} = {weight}"
    lines = (f"    {str(weight[at : at + 8])[1:-1]},\n" for at in range(0, len(weight), 8))
    return f"{name}: Pairs = (\n{''.join(lines)})"


if __name__ == "__main__":
    {"play": play, "fit": fit}[sys.argv[1]](*sys.argv[2:])
