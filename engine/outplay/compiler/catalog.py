"""Finds the program that fits a game, or has one made.

A program has the game's unchanging attributes built in as constants. When one class keeps arriving
with new values for them, such as a new maze each time, those attributes become parameters instead,
so that the class is not compiled once for every instance.

A program that a search has outgrown is kept beside the wider one, and is tried first, because it is
faster for every search that it can hold.
"""

from __future__ import annotations

import contextlib
import functools
import json
import linecache
import operator
import os
import sys
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from typing import Any

from outplay.compiler import cache
from outplay.compiler.availability import load_llvm, require_compiler
from outplay.compiler.domains import TOO_LONG
from outplay.compiler.foresight import for_whole_games
from outplay.compiler.forms import Misfit
from outplay.compiler.ir import LARGE_MOVE, MIXED, NO_TABLES, OUTGROWN, Fault, Refusal, Site, Where
from outplay.compiler.lock import with_compiler_lock
from outplay.compiler.lookups import Lookups, Step, steps_from
from outplay.compiler.packing import Packed
from outplay.compiler.program import (
    MOST_ROOM,
    WIDEST_BOARD,
    Blueprint,
    Capacity,
    Caution,
    Program,
    room_for,
)
from outplay.compiler.texts import LONGEST
from outplay.compiler.watch import Watch
from outplay.errors import CompileError, IntegerOverflowError
from outplay.game import chance
from outplay.game.claims import disowned
from outplay.game.codecs.base import digest
from outplay.game.contract import SETTINGS
from outplay.game.fingerprints import code_key
from outplay.game.spec import Spec, spec_of
from outplay.game.states import attributes, is_array

SPECIALISATIONS = 2  # programs for one class, before its differing constants become parameters
MOST_ON_DISK = 48
MOST_REFUSALS = 8
MOST_LISTED = 6  # other lines that would not compile


@dataclass(eq=False, repr=False)
class Entry:
    """A program and the quick test of whether it still applies."""

    program: Program
    watch: Watch
    chance: str | None = None  # if it shuffles: what else that was found to decide
    is_outgrown: bool = False  # some search has needed a wider one
    was_asked: bool = False  # to see that its questions only fill caches
    spec: Spec = field(init=False)  # but a position may hold chance that the rules do not name
    tried_salts: set[int] = field(default_factory=set)  # with which its hooks were tried

    def packed(self, game: Any) -> Packed | None:
        """None unless the quick test shows that the program is for this game."""
        own, watch = attributes(game), self.watch
        return (
            _packed(self, game, own)
            if watch.admits(game, own) and watch.class_unchanged()
            else None
        )


@dataclass(eq=False, repr=False)
class ClassPrograms:
    entries: list[Entry] = field(default_factory=list)
    refusals: list[tuple[str, list[Step], str]] = field(default_factory=list)

    def refuse(
        self, game: Any, steps: list[Step], reason: str, where: Where | None, others: list[Site]
    ) -> CompileError:
        """Remembers why a game does not compile, so that it is not tried at every call."""
        return self.remember(game, steps, explain(game, reason, where, others))

    def remember(self, game: Any, steps: list[Step], message: str) -> CompileError:
        self.refusals = [*self.refusals[-MOST_REFUSALS:], (outline(game), steps, message)]
        return CompileError(message)


# Each of the most recently searched classes has one.
_programs_of: Callable[[type], ClassPrograms] = functools.lru_cache(maxsize=128)(
    lambda kind: ClassPrograms()
)


def explain(game: object, reason: str, where: Where | None, others: list[Site]) -> str:
    def shown(reason: str, where: Where | None) -> str:
        if where is None:
            return reason
        source = linecache.getline(where.file, where.line).strip()
        head = f"{where.file}, line {where.line}: {reason}"
        return f"{head}\n    {source}" if source else head

    more = [*{site.where: site for site in reversed(others) if site.where != where}.values()][::-1]
    lines = [f"Also in the way: {shown(site.reason, site.where)}" for site in more[:MOST_LISTED]]
    return "\n".join([f"{type(game).__name__} cannot be compiled: {shown(reason, where)}", *lines])


