"""The task that answers each plain question, for a game of opposed players or of max-n, with
chance or without."""

from __future__ import annotations

from outplay import searches
from outplay.kernel.worker import ALL_MOVES
from outplay.model import arguments, contract
from outplay.model.scores import MAX_VALUE
from outplay.runtime.runner import Runner
from outplay.searches.chance import EXPECTIMAXN, EXPECTIMINIMAX
from outplay.searches.chance.events import look_for_horizon
from outplay.searches.chance.many import forecast
from outplay.searches.chance.opposed import ENDLESS, average_root
from outplay.searches.depth import DEPTH
from outplay.searches.depth.negamax import search_root
from outplay.searches.exact import EXACT
from outplay.searches.exact.root import solve, try_root
from outplay.searches.maxn import MAXN, TO_THE_END, maximise
from outplay.session.session import Session


def is_duel(session: Session) -> bool:
    """Whether two players are opposed, with no chance."""
    return session.game.PLAYERS == 2 and not (contract.is_maxn(session.game) or session.has_chance)


def to_the_end(session: Session, weak: bool = False, only: int = ALL_MOVES) -> Runner:
    if session.has_chance:
        return _with_chance(session, TO_THE_END, only)
    if contract.is_maxn(session.game):
        return session.run(MAXN, maximise, only, depth=TO_THE_END)
    return session.run(EXACT, solve, only, weak=weak)


def to_a_depth(
    session: Session, depth: int, alpha: int, beta: int, only: int, **more: int
) -> Runner:
    if session.has_chance:
        return _with_chance(session, depth, only)
    if contract.is_maxn(session.game):
        return session.run(MAXN, maximise, only, depth=depth)
    try:
        return session.run(DEPTH, search_root, only, depth=depth, alpha=alpha, beta=beta, **more)
    finally:
        note_draws(session)


def note_draws(session: Session) -> None:
    """After a search by depth, finished or not: for `has_met_draws` in later calls."""
    if session.call.totals.get("draws") and session.binding.entry:
        session.call.resources.table.drawn.add(session.binding.salt)


def _with_chance(session: Session, depth: int, only: int) -> Runner:
    if contract.is_maxn(session.game):
        return session.run(EXPECTIMAXN, forecast, only, depth=depth)
    floor, ceiling = bounds_of(session, depth == TO_THE_END)
    return session.run(
        EXPECTIMINIMAX, average_root, only, depth=depth, floor=floor, ceiling=ceiling
    )


def bounds_of(session: Session, solving: bool) -> tuple[float, float]:
    """Of the first player's value in a game with chance, as declared or as inferred."""
    game, entry = session.game, session.binding.entry
    floor, ceiling = arguments.value_bounds(game) or (-ENDLESS, ENDLESS)
    inferred = entry.program.blueprint.best_worth if entry else 0
    for most in inferred if inferred <= MAX_VALUE else 0, solving and contract.best_result(game):
        floor, ceiling = (max(floor, -most), min(ceiling, most)) if most else (floor, ceiling)
    return floor, ceiling


def reaches_horizon(session: Session, depth: int, only: int) -> bool:
    """Whether some line of a game with chance is unfinished at this depth."""
    search = searches.to_a_depth(session.game, True)
    return bool(session.run(search, look_for_horizon, only, depth=depth).s.score)


def has_met_draws(session: Session) -> bool:
    """Whether a score of 0 may be a finished draw, in this call or through the table."""
    call = session.call
    return bool(call.totals.get("draws")) or session.binding.salt in call.resources.table.drawn


def try_goal(session: Session, depth: int | None, goal: int, only: int) -> Runner:
    """Finds out no more than whether a move's score reaches the goal."""
    if depth is not None:
        return to_a_depth(session, depth, goal - 1, goal, only)
    if session.has_chance or contract.is_maxn(session.game):
        return to_the_end(session, only=only)
    return session.run(EXACT, try_root, only, alpha=goal - 1)
