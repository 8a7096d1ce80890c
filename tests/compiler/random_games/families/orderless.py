"""Loops over sets whose order cannot reach a position or a value. These must compile."""

from tests.compiler.random_games.grammar import Family, State

FAMILY = Family(
    "orderless",
    definitions="""
        def has_multiple(members, of):
            for member in members:
                if member % of == 0:
                    return True
            return False

        def region(start, land):
            seen, frontier = {start}, {start}
            while frontier:
                at = frontier.pop()
                for near in (at - 1, at + 1, at + 8):
                    if near in land and near not in seen:
                        seen.add(near)
                        frontier.add(near)
            return seen
    """,
    state={
        "stones": State("{$digit, 8, 16}", "sorted({})"),
        "walls": State("frozenset({($digit, 1)})", "(n for wall in sorted({}) for n in wall)"),
    },
    expressions={
        "bag": [
            *["self.stones", "{move, 8, 16}", "set($ints)", "$bag | $bag", "$bag - {$int}"],
            *["{@x * 3 % 40 for @x in $bag}", "{@x for @x in $bag if @x % 3}", "set(list($bag))"],
            *["{@x + @y for @x, @y in self.walls}", "region(move, $bag)"],
        ],
        "ints": ["sorted($bag)[:5]", "sorted(@x % 7 for @x in $bag)[:5]"],
        "int": [
            *["sum($bag)", "sum(@x % 5 for @x in $bag)", "max($bag, default=0)", "len(list($bag))"],
            *["min((@x % 9 for @x in $bag), default=0)", "len([@x for @x in $bag if @x % 2])"],
        ],
        "bool": [
            *["any(@x > move for @x in $bag)", "all(@x % 4 for @x in $bag)"],
            *["has_multiple($bag, 3)", "move in [@x + 1 for @x in $bag]"],
        ],
    },
    statements=[
        "self.stones.add($int % 40)\nself.stones.discard($int % 40)",
        "self.stones = {(@x + move) % 40 for @x in $bag}",
        "self.walls = self.walls | {($int % 4, move % 3)}",
        "for @x in $bag:\n    a += @x % 7",
        "for @x in $bag:\n    b ^= @x % 16",
        "for @x in $bag:\n    if @x % 3 == 0:\n        a += 1",
        "for @x in $bag:\n    b = max(b, @x % 30)",
        "for @x in $bag:\n    self.cells[@x % 5] = 1",
        "for @x in $bag:\n    self.cells[@x % 5] += 1",
        "for @x in $bag:\n    if @x % 4 == 1:\n        self.flag = True\n        break",
        "for @x in list(self.stones):\n    if @x % 3 == move % 3:\n        self.stones.remove(@x)",
        "@s = set()\nfor @x in $bag:\n    @s.add(@x % 11)\nself.stones = @s",
        "@r = []\nfor @x in $bag:\n    @r.append(@x % 9)\n@r.sort()\na = mixed(0, @r) % 53",
    ],
)
