"""The charts. This is the only module that imports Matplotlib, and it leaves pyplot alone."""

from __future__ import annotations

import contextlib
import io
import itertools
import math
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter, PercentFormatter

from outplay.errors import ArgumentError
from outplay.game.notation import printable
from outplay.profiling import report
from outplay.profiling.figures import Data
from outplay.profiling.sampler import SEARCH, TABLE
from outplay.profiling.summary import costliest_moves, duration, percent

BLUE, ORANGE, GREY, INK = "#2f6db5", "#d9730d", "#9aa3af", "#1c2430"
INCHES = 9.5
MOST_LEAVES = 1000  # in a picture of the tree

_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # text stays text
    "text.parse_math": False,  # a move may be written with dollar signs
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "legend.frameon": False,
}


@contextlib.contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a browser has its own fonts
        yield


def _figure(height: float) -> Figure:
    return Figure(figsize=(INCHES, height), layout="constrained")


def _render(draw: Callable[[Data], Figure], data: Data, kind: str) -> bytes:
    out = io.BytesIO()
    with _styled():
        draw(data).savefig(out, format=kind, dpi=150)
    return out.getvalue()


def _inline(draw: Callable[[Data], Figure], data: Data) -> str:
    svg = _render(draw, data, "svg").decode()
    # Left in, the metadata would name other sites and the style would apply to the whole page.
    return svg[svg.index("<svg") : svg.index("<metadata>")] + svg.split("</defs>", 1)[1]


def of_profile(data: Data) -> dict[str, str]:
    """SVG for each section that has something to draw."""
    wanted = {
        "time": (_time, data["time"]["parts"]),
        "plies": (_plies, data["plies"]),
        "root_moves": (_root_moves, data["tree"]),
    }
    return {name: _inline(draw, data) for name, (draw, content) in wanted.items() if content}


def of_ladder(data: Data) -> dict[str, str]:
    return {"ladder": _inline(_ladder, data)}


def ladder_picture(data: Data, kind: str) -> bytes:
    return _render(_ladder, data, kind)


def tree_picture(data: Data, kind: str) -> bytes:
    return _render(_tree, data, kind)


def _plain_numbers(axis: Any, write: Callable[[float], str]) -> None:
    """A logarithmic axis would otherwise be labelled in mathematical markup."""
    axis.set_major_formatter(FuncFormatter(lambda number, _: write(number)))
    axis.set_minor_formatter(NullFormatter())


def _shares(names: list[str], shares: list[float], colours: list[str], title: str) -> Figure:
    figure = _figure(0.7 + 0.24 * len(names))
    axes = figure.subplots()
    bars = axes.barh(range(len(names)), shares, color=colours)
    axes.bar_label(bars, [percent(share) for share in shares], padding=3)
    axes.set_yticks(range(len(names)), [printable(name, 24) for name in names])
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.margins(x=0.08)
    axes.invert_yaxis()
    axes.set_title(title)
    return figure


def _time(data: Data) -> Figure:
    names = [row["part"] for row in data["time"]["parts"]]
    colours = [GREY if name in (SEARCH, TABLE) else BLUE for name in names]
    shares = [row["share"] for row in data["time"]["parts"]]
    return _shares(names, shares, colours, "Share of the time (the game's own methods in blue)")


def _root_moves(data: Data) -> Figure:
    rows = costliest_moves(data)
    colours = [ORANGE if row["best"] else BLUE for row in rows]
    names, shares = [row["move"] for row in rows], [row["share"] for row in rows]
    return _shares(names, shares, colours, "Share of the nodes (the best move in orange)")


def _plies(data: Data) -> Figure:
    def series(key: str) -> list[float]:
        return [math.nan if row[key] is None else row[key] for row in data["plies"]]

    figure = _figure(2.9)
    nodes, first, branching = figure.subplots(1, 3, sharex=True)
    nodes.bar(series("ply"), series("nodes"), color=BLUE, log=True)
    nodes.set(title="Nodes", ylim=(0.8, None))
    _plain_numbers(nodes.yaxis, "{:,.0f}".format)
    first.plot(series("first_move_rate"), ".-", color=BLUE)
    first.set(title="Cut-offs by the first move", ylim=(0, 1.05))
    first.yaxis.set_major_formatter(PercentFormatter(1))
    branching.plot(series("moves"), ":", color=GREY, label="moves")
    branching.plot(series("branching"), ".-", color=BLUE, label="tried")
    branching.plot(series("best_branching"), "--", color=ORANGE, label="at best")
    branching.set(title="Branching factor", ylim=(0, 1.25 * branching.get_ylim()[1]))
    branching.legend(ncols=3, loc="upper center", columnspacing=0.8, handlelength=1.5)
    for axes in (nodes, first, branching):
        axes.set_xlabel("ply")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    return figure


