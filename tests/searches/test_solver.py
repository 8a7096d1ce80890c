"""What the solver does for games without hooks, for Othello's last plies, and with threads."""

import random

import pytest

import outplay
from docs.examples import plain_games
from docs.examples.positions import random_line
from docs.examples.published import CONNECT_FOUR, connect_four_result
from outplay.engine.state import state_of
from outplay.games import MNK, ConnectFour, Othello
from outplay.naive import minimax
from tests.oracle import assert_agrees, fields, random_position


def without(*techniques):
    engine = outplay.Engine(compiled=True)
    state = state_of(engine)
    state.settings = state.settings._replace(off=frozenset(techniques))
    return engine


@pytest.mark.parametrize(
    ("kind", "plies"), [("BitFour", 33), ("Domineering", 10), ("Hex", 18), ("Reversi", 25)]
)
def test_rules_alone_agree_with_minimax(kind, plies):
    engine, chance = outplay.Engine(compiled=True), random.Random(plies)
    for _ in range(4):
        assert_agrees(engine, random_position(getattr(plain_games, kind)(), plies, chance))


def test_connect_four_by_its_rules_alone_scores_as_with_its_hooks():
    plain, hooked = outplay.Engine(compiled=True), outplay.Engine()
    for seed in range(20):
        games = [
            random_position(kind(), 20, random.Random(seed))
            for kind in (plain_games.BitFour, ConnectFour)
        ]
        assert fields(plain.solve(games[0]).score) == fields(hooked.solve(games[1]).score)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("technique", "kind", "plies"),
    [("use_effect_history", "BitFour", 14), ("use_mobility", "Reversi", 20)],
)
def test_a_learnt_order_saves_nodes(technique, kind, plies):
    chance = random.Random(1)
    games = [random_line(getattr(plain_games, kind)(), plies, chance)[0] for _ in range(12)]
    ours, others = (
        sum(r.nodes for r in e.solve_many(games)) for e in (without(), without(technique))
    )
    assert ours < 0.8 * others


@pytest.mark.parametrize("size", [4, 6, 8])
def test_othellos_bounds_hold_and_are_exact_at_two_squares(size):
    chance, narrowed = random.Random(size), 0
    for empties in [2] * 40 + [5] * 20:
        game = random_position(Othello(size), size * size - 4 - empties, chance)
        if game.plies_left() < 7:
            (low, high), true = game.score_bounds(), minimax(game).score.value
            assert low <= true <= high
            assert low == high or game.plies_left() != 2
            narrowed += low < high < size * size
    assert narrowed > 5


def test_a_subclass_of_othello_with_fewer_moves_is_offered_no_others():
    class NoCorners(Othello):
        score_bounds = None

        def moves(self):
            return [move for move in super().moves() if move not in (0, 3, 12, 15)]

        def value(self):
            lead = self.own.bit_count() - self.other.bit_count()
            return (-lead, lead) if self.player else (lead, -lead)

    assert_agrees(outplay.Engine(), NoCorners(4))


@pytest.mark.parametrize("table_mb", [0.01, 8])
def test_threads_that_overtake_each_other_find_the_published_result(table_mb):
    for threads in (2, 3, 5):
        result = outplay.Engine(table_mb, threads).solve(ConnectFour(5, 5))
        assert connect_four_result(result) == CONNECT_FOUR[5, 5]


def test_threads_keep_max_ns_ties():
    game = MNK(4, 3, 3, players=3).after("a1 b2")
    alone = outplay.Engine().solve(game)
    for threads in (2, 4):
        shared = outplay.Engine(threads=threads).solve(game)
        assert (shared.move, shared.values, shared.score) == (alone.move, alone.values, alone.score)
