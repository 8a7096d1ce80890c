"""`profile`, and the `Profile` that it returns."""

from __future__ import annotations

import copy
import json
import os
from typing import Any

from outplay.api.player import Player, plan_of
from outplay.errors import ArgumentError
from outplay.model import arguments, paths
from outplay.model.game import Game
from outplay.model.notation import printable
from outplay.model.results import Result
from outplay.profiling import layout, page, plotting, summary
from outplay.profiling.advice import Case, advise
from outplay.profiling.figures import figures
from outplay.profiling.recording import Recorder, Recording
from outplay.runtime.native import NativeRunner

_TREE_NOTE = (
    "Each move has the nodes under it in the last finished iteration. Replies are drawn for the "
    "best line and the costliest moves. A move with 0 nodes was settled by bounds or by the table."
)


class Profile:
    """Where one search went. Print it, show it in a notebook, or save it."""

    def __init__(self, result: Result, data: dict[str, Any]) -> None:
        self.result = result
        self._data = data

    def to_dict(self) -> dict[str, Any]:
        """Every figure, in types that JSON can hold. Moves are written as text."""
        return copy.deepcopy(self._data)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the report as one HTML file, or the figures if the name ends in `.json`."""
        file = paths.destination(path)
        if file.suffix.lower() == ".json":
            text = json.dumps(self._data, indent=2) + "\n"
        else:
            text = page.document(f"Profile of {self._data['game']}", self._repr_html_())
        paths.write(file, text.encode())

    def __str__(self) -> str:
        sections = summary.sections(self._data)
        return layout.as_text(summary.headline(self._data), list(sections.values()))

    def __repr__(self) -> str:
        return f"<Profile of {printable(summary.headline(self._data))}>"

    def _repr_html_(self) -> str:
        sections, pictures = summary.sections(self._data), {}
        if plotting.can_plot():
            from outplay.profiling import charts

            pictures = charts.of_profile(self._data)
            if "tree" in pictures:
                sections["tree"] = layout.Section("Top of the tree", notes=[_TREE_NOTE])
        else:
            sections["charts"] = layout.Section("Charts", notes=[f"The {plotting.NEEDS_PLOT}"])
        return page.fragment(summary.headline(self._data), sections, pictures)


def profile(
    game: Game,
    depth: int | None = None,
    time: float | None = None,
    *,
    table_mb: float = 64,
    compiled: bool | None = None,
    perf_map: bool = False,
    player: Player | None = None,
) -> Profile:
    """Counts and times the search that a new `Engine` makes. With no limit, that is a solve.

    With a `player`, it is the searches of that player's move, on one thread and with no book.
    `perf_map` writes the names of the compiled functions where Linux's `perf` finds them.
    """
    arguments.check_game(game)
    depth = arguments.count("depth", depth, least=0)
    time = arguments.amount("time", time, "seconds")
    plan = None
    if player is not None:
        if not isinstance(player, Player):
            raise ArgumentError(f"player must be an outplay.Player, not {player!r}")
        plan, settings = plan_of(player)
        table_mb, compiled = (
            settings["table_mb"],
            settings["compiled"] if compiled is None else compiled,
        )
        if depth is not None or time is not None:
            plan = plan._replace(depth=arguments.count("depth", depth, least=1), time=time)
    if perf_map:
        from outplay.profiling import perf

        perf.require_linux()
        if compiled is False:
            raise ArgumentError("a map for perf names compiled code, and compiling is turned off")
    recording = Recorder(table_mb, compiled, plan).record(game, depth, time)
    if perf_map:
        for runner in recording.runners:
            if isinstance(runner, NativeRunner):
                perf.write_map(type(game).__name__, runner)
    data = figures(game, recording, depth is None and time is None and not plan, float(table_mb))
    data["advice"] = advise(Case(game, data, _best_result(recording), recording.result.values))
    return Profile(recording.result, data)


def _best_result(recording: Recording) -> int:
    return max((runner.traits["best_result"] for runner in recording.runners), default=0)
