"""Games as people write them: objects, containers that grow, floats, weights and shuffles."""

import copy
import dataclasses
import enum
import math
import random
from collections import deque

import numpy as np
import pytest

import outplay
from docs.examples.newcomer_games import Nim, WordGame
from outplay.compiler import catalog
from outplay.compiler.front import facts
from outplay.naive import minimax
from tests.oracle import assert_agrees, random_position


class Colour(enum.Enum):
    RED, BLUE = "red", "blue"


class Pawn:
    def __init__(self, colour, at):
        self.colour, self.at = colour, at


class Track:
    """Somebody else's class: pawns race along a track, and capture by landing on each other."""

    def __init__(self):
        self.pawns = [Pawn(Colour.RED, 0), Pawn(Colour.RED, 1), Pawn(Colour.BLUE, 2)]
        self.order, self.taken = deque(Colour), {}

    def advance(self, place, steps):
        pawn = self.pawns[place]
        pawn.at += steps
        for other in [p for p in self.pawns if p.at == pawn.at and p is not pawn]:
            self.pawns.remove(other)
            self.taken[other.colour] = self.taken.get(other.colour, 0) + 1
        self.order.rotate()


class Wrapped(outplay.Game):
    def __init__(self):
        self.game = Track()

    def turn(self):
        return int(self.game.order[0] is Colour.BLUE)

    def moves(self):
        own = [n for n, pawn in enumerate(self.game.pawns) if pawn.colour is self.game.order[0]]
        return [f"{n}+{s}" for n in own for s in (1, 2) if self.game.pawns[n].at + s <= 5]

    def perform(self, move):
        self.game.advance(*map(int, move.split("+")))

    def value(self):
        lead = self.game.taken.get(Colour.BLUE, 0) - self.game.taken.get(Colour.RED, 0)
        return lead, -lead


@dataclasses.dataclass(frozen=True)
class Heaps:
    sizes: tuple
    mover: str = "first"

    def split(self, place, part):
        rest = self.sizes[:place] + self.sizes[place + 1 :]
        sizes = tuple(sorted((*rest, part, self.sizes[place] - part)))
        return Heaps(sizes, "second" if self.mover == "first" else "first")


