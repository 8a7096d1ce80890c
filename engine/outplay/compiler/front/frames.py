"""A function that is being run, and one that is set aside."""

from __future__ import annotations

import functools
import sys
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from outplay.compiler.front.bytecode import Routine
from outplay.compiler.front.values import NULL, Part, Parts, Value, kind

_TRUSTED = ("outplay.compiler.", "outplay.game.contract", "outplay.game.scores")


def is_ours(kind: type) -> bool:
    return kind.__module__.startswith(_TRUSTED)


def is_trusted(function: FunctionType) -> bool:
    """Whether this is the library's own code, which the cache's key already covers."""
    return str(function.__globals__.get("__name__")).startswith(_TRUSTED)


@functools.lru_cache(maxsize=1024)
def _is_users(function: FunctionType) -> bool:
    """Whether its lines are worth showing in an error."""
    package = str(function.__globals__.get("__name__")).partition(".")[0]
    theirs = package in sys.stdlib_module_names or package.startswith(("numpy", "namedtuple_"))
    theirs |= function.__code__.co_filename == "<string>" and function.__name__.startswith("__")
    theirs |= function.__globals__.get("__name__") in (
        "outplay.game.base",
        "outplay.adapters.easyai",
    )
    return not theirs and not is_trusted(function)


@dataclass
class Frame:
    routine: Routine
    owner: FunctionType  # whose globals it sees
    pc: int
    variables: list[Value]
    stack: list[Value]
    generator: Value = NULL  # where it is kept while paused
    discards: bool = False  # its caller does not want its result

    def __post_init__(self) -> None:
        self.is_users = _is_users(self.owner)

    def pause(self) -> Paused:
        live = self.routine.live[self.pc]
        kept = tuple(
            [held if live >> slot & 1 else NULL for slot, held in enumerate(self.variables)]
        )
        place = self.routine, self.owner, self.pc
        return Paused(*place, kept, tuple(self.stack), self.generator, self.discards)


@kind
class Paused(Value):
    """A frame that is not running, with only the variables that it will still read."""

    routine: Routine
    owner: Any  # a function
    pc: int
    variables: Parts[Value]
    stack: Parts[Value]
    generator: Part[Value]
    discards: bool

    def resume(self) -> Frame:
        place = self.routine, self.owner, self.pc
        return Frame(*place, [*self.variables], [*self.stack], self.generator, self.discards)
