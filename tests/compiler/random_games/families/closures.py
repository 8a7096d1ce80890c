"""Functions in the state that act on the game, or on a part of it. An `action` takes an int."""

from tests.compiler.random_games.grammar import Family, State

FAMILY = Family(
    "closures",
    compiles=False,
    definitions="""
        import functools
        import types

        class Purse:
            def __init__(self, alarm):
                self.coins, self.alarm = 0, alarm

            def pay(self, n):
                self.coins = (self.coins + n) % 17
                if self.coins % 2:
                    self.alarm(n)

        def counter():
            count = 0

            def advance(n):
                nonlocal count
                count = (count * 3 + n) % 29

            return advance, lambda: count

        def traced(action):
            @functools.wraps(action)
            def wrapper(n):
                return action(n + 1)

            return wrapper

        def wound(game, n):
            game.damage = (game.damage * 5 + n) % 97
    """,
    methods="""
        def strike(self, n, times=1):
            wound(self, n * times)

        def striker(self, extra):
            def strike(n):
                self.damage = (self.damage + n + extra) % 97

            return strike

        def repeater(self):
            def repeat(n):
                if n > 0:
                    self.strike(n)
                    repeat(n - 2)

            return repeat
    """,
    state={
        "damage": State("$digit"),
        "blows": State("[$digit]", "{}"),
        "purse": State("Purse($blow)", "[{}.coins]"),
        "clicker": State("counter()", "[{}[1]()]"),
        "actions": State("[$action, $action, $action]", "()"),
        "named": State("{'jab': $action}", "()"),
        "gauge": State("$gauge", "[{}()]"),
    },
    expressions={
        "blow": [
            *["self.strike", "lambda n: self.strike(n)", "self.striker(2)", "self.repeater()"],
            *["functools.partial(self.strike, times=3)", "functools.partial(wound, self)"],
            *["lambda n, game=self: wound(game, n)", "lambda n, *, game=self: wound(game, n)"],
            *["types.MethodType(wound, self)", "traced(self.strike)", "self.blows.append"],
            *["lambda n, blows=self.blows: blows.append(n)", "self.striker($int % 5)"],
        ],
        "action": [
            *["self.strike", "lambda n: wound(self, n)", "self.striker(1)", "self.purse.pay"],
            *["self.clicker[0]", "functools.partial(self.blows.insert, 0)", "self.blows.append"],
            *["$blow", "$blow", "$blow", "traced($blow)"],
        ],
        "gauge": [
            *["lambda: self.damage", "lambda game=self: game.damage", "self.blows.__len__"],
            *["functools.partial(getattr, self, 'damage')", "functools.partial(sum, self.blows)"],
        ],
        "int": ["self.gauge()", "self.damage", "self.clicker[1]()"],
    },
    statements=[
        "self.actions[$int % 3]($int % 9)",
        "self.actions[move % 3](move % 7)",
        "for @f in self.actions:\n    @f($int % 5)",
        "self.named['jab']($int % 9)",
        "self.purse.pay($int % 9)",
        "self.actions[$int % 3] = $action",
        "self.named['jab'], self.gauge = $action, $gauge",
    ],
)