class Grundy(outplay.Game):
    def __init__(self):
        self.state = Heaps((9,))

    def turn(self):
        return ["first", "second"].index(self.state.mover)

    def moves(self):
        return [(n, p) for n, size in enumerate(self.state.sizes) for p in range(1, -(-size // 2))]

    def perform(self, move):
        self.state = self.state.split(*move)

    def value(self):
        return (0, 0) if self.moves() else (1, -1) if self.turn() else (-1, 1)


class Cautious(Wrapped):
    """A move is tried on a copy first."""

    def moves(self):
        def is_harmless(move):
            trial = copy.deepcopy(self)
            trial.perform(move)
            return trial.game.order[1] not in trial.game.taken

        return [*filter(is_harmless, super().moves())]


class Pancakes(outplay.Game):
    """Positions recur, with a state that changes in length."""

    REPEATS = True

    def __init__(self):
        self.stack, self.player = [2, 1, 3], 0

    def turn(self):
        return self.player

    def moves(self):
        return ["roll", "eat"][: 1 + (self.stack[-1] == min(self.stack))] if self.stack else []

    def perform(self, move):
        top = self.stack.pop()
        if move == "roll":
            self.stack.insert(0, top)
        self.player ^= 1

    def value(self):
        return (0, 0) if self.stack else (1, -1) if self.player else (-1, 1)


class Shuffled(Nim):
    def moves(self):
        moves = list(super().moves())
        random.shuffle(moves)
        return moves


@pytest.mark.parametrize("kind", [Wrapped, Grundy, Cautious, WordGame, Shuffled])
def test_a_game_compiles_and_agrees_with_minimax(kind):
    engine, chance = outplay.Engine(table_mb=1, compiled=True), random.Random(1)
    for plies in (0, 1, 2):
        game = random_position(kind(), plies, chance)
        for depth in (None, 2):
            assert engine.search(game, depth=depth).score == minimax(game, depth).score


def test_positions_that_recur_are_known_again_on_the_heap():
    found, plain = (outplay.Engine(compiled=c).analyse(Pancakes()) for c in (True, False))
    assert found == plain
    assert outplay.Engine(compiled=True).solve(Pancakes()).exact


class Network(outplay.Game):
    """Noughts and crosses on five cells, valued by a small network."""

    def __init__(self, seed=0):
        chance = np.random.default_rng(seed)
        self.hidden, self.out = chance.normal(size=(5, 3)), chance.normal(size=3)
        self.board, self.player = np.zeros(5), 0

    def turn(self):
        return self.player

    def moves(self):
        return [int(cell) for cell in np.where(self.board == 0)[0]]

    def perform(self, cell):
        self.board[cell] = 1 - 2 * self.player
        self.player ^= 1

    def value(self):
        lead = float(np.tanh(self.board @ self.hidden) @ self.out)
        return lead, -lead


def negamax(game, depth):
    """With Python's own floats, and none of the library's scores."""
    if not depth:
        return game.value()[game.turn()]
    children = [copy.deepcopy(game) for _ in game.moves()]
    for child, move in zip(children, game.moves(), strict=True):
        child.perform(move)
    return max(-negamax(child, depth - 1) for child in children)


@pytest.mark.thorough
def test_new_weights_are_not_compiled_again_and_again(translations):
    engine, game = outplay.Engine(compiled=True), Network()
    for seed in range(12):
        if seed % 2:
            game.out[seed % 3] += 0.25
        else:
            game = Network(seed)
        found = engine.search(game, depth=3).score.value
        assert found == pytest.approx(negamax(game, 3), rel=2e-6)
    assert len(translations) <= 3


class Infinite(Nim):
    def value(self):
        lead = self.stones / 7 if self.stones else math.inf
        return (lead, -lead) if self.player else (-lead, lead)


@pytest.mark.parametrize("compiled", [True, False])
def test_a_value_may_be_a_float_or_infinite(compiled):
    engine = outplay.Engine(compiled=compiled)
    assert_agrees(engine, Infinite(6))
    assert engine.solve(Infinite(6)).score.value == math.inf
    assert engine.search(Infinite(9), depth=1).score.value == pytest.approx(8 / 7, rel=2e-6)


class Wide(outplay.Game):
    PLAYERS = 1

    def __init__(self):
        self.chosen = None

    def moves(self):
        return [] if self.chosen else [(a, b) for a in range(128) for b in range(128)]

    def perform(self, move):
        self.chosen = move

    def value(self):
        return [-abs(self.chosen[0] - 127) - abs(self.chosen[1] - 99) if self.chosen else 0]


def test_a_position_may_have_16384_moves():
    assert outplay.Engine(compiled=True).solve(Wide()).move == (127, 99)


class Labyrinth(outplay.Game):
    REPEATS = True

    def __init__(self, seed):
        chance = random.Random(seed)
        self.doors = [[chance.randrange(60) for _ in range(3 * (n % 5 < 4))] for n in range(60)]
        self.prizes = [chance.randint(-seed - 1, seed + 1) for _ in range(60)]
        self.at = self.player = 0

    def turn(self):
        return self.player

    def moves(self):
        return range(len(self.doors[self.at]))

    def perform(self, door):
        self.at, self.player = self.doors[self.at][door], 1 - self.player

    def value(self):
        return self.prizes[self.at], -self.prizes[self.at]


def test_a_table_of_results_that_is_passed_as_data_still_bounds_them():
    for seed in range(5):
        game = Labyrinth(seed)
        found = outplay.Engine(compiled=True).search(game, depth=4).score
        assert found == minimax(game, 4).score
        entry, packed = catalog.find(game)
        assert entry.program.best_result(packed.parameters) == max(map(abs, game.prizes))
    assert packed.parameters


def test_past_its_budget_the_compiler_names_a_line(monkeypatch, fresh_cache):
    class Slow(Nim):
        def perform(self, take):
            super().perform(take + 0)

    monkeypatch.setattr(facts, "BUDGET_SECONDS", -1)
    with pytest.warns(outplay.SlowGameWarning, match=r"line \d+: the rules take over"):
        assert_agrees(outplay.Engine(), Slow(7))


def test_state_that_cannot_be_copied_is_named():
    game = Nim(7)
    game.guard = (n for n in range(3))
    with pytest.raises(outplay.GameError, match=r"self\.guard"):
        outplay.Engine(compiled=False).solve(game)
