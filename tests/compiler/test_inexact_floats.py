"""NumPy's last bits may reach an estimate, but never decide a comparison or a rounding."""

import numpy as np
import pytest

import outplay
from outplay.compiler import lowering
from outplay.errors import CompileError
from tests.compiler.probes import loaded

RULES = """
import math
import numpy as np
import outplay

class Weighed(outplay.Game):
    PLAYERS = 1

    def __init__(self, weights):
        self.weights, self.cells = np.array(weights), np.zeros(3)

    def moves(self):
        return [cell for cell in range(3) if not self.cells[cell]] if self.cells.sum() < 2 else []

    def perform(self, cell):
        self.cells[cell] = 1

    def value(self):
        x = self.weights @ self.cells
        return [{}]
"""


def solved(expression, weights):
    game = loaded(RULES.format(expression))["Weighed"](weights)
    return outplay.Engine(table_mb=1, compiled=True).solve(game).score.value, game


DECISIONS = "(x > 0.3) + int(10 * x) + round(5 * x) + (x == 0.75) + math.floor(100 * np.tanh(x))"


@pytest.mark.parametrize("weights", [[0.137, 0.219, 0.871], [0.25, 0.5, 0.0]])
def test_a_decision_that_is_in_no_doubt_compiles(weights):
    found, game = solved(DECISIONS, weights)
    ends = []
    for empty in range(3):
        game.cells = 1.0 - np.eye(3)[empty]
        ends += game.value()
    assert found == max(ends)


@pytest.mark.parametrize("expression", ["int(x > 0.3)", "math.floor(1e6 * (x - 0.3))"])
def test_a_decision_that_a_last_bit_could_turn_is_left_to_python(expression):
    with pytest.raises(CompileError, match="last bits"):
        solved(expression, [0.1, 0.2, 0.05])


def test_an_estimate_that_is_only_clamped_has_no_checks():
    expression = "max(0.3, min(1.0, float(np.maximum(np.tanh(x), 0)))) + (self.cells[0] > 0.5)"
    game = loaded(RULES.format(expression))["Weighed"]([0.1, 0.2, 0.05])
    assert "rounding error" not in lowering.listing(game)
