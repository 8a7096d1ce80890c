"""`history=`: a return to an earlier position is a draw."""

import functools
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outplay
from outplay.games import Checkers, TicTacToe
from outplay.naive import minimax
from outplay.players import thinker
from tests.oracle import CyclicGraph, fields, random_graph


def at(game, place):
    game = game.copy()
    game.at = place
    return game


def with_draws_at(game, places):
    """The same graph, in which those positions are finished draws."""
    edges, values = [*game.edges, game.edges[0]], [*game.values, game.values[0]]
    for place in {0, *places}:
        edges[place], values[place] = [], [0, 0]
    return at(type(game)(edges, [*game.turns, game.turns[0]], values, [True] * len(edges)), -1)


@functools.cache
def kept(kind, compiled, **more):
    return kind(table_mb=1, compiled=compiled, **more)


def case(seed):
    chance = random.Random(seed)
    game = random_graph(CyclicGraph, chance)
    open_places = [place for place, edges in enumerate(game.edges) if edges]
    places = chance.sample(open_places, chance.randint(0, min(3, len(open_places))))
    return game, [at(game, place) for place in places], with_draws_at(game, places)


@pytest.mark.thorough
@settings(max_examples=120)
@given(seed=st.integers(0, 1 << 30), compiled=st.booleans())
def test_an_engine_scores_as_if_the_past_were_drawn_whatever_its_table_holds(seed, compiled):
    (game, history, same), engine = case(seed), kept(outplay.Engine, compiled)
    engine.solve(game)
    assert fields(engine.solve(game, history=history).score) == fields(minimax(same).score)
    assert engine.analyse(game, history=history) == kept(outplay.Engine, False).analyse(same)
    assert fields(engine.solve(game).score) == fields(minimax(game).score)


@pytest.mark.sampled
@pytest.mark.parametrize("method", ["auto", "alphabeta", "mcts"])
@settings(max_examples=25)
@given(seed=st.integers(0, 1 << 30))
def test_a_player_reports_only_what_holds_with_the_past(method, seed):
    game, history, same = case(seed)
    found = kept(outplay.Player, False, method=method, nodes=3000).choose(game, history=history)
    assert found.score.outcome in (None, minimax(same).score.outcome)
    if method == "auto":
        scores = kept(outplay.Engine, False).analyse(same)
        assert scores[found.move].outcome == minimax(same).score.outcome


def test_a_search_and_best_move_keep_away_from_a_draw():
    game = Checkers.from_fen("B:WK32:BK1,K2,K3")
    engine = outplay.Engine(table_mb=1, compiled=False)
    liked = engine.search(game, depth=2).move
    past = game.after(game.format_move(liked))
    assert engine.search(game, depth=2, history=[past]).move != liked
    assert engine.analyse(game, depth=2, history=[past])[liked].value == 0
    assert (
        game.best_move(history=[game.after(game.format_move(game.best_move()))]) != game.best_move()
    )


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

    game, player = Sliding(), outplay.Player(5, compiled=False)
    history = [at(game, place) for place in (2, *range(10, 30), 4)]
    assert player.choose(game, history=history).score.outcome == "draw"
    monkeypatch.setattr(thinker, "HISTORY_SHARE", 0)
    found = player.choose(game, history=history)
    assert (found.move, found.score.outcome, found.exact) == (2, None, False)