def find(game: Any, outgrown: Container[str] = (), plain: bool = False) -> tuple[Entry, Packed]:
    """The game's program, unless its name is `outgrown`, and its packed state.

    A `plain` one keeps all of the state in Python's own shape, as stable hashes need.
    Raises CompileError if it can have none.
    """
    known = _programs_of(type(game))
    for entry in known.entries:
        if _serves(entry.program, outgrown, plain) and (packed := entry.packed(game)):
            return entry, packed
    require_compiler()
    return with_compiler_lock(
        lambda: _keep(known, game, _find_slowly(known, game, outgrown, plain))
    )()


def _serves(program: Program, outgrown: Container[str], plain: bool) -> bool:
    return program.name not in outgrown and (program.is_plain or not plain)


def packed_for(entry: Entry, game: Any) -> Packed | None:
    """Another position as this program holds it, or None if the program could not reach it."""
    if entry.watch.admits(game, attributes(game)) or Lookups(game).replay(entry.program.steps):
        with contextlib.suppress(Misfit):
            return entry.program.packer.pack(game)
    return None


def _packed(entry: Entry, game: Any, own: dict[str, Any]) -> Packed | None:
    try:
        packed = entry.program.packer.pack(game)
    except Misfit:
        return None
    return None if packed.changing and entry.watch.shares(own, packed.changing) else packed


def _keep(known: ClassPrograms, game: Any, entry: Entry) -> tuple[Entry, Packed]:
    allows = entry.program.allows_chance
    entry.spec = spec_of(game)._replace(
        has_chance=allows and chance.is_named(game), allows_chance=allows
    )
    others = [other for other in known.entries if other.program.name != entry.program.name]
    known.entries = sorted(
        [entry, *others], key=lambda one: (bool(one.program.blueprint.loose), _width(one.program))
    )
    if not (packed := _packed(entry, game, attributes(game))):
        raise CompileError(explain(game, "its state is also held by a constant; copy it", None, []))
    for memo in entry.watch.memos:
        if memo.is_stale():
            name = getattr(memo.wrapper, "__name__", "a function")
            reason = f"the cache of {name} holds a result that it would no longer give"
            raise CompileError(explain(game, f"{reason}; call {name}.cache_clear()", None, []))
    return entry, packed


def _prefix(game: Any) -> str:
    key = digest(cache.rules_version(), type(game).__qualname__, code_key(game), disowned(game))
    return f"rules-{key}-"


def _width(program: Program) -> str:
    """A narrower program's sorts first."""
    return "{:03}.{:03}.{:08}.{}.{}.{}.{}.{:08}".format(*program.limits, program.sizes.room)


def _stored(game: Any) -> Iterator[Blueprint]:
    """The narrowest first, and of those the newest."""
    names = cache.names(_prefix(game))[:MOST_ON_DISK]
    for name in sorted(names, key=lambda name: name.split("-")[2]):
        if content := cache.read(name):
            yield Blueprint(**json.loads(content))


def _find_slowly(known: ClassPrograms, game: Any, avoided: Container[str], plain: bool) -> Entry:
    own_shape = known.refusals and outline(game)
    for shape, steps, message in known.refusals:
        if shape == own_shape and Lookups(game).replay(steps):
            raise CompileError(message)
    loaded = [entry.program for entry in known.entries]
    loose = _differing(game, [entry.program for entry in known.entries if not entry.is_outgrown])
    outgrown = None
    for program, lookups in _applying(game, loaded, general=bool(loose)):
        if not _serves(program, avoided, plain):
            continue
        if _packed(entry := Entry(program, Watch(lookups)), game, attributes(game)):
            return entry
        if roomier := _roomier(program, lookups, game):
            return roomier
        outgrown = outgrown or program
    if loose:
        refusals = known.refusals
        try:
            entry = _make(known, game, loose, outgrown, None, plain)
            if len(entry.program.refusals()) <= max(len(one.refusals()) for one in loaded):
                return entry
        except CompileError:  # the rules need one of them to be constant
            known.refusals = refusals
    return _make(known, game, frozenset(), outgrown, None, plain)


