"""A translated game: what it was compiled for, and its kernels."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from outplay.compiler import cache, schemas
from outplay.compiler.ir import Fault, Site, Where
from outplay.compiler.layout import Packer
from outplay.compiler.lookups import How, Step
from outplay.compiler.turns import allow_logging, in_turn
from outplay.kernel.search import Search
from outplay.model.codecs.base import digest

if TYPE_CHECKING:
    from outplay.compiler.back.machine_code import Loaded

# Called with True before any compiling and False after, so that a terminal can say so.
observers: list[Callable[[bool], None]] = []


@dataclass
class Blueprint:
    """The cached form of a program. It holds only what JSON can."""

    steps: list[Any]
    state: dict[str, Any]  # each attribute's schema
    parameters: dict[str, Any]
    move: Any  # a move's schema
    questions: list[str]
    sites: list[Any]
    caps: list[int]
    best_result: int
    state_at: int
    state_size: int
    memory_size: int
    assembly: str

    def __post_init__(self) -> None:
        self.steps = [Step(How(how), *rest) for how, *rest in self.steps]

    def to_bytes(self) -> bytes:
        return json.dumps(vars(self)).encode()


class Program:
    def __init__(self, blueprint: Blueprint, found: list[Any]) -> None:
        """`found` is what the blueprint's steps find in this process."""
        self.blueprint, self.steps = blueprint, blueprint.steps
        self.classes = [kind for kind in found if isinstance(kind, type)]
        self.name = digest(blueprint.to_bytes())
        self.salt = int(self.name[:15], 16)
        state, parameters = (
            {name: schemas.from_json(data, found) for name, data in fields.items()}
            for fields in (blueprint.state, blueprint.parameters)
        )
        self.packer = Packer(state, parameters, blueprint.state_size)
        self.move: schemas.Schema = schemas.from_json(blueprint.move, found)
        self.has_word_moves = (
            isinstance(self.move, schemas.Leaf)
            and self.move.types == {int}
            and -(1 << 63) <= self.move.cell.low <= self.move.cell.high < 1 << 63
        )
        self._kernels: dict[object, Loaded] = {}

    def site(self, number: int) -> Site:
        fault, where, reason = self.blueprint.sites[number]
        return Site(Fault(fault), Where(*where), reason)

    def kernel(self, search: Search, traits: dict[str, int], vectorise: bool = True) -> Loaded:
        """The machine code for one search of this game."""
        key = search, *traits.values(), vectorise
        if key not in self._kernels:  # otherwise there is no wait for another game's compiling
            self._kernels[key] = self._load(search, search.constants(traits), vectorise)
        return self._kernels[key]

    @in_turn
    def _load(self, search: Search, constants: dict[str, int], vectorise: bool) -> Loaded:
        from outplay.compiler.back import machine_code

        plan = self.blueprint

        def build() -> bytes:
            from outplay.compiler.back.glue import Glue

            glue = Glue(search, constants, plan.state_at, plan.state_size).text(plan.questions)
            return machine_code.build(_search_bitcode(search), [plan.assembly, glue], vectorise)

        code = plan.assembly, plan.state_at, plan.state_size
        name = digest(cache.version_of(search), machine_code.target(), code, constants, vectorise)
        return machine_code.Loaded(cached(f"kernel-{name}.outplay", build))


@functools.cache
def _search_bitcode(search: Search) -> bytes:
    from outplay.compiler.back.machine_code import target

    def build() -> bytes:
        allow_logging()
        from outplay.compiler.back.numba_search import compile_search

        return compile_search(search)

    return cached(f"search-{digest(cache.version_of(search), target()[:2])}.outplay", build)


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
