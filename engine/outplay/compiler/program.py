"""A translated game: what it was compiled for, and its kernels."""

from __future__ import annotations

import functools
import json
import threading
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from outplay.compiler import cache, schemas
from outplay.compiler.ir import Site, Where
from outplay.compiler.layout import Packer
from outplay.compiler.lookups import Step, digest

if TYPE_CHECKING:
    from outplay.compiler.back.machine_code import Loaded

# Called with True before any compiling and False after, so that a terminal can say so.
observers: list[Callable[[bool], None]] = []
compiling = threading.RLock()


@dataclass
class Blueprint:
    """The cached form of a program. It holds only what JSON can."""

    steps: list[Any]
    fields: dict[str, Any]  # each attribute's schema
    move: Any  # a move's schema
    questions: list[str]
    sites: list[Any]
    caps: list[int]
    best_result: int
    state_at: int
    state_size: int
    memory_size: int
    assembly: str


class Program:
    def __init__(self, blueprint: Blueprint, name: str | None = None) -> None:
        self.blueprint = blueprint
        self.name = name or digest(self.to_bytes())
        self.salt = int(self.name[:15], 16)
        self.steps = [Step(*step) for step in blueprint.steps]
        self.fields = {name: schemas.from_json(data) for name, data in blueprint.fields.items()}
        self.packer = Packer(self.fields, blueprint.state_size)
        move = blueprint.move and schemas.from_json(blueprint.move)
        self.has_word_moves = isinstance(move, schemas.Leaf) and (
            -(1 << 63) <= move.cell.low <= move.cell.high < 1 << 63
        )
        self._kernels: dict[str, Loaded] = {}

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self.blueprint)).encode()

    def site(self, number: int) -> Site:
        kind, where, reason = self.blueprint.sites[number]
        return Site(kind, Where(*where), reason)

    def kernel(self, traits: dict[str, int], vectorise: bool = True) -> Loaded:
        """The machine code for one kind of search of this game."""
        from outplay.compiler.back import machine_code

        plan = self.blueprint
        code = plan.assembly, plan.state_at, plan.state_size
        name = digest(cache.toolchain(), machine_code.target(), code, traits, vectorise)
        with compiling:
            if name not in self._kernels:
                built = cached(f"kernel-{name}.outplay", lambda: self._build(traits, vectorise))
                self._kernels[name] = machine_code.Loaded(built)
        return self._kernels[name]

    def _build(self, traits: dict[str, int], vectorise: bool) -> bytes:
        from outplay.compiler.back import glue, machine_code

        plan = self.blueprint
        joint = glue.glue(traits, [*plan.questions, "identity"], plan.state_at, plan.state_size)
        return machine_code.build(_search_bitcode(), [plan.assembly, joint], vectorise)


@functools.cache
def _search_bitcode() -> bytes:
    from outplay.compiler.back.machine_code import target

    def build() -> bytes:
        from outplay.compiler.back.numba_search import compile_search

        return compile_search()

    return cached(f"search-{digest(cache.toolchain(), target()[:2])}.outplay", build)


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