def _roomier(program: Program, lookups: Lookups, game: Any) -> Entry | None:
    """If all that the game lacks is room."""
    if not 0 < program.sizes.room < MOST_ROOM:
        return None
    entry = Entry(program.with_room(MOST_ROOM, lookups.found), Watch(lookups))
    if not (packed := _packed(entry, game, attributes(game))):
        return None
    room = room_for(len(packed.state) - program.sizes.flat_size)
    return Entry(program.with_room(room, lookups.found), entry.watch)


def _replayed(game: Any, steps: list[Step]) -> Lookups | None:
    lookups = Lookups(game)
    return lookups if lookups.replay(steps) and not lookups.is_reordered else None


def _applying(game: Any, loaded: list[Program], general: bool) -> Iterator[tuple[Program, Lookups]]:
    """The programs for these rules and constants, from memory and then from disk."""
    for program in loaded:
        if lookups := _replayed(game, program.steps):
            same = program.suits(lookups.found)
            yield program if same else Program(program.blueprint, lookups.found), lookups
    for blueprint in _stored(game):
        if type(game) in chance.met_in and not blueprint.allows_chance:
            continue
        if (general or not blueprint.loose) and (lookups := _replayed(game, blueprint.steps)):
            yield Program(blueprint, lookups.found), lookups


def _differing(game: Any, programs: list[Program]) -> frozenset[str]:
    """The constants in which this game differs from the last few of its class."""
    names, relatives = set[str](), 0
    for program in () if game.SPECIALISE else programs:
        if Lookups(game).replay(program.steps, changed := set[str]()):
            try:
                program.packer.pack(game)
            except Misfit as misfit:
                if not misfit.args and not changed:
                    continue
                changed.update(*misfit.args)
            names |= changed | {*program.blueprint.loose}
            relatives += SPECIALISATIONS if program.blueprint.loose else bool(changed)
    settings = {*SETTINGS, *(f"@{name}" for name in SETTINGS)}
    return frozenset(names - settings if relatives >= SPECIALISATIONS else ())


def _make(
    known: ClassPrograms,
    game: Any,
    loose: frozenset[str],
    earlier: Program | None,
    limits: Capacity | None,
    plain: bool = False,
) -> Entry:
    asked = outline(game), sorted(loose), limits or (earlier and earlier.limits), plain
    prefix = f"refusal-{digest(_prefix(game), asked)}-"
    for name in cache.names(prefix)[:MOST_REFUSALS]:
        rows, message = json.loads(cache.read(name) or "[[], null]")
        if message and Lookups(game).replay(steps := steps_from(rows)):
            raise known.remember(game, steps, message)
    load_llvm()
    from outplay.compiler.lowering import lower

    def made(wider: Capacity | None) -> tuple[Program, Lookups]:
        blueprint, lookups = lower(game, loose, earlier, wider or limits, plain), Lookups(game)
        if not lookups.replay(blueprint.steps):
            raise Refusal("something that its rules look up is different each time")
        return Program(blueprint, lookups.found), lookups

    try:
        program, lookups = made(None) if earlier or loose else for_whole_games(game, made)
    except Refusal as no:
        refusal = known.refuse(game, no.steps, no.reason, no.where, no.others)
        # One with no line may be due to what the state shares. A tracer uses up the time allowed.
        if no.steps and no.where and not (sys.gettrace() or sys.getprofile()):
            content = json.dumps([no.steps, str(refusal)]).encode()
            cache.write(f"{prefix}{digest(content)}.outplay", content)
        raise refusal from None
    except MemoryError:  # which says nothing of the rules
        raise
    except Exception as error:  # Python still gives the right answer
        if os.environ.get("OUTPLAY_DEBUG"):
            raise
        reason = f"the compiler itself failed, with {error!r}"
        if isinstance(error, RecursionError | OSError):  # the next call may fare better
            raise CompileError(explain(game, reason, None, [])) from error
        raise known.refuse(game, [], reason, None, []) from error
    name = f"{_prefix(game)}{_width(program)}-{program.name}.outplay"
    cache.write(name, program.blueprint.to_bytes())
    return Entry(program, Watch(lookups))


