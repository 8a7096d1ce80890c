"""The questions that a search may put to a game, each declared once.

The compiler, both runners and the profiler work from this table. `contract` has the functions that
ask the game and check its answer.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from outplay.model import contract
from outplay.model.chance import may_have_chance

C = TypeVar("C")


class Slot:
    """A position on the search's stack. The move that leads to it and its state follow these."""

    sign: int  # 1 if its player also moved in its parent, otherwise -1
    size: int  # plies that the search expects to go below it
    habit: int  # where the history counts what its move changed
    key: int  # 32 bits that choose its bucket in the table
    check: int  # 64 bits that identify it there


@dataclass(eq=False, repr=False)
class Form(Generic[C]):
    """How a question is called: with a slot and perhaps more, for some number of ints."""

    more: type | None
    results: int
    is_real: bool = False  # its one result is a float


POSITION = Form[Callable[[Slot], int]](None, 1)
MOVE = Form[Callable[[Slot], int]](None, 1)  # about the slot's position and the move that led to it
AT_PLY = Form[Callable[[Slot, int], tuple[int, int]]](int, 2)
LISTING = Form[Callable[[Slot, Slot], int]](Slot, 1)  # fills slots from the second on, and counts
PLAY = Form[Callable[[Slot, Slot], None]](Slot, 0)  # gives a child its parent's state, and its move
CHANGE = Form[Callable[[Slot, Slot], int]](Slot, 1)  # about a child and its parent
VALUES = Form[Callable[[Slot], None]](None, 0)  # leaves its numbers in the worker's `values`
REAL = Form[Callable[[Slot], float]](None, 1, is_real=True)
OPTION = Form[Callable[[Slot, Slot], float]](Slot, 1, is_real=True)  # about the second slot's move
KEY = Form[Callable[[Slot], tuple[int, int]]](None, 2)  # the answer, hashed to a key and a check


def _always(game: Any) -> bool:
    return True


def _opposed(game: Any) -> bool:
    return not contract.is_maxn(game)


def _opposed_with_chance(game: Any) -> bool:
    return _opposed(game) and may_have_chance(game)


def _maxn_with_chance(game: Any) -> bool:
    return not _opposed(game) and may_have_chance(game)


@dataclass(eq=False, repr=False)
class Question(Generic[C]):
    form: Form[C]
    ask: Callable[..., Any] | None  # None if the state itself is the answer
    method: str | None = None  # the game's method that it mainly calls
    suits: Callable[[Any], bool] = _always
    is_hook: bool = False  # a game may leave the method out

    def is_for(self, game: Any) -> bool:
        return (not self.is_hook or contract.has_hook(game, self.method)) and self.suits(game)

    if TYPE_CHECKING:  # a worker has a method of this name

        def __get__(self, worker: object, owner: type) -> C: ...


def _hook(form: Form[C], ask: Callable[..., Any], method: str) -> Question[C]:
    return Question(form, ask, method, _opposed, is_hook=True)


class Rules:
    """The game, as a search sees it. Each hook has a fact that says whether the game has it."""

    moves = Question(LISTING, contract.moves, "moves")
    perform = Question(PLAY, contract.perform, "perform")
    turn = Question(POSITION, contract.turn, "turn")
    over = Question(POSITION, contract.over, "moves")
    quiet = Question(POSITION, contract.quiet, "quiet")
    estimate = Question(POSITION, contract.estimate, "value", _opposed)
    result = Question(POSITION, contract.result, "value", _opposed)
    all_values = Question(VALUES, contract.all_values, "value", contract.is_maxn)
    move_code = Question(MOVE, contract.move_code)
    change = Question(CHANGE, None)  # 32 bits, mostly the same for moves that change the same
    identity = Question(KEY, None)  # the same for positions that count as a repetition
    fingerprint = Question(KEY, None)  # the same only if no rule could tell them apart

    mover = Question(POSITION, contract.mover, "turn", may_have_chance)
    worth = Question(REAL, contract.worth, "value", _opposed_with_chance)
    worths = Question(VALUES, contract.worths, "value", _maxn_with_chance)  # as floats' bits
    weight = Question(OPTION, contract.weight, "weight", may_have_chance, is_hook=True)
    has_weight: bool

    key = _hook(KEY, contract.key, "table_key")
    has_key: bool
    bounds = _hook(AT_PLY, contract.bounds, "score_bounds")
    has_bounds: bool
    candidates = _hook(LISTING, contract.candidates, "candidate_moves")
    has_candidates: bool
    priority = _hook(MOVE, contract.priority, "move_priority")
    has_priority: bool
    plies_left = _hook(POSITION, contract.plies_left, "plies_left")
    has_plies_left: bool
    banked = _hook(POSITION, contract.banked, "banked_value")
    has_banked: bool

    reset = Question(PLAY, contract.reset, "outplay_reset_clocks", contract.has_clocks, True)
    has_reset: bool
    to_draw = Question(
        POSITION, contract.to_draw, "outplay_plies_to_draw", contract.has_clocks, True
    )
    has_to_draw: bool
    possible = Question(LISTING, contract.possible, "outplay_possible_moves", is_hook=True)
    has_possible: bool

    promise = _hook(OPTION, contract.promise, "outplay_move_promise")  # a whole number
    has_promise: bool
    noisy = _hook(LISTING, contract.noisy, "outplay_noisy_moves")
    has_noisy: bool
    null = _hook(PLAY, contract.null, "outplay_null_move")  # the child's own move is ignored
    has_null: bool
    stay_legal = Question(POSITION, contract.stay_legal, "outplay_moves_stay_legal", is_hook=True)
    has_stay_legal: bool
    readings = Question(VALUES, contract.readings, "outplay_readings", is_hook=True)  # by a network
    has_readings: bool


QUESTIONS: dict[str, Question[Any]] = {
    name: member for name, member in vars(Rules).items() if isinstance(member, Question)
}
# The method of each hook, by the name of its fact.
HOOKS = {f"has_{name}": str(one.method) for name, one in QUESTIONS.items() if one.is_hook}
RULE_HOOKS = "weight", "outplay_reset_clocks", "outplay_plies_to_draw", "outplay_possible_moves"
_OPTIONAL = [hook for hook in HOOKS.values() if hook not in RULE_HOOKS]  # no answer rests on these
PLAYING_HOOKS = tuple(hook for hook in _OPTIONAL if hook.startswith("outplay_"))
SPEED_HOOKS = tuple(hook for hook in _OPTIONAL if hook not in PLAYING_HOOKS)
