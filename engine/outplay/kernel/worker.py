"""The records that the search works on, and what it may ask of a game.

The annotations are the definition: `runtime.plain` implements them with Python objects, and the
compiler lays them out as structs of 64-bit words.
"""

from __future__ import annotations

from collections.abc import Callable, MutableSequence
from typing import TypeAlias, TypeVar

F = TypeVar("F", bound=Callable[..., object])

Words: TypeAlias = MutableSequence[int]
SharedWords: TypeAlias = MutableSequence[int]  # other threads write these
Shared: TypeAlias = int  # another thread reads or writes this

# What `drivers.run` can be asked to do.
SOLVE, SOLVE_BATCH, SEARCH, PERFT, LIST_MOVES = range(5)

# Why a task ended early. Larger numbers name a place in a compiled game's code.
STOPPED, OVER_BUDGET, TOO_DEEP, TOO_WIDE, FIRST_GAME_FAULT = range(1, 6)

ALL_MOVES = -1


def outlined(function: F) -> F:
    """Marks a recursive or rarely run function. The compiler inlines all the others."""
    function.outlined = True  # type: ignore[attr-defined]
    return function


class Slot:
    """A position on the search's stack. The move that leads to it and its state follow these."""

    sign: int  # 1 if its player also moved in its parent, otherwise -1
    size: int  # plies that the search expects to go below it
    key: int  # 32 bits that choose its bucket in the table
    check: int  # 64 bits that identify it there


class Traits:
    """Constants of one kernel. Compiled code holds only the branches that they leave."""

    players: int
    maxn: bool  # the players are not opposed, or there are three or more
    quickest: bool  # scores count plies
    repeats: bool
    best_result: int  # no finished game is worth more; 0 if unknown
    has_key: bool
    has_bounds: bool
    has_candidates: bool
    has_priority: bool
    has_plies_left: bool
    has_banked: bool

    solving: bool  # to the end of the game, not to a depth
    counting: bool  # for a profile
    interpreted: bool  # Python's rules can tell apart positions that count as a repetition

    # Techniques, which a benchmark switches off to show what each is worth.
    use_table: bool
    use_near_table: bool
    use_hints: bool
    use_history: bool
    use_lookahead: bool
    use_prefetch: bool
    use_probes: bool


class Registers:
    """One thread's variables."""

    task: int
    depth: int
    alpha: int
    beta: int
    weak: bool
    only: int  # the one root move to search, or ALL_MOVES
    fog: int  # if not 0, the first player's score for every line that reaches the horizon
    batch_size: int

    score: int
    best: int  # the root move, by its place in the slots from 1 on
    low: int  # what a solve has proven so far
    high: int
    nodes: int
    horizons: int  # lines that ended in an estimate
    draws: int  # lines that ended in a finished draw
    deepest: int
    halted: int

    alarm: Shared  # the node count at which to poll
    budget: int  # the node count at which an attempt gives up
    root_move: int
    capacity: int  # slots in the stack

    near_start: int
    near_buckets: int
    far_start: int
    buckets: int
    age: int
    salt: int  # keeps apart the entries of different games and kinds of search
    parallel: bool

    leans_on: int  # the shallowest ply that the current subtree has repeated
    epoch: int
    provisional: bool
    refuted: bool

    phase: Shared  # what is running, for the profiler's samples
    logged: int


class Arrays:
    """One thread's memory."""

    table: SharedWords
    busy: SharedWords
    queue: Words  # per slot: the children that wait to be searched
    history: Words
    line: Words  # per ply: the position's identity
    assumed: Words  # per ply: whether a repetition of it was taken for a draw
    values: Words  # per player: what `all_values` found
    vectors: Words  # per ply and player: max-n's scores
    answers: Words  # per position of a batch: score, move's place, nodes, depth, move's word
    counters: Words
    log: Words


class Rules:
    """The game, as the search sees it. `contract` says how each answer is got and checked."""

    def turn(self, node: Slot) -> int:
        raise NotImplementedError

    def moves(self, node: Slot, first: Slot) -> int:
        """Writes the legal moves into the slots from `first` on, and counts them."""
        raise NotImplementedError

    def candidates(self, node: Slot, first: Slot) -> int:
        raise NotImplementedError

    def perform(self, child: Slot, parent: Slot) -> None:
        """Fills `child` with the parent's state after the child's move."""
        raise NotImplementedError

    def over(self, node: Slot) -> int:
        raise NotImplementedError

    def quiet(self, node: Slot) -> int:
        raise NotImplementedError

    def estimate(self, node: Slot) -> int:
        raise NotImplementedError

    def result(self, node: Slot) -> int:
        raise NotImplementedError

    def all_values(self, node: Slot) -> None:
        raise NotImplementedError

    def bounds(self, node: Slot, ply: int) -> tuple[int, int]:
        raise NotImplementedError

    def priority(self, node: Slot) -> int:
        raise NotImplementedError

    def plies_left(self, node: Slot) -> int:
        raise NotImplementedError

    def banked(self, node: Slot) -> int:
        raise NotImplementedError

    def move_code(self, node: Slot) -> int:
        raise NotImplementedError

    def key(self, node: Slot) -> tuple[int, int]:
        """A key and a check from the game's `table_key` or, if interpreted, its exact state."""
        raise NotImplementedError

    def identity(self, node: Slot) -> tuple[int, int]:
        """A key and a check from the whole state."""
        raise NotImplementedError


class Primitives:
    """What plain Python and machine code must each do in their own way."""

    def slot(self, index: int) -> Slot:
        raise NotImplementedError

    def load_root(self, index: int) -> None:
        """Puts a position of the batch into slot 0."""
        raise NotImplementedError

    def move_word(self, index: int) -> int:
        """The first word of a slot's move, for a batch's answers."""
        raise NotImplementedError

    def prefetch(self, index: int) -> None:
        """Starts to bring a word of the table into the cache."""
        raise NotImplementedError

    def bit_length(self, number: int) -> int:
        raise NotImplementedError

    def poll(self) -> int:
        """Lets the caller look at the clock and set the next alarm. Zero means stop."""
        raise NotImplementedError

    def halt(self, reason: int) -> None:
        """Unwinds the search, so that no unfinished score reaches the table."""
        raise NotImplementedError

    def attempt(self, beta: int) -> int:
        """Calls `drivers.narrow`, and returns the reason if that halts, otherwise 0."""
        raise NotImplementedError


class Worker(Traits, Registers, Arrays, Rules, Primitives):
    """Everything that one thread of the search can reach. The search calls it `s`."""


RULES = [name for name, member in vars(Rules).items() if callable(member)]
PRIMITIVES = [name for name, member in vars(Primitives).items() if callable(member)]
