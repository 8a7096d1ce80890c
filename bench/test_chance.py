"""Games with chance, beside OpenSpiel's expectiminimax on its own C++ rules."""

import random
import re

import pytest

from bench.positions import contender
from docs.examples.dice_games import EinStein, Game2048
from outplay.games import Pig

pyspiel = pytest.importorskip("pyspiel")
expectiminimax = pytest.importorskip("open_spiel.python.algorithms.minimax").expectiminimax

cubes_in = pytest.importorskip("bench.spiel_matches").cubes_in

NUMBER = re.compile(r"\d+")
# By the place of each of the board's letters in OpenSpiel's text: its distances from the two goals.
DISTANCES = {21 * r + 4 * c + 1: (4 - min(r, c), max(r, c)) for r in range(5) for c in range(5)}


def as_pig(state, game):
    *game.scores, game.total, game.player = map(int, NUMBER.findall(str(state)))
    return game


def pig_worth(state, game=Pig()):  # noqa: B008 (one serves every call)
    return as_pig(state, game).value()[0]


def as_2048(state, game):
    game.board = [[int(tile) for tile in row.split()] for row in str(state).splitlines()]
    game.score, game.tiles_due = int(state.returns()[0]), 0
    return game


def worth_2048(state):
    return state.returns()[0] + 8 * state.observation_tensor(0).count(0)


def as_einstein(state, game):
    game.board = cubes_in(state)
    game.player, game.die = state.current_player(), state.history()[-1] + 1
    return game


def einstein_worth(state):
    text = str(state)
    first = min([far for at, (far, _) in DISTANCES.items() if text[at] == "b"])
    return (min([far for at, (_, far) in DISTANCES.items() if text[at] == "w"]) - first) / 5


# OpenSpiel's name; our class, and how it takes on a state; our evaluation, of OpenSpiel's state;
# the actions before each position; and the first depth at which OpenSpiel takes a second.
GAMES = {
    "Pig": ("pig", Pig, as_pig, pig_worth, 20, 7),
    "2048": ("2048", Game2048, as_2048, worth_2048, 100, 5),
    "EinStein würfelt nicht": (
        "einstein_wurfelt_nicht",
        EinStein,
        as_einstein,
        einstein_worth,
        10,
        5,
    ),
}


def seeded(name, actions, seed):
    state, chance = pyspiel.load_game(name).new_initial_state(), random.Random(seed)
    while len(state.history()) < actions or state.is_chance_node():
        state.apply_action(chance.choice(state.legal_actions()))
    return state


@pytest.mark.parametrize("title", GAMES)
def test_against_expectiminimax(race, title):
    name, kind, taken_on, worth, actions, depth = GAMES[title]
    states = [seeded(name, actions, seed) for seed in range(4)]
    games = [taken_on(state, kind()) for state in states]

    def search(engine, games):
        return [engine.search(game, depth=depth).values[0] for game in games]

    def theirs(evaluation):
        return lambda: lambda: [expectiminimax(one, depth, evaluation, 0)[0] for one in states]

    contenders = {"outplay": contender(games, search, compiled=True), "OpenSpiel": theirs(worth)}
    contenders["OpenSpiel, evaluating nothing"] = theirs(lambda _: 0)
    answers = race(f"{title}, depth {depth}", contenders, rounds=5, each=len(games), patience=10)
    # OpenSpiel's 2048 leaves out a push whose only merge is of a tile that has just been merged.
    near = 1e-2 if name == "2048" else 1e-9
    assert answers["outplay"][0] == pytest.approx(answers["OpenSpiel"][0], rel=near)
