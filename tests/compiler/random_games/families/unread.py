"""State that is written and seldom read, and calls whose results are constants."""

from tests.compiler.random_games.grammar import Family, State

FAMILY = Family(
    "unread",
    definitions="""
        import copy

        class Link:
            def __init__(self, before, note, cells):
                self.before, self.note, self.cells = before, note, cells

        def squares():
            return [at for at in range(11, 60) if 1 <= at % 10 <= 4]

        def rays(step):
            return {at: [at + step * n for n in range(3)] for at in range(12)}
    """,
    state={
        "log": State("[]", "()"),
        "wake": State("()", "()"),
        "visits": State("{}", "()"),
        "last": State("None", "()"),
        "link": State("Link(None, 0, [])", "[{}.note]"),
    },
    expressions={
        "int": ["squares()[$int % 20]", "sum(rays(2)[$int % 12])", "len(squares())"],
        "bool": ["$int in squares()", "$int in rays(3)"],
    },
    statements=[
        "self.log.append(($int, $bool))",
        "self.log += [(move, False)] * ($int % 3)",
        "self.wake = self.wake + ($int,)",
        "@k = $int % 50\nself.visits[@k] = self.visits.get(@k, 0) + 1",
        "self.last = move, $int",
        "self.link = Link(self.link, (self.link.note + $int) % 31, copy.deepcopy(self.cells))",
        "for @x in squares():\n    if @x % 9 == move % 9:\n        self.log.append((@x, True))",
    ],
    singles=[
        *["pass", "pass", "a = len(self.log)", "a = self.log[-1][0] % 97 if self.log else 0"],
        *["b = self.last is None", "b = self.visits.get(move, 0)", "a = len(self.wake)"],
        "b = self.link.before.note if self.link.before else 0",
        "@s = squares()\n@s[move % 20] = 0\nb = (sum(@s) + sum(squares())) % 89",
        "a = squares() is squares()",
        "if move > 20:\n    self.log.pop()",
    ],
)
