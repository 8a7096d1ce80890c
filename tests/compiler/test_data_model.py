"""A class's own methods are called just where Python calls them, or the line is refused."""

import pytest

import outplay
from tests.compiler.probes import assert_compiles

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
