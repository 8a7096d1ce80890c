"""Memory from the operating system, which costs nothing until it is touched."""

from __future__ import annotations

import contextlib
import ctypes
import mmap
import os
import sys
from pathlib import Path

from outplay.errors import ArgumentError
from outplay.kernel.sharing import BUSY_WORDS
from outplay.kernel.table import BUCKET_WORDS, WAYS

HUGE_PAGE = 2 << 20
NEAR_BUCKETS = 16384
FIRST_BUCKETS = 4096
GROWTH = 8
MOST_BUCKETS = (1 << 31) - 1
_NO_RESERVE = getattr(mmap, "MAP_NORESERVE", 0x4000)
_POPULATE_WRITE = 23  # Linux's advice, which the mmap module does not name


class Region:
    """Zeroed memory. A `sparse` one may never be touched far, and has huge pages past its start."""

    def __init__(self, size: int, huge: bool = False, sparse: bool = False) -> None:
        size = -(-size // 8) * 8
        # It is private, so that a forked process gets its own.
        options = {} if sys.platform == "win32" else {"flags": mmap.MAP_PRIVATE}
        if sparse and sys.platform == "linux":
            options["flags"] |= _NO_RESERVE
        try:
            block = mmap.mmap(-1, size + huge * HUGE_PAGE, **options)
        except OSError as error:
            raise ArgumentError(
                f"{size >> 20:,} MiB of address space cannot be had ({error.strerror}); "
                "use a smaller table_mb or memory_mb, or fewer threads"
            ) from None
        if (huge or sparse) and hasattr(mmap, "MADV_HUGEPAGE"):
            with contextlib.suppress(OSError, ValueError):
                block.madvise(mmap.MADV_HUGEPAGE, sparse * HUGE_PAGE // 4)
        start = ctypes.addressof(ctypes.c_char.from_buffer(block))
        skip = -start % HUGE_PAGE if huge else 0
        self.address = start + skip
        self.bytes = memoryview(block)[skip : skip + size]
        self.words = self.bytes.cast("q")
        self._block, self._skip = block, skip

    def claim(self) -> None:
        """Has the system hand over every page now. Under a hypervisor, the first touch of a huge
        page can take milliseconds, and a table that has just grown touches dozens at once."""
        if sys.platform == "linux":
            with contextlib.suppress(OSError):
                self._block.madvise(_POPULATE_WRITE, self._skip, len(self.bytes))

    def release(self, start: int) -> None:
        """Gives back the memory from this byte on, which must not be used again."""
        start += self._skip
        if hasattr(mmap, "MADV_DONTNEED"):
            with contextlib.suppress(OSError, ValueError):
                self._block.madvise(mmap.MADV_DONTNEED, start + -start % mmap.PAGESIZE)


def physical_memory() -> int:
    limits = [MOST_BUCKETS * 8 * BUCKET_WORDS]
    with contextlib.suppress(AttributeError, OSError, ValueError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    with contextlib.suppress(OSError, ValueError):  # a container's own limit
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(limits)


def free_memory() -> int:
    limits = [physical_memory()]
    with contextlib.suppress(OSError, IndexError, ValueError):
        limits.append(
            int(Path("/proc/meminfo").read_text().split("MemAvailable:")[1].split()[0]) << 10
        )
    return min(limits)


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
        self.near_buckets = min(
            NEAR_BUCKETS, total // max(4, 2 * threads)
        )  # if 0, all share bucket 0
        self.far_start = threads * self.near_buckets
        self.most_buckets = total - self.far_start
        self.region = Region(8 * BUCKET_WORDS * total, huge and size >= HUGE_PAGE)
        self.shared = {"table": self.region, "busy": Region(8 * BUSY_WORDS)}  # by all the workers
        self.buckets = min(FIRST_BUCKETS, self.most_buckets)
        self.nodes = self._look_at = 0  # searched with this table
        self.stored = 0  # entries, in the far part
        self.calls = 0
        self.tasks = 0
        self.drawn: set[int] = set()  # the salts of searches that have met a finished draw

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
