"""Games in which `turn()` gives CHANCE."""

import math
import pickle
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import outplay
from docs.examples.dice_games import EinStein, Game2048
from outplay import CHANCE, Engine, GameError, Score
from outplay.games import Pig
from outplay.naive import minimax
from tests import chance_oracle
from tests.chance_oracle import KINDS, BoundedDice, DiceGraph, ThreeWayDice, random_graph

both_ways = pytest.mark.parametrize("compiled", [True, False])


class Bet(outplay.Game):
    """Keep 1, or toss for one of two prizes."""

    def __init__(self, prizes=(5, -2), odds=(1, 1)):
        self.prizes, self.odds = prizes, odds
        self.tossing, self.result = False, None

    def turn(self):
        return CHANCE if self.tossing else 0

    def moves(self):
        return [] if self.result is not None else [0, 1]

    def weight(self, move):
        return self.odds[move]

    def perform(self, move):
        self.result = self.prizes[move] if self.tossing else None if move else 1
        self.tossing = self.result is None

    def value(self):
        return (0, 0) if self.result is None else (self.result, -self.result)


def rolled(game, plies, seed):
    chance = random.Random(seed)
    game.roll(chance)
    for _ in range(plies):
        game.play(chance.choice(game.moves()))
        game.roll(chance)
    return game


@pytest.mark.sampled
@both_ways
@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_random_graphs_score_as_minimax_and_as_exact_fractions_do(kind, compiled):
    chance, engine = random.Random(1), Engine(table_mb=1, compiled=compiled)
    for _ in range(150 if compiled else 40):
        game = random_graph(kind, chance, chance.randint(2, 24))
        for depth in (None, chance.randrange(6)):
            naive = minimax(game, depth)
            found = engine.solve(game) if depth is None else engine.search(game, depth=depth)
            assert (found.score.value, found.exact) == (naive.score.value, naive.exact)
            assert (found.score.outcome, found.score.plies) == (None, None)
            assert found.values == naive.values
            assert found.move == naive.move or kind.PLAYERS == 2
            if kind is not ThreeWayDice:
                value, ended = chance_oracle.expected(game, 0, depth)
                assert (found.values[0], found.exact) == (pytest.approx(value, abs=1e-12), ended)
            if depth != 0:
                scores = engine.analyse(game, depth=depth)
                assert scores[found.move] == max(scores.values()) == found.score


@pytest.mark.sampled
@pytest.mark.parametrize(
    ("game", "depth"),
    [(Pig(12).after("roll 5"), 5), (rolled(Game2048(), 9, 1), 2), (rolled(EinStein(), 11, 2), 3)],
    ids=["Pig", "2048", "EinStein"],
)
def test_real_games_compile_and_score_as_minimax_does(game, depth):
    found = Engine(compiled=True).search(game, depth=depth)
    assert found.score.value == minimax(game, depth).score.value
    assert found.pv == [found.move]
    outplay.check(game, games=3)


def test_bounds_save_nodes_and_change_no_score():
    class Unbounded(Pig):
        VALUE_BOUNDS = None

    lines = "", "roll 6 roll 6", "roll 1 roll 3 hold"
    pruned, plain = (
        [Engine().search(k(15).after(t), depth=8) for t in lines] for k in (Pig, Unbounded)
    )
    assert [one.score.value for one in pruned] == [one.score.value for one in plain]
    assert sum(one.nodes for one in pruned) < sum(one.nodes for one in plain)


@pytest.mark.parametrize("players", [2, 3])
def test_threads_change_no_score(players):
    game = random_graph(BoundedDice if players == 2 else ThreeWayDice, random.Random(7), 6000)
    game.edges = [edges or [at + 1] for at, edges in enumerate(game.edges[:-1])] + [[]]
    game.weights, game.calm = [weights or [1] for weights in game.weights], [True] * 6000
    alone, together = (Engine(threads=count).search(game, depth=120) for count in (1, 4))
    assert alone.nodes > 20_000
    assert (together.score.value, together.values) == (alone.score.value, alone.values)


@both_ways
def test_no_result_outranks_an_expected_value(compiled):
    engine = Engine(compiled=compiled)
    assert engine.analyse(Bet()) == {0: Score(None, 1.0), 1: Score(None, 1.5)}
    assert engine.analyse(Bet(odds=(1, 3)))[1].value == -0.25
    assert engine.analyse(Bet(), depth=1)[1].value == 0  # chance is to move at the horizon
    result = engine.solve(Bet(), weak=True)
    assert (result.move, str(result.score), result.exact) == (1, "+1.5", True)
    assert pickle.loads(pickle.dumps(result)).values == (1.5, -1.5)
    assert [one.score.value for one in engine.solve_many([Bet(), Bet(odds=(1, 9))])] == [1.5, 1]
    assert engine.solve(Bet().after("0")).score.outcome is None


def test_a_weight_may_be_a_fraction():
    game = Bet(odds=(Fraction(3, 4), Fraction(1, 4)))
    assert Engine(compiled=False).solve(game).score.value == minimax(game).score.value == 3.25


@both_ways
def test_chance_as_a_bare_number_is_found_when_it_is_met(compiled):
    class Tabled(outplay.Game):
        def __init__(self):
            self.turns, self.at = np.array([0, -5, 0, 0]), 0

        def turn(self):
            return self.turns[self.at]

        def moves(self):
            return [[1], [2, 3], [], []][self.at]

        def perform(self, move):
            self.at = move

        def value(self):
            return self.at, -self.at

    assert Engine(compiled=compiled).solve(Tabled()).score == Score(None, 2.5)
    assert minimax(Tabled()).score == Score(None, 2.5)


