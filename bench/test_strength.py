"""How well the adapters play against the clock.

Each match is a test of its own, so that separate processes can share them out.
"""

import itertools
import random

import pytest

import outplay
from docs.examples.shared_data import connect_four_set
from outplay.adapters.spiel_games import Translation
from outplay.games import ConnectFour

pytestmark = pytest.mark.slow

GAMES = 100
OUR_SECONDS, THEIR_SECONDS = 0.02, 0.2
OPENING_PLIES = {"connect_four": 4, "mancala": 4, "othello": 8}
EVEN_DEPTH = 8
EVEN_SCORE = {"connect_four": 40, "mancala": 16, "othello": 8}  # a threat; two seeds; two moves
PROOF_SECONDS = 0.004  # well inside ours, so that the bot can find the same proof
MOVE_SECONDS = 0.1
POSITIONS = {"L3_R1": 1000, "L2_R1": 1000, "L2_R2": 1000, "L1_R1": 1000, "L1_R2": 150, "L1_R3": 100}


def position_of(state):
    return Translation(state.get_game()).replay(tuple(state.history()))[0]


def openings(game, plies):
    """Different ones, at random. A few random moves can give away ten seeds at mancala, and then a
    match measures the openings more than the players. So those are kept that look level."""
    rng, seen = random.Random(0), set()
    for _ in range(5000):
        state = game.new_initial_state()
        for _ in range(plies):
            state.apply_action(rng.choice(state.legal_actions()))
        if str(state) not in seen:
            seen.add(str(state))
            score = outplay.search(position_of(state), depth=EVEN_DEPTH).score
            if abs(score.value) <= EVEN_SCORE[game.get_type().short_name]:
                yield state


def play(state, seat, seed):
    """Our result. Once a position is a proven win for us, no reply can change that, so the
    opponent hurries. The game still goes to its end, and a wrong proof would fail here."""
    from bench.spiel_matches import mcts
    from outplay.adapters.openspiel import Bot

    game = state.get_game()
    bot, opponent = Bot(game, time=OUR_SECONDS), mcts(game, seed, THEIR_SECONDS)
    referee, proven = outplay.Engine(), False
    while not state.is_terminal():
        if state.current_player() != seat:
            state.apply_action(opponent.step(state))
            continue
        if not proven:
            found = referee.solve(position_of(state), weak=True, time=PROOF_SECONDS)
            if found.score.outcome == "win":
                opponent, proven = mcts(game, seed, PROOF_SECONDS), True
        state.apply_action(bot.step(state))
    assert not proven or state.returns()[seat] > 0
    return state.returns()[seat]


@pytest.mark.parametrize("name", OPENING_PLIES)
def test_points_against_mcts_with_ten_times_as_long(figures, name):
    game, results = pytest.importorskip("pyspiel").load_game(name), []

    def points():
        return (results.count(1) + results.count(0) / 2) / GAMES

    def measure():
        starts = itertools.islice(openings(game, OPENING_PLIES[name]), GAMES // 2)
        for seed, (state, seat) in enumerate(itertools.product(starts, (0, 1))):
            results.append(play(state.clone(), seat, seed))
        tally = "-".join(str(results.count(result)) for result in (1, 0, -1))
        return {"won-drawn-lost": tally, "points": f"{points():.1%}"}

    figures(f"The built-in {name}, 20 ms against OpenSpiel's MCTS at 200 ms", measure)
    assert len(results) == GAMES


@pytest.mark.parametrize("name", POSITIONS)
def test_share_of_connect_four_moves_that_keep_the_true_result(figures, name):
    """A lost position has no result to throw away, so only wins and draws are counted."""
    positions = [pair for pair in connect_four_set(f"Test_{name}", POSITIONS[name]) if pair[1] >= 0]
    player, referee, kept = outplay.Player(MOVE_SECONDS), outplay.Engine(table_mb=256), []
    player.prepare(ConnectFour())

    def measure():
        for moves, score in positions:
            game = ConnectFour().after(moves)
            game.play(player.choose(game).move)
            reply = referee.solve(game, weak=True).score.outcome
            assert score > 0 or reply != "loss"  # no move does better than the published score
            kept.append(reply == ("loss" if score else "draw"))
        return {"won or drawn positions": str(len(kept)), "kept": f"{sum(kept) / len(kept):.1%}"}

    figures(f"Connect Four at 100 ms a move: Test_{name}", measure)
    assert sum(kept) > len(kept) / 2
