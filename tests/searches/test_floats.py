"""Whole numbers are exact beside floats, and other floats keep twelve digits."""

import functools
import math
import random
import sys

import pytest

import outplay
from outplay.game.scores import MAX_WHOLE, bits_of, code_of, float_of_code
from outplay.naive import minimax
from tests.oracle import Graph, by_threefold, fields, random_graph

# The sizes in each family are as close as may be told apart.
FAMILIES = [
    [10**8 + n for n in range(8)] + [math.inf],
    [2**40 - 4 + n for n in range(8)] + [0.5],
    [10**15 - n for n in range(8)] + [math.inf],
    *([float(f"9.9999999999{n}e{power}") for n in range(9)] for power in (-20, -3, 0, 5, 11, 14)),
    *([float(f"1.0000000000{n}e{power}") for n in range(9)] for power in (-300, -70, 20, 308)),
    [5e-324, 1e-323, 1e-200, 1, 1e200, sys.float_info.max, math.inf, 10**15, 2.5],
]


class Sized(Graph):
    """Each of the graph's values stands for a size. A float, so that one program serves all."""

    def __init__(self, *tables):
        super().__init__(*tables)
        self.values = [[float(value) for value in row] for row in self.values]


def variant(name, **settings):
    return type(name, (Sized,), settings)


MARGIN, CYCLIC = variant("Margin", QUICKEST_WIN=False), variant("Cyclic", REPEATS=True)
THREE_WAY = variant("ThreeWay", PLAYERS=3)


def case(kind, seed):
    luck = random.Random(seed)
    game, sizes = random_graph(kind, luck), [0, *FAMILIES[seed % len(FAMILIES)]]
    game.values = [[math.copysign(sizes[int(abs(v))], v) for v in row] for row in game.values]
    return game


@functools.cache
def engine_for(compiled):
    return outplay.Engine(table_mb=0.01, compiled=compiled)


def test_codes_keep_the_order_and_twelve_digits():
    luck = random.Random(0)
    sizes = [luck.uniform(1, 10) * 10.0 ** luck.randint(-307, 307) for _ in range(3000)]
    wholes = [luck.randrange(2, min(2**bits, MAX_WHOLE)) for bits in range(2, 51) for _ in range(9)]
    joints = [2.0**-80, 2.0**40, float(MAX_WHOLE), *(2.0**bits for bits in range(41, 50))]
    joints += [math.nextafter(joint, side) for joint in joints for side in (0, math.inf)]
    codes = [code_of(bits_of(size)) for size in sorted([*sizes, *wholes, *joints])]
    assert codes == sorted(codes)
    for size in [*sizes, *joints]:
        found = float_of_code(code_of(bits_of(-size)))
        assert found == pytest.approx(-size, rel=2e-12, abs=0)
        assert code_of(bits_of(found)) == -code_of(bits_of(size))
    assert [float_of_code(code_of(bits_of(whole))) for whole in wholes] == wholes


@pytest.mark.parametrize(
    ("kind", "compiled"),
    [
        pytest.param(
            kind, compiled, marks=[pytest.mark.thorough] * (compiled and kind is not Sized)
        )
        for kind in (Sized, MARGIN, THREE_WAY)
        for compiled in (False, True)
    ],
)
def test_every_search_gives_the_values_of_minimax(kind, compiled):
    engine = engine_for(compiled)
    for seed in range(60):
        game, depth = case(kind, seed), 1 + seed % 5
        for found, true in (
            (engine.solve(game), minimax(game)),
            (engine.search(game, depth=depth), minimax(game, depth)),
        ):
            assert (fields(found.score), found.values) == (fields(true.score), true.values)
        assert max(engine.analyse(game, depth=depth).values()) == true.score
        assert engine.best_lines(game, 1, depth)[0].score == true.score
        assert max(engine.analyse_many([game], depth)[0].values()) == true.score


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.thorough)])
def test_a_game_that_repeats_is_solved_exactly(compiled):
    for seed in range(60):
        game = case(CYCLIC, seed)
        assert engine_for(compiled).analyse(game) == by_threefold(game)


@pytest.mark.thorough
def test_a_tablebase_keeps_them_and_a_solve_reads_them_from_it():
    for seed in range(len(FAMILIES)):
        game = case(Sized, seed)
        assert fields(outplay.tabulate(game).score(game)) == fields(minimax(game).score)
        book = outplay.tabulate(game.after(str(game.moves()[0])))
        assert outplay.Engine(table_mb=1, book=book).solve(game).score == minimax(game).score


class Choice(outplay.Game):
    """A move picks a size, which is the result or an estimate. The game may go on to infinity."""

    def __init__(self, sizes, ends):
        self.sizes, self.ends, self.picked, self.ply = sizes, ends, 0, 0

    def turn(self):
        return self.ply % 2

    def moves(self):
        return [] if self.ply == (1 if self.ends else 200) else [0, 1, 2]

    def perform(self, move):
        self.picked, self.ply = self.picked if self.ply else move, self.ply + 1

    def value(self):
        lead = math.inf if self.ply == 200 else self.sizes[self.picked]
        return lead, -lead


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("ends", [False, True])
def test_ints_are_exact_beside_a_float_that_is_never_met(compiled, ends):
    engine = engine_for(compiled)
    player = outplay.Player(method="alphabeta", depth=2, table_mb=1, compiled=compiled)
    for size in 10**15, 10**12, 10**8:
        game = Choice([size - 1, size, size - 2], ends)
        assert [score.value for score in engine.analyse(game, depth=1).values()] == game.sizes
        assert player.choose(game).move == 1
    assert str(outplay.Score(None, 1e15 - 1)) == "+999999999999999.0"


@pytest.mark.parametrize("compiled", [False, True])
def test_larger_ints_are_told_apart_or_refused(compiled):
    engine = engine_for(compiled)
    for sizes in [10**18 - 1, 10**18, 10**17], [2**62, sys.maxsize, -sys.maxsize]:
        found = engine.search(Choice(sizes, True), depth=1)
        assert (found.move, found.score.value) == (1, pytest.approx(sizes[1], rel=3e-12))
    for size in 10**18 + 1, 2**53 - 2:
        with pytest.raises(outplay.GameError, match=r"exact only within ±10\*\*15"):
            engine.search(Choice([size - 1, size, 0], True), depth=1)


class Die(outplay.Game):
    """One move, and then a roll that changes nothing."""

    def __init__(self, size):
        self.size, self.ply = size, 0

    def turn(self):
        return outplay.CHANCE if self.ply == 1 else 0

    def moves(self):
        return [[0], [1, 2, 3, 4, 5, 6], []][self.ply]

    def perform(self, move):
        self.ply += 1

    def value(self):
        return self.size, -self.size


@pytest.mark.parametrize("is_opposed", [True, False])
@pytest.mark.parametrize("size", [1e308, -sys.float_info.max, math.inf])
def test_a_mean_of_finite_values_is_finite(size, is_opposed):
    game = type("Die", (Die,), {"ZERO_SUM": is_opposed})(size)
    assert engine_for(False).solve(game).score.value == minimax(game).score.value
    assert minimax(game).score.value == pytest.approx(size, rel=1e-15)
