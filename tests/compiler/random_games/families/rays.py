"""Walks over a board, which stop at the first square that fails a test."""

from tests.compiler.random_games.grammar import Family, State

_PICK = "@r, @c, @m = move % 5, $int % 6, $mark\n@d, @e = COMPASS[$int % 8]\n"
_INSIDE = "0 <= @r < 5 and 0 <= @c < 6"

FAMILY = Family(
    "rays",
    definitions="""
        COMPASS = [(0, 1), (1, 0), (1, 1), (1, -1), (0, -1), (-1, 0), (-1, -1), (-1, 1)]
        ROWS_OF_FOUR = [(0, 1, 2, 3), (99, 66, 33, 0), (70, 5, 64, 63), (9, 8, 7, 6), (4, 4, 5, 4)]
    """,
    state={
        "meadow": State(
            "[[(r * c + $digit) // 3 % 3 for c in range(6)] for r in range(5)]",
            "[at for row in {} for at in row]",
        ),
        "ribbon": State("[n * n // 47 % 3 - 1 for n in range(100)]", "{}"),
        "holders": State(
            "[(None, 1, 1, 0)[n * $digit // 5 % 4] for n in range(12)]", "map(bool, {})"
        ),
        "glyphs": State("['XXO.'[n // 3 % 4] for n in range(20)]", "map(ord, {})"),
        "depths": State("[n // 4 % 3 / 2 for n in range(14)]", "[2 * n for n in {}]"),
        "lamps": State("[n % 7 > 0 for n in range(16)]", "{}"),
        "towers": State(
            "[[(r + c) // 4 % 2 for r in range((c + $digit) % 6)] for c in range(5)]",
            "[at for stack in {} for at in (*stack, 2)]",
        ),
        "wholes": State("[float(n % 5 > 0) for n in range(10)]", "[2 * n for n in {}]"),
        "pebbles": State("0x3FFF7DFEF"),
    },
    expressions={
        "mark": ["1", "0", "move % 3", "self.ply % 2", "$int % 3", "self.meadow[move % 5][2]"],
        "bool": [
            "all(self.ribbon[@a] == move % 3 - 1 for @a in ROWS_OF_FOUR[$int % 5])",
            "any(all(self.ribbon[@a] >= a % 2 for @a in @l) for @l in ROWS_OF_FOUR)",
            "any(self.meadow[@r][move % 6] > b % 3 for @r in range(5))",
            "all(self.meadow[move % 5][@c] for @c in range($int % 6))",
        ],
        "int": [
            "next((@r for @r in range(5) if not self.meadow[@r][move % 6]), -1)",
            "next((@a for @a in range(move % 14, -1, -1) if self.depths[@a] < a % 3 / 2), b)",
        ],
    },
    statements=[
        "self.meadow[$int % 5][$int % 6] = $mark",
        "self.ribbon[$int % 100] = $mark - 1",
        "self.holders[$int % 12] = (None, 0, 1)[$int % 3]",
        "self.glyphs[$int % 20] = 'XO.'[$int % 3]",
        "self.depths[$int % 14] = $int % 3 / 2",
        "@s = self.towers[$int % 5]\nif len(@s) < 6:\n    @s.append($int % 2)",
        f"{_PICK}while {_INSIDE} and @c < len(self.towers[@r]) and self.towers[@r][@c] == @m:\n"
        "    a, @r, @c = a + 1, @r + @d, @c + @e",
        "@c = move % 3\nb = all(len(@s) > @c and @s[@c] for @s in self.towers[1:4])",
        "self.wholes[$int % 10] = float($mark) if $bool else self.wholes[$int % 10]",
        "@a, @m = move % 10, $mark\nwhile @a < 10 and self.wholes[@a] >= @m:\n    @a += 1\nb = @a",
        "a = int(3 * self.wholes[$int % 10] - 0.5)",
        "self.lamps[$int % 16] = $bool",
        "self.pebbles ^= 1 << $int % 34",
        f"{_PICK}while {_INSIDE} and self.meadow[@r][@c] == @m:\n"
        "    a, @r, @c = a + 1, @r + @d, @c + @e",
        f"{_PICK}@n = 0\nwhile {_INSIDE} and self.meadow[@r][@c]:\n"
        "    if self.meadow[@r][@c] == @m:\n        b = @n * 7 + @r - @c\n        break\n"
        "    @n, @r, @c = @n + 1, @r + @d, @c + @e\nelse:\n    a = @n",
        f"{_PICK}while {_INSIDE} and self.pebbles >> @r * 6 + @c & 1:\n"
        "    @r, @c = @r + @d, @c + @e\nb = @r * 9 + @c",
        "@m = $mark\nfor @d, @e in COMPASS:\n    for @n in range(1, 4):\n"
        "        @r, @c = move % 5 + @n * @d, move % 6 + @n * @e\n"
        f"        if not ({_INSIDE}) or self.meadow[@r][@c] != @m:\n"
        "            break\n        b += 1",
        "@a, @m = $int % 100, $mark\nwhile @a >= 0 and @m - 1 <= self.ribbon[@a]:\n"
        "    @a -= 9\na = @a",
        "@a, @m = move % 12, $mark\nwhile @a < 12 and self.holders[@a] == @m:\n    @a += 1\nb = @a",
        "@m = 'XO.'[$int % 3]\nfor @a in range(move % 20, 20):\n"
        "    if self.glyphs[@a] != @m:\n        break\n    a += 2",
        "@a = $int % 16\nwhile True:\n    if @a > 15 or not self.lamps[@a]:\n        break\n"
        "    @a += 1\na = @a",
    ],
    singles=[
        *["pass", "pass", "self.wholes[move % 10] = $mark / 2"],
        "@r = 0\nwhile self.meadow[@r][move % 6]:\n    @r += 1\nb = @r",
        "@a = move % 16\nwhile self.lamps[@a]:\n    @a -= 3\nb = @a",
    ],
)
