"""A value keeps its type, its size and what it shares with others, as it does in Python."""

import pytest

import outplay
from tests.compiler.probes import assert_compiles, assert_same, probe


@pytest.mark.parametrize(
    "case",
    [
        "x = 1\nfor _ in range(5 * n):\n    x *= 5\nx > 2**33",
        "x = 3\nfor i in range(3 * n):\n    x = x * 17 + i\nx >> 36 & 255",
        "x = 1\nfor _ in range(17 * n):\n    x += x\nbool(x >> 65)",
        "(3 << 19 * n) >> 70 != 0",
        "sum(2**30 for _ in range(2 * n)) // 2**32",
    ],
)
def test_an_integer_may_outgrow_its_guessed_width_when_only_its_high_bits_are_read(case):
    assert_compiles([case])


def test_an_iterator_reads_its_source_when_pythons_does():
    cases = [
        "for x, y in itertools.product(self.cells, repeat=2):\n"
        "    self.cells[n % 3] = x + y\ndigits(self.cells)",
        "items = [n, 5]\nit = reversed(items)\nitems += [7, 8]\ndigits(it)",
        "items = [n, 5]\nit = iter(items)\nlist(it)\nitems.append(1)\nnext(it, n)",
        "items = [n]\nit = (x for x in items)\nitems.append(2)\nitems = [9]\ndigits(it)",
        "it = zip(self.cells, map(abs, self.cells))\nnext(it)\nself.cells[1] = -n\n"
        "digits(next(it))",
    ]
    assert_compiles(cases, "self.cells = [2, 7, 1]")


def test_a_generator_may_call_itself():
    definitions = """
        def sums(n, most):
            if n == 0:
                yield ()
            for part in range(1, min(n, most) + 1):
                for rest in sums(n - part, part):
                    yield (part, *rest)
    """
    down = "def down(k):\n    yield k\n    if k:\n        yield from down(k - 1)\ndigits(down(n))"
    assert_compiles(
        ["digits(map(digits, sums(n, 3)))", "len([*sums(n, n)])", down], "", definitions
    )


def test_a_subclass_keeps_its_own_methods():
    definitions = """
        class Step(typing.NamedTuple):
            dx: int
            dy: int
            def __mul__(self, times):
                return Step(self.dx * times, self.dy * times)
            def __eq__(self, other):
                return self.dx == other[0]

        class Span(collections.namedtuple("Span", "start end")):
            def __new__(cls, start, length):
                return super().__new__(cls, start, start + length)

        class Colour(enum.IntEnum):
            WHITE, BLACK = 1, 2
            def __invert__(self):
                return Colour(3 - self)

        class Walls(enum.IntFlag):
            NORTH, SOUTH, EAST = 1, 2, 4

        class Backwards(int):
            def __lt__(self, other):
                return int(self) > other

        THREE = Backwards(3)
    """
    cases = [
        "digits(Step(1, n) * 3)",
        "(Step(n, 1) == (2, 9)) + 2 * ((3, 9) == Step(n, 1))",
        "Span(4, n).end",
        "~Colour(n % 2 + 1)",
        "self.colour = ~self.colour if n % 2 else self.colour\n~self.colour",
        "int(~Walls.SOUTH) + n",
        "(THREE < n) + 2 * (n > THREE)",
    ]
    assert_compiles(cases, "self.colour = Colour.WHITE", definitions)


def test_numpys_scalars_keep_their_types():
    cases = [
        "~(self.small[n] > 0)",
        "(self.small[n] > 0) + (self.small[n] < 0)",
        "self.flag = self.small[n] > 0\n~self.flag",
        "~self.bytes[n % 2]",
        "(n, 9) in self.pairs",
    ]
    setup = """
        self.small, self.flag = np.array([0, 3, -2, 0, 90, 1], np.int8), np.False_
        self.bytes, self.pairs = np.array([1, 200], np.uint8), np.array([[1, 2], [4, 5]])
    """
    assert_compiles(cases, setup)


def test_rows_and_views_see_later_changes():
    cases = [
        "kept = [row for row in self.rows if sum(row) > n]\n"
        "for row in self.rows:\n    row[0] += 10\ndigits([*map(digits, kept)])",
        "parts = [self.line[i:] for i in range(4) if i != n]\n"
        "self.line[3] = 40\ndigits(part.sum() for part in parts)",
        "view = self.line[::-1]\nview[n % 4] = 9\ndigits(self.line)",
    ]
    assert_compiles(cases, "self.rows, self.line = [[1, 0], [2, 2], [0, 5]], np.arange(4)")


def test_match_takes_sequences_apart():
    subjects = ["self.cells[:n]", "(n, 1)", "range(n)", "n or None", "self.line", "iter([n])"]
    patterns = """
match {}:
    case []:
        found = 1
    case [x] | [x, 1]:
        found = 10 + x
    case [x, *_, 4]:
        found = 20 + x
    case [_, *rest]:
        found = digits(rest)
    case _:
        found = -1
found"""
    cases = [patterns.format(subject) for subject in subjects]
    assert_compiles(cases, "self.cells, self.line = [3, 1, 4, 1, 5], np.arange(2)")


