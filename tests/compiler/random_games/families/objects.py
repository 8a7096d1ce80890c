"""Objects that the state holds, that refer to each other, and that are copied."""

from tests.compiler.random_games.grammar import Family, State

FAMILY = Family(
    "objects",
    definitions="""
        import copy
        import dataclasses

        @dataclasses.dataclass(frozen=True)
        class Spot:
            x: int
            y: int = 0

            def __add__(self, other):
                return Spot((self.x + other.x) % 9, (self.y + other.y) % 9)

        class Piece:
            bonus = 1

            def __init__(self, size, link=None):
                self.size, self.link, self.marks = size, link, [size]

            def worth(self):
                return self.size + self.bonus + sum(self.marks)

            def __eq__(self, other):
                return isinstance(other, Piece) and self.size == other.size

        class King(Piece):
            def worth(self):
                return 2 * super().worth()

        class Seat:
            __slots__ = ("score", "rival")

        def seats():
            one, two = Seat(), Seat()
            one.score, one.rival, two.score, two.rival = 0, two, 3, one
            return [one, two]

        def appraise(piece):
            if piece is None:
                return -1
            return piece.worth() * 7 + (piece.link.size if piece.link else 0)
    """,
    state={
        "pieces": State("[Piece($digit), None, King(2, Piece(5))]", "map(appraise, {})"),
        "lifted": State("Piece($digit)", "[appraise({})]"),
        "seats": State("seats()", "[seat.score for seat in {}]"),
        "where": State("Spot($digit)", "({0}.x, {0}.y)"),
    },
    expressions={
        "piece": [
            *["self.lifted", "Piece(move)", "King($int % 9, $piece)", "$piece.link or self.lifted"],
            *["self.pieces[$int % 3] or self.lifted", "copy.copy($piece)", "copy.deepcopy($piece)"],
            "max([$piece, $piece], key=lambda @p: @p.size)",
        ],
        "place": [
            *["self.where", "Spot(1, 2)", "Spot(y=$int % 9, x=$int % 9)", "$place + $place"],
            "dataclasses.replace($place, y=$int % 5)",
        ],
        "int": [
            *["$piece.worth() % 99", "$piece.size", "$place.x", "self.seats[$bool].rival.score"],
            *[
                "getattr($piece, 'extra', 3)",
                "{$place: 4}.get($place, 1)",
                "self.copy().lifted.size",
            ],
        ],
        "bool": [
            *["$piece is $piece", "$piece != $piece", "$piece in self.pieces", "$place == $place"],
            *["isinstance($piece, King)", "self.seats[$bool].rival is self.seats[0]"],
        ],
    },
    statements=[
        "self.pieces[$int % 3] = $piece if $bool else None",
        "self.lifted = $piece",
        "self.where = $place",
        "@p = $piece\n$block{p:piece}\n@p.size = $int{p:piece} % 9",
        "$piece.link = $piece",
        "$piece.marks[0] = $int % 5",
        "$piece.bonus = $piece.extra = $int % 4",
        "self.seats[$bool].rival.score = $int % 13",
        "self.seats.reverse()",
        "@g = copy.deepcopy(self)\n@g.lifted.size += 1\n@g.cells[0] = 5\n"
        "a = sum(map(appraise, @g.pieces)) % 53",
        "self.pieces, self.lifted = copy.deepcopy((self.pieces, self.lifted))",
    ],
)
