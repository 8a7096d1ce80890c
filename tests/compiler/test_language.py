"""What compiles gives Python's answer. What does not gets a sentence that names the line."""

import enum
import itertools
import json
import linecache
import math
import re
import textwrap
from dataclasses import dataclass

import numpy as np
import pytest

import outplay
from docs.examples.newcomer_games import Nim, ThreeWayCoins
from tests.oracle import assert_agrees


class Side(enum.IntEnum):
    LEFT = 1
    RIGHT = 2


@dataclass
class Settings:
    scale: int = 3

    def scaled(self, n):
        return n * self.scale


SCOPE = {
    "outplay": outplay,
    "np": np,
    "math": math,
    "json": json,
    "re": re,
    "itertools": itertools,
    "Side": Side,
    "SETTINGS": Settings(),
    "RAGGED": [[1], [], [2, 3, 4], [5, 6]],
    "MIXED": [(1, (2, 3)), (4, (5, 6)), (7, (8, 9)), (1, (1, 1))],
    "WEIGHTS": np.arange(12).reshape(4, 3),
    "PRICES": {0: 5, 1: 7, 3: 11},
}
_files = itertools.count()


def game_with(body, setup="pass"):
    """A game of four moves, `n` from 0 to 3, each worth what `body` returns."""
    source = f"""
def helper(x, y=2, *rest, z=3):
    return x * y + z + len(rest)

class Probe(outplay.Game):
    PLAYERS = 1
    def __init__(self):
        self.cells = [3, 1, 4, 1, 5]
        self.rows = [[1, 2], [3, 4], [5, 6], [7, 8]]
        self.done, self.out = False, 0
        {setup}
    @staticmethod
    def twice(x):
        return 2 * x
    @classmethod
    def players(cls):
        return cls.PLAYERS
    def moves(self):
        return [] if self.done else [0, 1, 2, 3]
    def perform(self, n):
        self.out = self.body(n)
        self.done = True
    def value(self):
        return [self.out + 1000 * sum(self.cells)]
    def body(self, n):
{textwrap.indent(body, " " * 8)}
"""
    name, scope = f"probe{next(_files)}.py", dict(SCOPE)
    linecache.cache[name] = len(source), None, source.splitlines(True), name
    exec(compile(source, name, "exec"), scope)
    return scope["Probe"]()


COMPILES = [
    "return helper(n) + helper(n, 5, 1, 1, z=n) + helper(*(n, n)) + self.twice(n) + self.players()",
    "return sum(RAGGED[n]) + len(RAGGED[-n]) + sum(len(row) for row in RAGGED if n in row)",
    "a, (b, c) = MIXED[n]\nreturn a * b - c",
    "return int(WEIGHTS[n, 1] + WEIGHTS[n].sum() + WEIGHTS[:, n % 3].max())",
    "return PRICES.get(n, -1) + (n in PRICES) + sum(k * v for k, v in PRICES.items() if k < n)",
    "return SETTINGS.scaled(n) + Side.RIGHT + (n in {0, 2}) + (n not in range(1, 3))",
    "return max(self.cells[n:]) + min(self.cells[::-2]) + sum(self.cells[: n + 1])",
    "return max(range(5), key=lambda i: self.cells[i] * (n - 1)) + min([], default=n)",
    "return sorted(self.cells, reverse=n > 1)[1] + self.cells.index(1) + self.cells.count(n)",
    "self.cells[n], self.cells[-1] = self.cells[-1], self.cells[n] + 1\nreturn self.cells[2]",
    "self.cells = [c + n for c in reversed(self.cells)]\nreturn self.cells[0]",
    "self.cells = self.cells[:n] + [9] + self.cells[n + 1 :]\nreturn self.cells[1]",
    "self.cells[1:3] = [n, n]\nself.cells.sort()\nreturn self.cells[2]",
    "row = self.rows[n]\nrow[0] += 10\nreturn sum(r[0] * i for i, r in enumerate(self.rows, 1))",
    "copy = [row[:] for row in self.rows]\ncopy[n][1] = 0\nreturn sum(map(sum, copy))",
    "return sum(a * b for a, b in zip(*self.rows[:2])) + sum(filter(None, self.cells[n:]))",
    "stack, total = [n], 0\nwhile stack:\n    x = stack.pop()\n    total += x\n"
    "    if x:\n        stack += [x - 1, x // 2]\nreturn total",
    "queue = list(range(n + 2))\nqueue.insert(1, 7)\nqueue.remove(0)\n"
    "return queue.pop(0) * len(queue)",
    "seen = [False] * 40\nfor i in range(n, 40, n + 1):\n    seen[i] = True\nreturn sum(seen)",
    "for c in self.cells:\n    if c == n:\n        break\nelse:\n    return -1\nreturn c",
    "total = 0\ndef add(x):\n    nonlocal total\n    total += x\nadd(n)\nadd(4)\nreturn total",
    "first, *middle, last = self.cells\nreturn first + last + middle[n % 3]",
    "return (y if (y := n & 1) else 9) + (0 < n < 3) + ((n, 1) < (2, 0)) + ([n] == [2])",
    "best = None\nfor c in self.cells:\n    if c > n and (best is None or c < best):\n"
    "        best = c\nreturn best",
    "return (self.cells, self.rows[0])[n & 1][1] + n**2 + 2**n + (-1) ** n + 3**n",
    "h = 0\nfor c in self.cells:\n    h = (h * 1000003 + c + n) & (1 << 64) - 1\nreturn h >> 50",
    "return {0: (1, 2), 2: (3, 4)}.get(n, (n, n))[1]",
    "match n:\n    case 0 | 1:\n        return 5\n    case _:\n        return n",
    "return int(n / 2) + len(str(9 * n)) + len({n: 1, 2: 2}) + len({n, 1}) + math.isqrt(n)",
    "return n and self.body(n - 1) + 1",
    "self.cells.append(n)\nself.rows, self.new = self.rows[n:], 'x' * n\nreturn len(self.new)",
    "return len([i for i in range(600 * n)])",
    "assert n < 9, f'{n} is too large'\nif n > 5:\n    raise ValueError(f'{n}')\nreturn n",
]


