"""Running the tasks that enumerate a game's positions and solve them: their memory and threads."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any

from outplay.compiler.parts import holds_objects
from outplay.engine.call import Call
from outplay.engine.runner import Runner
from outplay.engine.state import EngineState
from outplay.errors import CompileError, GameError, TablebaseError
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.scores import float_of_code
from outplay.game.spec import Spec
from outplay.game.stable_hash import HashScheme, Unhashable
from outplay.game.states import attributes, is_immutable
from outplay.searches.memory import HUGE_PAGE, Region
from outplay.searches.retrograde import ENUMERATION, RETROGRADE, components, enumeration, graph
from outplay.searches.retrograde.graph import list_ends, reverse, work_back
from outplay.searches.search import Task
from outplay.searches.tablebase_index import length_for
from outplay.storage.hash_scheme import hash_scheme_for

MOST_POSITIONS, MOST_EDGES = (1 << 31) - (1 << 26), (1 << 32) - (1 << 26)
ROOM = 1 << 17  # words of states, in one thread's batch
STINT_BYTES = 32 << 20  # that may be added between two looks at memory
SHARED_FROM = 1024  # waiting positions, for each thread
PYTHON_BYTES = 2048  # taken to be those of a game that waits as an object
_KEPT = "homes", "positions", "edge_count", "expanded", "head", "tail"

Report = Callable[[int, int | None], None]


class Graph:
    """A game's positions and moves, as `searches.retrograde.graph` describes them."""

    def __init__(self, call: Call, merge: bool, budget: int) -> None:
        game, traits = call.game, call.state.traits(call.root)
        self.is_maxn, self.has_chance = call.spec.is_maxn, call.spec.has_chance
        self.is_real, self.budget, self.chances = call.root.is_real, budget, 0
        self.is_banked = merge and bool(traits["has_banked"])
        self.is_weighed = self.has_chance and bool(traits["has_weight"])
        if merge and not (traits["has_key"] and not (self.is_banked and self.has_chance)):
            raise TablebaseError(f"merge=True cannot be used: {_why_no_merging(game, call.spec)}")
        self.row_words = 1 + (game.PLAYERS if self.is_maxn else 1 + self.is_banked)
        self.counts = dict.fromkeys(_KEPT, 0)
        self.arrays: dict[str, Region] = {}
        self.hash_scheme: HashScheme
        # Whether one hash may stand for positions that the rules could tell apart.
        entry = call.root.entry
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
    while True:
        call.state.runners.clear()  # which may have kept some positions
        graph = Graph(call, merge, budget)
        try:
            graph.hash_scheme = hash_scheme_for(call.root, merge, changing)
            return _Enumerator(call, graph, report).run()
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
        self.batches = [
            {name: Region(size) for name, size in sizes.items()} for _ in range(self.threads)
        ]
        graph.arrays = {name: Region(8) for name in ("index", "rows", "starts", "edges", "extras")}
        self.waiting = Region(8)
        self.share, self.most_waiting = SHARED_FROM, 0

    def run(self) -> Graph:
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
                self._alone(enumeration.explore, pause_at=counts["edge_count"] + stint)
            self._check_size()
            self.report(counts["positions"], None)
        self._alone(enumeration.tighten)
        for name, size in graph.sizes(counts["homes"], 0).items():
            graph.arrays[name].resize(size)
        return graph

    def _make_room(self, edges: int, batches: int) -> None:
        """For so many more edges, and then so many full batches."""
        counts, more = self.graph.counts, edges + batches * self.children
        homes = counts["homes"] or enumeration.FIRST_HOMES
        while enumeration.is_crowded(homes, counts["positions"] + more):
            homes = enumeration.more_homes(homes)
        words = counts["tail"] + edges * self.state_words + batches * self.words
        regions = self.graph.arrays | {"waiting": self.waiting}
        for name, size in (self.graph.sizes(homes, more) | {"waiting": 8 * words}).items():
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
        own = {"waiting": self.waiting, "room": ROOM, "merges": bool(self.graph.hash_scheme.keys)}
        return self.graph.given() | self.graph.counts | self.batches[batch] | own | more

    def _alone(self, task: Task, batch: int = 0, **more: int) -> None:
        self._note(self.call.run_task(self.root, ENUMERATION, task, self._given(batch, **more)))

    def _note(self, runner: Runner) -> None:
        self.graph.counts.update({name: getattr(runner.s, name) for name in _KEPT})
        self.graph.chances += runner.s.chances

    def _together(self, waiting: int) -> None:
        """A thread that runs out of room leaves a gap, so the batches after it are dropped."""
        share = min(self.share, waiting // self.threads)
        runners = [self.call.state.runner(self.root, ENUMERATION, n) for n in range(self.threads)]
        for number, runner in enumerate(runners):
            given = self._given(number, skipped=number * share, share=share)
            runner.load(self.root, enumeration.expand, given)
        self.call.run_each(self.root, runners, self.call.work)
        done = [(runner.s.taken, runner.s.children, runner.s.chances) for runner in runners]
        for number, (taken, children, chances) in enumerate(done):
            self._alone(enumeration.admit, number, taken=taken, children=children, chances=chances)
            if taken < share:
                break
        with contextlib.suppress(ZeroDivisionError):
            last = self.batches[0]["records"].words[enumeration.RECORD * done[0][1] - 1]
            self.share = max(min(ROOM * done[0][0] * 2 // (3 * last), 2 * share), 1)


# Running the tasks that solve a listed game.


_FAULTS = {
    graph.UNDEFINED: contract.UNDEFINED,
    graph.ENDLESS_CHANCE: "chance never ends: from some positions no outcome leads to a player",
    graph.UNBOUNDED: "where positions recur in a game with chance, value() must be finite",
    graph.IMPRECISE: "some outcomes are so unlikely that floats cannot give the values to 1e-6",
}
_TANGLED = {
    True: "positions recur, and then players who each maximise their own value have no one result",
    False: "positions recur, and then those with different banked_value() cannot be merged",
}


class _NoGame(Game):
    """The tasks on a graph ask nothing of the rules, so this one's code serves every game."""

    PLAYERS = 1

    def moves(self) -> list[int]:
        return []

    def perform(self, move: int) -> None:
        """It has no move."""

    def value(self) -> list[int]:
        return [0]


def solve_graph(state: EngineState, listed: Graph, game: Game, report: Report) -> dict[str, int]:
    """Fills in the rows, and counts the wins and losses."""
    facts = {"is_maxn": listed.is_maxn, "is_timed": game.QUICKEST_WIN and not listed.chances}

    def ask(call: Call) -> dict[str, int]:
        solver = _Solver(call, listed, facts)
        call.on_poll = lambda: report(call.running[0].s.solved, solver.positions)
        s = solver.by_components() if listed.goes_by_components else solver.backwards()
        return {name: getattr(s, name) for name in ("wins", "losses", "longest")}

    return state.ask(_NoGame(), [], ask, RETROGRADE, proving=True)


class _Solver:
    def __init__(self, call: Call, listed: Graph, facts: dict[str, Any]) -> None:
        self.call, self.listed, self.facts = call, listed, facts
        self.positions, self.arrays = listed.counts["positions"], listed.arrays

    def _run(self, task: Task, **more: int) -> Any:
        return self.call.run(RETROGRADE, task, **self.listed.given(), **self.facts, **more).s

    def _add(self, **sizes: int) -> None:
        """Arrays with so many bytes for each position."""
        for name, size in sizes.items():
            self.arrays[name] = Region(size * (self.positions + 1), sparse=True)

    def by_components(self) -> Any:
        self._add(marks=4, trail=12, pending=4, hopes=16, supports=16)
        s = self._run(components.solve_components)
        if s.score != graph.SOLVED:
            raise GameError(_FAULTS.get(s.score) or _TANGLED[self.listed.is_maxn])
        self._decode()
        return s

    def backwards(self) -> Any:
        self._add(firsts=4)
        self.arrays["parents"] = Region(4 * self.listed.counts["edge_count"] + 4, sparse=True)
        self._run(reverse)
        del self.arrays["edges"], self.arrays["starts"]
        self._add(ends=4, queued=4)
        s = self._run(list_ends)
        count = s.end_count
        if s.score:
            import numpy as np

            ends = np.frombuffer(self.arrays["ends"].bytes, np.uint32, count)
            ends[:] = ends[np.argsort(-abs(self._values()[ends, 0]))]
        self._run(work_back, end_count=count)
        self._decode()
        return self._run(graph.count_outcomes)

    def _values(self) -> Any:
        import numpy as np

        words = self.listed.row_words
        rows = np.frombuffer(self.arrays["rows"].bytes, np.float64, self.positions * words)
        return rows.reshape(-1, words)[:, 1:]

    def _decode(self) -> None:
        """Without chance, a search knows a float by its code."""
        if self.listed.is_real and not self.listed.has_chance:
            import numpy as np

            values = self._values()
            codes, places = np.unique(values, return_inverse=True)
            floats = np.array([float_of_code(int(code)) for code in codes])
            values[:] = floats[places].reshape(values.shape)
