"""The search's worker as a struct: one word for each register, then each array's address."""

from __future__ import annotations

import ctypes

from outplay.kernel.worker import Arrays, Registers

# Addresses that only compiled code needs. The rules' memory follows the struct.
POINTERS = (*Arrays.__annotations__, "slots", "batch", "callback")
FIELDS = (*Registers.__annotations__, *POINTERS)
OFFSETS = {name: 8 * place for place, name in enumerate(FIELDS)}
SIZE = -(-8 * len(FIELDS) // 64) * 64


class WorkerStruct(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int64) for name in FIELDS]
