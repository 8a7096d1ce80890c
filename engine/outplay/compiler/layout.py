"""Where a game's cells lie in memory, and how a Python game is packed into them.

a slot          | the search's fields | move | state |
rules' memory   | faulting question, slot, other slot | parameters' addresses | scratch lists |
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable
from typing import Any

from outplay.compiler import ir, schemas
from outplay.compiler.ir import Cell, bits_for, whole_words
from outplay.compiler.schemas import Leaf, Misfit, Schema
from outplay.kernel.worker import Slot
from outplay.states import MISSING, attributes, clone

SLOT_HEADER = 8 * len(Slot.__annotations__)
FAULT_HEADER = 24
FEW = 4  # a cell of this many integers is treated as so many separate words


def extent(cell: Cell) -> int:
    return -(-cell.count * cell.size // 8) * 8


class Layout:
    """The sizes of the areas. Making one gives every cell its element size and its offset."""

    def __init__(self, cells: Iterable[Cell]) -> None:
        ends = {ir.MOVE: SLOT_HEADER, ir.STATE: 0, ir.SCRATCH: FAULT_HEADER}
        # Single words come first, so that one `struct.pack` writes them all.
        for cell in sorted(cells, key=lambda c: (c.count != 1, bits_for(c.low, c.high) > 64)):
            bits = bits_for(cell.low, cell.high)
            narrow = cell.count > FEW and cell.home in (ir.STATE, ir.CONSTANT) and bits <= 32
            cell.size = (
                max(1 << (bits - 1).bit_length(), 8) // 8 if narrow else whole_words(bits) // 8
            )
            home = ir.SCRATCH if cell.home == ir.PARAMETER else cell.home
            if home in ends:
                cell.offset = ends[home]
                ends[home] += {ir.PARAMETER: 8, ir.MOVE: cell.size}.get(cell.home, extent(cell))
        self.state_at = ends[ir.MOVE]
        self.state_size = max(ends[ir.STATE], 8)
        self.memory_size = ends[ir.SCRATCH]


def to_bytes(cell: Cell, data: list[int]) -> bytes:
    if data and not (cell.low <= min(data) and max(data) <= cell.high):
        raise Misfit
    if cell.size > 8:
        return b"".join(n.to_bytes(cell.size, "little", signed=cell.low < 0) for n in data)
    code = {1: "b", 2: "h", 4: "i", 8: "q"}[cell.size]
    return struct.pack(f"<{len(data)}{code if cell.low < 0 else code.upper()}", *data)


def _word_packer(words: dict[str, Cell], size: int) -> Callable[[object], bytes]:
    """A function that packs these attributes, or gives nothing if one is out of its range.

    It is written out for each program, because a loop would take longer than an easy solve.
    """
    pattern, end, tests, values = "<", 0, [], []
    for name, cell in sorted(words.items(), key=lambda word: word[1].offset):
        pattern += f"{cell.offset - end}x{'q' if cell.low < 0 else 'Q'}"
        end = cell.offset + 8
        values.append(f"v{cell.offset}")
        tests.append(f"{cell.low:d} <= ({values[-1]} := getattr(game, {name!r})) <= {cell.high:d}")
    source = f"lambda game: pack({', '.join(values)}) if {' and '.join(tests) or 1} else b''"
    packer: Callable[[object], bytes] = eval(
        source, {"pack": struct.Struct(f"{pattern}{size - end}x").pack}
    )
    return packer


class Packer:
    def __init__(self, fields: dict[str, Schema], state_size: int) -> None:
        homes = {name: next(schemas.cells(schema)).home for name, schema in fields.items()}
        self.state = {name: fields[name] for name in fields if homes[name] == ir.STATE}
        self.parameters = {name: fields[name] for name in fields if homes[name] != ir.STATE}
        words = {
            name: schema.cell
            for name, schema in self.state.items()
            if isinstance(schema, Leaf) and schema.cell.size == 8 and not schema.optional
        }
        self._others = {name: schema for name, schema in self.state.items() if name not in words}
        self._pack_words = _word_packer(words, state_size)
        self.is_flat = not self._others  # so a shallow copy of the attributes keeps the position

    def pack(self, game: object) -> bytes:
        """The game's state as compiled code reads it. Raises Misfit if it has another shape."""
        try:
            packed = self._pack_words(game)
        except (AttributeError, TypeError, ValueError, struct.error):
            raise Misfit from None
        if not packed:
            raise Misfit
        if self.is_flat:
            return packed
        state, lists = bytearray(packed), list[int]()
        for name, schema in self._others.items():
            for cell, data in schemas.spread(schema, [getattr(game, name, MISSING)], lists):
                state[cell.offset : cell.offset + len(data) * cell.size] = to_bytes(cell, data)
        lists += [
            id(value)
            for name, value in attributes(game).items()
            if name not in self.state and id(value) in lists
        ]
        if len(set(lists)) < len(lists):
            raise Misfit
        return bytes(state)

    def pack_parameters(self, game: object) -> dict[int, bytes]:
        """Each parameter's contents, by the offset at which its address belongs."""
        return {
            cell.offset: to_bytes(cell, data)
            for name, schema in self.parameters.items()
            for cell, data in schemas.spread(schema, [getattr(game, name, MISSING)], [])
        }

    def unpack(self, template: Any, state: bytes) -> Any:
        """A copy of `template` in the packed position."""
        game = clone(template)
        for name, schema in self.state.items():
            setattr(game, name, schemas.gather(schema, lambda c, i: read_cell(c, i, state)))
        return game


def read_cell(cell: Cell, index: int, memory: bytes) -> int:
    start = cell.offset + index * cell.size
    return int.from_bytes(memory[start : start + cell.size], "little", signed=cell.low < 0)
