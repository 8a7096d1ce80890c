"""Each guess is checked, and a wrong one costs only a compile."""

import math

import pytest

import outplay
from outplay.naive import minimax
from tests.oracle import assert_agrees


class Rare(outplay.Game):
    """One line of play in 4,096 takes a tuple to a line that all others reach with an int."""

    PLAYERS = 1

    def __init__(self):
        self.ply = self.path = self.total = 0

    def moves(self):
        return [0, 1, 2, (3, 1)] if self.ply < 7 else []

    def perform(self, move):
        if self.path == 2914 or move != (3, 1):
            self.total += len(str(move)) ** 2
        self.path = self.path * 4 + (3 if isinstance(move, tuple) else move)
        self.ply += 1

    def value(self):
        return [self.total]


def test_a_move_of_a_kind_that_no_trial_took_to_a_line(fresh_cache, translations):
    assert outplay.Engine(compiled=True).solve(Rare()).score.value == 5 + 36
    assert len(translations) == 2


class Ledger(outplay.Game):
    PLAYERS = 1

    def __init__(self):
        self.ply, self.entry = 0, {"name": "a", "count": 1}

    def moves(self):
        return range(2 * (self.ply < 4))

    def perform(self, move):
        self.ply += 1
        self.entry[("name", "count")[move]] = "abc" if self.ply == 4 else self.entry["count"]

    def value(self):
        return [len(str(self.entry["count"] * 2))]


def test_an_entry_of_a_kind_that_its_name_did_not_have():
    assert_agrees(outplay.Engine(compiled=True), Ledger())


class Deep(outplay.Game):
    """All its lines are worth 1, but for the one that a subclass treats otherwise."""

    PLAYERS = 1

    def __init__(self):
        self.ply, self.path, self.prize = 0, 0, 1

    def moves(self):
        return range(2 * (self.ply < 4))

    def perform(self, move):
        self.ply, self.path = self.ply + 1, self.path * 2 + move
        if (self.ply, self.path) == (4, 5):
            self.rarely()

    def rarely(self):
        pass

    def value(self):
        return [self.prize]


class RefusedValue(Deep):
    def value(self):
        return [int(math.gamma(self.path)) if self.path == 5 else 1]


class RefusedMove(Deep):
    def rarely(self):
        self.prize = int(math.gamma(self.path))


class RefusedAfterChance(RefusedMove):
    PLAYERS = 2

    def turn(self):
        return outplay.CHANCE if self.ply == 1 else 0

    def value(self):
        return self.prize, -self.prize


class Overflowing(Deep):
    def rarely(self):
        for _ in range(self.path * 7):
            self.prize += self.prize

    def value(self):
        return [1 + (self.prize >> 33)]


class Outgrowing(Deep):
    def __init__(self):
        super().__init__()
        self.marks = {0}

    def rarely(self):
        self.marks.update(range(self.prize, self.prize + 70 * self.path))
        self.prize += 1

    def value(self):
        return [1 + len(self.marks) // 300]


@pytest.mark.filterwarnings("ignore::outplay.SlowGameWarning")
@pytest.mark.parametrize(
    "kind", [RefusedValue, RefusedMove, RefusedAfterChance, Overflowing, Outgrowing]
)
def test_no_bound_on_results_rests_on_a_check_that_has_not_run(kind):
    expected = minimax(kind()).score.value
    assert outplay.Engine().solve(kind()).score.value == expected > 1
