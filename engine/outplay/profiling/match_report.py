"""A match's standings as one page, for someone who is balancing a game."""

from __future__ import annotations

import math
import os
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy

from outplay.game.notation import printable
from outplay.game.spec import spec_of
from outplay.play import intervals
from outplay.play.intervals import Interval
from outplay.play.standings import (
    Standings,
    drawn,
    interval_of,
    remarks_on,
    shares_by_seat,
    sheet_of,
)
from outplay.play.usage import Usage, usage_in
from outplay.profiling import outputs, report
from outplay.profiling.report import text
from outplay.profiling.summary import Section
from outplay.storage import paths

MOST_BINS, MOST_OPENINGS, MOST_KINDS, LONGEST_LABEL = 16, 10, 40, 80
TO = "\u2060\u2013\u2060"  # a dash at which no line is broken


class Bar(NamedTuple):
    label: str
    share: float
    interval: Interval
    more: Sequence[str] = ()  # cells that come before it


def save(standings: Standings, path: str | os.PathLike[str], force: bool) -> None:
    file = paths.destination(path, outputs.REPORT, force)
    paths.write_whole(file, [report.document(_title(standings), fragment(standings)).encode()])


def _title(standings: Standings) -> str:
    return f"{type(standings.starts[0]).__name__}: {len(standings.games):,} games"


def fragment(standings: Standings) -> str:
    usage, count = usage_in(standings), len(standings.names)
    parts = {
        "seats": _seats(standings) if count > 1 else None,
        "players": _players(standings) if count > 1 else None,
        "lengths": _lengths(standings),
        "margins": _margins(standings),
        "openings": _openings(standings, usage) if usage.openings else None,
        "moves": _moves(standings, usage) if usage.openings else None,
    }
    found = {name: part for name, part in parts.items() if part}
    sections = {name: Section(title, notes=notes) for name, (title, _, notes) in found.items()}
    charts = {name: chart for name, (_, chart, _) in found.items()}
    return report.fragment(_title(standings), sections, charts)


# The sections: each has a title, a chart and notes.

Part = tuple[str, str, list[str]]


def _seats(standings: Standings) -> Part:
    par, pairs = (
        1 / len(standings.names),
        zip(standings.by_seat, standings.seat_intervals, strict=True),
    )
    bars = [Bar(f"seat {seat}", *pair) for seat, pair in enumerate(pairs, 1)]
    ahead = [bar.label for bar in bars if bar.interval[0] > par]
    behind = [bar.label for bar in bars if bar.interval[1] < par]
    verdicts = (("Favoured", ahead), ("Handicapped", behind))
    notes = [f"{word}: {', '.join(seats)}." for word, seats in verdicts if seats]
    notes = notes or ["No seat is shown to be favoured."]
    notes.append(f"Each whisker is a 95% interval, and the dashed line is a fair share, {par:.1%}.")
    draws = Bar("drawn", standings.draws, interval_of(standings, drawn(standings)))
    chart = _table(["seat", "share of the points"], bars, par)
    chart += _table(["games", "with no single winner"], [draws])
    return "Seats and draws", chart, [" ".join(notes)]


def _players(standings: Standings) -> Part:
    rows = zip(standings.names, standings.points, standings.intervals, strict=True)
    bars = [Bar(f"{n}. {name}", share, ends) for n, (name, share, ends) in enumerate(rows, 1)]
    notes = [f"{standings.distinct:,} of the games were different.", *remarks_on(standings)]
    chart = _table(["player", "share of the points"], bars, 1 / len(bars))
    return "Players", chart, [" ".join(notes)]


def _lengths(standings: Standings) -> Part:
    lengths = sheet_of(standings).lengths
    whose = ", with chance's" if spec_of(standings.starts[0]).has_chance else ""
    chart = _table([f"plies{whose}", "share of the games"], _histogram(standings, lengths))
    return "Length of a game", chart, [_summary(lengths)]


def _margins(standings: Standings) -> Part:
    values = numpy.sort(sheet_of(standings).values.clip(-1e100, 1e100), axis=1)
    heading, margins = "final value", values[:, -1] + 0.0
    if len(standings.names) > 1 and (margins == -values[:, -2]).all():  # it is a lead already
        heading = "the winner's value"
    elif len(standings.names) > 1:
        heading, margins = "lead over the runner-up", margins - values[:, -2]
    chart = _table([heading, "share of the games"], _histogram(standings, margins))
    return "Margins" if len(standings.names) > 1 else "Scores", chart, [_summary(margins)]


