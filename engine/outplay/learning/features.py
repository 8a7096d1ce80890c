"""Reading a position by a shape. The reader is a Python function, so it is compiled with the game.

Its source is made here. A file's names and keys are never part of that: the source refers to them
as constants.
"""

from __future__ import annotations

import contextlib
import enum
import functools
import gc
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import numpy

from outplay.game import contract, members
from outplay.game.codecs.base import within
from outplay.game.dependencies import dependencies
from outplay.game.states import attributes, recast
from outplay.learning import shapes
from outplay.learning.shapes import ABSENT, LARGEST, WORD_BITS, Shape

Enums = tuple[type[enum.Enum], ...]

KEPT = 64
_NUMBERS = int, float, numpy.integer, numpy.floating, numpy.bool_
_KINDS = {"sequence": (list, tuple, deque, numpy.ndarray), "letters": str, "values": dict}


def _number(value: Any, scale: int) -> int:
    if isinstance(value, (float, numpy.floating)):
        if value != value:
            return ABSENT
        return int(max(-1e15, min(float(value) * scale, 1e15)))
    if isinstance(value, _NUMBERS):
        return max(-LARGEST, min(int(value) * scale, LARGEST))
    return ABSENT


def _bits(value: Any, start: int, width: int) -> int:
    return int(value) >> start & (1 << width) - 1 if isinstance(value, _NUMBERS) else 0


def _place(name: str, names: tuple[str, ...]) -> int:
    found = 0
    for place in range(len(names)):
        if name == names[place]:
            found = place + 1
    return found


def _text(value: Any, names: tuple[str, ...]) -> int:
    return _place(value, names) if isinstance(value, str) else 0


def _member(value: Any, names: tuple[str, ...]) -> int:
    return _place(value.name, names) if isinstance(value, enum.Enum) else 0


def _class(value: Any, names: tuple[str, ...]) -> int:
    return _place(type(value).__name__, names)


class _Source:
    def __init__(self, enums: Enums) -> None:
        self._enums = {kind.__name__: kind for kind in enums}
        self.lines: list[str] = []
        self.constants: dict[str, Any] = {}
        self._depth = 1

    def line(self, text: str) -> None:
        self.lines.append("    " * self._depth + text)

    @contextlib.contextmanager
    def block(self, head: str) -> Iterator[None]:
        self.line(f"{head}:")
        self._depth += 1
        yield
        self._depth -= 1

    def named(self, constant: Any) -> str:
        self.constants[name := f"C{len(self.constants)}"] = constant
        return name

    def _key(self, key: Any) -> Any:
        """As the game has it. A member that is gone matches nothing."""
        if type(key) is shapes.Named:
            return getattr(self._enums.get(key.enum), "__members__", {}).get(key.name)
        return (*map(self._key, key),) if type(key) is tuple else key

    def read(self, shape: Shape, expression: str) -> None:
        self.line(f"{(value := f'v{len(self.lines)}')} = {expression}")
        for part in shape:
            self._part(part, value)

    def _part(self, part: shapes.Part, value: str) -> None:
        match part:
            case shapes.Number(scale):
                self.line(f"out.append(_number({value}, {scale:d}))")
            case shapes.Bits(width):
                for at in range(0, width, WORD_BITS):
                    self.line(f"out.append(_bits({value}, {at}, {min(width - at, WORD_BITS)}))")
            case shapes.Token(of, names):
                function = {"text": "_text", "member": "_member", "class": "_class"}[of]
                self.line(f"out.append({function}({value}, {self.named(names)}))")
            case shapes.Items():
                self._items(part, value)
            case shapes.Entries("dict", keys, inner):
                with self.block(f"for k{value} in {self.named(self._key(keys))}"):
                    self.read(
                        inner, f"{value}.get(k{value}) if isinstance({value}, dict) else None"
                    )
            case shapes.Entries(_, keys, inner):
                for key in keys:
                    test = f"isinstance({value}, {self.named(_KINDS['sequence'])})"
                    self.read(
                        inner, f"{value}[{key:d}] if {test} and len({value}) > {key:d} else None"
                    )
            case shapes.Members(keys):
                with self.block(f"for k{value} in {self.named(self._key(keys))}"):
                    test = f"isinstance({value}, (set, frozenset)) and k{value} in {value}"
                    self.line(f"out.append(1 if {test} else 0)")
            case shapes.Fields(fields):
                for name, inner in fields:
                    self.read(inner, f"getattr({value}, {self.named(name)}, None)")

    def _items(self, part: shapes.Items, value: str) -> None:
        columns = shapes.columns(part.shape)
        blanks = self.named((*(0 if isinstance(one, shapes.Bits) else ABSENT for one in columns),))
        own, count = f"i{len(self.lines)}", f"n{len(self.lines)}"
        self.line(f"{count} = 0")
        with self.block(f"if isinstance({value}, {self.named(_KINDS[part.of])})"):
            self.line(f"{own} = [*{value}.values()]" if part.of == "values" else f"{own} = {value}")
            self.line(f"{count} = min(len({own}), {part.length:d})")
            with self.block(f"for k{own} in range({count})"):
                self.read(part.shape, f"{own}[k{own}]")
        with (
            self.block(f"for _ in range({count}, {part.length:d})"),
            self.block(f"for b in {blanks}"),
        ):
            self.line("out.append(b)")


