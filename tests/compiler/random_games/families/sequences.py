"""Lists, tuples and ranges. A `list` is safe to change, and `ints` is any short iterable."""

from tests.compiler.random_games.grammar import Family, State

FAMILY = Family(
    "sequences",
    definitions="""
        TABLE = [4, -2, 7, 0, 7, 1, 9, -5, 3, 2, 8]
        RAGGED = [(1, 2), (), (-3, 4, 5), (7,)]
        PRICES = {0: 4, 1: -2, 3: 9, -1: 1, 12: 6}
    """,
    state={
        "cells": State("[$digit, $digit, -$digit, $digit, $digit]", "{}"),
        "spot": State("($digit, $digit)", "{}"),
    },
    expressions={
        "list": [
            "self.cells[:]",
            "[move, 2, b]",
            "[$int, $int]",
            "list($ints)",
            "sorted($ints, reverse=$bool)",
            "sorted($ints, key=lambda @x: $int{x})",
            "[$int{x} for @x in $ints]",
            "[@x for @x in $ints if $bool{x}]",
            "[@x - @y for @x in $pair for @y in range(@x % 3)]",
            "self.cells[$int % 9 - 4 :]",
            "$list[: $int % 7 - 3]",
            "$list[$int % 7 - 3 :: -2]",
            "$list + $list",
            "[$int] * ($int % 4)",
        ],
        "pair": ["self.spot", "move % 3, a", "$int, $int", "divmod($int, 3)", "$pair[::-1]"],
        "ints": [
            *["self.cells", "range(3)", "range(move % 4)", "$list", "$pair", "tuple($list)"],
            "range($int % 5, $int % 7 - 2, -1)",
            "range($int % 3, 7, $int % 3 + 2)",
            "RAGGED[$int % 4]",
            "$int{x} for @x in $ints",
        ],
        "int": [
            "self.cells[$int % 10 - 5]",
            "TABLE[$int % 11]",
            "PRICES.get($int, $int)",
            "$pair[$bool]",
            "($list or [3])[-1]",
            "len($list)",
            "sum($ints)",
            "mixed(1, $ints) % 97",
            "max($ints, default=$int)",
            "min($ints, key=lambda @x: $int{x}, default=0)",
            "$list.count($int)",
            "[*$ints, a].index(a)",
        ],
        "bool": [
            "$int in $ints",
            "any($bool{x} for @x in $ints)",
            "all($ints)",
            "$list < $list",
            "$list == $list",
            "$pair >= $pair",
            "$pair in [(0, 0), (1, 2), self.spot]",
        ],
    },
    statements=[
        "self.cells[$int % 5] = $int % 41 - 20",
        "self.cells[$int % 5] -= $int % 3",
        "@i = $int % 5\nself.cells[@i], self.cells[~@i] = self.cells[~@i], self.cells[@i] + 1",
        "self.cells[1:3] = [@x % 29 for @x in $pair]",
        "self.cells.sort(reverse=$bool)",
        "self.cells.reverse()",
        "@x, @y = $pair\nself.spot = @y % 9, @x % 7",
        "@l = [*$ints]\n@l.append($int)\n@l.insert($int % 9 - 4, $int)\n$block{l:list}",
        "@l = [*$ints]\nif @l:\n    a = @l.pop($int % len(@l)) % 53\nb = mixed(b, @l) % 31",
        "@l = [*$ints]\nif b in @l:\n    @l.remove(b)\n@l += $pair\na = mixed(a, @l) % 31",
    ],
)
