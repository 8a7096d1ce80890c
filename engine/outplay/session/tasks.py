"""The task that answers each plain question, for a game of opposed players or of max-n."""

from __future__ import annotations

from outplay.kernel.worker import ALL_MOVES
from outplay.model import contract
from outplay.runtime.runner import Runner
from outplay.searches.depth import DEPTH, search_root
from outplay.searches.exact import EXACT
from outplay.searches.exact.root import solve, try_root
from outplay.searches.maxn import MAXN, TO_THE_END, maximise
from outplay.session.session import Session


def to_the_end(session: Session, weak: bool = False, only: int = ALL_MOVES) -> Runner:
    if contract.is_maxn(session.game):
        return session.run(MAXN, maximise, only, depth=TO_THE_END)
    return session.run(EXACT, solve, only, weak=weak)


def to_a_depth(
    session: Session, depth: int, alpha: int, beta: int, only: int, **more: int
) -> Runner:
    if contract.is_maxn(session.game):
        return session.run(MAXN, maximise, only, depth=depth)
    try:
        return session.run(DEPTH, search_root, only, depth=depth, alpha=alpha, beta=beta, **more)
    finally:
        if session.call.totals.get("draws") and session.binding.entry:
            session.call.resources.table.drawn.add(session.binding.salt)


def has_met_draws(session: Session) -> bool:
    """Whether a score of 0 may be a finished draw, in this call or through the table."""
    call = session.call
    return bool(call.totals.get("draws")) or session.binding.salt in call.resources.table.drawn


def try_goal(session: Session, depth: int | None, goal: int, only: int) -> Runner:
    """Finds out no more than whether a move's score reaches the goal."""
    if depth is not None:
        return to_a_depth(session, depth, goal - 1, goal, only)
    if contract.is_maxn(session.game):
        return to_the_end(session, only=only)
    return session.run(EXACT, try_root, only, alpha=goal - 1)
