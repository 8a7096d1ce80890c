"""How sure a share of the points is.

The games from one opening are not independent: a lopsided one gives each player a win. So each
opening is one observation, and the interval is Wilson's, for as many coin tosses as vary alike.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

NORMAL = 1.959964
PRIOR_OPENINGS = 2  # imagined ones whose games are like coin tosses, lest a few alike look certain


def interval(
    shares: Sequence[float], games_each: int, games: Sequence[int] | None = None
) -> tuple[float, float]:
    """A 95% interval for the mean of the openings' shares. `games` says how many each opening
    has, if some have fewer than `games_each`."""
    weights = [1.0] * len(shares) if games is None else [own / games_each for own in games]
    pairs, count = [*zip(weights, shares, strict=True)], len(shares)
    mean = sum(weight * share for weight, share in pairs) / sum(weights)
    scatter, freedom = PRIOR_OPENINGS / games_each, float(PRIOR_OPENINGS)
    if 0 < mean < 1:
        scatter += sum(weight * (share - mean) ** 2 for weight, share in pairs) / (
            mean * (1 - mean)
        )
        freedom += count - 1
    tosses = sum(weights) * freedom / scatter
    width = (NORMAL + 1 / (count + 1)) ** 2 / tosses  # a little more, as the scatter is estimated
    centre, half = mean + width / 2, math.sqrt(width * (mean * (1 - mean) + width / 4))
    low, high = (centre - half) / (1 + width), (centre + half) / (1 + width)
    return min(max(low, 0.0), mean), max(min(high, 1.0), mean)


def elo(share: float) -> float:
    """The lead in rating at which this share is expected."""
    if not 0 < share < 1:
        return math.copysign(math.inf, share - 0.5)
    return 400 * math.log10(share / (1 - share))
