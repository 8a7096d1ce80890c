"""What a search is asked for, and what it finds out about one move."""

from __future__ import annotations

from enum import IntEnum, auto
from typing import Any, NamedTuple

from outplay.game.results import Proof, Score, weakened

TO_THE_END = -1  # a depth that never runs out
REPORT_SECONDS = 0.1  # between reports of progress


class Goal(IntEnum):
    SOLVE = auto()  # minimax to the end
    DEPTH = auto()  # minimax to a depth
    ALPHA_BETA = auto()  # a strong move, by searching deeper and deeper
    SAMPLE = auto()  # a strong move, by playouts


class LimitReached(Exception):
    """The time or the nodes ran out, or `stop` was called."""


class Answer(NamedTuple):
    place: int  # of the move, in its call's `moves`
    raw: int  # the search's own score
    score: Score
    exact: bool
    depth: int | None  # None if it comes from a solve
    values: tuple[float, ...] | None = None  # every player's, if the score does not give them
    sequel: tuple[Any, ...] = ()  # the moves that are expected to follow, if the search has them
    plies: int = 0  # to the end, where max-n counts them. Its score has none for a value of 0.
    proof: Proof | None = None  # of an unfinished solve
    policy: list[float] | None = None  # a weight for each place, if the search rates them all

    def weak_if(self, weak: bool) -> Answer:
        return self._replace(score=weakened(self.score)) if weak else self
