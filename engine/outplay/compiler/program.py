"""A translated game: what it was compiled for, and its kernels."""

from __future__ import annotations

import functools
import json
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from outplay.compiler import cache, forms
from outplay.compiler.availability import load_llvm, loading
from outplay.compiler.back.loader import ENTRY, IS_LINKED_HERE, Loaded, cpu
from outplay.compiler.descriptions import parts_of
from outplay.compiler.ir import BUDGET_SECONDS, Fault, Refusal, Site, Where
from outplay.compiler.layout import Sizes
from outplay.compiler.lock import allow_logging, import_whole, with_compiler_lock
from outplay.compiler.lookups import steps_from
from outplay.compiler.packing import Packer
from outplay.compiler.parts import mixes_types
from outplay.compiler.texts import Texts
from outplay.game.codecs.base import digest
from outplay.game.scores import MAX_CODE, MAX_VALUE
from outplay.searches.search import Search
from outplay.searches.simd import NUMBERS

if TYPE_CHECKING:
    from outplay.game.stable_hash import HashScheme

FIRST_ROOM, MOST_ROOM = 2048, 1 << 20  # bytes, for what a position or a move has on the heap
WIDEST_BOARD = 320  # room for a sign and for shifts on a board of 256 bits

# Called with True before any compiling and False after, so that a terminal can say so.
observers: list[Callable[[bool], None]] = []


class Caution(IntEnum):
    """How far a program's layout keeps to Python's. Each is the way back from the one before."""

    NONE = 0
    GENEROUS = 1  # a guessed bound is given plenty of room
    NO_GUESSES = 2  # every container is laid out in the way that suits any
    PLAIN = 3  # and what the rules never read is kept


class Capacity(NamedTuple):
    """What a search may outgrow. The game is then compiled again."""

    board: int  # bits
    counter: int
    room: int  # bytes, for a move
    tables: int = 0  # 1 if sets keep the tables that CPython's would
    caution: int = Caution.NONE
    growth: int = Caution.NONE  # the same, for the room of bounded lists alone
    mixing: int = 0  # 1 if nothing is guessed of a value that may be of several kinds


@dataclass(eq=False, repr=False)
class Blueprint:
    """The cached form of a program. It holds only what JSON can."""

    steps: list[Any]
    loose: list[str]  # what is not compiled in, though a search never changes it
    pools: list[Any]
    move: Any
    given: dict[str, int]  # the step that finds each loose constant
    known: list[list[int]]  # the constants that a position or a move may hold
    texts: list[Any]
    sizes: list[Any]
    spans: dict[str, list[int]]  # of the cells that a game fills
    rule_calls: list[str]
    lanes: list[str]  # those of them that can be put in lanes
    sites: list[Any]
    lines: list[Any]  # the file and the line of each mark in the assembly
    left_out: list[Any]  # the lines whose only work was for what no rule reads
    refusals: list[Any]
    limits: list[int]
    best_result: int  # or the largest entry of these parameters, if that is more
    result_tables: list[list[int]]  # the offset and the size of each, and whether it has signs
    best_worth: int  # the same for any position of a game with chance; 0 if unknown
    is_real: bool  # its values may be floats
    shuffles: bool
    questions_write: bool  # `moves()` or `value()` may store to the state
    asks_python: bool  # for the values of unfinished positions
    plainness: int  # the most `Caution` under which it would be the same
    assembly: str

    def __post_init__(self) -> None:
        self.steps = steps_from(self.steps)

    @property
    def allows_chance(self) -> bool:
        return "mover" in self.rule_calls

    def to_bytes(self) -> bytes:
        return json.dumps(vars(self)).encode()


def room_for(image: int) -> int:
    """The bytes that a position with so many is given, as it may grow."""
    return min(max(4 * (image + -image % 16), FIRST_ROOM), MOST_ROOM)


def _site(fault: str, where: list[Any], reason: str) -> Site:
    return Site(Fault(fault), Where(*where), reason)


def _follow(value: Any, way: list[int]) -> Any:
    for place in way:
        value = [*parts_of(value)][place]
    return value


class _Finds:
    def __init__(self, found: list[Any], taken: dict[int, Any]) -> None:
        self._found, self._taken = found, taken

    def __getitem__(self, step: int) -> Any:
        return self._taken.setdefault(step, self._found[step])


