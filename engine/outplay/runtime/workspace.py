"""How much memory a compiled worker has. One that runs out starts again with more."""

from __future__ import annotations

from typing import NamedTuple

from outplay.compiler.ir import HEAP_BYTES
from outplay.compiler.layout import SMALL_SLOT, Sizes
from outplay.model.scores import MAX_MOVES
from outplay.runtime.runner import MOST_SLOTS

LISTS = 4  # of the greatest length, for which the slots have room
FEWEST_SLOTS, USUAL_SLOTS = 16, LISTS * MAX_MOVES
FIRST_SLOTS_BYTES, MOST_SLOTS_BYTES = USUAL_SLOTS * SMALL_SLOT, 1 << 30
FIRST_HEAP_BYTES = 2 << 20  # for what a call makes


class Workspace(NamedTuple):
    slots: int
    heap_bytes: int

    @classmethod
    def first(cls, sizes: Sizes) -> Workspace:
        slots = max(min(FIRST_SLOTS_BYTES // sizes.slot_size, USUAL_SLOTS), FEWEST_SLOTS)
        heap_bytes = min(sizes.image_at + 2 * sizes.room + FIRST_HEAP_BYTES, HEAP_BYTES)
        return cls(slots, heap_bytes if sizes.has_heap else 0)

    @property
    def widest(self) -> int:
        """The most moves in one list."""
        return min(self.slots // LISTS, MAX_MOVES)

    def with_more_slots(self, sizes: Sizes) -> Workspace:
        """The same one, if it is at the limit."""
        most = min(max(MOST_SLOTS_BYTES // sizes.slot_size, USUAL_SLOTS), MOST_SLOTS)
        return self._replace(slots=min(4 * self.slots, most))

    def with_more_heap(self) -> Workspace:
        """The same one, if it is at the limit."""
        return self._replace(heap_bytes=min(8 * self.heap_bytes, HEAP_BYTES))
