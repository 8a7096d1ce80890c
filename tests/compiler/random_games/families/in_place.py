"""Objects that are replaced, copied and resized. Some statements keep a second name for one."""

from tests.compiler.random_games.grammar import Family, State

FAMILY = Family(
    "in_place",
    definitions="""
        import copy, dataclasses

        @dataclasses.dataclass(frozen=True)
        class Chip:
            worth: int
            side: bool = False

        class Tray:
            def __init__(self, first):
                self.rows, self.count = [[first, 1, 2], [3, 4, 5]], 0
                self.top = None

            def put(self, at, number):
                self.rows[at % 2][at % 3], self.count = number % 13, (self.count + 1) % 9
                self.top = Chip(number % 5) if at % 4 else None
                return sum(self.rows[1])

            def ints(self):
                return [*self.rows[0], *self.rows[1], self.count, self.top.worth if self.top else 7]
    """,
    state={
        "rack": State("Tray($digit)", "{}.ints()"),
        "strip": State("[$digit] * 12", "{}"),
        "ledger": State("tuple(range(11))", "{}"),
        "heaps": State(
            "[[Chip(1)], [], [Chip($digit, True), Chip(2)]]",
            "(len(s) + 3 * c.worth + c.side for s in {} for c in s)",
        ),
    },
    expressions={
        "chip": [
            "Chip(move % 4)",
            "Chip($int % 5, $bool)",
            "dataclasses.replace($chip, side=True)",
        ],
        "stack": ["self.heaps[move % 3]", "self.heaps[$int % 3]"],
        "int": [
            *["len($stack)", "self.strip[$int % 12]", "self.ledger[$int % 11]", "$chip.worth"],
            *["copy.deepcopy(self.rack).put($int, $int)", "$stack.count($chip)"],
            "sum(@c.worth for @c in $stack)",
        ],
        "bool": ["$chip in $stack", "$chip == self.rack.top", "$stack == $stack"],
    },
    statements=[
        "self.rack.put($int, $int)",
        "self.rack = Tray($int % 9)",
        "@t = copy.deepcopy(self.rack)\nb = @t.put($int, $int)\nif $bool:\n    self.rack = @t",
        "@t = copy.deepcopy(self.rack)\n@t.put(a, b)\n$block\na = mixed(0, @t.ints()) % 43",
        "@t = self.rack\nself.rack = copy.deepcopy(@t)\nself.rack.put(a, b)\na = @t.count",
        "self.rack.rows = [@r[::-1] for @r in self.rack.rows]",
        "self.rack.rows[$bool] = [a % 7, b % 7, move]",
        "self.rack.rows = [[$int % 9] * 3] * 2",
        "self.rack.rows.reverse()",
        "@s = self.strip[:]\n@s[$int % 12] = $int % 9\nself.strip = @s\n@s[0] = move",
        "@s = self.strip\nself.strip = [(@x + 1) % 9 for @x in @s]\nb = @s[3]",
        "self.strip = self.strip[1:] + [$int % 9]",
        "@i = $int % 11\nself.ledger = self.ledger[:@i] + (move,) + self.ledger[@i + 1:]",
        "$stack.append($chip)",
        "$stack.insert($int, $chip)",
        "$stack.extend([$chip] * (move % 5))",
        "@s = $stack\nif @s:\n    $stack.append(@s.pop($int % len(@s)))",
        "@s = $stack\nif @s:\n    a = @s.pop(0).worth",
        "del $stack[$int % 3:]",
        "$stack.sort(key=lambda chip: chip.worth)",
        "self.heaps[$int % 3] = [@c for @c in $stack if @c.worth != move % 4]",
        "@k = copy.deepcopy(self.heaps)\n@k[move % 3].append($chip)\nb = len(@k[1] + $stack)",
        "for @c in $stack[:4]:\n    a += @c.worth\n    $loop",
    ],
)
