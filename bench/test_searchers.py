"""Searches to a depth, beside naive minimax and the general libraries."""

import _thread
import random
import signal
import threading
import time

import pytest

import outplay
from bench import peers
from bench.positions import contender
from docs.examples.newcomer_games import ListTicTacToe
from docs.examples.positions import random_line
from outplay.games import ConnectFour, Othello
from outplay.naive import minimax


def to_depth(depth):
    return lambda engine, games: engine.search(games[0], depth=depth).score


def test_connect_four_against_naive_minimax(race):
    game = ConnectFour()
    contenders = {
        "outplay": contender([game], to_depth(7)),
        "naive minimax": lambda: lambda: minimax(game, 7).score,
    }
    ours, theirs = race("Connect Four, depth 7", contenders, rounds=1).values()
    assert ours == theirs


@pytest.mark.parametrize(
    ("name", "start", "plies", "depth"),
    [("connect_four", ConnectFour(), 4, 9), ("othello", Othello(), 12, 7)],
)
def test_against_the_general_libraries(race, name, start, plies, depth):
    game, line = random_line(start, plies, random.Random(1))
    contenders = {
        "outplay": contender([game], to_depth(depth)),
        "easyAI, on our game": peers.easyai_search(game, depth),
        "OpenSpiel": peers.openspiel_search(name, game, line, depth),
    }
    answers = race(f"{name.replace('_', ' ').title()}, depth {depth}", contenders, rounds=1)
    value = answers.pop("outplay")[0].value
    assert all(theirs == value for rounds in answers.values() for theirs in rounds)


def test_a_list_based_game_compiled_against_uncompiled(race):
    game = ListTicTacToe()
    game.board = [0] * 9

    def search(engine, games):
        return engine.search(games[0], depth=8)

    contenders = {
        "outplay": contender([game], search, compiled=True),
        "uncompiled": contender([game], search, compiled=False),
    }
    ours, theirs = race("A list-based game with no hooks, depth 8", contenders, rounds=5).values()
    assert ours[0].score == theirs[0].score


def test_the_general_search_against_one_written_for_its_game(race):
    from bench.by_hand import BareConnectFour, deepen

    depth, game = 12, BareConnectFour()
    deepen(1)
    ours = contender(
        [game],
        lambda engine, games: engine.search(games[0], depth=depth),
        off=("use_table", "use_history"),
    )
    contenders = {"outplay": ours, "written by hand": lambda: lambda: deepen(depth)}
    results, by_hand = race("A bitboard game, the same nodes", contenders, rounds=7).values()
    assert (results[0].score.value, results[0].nodes) == by_hand[0]


def test_how_time_grows_with_depth(figures):
    def measure():
        found = {}
        for depth in range(8, 19, 2):
            search = contender(
                [ConnectFour()], lambda e, g, depth=depth: e.search(g[0], depth=depth)
            )
            result = search()()
            assert result.depth == depth
            found[f"depth {depth}"] = f"{1000 * result.seconds:,.1f} ms"
        return found

    figures("Connect Four from the start, by depth", measure)


def test_limits_are_kept(figures):
    def measure():
        engine, game, overshoots = outplay.Engine(), ConnectFour(8, 7), []
        engine.prepare(game)
        for limit in (0.001, 0.01, 0.05, 0.2) * 5:
            for ask in (engine.solve, engine.search):
                started = time.perf_counter()
                assert ask(game, time=limit).move in game.moves()
                overshoots.append(time.perf_counter() - started - limit)
        waits = []
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        for delay in (0.05, 0.061, 0.072, 0.083, 0.094):
            threading.Timer(delay, _thread.interrupt_main).start()
            started = time.perf_counter()
            with pytest.raises(KeyboardInterrupt):
                engine.solve(game)
            waits.append(time.perf_counter() - started - delay)
        return {
            "worst overshoot of 40 time limits": f"{1000 * max(overshoots):.1f} ms",
            "worst wait after 5 interrupts": f"{1000 * max(waits):.0f} ms",
        }

    figures("Limits", measure)
