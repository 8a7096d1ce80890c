"""One deal of Hearts for four, with passing, and with shooting the moon."""

from __future__ import annotations

from bisect import insort
from collections.abc import Iterator
from typing import Any

from outplay.game.base import CHANCE, Game
from outplay.game.pictures import Picture

RANKS, SUITS = "23456789TJQKA", "CDHS"  # a card is 4 * rank + suit
NAMES = [rank + suit for rank in RANKS for suit in SUITS]
FIGURES = {name: name.translate(str.maketrans(SUITS, "♣♦♥♠")).replace("T", "10") for name in NAMES}
HEARTS = 2
TWO_OF_CLUBS, QUEEN_OF_SPADES = 0, 43
PASSES = "keep", "left", "across", "right"  # by how many seats on the cards go
ALL_POINTS = 26


def points_of(card: int) -> int:
    return 13 if card == QUEEN_OF_SPADES else int(card % 4 == HEARTS)


class Hearts(Game):
    """Chance chooses the way to pass, from 0 to 3, and then deals. Every other move is a card.

    A player's value is minus the points that it takes.
    """

    PLAYERS = 4
    HIDDEN = True

    def __init__(self) -> None:
        self.way: int | None = None
        self.deck = list(range(52))
        self.hands: list[list[int]] = [[], [], [], []]
        self.passed: list[list[int]] = [[], [], [], []]  # until they change hands
        self.is_passing = False
        self.trick: list[int] = []  # it lies there until the next is led
        self.points = [0, 0, 0, 0]
        self.tricks = 0
        self.player = 0

    def turn(self) -> int:
        return CHANCE if self.deck else self.player

    def moves(self) -> Iterator[int]:
        hand = self.hands[self.player]
        if self.way is None:
            yield from range(len(PASSES))
        elif self.deck:
            yield from self.deck
        elif self.is_passing:
            yield from hand
        elif due := self._due(hand):
            yield from due
        else:
            yield from hand

    def _due(self, hand: list[int]) -> list[int]:
        """The cards of which the player must play one, if it holds any."""
        if 0 < len(self.trick) < 4:
            following = [card for card in hand if card % 4 == self.trick[0] % 4]
            return following if following or self.tricks else [c for c in hand if not points_of(c)]
        if not self.tricks:
            return [TWO_OF_CLUBS]
        return [] if any(self.points) else [card for card in hand if card % 4 != HEARTS]

    def perform(self, card: int) -> None:
        if self.way is None:
            self.way, self.is_passing = card, card > 0
            return
        if self.deck:
            insort(self.hands[-len(self.deck) % 4], card)
            self.deck.remove(card)
        else:
            self.hands[self.player].remove(card)
            if not self.is_passing:
                return self._play(card)
            self._pass(card, self.way)
        if not (self.deck or self.is_passing):
            self.player = next(seat for seat in range(4) if TWO_OF_CLUBS in self.hands[seat])

    def _pass(self, card: int, way: int) -> None:
        self.passed[self.player].append(card)
        if len(self.passed[3]) == 3:
            for seat, cards in enumerate(self.passed):
                while cards:
                    insort(self.hands[(seat + way) % 4], cards.pop())
            self.is_passing = False
        elif len(self.passed[self.player]) == 3:
            self.player += 1

    def _play(self, card: int) -> None:
        if len(self.trick) == 4:
            self.trick.clear()
        self.trick.append(card)
        self.player = (self.player + 1) % 4
        if len(self.trick) == 4:
            best = max(one for one in self.trick if one % 4 == self.trick[0] % 4)
            self.player = (self.player + self.trick.index(best)) % 4
            self.points[self.player] += sum(points_of(one) for one in self.trick)
            self.tricks += 1

    def value(self) -> list[int]:
        if ALL_POINTS in self.points:
            return [points - ALL_POINTS for points in self.points]
        return [-points for points in self.points]

    def view(self, player: int) -> tuple[Any, ...]:
        return self.hands[player], self.way, self.is_passing, self.trick, self.points, self.player

    # Notation

    def format_move(self, move: int) -> str:
        return PASSES[move] if self.way is None else NAMES[move]

    @staticmethod
    def outplay_show_view(view: tuple[Any, ...]) -> Picture:
        return _table({"your hand": view[0]}, *view[1:])

    def outplay_picture(self) -> Picture:
        hands = {f"player {seat}": hand for seat, hand in enumerate(self.hands, 1)}
        return _table(hands, *self.view(0)[1:])


def _table(
    hands: dict[str, list[int]],
    way: int | None,
    is_passing: bool,
    trick: list[int],
    points: list[int],
    player: int,
) -> Picture:
    taken = f"taken by player {player + 1}" if len(trick) == 4 else ""
    scores = Picture([[*map(str, points)]], note="of players 1 to 4", board_colours=["#dfe5ec"])
    panels = {"points": scores}
    panels["trick"] = Picture([[NAMES[card] for card in trick]], note=taken)
    for owner, hand in hands.items():
        panels[owner] = Picture([[NAMES[card] for card in sorted(hand, key=lambda one: one % 4)]])
    note = f"pass three cards {PASSES[way]}, one at a time" if is_passing and way else ""
    return Picture([], note=note, board_colours=["#fff"], figures=FIGURES, panels=panels)
