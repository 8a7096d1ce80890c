"""Constants that are changed between one call and the next."""

from tests.compiler.random_games.grammar import Family, State

ON_THE_INSTANCE = {
    "self.bounty": "game.bounty = n",
    "int(self.bounty * 4)": "game.bounty = n / 4 if n % 2 else n",
    "self.tariffs[move % 3]": "game.tariffs[1] = n",
    "sum(self.tariffs)": "game.tariffs[3:] = [n] * (n % 4)",
    "self.dues['rook']": "game.dues['rook'] = n",
    "self.prize.worth": "game.prize.worth = n",
    "self.prize.worth + 1": "game.prize = Prize(n)",
    "self.hoard[move % 2].worth": "game.hoard[0].worth = n",
    "self.hoard[1].parts[0]": "game.hoard[1].parts[0] = n",
    "self.borrowed.worth": "PRIZES['rook'].worth = n",
    "self.LEVEL + 1": "game.LEVEL = n",
    "len(self.motto) + ord(self.motto[-1])": "game.motto = str(n)",
}
ON_A_CLASS = {
    "self.LEVEL": "Base.LEVEL = n",
    "type(self).LEVEL": "Random.LEVEL = n",
    "self.STAGES[move % 2][0]": "Base.STAGES[0][0] = n",
    "self.TROPHY.worth": "Base.TROPHY.worth = n",
    "self.prize.markup": "Prize.markup = n",
    "PRIZES['rook'].markup": "Prize.markup = n",
    "self.allowance()": "Base.allowance = lambda self, n=n: n",
    "Metal.GOLD.carats": "Metal.GOLD.carats = n",
}
IN_A_FUNCTION = {
    "toll()": "set_toll(n)",
    "first_fare()": "fares[0] = n",
    "fee(move)": "fee.__defaults__ = (n,)",
    "fee(move) + 1": "fee.__kwdefaults__['tip'] = n",
    "fee.rebate": "fee.rebate = n",
    "charge(move)": "globals()['charge'] = functools.partial(fee, tip=n)",
}
IN_THE_MODULE = {
    "DUTY": "globals()['DUTY'] = n",
    "PRIZES['bishop'].worth": "PRIZES['bishop'].worth = n",
    "PRIZES[('rook', 'bishop')[move % 2]].worth": "PRIZES['bishop'].worth = n",
    "sum(prize.worth for prize in PRIZES.values())": "PRIZES['bishop'] = Prize(n)",
    "PRIZES['rook'].parts[0]": "PRIZES['rook'].parts[0] = n",
    "LADDER[move % 2][1]": "LADDER[1][1] = n",
    "move in BANNED": "BANNED.clear(); BANNED.add(n % 24)",
    "mixed(0, QUOTAS)": "QUOTAS.clear(); QUOTAS.update(dict.fromkeys([n % 3, 0, 1, 2]))",
    "OPTIONS.handicap": "OPTIONS.handicap = n",
    "house_rules.handicap": "house_rules.handicap = n",
    "SLOTTED.worth": "SLOTTED.worth = n",
    "int(TERRAIN[move % 2, 1])": "TERRAIN[0, 1] = n",
}

FAMILY = Family(
    "settings",
    definitions="""
        import dataclasses
        import enum
        import functools
        import types

        import numpy

        @dataclasses.dataclass
        class Prize:
            worth: int
            parts: list = dataclasses.field(default_factory=lambda: [1])
            markup = 2

        @dataclasses.dataclass(slots=True)
        class Slotted:
            worth: int

        class Metal(enum.Enum):
            GOLD = 1

        def turnpike(amount, fares):
            def set_amount(new):
                nonlocal amount
                amount = new

            return (lambda: amount), set_amount, (lambda: fares[0]), fares

        def fee(n, base=1, *, tip=0):
            return n + base + tip

        toll, set_toll, first_fare, fares = turnpike(3, [4])
        charge, fee.rebate, Metal.GOLD.carats = fee, 1, 24
        DUTY, LADDER, BANNED, QUOTAS = 2, ([1, 2], [3, 4]), {5}, {0: None}
        PRIZES, SLOTTED = {"rook": Prize(5), "bishop": Prize(3)}, Slotted(1)
        OPTIONS, TERRAIN = types.SimpleNamespace(handicap=1), numpy.ones((2, 2), int)
        house_rules = types.ModuleType("house_rules")
        house_rules.handicap = 1
    """,
    inherited="""
        LEVEL, STAGES, TROPHY = 1, [[1], [2]], Prize(9)

        def allowance(self):
            return 1
    """,
    state={
        "bounty": State("$digit", "()"),
        "tariffs": State("[1, $digit, 3]", "()"),
        "dues": State("{'rook': $digit}", "()"),
        "prize": State("Prize($digit)", "()"),
        "hoard": State("Prize(1), Prize($digit)", "()"),
        "borrowed": State("PRIZES['rook']", "()"),
        "motto": State("'ever'", "()"),
    },
    knobs=ON_THE_INSTANCE | ON_A_CLASS | IN_A_FUNCTION | IN_THE_MODULE,
)
