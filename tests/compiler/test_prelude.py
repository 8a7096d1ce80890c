"""Each built-in that the compiler replaces gives what Python's gives, and raises where it does."""

import _thread
import bisect
import copy
import dataclasses
import enum
import functools
import heapq
import itertools
import math
import operator
import queue
import random
import threading
import typing
import warnings
from collections import Counter, OrderedDict, defaultdict, deque

import pytest

import outplay
from outplay.compiler import lowering
from outplay.compiler.front.kinds.functions import Replacement
from outplay.compiler.front.library import STAND_INS
from tests.compiler import reference
from tests.compiler.probes import assert_compiles, assert_same, probe

SETUP = """
    self.cells = [3, 1, 4, 1, 5]
    self.grid = np.array([[0, -2, 3], [0, 0, 0], [7, 1, 127]], dtype=np.int8)
"""
DEFINITIONS = """
    import bisect, copy, dataclasses, functools, heapq, math, random
    import _thread, logging, pprint, queue, sys, threading, warnings
    from collections import Counter, OrderedDict, defaultdict, deque
    from outplay.compiler.floats import bits_of

    REALS = (-0.0, 0.1, -2.5, 1.5, 7.3, math.inf)
    ODD = {1, 3}
    WORDS = ("", "a", " a,b  A, ", "aaa", "-12", "Ab1,aB")
    ROUGH = np.array([1 / k for k in range(3, 23)]) * np.array([1, -1e3, 7, 1e-2] * 5)

    def real(*floats):  # every bit counts
        return digits([bits_of(float(x)) % 2**64 % 999_983 for x in floats])

    def text(word):
        total = 1
        for character in word:
            total = (total * 31 + ord(character)) % 999_983
        return total

    def pairs(table):
        return digits(10 * key + value for key, value in table.items())

    def mask(members):
        return sum(1 << member for member in members)

    def whole(array):
        return digits(array.shape) + digits(array.flat)

    class Colour(enum.Enum):
        RED, BLUE = "r", "b"

    @dataclasses.dataclass
    class Box:
        size: int
        items: list

    class Plain:
        def __init__(self, size):
            super().__init__()
            self.size = size

    class Stack(list):
        def __init__(self, items):
            super().__init__(items)

    class Bag(set):
        pass

    class Full(Exception):
        def __init__(self, size):
            super().__init__(size, 2)

    PRICES = {4: 5, 1: 7, 3: 0}
    PRICE, SWAP = PRICES.get, str.maketrans("ab", "ba")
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
    sum: [
        "sum(self.cells[:n], 7) + sum([], start=n)",
        "digits(sum([(n,), (1, 2)], ()))",
        "real(sum([0.1] * 2 * n), sum([1e16, n, 0.3, -1e16]))",
    ],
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
        "digits(reversed(PRICES.keys())) + digits(reversed(PRICES.values()))",
        "digits(one is Colour.RED for one in reversed(Colour))",
        "digits(reversed({n} if n > 3 else iter([n]) if n > 1 else [n]))",
        SOME + "it = reversed(items)\nitems.append(9)\ndigits(it)",
        SOME + "it = reversed(items)\nitems.pop()\ndigits(it)",
    ],
    zip: [
        "digits(map(sum, zip(self.cells, range(n)))) + len(list(zip()))",
        "digits(group[0] * group[-1] for group in zip(*[iter(range(12))] * n))",
        "rows, total = [[0, 1, k] for k in range(n)], 0\nfor column in zip(*rows):\n"
        "    rows[0][2] += 1\n    total += column[0]\ntotal",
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

REAL = "x = REALS[n]\n"
BINARY = {"add", "sub", "mul", "floordiv", "mod", "and_", "or_", "xor", "lshift", "rshift"}
COMPARISONS = {"eq", "ne", "lt", "le", "gt", "ge"}
ARITHMETIC = {
    float: ["real(float(), float(n - 2), float(n > 2))", "real(float(('-0', '12', '7')[n % 3]))"],
    round: [
        "round(n - 2.5) + 10 * round(n, 1)",
        "real(round((n - 2) / 8, 2), round(-n / 70, 1), round(n / 7, ndigits=3))",
    ],
    float.is_integer: [REAL + "x.is_integer() + 2 * (x * 2).is_integer()"],
    **{
        getattr(math, name): [REAL + f"math.{name}(x) + 2 * math.{name}(x - x)"]
        for name in ("isinf", "isnan", "isfinite")
    },
    **{
        getattr(math, name): [f"math.{name}(n * 0.75 - 2) + 10 * math.{name}(n)"]
        for name in ("floor", "ceil", "trunc")
    },
    **{
        getattr(math, name): [REAL + f"real(math.{name}(x))"]
        for name in (
            *("acos", "asin", "atan", "cos", "cosh", "sin", "sinh", "tan", "tanh"),
            *("exp", "fabs", "log10", "log1p", "log2", "sqrt"),
        )
    },
    **{
        getattr(math, name): [REAL + f"real(math.{name}(x, n - 3))"]
        for name in ("atan2", "copysign", "fmod", "pow")
    },
    math.log: [REAL + "real(math.log(x), math.log(9, n))"],
    math.hypot: ["digits(real(math.hypot(n / 7, k / 10), math.hypot(k, n)) for k in range(200))"],
    math.dist: ["real(math.dist((n, 0.1, 3), (0.7, n / 3, 3)))"],
    math.isclose: [
        REAL + "math.isclose(x, x + 1e-9) + 2 * math.isclose(x, 1, rel_tol=0.5)",
        "math.isclose(n, 4, abs_tol=n - 2)",
    ],
    math.gcd: ["math.gcd(n - 2, -6) + 10 * math.gcd(0, n)"],
    math.isqrt: ["math.isqrt(n - 1)", "math.isqrt((2**31 - 1) ** 2 + n - 3) % 1009"],
    math.comb: ["math.comb(4, n) + math.comb(n - 1, 2)", "math.comb(self.grid[2, 2], n)"],
    math.prod: ["math.prod(self.cells[:n], start=-2)"],
    math.factorial: ["math.factorial(n - 1)"],
    **{
        getattr(operator, name): [f"operator.{name}(3 * n - 7, n - 1)"]
        for name in sorted(BINARY | COMPARISONS)
    },
    operator.truediv: ["real(operator.truediv(n - 3, n - 4))", "real(n / 2**64)"],
    operator.getitem: ["operator.getitem(self.cells, 3 * n - 7)"],
    operator.neg: [REAL + "real(operator.neg(x))"],
    operator.not_: [REAL + "operator.not_(x)"],
}
WORD = "word = WORDS[n]\n"
TEXTS = {
    str: ["text(str() + str(n - 2) + str(n > 2) + str(n or None) + str(self.grid[0, n % 3]))"],
    enum.Enum.__str__: ["text(str(Colour.RED if n else Colour.BLUE))"],
    enum.Enum.__format__: ["text(f'{Colour.RED if n else Colour.BLUE}')"],
    repr: ["text(repr([n, -1]) + repr((n,)) + repr(WORDS[n]))"],
    bin: ["text(bin(n - 2))"],
    hex: ["text(hex(11 * n - 22))"],
    format: ["text(format(n - 2, '+04d') + format(WORDS[n], '*^4') + format(n - 1, '<3b'))"],
    str.format: ["text('{1}{0:>2}{a!r}{{'.format(n, 'x', a=n > 2) + '%03d%%%-2s' % (n - 2, n))"],
    chr: ["text(chr(97 + n))"],
    ord: ["ord(WORDS[n])"],
    str.join: ["text(WORDS[n].join(WORDS[:n]))"],
    str.find: [
        "'abc'.find('', n << 64)",
        WORD + "digits(word.find('a', i, j) for i in range(-7, 8) for j in range(-7, 8))",
        WORD + "digits(word.find('', i) for i in range(-7, 8))",
    ],
    str.rfind: [WORD + "word.rfind('aa') + 10 * word.rfind('')"],
    str.index: ["WORDS[n].index('a', 1)"],
    str.rindex: ["WORDS[n].rindex('a')"],
    str.count: [WORD + "word.count('aa') + 10 * word.count('')"],
    str.split: [
        "digits(text(part) for most in range(-1, 3) for part in WORDS[n].split(maxsplit=most))",
        "digits(text(part) for most in range(-1, 3) for part in WORDS[n].split(',', most))",
        "len('baab'.split(WORDS[n]))",
    ],
    str.partition: ["digits(map(text, WORDS[n].partition(',')))"],
    str.replace: [WORD + "text(word.replace('aa', 'b') + word.replace('', '-', 6 - 2 * n))"],
    **{
        getattr(str, name): [WORD + f"text(word.{name}() + word.{name}('a, '))"]
        for name in ("strip", "lstrip", "rstrip")
    },
    **{
        getattr(str, name): [WORD + f"word.{name}(('aa', ' ')) + 2 * word.{name}('')"]
        for name in ("startswith", "endswith")
    },
    **{
        getattr(str, name): [f"text(WORDS[n].{name}())"]
        for name in ("lower", "upper", "swapcase", "capitalize")
    },
    **{
        getattr(str, f"is{name}"): [f"('', 'a1', 'AB', '12', ' ', 'aB')[n].is{name}()"]
        for name in ("alnum", "alpha", "decimal", "digit", "numeric", "space", "lower", "upper")
    },
    str.ljust: ["text(WORDS[n].ljust(4))", "text('b'.ljust(3, WORDS[n]))"],
    str.rjust: ["text(WORDS[n].rjust(4, '.'))"],
    str.zfill: ["text(WORDS[n].zfill(5))"],
}
TEXTS[str.capitalize] += ["text(('ab', '\xdfa')[n % 2].capitalize())"]
NUMBERS[int] += ["int(('', '+7', 'a', '-12', '-', '1.5')[n])", "int('10'[n % 2 :], 9 * n + 1)"]


def _sharing(kinds, cases):
    """A case for several methods at once. These classes have the same stand-in for each."""
    return {
        getattr(kind, name): [case]
        for names, case in cases.items()
        for name in names.split()
        for kind in kinds
    }


DICT = "d = dict(zip(self.cells[:n], range(5)))\n"
DICTS = {
    dict: ["d = dict(PRICES)\nd[n] = 2\npairs(d) + len(dict()) + dict({'a': 1}, a=n, b=2)['a']"],
    vars(dict)["fromkeys"]: ["pairs(dict.fromkeys(self.cells[:n], n))"],
    **_sharing(
        [dict],
        {
            "__contains__ __len__ __getitem__": DICT
            + "(4.0 in d) + 2 * (None in d) + 4 * len(d) + 100 * d[True]",
            "__or__ __ior__": "d = e = {n: 1} | PRICES\nd |= [(2, 7)]\npairs(e)",
            "__eq__": "({n: 1, 2: 3} == {2: 3, 4: 1}) + 2 * ({1: n} != {1: 2}) + 4 * ({1: n} == 1)",
            "copy clear": DICT + "e = d.copy()\nd.clear()\npairs(e) + len(d)",
        },
    ),
    **_sharing(
        [dict, OrderedDict],
        {
            "__setitem__ __delitem__": DICT + "d[3.0] = 8\ndel d[1]\nd[1] = 0\npairs(d)",
            "__iter__": DICT + "for key in d:\n    d[4] = key\nlen(d)",
            "setdefault pop": DICT + "d.setdefault(4, 9) + d.pop(5, 20) + d.pop(3) + pairs(d)",
            "popitem __reversed__": DICT + "digits(d.popitem()) + digits(reversed(d))",
            "update __init__": "d = OrderedDict({n: 1})\nd.update(PRICES)\npairs(d)",
        },
    ),
    **_sharing(
        [OrderedDict],
        {
            "keys values items": "d = OrderedDict([(2, 3), (n, 1)])\n"
            "mask(d.keys() & {1, 2}) + digits(d.values()) + ((2, 3) in d.items())",
            "copy clear": "d = OrderedDict([(3, 0), (n, 1)])\ne = d.copy()\nd.clear()\n"
            "digits(e.popitem(last=n % 2)) + len(d)",
            "__eq__": "OrderedDict([(n, 1), (4 - n, 1)]) == OrderedDict([(1, 1), (3, 1)])",
        },
    ),
    **_sharing(
        [defaultdict],
        {
            "__init__": "defaultdict(None, {2: 3})[n]",
            "__missing__ copy __copy__": "d = defaultdict(list)\nd[n].append(1)\n"
            "len(d.copy()[2]) + 10 * len(copy.copy(d))",
        },
    ),
    **_sharing(
        [Counter],
        {
            "__init__ update copy most_common": "c = Counter(self.cells)\nc.update(PRICES)\n"
            "c.copy()[n] + digits(10 * k + v for k, v in c.most_common(n - 1))",
        },
    ),
}

SET = "s = set(self.cells[:n])\n"
SETS = {
    set: ["mask(set()) + mask(set(range(n)))"],
    frozenset: ["mask(frozenset()) + len({frozenset((n, 2)) | {2}, frozenset((2, 3))})"],
    **_sharing(
        [set],
        {
            "__init__": "s = Bag([2])\ns.__init__([n])\nmask(s)",
            "add discard remove": SET + "s.add(True)\ns.discard(3)\ns.remove(4)\nmask(s)",
            # Which of several members is popped is a matter for `test_set_order`.
            "pop clear": SET + "t = s & {4}\nx = t.pop()\ns.clear()\nx + len(s) + len(t)",
            "update intersection_update difference_update": SET + "s.update(s, [n])\n"
            "s.intersection_update(range(1, 5))\ns.difference_update([3])\nmask(s)",
            "__ior__ __iand__ __isub__ __ixor__": SET
            + "t = s\ns ^= ODD\ns |= {0}\ns -= {5}\ns &= {0, 1, 4, 5}\nmask(t)",
        },
    ),
    **_sharing(
        [set, frozenset],
        {
            "__contains__ __len__ __iter__ copy": SET
            + "(1 in s) + 2 * len(s) + 9 * mask(s.copy())",
            "union intersection difference symmetric_difference": SET
            + "s = s.symmetric_difference([3, 3]).union([n])\n"
            "mask(s.difference([2]).intersection(range(5)))",
            "issubset issuperset isdisjoint": SET
            + "digits((s.issubset(ODD), s.issuperset([3, 1]), s.isdisjoint([4, 7])))",
            "__eq__ __lt__ __le__ __gt__ __ge__": SET
            + "digits((s == ODD, s < ODD, s <= ODD, s > ODD, s >= ODD))",
            "__or__ __and__ __sub__ __xor__": "s = frozenset(self.cells[:n])\n"
            "mask(((s ^ ODD) | {0}) - {5} & {0, 1, 4, 5})",
        },
    ),
}

QUEUE = "q = deque(self.cells[:n], 4)\n"
HEAP = "h = self.cells[:n]\nheapq.heapify(h)\n"
QUEUES = {
    deque.__init__: ["digits(deque(self.cells, maxlen=n - 1))"],
    **{
        getattr(deque, name): [QUEUE + f"q.{name}({given})\ndigits(q)"]
        for name, given in {
            "append": "9",
            "appendleft": "9",
            "extend": "q",
            "extendleft": "(8, 9)",
            "rotate": "2 * n - 7",
            "clear": "",
            "remove": "1",
            "reverse": "",
        }.items()
    },
    deque.pop: [QUEUE + "q.pop() + digits(q)"],
    deque.popleft: [QUEUE + "q.popleft() + digits(q)"],
    deque.count: [QUEUE + "q.count(1)"],
    deque.index: [QUEUE + "q.index(1, -2)"],
    deque.copy: [QUEUE + "r = q.copy()\nr.append(9)\ndigits(r) + len(q)"],
    deque.__copy__: [QUEUE + "copy.copy(q).maxlen"],
    deque.__eq__: [QUEUE + "(q == deque([3, 1])) + 2 * (q == [3])"],
    deque.__len__: [QUEUE + "len(q) + 10 * bool(q)"],
    deque.__iter__: [QUEUE + "for c in q:\n    if c == 4:\n        q.pop()\nlen(q)"],
    deque.__reversed__: [QUEUE + "digits(reversed(q))"],
    deque.__contains__: [QUEUE + "4 in q"],
    deque.__getitem__: [QUEUE + "q[-2]"],
    deque.__setitem__: [QUEUE + "q[-2] = 9\ndigits(q)"],
    heapq.heapify: [HEAP + "digits(h)"],
    heapq.heappush: [HEAP + "heapq.heappush(h, 1)\ndigits(h)"],
    heapq.heappop: [HEAP + "heapq.heappop(h) + digits(h)"],
    heapq.heapreplace: [HEAP + "heapq.heapreplace(h, 4) + digits(h)"],
    heapq.heappushpop: [HEAP + "heapq.heappushpop(h, 2) + digits(h)"],
    heapq.nsmallest: ["digits(heapq.nsmallest(n - 1, self.cells, key=lambda c: c % 2))"],
    heapq.nlargest: ["digits(heapq.nlargest(n - 1, self.cells, key=lambda c: c % 2))"],
    bisect.bisect_left: ["bisect.bisect_left([1, 1, 3, 4], n)"],
    bisect.bisect_right: ["bisect.bisect_right([1, 1, 3, 4], n)"],
    bisect.insort_right: ["items = [1, 1, 3, 4]\nbisect.insort(items, n)\ndigits(items)"],
}
ITERTOOLS = {
    vars(itertools.chain)["from_iterable"]: [
        "digits(itertools.chain.from_iterable(map(range, self.cells[:n])))"
    ],
    functools.reduce: [
        "functools.reduce(operator.sub, self.cells[:n])",
        "functools.reduce(operator.sub, self.cells[:n], 7)",
    ],
    itertools.count: ["next(c for c in itertools.count(n, step=-2) if c < -3)"],
    itertools.repeat: ["digits(itertools.repeat(7, n - 2)) + next(itertools.repeat(n))"],
    itertools.cycle: ["digits(c for c, _ in zip(itertools.cycle(self.cells[:n]), range(7)))"],
    itertools.islice: [
        "it = iter(self.cells)\ndigits(itertools.islice(it, n - 1)) + sum(it)",
        "it = iter(self.cells)\ndigits(itertools.islice(it, n, 3, 2)) + sum(it)",
    ],
    itertools.accumulate: [
        "digits(itertools.accumulate(self.cells[:n]))",
        "digits(itertools.accumulate(self.cells[:n], operator.sub, initial=0))",
    ],
    itertools.takewhile: [
        "it = iter(self.cells)\ndigits(itertools.takewhile(lambda c: c <= n, it)) + sum(it)"
    ],
    itertools.dropwhile: ["digits(itertools.dropwhile(lambda c: c <= n, self.cells))"],
    itertools.pairwise: ["digits(10 * a + b for a, b in itertools.pairwise(self.cells[:n]))"],
    itertools.zip_longest: [
        "digits(10 * a + b for a, b in itertools.zip_longest(range(n), (7, 8), fillvalue=9))"
    ],
    itertools.groupby: [
        "digits(k + sum(g) for k, g in itertools.groupby(self.cells[:n], lambda c: c % 2))",
        "digits(k for k, _ in itertools.groupby([1, n, 2, 2]))",
    ],
    **{
        getattr(itertools, name): [
            f"digits(10 * a + b for a, b in itertools.{name}(self.cells[:n], 2))",
            f"digits(map(digits, itertools.{name}(range(3), r=n - 1)))",
        ]
        for name in ("combinations", "combinations_with_replacement", "permutations")
    },
}
BOX = "box = Box(n, [n])\n"
OBJECTS = {
    functools.partial: ["functools.partial(lambda a, b, c: a * b - c, n, c=1)(3, c=n)"],
    typing.cast: ["typing.cast(str, n)"],
    operator.itemgetter: [
        "digits(operator.itemgetter(n, -1)(self.cells)) + operator.itemgetter(-n)(self.cells)"
    ],
    operator.attrgetter: ["operator.attrgetter('y')(Point(1, n))"],
    callable: ["callable(n) + 2 * callable(digits) + 4 * callable(Box)"],
    getattr: [BOX + "getattr(box, 'size') + getattr(box, 'lid', 7)"],
    hasattr: [
        BOX + "hasattr(box, 'size') + 2 * hasattr(box, 'lid') + 4 * hasattr(n or None, 'bit_count')"
    ],
    setattr: [BOX + "setattr(box, 'size', n + 1)\nbox.size"],
    object.__setattr__: [BOX + "object.__setattr__(box, 'size', n + 1)\nbox.size"],
    object.__init__: ["Plain(n).size"],
    object.__new__: ["box = object.__new__(Box)\nbox.size = n\nbox.size"],
    list.__init__: ["digits(Stack(range(n)))"],
    **{
        kind.__new__: [f"len({kind.__name__}.__new__({kind.__name__}, [n]))"]
        for kind in (dict, list, set)
    },
    **{
        kind.__init__: [f"digits({kind.__name__}(n, 2).args)"]
        for kind in (ValueError, TypeError, LookupError, KeyError, IndexError, RuntimeError)
    },
    Exception.__init__: ["digits(Full(n).args)"],  # from 3.14 on, all of these are one
    copy.copy: [
        BOX
        + "new = copy.copy(box)\nnew.size = 9\nnew.items.append(1)\nbox.size + digits(box.items)"
    ],
    copy.deepcopy: [
        BOX + "new = copy.deepcopy(box)\nnew.items[0] += 1\ndigits(box.items + new.items)"
    ],
    dataclasses.replace: [
        BOX + "new = dataclasses.replace(box, size=9)\nnew.size + new.items[0] + box.size"
    ],
}

GRID = "a = self.grid[:2].astype(int) + np.array([n, 1, 0])\n"  # of shape (2, 3)


def _numpy(cases, also_methods=""):
    """Cases that are given the array `a`. Where there is a method too, `np.f(a, ` is `a.f(`."""
    found = {f"numpy.{name}": [GRID + one for one in some] for name, some in cases.items()}
    for name in also_methods.split():
        as_method = cases[name][0].replace(f"np.{name}(a, ", f"a.{name}(")
        found[f"numpy.ndarray.{name}"] = [GRID + as_method.replace(f"np.{name}(a)", f"a.{name}()")]
    return found


MAKING = _numpy(
    {
        "array": [
            "whole(np.array([[n, 1], (2, True)]))",
            "real(*np.array([n, 0.5]))",
            "whole(np.array(self.cells[:n], dtype=np.int8))",
        ],
        "asarray": ["np.asarray(a)[0, 0] = 9\nnp.asarray(a, np.int8)[0, 1] = 9\nwhole(a)"],
        "full": ["whole(np.full((n - 1, 2), n))"],
        "zeros": ["whole(np.zeros(n - 1, dtype=bool))", "np.zeros(n, None).dtype == float"],
        "empty": ["np.empty((n, 2)).size"],
        "ones": ["real(np.ones(2)[n - 3])", "np.ones(n, None).dtype == float"],
        "full_like": ["whole(np.full_like(a, n + 0.5))"],
        "zeros_like": ["whole(np.zeros_like(a))"],
        "empty_like": ["np.empty_like(a).size"],
        "ones_like": ["real(np.ones_like(a, dtype=float)[0, 0] / 2)"],
        "copy": ["np.copy(a)[0, 0] = 9\nwhole(np.copy(a))"],
        "ndarray.astype": [
            "whole((a * 10).astype(np.int8)) + whole((a / 2).astype(int))",
            "a.astype(None).dtype == float",
        ],
        "shape": ["digits(np.shape(a[:n]))"],
        "size": ["np.size(a[:, n:])"],
        "arange": ["whole(np.arange(4, n - 3, -2))", "np.arange(n, dtype=None).dtype == int"],
        "eye": ["whole(np.eye(n - 1, dtype=int))"],
        "identity": ["whole(np.identity(2) * n)"],
        "ndarray.tolist": ["digits(a.tolist()[n - 3])"],
        "ndarray.item": ["a.item(2 * n - 3) + a.item(0, 0)", "a[0, n:].item()"],
        "ndarray.fill": ["a[:, 1].fill(n)\nwhole(a)"],
        "unravel_index": ["digits(np.unravel_index(2 * n - 1, a.shape))"],
        "flatnonzero": ["whole(np.flatnonzero(a.T))"],
        "nonzero": ["rows, columns = np.nonzero(a)\ndigits(rows) + 2 * digits(columns)"],
        "argwhere": ["whole(np.argwhere(a > 3))"],
        "ndindex": ["digits(10 * i + j for i, j in np.ndindex(n - 1, 2))"],
        "ndenumerate": ["digits(10 * i + j * c for (i, j), c in np.ndenumerate(a.T))"],
    },
    "nonzero",
)
VIEWS = _numpy(
    {
        "transpose": [
            "whole(np.transpose(a, (-1, 0)))",
            "whole(np.transpose(a, (0, 0)) if n else a[0][np.array([0.5])])",
        ],
        "swapaxes": ["whole(np.swapaxes(a, -1, 0))"],
        "flip": ["whole(np.flip(a)) + whole(np.flip(a, axis=-1))"],
        "fliplr": ["np.fliplr(a)[0, 0] = 9\nwhole(a)"],
        "flipud": ["whole(np.flipud(a))"],
        "rot90": ["whole(np.rot90(a, n - 2))"],
        "diagonal": ["whole(np.diagonal(a, n - 2))"],
        "diag": ["whole(np.diag(a, k=1))"],
        "reshape": [
            "np.reshape(a, (-1, 2))[1, 0] = 9\nwhole(a)",
            "whole(a.T.reshape(2, 3))",
            "a[:, :1].reshape(-1)[1] = 9\nwhole(a)",
            "whole(a.reshape(n - 3, -2))",
        ],
        "ravel": ["np.ravel(a)[n] = 9\na.T.ravel()[0] = 8\na[:1, :2].ravel()[1] = 7\nwhole(a)"],
        "concatenate": [
            "whole(np.concatenate((a, a[:, :1]), axis=1))",
            "whole(np.concatenate([a[0, n:], a[1]]))",
        ],
        "append": ["whole(np.append(a, n))"],
        "hstack": ["whole(np.hstack((a[0], n)))"],
        "vstack": ["whole(np.vstack((a, a[0])))"],
        "stack": ["whole(np.stack([a[1], a[0]]))"],
        "roll": ["whole(np.roll(a, n - 2))", "whole(np.roll(a, n - 2, axis=1))"],
    },
    "transpose swapaxes diagonal reshape ravel",
)
SCALARS = (
    "bool_",
    "float32",
    "float64",
    *(f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64)),
)
UFUNCS = {
    **{
        f"numpy.{name}": [f"digits(np.{name}(self.grid[0, 1:] + n, n % 3 + 1))"]
        for name in (
            *("add", "subtract", "multiply", "floor_divide", "remainder", "maximum", "minimum"),
            *("bitwise_and", "bitwise_or", "bitwise_xor", "left_shift", "right_shift"),
            *("equal", "not_equal", "less", "less_equal", "greater", "greater_equal"),
            *("logical_and", "logical_or", "logical_xor"),
        )
    },
    **{
        f"numpy.{name}": [f"digits(np.{name}(self.grid[0, 1:] + n))"]
        for name in ("negative", "positive", "absolute", "invert", "sign", "square", "logical_not")
    },
    **{f"numpy.{name}": [REAL + f"real(np.{name}(x))"] for name in ("floor", "ceil")},
    "numpy.sqrt": [REAL + "real(np.sqrt(abs(x)))"],
    "numpy.true_divide": ["real(*np.true_divide(self.grid[0], n - 7))"],
    "numpy.power": [
        "digits(np.power(self.grid[0] + n, 2))",
        "digits(map(real, ROUGH[n:] ** 2))",
    ],
    **{f"numpy.{name}": [f"real(np.{name}(n * 25.1))"] for name in SCALARS},
    **{
        f"numpy.{name}.{method}": [f"np.{name}(n * 25).{method}() * 1000"]
        for name in SCALARS
        for method in ("item", "tolist")
    },
}
REDUCTIONS = _numpy(
    {
        "where": [
            "whole(np.where(a > 1, a, -n))",
            "digits(np.where(a[0])[0])",
            "text(np.where(a > 1, 'xo'[n % 2], '.')[0, 0])",
        ],
        "clip": ["whole(np.clip(a, 2, n)) + whole(np.clip(a, None, 1))"],
        "array_equal": ["np.array_equal(a[0], [2, -1, 3]) + 2 * np.array_equal(a, a[:n])"],
        "isin": ["whole(np.isin(a, [1, 3]))"],
        "prod": ["whole(np.prod(a, axis=-1)) + a[0, n:].prod()"],
        "mean": ["real(np.mean(a), *np.mean(a, axis=0))", "real(ROUGH[n:].mean())"],
        "argmin": ["np.argmin(a) + whole(np.argmin(a, axis=0))", "a[0, n:].argmin()"],
        "argmax": ["np.argmax(a) + whole(np.argmax(a, axis=1))"],
        "trace": ["np.trace(a, n - 2)"],
        "cumsum": ["whole(np.cumsum(a))", "real(*np.cumsum([REALS[n], 0.1]))"],
        "sort": ["whole(np.sort(a[0]))"],
        "unique": ["whole(np.unique(a))"],
        "dot": ["whole(np.dot(a, a[0]))", "real(np.dot(a[0] / 4, a[0]))"],
        "matmul": ["whole(np.matmul(a, a.T))", "a[0, :n] @ a[1]"],
    },
    "clip prod mean argmin argmax trace cumsum dot",
)
ARRAYS["numpy.sum"] += [
    "digits(real(ROUGH[n:end].sum()) for end in range(21))",
    "real((ROUGH.reshape(4, 5) * n).sum(), (self.grid.T / 2).T[:, n % 2 :].sum())",
]

# What is left to Python, and a part of the reason that is given.
LEVELS = "debug", "info", "warning", "warn", "error", "exception", "critical", "log"
FILLED = "q = queue.PriorityQueue(4)\nfor item in self.cells[:n]:\n    q.put(item, False)\n"
BYSTANDERS = {
    print: ["print(n, *self.cells[:n], f'{n / 3:.2f} {n / 7}'.center(9), file=sys.stderr)\nn"],
    warnings.warn: ["warnings.warn('', ImportWarning)\nn"],
    **{f"pprint.{name}": [f"pprint.{name}(self.cells)\nn"] for name in ("pprint", "pp")},
    **{
        f"logging.{name}": [f"if n < 0:\n    logging.{name}({'1, ' * (name == 'log')}'%d', n)\nn"]
        for name in LEVELS
    },
    "logging.getLogger": ["logging.getLogger('game').debug('%d', n)\nn"],
    threading.Lock: ["with threading.Lock():\n    n += 1\nn"],
    _thread.allocate_lock: ["lock = _thread.allocate_lock()\nlock.acquire()\nlock.release()\nn"],
    threading.RLock: ["with threading.RLock() as held:\n    n += held\nn"],
    queue.Queue.__init__: ["q = queue.LifoQueue()\nq.put(1)\nq.put(n)\nq.get()"],
    queue.Queue.put: [FILLED + "digits(q.queue)"],
    queue.Queue.get: [FILLED + "q.get_nowait() + 10 * q.get(timeout=0)"],
    queue.Queue.full: [FILLED + "q.full()"],
    queue.Queue.empty: [FILLED + "q.empty()"],
    queue.Queue.qsize: [FILLED + "q.qsize()"],
    queue.Queue.task_done: [FILLED + "q.task_done()\nq.unfinished_tasks"],
    queue.Queue.join: ["queue.Queue().join()\nn"],
}
REFUSED = {
    random.shuffle: [("items = [n, 1]\nrandom.shuffle(items)\nitems[0]", "cannot use chance")],
    enum.Flag.__repr__: [("text(repr(Rights(n)))", "not compiled")],
    round: [
        ("real(round(2.675, n - 3))", "near to a half"),
        ("digits(real(round(2.0**40 + k / 4096, 3)) for k in range(20 * n))", "near to a half"),
    ],
    operator.truediv: [("real((n + 1) / (2**53 + 1))", "too large")],
    math.hypot: [("real(math.hypot(n, 1e200))", "this large")],
    sorted: [
        ("real(*sorted([3.0, math.nan, n / 2]))", "sets or NaN"),
        ("len(sorted([{1}, {n}])[0])", "sets or NaN"),
    ],
    str.lower: [("text(('A\u03a3', 'B')[n < 5].lower())", "sigma")],
    str.format: [
        ("text('{!a}'.format(WORDS[n]))", "not compiled"),
        ("text(f'{WORDS[n] + chr(233)!a}')", "not compiled"),
    ],
    deque.pop: [("deque([1]).pop(n)", "these arguments")],
    "numpy.add": [("whole(np.add(self.grid[0], n, self.grid[1]))", "these arguments")],
    "numpy.sum": [
        ("real((ROUGH * n).reshape(4, 5).T.sum())", "order in which"),
        ("real(*(ROUGH * n).reshape(10, 2).sum(axis=0))", "order in which"),
    ],
    "numpy.where": [("len(np.where(self.grid > 3, WORDS[n], '.')[2, 2])", "string's length")],
    "numpy.power": [("real(np.power(n, 1.7))", "use math.pow")],
    "numpy.matmul": [("real(ROUGH[n:] @ ROUGH[n:])", "order in which")],
    **{
        f"numpy.{name}": [(f"np.{name}(n + 1)", "use those of math")]
        for name in ("exp", "log", "tanh")
    },
}

GROUPS = {
    "numbers": NUMBERS,
    "consumers": CONSUMERS,
    "iterators": ITERATORS,
    "lists": LISTS,
    "arrays": ARRAYS,
    "arithmetic": ARITHMETIC,
    "texts": TEXTS,
    "dicts": DICTS,
    "sets": SETS,
    "queues": QUEUES,
    "itertools": ITERTOOLS,
    "objects": OBJECTS,
    "making": MAKING,
    "views": VIEWS,
    "ufuncs": UFUNCS,
    "reductions": REDUCTIONS,
    "rarer texts": reference.TEXTS,
    "rarer built-ins": reference.BUILT_INS,
    "rarer arrays": reference.ARRAYS,
    "bystanders": BYSTANDERS,
}


def _code(stand_in):
    """One object of NumPy's may go by several names, whose stand-ins then differ by closure."""
    return getattr(stand_in.function, "__code__", stand_in)


