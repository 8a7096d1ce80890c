"""The inside of an engine: its settings, its lock, and the steps that every call goes through."""

from __future__ import annotations

import math
import threading
import weakref
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from outplay.compiler import catalog
from outplay.errors import OutplayError
from outplay.guards.trials import constants_kept, vet
from outplay.kernel.search import Search
from outplay.model.chance import may_have_chance
from outplay.model.contract import ChanceMet, FloatMet, has_hook
from outplay.model.surroundings import Surroundings
from outplay.runtime.call import Call
from outplay.runtime.halts import Enlarged, StartAgain
from outplay.runtime.memory import OutOfMemoryError
from outplay.runtime.past import Past
from outplay.runtime.resources import Resources
from outplay.runtime.runner import Binding, with_loan
from outplay.searches.perft import PERFT
from outplay.session.answers import Answer
from outplay.session.session import Guide, Session
from outplay.session.vouching import vouch
from outplay.threads import forks

if TYPE_CHECKING:
    from outplay.networks.network import Network
    from outplay.runtime.networks import Loan

T = TypeVar("T")

RETRIES_SHARE = 1 / 50  # of a time limit, for asking one question again to see if chance decides it


class Verdict(NamedTuple):
    move: Any
    answer: Answer
    rules: Surroundings  # what shows that the rules are still those that it holds for


class Oracle(Protocol):
    """Knows some positions' exact results, as a book does."""

    def answers(self, game: Any, moves: list[Any]) -> list[Answer]:
        """Every move's answer, or none if the position is unknown."""

    def verdict(self, game: Any, moves: list[Any], seed: int | None) -> Verdict | None: ...

    def inform(self, binding: Binding) -> Binding:
        """With whatever a solve can look up for itself."""

    def guide(self, session: Session) -> Guide | None:
        """For a position that it does not know, but whose lines may reach one that it does."""


class Settings(NamedTuple):
    table_mb: float = 64
    threads: int = 1
    compiled: bool | None = None
    oracle: Oracle | None = None
    off: frozenset[str] = frozenset()  # traits, "vectors" or "huge_pages", to show their worth
    counting: bool = False  # for a profile
    network: Network | None = None  # to order a solve's moves
    tries_hooks: bool = True


