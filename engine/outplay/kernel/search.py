"""What a search declares, so that the runtime can run it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from outplay.kernel.nodes import list_moves
from outplay.kernel.repetitions import identify_root
from outplay.kernel.worker import Worker, fields_of
from outplay.model.results import Score

Task: TypeAlias = Callable[[Any], None]


@dataclass(eq=False, repr=False)
class Search:
    name: str
    worker: type[Worker]  # its registers and its memory
    tasks: tuple[Task, ...]  # its entries, which start at the position in slot 0
    questions: tuple[str, ...]  # those of `Rules` that it asks
    read_score: Callable[[int, bool, bool], Score] | None  # given the score, `exact` and `timed`
    # Tasks that every thread may run at once, on the one table. The first to finish answers.
    threaded: tuple[Task, ...] = ()
    totals: tuple[str, ...] = ()  # registers that a call adds up over its tasks and threads
    batch_task: Task | None = None  # scores every move of many positions: see `kernel.batches`
    is_exact: bool = True  # its entries of the table hold only for one history

    @property
    def entries(self) -> tuple[Task, ...]:
        more = self.batch_task, identify_root if "identity" in self.questions else None
        return list_moves, *self.tasks, *filter(None, more)

    def constants(self, traits: dict[str, int]) -> dict[str, int]:
        s = self._bare(traits)
        return {name: int(getattr(s, name)) for name in fields_of(self.worker).constants}

    def sizes(self, traits: dict[str, int], capacity: int) -> dict[str, int]:
        """The words in each array that a worker has to itself."""
        s = self._bare(traits | {"capacity": capacity})
        return {name: size.words(s) for name, size in fields_of(self.worker).arrays.items() if size}

    def _bare(self, known: dict[str, int]) -> Worker:
        s = self.worker()
        vars(s).update(known)
        return s
