"""`Player`: what it reports is true, and it keeps to its limits. Strength is for the benchmarks."""

import functools
import itertools
import math
import pickle
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outplay
from docs.examples.plain_games import BitFour, Contest
from outplay import Player
from outplay.compiler import cache
from outplay.games import MNK, Checkers, ConnectFour, Hex, Pig, TicTacToe
from outplay.naive import minimax
from outplay.play import calibration
from outplay.play.calibration import ALPHA_BETA, USUAL
from tests.oracle import GRAPHS, Graph, random_graph, random_position

SEARCHING = "auto", "alphabeta", "mcts"


@functools.cache
def kept(method, compiled=False, nodes=3000):
    return Player(nodes=nodes, method=method, table_mb=1, compiled=compiled, seed=0)


def hold_to_minimax(player, game, keeps_outcome):
    found, true = player.choose(game), minimax(game)
    assert found.score.outcome in (None, true.score.outcome)
    end = game.copy()
    for move in found.pv:
        end.play(move)
    is_duel = game.PLAYERS == 2 and game.ZERO_SUM
    if is_duel and found.move is not None and (found.score.outcome or keeps_outcome):
        scores = outplay.Engine(table_mb=0.01, compiled=False).analyse(game)
        assert scores[found.move].outcome == true.score.outcome


@pytest.mark.sampled
@pytest.mark.parametrize("kind", GRAPHS)
@settings(max_examples=25)
@given(seed=st.integers(0, 1 << 30), nodes=st.sampled_from([1, 4, 20, 600]))
def test_an_outcome_is_reported_only_if_it_is_true(kind, seed, nodes):
    game = random_graph(kind, random.Random(seed))
    for method in SEARCHING:
        hold_to_minimax(kept(method, False, nodes), game, False)


@pytest.mark.parametrize("method", SEARCHING)
def test_compiled_it_keeps_the_result_of_an_ending_and_reports_no_other(method):
    chance, engine, proven = random.Random(0), outplay.Engine(), 0
    for _ in range(40):
        game = random_position(ConnectFour(), 30, chance)
        found, scores = kept(method, True, 200_000).choose(game), engine.analyse(game)
        true = max(scores.values()).outcome
        assert found.compiled and found.score.outcome in (None, true)
        assert scores[found.move].outcome == true
        proven += found.score.outcome is not None
    assert proven > 20


def test_sampling_finds_the_expected_value_and_the_best_move_with_chance():
    game = Pig(10).after("roll 4")
    table = outplay.tabulate(game)
    found = Player(nodes=300_000, method="mcts", seed=0).choose(game)
    assert found.move == table.best_move(game) and found.score.outcome is None
    assert found.score.value == pytest.approx(table.score(game).value, abs=0.08)


@pytest.mark.parametrize("method", SEARCHING)
def test_one_of_three_players_blocks_the_next(method):
    game = MNK(4, 4, 3, players=3).after("d4 a1 d2 a3 b1 b4")
    assert game.format_move(kept(method, nodes=1500).choose(game).move) == "c1"


def test_in_a_lost_position_it_sets_a_trap():
    """Every reply to 1 wins. Of those to 2 only one does, though a little sooner."""
    lines = {3: (6, -1), 10: (4, -1), 15: (4, 1), 20: (4, 1)}  # by start: plies, and the result
    edges, values = [[1, 2], [3], [10, 15, 20]], [[0, 0]] * 3
    for start, (plies, result) in lines.items():
        edges += [[start + ply + 1] for ply in range(plies)] + [[]]
        values += [[0, 0]] * plies + [[result, -result]]
    game = Graph(edges, [0] + [1] * 24, values, [True] * 25)
    found = kept("auto").choose(game)
    assert (minimax(game).move, found.move, found.score.outcome) == (1, 2, "loss")


def test_the_tree_is_kept_for_the_next_move():
    def playouts_to_reach_a_level(player, game):
        return player.choose(game).nodes

    player, game = Player(depth=7, method="mcts", seed=0), ConnectFour()
    line = player.choose(game).pv
    assert playouts_to_reach_a_level(player, game) == 0
    game.play(line[0])
    assert 0 < playouts_to_reach_a_level(player, game) < 0.9 * 4**7