def test_every_stand_in_has_a_case():
    """Those for outplay's own functions have no original to be compared with."""
    own = {key for key in STAND_INS if str(getattr(key, "__module__", "")).startswith("outplay")}
    covered = {original for group in (*GROUPS.values(), REFUSED) for original in group}
    assert STAND_INS.keys() - own == covered


@pytest.mark.parametrize(("case", "reason"), [one for some in REFUSED.values() for one in some])
def test_what_could_differ_is_refused(case, reason):
    with pytest.raises(outplay.CompileError, match=reason):
        assert_compiles([case], SETUP, DEFINITIONS)


def test_whole_families_do_what_pythons_do():
    assert_compiles(reference.FAMILIES, SETUP, DEFINITIONS)


@pytest.mark.parametrize("name", GROUPS)
def test_stand_ins_do_what_the_originals_do(name, monkeypatch):
    reached, call = set(), Replacement.call
    monkeypatch.setattr(
        Replacement,
        "call",
        lambda self, *args: reached.add(_code(self.stand_in)) or call(self, *args),
    )
    cases = [*dict.fromkeys(case for cases in GROUPS[name].values() for case in cases)]
    kind = probe(cases, SETUP, DEFINITIONS)
    assert_same(kind, cases)
    if not reached:  # the program came from the cache
        lowering.listing(kind(len(cases), 5))
    assert not [original for original in GROUPS[name] if _code(STAND_INS[original]) not in reached]
