"""The costly entries of a long solve's tables, which pass between workers and into a checkpoint.

They only save work. They suit the compiled code that made them, and any other leaves them alone.
"""

from __future__ import annotations

from collections import deque
from time import monotonic
from typing import Any, NamedTuple

import numpy as np

from outplay.compiler.cache import kernel_version
from outplay.engine.call import Call
from outplay.searches.memory import Region
from outplay.searches.solver import SOLVER
from outplay.searches.solver.costly import RECORD, import_entries
from outplay.searches.transposition import WORK_SHIFT

MOST_KEPT, MOST_SENT = 1 << 18, 1 << 13
COSTLY_WORK = 1 << 11  # nodes
RECORD_BYTES = 8 * RECORD


class Entries(NamedTuple):
    version: str = ""
    records: bytes = b""  # the oldest first


def harvested(call: Call) -> Entries:
    """What the call's workers have kept since the last time."""
    if not call.root.entry:  # the hashes of Python's objects hold for one process
        return Entries()
    found = []
    for runner in call.state.runners.values():
        if runner.search is SOLVER:
            ring = _rows(runner.arrays["costly"].bytes)
            found.append(ring[places := np.flatnonzero(ring[:, 2])])
            ring[places] = 0
    return Entries(kernel_version(), b"".join(rows.tobytes() for rows in found))


def sow(call: Call, entries: Entries) -> None:
    """Puts them in the call's table, which takes its full size now so that it need not move."""
    table = call.state.table
    table.buckets = table.most_buckets
    if entries.records and call.root.entry and entries.version == kernel_version():
        (region := Region(len(entries.records))).bytes[:] = entries.records
        count = len(entries.records) // RECORD_BYTES
        call.look(SOLVER, import_entries, imported=region, imported_count=count)


class Stock:
    def __init__(self, entries: Entries) -> None:
        self._version, self._all, self._size = "", list[bytes](), 0
        self._recent = deque[tuple[float, bytes]]()
        self.add(entries, monotonic())

    def add(self, entries: Entries, now: float) -> None:
        if not entries.records:
            return
        if entries.version != self._version:
            self._version, self._all, self._size = entries.version, [], 0
            self._recent.clear()
        self._all.append(entries.records)
        self._size += len(entries.records)
        self._recent.append((now, _costliest(entries.records, MOST_SENT)))
        if self._size > 2 * RECORD_BYTES * MOST_KEPT:
            self.costliest()

    def costliest(self) -> Entries:
        kept = _costliest(b"".join(self._all), MOST_KEPT)
        self._all, self._size = [kept], len(kept)
        return Entries(self._version, kept)

    def recent(self, seconds: float) -> Entries:
        """The costliest of those that came in the last few seconds before the latest."""
        while self._recent and self._recent[0][0] < self._recent[-1][0] - seconds:
            self._recent.popleft()
        records = b"".join(records for _, records in self._recent)
        return Entries(self._version, _costliest(records, MOST_SENT))


def _rows(records: Any) -> Any:
    return np.frombuffer(records, "<i8").reshape(-1, RECORD)


def _costliest(records: bytes, most: int) -> bytes:
    """Among equals, the latest."""
    if len(rows := _rows(records)) <= most:
        return records
    order = np.argsort((rows[:, 2] >> WORK_SHIFT & 63).astype(np.uint8), kind="stable")
    return bytes(rows[np.sort(order[-most:])].tobytes())