class Searcher:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        table_mb, threads, compiled, self.oracle, off, counting, *_ = settings
        self.resources = Resources(table_mb, threads, compiled, off, counting)
        self.origin = Origin(self)
        # If set, each question is asked inside the block that this makes.
        self.watcher: Callable[[Session], AbstractContextManager[object]] | None = None
        self.call: Call | None = None
        self._lock = threading.RLock()
        forks.renewed.add(self)

    def after_fork(self) -> None:
        if self._lock.acquire(blocking=False):
            self._lock.release()
        else:  # another thread was searching, and has left its workers in mid-task
            self._lock, self.call, self.resources.runners = threading.RLock(), None, {}

    def ask(
        self,
        game: Any,
        moves: list[Any],
        question: Callable[[Session], T],
        *searches: Search | Callable[[Any, bool], Search],
        proving: bool,
        time: float | None = None,
        nodes: int | None = None,
        history: Sequence[Any] | None = None,
        history_seconds: float = math.inf,
        loan: Loan | None = None,
    ) -> T:
        """Puts a question about a position, with the engine to itself.

        The clock starts once the `searches` are ready, and again if the game has to be compiled
        anew. A search may be given as a function of the game and of whether it has chance. Rules
        that draw their own random numbers are an error when `proving`, and otherwise a warning.
        """
        resources, stopped, real_since, met_chance = self.resources, False, None, False
        if loan := loan or (self.loan_for(game) if proving and self.settings.network else None):
            game = loan.plan.twin(game, loan.judges)
        with self._lock:
            self._refuse_if_busy()
            resources.crew.dismiss()  # in case Ctrl-C cut that short
            resources.begin_call()
            started = None  # unless the clock is to run on from an earlier try
            while True:
                call = Call(resources)
                try:
                    self.call = call
                    resources.table.calls += 1
                    binding = resources.bind(game, moves, None, real_since is not None, met_chance)
                    binding = with_loan(binding, loan)
                    if history is not None and not binding.has_chance:
                        binding = binding._replace(past=Past(history, history_seconds))
                    elif self.oracle and proving:
                        binding = self.oracle.inform(binding)
                    referee = binding.referee
                    vet(game, referee.surroundings if referee else None)
                    if self.settings.tries_hooks and searches != (PERFT,):
                        vouch(binding)
                    for search in searches:
                        chosen = search(game, binding.has_chance) if callable(search) else search
                        resources.prepare(binding, chosen)
                    call.started, call.node_limit = started or real_since or perf_counter(), nodes
                    call.deadline = None if time is None else call.started + time
                    call.stopped |= stopped
                    if referee:
                        referee.strict, referee.is_late = proving, call.is_over
                        if time is not None:
                            referee.patience = time * RETRIES_SHARE
                    if self.watcher is None:
                        return self._put(question, Session(call, binding))
                    with self.watcher(session := Session(call, binding)):
                        return self._put(question, session)
                except StartAgain as again:
                    stopped = call.stopped
                    started = call.started if isinstance(again, Enlarged) else None
                except MemoryError as error:
                    if isinstance(error, OutOfMemoryError):
                        raise
                    resources.runners.clear()
                    raise OutOfMemoryError.for_("the memory for this call") from error
                except FloatMet:
                    stopped, real_since = call.stopped, call.started
                except ChanceMet:
                    if met_chance:
                        raise
                    stopped, met_chance = call.stopped, True
                    catalog.allow_chance(game)
                finally:
                    self.call = call.on_poll = call.on_task = None  # which lead back to the call
                    if call.running:
                        call.end()

    def loan_for(self, game: Any) -> Loan | None:
        """The engine's network, where it may order a solve's moves better than they would be."""
        if (network := self.settings.network) is None:
            return None
        from outplay.runtime.networks import kept_loan

        network.require_for(game)
        is_solvers = network.plan.is_opposed and not may_have_chance(game)
        is_guided = self.oracle or has_hook(game, "move_priority")
        pays = is_solvers and not is_guided and self.settings.compiled is not False
        return kept_loan(network, False) if pays else None

    def _put(self, question: Callable[[Session], T], session: Session) -> T:
        try:
            if (referee := session.binding.referee) is None:
                return question(session)
            with referee.surroundings.playing(), constants_kept(session.game):
                answer = question(session)
        finally:
            session.report = session.guide = None  # a cycle would keep the engine's memory mapped
        if referee.chance:
            self.warn_of_chance(session.game, referee.chance)
        return answer

    def warn_of_chance(self, game: Any, chance: str) -> None:
        message = f"{chance}. The search has seen only some of what may happen, and proves nothing"
        self.resources.warn(game, message, RuntimeWarning, "chance")

    def stop(self) -> None:
        if call := self.call:
            call.stop()

    def clear(self) -> None:
        with self._lock:
            self._refuse_if_busy()
            self.resources.crew.dismiss()
            self.resources.clear()

    def _refuse_if_busy(self) -> None:
        if self.call:
            raise OutplayError("this engine is in the middle of a search; use another one here")


class Origin:
    """A result's way back to a searcher, which does not keep that one's table alive."""

    def __init__(self, searcher: Searcher) -> None:
        self._searcher, self._warned = weakref.ref(searcher), searcher.resources.warned
        self._settings = searcher.settings._replace(counting=False)

    def searcher(self) -> Searcher:
        """The same one if it still exists and is idle, or else another like it."""
        if (found := self._searcher()) is None or found.call:
            found = Searcher(self._settings)
            found.resources.warned = self._warned
        return found


class EngineBase:
    """An `outplay.Engine`, as the layers below it know one."""

    _searcher: Searcher


def searcher_of(engine: EngineBase) -> Searcher:
    return engine._searcher
