"""Each piece of advice is given to a game with that flaw, and following it helps."""

import json
import math

import pytest

import outplay
from outplay.games import ConnectFour
from outplay.profiling import twins
from outplay.profiling.sampler import Sample
from tests.profiling.test_lines import feed, where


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


class PromisingBidding(Bidding):
    def outplay_move_promise(self, move):
        return -(move & 3)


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
        assert self.record, "a record that no rule read would be no part of a position"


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


CELLS = [1 << 5 * row + column for row in range(4) for column in range(4)]
EDGES = (sum(CELLS[:4]), sum(CELLS[12:])), (sum(CELLS[::4]), sum(CELLS[3::4]))


class Bridges(outplay.Game):
    """Hex on four by four, with the rules alone."""

    def __init__(self):
        self.own = self.other = self.player = 0

    def joins(self, stones, player):
        reached, new = 0, stones & EDGES[player][0]
        while new:
            reached |= new
            near = new << 1 | new >> 1 | new << 4 | new >> 4 | new << 5 | new >> 5
            new = near & stones & ~reached
        return reached & EDGES[player][1] != 0

    def is_lost(self):
        return self.joins(self.other, 1 - self.player)

    def turn(self):
        return self.player

    def moves(self):
        return [] if self.is_lost() else [c for c in CELLS if not c & (self.own | self.other)]

    def perform(self, cell):
        self.own, self.other, self.player = self.other, self.own | cell, 1 - self.player

    def value(self):
        return (0, 0) if not self.is_lost() else (1, -1) if self.player else (-1, 1)


class BoundedBridges(Bridges):
    def score_bounds(self):
        if self.is_lost():
            return (-1, 0), (-1, 0)
        if any(self.joins(self.own | cell, self.player) for cell in self.moves()):
            return (1, 1), (1, 1)
        return (-1, 2), (1, 3)


class KeyedHeaps(RecordedHeaps):
    def table_key(self):
        return (*self.heaps, self.player)


class ParsingHeaps(Heaps):
    def perform(self, move):
        super().perform(json.loads(str(move)))


@pytest.fixture(autouse=True)
def _unhurried(monkeypatch):
    monkeypatch.setattr(twins, "SECONDS", math.inf)


def advice(found):
    return {item["topic"]: item["text"] for item in found.to_dict()["advice"]}


@pytest.mark.parametrize(
    ("topic", "words", "flawed", "mended", "depth"),
    [
        ("ordering", "add move_priority", Bidding(6), OrderedBidding(6), None),
        ("zero_sum", "ZERO_SUM = True", UnopposedBidding(5), OrderedBidding(5), 5),
        (
            "transpositions",
            "record of the moves in self.record:",
            RecordedHeaps((9,) * 3),
            Heaps((9,) * 3),
            7,
        ),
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


def test_the_ordering_hook_that_is_named_is_the_one_that_the_search_asks():
    found = outplay.profile(PromisingBidding(), 7, compiled=False)
    assert "improve outplay_move_promise" in advice(found)["ordering"]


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


@pytest.mark.parametrize(
    ("topic", "hook", "flawed", "mended"),
    [
        ("score_bounds", "score_bounds()", Bridges(), BoundedBridges()),
        ("transpositions", "table_key()", RecordedHeaps((4, 4, 5)), KeyedHeaps((4, 4, 5))),
    ],
)
def test_the_hook_that_is_named_saves_nodes(topic, hook, flawed, mended):
    before, after = outplay.profile(flawed), outplay.profile(mended)
    assert hook in advice(before)[topic]
    assert hook not in advice(after).get(topic, "")
    assert after.result.score == before.result.score
    assert after.result.nodes < 0.75 * before.result.nodes


def test_bounds_are_not_asked_of_a_game_with_few_threats():
    assert "score_bounds" not in advice(outplay.profile(Heaps((9, 9, 9))))


def test_children_that_the_table_settles_count_as_its_answers():
    found = outplay.profile(Heaps((9, 9, 9)), compiled=True)
    assert found.to_dict()["table"]["cutoffs"] > found.result.nodes / 4
    assert "transpositions" not in advice(found)


def test_the_state_is_not_blamed_in_a_game_without_transpositions():
    found = outplay.profile(Bidding(10), 8, compiled=False)
    assert found.to_dict()["table"]["probes"] > 200 > found.to_dict()["table"]["cutoffs"] == 0
    assert "transpositions" not in advice(found)


def test_a_log_is_not_blamed_where_the_table_does_not_see_it():
    game = LoggedHeaps((9, 9, 9))
    assert twins.keeping_apart(game, id) == ["book"]
    assert twins.keeping_apart(game, lambda one: one.heaps) is None


@pytest.mark.parametrize("compiled", [True, False])
def test_the_method_that_takes_the_time_is_named(monkeypatch, compiled):
    hot, cold = where(Heaps.value, "any"), where(Heaps.value, "self.player")
    samples = {Sample("value()", hot): 300, Sample("value()", cold): 100, Sample("search"): 100}
    feed(monkeypatch, samples)
    found = outplay.profile(Heaps(), 3, compiled=compiled)
    text = advice(found)["slow_method"]
    assert text.startswith("value() takes 80%")
    assert f"60%, is line {hot.line} of test_advice.py, in value (if any(self.heaps):)" in text
    assert sum(row["share"] for row in found.to_dict()["time"]["parts"]) == pytest.approx(1)
    feed(monkeypatch, samples | {Sample("search"): 400})
    assert "slow_method" not in advice(outplay.profile(Heaps(), 3, compiled=compiled))


def test_the_size_of_the_state_is_blamed_only_if_copying_takes_the_time(monkeypatch):
    line = where(Heaps.perform, "heaps")
    for in_line, is_blamed in (100, True), (400, False):
        feed(monkeypatch, {Sample("perform()", line): in_line, Sample("perform()"): 500 - in_line})
        text = advice(outplay.profile(Heaps(), 3, compiled=False))["slow_method"]
        assert ("copy the state" in text) == is_blamed
