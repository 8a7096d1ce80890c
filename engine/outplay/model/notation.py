"""Moves as text: writing them, playing them, and saying what is wrong with one."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from outplay.errors import IllegalMoveError, NotationError
from outplay.model import contract
from outplay.model.moves import place_of
from outplay.model.states import performed

_LISTED_MOVES = 16
_GAME = "outplay.model.game"


def printable(text: str, most: int | None = None) -> str:
    """Text from outside, with nothing in it that a terminal or a parser would act on."""
    text = "".join(mark if mark.isprintable() else repr(mark)[1:-1] for mark in text)
    return text if most is None or len(text) <= most else f"{text[: most - 3]}..."


def quoted(text: str) -> str:
    return f'"{printable(text, 40)}"'


def line_as_text(game: Any, moves: Iterable[Any]) -> list[str]:
    """A line of moves as text. Each is written in the position that it is played from."""
    game, words = game.copy(), []
    for move in moves:
        words.append(str(game.format_move(move)))
        performed(game, move)
    return words


def word_for(game: Any, move: Any) -> str:
    """A move as one word of a line. `Game.parse_move` ignores spaces; a game's own may not."""
    word = str(game.format_move(move))
    return "".join(word.split()) if type(game).parse_move.__module__ == _GAME else word


def written(game: Any, moves: Iterable[Any]) -> str:
    """A line of moves, as `Game.after` reads it."""
    game, words = game.copy(), []
    for move in moves:
        words.append(word_for(game, move))
        performed(game, move)
    return " ".join(words)


def choices(legal: list[Any], write: Any) -> str:
    if not legal:
        return "the game is over"
    more = f" and {len(legal) - _LISTED_MOVES} more" if len(legal) > _LISTED_MOVES else ""
    return f"legal moves are {' '.join(map(write, legal[:_LISTED_MOVES]))}{more}"


def replay(start: Any, text: str) -> tuple[Any, list[Any]]:
    """The game after a written line, and the line's moves with any passes filled in."""
    if not isinstance(text, str):
        raise NotationError(f"moves must be written as text, not as {type(text).__name__}")
    game, played = start.copy(), []
    for place, word in enumerate(start.split_moves(text), 1):
        played += play_numbered(game, word, place)
    return game, played


def play_numbered(game: Any, word: str, place: int) -> list[Any]:
    """`play_written`, with the move's place in its line in any error."""
    try:
        return play_written(game, word)
    except (IllegalMoveError, NotationError) as error:
        raise type(error)(f"move {place} ({quoted(word)}): {error}") from None


def play_written(game: Any, word: str) -> list[Any]:
    """Plays one written move, after a forced pass if that was left out. Returns what it played."""
    legal, played = contract.possible_moves(game), []
    if (
        len(legal) == 1
        and game.format_move(legal[0]) == "pass"
        and not _names(game, word, legal[0])
    ):
        performed(game, legal[0])
        legal, played = list(game.moves()), legal
    if not legal:
        raise IllegalMoveError("the game is already over")
    try:
        move = game.parse_move(word)
        if place_of(move, legal) is None:
            raise IllegalMoveError("this move is not legal here")
    except (IllegalMoveError, NotationError) as error:
        raise type(error)(f"{error}; {choices(legal, game.format_move)}") from None
    except (ValueError, LookupError, TypeError):  # from a game's own `parse_move`
        raise NotationError(f"this is not a move; {choices(legal, game.format_move)}") from None
    performed(game, move)
    return [*played, move]


def _names(game: Any, word: str, move: Any) -> bool:
    try:
        return bool(game.parse_move(word) == move)
    except (ValueError, LookupError, TypeError):
        return False
