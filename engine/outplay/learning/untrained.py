"""The network that a game is to have, before it has learnt anything."""

from __future__ import annotations

import math
from statistics import fmean

import numpy

from outplay.engine.runner import Root
from outplay.errors import GameError
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.spec import spec_of
from outplay.game.states import is_immutable, own_value
from outplay.game.trials import logs_in
from outplay.learning import model_file
from outplay.learning.network import Architecture, Network
from outplay.learning.survey import Survey, shape_of
from outplay.searches.nnue import BIAS, BLANK, FIRST_HEAD
from outplay.searches.numbers import LARGEST, within_bounds
from outplay.searches.simd import HIDDEN
from outplay.storage.hash_scheme import settings_of

FEW_RESULTS = 3  # a game with more has margins
NARROW = 0.4  # of the usual margin in random play: a win by so much is most of a win


def architecture_for(game: Game, root: Root, seen: Survey) -> Architecture:
    """With few results, the network learns the result. With more it learns the margin, squeezed so
    that who wins counts for most. For one player, or where `value()` keeps score with chance or in
    max-n, it learns what will be added to `value()`."""
    shape, name = shape_of(seen), type(game).__name__
    advice = "give it an outplay_features() that returns the numbers that matter"
    if not shape:
        raise GameError(f"nothing that a model can read varies in {name}; {advice}")
    if excess := model_file.excess(shape):
        if logs := logs_in(game):
            advice = f"have perform() empty the record of the moves in {logs}, or {advice}"
        raise GameError(f"a position of {name} has {excess}, which is the limit; {advice}")
    constants = settings_of(root)
    settings = (*((n, label) for n, label in constants if is_immutable(own_value(game, n))),)
    by_hook = contract.has_hook(game, "outplay_features")
    middle, spread, has_margins = _range(game, seen)
    if is_additive := game.PLAYERS == 1 or (has_margins and _keeps_score(game, seen)):
        middle, spread, has_margins = 0.0, _usual_gain(game, seen), True
    scale = middle, max(spread, 1 / LARGEST), has_margins, is_additive
    return Architecture(
        name, game.PLAYERS, not spec_of(game).is_maxn, settings, by_hook, shape, *scale
    )


def _keeps_score(game: Game, seen: Survey) -> bool:
    """Whether `value()` moves as the game goes on, and searches take it for an expected result."""
    unfinished = (one for line in seen.games for one in line[:-1])
    return not spec_of(game).is_duel and len({*map(contract.checked_values, unfinished)}) > 1


def _usual_gain(game: Game, seen: Survey) -> float:
    start = [*map(within_bounds, contract.checked_values(game))]
    pairs = (pair for finals in seen.finals for pair in zip(finals, start, strict=True))
    gains = [abs(within_bounds(final) - first) for final, first in pairs if abs(final) < math.inf]
    return fmean(gains or [0]) or 1.0


def _range(game: Game, seen: Survey) -> tuple[float, float, bool]:
    """The middle, the spread, and whether the game has margins."""
    ended = (final for line, final in zip(*seen, strict=True) if contract.over(line[-1]))
    values = [float(within_bounds(one)) for final in ended for one in final if abs(one) < math.inf]
    if len({*values}) > FEW_RESULTS:
        middle = fmean(values) if spec_of(game).is_maxn else 0.0
        return middle, NARROW * fmean(abs(value - middle) for value in values), True
    most = float(within_bounds(contract.best_result(game) or 1))
    low, high = (min(values), max(values)) if len({*values}) > 1 else (-most, most)
    return (low + high) / 2, (high - low) / 2, False


def untrained(architecture: Architecture, seed: int) -> Network:
    weights = numpy.random.default_rng(seed).normal(0, 0.05, (architecture.rows, HIDDEN))
    weights[BLANK], weights[BIAS] = 0, 0.1
    weights[FIRST_HEAD : architecture.first_input] /= 4
    return Network(architecture, weights.astype(numpy.float32).tobytes())
