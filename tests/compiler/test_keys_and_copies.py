"""Keys, items and copies are told apart, or not, as they are in Python."""

import pytest

from outplay.errors import CompileError
from tests.compiler.probes import assert_compiles

DEFINITIONS = """
    import copy, dataclasses, heapq, math

    @dataclasses.dataclass(frozen=True)
    class Frozen:
        held: object

    class Piece:
        def __init__(self, worth):
            self.worth = worth

    class Unsound(Piece):
        def __eq__(self, other):
            return self.worth == other.worth
        __hash__ = object.__hash__

    EMPTY, KING, NOBODY, ONE = Piece(0), Piece(9), object(), Frozen(1)
"""


def test_a_bad_key_or_argument_raises():
    cases = [
        "len({Frozen([n]): 1})",
        "len({Frozen((n, Frozen({1: 2}))): 1})",
        "len({Frozen(n): 1, Frozen((n, 2)): 2})",
        "((n, 1) in {1: 1}.items()) + (([n] if n > 4 else n, 1) in {1: 1}.items())",
        "round(n, 1.0)",
        "[1, 2].index(2, n / 1)",
        "heapq.heapify((n,))\nn",
        "len(collections.defaultdict(n or None))",
    ]
    assert_compiles(cases, "", DEFINITIONS)


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        ("len({Unsound(n): 1, Unsound(2): 2})", "hashed by its identity"),
        ("x = math.nan * n\nx in [x]", "NaN is compared"),
        ("a = np.arange(3)\nb, c = copy.deepcopy([a, a[1:]])\nb[1] = n\nc[0]", "two views"),
    ],
)
def test_what_only_identity_would_decide_is_left_to_python(case, reason):
    with pytest.raises(CompileError, match=reason):
        assert_compiles([case], "", DEFINITIONS)


def test_a_games_copy_keeps_its_constants_and_a_deep_copy_does_not():
    cases = [
        f"{change}twin = {copied}\n{test}"
        for copied in ("self.copy()", "copy.deepcopy(self)", "copy.copy(self)")
        for change, test in (
            ("", "digits(piece is KING for piece in twin.row)"),
            ("self.row[n % 3] = KING\n", "digits(piece == KING for piece in twin.row)"),
            ("", "(twin.winner is NOBODY) + 2 * (twin.row[2] is self.row[2])"),
            ("self.last = ONE if n % 2 else Frozen(1)\n", "twin.last is ONE"),
        )
    ]
    setup = "self.row, self.winner, self.last = [EMPTY, KING, Piece(3)], NOBODY, ONE"
    assert_compiles(cases, setup, DEFINITIONS)
