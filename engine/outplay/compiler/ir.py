"""The compiler's intermediate form: blocks of operations on unbounded integers.

A float is the integer of its 64 bits, a string the one that `texts` gives it, and an object its
address.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, NamedTuple, TypeAlias


class Op(StrEnum):
    """Arithmetic means what it means in Python. A comparison gives 0 or 1."""

    ADD = auto()
    SUB = auto()
    MUL = auto()
    FLOORDIV = auto()
    MOD = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    SHL = auto()
    SHR = auto()
    MIN = auto()
    MAX = auto()
    ABS = auto()
    BIT_COUNT = auto()
    BIT_LENGTH = auto()
    LT = auto()
    LE = auto()
    GT = auto()
    GE = auto()
    EQ = auto()
    NE = auto()
    SELECT = auto()  # condition, yes, no

    # Each of these is its first argument, with a promise that narrows its range.
    BELOW = auto()  # 0 <= it < the second
    NONZERO = auto()

    PARAM = auto()  # of a block
    PLY = auto()  # of the position in the search
    JUDGED = auto()  # player: the bits of the value that an evaluation in Python has just given
    CALL = auto()  # a function, whose arguments and results are in cells

    # On the heap, these take an address as well.
    LOAD = auto()  # index
    STORE = auto()  # index, value
    FILL = auto()  # a store into something new
    SCAN = auto()  # index, count, value: how many integers come before the first such value

    ALLOCATE = auto()  # a number of structs
    RESERVE = auto()  # a list's header, and the items that it must have room for
    GROW = auto()  # whether to, address, count, wanted: where items lie, moved to twice that room
    SLIDE = auto()  # to, from, count, address: moves items within a list
    ZERO = auto()  # count, address: of new structs
    ADDRESS = auto()  # of a constant
    FORGET = auto()  # starts a deep copy
    COPY = auto()  # address

    FLOAT = auto()  # one of `floats.FUNCTIONS`
    FLOAT_TEST = auto()  # a comparison, by LLVM's name for it
    TO_FLOAT = auto()
    TO_INT = auto()  # of a float within ±2**53

    TEXT_LENGTH = auto()
    TEXT_AT = auto()  # text, place
    TEXT_PART = auto()  # text, start, count
    TEXT_SLICE = auto()  # text, start, count, step, stop
    TEXT_JOIN = auto()
    TEXT_FLIP = auto()  # text, low, high, blur, flip: `c ^ flip` where `low <= c | blur <= high`
    # These write a string of many pieces. The first two give the address for the next piece,
    # and like `ALLOCATE` they are not repeatable.
    TEXT_BEGIN = auto()  # length
    TEXT_ADD = auto()  # address, text
    TEXT_END = auto()  # address, length
    TEXT_EQUAL = auto()
    # These take a text, a part, and the start, stop and step of the slice to look in.
    TEXT_FIND = auto()  # the place in that slice, counted from 1; or else 0
    TEXT_COUNT = auto()  # of one character
    TEXT_HASH = auto()
    TEXT_OF_INT = auto()

    LANE = auto()  # count: every number below it at once, in the index of a load
    # Two values, of which one or both have just been loaded in lanes: a bit for each lane, from a
    # comparison. The bits that its `Comparison` does not ask for are zero.
    COMPARE_LANES = auto()

    NOTE = auto()  # for `front.order`, which removes it

    # These stop at their site.
    CHECK = auto()  # if the argument is 0
    INDEX = auto()  # place, length: if it is outside; otherwise the place, counted from the start
    FIT = auto()  # value, low, high: if it is outside; otherwise the value


class End(StrEnum):
    JUMP = auto()
    BRANCH = auto()  # to the first target unless the argument is 0
    RETURN = auto()
    FAIL = auto()
    REFUSE = auto()  # the game runs as Python, if a search gets here


class Fault(StrEnum):
    """What it means when compiled code stops at a site."""

    RAISES = auto()  # Python would raise here
    NEEDS_PYTHON = auto()  # Python would go on, in a way that compiled code cannot
    ENDLESS = auto()
    COUNTER_OVERFLOW = auto()
    BOARD_OVERFLOW = auto()
    NO_ROOM = auto()  # a position or a move has outgrown its slot, or there are `NO_TABLES`


NO_TABLES = "the sets keep no tables"  # a site's reason: CPython's might tell the order there
OUTGROWN = "a container has outgrown the layout that was chosen for it"  # another
LARGE_MOVE = "a move has outgrown its room"
MIXED = "a value is not of the kind that was guessed"


class Home(StrEnum):
    """Where a cell lives."""

    STATE = auto()
    CONSTANT = auto()
    PARAMETER = auto()
    SCRATCH = auto()
    MOVE = auto()
    VALUES = auto()
    HEAP = auto()


class Where(NamedTuple):
    file: str
    line: int


class Site(NamedTuple):
    fault: Fault
    where: Where
    reason: str = ""


class Comparison(NamedTuple):
    test: str  # an `Op` for integers, and LLVM's name for floats
    lanes: int  # a bit for each one that is wanted
    in_lanes: tuple[bool, bool]  # of each operand


class Refusal(Exception):
    """Code that cannot be compiled, and what to write instead."""

    def __init__(self, reason: str, where: Where | None = None) -> None:
        self.reason = reason
        self.where = where
        self.others: list[Site] = []  # what else would not compile
        self.steps: list[Any] = []  # the lookups that led to it


@dataclass(eq=False, repr=False, kw_only=True)
class Ranged:
    """Something that holds integers. `ranges` fills these in."""

    low: int = 0
    high: int = -1  # empty
    wide: bool = False  # made by shifts or from large numbers: a board, not a counter
    changes: int = 0
    capped: bool = False


@dataclass(eq=False, repr=False)
class Cell(Ranged):
    """An array of integers that share one range."""

    name: str
    home: Home
    count: int
    data: list[int] = field(default_factory=list)  # its contents before the search
    offset: int = 0
    size: int = 8  # bytes for each integer
    struct: Struct | None = None  # on the heap, what it is a member of
    points_to: Any = None  # the pool on the heap that it holds addresses in, or `str`
    is_word: bool = False  # it holds floats or strings, which are never wider than 64 bits
    is_dropped: bool = False  # no rule reads it, so it has no place in memory
    is_whole: bool = False  # it holds floats as the integers that they equal
    room: int = 0  # if it holds the lengths of bounded lists, for the items of each
    length: int = 0  # of every string that it holds, if they are long and all of one
    is_vector: bool = False  # it is read, and mostly written, as one vector of bytes
    in_state: bool = False  # on the heap, whether a position can reach it


@dataclass(eq=False, repr=False)
class Struct:
    """An object on the heap, or one item of a list there."""

    cells: list[Cell] = field(default_factory=list)
    size: int = 0
    in_state: bool = False


@dataclass(eq=False, repr=False)
class Var(Ranged):
    """An operation and its result, or a block's parameter."""

    op: Op
    args: list[Int]
    where: Where
    cell: Cell | None = None  # of a load or a store
    site: Site | None = None  # of an operation that may stop
    about: Any = None  # the function, the struct or whatever else the operation is for
    role: Any = None  # which use of a container it is a part of
    demand: int = 0  # how many of its low bits anything uses


