"""Each piece of advice is given to a game with that flaw, and following it helps."""

import json

import pytest

import outplay
from outplay.games import ConnectFour


class Bidding(outplay.Game):
    """Each player names a number, and scores it. The worst comes first, and none looks alike."""

    QUICKEST_WIN = False

    def __init__(self, rounds=8):
        self.rounds = rounds
        self.path = 1
        self.ply = 0
        self.lead = 0

    def turn(self):
        return self.ply & 1

    def moves(self):
        if self.ply < self.rounds:
            for bid in range(4):
                yield 4 * self.path + bid

    def perform(self, move):
        self.lead += -(move & 3) if self.ply & 1 else move & 3
        self.path = move
        self.ply += 1

    def value(self):
        return self.lead, -self.lead


class OrderedBidding(Bidding):
    def move_priority(self, move):
        return move & 3


class UnopposedBidding(Bidding):
    ZERO_SUM = False


class Heaps(outplay.Game):
    """Take one or two stones from one of three heaps. Whoever takes the last one wins."""

    def __init__(self, heaps=(4, 4, 5)):
        self.heaps = list(heaps)
        self.player = 0

    def turn(self):
        return self.player

    def moves(self):
        for move in range(6):
            if self.heaps[move >> 1] > move & 1:
                yield move

    def perform(self, move):
        self.heaps[move >> 1] -= 1 + (move & 1)
        self.player ^= 1

    def value(self):
        if any(self.heaps):
            return 0, 0
        return (1, -1) if self.player else (-1, 1)


class RecordedHeaps(Heaps):
    record = 1

    def perform(self, move):
        super().perform(move)
        self.record = 6 * self.record + move


class LoggedHeaps(Heaps):
    def __init__(self, heaps):
        super().__init__(heaps)
        self.book = Book()

    def perform(self, move):
        super().perform(move)
        self.book.history.append(move)


class Book:
    def __init__(self):
        self.history, self.players = [], ["first", "second"]


class NervousHeaps(Heaps):
    def quiet(self):
        return sum(self.heaps) < 7


class CalmHeaps(Heaps):
    def quiet(self):
        return sum(self.heaps) > 2


class Race(Heaps):
    """Each player has a heap, and wins by emptying it. Either may take from the third instead."""

    def moves(self):
        if self.heaps[0] and self.heaps[1]:
            for move in super().moves():
                if move >> 1 != 1 - self.player:
                    yield move

    def value(self):
        if self.heaps[0] and self.heaps[1]:
            return 0, 0
        return (1, -1) if self.player else (-1, 1)


class BoundedRace(Race):
    BEST_RESULT = 1


class PonderousHeaps(Heaps):
    def value(self):
        doubt = 1
        for step in range(40_000):
            doubt = (doubt * doubt + step + self.heaps[0]) % 1_000_003
        return (1, -1) if doubt == 1_000_002 else super().value()


class ParsingHeaps(Heaps):
    def perform(self, move):
        super().perform(json.loads(str(move)))


def advice(found):
    return {item["topic"]: item["text"] for item in found.to_dict()["advice"]}


@pytest.mark.parametrize(
    ("topic", "words", "flawed", "mended", "depth"),
    [
        ("ordering", "add move_priority", Bidding(6), OrderedBidding(6), None),
        ("zero_sum", "ZERO_SUM = True", UnopposedBidding(5), OrderedBidding(5), 5),
        ("transpositions", "record of the moves", RecordedHeaps((9,) * 3), Heaps((9,) * 3), 7),
        ("transpositions", "in self.book.history:", LoggedHeaps((9,) * 3), Heaps((9,) * 3), 7),
        ("quiet", "quiet()", NervousHeaps((5, 5, 5)), CalmHeaps((5, 5, 5)), 2),
        ("best_result", "BEST_RESULT", Race((4, 20, 20)), BoundedRace((4, 20, 20)), None),
    ],
)
def test_following_the_advice_saves_nodes(topic, words, flawed, mended, depth):
    before, after = (outplay.profile(game, depth, compiled=False) for game in (flawed, mended))
    assert words in advice(before)[topic]
    assert topic not in advice(after)
    assert after.result.score == before.result.score
    assert after.result.nodes < 0.75 * before.result.nodes


def test_a_larger_table_saves_nodes():
    game = ConnectFour().after("44444326")
    before, after = outplay.profile(game, table_mb=0.01), outplay.profile(game)
    assert "raise table_mb" in advice(before)["table_size"]
    assert "table_size" not in advice(after)
    assert after.result.nodes < 0.75 * before.result.nodes


def test_rewriting_the_line_in_the_way_gets_the_game_compiled():
    with pytest.warns(outplay.SlowGameWarning) as warned:
        before = outplay.profile(ParsingHeaps(), 3)
    after = outplay.profile(Heaps(), 3)
    assert len(warned) == 1
    assert "compiled=True" in advice(before)["compile"]
    assert after.result.compiled
    assert "compile" not in advice(after)


@pytest.mark.thorough
@pytest.mark.parametrize(("compiled", "depth"), [(True, 8), (False, 4)])
def test_the_method_that_takes_the_time_is_named(compiled, depth):
    before = outplay.profile(PonderousHeaps((9,) * 3), depth, compiled=compiled)
    after = outplay.profile(Heaps((9,) * 3), depth, compiled=compiled)
    assert advice(before)["slow_method"].startswith("value()")
    assert not advice(after).get("slow_method", "").startswith("value()")
    assert sum(row["share"] for row in before.to_dict()["time"]["parts"]) == pytest.approx(1)
