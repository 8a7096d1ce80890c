"""Rules that depend on the order of a set: they get CPython's order, or run as Python.

A copy of a set need not keep its order, so no `heap` is a set that the state holds and changes.
"""

from tests.compiler.random_games.grammar import Family, State

FAMILY = Family(
    "set_order",
    compiles=False,
    definitions="""
        import collections
        import functools

        FAR = {40, 8, 16, 1, -1, 33}
        WINDS = frozenset({"north", "south", "east", "west"})

        def any_of(members):
            for member in members:
                return member
            return -1

        def one_by_one(members):
            yield from members
    """,
    state={
        "ranking": State("[]", "{}"),
        "firsts": State("{}", "(n for pair in {}.items() for n in pair)"),
    },
    expressions={
        "heap": [
            *["{move, 8, 16, b}", "{move % 5 * 8, 7, 9, 32}", "set(self.cells) | {24}"],
            *["{*$ints, 8, 17}", "{$int{x} % 40 for @x in range(9)}", "frozenset([9, *$ints, 1])"],
            *["FAR - {$int}", "FAR | $heap", "$heap ^ {64, 72} | {5}", "set(range(0, 70, 9))"],
        ],
        "ordered": [
            *["list({move, 8, 16, b})", "list($heap)", "tuple($heap)", "[*$heap]", "list(FAR)"],
            *["[@x % 9 for @x in $heap]", "sorted($heap, key=lambda @x: @x % 2)"],
            *["list(dict.fromkeys($heap))", "list(collections.Counter($heap))"],
            *["list(one_by_one($heap))", "[@i * @x for @i, @x in enumerate($heap)]"],
            *["[@x - @y for @x, @y in zip($heap, range(9))]", "[ord(@w[0]) for @w in WINDS]"],
            "[@x + 2 * @y for @x, @y in {(move, 1), (2, b), (0, 0)}]",
            "[ord(@c) for @c in ''.join({'x', 'y', 'abc'[move % 3]})]",
        ],
        "pick": [
            *["any_of({move, 8, 16})", "any_of($heap)", "next(iter($heap))", "set($heap).pop()"],
            *["max($heap, key=lambda @x: @x % 3)", "min($heap, key=lambda @x: @x % 2)"],
            *["$ordered[0]", "$ordered[-1]", "mixed(0, $heap)", "mixed(0, $ordered)"],
            *["functools.reduce(lambda @x, @y: @y - @x, $heap)"],
            "next((@x for @x in $heap if @x % 2 == 0), 0)",
            "int(sum({1e16, 1.0 + move, -1e16, 3.0}))",
            "list({@x % 2: @x for @x in $heap}.values())[0]",
        ],
    },
    # One to a class, for a second would hide it behind its own refusal.
    singles=[
        *["a = $pick % 101"] * 8,
        *["self.ranking = list($ordered)[:5]"] * 4,
        "for @x in $heap:\n    a = (a * 3 + @x) % 101",
        "for @x in $heap:\n    b = @x % 50",
        "for @x in $heap:\n    if @x % 2 == 0:\n        break\na = @x % 50",
        "for @x in $heap:\n    if @x > b:\n        a, b = a + 1, @x % 99",
        "for @x in $heap:\n    self.cells[@x % 2] = @x % 50",
        "for @x in $heap:\n    self.cells[@x % 5] = self.cells[(@x + 1) % 5] + 1",
        "for @x in $heap:\n    self.firsts.setdefault(@x % 3, @x % 50)",
        "for @x in $heap:\n    self.firsts[@x % 5] = 1",
        "self.ranking = []\nself.ranking.extend($heap)",
        "@x, *@r = $heap\na = @x % 50",
        "@s = set($heap)\nwhile @s:\n    a = (a * 2 + @s.pop()) % 101",
        "@s = {0}\nfor @x in $heap:\n    if @x - 8 not in @s:\n        @s.add(@x)\na = len(@s)",
        "@r = []\nany(@r.append(@x) or @x % 2 for @x in $heap)\na = len(@r)",
    ],
)
