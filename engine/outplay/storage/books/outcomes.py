"""How a game ends under best play, in a form that suits any number of players."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from outplay.engine.call import Call
from outplay.errors import GameError
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.results import read_proven
from outplay.game.scores import finished, plies_of, value_of
from outplay.game.spec import Spec
from outplay.searches.answers import Answer, Goal
from outplay.searches.worker import ALL_MOVES


class Outcome(NamedTuple):
    values: tuple[int, ...]
    plies: int  # to the end; 0 if every value is 0, or if the game takes no account of distance

    def rank(self, player: int) -> int:
        return finished(self.values[player], self.plies)

    def earlier(self, spec: Spec) -> Outcome:
        """The same ending, seen from one move before."""
        return Outcome(self.values, self.plies + 1) if spec.is_timed and any(self.values) else self

    def answer(self, game: Game, spec: Spec, place: int) -> Answer:
        """With the score that the game's own search gives."""
        value = raw = self.values[contract.turn(game)]
        if spec.is_timed or spec.is_maxn:
            raw = finished(value, self.plies)
        score = read_proven(raw, True, spec.quickest_win)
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


def solved(call: Call, only: int = ALL_MOVES) -> Outcome:
    """Searches the position, or one of its moves, to the end."""
    game = call.game
    if call.root.is_real:
        raise GameError("a book holds results that are ints, and value() may give floats")
    search, spec = call.search_for(Goal.SOLVE), call.spec
    raw = search.solve(call, only=only).raw
    if not spec.is_maxn:
        return opposed(game, value_of(raw), plies_of(raw) if spec.is_timed else 0)
    scores = call.runner(search).arrays["vectors"].words[: spec.players]
    return Outcome(tuple(map(value_of, scores)), max(map(plies_of, scores)) * spec.is_timed)
