"""Running the ordinary search on the counting kernels, and keeping what they count."""

from __future__ import annotations

import contextlib
import functools
import math
import random
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from threading import get_ident
from time import perf_counter
from typing import Any, NamedTuple

from outplay.api import checked_settings
from outplay.compiler import program
from outplay.engine import queries
from outplay.engine.call import Call
from outplay.engine.evaluator import evaluator_for
from outplay.engine.queries import final_result, legal_moves
from outplay.engine.runner import Root, Runner
from outplay.engine.state import EngineState
from outplay.errors import ArgumentError
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.members import is_hidden
from outplay.game.moves import in_order, own_move
from outplay.game.results import Line, Result
from outplay.game.states import child_of
from outplay.play.agent import Agent, suited_to
from outplay.play.options import Options
from outplay.profiling.sampler import SEARCH, TABLE, Sample, by_part, sampling
from outplay.searches import counters
from outplay.searches.alpha_beta import ALPHA_BETA
from outplay.searches.answers import Goal
from outplay.searches.mcts import MCTS
from outplay.searches.memory import Table
from outplay.searches.nodes import list_moves
from outplay.searches.search import Search
from outplay.searches.transposition import BUCKET_WORDS, WAYS

# A short search is run again, for its samples alone, until one of these is reached.
ENOUGH_SAMPLES = 400
MOST_RUNS = 20
REPEAT_SECONDS = 0.25
LINE_SAMPLES = 4000  # at most, of the run whose lines are marked

_CHUNK_WORDS = BUCKET_WORDS << 14


class Job(NamedTuple):
    """The search to profile."""

    depth: int | None = None
    time: float | None = None
    nodes: int | None = None
    solves: bool = False
    weak: bool = False
    textbook: bool = False
    options: Options | None = None  # a player's, which hold the limits too


class Task(NamedTuple):
    """One question put to the kernel."""

    search: Search
    log: bytes
    first_move: int  # the place among the kernel's moves from which the log counts the root's moves
    traits: dict[str, int]


@dataclass
class Recording:
    """What one call did."""

    logged_plies: int
    root: Root | None = None  # unless nothing was searched
    result: Result = field(init=False)
    # The moves that the log's places stand for, in a position at some ply.
    offered: Callable[[Game, int], list[Any]] = field(init=False)
    iterations: list[Result] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    deciding_task: Task | None = None  # the one that chose the move
    runners: set[Runner] = field(default_factory=set)
    counts: list[list[int]] = field(default_factory=list)  # by ply, then by kind
    samples: Counter[Sample] = field(default_factory=Counter)
    line_samples: Counter[Sample] = field(default_factory=Counter)
    runs: int = 1
    entries: int = 0
    capacity: int = 0
    compile_seconds: float = 0.0
    load_seconds: float = 0.0
    _reported_tasks: int = 0

    def on_task(self, runner: Runner) -> None:
        s = runner.s
        log = runner.arrays["log"].bytes[: 8 * counters.LOG_FIELDS * s.logged]
        if runner.search is MCTS:  # its log is of the whole tree so far
            self.tasks = [task for task in self.tasks if task.search is not MCTS]
            self._reported_tasks = len(self.tasks)
        self.tasks.append(Task(runner.search, bytes(log), max(s.only, 0), runner.traits))
        self.runners.add(runner)

    def on_iteration(self, result: Result) -> None:
        """An iteration's first task finds its move. Any others only test whether it is proven."""
        self.iterations.append(result)
        if self._reported_tasks < len(self.tasks):
            self.deciding_task = self.tasks[self._reported_tasks]
        self._reported_tasks = len(self.tasks)


