"""Scoring every move."""

from __future__ import annotations

import contextlib
from time import perf_counter

from outplay.model.results import Score
from outplay.runtime.halts import LimitReached
from outplay.session.answers import Answer
from outplay.session.deepening import at_depth, depths
from outplay.session.glancing import GLANCE_SECONDS, glance
from outplay.session.session import Session
from outplay.session.solving import solve


def analyse(session: Session, depth: int | None, limited: bool) -> list[Answer]:
    answers: list[Answer] = []
    with contextlib.suppress(LimitReached):
        if limited:
            _deepen_each(session, depth, answers)
        else:
            _solve_each(session, answers)
    due = min(perf_counter(), session.call.deadline or float("inf")) + GLANCE_SECONDS
    for place in range(len(answers), len(session.moves)):
        answers.append(glance(session, place) if perf_counter() < due else session.guess(place))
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
