"""A search's worker as a struct of words: registers, addresses, rows, then the rules' memory."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable
from typing import Any

from outplay.compiler.layout import LANE_WORDS
from outplay.kernel.lanes import LANES, ROWS
from outplay.kernel.worker import Worker, fields_of

# What only compiled code needs. As the arrays' addresses do, these last from task to task.
_OWN = ("task", "halted", "stack_floor", "slots", "batch", "callback")


class Record:
    def __init__(self, worker: type[Worker]) -> None:
        fields = fields_of(worker)
        names = [*fields.registers, *fields.arrays, *_OWN]
        self.places = {name: place for place, name in enumerate(names)}
        self.registers_size = 8 * len(fields.registers)
        self.rows_at = -(-8 * len(names) // 64) * 64
        self.size = self.rows_at + 8 * LANES * (ROWS + LANE_WORDS)
        kinds = {
            name: ctypes.c_double for name, note in fields.registers.items() if note == "float"
        }
        members = {"_fields_": [(n, kinds.get(n, ctypes.c_int64)) for n in names], "__slots__": ()}
        self.struct: Any = type(worker.__name__, (ctypes.Structure,), members)


record_of: Callable[..., Record] = functools.cache(Record)
