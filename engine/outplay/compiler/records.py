"""A search's worker as a struct of words: its registers, then addresses, then the rules' memory."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable
from typing import Any

from outplay.kernel.worker import Worker, fields_of

# What only compiled code needs. As the arrays' addresses do, these last from task to task.
_OWN = ("task", "halted", "stack_floor", "slots", "batch", "callback")


class Record:
    def __init__(self, worker: type[Worker]) -> None:
        fields = fields_of(worker)
        names = [*fields.registers, *fields.arrays, *_OWN]
        self.places = {name: place for place, name in enumerate(names)}
        self.registers_size = 8 * len(fields.registers)
        self.size = -(-8 * len(names) // 64) * 64
        members = {"_fields_": [(name, ctypes.c_int64) for name in names], "__slots__": ()}
        self.struct: Any = type(worker.__name__, (ctypes.Structure,), members)


record_of: Callable[..., Record] = functools.cache(Record)
