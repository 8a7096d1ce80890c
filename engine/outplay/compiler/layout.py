"""Where a game's cells lie in memory, and how a Python game is packed into them.

a slot          | the search's fields | move | state |
rules' memory   | faulting question, slot, other slot | parameters' addresses | scratch lists |
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable
from typing import Any

from outplay.compiler.ir import Cell, Home, bits_for, whole_words
from outplay.compiler.schemas import Grid, Leaf, Misfit, Schema
from outplay.kernel.questions import Slot
from outplay.model.states import MISSING, clone

SLOT_HEADER = 8 * len(Slot.__annotations__)
FAULT_HEADER = 24
FEW = 4  # a cell of this many integers is treated as so many separate words


def extent(cell: Cell) -> int:
    return -(-cell.count * cell.size // 8) * 8


class Layout:
    """The sizes of the areas. Making one gives every cell its element size and its offset."""

    def __init__(self, cells: Iterable[Cell]) -> None:
        ends = {Home.MOVE: SLOT_HEADER, Home.STATE: 0, Home.SCRATCH: FAULT_HEADER}
        # Single words come first, so that one `struct.pack` writes them all.
        for cell in sorted(cells, key=lambda c: (c.count != 1, bits_for(c.low, c.high) > 64)):
            bits = bits_for(cell.low, cell.high)
            narrow = cell.count > FEW and cell.home in (Home.STATE, Home.CONSTANT) and bits <= 32
            cell.size = (
                max(1 << (bits - 1).bit_length(), 8) // 8 if narrow else whole_words(bits) // 8
            )
            home = Home.SCRATCH if cell.home is Home.PARAMETER else cell.home
            if home in ends:
                cell.offset = ends[home]
                ends[home] += {Home.PARAMETER: 8, Home.MOVE: cell.size}.get(cell.home, extent(cell))
        self.state_at = ends[Home.MOVE]
        self.state_size = max(ends[Home.STATE], 8)
        self.memory_size = ends[Home.SCRATCH]


def to_bytes(cell: Cell, data: list[int]) -> bytes:
    if data and not (cell.low <= min(data) and max(data) <= cell.high):
        raise Misfit
    if cell.size > 8:
        return b"".join(n.to_bytes(cell.size, "little", signed=cell.low < 0) for n in data)
    code = {1: "b", 2: "h", 4: "i", 8: "q"}[cell.size]
    return struct.pack(f"<{len(data)}{code if cell.low < 0 else code.upper()}", *data)


def _word_packer(words: dict[str, Leaf], size: int) -> Callable[[object], bytes]:
    """A function that packs these attributes, or gives nothing if one does not fit.

    It is written out for each program, because a loop would take longer than an easy solve.
    """
    pattern, end, tests, values = "<", 0, [], []
    for name, leaf in sorted(words.items(), key=lambda word: word[1].cell.offset):
        cell, value = leaf.cell, f"v{leaf.cell.offset}"
        pattern += f"{cell.offset - end}x{'q' if cell.low < 0 else 'Q'}"
        end = cell.offset + 8
        values.append(value)
        kinds = " or ".join(f"type({value}) is {kind.__name__}" for kind in leaf.types)
        kinds = kinds.replace(value, f"{value} := game.{name}", 1)
        tests.append(f"({kinds}) and {cell.low:d} <= {value} <= {cell.high:d}")
    source = f"lambda game: pack({', '.join(values)}) if {' and '.join(tests) or 1} else b''"
    packer: Callable[[object], bytes] = eval(
        source, {"pack": struct.Struct(f"{pattern}{size - end}x").pack}
    )
    return packer


class Packer:
    def __init__(self, state: dict[str, Schema], parameters: dict[str, Schema], size: int) -> None:
        self.state, self.parameters = state, parameters
        words = {
            name: schema
            for name, schema in state.items()
            if isinstance(schema, Leaf) and schema.cell.size == 8 and schema.types <= {int, bool}
        }
        self._others = {name: schema for name, schema in state.items() if name not in words}
        self._pack_words = _word_packer(words, size)
        self.lists = [
            name
            for name, schema in state.items()
            if any(isinstance(part, Grid) or list in part.types for part in schema.parts())
        ]
        self.is_flat = not self.lists  # so a shallow copy of the attributes keeps the position

    def pack(self, game: object) -> bytes:
        """The game's state as compiled code reads it. Raises Misfit if it has another shape."""
        try:
            packed = self._pack_words(game)
        except AttributeError:
            raise Misfit from None
        if not packed:
            raise Misfit
        if not self._others:
            return packed
        state = bytearray(packed)
        for name, schema in self._others.items():
            for cell, data in schema.spread([getattr(game, name, MISSING)]):
                state[cell.offset : cell.offset + len(data) * cell.size] = to_bytes(cell, data)
        return bytes(state)

    def pack_parameters(self, game: object) -> dict[int, bytes]:
        """Each parameter's contents, by the offset at which its address belongs."""
        return {
            cell.offset: to_bytes(cell, data)
            for name, schema in self.parameters.items()
            for cell, data in schema.spread([getattr(game, name, MISSING)])
        }

    def unpack(self, template: Any, state: bytes) -> Any:
        """A copy of `template` in the packed position."""
        game = clone(template)
        for name, schema in self.state.items():
            setattr(game, name, schema.gather(lambda cell, index: read_cell(cell, index, state)))
        return game


def read_cell(cell: Cell, index: int, memory: bytes) -> int:
    start = cell.offset + index * cell.size
    return int.from_bytes(memory[start : start + cell.size], "little", signed=cell.low < 0)
