"""How a game ends under best play, in a form that suits any number of players."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from outplay.errors import GameError
from outplay.kernel.worker import ALL_MOVES
from outplay.model import contract
from outplay.model.contract import is_timed
from outplay.model.game import Game
from outplay.model.results import read_proven
from outplay.model.scores import finished, plies_of, value_of
from outplay.session import tasks
from outplay.session.answers import Answer
from outplay.session.session import Session


class Outcome(NamedTuple):
    values: tuple[int, ...]
    plies: int  # to the end; 0 if every value is 0, or if the game takes no account of distance

    def rank(self, player: int) -> int:
        return finished(self.values[player], self.plies)

    def earlier(self, game: Game) -> Outcome:
        """The same ending, seen from one move before."""
        return Outcome(self.values, self.plies + 1) if is_timed(game) and any(self.values) else self

    def answer(self, game: Game, place: int) -> Answer:
        """With the score that the game's own search gives."""
        value = raw = self.values[contract.turn(game)]
        if is_timed(game) or contract.is_maxn(game):
            raw = finished(value, self.plies)
        score = read_proven(raw, True, bool(game.QUICKEST_WIN))
        return Answer(place, raw, score, True, None, self.values)


def best(game: Game, outcomes: Iterable[Outcome]) -> Outcome:
    """The mover's choice. The first of equals is taken, as max-n requires."""
    player = contract.turn(game)
    return max(outcomes, key=lambda outcome: outcome.rank(player))


def final(game: Game) -> Outcome:
    return Outcome(contract.checked_values(game), 0)


def opposed(game: Game, value: int, plies: int) -> Outcome:
    """From the mover's value, in a game of one player or of two opposed ones."""
    return Outcome(contract.opposed_values(game, contract.turn(game), value), plies)


def solved(session: Session, only: int = ALL_MOVES) -> Outcome:
    """Searches the position, or one of its moves, to the end."""
    game = session.game
    if session.binding.is_real:
        raise GameError("a book holds results that are ints, and value() may give floats")
    runner = tasks.to_the_end(session, only=only)
    if not contract.is_maxn(game):
        raw = runner.s.score
        return opposed(game, value_of(raw), plies_of(raw) if is_timed(game) else 0)
    scores = runner.arrays["vectors"].words[: game.PLAYERS]
    return Outcome(tuple(map(value_of, scores)), max(map(plies_of, scores)) * is_timed(game))