@with_compiler_lock
def widen(game: Any, program: Program, site: Site) -> None:
    """Finds or makes a program with wider integers, more room or tables, or raises CompileError."""
    board, counter, room, _, caution, growth, _ = limits = program.limits
    state_room = program.sizes.room
    if site.reason == OUTGROWN:
        limits = limits._replace(caution=caution + 1)
    elif site.reason == MIXED:
        limits = limits._replace(mixing=1)
    elif site.reason == TOO_LONG:
        limits = limits._replace(growth=growth + 1)
    elif site.fault in (Fault.RAISES, Fault.NEEDS_PYTHON):
        limits = limits._replace(caution=max(program.blueprint.plainness + 1, Caution.NO_GUESSES))
    elif site.reason == NO_TABLES:
        limits = limits._replace(tables=1)
    elif site.fault is Fault.NO_ROOM:
        if (room if site.reason == LARGE_MOVE else program.sizes.room) >= MOST_ROOM:
            reason = f"a position or a move takes more than {MOST_ROOM >> 20} MiB"
            raise CompileError(explain(game, reason, None, program.refusals()))
        if site.reason == LARGE_MOVE:
            limits = limits._replace(room=min(8 * room, MOST_ROOM))
        else:
            state_room *= 4
    elif site.fault is Fault.COUNTER_OVERFLOW and counter < board:
        limits = limits._replace(counter=WIDEST_BOARD)
    elif board < WIDEST_BOARD:
        limits = limits._replace(board=128 if board < 128 else WIDEST_BOARD)
    else:
        raise IntegerOverflowError(
            f"{site.where.file}, line {site.where.line}: an integer grew past 256 bits; "
            "mask it, or search with compiled=False"
        )
    known, loose = _programs_of(type(game)), frozenset(program.blueprint.loose)
    for entry in known.entries:
        entry.is_outgrown |= entry.program is program
    for other, lookups in _applying(game, [entry.program for entry in known.entries], bool(loose)):
        if all(map(operator.ge, other.limits, limits)):
            if 0 < other.sizes.room < state_room:
                other = other.with_room(state_room, lookups.found)
            if _packed(entry := Entry(other, Watch(lookups)), game, attributes(game)):
                break
    else:  # a refusal is not remembered here, as the narrow program still serves smaller searches
        entry = _make(ClassPrograms(), game, loose, program, limits)
    _keep(known, game, entry)


@with_compiler_lock
def allow_chance(game: Any) -> None:
    """Gives up the programs of a class that has shown chance where none was expected."""
    chance.met_in.add(type(game))
    known = _programs_of(type(game))
    known.entries = [entry for entry in known.entries if entry.program.blueprint.allows_chance]


# What the refusal of a game may owe to its position, besides its rules and their constants.


SMALL = 256  # items, or bits of an integer
_CONTAINERS = list, tuple, set, frozenset


def outline(game: Any) -> str:
    """The kinds of value under each attribute, and roughly how many there are.

    It seldom changes in the course of a game, so rules that are refused are not tried at each move.
    """
    return digest([(name, _outline(value, game)) for name, value in attributes(game).items()])


def _outline(value: Any, game: Any) -> tuple[list[str], int]:
    kinds, seen, waiting, count = set[str](), {id(game)}, [value], 0
    while waiting:
        value, count = waiting.pop(), count + 1
        kinds.add(type(value).__name__ + (" past the limits" if _is_extreme(value) else ""))
        if isinstance(value, int | float | str) or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, dict):
            waiting += [*dict.keys(value), *dict.values(value)]
        elif isinstance(value, _CONTAINERS):
            waiting += value
        elif isinstance(size := getattr(type(value), "nbytes", None) and value.nbytes, int):
            count += size
            if is_array(value):
                kinds.add(f"{value.dtype} {value.flags.c_contiguous} {value.flags.owndata}")
        elif type(value).__module__ != "builtins" and not callable(value):
            waiting += getattr(value, "__dict__", {}).values()
    return sorted(kinds), max(count, SMALL).bit_length()


def _is_extreme(value: object) -> bool:
    if isinstance(value, str):
        return len(value) > LONGEST or "\0" in value
    return isinstance(value, int) and value.bit_length() > SMALL
