"""Games with hidden information, beside OpenSpiel's C++ CFR+ and ISMCTS."""

import random
import statistics
import time
from collections import Counter

import pytest

import outplay
from outplay.games import Hearts, LeducPoker

pyspiel = pytest.importorskip("pyspiel")

TARGET = 0.001
UCT_C = 4.0  # for OpenSpiel, which took more points with 10


def test_leduc_against_cfr_plus(race):
    """OpenSpiel is told beforehand how many iterations it needs, and so never measures."""
    game = pyspiel.load_game("leduc_poker")
    solver, needed = pyspiel.CFRPlusSolver(game), 0
    while not needed or pyspiel.exploitability(game, solver.average_policy()) > TARGET:
        for _ in range(10):
            solver.evaluate_and_update_policy()
        needed += 10

    def theirs():
        solver = pyspiel.CFRPlusSolver(game)
        for _ in range(needed):
            solver.evaluate_and_update_policy()

    def ours():
        return outplay.equilibrium(LeducPoker(), exploitability=TARGET)

    ours()
    contenders = {"outplay": lambda: ours, "OpenSpiel's CFR+": lambda: theirs}
    found = race(f"Leduc poker, to an exploitability of {TARGET}", contenders, rounds=5)
    assert outplay.exploitability(LeducPoker(), found["outplay"][0]) <= TARGET


class Table:
    """Deals of Hearts, without the passing in which OpenSpiel 2.0.2's ISMCTS crashes. That takes no
    time limit, so it gets the simulations that it has been making in ours, at the same trick."""

    def __init__(self, seconds, uct_c=UCT_C):
        self.game, self.evaluator = (
            pyspiel.load_game("hearts"),
            pyspiel.RandomRolloutEvaluator(1, 0),
        )
        self.player, self.seconds, self.uct_c = outplay.Player(seconds, seed=0), seconds, uct_c
        self.rates = [40_000.0] * 13
        self.spent, self.simulations, self.rng = Counter(), Counter(), random.Random(0)
        self.play(-1, 0)
        self.spent.clear()
        self.simulations.clear()

    def play(self, deal, side):
        """Our two players sit opposite each other. Returns their mean points, and the others'."""
        game, state = Hearts(), self.game.new_initial_state()
        pack = [0, *random.Random(deal).sample(range(52), 52)]
        while moves := [*game.moves()]:
            move = pack.pop(0) if pack else moves[0]
            if game.turn() != outplay.CHANCE and len(moves) > 1:
                move = self.choose(game, state, game.turn() % 2 == side)
            game.play(move)
            state.apply_action(move)
        points = [26 - value for value in state.returns()]
        return statistics.fmean(points[side::2]), statistics.fmean(points[1 - side :: 2])

    def choose(self, game, state, is_ours):
        started = time.perf_counter()
        if is_ours:
            move, count = (result := self.player.choose(game)).move, result.nodes
        else:
            count, seed = round(self.rates[game.tricks] * self.seconds), self.rng.getrandbits(31)
            move = pyspiel.ISMCTSBot(seed, self.evaluator, self.uct_c, count).step(state)
            rate = count / (time.perf_counter() - started)
            self.rates[game.tricks] += (rate - self.rates[game.tricks]) / 4
        self.spent[is_ours] += time.perf_counter() - started
        self.simulations[is_ours] += count
        return move

    def rate(self, is_ours):
        return self.simulations[is_ours] / self.spent[is_ours]


@pytest.mark.parametrize("seconds", [0.03, 0.1])
def test_simulations_of_hearts_against_ismcts(figures, seconds):
    def measure():
        table = Table(seconds)
        for deal in range(4):
            table.play(deal, deal % 2)
        ours, theirs = table.rate(True), table.rate(False)
        assert ours and theirs
        rates = {"outplay": f"{ours:,.0f}", "OpenSpiel": f"{theirs:,.0f}"}
        return rates | {"ratio": f"{ours / theirs:.1f}"}

    figures(f"Hearts: simulations a second, at {1000 * seconds:g} ms a move", measure)


@pytest.mark.slow
def test_points_of_hearts_against_ismcts(figures):
    def measure():
        table = Table(0.03)
        games = [[table.play(deal, side) for side in range(2)] for deal in range(400)]
        ours, theirs = ([(one[n] + other[n]) / 2 for one, other in games] for n in range(2))
        leads = [b - a for a, b in zip(ours, theirs, strict=True)]
        lead, error = statistics.fmean(leads), 1.96 * statistics.stdev(leads) / len(leads) ** 0.5
        return {
            "outplay": f"{statistics.fmean(ours):.2f}",
            "OpenSpiel": f"{statistics.fmean(theirs):.2f}",
            "fewer by": f"{lead:.2f} ± {error:.2f}",
            "our time, as a share of its": f"{table.spent[True] / table.spent[False]:.0%}",
        }

    figures("Hearts: penalty points in 400 paired deals, at 30 ms a move", measure)
