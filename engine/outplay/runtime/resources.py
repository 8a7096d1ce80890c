"""What an engine keeps between calls: its table, its threads and their workers."""

from __future__ import annotations

import inspect
import warnings
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from outplay.compiler import catalog
from outplay.compiler.program import Program
from outplay.errors import CompileError, SlowGameWarning
from outplay.guards.referee import Referee
from outplay.guards.trials import chance_in
from outplay.kernel.index import Indexed
from outplay.kernel.search import Search
from outplay.model import contract
from outplay.model.chance import has_chance
from outplay.model.moves import in_order
from outplay.runtime.memory import OutOfMemoryError, Table
from outplay.runtime.native import NativeRunner
from outplay.runtime.plain import PlainRunner
from outplay.runtime.runner import Binding, Runner, salt_from, traits_of
from outplay.runtime.workspace import Workspace
from outplay.threads.crew import Crew
from outplay.threads.limits import spare_address_space

KEPT_RUNNERS = 8  # for each thread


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


class Resources:
    def __init__(
        self,
        table_mb: float,
        threads: int,
        compiled: bool | None,
        off: frozenset[str],
        counting: bool,
    ) -> None:
        self.table_mb, self.threads, self.compiled = table_mb, threads, compiled
        self.off, self.counting = off, counting
        spare_address_space()  # the limit may have been set since the import
        self.crew = Crew()
        self.warned: set[tuple[type, str]] = set()
        self.clear()

    def clear(self) -> None:
        self.runners: dict[Any, Runner] = {}
        self.constants: tuple[catalog.Entry | None, dict[str, Any]] = None, {}  # for snapshots
        self.table = Table(self.table_mb, self.threads, "huge_pages" not in self.off)
        self._enlarged = WeakKeyDictionary[Program, dict[Search, Workspace]]()
        self._outgrown, self._given_up = Setbacks(), Setbacks()

    def begin_call(self) -> None:
        self._outgrown.begin_call()
        self._given_up.begin_call()

    def outgrow(self, program: Program) -> None:
        """Has the rest of this call use a wider program."""
        self.drop_workers(program)
        self._outgrown.reasons[program.name] = "a search has outgrown it"

    def give_up(self, game: Any, program: Program, error: CompileError) -> None:
        """Has the rest of this call run as Python."""
        self.drop_workers(program)
        self.fall_back(game, error)
        self._given_up.reasons[program.name] = str(error)

    def bind(
        self,
        game: Any,
        moves: list[Any],
        referee: Referee | None = None,
        is_real: bool = False,
        met_chance: bool = False,
    ) -> Binding:
        """Rules that run as Python are taken to give ints, until a float has been seen."""
        if self.compiled is not False:
            try:
                entry, (state, parameters, _) = catalog.find(game, self._outgrown.reasons)
                if reason := self._given_up.reasons.get(entry.program.name):
                    raise CompileError(reason)
                if entry.program.blueprint.shuffles:
                    vet_shuffling(game, entry)
            except CompileError as error:
                self.fall_back(game, error)
            else:
                program = entry.program
                salt = salt_from(program.name, parameters) if parameters else program.salt
                is_real, reach = program.blueprint.is_real, program.best_result(parameters)
                chance = program.allows_chance and (met_chance or has_chance(game))
                kind = is_real, chance, reach
                return Binding(game, moves, entry, None, state, parameters, salt, *kind)
        referee = referee or Referee(game)
        if referee.sorts or (self.counting and referee.shuffles):
            moves = in_order(moves)
        # Python's rules can change in ways that nothing shows, so each call has its own entries.
        salt, chance = salt_from(self.table.calls), met_chance or has_chance(game)
        return Binding(game, moves, None, referee, b"", {}, salt, is_real, chance)

    def fall_back(self, game: Any, error: CompileError) -> None:
        if self.compiled:
            raise error from None
        message = f"{error}\nIt is searched as plain Python, which is far slower."
        self.warn(None if isinstance(error, catalog.UnknownPython) else game, message)

    def warn(
        self, game: Any, message: str, kind: type[Warning] = SlowGameWarning, topic: str = ""
    ) -> None:
        """Warns once for each class and topic, which by default is the message."""
        if (said := (type(game), topic or message)) not in self.warned:
            self.warned.add(said)
            warnings.warn(message, kind, stacklevel=_frames_inside())

    def prepare(self, binding: Binding, search: Search) -> None:
        """Does beforehand all that a task of this search would otherwise have to wait for."""
        self.runner(binding, search).recall(binding)
        if self.threads > 1 and binding.entry and search.threaded:
            for thread in range(1, self.threads):
                self.runner(binding, search, thread)
            self.crew.hire(self.threads - 1)

    def runner(self, binding: Binding, search: Search, thread: int = 0) -> Runner:
        key: tuple[Any, ...]
        if entry := binding.entry:
            facts = binding.reach, binding.has_chance, binding.labelling, entry.program.lanes
            key = search, entry.program, thread, facts, not binding.past, not binding.loan
        else:
            key = search, *self.traits(binding).values()
        runner = self.runners.pop(key, None) or self._new_runner(binding, search, thread)
        if len(self.runners) >= KEPT_RUNNERS * self.threads:
            del self.runners[next(iter(self.runners))]
        self.runners[key] = runner
        return runner

    def traits(self, binding: Binding) -> dict[str, int]:
        return traits_of(binding, self.counting, self.off)

    def _new_runner(self, binding: Binding, search: Search, thread: int) -> Runner:
        if not issubclass(search.worker, Indexed):
            binding = binding._replace(labelling=None)
        made_of = search, self.traits(binding), self.table
        if binding.entry is None:
            return PlainRunner(*made_of)
        program, vectorise = binding.entry.program, "vectors" not in self.off
        workspace = self._enlarged.get(program, {}).get(search) or Workspace.first(program.sizes)
        try:
            return NativeRunner(*made_of, thread, binding, vectorise, workspace)
        except OutOfMemoryError:
            self._enlarged.clear()
            self.runners.clear()
            raise

    def enlarge(self, binding: Binding, runner: NativeRunner, workspace: Workspace) -> None:
        """Replaces the workers of this one's search."""
        self.drop_workers(runner.program, runner.search)
        self._enlarged.setdefault(runner.program, {})[runner.search] = workspace
        for thread in range(self.threads if runner.search.threaded else 1):
            self.runner(binding, runner.search, thread)

    def drop_workers(self, program: Program, search: Search | None = None) -> None:
        """Those of one search, or of all. The next are of the first size."""
        for key in [*self.runners]:
            if key[1] is program and search in (None, key[0]):
                del self.runners[key]
                self._enlarged.get(program, {}).pop(key[0], None)


def vet_shuffling(game: Any, entry: catalog.Entry) -> None:
    """Compiled code leaves a shuffled list as it is, so the shuffle must decide no more than the
    order of the moves. Seeded games are played in Python to see that it does."""
    if contract.is_maxn(game):
        raise CompileError(
            catalog.explain(
                game, "its moves are shuffled, and their order decides max-n's ties", None, []
            )
        )
    if entry.chance is None:
        entry.chance = chance_in(game) or ""
    if entry.chance:
        raise CompileError(catalog.explain(game, entry.chance, None, []))


def _frames_inside() -> int:
    """The stack level of the first caller outside this package."""
    package, frame, level = str(Path(__file__).parent.parent), inspect.currentframe(), 0
    while frame and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    return level
