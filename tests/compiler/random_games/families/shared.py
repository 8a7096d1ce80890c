"""Constants that the state holds, and that the rules tell apart by identity."""

from tests.compiler.random_games.grammar import Family, State

FAMILY = Family(
    "shared",
    definitions="""
        import dataclasses

        class Token:
            def __init__(self, rank):
                self.rank = rank

        @dataclasses.dataclass(frozen=True)
        class Seal:
            rank: int

        @dataclasses.dataclass
        class Badge:
            rank: int

        class Stock:
            SPARE = Token(2)

        def hidden(token):
            return (lambda: token), (lambda other: other is token)

        def is_usual(token, usual=Token(1)):
            return usual if token is None else token is usual

        BLANK, CROSS, NOUGHT = Token(0), Token(1), Token(1)
        SEAL, BADGE = Seal(3), Badge(3)
        ARMIES = {"red": [Token(4), Token(4)], "blue": (Token(5),)}
        WORTHS = {BLANK: 2, CROSS: 7, ARMIES["red"][1]: 11}
        ROUTES = [[1, 2], [1, 2], [3]]
        SUMMER, WINTER = {"days": 3}, {"days": 3}
        NOTHING, UNKNOWN = object(), object()
        secret, is_secret = hidden(Token(6))

        def which(held, constants):
            return sum(place + 1 for place, constant in enumerate(constants) if held is constant)
    """,
    inherited="""
        CHIEF = Token(7)
        DETOUR = [1, 2]

        def told_apart(self):
            for token in self.tokens:
                yield token.rank
                yield which(token, (BLANK, CROSS, NOUGHT, SEAL, BADGE, self.CHIEF, Stock.SPARE))
                yield which(token, ARMIES["red"]) + 3 * is_secret(token) + 4 * is_usual(token)
    """,
    state={
        "tokens": State("[$fixed, $fixed, $fixed, $fixed]", "self.told_apart()"),
        "tray": State("{0: $fixed}", "[{0}[0].rank, {0}[0] is self.tokens[0], {0}[0] is CROSS]"),
        "route": State("$route", "[*{0}, which({0}, ROUTES), {0} is self.DETOUR]"),
        "season": State("$season", "[{0}['days'], which({0}, (SUMMER, WINTER))]"),
        "pending": State("$sentinel", "[{0} is NOTHING, {0} is UNKNOWN]"),
    },
    expressions={
        "fixed": [
            *["BLANK", "CROSS", "NOUGHT", "SEAL", "BADGE", "self.CHIEF", "Stock.SPARE"],
            *["ARMIES['red'][0]", "ARMIES['red'][1]", "ARMIES['blue'][0]"],
            *["secret()", "is_usual(None)", "Token(1)", "Seal(3)"],
        ],
        "token": [
            *["self.tray[0]", "self.tokens[move % 4]", "self.tokens[$int % 4]", "$fixed"],
            *["(CROSS, NOUGHT)[$bool]", "ARMIES['red'][$int % 2]", "$token if $bool else $fixed"],
        ],
        "route": ["ROUTES[0]", "ROUTES[1]", "self.DETOUR", "[1, 2]", "ROUTES[$int % 3]"],
        "season": ["SUMMER", "WINTER", "{'days': 3}", "WINTER if $bool else SUMMER"],
        "sentinel": ["NOTHING", "UNKNOWN", "None", "NOTHING if $bool else UNKNOWN"],
        "int": ["$token.rank", "self.tokens.count($fixed)", "WORTHS.get((BLANK, CROSS)[$bool], 0)"],
        "bool": [
            *[f"$token {sign} $fixed" for sign in ("is", "is not", "==", "!=")],
            *["$fixed in self.tokens", "$token in ARMIES['red']", "is_secret($token)"],
            *["self.route is $route", "self.route == $route", "self.pending is $sentinel"],
        ],
    },
    statements=[
        "self.tokens[$int % 4] = $token",
        "self.tokens[move % 4] = $fixed",
        "self.tokens = [$token, *self.tokens[:3]]",
        "self.tokens.reverse()",
        "self.tray[0] = $token",
        "self.route = $route",
        "self.season = $season",
        "self.pending = $sentinel",
        "@g = self.copy()\na = mixed(0, @g.told_apart()) % 53",
    ],
)
