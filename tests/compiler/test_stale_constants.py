"""Compiled code answers for the constants of the moment, however they came to change."""

from itertools import product

import pytest

import outplay
from outplay.compiler.lookups import How, Lookups
from outplay.errors import CompileError
from tests.compiler.probes import loaded

RULES = """
import collections, functools
import numpy as np
import outplay

class Piece:
    bonus = 0
    def __init__(self, worth):
        self.worth = worth

{definitions}

class Rules(outplay.Game):
    PLAYERS = 1

    def __init__(self):
        self.ply = self.out = 0
        {setup}

    def moves(self):
        return range(2 * (self.ply < 3))

    def perform(self, move):
        self.ply += 1
        self.out += {gain}

    def value(self):
        return [self.out]
    {methods}
"""


def assert_follows(definitions, gain, changes, setup="", methods=""):
    """One engine gives the best of all lines after each change. A change may replace `game`."""
    scope = loaded(RULES.format(definitions=definitions, gain=gain, setup=setup, methods=methods))
    engine, seen = outplay.Engine(table_mb=1, compiled=True), set()

    def played(change, line):
        game = scope["game"] = scope["Rules"]()
        exec(change, scope)
        for move in line:
            game.perform(move)
        return game.out

    for change in ["", *changes]:
        seen.add(expected := max(played(change, line) for line in product((0, 1), repeat=3)))
        played(change, ())
        assert engine.solve(scope["game"]).score.value == expected, change
    assert len(seen) > 1
    return scope, engine


def test_a_field_of_an_object_inside_a_constant_may_change_any_number_of_times():
    changes = [f"PIECES[1].worth = {worth}" for worth in (6, 7, 8, 3)] + ["PIECES[0].bonus = 9"]
    gain = "PIECES[move].worth + PIECES[move].bonus"
    assert_follows("PIECES = [Piece(5), Piece(3)]", gain, changes)


EVERY_KIND = """
import enum, types
class Kind(enum.Enum):
    A, B = 1, 2
def make(k):
    def get(by=0, *, more=0):
        return k + by + more
    return get
get, MODULE, ONE = make(0), types.ModuleType("m"), Piece(0)
ROWS, NAMED, GRID = [[0], [1, 2]], {0: (1, [0]), 1: (2, [3])}, np.zeros((2, 2), int)
def put(k):
    global worth
    get.__closure__[0].cell_contents, get.__defaults__, get.__kwdefaults__["more"] = k, (k,), k
    worth = MODULE.worth = ONE.worth = Piece.bonus = Kind.B.worth = ROWS[1][0] = GRID[1, 0] = k
    NAMED[1][1][0], Kind.A.worth = k, 1
put(0)
"""


def test_every_kind_of_constant_may_be_swept_when_it_has_become_a_parameter():
    parts = "get()", "worth", "MODULE.worth", "ONE.worth", "ONE.bonus", "ROWS[move][0]"
    parts += "NAMED[move][1][0]", "int(GRID[move, 0])", "[Kind.A, Kind.B][move].worth"
    gain = " + ".join(f"{2**place} * {part}" for place, part in enumerate(parts))
    changes = [f"put({k}); game.own.append({k})" for k in (1, 2, 3, 7, 1)]
    assert_follows(EVERY_KIND, f"{gain} + self.own[-1]", changes, "self.own = [0]")


def test_a_constant_that_the_state_holds_may_change():
    changes = [f"PIECES[1].worth = {worth}" for worth in (6, 7, 8)]
    gain = "self.piece.worth + (self.piece is PIECES[move])"
    assert_follows("PIECES = [Piece(5), Piece(3)]", gain, changes, "self.piece = PIECES[1]")


def test_two_names_may_come_to_mean_two_lists():
    definitions = "A = B = [1]\nC = D = {1: 2}"
    assert_follows(definitions, "(A is B) + 2 * (C is D)", ["B = [1]", "B, D = A, {1: 2}"])


def test_a_later_game_may_hold_the_constant_that_it_is_compared_with():
    changes = ["game.piece = KING"]
    assert_follows("KING = Piece(1)", "self.piece is KING", changes, "self.piece = Piece(1)")


def test_a_new_factory_of_a_constant_dict_is_seen():
    definitions = "D = collections.defaultdict(lambda: 1)"
    assert_follows(definitions, "D.default_factory()", ["D.default_factory = lambda: 2"])


def test_the_table_keeps_apart_settings_that_lie_on_the_heap():
    assert_follows(
        "",
        "[*self.pieces, Piece(0)][self.ply % 3].worth",
        ["game.pieces[0].worth = 3", "game.pieces[0].worth = 2"],
        "self.pieces = [Piece(3), Piece(1)]; self.pieces[0].worth = 0",
        "def table_key(self): return self.ply, self.out",
    )


@pytest.mark.parametrize("decorator", ["cache", "lru_cache(8, typed=True)"])
def test_a_cache_that_holds_old_results_is_left_to_python(decorator):
    definitions = f"K = 1\n@functools.{decorator}\ndef worth(move, by=1):\n    return move * K * by"
    gain = "worth(move) + worth(move, by=2)"
    scope, engine = assert_follows(definitions, gain, ["K = 2; worth.cache_clear()"])
    assert scope["worth"](1, by=2) == 4
    scope["K"] = 1
    with pytest.raises(CompileError, match=r"call worth\.cache_clear"):
        engine.solve(scope["Rules"]())


def test_the_order_of_a_set_counts_only_if_it_was_relied_on():
    scope = loaded("SETS = {0: {0, 8}, 1: {0, 8}}\ndef rule(): ...")
    game = type("Rules", (), {"rule": scope["rule"]})()
    lookups = Lookups(game)
    rule = lookups.take(How.CLASS, type(game), "rule")
    lookups.keep_order(lookups.take(How.GLOBAL, rule, "SETS")[1])
    lookups.finish(compares=False)
    for key, is_reordered in (0, False), (1, True):
        scope["SETS"][key] = set(reversed([*scope["SETS"][key]]))
        assert [*scope["SETS"][key]] == [8, 0]
        assert (again := Lookups(game)).replay(lookups.steps)
        assert again.is_reordered == is_reordered
