"""Finds the program that fits a game, or has one made.

A program has the game's unchanging attributes built in as constants. When one class keeps arriving
with new values for them, such as a new maze each time, those attributes become parameters instead,
so that the class is not compiled once for every instance.
"""

from __future__ import annotations

import functools
import json
import linecache
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from outplay.compiler import cache, ir
from outplay.compiler.ir import Refusal, Site, Where
from outplay.compiler.lookups import Lookups, Step, Watch, describe, digest
from outplay.compiler.program import Blueprint, Program, compiling
from outplay.compiler.schemas import Misfit
from outplay.errors import CompileError, IntegerOverflowError
from outplay.kernel.contract import SETTINGS
from outplay.states import attributes

SPECIALISATIONS = 2  # programs for one class, before its differing constants become parameters
MOST_ON_DISK = 48
MOST_REFUSALS = 8

Packed = tuple[bytes, dict[int, bytes]]  # a game's state, and its parameters


@dataclass
class Entry:
    """A program and the quick test of whether it still applies."""

    program: Program
    watch: Watch


@dataclass
class Shelf:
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
_shelf: Callable[[type], Shelf] = functools.lru_cache(maxsize=128)(lambda kind: Shelf())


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
    shelf, own = _shelf(type(game)), attributes(game)
    for entry in shelf.entries:
        applies = entry.watch.admits(game, own) and entry.watch.class_unchanged()
        if applies and (packed := _packed(entry.program, game)):
            return entry, packed
    with compiling:
        return _shelve(shelf, game, _find_slowly(shelf, game))


def _packed(program: Program, game: Any) -> Packed | None:
    packer = program.packer
    try:
        return packer.pack(game), packer.pack_parameters(game) if packer.parameters else {}
    except Misfit:
        return None


def _shelve(shelf: Shelf, game: Any, program: Program) -> tuple[Entry, Packed]:
    lookups, packed = Lookups(game), _packed(program, game)
    if packed is None:
        reason = "its state holds one list twice, as `[[0] * 3] * 3` does; make each row separately"
        raise CompileError(explain(game, reason, None))
    lookups.replay(program.steps)
    others = [entry for entry in shelf.entries if entry.program.name != program.name]
    entry = Entry(program, Watch(lookups))
    shelf.entries = sorted([entry, *others], key=lambda e: bool(e.program.packer.parameters))
    return entry, packed


def _prefix(game: Any) -> str:
    kind = type(game)
    methods = [describe(getattr(kind, name, None)) for name in ("moves", "perform", "value")]
    return f"rules-{digest(cache.toolchain(), kind.__qualname__, methods)}-"


def _stored(game: Any) -> list[Program]:
    found = []
    for name in cache.names(_prefix(game))[:MOST_ON_DISK]:
        if content := cache.read(name):
            found.append(Program(Blueprint(**json.loads(content)), digest(content)))
    return found


def _shape_of(game: Any) -> str:
    """What a refusal may depend on besides the lookups."""
    return digest([(name, type(value).__name__) for name, value in attributes(game).items()])


def _find_slowly(shelf: Shelf, game: Any) -> Program:
    for shape, steps, message in shelf.refusals:
        if shape == _shape_of(game) and Lookups(game).replay(steps):
            raise CompileError(message)
    loaded = [entry.program for entry in shelf.entries]
    parameters, outgrown = _differing(game, loaded), None
    for program in (*loaded, *_stored(game)):
        general = program.packer.parameters and not parameters and program not in loaded
        if not general and Lookups(game).replay(program.steps):
            if _packed(program, game) is not None:
                return program
            outgrown = outgrown or program
    if parameters:
        try:
            return _make(shelf, game, parameters, outgrown, None)
        except CompileError:  # the rules need one of them to be constant
            shelf.refusals.pop()
    return _make(shelf, game, set(), outgrown, None)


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
        steps = [step for step in program.steps if step.how == "own" and step.name in own]
        changed = {s.name for s in steps if s.digest != digest(describe(own[s.name]), None)}
        names |= changed | program.packer.parameters.keys()
        relatives += SPECIALISATIONS if program.packer.parameters else bool(changed)
    return names - set(SETTINGS) if relatives >= SPECIALISATIONS else set()


def _make(
    shelf: Shelf, game: Any, parameters: set[str], earlier: Program | None, caps: Any
) -> Program:
    from outplay.compiler.lowering import lower

    try:
        program = Program(lower(game, parameters, earlier, caps))
    except Refusal as refusal:
        raise shelf.refuse(game, refusal.steps, refusal.reason, refusal.where) from None
    except Exception as error:  # Python still gives the right answer
        raise shelf.refuse(game, [], f"the compiler itself failed, with {error!r}", None) from error
    cache.write(f"{_prefix(game)}{program.name}.outplay", program.to_bytes())
    return program


def widen(game: Any, program: Program, site: Site) -> None:
    """Replaces a program whose integers overflowed with one that has wider ones."""
    from outplay.compiler.lowering import WIDEST_BOARD
    from outplay.compiler.ranges import Caps

    board, counter = program.blueprint.caps
    if site.kind == ir.COUNTER_OVERFLOW and counter < board:
        caps = Caps(board, WIDEST_BOARD)
    elif board < WIDEST_BOARD:
        caps = Caps(128 if board < 128 else WIDEST_BOARD, counter)
    else:
        raise IntegerOverflowError(
            f"{site.where.file}, line {site.where.line}: an integer grew past 256 bits; "
            "mask it, or search with compiled=False"
        )
    with compiling:
        shelf = _shelf(type(game))
        wider = _make(shelf, game, set(program.packer.parameters), program, caps)
        shelf.entries = [entry for entry in shelf.entries if entry.program is not program]
        _shelve(shelf, game, wider)


def reject(game: Any, program: Program, site: Site) -> CompileError:
    """Gives up on a program that has met something only Python can do."""
    reason = site.reason or "compiled code cannot follow this line"
    with compiling:
        shelf = _shelf(type(game))
        shelf.entries = [entry for entry in shelf.entries if entry.program is not program]
        return shelf.refuse(game, program.steps, reason, site.where)
