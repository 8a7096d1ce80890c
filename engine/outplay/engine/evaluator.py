"""What judges unfinished positions in place of a game's own `value()`.

A function is compiled like any game that wraps one. If it does not compile, the compiled search
calls it as Python. A model's network is run by the search itself: see `searches.evaluator`.
"""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

from outplay.errors import GameError
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.claims import TO_DRAW, disowned
from outplay.game.members import is_hidden

Evaluation = Callable[[Any], Any]

KEPT = 32
# VALUE_BOUNDS is left out, as it speaks of the game's own estimates.
_SETTINGS = (*(name for name in contract.SETTINGS if name != "VALUE_BOUNDS"), "SPECIALISE")

_classes: dict[object, type[Evaluated]] = {}


@dataclasses.dataclass(frozen=True, eq=False)
class Evaluator:
    """As it stands, it is the game's own."""

    game_for: Callable[[Any], Any] = lambda game: game  # the game that is searched in its place
    has_model: bool = False
    orders_moves: bool = False  # for a solve, and does no more
    salt: int = 0
    registers: dict[str, Any] = dataclasses.field(default_factory=dict)


@functools.singledispatch
def evaluator_for(evaluation: Any, game: Game, judges: bool = True) -> Evaluator | None:
    """For a function, or None. `learning` adds its own kinds, which may merely order moves."""
    return (
        Evaluator(functools.partial(_wrapped, evaluation=evaluation))
        if evaluation is not None
        else None
    )


class Evaluated(Game):
    """The rules go on seeing their own `value()`, and so does the evaluation."""

    evaluation: Any
    IS_JUDGED = False  # by Python, while its rules are compiled

    def __init__(self, game: Any) -> None:
        self.game = game

    def turn(self) -> Any:
        return self.game.turn()

    def moves(self) -> Any:
        return self.game.moves()

    def perform(self, move: Any) -> None:
        self.game.perform(move)

    def quiet(self) -> Any:
        return self.game.quiet()

    def value(self) -> Any:
        if contract.over(self.game):
            return self.game.value()
        values = contract.judged(self) if self.IS_JUDGED else self.evaluation(self.game)
        if not contract.is_sequence(values) or len(values) != self.PLAYERS:
            raise _misshapen(values)
        for value in values:
            if contract.is_sequence(value):
                raise _misshapen(values)
        if self.PLAYERS == 2 and self.ZERO_SUM and abs(values[0] + values[1]) > 0:
            raise GameError(f"the evaluation gave {values!r}; opposed players need (x, -x)")
        return values

    def format_move(self, move: Any) -> Any:
        return self.game.format_move(move)


def _misshapen(values: Any) -> GameError:
    return GameError(f"the evaluation must give one number for each player, not {values!r}")


class _Hooks:
    """Each is given only to the wrapper of a game that has it."""

    game: Any

    def weight(self, move: Any) -> Any:
        return self.game.weight(move)

    def view(self, player: int) -> Any:
        return self.game.view(player)

    def table_key(self) -> Any:
        return self.game.table_key()

    def score_bounds(self) -> Any:
        return self.game.score_bounds()

    def candidate_moves(self) -> Any:
        return self.game.candidate_moves()

    def move_priority(self, move: Any) -> Any:
        return self.game.move_priority(move)

    def plies_left(self) -> Any:
        return self.game.plies_left()

    def banked_value(self) -> Any:
        return self.game.banked_value()

    def outplay_reset_clocks(self) -> None:
        self.game.outplay_reset_clocks()

    def outplay_plies_to_draw(self) -> Any:
        return self.game.outplay_plies_to_draw()

    def outplay_move_promise(self, move: Any) -> Any:
        return self.game.outplay_move_promise(move)

    def outplay_noisy_moves(self) -> Any:
        return self.game.outplay_noisy_moves()

    def outplay_null_move(self) -> None:
        self.game.outplay_null_move()

    def outplay_moves_stay_legal(self) -> Any:
        return self.game.outplay_moves_stay_legal()

    def outplay_proof_in_reach(self, seconds: float) -> Any:
        return self.game.outplay_proof_in_reach(seconds)


def judged_by_python(game: Any) -> Game | None:
    """The same position, if its evaluation is to be compiled and need not be."""
    is_compiled = isinstance(game, Evaluated) and not game.IS_JUDGED
    return _wrapped(game.game, game.evaluation, True) if is_compiled else None


def _wrapped(game: Game, evaluation: Evaluation, is_judged: bool = False) -> Game:
    kind, settings = type(game), {name: getattr(game, name) for name in _SETTINGS}
    settings["BEST_RESULT"] = contract.best_result(game)
    settings["IS_JUDGED"], settings["HIDDEN"] = is_judged, is_hidden(game)
    key = kind, id(evaluation), *settings.values(), *disowned(game)  # the class keeps that id
    if (found := _classes.get(key)) is None:
        hooks = {
            name: method
            for name, method in vars(_Hooks).items()
            if name[0] != "_" and contract.has_hook(game, name)
            if getattr(kind, name) is not getattr(Game, name, None)
        }
        if TO_DRAW in hooks and TO_DRAW in disowned(game):
            hooks[TO_DRAW] = lambda wrapper: 0
        members = hooks | settings | {"evaluation": staticmethod(evaluation)}
        if len(_classes) >= KEPT:
            _classes.clear()
        found = _classes[key] = type(kind.__name__, (Evaluated,), members)
    return found(game)
