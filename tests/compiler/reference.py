"""Cases for `test_prelude`: the rarer methods and arguments in Python's and NumPy's references."""

import bisect
import enum
import functools
import itertools
import math
import operator
from collections import Counter, OrderedDict, defaultdict, deque

WORD = "word = WORDS[n]\n"
GRID = "a = self.grid[:2].astype(int) + np.array([n, 1, 0])\n"
DICT = "d = dict(zip(self.cells[:n], range(5)))\n"
SET = "s = set(self.cells[:n])\n"
QUEUE = "q = deque(self.cells[:n], 4)\n"
SORTED = "h = sorted(self.cells[:n])\n"

TEXTS = {
    str.rfind: [
        WORD + "digits(word.rfind('a', n - 3, k) + 1 for k in range(-3, 9))",
        WORD + "digits(word.rfind('', k) + 1 for k in range(-2, 9))",
    ],
    str.rindex: [WORD + "word.rindex('a', 1, -1)"],
    str.count: [
        WORD + "digits(word.count(part, k, 6 - n) for k in range(-3, 8) for part in ('a', '', "
        "'aa'))"
    ],
    str.startswith: [
        WORD + "digits(word.startswith(part, k, 6 - n) for k in range(-3, 8) for part in ('a', ''))"
    ],
    str.endswith: [
        WORD + "digits(word.endswith(('', 'x') if k % 2 else 'a', n, k) for k in range(-3, 8))"
    ],
    str.rsplit: [
        WORD + "text('|'.join(word.rsplit(None, 1) + word.rsplit('aa') + word.rsplit(',', "
        "maxsplit=1)))"
    ],
    str.splitlines: [
        "lines = 'a\\r\\nb\\n\\nc\\rd'[n:]\ntext('|'.join(lines.splitlines() + "
        "lines.splitlines(True)))"
    ],
    str.rpartition: [WORD + "text('|'.join(word.rpartition(',')))"],
    str.removeprefix: [WORD + "text(word.removeprefix('a') + word.removeprefix(''))"],
    str.removesuffix: [WORD + "text(word.removesuffix('aa') + word.removesuffix(''))"],
    str.translate: [
        WORD + "text(word.translate({97: 'xy', 44: None, 49: 50}))",
        WORD + "text(word.translate(SWAP))",
    ],
    str.maketrans: [
        WORD + "text('abc,'.translate(str.maketrans(word[:2], 'xy', ',')))",
        WORD + "text('abc'.translate(str.maketrans({word: None})))",
        "text(WORDS[n].translate(str.maketrans('ab', 'ba')))",
    ],
    str.expandtabs: ["text('a\\tbc\\t\\n\\td'[n:].expandtabs(n - 1))"],
    str.casefold: [WORD + "text(word.casefold())"],
    str.title: [WORD + "text(word.title())"],
    str.istitle: ["digits(one[n % 3 :].istitle() for one in ('Ab Cd', 'A1B', 'aB', 'AB', '1 A'))"],
    str.isidentifier: [WORD + "word.isidentifier() + 2 * word[2:3].isidentifier()"],
    str.isascii: ["('a\\xe9'[: n % 3]).isascii()"],
    str.isprintable: ["('a \\n'[: n % 4]).isprintable()"],
    str.center: [WORD + "text(word.center(4, '*') + word.center(7))"],
    str.format_map: ["text('{a}-{b:2}'.format_map({'a': n, 'b': WORDS[n]}))"],
}
BUILT_INS = {
    int: [
        "int((' 1_0 ', '0x1F', '1__0', '_1', '0X_f', '-0b1')[n], 16)",
        "int(('1_', '0b1', '0o17', ' ', '+-1', '0_0')[n], 8)",
    ],
    int.conjugate: ["n.conjugate() + n.real + n.imag + n.numerator * n.denominator"],
    int.as_integer_ratio: ["digits(n.as_integer_ratio())"],
    oct: ["text(oct(9 * n - 20))"],
    pow: ["pow(n + 2, 5 * n, 7 * n - 14)", "pow(base=2, exp=n)"],
    round: ["digits(round(5 * k + n, -1) + 50 for k in range(-6, 6))"],
    issubclass: ["issubclass(type(n > 1), int) + 2 * issubclass(Full, (KeyError, Box)) + n"],
    math.gcd: ["math.gcd(12 * n, 18, -27) + math.gcd()"],
    math.lcm: ["math.lcm(n, 4, -6) + math.lcm()"],
    math.perm: ["math.perm(n) + math.perm(4, n)", "math.perm(n, n - 1)"],
    math.degrees: ["real(math.degrees(n / 7))"],
    math.radians: ["real(math.radians(n * 17))"],
    range.count: ["range(0, 9, 2).count(n)"],
    range.index: ["range(1, 9, 2).index(n)"],
    operator.pos: ["operator.pos(n)"],
    operator.invert: ["operator.invert(n)"],
    operator.inv: ["operator.inv(n)"],
    operator.abs: ["operator.abs(2 - n)"],
    operator.pow: ["operator.pow(n, 3)"],
    operator.matmul: [GRID + "whole(operator.matmul(a, a.T))"],
    operator.truth: ["operator.truth(n)"],
    operator.is_: ["operator.is_(n or None, None)"],
    operator.is_not: ["operator.is_not(n or None, None)"],
    operator.contains: ["operator.contains(self.cells, n)"],
    operator.countOf: ["operator.countOf(iter(self.cells), n)"],
    operator.setitem: ["operator.setitem(self.cells, n, 9)\ndigits(self.cells)"],
    operator.delitem: [SORTED + "operator.delitem(h, 1)\ndigits(h)"],
    operator.iadd: [SORTED + "operator.iadd(h, [n])\ndigits(h)"],
    operator.imul: [SORTED + "operator.imul(h, 2)\ndigits(h)"],
    operator.attrgetter: ["digits(operator.attrgetter('size.x', 'size.y')(Box(Point(n, 2), [])))"],
    operator.methodcaller: ["operator.methodcaller('count', n)(self.cells)"],
    functools.cmp_to_key: [
        "digits(sorted(self.cells, key=functools.cmp_to_key(lambda a, b: a % (n + 1) - "
        "b % (n + 1))))"
    ],
    itertools.zip_longest: [
        "digits(sum(row) for row in itertools.zip_longest(self.cells[:n], range(3), "
        "[9], fillvalue=7))"
    ],
    itertools.starmap: ["digits(itertools.starmap(max, zip(self.cells, range(n))))"],
    itertools.compress: ["digits(itertools.compress(self.cells, (k % 2 for k in range(n))))"],
    itertools.filterfalse: [
        "digits(itertools.filterfalse(lambda k: k > n, self.cells)) + "
        "digits(itertools.filterfalse(None, [n]))"
    ],
    bisect.bisect_left: [
        SORTED + "bisect.bisect_left(h, 1, lo=1) + 9 * bisect.bisect_left(h, 6, hi=n // 2, "
        "key=lambda k: 2 * k)"
    ],
    bisect.insort_left: [SORTED + "bisect.insort_left(h, 2, key=lambda k: k // 2)\ndigits(h)"],
    deque.insert: [QUEUE + "q.insert(1, 9)\ndigits(q)"],
    deque.__delitem__: [QUEUE + "del q[1]\ndigits(q)"],
    deque.__iadd__: [QUEUE + "q += (7, 8)\ndigits(q)"],
    deque.__add__: [QUEUE + "digits(q + deque([7])) + digits(q)"],
    set.symmetric_difference_update: [SET + "s.symmetric_difference_update([1, 2, 2])\nmask(s)"],
    OrderedDict.move_to_end: [
        "d = OrderedDict.fromkeys(self.cells, 2)\nd.move_to_end(n, last=n > 3)\npairs(d)"
    ],
    vars(OrderedDict)["fromkeys"]: ["pairs(OrderedDict.fromkeys(self.cells[:n], 2))"],
    OrderedDict.__or__: [DICT + "pairs(OrderedDict(d) | {1: 9})"],
    defaultdict.__or__: [DICT + "(defaultdict(int, d) | {1: 9})[n]"],
    OrderedDict.__ior__: [DICT + "d = OrderedDict(d)\nd |= {1: 9}\npairs(d)"],
    defaultdict.__init__: ["defaultdict(int, a=n)['a']"],
    Counter.update: ["c = Counter(a=n)\nc.update('ab', b=2)\nc['a'] + 9 * c['b']"],
    dict.keys: [
        DICT + "(d.keys() <= {1, 3}) + 2 * (d.keys() > {3}) + 4 * d.keys().isdisjoint([4]) + "
        "8 * mask(d.keys() ^ {1})"
    ],
    enumerate: ["digits(a + b for a, b in enumerate(iterable=self.cells, start=n))"],
    enum.Enum.__repr__: ["text(repr(Colour('rb'[n % 2])))"],
    iter: ["digits(iter(self.cells[:].pop, n))"],
}
ARRAYS = {
    "numpy.ndarray.sort": [GRID + "a.sort(axis=0)\na[0].sort()\nwhole(a)"],
    "numpy.sort": [
        GRID + "whole(np.sort(a)) + whole(np.sort(a, axis=None)) + whole(np.sort(a, 0))"
    ],
    "numpy.argsort": [GRID + "whole(np.argsort(a[0], kind='stable'))"],
    "numpy.ndarray.argsort": ["whole(np.array([2 * n, 3, 7]).argsort())"],
    "numpy.unique": [
        GRID + "digits(map(whole, np.unique(a, return_index=True, return_counts=True)))"
    ],
    "numpy.cumsum": [GRID + "whole(np.cumsum(a, axis=0)) + whole(np.cumsum(a > 0, 1))"],
    "numpy.cumprod": [GRID + "whole(np.cumprod(a + 3))"],
    "numpy.ndarray.cumprod": [GRID + "whole(a.cumprod(axis=1))"],
    "numpy.bincount": [GRID + "whole(np.bincount(abs(a).ravel(), minlength=5))"],
    "numpy.diff": [GRID + "whole(np.diff(a)) + whole(np.diff(a > 1, axis=0))"],
    "numpy.repeat": [GRID + "whole(np.repeat(a, n)) + whole(np.repeat(n, 2))"],
    "numpy.ndarray.repeat": [GRID + "whole(a.repeat(2, axis=1))"],
    "numpy.delete": [
        GRID + "whole(np.delete(a, n - 2, 1)) + whole(np.delete(a, [0, n])) + "
        "whole(np.delete(a, slice(n), 0))"
    ],
    "numpy.expand_dims": [GRID + "whole(np.expand_dims(a, 1)) + whole(np.expand_dims(a, axis=-1))"],
    "numpy.sum": [
        GRID + "whole(np.sum(a, axis=1, keepdims=True)) + whole(np.sum(a=a, keepdims=True, "
        "dtype=None))",
        GRID + "whole(np.sum(np.stack([a, 2 * a]), axis=(0, 2))) + np.sum(a, (0, 1))",
    ],
    "numpy.max": [GRID + "np.max(a[a > 3], initial=-1)"],
    "numpy.clip": [
        GRID + "whole(np.clip(a, a_min=0, a_max=2)) + whole(a.clip(min=1)) + whole(a.clip(max=1))"
    ],
    "numpy.isin": [GRID + "whole(np.isin(a, [1, 3], invert=True))"],
    "numpy.eye": ["whole(np.eye(2, 3, k=n - 2, dtype=int))"],
    "numpy.ndarray.astype": [GRID + "a.astype(int, copy=False)[0, 0] = 9\nwhole(a)"],
    "numpy.size": [GRID + "np.size(a, 1) + n"],
    "numpy.stack": [
        GRID + "whole(np.stack([a, 2 * a], axis=-1)) + whole(np.stack((a[0], a[1]), axis=1))"
    ],
    "numpy.roll": [GRID + "whole(np.roll(a, (1, n), axis=(0, 1)))"],
    "numpy.diag": [GRID + "whole(np.diag(a[0], -1))"],
    "numpy.swapaxes": [GRID + "whole(np.swapaxes(a=a, axis1=0, axis2=1))"],
    "numpy.transpose": [GRID + "whole(np.transpose(a, axes=(1, 0)))"],
}
# Special methods by name, bound methods, Enums and formats, which have no stand-in each.
FAMILIES = [
    "n.__int__() + n.__add__(2) + n.__rsub__(9) + n.__lt__(3) + (n.__mul__(1.5) is "
    "NotImplemented) + int.__neg__(n)",
    "(n / 2).__floor__() + (n / 2).__radd__(1).__int__() + n.__abs__() + "
    "n.__index__() + n.__bool__()",
    WORD + "word.__len__() + word.__contains__('a') + "
    "text(word.__add__('x').__getitem__(slice(1, None))) + word.__eq__('a')",
    SORTED + "h.__iadd__([7])\nh.__setitem__(0, 2)\nh.__len__() + h.__getitem__(-1) + "
    "h.__iter__().__next__() + digits(h.__reversed__())",
    "digits(map(self.cells.__getitem__, range(n))) + max(range(5), key=self.cells.__getitem__)",
    "items = (k for k in self.cells[:n])\nitems.__iter__().__next__()",
    "add = [].append\nadd(n)\nPRICE(n, 9) + (lambda k: k).__call__(n)",
    "len(Colour.__members__) + (Colour.RED in Colour) + "
    "text(''.join(Colour.__members__)[n:]) + len(Colour.__members__['RED'].value)",
    "try:\n    found = Colour('rbx'[n % 3]).name\nexcept ValueError:\n    found = ''\ntext(found)",
    "text(Colour['RED' if n else 'X'].name) + digits(len(c.name) for c in reversed(Colour))",
    "c = Counter(self.cells[:n])\nc.subtract([1])\npairs(+c) + pairs(c + c) + "
    "pairs(c - Counter([3])) + pairs(c & c) + c.total() + digits(c.elements()) + "
    "(c <= c)",
    "text(f'{n * 999:,} {n:03d} {n:#x} {n:X} {n:o} {n: d} {n:#06b}' + '%x %c %3s' "
    "% (n + 9, 65 + n, n))",
    "text('%(a)s' % {'a': n})",
    "text('{0[1]} {p.x}'.format(self.cells, p=Point(n, 1)))",
    "text(f'{n:{n + 1}d} {WORDS[n]:.2}')",
    "text(f'{WORDS[n]!r}' + repr('a:b'[:n]) + str([WORDS[n]]) + str({1: n}) + str(Point(n, 1)))",
    "digits(Point(n, 1)._replace(x=3)) + digits(Point._make([n, 2])) + Point(n, "
    "1)._asdict()['x'] + len(Point._fields)",
    "digits(dataclasses.astuple(Box(n, 2)))",
    "text(str(Colour('rb'[n % 2])) + repr(Colour.RED))",
    "match {'a': n}:\n    case {'a': 1}:\n        n = 9\nn",
    "digits(sum([[n], [2]], []))",
    'text(f"{n - 3:0{n}d}{WORDS[n]:*^{n + 3}}{n:{n}}{n + 65:c}" + \'% d %5X '
    "%-3o|' % (n, 9 * n, n))",
]