class Recorder:
    """Goes through the same steps as an engine, or as a player, and takes notes."""

    def __init__(self, table_mb: float, compiled: bool | None, job: Job, plies: int) -> None:
        """`plies` is how far down the tree is logged."""
        self._job, self._plies = job, plies
        self._settings = checked_settings(table_mb, 1, compiled)._replace(
            counting=True, off=frozenset({"use_line_marks"})
        )
        self._state = EngineState(self._settings)
        self._recording = Recording(self._plies)
        self._wanted: Counter[str] | None = None  # samples of each part, after which a run may stop
        self._shuffles = False
        self._thread = get_ident()
        self._called = self._compiled_at = 0.0

    def record(self, game: Game) -> Recording:
        kept = self._run(game)
        kept.offered = functools.partial(self._offered, kept.deciding_task)
        kept.counts = _counts(kept.runners)
        table = self._state.table
        kept.entries, kept.capacity = _entries(table), (table.far_start + table.most_buckets) * WAYS
        for result in (*kept.iterations, kept.result):
            _ = result.pv  # found while the table is warm, and after the counters are read

        due = perf_counter() + REPEAT_SECONDS - kept.result.seconds
        while self._job.time is None and kept.tasks and kept.runs < MOST_RUNS:
            if kept.samples.total() >= ENOUGH_SAMPLES or perf_counter() >= due:
                break
            self._state.clear()
            kept.samples += self._run(game).samples
            kept.runs += 1
        is_marked_apart = kept.result.compiled and not self._job.textbook
        kept.line_samples = self._line_samples(game, kept) if is_marked_apart else kept.samples
        return kept

    def _line_samples(self, game: Game, kept: Recording) -> Counter[Sample]:
        """Runs the search again with its lines marked, until each method has been seen enough.

        Marks slow some methods more than others, so these samples only divide a method's share.
        Lanes have no lines, so the children are made one by one.
        """
        parts, found = by_part(kept.samples), Counter[Sample]()
        scale = min(LINE_SAMPLES / max(parts.total(), 1), 1)
        methods = parts.keys() - {SEARCH, TABLE}
        wanted = Counter({part: math.ceil(scale * parts[part]) for part in methods})
        has_lanes = any(runner.traits["lanes"] for runner in kept.runners)
        self._state.settings = self._settings._replace(off=frozenset(["vectors"] * has_lanes))
        for _ in range(kept.runs):
            if not (still := wanted - by_part(found)):
                break
            self._state.clear()
            self._wanted = still
            found += self._run(game).samples
        self._state.settings, self._wanted = self._settings, None
        self._state.clear()
        return found

    def _offered(self, task: Task | None, game: Game, ply: int) -> list[Any]:
        if is_hidden(game):
            return contract.listed(game)
        job = self._job
        goal = Goal.SOLVE if job.solves else Goal.DEPTH

        def ask(call: Call) -> list[Any]:
            search = task.search if task else call.search_for(goal)
            moves, traits = call.moves, call.state.traits(call.root)
            narrowing = [one for one in search.tasks if one.__name__ == "list_candidates"]
            narrowed = bool(ply and narrowing and traits["has_candidates"])
            if call.root.entry:
                found = call.offered(search, narrowing[0] if narrowed else list_moves)
                return [moves[own_move(game, move, moves)] for move in found]
            if narrowed:
                moves = contract.listed(game, contract.candidates) or moves
            return in_order(moves) if self._shuffles else moves

        options = suited_to(game, job.options) if job.options else None
        evaluator = evaluator_for(options.evaluation if options else None, game)
        moves, search = contract.listed(game), task.search if task else goal
        return self._state.ask(game, moves, ask, search, proving=job.solves, evaluator=evaluator)

    def _run(self, game: Game) -> Recording:
        job, state, self._recording = self._job, self._state, Recording(self._plies)
        self._called = self._compiled_at = perf_counter()
        program.observers.append(self._on_compile)
        state.watcher = self._watch
        try:
            if options := job.options:
                agent = Agent(state)
                rng = random.Random(0)
                report = self._on_iteration
                state.watcher = None
                agent.prepare(game, options)
                state.watcher = self._watch
                result = agent.choose(game, options, (), rng, report, perf_counter())
            elif job.textbook:
                self._on_iteration(result := textbook_search(state, game, job.depth))
            elif job.solves:
                result = queries.attempt(state, game, job.weak, job.time, job.nodes)
                if result.exact:
                    self._on_iteration(result)
            else:
                report = self._on_iteration
                result = queries.best(
                    state, game, job.depth, time=job.time, nodes=job.nodes, progress=report
                )
        finally:
            state.watcher = None
            program.observers.remove(self._on_compile)
        self._recording.result = result
        return self._recording

    def _on_iteration(self, result: Result) -> None:
        self._recording.on_iteration(result)

    def _on_compile(self, starting: bool) -> None:
        if not starting and get_ident() == self._thread:
            self._compiled_at = perf_counter()

    @contextlib.contextmanager
    def _watch(self, call: Call) -> Iterator[None]:
        """A game that has to be compiled anew is asked again, and only the last attempt counts."""
        referee, wanted = call.root.referee, self._wanted
        self._recording = recording = Recording(self._plies, call.root)
        recording.compile_seconds = self._compiled_at - self._called
        recording.load_seconds = max(call.started - self._compiled_at, 0)
        self._shuffles = bool(referee and referee.shuffles)
        call.on_task, call.logged_plies = recording.on_task, self._plies
        is_enough = (lambda: by_part(recording.samples) >= wanted) if wanted else None
        with sampling(call, recording.samples, is_enough):
            yield


