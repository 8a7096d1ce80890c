"""Two games, each written in nine everyday styles, against the same game on bitboards."""

import random

import pytest

from bench.games import breakthrough_styles, connect_four_styles
from bench.positions import connect_four, contender, solve_each
from docs.examples.shared_data import pons_score

POSITIONS, FEWEST_PLIES, BREAKTHROUGH_PLIES = 20, 22, 10


def race_styles(race, title, style, bits, games_of):
    """Gives each position's score, on which the two styles must agree."""
    sides = {"outplay": style, "Bits": bits}
    contenders = {name: contender(games_of(kind), solve_each) for name, kind in sides.items()}
    answers = race(f"{title}: {style.__name__}", contenders, 7, POSITIONS)
    ours, theirs = ([result.score for result in answers[name][0]] for name in sides)
    assert ours == theirs
    return ours


@pytest.mark.parametrize("style", connect_four_styles.STYLES[1:])
def test_connect_four(race, style):
    rows = [row for row in connect_four("L2_R2", 1000)[1] if len(row[0]) >= FEWEST_PLIES]
    rows = (rows or connect_four(FEWEST_PLIES, POSITIONS)[1])[:POSITIONS]

    def games_of(kind):
        return [kind().after(" ".join(str(int(c) - 1) for c in line)) for line, _ in rows]

    scores = race_styles(race, "Connect Four", style, connect_four_styles.Bits, games_of)
    for score, (line, published) in zip(scores, rows, strict=True):
        assert published in (None, pons_score(score, len(line)))


def breakthrough_position(kind, seed):
    """The styles' moves sort alike, so one seed gives one position."""
    chance = random.Random(seed)
    while True:
        game = kind()
        for _ in range(BREAKTHROUGH_PLIES):
            if not game.is_over():
                game.perform(chance.choice(sorted(game.moves())))
        if not game.is_over():
            return game


@pytest.mark.parametrize("style", breakthrough_styles.STYLES[1:])
def test_breakthrough(race, style):
    def games_of(kind):
        return [breakthrough_position(kind, seed) for seed in range(POSITIONS)]

    race_styles(race, "Breakthrough", style, breakthrough_styles.Bits, games_of)
