"""How sure a share is.

The games from one opening are not independent: a lopsided one gives each player a win, and one seat
both. So each opening is one observation, and the interval is Wilson's, for as many coin tosses as
vary alike. Each function takes arrays, with every opening's sum of shares and its number of games.
"""

from __future__ import annotations

import math
from typing import Any

Interval = tuple[float, float]

NORMAL = 1.959964
FEW_VALUES = 5  # fewer say nothing of their own scatter
PRIOR_OPENINGS = 2  # imagined ones whose games are like coin tosses, lest a few alike look certain


def of_player(sums: Any, games: Any, games_each: int) -> Interval:
    """A 95% interval. An opening has `games_each` games, unless some are missing."""
    weights, count, mean = games / games_each, len(games), float(sums.sum() / games.sum())
    scatter, freedom = PRIOR_OPENINGS / games_each, float(PRIOR_OPENINGS)
    if 0 < mean < 1:
        scatter += (weights * (sums / games - mean) ** 2).sum() / (mean * (1 - mean))
        freedom += count - 1
    return _wilson(mean, weights.sum() * freedom / scatter, NORMAL + 1 / (count + 1))


def of_share(sums: Any, games: Any) -> Interval:
    """A 95% interval for a share that may be much alike in all the games of an opening, as a seat's
    is. One opening is imagined in which it is quite alike."""
    total, count, mean = games.sum(), len(games), float(sums.sum() / games.sum())
    size = (games**2).sum() / total
    effect = size
    if 0 < mean < 1:
        effect = (
            size + ((sums - mean * games) ** 2).sum() * count / (total * mean * (1 - mean))
        ) / count
    return _wilson(mean, total / effect, NORMAL + (1 - 1 / size) * 2 / count)


def _wilson(mean: float, tosses: float, reach: float) -> Interval:
    """The `reach` is in standard deviations: a little over 1.96 if the scatter is estimated."""
    width = float(reach**2 / tosses)
    centre, half = mean + width / 2, math.sqrt(width * (max(mean * (1 - mean), 0) + width / 4))
    low, high = (centre - half) / (1 + width), (centre + half) / (1 + width)
    return min(max(low, 0.0), mean), max(min(high, 1.0), mean)


def of_mean(values: list[float], mean: float) -> Interval:
    """A 95% interval, by a rough form of Student's t."""
    if (count := len(values)) < FEW_VALUES:
        return -math.inf, math.inf
    error = math.hypot(*(value - mean for value in values)) / math.sqrt(count * (count - 1))
    half = (NORMAL + 2.4 / (count - 1) + 8 / (count - 1) ** 3) * error
    return (mean - half, mean + half) if math.isfinite(half) else (-math.inf, math.inf)
