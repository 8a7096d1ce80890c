"""`check` catches each kind of mistake, and gives the moves that show it."""

import random

import pytest

import outplay
from docs.examples.newcomer_games import Dither, ListTicTacToe, Nim
from outplay.game.referee import Referee


class ForgetsTheTurn(ListTicTacToe):
    def revert(self, move):
        self.board[move] = 0


class CountsItsCalls(Nim):
    calls = 0

    def value(self):
        self.calls += self.stones < 5
        return super().value()

    def moves(self):
        return [*super().moves()][: 1 if self.calls else 3]


class RollsADie(Nim):
    def perform(self, take):
        super().perform(random.randint(1, take))


class ReturnsACopy(Nim):
    def perform(self, take):
        return Nim(self.stones - take)


class NeverEnds(Nim):
    def moves(self):
        return [1]


class ConfusedKey(Nim):
    def table_key(self):
        return self.stones // 2


class HopefulBounds(Nim):
    def score_bounds(self):
        return (0 if self.stones else -1), 1


class SkipsTheBestMove(Nim):
    def candidate_moves(self):
        return [1] if self.stones else []


class InventsAMove(Nim):
    def candidate_moves(self):
        return [3]


class ThreeValues(Nim):
    def value(self):
        return super().value() if self.stones else (1, -1, 0)


class UndeclaredRepetition(Dither):
    REPEATS = False


class Understates(Nim):
    BEST_RESULT = 1

    def value(self):
        return [5 * value for value in super().value()]


class Crashes(Nim):
    def perform(self, take):
        super().perform(take)
        self.player ^= [0][self.stones == 4]


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        (RollsADie, "a game cannot use chance"),
        (ReturnsACopy, r"after 1: perform\(\) changed nothing"),
        (NeverEnds, r"^after (1 ){12}\.\.\.: .* moves\(\) gives nothing at the end"),
        (ForgetsTheTurn, r"starting position: revert\(1\) does not undo .* self.player was 1"),
        (CountsItsCalls, r"after [123 ]+: value\(\) changes self.calls"),
        (ConfusedKey, r"table_key\(\) is the same after [123 ]+ and after [123 ]+"),
        (HopefulBounds, r"after [123 ]+: score_bounds\(\) gives \(0, 1\), but this is a loss"),
        (SkipsTheBestMove, r"after [123 ]+: candidate_moves\(\) leaves out [23]"),
        (InventsAMove, r"after [123 ]+: candidate_moves\(\) gives 3, which is not a legal move"),
        (ThreeValues, r"after [123 ]+: value\(\) must return one number for each of the 2"),
        (UndeclaredRepetition, r"after [01 ]+: this position has occurred before; set REPEATS"),
        (Understates, r"after [123 ]+: a finished game is worth -5, but BEST_RESULT is 1"),
        (Crashes, r"after [123 ]+: perform\(\d\) raised IndexError"),
    ],
)
def test_a_mistake_is_reported_with_its_moves(kind, message):
    with pytest.raises(outplay.GameError, match=message):
        outplay.check(kind())


@pytest.mark.parametrize("compiled", [True, False])
def test_a_search_also_refuses_moves_that_pass_the_turn(compiled):
    class Passing(Nim):
        def moves(self):
            if self.stones == 2:
                self.player = 0
            return super().moves()

    with pytest.raises(outplay.GameError, match=r"moves\(\) changes self.player"):
        outplay.Engine(compiled=compiled).solve(Passing(7))


class SeldomPasses(outplay.Game):
    """One line in a quarter of a million comes to the pass, and nothing prunes it."""

    ZERO_SUM = False

    def __init__(self):
        self.ply, self.is_rare, self.seat = 0, True, {"to move": 0}

    def turn(self):
        return self.seat["to move"]

    def moves(self):
        if self.ply == 6 and self.is_rare:
            self.seat["to move"] = 1
        return range(8) if self.ply < 7 else []

    def perform(self, move):
        self.is_rare &= move == 5
        self.ply += 1
        self.seat["to move"] ^= 1

    def value(self):
        return 0, 0


@pytest.mark.parametrize("compiled", [True, False])
def test_however_seldom_they_do(compiled):
    with pytest.raises(outplay.GameError, match=r"moves\(\) changes whose turn it is"):
        outplay.Engine(compiled=compiled).analyse(SeldomPasses(), depth=6)


def test_a_search_also_refuses_an_undo_that_does_not_undo():
    with pytest.raises(outplay.GameError, match=r"revert\(1\) .* self.player"):
        outplay.solve(ForgetsTheTurn())


@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        ("score_bound", "score_bounds"),
        ("tablekey", "table_key"),
        ("candidates_moves", "candidate_moves"),
        ("movePriority", "move_priority"),
        ("priority_move", "move_priority"),
        ("plys_left", "plies_left"),
        ("quite", "quiet"),
        ("REPEAT", "REPEATS"),
        ("repeats", "REPEATS"),
        ("SPECIALIZE", "SPECIALISE"),
        ("DEPHT", "DEPTH"),
    ],
)
def test_a_misspelt_hook_or_setting_is_named(slip, meant):
    kind = type("Slip", (Nim,), {slip: True if meant.isupper() else lambda self: 0})
    with pytest.raises(outplay.GameError, match=f"Slip.{slip}; if it is meant to be {meant},"):
        outplay.check(kind())


def test_a_games_own_names_are_left_alone():
    class Helped(Nim):
        PLAYER, PLAYER1, MAX_DEPTH = 0, 1, 9

        def candidate_move(self, take):
            return take <= self.stones + self.PLAYER

        def moves(self):
            return [take for take in (1, 2, 3) if self.candidate_move(take)]

        def quit(self):
            pass

        def reverse(self):
            pass

    outplay.check(Helped(), games=1)


class Chronicle(outplay.Game):
    """Many moves, and a long record of them."""

    def __init__(self):
        self.record = []

    def turn(self):
        return len(self.record) % 2

    def moves(self):
        return range(200 if len(self.record) < 150 else 0)

    def perform(self, move):
        self.record.append(f"{move:200}")

    def value(self):
        return 0, 0


def test_a_large_state_gets_fewer_children_and_still_reaches_its_end(monkeypatch):
    class Unfair(Chronicle):
        def value(self):
            return (0, 0) if self.moves() else (1, 1)

    made, child = [], Referee.child
    monkeypatch.setattr(Referee, "child", lambda *given: made.append(1) or child(*given))
    with pytest.raises(outplay.GameError, match="sum"):
        outplay.check(Unfair())
    assert 150 < len(made) < 200 * 150 / 4
