"""The source of a random game.

The first move is free, and each later one is forced by a checksum of all the states so far. So the
value of a first move depends on every integer at every node below it.
"""

import random
import textwrap

from tests.compiler.random_games.families import ALWAYS, OPTIONAL
from tests.compiler.random_games.grammar import Writer

RULES, STATEMENTS, NESTING = 3, 3, 2
KNOB_VALUES = [-2, -1, 0, 1, 2, 3, 5, 8, 300, 70_000]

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
        total = mixed(self.checksum, [{results}])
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


def leading(seed, families):
    """Consecutive seeds take the families in turn."""
    return families[seed % len(families)]


def source(seed, families=OPTIONAL):
    """A class of the seed's family, with up to two others mixed in."""
    chance, leader = random.Random(seed), leading(seed, families)
    if leader.module:
        return f"# Seed {seed}: {leader.name}\n{leader.module(chance)}"
    others = chance.sample([family for family in OPTIONAL if family.mixes], chance.randint(0, 2))
    families = [*ALWAYS, *{family.name: family for family in [leader, *others]}.values()]
    writer = Writer(families, chance)
    state = {f"self.{name}": held for f in families for name, held in f.state.items()}
    scope = dict.fromkeys(["move", "a", "b"], "int")
    bodies = [writer.block(STATEMENTS, NESTING, scope) for _ in range(RULES)]
    if leader.singles:
        bodies[0] += "\n" + writer.expand(chance.choice(leader.singles), 2, scope)
    knobs = chance.sample(list(leader.knobs), chance.choice([1, 1, 2])) if leader.knobs else []
    calls = (f"if move % {RULES} == {n}:\n    result = self.rule{n}(move)" for n in range(RULES))
    text = _MODULE.format(
        seed=seed,
        names=", ".join(family.name for family in families),
        definitions=_indented((family.definitions for family in families), 0),
        inherited=_indented((family.inherited for family in families), 1),
        starts=_indented((f"{n} = {writer.expand(s.start, 0, {})}" for n, s in state.items()), 2),
        dispatch=_indented(calls, 2),
        results=", ".join(["result", *knobs]),
        folds=_indented((f"total = mixed(total, {s.ints.format(n)})" for n, s in state.items()), 2),
        methods=_indented((family.methods for family in families), 1),
        rules=_indented((_RULE.format(n, _indented([b], 1)) for n, b in enumerate(bodies)), 1),
    )
    return text + _settings([leader.knobs[knob] for knob in knobs], chance) if knobs else text


def _settings(changes, chance):
    """Five values, and then one of them again. A second knob turns only now and then."""
    values = chance.sample(KNOB_VALUES, 5)
    values.append(chance.choice(values[:-1]))
    settings = [(n, values[step // 4])[: len(changes)] for step, n in enumerate(values)]
    steps = (f"n = setting[{place}]\n{change}" for place, change in enumerate(changes))
    return f"SETTINGS = {settings}\n\ndef change(game, setting):\n{_indented(steps, 1)}\n"
