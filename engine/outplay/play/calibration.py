"""Finding the way to search that suits a game, by having the ways play each other."""

from __future__ import annotations

import contextlib
import math
import random
from collections import deque
from collections.abc import Callable
from time import perf_counter
from typing import Any

from outplay.compiler import cache
from outplay.engine.runner import Root
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.codecs.base import digest
from outplay.game.moves import in_order
from outplay.game.states import clone
from outplay.play.options import Options
from outplay.searches.mcts import Style

Mover = Callable[[Game], Any]

MOVE_SECONDS, CONTEST_SECONDS, MOST_GAMES = 0.001, 1.5, 60
OPENING = 2  # random plies
FEWEST_PLIES = 10  # shorter games are of an ending, which says little of the whole
CLEAR, AHEAD = 2.2, 0.5  # in standard errors: a lead that ends a contest, and one that wins it
KEPT = 256
PROBED_PLIES = 32

# The ways to search.
ALPHA_BETA, USUAL, ESTIMATING = "alpha-beta", "blend", "estimates"
STYLES = {
    USUAL: Style(0.4, 30.0, 60, 0.4),
    "mast": Style(greedy_percent=78),  # where a threat needs its answer, as in Connect Four
    "rave": Style(0.25, 300.0),  # where the order of the moves hardly matters, as in Hex
    ESTIMATING: Style(playout_plies=0),
}

_estimating: dict[object, bool] = {}
_chosen: dict[str, str | None] = {}
_endings = deque[tuple[str, bytes]](maxlen=KEPT)


class Stopped(Exception):
    """The player has been told to stop."""


def kind_of(root: Root) -> object:
    return root.entry.program.name if root.entry else id(type(root.game))


def way_for(root: Root, options: Options, due: float, seen: dict[object, bool]) -> str:
    """What a contest has found, or else a guess, which is ready when it is `due`. Without a clock,
    the guess rests only on what this player has `seen`, so that a seed repeats a game."""
    if options.way:
        return options.way
    if options.method == "alphabeta" or (options.method == "auto" and options.depth):
        return ALPHA_BETA
    if (name := _name(root, options)) and (way := _recalled(name)):
        return way
    if options.method == "mcts":
        return ESTIMATING if options.evaluation else USUAL
    seen = seen if options.time is None else _estimating
    return ALPHA_BETA if options.evaluation or _estimates(root, due, seen) else USUAL


def calibrate(root: Root, options: Options, game: Game, mover: Callable[[str], Mover]) -> None:
    """The styles of MCTS meet first, so that `auto` never has a worse one than `mcts` has. In each
    contest the first guess holds its place, unless it is beaten."""
    best = way_for(root, options, math.inf, {})
    if not (name := _name(root, options)) or _recalled(name) or (name, root.state) in _endings:
        return
    if options.method == "auto":
        calibrate(root, sampling := options._replace(method="mcts"), game, mover)
        style = way_for(root, sampling, math.inf, {})
        best, ways = (best, [style]) if best == ALPHA_BETA else (style, [ALPHA_BETA])
        if not _recalled(_name(root, sampling) or ""):  # it was stopped, or this is an ending
            return
    else:
        estimates = _estimates(root, math.inf, _estimating)
        ways = [way for way in STYLES if way != best and (way != ESTIMATING or estimates)]
    contest = _Contest(game)
    with contextlib.suppress(Stopped):
        for way in ways:
            best = way if contest.prefers(mover(way), mover(best)) else best
            if contest.plies < FEWEST_PLIES * contest.games:
                _endings.append((name, root.state))
                return
        _chosen[name] = best
        cache.write(name, best.encode())


def _name(root: Root, options: Options) -> str | None:
    """None where a contest has no place. Without a clock, a seed must always give the same move."""
    is_open = options.method in ("auto", "mcts") and not (
        options.way or options.reach or options.nodes
    )
    if is_open and not options.evaluation and options.time and root.entry and root.game.PLAYERS > 1:
        return f"way-{digest(root.entry.program.name, options.method)}.outplay"
    return None


def _recalled(name: str) -> str | None:
    if name not in _chosen:
        way = (cache.read(name) or b"").decode()
        _chosen[name] = way if way in (ALPHA_BETA, *STYLES) else None
    return _chosen[name]


def _estimates(root: Root, due: float, seen: dict[object, bool]) -> bool:
    """An ending may show no estimate, so only a yes is kept for good."""
    if len(seen) >= KEPT:
        seen.clear()
    kind = kind_of(root)
    if (found := seen.get(kind)) is None or (due == math.inf and not found):
        found = seen[kind] = has_estimate(root.game, due)
    return found


class _Contest:
    def __init__(self, start: Game) -> None:
        self._start, self.games, self.plies = start, 0, 0

    def prefers(self, challenger: Mover, holder: Mover) -> bool:
        """The challenger takes each seat in turn, after the same opening and with the same dice."""
        seats, due = self._start.PLAYERS, perf_counter() + CONTEST_SECONDS
        gain, lead = 0.0, 0.0
        for number in range(MOST_GAMES):
            movers = [challenger if seat == number % seats else holder for seat in range(seats)]
            values = self._play(movers, random.Random(number // seats), due)
            if values is None:
                break
            top = max(values)
            gain += (values[number % seats] == top) / values.count(top) - 1 / seats
            if (number + 1) % seats == 0:
                lead = gain * seats / math.sqrt((number + 1) * (seats - 1))
                if abs(lead) >= CLEAR:
                    break
        return lead >= AHEAD

    def _play(self, movers: list[Mover], rng: random.Random, due: float) -> tuple[Any, ...] | None:
        game, ply = clone(self._start), 0
        while perf_counter() < due:
            Game.roll(game, rng)
            if not (moves := contract.listed(game)):
                self.games += 1
                return contract.checked_values(game)
            is_random = ply < OPENING or len(moves) == 1
            game.perform(rng.choice(in_order(moves)) if is_random else movers[game.turn()](game))
            ply, self.plies = ply + 1, self.plies + 1
        return None


def has_estimate(game: Game, due: float) -> bool:
    """Whether `value()` tells apart the unfinished positions of a short random game."""
    game, rng, first = clone(game), random.Random(0), contract.checked_values(game)
    for _ in range(PROBED_PLIES):
        Game.roll(game, rng)
        if not (moves := contract.listed(game)):
            break
        if contract.checked_values(game) != first:
            return True
        if perf_counter() > due:
            break
        game.perform(rng.choice(in_order(moves)))
    return any(first)
