"""The hooks that only a `Player` uses."""

from __future__ import annotations

import random
from typing import Any

from outplay.errors import GameError
from outplay.model import contract
from outplay.model.moves import place_of, same_moves
from outplay.model.states import child_of, clone


def check_playing_hooks(game: Any, moves: list[Any], luck: random.Random) -> None:
    if contract.has_hook(game, "outplay_noisy_moves"):
        for move in contract.listed(clone(game), contract.noisy):
            if place_of(move, moves) is None:
                raise GameError(f"outplay_noisy_moves() gives {move!r}, which is not a legal move")
    if contract.has_hook(game, "outplay_move_promise"):
        contract.promise(clone(game), luck.choice(moves))
    if contract.has_hook(game, "outplay_moves_stay_legal") and contract.stay_legal(clone(game)):
        left = [*moves]
        move = left.pop(luck.randrange(len(left)))
        if (after := contract.listed(child_of(game, move))) and not same_moves(after, left):
            raise GameError(
                f"outplay_moves_stay_legal() is true, but after {move!r} the moves are not the rest"
            )
