"""What goes wrong in one call is not held against the next."""

import os
import subprocess
import sys

import pytest

import outplay
from outplay import Engine
from outplay.compiler import catalog, lowering


def doubling():
    """A new class, of which this process knows nothing."""

    class Doubling(outplay.Game):
        PLAYERS = 1

        def __init__(self, left, number=1):
            self.left, self.number = left, number

        def moves(self):
            return [0] if self.left else []

        def perform(self, move):
            if self.left == 500:
                open(os.devnull).close()
            self.left, self.number = self.left - 1, self.number * 2 if self.left < 400 else 1

        def value(self):
            return (self.number % 7,)

    return Doubling


def limits_for(game):
    return catalog.find(game)[0].program.limits


def test_a_line_that_one_search_reached_does_not_stop_the_next():
    kind, engine = doubling(), Engine(compiled=True)
    for _ in range(3):
        with pytest.raises(outplay.CompileError, match="open"):
            engine.search(kind(501), depth=3)
        assert engine.search(kind(501), depth=1).score.value == 1


def test_an_engine_stops_trying_a_program_that_fails_twice_in_a_row():
    kind, engine = doubling(), Engine()

    def is_compiled(depth):
        return engine.search(kind(501), depth=depth).compiled

    with pytest.warns(outplay.SlowGameWarning, match="open"):
        assert [*map(is_compiled, (3, 1, 3, 3, 1))] == [False, True, False, False, False]
    engine.clear()
    assert is_compiled(1)


@pytest.mark.thorough
def test_a_search_that_overflows_leaves_the_narrow_program_for_smaller_ones():
    kind, engine = doubling(), Engine(compiled=True)
    narrow = limits_for(kind(399))
    with pytest.raises(OverflowError):
        engine.search(kind(399), depth=399)
    assert limits_for(kind(399)) == limits_for(doubling()(399)) == narrow
    for depth in (3, 100, 3, 100, 100, 3):
        assert engine.search(kind(399), depth=depth).score.value == 2**depth % 7


def test_a_position_that_is_refused_does_not_condemn_the_others():
    kind, engine = doubling(), Engine(compiled=True)
    with pytest.raises(outplay.CompileError, match="256 bits"):
        engine.search(kind(3, 1 << 400), depth=1)
    assert engine.search(kind(3), depth=1).score.value == 2


@pytest.mark.parametrize(
    "failure, raised",
    [
        (MemoryError, outplay.OutplayError),
        (RecursionError, outplay.CompileError),
        (KeyboardInterrupt, KeyboardInterrupt),
    ],
)
def test_a_compiling_that_is_cut_short_is_tried_again(failure, raised, monkeypatch):
    def fail(*args):
        raise failure

    kind, engine = doubling(), Engine(compiled=True)
    with monkeypatch.context() as patch:
        patch.delenv("OUTPLAY_DEBUG")
        patch.setattr(catalog, "_stored", lambda game: ())
        patch.setattr(lowering, "translate", fail)
        with pytest.raises(raised):
            engine.search(kind(3), depth=1)
    assert engine.search(kind(3), depth=1).score.value == 2


CTRL_C_IN_IMPORT = """
import signal, sys, outplay
from outplay.games import TicTacToe
class Finger:
    def find_spec(self, name, *args):
        if name == sys.argv[1]:
            sys.argv[1] = None
            signal.raise_signal(signal.SIGINT)
sys.meta_path.insert(0, Finger())
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    outplay.perft(TicTacToe(), 2)
except KeyboardInterrupt:
    print("interrupted", outplay.perft(TicTacToe(), 2))
"""


@pytest.mark.thorough
@pytest.mark.parametrize(
    "module", ["llvmlite.binding.value", "numba.core.ir", "numba.cpython.slicing"]
)
def test_ctrl_c_while_the_compiler_loads_leaves_it_whole(module, tmp_path):
    command = [sys.executable, "-W", "error", "-c", CTRL_C_IN_IMPORT, module]
    env = os.environ | {"OUTPLAY_CACHE": str(tmp_path)}
    assert subprocess.check_output(command, env=env, text=True) == "interrupted 72\n"
