"""What a search gives back."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from outplay.game.moves import as_key, by_move
from outplay.game.scores import (
    FINISHED,
    MAX_WHOLE,
    REAL_FINISHED,
    finished,
    float_of,
    float_of_code,
    plies_of,
    value_of,
)

Outcome = Literal["win", "draw", "loss"]
Line = tuple[list[Any], tuple[Any, ...]]

_OPPOSITES: dict[Any, Outcome | None] = {"win": "loss", "draw": "draw", "loss": "win", None: None}


@functools.total_ordering
@dataclass(frozen=True, eq=False)
class Score:
    """How good a position is for the player to move. A better score compares greater.

    A proven draw and an estimate of 0 are equally good; `outcome` tells them apart.
    """

    outcome: Outcome | None = None
    value: float | None = None  # an int, unless the game's values may be floats
    plies: int | None = None

    def _rank(self) -> tuple[int, float, int]:
        side = {"win": 1, "loss": -1}.get(self.outcome or "", 0)
        return side, self.value or 0, -side * (self.plies or 0)

    def __eq__(self, other: object) -> bool:
        return self._rank() == other._rank() if isinstance(other, Score) else NotImplemented

    def __lt__(self, other: Score) -> bool:
        return self._rank() < other._rank() if isinstance(other, Score) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._rank())

    def __neg__(self) -> Score:
        """The opponent's view of it."""
        return Score(_OPPOSITES[self.outcome], self.value and -self.value, self.plies)

    def __float__(self) -> float:
        """Its value. An outcome alone is 1, 0 or -1, and an unknown score is NaN."""
        if self.value is None:
            return float(self._rank()[0] if self.outcome else "nan")
        return float(self.value)

    def __str__(self) -> str:
        if self.outcome is None:
            if type(self.value) is float and not (
                self.value.is_integer() and abs(self.value) <= MAX_WHOLE
            ):
                return f"{float(f'{self.value:.8g}'):+}"
            return "unknown" if self.value is None else f"{self.value:+}"
        if self.plies is not None:
            return f"{self.outcome} in {self.plies}"
        return f"{self.outcome} by {abs(self.value)}" if self.value else self.outcome


@functools.lru_cache(maxsize=4096)
def read_mixed(raw: int, exact: bool, timed: bool) -> Score:
    """The score of a search that meets both estimates and finished games."""
    return read_proven(raw, exact, timed) if abs(raw) > FINISHED or not raw else Score(None, raw)


@functools.lru_cache(maxsize=4096)
def read_proven(raw: int, exact: bool, timed: bool) -> Score:
    """The score of a search that follows every line to its end."""
    if not raw:
        return Score("draw" if exact else None, 0)
    return Score("win" if raw > 0 else "loss", value_of(raw), plies_of(raw) if timed else None)


def read_expected(raw: int) -> Score:
    """The score of a search with chance, which is `ordered`."""
    return expectation(-float_of(-raw) if raw < 0 else float_of(raw))


def expectation(value: float) -> Score:
    """A score in a game with chance."""
    return Score(None, value + 0.0)


def read_real(
    read: Callable[[int, bool, bool], Score], raw: int, exact: bool, timed: bool
) -> Score:
    """The score of a game whose values may be floats. `read` is for those of a game of ints."""
    sign = (raw > 0) - (raw < 0)
    like = read(finished(sign, plies_of(raw)) if abs(raw) > REAL_FINISHED else sign, exact, timed)
    return Score(like.outcome, float_of_code(value_of(raw, REAL_FINISHED)), like.plies)


def ending(value: float, plies: int, timed: bool) -> Score:
    """The score of a game that ends with this value."""
    if not value:
        return Score("draw", abs(value))
    return Score("win" if value > 0 else "loss", value, plies if timed else None)


_OUTCOMES = {outcome: Score(outcome) for outcome in get_args(Outcome)} | {None: Score()}


def weakened(score: Score) -> Score:
    return _OUTCOMES[score.outcome]


class Proof(NamedTuple):
    """How far an unfinished solve has come."""

    low: Score
    high: Score
    done: float
    settled: tuple[int, int]


def widest(has_chance: bool) -> tuple[Score, Score]:
    """The bounds of a score of which nothing is known."""
    if has_chance:
        return expectation(-math.inf), expectation(math.inf)
    return Score("loss", -math.inf), Score("win", math.inf)


class Result:
    """The best move and its score, and what the search did to find them."""

    __slots__ = (
        "_line",
        "_policy",
        "_proof",
        "compiled",
        "depth",
        "exact",
        "move",
        "nodes",
        "score",
        "seconds",
    )

    def __init__(
        self,
        move: Any,
        score: Score,
        exact: bool,
        depth: int,
        nodes: int,
        seconds: float,
        compiled: bool,
        line: Line | Callable[[bool], Line],
        proof: tuple[Any, ...] | None = None,
        policy: tuple[list[Any], list[float]] | None = None,
    ) -> None:
        self.move = move
        self.score = score
        self.exact = exact
        self.depth = depth
        self.nodes = nodes
        self.seconds = seconds
        self.compiled = compiled
        self._line = line  # if a function, it is told whether the moves are wanted
        self._proof = None if exact or not proof else Proof(*proof)
        self._policy = policy  # the legal moves, and a weight for each

    @property
    def bounds(self) -> tuple[Score, Score]:
        """The worst and the best score that are still possible."""
        if self.exact:
            return self.score, self.score
        return (self._proof.low, self._proof.high) if self._proof else widest(False)

    @property
    def done(self) -> float:
        """An estimate, from 0 to 1, of the share of the proof that is made."""
        return self._proof.done if self._proof else float(self.exact)

    @property
    def settled(self) -> tuple[int, int] | None:
        """Of an unfinished solve: the moves that its present pass is done with, and their total."""
        return self._proof.settled if self._proof else None

    @property
    def policy(self) -> dict[Any, float]:
        """How a `Player` rates the moves, as probabilities. Any other search has only its move."""
        if self._policy is None:
            return {as_key(self.move): 1.0} if self.pv else {}
        return by_move(*self._policy)

    @property
    def pv(self) -> list[Any]:
        """The expected line, starting with `move`. It is worked out on first use."""
        if callable(self._line):
            self._line = self._line(True)
        return list(self._line[0])

    @property
    def values(self) -> tuple[int, ...]:
        """Every player's value at the end of the expected line."""
        return (self._line(False) if callable(self._line) else self._line)[1]

    def __reduce__(self) -> tuple[Any, ...]:
        effort = self.depth, self.nodes, self.seconds, self.compiled
        proof = self._proof and (*self._proof,)
        return Result, (self.move, self.score, self.exact, *effort, self._line, proof, self._policy)

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        """An earlier release pickled its slots."""
        for name, value in ({"_proof": None, "_policy": None} | state[1]).items():
            setattr(self, name, value)

    def __repr__(self) -> str:
        return (
            f"<Result move={self.move!r} score='{self.score}' exact={self.exact} "
            f"depth={self.depth} nodes={self.nodes}>"
        )


Score.__module__ = Result.__module__ = "outplay"  # a pickle names no module that may move


def line_finder_of(result: Result) -> Callable[[bool], Line] | None:
    return result._line if callable(result._line) else None


def weights_of(result: Result) -> tuple[list[Any], list[float]] | None:
    return result._policy


def with_move(result: Result, move: Any) -> Result:
    """Another move than the best. The score is still the position's."""
    effort = result.depth, result.nodes, result.seconds, result.compiled
    line = [move], result.values
    return Result(move, result.score, False, *effort, line, None, result._policy)
