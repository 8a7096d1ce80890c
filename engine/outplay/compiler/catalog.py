"""Finds the program that fits a game, or has one made.

A program has the game's unchanging attributes built in as constants. When one class keeps arriving
with new values for them, such as a new maze each time, those attributes become parameters instead,
so that the class is not compiled once for every instance.
"""

from __future__ import annotations

import functools
import json
import linecache
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from outplay.compiler import cache
from outplay.compiler.descriptions import describe, is_data
from outplay.compiler.ir import Fault, Refusal, Site, Where
from outplay.compiler.lookups import How, Lookups, Step
from outplay.compiler.program import Blueprint, Program
from outplay.compiler.schemas import Misfit
from outplay.compiler.turns import in_turn
from outplay.compiler.watch import Watch
from outplay.errors import CompileError, IntegerOverflowError
from outplay.model.codecs.base import digest
from outplay.model.contract import SETTINGS
from outplay.model.states import attributes

SPECIALISATIONS = 2  # programs for one class, before its differing constants become parameters
MOST_ON_DISK = 48
MOST_REFUSALS = 8
PYTHONS = (3, 11), (3, 15)  # the first and the last whose bytecode `front` knows

Packed = tuple[bytes, dict[int, bytes]]  # a game's state, and its parameters


@dataclass
class Entry:
    """A program and the quick test of whether it still applies."""

    program: Program
    watch: Watch


@dataclass
class ClassPrograms:
    entries: list[Entry] = field(default_factory=list)
    refusals: list[tuple[str, list[Step], str]] = field(default_factory=list)

    def refuse(
        self, game: Any, steps: list[Step], reason: str, where: Where | None
    ) -> CompileError:
        """Remembers why a game does not compile, so that it is not tried at every call."""
        message = explain(game, reason, where)
        self.refusals = [*self.refusals[-MOST_REFUSALS:], (_shape_of(game), steps, message)]
        return CompileError(message)


# Each of the most recently searched classes has one.
_programs_of: Callable[[type], ClassPrograms] = functools.lru_cache(maxsize=128)(
    lambda kind: ClassPrograms()
)


def explain(game: object, reason: str, where: Where | None) -> str:
    name = type(game).__name__
    if where is None:
        return f"{name} cannot be compiled: {reason}"
    source = linecache.getline(where.file, where.line).strip()
    return f"{name} cannot be compiled: {where.file}, line {where.line}: {reason}" + (
        f"\n    {source}" if source else ""
    )


def find(game: Any) -> tuple[Entry, Packed]:
    """The game's program and its packed state. Raises CompileError if it can have none."""
    known, own = _programs_of(type(game)), attributes(game)
    for entry in known.entries:
        applies = entry.watch.admits(game, own) and entry.watch.class_unchanged()
        if applies and (packed := _packed(entry.program, game)):
            return entry, packed
    _require_known_python()
    return in_turn(lambda: _keep(known, game, *_find_slowly(known, game)))()


class UnknownPython(CompileError):
    """No game compiles in this process."""


def _require_known_python() -> None:
    """An operation can keep its name and change its meaning, so a new version is not even tried."""
    name, version = sys.implementation.name, sys.version_info[:2]
    if name != "cpython" or not PYTHONS[0] <= version <= PYTHONS[1]:
        first, last = ("{}.{}".format(*known) for known in PYTHONS)
        raise UnknownPython(
            f"no game can be compiled: this outplay knows the bytecode of CPython {first} to "
            f"{last}, not of {name} {version[0]}.{version[1]}; upgrade outplay, or use one of those"
        )


def _packed(program: Program, game: Any) -> Packed | None:
    packer = program.packer
    try:
        return packer.pack(game), packer.pack_parameters(game) if packer.parameters else {}
    except Misfit:
        return None


def _keep(
    known: ClassPrograms, game: Any, program: Program, lookups: Lookups
) -> tuple[Entry, Packed]:
    packer = program.packer
    entry = Entry(program, Watch(lookups, packer.lists, [*packer.parameters]))
    others = [entry for entry in known.entries if entry.program.name != program.name]
    known.entries = sorted([entry, *others], key=lambda e: bool(e.program.packer.parameters))
    if reason := entry.watch.sharing(attributes(game)):
        raise CompileError(explain(game, reason, None))
    return entry, (packer.pack(game), packer.pack_parameters(game))


def _prefix(game: Any) -> str:
    kind = type(game)
    methods = [describe(getattr(kind, name, None)) for name in ("moves", "perform", "value")]
    return f"rules-{digest(cache.toolchain(), kind.__qualname__, methods)}-"


