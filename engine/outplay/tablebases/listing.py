"""Running the listing of a game's positions: its memory, its threads and its labels."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any

from outplay.compiler.parts import holds_objects
from outplay.errors import CompileError
from outplay.kernel.index import length_for
from outplay.kernel.search import Task
from outplay.model import contract
from outplay.model.labels import Labelling, Unlabelled
from outplay.model.states import attributes, is_immutable
from outplay.runtime.labelling import labelling_for
from outplay.runtime.memory import HUGE_PAGE, Region
from outplay.runtime.runner import Runner
from outplay.searches.retrograde import LIST, listing
from outplay.session.session import Session
from outplay.tablebases.errors import TablebaseError

MOST_POSITIONS, MOST_EDGES = (1 << 31) - (1 << 26), (1 << 32) - (1 << 26)
ROOM = 1 << 17  # words of states, in one thread's batch
STINT_BYTES = 32 << 20  # that may be added between two looks at memory
SHARED_FROM = 1024  # waiting positions, for each thread
PYTHON_BYTES = 2048  # taken to be those of a game that waits as an object
_KEPT = "homes", "positions", "edge_count", "expanded", "head", "tail"

Report = Callable[[int, int | None], None]


class Graph:
    """A game's positions and moves, as `searches.retrograde.graph` describes them."""

    def __init__(self, session: Session, merge: bool, budget: int) -> None:
        game, traits = session.game, session.call.resources.traits(session.binding)
        self.is_maxn, self.has_chance = contract.is_maxn(game), session.has_chance
        self.is_real, self.budget, self.chances = session.binding.is_real, budget, 0
        self.is_banked = merge and bool(traits["has_banked"])
        self.is_weighed = self.has_chance and bool(traits["has_weight"])
        if merge and not (traits["has_key"] and not (self.is_banked and self.has_chance)):
            raise TablebaseError(f"merge=True cannot be used: {_why_no_merging(game)}")
        self.row_words = 1 + (game.PLAYERS if self.is_maxn else 1 + self.is_banked)
        self.counts = dict.fromkeys(_KEPT, 0)
        self.arrays: dict[str, Region] = {}
        self.labelling: Labelling
        # Whether one label may stand for positions that the rules could tell apart.
        entry = session.binding.entry
        self.is_loose = (
            merge or not entry or any(map(holds_objects, entry.program.packer.pools[1:]))
        )

    @property
    def goes_by_components(self) -> bool:
        return bool(self.is_maxn or self.is_banked or self.chances)

    def given(self) -> dict[str, Any]:
        facts = {name: getattr(self, name) for name in ("is_banked", "is_weighed", "row_words")}
        return self.arrays | facts | {name: self.counts[name] for name in _KEPT[:3]}

    def sizes(self, homes: int, more: int) -> dict[str, int]:
        """The bytes of its arrays, with so many more edges that each bring a new position."""
        positions, edges = self.counts["positions"] + more, self.counts["edge_count"] + more
        return {
            "index": 16 * length_for(homes, positions),
            "rows": 8 * self.row_words * positions,
            "starts": 4 * (positions + 1),
            "edges": 4 * (edges + 1),
            "extras": 8 * (edges + 1 if self.is_weighed or self.is_banked else 1),
        }

    def needs(self, waiting: int) -> int:
        """The most bytes that it takes, now or when it is solved."""
        homes, positions, edges = (self.counts[name] for name in _KEPT[:3])
        both = positions * (8 * self.row_words + 4)
        both += edges * (12 if self.is_weighed or self.is_banked else 4)
        solving = 52 * positions if self.goes_by_components else 4 * (positions + edges)
        return both + max(16 * homes + waiting, 20 * positions + solving)


def _why_no_merging(game: Any) -> str:
    if contract.is_maxn(game):
        return "table_key() serves only one player, or two who are opposed"
    if not contract.has_hook(game, "table_key"):
        return f"{type(game).__name__} has no table_key() to say which positions are alike"
    return "its table_key() leaves out banked_value(), which needs plain margins of ints"


def list_positions(session: Session, merge: bool, budget: int, report: Report) -> Graph:
    """Raises CompileError if compiled code cannot label them."""
    game, entry = session.game, session.binding.entry
    changing = {name for name, value in attributes(game).items() if not is_immutable(value)}
    while True:
        session.call.resources.runners.clear()  # which may have kept some positions
        graph = Graph(session, merge, budget)
        try:
            graph.labelling = labelling_for(session.binding, merge, changing)
            return _Lister(session, graph, report).run()
        except Unlabelled as error:
            if entry is None:
                changing.update(error.args)
                continue
        raise CompileError(
            f"{type(game).__name__} cannot be tabulated compiled: its state holds objects that "
            "only Python can tell apart; keep ints, strings or Enums in their place"
        )


