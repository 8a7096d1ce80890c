"""The ways to search, and a first guess at the one that suits a game."""

from __future__ import annotations

import random
from time import perf_counter
from typing import NamedTuple

from outplay.model import contract
from outplay.model.game import Game
from outplay.model.moves import in_order
from outplay.model.states import clone
from outplay.searches.montecarlo.playouts import LONGEST

PROBED_PLIES = 32


class Style(NamedTuple):
    """Of a Monte Carlo search: its registers of the same names."""

    boldness: float = 0.7
    kinship: float = 0.0
    greed: int = 0
    habit: float = 0.0
    reach: int = LONGEST


ALPHA_BETA, USUAL, ESTIMATING = "alpha-beta", "records", "estimates"
STYLES = {
    USUAL: Style(0.4, 30.0, 60, 0.4),
    "replies": Style(greed=78),  # where a threat needs its answer, as in Connect Four
    "kin": Style(0.25, 300.0),  # where the order of the moves hardly matters, as in Hex
    ESTIMATING: Style(reach=0),
}


def has_estimate(game: Game, due: float) -> bool:
    """Whether `value()` tells apart the unfinished positions of a short random game."""
    game, luck, first = clone(game), random.Random(0), contract.checked_values(game)
    for _ in range(PROBED_PLIES):
        Game.roll(game, luck)
        if not (moves := contract.listed(game)):
            break
        if contract.checked_values(game) != first:
            return True
        if perf_counter() > due:
            break
        game.perform(luck.choice(in_order(moves)))
    return any(first)
