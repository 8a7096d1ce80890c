"""The network that a game is to have, before it has learnt anything."""

from __future__ import annotations

import math
from statistics import fmean

import numpy

from outplay.errors import GameError
from outplay.guards.logs import logs_in
from outplay.kernel.network import BIAS, BLANK, FIRST_HEAD
from outplay.kernel.numbers import LARGEST, within_bounds
from outplay.kernel.rows import HIDDEN
from outplay.model import contract
from outplay.model.game import Game
from outplay.model.states import is_immutable, own_value
from outplay.networks import storage
from outplay.networks.network import Network, Plan
from outplay.networks.surveying import Survey, shape_of
from outplay.runtime.labelling import labelling_for
from outplay.runtime.runner import Binding

FEW_RESULTS = 3  # a game with more has margins
NARROW = 0.4  # of the usual margin in random play: a win by so much is most of a win


def plan_for(game: Game, binding: Binding, seen: Survey) -> Plan:
    shape, name = shape_of(seen), type(game).__name__
    advice = "give it an outplay_features() that returns the numbers that matter"
    if not shape:
        raise GameError(f"nothing that a model can read varies in {name}; {advice}")
    if excess := storage.excess(shape):
        if logs := logs_in(game):
            advice = f"have perform() empty the record of the moves in {logs}, or {advice}"
        raise GameError(f"a position of {name} has {excess}, which is the limit; {advice}")
    constants = labelling_for(binding, False).settings
    settings = (*((n, label) for n, label in constants if is_immutable(own_value(game, n))),)
    kind = name, game.PLAYERS, not contract.is_maxn(game)
    by_hook = contract.has_hook(game, "outplay_features")
    middle, spread, has_margins = _range(game, seen)
    return Plan(*kind, settings, by_hook, shape, middle, max(spread, 1 / LARGEST), has_margins)


def _range(game: Game, seen: Survey) -> tuple[float, float, bool]:
    """The middle, the spread, and whether the game has margins."""
    if game.PLAYERS == 1:
        start = within_bounds(contract.checked_values(game)[0])
        finals = (within_bounds(final) for (final,) in seen.finals if abs(final) < math.inf)
        gains = [abs(final - start) for final in finals]
        return 0.0, fmean(gains or [0]) or 1.0, True
    ended = (final for line, final in zip(*seen, strict=True) if contract.over(line[-1]))
    values = [float(within_bounds(one)) for final in ended for one in final if abs(one) < math.inf]
    if len({*values}) > FEW_RESULTS:
        middle = fmean(values) if contract.is_maxn(game) else 0.0
        return middle, NARROW * fmean(abs(value - middle) for value in values), True
    most = float(within_bounds(contract.best_result(game) or 1))
    low, high = (min(values), max(values)) if len({*values}) > 1 else (-most, most)
    return (low + high) / 2, (high - low) / 2, False


def untrained(plan: Plan, seed: int) -> Network:
    weights = numpy.random.default_rng(seed).normal(0, 0.05, (plan.rows, HIDDEN))
    weights[BLANK], weights[BIAS] = 0, 0.1
    weights[FIRST_HEAD : plan.first_input] /= 4
    return Network(plan, weights.astype(numpy.float32).tobytes())
