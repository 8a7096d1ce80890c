"""The compiler's intermediate form: blocks of operations on unbounded integers."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

# What it means when compiled code stops at a site.
RAISES = "raises"  # Python would raise here
NEEDS_PYTHON = "needs python"  # Python would go on, in a way that compiled code cannot
ENDLESS = "endless"
COUNTER_OVERFLOW = "counter"
BOARD_OVERFLOW = "board"

# Where a cell lives.
STATE, CONSTANT, PARAMETER, SCRATCH, MOVE, VALUES = (
    "state",
    "constant",
    "parameter",
    "scratch",
    "move",
    "values",
)


class Where(NamedTuple):
    file: str
    line: int


class Site(NamedTuple):
    kind: str
    where: Where
    reason: str = ""


class Refusal(Exception):
    """Code that cannot be compiled, and what to write instead."""

    def __init__(self, reason: str, where: Where | None = None) -> None:
        self.reason = reason
        self.where = where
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
    home: str
    count: int
    data: list[int] = field(default_factory=list)  # its contents before the search
    origin: str | None = None  # the game's attribute that it came from
    offset: int = 0
    size: int = 8  # bytes for each integer


@dataclass(eq=False, repr=False)
class Var(Ranged):
    """An operation and its result, or a block's parameter."""

    op: str
    args: list[Int]
    where: Where
    detail: Any = None  # the cell of a load or store; the site of a check
    demand: int = 0  # how many of its low bits anything uses


Int: TypeAlias = int | Var


@dataclass(eq=False, repr=False)
class Block:
    """Ends in "jump", "branch", "return", "fail" or "refuse"."""

    params: list[Var] = field(default_factory=list)
    ops: list[Var] = field(default_factory=list)
    end: str = ""
    args: list[Int] = field(default_factory=list)
    targets: list[Block] = field(default_factory=list)
    detail: Any = None  # the site of a failure or of a loop that may not end; the refusal

    def close(
        self, end: str, args: list[Int], targets: list[Block] | None = None, detail: Any = None
    ) -> None:
        self.end, self.args, self.targets, self.detail = end, args, targets or [], detail


COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")
FOLDS: dict[str, Callable[..., int]] = {
    **{name: getattr(operator, name) for name in COMPARISONS},
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "floordiv": operator.floordiv,
    "mod": operator.mod,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": operator.lshift,
    "shr": operator.rshift,
    "min": min,
    "max": max,
    "abs": abs,
    "bit_count": int.bit_count,
    "bit_length": int.bit_length,
    "select": lambda condition, yes, no: yes if condition else no,
    "below": lambda index, length: index,  # promises that 0 <= index < length
}


def in_order(entry: Block) -> list[Block]:
    """The reachable blocks, each before its successors except along a loop's back edge."""
    order, seen, stack = [], {entry}, [(entry, iter(entry.targets[::-1]))]
    while stack:
        block, successors = stack[-1]
        for target in successors:
            if target not in seen:
                seen.add(target)
                stack.append((target, iter(target.targets[::-1])))
                break
        else:
            order.append(block)
            stack.pop()
    return order[::-1]


def simplify(entry: Block) -> list[Block]:
    """Drops the parameters that only ever receive one value, and returns the blocks in order."""
    blocks = in_order(entry)
    jumps: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in blocks:
        if block.end == "jump":
            jumps[block.targets[0]].append(block)
    same: dict[Int, Int] = {}

    def resolve(value: Int) -> Int:
        while value in same:
            value = same[value]
        return value

    found = -1
    while found != len(same):
        found = len(same)
        for block in blocks:
            for place, param in enumerate(block.params):
                sources = {resolve(jump.args[place]) for jump in jumps[block]} - {param}
                if len(sources) == 1 and param not in same:
                    same[param] = sources.pop()
    for block in blocks:
        kept = [place for place, param in enumerate(block.params) if param not in same]
        for jump in jumps[block]:
            jump.args = [jump.args[place] for place in kept]
        block.params = [block.params[place] for place in kept]
    for block in blocks:
        block.args = [resolve(arg) for arg in block.args]
        for var in block.ops:
            var.args = [resolve(arg) for arg in var.args]
    return blocks


def bits_for(low: int, high: int) -> int:
    """Bits that hold the range: unsigned if it has no negatives, otherwise two's complement."""
    if low >= 0:
        return max(high.bit_length(), 1)
    return max((~low).bit_length(), max(high, 0).bit_length()) + 1


def whole_words(bits: int) -> int:
    return -(-bits // 64) * 64
