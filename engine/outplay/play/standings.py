"""A match's result."""

from __future__ import annotations

import functools
import math
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy

from outplay.game.base import Game
from outplay.game.members import is_hidden
from outplay.game.moves import label
from outplay.game.spec import spec_of
from outplay.game.states import freeze, position
from outplay.play import intervals
from outplay.play.compiled_games import Endings, RandomGames, Run
from outplay.play.intervals import Interval
from outplay.play.match_game import Fixture, Played


class Drawn(NamedTuple):
    start: Game
    fixture: Fixture


class Sheet(NamedTuple):
    """Arrays, with a row for each game."""

    seats: Any
    values: Any  # by seat
    lengths: Any
    marks: Any  # the same for games with the same start and moves
    rounds: Any  # the same for games that were given one opening and the same dice
    # The same for games with the same start and opening. None if no game was bound to be as it was.
    openings: Any = None
    opened: Any = None  # the plies of the opening


class Standings:
    """`points`, `intervals` and `names` go by player, in the order given. `cut` has the places in
    `games` of those that reached the limit."""

    # A pickle of an earlier release has none of these, and no sheet.
    _unplayed, _each = 0, 1
    _starts: list[Game] | None = None

    def __init__(
        self,
        starts: list[Game],
        names: list[str],
        games: Sequence[Played],
        sheet: Sheet,
        cut: list[int],
        each: int,
        planned: int,
    ) -> None:
        """There is one of the `starts`, or one for each game. A whole round has `each` games."""
        self._start, self._starts = starts[0], starts if len(starts) > 1 else None
        self.names, self.games, self.cut = names, games, cut
        vars(self)["_sheet"], self._each, self._unplayed = sheet, each, planned - len(games)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_sheet": (*self._sheet,)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(
            state | ({"_sheet": Sheet(*state["_sheet"])} if "_sheet" in state else {})
        )

    @functools.cached_property
    def _sheet(self) -> Sheet:
        return _sheet_of(self.games, [0] * len(self.games), range(len(self.games)))

    @functools.cached_property
    def _by_seat(self) -> Any:
        """Each game's shares. Those with the highest value share the point."""
        columns = self._sheet.values.T
        is_top = columns == functools.reduce(numpy.maximum, columns)
        return (is_top / sum(is_top)).T

    def _shares_of(self, player: int) -> Any:
        return sum((self._by_seat * (self._sheet.seats == player)).T)

    @property
    def starts(self) -> list[Game]:
        """Each game's first position."""
        return [*self._starts] if self._starts else [self._start] * len(self.games)

    @functools.cached_property
    def points(self) -> list[float]:
        return [float(self._shares_of(player).mean()) for player in range(len(self.names))]

    @functools.cached_property
    def by_seat(self) -> list[float]:
        return [float(own.mean()) for own in self._by_seat.T]

    @functools.cached_property
    def intervals(self) -> list[Interval]:
        """A repeated game is no new evidence. But where it came again by chance, to leave it out
        gives rare games too much weight. So an interval spans both ways of counting."""
        found = []
        for player, share in enumerate(self.points):
            ends, own = [share], self._shares_of(player)
            for kept in self._firsts, slice(None):
                ends += intervals.of_player(*_by_round(self._sheet, own, kept), self._each)
            found.append((min(ends), max(ends)))
        return found

    @functools.cached_property
    def seat_intervals(self) -> list[Interval]:
        return [interval_of(self, own) for own in self._by_seat.T]

    @functools.cached_property
    def distinct(self) -> int:
        return int((numpy.diff(numpy.sort(self._sheet.marks)) != 0).sum()) + 1

    @functools.cached_property
    def draws(self) -> float:
        """The share of the games that had no single winner."""
        return float(drawn(self).mean())

    @functools.cached_property
    def lengths(self) -> list[int]:
        return [*self._sheet.lengths.tolist()]

    @property
    def _is_fair_sample(self) -> bool:
        """Whether each game has come as often as it should, so that a repeat is evidence too."""
        return self._sheet.openings is None or spec_of(self._start).allows_chance

    @functools.cached_property
    def _firsts(self) -> Any:
        """The games that do not repeat an earlier one, with the same players in the same seats."""
        if self._is_fair_sample:
            return slice(None)
        return numpy.unique(self._seated(self._sheet.marks, True), return_index=True)[1]

    def _seated(self, labels: Any, by_seats: bool) -> Any:
        rows = numpy.column_stack([labels, self._sheet.seats * by_seats])
        return numpy.unique(rows, axis=0, return_inverse=True)[1].ravel()

    @functools.cached_property
    def _evidence(self) -> Any:
        """All the games, but where an opening has always gone the same way: then only its first."""
        if self._is_fair_sample:
            return slice(None)
        groups, marks = self._seated(self._sheet.openings, self._each > 1), self._sheet.marks
        firsts = numpy.unique(groups, return_index=True)[1]
        varies = numpy.bincount(groups, marks != marks[firsts[groups]]) > 0
        return numpy.union1d(firsts, numpy.flatnonzero(varies[groups]))

    def save(
        self, path: str | os.PathLike[str], *, origin: Game | None = None, force: bool = False
    ) -> None:
        """Writes one game to a line, as `read_records` and `outplay analyse --file` read them.

        The lines lead from `origin`, which is by default a new game of the same settings. Only with
        `force` does it replace a file that is not a list of games.
        """
        from outplay.play.saved_matches import save_from

        save_from(self.starts, origin, path, self.names, self.games, force)

    def report(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes one HTML page: the seats, the games' lengths and margins, openings and moves."""
        from outplay.profiling import match_report

        match_report.save(self, path, force)

    def _repr_html_(self) -> str:
        from outplay.profiling import match_report

        return match_report.fragment(self)

    def __str__(self) -> str:
        has_stakes = is_hidden(self._start) or len(self.names) == 1  # which say more than the wins
        rows = [["player", "points", "95% interval", "won", "shared", "lost"]]
        rows[0] += ["Elo"] * (len(self.names) == 2) + ["mean value"] * has_stakes
        for player, ((low, high), share) in enumerate(
            zip(self.intervals, self.points, strict=True)
        ):
            own, sheet = self._shares_of(player), self._sheet
            counts = (own == 1).sum(), ((own > 0) & (own < 1)).sum(), (own == 0).sum()
            rows.append([f"{player + 1}. {self.names[player]}", f"{share:.1%}"])
            rows[-1] += [f"{low:.1%} to {high:.1%}", *map(str, counts)]
            if len(self.names) == 2:
                rows[-1].append(f"{elo(share):+.0f} ({elo(low):+.0f} to {elo(high):+.0f})")
            if has_stakes:
                rows[-1].append(f"{sheet.values[sheet.seats == player].mean():+.4g}")
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows]
        pairs = zip(self.by_seat, self.seat_intervals, strict=True)
        seats = ", ".join(f"{share:.1%} ({low:.1%} to {high:.1%})" for share, (low, high) in pairs)
        lines.append(f"{len(self.games)} games. The seats, from the first to move, took {seats}.")
        return "\n".join([*lines, *remarks_on(self)])

    def __repr__(self) -> str:
        shares = ", ".join(f"{share:.1%}" for share in self.points)
        return f"<Standings after {len(self.games)} games: {shares}>"


