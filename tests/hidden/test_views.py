"""A view's hash is the same compiled and in Python, and differs where the views do."""

import dataclasses
import enum
import itertools
from collections import Counter, OrderedDict, deque, namedtuple
from typing import NamedTuple

import numpy
import pytest

import outplay
from outplay.game.views import folded
from tests.hidden.games import Kuhn


class Suit(enum.Enum):
    CLUBS, HEARTS = 1, 2


@dataclasses.dataclass(frozen=True)
class Card:
    rank: int
    suit: Suit


Red, Black = enum.IntEnum("Red", "ACE"), enum.IntEnum("Black", "ACE")


class Seen(NamedTuple):
    own: object
    bets: str


class Base(Kuhn):
    def _own(self, player):
        return "JQK".index(self.cards[player]) if player < len(self.cards) else -1


class InDict(Base):
    def view(self, player):
        return {"own": self._own(player), "bets": len(self.bets)}, [*self.bets]


class InSets(Base):
    def view(self, player):
        return {self._own(player), 7}, frozenset(enumerate(self.bets))


class InObjects(Base):
    def view(self, player):
        own = self._own(player)
        return Seen(
            Card(own // 2, Suit.CLUBS if own % 2 else Suit.HEARTS) if own >= 0 else None, self.bets
        )


class InNumbers(Base):
    def view(self, player):
        return (
            self._own(player) / 2,
            numpy.array([self.bets.count("b"), len(self.bets)]),
            self.bets[:1] == "b",
        )


class InOrder(Base):
    def view(self, player):
        return OrderedDict.fromkeys([self._own(player), 5]), self.bets


class InKinds(Base):
    def view(self, player):
        own = self._own(player)
        return (Red.ACE if own == 0 else Black.ACE if own == 1 else own == 2), self.bets


class InText(Base):
    def view(self, player):
        return f"{self._own(player)} é {self.bets}"


@pytest.mark.sampled
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [InKinds, InObjects, InDict, InSets, InNumbers, InOrder, InText])
def test_python_finds_the_information_sets_that_compiled_code_named(kind):
    found = outplay.equilibrium(kind(), exploitability=1e-4)
    assert len(found) == 12
    assert outplay.exploitability(kind(), lambda game: found(game)) <= 1e-4


class Dealt(outplay.Game):
    HIDDEN = True

    def __init__(self):
        self.deck = [Card(rank, suit) for rank in range(3) for suit in Suit]
        self.hand, self.last = [], None

    def turn(self):
        return outplay.CHANCE if len(self.deck) > 4 else 0

    def moves(self):
        return list(self.deck) if len(self.deck) > 4 else self.hand[:] if len(self.hand) > 1 else []

    def perform(self, card):
        if len(self.deck) > 4:
            self.deck.remove(card)
            self.hand.append(card)
        else:
            self.hand.remove(card)
        self.last = card

    def value(self):
        won = self.last.rank if self.last else 0
        return won, -won

    def view(self, player):
        return self.hand if player == 0 else None


@pytest.mark.filterwarnings("error")
def test_a_card_that_is_a_dataclass_may_be_a_move():
    """The higher of two cards is played: rank 2 in 9 deals of 15, and rank 1 in 5."""
    assert outplay.equilibrium(Dealt(), exploitability=1e-6).value[0] == pytest.approx(
        23 / 15, 1e-4
    )


class Hand(list):
    pass


def held(trump):
    (hand := Hand()).trump = trump
    return hand


def test_unequal_views_have_unequal_hashes():
    atoms = [0, 1, -1, 2**62, 2**63, -(2**63), 2**64 + 1, 0.5, None, "", "0", "ab", Suit.CLUBS]
    views = [*atoms, (), ((),), ((), ()), set(), Card(1, Suit.CLUBS), Card(1, Suit.HEARTS)]
    views += [Seen(1, ""), namedtuple("Other", "own bets")(1, ""), held(1), held(2)]
    views += [False, 0.0, Red.ACE, Black.ACE, enum.Enum("Other", "CLUBS").CLUBS]
    views += [OrderedDict.fromkeys("ab"), OrderedDict.fromkeys("ba")]
    for one, other in itertools.permutations(atoms, 2):
        views += [(one, other), ((one,), other), (one, (other,)), ((one, other),), {one: other}]
    views += [{*pair} for pair in itertools.combinations(atoms, 2)]
    assert len({folded(0, view) for view in views}) == len(views)


def test_equal_views_have_equal_hashes():
    for group in (
        [1, numpy.int8(1)],
        [True, numpy.True_],
        [1.0, numpy.float32(1), numpy.float64(1)],
        [[1, 2], (1, 2), deque([1, 2]), numpy.array([1, 2])],
        [{8, 0}, {0, 8}, frozenset([0, 8])],
        [{"a": 1, "b": 2}, {"b": 2, "a": 1}, Counter("bab")],
    ):
        assert len({folded(0, view) for view in group}) == 1


@pytest.mark.parametrize("part", [iter(()), (card for card in "JQ")])
def test_a_view_that_is_no_plain_value_is_refused(part):
    with pytest.raises(outplay.GameError, match="must be plain values"):
        folded(0, [part])
