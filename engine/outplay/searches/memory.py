"""Memory from the operating system.

It costs nothing until it is touched, but Windows, `ulimit` and strict overcommit count all that is
mapped.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import mmap
import sys
from pathlib import Path

from outplay.errors import ArgumentError
from outplay.searches.abdada import BUSY_WORDS
from outplay.searches.transposition import BUCKET_WORDS, WAYS

HUGE_PAGE = 2 << 20
NEAR_BUCKETS = 16384
FIRST_BUCKETS = 4096
GROWTH = 8
MOST_BUCKETS = (1 << 31) - 1
_NO_RESERVE = getattr(mmap, "MAP_NORESERVE", 0x4000)
_POPULATE_WRITE = 23  # Linux's advice, which the mmap module does not name


class OutOfMemoryError(ArgumentError, MemoryError):
    """The system has refused memory."""

    @classmethod
    def for_(cls, what: str) -> OutOfMemoryError:
        return cls(
            f"{what} cannot be had; use a smaller table_mb or memory_mb, or fewer threads, "
            "or raise this process's limit on memory"
        )


def _mapped(size: int, sparse: bool = False) -> mmap.mmap:
    # It is private, so that a forked process gets its own.
    options = {} if sys.platform == "win32" else {"flags": mmap.MAP_PRIVATE}
    if sparse and sys.platform == "linux":
        options["flags"] |= _NO_RESERVE
    try:
        return mmap.mmap(-1, size, **options)
    except OSError as error:
        wanted = f"{-(-size >> 20):,} MiB of address space"
        raise OutOfMemoryError.for_(wanted) from error


class Region:
    """Zeroed memory. A `sparse` one may never be touched far, and has huge pages past its start."""

    def __init__(self, size: int, huge: bool = False, sparse: bool = False) -> None:
        size = -(-size // 8) * 8
        self._block = _mapped(size + huge * HUGE_PAGE, sparse)
        if huge or sparse:
            self._ask_for_huge_pages(sparse * HUGE_PAGE // 4)
        self._view(size, huge)

    def _ask_for_huge_pages(self, start: int) -> None:
        if hasattr(mmap, "MADV_HUGEPAGE"):
            with contextlib.suppress(OSError, ValueError):
                self._block.madvise(mmap.MADV_HUGEPAGE, start)

    def _view(self, size: int, is_aligned: bool = False) -> None:
        start = ctypes.addressof(ctypes.c_char.from_buffer(self._block))
        self._skip = -start % HUGE_PAGE if is_aligned else 0
        self.address = start + self._skip
        self.bytes = memoryview(self._block)[self._skip : self._skip + size]
        self.words = self.bytes.cast("q")

    def resize(self, size: int) -> None:
        """Keeps the contents, but not the address or any view. It is not for a `huge` region."""
        size = -(-size // 8) * 8
        try:
            self.words.release()
            self.bytes.release()
            if sys.platform == "linux":  # which moves the pages, and copies nothing
                with contextlib.suppress(BufferError, OSError):
                    self._block.resize(size)
            if len(self._block) != size:
                block, kept = _mapped(size), min(size, len(self._block))
                block[:kept] = memoryview(self._block)[:kept]
                self._block = block
        finally:
            self._view(len(self._block))
        if size >= 2 * HUGE_PAGE:
            self._ask_for_huge_pages(0)

    def claim(self) -> None:
        """Has the system hand over every page now. Under a hypervisor, the first touch of a huge
        page can take milliseconds, and a table that has just grown touches dozens at once."""
        if sys.platform == "linux":
            with contextlib.suppress(OSError):
                self._block.madvise(_POPULATE_WRITE, self._skip, len(self.bytes))


def physical_memory() -> int:
    import psutil

    limits = [MOST_BUCKETS * 8 * BUCKET_WORDS, psutil.virtual_memory().total]
    with contextlib.suppress(OSError, ValueError):  # a container's own limit
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return int(min(limits))


def free_memory() -> int:
    import psutil

    return min(physical_memory(), int(psutil.virtual_memory().available))


class Table:
    """The transposition table's memory.

    Only its start is used at first, so a small solve stays small and in the CPU's cache. When the
    search outgrows that part, a larger one takes over. The old entries are then mostly in the
    wrong buckets, which loses them but misleads nobody, because each carries its own check.
    """

    def __init__(self, megabytes: float, threads: int, huge: bool = True) -> None:
        if megabytes > 256 and megabytes * 2**20 > physical_memory():
            raise ArgumentError(
                f"table_mb={megabytes:g} is more than this machine's memory; "
                f"the most is {physical_memory() >> 20}"
            )
        size = int(megabytes * 2**20)
        total = max(size // (8 * BUCKET_WORDS), 1)
        # If this is 0, all share bucket 0.
        self.near_buckets = min(NEAR_BUCKETS, total // max(4, 2 * threads))
        self.far_start = threads * self.near_buckets
        self.most_buckets = total - self.far_start
        self._size, self._huge = 8 * BUCKET_WORDS * total, huge and size >= HUGE_PAGE
        self.buckets = min(FIRST_BUCKETS, self.most_buckets)
        self.nodes = self._look_at = 0  # searched with this table
        self.stored = 0  # entries, in the far part
        self.calls = self.age = 0
        self._series: int | None = None
        self.tasks = 0
        self.drawn: set[int] = set()  # the salts of searches that have met a finished draw

    @functools.cached_property
    def shared(self) -> dict[str, Region]:
        """By all the workers. It is mapped when a search first needs it."""
        return {"table": Region(self._size, self._huge), "busy": Region(8 * BUSY_WORDS)}

    @property
    def region(self) -> Region:
        return self.shared["table"]

    def begin_call(self, series: int | None = None) -> None:
        """Calls of one series count as one in the age of an entry. What earlier ones have stored
        counts for less and less, so that many small solves keep to the CPU's cache."""
        self.calls += 1
        if series is None or series != self._series:
            self.age += 1
            self.stored -= self.stored >> 3
        self._series = series

    def parts(self, thread: int) -> dict[str, int]:
        """The registers that tell a thread's worker where its parts of the table lie."""
        near = self.near_buckets
        return {"near_start": thread * near, "near_buckets": near, "far_start": self.far_start}

    def clear_marks(self) -> None:
        self.shared["busy"].bytes[:] = bytes(8 * BUSY_WORDS)

    def grow(self, more_nodes: int, more_stored: int) -> int:
        """Grows if it is half full, and returns how many nodes may pass before the next look.

        It looks only at those counts, so that a search does not depend on when it was polled.
        """
        if self.buckets == self.most_buckets:
            return 1 << 60
        nodes, stored = self.nodes + more_nodes, self.stored + more_stored
        if nodes >= self._look_at:
            if stored >= self.buckets * WAYS // 2:
                self.buckets = min(GROWTH * self.buckets, self.most_buckets)
            self._look_at = nodes + max(self.buckets * WAYS // 2 - stored, self.buckets // 4)
        return self._look_at - nodes
