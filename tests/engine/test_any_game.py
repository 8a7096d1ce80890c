"""Promises 1 and 2, on newcomers' games and on random graphs."""

import functools
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outplay
from docs.examples import newcomer_games
from outplay.naive import minimax
from tests.oracle import (
    GRAPHS,
    CyclicGraph,
    assert_agrees,
    fields,
    random_graph,
    random_position,
    scores_with_cycles,
)


@pytest.mark.sampled
@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize("kind", newcomer_games.COMPILED)
def test_a_newcomers_game_agrees_with_minimax(kind, compiled):
    engine, chance = outplay.Engine(table_mb=1, compiled=compiled), random.Random(1)
    for plies in (0, 1, 2, 3):
        game = random_position(kind(), plies, chance)
        for depth in (None, 1, 2, 4):
            assert_agrees(engine, game, depth)
    assert engine.solve(kind()).compiled == compiled


@pytest.mark.parametrize("kind", newcomer_games.COMPILED)
def test_a_newcomers_game_passes_check(kind):
    assert outplay.check(kind(), games=5) is None


def test_a_game_that_does_not_compile_warns_once_and_is_still_pruned():
    engine, game = outplay.Engine(), newcomer_games.PatternWordGame()
    with pytest.warns(outplay.SlowGameWarning, match=r"newcomer_games.py, line \d+") as caught:
        assert_agrees(engine, game)
        assert_agrees(engine, game, 3)
    assert len(caught) == 1
    assert caught[0].filename.endswith("oracle.py")
    assert not engine.solve(game).compiled


def test_a_move_that_only_leads_back_to_the_root_wins_later_whatever_the_table_holds():
    edges, values = [[1, 2], [0, 3], [], []], [[0, 0], [0, 0], [1, -1], [-1, 1]]
    game, engine = CyclicGraph(edges, [0] * 4, values, [True] * 4), outplay.Engine()
    game.at = 1
    assert str(engine.solve(game).score) == "win in 2"
    game.at = 0
    assert [str(score) for score in engine.analyse(game).values()] == ["win in 3", "win in 1"]
    scores = engine.analyse(game, history=[game.copy()])
    assert [str(score) for score in scores.values()] == ["draw", "win in 1"]


@functools.cache
def kept_engine(table_mb, compiled):
    return outplay.Engine(table_mb=table_mb, compiled=compiled)


@pytest.mark.sampled
@pytest.mark.parametrize("kind", GRAPHS)
@settings(max_examples=60)
@given(seed=st.integers(0, 1 << 30), table_mb=st.sampled_from([1e-4, 1]), compiled=st.booleans())
def test_random_graphs_agree_with_minimax_on_a_reused_table(kind, seed, table_mb, compiled):
    chance = random.Random(seed)
    engine, game = kept_engine(table_mb, compiled), random_graph(kind, chance)
    for _ in range(4):
        game.at = chance.randrange(len(game.turns))
        for depth in chance.sample([None, None, 1, 2, 3, 5, 8], 4):
            assert_agrees(engine, game, depth)


@pytest.mark.sampled
@pytest.mark.parametrize("kind", GRAPHS)
@settings(max_examples=40)
@given(seed=st.integers(0, 1 << 30))
def test_analyse_and_weak_solves_of_random_graphs(kind, seed):
    engine, game = kept_engine(1, True), random_graph(kind, random.Random(seed))
    expected = minimax(game).score
    assert fields(engine.solve(game, weak=True).score) == (expected.outcome, None, None)
    for move, score in engine.analyse(game).items():
        forced = game.copy()
        forced.edges[0] = [move]
        true = scores_with_cycles(game)[move] if game.REPEATS else minimax(forced).score
        assert fields(score) == fields(true)
