"""What a solve learns for itself: goal patterns and the critic. They save nodes, and no more."""

import itertools
import random

import pytest

import outplay
from docs.examples import plain_games, to_solve
from docs.examples.positions import random_line
from outplay.engine.state import state_of
from outplay.game import contract
from outplay.games import ConnectFour
from outplay.searches.solver import SOLVER
from outplay.searches.solver.goals import ADVANCES, CELLS, FIELDS
from tests.oracle import fields
from tests.searches.test_solver import without

LEARNT = "use_goals", "use_critic", "use_mate_killer"


def solver_after(game, nodes):
    (engine := outplay.Engine(compiled=True)).solve(game, nodes=nodes)
    return next(one for one in state_of(engine).runners.values() if one.search is SOLVER)


class Noughts(plain_games.InARow):
    """Four in a row on 4x5, which has 17 lines."""

    def __init__(self):
        super().__init__(4, 5)

    def moves(self):
        free = [(r, c) for r in range(4) for c in range(5) if not self.board[r][c]]
        return free if self.winner < 0 else []

    def perform(self, move):
        self.place(*move)


@pytest.mark.parametrize("player", [0, 1])
def test_every_line_of_the_board_is_found_as_a_goal(player):
    arrays, squares = solver_after(game := Noughts(), 150_000).arrays, game.moves()
    by_code = {contract.move_code(game, square): square for square in squares}
    goals = {
        frozenset(
            by_code[arrays["codes"].words[cell]]
            for cell in range(CELLS * player, CELLS * player + len(squares))
            if arrays["cells"].words[FIELDS * (1 + cell) + ADVANCES] >> bit & 1
        )
        for bit in range(64)
    }
    rays = itertools.product(squares, plain_games.LINES)
    lines = {
        frozenset((r + n * down, c + n * right) for n in range(4)) for (r, c), (down, right) in rays
    }
    lines = {line for line in lines if line <= {*squares}}
    assert len(lines) == 17 and lines <= goals and len(goals) < 2 * 17


@pytest.mark.parametrize("kind", [plain_games.Breakthrough, plain_games.Reversi])
def test_a_game_whose_pieces_move_or_turn_has_no_goals(kind):
    assert not solver_after(kind(), 20_000).s.has_goals


class Misere(Noughts):
    def value(self):
        return [-value for value in super().value()]


class Greedy(plain_games.BitFour):
    """A stone at the top of a column gives another turn, which goals know nothing of."""

    def perform(self, column):
        super().perform(column)
        if self.other >> 7 * column + 5 & 1 and self.winner < 0:
            self.own, self.other, self.player = self.other, self.own, 1 - self.player


@pytest.mark.sampled
@pytest.mark.parametrize(
    ("make", "plies"),
    [
        (plain_games.ListFour, 17),
        (Misere, 7),
        (Greedy, 14),
        (lambda: to_solve.Hex(5), 9),
        (lambda: to_solve.Breakthrough(5, 4), 5),
        (plain_games.Domineering, 2),
        (plain_games.Reversi, 17),
    ],
)
def test_no_score_changes(make, plies):
    chance = random.Random(plies)
    games = [random_line(make(), plies, chance)[0] for _ in range(6)]
    expected = [fields(found.score) for found in without(*LEARNT).solve_many(games)]
    found = outplay.Engine(compiled=True).solve_many(games)
    assert [fields(one.score) for one in found] == expected
    assert max(one.nodes for one in found) > 20_000
    assert [fields(outplay.Engine(threads=2).solve(game).score) for game in games] == expected


def test_connect_four_scores_as_with_its_hooks():
    for seed in range(4):
        (plain, _), (hooked, _) = (
            random_line(kind(), 14, random.Random(seed))
            for kind in (plain_games.BitFour, ConnectFour)
        )
        assert outplay.analyse(plain) == outplay.analyse(hooked)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("technique", "make", "plies", "count"),
    [("use_goals", plain_games.BitFour, 14, 16), ("use_critic", to_solve.Breakthrough, 4, 6)],
)
def test_each_saves_nodes(technique, make, plies, count):
    """The critic starts only in a solve of some hundred thousand nodes."""
    chance = random.Random(1)
    games = [random_line(make(), plies, chance)[0] for _ in range(count)]
    ours, others = (
        sum(found.nodes for found in engine.solve_many(games, weak=True))
        for engine in (without(), without(technique))
    )
    assert ours < 0.8 * others
