"""Scoring every move, or the best few."""

from __future__ import annotations

import contextlib
from time import perf_counter

from outplay.model.results import Score
from outplay.runtime.halts import LimitReached
from outplay.session import tasks
from outplay.session.answers import Answer
from outplay.session.deepening import at_depth, depths
from outplay.session.glancing import GLANCE_SECONDS, glance
from outplay.session.session import Session
from outplay.session.solving import solve


def analyse(
    session: Session, depth: int | None, limited: bool, weak: bool = False, guesses: bool = True
) -> list[Answer]:
    """With `guesses`, a limit is no error, and the moves that it leaves are seen at a glance."""
    answers: list[Answer] = []
    with contextlib.suppress(*[LimitReached] * guesses):
        if limited:
            _deepen_each(session, depth, answers)
        else:
            _solve_each(session, answers, weak)
    due = min(perf_counter(), session.call.deadline or float("inf")) + GLANCE_SECONDS
    for place in range(len(answers), len(session.moves)):
        answers.append(glance(session, place) if perf_counter() < due else session.guess(place))
    return answers


def _best(answers: list[Answer]) -> Answer:
    return max(answers, key=lambda answer: answer.raw)


def _solve_each(session: Session, answers: list[Answer], weak: bool) -> None:
    def so_far() -> Answer:
        best = _best(answers) if answers else session.guess()
        known = session.guess(best.place)  # the moves still to come may be better
        return known._replace(score=Score("win")) if best.score.outcome == "win" else known

    session.report_often(so_far)
    for place in range(len(session.moves)):
        answers.append(solve(session, weak, place))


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


def best_few(session: Session, count: int, depth: int | None, limited: bool) -> list[Answer]:
    """The best first. If a limit comes, they are those of the last depth that was finished."""
    leaders: list[Answer] = []
    try:
        for reach in depths(session, depth) if limited else [None]:
            # Proven leaders may yet be overtaken, and only the others' own scores can show not.
            is_proven = leaders and all(answer.exact for answer in leaders[:count])
            wanted = len(session.moves) if is_proven or session.guide else count
            leaders = _leaders(session, wanted, reach, reach == depth, leaders)
            if len(leaders) == len(session.moves) and all(answer.exact for answer in leaders):
                break
    except LimitReached:
        leaders = leaders or sorted(analyse(session, 1, True), key=lambda a: a.score, reverse=True)
    return leaders[:count]


def _leaders(
    session: Session, count: int, depth: int | None, last: bool, before: list[Answer]
) -> list[Answer]:
    """Once there are enough, a move is scored only if a null window shows that it beats one."""
    leaders: list[Answer] = []
    places = [*(answer.place for answer in before), *range(len(session.moves))]
    for place in dict.fromkeys(places):
        if len(leaders) == count and tasks.is_duel(session):
            goal = leaders[-1].raw + 1
            if tasks.try_goal(session, depth, goal, place).s.score < goal:
                continue
        found = (
            solve(session, only=place) if depth is None else at_depth(session, depth, place, last)
        )
        leaders = sorted([*leaders, found], key=lambda answer: -answer.raw)[:count]
    return leaders
