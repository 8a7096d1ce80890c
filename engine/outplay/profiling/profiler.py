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
from outplay.profiling import drawing, layout, page, plotting, saving, summary, tree
from outplay.profiling.advice import Case, advise
from outplay.profiling.figures import figures
from outplay.profiling.recording import Recorder, Recording
from outplay.runtime.native import NativeRunner

USUAL_PLIES, MOST_PLIES = 3, 64  # of the tree
USUAL_ROWS, MOST_ROWS = 120, 5000

_TREE_NOTE = (
    "Moves stand in the order in which the last finished iteration searched them. Each has its "
    "value, the window [alpha, beta] that it was searched with, and its nodes or what settled it. "
    "These are for MAX, the player at the start. A value with ≤ or ≥ is only a bound."
)


class Profile:
    """Where one search went. Print it, show it in a notebook, or save it."""

    _pictures: dict[tree.Path, str] | None = None  # a pickle of release 0.1 has neither
    _prints_tree = False

    def __init__(
        self,
        result: Result,
        data: dict[str, Any],
        pictures: dict[tree.Path, str] | None = None,
        prints_tree: bool = False,
    ) -> None:
        self.result = result
        self._data, self._pictures, self._prints_tree = data, pictures, prints_tree

    def to_dict(self) -> dict[str, Any]:
        """Every figure, in types that JSON can hold. Moves are written as text."""
        return copy.deepcopy(self._data)

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes the tree as a picture (.png, .svg, .pdf), the figures (.json), or the report."""
        file = saving.destination(path, force)
        if plotting.is_picture(file):
            from outplay.profiling import charts

            content = charts.tree_picture(self._data, file.suffix.lower()[1:])
        elif file.suffix.lower() == ".json":
            content = f"{json.dumps(self._data, indent=2)}\n".encode()
        else:
            content = page.document(f"Profile of {self._data['game']}", self._repr_html_()).encode()
        paths.write_whole(file, [content])

    def __str__(self) -> str:
        sections = [*summary.sections(self._data).values()]
        if not (self._prints_tree and self._data["tree"]):
            return layout.as_text(summary.headline(self._data), sections)
        text = layout.as_text(summary.headline(self._data), [*sections, self._tree_section()])
        return "\n".join([text, "", *drawing.as_lines(self._data["tree"])])

    def _tree_section(self) -> layout.Section:
        return layout.Section(
            "Top of the tree", notes=[_TREE_NOTE, *self._data.get("tree_notes", ())]
        )

    def __repr__(self) -> str:
        return f"<Profile of {printable(summary.headline(self._data))}>"

    def _repr_html_(self) -> str:
        sections, pictures = summary.sections(self._data), {}
        if plotting.can_plot():
            from outplay.profiling import charts

            pictures = charts.of_profile(self._data)
        else:
            sections["charts"] = layout.Section("Charts", notes=[f"The {plotting.NEEDS_PLOT}"])
        if self._data["tree"] and self._pictures is not None:
            pictures["tree"] = drawing.as_html(self._data, self._pictures)
            own = {"tree": self._tree_section()}
            sections = own | sections if self._prints_tree else sections | own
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
    tree_depth: int | None = None,
    textbook: bool = False,
) -> Profile:
    """Counts and times the search that a new `Engine` makes. With no limit, that is a solve.

    With a `player`, it is the searches of that player's move, on one thread and with no book.
    `perf_map` writes the names of the compiled functions where Linux's `perf` finds them.
    `tree_depth` is the plies of the tree to show in full. `textbook` makes it the textbook's
    alpha-beta, with no table and no ordering.
    """
    arguments.check_game(game)
    depth = arguments.count("depth", depth, least=0)
    time = arguments.amount("time", time, "seconds")
    plan, plies = None, arguments.count("tree_depth", tree_depth, least=1)
    if plies and plies > MOST_PLIES:
        raise ArgumentError(f"tree_depth must be from 1 to {MOST_PLIES}, not {plies}")
    if textbook:
        if time is not None or player is not None or depth == 0:
            raise ArgumentError("textbook takes a depth from 1, or none, and no time or player")
        plies, compiled = plies or min(depth or MOST_PLIES, MOST_PLIES), compiled or False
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
    recording = Recorder(table_mb, compiled, plan, textbook, plies or USUAL_PLIES).record(
        game, depth, time
    )
    if perf_map:
        for runner in recording.runners:
            if isinstance(runner, NativeRunner):
                perf.write_map(type(game).__name__, runner)
    data = figures(game, recording, depth is None and time is None and not plan, float(table_mb))
    top = tree.top_of_tree(game, recording, MOST_ROWS if plies else USUAL_ROWS)
    data["tree"], data["tree_notes"] = top.rows, []
    if top.plies < min(recording.logged_plies, len(data["plies"]) - 1):
        data["tree_notes"].append(
            f"The search is too large for more than {top.plies} plies to be shown."
        )
    if not top.is_whole:
        data["tree_notes"].append(
            "There is room to open only the best line and the costliest moves."
        )
    case = Case(game, data, _best_result(recording), recording.result.values)
    data["advice"] = [] if textbook else advise(case)
    return Profile(recording.result, data, drawing.pictures_of(top.games), bool(plies))


def _best_result(recording: Recording) -> int:
    return max((runner.traits["best_result"] for runner in recording.runners), default=0)
