"""No hook is taken on trust."""

import pytest

import outplay
from docs.examples.newcomer_games import Nim
from outplay import Engine, GameError
from outplay.engine import vetting
from outplay.game import contract, members
from outplay.game.claims import disowned
from outplay.game.hook_trial import HookTrial
from outplay.games import Chess, ConnectFour, Othello, Pig, TicTacToe
from outplay.naive import minimax
from outplay.searches.rule_calls import HOOKS


def plain():
    return Engine(table_mb=1, compiled=False)


@pytest.fixture(autouse=True)
def _no_hurry(monkeypatch):
    monkeypatch.setattr(vetting, "SECONDS", float("inf"))


class Misere(TicTacToe):
    def value(self):
        return [-value for value in super().value()]


class NoCentre(TicTacToe):
    def _cells(self, cells):
        return (cell for cell in super()._cells(cells) if cell != 1)


class Doubled(TicTacToe):
    def value(self):
        return [2 * value for value in super().value()]


class Turning:
    def value(self):
        return [-value for value in super().value()]


class Mixed(Turning, TicTacToe):
    pass


class Hooked(Nim):
    MOST = 3

    def moves(self):
        return range(1, min(self.MOST, self.stones) + 1)

    def candidate_moves(self):
        return [self.stones % 4] if self.stones % 4 else []


class Narrower(Hooked):
    MOST = 2


def on_the_instance():
    game = TicTacToe()
    game.value = lambda: [-value for value in TicTacToe.value(game)]
    return game.after("1 4 2 5")


@pytest.mark.parametrize(
    "game",
    [
        *(kind().after("1 4 3 5") for kind in (Misere, NoCentre, Doubled, Mixed)),
        Narrower(11),
        on_the_instance(),
    ],
)
def test_a_subclass_with_other_rules_inherits_no_claims(game):
    assert plain().solve(game).score == minimax(game).score


def test_compiled_code_inherits_none_either():
    game = Doubled().after("1 4 3 5")
    assert Engine(table_mb=1, compiled=True).solve(game).score == minimax(game).score


def test_a_method_that_is_replaced_on_a_built_in_game_ends_its_claims(monkeypatch):
    usual = ConnectFour.value
    monkeypatch.setattr(ConnectFour, "value", lambda game: usual(game)[::-1])
    game = ConnectFour(4, 3, 3).after("1212")
    assert plain().solve(game).score == minimax(game).score


class Dressed(ConnectFour):
    DEPTH = 4

    def __init__(self):
        super().__init__(5, 4)

    def format_move(self, move):
        return "abcde"[move]

    def move_priority(self, move):
        return -move


class ClaimsAgain(Misere):
    table_key = TicTacToe.table_key


class Wider(Othello):
    def value(self):
        return [3 * value for value in super().value()]


class Stakes(Pig):
    def value(self):
        return [5 * value for value in super().value()]


def test_claims_are_kept_where_the_rules_are_or_where_they_are_made_again():
    assert disowned(Dressed()) == disowned(TicTacToe()) == []
    assert "table_key" not in disowned(ClaimsAgain()) and "score_bounds" in disowned(ClaimsAgain())
    assert "BEST_RESULT" in disowned(Wider(4)) and "outplay_model" not in disowned(Dressed())
    assert plain().search(Stakes(4), depth=3).score == minimax(Stakes(4), 3).score


class Impatient(Chess):
    def moves(self):
        return super().moves() if super().outplay_plies_to_draw() > 96 else []