class Program:
    def __init__(self, blueprint: Blueprint, found: list[Any]) -> None:
        """`found` is what the blueprint's steps find in this process."""
        self.blueprint, self.steps = blueprint, blueprint.steps
        self.name = digest(blueprint.to_bytes())
        self.salt, self.limits = int(self.name[:15], 16), Capacity(*blueprint.limits)
        self.sizes = Sizes._make([*blueprint.sizes[:-1], bytes.fromhex(blueprint.sizes[-1])])
        self._relied: dict[int, Any] = {}
        finds = _Finds(found, self._relied)
        known = [(pool, at, _follow(finds[step], way)) for pool, at, step, *way in blueprint.known]
        given = {name: finds[step] for name, step in blueprint.given.items()}
        pools = forms.from_json(blueprint.pools, finds)
        self.packer = Packer(pools, self.sizes, Texts(*blueprint.texts), known, given)
        self.move: forms.Form = forms.from_json(blueprint.move, finds)
        self.has_word_moves = (
            isinstance(self.move, forms.Whole)
            and self.move.types == [int]
            and -(1 << 63) <= self.move.cell.low <= self.move.cell.high < 1 << 63
        )
        self.has_plain_moves = not self.sizes.room and not forms.has_objects(self.move)
        self.is_plain = blueprint.plainness == Caution.PLAIN
        self.allows_chance = blueprint.allows_chance
        self.lanes = sum(1 << NUMBERS[name] for name in blueprint.lanes)  # until a lane faults
        self._kernels: dict[object, Loaded] = {}

    def with_room(self, room: int, found: list[Any]) -> Program:
        """The same machine code, for positions that have up to so many bytes on the heap."""
        *numbers, shared = self.sizes._replace(room=min(room, MOST_ROOM))
        made = Program(replace(self.blueprint, sizes=[*numbers, shared.hex()]), found)
        made._kernels = self._kernels
        return made

    def suits(self, found: list[Any]) -> bool:
        """Whether the objects that it took from its steps are still the ones that they find."""
        return not self.blueprint.known and all(found[n] is one for n, one in self._relied.items())

    def best_result(self, parameters: dict[int, bytes]) -> int:
        """The most that `value()` can return, or 0 if that is unknown."""
        best = self.blueprint.best_result
        for offset, size, is_signed in self.blueprint.result_tables:
            table = parameters.get(offset, b"")
            for at in range(0, len(table), size):
                entry = int.from_bytes(table[at : at + size], "little", signed=bool(is_signed))
                best = max(best, abs(entry))
        return best if best <= (MAX_CODE if self.blueprint.is_real else MAX_VALUE) else 0

    @functools.cached_property
    def mixes_types(self) -> bool:
        return mixes_types(self.packer)

    def site(self, number: int) -> Site:
        return _site(*self.blueprint.sites[number])

    def refusals(self) -> list[Site]:
        return [_site(*site) for site in self.blueprint.refusals]

    def kernel(
        self,
        search: Search,
        traits: dict[str, int],
        vectorise: bool,
        hash_scheme: HashScheme | None,
    ) -> Loaded:
        """The machine code for one search of this game."""
        key = search, *traits.values(), vectorise, hash_scheme
        if key not in self._kernels:  # otherwise there is no wait for another game's compiling
            self._kernels[key] = self._load(search, traits, vectorise, hash_scheme)
        return self._kernels[key]

    @with_compiler_lock
    def _load(
        self,
        search: Search,
        traits: dict[str, int],
        vectorise: bool,
        hash_scheme: HashScheme | None,
    ) -> Loaded:
        plan, sizes = self.blueprint, self.sizes

        def build() -> bytes:
            load_llvm()
            from outplay.compiler.back import machine_code
            from outplay.compiler.back.glue import Glue
            from outplay.compiler.back.stable_hash import write_stable_hash

            lanes = traits["lanes"] if machine_code.has_wide_vectors() else 0
            constants = search.constants(traits | {"lanes": lanes})
            texts = Glue(search, constants, sizes, plan.asks_python).around(
                plan.assembly, plan.rule_calls
            )
            if hash_scheme:
                texts.append(write_stable_hash(self.packer, hash_scheme))
            bitcode = _search_bitcode(search)
            return machine_code.build_in_time(bitcode, texts, vectorise, ENTRY, IS_LINKED_HERE)

        code = (
            plan.assembly,
            sizes.state_at,
            sizes.flat_size,
            hash_scheme and (plan.pools, plan.texts, hash_scheme),
        )
        name = digest(
            cache.search_version(search), cache.kernel_version(), cpu(), code, traits, vectorise
        )
        if not (found := cached(f"kernel-{name}.outplay", build)):
            raise Refusal(f"its machine code takes over {BUDGET_SECONDS} s to make")
        with loading("compiled code"):
            return Loaded(found)


def _file_of(search: Search) -> str:
    """Its bitcode has only words and pointers, and so suits any platform with words as wide."""
    from outplay.compiler.back.machine_code import target

    name = digest(cache.search_version(search), target()[0], sys.maxsize, sys.byteorder)
    return f"search-{name}.outplay"


def _compiled(search: Search) -> bytes:
    allow_logging()
    with loading("Numba"):
        import_whole("outplay.compiler.back.numba_search")
        from outplay.compiler.back.numba_search import compile_search

    return compile_search(search)


@functools.cache
def _search_bitcode(search: Search) -> bytes:
    if found := cache.read(name := _file_of(search), cache.prebuilt()) or cache.read(name):
        return found
    with cache.one_process_at_a_time(search.name):
        return cached(name, functools.partial(_compiled, search))


def prebuild(*searches: Search) -> None:
    for search in searches:
        cache.write(_file_of(search), _compiled(search), Path(str(cache.prebuilt())))


def cached(name: str, build: Callable[[], bytes]) -> bytes:
    found = cache.read(name)
    if found is None:
        for observer in observers:
            observer(True)
        try:
            found = build()
        finally:
            for observer in observers:
                observer(False)
        cache.write(name, found)
    return found
