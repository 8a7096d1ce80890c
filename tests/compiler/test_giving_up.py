"""When the compiler cannot work at all, it says so and Python gives the answer."""

import sys

import pytest

import outplay
from outplay.compiler import availability, lowering
from tests.compiler.probes import assert_same, probe


def test_an_unknown_python_is_named_once_for_each_engine(monkeypatch):
    monkeypatch.setattr(availability, "PYTHONS", ((3, 1), (3, 2)))
    version = "{}.{}".format(*sys.version_info)
    for engine in (outplay.Engine(), outplay.Engine()):
        with pytest.warns(outplay.SlowGameWarning) as caught:
            for worth in (1, 2, 3):
                assert engine.solve(probe([f"n + {worth}"])(0, 4)).score.value == 4 + worth
        (warning,) = caught
        assert f"CPython 3.1 to 3.2, not of cpython {version}; upgrade" in str(warning.message)
    with pytest.raises(outplay.CompileError, match="no game can be compiled"):
        outplay.Engine(compiled=True).solve(probe(["n"])(0, 4))


@pytest.fixture
def crashing(monkeypatch):
    monkeypatch.setattr(lowering, "translate", lambda *args: {}["a slip"])
    return probe(["n * 271"])


def test_a_crash_of_the_compiler_is_a_warning_to_a_user(crashing, monkeypatch):
    monkeypatch.delenv("OUTPLAY_DEBUG")
    with pytest.warns(outplay.SlowGameWarning, match="compiler itself failed.*a slip"):
        assert_same(crashing, ["n * 271"], compiled=None)


def test_a_crash_of_the_compiler_is_a_failure_in_tests(crashing):
    with pytest.raises(KeyError, match="a slip"):
        outplay.Engine().solve(crashing(0, 1))