class _Lister:
    def __init__(self, session: Session, graph: Graph, report: Report) -> None:
        self.call, self.graph, self.report = session.call, graph, report
        # The settings cannot change here, and a new value of one must not compile anything.
        labelling = graph.labelling._replace(settings=())
        self.binding = binding = session.binding._replace(labelling=labelling)
        entry = binding.entry
        self.threads = self.call.resources.threads if entry else 1
        self.state_words = 2 + (entry.program.sizes.state_size // 8 if entry else 0)
        # A batch ends once it has passed its room, which one position's moves may do by far.
        widest = self.call.resources.runner(binding, LIST).blank["widest"]
        self.children, self.words = ROOM // 2 + widest, ROOM + widest * self.state_words
        sizes = {"records": 8 * listing.RECORD * self.children, "states": 8 * self.words}
        self.batches = [
            {name: Region(size) for name, size in sizes.items()} for _ in range(self.threads)
        ]
        graph.arrays = {name: Region(8) for name in ("index", "rows", "starts", "edges", "extras")}
        self.waiting = Region(8)
        self.share, self.most_waiting = SHARED_FROM, 0

    def run(self) -> Graph:
        graph, counts, binding = self.graph, self.graph.counts, self.binding
        self.call.on_poll = lambda: self.report(counts["positions"], None)
        self._make_room(0, 1)
        self._alone(listing.begin)
        if self._root_label() != graph.labelling.label(binding.game):
            raise Unlabelled
        while (waiting := counts["positions"] - counts["expanded"]) > 0:
            if self.threads > 1 and waiting >= SHARED_FROM * self.threads:
                self._make_room(0, self.threads)
                self._together(waiting)
            else:
                self._make_room(stint := self._stint(), 1)
                self._alone(listing.explore, pause_at=counts["edge_count"] + stint)
            self._check_size()
            self.report(counts["positions"], None)
        self._alone(listing.tighten)
        for name, size in graph.sizes(counts["homes"], 0).items():
            graph.arrays[name].resize(size)
        return graph

    def _make_room(self, edges: int, batches: int) -> None:
        """For so many more edges, and then so many full batches."""
        counts, more = self.graph.counts, edges + batches * self.children
        homes = counts["homes"] or listing.FIRST_HOMES
        while listing.is_crowded(homes, counts["positions"] + more):
            homes = listing.more_homes(homes)
        words = counts["tail"] + edges * self.state_words + batches * self.words
        regions = self.graph.arrays | {"waiting": self.waiting}
        for name, size in (self.graph.sizes(homes, more) | {"waiting": 8 * words}).items():
            if (old := len(regions[name].bytes)) < size:
                size = max(size, old + old // 4)
                regions[name].resize(size + -size % HUGE_PAGE)

    def _root_label(self) -> tuple[int, ...]:
        return (*self.batches[0]["records"].words[listing.KEY : listing.CHECK + 1],)

    def _stint(self) -> int:
        """The edges to list before the next look at memory. Each may bring a new position."""
        entry = self.binding.entry
        each = 128 + (entry.program.sizes.state_size if entry else PYTHON_BYTES)
        left = min(self.graph.budget - self.graph.needs(self.most_waiting), STINT_BYTES) // each
        return max(min(left, SHARED_FROM * 16 if self.threads > 1 else ROOM // 2), 1)

    def _check_size(self) -> None:
        graph, counts = self.graph, self.graph.counts
        objects = 0 if self.binding.entry else counts["positions"] - counts["expanded"]
        self.most_waiting = max(self.most_waiting, 8 * counts["tail"] + PYTHON_BYTES * objects)
        found = f"{counts['positions']:,} positions and {counts['edge_count']:,} moves so far"
        if counts["positions"] > MOST_POSITIONS or counts["edge_count"] > MOST_EDGES:
            raise TablebaseError(f"the game is past the limit of any tablebase, with {found}")
        if graph.needs(self.most_waiting) > graph.budget:
            raise TablebaseError(
                f"the game is too large for memory_mb={graph.budget / 2**20:.6g}, with {found}; "
                "allow more, start from a later position, or use merge=True"
            )

    def _given(self, batch: int, **more: int) -> dict[str, Any]:
        own = {"waiting": self.waiting, "room": ROOM, "merges": bool(self.graph.labelling.keys)}
        return self.graph.given() | self.graph.counts | self.batches[batch] | own | more

    def _alone(self, task: Task, batch: int = 0, **more: int) -> None:
        self._note(self.call.run(self.binding, LIST, task, self._given(batch, **more)))

    def _note(self, runner: Runner) -> None:
        self.graph.counts.update({name: getattr(runner.s, name) for name in _KEPT})
        self.graph.chances += runner.s.chances

    def _together(self, waiting: int) -> None:
        """A thread that runs out of room leaves a gap, so the batches after it are dropped."""
        share = min(self.share, waiting // self.threads)
        runners = [self.call.resources.runner(self.binding, LIST, n) for n in range(self.threads)]
        for number, runner in enumerate(runners):
            given = self._given(number, skipped=number * share, share=share)
            runner.load(self.binding, listing.expand, given)
        self.call.run_each(self.binding, runners, self.call.work)
        done = [(runner.s.taken, runner.s.children, runner.s.chances) for runner in runners]
        for number, (taken, children, chances) in enumerate(done):
            self._alone(listing.admit, number, taken=taken, children=children, chances=chances)
            if taken < share:
                break
        with contextlib.suppress(ZeroDivisionError):
            last = self.batches[0]["records"].words[listing.RECORD * done[0][1] - 1]
            self.share = max(min(ROOM * done[0][0] * 2 // (3 * last), 2 * share), 1)
