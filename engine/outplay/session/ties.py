"""Choosing among equally good moves."""

from __future__ import annotations

import random

from outplay import searches
from outplay.model.moves import in_order, paired
from outplay.model.scores import INFINITY
from outplay.runtime.halts import LimitReached
from outplay.session import tasks
from outplay.session.answers import Answer
from outplay.session.session import Session


def break_tie(session: Session, answer: Answer, weak: bool) -> Answer:
    """The first move that is as good, in the order of `moves()` or in the seed's."""
    if answer.depth == 0:
        return answer
    places, goal = _order(session, answer.depth is None), answer.raw
    if weak and answer.depth is None and not session.has_chance:
        goal = -INFINITY + 1 if goal < 0 else min(goal, 1)
    try:
        for place in places[: places.index(answer.place)]:
            runner = tasks.try_goal(session, answer.depth, goal, place)
            if runner.s.score >= goal:
                values = session.answer(runner, answer.depth, answer.exact).values
                return answer._replace(place=place, values=values)
    except LimitReached:
        pass
    return answer


def _order(session: Session, solved: bool) -> list[int]:
    moves, referee = session.moves, session.binding.referee
    places = list(range(len(moves)))
    if session.seed is not None:  # it shuffles an order that is the same in every call
        if referee is None:
            search = (searches.to_the_end if solved else searches.to_a_depth)(
                session.game, session.has_chance
            )
            places.sort(key=session.search_places(search).__getitem__)
        elif referee.shuffles:
            places = [place or 0 for place in paired(in_order(moves), moves)]
        random.Random(session.seed).shuffle(places)
    return places
