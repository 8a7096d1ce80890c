"""The check that a game's `revert` undoes its `perform`."""

from __future__ import annotations

from typing import Any

from outplay.errors import GameError
from outplay.states import attributes, clone, differences


def check_revert(game: Any) -> None:
    """Tries every move of this position. The search itself copies, which is faster."""
    for move in list(game.moves() or ()):
        trial = clone(game)
        trial.perform(move)
        trial.revert(move)
        for name in differences(game, trial):
            was, now = (attributes(g).get(name, getattr(g, name, None)) for g in (game, trial))
            raise GameError(
                f"revert({move!r}) does not undo perform({move!r}): "
                f"self.{name} was {was!r}, and is now {now!r}"
            )
