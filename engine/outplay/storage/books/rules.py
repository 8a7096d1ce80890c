"""Knowing a game by how it behaves, and not by its code or its attributes."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator
from operator import index
from typing import Any

from outplay.errors import GameError
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.moves import by_key
from outplay.game.referee import Referee
from outplay.game.spec import spec_of
from outplay.game.states import clone

# These belong to format 1.
TRIAL_GAMES = 32
TRIAL_PLIES = 300


def plain(move: Any) -> Any:
    """The move as a book writes it, free of NumPy's integers and of named tuples."""
    if type(move) in (int, str):
        return move
    if isinstance(move, tuple | list):
        return tuple(map(plain, move))
    try:
        return index(move)
    except TypeError:
        raise GameError(f"a book needs moves that are ints or tuples of them: {move!r}") from None


def legal(game: Game, referee: Referee | None = None) -> dict[Any, Any]:
    """The game's own moves, each under its plain form. A referee has them in the search's order."""
    moves = referee.moves(game) if referee else contract.listed(game)
    return by_key(moves, plain)


def follow(root: Game, line: Iterable[Any]) -> Game | None:
    """The game after a line of plain moves, or None if one of them is not legal."""
    game = clone(root)
    for wanted in line:
        for move in game.moves():
            if move == wanted or (type(move) is not int and plain(move) == wanted):
                break
        else:
            return None
        game.perform(move)
    return game


def trials(root: Game) -> Iterator[tuple[Game, list[Any]]]:
    """Each position of the seeded games, with its moves. The game changes once it is given back."""
    state, ordered = 1, spec_of(root).is_maxn  # only max-n's results depend on the moves' order
    referee = Referee(root)
    for _ in range(TRIAL_GAMES):
        game = clone(root)
        for _ in range(TRIAL_PLIES):
            moves = legal(game, referee)
            names = list(moves) if ordered else sorted(moves)
            yield game, names
            if not names:
                referee.values(game)
                break
            state = (state * 6364136223846793005 + 1442695040888963407) % (1 << 64)
            move = moves[names[(state >> 33) % len(names)]]
            if referee.dependencies.may_draw:
                game = referee.child(game, move)
            else:  # which saves a copy
                game.perform(move)


def _whole_values(game: Game) -> tuple[int, ...]:
    if not all(type(value) is int for value in contract.checked_values(game)):
        raise GameError(f"a book holds results that are ints, and value() gives {game.value()}")
    return contract.checked_values(game)


def behaviour(root: Game) -> str:
    seen: list[Any] = [
        root.PLAYERS,
        spec_of(root).is_maxn,
        bool(root.QUICKEST_WIN),
        bool(root.REPEATS),
    ]
    for game, moves in trials(root):
        seen.append([contract.turn(game), moves] if moves else [_whole_values(game)])
    return hashlib.sha256(json.dumps(seen, separators=(",", ":")).encode()).hexdigest()
