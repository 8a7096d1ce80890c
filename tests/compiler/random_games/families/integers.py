"""Small ints, bools and None. An `int` may be a bool, and a `digit` is a constant."""

from tests.compiler.random_games.grammar import Family, State

FAMILY = Family(
    "integers",
    state={
        "x": State("$digit"),
        "flag": State("$digit > 4"),
        "maybe": State("None", "[-99 if {0} is None else {0}]"),
    },
    expressions={
        "digit": [*"0123456789"],
        "int": [
            *["self.x", "move", "-1", "0", "2", "-13", "100", "$digit", "$bool"],
            *[f"$int {sign} $int" for sign in ("+", "-", "&", "|", "^", "and", "or")],
            "$int * $int % 1009",
            "$int // ($int or 3)",
            "$int % ($int or -5)",
            "$int << $int % 5",
            "$int >> ($int & 7)",
            "($int % 7 - 3) ** ($int % 4)",
            "-$int",
            "~int($int)",
            "abs($int)",
            "$int.bit_count() - $int.bit_length()",
            "min($int, $int)",
            "max($int, $int, $int)",
            "divmod($int, -7)[$bool]",
            "$int if $bool else $int",
            "self.maybe or $int",
        ],
        "bool": [
            *["self.flag", "move % 2 == 0", "a > b", "self.maybe is None", "not $int"],
            *[f"$int {sign} $int" for sign in ("<", "<=", "==", "!=", ">", ">=")],
            *[f"$bool {sign} $bool" for sign in ("and", "or", "^", "&")],
            "$int < $int <= $int",
            "$int in (0, 3, $int)",
            "$int not in {1, 2, 5, -1, 8, 13}",
            "self.maybe == $int",
        ],
    },
    statements=[
        "a = $int % 201 - 100",
        "b = (b + $int) % 61 - 30",
        "b ^= $int & 15",
        "self.x = $int % 301 - 150",
        "self.x += $int % 5",
        "self.flag = $bool",
        "self.maybe = None if $bool else $int % 50 - 9",
    ],
)
