"""What a search has found out about one move."""

from __future__ import annotations

from typing import Any, NamedTuple

from outplay.errors import GameError
from outplay.model.moves import place_of
from outplay.model.results import Score, weakened


class Answer(NamedTuple):
    place: int  # of the move, in its session's `moves`
    raw: int  # the search's own score
    score: Score
    exact: bool
    depth: int | None  # None if it comes from a solve
    values: tuple[float, ...] | None = None  # of max-n, which knows more than the mover's

    def weak_if(self, weak: bool) -> Answer:
        return self._replace(score=weakened(self.score)) if weak else self


def own_move(game: Any, move: Any, moves: list[Any]) -> int:
    """The place of a move from compiled code among Python's, or the other way round."""
    if (place := place_of(move, moves)) is None:
        raise GameError(
            f"{type(game).__name__}.moves() gives other moves compiled than as Python: "
            f"{move!r} is not among {moves}; search with compiled=False"
        )
    return place
