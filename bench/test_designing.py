"""What a game's designer waits for: many games, and a bot that has learnt a modern one."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import outplay
from bench.games.cantstop import CantStop, rule_of_28
from docs.examples.azul import Azul
from docs.examples.plain_games import ListFour
from docs.examples.santorini import Santorini
from outplay import Player

SECONDS, LESSON, GAMES = 0.01, 60, 204


def rate(players, games, executor=None):
    started = time.perf_counter()
    standings = outplay.match(ListFour(), players, games=games, executor=executor)
    assert sum(standings.by_seat) == pytest.approx(1) and len(standings.games) == games
    return games / (time.perf_counter() - started)


def test_random_games_a_second(figures):
    players, sizes = [Player(method="random")] * 2, (10_000, 100_000, 1_000_000)

    def measure():
        rounds = [[rate(players, games) for games in sizes] for _ in range(5)]
        best = map(max, zip(*rounds, strict=True))
        return {f"of {games:,}": f"{one:,.0f}" for games, one in zip(sizes, best, strict=True)}

    figures("Random games a second through match, in Connect Four on lists", measure)


def test_a_match_of_mcts_on_two_threads(race):
    class ByMove(Player):
        """A match cannot know what a subclass does, and so asks it for each move."""

    def contender(kind, threads):
        def work():
            with ThreadPoolExecutor(threads) as pool:
                return rate([kind(nodes=100, method="mcts")] * 2, 400, pool)

        return lambda: work

    contenders = {"outplay": contender(Player, 2), "one thread": contender(Player, 1)}
    contenders["two threads, move by move"] = contender(ByMove, 2)
    race("A game between two MCTS players of 100 playouts, on two threads", contenders, each=400)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "rival"),
    [(Azul(), None), (CantStop(), rule_of_28), (Santorini(), None)],
    ids=["azul", "cantstop", "santorini"],
)
def test_a_learnt_modern_game(figures, game, rival):
    def measure():
        player = Player(SECONDS, evaluation=outplay.learn(game, time=LESSON, seed=0))
        rivals = [rival or Player(SECONDS, method="mcts")] * (game.PLAYERS - 1)
        found = outplay.match(game, [player, *rivals], games=GAMES)
        points = (
            f"{found.points[0]:.1%} ({found.intervals[0][0]:.0%} to {found.intervals[0][1]:.0%})"
        )
        return {"points": points, "par": f"{1 / game.PLAYERS:.0%}"}

    whom = "the rule of 28" if rival else "our MCTS"
    figures(f"{type(game).__name__}, after {LESSON} s, at 10 ms a move, against {whom}", measure)
