"""What an engine keeps between calls, and the steps that every call goes through."""

from __future__ import annotations

import functools
import inspect
import math
import threading
import warnings
import weakref
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar, cast

from outplay.compiler import catalog
from outplay.compiler.availability import NoCompiler
from outplay.compiler.ir import Refusal
from outplay.compiler.program import Program
from outplay.engine import vetting
from outplay.engine.call import Call, Guide
from outplay.engine.evaluator import Evaluated, Evaluator, evaluator_for, judged_by_python
from outplay.engine.halts import Enlarged, StartAgain
from outplay.engine.history import History
from outplay.engine.interpreted import InterpretedRunner
from outplay.engine.native import NativeRunner, Workspace
from outplay.engine.runner import Root, Runner, salt_from, traits_of
from outplay.errors import CompileError, OutplayError, SlowGameWarning
from outplay.game import chance
from outplay.game.base import Game
from outplay.game.contract import ChanceMet, FloatMet
from outplay.game.dependencies import Dependencies
from outplay.game.moves import in_order
from outplay.game.referee import Referee
from outplay.game.results import Result
from outplay.game.silence import silently
from outplay.game.spec import spec_of
from outplay.game.trials import constants_kept, vet
from outplay.searches.answers import Answer, Goal
from outplay.searches.memory import OutOfMemoryError, Table
from outplay.searches.registry import search_for
from outplay.searches.search import Search
from outplay.searches.tablebase_index import TablebaseIndex
from outplay.threads import ThreadPool, renewed_after_fork, spare_address_space

if TYPE_CHECKING:
    from outplay.engine.brief import BriefSolver

T = TypeVar("T")
Q = TypeVar("Q", bound=Callable[..., Any])

KEPT_RUNNERS = 8  # for each thread
RETRIES_SHARE = 1 / 50  # of a time limit, for asking one question again to see if chance decides it


class Verdict(NamedTuple):
    move: Any
    answer: Answer
    rules: Dependencies  # what shows that the rules are still those that it holds for


class Oracle(Protocol):
    """Knows some positions' exact results, as a book does."""

    def answers(self, game: Any, moves: list[Any]) -> list[Answer]:
        """Every move's answer, or none if the position is unknown."""

    def verdict(self, game: Any, moves: list[Any], seed: int | None) -> Verdict | None: ...

    def inform(self, root: Root) -> Root:
        """With whatever a solve can look up for itself."""

    def guide(self, call: Call) -> Guide | None:
        """For a position that it does not know, but whose lines may reach one that it does."""


class Settings(NamedTuple):
    table_mb: float = 64
    threads: int = 1
    compiled: bool | None = None
    oracle: Oracle | None = None
    off: frozenset[str] = frozenset()  # traits, "vectors" or "huge_pages", to show their worth
    counting: bool = False  # for a profile
    network: object = None  # a model's, to order a solve's moves
    tries_hooks: bool = True
    hashes_stably: bool = False  # as the making of a tablebase does


class Setbacks:
    """The programs that an engine has set aside.

    What one call met may lie outside the next one's search, so its program is tried again. After
    two calls in a row it is not, as each try takes some of a call's time.
    """

    def __init__(self) -> None:
        self.reasons: dict[str, str] = {}  # by the program's name
        self._before: dict[str, str] = {}  # as they stood after the call before

    def begin_call(self) -> None:
        if self.reasons or self._before:
            again = {name: why for name, why in self.reasons.items() if name in self._before}
            self.reasons, self._before = again, self.reasons


def silenced(query: Q) -> Q:
    """For a function of a state and a game."""

    @functools.wraps(query)
    def call(state: EngineState, game: Any, /, *args: Any, **named: Any) -> Any:
        return state.quietly(game, query, state, game, *args, **named)

    return cast(Q, call)


