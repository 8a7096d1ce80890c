"""A solve that follows a brief one takes a shorter way, and gives the same answers."""

import pickle
import random
import threading

import pytest

import outplay
from outplay.compiler import catalog
from outplay.compiler.forms import Misfit
from outplay.compiler.packing import Packing
from outplay.engine.state import state_of
from outplay.games import TicTacToe
from outplay.naive import minimax
from tests.oracle import fields, random_position


@pytest.mark.parametrize("weak", [False, True])
def test_brief_and_long_solves_may_come_in_any_order(weak):
    engine, rng, ways = outplay.Engine(table_mb=1), random.Random(0), set()
    for _ in range(60):
        game = random_position(TicTacToe(), rng.randint(3, 7), rng)
        ways.add(state_of(engine).brief is None)
        found, expected = engine.solve(game, weak=weak), minimax(game)
        assert found.score.outcome == expected.score.outcome and found.exact
        if not weak:
            assert fields(found.score) == fields(expected.score)
            line = pickle.loads(pickle.dumps(found)).pv
            end = game.after(" ".join(map(game.format_move, line)))
            assert tuple(end.value()) == expected.values
    assert ways == {False, True}


def rows_game():
    class Base(outplay.Game):
        PRIZE = 1

        def __init__(self):
            self.rows, self.player = [[1, 0], [0, 1]], False

        def turn(self):
            return int(self.player)

        def moves(self):
            return [2 * r + c for r in range(2) for c in range(2) if self.rows[r][c]]

        def perform(self, move):
            self.rows[move // 2][move % 2], self.player = 0, not self.player

        def value(self):
            first = 0 if self.moves() else self.PRIZE if self.player else -self.PRIZE
            return first, -first

    class Rows(Base):
        pass

    return Base, Rows


def test_any_change_to_a_class_or_its_base_is_seen_by_the_next_solve():
    (base, kind), engine = rows_game(), outplay.Engine(table_mb=1)
    for holder, prize in (base, 1), (base, 2), (kind, 1), (base, 3):
        holder.PRIZE = prize
        for _ in range(3):
            assert engine.solve(kind()).score.value == -kind.PRIZE
        assert state_of(engine).brief
    del kind.PRIZE
    assert engine.solve(kind()).score.value == -3


def test_lists_are_packed_quickly_as_they_are_by_their_forms():
    game = rows_game()[1]()
    packer = catalog.find(game)[0].program.packer
    assert packer._pack_all(game)
    walk = Packing(packer, game, packer._pack_words(game)[0])
    walk.run()
    assert packer.pack(game) == walk.finish()
    row = [1, 0]
    for rows in [row, row], [row, [0]], [row, (0, 1)], [row, [0, 1.0]], [row, [0, 1 << 70]]:
        game.rows = rows
        with pytest.raises(Misfit):
            packer.pack(game)


def heap_game():
    class Heap(outplay.Game):
        def __init__(self, left, unread=None):
            self.left, self.player, self.takes, self.unread = left, 0, [1, 2], unread

        def turn(self):
            return self.player

        def moves(self):
            return [take for take in self.takes if take <= self.left]

        def perform(self, take):
            self.left, self.player = self.left - take, 1 - self.player

        def value(self):
            return (0, 0) if self.left else (1, -1) if self.player else (-1, 1)

    return Heap


Heap = heap_game()
Heap.__qualname__ = "Heap"


def test_what_the_rules_do_not_read_need_not_be_copyable():
    engine = outplay.Engine(table_mb=1)
    for left in 200, 4, 5:
        assert engine.solve(Heap(left, threading.Lock())).move == left % 3
    assert engine.search(Heap(4, threading.Lock()), depth=4).move == 1


def test_a_result_holds_its_own_game_and_nothing_of_the_one_before():
    engine = outplay.Engine(table_mb=1)
    engine.solve(Heap(4, "first owner"))
    assert state_of(engine).brief
    result = engine.solve(game := Heap(5, "second owner"))
    game.takes.clear()
    pickled = pickle.dumps(result)
    assert b"second owner" in pickled and b"first owner" not in pickled
    assert pickle.loads(pickled).pv[0] == 2 and sum(result.pv) == 5


def test_a_false_is_over_is_refused_after_a_brief_solve_too():
    kind, engine = heap_game(), outplay.Engine(table_mb=1)
    engine.solve(kind(4))
    assert state_of(engine).brief
    kind.is_over = lambda game: game.left <= 2
    with pytest.raises(outplay.GameError, match="is_over"):
        engine.solve(kind(5))


def test_each_result_of_a_batch_holds_its_own_game():
    games = [Heap(4, threading.Lock()), Heap(5, "second owner"), Heap(7, "third owner")]
    results = outplay.Engine(table_mb=1).solve_many(games)
    assert [result.move for result in results] == [1, 2, 1]
    pickled = pickle.dumps(results[2])
    assert b"third owner" in pickled and sum(pickle.loads(pickled).pv) == 7
