"""Running the ordinary search on the counting kernels, and keeping what they count."""

from __future__ import annotations

import contextlib
import functools
import random
import threading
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
from outplay.engine.limits import Limits
from outplay.engine.queries import final_result, legal_moves
from outplay.engine.runner import Runner
from outplay.engine.state import EngineState
from outplay.errors import ArgumentError
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.moves import in_order, own_move
from outplay.game.results import Line, Result
from outplay.game.states import child_of
from outplay.play.agent import Agent, suited_to
from outplay.play.options import Options
from outplay.searches import counters
from outplay.searches.alpha_beta import ALPHA_BETA
from outplay.searches.answers import Goal
from outplay.searches.mcts import MCTS
from outplay.searches.memory import Table
from outplay.searches.nodes import list_moves
from outplay.searches.rule_calls import RULE_CALLS
from outplay.searches.search import Search
from outplay.searches.transposition import BUCKET_WORDS, WAYS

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
    """Goes through the same steps as an engine, or as a player with a options, and takes notes."""

    def __init__(
        self,
        table_mb: float,
        compiled: bool | None,
        options: Options | None,
        textbook: bool,
        plies: int,
    ) -> None:
        """`plies` is how far down the tree is logged."""
        self._options, self._textbook, self._plies = options, textbook, plies
        self._state = EngineState(checked_settings(table_mb, 1, compiled)._replace(counting=True))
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
        table = self._state.table
        kept.entries, kept.capacity = _entries(table), (table.far_start + table.most_buckets) * WAYS
        for result in (*kept.iterations, kept.result):
            _ = result.pv  # found while the table is warm, and after the counters are read

        due = perf_counter() + REPEAT_SECONDS - kept.result.seconds
        is_timed = time is not None or (
            self._options is not None and self._options.time is not None
        )
        while not is_timed and kept.tasks and kept.runs < MOST_RUNS and perf_counter() < due:
            if kept.samples.total() >= ENOUGH_SAMPLES:
                break
            self._state.clear()
            kept.samples += self._run(game, depth, time).samples
            kept.runs += 1
        return kept

    def _offered(self, task: Task | None, solving: bool, game: Game, ply: int) -> list[Any]:
        goal = Goal.SOLVE if solving else Goal.DEPTH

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

        options = suited_to(game, self._options) if self._options else None
        evaluator = evaluator_for(options.evaluation if options else None, game)
        moves, search = contract.listed(game), task.search if task else goal
        proving = solving and not options
        return self._state.ask(game, moves, ask, search, proving=proving, evaluator=evaluator)

    def _run(self, game: Game, depth: int | None, time: float | None) -> Recording:
        state, self._recording = self._state, Recording(self._plies)
        self._called = self._compiled_at = perf_counter()
        program.observers.append(self._on_compile)
        state.watcher = self._watch
        try:
            if options := self._options:
                agent = Agent(state)
                rng = random.Random(0)
                report = self._on_iteration
                state.watcher = None
                agent.prepare(game, options)
                state.watcher = self._watch
                result = agent.choose(game, options, (), rng, report, perf_counter())
            elif self._textbook:
                self._on_iteration(result := textbook_search(state, game, depth))
            elif depth is None and time is None:
                self._on_iteration(result := queries.solve(state, game))
            else:
                result = queries.best(state, game, depth, time=time, progress=self._on_iteration)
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
        referee = call.root.referee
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


# Dividing a search's time, by looking now and then at what it says it is doing.


INTERVAL_SECONDS = 0.0002
SEARCH, TABLE = "search", "table"

# The part of the time that each phase counts towards.
_PART_OF_PHASE = {counters.IN_TABLE: TABLE} | {
    phase: f"{question.method}()" if question.method else SEARCH if question.ask else TABLE
    for phase, question in enumerate(RULE_CALLS.values(), counters.FIRST_RULE)
}


@contextlib.contextmanager
def sampling(call: Limits, samples: Counter[str]) -> Iterator[None]:
    """Adds to `samples` while the block runs. A clock in the search would cost more than a node."""
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(INTERVAL_SECONDS):
            for runner in call.running:
                if (phase := runner.s.phase) != counters.IDLE:
                    samples[_PART_OF_PHASE.get(phase, SEARCH)] += 1

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()


def method(samples: int, runs: int, compiled: bool) -> str:
    """How the shares were measured, in words."""
    if not samples:
        return "The search was too short to sample. Profile a deeper one to see its time divided."
    caveat = (
        "The marks slow compiled code, and the shortest methods most."
        if compiled
        else "perform() includes copying the game."
    )
    return (
        f"Sampled: the search marks which part is running, and a second thread read the mark "
        f"{samples:,} times in {runs} run{'s' if runs > 1 else ''}. "
        f"A share is good to about {min(100 / samples**0.5, 100):.1f} points either way. {caveat}"
    )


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