class EngineState:
    """An engine's settings, its table, its threads and their workers."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.threads, self.oracle = settings, settings.threads, settings.oracle
        spare_address_space()  # the limit may have been set since the import
        self.pool = ThreadPool()
        self.warned: set[tuple[type, str]] = set()
        self.origin = Origin(self)
        # If set, each call's question is asked inside the block that this makes.
        self.watcher: Callable[[Call], AbstractContextManager[object]] | None = None
        self.call: Call | None = None
        self._lock = threading.RLock()
        self._forget()
        renewed_after_fork.add(self)

    def _forget(self) -> None:
        settings = self.settings
        self.runners: dict[Any, Runner] = {}
        self.brief: BriefSolver | None = None  # if the last solve took only a few nodes
        self.template: tuple[catalog.Entry, Any, dict[str, Any]] | None = None  # for snapshots
        self.table = Table(settings.table_mb, settings.threads, "huge_pages" not in settings.off)
        self._enlarged = weakref.WeakKeyDictionary[Program, dict[Search, Workspace]]()
        self._outgrown, self._given_up = Setbacks(), Setbacks()

    def twin(self) -> EngineState:
        """One with the same table and threads, for calls that are made inside a call of this."""
        twin = EngineState(self.settings)
        twin.table, twin.pool, twin.warned = self.table, self.pool, self.warned
        return twin

    def after_fork(self) -> None:
        if self._lock.acquire(blocking=False):
            self._lock.release()
        else:  # another thread was searching, and has left its workers in mid-task
            self._lock, self.call, self.runners, self.brief = threading.RLock(), None, {}, None

    def stop(self) -> None:
        if call := self.call:
            call.stop()

    def clear(self) -> None:
        with self._lock:
            self._require_idle()
            self._forget()

    def _require_idle(self) -> None:
        if self.call:
            raise OutplayError("this engine is in the middle of a search; use another one here")
        self.pool.dismiss()  # in case Ctrl-C cut that short

    # A call

    def quietly(self, game: Any, function: Callable[..., T], /, *args: Any, **named: Any) -> T:
        """With `compiled=False` the rules may be being debugged, and are heard."""
        if self.settings.compiled is False or not isinstance(game, Game):
            return function(*args, **named)
        return silently(game, function, *args, **named)

    def solve_briefly(self, game: Any, moves: list[Any], weak: bool) -> Result | None:
        with self._lock:
            if self.call or not self.brief:
                return None
            if not (result := self.brief.solve(game, moves, weak)):
                self.brief = None
            return result

    @silenced
    def ask(
        self,
        game: Any,
        moves: list[Any],
        question: Callable[[Call], T],
        *searches: Search | Goal,
        proving: bool,
        time: float | None = None,
        nodes: int | None = None,
        history: Sequence[Any] | None = None,
        history_seconds: float = math.inf,
        evaluator: Evaluator | None = None,
        salt: int | None = None,
        uses_hooks: bool = True,
    ) -> T:
        """Puts a question about a position, with the engine to itself.

        The clock starts once the `searches` are ready, and again if the game has to be compiled
        anew. Rules that draw their own random numbers are an error when `proving`, and otherwise a
        warning. Calls that run as Python share entries of the table only if they share a `salt`.
        """
        if not evaluator and proving and self.settings.network:
            evaluator = self.move_orderer(game)
        if evaluator:
            game = evaluator.game_for(game)
        stopped, is_real, met_chance = False, False, False
        started = None  # unless the clock is to run on from an earlier try
        with self._lock:
            self._require_idle()
            self._outgrown.begin_call()
            self._given_up.begin_call()
            while True:
                call = Call(self)
                try:
                    self.call = call
                    self.table.begin_call(salt)
                    root = self.root_for(game, moves, None, is_real, met_chance)
                    if salt is not None and root.referee:
                        root = root._replace(salt=salt ^ root.is_real)
                    if evaluator:
                        root = root.judged_by(evaluator)
                    if history is not None and not root.spec.has_chance:
                        root = root._replace(history=History(history, history_seconds))
                    elif self.oracle and proving:
                        root = self.oracle.inform(root)
                    vet(game, root.referee.dependencies if root.referee else None)
                    if uses_hooks and self.settings.tries_hooks:
                        vetting.try_hooks(root)
                    for search in searches:
                        self._prepare(root, search)
                    call.move_to(root)
                    call.started, call.node_limit = started or perf_counter(), nodes
                    call.deadline = None if time is None else call.started + time
                    call.stopped |= stopped
                    if self.watcher is None:
                        return self._put(question, call, proving)
                    with self.watcher(call):
                        return self._put(question, call, proving)
                except StartAgain as again:
                    started = call.started if isinstance(again, Enlarged) else None
                except FloatMet:
                    is_real, started = True, call.started
                except ChanceMet:
                    if met_chance:
                        raise
                    met_chance = True
                    catalog.allow_chance(game)
                except OutOfMemoryError:
                    raise
                except MemoryError as error:
                    self.runners.clear()
                    raise OutOfMemoryError.for_("the memory for this call") from error
                finally:
                    # These lead back to the call, and a cycle would keep the table mapped.
                    self.call = call.on_poll = call.on_task = call.report = call.guide = None
                    if call.running:
                        call.end()
                stopped |= call.stopped

    def _put(self, question: Callable[[Call], T], call: Call, proving: bool) -> T:
        if (referee := call.root.referee) is None:
            return question(call)
        referee.strict, referee.is_late = proving, call.is_late
        if call.deadline is not None:
            referee.retry_seconds = (call.deadline - call.started) * RETRIES_SHARE
        try:
            with referee.dependencies.playing(), constants_kept(call.game):
                answer = question(call)
        finally:
            referee.is_late = None  # which leads back to the call
        if referee.chance:
            self.warn_of_chance(call.game, referee.chance)
        return answer

    def move_orderer(self, game: Any) -> Evaluator | None:
        """The engine's network, where it may order a solve's moves better than they would be."""
        if (network := self.settings.network) is None:
            return None
        evaluator, spec = evaluator_for(network, game, judges=False), spec_of(game)
        is_ordered = self.oracle or "move_priority" in spec.hooks
        if spec.is_maxn or spec.allows_chance or is_ordered or self.settings.compiled is False:
            return None
        return evaluator

    def root_for(
        self,
        game: Any,
        moves: list[Any],
        referee: Referee | None = None,
        is_real: bool = False,
        met_chance: bool = False,
    ) -> Root:
        """Rules that run as Python are taken to give ints, until a float has been seen."""
        if self.settings.compiled is not False:
            try:
                plain = self.settings.hashes_stably or self.oracle is not None
                plain |= isinstance(game, Evaluated) and game.IS_JUDGED
                entry, (state, parameters, _) = catalog.find(game, self._outgrown.reasons, plain)
                program, spec = entry.program, entry.spec
                if reason := self._given_up.reasons.get(program.name):
                    raise CompileError(reason)
                if program.blueprint.shuffles:
                    vetting.try_shuffling(game, entry)
                if program.blueprint.questions_write and not entry.was_asked:
                    silently(game, vetting.try_asking, game, entry)
            except CompileError as error:
                if judged := judged_by_python(game):
                    return self.root_for(judged, moves, referee, is_real, met_chance)
                self._fall_back(game, error)
            else:
                may_hold = spec.allows_chance and not spec.has_chance
                if may_hold and (met_chance or chance.is_held(game)):
                    spec = spec._replace(has_chance=True)
                salt = salt_from(program.name, parameters) if parameters else program.salt
                if program.blueprint.asks_python:  # which may answer otherwise in the next call
                    salt = salt_from(salt, self.table.calls)
                is_real, reach = program.blueprint.is_real, program.best_result(parameters)
                return Root(game, moves, spec, entry, None, state, parameters, salt, is_real, reach)
        referee = referee or Referee(game)
        spec = referee.spec._replace(has_chance=True) if met_chance else referee.spec
        if referee.sorts or (self.settings.counting and referee.shuffles):
            moves = in_order(moves)
        # Python's rules can change in ways that nothing shows, so each call has its own entries.
        return Root(game, moves, spec, None, referee, b"", {}, salt_from(self.table.calls), is_real)

    # Workers

    def _prepare(self, root: Root, search: Search | Goal) -> None:
        """Does beforehand all that a task of this search would otherwise have to wait for."""
        if isinstance(search, Goal):
            search = search_for(root.spec, search)
        runner = self.runner(root, search)
        if root.history:
            runner.history_registers(root)
        if self.threads > 1 and root.entry and search.threaded:
            for thread in range(1, self.threads):
                self.runner(root, search, thread)
            self.pool.hire(self.threads - 1)

    def runner(self, root: Root, search: Search, thread: int = 0) -> Runner:
        key: tuple[Any, ...]
        if entry := root.entry:
            facts = root.reach, root.spec.has_chance, root.hash_scheme, entry.program.lanes
            key = search, entry.program, thread, facts, not root.history, not root.evaluator
        else:
            key = search, *self.traits(root).values()
        runner = self.runners.pop(key, None) or self._new_runner(root, search, thread)
        if len(self.runners) >= KEPT_RUNNERS * self.threads:
            del self.runners[next(iter(self.runners))]
        self.runners[key] = runner
        return runner

    def traits(self, root: Root) -> dict[str, int]:
        return traits_of(root, self.settings.counting, self.settings.off)

    def _new_runner(self, root: Root, search: Search, thread: int) -> Runner:
        if not issubclass(search.worker, TablebaseIndex):
            root = root._replace(hash_scheme=None)
        traits = self.traits(root)
        if root.entry is None:
            return InterpretedRunner(search, traits, self.table)
        program, vectorise = root.entry.program, "vectors" not in self.settings.off
        workspace = self._enlarged.get(program, {}).get(search) or Workspace.first(program.sizes)
        try:
            return NativeRunner(search, traits, self.table, thread, root, vectorise, workspace)
        except Refusal as refusal:
            message = catalog.explain(root.game, refusal.reason, None, [])
            self.give_up(root.game, program, CompileError(message))
            raise StartAgain from None
        except NoCompiler as error:
            self.give_up(root.game, program, error)
            raise StartAgain from None
        except OutOfMemoryError:
            self._enlarged.clear()
            self.runners.clear()
            raise

    def enlarge(self, root: Root, runner: NativeRunner, workspace: Workspace) -> None:
        """Replaces the workers of this one's search."""
        self.drop_workers(runner.program, runner.search)
        self._enlarged.setdefault(runner.program, {})[runner.search] = workspace
        for thread in range(self.threads if runner.search.threaded else 1):
            self.runner(root, runner.search, thread)

    def drop_workers(self, program: Program, search: Search | None = None) -> None:
        """Those of one search, or of all. The next are of the first size."""
        self.brief = None
        for key in [*self.runners]:
            if key[1] is program and search in (None, key[0]):
                del self.runners[key]
                self._enlarged.get(program, {}).pop(key[0], None)

    def outgrow(self, program: Program) -> None:
        """Has the rest of this call use a wider program."""
        self.drop_workers(program)
        self._outgrown.reasons[program.name] = "a search has outgrown it"

    def give_up(self, game: Any, program: Program, error: CompileError) -> None:
        """Has the rest of this call run as Python."""
        self.drop_workers(program)
        if not judged_by_python(game):
            self._fall_back(game, error)
        self._given_up.reasons[program.name] = str(error)

    # Warnings

    def _fall_back(self, game: Any, error: CompileError) -> None:
        if self.settings.compiled:
            raise error from None
        message = f"{error}\nIt is searched as plain Python, which is far slower."
        kind = type(None if isinstance(error, NoCompiler) else game)
        self.warn_once((kind, message), SlowGameWarning(message))

    def warn_of_chance(self, game: Any, seen: str) -> None:
        message = f"{seen}. The search has seen only some of what may happen, and proves nothing"
        self.warn_once((type(game), "chance"), RuntimeWarning(message))

    def warn_once(self, topic: tuple[type, str], warning: Warning) -> None:
        if topic in self.warned:
            return
        self.warned.add(topic)
        frame, level = inspect.currentframe(), 1
        while frame and frame.f_globals.get("__name__", "").startswith("outplay."):
            frame, level = frame.f_back, level + 1
        warnings.warn(warning, stacklevel=level)


class Origin:
    """A result's way back to an engine's state, which does not keep its table alive."""

    def __init__(self, state: EngineState) -> None:
        self._state, self._warned = weakref.ref(state), state.warned
        self._settings = state.settings._replace(counting=False)

    def state(self) -> EngineState:
        """The same one if it still exists and is idle, or else another like it."""
        if (found := self._state()) is None or found.call:
            found = EngineState(self._settings)
            found.warned = self._warned
        return found


class EngineBase:
    """An `outplay.Engine`, as the layers below it know one."""

    _state: EngineState


def state_of(engine: EngineBase) -> EngineState:
    return engine._state
