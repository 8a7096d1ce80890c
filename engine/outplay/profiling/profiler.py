"""`profile`, the `Profile` that it returns, and the names of compiled code for Linux's `perf`."""

from __future__ import annotations

import copy
import json
import os
import sys
from typing import Any

from outplay.compiler.back import loader
from outplay.compiler.back.loader import ENTRY
from outplay.engine.native import NativeRunner
from outplay.errors import ArgumentError
from outplay.game import arguments
from outplay.game.base import Game
from outplay.game.members import is_hidden
from outplay.game.notation import printable
from outplay.game.results import Result
from outplay.play.player import Player, options_of
from outplay.profiling import outputs, report, summary, tree
from outplay.profiling.advice import Case, advise
from outplay.profiling.figures import figures
from outplay.profiling.recorder import Job, Recorder
from outplay.profiling.summary import Section, as_text
from outplay.storage import paths

USUAL_PLIES, MOST_PLIES = 3, 64  # of the tree
USUAL_ROWS, MOST_ROWS = 120, 5000

_TREE_NOTE = (
    "Moves stand in the order in which the last finished iteration searched them. Each has its "
    "value, the window [alpha, beta] that it was searched with, and its nodes or what settled it. "
    "These are for MAX, the player at the start. A value with <= or >= is only a bound."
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
        file = outputs.destination(path, force)
        if outputs.is_picture(file):
            from outplay.profiling import charts

            content = charts.tree_picture(self._data, file.suffix.lower()[1:])
        elif file.suffix.lower() == ".json":
            content = f"{json.dumps(self._data, indent=2)}\n".encode()
        else:
            content = report.document(
                f"Profile of {self._data['game']}", self._repr_html_()
            ).encode()
        paths.write_whole(file, [content])

    def __str__(self) -> str:
        sections = [*summary.sections(self._data).values()]
        if not (self._prints_tree and self._data["tree"]):
            return as_text(summary.headline(self._data), sections)
        text = as_text(summary.headline(self._data), [*sections, self._tree_section()])
        return "\n".join([text, "", *report.as_lines(self._data["tree"])])

    def _tree_section(self) -> Section:
        return Section("Top of the tree", notes=[_TREE_NOTE, *self._data.get("tree_notes", ())])

    def __repr__(self) -> str:
        return f"<Profile of {printable(summary.headline(self._data))}>"

    def _repr_html_(self) -> str:
        sections, pictures = summary.sections(self._data), {}
        if outputs.can_plot():
            from outplay.profiling import charts

            pictures = charts.of_profile(self._data)
        else:
            sections["charts"] = Section("Charts", notes=[f"The {outputs.NEEDS_PLOT}"])
        if self._data["tree"] and self._pictures is not None:
            pictures["tree"] = report.as_html(self._data, self._pictures)
            own = {"tree": self._tree_section()}
            sections = own | sections if self._prints_tree else sections | own
        return report.fragment(summary.headline(self._data), sections, pictures)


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
    solve: bool = False,
    weak: bool = False,
    nodes: int | None = None,
) -> Profile:
    """Counts and times the search that a new `Engine` makes. With no limit, that is a solve.

    With `solve` it is the solver's work in any case, up to the `time` or the `nodes`.
    With a `player`, it is the searches of that player's move, on one thread and with no book.
    A game with hidden information has a player in any case.
    `perf_map` writes the names of the compiled functions where Linux's `perf` finds them.
    `tree_depth` is the plies of the tree to show in full. `textbook` makes it the textbook's
    alpha-beta, with no table and no ordering.
    """
    arguments.check_game(game, may_hide=not (solve or weak or textbook))
    if player is None and is_hidden(game):
        player = Player(table_mb=table_mb)
    job = _checked(Job(depth, time, nodes, bool(solve), bool(weak), bool(textbook)), player)
    plies = arguments.count("tree_depth", tree_depth, least=1)
    if plies and plies > MOST_PLIES:
        raise ArgumentError(f"tree_depth must be from 1 to {MOST_PLIES}, not {plies}")
    if textbook:
        plies, compiled = plies or min(job.depth or MOST_PLIES, MOST_PLIES), compiled or False
    if player is not None:
        settings = options_of(player)[1]
        table_mb = settings["table_mb"]
        compiled = settings["compiled"] if compiled is None else compiled
    if perf_map:
        require_linux()
        if compiled is False:
            raise ArgumentError("a map for perf names compiled code, and compiling is turned off")
    recording = Recorder(table_mb, compiled, job, plies or USUAL_PLIES).record(game)
    if perf_map:
        for runner in recording.runners:
            if isinstance(runner, NativeRunner):
                write_map(type(game).__name__, runner)
    data = figures(game, recording, job.solves, float(table_mb))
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
    data["advice"] = [] if textbook else advise(Case(game, data, recording))
    return Profile(recording.result, data, report.pictures_of(top.games), bool(plies))


def _checked(job: Job, player: Player | None) -> Job:
    """The job that the arguments come to, unless they are at odds."""
    depth = arguments.count("depth", job.depth, least=0 if player is None else 1)
    time = arguments.amount("time", job.time, "seconds")
    nodes = arguments.count("nodes", job.nodes, least=0)
    is_limited, has_player = (depth, time, nodes) != (None, None, None), player is not None
    if has_player and not isinstance(player, Player):
        raise ArgumentError(f"player must be an outplay.Player, not {player!r}")
    if job.textbook and (time is not None or nodes is not None or has_player or depth == 0):
        raise ArgumentError("textbook takes a depth from 1, or none, and no time, nodes or player")
    if (job.solves or job.weak) and (job.textbook or has_player):
        one, other = "solve" if job.solves else "weak", "player" if has_player else "textbook"
        raise ArgumentError(f"{one} is for the solver, and {other} names another search; give one")
    if (job.solves or job.weak) and depth is not None:
        raise ArgumentError("a solve goes to the end, and takes no depth; limit its time or nodes")
    if job.weak and is_limited and not job.solves:
        raise ArgumentError("weak is for a solve; with time or nodes, ask for solve as well")
    if player is None:
        return job._replace(
            depth=depth, time=time, nodes=nodes, solves=job.solves or not is_limited
        )
    options = options_of(player)[0]._replace(strategy=None)
    if is_limited:
        nodes = options.nodes if nodes is None else nodes
        options = options._replace(depth=depth, time=time, nodes=nodes)
    return Job(options.depth, options.time, options.nodes, options=options)


# Names for compiled functions, in the file where Linux's `perf` looks for them.


def require_linux() -> None:
    if sys.platform != "linux":
        raise ArgumentError("a map for perf can be written only on Linux")


def write_map(game_name: str, runner: NativeRunner) -> None:
    kernel = runner.kernel
    functions = [symbol for symbol in loader.symbols(kernel.code) if symbol.is_function]
    entry = next(one for one in functions if one.name == ENTRY)
    start = kernel.address - entry.offset
    lines = [
        f"{start + one.offset:x} {one.size:x} outplay:{game_name}:{one.name}\n"
        for one in functions
        if one.section == entry.section
    ]
    path = f"/tmp/perf-{os.getpid()}.map"  # perf looks nowhere else, whatever TMPDIR says
    try:
        # Anyone can write in that folder, so a link found there is not followed.
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW
        with open(os.open(path, flags, 0o600), "w", encoding="utf-8") as file:
            file.writelines(lines)
    except OSError as error:
        raise ArgumentError(f"cannot write {path}: {error.strerror}") from None


Profile.__module__ = "outplay"  # for pickles
