"""Where the order of a dict is a part of a position. Elsewhere, equal dicts are one position."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from typing import Any

from outplay.compiler import cache, catalog
from outplay.compiler.availability import load_llvm
from outplay.compiler.ir import Refusal
from outplay.compiler.lock import with_compiler_lock
from outplay.compiler.parts import changing_fields, holds_dicts
from outplay.compiler.program import Program, cached
from outplay.errors import CompileError
from outplay.game.codecs.base import CODECS, digest
from outplay.game.states import MISSING, freeze, is_array, is_immutable


def shown_by(game: Any, program: Program) -> list[str]:
    """The attributes with a dict whose order the rules may go by."""

    @with_compiler_lock
    def find() -> bytes:
        load_llvm()
        from outplay.compiler.lowering import attributes_in_order

        try:
            return json.dumps(attributes_in_order(game, program)).encode()
        except Refusal:
            return json.dumps([*changing_fields(program.packer)]).encode()

    if not holds_dicts(program.packer):
        return []
    name = f"order-{digest(program.name, cache.rules_version())}.outplay"
    return [*json.loads(cached(name, find))]


def shown_in(game: Any) -> list[str] | None:
    """The same, or None if the compiler cannot tell."""
    try:
        program = catalog.find(game, plain=True)[0].program
        return None if program.refusals() else shown_by(game, program)
    except CompileError:
        return None


def collections_in(value: Any, game: Any) -> Iterator[Collection[Any]]:
    """The dicts and sets in one of a game's attributes."""
    seen, waiting = {id(game), id(MISSING)}, [value]
    for one in waiting:
        if isinstance(one, dict | set | frozenset) and id(one) not in seen:
            yield one
        if id(one) not in seen and not (is_immutable(one) or is_array(one)):
            seen.add(id(one))
            waiting += CODECS[type(one)].parts(one)


def orders_in(value: Any, game: Any) -> list[Any]:
    """A picture of the keys of each of those dicts."""
    dicts = (one for one in collections_in(value, game) if isinstance(one, dict) and one)
    return [freeze([*one], (id(game),)) for one in dicts]