def _openings(standings: Standings, usage: Usage) -> Part:
    chart, count, shares = "", len(usage.openings), shares_by_seat(standings)
    for plies, heading in (1, "first move"), (2, "first two moves"):
        places = defaultdict[tuple[str, ...], list[int]](list)
        for place, line in enumerate(usage.openings):
            places[line[:plies]].append(place)
        bars = []
        for line in sorted(filter(None, places), key=lambda one: -len(places[one]))[:MOST_OPENINGS]:
            own, is_own = numpy.array(places[line]), numpy.zeros(count)
            is_own[own] = 1
            played = _written(len(own) / count, interval_of(standings, is_own, numpy.arange(count)))
            interval = interval_of(standings, shares[own, 0], own)
            bars.append(
                Bar(" ".join(line), shares[own, 0].mean(), interval, [f"{len(own):,}", played])
            )
        headings = [heading, "games", "their share", "points for seat 1"]
        chart += _table(headings, bars, 1 / len(standings.names))
    opened = sheet_of(standings).opened
    notes = ["The match began each game with moves at random."] * bool(
        opened is not None and opened.any()
    )
    return "Commonest openings", chart, [" ".join([*notes, _sample(standings, usage)])]


def _moves(standings: Standings, usage: Usage) -> Part:
    bars, rounds = [], sheet_of(standings).rounds
    commonest = sorted(usage.offered, key=lambda kind: -usage.offered[kind].total())[:MOST_KINDS]
    for kind in sorted(commonest, key=_naturally):
        games = [*usage.offered[kind]]
        taken, offered = (
            numpy.bincount(rounds[games], [counts[kind][game] for game in games])
            for counts in (usage.taken, usage.offered)
        )
        interval = intervals.of_share(taken[offered > 0], offered[offered > 0])
        bars.append(Bar(kind, taken.sum() / offered.sum(), interval, [f"{offered.sum():,.0f}"]))
    notes = ["A kind counts as offered where a player could choose between it and another."]
    if len(usage.offered) > len(bars):
        notes.append(f"These are the {len(bars)} commonest of {len(usage.offered):,} kinds.")
    chart = _table(["kind of move", "offered", "taken"], bars)
    return "Use of each move", chart, [" ".join([*notes, _sample(standings, usage)])]


def _naturally(label: str) -> tuple[str, int, str]:
    stem = label.rstrip("0123456789")
    return stem, len(label), label


def _sample(standings: Standings, usage: Usage) -> str:
    count = len(usage.openings)
    return (
        f"These figures are of the first {count:,} games." if count < len(standings.games) else ""
    )


def _summary(numbers: Any) -> str:
    low, middle, high = numpy.quantile(numbers, [0, 0.5, 1])
    mean = numbers.mean()
    return f"From {low:,.6g} to {high:,.6g}. The median is {middle:,.6g}, and the mean {mean:,.4g}."


def _histogram(standings: Standings, numbers: Any) -> list[Bar]:
    levels, bins = numpy.unique(numbers, return_inverse=True)
    labels = [f"{level:,.6g}" for level in levels[: MOST_BINS + 1]]
    if len(levels) > MOST_BINS:
        rough, is_whole = (levels[-1] - levels[0]) / MOST_BINS, (levels % 1 == 0).all()
        unit = 10.0 ** math.floor(math.log10(rough))
        width = next(step * unit for step in (1, 2, 5, 10) if step * unit >= rough)
        first = math.floor(levels[0] / width) * width
        bins = ((numbers - first) // width).astype(int)
        starts = [first + width * place for place in range(bins.max() + 1)]
        labels = [f"{start:,.6g} to {start + width - is_whole:,.6g}" for start in starts]
    shares = (bins == place for place in range(len(labels)))
    pairs = zip(labels, shares, strict=True)
    return [Bar(label, own.mean(), interval_of(standings, own)) for label, own in pairs]


# Charts, as tables with a bar in each row


def _written(share: float, interval: Interval) -> str:
    return f"{share:.1%} ({interval[0]:.1%}{TO}{interval[1]:.1%})"


def _table(headings: list[str], bars: list[Bar], par: float | None = None) -> str:
    if not bars:
        return ""
    most = 1.0 if par or len(bars) == 1 else max(bar.interval[1] for bar in bars)
    head = "".join(f"<th>{text(one)}</th>" for one in (*headings, ""))
    rows = []
    for bar in bars:
        cells = printable(bar.label, LONGEST_LABEL), *bar.more, _written(bar.share, bar.interval)
        row = "".join(f"<td>{text(cell)}</td>" for cell in cells)
        rows.append(f"<tr>{row}<td>{_bar(bar, most, par)}</td></tr>")
    table = f"<thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody>"
    return f'<div class="wide"><table class="bars">{table}</table></div>'


def _bar(bar: Bar, most: float, par: float | None) -> str:
    share, low, high = (100 * value / most for value in (bar.share, *bar.interval))
    whisker = f"M{low:.2f} 3v6M{low:.2f} 6H{high:.2f}M{high:.2f} 3v6"
    fair = f'<path d="M{100 * par:.2f} 0v12" stroke="#c8402f" stroke-dasharray="3"/>' if par else ""
    return (
        '<svg viewBox="-1 0 102 12" preserveAspectRatio="none" aria-hidden="true">'
        f'<rect y="1.5" width="{share:.2f}" height="9" fill="#8fb6e0"/>'
        f'<path d="{whisker}" stroke="#1c2430"/>{fair}</svg>'
    )
