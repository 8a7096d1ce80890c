"""What an engine keeps between calls: its table, and a worker for each game and thread."""

from __future__ import annotations

import inspect
import warnings
from pathlib import Path
from typing import Any, NamedTuple

from outplay.compiler import catalog
from outplay.compiler.descriptions import digest
from outplay.compiler.program import Program
from outplay.errors import CompileError, SlowGameWarning
from outplay.runtime.memory import Table
from outplay.runtime.native import NativeRunner
from outplay.runtime.plain import PlainRunner
from outplay.runtime.runner import Runner, traits_of

KEPT_RUNNERS = 8  # for each thread


class Binding(NamedTuple):
    """A game, ready to be searched."""

    game: Any
    entry: catalog.Entry | None  # None if it runs as Python
    state: bytes
    parameters: dict[int, bytes]
    salt: int


class Resources:
    def __init__(self, table_mb: float, threads: int, compiled: bool | None) -> None:
        self.table_mb, self.threads, self.compiled = table_mb, threads, compiled
        self.counting = False
        self.off: frozenset[str] = frozenset()  # traits of `Traits`, "vectors" or "huge_pages"
        self.warned: set[tuple[type, str]] = set()
        self.clear()

    def clear(self) -> None:
        self.runners: dict[Any, Runner] = {}
        self.table = Table(self.table_mb, self.threads, "huge_pages" not in self.off)

    def bind(self, game: Any) -> Binding:
        if self.compiled is not False:
            try:
                entry, (state, parameters) = catalog.find(game)
            except CompileError as error:
                self.fall_back(game, error)
            else:
                program = entry.program
                salt = salt_from(program.name, parameters) if parameters else program.salt
                return Binding(game, entry, state, parameters, salt)
        # Nothing shows whether Python's rules have changed, so each call has entries of its own.
        return Binding(game, None, b"", {}, salt_from(self.table.calls))

    def fall_back(self, game: Any, error: CompileError) -> None:
        if self.compiled:
            raise error from None
        if (type(game), str(error)) not in self.warned:
            self.warned.add((type(game), str(error)))
            message = f"{error}\nIt is searched as plain Python, which is far slower."
            warnings.warn(message, SlowGameWarning, stacklevel=_frames_inside())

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