HELD = "self.mine = [0, 0]\nself.both = {}"
CHANGED = "self.mine[n % 2] = n\ndigits(self.both[0])"
NARROW = "self.small, self.held = np.array([0, 1, 2, 3, 100, 5], np.int8), {}"
SHARED = [
    (CHANGED, HELD.format("(self.mine, [1, 1])")),
    (CHANGED, HELD.format("[self.mine]")),
    (CHANGED, HELD.format("{0: self.mine}")),
    ("self.rows[0][0] = n\nself.rows[1][0]", "self.rows = [[0, 0]] * 2"),
    (
        "kept = [row for row in self.rows if row[0] != n]\nself.rows[1] = [7, 7]\n"
        "digits([*map(digits, kept)])",
        "self.rows = [[0, 1], [2, 3]]",
    ),
    ("self.held = self.small[n] > 1\n~self.held", NARROW.format("False")),
]


@pytest.mark.parametrize(("case", "setup"), SHARED)
def test_the_state_keeps_what_it_shares_and_the_types_that_it_is_given(case, setup):
    assert_compiles([case], setup)


LEFT_TO_PYTHON = [
    (
        "self.grid[0, n % 2] = n\ndigits(self.line)",
        "self.grid = np.zeros((2, 2), int)\nself.line = self.grid.ravel()",
        "view of an array that changes",
    ),
    ("a = np.arange(6) + n\na[::2] = a[:3]\ndigits(a)", "", "to a part of itself"),
    (
        "def down(k):\n    if k:\n        yield (yield from down(k - 1)) or 7\n    return k\n"
        "digits(down(n))",
        "",
        "what this generator returns",
    ),
    (
        "import copy\nmemo, x = {}, [n]\na, b = copy.deepcopy(x, memo), copy.deepcopy(x, memo)\n"
        "a[0] = 9\nb[0]",
        "",
        "a memo that deepcopy has used",
    ),
    ("(np.array([n / 7]) ** 1.7)[0] * 1000", "", "powers of floats"),
    (
        "self.held = self.small[n]\nself.held + self.held",
        NARROW.format("np.int64(0)"),
        "int8 overflows",
    ),
    (
        # Dropping a generator closes the one that it yields from.
        "def relay(source):\n    yield from source\n"
        "inner = (i for i in range(n))\nnext(relay(inner), 0)\ndigits(inner)",
        "",
        "yields from a generator that is also used elsewhere",
    ),
]


@pytest.mark.filterwarnings("ignore:overflow encountered")
@pytest.mark.parametrize(("case", "setup", "reason"), LEFT_TO_PYTHON)
def test_what_memory_cannot_tell_apart_is_left_to_python(case, setup, reason):
    with pytest.warns(outplay.SlowGameWarning, match=reason):
        assert_same(probe([case], setup), [case], compiled=None)


EQUAL_BUT_DIFFERENT = {
    "a field that == ignores": ("RULES.bonus + n", "RULES = Rules(5)"),
    "a dict's order": ("digits(ORDER.values()) + n", "ORDER[1] = ORDER.pop(1)"),
    "the names of fields": ("HOME.x + n", "HOME = collections.namedtuple('Home', 'y x')(1, 2)"),
    "an item's type": ("isinstance(ITEMS[0], bool) + n", "ITEMS[0] = True"),
}


@pytest.mark.parametrize("name", EQUAL_BUT_DIFFERENT)
def test_a_constant_that_is_equal_to_the_old_one_may_still_differ(name):
    definitions = """
        import dataclasses

        @dataclasses.dataclass
        class Rules:
            bonus: int = dataclasses.field(compare=False)

        RULES, ORDER, ITEMS = Rules(1), {1: 4, 2: 6}, [1, 2]
        HOME = collections.namedtuple("Home", "x y")(1, 2)
    """
    case, change = EQUAL_BUT_DIFFERENT[name]
    kind = probe([case], definitions=definitions)
    before = kind(0, 0).case0(0)
    assert_same(kind, [case])
    exec(change, kind.perform.__globals__)
    assert kind(0, 0).case0(0) != before
    assert_same(kind, [case])


def test_a_constant_is_still_one_when_the_attribute_that_held_it_turns_out_to_change():
    definitions = """
        ROUTES, STEPS = [[1, 2], [1, 2]], tuple(range(3, 23))

        def wander(game, n):
            if game.route[0] + game.steps[n] > 7:
                game.route, game.steps = [n, 2], (*game.steps[1:], n)
    """
    cases = [
        "wander(self, n)\ndigits(self.route is route for route in ROUTES)",
        "wander(self, n)\ndigits((STEPS[n], self.steps[n]))",
    ]
    assert_compiles(cases, "self.route, self.steps = ROUTES[1], STEPS", definitions)
