"""Running the tasks that enumerate a game's positions: their memory and threads."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any

from outplay.compiler.parts import holds_objects
from outplay.engine.call import Call
from outplay.engine.runner import Runner
from outplay.errors import CompileError, TablebaseError
from outplay.game.spec import Spec
from outplay.game.stable_hash import HashScheme, Unhashable
from outplay.game.states import attributes, is_immutable
from outplay.searches.memory import HUGE_PAGE, Region
from outplay.searches.retrograde import ENUMERATION, enumeration
from outplay.searches.retrograde.frontier import halves_for
from outplay.searches.retrograde.tape import ITEM_BYTES, RECENT, TRIES
from outplay.searches.search import Task
from outplay.searches.tablebase_index import length_for
from outplay.storage.hash_scheme import hash_scheme_for

MOST_POSITIONS, MOST_EDGES = (1 << 31) - (1 << 26), (1 << 32) - (1 << 26)
ROOM = 1 << 17  # words of states, in one thread's batch
STINT_BYTES = 32 << 20  # that may be added between two looks at memory
SHARED_FROM = 1024  # waiting positions, for each thread
PYTHON_BYTES = 2048  # taken to be those of a game that waits as an object
MOST_SHARE = 1 << 14  # positions in a batch
_KEPT = "homes", "positions", "edge_count", "taped", "row_count", "leads_back"
_PASSING = "expanded", "head", "tail"

Report = Callable[[int, int | None], None]


class Graph:
    """A game's positions and moves, as `searches.retrograde` has them on a tape or in a graph."""

    def __init__(self, call: Call, merge: bool, budget: int, meets_chance: bool) -> None:
        game, traits = call.game, call.state.traits(call.root)
        self.is_maxn, self.has_chance = call.spec.is_maxn, call.spec.has_chance
        self.is_real, self.budget, self.chances = call.root.is_real, budget, 0
        self.is_banked = merge and bool(traits["has_banked"])
        self.is_weighed = self.has_chance and bool(traits["has_weight"])
        if merge and not (traits["has_key"] and not (self.is_banked and self.has_chance)):
            raise TablebaseError(f"merge=True cannot be used: {_why_no_merging(game, call.spec)}")
        self.row_words = 1 + (game.PLAYERS if self.is_maxn else 1 + self.is_banked)
        self.is_taped = not (self.is_maxn or self.is_banked or meets_chance)
        self.counts = dict.fromkeys(_KEPT + _PASSING, 0)
        self.remedies = "allow more, or start from a later position"
        if traits["has_key"] and not merge:
            self.remedies = "allow more, start from a later position, or use merge=True"
        self.arrays: dict[str, Region] = {}
        self.hash_scheme: HashScheme
        # Whether one hash may stand for positions that the rules could tell apart.
        pools = call.root.entry.program.packer.pools[1:] if call.root.entry else None
        self.is_loose = merge or pools is None or any(map(holds_objects, pools))
        self.has_merged = False  # whether one has, as far as Python has seen

    def given(self) -> dict[str, Any]:
        facts = {name: getattr(self, name) for name in ("is_banked", "is_weighed", "row_words")}
        return self.arrays | facts | {name: self.counts[name] for name in _KEPT[:-1]}

    def sizes(self, homes: int, more: int = 0) -> dict[str, int]:
        """The bytes of its arrays, with so many more edges and expanded positions."""
        positions, edges = self.counts["positions"] + more, self.counts["edge_count"] + more
        index = {"index": 16 * length_for(homes, positions)}
        if self.is_taped:
            return index | {
                "rows": 16 * (self.counts["row_count"] + more),
                "tape": self.counts["taped"] // 8 + ITEM_BYTES * more + 12,
                "recent_rows": 4 * (RECENT + TRIES),
            }
        return index | {
            "rows": 8 * self.row_words * positions,
            "starts": 4 * (positions + 1),
            "edges": 4 * (edges + 1),
            "extras": 8 * (edges + 1 if self.is_weighed or self.is_banked else 1),
        }

    def needs(self, waiting: int) -> int:
        """The most bytes that it takes now, or is sure to when it is solved."""
        positions = self.counts["positions"]
        solving = 52 if not self.is_taped else 8 if self.counts["leads_back"] else 4
        later = sum(self.sizes(positions * 8 // 7).values()) + solving * positions
        return max(sum(self.sizes(self.counts["homes"]).values()) + waiting, later)

    def require(self, needed: int) -> None:
        """Refuses a game that needs so many bytes, if they are too many."""
        positions, edges = self.counts["positions"], self.counts["edge_count"]
        found = f"{positions:,} positions and {edges:,} moves so far"
        if positions > MOST_POSITIONS or edges > MOST_EDGES:
            raise TablebaseError(f"the game is past the limit of any tablebase, with {found}")
        if needed > self.budget:
            raise TablebaseError(
                f"the game is too large for memory_mb={self.budget / 2**20:.6g}, with {found}; "
                + self.remedies
            )


def _why_no_merging(game: Any, spec: Spec) -> str:
    if spec.is_maxn:
        return "table_key() serves only one player, or two who are opposed"
    if "table_key" not in spec.hooks:
        return f"{type(game).__name__} has no table_key() to say which positions are alike"
    return "its table_key() leaves out banked_value(), which needs plain margins of ints"


def enumerate_positions(call: Call, merge: bool, budget: int, report: Report) -> Graph:
    """Raises CompileError if compiled code cannot hash them."""
    game, entry = call.game, call.root.entry
    changing = {name for name, value in attributes(game).items() if not is_immutable(value)}
    meets_chance = False  # rules that name it may have none from this position on
    while True:
        call.state.runners.clear()  # which may have kept some positions
        graph = Graph(call, merge, budget, meets_chance)
        try:
            graph.hash_scheme = hash_scheme_for(call.root, merge, changing)
            if _Enumerator(call, graph, report).run():
                return graph
            meets_chance = True
            continue
        except Unhashable as error:
            if entry is None:
                changing.update(error.args)
                continue
        raise CompileError(
            f"{type(game).__name__} cannot be tabulated compiled: its state holds objects that "
            "only Python can tell apart; keep ints, strings or Enums in their place"
        )


class _Enumerator:
    def __init__(self, call: Call, graph: Graph, report: Report) -> None:
        self.call, self.graph, self.report = call, graph, report
        # The settings cannot change here, and a new value of one must not compile anything.
        hash_scheme = graph.hash_scheme._replace(settings=())
        self.root = root = call.root._replace(hash_scheme=hash_scheme)
        entry = root.entry
        self.threads = self.call.state.threads if entry else 1
        self.state_words = 2 + (entry.program.sizes.state_size // 8 if entry else 0)
        # A batch ends once it has passed its room, which one position's moves may do by far.
        widest = self.call.state.runner(root, ENUMERATION).blank["widest"]
        self.children, self.words = ROOM // 2 + widest, ROOM + widest * self.state_words
        sizes = {"records": 8 * enumeration.RECORD * self.children, "states": 8 * self.words}
        sizes |= {"summaries": 16 * MOST_SHARE, "unpacked": 8 * self.state_words}
        self.batches = [
            {name: Region(size) for name, size in sizes.items()} for _ in range(self.threads)
        ]
        graph.arrays = {name: Region(8) for name in graph.sizes(0)}
        self.waiting = Region(8)
        self.share, self.most_waiting = SHARED_FROM, 0

    def run(self) -> bool:
        """False if it has met chance, which a tape cannot hold."""
        graph, counts, root = self.graph, self.graph.counts, self.root
        self.call.on_poll = lambda: self.report(counts["positions"], None)
        self._make_room(0, 1)
        self._alone(enumeration.begin)
        if self._root_hash() != graph.hash_scheme.stable_hash(root.game):
            raise Unhashable
        while (waiting := counts["positions"] - counts["expanded"]) > 0:
            if self.threads > 1 and waiting >= SHARED_FROM * self.threads:
                self._make_room(0, self.threads)
                self._together(waiting)
            else:
                self._make_room(stint := self._stint(), 1)
                pause_at = counts["expanded"] + counts["edge_count"] + stint
                self._alone(enumeration.explore, pause_at=pause_at)
            if graph.is_taped and graph.chances:
                return False
            self._check_size()
            self.report(counts["positions"], None)
        self._alone(enumeration.tighten)
        for name, size in graph.sizes(counts["homes"]).items():
            graph.arrays[name].resize(size)
        if not graph.is_taped:
            counts["row_count"] = counts["positions"]
        return True

    def _make_room(self, edges: int, batches: int) -> None:
        """For so many more edges, and then so many full batches."""
        counts, more = self.graph.counts, edges + batches * (self.children + MOST_SHARE)
        homes = counts["homes"] or enumeration.FIRST_HOMES
        while enumeration.is_crowded(homes, counts["positions"] + more):
            homes = enumeration.more_homes(homes)
        halves = counts["tail"] + halves_for(edges * self.state_words + batches * self.words)
        regions = self.graph.arrays | {"waiting": self.waiting}
        for name, size in (self.graph.sizes(homes, more) | {"waiting": 4 * halves}).items():
            if (old := len(regions[name].bytes)) < size:
                size = max(size, old + old // 4)
                regions[name].resize(size + -size % HUGE_PAGE)

    def _root_hash(self) -> tuple[int, ...]:
        return (*self.batches[0]["records"].words[enumeration.KEY : enumeration.CHECK + 1],)

    def _stint(self) -> int:
        """The edges to list before the next look at memory. Each may bring a new position."""
        entry = self.root.entry
        each = 128 + (entry.program.sizes.state_size if entry else PYTHON_BYTES)
        left = min(self.graph.budget - self.graph.needs(self.most_waiting), STINT_BYTES) // each
        return max(min(left, SHARED_FROM * 16 if self.threads > 1 else ROOM // 2), 1)

    def _check_size(self) -> None:
        graph, counts = self.graph, self.graph.counts
        objects = 0 if self.root.entry else counts["positions"] - counts["expanded"]
        self.most_waiting = max(self.most_waiting, 4 * counts["tail"] + PYTHON_BYTES * objects)
        graph.require(graph.needs(self.most_waiting))

    def _given(self, batch: int, **more: int) -> dict[str, Any]:
        own = {"waiting": self.waiting, "room": ROOM, "merges": bool(self.graph.hash_scheme.keys)}
        own["is_taped"] = self.graph.is_taped
        return self.graph.given() | self.graph.counts | self.batches[batch] | own | more

    def _alone(self, task: Task, batch: int = 0, **more: int) -> None:
        self._note(self.call.run_task(self.root, ENUMERATION, task, self._given(batch, **more)))

    def _note(self, runner: Runner) -> None:
        self.graph.counts.update({name: getattr(runner.s, name) for name in self.graph.counts})
        self.graph.chances += runner.s.chances
        self.graph.has_merged |= not runner.compiled and runner.s.has_merged

    def _together(self, waiting: int) -> None:
        """A thread that runs out of room leaves a gap, so the batches after it are dropped."""
        share = min(self.share, waiting // self.threads)
        runners = [self.call.state.runner(self.root, ENUMERATION, n) for n in range(self.threads)]
        for number, runner in enumerate(runners):
            given = self._given(number, skipped=number * share, share=share)
            runner.load(self.root, enumeration.expand, given)
        self.call.run_each(self.root, runners, self.call.work)
        names = "taken", "taken_halves", "children", "chances"
        done = [{name: getattr(runner.s, name) for name in names} for runner in runners]
        for number, batch in enumerate(done):
            self._alone(enumeration.admit, number, **batch)
            if batch["taken"] < share:
                break
        with contextlib.suppress(ZeroDivisionError):
            last = self.batches[0]["records"].words[enumeration.RECORD * done[0]["children"] - 1]
            fitting = ROOM * done[0]["taken"] * 2 // (3 * last)
            self.share = max(min(fitting, 2 * share, MOST_SHARE), 1)
