"""A set's order reaches no answer, unless it is Python's."""

import random

import pytest

import outplay
from outplay import naive
from outplay.compiler import catalog, set_layout
from outplay.compiler.front.prelude import set_tables as tables
from tests.compiler.probes import assert_compiles, assert_same, probe

# No compiled code can know the order of these: it depends on how often the game has been copied.
SETUP = """
self.held = {3, 8, 1, 16, 9}
self.places = {(0, 1), (2, 2), (1, 0), (2, 1)}
self.names = {"ant", "bee", "cat"}
self.board = [i % 3 for i in range(24)]
self.grid = [[r + c for c in range(3)] for r in range(3)]
self.owners = {1: 0, 3: 1}
self.total = 0
"""
DEFINITIONS = """
ROADS = {0: {1, 9, 17}, 1: {0, 2}, 2: {1}, 9: {0, 17, 3}, 17: {9}, 3: set()}

def spread(n):
    return [(n * 7 + 11 * i * i) % 40 for i in range(n + 3)]
"""
CHANGES = {
    "self.held": "self.held.add(n)\n",
    "self.places": "self.places.add((n % 3, n // 3))\n",
    "self.names": "self.names.discard('bee' if n > 2 else 'dog')\n",
}


def changed(case):
    """The case, after a change to each of the position's sets that it reads."""
    return "".join(line for name, line in CHANGES.items() if name in case) + case


BLIND = [
    "sum(x * n for x in self.held if x % 2) + sum(self.held) + sum(map(len, self.names))",
    "any(x > 3 * n for x in self.held) + 2 * all(r + c < n for r, c in self.places)",
    "min(self.held) + max(x % 7 for x in self.held) + max(self.places)[1]",
    "digits(sorted(self.held)) + len(max(self.names))",
    "len({x % 4 for x in self.held}) + {x: x * x for x in self.held}[n]",
    "count = bits = 0\nfor x in self.held:\n    if x != 3:\n        count += 1\n"
    "        bits |= 1 << x\ncount + bits",
    "best, found = 0, False\nfor x in self.held:\n    if x % 5 > best:\n        best = x % 5\n"
    "    if x == 2:\n        found = True\nbest + found",
    "for x in self.held:\n    self.board[x] = 7\ndigits(self.board)",
    "taken = 0\nfor r, c in self.places:\n    if self.grid[r][c] > 1:\n"
    "        self.grid[r][c] = -r\n        taken += 1\ntaken + digits(self.grid[2])",
    "for r, c in self.places:\n    self.board[3 * r + c] += self.board[3 * r + c] * c\n"
    "digits(self.board)",
    "counts = [0, 0, 0]\nfor x in self.held:\n    counts[x % 3] += x\n    self.total -= x\n"
    "digits(counts) + self.total",
    "counts = {}\nfor x in self.held:\n    counts[x % 3] = counts.get(x % 3, 0) + 1\n"
    "counts[0] + max(counts.values()) + collections.Counter(x % 2 for x in self.held)[1]",
    "for x in self.held:\n    self.owners[x] = x % 2\nself.owners[n] + len(self.owners)",
    "for x in list(self.held):\n    if x % 2:\n        self.held.remove(x)\nsum(self.held)",
    "near = set()\nfor x in self.held:\n    near |= {x - 1, x + 1}\nsum(near - self.held)",
    "for x in self.held:\n    if x == 2 * n:\n        return 1\n    if x == n + 7:\n"
    "        return 1\n0",
    "for r, c in self.places:\n    if 3 * r + c == n + 2:\n        return r * 10 + c\n-1",
    "next((x % 2 for x in self.held if x > 3 and x % 8 == 0), 5)",
    "odd = [x for x in self.held if x % 2]\nlen(odd) + (n in odd) + sum(odd[:] + [1])",
    "for x in self.held:\n    if x == n + 6:\n        self.total = 1\n        break\n"
    "    if x == 16 * n:\n        self.board[0] = 2\n        break\nelse:\n    return -1\n"
    "x + self.total + self.board[0]",
    "members = iter(self.held)\nwhile True:\n    y = self.board[n] + 5\n"
    "    if (x := next(members, 0)) in (0, n + 6):\n        break\nx + y",
    "any(self.board[x] == n for x in self.held)",
    "self.held.isdisjoint({n + 1} | {n + 2}) + len(self.owners.keys() & self.held)",
]

