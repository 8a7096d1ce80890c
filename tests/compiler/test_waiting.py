"""Nothing is paid for twice, and a large state costs no more to compile than a small one."""

import numpy as np
import pytest

import outplay
from docs.examples.newcomer_games import Nim
from outplay.compiler import catalog, lowering
from outplay.compiler.back import machine_code
from tests.compiler.probes import loaded
from tests.oracle import assert_agrees

_REFUSED = """
import re
from docs.examples.newcomer_games import Nim

def step(take):
    return len(re.findall("x", "x" * take))

class Refused(Nim):
    def perform(self, take):
        super().perform(step(take))
"""


def test_a_refusal_is_remembered_until_the_code_changes(fresh_cache, translations):
    messages, scope = [], loaded(_REFUSED)
    for _ in range(2):
        catalog._programs_of.cache_clear()  # as in a new process
        with pytest.raises(outplay.CompileError, match=r"re\.findall") as caught:
            outplay.Engine(compiled=True).solve(scope["Refused"](7))
        messages.append(str(caught.value))
    assert len(translations) == 1
    assert messages[0] == messages[1]
    scope["step"] = lambda take: take
    assert_agrees(outplay.Engine(compiled=True), scope["Refused"](7))


class Scribe(outplay.Game):
    """Its state and its counter grow at every move, and the rules read both."""

    def __init__(self):
        self.rows, self.count = [], 1

    def turn(self):
        return len(self.rows) % 2

    def moves(self):
        return range(3)

    def perform(self, move):
        self.rows.append([move] * (1 + move))
        self.count += 1000 * len(self.rows) * move

    def value(self):
        worth = (sum(map(sum, self.rows)) + self.count) % 7 - 3
        return worth, -worth


def test_a_state_that_grows_in_play_is_compiled_once(fresh_cache, translations):
    game, engine = Scribe(), outplay.Engine(compiled=True)
    for ply in range(400):
        if ply % 20 == 0:
            assert_agrees(engine, game, depth=2)
        game.play(ply % 3)
    assert len(translations) == 1


class Field(outplay.Game):
    def __init__(self, side, board):
        self.side, self.board, self.at, self.player = side, board(side), (1, 1), 0

    def turn(self):
        return self.player

    def get(self, x, y):
        return self.board[x][y] if type(self.board) is list else self.board[x, y]

    def moves(self):
        x, y = self.at
        steps = (x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)
        return [at for at in steps if 0 <= min(at) <= max(at) < self.side and not self.get(*at)]

    def perform(self, at):
        if type(self.board) is list:
            self.board[at[0]][at[1]] = self.player + 1
        else:
            self.board[at] = self.player + 1
        self.at, self.player = at, 1 - self.player

    def value(self):
        worth = sum(x * (self.get(x, y) == 1) for x in range(self.side) for y in range(self.side))
        return worth, -worth


@pytest.mark.parametrize(
    "board",
    [
        lambda side: [[0] * side for _ in range(side)],
        lambda side: {(x, y): 0 for x in range(side) for y in range(side)},
        lambda side: np.zeros((side, side), int),
    ],
    ids=["lists", "dict", "array"],
)
def test_ten_thousand_cells_make_no_more_code_than_a_few_hundred(board):
    small, large = (len(lowering.listing(Field(side, board))) for side in (20, 100))
    assert large < 1.5 * small
    assert_agrees(outplay.Engine(compiled=True), Field(100, board), depth=2)


@pytest.mark.parametrize("seconds", [-1, 30])
def test_the_time_limit_covers_the_machine_code(seconds, monkeypatch, fresh_cache):
    class Large(Nim):
        def perform(self, take):
            super().perform(take * 1)

    monkeypatch.setattr(machine_code, "LARGE", 0)
    monkeypatch.setattr(machine_code, "BUDGET_SECONDS", seconds)
    if seconds > 0:
        assert_agrees(outplay.Engine(compiled=True), Large(7))
    else:
        with pytest.warns(outplay.SlowGameWarning, match="its machine code takes over"):
            assert_agrees(outplay.Engine(), Large(7))


class Collector(Scribe):
    """Its set and its two lists soon pass any size that the start suggests."""

    def __init__(self):
        self.rows, self.seen, self.count = [[1], [2]], set(), 0

    def turn(self):
        return self.count % 2

    def perform(self, move):
        self.rows[self.turn()].append(move)
        self.seen.add(3 * self.count + move)
        self.count += 1 + (self.count + 1 in self.seen) * 2


def test_layouts_that_play_would_outgrow_are_given_up_at_the_start(fresh_cache, translations):
    game, engine = Collector(), outplay.Engine(compiled=True)
    engine.search(game, depth=2)
    translations.clear()
    for ply in range(300):
        if ply % 20 == 0:
            assert_agrees(engine, game, depth=2)
        game.play(ply % 3)
    assert not translations


SHARED = [0, 0, 0]


def test_a_refusal_of_what_the_state_shares_is_not_kept_for_other_processes(fresh_cache):
    class Sharing(Nim):
        def perform(self, take):
            self.cells[0] += SHARED[1] + 1
            super().perform(take)

    (game := Sharing(5)).cells = SHARED
    with pytest.raises(outplay.OutplayError, match="global"):
        outplay.Engine(compiled=True).solve(game)
    catalog._programs_of.cache_clear()
    game.cells = SHARED.copy()
    assert_agrees(outplay.Engine(compiled=True), game)
