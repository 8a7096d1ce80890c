"""`check` on games with hidden information."""

import random

import pytest

from outplay import CHANCE, Game, GameError, check
from outplay.games import Hearts, LeducPoker
from tests.hidden.games import Goofspiel, Kuhn, LiarsDice, ShuffledKuhn, Tricks

pytestmark = pytest.mark.filterwarnings("ignore::outplay.SlowGameWarning")


@pytest.fixture(autouse=True)
def _seeded():
    random.seed(0)


@pytest.mark.parametrize(
    "kind",
    [
        *(Kuhn, ShuffledKuhn, LiarsDice, Goofspiel, Tricks, LeducPoker),
        pytest.param(Hearts, marks=pytest.mark.thorough),
    ],
)
def test_sound_games_pass(kind):
    assert check(kind(), games=3) is None


class NoHand(Goofspiel):
    def moves(self):
        return sorted(self.hands[self.turn()] - {self.bid}) if self.hands[1] else []


class NoTrick(Hearts):
    def view(self, player):
        return self.hands[player], self.player


class SecretTurn(Game):
    HIDDEN = True

    def __init__(self):
        self.player, self.done = CHANCE, False

    def turn(self):
        return self.player

    def moves(self):
        return [] if self.done else [0, 1]

    def perform(self, move):
        self.player, self.done = move, self.player != CHANCE

    def value(self):
        return 0, 0

    def view(self, player):
        return self.done


@pytest.mark.parametrize(
    ("kind", "what"),
    [
        (NoHand, "the legal moves"),
        pytest.param(NoTrick, "the legal moves", marks=pytest.mark.thorough),
        (SecretTurn, "whose turn it is"),
    ],
)
def test_a_view_that_says_too_little_is_found(kind, what):
    with pytest.raises(GameError, match=rf"view\(\d\) does not settle {what}: .* after .* after"):
        check(kind(), games=1)


def test_the_order_of_a_players_own_hand_is_no_secret():
    class Tidy(Tricks):
        def view(self, player):
            return sorted(self.hands[player]), self.table

        def __init__(self):
            pack = random.sample(range(6), 6)
            self.hands, self.stock, self.table, self.lead = [pack[:2], pack[2:4]], pack[4:], [], 0

    assert check(Tidy(), games=1) is None


class DealsAll(ShuffledKuhn):
    def redeal(self, player, rng):
        rng.shuffle(self.cards)


def test_a_redeal_that_changes_the_view_is_found():
    with pytest.raises(GameError, match=r"redeal\(\d, rng\) changes what player \d sees"):
        check(DealsAll(), games=1)


class Idle(ShuffledKuhn):
    def redeal(self, player, rng):
        pass


class Sticky(ShuffledKuhn):
    def redeal(self, player, rng):
        if rng.random() < 0.75:
            ShuffledKuhn.redeal(self, player, rng)


class OneCard(Tricks):
    def redeal(self, player, rng):
        if hand := self.hands[1 - player]:
            one, other = rng.randrange(len(hand)), rng.randrange(len(self.stock))
            hand[one], self.stock[other] = self.stock[other], hand[one]


class OnlyStock(Tricks):
    def redeal(self, player, rng):
        rng.shuffle(self.stock)


class KeepsBid(Goofspiel):
    def redeal(self, player, rng):
        pass


@pytest.mark.parametrize("kind", [Idle, Sticky, OneCard, OnlyStock, KeepsBid])
def test_a_redeal_that_favours_the_truth_is_found(kind):
    with pytest.raises(GameError, match=r"favours the true self\.(cards|hands|stock|bid)"):
        check(kind(), games=1)


def test_a_missing_view_and_a_misspelt_setting_are_found():
    class Blind(Kuhn):
        view = None

    class Slip(Game):
        Hidden = True
        turn, moves, perform, value, view = (
            Kuhn.turn,
            Kuhn.moves,
            Kuhn.perform,
            Kuhn.value,
            Kuhn.view,
        )
        __init__ = Kuhn.__init__

    with pytest.raises(GameError, match=r"must define view\(player\)"):
        check(Blind())
    with pytest.raises(GameError, match="meant to be HIDDEN"):
        check(Slip())
