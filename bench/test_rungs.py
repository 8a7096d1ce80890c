"""One game at three levels of effort: its rules alone, with a learned model, and with hooks.

The positions are seeded, so this needs no data.
"""

import functools

import pytest

import outplay
from bench import peers
from bench.positions import contender, seeded_connect_four, solve_each
from docs.examples.plain_games import ListFour
from docs.examples.shared_data import pons_score
from outplay import Player
from outplay.games import ConnectFour

RUNGS = "rules alone, on lists", "the same, with a minute's model", "bitboards and five hooks"
PLIES, POSITIONS, GAMES, SECONDS = 14, 100, 100, 0.01
IDS = "rules", "model", "hooks"


@functools.cache
def model():
    return outplay.learn(ListFour(), time=60, seed=0)


@pytest.mark.parametrize("rung", range(3), ids=IDS)
def test_a_solve(race, rung):
    lines = [line for line, _ in seeded_connect_four(PLIES, POSITIONS)]
    games = [
        ConnectFour().after(line)
        if rung == 2
        else ListFour().after(" ".join(str(int(column) - 1) for column in line))
        for line in lines
    ]
    ours = contender(games, solve_each, model=model() if rung == 1 else None)
    title = f"Connect Four, {PLIES} random plies: {RUNGS[rung]}"
    answers = race(title, {"outplay": ours, **peers.bitbully_solvers(lines)}, 2, POSITIONS)
    scores = [pons_score(result.score, PLIES) for result in answers.pop("outplay")[0]]
    assert all(theirs == scores for rounds in answers.values() for theirs in rounds)


@pytest.mark.slow
@pytest.mark.parametrize("rung", range(3), ids=IDS)
def test_play(figures, rung):
    """The built-in game's player has its own estimate, and leaves its shipped model aside."""
    ours = Player(SECONDS, evaluation=model() if rung == 1 else None)
    if rung == 2:
        (hooked := Player(SECONDS, method="alphabeta")).prepare(ConnectFour())

        def ours(game):
            return hooked.choose(ConnectFour.from_rows(game.board[::-1])).move

    def measure():
        standings = outplay.match(ListFour(), [ours, Player(SECONDS, method="mcts")], games=GAMES)
        low, high = standings.intervals[0]
        return {"points": f"{standings.points[0]:.0%} ({low:.0%} to {high:.0%})"}

    figures(f"At 10 ms a move, against our MCTS on the rules alone: {RUNGS[rung]}", measure)
