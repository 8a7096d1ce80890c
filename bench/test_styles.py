"""Two games, each written in nine everyday styles, against the same game on bitboards."""

import random

import pytest

from bench.games import breakthrough_styles, connect_four_styles
from bench.positions import connect_four, contender, solve_each
from docs.examples.shared_data import pons_score

POSITIONS, FEWEST_PLIES, BREAKTHROUGH_PLIES = 20, 22, 14
AS_PYTHON = 5  # positions


def race_styles(race, title, style, bits, games_of):
    """Gives each position's score, on which the two styles must agree."""
    sides = {"outplay": style, "Bits": bits}
    contenders = {name: contender(games_of(kind), solve_each) for name, kind in sides.items()}
    answers = race(f"{title}: {style.__name__}", contenders, 7, POSITIONS)
    ours, theirs = ([result.score for result in answers[name][0]] for name in sides)
    assert ours == theirs
    return ours


def late_rows():
    rows = [row for row in connect_four("L2_R2", 1000)[1] if len(row[0]) >= FEWEST_PLIES]
    return (rows or connect_four(FEWEST_PLIES, POSITIONS)[1])[:POSITIONS]


def late_games(kind):
    return [kind().after(" ".join(str(int(c) - 1) for c in line)) for line, _ in late_rows()]


@pytest.mark.parametrize("style", connect_four_styles.STYLES[1:])
def test_connect_four(race, style):
    scores = race_styles(race, "Connect Four", style, connect_four_styles.Bits, late_games)
    for score, (line, published) in zip(scores, late_rows(), strict=True):
        assert published in (None, pons_score(score, len(line)))


@pytest.mark.slow
@pytest.mark.parametrize("style", connect_four_styles.STYLES)
def test_connect_four_as_python(race, style):
    games, sides = late_games(style)[:AS_PYTHON], {"outplay": True, "as Python": False}
    contenders = {name: contender(games, solve_each, compiled=is_) for name, is_ in sides.items()}
    answers = race(f"Connect Four, compiled: {style.__name__}", contenders, 5, AS_PYTHON, 1)
    ours, theirs = ([result.score for result in answers[name][0]] for name in sides)
    assert ours == theirs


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
