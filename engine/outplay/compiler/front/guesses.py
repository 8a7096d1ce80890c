"""Guesses at which of its kinds a value has at one place. Each is checked as the search runs.

Without them a kind spreads to wherever the code could take it, though no game ever does, and all
that code is translated once for each kind. They are made in two places:

- A move of several kinds, such as a card that is dealt and a play of one. Seeded games show which
  kinds reach each line of `perform`.
- A dict that is used as a record, such as `{"piece": piece, "cell": cell}`. Each name has the kinds
  that are put under it.
"""

from __future__ import annotations

import contextlib
import random
import sys
from collections import defaultdict
from collections.abc import Callable, Collection
from time import process_time
from types import CodeType, FrameType
from typing import Any, TypeAlias

from outplay.compiler.front.facts import Context, Restart
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.numbers import Number
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.pools import Fact
from outplay.compiler.front.prelude import primitives
from outplay.compiler.front.shapes import Either, ShortTuple, Stored
from outplay.compiler.front.templates import options_of, selected
from outplay.compiler.front.values import Value
from outplay.compiler.ir import MIXED, Fault, Op
from outplay.game.moves import in_order
from outplay.game.silence import silently
from outplay.game.states import clone

GAMES, PLIES, SECONDS = 2, 150, 1

Shape: TypeAlias = tuple[type, int | None]  # a class, and the length of a tuple


def _narrowed(m: Machine, value: Either, is_ruled_out: Callable[[Value], bool]) -> Value:
    kept = [option for option in value.options if not is_ruled_out(option)]
    if len(kept) in (0, len(value.options)):
        return value
    which, options = value.which.raw, value.options
    m.require(selected(m, which, [int(one in kept) for one in options]), Fault.NO_ROOM, MIXED)
    if len(kept) == 1:
        return kept[0]
    place = selected(m, which, [kept.index(one) if one in kept else 0 for one in options])
    return Either(Number(m.emit(Op.BELOW, place, len(kept))), (*kept,))


# Moves


def _shapes_by_line(game: Any) -> dict[tuple[CodeType, int], set[Shape]]:
    found, chance, due = defaultdict(set), random.Random(0), process_time() + SECONDS
    shape: Shape

    def trace(frame: FrameType, event: str, _: object) -> Any:
        found[frame.f_code, frame.f_lineno].add(shape)
        return trace

    for _ in range(GAMES):
        with contextlib.suppress(Exception):  # the end, or a fault that is a search's to report
            trial = clone(game)
            for _ in range(PLIES):
                if process_time() > due:
                    return found
                move = chance.choice(in_order([*trial.moves()]))
                shape = type(move), len(move) if isinstance(move, tuple) else None
                usual = sys.gettrace()
                try:
                    sys.settrace(trace)
                    trial.perform(move)
                finally:
                    sys.settrace(usual)
    return found


def _has_shape(option: Value, shapes: Collection[Shape]) -> bool:
    length = len(option.items) if isinstance(option, ShortTuple) else None
    return any(kind in option.types and length in (None, size) for kind, size in shapes)


def sample_moves(context: Context) -> None:
    """Starts the translation again when there first turn out to be moves of several kinds, as the
    earlier ones may have spread by then. A pass is seldom kept anywhere, and does not count."""
    modes, template = context.modes, context.moves.template or NONE
    if modes.shapes is not None or not modes.guesses_kinds or context.writes_outside:
        return
    if sum(option is not NONE for option in options_of(template)) > 1:
        modes.shapes = silently(context.game, _shapes_by_line, context.game)
        raise Restart


def of_move(m: Machine, move: Value, line: int) -> Value:
    """The move where a line reads it, without the kinds that only ever went elsewhere."""
    shapes = m.context.modes.shapes
    if not (here := shapes.get((m.frames[-1].routine.code, line))):
        return move
    met = set().union(*shapes.values())

    def is_ruled_out(option: Value) -> bool:
        return _has_shape(option, met) and not _has_shape(option, here)

    m.require(not all(map(is_ruled_out, options_of(move))), Fault.NO_ROOM, MIXED)
    if type(move) is Either:
        m.refine(move, move := _narrowed(m, move, is_ruled_out))
        m.moves.append(move)
    return move


# Dicts


class _Names(Fact):
    def __init__(self) -> None:
        super().__init__()
        self.kinds: dict[str, set[Any]] = defaultdict(set)
        self.anywhere: set[Any] = set()

    def add(self, name: str, kinds: Collection[Any]) -> None:
        self.anywhere.update(kinds)
        if not self.kinds[name].issuperset(kinds):
            self.kinds[name].update(kinds)
            self.change()


def note_entry(m: Machine, key: Value, value: Value) -> None:
    if type(name := key.known(m)) is str:
        kinds = [kind for option in options_of(value) for kind in option.types]
        m.context.once("names", _Names).add(name, kinds)


@native(primitives.note_entry, settles=False)
def _note_entry(m: Machine, _: Value, key: Value, value: Value) -> Value:
    note_entry(m, key, value)
    return NONE


@native(primitives.entry_for, settles=False)
def _entry_for(m: Machine, table: Value, key: Value, value: Value) -> Value:
    name, names = key.known(m), m.context.once("names", _Names)
    if type(value) is not Either or type(name) is not str or not m.context.modes.guesses_kinds:
        return value
    for resident in table.pool.find().residents if isinstance(table, Stored) else ():
        for other, held in dict.items(resident):
            if type(other) is str:
                names.add(other, [type(held)])
    m.context.use(names)
    elsewhere = names.anywhere - names.kinds[name] - NONE.types
    return _narrowed(m, value, lambda one: bool(one.types) and one.types <= elsewhere)
