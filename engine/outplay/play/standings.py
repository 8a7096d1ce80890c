"""A match's result."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from statistics import fmean

from outplay.game.base import Game
from outplay.game.members import is_hidden
from outplay.game.states import freeze
from outplay.play.match_game import Played, shares_of


class Standings:
    """`points`, `intervals` and `names` go by player, in the order given. `cut` has the places in
    `games` of those that reached the limit."""

    _repeats = _unplayed = 0  # a pickle of release 0.1 has neither

    def __init__(
        self,
        start: Game,
        names: list[str],
        results: dict[int, tuple[Played, bool]],
        games_each: int,
        planned: int,
    ) -> None:
        """`results` has each game that ended, and whether it was cut, by its number in the match.
        Those of one opening have `games_each` numbers in a row."""
        numbers = sorted(results)
        self._start, self.names = start, names
        self.games = games = [results[number][0] for number in numbers]
        self.cut = [place for place, number in enumerate(numbers) if results[number][1]]
        by_seat = [*map(shares_of, games)]
        self._shares = [
            [shares[game.seats.index(player)] for game, shares in zip(games, by_seat, strict=True)]
            for player in range(len(names))
        ]
        self.points = [*map(fmean, self._shares)]
        self.by_seat = [*map(fmean, zip(*by_seat, strict=True))]
        firsts: dict[object, int] = {}
        for place, game in enumerate(games):
            firsts.setdefault((game.seats, freeze(game.moves), freeze(game.values)), place)
        self._repeats, self._unplayed = len(games) - len(firsts), planned - len(games)

        def interval_of(own: list[float], places: Iterable[int]) -> tuple[float, float]:
            openings: dict[int, list[float]] = {}
            for place in places:
                openings.setdefault(numbers[place] // games_each, []).append(own[place])
            found = openings.values()
            return interval([*map(fmean, found)], games_each, [*map(len, found)])

        # A repeated game is no new evidence. But where it came again by chance, to leave it out
        # gives rare games too much weight. So the interval spans both ways of counting.
        self.intervals: list[tuple[float, float]] = []
        for own, share in zip(self._shares, self.points, strict=True):
            ends = share, *interval_of(own, firsts.values()), *interval_of(own, range(len(own)))
            self.intervals.append((min(ends), max(ends)))

    def save(
        self, path: str | os.PathLike[str], *, origin: Game | None = None, force: bool = False
    ) -> None:
        """Writes one game to a line, as `read_records` and `outplay analyse --file` read them.

        The lines lead from `origin`, which is by default a new game of the same settings. Only with
        `force` does it replace a file that is not a list of games.
        """
        from outplay.play.saved_matches import Scribe

        Scribe.seeking(self._start, origin).save(path, self.names, self.games, force)

    def __str__(self) -> str:
        rows = [["player", "points", "95% interval", "won", "shared", "lost"]]
        rows[0] += ["Elo"] * (len(self.names) == 2) + ["mean value"] * is_hidden(self._start)
        for player, own in enumerate(self._shares):
            (low, high), share = self.intervals[player], self.points[player]
            counts = own.count(1), len(own) - own.count(1) - own.count(0), own.count(0)
            rows.append([f"{player + 1}. {self.names[player]}", f"{share:.1%}"])
            rows[-1] += [f"{low:.1%} to {high:.1%}", *map(str, counts)]
            if len(self.names) == 2:
                rows[-1].append(f"{elo(share):+.0f} ({elo(low):+.0f} to {elo(high):+.0f})")
            if is_hidden(self._start):  # where the stakes tend to count for more than the wins
                mean = fmean(game.values[game.seats.index(player)] for game in self.games)
                rows[-1].append(f"{mean:+.4g}")
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows]
        seats = ", ".join(f"{share:.1%}" for share in self.by_seat)
        lines.append(f"{len(self.games)} games. The seats, from the first to move, took {seats}.")
        if self.cut:
            lines.append(f"{len(self.cut)} reached the limit of moves, and count as draws.")
        if self._repeats:
            lines.append(f"{self._repeats} repeated an earlier game, and narrow no interval.")
        if self._unplayed:
            lines.append(f"The match was stopped, with {self._unplayed} still to play.")
        return "\n".join(lines)

    def __repr__(self) -> str:
        shares = ", ".join(f"{share:.1%}" for share in self.points)
        return f"<Standings after {len(self.games)} games: {shares}>"


# How sure a share of the points is.
#
# The games from one opening are not independent: a lopsided one gives each player a win. So each
# opening is one observation, and the interval is Wilson's, for as many coin tosses as vary alike.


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


Standings.__module__ = "outplay"  # for pickles
