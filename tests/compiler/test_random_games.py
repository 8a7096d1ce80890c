"""A seeded sample of random classes. `python -m tests.compiler.random_games` tries many more."""

import pytest

from outplay.compiler import ir
from outplay.compiler.front.kinds import numbers
from tests.compiler.random_games.families import OPTIONAL
from tests.compiler.random_games.source import source
from tests.compiler.random_games.trial import Verdict, judge


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(len(OPTIONAL)))
def test_a_random_class_compiles_to_what_it_gives_in_python(seed):
    verdict, detail = judge(source(seed))
    assert verdict is Verdict.AGREED, f"{detail}\n{source(seed)}"


def test_a_wrong_operator_is_noticed(monkeypatch):
    wrong = numbers.OPERATORS["^"]._replace(op=ir.Op.OR)
    monkeypatch.setitem(numbers.OPERATORS, "^", wrong)
    # Under another name, so that the cache never gives this code to the real class.
    renamed = source(0).replace("Random", "Miscompiled") + "Random = Miscompiled"
    assert judge(renamed).verdict is Verdict.MISMATCH
