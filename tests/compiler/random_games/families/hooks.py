"""A parent whose hooks are true, and a subclass that changes its rules.

The parent is a subtraction game on three heaps, so Grundy's numbers say who wins. A move is four
times the heap, plus the count that is taken from it.
"""

import textwrap

from tests.compiler.random_games.grammar import Family

_MODULE = """\
import outplay

GRUNDY = {grundy}

class Rules(outplay.Game):
    QUICKEST_WIN = {quickest}
    TAKES, PRIZE = {takes}, {prize}

    def __init__(self):
        self.heaps, self.player, self.last = {heaps}, 0, 0

    def allows(self, heap, count):
        return count <= self.heaps[heap]

    def winner(self):
        return 1 - self.player

    def turn(self):
        return self.player

    def moves(self):
        return [4 * h + count for h in range(3) for count in self.TAKES if self.allows(h, count)]

    def perform(self, move):
        self.heaps[move // 4] -= move % 4
        self.player, self.last = 1 - self.player, move

    def value(self):
        first = 0 if self.moves() else -self.PRIZE if self.winner() else self.PRIZE
        return first, -first

class Parent(Rules):
    def nimber(self, move=0):
        total = 0
        for heap, size in enumerate(self.heaps):
            total ^= GRUNDY[size - move % 4 if heap == move // 4 else size]
        return total
{hooks}
{family}
"""
# Each list has ways to write one hook.
_HOOKS = [
    ["BEST_RESULT = {prize}"],
    [
        "def table_key(self):\n    return tuple(sorted(self.heaps))",
        "def table_key(self):\n    return sum(1 << 2 * size for size in self.heaps)",
    ],
    [
        "def score_bounds(self):\n"
        "    known = {prize} if self.nimber() else -{prize}\n"
        "    soonest, latest = (known, 0), (known, sum(self.heaps))\n"
        "    return (latest, soonest) if known > 0 else (soonest, latest)",
        "def score_bounds(self):\n    return (-{prize}, 0), ({prize}, 1)",
    ],
    [
        "def candidate_moves(self):\n    return [m for m in self.moves() if not self.nimber(m)]",
        "def candidate_moves(self):\n"
        "    return [m for m in self.moves() if self.heaps.index(self.heaps[m // 4]) == m // 4]",
        "def candidate_moves(self):\n"
        "    return [4 * h + n for h in range(3) for n in {takes} if n <= self.heaps[h]]",
    ],
]
_ORDERING = "def move_priority(self, move):\n    return -self.nimber()"
_CHANGES = [
    "def value(self):\n    return super().value()[::-1]",
    "def value(self):\n    return tuple(v * (1 + self.last % 3) for v in super().value())",
    "def value(self):\n    return (0, 0) if self.last == {move} else super().value()",
    "def moves(self):\n    return [m for m in super().moves() if m != self.last]",
    "def moves(self):\n    return [m for m in super().moves() if self.player or m != {move}]",
    "def moves(self):\n    return [] if self.heaps == {rare} else super().moves()",
    "def perform(self, move):\n    super().perform(move)\n    self.player ^= move == {move}",
    "def perform(self, move):\n    super().perform(move)\n    self.heaps[0] -= self.heaps[0] == 1",
    "def allows(self, heap, count):\n    return count <= self.heaps[heap] - (heap == 1)",
    "def winner(self):\n    return self.player",
    "def winner(self):\n    return self.last // 4 % 2",
    "TAKES = {others}",
    "PRIZE = -{prize}",
    "PRIZE = {prize} + 2",
    "@property\ndef PRIZE(self):\n    return 1 + self.last // 4",
    "def __init__(self):\n    super().__init__()\n    self.TAKES = {others}",
    "def turn(self):\n    return self.player if sum(self.heaps) > 2 else 0",
    "QUICKEST_WIN = not Rules.QUICKEST_WIN",
    "def __repr__(self):\n    return 'no change to the rules'",
]
_FAMILIES = [
    "class Random(Parent):\n{change}",
    "class Child(Parent):\n{change}\n\nclass Random(Child):\n    pass",
    "class Twist:\n{change}\n\nclass Random(Twist, Parent):\n    pass",
    "class Twist(Rules):\n{change}\n\nclass Random(Parent, Twist):\n    pass",
    "class Random(Parent):\n{change}\n\n    def plies_left(self):\n        return 20",
]
_TAKES = [(1, 2), (1, 3), (1, 2, 3), (2, 3)]


def _grundy(takes, largest):
    numbers = []
    for size in range(largest + 1):
        reached = {numbers[size - count] for count in takes if count <= size}
        numbers.append(min(set(range(4)) - reached))
    return numbers


def _module(chance):
    takes, others = chance.sample(_TAKES, 2)
    heaps = chance.choice([[3, 3, 3], [2, 3, 4], [4, 4, 1], [3, 2, 3], [2, 5, 2]])
    facts = {
        "takes": takes,
        "others": others,
        "prize": chance.randint(1, 3),
        "move": 4 * chance.randrange(3) + takes[0],
        "rare": [chance.randint(0, size - 1) for size in heaps],
    }

    def member(template):
        return textwrap.indent(template.format(**facts), "    ")

    hooks = [chance.choice(ways) for ways in chance.sample(_HOOKS, chance.randint(2, 4))]
    return _MODULE.format(
        **facts,
        heaps=heaps,
        grundy=_grundy(takes, max(heaps)),
        quickest=chance.random() < 0.7,
        hooks="".join(f"\n{member(hook)}\n" for hook in [*hooks, _ORDERING]),
        family=chance.choice(_FAMILIES).format(change=member(chance.choice(_CHANGES))),
    )


FAMILY = Family("hooks", module=_module)