@pytest.mark.parametrize("method", ["alphabeta", "mcts"])
def test_threads_and_a_tiny_table_still_find_the_only_defence(method):
    player = Player(nodes=60_000, method=method, threads=2, table_mb=0.001)
    game = ConnectFour().after("12127")
    assert player.choose(ConnectFour().after("17271")).move in range(7)
    assert player.choose(game.after("2")).move == 1


@pytest.mark.parametrize("method", [*SEARCHING, "random"])
def test_a_seed_and_a_node_limit_repeat_a_game(method):
    def moves(seed):
        player, game, played = Player(nodes=500, method=method, seed=seed), ConnectFour(), []
        while not game.is_over():
            played.append(player.choose(game).move)
            game.play(played[-1])
        return played

    assert moves(1) == moves(1)
    assert (
        method == "auto" or len({(*moves(seed),) for seed in range(6)}) > 1
    )  # a model has no ties


@pytest.mark.parametrize("method", SEARCHING)
def test_stop_ends_every_call_that_shares_the_player(method):
    player, begun = Player(nodes=10**9, method=method), threading.Semaphore(0)
    player.prepare(ConnectFour())

    def choose(_):
        told = []
        return player.choose(ConnectFour(), progress=lambda _: told or told.append(begun.release()))

    with ThreadPoolExecutor(3) as pool:
        results = pool.map(choose, range(3))
        assert all(begun.acquire(timeout=200) for _ in range(3))  # so none waits for another
        player.stop()
        assert all(result.move in range(7) and result.nodes < 10**9 / 2 for result in results)


@pytest.mark.parametrize("method", SEARCHING)
def test_with_no_time_it_says_that_it_searched_nothing_and_still_looks(method):
    found = Player(0, method=method, compiled=False).choose(TicTacToe().after("1529"))
    assert (found.depth, found.score.outcome, found.exact) == (0, None, False)
    assert len({Player(0, compiled=False, seed=n).choose(BitFour()).move for n in range(20)}) > 1


def test_an_engine_that_finished_no_depth_does_not_just_take_the_first_move():
    engine = outplay.Engine(compiled=False)
    found = [engine.search(BitFour(), nodes=0, seed=seed) for seed in range(20)]
    assert {one.depth for one in found} == {0} and len({one.move for one in found}) > 1


def likes_the_edge(game):
    first = game.other if game.player else game.own
    lead = (first >> 42).bit_count()
    return lead, -lead


@pytest.mark.parametrize(("method", "compiled"), [("auto", True), ("mcts", False)])
def test_an_evaluation_stands_in_for_the_estimate_but_not_for_a_result(method, compiled):
    player = Player(depth=3, method=method, evaluation=likes_the_edge, compiled=compiled, seed=0)
    assert player.choose(BitFour()).move == 6
    assert player.choose(BitFour().after("0 1 0 1 0 1")).move == 0


@pytest.mark.parametrize(("given", "message"), [(3, "one number for each"), ((1, 1), "opposed")])
def test_a_wrong_evaluation_is_named(given, message):
    with pytest.raises(outplay.GameError, match=message):
        Player(depth=1, evaluation=lambda _: given, compiled=False).choose(BitFour())


class Bait(Graph):
    """The move to 1 looks best, until the capture that follows it."""

    def __init__(self):
        values = [[n, -n] for n in (0, 5, 1, -9, 5, 1, 0)]
        super().__init__(
            [[1, 2], [3, 4], [5], [6], [6], [6], []], [0, 1, 1, 0, 0, 0, 1], values, [True] * 7
        )


class WaryBait(Bait):
    def outplay_noisy_moves(self):
        return [move for move in self.moves() if move == 3]


def test_noisy_moves_are_followed_past_the_depth():
    player = Player(depth=1, method="alphabeta", compiled=False)
    assert (player.choose(Bait()).move, player.choose(WaryBait()).move) == (1, 2)


class Grab(Contest):
    """Each takes the number that it likes, so a move never harms the mover."""

    def __init__(self):
        self.left, self.lead, self.player = 0x3FF, 0, 0

    def moves(self):
        return [n for n in range(10) if self.left >> n & 1]

    def perform(self, move):
        self.left ^= 1 << move
        self.lead += -move if self.player else move
        self.player ^= 1

    def value(self):
        return self.lead, -self.lead

    def outplay_moves_stay_legal(self):
        return True


