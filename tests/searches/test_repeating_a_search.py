"""With a seed, one thread and only a node limit, the clock has no say in what is found."""

import math
import random

import pytest

import outplay
from outplay import Player
from outplay.engine import interpreted
from outplay.engine.native import NativeRunner
from outplay.games import MNK, ConnectFour, Pig
from outplay.searches import iterative_deepening, mcts, memory


class Walk(outplay.Game):
    """Its estimate shows only late, and has a loop that looks at the alarm."""

    def __init__(self, steps=0):
        self.steps, self.place = steps, 27

    def turn(self):
        return self.steps % 2

    def moves(self):
        return [] if self.steps == 60 else [1, 2, 3]

    def perform(self, move):
        self.steps += 1
        self.place = (self.place * 7 + move) % 10007

    def value(self):
        number, hops = self.place + 1, 0
        while number > 1:
            number, hops = 3 * number + 1 if number % 2 else number // 2, hops + 1
        lead = hops % 7 - 3 if self.steps > 40 else 0
        return lead, -lead


def told(result):
    return result.move, result.score.outcome, result.score.value, result.values, result.nodes


def played(game, plies, progress=None, **settings):
    player, game, luck, found = Player(seed=1, **settings), game.copy(), random.Random(0), []
    while len(found) < plies and not game.is_over():
        found.append(told(player.choose(game, progress=progress)))
        game.play(found[-1][0])
        game.roll(luck)
    return found


@pytest.fixture
def ring(monkeypatch):
    """Until it is called, Python's rules are never polled by the clock. Then every search is, at
    each place that it can be."""
    monkeypatch.setattr(interpreted, "POLL_SECONDS", math.inf)
    run = NativeRunner.run

    def ringing(self, poll):
        def polled():
            going_on, self.s.alarm = poll(), 0
            return going_on

        self.s.alarm = 0
        return run(self, polled)

    def start():
        monkeypatch.setattr(interpreted, "POLL_SECONDS", 0)
        monkeypatch.setattr(NativeRunner, "run", ringing)

    return start


@pytest.mark.parametrize(
    "game, method, compiled",
    [
        (ConnectFour(), "mcts", True),
        (ConnectFour(), "mcts", False),
        (ConnectFour(), "alphabeta", False),
        pytest.param(Walk(50), "alphabeta", True, marks=pytest.mark.thorough),
        (Walk(50), "auto", False),
        (Pig(10), "auto", False),
    ],
)
def test_a_player_finds_the_same_however_often_it_is_polled(ring, game, method, compiled):
    def games():
        return [played(game, 3, nodes=n, method=method, compiled=compiled) for n in range(1, 25)]

    calm = games()
    ring()
    assert games() == calm


def test_the_table_grows_at_the_same_node_however_often_it_is_polled(ring, monkeypatch):
    def search(buckets):
        monkeypatch.setattr(memory, "FIRST_BUCKETS", buckets)
        return told(outplay.Engine(table_mb=1, compiled=False).search(Pig(10), depth=5))

    calm = [*map(search, range(12, 20))]
    ring()
    assert [*map(search, range(12, 20))] == calm


@pytest.mark.parametrize("game, compiled", [(ConnectFour(), True), (MNK(4, 4, 3, 3), False)])
def test_reports_of_progress_do_not_change_the_playouts(ring, monkeypatch, game, compiled):
    settings, reports = {"nodes": 40, "method": "mcts", "compiled": compiled}, []
    unwatched = played(game, 5, **settings)
    ring()
    monkeypatch.setattr(mcts, "REPORT_SECONDS", 0)
    assert played(game, 5, reports.append, **settings) == unwatched
    assert len(reports) > 40


def test_a_look_at_one_ply_sees_every_move_if_there_is_no_time_limit(monkeypatch):
    monkeypatch.setattr(iterative_deepening, "ONE_PLY_SECONDS", 0)
    game, engine = Walk(44), outplay.Engine(table_mb=1, compiled=False)
    seen = {move: game.after(str(move)).value()[0] for move in game.moves()}
    for seed in range(6):
        assert seen[engine.search(game, nodes=1, seed=seed).move] == max(seen.values())


def test_a_player_is_not_swayed_by_what_another_has_seen_of_the_game():
    class Unseen(Walk):
        pass

    first = played(Unseen(), 3, nodes=30, compiled=False)
    played(Unseen(45), 1, nodes=30, compiled=False)
    assert played(Unseen(), 3, nodes=30, compiled=False) == first
