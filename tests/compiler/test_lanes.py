"""Children that are made in lanes are those that would be made one at a time."""

import random

import pytest

import outplay
from outplay.compiler import catalog
from outplay.engine.state import state_of
from outplay.games import MNK, ConnectFour, Othello
from outplay.naive import minimax
from outplay.searches.simd import NUMBERS
from tests.oracle import assert_agrees, fields, random_position

SOURCE = """
import outplay

SMALL, LARGE = {small}, {large}

class Tangle(outplay.Game):
    QUICKEST_WIN = {quickest}

    def __init__(self):
        self.a, self.b, self.piles = {a}, {b}, [1, 2, 3]
        self.left, self.player = 6, 0

    def turn(self):
        return self.player

    def moves(self):
        if self.left > 3 or (self.left and ({0}) % 11):
            yield from range(2 + (self.b & 7))

    def perform(self, move):
        if {1}:
            self.a = ({2}) & (1 << 64) - 1
            if {3}:
                self.piles[move % 3] = ({4}) & 255
        elif {5}:
            self.b = (({6}) & 1023) - 512
        self.a ^= 1 << move
        self.player ^= ({7}) % 5 > 0
        self.left -= 1

    def value(self):
        lead = ((self.a >> 9) + self.a % 64 + self.b + self.piles[0]) % 9 - 4
        return lead, -lead

    def move_priority(self, move):
        if {8}:
            return {9}
        return ({10}) & 0xFFFF

    def score_bounds(self):
        if not self.left:
            return (self.value()[self.player],) * 2
        return -4 - ({11}) % 3, 4 + ({12}) % 2
"""
FORMS = [
    *(f"({{}} {op} {{}})" for op in "+ - & | ^ < <= == !=".split()),
    *("({} * 3)", "({} // 7)", "({} // 8)", "({} % 5)", "({} >> 3)", "(({} & 255) << ({} & 7))"),
    *("({} >> ({} & 127))", "min({}, {})", "max({}, {})", "abs({})", "(~{})", "({} or {})"),
    *("({} and {})", "({} if {} else {})", "({}).bit_count()", "({}).bit_length()"),
    *("SMALL[{} % 6]", "self.piles[{} % 3]", "self.piles[-({} & 1)]"),
]
LEAVES = ["self.b", "self.left", "(self.a >> 40)", "(self.a & 0xFFF)", "3", "LARGE[self.a % 32]"]


def expression(chance, depth, leaves):
    if not depth:
        return chance.choice(leaves)
    parts = (expression(chance, chance.randrange(depth), leaves) for _ in range(3))
    return chance.choice(FORMS).format(*parts)


def tangle(seed):
    chance, space = random.Random(seed), {}
    leaves = [*LEAVES[:-1] * 5, LEAVES[-1]]
    parts = [expression(chance, 4, leaves + ["move"] * 9 * (0 < n < 11)) for n in range(13)]
    small, large = ([chance.randint(-3, most) for _ in range(n)] for n, most in [(6, 9), (32, 999)])
    start = {"a": chance.getrandbits(64), "b": chance.randrange(-99, 99)}
    exec(SOURCE.format(*parts, small=small, large=large, quickest=seed % 2, **start), space)
    return space["Tangle"]()


def has_lanes(game, question):
    return bool(catalog.find(game)[0].program.lanes >> NUMBERS[question] & 1)


def without_vectors():
    engine = outplay.Engine(compiled=True)
    state = state_of(engine)
    state.settings = state.settings._replace(off=frozenset(["vectors"]))
    return engine


def told(result):
    return result.move, fields(result.score), result.nodes


def hold(seed):
    """Returns whether the game was searched in lanes."""
    game = tangle(seed)
    found = outplay.Engine(compiled=True).solve(game)
    assert fields(found.score) == fields(minimax(game).score)
    assert told(found) == told(without_vectors().solve(game))
    return has_lanes(game, "bounds") and has_lanes(game, "priority")


@pytest.mark.thorough
@pytest.mark.parametrize("first", [0, 4])
def test_random_rules_give_minimax_and_the_same_nodes_in_lanes(first):
    assert sum(map(hold, range(first, first + 4))) >= 3


@pytest.mark.parametrize(
    ("start", "plies"), [(ConnectFour(), 14), (Othello(), 48), (MNK(4, 4, 3), 1)]
)
def test_built_in_games_search_the_same_nodes_in_lanes(start, plies):
    game = random_position(start, plies, random.Random(2))
    assert has_lanes(game, "bounds")
    assert told(outplay.Engine().solve(game)) == told(without_vectors().solve(game))


class Sticks(outplay.Game):
    def __init__(self):
        self.left, self.player = 11, 0

    def turn(self):
        return self.player

    def moves(self):
        return range(1, min(self.left, 3) + 1)

    def perform(self, move):
        self.left -= move
        self.player ^= 1

    def value(self):
        return (1, -1) if self.player else (-1, 1)

    def score_bounds(self):
        return -3, 3


class Faulty(Sticks):
    score_bounds = Sticks.score_bounds

    def perform(self, move):
        if self.left == 7 and move == 3:
            raise KeyError("seven")
        super().perform(move)


def test_an_exception_in_one_lane_is_the_games_own():
    assert has_lanes(Faulty(), "bounds")
    with pytest.raises(KeyError, match="seven"):
        outplay.Engine(compiled=True).solve(Faulty())


class Growing(Sticks):
    score_bounds = Sticks.score_bounds

    def __init__(self):
        super().__init__()
        self.product = 1

    def perform(self, move):
        super().perform(move)
        self.product *= 999 + move

    def value(self):
        lead = self.product % 7 - 3
        return lead, -lead


def test_an_integer_that_outgrows_its_lane_is_widened(fresh_cache):
    """The usual cache may hold a program that is widened already."""
    assert has_lanes(Growing(), "bounds")
    assert_agrees(outplay.Engine(compiled=True), Growing())


def test_a_lane_without_a_move_cannot_fault():
    class Strict(Sticks):
        score_bounds = Sticks.score_bounds

        def perform(self, move):
            assert 0 < move <= self.left
            super().perform(move)

    assert_agrees(outplay.Engine(compiled=True), Strict())
    assert has_lanes(Strict(), "bounds")


class Refilled(Sticks):
    score_bounds = Sticks.score_bounds

    def __init__(self):
        super().__init__()
        self.board = self.carry = 0

    def perform(self, move):
        super().perform(move)
        self.board = (1 << 64) - 1
        self.carry = (self.board + 1) >> 63

    def value(self):
        lead = (1 + self.carry) * (1 if self.player else -1)
        return lead, -lead


def test_a_constant_that_fills_a_word_stays_positive_when_it_is_widened():
    assert has_lanes(Refilled(), "bounds")
    assert outplay.Engine(compiled=True).solve(Refilled()).score.value == 3