ALONE = [
    "min(self.held, key=lambda x: abs(4 * x - 13)) + sorted(self.held, key=lambda x: -x)[1]",
    "(self.held & {n}).pop() + next(iter(self.held & {n}))",
    "(only,) = self.held & {n}\nonly",
    "for x in self.held & {1, 3, 8}:\n    self.owners[x] = n\ndigits(self.owners)",
    "listed = list(self.held)\nlisted.sort()\ndigits(listed) + listed[1]",
]

IN_ORDER = [
    "digits(set(spread(n))) + digits(x for x, _ in {(x, -n) for x in spread(n)})",
    "xs = spread(n)\nmax(set(xs), key=xs.count) + digits(sorted(set(xs), key=lambda x: x % 2))",
    "s = set(spread(n))\na = s.pop()\ns.add(41)\ns.discard(spread(n)[1])\ndigits([a, s.pop(), *s])",
    "a, b = set(spread(n)), frozenset(spread(n + 1))\ndigits([*(a | b), *(b - a), *(a & b)])",
    "s = {8, 16, 0, n}\ns |= {24, 32, 40}\ns -= {16}\nlist(s)[2] + list({x: 0 for x in s})[1]",
    "seen, frontier, order = set(), {0}, []\nwhile frontier:\n"
    "    order.append(at := frontier.pop())\n    seen.add(at)\n"
    "    frontier.update(to for to in ROADS[at] if to not in seen and to != n)\ndigits(order)",
    "next(x for x in {40, 8, n, 16} if x > 3)",
    "last = 0\nfor x in self.frozen:\n    last = last * 3 + x\n"
    "self.frozen |= {n, 33}\nlast + digits(self.frozen)",
]

UNKNOWN = [
    "digits(self.held)",
    "self.held.pop()",
    "len(''.join(self.names).partition('b')[0])",
    "max(self.held, key=lambda x: x % 2)",
    "sorted(self.held, key=lambda x: x % 2)[0]",
    "[x + 1 for x in self.held][1]",
    "next(x for x in self.held if x > 2)",
    "for x in self.held:\n    self.total = x\nself.total",
    "for x in self.held:\n    self.board[x % 2] = x\nself.board[1]",
    "sum(i * x for i, x in enumerate(self.held))",
    "next(iter({x: 1 for x in self.held}))",
    "{x % 2: x for x in self.held}[1]",
    "sum(0.1 * x for x in self.held) * 2**55 % 64",
    "next(iter({x + 8 for x in self.held}))",
    "tuple(self.held) in {(1, 3, 8, 9, 16)}",
    "for x in self.held:\n    if x == 8:\n        break\n    self.total += 1\nself.total",
    "for x in self.held:\n    self.total += x\n    self.total *= 2\nself.total",
    "for x in self.held:\n    self.owners[x] = 0\ndigits(self.owners)",
]

# Each looks as if it did the same in any order.
SUBTLE = [
    "seen, total = {}, 0\nfor x in {8, 1, 16, n}:\n    if seen.get(x % 2) is None:\n"
    "        seen[x % 2] = 1\n        total += x\ntotal",
    "old, new = {}, {}\nfor _ in range(n + 1):\n    old, new = new, {}\n"
    "    for x in {8, 1, 16, n}:\n        new[x % 2] = old.get(x % 2, 0) + x\nnew[0]",
    "first_below({1}, {8, 1, n + 2}, n % 3)",
    "any(self.board[x * 4] for x in {8, 1, n})",
    "for x in {8, 1, n}:\n    if x == 1:\n        return 1\n    if x == 8:\n        open('')\n0",
    "s = {n}\nfor x in s:\n    swap(s, x, 1)\nsum(s)",
    "it = iter(s := {n})\nswap(s, next(it), 0)\nnext(it, 50)",
]
RECURSIVE = """
def first_below(members, others, depth):
    found = []
    for x in members:
        found.append(x + (first_below(others, others, depth - 1) if depth else 0))
    return found[0]

def swap(members, x, depth):
    if depth:
        return swap(members, x, depth - 1)
    members.remove(x)
    members.add(min(x + 1, 6))
"""


def programs_of(kind):
    return [entry.program for entry in catalog._programs_of(kind).entries]


def keeps_tables(kind):
    return any(program.limits.tables for program in programs_of(kind))


def test_what_owes_nothing_to_the_order_stays_compiled():
    cases = [changed(case) for case in BLIND]
    assert_same(kind := probe(cases, SETUP, DEFINITIONS), cases)
    assert not keeps_tables(kind)


def test_what_has_only_one_order_stays_compiled():
    cases = [changed(case) for case in ALONE]
    assert_same(kind := probe(cases, SETUP, DEFINITIONS), cases)
    assert not keeps_tables(kind)


