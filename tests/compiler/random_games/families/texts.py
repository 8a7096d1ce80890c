"""Strings and Enums. A `char` is a string of one, and a `text` may be empty or long."""

from tests.compiler.random_games.grammar import Family, State

FAMILY = Family(
    "texts",
    definitions="""
        import enum

        class Colour(enum.Enum):
            RED, GREEN, NONE = "r", "green", None

            @property
            def other(self):
                return Colour.GREEN if self is Colour.RED else Colour.RED

        class Mark(str, enum.Enum):
            X, O = "X", "nought"

        WORTH = {"X": 1, "O": -1, "●": 5, "a long name": 9, Colour.RED: 3}
        NAMES = ["", "ab", "seven77", "eight888", "Über", "a b  c"]
    """,
    state={
        "word": State("'start' * ($digit % 3)", "map(ord, {})"),
        "marks": State("['X', None, '●', 'O']", "[ord(m or '-') for m in {}]"),
        "colour": State("Colour.RED", "[len({}.name)]"),
    },
    expressions={
        "char": ["'X'", "'abcdefghijkl'[move % 12]", "chr(65 + $int % 26)", "($text + '●')[0]"],
        "colour": [
            *["self.colour", "Colour.NONE", "$colour.other", "list(Colour)[$int % 3]"],
            *["Colour('r' if $bool else 'green')", "Colour['RED']"],
        ],
        "text": [
            *["self.word", "'O'", "'a long name'", "$char", "NAMES[$int % 6]", "str($int)"],
            *["$text + $text", "$text[$int % 9 - 4 :]", "$text[: $int % 12]", "$text[::-1]"],
            *["$text.upper()", "$text.swapcase()", "$text.strip('a ')", "$char * ($int % 11)"],
            *["$text.replace($char, $text[:2])", "str(self.marks[$int % 4])", "$colour.name"],
            "'{}:{:>4}'.format($text, int($int))",
            "'%d,%s|%03d' % ($int, $char, $int)",
            "'-'.join(map(str, $ints))",
            "$char.join($text.split())",
            "($text.split('a') + [''])[1]",
            "bin($int)",
            "str($pair)",
            "str($colour)",
            "(Mark.X if $bool else Mark.O).value",
            "format(a, '+03d') + format($text, '^5')",
            "max($text, $text)",
        ],
        "int": [
            *["len($text)", "ord($char) % 101", "int(str($int % 999 - 99))", "$text.find($char)"],
            *["$text.count($text[:2])", "WORTH.get($text, 0)", "WORTH.get($colour, 4)"],
            *["self.marks.count($char)", "mixed(0, map(ord, $text)) % 89"],
        ],
        "bool": [
            *["$text == $text", "$text < $text", "$char in $text", "$text in ('X', 'ab', None)"],
            *["$text.isdigit()", "$text.isupper()", "$text.startswith($char)", "not $text"],
            *["self.marks[$int % 4] == $char", "$colour is $colour", "Mark.X == $char"],
        ],
    },
    statements=[
        "self.word = $text[-20:]",
        "self.marks[$int % 4] = $char if $bool else None",
        "self.colour = $colour",
        "@t = $text\n$block{t:text}\n@t += f'{a}{@t[:3]!s:3}'\nb = mixed(0, map(ord, @t)) % 41",
        "for @c in $text[:6]:\n    $loop{c:char}",
    ],
)
