"""Plain recursive minimax: no pruning, no table, no compiler. The baseline, and the oracle."""

from __future__ import annotations

import contextlib
import math
import time
from typing import TYPE_CHECKING, Any, NamedTuple

from outplay.errors import GameError
from outplay.game import arguments, contract
from outplay.game.base import DRAWING_OCCURRENCES
from outplay.game.chance import CHANCE
from outplay.game.referee import Referee
from outplay.game.results import Result, Score, expectation
from outplay.game.scores import MAX_PLY, weighted_mean
from outplay.game.spec import spec_of
from outplay.game.states import clone
from outplay.game.trials import check_sharing
from outplay.threads import deep_recursion

if TYPE_CHECKING:
    from outplay.game.base import Game

__all__ = ["minimax"]


class _Leaf(NamedTuple):
    values: tuple[int, ...]
    finished: bool
    line: tuple[Any, ...]


class _Minimax:
    def __init__(self, game: Game, referee: Referee, fog: tuple[int, int] | None = None) -> None:
        """`fog` is a player and a side: every unfinished line then counts as best or worst."""
        self.opposed = not referee.spec.is_maxn
        self.quickest = game.QUICKEST_WIN
        # Opposed players gain nothing by a second visit, so for them the line ends there.
        self.visits = 1 if self.opposed else DRAWING_OCCURRENCES - 1
        self.fog = fog
        self.referee = referee
        self.nodes = self.horizons = self.draws = self.deepest = 0

    def rank(self, leaf: _Leaf, player: int) -> tuple[int, int, int]:
        value = leaf.values[player]
        if not leaf.finished and self.fog:
            return 2 * self.fog[1] * (1 if player == self.fog[0] else -1), 0, 0
        side = (value > 0) - (value < 0) if leaf.finished else 0
        return side, value, -side * len(leaf.line) if self.quickest else 0

    def best(
        self, game: Game, depth: int | None, line: tuple[Any, ...], seen: dict[Any, int]
    ) -> _Leaf:
        self.nodes += 1
        self.deepest = max(self.deepest, len(line))
        if len(line) > MAX_PLY:
            raise contract.too_deep(game, depth is None)
        if game.REPEATS:
            here = contract.identity(game)
            if seen.get(here) == self.visits:
                self.draws += 1
                return _Leaf((0,) * game.PLAYERS, True, line)
            seen = seen | {here: seen.get(here, 0) + 1}
        moves = self.referee.moves(game)
        if not moves or (depth == 0 and game.quiet()):
            values = self.referee.values(game)
            self.horizons += bool(moves)
            self.draws += not moves and not any(values)
            return _Leaf(values, not moves, line)
        player, leaves = contract.turn(game), []
        for move in moves:
            child = self.referee.child(game, move)
            leaves.append(self.best(child, depth and depth - 1, (*line, move), seen))
        return max(leaves, key=lambda leaf: self.rank(leaf, player))


class _Expectimax:
    def __init__(self, referee: Referee) -> None:
        self.referee = referee
        self.nodes = self.horizons = self.deepest = 0

    def best(self, game: Game, depth: int | None, ply: int) -> tuple[list[float], list[Any]]:
        """Every player's expected value, and the moves up to the next of chance's."""
        self.nodes += 1
        self.deepest = max(self.deepest, ply)
        if ply > MAX_PLY:
            raise contract.too_deep(game, depth is None, True)
        moves = self.referee.moves(game)
        if not moves or (depth == 0 and game.quiet()):
            self.horizons += bool(moves)
            return [value + 0.0 for value in self.referee.values(game)], []
        mover = contract.mover(game)
        if mover != CHANCE:
            options = []
            for move in moves:
                values, line = self.best(
                    self.referee.child(game, move), depth and depth - 1, ply + 1
                )
                options.append((values, [move, *line]))
            return max(options, key=lambda option: option[0][mover])
        weights, rows = [], []
        for move, weight in zip(moves, contract.weights(game, moves), strict=True):
            if weight:
                weights.append(weight)
                rows.append(self.best(self.referee.child(game, move), depth, ply + 1)[0])
        means = [weighted_mean(weights, column) for column in zip(*rows, strict=True)]
        if any(map(math.isnan, means)):
            raise GameError(contract.UNDEFINED)
        return means, []


def minimax(game: Game, depth: int | None = None) -> Result:
    """Searches every line to the end of the game, or to `depth` of the players' moves."""
    arguments.check_game(game)
    depth = arguments.count("depth", depth, least=0)
    check_sharing(game)
    if not spec_of(game).has_chance:
        with contextlib.suppress(contract.ChanceMet):
            return _without_chance(game, depth)
    return _with_chance(game, depth)


def _with_chance(game: Game, depth: int | None) -> Result:
    moves = contract.listed(game)
    player = contract.turn(game) if moves else contract.side(game)
    started, search = time.perf_counter(), _Expectimax(Referee(game, strict=depth is None))
    with deep_recursion(2 * MAX_PLY), search.referee.dependencies.playing():
        values, line = search.best(clone(game), depth, 0)
    line, seconds = line or moves[:1], time.perf_counter() - started
    found = expectation(values[player]), not (search.horizons or search.referee.chance)
    reached, move = search.deepest if depth is None else depth, line[0] if line else None
    return Result(move, *found, reached, search.nodes, seconds, False, (line, (*values,)))


def _without_chance(game: Game, depth: int | None) -> Result:
    referee = Referee(game, strict=depth is None)
    started, search = time.perf_counter(), _Minimax(game, referee)
    with deep_recursion(2 * MAX_PLY), referee.dependencies.playing():
        leaf = search.best(clone(game), depth, (), {})
        player = contract.turn(game)
        value, exact = leaf.values[player], not search.horizons
        if not exact and search.opposed and value == 0 and search.draws:
            # A draw is proven if it stands whatever the unfinished lines turn out to hold.
            doubts = (_Minimax(game, referee, (player, side)) for side in (-1, 1))
            exact = all(d.rank(d.best(clone(game), depth, (), {}), player)[0] == 0 for d in doubts)
    if referee.chance:
        score, exact = Score(None, value), False
    elif leaf.finished and value:
        plies = len(leaf.line) if game.QUICKEST_WIN else None
        score = Score("win" if value > 0 else "loss", value, plies)
    else:
        score = Score("draw" if exact else None, value)
    line = list(leaf.line) or list(game.moves())[:1]
    reached = search.deepest if depth is None else depth
    seconds = time.perf_counter() - started
    move = line[0] if line else None
    return Result(move, score, exact, reached, search.nodes, seconds, False, (line, leaf.values))
