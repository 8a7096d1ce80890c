"""Pig, the dice game: roll to add to the turn's total, and hold before a 1 wipes it out."""

from __future__ import annotations

import math
import re

from outplay.errors import IllegalMoveError, NotationError
from outplay.game.base import CHANCE, Game
from outplay.games import notation

ROLL, HOLD = 0, 1
FACES = 1, 2, 3, 4, 5, 6
NAMES = "roll", "hold"


class Pig(Game):
    """A player's move is 0 to roll or 1 to hold, and chance's is the die's face."""

    DEPTH = 12
    VALUE_BOUNDS = -1, 1

    def __init__(self, goal: int = 100) -> None:
        notation.check_size("goal", goal, 1, 1_000_000)
        self.goal = goal
        self.scores = [0, 0]
        self.total = 0  # of this turn
        self.player = 0
        self.rolling = False

    def turn(self) -> int:
        return CHANCE if self.rolling else self.player

    def moves(self) -> tuple[int, ...]:
        if self._to_go(self.player) <= self.total:
            return ()
        return FACES if self.rolling else (ROLL, HOLD)

    def perform(self, move: int) -> None:
        if self.rolling and move > 1:
            self.total += move
        elif self.rolling or move == HOLD:
            self.scores[self.player] += 0 if self.rolling else self.total
            self.total, self.player = 0, 1 - self.player
        self.rolling = not self.rolling and move == ROLL

    def value(self) -> tuple[float, float]:
        worth = 1.0 if self._to_go(self.player) <= self.total else self._estimate()
        return (-worth, worth) if self.player else (worth, -worth)

    def _to_go(self, player: int) -> int:
        return self.goal - self.scores[player]

    def _estimate(self) -> float:
        """For the player whose turn it is. A race of about 8 points a turn, in which the lead
        counts for less the further there is to go."""
        ours, theirs = self._to_go(self.player), self._to_go(1 - self.player)
        # A turn is worth 8 more at its start, and nothing more by the time that it has 20.
        lead = theirs - ours + self.total + 0.4 * max(20 - self.total, 0) - 4
        odds = lead / math.sqrt(9 * (ours + theirs - self.total))
        return odds / math.sqrt(1 + odds * odds)

    def table_key(self) -> tuple[int, int, int]:
        return self.scores[self.player], self.scores[1 - self.player], self.total

    # Notation and drawing

    def split_moves(self, text: str) -> list[str]:
        return re.findall(r"[0-9]+|[^\s,;0-9]+", text)

    def parse_move(self, text: str) -> int:
        word = text.strip().lower()
        named = [move for move, name in enumerate(NAMES) if word in (name, name[0])]
        if named and self.rolling:
            raise IllegalMoveError("the die is in the air, so its face comes next")
        if self.rolling:
            return 1 + notation.parse_number(word, "face", 6)
        if not named:
            raise NotationError("a move is roll or hold")
        return named[0]

    def format_move(self, move: int) -> str:
        return str(move) if self.rolling else NAMES[move]

    def __str__(self) -> str:
        doing = "has won" if self.is_over() else "is rolling" if self.rolling else "to move"
        scores = f"{self.scores[0]} to {self.scores[1]}, playing to {self.goal}"
        return f"{scores}\nplayer {self.player + 1} {doing}, with {self.total} this turn"
