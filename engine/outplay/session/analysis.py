"""Scoring every move."""

from __future__ import annotations

import contextlib
from time import perf_counter

from outplay.model import contract
from outplay.model.results import Score, ending, expectation
from outplay.runtime.halts import LimitReached
from outplay.session.answers import Answer
from outplay.session.deepening import at_depth, depths
from outplay.session.session import Session
from outplay.session.solving import solve

GLANCE_SECONDS = 0.005  # past the limit, for the moves that it left without a score


def analyse(session: Session, depth: int | None, limited: bool) -> list[Answer]:
    answers: list[Answer] = []
    with contextlib.suppress(LimitReached):
        if limited:
            _deepen_each(session, depth, answers)
        else:
            _solve_each(session, answers)
    due = min(perf_counter(), session.call.deadline or float("inf")) + GLANCE_SECONDS
    for place in range(len(answers), len(session.moves)):
        answers.append(_glance(session, place) if perf_counter() < due else session.guess(place))
    return answers


def _best(answers: list[Answer]) -> Answer:
    return max(answers, key=lambda answer: answer.raw)


def _solve_each(session: Session, answers: list[Answer]) -> None:
    def so_far() -> Answer:
        best = _best(answers) if answers else session.guess()
        known = session.guess(best.place)  # the moves still to come may be better
        return known._replace(score=Score("win")) if best.score.outcome == "win" else known

    session.report_often(so_far)
    for place in range(len(session.moves)):
        answers.append(solve(session, only=place))


def _deepen_each(session: Session, depth: int | None, answers: list[Answer]) -> None:
    for reach in depths(session, depth):
        answers[:] = [
            answers[place]
            if answers and answers[place].exact
            else at_depth(session, reach, place, reach == depth)
            for place in range(len(session.moves))
        ]
        if session.report:
            session.report(_best(answers)._replace(exact=False))
        if all(answer.exact for answer in answers):
            break


def _glance(session: Session, place: int) -> Answer:
    """A move's score by its child's value alone."""
    game, referee = session.game, session.binding.referee
    child = session.child(game, session.moves[place])
    values = referee.values(child) if referee else contract.checked_values(child)
    value, over = values[contract.turn(game)], bool(contract.over(child))
    score = ending(value, 1, bool(game.QUICKEST_WIN)) if over else Score(None, value)
    return Answer(place, 0, expectation(value) if session.has_chance else score, over, 1)
