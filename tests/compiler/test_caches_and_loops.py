"""A cached function, and a container that changes in a loop over it, act as they do in Python."""

import warnings

import pytest

import outplay
from outplay.errors import CompileError, SlowGameWarning
from tests.compiler.probes import assert_compiles, assert_same, probe

CACHED = """
    import dataclasses, functools

    class Square:
        def __init__(self, number):
            self.number = number
        @functools.cache
        def twice(self):
            return 2 * self.number

    @dataclasses.dataclass(frozen=True)
    class Point:
        x: int

    SQUARES = [Square(n) for n in range(6)]
    square, point = functools.cache(lambda n: Square(n)), functools.cache(lambda n: Point(n))
    named, double = functools.cache(lambda n: SQUARES[n]), functools.cache(lambda n: 2 * n)
    counted = functools.cache(lambda n: iter(range(n)))

    @functools.lru_cache
    def below(n):
        found = []
        for number in range(n):
            found.append([number])
        return found

    @functools.cache
    def ply_of(game):
        return game.ply

    @functools.cache
    def size_of(game):
        return game.size
"""


def test_a_cache_that_nothing_can_tell_from_a_fresh_call_compiles():
    cases = [
        "square(n).number + (point(n) == point(2))",
        "named(n) is named(2)",
        "rows = list(below(n))\nrows.append([7])\ndigits(row[0] for row in rows)",
        "size_of(self) + Square(n).twice()",
        "len(double([n] if n % 2 else (n,)))",
        "double(n={n: 1})",
    ]
    assert_compiles(cases, "self.size = 3", CACHED)


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        ("square(n) == square(2)", "told apart by identity"),
        ("point(n) is point(2)", "told apart by identity"),
        ("{square(2): 1}.get(square(n), 0)", "told apart by identity"),
        ("square(1).number += 1\nsquare(1).number", "changed later"),
        ("below(3)[n % 3].append(1)\nlen(below(3)[0])", "changed later"),
        ("sum(counted(n)) + sum(counted(n))", "changed later"),
        ("ply_of(self)", "an object that changes"),
        ("s = Square(n)\ns.twice()\ns.number = 1\ns.twice()", "an object that changes"),
    ],
)
def test_a_cache_that_a_fresh_call_would_not_match_is_refused(case, reason):
    with pytest.raises(CompileError, match=reason):
        outplay.Engine(table_mb=1, compiled=True).solve(probe([case], "", CACHED)(0, 2))


CONTAINERS = """
    self.d, self.o = {0: 1, 1: 2, 2: 3}, collections.OrderedDict({0: 1, 1: 2, 2: 3})
    self.q = collections.deque([0, 1, 2], 3)
"""


def looping(items, change, when="k == n"):
    return f"t = 0\nfor k in {items}:\n    t += 1\n    if {when}:\n        {change}\nt"


def test_a_loop_raises_where_its_container_has_changed():
    cases = [
        looping("self.d", "self.d[k + 10] = self.d.pop(k)"),
        looping("self.d.items()", "self.d[2] = self.d.pop(2)", "k[0] == n == 2"),
        looping("reversed(self.d.keys())", "self.d[9] = 1"),
        looping("self.d.values()", "del self.d[0]; break"),
        looping("self.d", "other = dict(self.d); del other[k]; self.d = other"),
        looping("self.o", "self.o[9] = 1; del self.o[9]", "k == n == 1"),
        looping("self.q", "self.q.append(5)"),
        looping("reversed(self.q)", "self.q.rotate()"),
        looping("self.q", "self.q.reverse()"),
        looping("self.q", "self.q[0] = 7"),
        "d = {1: 1, 2: 2}\n" + looping("d", "d[3] = d.pop(1)", "k == n == 1"),
    ]
    assert_compiles(cases, CONTAINERS)


@pytest.mark.parametrize(
    "case",
    [
        looping("self.d", "self.d[9] = self.d.pop(2)", "k == 0"),
        looping("self.o", "self.o[9] = 1", "k == 2"),
    ],
)
def test_a_loop_that_python_lets_go_on_is_left_to_python(case):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SlowGameWarning)
        assert_same(probe([case], CONTAINERS), [case], compiled=None)
