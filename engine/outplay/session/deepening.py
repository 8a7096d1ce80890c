"""Searching deeper and deeper, and telling when a depth's score is the true one."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Iterator

from outplay.kernel.worker import ALL_MOVES
from outplay.model.results import Score
from outplay.model.scores import INFINITY, MAX_PLY, plies_of
from outplay.runtime.halts import LimitReached
from outplay.searches.depth import DEPTH
from outplay.searches.depth.confirming import confirm, is_best_result
from outplay.session import tasks
from outplay.session.answers import Answer
from outplay.session.glancing import best_at_a_glance
from outplay.session.session import Session
from outplay.session.ties import break_tie

LEAP = 3  # depths
DEEPEST_WITH_CHANCE = MAX_PLY // 10  # unless a depth is named. Outcomes take plies too.


def depths(session: Session, last: int | None, skipped: int = 0) -> Iterator[int]:
    deepest = DEEPEST_WITH_CHANCE if session.has_chance else MAX_PLY
    last = deepest if last is None else min(last, MAX_PLY)
    depth = 1
    while depth < last - skipped:
        yield depth
        depth += 1 + depth // 32
    yield last


def deepen(session: Session, depth: int | None) -> Answer:
    """As Python, the depths just short of the last cost more than the order that they bring. So
    they are left out, unless a limit or a report may want their answers. With chance, all do."""
    answer, call = None, session.call
    unwatched = call.deadline is None and call.node_limit is None and not session.report
    skipped = max(min(LEAP, depth - 2), 0) if depth and unwatched and session.binding.referee else 0
    if depth and unwatched and session.has_chance:
        skipped = depth
    try:
        for reach in depths(session, depth, skipped):
            last = reach == depth
            answer = at_depth(session, reach, last=last, skipped=skipped * last)
            if session.seed is not None:  # now, because a limit would leave no time for it later
                answer = break_tie(session, answer, False)
            if session.report:
                session.report(answer)
            if answer.exact:
                break
    except LimitReached:
        pass
    return answer or session.guess(best_at_a_glance(session, random.Random(session.seed or 0)))


def at_depth(
    session: Session, depth: int, only: int = ALL_MOVES, last: bool = True, skipped: int = 0
) -> Answer:
    """A score is exact if it stands whatever the unfinished lines turn out to hold."""
    totals = session.call.totals
    horizons = totals.get("horizons", 0)
    runner = tasks.to_a_depth(session, depth, -INFINITY, INFINITY, only, skipped=skipped)
    answer = session.answer(runner, depth, False)
    if session.has_chance:
        with contextlib.suppress(LimitReached):
            answer = answer._replace(exact=not tasks.reaches_horizon(session, depth, only))
        return answer
    raw, complete = answer.raw, totals["horizons"] == horizons
    if answer.values is not None:  # max-n prunes nothing
        exact = complete
    elif is_best_result(raw, runner.traits["best_result"], session.threshold):
        exact = plies_of(raw) <= depth
    elif abs(raw) > session.threshold or (raw == 0 and tasks.has_met_draws(session)):
        exact = (last or complete) and _stands(session, raw, depth, only)
    else:
        exact = False
    if not exact:
        return answer
    score = answer.score if raw else Score("draw", answer.score.value)
    return answer._replace(score=score, exact=True)


def _stands(session: Session, raw: int, depth: int, only: int) -> bool:
    try:
        return bool(session.run(DEPTH, confirm, only, depth=depth, score=raw).s.score)
    except LimitReached:
        return False
    finally:
        tasks.note_draws(session)
