"""The class that a user's game extends."""

from __future__ import annotations

import bisect
import itertools
import random
import re
from collections.abc import Iterable, Sequence
from typing import Any, Self

from outplay.errors import ArgumentError, GameError, IllegalMoveError, NotationError, OutplayError
from outplay.game import contract, notation, pictures
from outplay.game.chance import CHANCE
from outplay.game.moves import as_key, place_of
from outplay.game.notation import choices, quoted, replay
from outplay.game.states import clone, performed

__all__ = ["CHANCE", "Game"]

MOST_ROLLS = 100_000  # in a row
DRAWING_OCCURRENCES = 3  # of one position, in a game that is played out


class Game:
    """The rules of a turn-based game. Write `turn`, `moves`, `perform` and `value`.

    Where `turn` gives CHANCE, the moves are outcomes, and an optional `weight(move)` says how
    likely each is.

    A game with `HIDDEN = True` also writes `view(player)`, which is what that player can see. One
    that shuffles for itself, or is set up in the middle, needs `redeal(player, rng)` as well.

    The optional speed hooks are `table_key`, `score_bounds`, `candidate_moves`, `move_priority`,
    `plies_left` and `banked_value`. They change how long an answer takes, never the answer.

    The `outplay_` methods are optional too, and their prefix keeps them clear of a game's own
    names. Those here serve the command and notebooks. A `Player` also looks for
    `outplay_noisy_moves`, `outplay_null_move`, `outplay_move_promise` and
    `outplay_moves_stay_legal`. A game with a move clock has `outplay_reset_clocks`,
    `outplay_plies_to_draw` and `outplay_possible_moves`.
    """

    PLAYERS: int = 2
    DEPTH: int | None = None
    ZERO_SUM: bool = True
    QUICKEST_WIN: bool = True
    REPEATS: bool = False
    BEST_RESULT: int | None = None  # no finished game is worth more than this to either player
    VALUE_BOUNDS: tuple[float, float] | None = None  # with chance: of the first player's value
    BOARD_BITS: int | None = None  # the widest integer in the state, if its constants don't show it
    SPECIALISE: bool = False  # compile anew for every set of constant attributes, however many

    def __init_subclass__(cls, **options: Any) -> None:
        """`roll` is a common name, so it gives way to any base class that comes after `Game`.
        A class that renames its parent's moves reads them by their new names."""
        super().__init_subclass__(**options)
        owners = [base for base in cls.__mro__ if "roll" in vars(base)]
        if owners[0] is Game and len(owners) > 1:
            cls.roll = vars(owners[1])["roll"]  # type: ignore[method-assign]
        writer, reader = (
            next(base for base in cls.__mro__ if name in vars(base))
            for name in ("format_move", "parse_move")
        )
        if reader is not Game and writer not in reader.__mro__ and "format_move" in vars(reader):
            cls.parse_move = notation.own_names_first(cls.parse_move)  # type: ignore[method-assign,assignment]

    def turn(self) -> int:
        """The index of the player to move, or CHANCE."""
        if self.PLAYERS == 1:
            return 0
        raise GameError(f"{type(self).__name__} must define turn()")

    def moves(self) -> Iterable[Any]:
        """The legal moves. The game is over when there are none."""
        raise GameError(f"{type(self).__name__} must define moves()")

    def perform(self, move: Any) -> None:
        """Plays a legal move, in place."""
        raise GameError(f"{type(self).__name__} must define perform(move)")

    def value(self) -> Sequence[float]:
        """One number for each player: the result if the game is over, otherwise an estimate."""
        raise GameError(f"{type(self).__name__} must define value()")

    def quiet(self) -> bool:
        """While this is false, a search goes on past its depth."""
        return True

    def format_move(self, move: Any) -> str:
        return notation.usual_name(move)

    def parse_move(self, text: str) -> Any:
        """The move that `format_move` writes as this text, in this position.

        Case, spaces and brackets may differ, if only one move then fits.
        """
        if found := notation.named(self, text):
            return found[0]
        is_numeric = re.fullmatch(r"[-\d,]+", re.sub(r"[\s()]", "", text))
        if type(self).format_move is Game.format_move and not is_numeric:
            raise NotationError("this is not a move")
        raise IllegalMoveError("this move is not legal here")

    def split_moves(self, text: str) -> list[str]:
        """The separate moves in a written game."""
        return notation.words_in(text, [str(self.format_move(move)) for move in self.moves()])

    def best_move(self, *, history: Iterable[Game] = ()) -> Any:
        """The best move within `DEPTH`, or None if there is no move."""
        from outplay.api import search

        return search(self, history=history).move

    def play(self, move: Any) -> None:
        """`perform`, after checking that the move is legal."""
        legal = list(self.moves())
        place = place_of(move, legal)
        if place is None and isinstance(move, tuple):  # a list, as a key of `analyse`
            place = place_of(move, [as_key(own) if type(own) is list else own for own in legal])
        if place is None:
            raise IllegalMoveError(f"{move!r} is not legal here; {choices(legal, repr)}")
        performed(self, legal[place])

    def roll(self, rng: Any = None) -> list[Any]:
        """Plays outcomes at random until a player is to move or the game is over. Returns them.

        `rng` is a generator with a `random()` method, such as Python's or NumPy's.
        """
        played: list[Any] = []
        while contract.mover(self) == CHANCE and (outcomes := contract.listed(self)):
            if len(played) == MOST_ROLLS:
                raise GameError(
                    f"chance never ends: it is still to move after {MOST_ROLLS:,} outcomes; "
                    "see that perform() hands the turn to a player"
                )
            played.append(drawn(self, outcomes, rng))
            performed(self, played[-1])
        return played

    def after(self, text: str) -> Self:
        """A new game, after the moves written in `text`. A forced pass may be left out."""
        return replay(self, text)[0]  # type: ignore[no-any-return]

    def copy(self) -> Self:
        return clone(self)

    def is_over(self) -> bool:
        return bool(contract.over(self))

    def outplay_picture(self) -> pictures.Picture | None:
        """The board, for `print`, the terminal and notebooks."""
        return None

    def outplay_position(self, text: str) -> tuple[Game, str] | None:
        """The board that `text` sets up, and the moves after its `;`. None if it is only moves."""
        return None

    def outplay_read_file(self, source: Any) -> Iterable[Any] | None:
        """The records of a file. None has it read as a list, with one position to a line."""
        return None

    def outplay_proof_in_reach(self, seconds: float) -> bool:
        """Whether a player with this long for the move should try to solve the position."""
        return True

    def outplay_model(self) -> Any:
        """A `Model`, or the path of one, for a `Player` at full strength that is given no other."""
        return None

    # Without a picture, these two give way to any base class that comes after `Game`.

    def __str__(self) -> str:
        if picture := pictures.picture_of(self):
            return pictures.as_text(picture, pictures.caption(self, picture))
        return super().__str__()

    def _repr_svg_(self) -> str | None:
        if picture := pictures.picture_of(self):
            return pictures.as_svg(picture, pictures.caption(self, picture))
        return getattr(super(), "_repr_svg_", lambda: None)()


def drawn(game: Game, outcomes: list[Any], rng: Any) -> Any:
    """One of chance's outcomes, as likely as its weight says."""
    if not (rng is None or callable(getattr(rng, "random", None))):
        raise ArgumentError(f"rng must be a generator such as random.Random(0), not {rng!r}")
    sums = [*itertools.accumulate(contract.weights(game, outcomes))]
    point = (random if rng is None else rng).random() * sums[-1]
    return outcomes[min(bisect.bisect_right(sums, point), sums.index(sums[-1]))]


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
