"""Leduc poker: one card each, a round of betting, one card face up, and another round.

Finnegan Southey and others, "Bayes' Bluff: Opponent Modelling in Poker" (2005).
"""

from __future__ import annotations

from typing import Any

from outplay.game.base import CHANCE, Game
from outplay.game.pictures import Picture

FOLD, CALL, RAISE = range(3)
BETS = "fold", "call", "raise"
CARDS = "Js", "Jh", "Qs", "Qh", "Ks", "Kh"
FIGURES = {card: card.replace("s", "♠").replace("h", "♥") for card in CARDS}
RAISES = 2, 4  # in each round
MOST_RAISES = 2


class LeducPoker(Game):
    """Chance's move is a card from 0 to 5. A player's is 0 to fold, 1 to call or 2 to raise."""

    HIDDEN = True

    def __init__(self) -> None:
        self.cards: list[int] = []  # each player's, and then the one that is face up
        self.stakes = [1, 1]
        self.bets: list[int] = []  # of this round
        self.player = 0

    def turn(self) -> int:
        is_dealing = len(self.cards) < 2 or (len(self.cards) == 2 and self._is_called())
        return CHANCE if is_dealing else self.player

    def moves(self) -> list[int]:
        if self.turn() == CHANCE:
            return [card for card in range(len(CARDS)) if card not in self.cards]
        if FOLD in self.bets or self._is_called():
            return []
        moves = [FOLD, CALL] if self.stakes[0] != self.stakes[1] else [CALL]
        return [*moves, RAISE] if self.bets.count(RAISE) < MOST_RAISES else moves

    def perform(self, move: int) -> None:
        if self.turn() == CHANCE:
            self.cards.append(move)
            self.bets, self.player = [], 0
            return
        if move != FOLD:
            more = RAISES[len(self.cards) - 2] if move == RAISE else 0
            self.stakes[self.player] = max(self.stakes) + more
        self.bets.append(move)
        self.player = 1 - self.player

    def value(self) -> tuple[int, int]:
        lead = 0
        if FOLD in self.bets:
            lead = -1 if self.player else 1
        elif len(self.cards) == 3 and self._is_called():
            lead = self._strength(0) - self._strength(1)
        won = min(self.stakes) * ((lead > 0) - (lead < 0))
        return won, -won

    def view(self, player: int) -> tuple[Any, ...]:
        own = self.cards[player] if player < len(self.cards) else None
        return own, self.cards[2] if len(self.cards) == 3 else None, self.stakes, self.bets

    def _is_called(self) -> bool:
        return len(self.bets) > 1 and self.bets[-1] == CALL

    def _strength(self, player: int) -> int:
        rank = self.cards[player] // 2
        return 3 if rank == self.cards[2] // 2 else rank

    # Notation

    def format_move(self, move: int) -> str:
        return CARDS[move] if self.turn() == CHANCE else BETS[move]

    @staticmethod
    def outplay_show_view(view: tuple[Any, ...]) -> Picture:
        own, face_up = ([] if card is None else [card] for card in view[:2])
        return _table({"your card": own, "face up": face_up}, *view[2:])

    def outplay_picture(self) -> Picture:
        return _table({"cards": self.cards}, self.stakes, self.bets)


def _table(piles: dict[str, list[int]], stakes: list[int], bets: list[int]) -> Picture:
    panels = {title: Picture([[CARDS[card] for card in pile]]) for title, pile in piles.items()}
    made = " ".join(BETS[bet] for bet in bets) or "none"
    note = f"bets: {made} (stakes {stakes[0]} and {stakes[1]})"
    return Picture([], note=note, board_colours=["#fff"], figures=FIGURES, panels=panels)
