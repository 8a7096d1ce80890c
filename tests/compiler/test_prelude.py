"""Each built-in that the compiler replaces gives what Python's gives, and raises where it does."""

import enum
import itertools
import operator

import pytest

from outplay.compiler import lowering
from outplay.compiler.front.kinds.functions import Replacement
from outplay.compiler.front.library import STAND_INS
from tests.compiler.probes import assert_same, probe

SETUP = """
    self.cells = [3, 1, 4, 1, 5]
    self.grid = np.array([[0, -2, 3], [0, 0, 0], [7, 1, 127]], dtype=np.int8)
"""
DEFINITIONS = """
    PRICES = {4: 5, 1: 7, 3: 0}
    Point = collections.namedtuple("Point", "x y")

    class Rights(enum.IntFlag):
        A, B, C = 1, 2, 4

    class Left(typing.NamedTuple):
        x: int
        def size(self):
            return self.x

    class Right(Left):
        __slots__ = ()
        def size(self):
            return super().size() + 10 * super(Right, self).size()
"""
SOME = "items = self.cells[:n]\n"  # of a length that varies, from empty up

NUMBERS = {
    abs: ["abs(n - 3)", "abs(-(2**63) - n) % 1009", "abs(n > 2)"],
    bool: ["bool(n - 2) + bool() + 2 * bool(self.cells[:n]) + 4 * bool(range(3, n))"],
    int: ["int() + int(n > 2) + int(self.grid[2, n % 3]) * 100"],
    divmod: ["digits(divmod(n - 9, n - 2))", "digits(divmod(-(2**63), n - 6)) "],
    pow: ["pow(n - 2, n)", "pow(3, 7 * n) % 1009", "pow(0, n)"],
    operator.index: ["operator.index(n > 2)", "operator.index(n or None)"],
    int.bit_count: ["(n - 3).bit_count()", "(n - 2**64).bit_count()", "int.bit_count(n)"],
    int.bit_length: ["(n - 3).bit_length()", "(n - 2 - 2**63).bit_length()"],
    isinstance: [
        "n + isinstance(n > 1, int) + 2 * isinstance(n, bool) + 4 * isinstance(n or None, int)",
        "isinstance(Point(n, n), (list, (tuple,))) + 2 * isinstance(self.grid[0, 0], int)",
    ],
    type: ["(type(n) is int) + 2 * (type(n > 1) is int) + type(Point(1, 2))(n, 3).x"],
    super: ["Right(n).size()"],
    enum.Flag.__and__: ["Rights(n) & Rights.B", "Rights(n) & 5"],
    enum.Flag.__or__: ["Rights(n) | Rights.B", "8 | Rights(n)"],
    enum.Flag.__xor__: ["Rights(n) ^ Rights.C"],
    enum.Flag.__invert__: ["~Rights.A + n"],
}
CONSUMERS = {
    len: ["len(self.cells[n:]) + 10 * len(range(n, -4, -3)) + len(PRICES)", "len(n or ())"],
    range: [
        "digits(range(n - 2))",
        "digits(range(4, n - 3, n - 2))",
        "digits(range(9)[n::-2]) + range(2, 9, 2)[n]",
        "(n in range(1, 4)) + 2 * (n in range(5, 0, -2)) + 4 * (range(n, 3) == range(0))",
        "len(range(2**63 - 3 + n)) % 7",
    ],
    slice: ["digits(self.cells[slice(n)] + self.cells[slice(n - 7, None, 2)])"],
    any: [
        "any(self.cells[:n]) + 2 * any([0, n - 2])",
        "it = iter([0, n, 2, 3])\nany(it) + sum(it)",
    ],
    all: [
        "all(self.cells[:n]) + 2 * all([1, n - 2])",
        "it = iter([1, n, 0, 3])\nall(it) + sum(it)",
    ],
    sum: ["sum(self.cells[:n], 7) + sum([], start=n)", "digits(sum([(n,), (1, 2)], ()))"],
    min: [
        "min(self.cells[:n])",
        "min(self.cells[:n], default=9) + min(n, 3, 4)",
        "min(range(5), key=lambda i: self.cells[i] * (n - 2))",
        "min(n, 1, default=0) if n else min(n)",
    ],
    max: [
        "max(self.cells[:n])",
        "max(range(5), key=lambda i: self.cells[i] * (n - 2))",
        "digits(max((2, n), (n, 3), key=None))",
    ],
    sorted: [
        "digits(sorted(self.cells[:n], reverse=n % 2))",
        "digits(sorted(range(5), key=lambda i: self.cells[i] % 2, reverse=n > 2))",
    ],
    list: ["digits(list() + list(range(n)) + list(c for c in self.cells if c > n))"],
    tuple: ["digits(tuple() + tuple(range(n)) + tuple(c for c in self.cells if c > n))"],
    tuple.__new__: ["tuple.__new__(Point, (n, 2)).x + Point(y=n, x=1).y"],
    tuple.count: ["(1, n, 1, True).count(1)"],
    tuple.index: ["(1, 3, 1, 5).index(n)"],
    dict.get: ["PRICES.get(n, -1)", "PRICES.get(n) is None", "PRICES.get(n) + 1"],
    dict.keys: ["digits(PRICES.keys()) + (n in PRICES.keys())"],
    dict.values: ["digits(PRICES.values()) + (n in PRICES.values())"],
    dict.items: ["digits(k * n + v for k, v in PRICES.items()) + len(PRICES.items())"],
}
ITERATORS = {
    iter: [SOME + "it = iter(items)\nfirst = sum(it)\nitems.append(9)\nfirst + sum(it)", "iter(n)"],
    next: ["next(iter(self.cells[:n]))", "next(iter(range(n, 3)), 9)", "next([n])"],
    enumerate: [
        "digits(i * c for i, c in enumerate(self.cells, n - 2))",
        SOME + "it = enumerate(items, start=4)\nitems.append(9)\ndigits(map(sum, it))",
    ],
    reversed: [
        "digits(reversed(range(1, n))) + digits(reversed((n, 2)))",
        SOME + "it = reversed(items)\nitems.append(9)\ndigits(it)",
        SOME + "it = reversed(items)\nitems.pop()\ndigits(it)",
    ],
    zip: [
        "digits(map(sum, zip(self.cells, range(n)))) + len(list(zip()))",
        "it = iter(self.cells)\nlen(list(zip(it, range(n)))) + 10 * sum(it)",
        "digits(map(sum, zip(range(3), range(n), strict=True)))",
    ],
    map: [
        "digits(map(pow, self.cells, range(n)))",
        "it = map(abs, self.cells)\nself.cells[n % 5] = -9\ndigits(it)",
    ],
    filter: ["digits(filter(None, (n, 0, n - 2))) + digits(filter(lambda c: c > n, self.cells))"],
    itertools.chain: [
        SOME + "it = itertools.chain(range(n), (), items)\nitems.append(9)\ndigits(it)",
    ],
    itertools.product: [
        SOME + "it = itertools.product(items, (1, 7))\nitems.append(9)\ndigits([*map(digits, it)])",
        "digits([*map(digits, itertools.product(range(n), repeat=2))])",
        "len(list(itertools.product())) + len(list(itertools.product(range(n), repeat=0)))",
    ],
}
LISTS = {
    list.append: [SOME + "items.append(n)\ndigits(items)"],
    list.extend: [SOME + "items.extend(items)\nitems.extend(iter((n, 1)))\ndigits(items)"],
    list.insert: [SOME + "items.insert(3 * n - 8, 9)\nitems.insert(-1, 8)\ndigits(items)"],
    list.pop: [
        SOME + "items.pop() + digits(items)",
        "items = self.cells[:]\nitems.pop(3 * n - 8) + digits(items)",
    ],
    list.remove: ["items = self.cells[:]\nitems.remove(n)\ndigits(items)"],
    list.clear: [SOME + "other = items\nitems.clear()\nitems.append(n)\ndigits(other)"],
    list.copy: ["items = self.cells.copy()\nitems[n] = 0\ndigits(items + self.cells)"],
    list.count: ["self.cells.count(n) + [(1, 2), (n, 2)].count((1, 2))"],
    list.index: ["self.cells.index(n)"],
    list.reverse: [SOME + "items.reverse()\ndigits(items)"],
    list.sort: [
        "self.cells.sort(key=lambda c: c * n % 3, reverse=n > 3)\ndigits(self.cells)",
        "items = [(n, 2), (3, 1), (n, 0)]\nitems.sort()\ndigits([*map(digits, items)])",
    ],
}
ARRAYS = {
    **{
        f"numpy.{name}": [f"np.{name}(self.grid[n // 2 : n, n % 2 :])"]
        for name in ("any", "all", "sum", "min", "max", "amin", "amax", "count_nonzero")
    },
    **{
        f"numpy.ndarray.{name}": [f"self.grid[n // 2 : n].{name}()"]
        for name in ("any", "all", "sum", "min", "max")
    },
    "numpy.ndarray.copy": ["a = self.grid.T.copy()\na[n, 0] = 9\ndigits(a.flat) + self.grid.sum()"],
    "numpy.ndarray.flatten": ["a = self.grid.T.flatten()\na[n] = 9\ndigits(a) + self.grid.sum()"],
}
for dtype in (f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)):
    DEFINITIONS += f"    ALL_{dtype} = np.array([0, 1, 7, -1, -128, 127]).astype(np.{dtype})\n"
    ARRAYS[f"numpy.{dtype}.bit_count"] = [f"ALL_{dtype}[n].bit_count()"]

GROUPS = {
    "numbers": NUMBERS,
    "consumers": CONSUMERS,
    "iterators": ITERATORS,
    "lists": LISTS,
    "arrays": ARRAYS,
}


def test_every_stand_in_has_a_case():
    """Those for outplay's own functions have no original to be compared with."""
    own = {key for key in STAND_INS if str(getattr(key, "__module__", "")).startswith("outplay")}
    assert STAND_INS.keys() - own == {original for group in GROUPS.values() for original in group}


@pytest.mark.parametrize("name", GROUPS)
def test_stand_ins_do_what_the_originals_do(name, monkeypatch):
    cases = [case for cases in GROUPS[name].values() for case in cases]
    kind = probe(cases, SETUP, DEFINITIONS)
    assert_same(kind, cases)

    reached, call = set(), Replacement.call
    monkeypatch.setattr(
        Replacement, "call", lambda self, *args: reached.add(self.stand_in) or call(self, *args)
    )
    lowering.listing(kind(len(cases), 5))
    assert not [original for original in GROUPS[name] if STAND_INS[original] not in reached]
