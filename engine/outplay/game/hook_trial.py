"""Holding a game's speed hooks against its rules, as Python and on a budget.

Seeded games are played out, and solved by minimax backwards from their ends. On a large board no
two of those would share a `table_key()`, so positions that do are also played on side by side.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from typing import Any, NamedTuple

from outplay.errors import GameError
from outplay.game import contract, members
from outplay.game.base import drawn
from outplay.game.chance import CHANCE
from outplay.game.moves import as_key, in_order, place_of
from outplay.game.results import Score, ending
from outplay.game.spec import Spec, spec_of
from outplay.game.states import child_of, clone, exact_position, freeze

LONGEST_GAME, DEEPEST = 400, 60
SHARES = 12  # of the budget, of which each game's solving may have one

# A result for the player to move, the better the greater: its value, and then its haste.
Rank = tuple[float, float]


class Stop(NamedTuple):
    """A position, and the moves that led to it."""

    game: Any
    line: tuple[Any, ...]


class _Spent(Exception):
    """A position cannot be solved within the budget, or its lines come back to it."""


class FalseClaim(GameError):
    """A hook says something that the rules do not bear out."""


def claims_of(game: Any, spec: Spec) -> list[str]:
    """The hooks and bounds on which an exact answer would rest."""
    if spec.is_maxn:
        return []
    best = [] if spec.best_result is None else ["BEST_RESULT"]
    if spec.has_chance:
        return best if contract.value_bounds(game) is None else [*best, "VALUE_BOUNDS"]
    return [name for name in members.SOLVERS_HOOKS if name in spec.hooks] + best


class HookTrial:
    def __init__(
        self, start: Any, budget: int, seed: int = 0, is_late: Callable[[], bool] = lambda: False
    ) -> None:
        """The budget is of moves made."""
        self.made = 0
        self._start, self._budget, self._is_late = Stop(clone(start), ()), budget, is_late
        self._chance, self._limit = random.Random(seed), budget
        self._hooks, self._timed = claims_of(start, spec := spec_of(start)), spec.is_timed
        self._has_chance = spec.has_chance
        self._is_banked = "banked_value" in self._hooks
        # A key leaves out what is banked, which a solve with distances cannot, and any clocks.
        is_partial = (self._is_banked and self._timed) or spec.has_clocks
        self._has_key = "table_key" in self._hooks and not is_partial
        self._ranks: dict[str, Rank] = {}
        self._keys: dict[Any, tuple[Rank, Stop]] = {}
        self._twins: list[tuple[Stop, Stop]] = []
        self._images: dict[Any, Any] = {}  # of each move, when a pair was last played on

    def run(self) -> None:
        """Raises FalseClaim. Any other fault is left for a search to report, if it gets there."""
        idle = 0
        while self.made < self._budget and idle < SHARES and not self._is_late():
            known, self._limit = len(self._ranks), self._budget
            for trial in (
                [self._play] if self._has_chance else [self._solve_a_game, self._follow_twins]
            ):
                try:
                    trial()
                except FalseClaim:
                    raise
                except Exception:
                    self._limit = self._budget
            idle += len(self._ranks) == known

    def _child(self, stop: Stop, move: Any) -> Stop:
        self.made += 1
        if self.made > self._limit or self._is_late():
            raise _Spent
        return Stop(child_of(stop.game, move), (*stop.line, move))

    def _moves(self, stop: Stop) -> list[Any]:
        moves = contract.listed(stop.game)
        if moves and contract.mover(stop.game) == CHANCE:
            raise _Spent
        for move in self._candidates(stop):
            if place_of(move, moves) is None:
                raise self._fault(
                    stop, f"candidate_moves() gives {move!r}, which is not a legal move"
                )
        return moves

    def _candidates(self, stop: Stop) -> list[Any]:
        has_them = "candidate_moves" in self._hooks
        return contract.listed(stop.game, contract.candidates) if has_them else []

    def _play(self) -> None:
        """With chance, only the values are held against their bounds."""
        stop = self._start
        for _ in range(LONGEST_GAME):
            self._hold_value(stop, moves := contract.listed(stop.game))
            if not moves:
                break
            if contract.mover(stop.game) == CHANCE:
                move = drawn(stop.game, moves, self._chance)
            else:
                move = self._chance.choice(in_order(moves))
            stop = self._child(stop, move)

    def _hold_value(self, stop: Stop, moves: list[Any]) -> None:
        game, value = stop.game, contract.checked_values(stop.game)[0]
        if (
            "VALUE_BOUNDS" in self._hooks
            and not game.VALUE_BOUNDS[0] <= value <= game.VALUE_BOUNDS[1]
        ):
            raise self._fault(
                stop, f"value() gave {value}, but VALUE_BOUNDS is {game.VALUE_BOUNDS}"
            )
        if "BEST_RESULT" in self._hooks and not moves and abs(value) > game.BEST_RESULT:
            worth = f"a finished game is worth {abs(value)}"
            raise self._fault(stop, f"{worth}, but BEST_RESULT is {game.BEST_RESULT}")

    def _solve_a_game(self) -> None:
        stops = [self._start]
        while len(stops) < LONGEST_GAME and (moves := self._moves(stops[-1])):
            if self._has_key and len(stops) <= 2 and len(self._twins) < SHARES:
                self._find_twins(stops[-1], moves)
            stops.append(self._child(stops[-1], self._chance.choice(in_order(moves))))
        self._solve_backwards(stops)

    def _solve_backwards(self, stops: list[Stop]) -> None:
        self._limit = min(self.made + self._budget // SHARES, self._budget)
        for stop in reversed(stops):
            self._solve(stop, set())

    def _solve(self, stop: Stop, above: set[object]) -> Rank:
        game = stop.game
        if (known := self._ranks.get(picture := repr(exact_position(game)))) is not None:
            return known
        here = contract.identity(game) if game.REPEATS else picture
        if here in above or len(above) > DEEPEST:
            raise _Spent
        moves, player, ranks = self._moves(stop), contract.turn(game), []
        for move in moves:
            value, haste = self._solve(child := self._child(stop, move), above | {here})
            sign = 1 if contract.turn(child.game) == player else -1
            ranks.append(self._rank(sign * value, abs(haste) + 1))
        rank = max(ranks) if moves else self._rank(contract.checked_values(game)[player], 0)
        self._hold(stop, moves, ranks, rank)
        self._ranks[picture] = rank
        return rank

    def _rank(self, value: float, plies: float) -> Rank:
        return value, -math.copysign(plies, value) if value and self._timed else 0

    def _score(self, rank: Rank) -> Score:
        return ending(rank[0], int(abs(rank[1])), self._timed)

    def _hold(self, stop: Stop, moves: list[Any], ranks: list[Rank], rank: Rank) -> None:
        game = stop.game
        if not moves:
            self._hold_value(stop, moves)
        if "score_bounds" in self._hooks:
            low, high = given = game.score_bounds()
            if not self._bound(low, -1) <= rank <= self._bound(high, 1):
                raise self._fault(
                    stop, f"score_bounds() gives {given}, but this is a {self._score(rank)}"
                )
        tried = [ranks[place_of(move, moves) or 0] for move in self._candidates(stop)]
        if tried and max(tried) < rank:
            best = game.format_move(moves[ranks.index(rank)])
            raise self._fault(
                stop, f"candidate_moves() leaves out {best}, the best move ({self._score(rank)})"
            )
        if self._has_key:
            self._hold_key(stop, (rank[0] - game.banked_value(), 0) if self._is_banked else rank)

    def _bound(self, bound: Any, side: int) -> Rank:
        if isinstance(bound, tuple):
            return self._rank(*bound)
        return bound, side * math.inf

    def _hold_key(self, stop: Stop, rank: Rank) -> None:
        first, other = self._keys.setdefault(_key(stop), (rank, stop))
        if first != rank and not (first[1] == rank[1] and _is_rounding(first[0], rank[0])):
            worths = f"{self._score(first)} to the player to move and the other {self._score(rank)}"
            raise self._false_key(other, stop, f"one is worth {worths}")

    def _find_twins(self, stop: Stop, moves: list[Any]) -> None:
        firsts: dict[Any, Stop] = {}
        for move in in_order(moves):
            child = self._child(stop, move)
            if (first := firsts.setdefault(_key(child), child)) is not child:
                self._twins.append((first, child))

    def _follow_twins(self) -> None:
        """Each move of one is answered in the other by a move that keeps their keys the same."""
        if not (self._twins and self._has_key):
            return
        self._limit = self._budget
        stops = [*self._chance.choice(self._twins)]
        while len(stops) < 2 * LONGEST_GAME and (pair := self._step(*stops[-2:])):
            stops += pair
        self._tell_by_distance(stops[-1], stops[-2])
        self._tell_by_distance(stops[-2], stops[-1])
        self._solve_backwards(stops)

    def _step(self, one: Stop, other: Stop) -> list[Stop]:
        moves, answers = in_order(self._moves(one)), self._moves(other)
        if answers:
            for move in self._chance.sample(moves, len(moves)):
                wanted, image = (
                    _key(child := self._child(one, move)),
                    self._images.get(as_key(move)),
                )
                for answer in sorted(answers, key=lambda answer: as_key(answer) != image):
                    if _key(twin := self._child(other, answer)) == wanted:
                        self._images[as_key(move)] = as_key(answer)
                        return [child, twin]
        return []

    def _tell_by_distance(self, ended: Stop, rest: Stop) -> None:
        """No unfinished position is won or lost in no plies, so that needs no solving."""
        if self._moves(ended) or not self._moves(rest) or not self._timed:
            return
        if (rank := self._solve(ended, set()))[0]:
            end = f"a {self._score(rank).outcome} for the player to move"
            raise self._false_key(ended, rest, f"one has ended in {end} and the other goes on")

    def _false_key(self, one: Stop, other: Stop, difference: str) -> FalseClaim:
        places = f"{self._where(one)} and {self._where(other)}"
        return FalseClaim(f"table_key() is the same {places}, but {difference}")

    def _where(self, stop: Stop) -> str:
        game, words = self._start.game, []
        for move in stop.line:
            words.append(str(game.format_move(move)))
            moves = contract.listed(game)
            game = child_of(game, moves[place_of(move, moves) or 0])
        return f"after {' '.join(words)}" if words else "in the starting position"

    def _fault(self, stop: Stop, message: str) -> FalseClaim:
        return FalseClaim(f"{self._where(stop)}: {message}")


def _key(stop: Stop) -> Any:
    return freeze(stop.game.table_key())


def _is_rounding(one: float, other: float) -> bool:
    return float in (type(one), type(other)) and math.isclose(one, other, rel_tol=1e-12)