def test_a_null_move_is_tried_and_the_best_move_stands():
    passes = []

    class Passing(Grab):
        def outplay_null_move(self):
            passes.append(self.player)
            self.player ^= 1

    assert Player(depth=6, method="alphabeta", compiled=False).choose(Passing()).move == 9
    assert passes


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"outplay_noisy_moves": lambda self: [77]}, "77, which is not a legal move"),
        ({"outplay_moves_stay_legal": lambda self: True}, "the moves are not the rest"),
        ({"outplay_nul_move": lambda self: None}, "meant to be outplay_null_move"),
    ],
)
def test_check_finds_a_wrong_playing_hook(members, message):
    with pytest.raises(outplay.GameError, match=message):
        outplay.check(type("Hooked", (BitFour,), members)())


@pytest.mark.parametrize(("game", "way"), [(Checkers(), ALPHA_BETA), (Hex(5), USUAL)])
def test_the_first_guess_is_alpha_beta_only_for_a_game_with_an_estimate(game, way, monkeypatch):
    ways, original = [], calibration.way_for
    monkeypatch.setattr(calibration, "way_for", lambda *a: ways.append(original(*a)) or ways[-1])
    Player(nodes=10, compiled=False).choose(game)
    assert ways[-1] == way


def test_a_contest_prefers_the_stronger_way_from_either_side(monkeypatch):
    monkeypatch.setattr(calibration, "CONTEST_SECONDS", math.inf)
    strong, luck = outplay.Engine(compiled=False), random.Random(0)
    movers = [lambda g: strong.search(g, depth=2).move, lambda g: luck.choice([*g.moves()])]
    contest = calibration._Contest(BitFour())
    assert contest.prefers(*movers) and not contest.prefers(*movers[::-1])


def test_a_player_on_the_clock_holds_one_contest_for_a_game(monkeypatch, fresh_cache):
    """The contest's clock moves on each time that it is read. Any way may win."""
    ticks, games, play = itertools.count(), [], calibration._Contest._play
    monkeypatch.setattr(calibration, "perf_counter", lambda: next(ticks) / 100)
    monkeypatch.setattr(calibration, "FEWEST_PLIES", 1)
    monkeypatch.setattr(calibration._Contest, "_play", lambda *a: games.append(1) or play(*a))
    for _ in range(2):
        monkeypatch.setattr(calibration, "_chosen", {})
        games.clear()
        is_known = bool(cache.names("way-"))
        (player := Player(60, table_mb=1)).prepare(TicTacToe())
        assert bool(games) != is_known and len(cache.names("way-")) == 2  # and one for "mcts"
        assert player.choose(TicTacToe().after("1425")).move == 2


def test_it_pickles_as_its_settings():
    player = pickle.loads(pickle.dumps(Player(depth=2, level="hard", seed=4)))
    assert repr(player) == "Player(depth=2, level='hard', seed=4)"


def test_a_finished_game_has_no_move_and_chance_has_none_to_choose():
    assert kept("auto").choose(TicTacToe().after("14253")).move is None
    with pytest.raises(outplay.GameError, match="chance is to move"):
        kept("auto").choose(Pig().after("roll"))


@pytest.mark.parametrize(
    "given",
    [
        {"method": "best"},
        {"level": 3},
        {"time": -1},
        {"depth": 0},
        {"nodes": 0.5},
        {"evaluation": 1},
        {"threads": 0},
        {"seed": "x"},
    ],
)
def test_a_bad_setting_is_named(given):
    with pytest.raises(outplay.OutplayError, match=f"{next(iter(given))} must be"):
        Player(**given)


@pytest.mark.parametrize("method", SEARCHING)
def test_a_profile_accounts_for_a_players_nodes(method):
    player = Player(nodes=800, method=method, compiled=False)
    found = outplay.profile(ConnectFour(5, 5), player=player)
    data, name = found.to_dict(), "montecarlo" if method == "mcts" else "selective"
    assert name in data["searches"] and data["totals"]["nodes"] == found.result.nodes
    assert sum(row["nodes"] for row in data["root_moves"]) > found.result.nodes / 2
    assert [row["move"] for row in data["tree"] if row["best"]] == [data["result"]["move"]]
    assert "Root moves" in str(found)
