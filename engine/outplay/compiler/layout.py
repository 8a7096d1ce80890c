"""Where a game's cells lie in memory.

    a slot          | the search's fields | move | its image | state | its image |
    rules' memory   | faulting call, slot, other slot | registers | parameters, scratch | heap |
    the heap        | constants | the state's image | the move's | what the call makes | forwards |

An image is the part of the heap that a position or a move reaches, compacted, after its length. It
is copied to the same place on the heap for each call, so the addresses in it always hold. The
forwards take twice as much as the rest of the heap.
"""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable, Container, Iterable
from typing import Any, NamedTuple

from outplay.compiler.ir import HEAP_BYTES, Cell, Home, Struct, bits_for, whole_words
from outplay.searches.rule_calls import Slot
from outplay.searches.simd import LANES, ROWS
from outplay.searches.worker import Worker, fields_of

SLOT_HEADER = 8 * len(Slot.__annotations__)
FAULT_HEADER = 24
# The heap's: its first free byte, the number of the copy being made, and where that one goes.
# Then what the runner has made room for: the heap's bytes, and the moves of one list, and
# the bytes of a state's image and of a slot. So a state can outgrow its room and keep its code.
REGISTERS = ("top", "epoch", "target", "cursor", "limit", "purpose", "heap_bytes", "widest")
REGISTERS += ("room", "stride")  # type: ignore[assignment]
SMALL_SLOT = 256  # bytes. With no larger slots there is room for any list, which needs no check.
HEAP_FULL = f"one call makes more than {HEAP_BYTES >> 20} MiB of objects, or too long a string"
HEADER_BYTES = 12  # of a list that can change its length
FEW = 4  # a cell of this many integers is treated as so many separate words
LONG_MOVE = 6  # integers. Those of a longer one are packed, so that there is less to write.
LANE_WORDS = 20  # at most, in a state and a move that are put in lanes
OVERREAD = 64  # a scan may read this far past the end of a cell


class Sizes(NamedTuple):
    move_size: int  # to the end of the move's cells
    state_at: int
    flat_size: int  # of the state's cells
    room: int  # for an image; 0 if the state needs none
    move_room: int  # likewise
    heap_at: int
    has_heap: bool
    shared: bytes  # the heap's constants

    @property
    def state_size(self) -> int:
        return self.flat_size + (self.room and 8 + self.room)

    @property
    def slot_size(self) -> int:
        return self.state_at + self.state_size

    @property
    def image_at(self) -> int:
        return -(-len(self.shared) // 64) * 64


def register_at(name: str) -> int:
    return FAULT_HEADER + 8 * REGISTERS.index(name)


def code_for(cell: Cell) -> str:
    """As `struct` knows its integers, or nothing."""
    code = {1: "b", 2: "h", 4: "i", 8: "q"}.get(cell.size, "")
    return code if cell.low < 0 else code.upper()


def extent(cell: Cell) -> int:
    if cell.is_vector:
        return 1 << (cell.count - 1).bit_length()
    return filled(cell)


def filled(cell: Cell) -> int:
    """The bytes of the words that its integers are in."""
    return -(-cell.count * cell.size // 8) * 8


def is_moving(cell: Cell) -> bool:
    """Whether it may hold an address on the heap."""
    return cell.low < 0 if cell.points_to is str else cell.points_to is not None


def size_cells(cells: list[Cell], structs: Iterable[Struct], scanned: Container[object]) -> None:
    move = [cell for cell in cells if cell.home is Home.MOVE]
    for cell in cells:
        if cell.low > cell.high:
            cell.low = cell.high = 0
        bits = bits_for(cell.low, cell.high)
        many = cell in scanned or (cell.count > FEW and cell.home not in (Home.MOVE, Home.VALUES))
        many |= cell.home is Home.MOVE and len(move) > LONG_MOVE and not is_moving(cell)
        narrow = (many or cell.home in (Home.HEAP, Home.PARAMETER)) and bits <= 32
        cell.size = max(1 << (bits - 1).bit_length(), 8) // 8 if narrow else whole_words(bits) // 8
        if cell.home is Home.HEAP and cell.low == cell.high:
            cell.size = 0
    while sum(cell.size for cell in move) % 8:  # equal moves have equal words, with no padding
        min(move, key=lambda cell: cell.size).size *= 2
    for struct in structs:
        struct.size = 0
        for cell in sorted(struct.cells, key=lambda cell: -cell.size):
            cell.offset = struct.size
            struct.size += cell.size


def _placing(cell: Cell) -> tuple[bool, int]:
    """Single words come first, so that one `struct.pack` writes them all. A move's narrowest
    integers come last, so that each is aligned."""
    return cell.count != 1, -min(cell.size, 8) if cell.home is Home.MOVE else cell.size > 8


def lay_out(cells: list[Cell], shared: bytes, room: int, move_room: int, has_heap: bool) -> Sizes:
    """Gives each cell that is not on the heap its offset."""
    ends = {Home.MOVE: SLOT_HEADER, Home.STATE: 0, Home.SCRATCH: FAULT_HEADER + 8 * len(REGISTERS)}
    for cell in sorted(cells, key=_placing):
        home = Home.SCRATCH if cell.home is Home.PARAMETER else cell.home
        if home in ends:
            cell.offset = ends[home]
            ends[home] += {Home.PARAMETER: 8, Home.MOVE: cell.size}.get(cell.home, extent(cell))
    moving = {cell.home for cell in cells if is_moving(cell)} & {Home.MOVE, Home.STATE}
    room *= bool(moving)
    move_room *= Home.MOVE in moving
    state_at, flat_size = ends[Home.MOVE] + (move_room and 8 + move_room), max(ends[Home.STATE], 8)
    heap_at = -(-ends[Home.SCRATCH] // 64) * 64
    return Sizes(ends[Home.MOVE], state_at, flat_size, room, move_room, heap_at, has_heap, shared)


# A search's worker as a struct of words: registers, addresses, rows, then the rules' memory.


# What only compiled code needs. As the arrays' addresses do, these last from task to task.
_OWN = ("task", "halted", "stack_floor", "slots", "batch", "callback", "asked")


class Record:
    def __init__(self, worker: type[Worker]) -> None:
        fields = fields_of(worker)
        names = [*fields.registers, *fields.arrays, *_OWN]
        self.places = {name: place for place, name in enumerate(names)}
        self.registers_size = 8 * len(fields.registers)
        self.rows_at = -(-8 * len(names) // 64) * 64
        self.size = self.rows_at + 8 * LANES * (ROWS + LANE_WORDS)
        kinds = {
            name: ctypes.c_double for name, note in fields.registers.items() if note == "float"
        }
        members = {"_fields_": [(n, kinds.get(n, ctypes.c_int64)) for n in names], "__slots__": ()}
        self.struct: Any = type(worker.__name__, (ctypes.Structure,), members)


record_of: Callable[..., Record] = functools.cache(Record)
