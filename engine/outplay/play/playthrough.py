"""One game as it is played by people: every position so far, and how it stands."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable, Container, Iterable
from typing import Any, NamedTuple

from outplay.game import contract
from outplay.game.base import DRAWING_OCCURRENCES, Game, drawn
from outplay.game.chance import CHANCE
from outplay.game.notation import printable
from outplay.game.spec import spec_of
from outplay.game.states import clone, performed, with_move

LISTED_OUTCOMES = 6  # of chance in a row; more are summed up


class Ply(NamedTuple):
    game: Game  # after the move
    move: Any = None
    name: str = ""
    mover: int | None = None


class Playthrough:
    def __init__(self, start: Game, moves: Iterable[Any] = ()) -> None:
        self.plies = [Ply(start)]  # one list, so that Ctrl-C cannot part a move from its position
        for move in moves:
            self.push(move)

    @property
    def game(self) -> Game:
        return self.plies[-1].game

    @property
    def moves(self) -> list[Any]:
        return [ply.move for ply in self.plies[1:]]

    def before(self, at: int = -1) -> list[Game]:
        return [ply.game for ply in self.plies[:at]]

    def push(self, move: Any) -> None:
        game = self.game
        after = performed(*with_move(game, move))
        self.plies.append(Ply(after, move, move_name(game, move), contract.mover(game)))

    def roll(self, dice: random.Random) -> list[str]:
        """Plays chance's outcomes until it is a player's turn, and gives their names."""
        Game.roll(clone(self.game), random.Random(0))  # raises if chance never ends
        first = len(self.plies)
        while contract.mover(self.game) == CHANCE and (outcomes := contract.listed(self.game)):
            self.push(drawn(self.game, outcomes, dice))
        return [ply.name for ply in self.plies[first:]]

    def last_choice(self, people: Container[int]) -> int | None:
        """The last position in which one of these players chose a move."""
        for at in reversed(range(len(self.plies) - 1)):
            if self.plies[at + 1].mover in people and not must_pass(self.plies[at].game):
                return at
        return None

    def ending(self, name: Callable[[int], str]) -> str | None:
        game = self.game
        if not game.is_over():
            is_drawn = spec_of(game).draws_repetitions and self._is_repeated()
            return "Draw by repetition." if is_drawn else None
        values = list(game.value())
        if game.PLAYERS == 1:
            return f"Finished, with a score of {values[0]}."
        leaders = [name(seat) for seat, value in enumerate(values) if value == max(values)]
        if len(leaders) == game.PLAYERS:
            return "Draw."
        if len(leaders) > 1:
            return f"{' and '.join(leaders)} share the win."
        by_margin = game.PLAYERS == 2 and game.ZERO_SUM and not game.QUICKEST_WIN
        return f"{leaders[0]} wins by {max(values)}." if by_margin else f"{leaders[0]} wins."

    def _is_repeated(self) -> bool:
        now = contract.identity(self.game)
        return sum(contract.identity(ply.game) == now for ply in self.plies) >= DRAWING_OCCURRENCES


def move_name(game: Game, move: Any) -> str:
    return printable(" ".join(str(game.format_move(move)).split()))


def must_pass(game: Game) -> bool:
    moves = contract.listed(game)
    return len(moves) == 1 and game.format_move(moves[0]) == "pass"


def summed_up(outcomes: list[str]) -> str:
    """A run of chance's outcomes, in a line."""
    if len(outcomes) <= LISTED_OUTCOMES:
        return ", ".join(outcomes)
    if len(counts := Counter(outcomes)) > LISTED_OUTCOMES:
        return f"{', '.join(outcomes[:LISTED_OUTCOMES])} and {len(outcomes) - LISTED_OUTCOMES} more"
    return ", ".join(
        f"{name} ({count} times)" if count > 1 else name for name, count in counts.items()
    )
