"""What one thread of a search works on. The search calls it `s`.

A search extends `Worker` with what it needs, and the annotations are the definition:

    name: int                       a register, which is 0 at the start of each task; or a float
    name: Words = sized(...)        an array, which is kept from task to task
    name: Words = lent()            an array that is given with the task
    @constant def name(s) -> int    worked out from the traits, and folded into the code

Plain Python keeps them in an object, and compiled code in a struct of 64-bit words.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, MutableSequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

from outplay.game.scores import MAX_PLY
from outplay.searches.rule_calls import HOOKS, Rules, Slot
from outplay.searches.simd import (
    COMPARED,
    NUMBERS,
    LanePrimitives,
    RowPrimitives,
    ShortRowPrimitives,
)

F = TypeVar("F", bound=Callable[..., Any])

Words: TypeAlias = MutableSequence[int]
RealWords: TypeAlias = MutableSequence[float]
HalfWords: TypeAlias = MutableSequence[int]  # of 32 bits, with no sign
SharedWords: TypeAlias = MutableSequence[int]  # other threads write these
Shared: TypeAlias = int  # another thread reads or writes this

# Why a task ended early. Larger numbers name a place in a compiled game's code.
STOPPED, OVER_BUDGET, OVERTAKEN, TOO_DEEP, TOO_WIDE, OUT_OF_STACK = range(1, 7)
NO_WEIGHT, UNDEFINED, NO_STABLE_HASH, BROKEN_INVARIANT, LANE_FAULT, FIRST_GAME_FAULT = range(7, 13)

ALL_MOVES = -1
NO_LIMIT = 1 << 62
NEXT_NODE = -1  # an alarm that every node count has reached, and that no timer has rung
PLIES = MAX_PLY + 2  # entries in an array that has one for each ply
TRACED_PLIES = 32
MOST_FEATURES = 1024  # of one position, by a network

constant = functools.cached_property


class Halt(Exception):
    """How plain Python unwinds a search. Compiled code returns the reason from every function."""


def outlined(function: F) -> F:
    """Marks a recursive or rarely run function. The compiler inlines all the others."""
    function.outlined = True  # type: ignore[attr-defined]
    return function


def catching(function: Callable[..., None]) -> Callable[..., int]:
    """Makes a function return the reason for any halt inside it, and otherwise 0."""

    @functools.wraps(function)
    def caught(*args: Any) -> int:
        try:
            function(*args)
        except Halt as halt:
            return int(halt.args[0])
        return 0

    return caught


class Size(NamedTuple):
    words: Callable[[Any], int]


def sized(words: Callable[[Any], int]) -> Any:
    """Declares an array. Its length is worked out from a worker that has only its traits."""
    return Size(words)


def lent() -> Any:
    """Declares an array that belongs to whoever runs the task."""
    return sized(lambda s: 1)


class Facts(Rules):
    """What is known of the game when its search is compiled."""

    players: int
    quickest: bool  # scores count plies
    repeats: bool
    has_past: bool  # positions from before the root count as repetitions
    has_chance: bool
    is_opposed: bool  # it has one player, or two whose values sum to zero
    is_real: bool  # its values may be floats, and a score without chance holds their codes
    has_tablebase: bool  # its positions are wanted in a tablebase
    has_model: bool  # a network stands in for the estimate. With only `has_features`, it may order.
    is_light: bool  # its state is only a few integers, so a node costs less than a read from memory
    state_words: int  # that hold its whole state, if it is compiled and they are few; otherwise 0
    best_result: int  # no finished game is worth more; 0 if unknown
    lanes: int  # a bit for each rule call that can be put in lanes

    def has_lanes(self, *rule_calls: str) -> bool:
        return all(self.lanes >> NUMBERS[name] & 1 for name in ("perform", "turn", *rule_calls))


class Switches:
    """What is asked of the search when it is compiled."""

    counting: bool  # for a profile
    interpreted: bool  # the rules run as Python, where each child costs a copy of the whole game

    # Techniques, which a benchmark switches off to show what each is worth.
    use_table: bool
    use_near_table: bool
    use_tt_move: bool
    use_history: bool
    use_effect_history: bool
    use_mobility: bool
    use_refutations: bool
    use_critic: bool
    use_goals: bool
    use_mate_killer: bool
    use_etc: bool
    use_prefetch: bool
    use_probes: bool
    use_tuning: bool  # without it, machine code makes the choices that suit Python
    use_line_marks: bool  # if it is `counting`

    @constant
    def is_tuned(self) -> bool:
        """Whether to use what pays only where a child costs next to nothing."""
        return self.use_tuning and not self.interpreted


class Primitives(LanePrimitives, RowPrimitives, ShortRowPrimitives):
    """What plain Python and machine code must each do in their own way."""

    def slot(self, index: int) -> Slot:
        raise NotImplementedError

    def load_root(self, index: int) -> None:
        """Puts a position of the batch into slot 0."""
        raise NotImplementedError

    def move_word(self, index: int, word: int) -> int:
        """A word of a slot's move, for a batch's answers."""
        raise NotImplementedError

    def state_word(self, node: Slot, word: int) -> int:
        """One of the `state_words`."""
        raise NotImplementedError

    def prefetch(self, array: SharedWords, index: int) -> None:
        """Starts to bring a word into the CPU's cache."""
        raise NotImplementedError

    def stable_hash(self, node: Slot) -> tuple[int, int]:
        """By its attributes, as `game.stable_hash` defines it. The key is 0 if it has none."""
        raise NotImplementedError

    def key_hash(self, node: Slot) -> tuple[int, int]:
        """The same, by its `table_key()`."""
        raise NotImplementedError

    def keep(self, node: Slot, array: Words, at: int) -> None:
        """Writes a number of words, and then that many which stand for the slot's state."""
        raise NotImplementedError

    def restore(self, node: Slot, array: Words, at: int) -> None:
        """Gives a slot a state that was kept."""
        raise NotImplementedError

    def discard(self, array: Words, at: int) -> None:
        """Says that a kept state will not be restored again."""
        raise NotImplementedError

    def bit_length(self, number: int) -> int:
        raise NotImplementedError

    def bit_count(self, number: int) -> int:
        """Only machine code has it."""
        raise NotImplementedError

    def mixed(self, code: int, word: int) -> int:
        """As `game.views` has it. Its product overflows, which Numba takes for impossible."""
        raise NotImplementedError

    def bits_of(self, number: float) -> int:
        raise NotImplementedError

    def float_of(self, bits: int) -> float:
        raise NotImplementedError

    def stack_left(self) -> int:
        """The bytes of this thread's stack that the search may still use."""
        raise NotImplementedError

    def poll(self) -> int:
        """Lets the caller look at its limits and set the next alarm. Zero means stop."""
        raise NotImplementedError

    def halt(self, reason: int) -> None:
        """Unwinds the search, so that no unfinished score reaches the table."""
        raise NotImplementedError


