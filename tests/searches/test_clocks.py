"""A move clock stops neither repetition nor sharing of the table, and changes no answer."""

import functools
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outplay
from outplay.games import Chess
from outplay.naive import minimax
from tests.oracle import CyclicGraph, Graph, fields, random_graph


class Unhooked(Graph):
    """A move to every fourth place resets the clock, which draws the game at `limit`."""

    REPEATS, BEST_RESULT = True, 2

    def __init__(self, *tables, limit=3):
        super().__init__(*tables)
        self.limit, self.clock = limit, 0

    def moves(self):
        return self.edges[self.at] if self.clock < self.limit else []

    def perform(self, move):
        self.at, self.clock = move, self.clock + 1 if move % 4 else 0

    def value(self):
        return [0, 0] if self.edges[self.at] and self.clock >= self.limit else self.values[self.at]


class Clocked(Unhooked):
    def outplay_reset_clocks(self):
        self.clock = 0

    def outplay_plies_to_draw(self):
        return self.limit - self.clock

    def outplay_possible_moves(self):
        return self.edges[self.at]


class Promising(Clocked):
    def outplay_move_promise(self, move):
        return move * 7 % 3 - 1


def case(seed, kind=Clocked):
    luck = random.Random(seed)
    graph = random_graph(CyclicGraph, luck)
    return kind(graph.edges, graph.turns, graph.values, graph.calm, limit=luck.randint(1, 5))


def by_the_rules(game, line=()):
    """The first player's result and its distance. A place that recurs is a draw."""
    if game.at in line:
        return 0, 0
    ends = []
    for move in game.moves():
        child = game.copy()
        child.perform(move)
        ends.append(by_the_rules(child, (*line, game.at)))
    if not ends:
        return game.value()[0], 0
    sign = 1 - 2 * game.turn()
    value, plies = max(ends, key=lambda end: (sign * end[0], -sign * end[0] * end[1]))
    return value, plies + 1


@functools.cache
def kept(kind, **options):
    return kind(table_mb=1, **options)


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.thorough)])
@settings(max_examples=60)
@given(seed=st.integers(0, 1 << 30))
def test_a_solver_is_right_at_every_clock_whatever_its_table_holds(compiled, seed):
    game, engine = case(seed), kept(outplay.Engine, compiled=compiled)
    for clock in random.Random(seed).sample(range(game.limit), game.limit):
        game.clock = clock
        value, plies = by_the_rules(game)
        found = engine.solve(game).score
        assert fields(found) == fields(minimax(game).score)
        assert found.value == value * (1 - 2 * game.turn())
        assert not value or found.plies == plies


@pytest.mark.sampled
@pytest.mark.parametrize("kind", [Clocked, Promising])
@settings(max_examples=30)
@given(seed=st.integers(0, 1 << 30), depth=st.integers(1, 6))
def test_a_search_claims_only_the_ends_that_the_clock_allows(kind, seed, depth):
    game = case(seed, kind)
    engine = kept(outplay.Engine, compiled=False)
    player = kept(outplay.Player, compiled=False, method="alphabeta", nodes=400)
    for clock in range(game.limit):
        game.clock = clock
        found, expected = engine.search(game, depth=depth).score, minimax(game, depth).score
        if {found.outcome, expected.outcome} & {"win", "loss"}:
            assert fields(found) == fields(expected)
        assert player.choose(game).score.outcome in (None, minimax(game).score.outcome)


def ring(kind, limit=50):
    """Places 1 and 2 lead to each other for ever, and 1 also to a loss."""
    values = [[0, 0], [5, -5], [5, -5], [-1, 1]]
    game = kind([[1], [2, 3], [1], []], [1, 0, 1, 1], values, [True] * 4, limit=limit)
    game.at = 1
    return game