def _stored(game: Any) -> Iterator[Blueprint]:
    for name in cache.names(_prefix(game))[:MOST_ON_DISK]:
        if content := cache.read(name):
            yield Blueprint(**json.loads(content))


def _shape_of(game: Any) -> str:
    """What a refusal may depend on besides the lookups."""
    return digest([(name, type(value).__name__) for name, value in attributes(game).items()])


def _find_slowly(known: ClassPrograms, game: Any) -> tuple[Program, Lookups]:
    for shape, steps, message in known.refusals:
        if shape == _shape_of(game) and Lookups(game).replay(steps):
            raise CompileError(message)
    loaded = [entry.program for entry in known.entries]
    parameters, outgrown = _differing(game, loaded), None
    for program, lookups in _applying(game, loaded, general=bool(parameters)):
        if _packed(program, game) is not None:
            return program, lookups
        outgrown = outgrown or program
    if parameters:
        try:
            return _make(known, game, parameters, outgrown, None)
        except CompileError:  # the rules need one of them to be constant
            known.refusals.pop()
    return _make(known, game, set(), outgrown, None)


def _applying(game: Any, loaded: list[Program], general: bool) -> Iterator[tuple[Program, Lookups]]:
    """The programs for these rules and constants, from memory and then from disk."""
    for program in loaded:
        if (lookups := Lookups(game)).replay(program.steps):
            same = program.classes == [kind for kind in lookups.found if isinstance(kind, type)]
            yield program if same else Program(program.blueprint, lookups.found), lookups
    for blueprint in _stored(game):
        if (general or not blueprint.parameters) and (lookups := Lookups(game)).replay(
            blueprint.steps
        ):
            yield Program(blueprint, lookups.found), lookups


def _differing(game: Any, programs: list[Program]) -> set[str]:
    """The constant attributes in which this game differs from the last few of its class."""
    if game.SPECIALISE:
        return set()
    own, names, relatives = attributes(game), set(), 0
    for program in programs:
        try:
            program.packer.pack(game)
        except Misfit:
            continue
        steps = [step for step in program.steps if step.how is How.OWN and step.name in own]
        changed = {s.name for s in steps if is_data(own[s.name]) and not _finds(game, s)}
        names |= changed | program.packer.parameters.keys()
        relatives += SPECIALISATIONS if program.packer.parameters else bool(changed)
    return names - set(SETTINGS) if relatives >= SPECIALISATIONS else set()


def _finds(game: Any, step: Step) -> bool:
    lookups = Lookups(game)
    lookups.take(step.how, type(game), step.name)
    return lookups.steps[1].digest == step.digest


def _make(
    known: ClassPrograms, game: Any, parameters: set[str], earlier: Program | None, caps: Any
) -> tuple[Program, Lookups]:
    from outplay.compiler.lowering import lower

    try:
        blueprint, lookups = lower(game, parameters, earlier, caps), Lookups(game)
        if not lookups.replay(blueprint.steps):
            raise Refusal("something that its rules look up is different each time")
    except Refusal as refusal:
        raise known.refuse(game, refusal.steps, refusal.reason, refusal.where) from None
    except Exception as error:  # Python still gives the right answer
        if os.environ.get("OUTPLAY_DEBUG"):
            raise
        raise known.refuse(game, [], f"the compiler itself failed, with {error!r}", None) from error
    program = Program(blueprint, lookups.found)
    cache.write(f"{_prefix(game)}{program.name}.outplay", blueprint.to_bytes())
    return program, lookups


@in_turn
def widen(game: Any, program: Program, site: Site) -> None:
    """Replaces a program whose integers overflowed with one that has wider ones."""
    from outplay.compiler.lowering import WIDEST_BOARD
    from outplay.compiler.ranges import Caps

    board, counter = program.blueprint.caps
    if site.fault is Fault.COUNTER_OVERFLOW and counter < board:
        caps = Caps(board, WIDEST_BOARD)
    elif board < WIDEST_BOARD:
        caps = Caps(128 if board < 128 else WIDEST_BOARD, counter)
    else:
        raise IntegerOverflowError(
            f"{site.where.file}, line {site.where.line}: an integer grew past 256 bits; "
            "mask it, or search with compiled=False"
        )
    known = _programs_of(type(game))
    wider = _make(known, game, set(program.packer.parameters), program, caps)
    known.entries = [entry for entry in known.entries if entry.program is not program]
    _keep(known, game, *wider)


@in_turn
def reject(game: Any, program: Program, site: Site) -> CompileError:
    """Gives up on a program that has met something only Python can do."""
    reason = site.reason or "compiled code cannot follow this line"
    known = _programs_of(type(game))
    known.entries = [entry for entry in known.entries if entry.program is not program]
    return known.refuse(game, program.steps, reason, site.where)