def _counts(runners: set[Runner]) -> list[list[int]]:
    arrays = [runner.arrays["counters"].words for runner in runners]
    nodes = zip(*(words[counters.NODES :: counters.KINDS] for words in arrays), strict=True)
    plies = max((ply for ply, own in enumerate(nodes, 1) if any(own)), default=0)
    return [
        [sum(words[start + kind] for words in arrays) for kind in range(counters.KINDS)]
        for start in range(0, plies * counters.KINDS, counters.KINDS)
    ]


def _entries(table: Table) -> int:
    used = table.far_start + table.buckets
    words, step = table.region.words[: used * BUCKET_WORDS], BUCKET_WORDS // WAYS
    chunks = (words[at : at + _CHUNK_WORDS] for at in range(0, len(words), _CHUNK_WORDS))
    return len(words) // step - sum(chunk[step - 1 :: step].tolist().count(0) for chunk in chunks)


# Textbook alpha-beta's result, for a profile.


def textbook_search(state: EngineState, game: Game, depth: int | None) -> Result:
    if not (moves := legal_moves(game)):
        return final_result(game, False)

    def line(move: Any) -> Line:
        """Each position along it is searched in the same way."""
        played, seen = [move], [game]
        node = child_of(game, move)
        left = depth - 1 if depth else depth
        while not (contract.over(node) or (left == 0 and node.quiet())):
            if game.REPEATS and contract.identity(node) in map(contract.identity, seen):
                return played, (0,) * game.PLAYERS
            played.append(ask(node, left, seen).move)
            seen = [*seen, node]
            node = child_of(node, played[-1])
            if left:
                left -= 1
        return played, contract.checked_values(node)

    def ask(node: Game, left: int | None, past: list[Game]) -> Result:
        def answer(call: Call) -> Result:
            if call.spec.has_chance or call.spec.is_maxn:
                raise ArgumentError("textbook alpha-beta needs opposed players, and no chance")
            found = ALPHA_BETA.solve(call) if left is None else ALPHA_BETA.to_depth(call, left)
            move, reach = call.moves[found.place], call.deepest if left is None else left
            effort = call.nodes, perf_counter() - call.started, not call.root.referee
            return Result(move, found.score, found.exact, reach, *effort, lambda _: line(move))

        # The line is cut where it first returns, as if each position had been there twice.
        history = 2 * past if past and game.REPEATS else None
        listed = contract.listed(node) if past else moves
        return state.ask(node, listed, answer, proving=left is None, history=history)

    return ask(game, depth, [])