def remarks_on(standings: Standings) -> list[str]:
    marks, lines = standings._sheet.marks, []
    if standings.cut:
        lines.append(f"{len(standings.cut)} reached the limit of moves, and count as draws.")
    if repeats := len(marks) - len(marks[standings._firsts]):
        lines.append(f"{repeats} repeated an earlier game, and narrow no player's interval.")
    if standings._unplayed:
        lines.append(f"The match was stopped, with {standings._unplayed} still to play.")
    return lines


def sheet_of(standings: Standings) -> Sheet:
    return standings._sheet


def shares_by_seat(standings: Standings) -> Any:
    return standings._by_seat


def drawn(standings: Standings) -> Any:
    return functools.reduce(numpy.maximum, standings._by_seat.T) < 1


def interval_of(standings: Standings, shares: Any, among: Any = None) -> Interval:
    """For the mean of a share that each game has, or that those have whose places are given.
    It spans both ways of counting the games that were bound to repeat."""
    every: Any = slice(None)
    kept = standings._evidence
    if among is not None:
        shares, own, every = numpy.zeros(len(standings.games)), shares, among
        shares[among] = own
        kept = among if isinstance(kept, slice) else numpy.intersect1d(kept, among)
    ways = [every] if isinstance(kept, slice) or not len(kept) else [every, kept]
    ends = [intervals.of_share(*_by_round(standings._sheet, shares, way)) for way in ways]
    return min(low for low, _ in ends), max(high for _, high in ends)


