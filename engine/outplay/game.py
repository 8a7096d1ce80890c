"""The class that a user's game extends."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any, Self

from outplay.errors import GameError, IllegalMoveError, NotationError
from outplay.kernel import contract
from outplay.states import clone

_LISTED_MOVES = 16


class Game:
    """The rules of a turn-based game. Write `turn`, `moves`, `perform` and `value`.

    The optional speed hooks are `table_key`, `score_bounds`, `candidate_moves`, `move_priority`,
    `plies_left` and `banked_value`. They change how long an answer takes, never the answer.
    """

    PLAYERS: int = 2
    DEPTH: int | None = None
    ZERO_SUM: bool = True
    QUICKEST_WIN: bool = True
    REPEATS: bool = False
    BEST_RESULT: int | None = None  # no finished game is worth more than this to either player
    BOARD_BITS: int | None = None  # the widest integer in the state, if its constants don't show it
    SPECIALISE: bool = False  # compile anew for every set of constant attributes, however many

    def turn(self) -> int:
        """The index of the player to move."""
        if self.PLAYERS == 1:
            return 0
        raise GameError(f"{type(self).__name__} must define turn()")

    def moves(self) -> Iterable[Any]:
        """The legal moves. The game is over when there are none."""
        raise GameError(f"{type(self).__name__} must define moves()")

    def perform(self, move: Any) -> None:
        """Plays a legal move, in place."""
        raise GameError(f"{type(self).__name__} must define perform(move)")

    def value(self) -> Sequence[int]:
        """One int for each player: the result if the game is over, otherwise an estimate."""
        raise GameError(f"{type(self).__name__} must define value()")

    def quiet(self) -> bool:
        """While this is false, a search goes on past its depth."""
        return True

    def format_move(self, move: Any) -> str:
        if isinstance(move, tuple):
            return f"({','.join(map(str, move))})"
        return str(move)

    def parse_move(self, text: str) -> Any:
        """The move that `format_move` writes as this text, in this position."""
        wanted = _plain(text)
        for move in self.moves():
            if _plain(self.format_move(move)) == wanted:
                return move
        if type(self).format_move is Game.format_move and not re.fullmatch(r"[-\d,]+", wanted):
            raise NotationError("this is not a move")
        raise IllegalMoveError("this move is not legal here")

    def split_moves(self, text: str) -> list[str]:
        """The separate moves in a written game."""
        commas = any("," in re.sub(r"\(.*\)", "", self.format_move(m)) for m in self.moves())
        found = re.findall(rf"\([^()]*\)|[^\s;{'' if commas else ','}]+", text)
        return [word.rstrip(",") for word in found if word != ","]

    def best_move(self) -> Any:
        """The best move within `DEPTH`, or None if there is no move."""
        from outplay.defaults import search

        return search(self).move

    def play(self, move: Any) -> None:
        """`perform`, after checking that the move is legal."""
        legal = list(self.moves())
        if move not in legal:
            raise IllegalMoveError(f"{move!r} is not legal here; {_choices(legal, repr)}")
        self.perform(legal[legal.index(move)])

    def after(self, text: str) -> Self:
        """A new game, after the moves written in `text`. A forced pass may be left out."""
        return replay(self, text)[0]  # type: ignore[no-any-return]

    def copy(self) -> Self:
        return clone(self)

    def is_over(self) -> bool:
        return bool(contract.over(self))


def _plain(text: str) -> str:
    return re.sub(r"[\s()]", "", text).lower()


def _choices(legal: list[Any], write: Any) -> str:
    if not legal:
        return "the game is over"
    more = f" and {len(legal) - _LISTED_MOVES} more" if len(legal) > _LISTED_MOVES else ""
    return f"legal moves are {' '.join(map(write, legal[:_LISTED_MOVES]))}{more}"


def replay(start: Game, text: str) -> tuple[Any, list[Any]]:
    """The game after a written line, and the line's moves with any passes filled in."""
    if not isinstance(text, str):
        raise NotationError(f"moves must be written as text, not as {type(text).__name__}")
    game, played = start.copy(), []
    for place, word in enumerate(start.split_moves(text), 1):
        try:
            played += play_written(game, word)
        except (IllegalMoveError, NotationError) as error:
            shown = word if len(word) <= 40 else f"{word[:37]}..."
            shown = shown if shown.isprintable() else repr(shown)[1:-1]
            raise type(error)(f'move {place} ("{shown}"): {error}') from None
    return game, played


def play_written(game: Game, word: str) -> list[Any]:
    """Plays one written move, after a forced pass if that was left out. Returns what it played."""
    legal, played = list(game.moves()), []
    if (
        len(legal) == 1
        and game.format_move(legal[0]) == "pass"
        and not _names(game, word, legal[0])
    ):
        game.perform(legal[0])
        legal, played = list(game.moves()), legal
    if not legal:
        raise IllegalMoveError("the game is already over")
    try:
        move = game.parse_move(word)
        if move not in legal:
            raise IllegalMoveError("this move is not legal here")
    except (IllegalMoveError, NotationError) as error:
        raise type(error)(f"{error}; {_choices(legal, game.format_move)}") from None
    except (ValueError, LookupError, TypeError):  # from a game's own `parse_move`
        raise NotationError(f"this is not a move; {_choices(legal, game.format_move)}") from None
    game.perform(move)
    return [*played, move]


def _names(game: Game, word: str, move: Any) -> bool:
    try:
        return bool(game.parse_move(word) == move)
    except (ValueError, LookupError, TypeError):
        return False
