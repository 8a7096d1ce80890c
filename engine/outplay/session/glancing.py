"""Scoring moves by their children alone, when a limit has left no time for a search."""

from __future__ import annotations

import itertools
import math
import random
from time import perf_counter

from outplay.model import contract
from outplay.model.results import Score, ending, expectation
from outplay.session.answers import Answer
from outplay.session.session import Session

GLANCE_SECONDS = 0.005  # past the limit, for the moves that it left without a score


def best_at_a_glance(session: Session, luck: random.Random) -> int:
    """Under a time limit, only the moves that can be seen in a moment count, and if that is none,
    it is one at random."""
    places: list[int] = [*range(len(session.moves))]
    call = session.call
    luck.shuffle(places)
    due = math.inf if call.deadline is None else perf_counter() + GLANCE_SECONDS / 5
    in_time = itertools.takewhile(lambda _: perf_counter() < due and not call.stopped, places)
    scores = {place: glance(session, place).score for place in in_time}
    return max(scores, key=scores.__getitem__) if scores else places[0]


def glance(session: Session, place: int) -> Answer:
    game, referee = session.game, session.binding.referee
    child = session.child(game, session.moves[place])
    values = referee.values(child) if referee else contract.checked_values(child)
    value, over = values[contract.turn(game)], bool(contract.over(child))
    score = ending(value, 1, bool(game.QUICKEST_WIN)) if over else Score(None, value)
    return Answer(place, 0, expectation(value) if session.has_chance else score, over, 1)
