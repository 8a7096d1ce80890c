"""Integers behave as Python's do, or raise."""

import random

import pytest

import outplay
from tests.compiler.probes import assert_compiles

CONSTANTS = [0, 1, 2, 3, 7, 63, 64, 255, 2**31, 2**32 - 1, 2**63, 2**64 - 1, 2**100 + 7, 2**200]
BINARY = ["+", "-", "*", "&", "|", "^", "<", "<=", "==", "!=", ">", ">="]
FORMS = [
    "(~{})",
    "(-{})",
    "(not {})",
    "abs({})",
    "({}).bit_count()",
    "({}).bit_length()",
    "min({}, {})",
    "max({}, {})",
    "({} // ({} or 5))",
    "({} % ({} or -9))",
    "({} << ({} & 31))",
    "({} >> ({} & 127))",
    "({} << 9)",
    "({} >> 65)",
    "({} and {})",
    "({} if {} else {})",
    "divmod({}, 1000003)[{} & 1]",
    "({}, {}, 5)[{} % 3 - 1]",
]
PRIME = 999_999_937


def expression(chance, depth):
    if depth == 0:
        constant = chance.choice(CONSTANTS) * chance.choice([1, 1, -1])
        return chance.choice(["self.a", "self.b", "self.c", "self.d", f"({constant})"])
    form = chance.choice([*FORMS, *(f"({{}} {op} {{}})" for op in BINARY)])
    return form.format(*(expression(chance, chance.randrange(depth)) for _ in range(3)))


def calculator(sources):
    """A game whose moves each evaluate one expression. It has no source file."""
    cases = "".join(
        f"        if move == {n}: self.out = ({source}) % {PRIME}\n"
        for n, source in enumerate(sources)
    )
    scope = {"outplay": outplay}
    exec(
        f"""
class Calculator(outplay.Game):
    PLAYERS = 1
    QUICKEST_WIN = False
    def __init__(self, a, b, c, d):
        self.a, self.b, self.c, self.d, self.out = a, b, c, d, -1
    def moves(self):
        return range({len(sources)} if self.out < 0 else 0)
    def perform(self, move):
{cases}        self.a, self.b, self.c, self.d = self.a, self.b, self.c, self.d
    def value(self):
        return (self.out,)
""",
        scope,
    )
    return scope["Calculator"]


@pytest.mark.filterwarnings("ignore:Bitwise inversion")
@pytest.mark.parametrize("seed", range(8))
def test_random_expressions_give_pythons_result(seed):
    chance = random.Random(seed)
    sources = [expression(chance, 3) for _ in range(40)]
    kind, engine = calculator(sources), outplay.Engine(compiled=True)
    spans = [(0, 2**64 - 1), (-(2**63), 2**63 - 1), (-128, 127), (0, 2**130 - 1)]
    for round_ in range(40):
        values = [
            chance.choice(
                [low, high, 0, 1, chance.randint(low, high), chance.randint(low, high) >> 30]
            )
            for low, high in spans
        ]
        game = kind(*(values if round_ > 1 else [span[round_] for span in spans]))
        for move, score in engine.analyse(game).items():
            expected = game.copy()
            expected.perform(move)
            assert score.value == expected.out, (sources[move], vars(game))


class BitCounter(outplay.Game):
    PLAYERS = 1

    def __init__(self):
        self.board, self.count = 2**63 + 1, 0

    def moves(self):
        return [0] if self.board else []

    def perform(self, move):
        while self.board:
            self.board &= self.board - 1
            self.count += 1

    def value(self):
        return (self.count,)


def test_an_unsigned_board_does_not_turn_into_a_float():
    assert outplay.Engine(compiled=True).solve(BitCounter()).score.value == 2


class Tripler(outplay.Game):
    PLAYERS = 1

    def __init__(self, steps):
        self.number, self.steps = 1, steps

    def moves(self):
        return [0] if self.steps else []

    def perform(self, move):
        self.number *= 3
        self.steps -= 1

    def value(self):
        return (self.number % PRIME,)


def test_integers_widen_by_themselves_up_to_256_bits_and_then_raise():
    engine = outplay.Engine(compiled=True)
    for steps in (10, 30, 70, 160):
        assert engine.solve(Tripler(steps)).score.value == 3**steps % PRIME
    with pytest.raises(
        OverflowError, match=r"test_integers.py, line \d+: an integer grew"
    ) as caught:
        engine.solve(Tripler(300))
    assert isinstance(caught.value, outplay.GameError)


def test_a_constant_table_of_any_width_is_read_at_the_right_place():
    """A board of 13 by 13 takes three words, and a negative one of 256 bits five."""
    tables = {
        "TWO": [3**70 + n for n in range(20)],
        "THREE": [(1 << 168 - n) + n for n in range(20)],
        "FOUR": [5**100 - n for n in range(20)],
        "FIVE": [n - (1 << 256) + 1 for n in range(20)],
    }
    assert_compiles(
        [f"{name}[3 * n] % {PRIME}" for name in tables],
        definitions="\n".join(f"{name} = {table}" for name, table in tables.items()),
    )


def test_floor_division_of_large_floats_breaks_ties_as_python_does():
    """Between 2**51 and 2**52, a quotient can come out half way between two whole numbers."""
    quotient = "int({}(1e16 + 14 * n + 2 * k) // 3.0) % 1000"
    assert_compiles([f"digits({quotient.format(sign)} for k in range(12))" for sign in "+-"])


def test_floor_division_of_float32_rounds_at_each_step_as_numpy_does():
    quotient = "int(np.float32({}(1e7 + 12 * n + k)) // np.float32(0.3))"
    assert_compiles([f"digits({quotient.format(sign)} for k in range(12))" for sign in "+-"])
