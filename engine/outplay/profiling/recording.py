"""Running the ordinary search on the counting kernels, and keeping what they count."""

from __future__ import annotations

import contextlib
import functools
import random
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from threading import get_ident
from time import perf_counter
from typing import Any, NamedTuple

from outplay.api.engine import checked_settings
from outplay.compiler import program
from outplay.kernel import counters
from outplay.kernel.nodes import list_moves
from outplay.kernel.search import Search
from outplay.kernel.table import BUCKET_WORDS, WAYS
from outplay.model import contract
from outplay.model.game import Game
from outplay.model.moves import in_order
from outplay.model.results import Result
from outplay.players.evaluating import as_evaluated
from outplay.players.plans import Plan
from outplay.players.thinker import Thinker, suited_to
from outplay.profiling.sampling import sampling
from outplay.profiling.textbook import by_the_book
from outplay.runtime.memory import Table
from outplay.runtime.runner import Runner
from outplay.searches import to_a_depth, to_the_end
from outplay.searches.montecarlo import MONTE_CARLO
from outplay.session import queries
from outplay.session.answers import own_move
from outplay.session.searcher import Searcher
from outplay.session.session import Session

# A short search is run again, for its samples alone, until one of these is reached.
ENOUGH_SAMPLES = 400
MOST_RUNS = 20
REPEAT_SECONDS = 0.25

_CHUNK_WORDS = BUCKET_WORDS << 14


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
    result: Result = field(init=False)
    # The moves that the log's places stand for, in a position at some ply.
    offered: Callable[[Game, int], list[Any]] = field(init=False)
    iterations: list[Result] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    deciding_task: Task | None = None  # the one that chose the move
    runners: set[Runner] = field(default_factory=set)
    counts: list[list[int]] = field(default_factory=list)  # by ply, then by kind
    samples: Counter[str] = field(default_factory=Counter)
    runs: int = 1
    entries: int = 0
    capacity: int = 0
    compile_seconds: float = 0.0
    load_seconds: float = 0.0
    _reported_tasks: int = 0

    def on_task(self, runner: Runner) -> None:
        s = runner.s
        log = runner.arrays["log"].bytes[: 8 * counters.LOG_FIELDS * s.logged]
        if runner.search is MONTE_CARLO:  # its log is of the whole tree so far
            self.tasks = [task for task in self.tasks if task.search is not MONTE_CARLO]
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
    """Goes through the same steps as an engine, or as a player with a plan, and takes notes."""

    def __init__(
        self, table_mb: float, compiled: bool | None, plan: Plan | None, textbook: bool, plies: int
    ) -> None:
        """`plies` is how far down the tree is logged."""
        self._plan, self._textbook, self._plies = plan, textbook, plies
        self._searcher = Searcher(checked_settings(table_mb, 1, compiled)._replace(counting=True))
        self._recording = Recording(self._plies)
        self._shuffles = False
        self._thread = get_ident()
        self._called = self._compiled_at = 0.0

    def record(self, game: Game, depth: int | None, time: float | None) -> Recording:
        kept = self._run(game, depth, time)
        kept.offered = functools.partial(
            self._offered, kept.deciding_task, depth is None and time is None
        )
        kept.counts = _counts(kept.runners)
        table = self._searcher.resources.table
        kept.entries, kept.capacity = _entries(table), (table.far_start + table.most_buckets) * WAYS
        for result in (*kept.iterations, kept.result):
            _ = result.pv  # found while the table is warm, and after the counters are read

        due = perf_counter() + REPEAT_SECONDS - kept.result.seconds
        is_timed = time is not None or (self._plan is not None and self._plan.time is not None)
        while not is_timed and kept.tasks and kept.runs < MOST_RUNS and perf_counter() < due:
            if kept.samples.total() >= ENOUGH_SAMPLES:
                break
            self._searcher.clear()
            kept.samples += self._run(game, depth, time).samples
            kept.runs += 1
        return kept

    def _offered(self, task: Task | None, solving: bool, game: Game, ply: int) -> list[Any]:
        choose: Any = (lambda *_: task.search) if task else to_the_end if solving else to_a_depth

        def ask(session: Session) -> list[Any]:
            search = choose(game, session.has_chance)
            moves, traits = session.moves, session.call.resources.traits(session.binding)
            narrowing = [one for one in search.tasks if one.__name__ == "list_candidates"]
            narrowed = ply and narrowing and traits["has_candidates"]
            if session.binding.entry:
                found = session.offered(search, narrowing[0] if narrowed else list_moves)
                return [moves[own_move(game, move, moves)] for move in found]
            if narrowed:
                moves = contract.listed(game, contract.candidates) or moves
            return in_order(moves) if self._shuffles else moves

        plan = self._plan and suited_to(game, self._plan)
        asked, _, loan = as_evaluated(game, [], plan and plan.evaluation)
        moves = contract.listed(game)
        return self._searcher.ask(
            asked, moves, ask, choose, proving=solving and not plan, loan=loan
        )

    def _run(self, game: Game, depth: int | None, time: float | None) -> Recording:
        searcher, self._recording = self._searcher, Recording(self._plies)
        self._called = self._compiled_at = perf_counter()
        program.observers.append(self._on_compile)
        searcher.watcher = self._watch
        try:
            if plan := self._plan:
                thinker, luck, report = Thinker(searcher), random.Random(0), self._on_iteration
                searcher.watcher = None
                thinker.prepare(game, plan)
                searcher.watcher = self._watch
                result = thinker.choose(game, plan, (), luck, report, perf_counter())
            elif self._textbook:
                self._on_iteration(result := by_the_book(searcher, game, depth))
            elif depth is None and time is None:
                self._on_iteration(result := queries.solve(searcher, game))
            else:
                result = queries.best(searcher, game, depth, time=time, progress=self._on_iteration)
        finally:
            searcher.watcher = None
            program.observers.remove(self._on_compile)
        self._recording.result = result
        return self._recording

    def _on_iteration(self, result: Result) -> None:
        self._recording.on_iteration(result)

    def _on_compile(self, starting: bool) -> None:
        if not starting and get_ident() == self._thread:
            self._compiled_at = perf_counter()

    @contextlib.contextmanager
    def _watch(self, session: Session) -> Iterator[None]:
        """A game that has to be compiled anew is asked again, and only the last attempt counts."""
        call, referee = session.call, session.binding.referee
        self._recording = recording = Recording(self._plies)
        recording.compile_seconds = self._compiled_at - self._called
        recording.load_seconds = max(call.started - self._compiled_at, 0)
        self._shuffles = bool(referee and referee.shuffles)
        call.on_task, call.logged_plies = recording.on_task, self._plies
        with sampling(call, recording.samples):
            yield


def _counts(runners: set[Runner]) -> list[list[int]]:
    arrays = [runner.arrays["counters"].words for runner in runners]
    rows: list[list[int]] = []
    for start in range(0, len(arrays[0]) if arrays else 0, counters.KINDS):
        row = [sum(words[start + kind] for words in arrays) for kind in range(counters.KINDS)]
        if not row[counters.NODES]:
            break
        rows.append(row)
    return rows


def _entries(table: Table) -> int:
    used = table.far_start + table.buckets
    words, step = table.region.words[: used * BUCKET_WORDS], BUCKET_WORDS // WAYS
    chunks = (words[at : at + _CHUNK_WORDS] for at in range(0, len(words), _CHUNK_WORDS))
    return len(words) // step - sum(chunk[step - 1 :: step].tolist().count(0) for chunk in chunks)
