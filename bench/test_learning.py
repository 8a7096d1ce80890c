"""What a minute of self-play is worth, in games that have only the four methods, on lists."""

import functools
import random

import pytest

import outplay
from bench.positions import contender, openings, scores, solve_each
from bench.report import GROWTH
from docs.examples import to_solve
from docs.examples.dice_games import Game2048
from docs.examples.plain_games import Reversi
from outplay import Player

spiel_matches = pytest.importorskip("bench.spiel_matches")
pytestmark = pytest.mark.slow

GAMES, SECONDS = 200, 0.01
TITLES = "Breakthrough", "Hex 7x7", "Othello", "Connect Four"


@functools.cache
def learnt(title, seconds):
    return outplay.learn(spiel_matches.start_of(title), time=seconds, seed=0)


def against_our_mcts(title, model):
    players = [Player(SECONDS, evaluation=model), Player(SECONDS, method="mcts")]
    return outplay.match(spiel_matches.start_of(title), players, games=GAMES).points[0]


@pytest.mark.parametrize("title", TITLES)
def test_a_model_against_both_mcts(figures, title):
    def measure():
        ours = against_our_mcts(title, model := learnt(title, 60))
        theirs = spiel_matches.points(title, GAMES, SECONDS, 10 * SECONDS, evaluation=model)
        return {
            "against our MCTS at 10 ms": f"{ours:.1%}",
            "against OpenSpiel's at 100 ms": f"{theirs:.1%}",
        }

    figures(f"{title} on lists, after 60 s, at 10 ms a move", measure)


@pytest.mark.parametrize(
    ("title", "start", "plies"),
    [("Breakthrough 5x5", to_solve.Breakthrough(), 6), ("Reversi 6x6", Reversi(), 14)],
    ids=["Breakthrough", "Reversi"],
)
def test_a_model_orders_a_solve(race, title, start, plies):
    """These have no goal patterns. Connect Four, which has, is among the rungs."""
    games, model = openings(start, plies, 20, seed=0), outplay.learn(start, time=60, seed=0)
    contenders = {
        "outplay": contender(games, solve_each, model=model),
        "no model": contender(games, solve_each),
    }
    title = f"A minute's model in a solve: {title}, {plies} random plies"
    assert len(scores(race(title, contenders, each=len(games)))) == 1


def test_the_tile_of_2048(figures):
    reached = []

    def measure():
        player = Player(0.002, evaluation=outplay.learn(Game2048(), time=300, seed=0))
        player.prepare(Game2048())
        for luck in map(random.Random, range(GAMES)):
            (game := Game2048()).roll(luck)
            while (tile := max(map(max, game.board))) < 2048 and game.moves():
                game.perform(player.choose(game).move)
                game.roll(luck)
            reached.append(tile == 2048)
        return {"games with the 2048 tile": f"{sum(reached)} of {GAMES}"}

    figures("2048 on lists, after 300 s, at 2 ms a move", measure)


def test_growth_with_the_time_to_learn(figures):
    def measure():
        models = ((seconds, learnt("Connect Four", seconds)) for seconds in (6, 20, 60, 600))
        return {f"{n} s": f"{against_our_mcts('Connect Four', one):.1%}" for n, one in models}

    shares = [float(text[:-1]) for text in figures(GROWTH, measure).values()]
    assert shares[-1] > shares[0]