Int: TypeAlias = int | Var


@dataclass(eq=False, repr=False)
class Block:
    params: list[Var] = field(default_factory=list)
    ops: list[Var] = field(default_factory=list)
    end: End | None = None
    args: list[Int] = field(default_factory=list)
    targets: list[Block] = field(default_factory=list)
    site: Site | None = None  # of a failure, a refusal, or a jump round a loop that may not end

    def close(self, end: End, args: list[Int], *targets: Block, site: Site | None = None) -> None:
        self.end, self.args, self.targets, self.site = end, args, list(targets), site

    def passed(self) -> Iterable[tuple[Var, Int]]:
        """If it ends in a jump: each of the target's parameters, with its argument."""
        is_jump = self.end is End.JUMP and self.targets
        return zip(self.targets[0].params, self.args, strict=True) if is_jump else ()


Functions: TypeAlias = dict[str, list[Block]]

COMPARISONS = frozenset({Op.LT, Op.LE, Op.GT, Op.GE, Op.EQ, Op.NE})
STORES = frozenset({Op.STORE, Op.FILL})
# These have no result.
STATEMENTS = STORES | {Op.CHECK, Op.CALL, Op.RESERVE, Op.SLIDE, Op.ZERO, Op.FORGET, Op.NOTE}
EFFECTS = STATEMENTS | {Op.INDEX, Op.FIT}  # these run even if nothing uses them
BUDGET_SECONDS = 30  # of processor time, to translate a game, and again to make a search of it
HEAP_BYTES = 1 << 26  # for all that one call of a method makes
FOLDS: dict[Op, Callable[..., int]] = {
    **{op: getattr(operator, op) for op in COMPARISONS},
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.FLOORDIV: operator.floordiv,
    Op.MOD: operator.mod,
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.XOR: operator.xor,
    Op.SHL: operator.lshift,
    Op.SHR: operator.rshift,
    Op.MIN: min,
    Op.MAX: max,
    Op.ABS: abs,
    Op.BIT_COUNT: int.bit_count,
    Op.BIT_LENGTH: int.bit_length,
}


def lowest_bit_of(value: Int) -> Var | None:
    """`x`, if the value is `x & -x`."""
    if isinstance(value, Var) and value.op is Op.AND:
        whole, negative = value.args
        is_negated = isinstance(negative, Var) and negative.op is Op.SUB
        if is_negated and isinstance(whole, Var) and negative.args == [0, whole]:  # type: ignore[union-attr]
            return whole
    return None


def bits_for(low: int, high: int) -> int:
    """Bits that hold the range: unsigned if it has no negatives, otherwise two's complement."""
    if low >= 0:
        return max(high.bit_length(), 1)
    return max((~low).bit_length(), max(high, 0).bit_length()) + 1


def whole_words(bits: int) -> int:
    return -(-bits // 64) * 64
