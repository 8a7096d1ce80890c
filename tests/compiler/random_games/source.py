"""The source of a random game.

The first move is free, and each later one is forced by a checksum of all the states so far. So the
value of a first move depends on every integer at every node below it.
"""

import random
import textwrap

from tests.compiler.random_games.families import ALWAYS, OPTIONAL
from tests.compiler.random_games.grammar import Writer

RULES, STATEMENTS, NESTING = 3, 3, 2

_MODULE = """\
# Seed {seed}: {names}
import outplay
{definitions}

def mixed(total, numbers):
    for number in numbers:
        total = (total * 31 + int(number) % 999_983) % 999_983
    return total

class Base(outplay.Game):
    PLAYERS = 1
    QUICKEST_WIN = False

    def moves(self):
        if self.ply == 0:
            return range(24)
        return [self.checksum % 24] if self.ply < 4 else []

    def value(self):
        return [self.checksum]
{inherited}

class Random(Base):
    def __init__(self):
        self.ply = self.checksum = 0
{starts}

    def perform(self, move):
{dispatch}
        total = mixed(self.checksum, [result])
{folds}
        self.checksum, self.ply = total, self.ply + 1
{methods}
{rules}
"""
_RULE = """
def rule{}(self, move):
    a, b = move - 7, self.checksum % 19 - 6
{}
    return a * 3 + b
"""


def _indented(texts, levels):
    return textwrap.indent("\n".join(map(textwrap.dedent, texts)), "    " * levels)


def source(seed):
    """Consecutive seeds take the optional families in turn, each with up to two others."""
    chance = random.Random(seed)
    chosen = [OPTIONAL[seed % len(OPTIONAL)], *chance.sample(OPTIONAL, chance.randint(0, 2))]
    families = [*ALWAYS, *{family.name: family for family in chosen}.values()]
    writer = Writer(families, chance)
    state = {f"self.{name}": held for f in families for name, held in f.state.items()}
    scope = dict.fromkeys(["move", "a", "b"], "int")
    bodies = [writer.block(STATEMENTS, NESTING, scope) for _ in range(RULES)]
    calls = (f"if move % {RULES} == {n}:\n    result = self.rule{n}(move)" for n in range(RULES))
    return _MODULE.format(
        seed=seed,
        names=", ".join(family.name for family in families),
        definitions=_indented((family.definitions for family in families), 0),
        inherited=_indented((family.inherited for family in families), 1),
        starts=_indented((f"{n} = {writer.expand(s.start, 0, {})}" for n, s in state.items()), 2),
        dispatch=_indented(calls, 2),
        folds=_indented((f"total = mixed(total, {s.ints.format(n)})" for n, s in state.items()), 2),
        methods=_indented((family.methods for family in families), 1),
        rules=_indented((_RULE.format(n, _indented([b], 1)) for n, b in enumerate(bodies)), 1),
    )
