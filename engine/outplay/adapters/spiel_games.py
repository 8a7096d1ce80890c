"""OpenSpiel's games as ours, and our moves as its actions."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator
from typing import Any

from outplay.errors import ArgumentError, IllegalMoveError
from outplay.game.base import CHANCE, Game
from outplay.game.states import performed
from outplay.games import (
    MNK,
    Checkers,
    ConnectFour,
    Hearts,
    Hex,
    Kalah,
    LeducPoker,
    Othello,
    Pig,
    TicTacToe,
)
from outplay.games.pig import HOLD

Actions = tuple[int, ...]

_SIDE = 8  # of a checkers board
_DIRECTIONS = ((-1, -1), (-1, 1), (1, 1), (1, -1))  # rows and columns, in OpenSpiel's order
_DRAWING_PLIES = 40  # of checkers, with no capture
# Parameters that change only how a state is shown, and one that only sets the defaults of others.
_NO_RULES = ("egocentric", "egocentric_obs_tensor", "plain_obs_tensor", "string_rep", "board_size")


class DrawnCheckers(Checkers):
    """By OpenSpiel's rule for a draw. It has none for repetition, and no position can recur."""

    REPEATS = False

    def __init__(self) -> None:
        super().__init__()
        self.since_capture = 0

    def moves(self) -> Iterator[int]:
        if self.since_capture < _DRAWING_PLIES:
            yield from super().moves()

    def perform(self, move: int) -> None:
        self.since_capture = self.since_capture + 1 if super().quiet() else 0
        super().perform(move)

    def value(self) -> tuple[int, int]:
        return super().value() if self.since_capture < _DRAWING_PLIES else (0, 0)


class TimedPig(Pig):
    """By OpenSpiel's rule: the game is drawn as soon as the players have made `horizon` choices."""

    VALUE_BOUNDS = Pig.VALUE_BOUNDS

    def __init__(self, goal: int, horizon: int) -> None:
        super().__init__(goal)
        self.choices_left = max(horizon, 0)

    def moves(self) -> tuple[int, ...]:
        return super().moves() if self.choices_left else ()

    def perform(self, move: int) -> None:
        self.choices_left -= 0 if self.rolling else 1
        super().perform(move)

    def value(self) -> tuple[float, float]:
        return super().value() if self.choices_left else (0.0, 0.0)

    def table_key(self) -> tuple[int, int, int, int]:  # type: ignore[override]
        return self.scores[self.player], self.scores[1 - self.player], self.total, self.choices_left


def _hex(num_rows: int = 11, num_cols: int = 11, swap: bool = False) -> Game:
    if num_rows == 1:
        raise ArgumentError("nobody wins OpenSpiel's Hex on a board of one row")
    if num_rows != num_cols:
        raise ArgumentError(f"the board must be a rhombus, not {num_cols}x{num_rows}")
    return Hex(num_rows, swap)


def _checkers(rows: int = _SIDE, columns: int = _SIDE) -> Game:
    if (rows, columns) != (_SIDE, _SIDE):
        raise ArgumentError(f"the board must be 8x8, not {columns}x{rows}")
    return DrawnCheckers()


def _pig(
    winscore: int = 100,
    players: int = 2,
    diceoutcomes: int = 6,
    piglet: bool = False,
    horizon: int = 1000,
) -> Game:
    if (players, diceoutcomes, piglet) != (2, 6, False):
        raise ArgumentError("there must be two players and a die of six faces")
    return TimedPig(winscore, horizon)


def _face_from_0(game: Game, move: int) -> Actions:
    return (move - (game.turn() == CHANCE),)


def _same_number(game: Game, move: int) -> Actions:
    return (move,)


def _pit(game: Any, move: int) -> Actions:
    return (1 + move + (game.board.pits + 1) * game.turn(),)


def _hops(game: Game, move: int) -> Actions:
    """A turn of several jumps is several actions."""
    route = [_place(int(square)) for square in re.split("[-x]", game.format_move(move))]
    return tuple(map(_hop, route, route[1:]))


# By OpenSpiel's name: our game from its parameters, and the actions that make up a move.
_GAMES: dict[str, tuple[Callable[..., Game], Callable[[Game, int], Actions]]] = {
    "tic_tac_toe": (lambda: TicTacToe(), _same_number),
    "mnk": (lambda m=15, n=15, k=5: MNK(m, n, k), _same_number),
    "connect_four": (
        lambda columns=7, rows=6, x_in_row=4: ConnectFour(columns, rows, x_in_row),
        _same_number,
    ),
    "othello": (lambda: Othello(), _same_number),
    "mancala": (lambda: Kalah(), _pit),
    "checkers": (_checkers, _hops),
    "hex": (_hex, _same_number),
    "pig": (_pig, _face_from_0),
    "leduc_poker": (lambda: LeducPoker(), _same_number),
    # Whatever `pass_cards` says, the first outcome of its chance decides how cards are passed.
    "hearts": (lambda pass_cards=True: Hearts(), _same_number),
}
# What OpenSpiel still has the winner do, once our game is over.
_LAST_ACTIONS = {"pig": (HOLD,)}


class Translation:
    """One of OpenSpiel's games: our `start`, and the `actions` for a move in a position."""

    def __init__(self, spiel_game: Any) -> None:
        name = spiel_game.get_type().short_name
        if name not in _GAMES:
            raise ArgumentError(
                f"outplay plays OpenSpiel's {', '.join(_GAMES)}, not {name!r}; "
                "for another game, write its rules as an outplay.Game"
            )
        make, self.actions = _GAMES[name]
        self._last = _LAST_ACTIONS.get(name)
        given, known = spiel_game.get_parameters(), inspect.signature(make).parameters
        usual = spiel_game.get_type().parameter_specification
        try:
            for key, value in given.items():
                if key not in known and key not in _NO_RULES and value != usual.get(key):
                    raise ArgumentError(f"it does not know what {key} does to the rules")
            self.start = make(**{key: value for key, value in given.items() if key in known})
        except ArgumentError as error:
            raise ArgumentError(f"outplay cannot play {spiel_game}: {error}") from None

    def replay(self, history: Actions) -> tuple[Game, Actions]:
        """The position after the last whole turn, and the jumps made since then."""
        game = self.start.copy()
        begun: Actions = ()
        for place, action in enumerate(history, 1):
            if history[place - 1 :] == self._last and game.is_over() and any(game.value()):
                break
            begun += (action,)
            turns = {self.actions(game, move): move for move in game.moves()}
            if begun in turns:
                performed(game, turns[begun])
                begun = ()
            elif not any(turn[: len(begun)] == begun for turn in turns):
                raise IllegalMoveError(f"action {place} of the history ({action}) breaks our rules")
        return game, begun


def _place(square: int) -> tuple[int, int]:
    """OpenSpiel's first player starts at the bottom, so its board is ours turned half round."""
    row, place = divmod(square - 1, _SIDE // 2)
    return _SIDE - 1 - row, _SIDE - 2 - 2 * place + row % 2


def _hop(start: tuple[int, int], end: tuple[int, int]) -> int:
    """An action's digits are the row, the column, the direction and whether it captures."""
    length = abs(end[0] - start[0])
    direction = _DIRECTIONS.index(((end[0] - start[0]) // length, (end[1] - start[1]) // length))
    return ((start[0] * _SIDE + start[1]) * len(_DIRECTIONS) + direction) * 2 + (length == 2)
