"""Walks over a board become tables of rays, and give what the walks would."""

import pytest

import outplay
from docs.examples.plain_games import ListFour, Reversi
from outplay import naive
from outplay.compiler.graph import loops_of
from outplay.compiler.ir import Op
from outplay.compiler.lowering import analysed
from tests.compiler.probes import assert_same, probe

SETUP = """
self.row = [1, 1, 2, 1, 1, 1, 0, 1, 2, 2, 2, 1]
self.grid = [[(r + c) // 3 % 2 for c in range(11)] for r in range(11)]
self.owners = [None, 0, 0, 0, 1, 1, None, 1]
self.levels = [0.5, 0.5, 1.5, float("nan"), 0.5, 0.0, -0.0, 2.5]
self.stacks = [[1, 1, 0], [1, 1], [0, 1, 1, 1], [1], [1, 1, 1]]
self.bits = 0b1110111101 << 40 | 0b101111
"""
CHANGE = """
self.row[n] = self.row[n]; self.grid[n][n] ^= 1; self.owners[n % 2] = self.owners[n % 2]
self.levels[n] += 0; self.bits ^= n << 20; self.stacks[n % 5].append(n % 2)
"""
WALKS = [
    "at = n % 6\nwhile at < 12 and self.row[at] == 1:\n    at += 1\nat",
    "at = n % 6 + 6\nwhile at >= 0 and self.row[at] != n % 3:\n    at -= 1\nat",
    "at = n % 6 + 6\nwhile self.row[at]:\n    at += 1\nat",  # it may run off the end
    "at, total = n % 6, n * 1000\nwhile at < 12 and n % 2 < self.row[at]:\n"
    "    at, total = at + 1, total + 3\ntotal",
    "r = c = n % 6 + 2\nstep = (1, -1)[n % 2]\n"
    "while 0 <= r < 11 and self.grid[r][c] == n % 2:\n    r += step\nr",
    "at = n % 6\nwhile at < 8 and self.owners[at] == n % 2:\n    at += 1\nat",
    "at = n % 6\nwhile at < 8 and self.levels[at] <= 0.5:\n    at += 1\nat",
    "at = n % 6 + 40\nwhile at < 50 and self.bits >> at & 1:\n    at += 1\nat",
    "c, r = 0, n % 3\nwhile c < 5 and r < len(self.stacks[c]) and self.stacks[c][r] == 1:\n"
    "    c += 1\nc",
    "all(self.row[at] == 1 for at in [(4, 0, 3), (9, 1, 0), (11, 7, 5)][n % 3])",
    "at = n % 6 + 6\nwhile at < 12 and self.row[at]:\n    if self.row[at] == n % 3:\n"
    "        return at\n    at += 1\n-1",
]
# These are no rays, and must not be taken for any.
OTHERS = [
    "at = n % 6\nwhile at < 12 and self.row[at] == 1:\n    self.row[at + 1] = 1\n    at += 2\nat",
    "at = n % 6\nwhile self.row[at] == 1:\n    at -= 1\nat",  # it goes round to the other end
    "at = n % 6\nwhile at < 11 and self.row[at] == self.row[at + 1]:\n    at += 1\nat",
    "first = self.row[3] == 1\nself.row[3] = n\nfirst and self.row[4] == 1 and self.row[5] == 1",
    "at = total = n % 6\nwhile at < 12 and self.row[at]:\n"
    "    at, total = at + 1, total + self.row[at]\ntotal",
]


def has_a_ray(game, function="perform"):
    ops = (var for block in analysed(game).functions[function] for var in block.ops)
    return any(var.cell and var.cell.name.startswith("ray") for var in ops)


def test_each_walk_ends_as_it_does_in_python():
    cases = [CHANGE + case for case in WALKS + OTHERS]
    assert_same(probe(cases, SETUP), cases)


@pytest.mark.parametrize("walk", WALKS)
def test_a_walk_is_looked_up(walk):
    assert has_a_ray(probe([CHANGE + walk], SETUP)(0, 5))


def test_a_walk_may_begin_far_outside_a_dense_board():
    walk = """
        self.marks[n % 6, 2] = 1
        self.far += (n - 3) * 100_000_007
        r, count = self.far, 0
        while self.marks.get((r, count)) == 1:
            count += 1
        count
    """
    setup = "self.far, self.marks = 2, {(r, c): 1 for r in range(6) for c in range(8 - r)}"
    assert_same(probe([walk], setup), [walk])


def test_only_the_loop_over_the_directions_is_left_of_a_list_games_move():
    blocks = analysed(ListFour()).functions["perform"]
    assert sum(map(len, loops_of(blocks))) <= 1
    assert any(var.op is Op.COMPARE_LANES for block in blocks for var in block.ops)


@pytest.mark.parametrize(("game", "depth"), [(ListFour().after("3 3 2 4 2 2"), 5), (Reversi(), 5)])
def test_the_answers_are_those_of_minimax(game, depth):
    assert has_a_ray(game)
    found = outplay.Engine(table_mb=1, compiled=True).search(game, depth=depth)
    assert found.score.value == naive.minimax(game, depth=depth).score.value