def test_a_position_repeats_though_its_clock_has_run_on():
    engine = outplay.Engine(table_mb=1, compiled=False)
    assert engine.search(ring(Unhooked), depth=4).score.value == 5
    assert engine.search(ring(Clocked), depth=4).score.value == 0
    earlier = ring(Clocked)
    earlier.at, earlier.clock = 2, 7
    assert engine.search(ring(Clocked), depth=1, history=[earlier]).score.value == 5
    assert engine.search(ring(Clocked), depth=1, history=[earlier] * 2).score.value == 0


def test_a_tablebase_ignores_the_clock():
    assert len(outplay.tabulate(ring(Clocked))) == 3
    assert len(outplay.tabulate(ring(Unhooked))) > 50


def test_a_tablebase_gives_no_score_that_the_clock_could_overturn():
    values = [[0, 0]] * 3 + [[1, -1]]
    for limit in 2, 9:
        game = Clocked([[1], [2], [3], []], [0, 1, 0, 1], values, [True] * 4, limit=limit)
        table = outplay.tabulate(game)
        if by_the_rules(game)[0]:
            assert str(table.score(game)) == "win in 3" and limit == 9
        else:
            with pytest.raises(LookupError, match="clock"):
                table.score(game)


def test_a_tablebases_win_is_no_win_if_a_larger_loss_would_outlast_the_clock():
    """At place 1, the second player loses by 1 at once, or by 2 after a long way round."""
    edges = [[1], [2, 3], [], [5], [], [6], [7], []]
    values = [[0, 0], [0, 0], [1, -1], *[[0, 0]] * 4, [2, -2]]
    game = Clocked(edges, [0] + [1] * 7, values, [True] * 8, limit=4)
    assert by_the_rules(game)[0] == 0
    for start in game, game.after("1"):
        engine = outplay.Engine(table_mb=1, compiled=False, book=outplay.tabulate(start))
        assert engine.solve(game).score.outcome == "draw"


def test_a_tablebase_bounds_the_lines_that_are_too_slow_for_the_clock():
    for seed in range(150):
        game = case(seed)
        if game.moves():
            found = outplay.Engine(table_mb=1, book=outplay.tabulate(game)).solve(game)
            assert fields(found.score) == fields(outplay.Engine(table_mb=1).solve(game).score)


@pytest.mark.thorough
def test_a_mate_that_just_beats_the_clock_is_found_at_once():
    board = "8/8/8/3k4/8/8/8/R3K3 w - -"
    engine = outplay.Engine(book=outplay.tabulate(Chess.from_fen(board)))
    assert str(engine.solve(Chess.from_fen(f"{board} 72 70"), nodes=1000).score) == "win in 27"


def test_a_match_ends_at_the_third_occurrence():
    def onward(game):
        return game.moves()[0]

    standings = outplay.match(ring(Clocked), [onward, onward], games=2, opening=0)
    assert [len(game.moves) for game in standings.games] == [4, 4]


def faulty(**members):
    return ring(type("Faulty", (Clocked,), members), limit=2)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"REPEATS": False}, "of no use unless REPEATS"),
        ({"outplay_reset_clocks": None}, "of no use without outplay_reset_clocks"),
        ({"outplay_plies_to_draw": lambda self: 9}, r"plies_to_draw\(\) is not yet 0"),
        ({"outplay_plies_to_draw": lambda self: 4 - 2 * self.clock}, "gives 4, but only 2 after"),
        ({"outplay_possible_moves": lambda self: [3]}, r"possible_moves\(\) gives \[3\]"),
        ({"value": lambda self: [1, -1]}, "must end the game in a draw"),
        ({"value": lambda self: [self.clock, -self.clock]}, "may not read a clock"),
        ({"outplay_move_promise": lambda self, move: None}, "must give numbers"),
        ({"outplay_move_promis": lambda self, move: 0}, "spell it so"),
    ],
)
def test_check_names_a_hook_that_is_wrong(members, message):
    with pytest.raises(outplay.GameError, match=message):
        outplay.check(faulty(**members))


def test_check_accepts_clocks_that_are_right():
    assert outplay.check(ring(Promising, limit=2)) is None
