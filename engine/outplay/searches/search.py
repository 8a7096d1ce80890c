"""What a search declares: the code that runs on its workers, and how it is driven from the root."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from outplay.game.results import Score, read_mixed, read_real
from outplay.game.spec import Spec
from outplay.searches.answers import Answer, Goal
from outplay.searches.nodes import list_moves
from outplay.searches.repetitions import identify_root
from outplay.searches.worker import ALL_MOVES, Fields, Worker, fields_of

if TYPE_CHECKING:
    from outplay.engine.call import Call

Task: TypeAlias = Callable[[Any], None]


@dataclass(eq=False, repr=False)
class Search:
    """One that `registry` lists also says what it `serves`, and has the methods of those goals.

    Each of them raises LimitReached if the call's limits end it. `only` is the place of the one
    move to search, or ALL_MOVES.
    """

    name: str
    worker: type[Worker]  # its registers and its memory
    tasks: tuple[Task, ...]  # its entries, which start at the position in slot 0
    rule_calls: tuple[str, ...]  # those of `Rules` that it makes
    # Tasks that every thread may run at once, on the one table. The first to finish answers.
    threaded: tuple[Task, ...] = ()
    totals: tuple[str, ...] = ()  # registers that a call adds up over its tasks and threads
    batch_task: Task | None = None  # scores every move of many positions: see `batches`
    is_exact: bool = True  # its entries of the table hold only for one history

    def serves(self, spec: Spec, goal: Goal) -> bool:
        return False

    def solve(self, call: Call, weak: bool = False, only: int = ALL_MOVES) -> Answer:
        raise NotImplementedError

    def proven_so_far(self, call: Call) -> Answer:
        """What an unfinished solve has shown."""
        runner = call.runner(self)
        return call.unproven(call.best_place(runner, None) if runner.s.nodes > 1 else 0)

    def to_depth(
        self, call: Call, depth: int, only: int = ALL_MOVES, is_last: bool = True, skipped: int = 0
    ) -> Answer:
        """`skipped` counts the depths since the one before. It is exact if its score stands
        whatever the unfinished lines turn out to hold, which may be tested only if it `is_last`."""
        raise NotImplementedError

    def reaches(self, call: Call, depth: int | None, raw: int, only: int) -> Answer | None:
        """The move's answer if its score is at least `raw`. That may be all that it shows."""
        found = self.solve(call, only=only) if depth is None else self.to_depth(call, depth, only)
        return found if found.raw >= raw else None

    def batch_registers(self, call: Call, depth: int | None, weak: bool) -> dict[str, Any]:
        """For the `batch_task`."""
        raise NotImplementedError

    def score_of(self, call: Call, raw: int, exact: bool) -> Score:
        """What one of its own scores means."""
        if call.root.is_real:
            return read_real(read_mixed, raw, exact, call.spec.quickest_win)
        return read_mixed(raw, exact, call.spec.quickest_win)

    @property
    def entries(self) -> tuple[Task, ...]:
        more = self.batch_task, identify_root if "identity" in self.rule_calls else None
        return list_moves, *self.tasks, *filter(None, more)

    @functools.cached_property
    def fields(self) -> Fields:
        return fields_of(self.worker)

    def constants(self, traits: dict[str, int]) -> dict[str, int]:
        s = self._bare(traits)
        return {name: int(getattr(s, name)) for name in self.fields.constants}

    def sizes(self, traits: dict[str, int], capacity: int) -> dict[str, int]:
        """The words in each array that a worker has to itself."""
        s = self._bare(traits | {"capacity": capacity})
        return {name: size.words(s) for name, size in self.fields.arrays.items() if size}

    def _bare(self, known: dict[str, int]) -> Worker:
        s = self.worker()
        vars(s).update(known)
        return s