def enums_for(shape: Shape, game: Any) -> Enums:
    """The game's own classes, for the members that a shape has by name."""
    if not (names := _enum_names(shape)):
        return ()
    around = dependencies(game, (*members.RULES, *members.MAKERS, "outplay_features"))
    if (note := f"enums {sorted(names)}") not in around.notes:
        parts = [*(found.value for found in around.reached.values()), *attributes(game).values()]
        parts += [inner for part in within(parts) for inner in gc.get_referents(part)]
        kinds = (type(part) if isinstance(part, enum.Enum) else part for part in parts)
        found = {kind.__name__: kind for kind in kinds if isinstance(kind, enum.EnumType)}
        around.notes[note] = (*(found[name] for name in sorted(names & found.keys())),)
    enums: Enums = around.notes[note]
    return enums


@functools.lru_cache(maxsize=KEPT)
def _enum_names(part: Any) -> frozenset[str]:
    if type(part) is shapes.Named:
        return frozenset([part.enum])
    inner = (one for one in part if isinstance(one, tuple))
    return frozenset[str]().union(*map(_enum_names.__wrapped__, inner))


@functools.lru_cache(maxsize=KEPT)
def reader(
    shape: Shape, by_hook: bool, judges: bool, enums: Enums
) -> Callable[[Any, list[int]], None]:
    """One that `judges` has its game's values scored as floats, as a network's are."""
    source = _Source(enums)
    if judges:
        with source.block("if not takes_floats()"):
            source.line("float_met()")
    source.read(shape, "game.outplay_features()" if by_hook else "game")
    helpers: Any = _number, _bits, _text, _member, _class, contract.takes_floats, contract.float_met
    space: dict[str, Any] = (
        source.constants | {one.__name__: one for one in helpers} | {"__name__": __name__}
    )
    text = "\n".join(["def outplay_inputs(game, out):", *source.lines])
    exec(compile(text, "the model's inputs", "exec"), space)
    read: Callable[[Any, list[int]], None] = space["outplay_inputs"]
    read.__code__ = read.__code__.replace(co_name="<features>")  # so it is inlined, however large
    return read


@functools.lru_cache(maxsize=KEPT)
def _reading_class(kind: type, read: Callable[..., None]) -> type:
    names = {"__module__": kind.__module__, "__qualname__": kind.__qualname__}
    members = {"outplay_inputs": read, "outplay_unread": kind, "__slots__": ()}
    return type(kind)(kind.__name__, (kind,), names | members)


def twin(game: Any, read: Callable[..., None]) -> Any:
    """A copy of the game that has the reader as a method."""
    kind: type = getattr(type(game), "outplay_unread", None) or type(game)
    return recast(game, _reading_class(kind, read))
