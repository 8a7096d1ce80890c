"""Solving a position, and what is said if the limits end that first."""

from __future__ import annotations

from outplay import searches
from outplay.kernel.worker import ALL_MOVES
from outplay.model.results import Score
from outplay.runtime.halts import LimitReached
from outplay.searches.exact import EXACT
from outplay.session import tasks
from outplay.session.answers import Answer
from outplay.session.deepening import deepen
from outplay.session.session import Session

PROOF_SHARE = 7 / 8  # of a solve's limit. The rest finds a move by depth if the proof has failed.


def solve(session: Session, weak: bool = False, only: int = ALL_MOVES) -> Answer:
    return session.guide.solve(weak, only) if session.guide else solve_unaided(session, weak, only)


def solve_unaided(session: Session, weak: bool = False, only: int = ALL_MOVES) -> Answer:
    return session.answer(tasks.to_the_end(session, weak, only), None, True, weak)


def solve_within_limits(session: Session, weak: bool) -> Answer:
    call = session.call
    limits = call.deadline, call.node_limit
    if call.deadline is not None:
        call.deadline = call.started + (call.deadline - call.started) * PROOF_SHARE
    if call.node_limit is not None:
        call.node_limit -= int(call.node_limit * (1 - PROOF_SHARE))
    if session.report:
        session.report_often(lambda: _proven(session))
    try:
        return solve(session, weak)
    except LimitReached:
        proven = _proven(session)
    finally:
        call.deadline, call.node_limit, call.on_poll = *limits, None
    if proven.score.outcome == "win" or call.stopped:
        return proven
    found = deepen(session, None)
    if found.score.outcome is None and proven.score.outcome:
        return proven._replace(place=found.place)
    return found


def _proven(session: Session) -> Answer:
    """What an unfinished solve has shown."""
    if session.guide and session.guide.is_under_way():
        return session.guess()
    search = searches.to_the_end(session.game, session.has_chance)
    runner = session.call.resources.runner(session.binding, search)
    s = runner.s
    won, lost = (s.low > 0, s.high < 0) if search is EXACT and s.nodes else (False, False)
    is_listed = s.nodes > 1 or won  # the first node may be halted while it lists the moves
    answer = session.guess(session.best_place(runner, None) if is_listed else 0)
    return answer._replace(score=Score("win" if won else "loss")) if won or lost else answer
