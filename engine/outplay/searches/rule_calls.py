"""The calls that a search may make to a game's rules, each declared once.

The compiler, both runners and the profiler work from this table. `contract` has the functions that
call the game and check its answer.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from outplay.game import contract, views
from outplay.game.spec import Spec

C = TypeVar("C")


class Slot:
    """A position on the search's stack. The move that leads to it and its state follow these."""

    sign: int  # 1 if its player also moved in its parent, otherwise -1
    size: int  # plies that the search expects to go below it
    effect: int  # where the history counts what its move changed
    key: int  # 32 bits that choose its bucket in the table
    check: int  # 64 bits that identify it there


@dataclass(eq=False, repr=False)
class Signature(Generic[C]):
    """How a rule is called: with a slot and perhaps more, for some number of ints."""

    more: type | None
    results: int
    is_real: bool = False  # its one result is a float


POSITION = Signature[Callable[[Slot], int]](None, 1)
MOVE = Signature[Callable[[Slot], int]](None, 1)  # about a position and the move that led to it
AT_PLY = Signature[Callable[[Slot, int], tuple[int, int]]](int, 2)
FOR_PLAYER = Signature[Callable[[Slot, int], int]](int, 1)
LISTING = Signature[Callable[[Slot, Slot], int]](Slot, 1)  # fills slots from the second on
PLAY = Signature[Callable[[Slot, Slot], None]](Slot, 0)  # gives a child its state, from its parent
CHANGE = Signature[Callable[[Slot, Slot], int]](Slot, 1)  # about a child and its parent
VALUES = Signature[Callable[[Slot], None]](None, 0)  # leaves its numbers in the worker's `values`
REAL = Signature[Callable[[Slot], float]](None, 1, is_real=True)
OPTION = Signature[Callable[[Slot, Slot], float]](Slot, 1, is_real=True)  # about the second's move
KEY = Signature[Callable[[Slot], tuple[int, int]]](None, 2)  # hashed to a key and a check


def _always(spec: Spec) -> bool:
    return True


def _opposed(spec: Spec) -> bool:
    return not spec.is_maxn


def _maxn(spec: Spec) -> bool:
    return spec.is_maxn


def _with_chance(spec: Spec) -> bool:
    return spec.allows_chance


def _opposed_with_chance(spec: Spec) -> bool:
    return spec.allows_chance and not spec.is_maxn


def _maxn_with_chance(spec: Spec) -> bool:
    return spec.allows_chance and spec.is_maxn


def _hidden(spec: Spec) -> bool:
    return spec.is_hidden


def _with_clocks(spec: Spec) -> bool:
    return spec.has_clocks


@dataclass(eq=False, repr=False)
class RuleCall(Generic[C]):
    form: Signature[C]
    ask: Callable[..., Any] | None  # None if the state itself is the answer
    method: str | None = None  # the game's method that it mainly calls
    suits: Callable[[Spec], bool] = _always
    is_hook: bool = False  # a game may leave the method out

    def is_for(self, spec: Spec) -> bool:
        return (not self.is_hook or self.method in spec.hooks) and self.suits(spec)

    if TYPE_CHECKING:  # a worker has a method of this name

        def __get__(self, worker: object, owner: type) -> C: ...


def _hook(form: Signature[C], ask: Callable[..., Any], method: str) -> RuleCall[C]:
    return RuleCall(form, ask, method, _opposed, is_hook=True)


class Rules:
    """The game, as a search sees it. Each hook has a fact that says whether the game has it."""

    moves = RuleCall(LISTING, contract.moves, "moves")
    perform = RuleCall(PLAY, contract.perform, "perform")
    turn = RuleCall(POSITION, contract.turn, "turn")
    over = RuleCall(POSITION, contract.over, "moves")
    quiet = RuleCall(POSITION, contract.quiet, "quiet")
    estimate = RuleCall(POSITION, contract.estimate, "value", _opposed)
    result = RuleCall(POSITION, contract.result, "value", _opposed)
    all_values = RuleCall(VALUES, contract.all_values, "value", _maxn)
    move_code = RuleCall(MOVE, contract.move_code)
    change = RuleCall(CHANGE, None)  # 32 bits, mostly the same for moves that change the same
    placement = RuleCall(CHANGE, None)  # the same, but for small numbers beside a board
    identity = RuleCall(KEY, None)  # the same for positions that count as a repetition
    fingerprint = RuleCall(KEY, None)  # the same only if no rule could tell them apart

    mover = RuleCall(POSITION, contract.mover, "turn", _with_chance)
    worth = RuleCall(REAL, contract.worth, "value", _opposed_with_chance)
    worths = RuleCall(VALUES, contract.worths, "value", _maxn_with_chance)  # as floats' bits
    weight = RuleCall(OPTION, contract.weight, "weight", _with_chance, is_hook=True)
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

    reset = RuleCall(PLAY, contract.reset, "outplay_reset_clocks", _with_clocks, True)
    has_reset: bool
    to_draw = RuleCall(POSITION, contract.to_draw, "outplay_plies_to_draw", _with_clocks, True)
    has_to_draw: bool
    possible = RuleCall(LISTING, contract.possible, "outplay_possible_moves", is_hook=True)
    has_possible: bool

    promise = _hook(OPTION, contract.promise, "outplay_move_promise")  # a whole number
    has_promise: bool
    noisy = _hook(LISTING, contract.noisy, "outplay_noisy_moves")
    has_noisy: bool
    null = _hook(PLAY, contract.null, "outplay_null_move")  # the child's own move is ignored
    has_null: bool
    stay_legal = RuleCall(POSITION, contract.stay_legal, "outplay_moves_stay_legal", is_hook=True)
    has_stay_legal: bool
    features = RuleCall(VALUES, contract.features, "outplay_inputs", is_hook=True)  # by a network
    has_features: bool

    view = RuleCall(FOR_PLAYER, views.view, "view", _hidden)  # its hash
    choice = RuleCall(OPTION, views.choice, None, _hidden)  # a move's hash, which is a whole number


RULE_CALLS: dict[str, RuleCall[Any]] = {
    name: member for name, member in vars(Rules).items() if isinstance(member, RuleCall)
}
# The method of each hook, by the name of its fact.
HOOKS = {f"has_{name}": str(one.method) for name, one in RULE_CALLS.items() if one.is_hook}
RULE_HOOKS = "weight", "outplay_reset_clocks", "outplay_plies_to_draw", "outplay_possible_moves"
_OPTIONAL = [hook for hook in HOOKS.values() if hook not in RULE_HOOKS]  # no answer rests on these
PLAYING_HOOKS = tuple(hook for hook in _OPTIONAL if hook.startswith("outplay_"))
SPEED_HOOKS = tuple(hook for hook in _OPTIONAL if hook not in PLAYING_HOOKS)
