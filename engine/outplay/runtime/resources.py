"""What an engine keeps between calls: its table, and a worker for each game and thread."""

from __future__ import annotations

import inspect
import warnings
from pathlib import Path
from typing import Any

from outplay.compiler import catalog
from outplay.compiler.descriptions import digest
from outplay.compiler.program import Program
from outplay.errors import CompileError, SlowGameWarning
from outplay.guards.referee import Referee
from outplay.model.moves import in_order
from outplay.runtime.memory import Table
from outplay.runtime.native import NativeRunner
from outplay.runtime.plain import PlainRunner
from outplay.runtime.runner import Binding, Runner, traits_of

KEPT_RUNNERS = 8  # for each thread


class Resources:
    def __init__(self, table_mb: float, threads: int, compiled: bool | None) -> None:
        self.table_mb, self.threads, self.compiled = table_mb, threads, compiled
        self.counting = False
        self.off: frozenset[str] = frozenset()  # traits of `Traits`, "vectors" or "huge_pages"
        self.warned: set[tuple[type, str]] = set()
        self.clear()

    def clear(self) -> None:
        self.runners: dict[Any, Runner] = {}
        self.constants: tuple[catalog.Entry | None, dict[str, Any]] = None, {}  # for snapshots
        self.table = Table(self.table_mb, self.threads, "huge_pages" not in self.off)

    def bind(self, game: Any, moves: list[Any], referee: Referee | None = None) -> Binding:
        if self.compiled is not False:
            try:
                entry, (state, parameters) = catalog.find(game)
            except CompileError as error:
                self.fall_back(game, error)
            else:
                program = entry.program
                salt = salt_from(program.name, parameters) if parameters else program.salt
                return Binding(game, moves, entry, None, state, parameters, salt)
        referee = referee or Referee(game)
        if referee.sorts or (self.counting and referee.shuffles):
            moves = in_order(moves)
        # Python's rules can change in ways that nothing shows, so each call has its own entries.
        return Binding(game, moves, None, referee, b"", {}, salt_from(self.table.calls))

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

    def runner(self, binding: Binding, solving: bool, thread: int = 0) -> Runner:
        program = binding.entry and binding.entry.program
        if program:
            key: Any = program, solving, thread
        else:
            traits = traits_of(binding.game, solving, self.counting, self.off)
            key = tuple(traits.values())
        runner = self.runners.pop(key, None)
        if runner is None:
            runner = (
                self._native(binding, program, solving)
                if program
                else PlainRunner(traits, self.table)
            )
            if len(self.runners) >= KEPT_RUNNERS * self.threads:
                del self.runners[next(iter(self.runners))]
        self.runners[key] = runner
        return runner

    def _native(self, binding: Binding, program: Program, solving: bool) -> Runner:
        best = program.blueprint.best_result
        traits = traits_of(binding.game, solving, self.counting, self.off, best)
        return NativeRunner(program, traits, self.table, "vectors" not in self.off)


def salt_from(*parts: object) -> int:
    return int(digest(*parts)[:15], 16)


def _frames_inside() -> int:
    """The stack level of the first caller outside this package."""
    package, frame, level = str(Path(__file__).parent.parent), inspect.currentframe(), 0
    while frame and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    return level