def test_sets_of_ints_and_tuples_that_the_rules_make_have_pythons_order():
    assert_compiles(IN_ORDER, "self.frozen = frozenset([32, 1, 8, 17, 0])", DEFINITIONS)


def _without_tables(*args):
    raise outplay.CompileError("the order of a set is needed")


def test_a_loop_that_only_seems_to_commute_halts_the_search(monkeypatch):
    monkeypatch.setattr(catalog, "widen", _without_tables)
    kind = probe(SUBTLE, "self.board = [1] * 24", RECURSIVE)
    for place in reversed(range(len(SUBTLE))):
        with pytest.raises((outplay.CompileError, IndexError), match=r"order of a set|range|open"):
            outplay.Engine(table_mb=1, compiled=True).solve(kind(place, 5))


@pytest.mark.parametrize(
    "case",
    [pytest.param(c, marks=[pytest.mark.thorough] * (n % 6 > 0)) for n, c in enumerate(UNKNOWN)],
)
def test_an_order_that_is_not_known_is_left_to_python(case):
    game = probe([changed(case)], SETUP, DEFINITIONS)(0, 1)
    with pytest.warns(outplay.SlowGameWarning, match="order of a set"):
        result = outplay.Engine(table_mb=1).solve(game)
    assert not result.compiled


class Vote(outplay.Game):
    """The first player wins if an odd candidate is elected."""

    def __init__(self):
        self.votes, self.standing = [], {7, 8, 9, 10}
        self.unseen = frozenset(self.standing)  # `^` leaves it with no table

    def turn(self):
        return len(self.votes) % 2

    def moves(self):
        return [] if len(self.votes) == 2 else sorted(self.standing, key=lambda c: c % 2)

    def perform(self, candidate):
        self.votes.append(candidate)
        self.standing.remove(candidate)
        self.unseen ^= {candidate}

    def value(self):
        elected = max(set(self.votes), key=self.votes.count, default=0)
        return (1, -1) if elected % 2 else (-1, 1)


def test_a_tie_is_broken_as_python_breaks_it_and_moves_may_come_in_any_order():
    counts = []
    for line in ("", "7", "8", "9", "10"):
        game = Vote().after(line)
        result = outplay.Engine(table_mb=1, compiled=True).solve(game)
        assert result.score == naive.minimax(game).score
        counts.append(len(programs_of(Vote)))
    assert counts[-1] == counts[1]  # no position needs a program of its own


def test_a_set_made_from_a_constant_follows_the_constants_order():
    cases = ["digits(PAIR | {n % 2 + 3})"]
    kind = probe(cases, "", "PAIR = frozenset([0, 8])")
    assert_same(kind, cases)
    kind.perform.__globals__["PAIR"] = frozenset([8, 0])
    assert_same(kind, cases)


def _table(members):
    table = tables.fresh()
    for count, key in enumerate(dict.fromkeys(members), 1):
        table = tables.added(table, hash(key) & set_layout.WORD, count)
    return table


def test_tables_are_laid_out_as_this_pythons_are():
    rng = random.Random(0)
    for _ in range(300):
        top = rng.choice([9, 40, 300])
        keys = [(x, 1) if top == 40 else x for x in range(top)]
        real, table = set(), tables.fresh()
        for _ in range(12):
            some = rng.sample(keys, rng.randrange(min(top, 30)))
            other, theirs = set(some), _table(some)
            match rng.randrange(8):
                case 0:
                    for key in some:
                        real.add(key)
                        table = tables.added(table, hash(key) & set_layout.WORD, len(real))
                case 1:
                    for key in some:
                        real.discard(key)
                        table = tables.dropped(table, hash(key) & set_layout.WORD, len(real))
                case 2 if real:
                    assert tables.popped(table) == hash(real.pop()) & set_layout.WORD
                case 3:
                    table = tables.merged(tables.fresh(), table, len(real))
                    table = tables.merged(table, theirs, len(real := real | other))
                case 4:
                    table = tables.without(table, theirs, True, len(real := real - other))
                case 5:
                    real &= other
                    table = tables.replaced(table, tables.shared(table, theirs, len(real)))
                case 6:
                    real -= other
                    table = tables.reduced(table, theirs, len(real))
                case 7:
                    real.update(dict.fromkeys(some))
                    table = tables.roomy(table, len(some))
                    for key in some:
                        new = hash(key) & set_layout.WORD not in table[: -set_layout.COUNTS]
                        count = table[set_layout.USED] + new
                        table = tables.added(table, hash(key) & set_layout.WORD, count)
            assert table[:-1] == set_layout.table_of(real)[:-1]
