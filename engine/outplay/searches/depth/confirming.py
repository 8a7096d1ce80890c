"""Telling when a depth's score is the true one, whatever the unfinished lines turn out to hold."""

from outplay.kernel.batches import next_move, note
from outplay.kernel.worker import outlined
from outplay.model.scores import (
    INFINITY,
    MAX_CODE,
    MAX_PLY,
    MAX_VALUE,
    finished,
    plies_of,
    value_of,
)
from outplay.searches.depth.negamax import Deepener, search_root

ASSUMING_SALT = 0x1B873593CC9E2D51  # scores that rest on `assumed` have entries of their own


def is_best_result(score: int, best_result: int, threshold: int) -> bool:
    """No line could improve on it, so it is exact if it lies within the depth."""
    return abs(score) > threshold and abs(value_of(score, threshold)) == best_result


@outlined
def confirm(s: Deepener) -> None:
    """Replaces a finished game's `score` by whether it stands if the worst is assumed of every
    unfinished line, and if the best is."""
    beyond_all = finished((MAX_CODE if s.is_real else MAX_VALUE) + 1, MAX_PLY // 2, s.threshold)
    score, best = s.score, -beyond_all if s.turn(s.slot(0)) else beyond_all
    holds = score > 0 or reaches(s, score, -best)
    s.score = int(holds and (score < 0 or not reaches(s, score + 1, best)))


def reaches(s: Deepener, goal: int, assumed: int) -> bool:
    salt = ASSUMING_SALT if assumed > 0 else -ASSUMING_SALT
    s.alpha, s.beta, s.assumed, s.salt = goal - 1, goal, assumed, s.salt ^ salt
    search_root(s)
    s.assumed, s.salt = 0, s.salt ^ salt
    return s.score >= goal


def deepen_each_move(s: Deepener) -> None:
    last = s.depth
    while next_move(s):
        s.depth, score, is_exact = 0, 0, False
        while s.depth < last and not is_exact:
            s.depth, s.alpha, s.beta, horizons = s.depth + 1, -INFINITY, INFINITY, s.horizons
            search_root(s)
            score, is_complete = s.score, s.horizons == horizons
            if is_best_result(score, s.best_result, s.threshold):
                is_exact = plies_of(score) <= s.depth
            elif (is_complete and abs(score) > s.threshold) or (
                score == 0 and (is_complete or s.depth == last)
            ):
                confirm(s)
                is_exact = s.score != 0
        note(s, score, is_exact)
    s.depth = last