def test_a_game_without_chance_may_use_the_names_for_its_own_ends():
    class Theirs:
        def roll(self):
            return "its own"

    class Plain(outplay.Game, Theirs):
        CHANCE, VALUE_BOUNDS = 0.5, "unused"

        def __init__(self):
            self.left = 1

        def turn(self):
            return self.left

        def moves(self):
            return [1] * self.left

        def perform(self, move):
            self.left -= self.weight()

        def weight(self):
            return 1

        def value(self):
            return -1, 1

    assert str(outplay.solve(Plain()).score) == "win in 1"
    assert Plain().roll() == "its own"
    outplay.check(Plain())


def every_way(compiled):
    engine = Engine(compiled=compiled)
    return engine.solve, lambda game: engine.search(game, depth=3), minimax, outplay.tabulate


@both_ways
@pytest.mark.parametrize(
    ("game", "message"),
    [
        (Bet(odds=(1.0, -0.5)), r"weight\(1\) gave -0.5; .* not negative"),
        (Bet(odds=(1.0, math.nan)), r"weight\(1\) gave nan"),
        (Bet(odds=(1.0, math.inf)), r"weight\(1\) gave inf"),
        (Bet(odds=(0.0, 0.0)), "gave 0 for all of chance's outcomes"),
        (Bet(prizes=(math.inf, -math.inf)), "both inf and -inf"),
    ],
)
def test_bad_weights_and_values_are_named(game, message, compiled):
    for ask in every_way(compiled):
        with pytest.raises(GameError, match=message):
            ask(game)


def test_check_and_roll_name_a_bad_weight():
    with pytest.raises(GameError, match=r"after 1: weight\(0\) gave -1"):
        outplay.check(Bet(odds=(-1, 1)))
    with pytest.raises(GameError, match="gave 0 for all"):
        Bet(odds=(0, 0)).after("1").roll()


@both_ways
def test_bounds_that_do_not_hold_are_named(compiled):
    for setting, wrong in ("VALUE_BOUNDS", (-2, 2)), ("BEST_RESULT", 2), ("VALUE_BOUNDS", (9, 1)):
        kind = type("Lying", (Bet,), {setting: wrong})
        with pytest.raises(GameError, match=setting):
            Engine(compiled=compiled).solve(kind())


@both_ways
def test_chance_that_never_ends_is_an_error(compiled):
    game = DiceGraph([[1], [2, 1], [1]], [0, -1, -1], [[0, 0]] * 3, [[1], [1, 1], [1]], [True] * 3)
    for ask in (*every_way(compiled)[1::2], outplay.check, lambda game: game.after("0").roll()):
        with pytest.raises(GameError, match="chance never ends"):
            ask(game)


@both_ways
def test_solving_a_game_whose_positions_recur_points_to_tabulate(compiled):
    with pytest.raises(GameError, match=r"outplay\.tabulate"):
        Engine(compiled=compiled).solve(Pig(10))


def test_chance_has_no_move_to_choose():
    for ask in (outplay.solve, outplay.search, outplay.analyse, minimax, Pig.best_move):
        with pytest.raises(GameError, match="chance is to move"):
            ask(Pig().after("roll"))


@both_ways
def test_limits_hold(compiled):
    engine = Engine(compiled=compiled)
    by_nodes, by_time = engine.search(Pig(), nodes=3000), engine.search(Pig(), time=0.05)
    assert by_nodes.nodes <= 3000 and by_nodes.depth > 2 and not by_time.exact
    assert by_nodes.score.value == minimax(Pig(), by_nodes.depth).score.value
    assert engine.analyse(Pig(), time=0).keys() == {0, 1}


def test_a_search_that_runs_out_of_depths_has_the_published_value():
    found = outplay.search(Pig(10), nodes=10**8)
    assert (1 + found.score.value) / 2 == pytest.approx(0.709424, abs=1e-6)


@pytest.mark.parametrize("make", [random.Random, np.random.default_rng])
def test_roll_draws_by_the_weights(make):
    rng = make(0)
    drawn = Counter(Bet(odds=(3, 1)).after("1").roll(rng)[0] for _ in range(2000))
    assert 1400 < drawn[0] < 1600
    assert {Bet(odds=(0, 1)).after("1").roll(rng)[0] for _ in range(50)} == {1}
    assert Bet().roll(rng) == []


def test_perft_counts_outcomes_as_moves():
    assert [outplay.perft(Pig(), depth) for depth in (1, 2, 3)] == [2, 6 + 2, 6 * 2 + 6 + 2]


def test_a_profile_and_a_comparison_cover_chance():
    data = outplay.profile(Pig(), 6).to_dict()
    assert data["result"]["value"] == minimax(Pig(), 6).score.value
    assert [row["move"] for row in data["tree"][0]["children"]] == [*"123456"]
    assert outplay.compare(Pig(), 4, threads=2).to_dict()["agree"]


def test_a_book_points_to_tabulate(tmp_path):
    with pytest.raises(GameError, match="tabulate"):
        outplay.Book(tmp_path / "pig.book").build(Pig(), plies=1)


def test_pig_is_read_and_written():
    game = Pig(20).after("roll 4 hold r6 roll 1")
    assert (game.scores, game.total, game.turn()) == ([4, 0], 0, 0)
    assert Pig(6).after("roll 6").value() == (1, -1) and Pig(6).after("roll 6").is_over()
    for text, message in (
        ("roll hold", "die is in the air"),
        ("roll 7", "1 to 6"),
        ("3", "roll or hold"),
    ):
        with pytest.raises(outplay.OutplayError, match=message):
            Pig().after(text)
