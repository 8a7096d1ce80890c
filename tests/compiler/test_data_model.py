"""A class's own methods are called just where Python calls them, or the line is refused."""

import pytest

import outplay
from tests.compiler.probes import assert_compiles, assert_same, probe

SPECIAL = """
    import functools

    class Vector:
        def __init__(self, x):
            self.x = x
        def __sub__(self, other):
            return self.x - other.x
        def __rsub__(self, other):
            return 77
        def __lt__(self, other):
            return 5
        def __gt__(self, other):
            return 6

    class Step(Vector):
        pass

    class Jump(Vector):
        def __rsub__(self, other):
            return 88

    class Tall(typing.NamedTuple):
        x: int
        def __bool__(self):
            return self.x > 2

    class Parity(typing.NamedTuple):
        x: int
        def __ne__(self, other):
            return self.x % 2 != other.x % 2

    class Mark(enum.Enum):
        CROSS = 1
        def __format__(self, spec):
            return "x"

    class Holder(typing.Generic[typing.AnyStr]):
        size = 4

    class Registry:
        def __class_getitem__(cls, key):
            return Vector

    class Remembering:
        def __iter__(self):
            return iter((1, 2))
        @functools.cache
        def __contains__(self, item):
            return item > 3

    class Keeping:
        def __init__(self):
            self.size = 1
        def __delattr__(self, name):
            pass

    class Alike(dict):
        def __eq__(self, other):
            return True
"""


def assert_refused(case, reason, setup="", definitions=""):
    with pytest.raises(outplay.CompileError, match=reason):
        assert_compiles([case], setup, definitions)


def test_the_special_method_is_the_one_that_python_chooses():
    cases = [
        "Vector(n) - Step(1)",
        "Vector(n) - Jump(1)",
        "Vector(n) < Step(1)",
        "tall = Tall(n) if n else None\n1 if tall else 0",
        "Parity(n) != Parity(1)",
        "len(f'{Mark.CROSS}')",
        "Holder[str]().size + len(list[int](range(n)))",
    ]
    assert_compiles(cases, definitions=SPECIAL)


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        ("n in Remembering()", "not a plain method"),
        ("Registry[n] is Vector", "is indexed"),
        ("kept = Keeping()\ndel kept.size\nhasattr(kept, 'size')", "its own __delattr__"),
        ("Alike() != {n: 1}", "give it a __ne__"),
    ],
)
def test_a_special_method_that_cannot_be_followed_is_refused(case, reason):
    assert_refused(case, reason, definitions=SPECIAL)


@pytest.mark.parametrize("case", ["self.one == self.other", "ONE != OTHER", "ONE in [n, OTHER]"])
def test_objects_that_compare_their_contents_in_c_are_not_compared_by_identity(case):
    setup = "self.one, self.other = SimpleNamespace(x=1), SimpleNamespace(x=1)"
    definitions = "from types import SimpleNamespace\nONE, OTHER = b'ab', bytes([97, 98])"
    assert_refused(case, "is not compiled", setup, definitions)


def test_a_dtype_equals_what_names_it():
    names = ["np.int8", "int", "'int8'", "self.grid.dtype", "(self.grid * 0.5).dtype"]
    cases = [f"(self.grid.dtype == {name}) + 2 * ({name} != self.grid.dtype)" for name in names]
    assert_compiles(cases, "self.grid = np.zeros(3, np.int8)")


CONTAINERS = """
    import copy
    from collections import Counter, OrderedDict
    from collections.abc import Mapping

    class Board(Mapping):
        def __init__(self, piece):
            self.piece = piece
        def __getitem__(self, square):
            return self.piece + 5
        def __iter__(self):
            return iter([(0, 1), (1, 1)])
        def __len__(self):
            return 2

    class Row(list):
        def index(self, item):
            return 0

    class Generous(dict):
        def get(self, key, default=None):
            return 9

    class Doubling(OrderedDict):
        def __setitem__(self, key, value):
            super().__setitem__(key, 2 * value)

    class Logged(dict):
        def __init__(self):
            self._keys = [1]

    class Square:
        def __init__(self, x):
            self.x = x
        def __eq__(self, other):
            return other == (self.x, 0)
        def __hash__(self):
            return hash((self.x, 0))
"""


def test_a_container_of_the_users_own_is_read_as_python_reads_it():
    cases = [
        "sum(dict(Board(n)).values())",
        "sum(Counter(Board(n)).values())",
        "row = Row([5, 6, n])\nrow.remove(6)\ndigits(row)",
        "Square(n) in {Square(1), None}",
    ]
    assert_compiles(cases, definitions=CONTAINERS)


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        ("copy.copy(Generous()).get(n, 1)", "give it a __copy__"),
        ("Doubling({1: n})[1]", "its own __setitem__"),
        ("len(Logged())", "another name"),
        ("Square(n) in {(1, 0): 2, (2, 0): 3}", "use one kind"),
        ("(n, 0) in {Square(1)}", "use one kind"),
    ],
)
def test_a_container_that_would_behave_otherwise_is_refused(case, reason):
    assert_refused(case, reason, definitions=CONTAINERS)


def test_a_slice_of_flat_is_an_array():
    cases = ["digits(self.grid.flat[:n] * 2)", "(self.grid.T.flat[::4] + n).sum()"]
    assert_compiles(cases, "self.grid = np.arange(9).reshape(3, 3)")
    assert_refused("grid = np.zeros(4)\ngrid.flat[1:3] = [n]\ngrid.sum()", "use a loop")


UNCERTAIN = """
    from collections import defaultdict, deque

    class Lenient(enum.IntEnum):
        ONE = 1
        @classmethod
        def _missing_(cls, value):
            return cls.ONE

    class Shy:
        @property
        def size(self):
            raise AttributeError
"""


@pytest.mark.filterwarnings("ignore:.*cannot be compiled")
@pytest.mark.parametrize(
    "expression",
    [
        "len(defaultdict(int) | {n: 1})",
        "deque([n]) < deque([2])",
        "{1: 2}.keys() <= {n}",
        "{n} in {frozenset({1})}",
        "Lenient(n)",
        "hasattr(Shy(), 'size')",
    ],
)
def test_a_handler_does_not_run_for_what_only_compiled_code_cannot_do(expression):
    cases = [f"try:\n    found = {expression}\nexcept Exception:\n    found = -7\nfound"]
    assert_same(probe(cases, definitions=UNCERTAIN), cases, compiled=None)


def test_cached_closures_of_one_function_keep_their_results_apart():
    definitions = """
        import functools

        def counter(start, other):
            @functools.cache
            def count(n):
                return start if n < 1 else count(n - 1) + other(n - 1)
            return count

        OUTER = counter(1, counter(5, lambda n: 0))
    """
    assert_compiles(["OUTER(n)"], definitions=definitions)
