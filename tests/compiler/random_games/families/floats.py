"""Floats. A `real` is finite, and may be an int."""

from tests.compiler.random_games.grammar import Family, State

FAMILY = Family(
    "floats",
    definitions="""
        import math

        SHARES = [0.1, -2.5, 3, 1e-3, 7.25]

        def places(x):
            return int(x % 1000 * 1e9)
    """,
    state={
        "share": State("$digit / 4", "[places({})]"),
        "scores": State("[0, 0.5, $digit]", "map(places, {})"),
    },
    expressions={
        "real": [
            *["self.share", "0.1", "move / 7", "SHARES[$int % 5]", "self.scores[$int % 3]"],
            *["$real + $real", "$real - $int", "$real * $real % 500", "$int / ($int or 3)"],
            *["$real / (abs($real) + 1)", "$real // 0.75", "$real % -1.5", "-$real", "float($int)"],
            *[
                "math.sqrt(abs($real))",
                "math.exp($real % 3)",
                "math.tanh($real)",
                "2 ** -($int % 2 + 0.5)",
            ],
            *["min($real, $real)", "max($real, -math.inf)", "min(float('inf'), $real)"],
            *["sum(self.scores[:2])", "$real if $bool else $int", "math.log(abs($real) + 1, 2)"],
        ],
        "int": ["int($real)", "round($real)", "math.floor($real)", "places($real) % 997"],
        "bool": ["$real < $real", "$real == $int", "$real >= $int", "not $real", "$real in SHARES"],
    },
    statements=[
        "self.share = $real % 64",
        "self.scores[$int % 3] += $real % 5",
        "@t = 0\nfor @i in $ints:\n    @t += $real{i} % 9\n    $loop{i,t:real}\n"
        "a = places(@t) % 71",
        "@b = -math.inf\nfor @i in $ints:\n    @b = max(@b, $real{i})\n"
        "b = 0 if @b == -math.inf else int(@b) % 9",
    ],
)
