"""A position as text: moves from the start, or a board in the game's own notation and moves."""

from __future__ import annotations

from outplay.errors import GameError, NotationError, OutplayError
from outplay.model.game import Game
from outplay.model.notation import quoted


def split_position(start: Game, text: str) -> tuple[Game, str]:
    """The board that the text sets up, or else `start` itself, and the moves to play from it."""
    try:
        found = start.copy().outplay_position(text.strip()) if text.strip() else None
    except OutplayError:
        raise
    except ValueError as error:
        raise NotationError(f"{quoted(text.strip())} is not a position: {error}") from None
    match found:
        case None:
            return start, text
        case (Game() as board, str() as moves):
            return board, moves
    raise GameError(
        f"{type(start).__name__}.outplay_position() must return None, or a game and the text of "
        f"the moves after it, not {type(found).__name__}"
    )
