"""`history=`: a position is drawn at its third occurrence."""

import functools
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outplay
from outplay.games import Checkers, TicTacToe
from outplay.play import agent
from tests.oracle import (
    CyclicGraph,
    CyclicThreeWayGraph,
    by_threefold,
    fields,
    lightened,
    maxn_by_threefold,
    random_graph,
)


def at(game, place):
    game = game.copy()
    game.at = place
    return game


@functools.cache
def kept(kind, compiled, **more):
    return kind(table_mb=1, compiled=compiled, **more)


def case(seed, compiled, kind=CyclicGraph):
    """The history has each of a few positions once or twice, and perhaps the root once."""
    chance = random.Random(seed)
    game = random_graph(kind, chance)
    game = game if compiled else lightened(game)
    open_places = [place for place, edges in enumerate(game.edges) if edges]
    places = chance.sample(open_places, chance.randint(0, min(4, len(open_places))))
    places += [place for place in places if place and chance.random() < 0.5]
    return game, [at(game, place) for place in places]


def all_fields(scores):
    return {move: fields(score) for move, score in scores.items()}


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.thorough)])
@pytest.mark.parametrize("first", [0, 40, 80])
def test_an_engine_scores_by_the_threefold_rule_whatever_its_table_holds(compiled, first):
    for seed in range(first, first + 40):
        hold_to_threefold(compiled, seed)


def hold_to_threefold(compiled, seed):
    (game, past), engine = case(seed, compiled), kept(outplay.Engine, compiled)
    for history in [], past, []:
        true = by_threefold(game, history)
        found = engine.solve(game, history=history, seed=seed)
        assert fields(found.score) == fields(max(true.values())) == fields(true[found.move])
        assert all_fields(engine.analyse(game, history=history)) == all_fields(true)
        assert found.score.plies in (None, len(found.pv))
        found = engine.search(game, depth=1 + seed % 7, history=history)
        assert not found.exact or fields(found.score) == fields(max(true.values()))
        for move, score in engine.analyse(game, depth=1 + seed % 7, history=history).items():
            assert score.outcome in (None, true[move].outcome)


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.thorough)])
def test_max_n_counts_every_occurrence(compiled):
    engine = kept(outplay.Engine, compiled)
    for seed in range(60):
        game, past = case(seed, compiled, CyclicThreeWayGraph)
        for history in [], past:
            found = engine.solve(game, history=history)
            assert (found.pv, found.values) == maxn_by_threefold(game, history)
        found = outplay.naive.minimax(game)
        assert (found.pv, found.values) == maxn_by_threefold(game)


def test_in_max_n_a_first_return_is_no_escape():
    """The second player would rather draw than end at 3, but a return would end at 2."""
    values = [[0, 0, 0], [0, 0, 0], [1, -2, 0], [2, -1, 0]]
    game = CyclicThreeWayGraph([[2, 1], [3, 0], [], []], [0, 1, 0, 0], values, [True] * 4)
    engine = outplay.Engine(table_mb=1, compiled=False)
    assert engine.solve(game).values == outplay.naive.minimax(game).values == (2, -1, 0)
    assert engine.solve(game, history=[game.copy()]).values == (1, -2, 0)


@pytest.mark.sampled
@pytest.mark.parametrize("method", ["auto", "alphabeta", "mcts"])
@settings(max_examples=25)
@given(seed=st.integers(0, 1 << 30))
def test_a_player_reports_only_what_holds_with_the_past(method, seed):
    game, history = case(seed, False)
    true = by_threefold(game, history)
    found = kept(outplay.Player, False, method=method, nodes=3000).choose(game, history=history)
    assert found.score.outcome in (None, max(true.values()).outcome)
    if method == "auto":
        assert true[found.move].outcome == max(true.values()).outcome


def test_a_search_and_best_move_keep_away_from_a_third_occurrence_only():
    game = Checkers.from_fen("B:WK32:BK1,K2,K3")
    engine = outplay.Engine(table_mb=1, compiled=False)
    liked = engine.search(game, depth=2)
    past = game.after(game.format_move(liked.move))
    assert engine.analyse(game, depth=2, history=[past])[liked.move] == liked.score
    assert engine.search(game, depth=2, history=[past] * 2).move != liked.move
    assert engine.analyse(game, depth=2, history=[past] * 2)[liked.move].value == 0
    chosen = game.best_move()  # another call may choose another move that is as good
    assert game.best_move(history=[game.after(game.format_move(chosen))] * 2) != chosen


def test_a_player_leaves_its_tablebase_to_avoid_a_third_occurrence():
    edges, values = [[1, 2], [4], [3], [4], []], [[0, 0]] * 4 + [[1, -1]]
    game = CyclicGraph(edges, [0] * 5, values, [True] * 5)
    player = outplay.Player(nodes=1000, compiled=False, book=outplay.tabulate(game))
    found = player.choose(game, history=[at(game, 1)])
    assert (found.move, str(found.score), found.exact) == (1, "win in 2", True)
    assert player.choose(game, history=[at(game, 1)] * 2).move == 2


def test_without_repeats_nothing_changes():
    game = TicTacToe().after("1425")
    assert outplay.solve(game, history=[game.after("3")]).move == 2


@pytest.mark.parametrize(
    ("history", "message"),
    [(7, "not be int"), ([11], "11 is not one"), ([TicTacToe()], "is not one"), (None, "itself")],
)
def test_what_is_not_a_list_of_positions_is_refused(history, message):
    game = Checkers()
    with pytest.raises(outplay.OutplayError, match=message):
        outplay.search(game, depth=1, history=history or [game])


def test_a_player_in_a_hurry_reads_the_latest_positions_and_claims_no_win(monkeypatch):
    class Sliding(outplay.Game):
        """The first player wins by way of 4 or, more slowly, of 2."""

        REPEATS, at = True, 3

        def turn(self):
            return 0

        def moves(self):
            return {3: [4, 2], 4: [0], 2: [1], 1: [0]}.get(self.at, [])

        def perform(self, move):
            self.at = move

        def value(self):
            return (0, 0) if self.moves() else (1, -1)

    game, player = Sliding(), outplay.Player(600, compiled=False)
    history = [at(game, place) for place in (2, 2, *range(10, 30), 4, 4)]
    assert player.choose(game, history=history).score.outcome == "draw"
    monkeypatch.setattr(agent, "HISTORY_SHARE", 0)
    found = player.choose(game, history=history)
    assert (found.move, found.score.outcome, found.exact) == (2, None, False)
