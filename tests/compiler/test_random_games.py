"""A seeded sample of random classes. `python -m tests.compiler.random_games` tries many more."""

import pytest

import outplay
from outplay.compiler import ir
from outplay.compiler.front.kinds import numbers
from tests.compiler.probes import loaded
from tests.compiler.random_games import oracle
from tests.compiler.random_games.families import OPTIONAL, hooks
from tests.compiler.random_games.source import leading, source
from tests.compiler.random_games.trial import Verdict, judge

_SMALL = """
import math
import outplay

class Random(outplay.Game):
    PLAYERS, total = 1, 0

    def moves(self):
        return [] if self.total else range(1, 5)

    def perform(self, move):
        self.total = {}

    def value(self):
        return [self.total]
"""


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(len(OPTIONAL)), ids=[family.name for family in OPTIONAL])
def test_a_random_class_gets_the_answers_that_its_rules_give(seed):
    verdict, detail = judge(source(seed))
    if "a part of itself" in detail:  # rightly refused, so the family's next class is tried
        verdict, detail = judge(source(seed := seed + len(OPTIONAL)))
    allowed = [
        Verdict.AGREED,
        Verdict.RAISED,
        *[Verdict.REFUSED] * (not leading(seed, OPTIONAL).compiles),
    ]
    assert verdict in allowed, f"{detail}\n{source(seed)}"


@pytest.mark.parametrize("seed", range(4))
def test_the_hooks_of_a_random_parent_are_true(seed):
    parent = loaded(source(seed, [hooks.FAMILY]))["Parent"]
    scores = outplay.Engine(table_mb=1, compiled=False).analyse(parent())
    for move, (value, plies) in oracle.answers(parent).items():
        assert (scores[move].value, scores[move].plies) == (value, plies)
        assert (value > 0) == (parent().nimber(move) == 0)


def test_a_wrong_operator_is_noticed(monkeypatch):
    wrong = numbers.OPERATORS["^"]._replace(op=ir.Op.OR)
    monkeypatch.setitem(numbers.OPERATORS, "^", wrong)
    assert judge(_SMALL.format("move ^ 5")).verdict is Verdict.MISMATCH


def test_an_answer_is_judged_though_the_class_runs_as_python(monkeypatch):
    uncompiled = _SMALL.format("int(math.gamma(move))")
    assert judge(uncompiled).verdict is Verdict.REFUSED
    monkeypatch.setattr(oracle, "_answer", lambda *_: (-1, None))
    assert judge(uncompiled).verdict is Verdict.MISMATCH
