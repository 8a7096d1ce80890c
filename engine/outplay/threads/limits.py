"""What other libraries reserve for each thread, in a process whose memory `ulimit` bounds."""

from __future__ import annotations

import contextlib
import ctypes
import os
import sys

BLAS_THREAD_BYTES = 80 << 20  # its stack and buffer, in NumPy's copy of OpenBLAS and in SciPy's
BLAS_SHARE = 1 / 8  # of the limit
_ARENA_MAX, _ARENAS = -8, 2  # glibc's setting, which bounds the 64 MiB that it reserves a thread


def spare_address_space() -> None:
    """With no limit, or where the user has chosen, it changes nothing."""
    if sys.platform != "linux":
        return
    import resource

    limits = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    if not (limits := [limit for limit in limits if limit != resource.RLIM_INFINITY]):
        return
    if "MALLOC_ARENA_MAX" not in os.environ:
        with contextlib.suppress(AttributeError, OSError):
            ctypes.CDLL(None).mallopt(_ARENA_MAX, _ARENAS)
    # OpenBLAS starts a thread for each core when it is loaded, and ends the process if it cannot.
    threads = max(int(min(limits) * BLAS_SHARE) // BLAS_THREAD_BYTES, 1)
    if threads < (os.cpu_count() or 1) and "OMP_NUM_THREADS" not in os.environ:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", str(threads))