class Gloomy(Chess):
    def value(self):
        return [value // 2 for value in super().value()]


def test_a_parents_clock_is_not_believed_once_the_moves_are_others():
    assert (contract.to_draw(Impatient()), contract.to_draw(Gloomy())) == (0, 100)


class Sifts(Nim):
    def candidate_moves(self):
        return [1, 2, 3]

    def moves(self):
        return [take for take in self.candidate_moves() if take <= self.stones and take != 2]


def test_a_helper_of_moves_is_no_hook_whatever_its_name():
    assert plain().solve(Sifts(8)).score == minimax(Sifts(8)).score


class Hopeful(Nim):
    def score_bounds(self):
        return (1, 1) if self.stones == 4 else (-1, 1)


class Hasty(Nim):
    def score_bounds(self):
        return (-1, 0), (1, 3)


class Illegal(Nim):
    def candidate_moves(self):
        return [1, 2, 3] if self.stones else []


class Timid(Nim):
    def candidate_moves(self):
        return [1] if self.stones else []


class Coarse(Nim):
    def table_key(self):
        return self.stones // 2


class Modest(Nim):
    BEST_RESULT = 1

    def perform(self, take):
        self.last = take
        super().perform(take)

    def value(self):
        return [value * getattr(self, "last", 1) for value in super().value()]


@pytest.mark.parametrize("call", ["solve", "analyse", "search"])
@pytest.mark.parametrize(
    ("kind", "said"),
    [
        (Hopeful, r"score_bounds\(\) gives \(1, 1\), but this is a loss in 2"),
        (Hasty, r"score_bounds\(\) .* but this is a win in 1"),
        (Modest, "but BEST_RESULT is 1"),
        (Illegal, "not a legal move"),
        (Timid, r"candidate_moves\(\) leaves out"),
        (Coarse, r"table_key\(\) is the same after .* and after"),
    ],
)
def test_a_false_hook_is_refused_before_the_first_answer(call, kind, said):
    with pytest.raises(GameError, match=said):
        getattr(plain(), call)(kind(13))


def test_the_trial_is_made_once_for_each_fingerprint(monkeypatch, fresh_cache):
    trials = []
    monkeypatch.setattr(vetting, "MOVES", 50)
    monkeypatch.setattr(vetting, "HookTrial", lambda *a: trials.append(a) or HookTrial(*a))
    for stones in 30, 25, 30:
        plain().solve(Hooked(stones))
    assert len(trials) == 1
    monkeypatch.setattr(Hooked, "MOST", 2)
    with pytest.raises(GameError, match="not a legal move"):
        plain().solve(Hooked(30))


class Mirrored(outplay.Game):
    """Each claims cells of a long row. Its key takes no account of the bonus at one end."""

    QUICKEST_WIN, SIZE = False, 41

    def __init__(self, bonus):
        self.cells, self.bonus = [0] * self.SIZE, bonus

    def turn(self):
        return sum(self.cells)

    def moves(self):
        return [at for at, cell in enumerate(self.cells) if not cell]

    def perform(self, at):
        self.cells[at] = 1 - 2 * self.turn()

    def value(self):
        lead = self.cells[0] * self.bonus + self.cells[-1]
        return lead, -lead

    def table_key(self):
        return tuple(min(self.cells, self.cells[::-1]))


def test_a_false_symmetry_is_found_on_a_board_too_large_to_solve():
    HookTrial(Mirrored(1), 3000).run()
    with pytest.raises(GameError, match="table_key"):
        HookTrial(Mirrored(2), 3000).run()


def test_the_scan_of_the_rules_knows_every_hook():
    assert set(HOOKS.values()) <= set(members.SEARCHED)


class Takes(outplay.Game):
    def __init__(self):
        self.left, self.player, self.takes = 9, 0, (1, 2)

    def turn(self):
        return self.player

    def moves(self):
        return [take for take in self.takes if take <= self.left]

    def perform(self, take):
        self.left, self.player = self.left - take, 1 - self.player

    def value(self):
        return (0, 0) if self.left else (1, -1) if self.player else (-1, 1)

    def candidate_moves(self):
        return [self.left % 3 or 1] if self.left else []


def test_a_constant_that_a_subclass_sets_anew_voids_the_claims_but_a_position_does_not():
    class Bolder(Takes):
        def __init__(self):
            super().__init__()
            self.takes = 1, 2, 3

    class Later(Takes):
        def __init__(self):
            super().__init__()
            self.left = 7

    assert "candidate_moves" in disowned(Bolder()) and not disowned(Later())
    assert outplay.Engine(compiled=False).solve(Bolder()).score == minimax(Bolder()).score