def _stroke(row: Data) -> dict[str, Any]:
    colour = ORANGE if row["best"] else GREY if row["pruned"] else BLUE
    return {"color": colour, "lw": 2.5 if row["best"] else 1, "ls": "--" if row["pruned"] else "-"}


def _widths(rows: list[Data]) -> list[int]:
    """Of each ply's labels, in characters."""
    below = (_widths(row["children"]) for row in rows if row["children"])
    own = max((len(report.label(row)) for _, row in report.grouped(rows)), default=0)
    return [own + 6, *map(max, itertools.zip_longest(*below, fillvalue=0))]


def _leaves(rows: list[Data]) -> int:
    return sum(_leaves(row["children"]) or 1 for _, row in report.grouped(rows))


def _draw_children(axes: Axes, rows: list[Data], edges: list[int], lines: Iterator[int]) -> float:
    """Draws siblings, each leaf on a line of its own, and returns the height for their parent."""
    rows, heights, (left, right) = [row for _, row in report.grouped(rows)], [], edges[:2]
    for row in rows:
        below = row["children"]
        heights.append(_draw_children(axes, below, edges[1:], lines) if below else next(lines))
    middle = (heights[0] + heights[-1]) / 2
    for row, height in zip(rows, heights, strict=True):
        stroke, end = _stroke(row), right if row["children"] else left + 5
        layer = 2 if row["best"] else 1 if row["pruned"] else 1.5
        axes.plot([left, left + 4, end], [middle, height, height], zorder=layer, **stroke)
        axes.text(
            left + 5,
            height,
            report.label(row),
            va="center",
            color="#6b7480" if row["pruned"] else INK,
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 1},
        )
    return middle


def _tree(data: Data) -> Figure:
    edges, count = [0, *itertools.accumulate(_widths(data["tree"]))], _leaves(data["tree"])
    if not 0 < count <= MOST_LEAVES:
        raise ArgumentError(
            f"a picture has room for 1 to {MOST_LEAVES:,} leaves, and this tree has {count:,}; "
            "ask for another depth of tree, or save it as .html"
        )
    figure = Figure(figsize=(max(0.072 * edges[-1], 5), 0.6 + 0.19 * count), layout="constrained")
    axes = figure.subplots()
    axes.plot(0, _draw_children(axes, data["tree"], edges, itertools.count()), "o", color=INK)
    axes.set(xlim=(-1, edges[-1]), ylim=(count, -1))
    axes.set_axis_off()
    keys = {"best line": (True, False), "searched": (False, False), "pruned": (False, True)}
    handles = [
        Line2D([], [], label=name, **_stroke({"best": best, "pruned": pruned}))
        for name, (best, pruned) in keys.items()
    ]
    figure.legend(handles=handles, loc="outside upper left", ncols=3)
    return figure


def _ladder(data: Data) -> Figure:
    rungs = [rung for rung in data["rungs"] if rung["status"] != "skipped"]
    figure = _figure(1 + 0.4 * len(rungs))
    axes = figure.subplots()
    times = [max(rung["seconds"], 1e-6) for rung in rungs]
    stopped = [rung["status"] == "stopped" for rung in rungs]
    colours = [GREY if cut else BLUE for cut in stopped]
    bars = axes.barh([rung["name"] for rung in rungs], times, color=colours, log=True)
    labels = [
        f"stopped after {duration(time)}" if cut else duration(time)
        for time, cut in zip(times, stopped, strict=True)
    ]
    axes.bar_label(bars, labels, padding=3)
    axes.set(xlim=(min(times) / 4, max(times) * 8), xlabel="seconds, on a logarithmic scale")
    axes.set_title(printable(f"{data['game']}: time for the same search", 90))
    _plain_numbers(axes.xaxis, "{:g}".format)
    axes.invert_yaxis()
    return figure
