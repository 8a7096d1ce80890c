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
from outplay.model import contract
from outplay.model.codecs.base import digest
from outplay.model.game import Game
from outplay.model.moves import in_order
from outplay.model.states import clone
from outplay.players.plans import Plan
from outplay.players.styles import ALPHA_BETA, ESTIMATING, STYLES, USUAL, has_estimate
from outplay.runtime.runner import Binding

Mover = Callable[[Game], Any]

MOVE_SECONDS, CONTEST_SECONDS, MOST_GAMES = 0.001, 1.5, 60
OPENING = 2  # random plies
FEWEST_PLIES = 10  # shorter games are of an ending, which says little of the whole
CLEAR, AHEAD = 2.2, 0.5  # in standard errors: a lead that ends a contest, and one that wins it
KEPT = 256

_estimating: dict[object, bool] = {}
_chosen: dict[str, str | None] = {}
_endings = deque[tuple[str, bytes]](maxlen=KEPT)


class Stopped(Exception):
    """The player has been told to stop."""


def kind_of(binding: Binding) -> object:
    return binding.entry.program.name if binding.entry else id(type(binding.game))


def way_for(binding: Binding, plan: Plan, due: float, seen: dict[object, bool]) -> str:
    """What a contest has found, or else a guess, which is ready when it is `due`. Without a clock,
    the guess rests only on what this player has `seen`, so that a seed repeats a game."""
    if plan.way:
        return plan.way
    if plan.method == "alphabeta" or (plan.method == "auto" and plan.depth):
        return ALPHA_BETA
    if (name := _name(binding, plan)) and (way := _recalled(name)):
        return way
    if plan.method == "mcts":
        return ESTIMATING if plan.evaluation else USUAL
    seen = seen if plan.time is None else _estimating
    return ALPHA_BETA if plan.evaluation or _estimates(binding, due, seen) else USUAL


def calibrate(binding: Binding, plan: Plan, game: Game, mover: Callable[[str], Mover]) -> None:
    """The first guess holds its place against each other way in turn, until one beats it."""
    best = way_for(binding, plan, math.inf, {})
    if not (name := _name(binding, plan)) or _recalled(name) or (name, binding.state) in _endings:
        return
    estimates = _estimates(binding, math.inf, _estimating)
    ways = [way for way in STYLES if way != ESTIMATING or estimates]
    contest, first = _Contest(game), best
    with contextlib.suppress(Stopped):
        for way in ways + [ALPHA_BETA] * (plan.method == "auto"):
            if way != first and contest.prefers(mover(way), mover(best)):
                best = way
            if contest.plies < FEWEST_PLIES * contest.games:
                _endings.append((name, binding.state))
                return
            if best == ALPHA_BETA and contest.was_clear:
                break
        _chosen[name] = best
        cache.write(name, best.encode())


def _name(binding: Binding, plan: Plan) -> str | None:
    """None where a contest has no place. Without a clock, a seed must always give the same move."""
    is_open = plan.method in ("auto", "mcts") and not (plan.way or plan.reach or plan.nodes)
    if is_open and not plan.evaluation and plan.time and binding.entry and binding.game.PLAYERS > 1:
        return f"way-{digest(binding.entry.program.name, plan.method)}.outplay"
    return None


def _recalled(name: str) -> str | None:
    if name not in _chosen:
        way = (cache.read(name) or b"").decode()
        _chosen[name] = way if way in (ALPHA_BETA, *STYLES) else None
    return _chosen[name]


def _estimates(binding: Binding, due: float, seen: dict[object, bool]) -> bool:
    """An ending may show no estimate, so only a yes is kept for good."""
    if len(seen) >= KEPT:
        seen.clear()
    kind = kind_of(binding)
    if (found := seen.get(kind)) is None or (due == math.inf and not found):
        found = seen[kind] = has_estimate(binding.game, due)
    return found


class _Contest:
    def __init__(self, start: Game) -> None:
        self._start, self.games, self.plies, self.was_clear = start, 0, 0, False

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
        self.was_clear = abs(lead) >= CLEAR
        return lead >= AHEAD

    def _play(self, movers: list[Mover], luck: random.Random, due: float) -> tuple[Any, ...] | None:
        game, ply = clone(self._start), 0
        while perf_counter() < due:
            Game.roll(game, luck)
            if not (moves := contract.listed(game)):
                self.games += 1
                return contract.checked_values(game)
            is_random = ply < OPENING or len(moves) == 1
            game.perform(luck.choice(in_order(moves)) if is_random else movers[game.turn()](game))
            ply, self.plies = ply + 1, self.plies + 1
        return None
