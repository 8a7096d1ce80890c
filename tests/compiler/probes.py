"""Games made from source text, which hold compiled code against Python."""

import itertools
import linecache
import textwrap

import outplay

INPUTS = range(6)

_files = itertools.count()
_PROBE = """
import collections, enum, itertools, operator, typing
import numpy as np
import outplay
{definitions}

class Probe(outplay.Game):
    PLAYERS = 1

    def __init__(self, case, n):
        self.case, self.n, self.ply, self.out = case, n, 0, 0
{setup}

    def moves(self):
        return range(self.ply < 2)

    def perform(self, move):
        self.case, self.n, self.ply = self.case, self.n, self.ply + 1
        if self.ply == 2:  # below the root, where only the search goes
{dispatch}

    def value(self):
        return [self.out]
{methods}

def digits(numbers):
    total = 1
    for number in numbers:
        total = (total * 31 + int(number)) % 999_983
    return total
"""


def loaded(source, **names):
    """The globals of a module with this source, whose lines an error can show."""
    file, scope = f"probe{next(_files)}.py", {"__name__": __name__, **names}
    linecache.cache[file] = len(source), None, source.splitlines(True), file
    exec(compile(source, file, "exec"), scope)
    return scope


def _indented(text, levels):
    return textwrap.indent(textwrap.dedent(text).strip(), "    " * levels)


def probe(cases, setup="", definitions=""):
    """One class for many cases. A case is a function of `n` whose last line is its result.

    `Probe(place, n)` is worth that of the case at this place. `digits` folds a sequence to an int.
    """
    calls, methods = [], []
    for place, case in enumerate(cases):
        *steps, result = textwrap.dedent(case).strip().splitlines()
        body = _indented("\n".join([*steps, f"return {result}"]), 2)
        methods.append(f"\n    def case{place}(self, n):\n{body}")
        calls.append(f"if self.case == {place}:\n    self.out = int(self.case{place}(self.n))")
    source = _PROBE.format(
        definitions=_indented(definitions, 0),
        setup=_indented(setup, 2),
        dispatch=_indented("\n".join(calls), 3),
        methods="\n".join(methods),
    )
    return loaded(source)["Probe"]


def _outcome(function, game):
    try:
        return function(game)
    except outplay.OutplayError:
        raise
    except Exception as error:
        return type(error)


def _played(game):
    game.perform(0)
    game.perform(0)
    return game.out


def assert_same(kind, cases, compiled=True):
    """Each case must give what Python gives, or raise what Python raises, for each input."""
    engine = outplay.Engine(table_mb=1, compiled=compiled)
    # The largest first, so that the ranges which are compiled for hold all the others.
    for place, case in reversed([*enumerate(cases)]):
        expected = {n: _outcome(_played, kind(place, n)) for n in INPUTS}
        assert NameError not in expected.values(), case
        found = {
            n: _outcome(lambda game: engine.solve(game).score.value, kind(place, n))
            for n in reversed(INPUTS)
        }
        assert found == expected, (case, found, expected)


def assert_compiles(cases, setup="", definitions=""):
    assert_same(probe(cases, setup, definitions), cases)
