"""Bound methods in the state. A tablebase has no name for one, so it is made as Python."""

from tests.compiler.random_games.grammar import Family, State

FAMILY = Family(
    "methods",
    definitions="""
        class Dial:
            def __init__(self):
                self.at = 0
                self.turns = {"up": self.up, "down": self.down}

            def up(self, n):
                self.at = (self.at + n) % 37

            def down(self, n):
                self.at = (self.at - n) % 41
    """,
    state={"dial": State("Dial()", "[{}.at]")},
    statements=[
        "self.dial.turns['up' if $bool else 'down']($int % 9)",
        "self.dial.turns['up'] = self.dial.down if $bool else self.dial.up",
        "@f = self.dial.up if $bool else self.dial.down\n@f($int % 9)",
    ],
    compiles=False,
)
