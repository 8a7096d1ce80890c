"""The hooks by which a game sets its clocks apart, and names the moves that a draw forestalls."""

from __future__ import annotations

import math
import random
from typing import Any

from outplay.errors import GameError
from outplay.model import contract
from outplay.model.moves import same_moves
from outplay.model.states import child_of, clone

RESET, TO_DRAW = "outplay_reset_clocks", "outplay_plies_to_draw"


def check_clocks(game: Any, moves: list[Any], luck: random.Random) -> None:
    """Until a clock runs out, the game must go as it would with its clocks reset."""
    possible = contract.possible_moves(clone(game)) if moves else moves
    if not same_moves(possible, moves):
        raise GameError(f"outplay_possible_moves() gives {possible}, but moves() gives {moves}")
    if not contract.has_hook(game, RESET):
        if contract.has_hook(game, TO_DRAW):
            raise GameError(f"{TO_DRAW}() is of no use without {RESET}()")
        return
    if not game.REPEATS:
        raise GameError(f"{RESET}() is of no use unless REPEATS = True")
    fresh, left = contract.rewound(game), _left(game)
    values = contract.checked_values(clone(game))
    if same_moves(moves, contract.listed(clone(fresh))):
        if values != contract.checked_values(clone(fresh)) or game.turn() != fresh.turn():
            raise GameError(f"{RESET}() changes value() or turn(), which may not read a clock")
    elif left > 0:
        raise GameError(f"{RESET}() changes the moves, but {TO_DRAW}() is not yet 0")
    elif moves or any(values):
        raise GameError("a clock that has run out must end the game in a draw")
    if moves:
        move = luck.choice(moves)
        child = child_of(game, move)
        if contract.identity(child) != contract.identity(child_of(fresh, move)):
            raise GameError(f"{RESET}() changes where {game.format_move(move)} leads")
        if _left(child) < left - 1:
            raise GameError(
                f"{TO_DRAW}() gives {left}, but only {_left(child)} after {game.format_move(move)}"
            )


def _left(game: Any) -> float:
    return contract.to_draw(clone(game)) if contract.has_hook(game, TO_DRAW) else math.inf