@pytest.mark.parametrize("body", COMPILES)
def test_ordinary_python_compiles_to_the_same_answer(body):
    game = game_with(body)
    found = outplay.Engine(compiled=True).analyse(game)
    assert found == outplay.Engine(compiled=False).analyse(game)
    assert len(set(found.values())) > 1


REFUSED = [
    ("return len(re.findall('1', str(n)))", "pass", "a call to re.findall is not compiled"),
    ("return len(json.dumps(n))", "pass", "is not compiled"),
    ("return int((n * 1j).imag)", "pass", "a complex"),
    ("return getattr(self, 'ab'[n & 1])", "self.a, self.b = 1, 2", "must be known"),
    ("return int(np.linalg.det(np.eye(2) * n))", "pass", "numpy.linalg.det is not compiled"),
]


@pytest.mark.parametrize(("body", "setup", "reason"), REFUSED)
def test_other_python_names_its_line_and_still_gets_the_right_answer(body, setup, reason):
    game = game_with(body, setup)
    with pytest.raises(outplay.CompileError, match=reason) as caught:
        outplay.Engine(compiled=True).solve(game)
    assert ".py, line 26: " in str(caught.value)
    assert body in str(caught.value)
    with pytest.warns(outplay.SlowGameWarning, match=reason):
        assert_agrees(outplay.Engine(), game)


@pytest.mark.filterwarnings("ignore:overflow encountered")
def test_what_only_shows_at_run_time_falls_back_to_python():
    setup = "self.small = np.array([100], dtype=np.int8)"
    with pytest.warns(outplay.SlowGameWarning, match="int8 overflows"):
        assert_agrees(
            outplay.Engine(), game_with("return int(self.small[0] * np.int8(n + 1))", setup)
        )


def test_a_line_that_no_search_reaches_need_not_compile():
    assert_agrees(
        outplay.Engine(compiled=True), game_with("if n > 3:\n    json.dumps(n)\nreturn n")
    )


def test_a_refusal_lists_the_other_lines_in_the_way():
    game = game_with("if n:\n    json.dumps(n)\nreturn len(re.findall('1', str(n)))")
    with pytest.raises(outplay.CompileError, match="Also in the way") as caught:
        outplay.Engine(compiled=True).solve(game)
    assert "json.dumps(n)" in str(caught.value)
    assert "re.findall" in str(caught.value)


@pytest.mark.parametrize(
    ("body", "error", "message"),
    [
        ("return self.cells[n + 3]", IndexError, "list index out of range"),
        ("return self.cells[-n - 3]", IndexError, "list index out of range"),
        ("return 6 // (n - 2)", ZeroDivisionError, "by zero"),
        ("return 1 << 1 - n", ValueError, "negative shift count"),
        ("return PRICES[n]", KeyError, "2"),
        ("if n == 2:\n    raise LookupError(f'no {n}')\nreturn 0", LookupError, "no 2"),
        ("return self.missing if n else 0", AttributeError, "missing"),
        ("return 10**9 * n", outplay.GameError, "values must lie within"),
        ("x = n\nwhile x:\n    x = x % 3 + 1\nreturn 0", outplay.GameError, "loop never ends"),
    ],
)
def test_an_exception_in_compiled_code_reaches_the_caller(body, error, message):
    engine = outplay.Engine(compiled=True)
    with pytest.raises(error, match=message):
        engine.analyse(game_with(body))
    assert str(engine.solve(Nim(21)).score) == "win in 11"


def test_a_class_with_new_constants_in_each_instance_is_not_compiled_for_each(translations):
    class Coins(ThreeWayCoins):
        pass

    engine = outplay.Engine(compiled=True)
    for shift in range(20):
        assert_agrees(engine, Coins([(n * n + shift) % 11 + shift for n in range(6)]))
    assert len(translations) <= 3


def test_changes_to_a_loaded_class_are_seen(monkeypatch):
    game, engine = game_with("return helper(n) + SETTINGS.scale + RAGGED[0][0]"), outplay.Engine()
    scope = type(game).body.__globals__
    changes = [
        lambda: scope.update(helper=lambda n: 7 * n),
        lambda: scope.update(SETTINGS=Settings(4), RAGGED=[[2]]),
        lambda: setattr(scope["SETTINGS"], "scale", 9),
        lambda: scope["RAGGED"][0].insert(0, 50),
        lambda: setattr(type(game), "body", lambda self, n: -n),
        lambda: game.cells.append(1),
    ]
    for change in [lambda: None, *changes]:
        change()
        assert_agrees(engine, game)


class Prizes(outplay.Game):
    PLAYERS = 1

    def __init__(self, prizes):
        self.prizes, self.held, self.is_over = prizes, None, False

    def moves(self):
        return range(0 if self.is_over else len(self.prizes))

    def perform(self, move):
        self.held, self.is_over = self.prizes[move], True

    def value(self):
        return [1 if self.held is None else self.held]


def test_a_parameter_may_lack_a_kind_of_item_that_earlier_ones_had():
    """By the third game the prizes are a parameter. A new engine has no ints left from before."""
    for prizes in ([None, 3], [4, None, 2], [None, 5, None, 1], [None] * 3, [9] + [None] * 200):
        solved = outplay.Engine(table_mb=1, compiled=True).solve(Prizes(prizes))
        assert solved.score.value == max(prize or 1 for prize in prizes)
