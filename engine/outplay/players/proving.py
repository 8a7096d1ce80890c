"""Choosing by proof: the best win, or else the move that the opponent is likeliest to get wrong."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from outplay.errors import GameError
from outplay.model import contract
from outplay.model.contract import ChanceMet
from outplay.model.results import Score
from outplay.players.turn import Finding, Turn
from outplay.runtime.halts import LimitReached
from outplay.session import tasks
from outplay.session.answers import Answer
from outplay.session.glancing import glance
from outplay.session.session import Session
from outplay.session.solving import solve_unaided

HALF_SEEN = 4  # each so many plies halve the chance that the opponent sees an end


@contextlib.contextmanager
def _attempt() -> Iterator[None]:
    """A proof may run out of time, or into lines that are too long. Any fault in the rules
    themselves is left for the other searches to meet."""
    try:
        yield
    except ChanceMet:
        raise
    except (LimitReached, GameError):
        pass


def _finding(turn: Turn, answer: Answer) -> Finding:
    move = turn.session.moves[answer.place]
    return Finding([move], answer.score, turn.call.deepest, True, answer.values)


def solved(turn: Turn) -> Finding | None:
    """A move that keeps the outcome in a duel, and the best move in any other game."""
    with _attempt():
        return _finding(turn, solve_unaided(turn.session, tasks.is_duel(turn.session)))
    return None


def first_sound_move(turn: Turn, guess: Finding) -> Finding:
    """Tests the likeliest moves in turn, as refuting one is far cheaper than solving them all."""
    session, drawing = turn.session, None
    # If a loss was expected anyway, a move that is merely harder to refute may lose by far more.
    is_behind = not turn.game.QUICKEST_WIN and guess.score < Score("draw")
    untested = guess
    with _attempt():
        for place in _likeliest(turn, guess):
            if not is_behind and place != turn.place_of(guess):
                untested = Finding([session.moves[place]], Score(), guess.depth)
            found = _finding(turn, solve_unaided(session, True, place))
            if found.score.outcome == "win":
                return found
            if found.score.outcome == "draw" and not drawing:
                drawing = found
        return drawing or guess._replace(line=guess.line[:1], score=Score("loss"), exact=True)
    return drawing._replace(score=Score(None, 0), exact=False) if drawing else untested


def _likeliest(turn: Turn, guess: Finding) -> Iterator[int]:
    yield (first := turn.place_of(guess))
    scores = {}
    for place in range(len(turn.session.moves)):
        if turn.is_over():
            raise LimitReached
        if place != first:
            scores[place] = glance(turn.session, place).score
    yield from sorted(scores, key=scores.__getitem__, reverse=True)


def perfected(turn: Turn, found: Finding, searched: Finding | None) -> Finding:
    """Improves on a move that keeps the outcome of a duel, if that is known. `searched` is the
    choice of a search that may not have known it."""
    past, outcome = turn.session.binding.past, found.score.outcome
    if outcome is None:
        return found
    if outcome == "loss" and searched and not searched.score.outcome:  # it is hard to refute
        found = found._replace(line=searched.line[:1])
    elif outcome != "draw":  # the quickest or largest win, or the slowest or least loss
        with _attempt(), turn.share(1 if outcome == "win" else 1 / 2):
            found = _finding(turn, solve_unaided(turn.session))
    if found.score.outcome == "win" or (past and past.positions):
        return found
    best, least = found, 2.0
    with _attempt():
        for place in _likeliest(turn, found):
            if (risk := _risk(turn.session, place, found.score.outcome)) < least:
                if least < 2:
                    score = found.score if found.score.outcome == "draw" else Score("loss")
                    best = found._replace(line=[turn.session.moves[place]], score=score)
                least = risk
    return best


def _risk(session: Session, place: int, outcome: str | None) -> float:
    """A guess at the chance that the opponent answers a move rightly. Over 1 if it is a mistake."""
    timed = contract.is_timed(session.game)
    if outcome == "draw" and solve_unaided(session, True, place).score.outcome != "draw":
        return 1.5
    after = session.after(place)
    if not after.moves or contract.turn(after.game) == contract.turn(session.game):
        return 1.0
    right, wrong, plainest = 0, 0.0, 0.0
    for reply in range(len(after.moves)):
        score = solve_unaided(after, not timed, reply).score
        seen = 0.5 ** ((score.plies - 1) / HALF_SEEN) if score.plies else 0.0
        if score.outcome == ("draw" if outcome == "draw" else "win"):
            right, plainest = right + 1, max(plainest, seen)
        else:
            wrong += 1 - seen
    return 1 - (1 - plainest) * (wrong + 1e-6) / (right + wrong + 1e-6)
