"""A move that is one of the state's own containers is played on that very one."""

import re

import pytest

import outplay
from outplay.naive import minimax

pytestmark = pytest.mark.filterwarnings("ignore::outplay.SlowGameWarning")


class Piles(outplay.Game):
    """Five coins, taken one at a time, so the first player takes the last."""

    def __init__(self):
        self.piles, self.plies = [["a", "a"], ["b", "b", "b"]], 0

    def turn(self):
        return self.plies % 2

    def moves(self):
        return [pile for pile in self.piles if pile] if self.plies < 8 else []

    def perform(self, pile):
        self.take(pile)
        self.plies += 1

    def take(self, pile):
        pile.pop()

    def is_empty(self):
        return not any(self.piles)

    def value(self):
        return (0, 0) if not self.is_empty() else (1, -1) if self.turn() else (-1, 1)


class Sets(Piles):
    def __init__(self):
        self.piles, self.plies = [{1, 2}, {3, 4, 5}], 0

    def take(self, pile):
        pile.remove(min(pile))


class Dicts(Piles):
    def __init__(self):
        self.piles, self.plies = [{1: 0, 2: 0}, {3: 0, 4: 0, 5: 0}], 0

    def take(self, pile):
        del pile[min(pile)]


class InATuple(Piles):
    def moves(self):
        return [(pile, 1) for pile in super().moves()]

    def take(self, move):
        del move[0][-move[1] :]


class Known(Piles):
    """It changes the pile by another way, having found it by its identity."""

    def take(self, pile):
        self.piles[0 if pile is self.piles[0] else 1].pop()


class Counters(Piles):
    def __init__(self):
        self.piles, self.plies = [[2], [3]], 0

    def moves(self):
        return [pile for pile in self.piles if pile[0]] if self.plies < 8 else []

    def take(self, pile):
        pile[0] -= 1

    def is_empty(self):
        return not any(count for (count,) in self.piles)


@pytest.mark.parametrize("kind", [Piles, Sets, Dicts, InATuple, Known, Counters])
def test_every_way_of_playing_it_takes_from_the_pile(kind):
    game = kind()
    results = minimax(game), outplay.solve(game), outplay.Engine(compiled=False).solve(game)
    assert [str(result.score) for result in results] == ["win in 5"] * 3
    assert len(results[1].pv) == 5
    for _ in range(5):
        game.play(next(iter(game.moves())))
    assert game.value() == (1, -1)


def test_a_compiled_pattern_may_be_in_the_state():
    class Spelling(Piles):
        def __init__(self):
            super().__init__()
            self.wanted = re.compile("[ab]")

        def take(self, pile):
            assert self.wanted.match(pile.pop())

    assert str(outplay.solve(Spelling()).score) == "win in 5"
