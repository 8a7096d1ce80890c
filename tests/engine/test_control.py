"""Limits, stopping, threads, and the errors that keep a search from running away."""

import _thread
import pickle
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import outplay
from docs.examples.newcomer_games import Dither, Nim, ThreeWayCoins
from outplay import Engine, Score
from outplay.games import ConnectFour, Kalah, Othello, TicTacToe
from outplay.naive import minimax
from tests.oracle import fields, random_position

HARD = ConnectFour(8, 7)  # far beyond any test's patience
BOTH = pytest.mark.parametrize("compiled", [True, False])


@BOTH
@pytest.mark.parametrize(
    "limit", [{"nodes": 0}, {"nodes": 1}, {"nodes": 300}, {"time": 0}, {"time": 0.02}]
)
def test_any_limit_still_gives_a_legal_move(limit, compiled):
    engine, game = Engine(compiled=compiled), HARD.after("4444444")
    for result in (engine.solve(game, **limit), engine.search(game, **limit)):
        assert result.move in game.moves()
        assert result.pv[0] == result.move
        assert (result.exact, result.score.outcome) == (False, None)
        assert result.nodes <= limit.get("nodes", result.nodes)
    assert list(engine.analyse(game, time=0.01)) == list(game.moves())


def test_a_solve_that_is_cut_short_still_blocks_a_threat():
    assert outplay.solve(HARD.after("17273"), nodes=50_000).move + 1 == 4


@BOTH
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("interrupt", [False, True])
def test_stop_and_ctrl_c_leave_the_game_and_the_engine_whole(interrupt, threads, compiled):
    engine, game = Engine(threads=threads, compiled=compiled), HARD.copy()
    end = threading.Timer(0.01, _thread.interrupt_main if interrupt else engine.stop)

    def progress(result):
        if end.ident is None:
            end.start()

    if interrupt:
        with pytest.raises(KeyboardInterrupt):
            engine.solve(game, progress=progress)
    else:
        assert engine.solve(game, progress=progress).move in game.moves()
    assert vars(game) == vars(HARD)
    assert str(engine.solve(Nim(21)).score) == "win in 11"


def test_a_stop_between_calls_does_not_cut_the_next_one_short():
    engine = Engine()
    engine.stop()
    assert engine.solve(TicTacToe()).exact


