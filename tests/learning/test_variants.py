"""Learning a game that keeps a score, going on for a variant, and the strength's interval."""

import enum
import random
from collections import Counter
from pathlib import Path

import pytest

import outplay
from docs.examples.plain_games import FourInLine, ListFour, Reversi
from outplay import CHANCE, Player
from outplay.games import MNK
from outplay.learning.model import network_of
from outplay.learning.network import Architecture
from outplay.learning.survey import shape_of, survey
from outplay.learning.symmetries import symmetries
from tests.learning.test_model import Noughts, kept
from tests.oracle import random_position

KEPT = Path(__file__).parent.parent / "released" / "gems-format-2.model"


class Gem(enum.Enum):
    RUBY, JADE, OPAL = range(3)


class Gems(outplay.Game):
    """Three players take two gems each from nine. Only a ruby scores, and only at the end."""

    PLAYERS = 3

    def __init__(self, ruby=5):
        self.ruby, self.pile, self.taken = ruby, Counter(), 0
        self.hands, self.scores = [Counter() for _ in range(3)], [0, 0, 0]

    def turn(self):
        return CHANCE if self.pile.total() + self.taken < 9 else self.taken % 3

    def moves(self):
        if self.turn() == CHANCE:
            return list(Gem)
        return [gem for gem in Gem if self.pile[gem] and self.taken < 6]

    def perform(self, gem):
        if self.turn() == CHANCE:
            self.pile[gem] += 1
            return
        self.pile[gem] -= 1
        self.hands[self.taken % 3][gem] += 1
        self.scores[self.taken % 3] += gem is Gem.JADE
        self.taken += 1
        if self.taken == 6:
            for seat in range(3):
                self.scores[seat] += self.ruby * self.hands[seat][Gem.RUBY]

    def value(self):
        return self.scores


class Across(FourInLine):
    """A full row wins, and a column does not. So the board may be flipped, but not turned."""

    def perform(self, move):
        self.board[move[0]][move[1]] = self.player + 1
        self.winner = self.player if all(self.board[move[0]]) else -1
        self.player = 1 - self.player


def dealt(seed, ruby=5):
    (game := Gems(ruby)).roll(random.Random(seed))
    return game


def error_of(model, ruby=5):
    engine, games = outplay.Engine(), [dealt(seed, ruby) for seed in range(30)]
    pairs = (zip(model(game), engine.solve(game).values, strict=True) for game in games)
    return sum(abs(ours - true) for pair in pairs for ours, true in pair) / 90


@pytest.mark.thorough
def test_three_players_scores_are_learnt_from_counters_of_enums_and_relearnt_for_a_variant():
    model = outplay.learn(Gems(), positions=600_000, seed=0)
    assert error_of(model) < 0.6
    with pytest.raises(outplay.GameError, match=r"another self\.ruby"):
        model(dealt(0, 6))
    begun = outplay.learn(Gems(6), time=0, start=model)
    assert error_of(begun, 6) < 1 < 2 < error_of(outplay.learn(Gems(6), time=0), 6)


def test_format_2_opens_and_is_the_same_compiled_as_in_python(tmp_path):
    (model := outplay.Model.load(KEPT)).save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == KEPT.read_bytes() and error_of(model) < 0.6
    found = Player(depth=1, evaluation=model).choose(game := dealt(1))
    game.play(found.move)
    assert found.compiled and found.values == pytest.approx(model(game), abs=1e-4)


def test_a_variant_that_reads_the_same_starts_with_the_same_values():
    class Variant(Noughts):
        def value(self):
            return [-value for value in Noughts.value(self)]

    accepted, chance = kept(), random.Random(0)
    outplay.accept(Noughts(), accepted)
    begun = outplay.learn(Variant(), time=0, start=accepted)
    assert network_of(begun).rules != network_of(accepted).rules
    for plies in range(1, 5):
        state = chance.getstate()
        game = random_position(Noughts(), plies, chance)
        chance.setstate(state)
        assert begun(random_position(Variant(), plies, chance)) == pytest.approx(
            accepted(game), abs=0.02
        )


@pytest.mark.parametrize(
    ("game", "count"),
    [(ListFour(), 2), (Across(), 4), (Reversi(4), 4), (FourInLine(), 8), (Gems(), 1)],
)
def test_a_boards_symmetries_are_found_and_no_others(game, count):
    seen = survey(game)
    architecture = Architecture(
        "", game.PLAYERS, False, (), False, shape_of(seen), 0, 1, False, False
    )
    found = symmetries(architecture, seen)
    assert len(found) == count and all(sorted(one) == found[0] for one in found)


def test_a_model_of_an_unrelated_game_is_no_start():
    with pytest.raises(outplay.GameError, match="reads nothing that MNK has"):
        outplay.learn(MNK(3, 3, 3), time=0, start=outplay.Model.load(KEPT))


def test_a_strength_from_a_few_games_has_a_wide_interval():
    reports = []
    outplay.learn(Noughts(), time=0, positions=1000, progress=reports.append)
    low, high = reports[-1].interval
    assert reports[-1].games == 2 and low <= reports[-1].strength <= high and high - low > 0.6
