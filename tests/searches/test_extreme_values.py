"""Values near the ends of the floats give answers, and never an overflow or a NaN."""

import math

import pytest

import outplay
from outplay import CHANCE, Player

PRIZES = 1.5e308, 1e200, 1e-200, 1e-322, math.inf


class Climb(outplay.Game):
    """The first move picks the prize. It is won by going up at three of the next four."""

    PLAYERS = 1

    def __init__(self):
        self.prize, self.steps, self.height = -1, 0, 0

    def turn(self):
        return self.steps % self.PLAYERS

    def moves(self):
        return range(len(PRIZES) if self.prize < 0 else 2 if self.steps < 4 else 0)

    def perform(self, move):
        if self.prize < 0:
            self.prize = move
        else:
            self.steps, self.height = self.steps + 1, self.height + move

    def gain(self):
        return PRIZES[self.prize] if self.height >= 3 else 0.0

    def value(self):
        return (self.gain(),)


class LuckyClimb(Climb):
    """Chance takes the last step."""

    def turn(self):
        return CHANCE if self.steps == 3 else self.steps % self.PLAYERS


class Tug(LuckyClimb):
    PLAYERS = 2

    def value(self):
        gain = self.gain() if self.height != 1 or self.steps < 4 else -PRIZES[self.prize] / 2
        return gain, -gain


def starts(kind):
    for number, prize in enumerate(PRIZES):
        (game := kind()).perform(number)
        yield prize, game


@pytest.mark.sampled
@pytest.mark.parametrize("kind", [LuckyClimb, Climb, Tug])
def test_learning_and_matches_stay_finite(kind):
    for _, game in starts(kind):
        lessons = []
        model = outplay.learn(game, time=0, positions=5000, seed=1, progress=lessons.append)
        assert not any(math.isnan(lesson.strength) for lesson in lessons)
        players = [Player(depth=1, evaluation=model), Player(nodes=50, method="mcts")]
        assert not any(math.isnan(one.choose(game).score.value or 0) for one in players)
        standings = outplay.match(game, players[: game.PLAYERS], games=4) if kind is Tug else None
        assert "nan" not in str(standings)


def test_mcts_goes_for_a_prize_of_any_size():
    for _, game in starts(LuckyClimb):
        result = Player(nodes=200, method="mcts", seed=1, compiled=False).choose(game)
        assert result.move == 1 and result.score.value > 0


def test_the_mean_of_two_huge_values_is_huge_and_not_infinite():
    for prize, game in starts(LuckyClimb):
        assert outplay.tabulate(game).score(game).value == prize