def _by_round(sheet: Sheet, shares: Any, kept: Any) -> tuple[Any, Any]:
    games = numpy.bincount(rounds := sheet.rounds[kept])
    return numpy.bincount(rounds, shares[kept])[games > 0], games[games > 0]


def _sheet_of(games: Sequence[Played], starts: Sequence[object], rounds: Sequence[int]) -> Sheet:
    pairs = zip(starts, games, strict=True)
    marks = _numbered(
        [(start, *map(label, game.moves), freeze(game.values)) for start, game in pairs]
    )
    seats, values = numpy.array([game.seats for game in games]), [game.values for game in games]
    lengths = numpy.array([len(game.moves) for game in games])
    return Sheet(seats, numpy.array(values, float), lengths, marks, numpy.array(rounds))


def _numbered(keys: list[object]) -> Any:
    numbers: dict[object, int] = {}
    return numpy.array([numbers.setdefault(key, len(numbers)) for key in keys])


def of_games(
    names: list[str], draw: list[Drawn], each: int, results: dict[int, tuple[Played, bool]]
) -> Standings:
    """`results` has each game that ended, and whether it was cut, by its place in the draw."""
    numbers = sorted(results)
    games, starts = [results[n][0] for n in numbers], [draw[n].start for n in numbers]
    different = {id(start): start for start in starts}
    known = {key: position(start) if len(different) > 1 else 0 for key, start in different.items()}
    origins = _numbered([known[id(start)] for start in starts]).tolist()
    lines = [draw[n].fixture.opening for n in numbers]
    sheet = _sheet_of(games, origins, [n // each for n in numbers])._replace(
        openings=_numbered([*zip(origins, map(freeze, lines), strict=True)]),
        opened=numpy.array([*map(len, lines)]),
    )
    cut = [place for place, n in enumerate(numbers) if results[n][1]]
    return Standings(
        starts if len(different) > 1 else starts[:1], names, games, sheet, cut, each, len(draw)
    )


def of_runs(
    start: Game,
    names: list[str],
    runs: list[Run],
    orders: list[tuple[int, ...]],
    limit: int,
    results: dict[int, Endings],
) -> Standings:
    played = [runs[number] for number in sorted(results)]
    columns = zip(*(results[number] for number in sorted(results)), strict=True)
    values, lengths, marks, is_cut = map(numpy.concatenate, columns)
    places = numpy.arange(len(marks))
    seats = numpy.array(orders, numpy.int8)[places % len(orders)]
    games, sheet = (
        RandomGames(start, played, limit, seats, marks),
        Sheet(seats, values, lengths, marks, places),
    )
    planned = sum(run.games for run in runs)
    return Standings([start], names, games, sheet, numpy.flatnonzero(is_cut).tolist(), 1, planned)


def elo(share: float) -> float:
    """The lead in rating at which this share is expected."""
    if not 0 < share < 1:
        return math.copysign(math.inf, share - 0.5)
    return 400 * math.log10(share / (1 - share))


Standings.__module__ = "outplay"  # for pickles