class Worker(Facts, Switches, Primitives):
    """The registers that the runtime uses to run any search."""

    alarm: Shared  # the node count at which to poll. A timer sets it to 0.
    is_arriving: bool  # the poll is made on the way into a node, and not from the work inside one
    budget: int  # the node count at which to halt with OVER_BUDGET
    nodes: int
    deepest: int
    capacity: int  # slots in the stack
    widest: int  # the most moves in one list: a quarter of the capacity at most
    parallel: bool  # other threads have joined this task

    only: int  # the one root move to search, or ALL_MOVES
    is_listed: bool  # that move is in slot 1 already
    score: int
    best: int  # the root move, by its place in the slots from 1 on
    # What `all_values` or `features` found.
    values: Words = sized(lambda s: MOST_FEATURES + COMPARED if s.has_features else s.players)
    traced: int  # plies of a line that a task has left in the slots, for the caller to read
    trace: Words = sized(lambda s: TRACED_PLIES)  # the slot of each


# Compiled code holds only the branches that these leave.
TRAITS = {**dict.fromkeys(HOOKS, "bool"), **Facts.__annotations__, **Switches.__annotations__}
TECHNIQUES = tuple(name for name in TRAITS if name.startswith("use_"))
PRIMITIVES = {name: getattr(Primitives, name) for name in dir(Primitives) if name[0] != "_"}


class Fields(NamedTuple):
    """The members of a kind of worker. The registers and the constants give their types' names."""

    registers: dict[str, str]
    arrays: dict[str, Size | None]  # None if all of an engine's workers share it
    items: dict[str, str]  # what each array holds, as `struct` writes it
    constants: dict[str, str]


def fields_of(worker: type[Worker]) -> Fields:
    found = Fields({}, {}, {}, dict(TRAITS))
    for name, note in annotations_of(worker):
        member = getattr(worker, name, None)
        if note.endswith("Words"):
            found.arrays[name] = member
            found.items[name] = {"RealWords": "d", "HalfWords": "I"}.get(note, "q")
        elif name in TRAITS or isinstance(member, constant):
            found.constants[name] = note
        else:
            found.registers[name] = note
    return found


def annotations_of(worker: type) -> Iterator[tuple[str, str]]:
    for base in reversed(worker.__mro__[:-1]):
        for name, note in base.__annotations__.items():
            yield name, type_name(note)
        for name, member in vars(base).items():
            if isinstance(member, constant):
                yield name, type_name(member.func.__annotations__["return"])


def type_name(annotation: Any) -> str:
    """Aliases differ only in name, so a module that declares fields postpones its annotations."""
    return annotation.__name__ if isinstance(annotation, type) else str(annotation)
