"""Choosing by proof: the best win, or else the move that the opponent is likeliest to get wrong."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from outplay.engine.call import Call
from outplay.engine.solve import solve
from outplay.errors import GameError
from outplay.game import contract
from outplay.game.contract import ChanceMet
from outplay.game.results import Score
from outplay.searches.answers import Answer, LimitReached
from outplay.searches.iterative_deepening import one_ply
from outplay.searches.worker import ALL_MOVES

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


def _proof(call: Call, weak: bool = False, only: int = ALL_MOVES) -> Answer:
    return solve(call, weak, only)._replace(depth=call.deepest)


def solved(call: Call) -> Answer | None:
    """A move that keeps the outcome in a duel, and the best move in any other game."""
    with _attempt():
        return _proof(call, call.spec.is_duel)
    return None


def first_sound_move(call: Call, guess: Answer) -> Answer:
    """Tests the likeliest moves in turn, as refuting one is far cheaper than solving them all."""
    # If a loss was expected anyway, a move that is merely harder to refute may lose by far more.
    is_behind = not call.spec.quickest_win and guess.score < Score("draw")
    untested, drawing = guess, None
    with _attempt():
        for place in _likeliest(call, guess):
            if not is_behind and place != guess.place:
                untested = Answer(place, 0, Score(), False, guess.depth)
            found = _proof(call, True, place)
            if found.score.outcome == "win":
                return found
            if found.score.outcome == "draw" and not drawing:
                drawing = found
        return drawing or guess._replace(sequel=(), score=Score("loss"), exact=True)
    return drawing._replace(score=Score(None, 0), exact=False) if drawing else untested


def _likeliest(call: Call, guess: Answer) -> Iterator[int]:
    yield guess.place
    scores = {}
    for place in range(len(call.moves)):
        if call.is_spent():
            raise LimitReached
        if place != guess.place:
            scores[place] = one_ply(call, place).score
    yield from sorted(scores, key=scores.__getitem__, reverse=True)


def perfected(call: Call, found: Answer, searched: Answer | None) -> Answer:
    """Improves on a move that keeps the outcome of a duel, if that is known. `searched` is the
    choice of a search that may not have known it."""
    history, outcome = call.root.history, found.score.outcome
    if outcome is None:
        return found
    if outcome == "loss" and searched and not searched.score.outcome:  # it is hard to refute
        found = found._replace(place=searched.place, sequel=())
    elif outcome != "draw":  # the quickest or largest win, or the slowest or least loss
        with _attempt(), call.share(1 if outcome == "win" else 1 / 2):
            found = _proof(call)
    if found.score.outcome == "win" or (history and history.positions):
        return found
    best, least = found, 2.0
    with _attempt():
        for place in _likeliest(call, found):
            if (risk := _risk(call, place, found.score.outcome)) < least:
                if least < 2:
                    score = found.score if found.score.outcome == "draw" else Score("loss")
                    best = found._replace(place=place, sequel=(), score=score)
                least = risk
    return best


def _risk(call: Call, place: int, outcome: str | None) -> float:
    """A guess at the chance that the opponent answers a move rightly. Over 1 if it is a mistake."""
    if outcome == "draw" and solve(call, True, place).score.outcome != "draw":
        return 1.5
    player, right, wrong, plainest = contract.turn(call.game), 0, 0.0, 0.0
    with call.after(place):
        if not call.moves or contract.turn(call.game) == player:
            return 1.0
        for reply in range(len(call.moves)):
            score = solve(call, not call.spec.is_timed, reply).score
            seen = 0.5 ** ((score.plies - 1) / HALF_SEEN) if score.plies else 0.0
            if score.outcome == ("draw" if outcome == "draw" else "win"):
                right, plainest = right + 1, max(plainest, seen)
            else:
                wrong += 1 - seen
    return 1 - (1 - plainest) * (wrong + 1e-6) / (right + wrong + 1e-6)
