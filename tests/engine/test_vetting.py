"""Shared state, and an end that the search would not see, are refused and not answered wrongly."""

import numpy
import pytest

import outplay
from docs.examples.newcomer_games import Nim
from outplay.naive import minimax

pytestmark = pytest.mark.filterwarnings("ignore::outplay.SlowGameWarning")

TAKEN = []


class Marks(outplay.Game):
    board = [0, 0, 0]

    def turn(self):
        return int(sum(self.board)) % 2

    def moves(self):
        return [cell for cell in range(3) if not self.board[cell]]

    def perform(self, cell):
        self.board[cell] = 1

    def value(self):
        return (0, 0) if self.moves() else (1, -1)


class MarksWithAnEnd(Marks):
    def is_over(self):
        return all(self.board)


class ArrayMarks(Marks):
    board = numpy.zeros(3, int)


class GlobalNim(Nim):
    def moves(self):
        return [take for take in (1, 2) if sum(TAKEN) + take <= 5]

    def perform(self, take):
        TAKEN.append(take)
        self.player ^= 1


class LoggedNim(Nim):
    log = []

    def perform(self, take):
        self.log.append(take)
        super().perform(take)


@pytest.mark.parametrize("call", [outplay.solve, outplay.analyse, outplay.check, minimax])
@pytest.mark.parametrize(
    ("kind", "name"),
    [
        (Marks, "Marks.board"),
        (MarksWithAnEnd, "Marks.board"),
        (ArrayMarks, "ArrayMarks.board"),
        (GlobalNim, "TAKEN"),
    ],
)
def test_shared_state_is_named_and_left_as_it_was(call, kind, name):
    with pytest.raises(outplay.GameError, match=f"changes {name}, which every copy"):
        call(kind())
    assert Marks.board == list(ArrayMarks.board) == [0, 0, 0]
    assert TAKEN == []


def test_a_shared_list_that_the_rules_never_read_is_allowed():
    assert outplay.solve(LoggedNim()).score == minimax(Nim()).score


class EndsByItself(Nim):
    def is_over(self):
        return self.stones < 4


class AgreesWithItsMoves(Nim):
    def is_over(self):
        return self.stones == 0


@pytest.mark.parametrize("call", [outplay.solve, outplay.search, outplay.check])
def test_an_is_over_that_disagrees_with_the_moves_is_refused(call):
    with pytest.raises(outplay.GameError, match=r"is_over\(\) returns True, but moves\(\) gives"):
        call(EndsByItself())
    call(AgreesWithItsMoves())
