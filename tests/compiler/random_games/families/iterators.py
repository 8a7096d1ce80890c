"""Iterators that are read late, in part or twice, while their sources change."""

from tests.compiler.random_games.grammar import Family

FAMILY = Family(
    "iterators",
    definitions="import itertools",
    expressions={
        "iterator": [
            *["iter(self.cells)", "reversed(self.cells)", "iter($ints)", "reversed($list)"],
            "map(lambda @x: $int{x}, $ints)",
            "map(max, $ints, $ints)",
            "filter(None, $ints)",
            "filter(lambda @x: $bool{x}, $ints)",
            "itertools.chain($ints, $ints)",
            "$int{x,y} for @x, @y in $pairs",
        ],
        "pairs": [
            *["enumerate(self.cells)", "enumerate($ints, $int)", "zip($ints, $ints)"],
            *["itertools.product($pair, $ints)", "zip(*[$iterator] * 2)"],
        ],
        "ints": ["$iterator"],
        "int": ["next($iterator, $int)"],
        "pair": ["next($pairs, (1, 2))", "max($pairs, default=(0, 0))"],
    },
    statements=[
        "@t = $iterator\n$block\na = mixed(a, @t) % 83",
        "@t = $iterator\nb = next(@t, 0) % 9\nself.cells[$int % 5] = b\na = mixed(a, @t) % 83",
        "@t = $iterator\na = ($int in @t) + mixed(0, @t) % 83 + next(@t, 3)",
        "@t = $iterator\nfor @x in @t:\n    b = (b * @x + next(@t, 1)) % 79",
        "for @x, @y in $pairs:\n    self.cells[@x % 5] = @y % 13\n    $loop{x,y}",
        "@t = $iterator\na = len(list(zip(@t, $ints)))\nb = mixed(b, @t) % 73",
        *[
            f"@l = [*$ints]\n@t = {made}\n{change}\na = mixed(a, @t) % 71\n"
            "@l.append(a)\nb = mixed(b, @t) % 67"
            for made, change in [
                ("iter(@l)", "@l.append($int)"),
                ("reversed(@l)", "@l.insert(0, $int)"),
                ("reversed(@l)", "if @l and $bool:\n    @l.pop()"),
                ("map(abs, @l)", "@l.reverse()"),
                ("filter(None, @l)", "@l.clear()"),
                ("map(sum, enumerate(@l))", "@l += $pair"),
                ("map(sum, itertools.product(@l, (0, 1)))", "@l.append(1)"),
                ("(@x + 1 for @x in @l)", "@l = [$int]"),
            ]
        ],
    ],
)
