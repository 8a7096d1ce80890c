"""Subclasses of tuple, int, the enums and the game, with methods and operators of their own."""

from tests.compiler.random_games.grammar import Family, State

FAMILY = Family(
    "subclasses",
    definitions="""
        import collections, enum, typing

        class Vec(typing.NamedTuple):
            x: int
            y: int = 1

            def __add__(self, other):
                return Vec(self.x + other[0], self.y + other[1])

            def __rmul__(self, times):
                return Vec(self.x * times % 50, self.y * times % 50)

            def __neg__(self):
                return Vec(self.y, -self.x)

            def __bool__(self):
                return self.x != self.y

            def __contains__(self, n):
                return self.x <= n <= self.y

            @property
            def norm(self):
                return abs(self.x) + abs(self.y)

        class Edge(collections.namedtuple("Edge", "low high")):
            def __new__(cls, a, b):
                return super().__new__(cls, min(a, b), max(a, b))

            def __lt__(self, other):
                return self.high < other.high

        class Clock(int):
            def __add__(self, other):
                return (int(self) + other) % 12

            def __rsub__(self, other):
                return other * 2 - int(self)

            def __abs__(self):
                return 12 - int(self)

        class Side(enum.IntEnum):
            NONE, LEFT, RIGHT = 0, 1, 2

            def __neg__(self):
                return Side((3 - self.value) % 3)

            def worth(self):
                return 5 if self is Side.LEFT else self * 7

        class Rights(enum.IntFlag):
            A, B, C = 1, 2, 4

        HOURS = [Clock(n) for n in (0, 3, 7, 11)]
    """,
    inherited="""
        SCALE = 2

        def bonus(self, n):
            return n * self.SCALE + self.x

        @property
        def level(self):
            return self.x // 2

        @classmethod
        def scaled(cls, n):
            return cls.SCALE * n
    """,
    methods="""
        SCALE = 5

        def bonus(self, n):
            return super().bonus(n + 1) - super().level

        @property
        def level(self):
            return super().level + self.cells[0]

        @level.setter
        def level(self, n):
            self.x = n % 33

        @staticmethod
        def halved(n):
            return n >> 1
    """,
    state={
        "at": State("Vec($digit, $digit)", "{}"),
        "side": State("Side($digit % 3)"),
        "rights": State("Rights($digit % 8)"),
        "hour": State("Clock($digit)"),
    },
    expressions={
        "vec": [
            *["self.at", "Vec(move)", "Vec(y=$int, x=$int)", "Vec(*$pair)", "-$vec"],
            *["$vec + $pair", "int($int) * $vec", "$vec if $bool else $vec"],
        ],
        "edge": ["Edge(a, b)", "Edge($int, $int)"],
        "side": ["self.side", "Side.LEFT", "Side($int % 3)", "-$side"],
        "rights": [
            *["self.rights", "Rights.B", "~Rights.A", "Rights($int & 7)"],
            *[f"$rights {sign} $rights" for sign in "|&^"],
        ],
        "clock": ["self.hour", "HOURS[2]", "HOURS[$int % 4]"],
        "pair": ["tuple($vec)", "$edge[:]"],
        "ints": ["$vec", "$edge"],
        "int": [
            *["$vec.x", "$vec.norm", "$edge.low", "$side.worth()", "$side.value", "$side + $int"],
            *["int($rights)", "$clock + $int", "int($int) - $clock", "abs($clock)", "$clock * 2"],
            *["self.bonus($int)", "Base.bonus(self, $int)", "self.level"],
            *["self.scaled($int)", "self.halved($int)", "self.cells[$side]"],
        ],
        "bool": [
            *["bool($vec)", "$int in $vec", "$vec == $pair", "$edge < $edge", "not $side"],
            *["$side is Side.RIGHT", "$side == $int", "bool($rights & Rights.C)"],
            *["$rights in $rights", "isinstance($vec, Vec)"],
        ],
    },
    statements=[
        "self.at = 1 * $vec",
        "self.at += $int % 3, -1",
        "self.side = $side",
        "self.rights ^= $rights",
        "self.hour = $clock",
        "self.level += $int",
        "@v = $vec\n$block{v:vec}",
        "for @v in [$vec, $vec]:\n    $loop{v:vec}",
    ],
)
