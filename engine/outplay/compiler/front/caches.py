"""Compiled code calls a `functools.cache`'s function afresh. This finds where that could be seen.

A new object is not the one that was given before, and lacks what has been done to that one since.
An argument that is known by its identity may have changed since its result was remembered.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from outplay.compiler.front.pools import Field, Pool
from outplay.compiler.front.prelude import special
from outplay.compiler.ir import Where

if TYPE_CHECKING:
    from outplay.compiler.front.facts import Context
    from outplay.compiler.front.machine import Machine


@dataclass(eq=False)
class Doings:
    """Of one cached function, or of all the code outside any."""

    where: Where
    made: set[Pool] = field(default_factory=set)
    copied: set[Pool] = field(default_factory=set)  # with all that they hold
    changed: set[Pool] = field(default_factory=set)
    compared: set[Pool] = field(default_factory=set)
    read: set[Field] = field(default_factory=set)
    results: set[Pool] = field(default_factory=set)
    arguments: set[Pool] = field(default_factory=set)  # those that are known by their identity


def all_doings(context: Context) -> dict[Hashable, Doings]:
    return context.once("doings", dict)


def running(m: Machine) -> Hashable:
    """The innermost cached function that is running, or None."""
    for frame in reversed(m.frames):
        if frame.owner is special.cached:
            return frame.variables[0].key()
    return m.unit.cached


def doings(m: Machine) -> Doings:
    everyone, function = all_doings(m.context), running(m)
    if function not in everyone:
        everyone[function] = Doings(m.where)
    return everyone[function]
