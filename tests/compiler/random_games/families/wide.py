"""Integers around the edges of machine words. A `word` is small enough to multiply."""

from tests.compiler.random_games.grammar import Family, State

_EDGES = [
    f"{sign}2**{bits} + {step}"
    for sign in ("", "-")
    for bits in (31, 32, 63, 64, 127, 128)
    for step in (-1, 0, 1)
]

FAMILY = Family(
    "wide",
    state={"bits": State("$edge_of_word % 2**64"), "big": State("$edge_of_word")},
    expressions={
        "edge_of_word": _EDGES,
        "word": ["self.bits", "$wide % 2**64", "$wide % 2**64 - 2**63", "$wide & 2**32 - 1"],
        "wide": [
            *["self.big", "self.bits", "2**63 - move", "2**31 + a", "$edge_of_word + $int"],
            *[f"$wide {sign} $wide" for sign in "+-&|^"],
            *["$word * $word", "$word << $int % 66", "1 << $int % 130", "$wide >> $int % 140"],
            *["$wide // ($wide or 1)", "$wide % ($wide or -1)", "$wide // ($int or -1)"],
            *["-$wide", "~$wide", "abs($wide)", "min($wide, $wide)", "max($wide, $int)"],
            *["$wide if $bool else $int", "($wide, $wide, 5)[$int % 3]", "self.big & -self.big"],
            "sum($word for _ in $ints)",
        ],
        "int": [
            *["$wide % 1013", "$wide >> 60 & 255", "$wide.bit_length()", "$wide.bit_count()"],
            "max(-9, min($wide, 9))",
        ],
        "bool": ["$wide < $wide", "$wide == $wide", "$wide >= $edge_of_word", "not $wide >> 64"],
    },
    statements=[
        "self.bits = $wide & 2**64 - 1",
        "self.bits ^= 1 << $int % 64",
        "self.big = $wide % 2**130 - 2**129",
        "self.big += $word",
        "@w = $wide\n$block{w:wide}",
        "@w = $int % 9\nfor _ in range($int % 45):\n    @w = @w * 3 + 1\nb = (@w >> 31) % 101",
        "@w = 1\nfor _ in range($int % 24):\n    @w <<= 4\na = int(@w > $edge_of_word)",
        "@w = $word % 2**64\nwhile @w:\n    @w >>= 13\n    b += @w & 1",
    ],
)
