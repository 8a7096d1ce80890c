"""Strings and Enums. A `char` is a string of one, and a `text` may be empty or long.

A `page` is longer still, and may not fit the 64 bytes that are searched at once.
"""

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
        PAGE = "XXO.aX.OOXXXX.b" * 9
        NAMES = ["", "ab", "seven77", "eight888", "Über", "a b  c"]
    """,
    state={
        "word": State("'start' * ($digit % 3)", "map(ord, {})"),
        "marks": State("['X', None, '●', 'O']", "[ord(m or '-') for m in {}]"),
        "cloth": State("'.x' * 6", "map(ord, {})"),
        "colour": State("Colour.RED", "[len({}.name)]"),
    },
    expressions={
        "char": ["'X'", "'abcdefghijkl'[move % 12]", "chr(65 + $int % 26)", "($text + '●')[0]"],
        "colour": [
            *["self.colour", "Colour.NONE", "$colour.other", "list(Colour)[$int % 3]"],
            *["Colour('r' if $bool else 'green')", "Colour['RED']"],
        ],
        "step": ["2", "7", "-1", "-3", "$int % 9 + 1", "$int % 5 - 2 or 64"],
        "page": [
            *["PAGE[a % 15 : 64]", "PAGE[b % 9 :]"],
            *["PAGE[$int % 15 :][: $int % 70]", "PAGE[$int % 80 :]", "($text * 9)[:99]"],
            *["$page[$int % 9 - 2 :: $step]", "$page[: $int % 70 - 9 : $step]"],
            *["$page[: $int % 66] + $char + $page[$int % 66 :]", "$page.replace($char, $char)"],
            *["$page.swapcase()", "$text[:2].join(list($page))[:99]"],
        ],
        "text": [
            *["$page[-9:]", "$text[:: $step]", "$page[a % 60 : a % 60 + 7]"],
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
            *["$page.find('XX', $int % 70 - 5)", "$page.count($char)", "$page.find($page[:9])"],
            *["$page[$int % 7 :: $step].find($char * 2)", "mixed(0, map(ord, $page)) % 89"],
            *["len($text)", "ord($char) % 101", "int(str($int % 999 - 99))", "$text.find($char)"],
            *["$text.count($text[:2])", "WORTH.get($text, 0)", "WORTH.get($colour, 4)"],
            *["self.marks.count($char)", "mixed(0, map(ord, $text)) % 89"],
        ],
        "bool": [
            *["$page == $page", "'XXX' in $page[$int % 7 :: $step]", "$page.endswith($page[3:])"],
            *["$text == $text", "$text < $text", "$char in $text", "$text in ('X', 'ab', None)"],
            *["$text.isdigit()", "$text.isupper()", "$text.startswith($char)", "not $text"],
            *["self.marks[$int % 4] == $char", "$colour is $colour", "Mark.X == $char"],
        ],
    },
    statements=[
        "self.word = $text[-20:]",
        "self.marks[$int % 4] = $char if $bool else None",
        "@a = $int % 12\nself.cloth = self.cloth[:@a] + $char + self.cloth[@a + 1:]",
        "a = self.cloth[$int % 3::3].count($char) + self.cloth.find($char * 2)",
        "self.colour = $colour",
        "@t = $text\n$block{t:text}\n@t += f'{a}{@t[:3]!s:3}'\nb = mixed(0, map(ord, @t)) % 41",
        "for @c in $text[:6]:\n    $loop{c:char}",
    ],
)