def test_progress_sees_each_depth_with_its_line_and_may_raise():
    engine, seen = Engine(), []
    result = engine.search(Othello(), depth=5, progress=lambda r: seen.append((r.depth, len(r.pv))))
    assert seen == [(depth, depth) for depth in range(1, 6)]
    assert len(result.pv) == 5
    with pytest.raises(ZeroDivisionError):
        engine.solve(HARD, progress=lambda result: 1 // 0)
    with pytest.raises(outplay.OutplayError, match="middle of a search"):
        engine.search(Othello(), depth=2, progress=lambda result: engine.solve(Nim()))


def test_progress_follows_an_analysis():
    engine, seen = Engine(), []
    scores = engine.analyse(Othello(), depth=4, progress=seen.append)
    assert [result.depth for result in seen] == [1, 2, 3, 4]
    assert seen[-1].score == scores[seen[-1].move] == minimax(Othello(), 4).score

    def stop_at_once(result):
        seen.append(result)
        engine.stop()

    assert len(engine.analyse(HARD, progress=stop_at_once)) == len(list(HARD.moves()))
    assert seen[4].nodes > 0 and not seen[4].exact


def test_a_seed_picks_among_the_best_moves_and_only_those():
    game = TicTacToe().after("5")
    for call in (outplay.solve, lambda game, seed: outplay.solve(game, weak=True, seed=seed)):
        picks = [call(game, seed=seed).move for seed in range(40)]
        assert set(picks) == {0, 2, 6, 8}
        assert picks == [call(game, seed=seed).move for seed in range(40)]
    assert {outplay.search(Othello(), depth=3, seed=s).move for s in range(40)} == {19, 26, 37, 44}


def test_a_seed_also_varies_a_search_that_a_limit_ends():
    picks = {Engine().search(Othello(), nodes=3000, seed=seed).move for seed in range(20)}
    assert len(picks) > 1


def test_the_same_calls_give_the_same_moves_and_node_counts():
    def run():
        engine, game = Engine(table_mb=2), ConnectFour().after("44444326")
        results = (
            engine.solve(game),
            engine.search(Kalah(), depth=12),
            engine.solve(HARD, nodes=10**5),
        )
        return [(result.move, result.nodes) for result in results]

    assert run() == run()


@pytest.mark.parametrize("table_mb", [0.01, 16])
def test_threads_find_the_same_scores(table_mb):
    one, many, chance = Engine(), Engine(table_mb=table_mb, threads=3), random.Random(2)
    for start, plies in [(ConnectFour(), 16), (Othello(), 44), (Kalah(4, 3), 1)] * 4:
        game = random_position(start, plies, chance)
        found = many.solve(game)
        assert found.score == one.solve(game).score == one.analyse(game)[found.move]
        assert many.search(game, depth=9).score == one.search(game, depth=9).score


@pytest.mark.parametrize("threads", [1, 2])
def test_solve_many_keeps_the_order_of_mixed_games(threads):
    chance = random.Random(4)
    games = [random_position(TicTacToe(), chance.randint(3, 7), chance) for _ in range(20)]
    games[5:5] = [Nim(9), Nim(400), ThreeWayCoins(), TicTacToe().after("1 4 2 5 3")]
    for game, result in zip(games, Engine(threads=threads).solve_many(iter(games)), strict=True):
        expected = outplay.solve(game) if game.__class__ is Nim else minimax(game)
        assert (fields(result.score), result.values) == (fields(expected.score), expected.values)
        assert result.pv[:1] == [result.move][: not game.is_over()]


def test_python_threads_can_share_an_engine_or_have_their_own():
    games = [random_position(ConnectFour(), 18, random.Random(seed)) for seed in range(24)]
    expected = [outplay.solve(game).score for game in games]
    with ThreadPoolExecutor(4) as pool:
        for solve in (Engine().solve, outplay.solve):
            assert [result.score for result in pool.map(solve, games)] == expected


def test_a_result_keeps_its_line_after_the_game_moves_on_and_through_pickling():
    game = Nim(6)
    result = outplay.solve(game)
    game.play(1)
    for copy in (pickle.loads(pickle.dumps(result)), result):
        assert (copy.pv[0], sum(copy.pv), copy.values) == (2, 6, (1, -1))


def test_scores_are_ordered_and_print_as_people_say_them():
    scores = {
        "loss by 4": Score("loss", -4),
        "loss in 2": Score("loss", -1, 2),
        "loss in 8": Score("loss", -1, 8),
        "-500": Score(None, -500),
        "draw": Score("draw", 0),
        "+12": Score(None, 12),
        "win in 9": Score("win", 1, 9),
        "win in 3": Score("win", 1, 3),
        "win by 18": Score("win", 18),
    }
    assert [str(score) for score in sorted(reversed(scores.values()))] == list(scores)


class Forgetful(Dither):
    REPEATS = False

    def moves(self):
        return [0]


class Restless(Forgetful):
    def quiet(self):
        return False


class Crowded(Nim):
    def moves(self):
        return range(1, self.stones + 1)


class Greedy(Nim):
    def value(self):
        return 1, 1


class Undefined(Nim):
    def value(self):
        return float("nan"), 0


class Lonely(Nim):
    def value(self):
        return 1


class Shadowed(Nim):
    def __init__(self):
        self.stones = self.turn = 3


class Confused(Nim):
    def turn(self):
        return self.player + 1


@pytest.mark.filterwarnings("ignore::outplay.SlowGameWarning")
@pytest.mark.parametrize("compiled", [None, False])
@pytest.mark.parametrize(
    ("game", "depth", "message"),
    [
        (Forgetful(), None, "limit of 2000 plies; if positions can recur, set REPEATS"),
        (Restless(), 2, r"limit of 2000 plies; quiet\(\) must come true"),
        (Crowded(16_385), 1, "more than 16,?384 moves"),
        (Greedy(), None, "set ZERO_SUM = False"),
        (Undefined(), 2, "(?i)nan"),
        (Lonely(), 2, "one number for each of the 2 players"),
        (Confused(), 3, r"turn\(\) returned 2"),
        (Shadowed(), 1, r"self.turn hides the method turn\(\)"),
        (Nim, None, r"such as Nim\(\), not its class"),
    ],
)
def test_a_broken_game_gets_a_clear_error(game, depth, message, compiled):
    with pytest.raises(outplay.GameError, match=message):
        Engine(compiled=compiled).search(game, depth=depth)


class Countdown(Nim):
    def moves(self):
        return [1] if self.stones else []


@BOTH
def test_the_stated_limits_can_be_reached(compiled):
    engine = Engine(compiled=compiled)
    assert str(engine.solve(Countdown(2000)).score) == "loss in 2000"
    assert engine.solve(Crowded(1024)).move == 1024


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Engine(table_mb=10**9), "more than this machine's memory"),
        (lambda: Engine(table_mb=0), "table_mb"),
        (lambda: Engine(threads=0), "threads"),
        (lambda: outplay.search(Nim(), depth=-1), "depth"),
        (lambda: outplay.search(Nim(), time="1"), "time must be a number of seconds"),
        (lambda: outplay.solve(Nim(), time=float("nan")), "time"),
        (lambda: Nim().play(4), "4 is not legal here; legal moves are 1 2 3"),
    ],
)
def test_a_bad_argument_is_named(call, message):
    with pytest.raises(outplay.OutplayError, match=message) as caught:
        call()
    assert isinstance(caught.value, ValueError)
