"""easyAI's games, searched by outplay. It needs nothing of easyAI's own."""

from __future__ import annotations

import copy
import math
import numbers
from collections.abc import Callable
from typing import Any

from outplay.api import search
from outplay.errors import ArgumentError, GameError
from outplay.game import arguments
from outplay.game.base import Game

__all__ = ["Negamax", "as_game"]

Scoring = Callable[[Any], float]
WIN = 100  # for a game that has no scoring
EXACT = 0  # the flag of an entry in easyAI's table whose value is no mere bound


class EasyAIGame(Game):
    def __init__(self, game: Any, scoring: Scoring) -> None:
        self.game, self.scoring = game, scoring

    def turn(self) -> int:
        return self.game.current_player - 1  # type: ignore[no-any-return]

    def moves(self) -> Any:
        return () if self.game.is_over() else self.game.possible_moves()

    def perform(self, move: Any) -> None:
        self.game.make_move(move)
        self.game.switch_player()

    def value(self) -> tuple[Any, Any]:
        score = self.scoring(self.game)
        return (score, -score) if self.game.current_player == 1 else (-score, score)


def _own_score(game: Any) -> Any:
    return game.scoring()


def _by_result(game: Any) -> int:
    if hasattr(game, "lose") and game.lose():
        return -WIN
    return WIN if hasattr(game, "win") and game.win() else 0


def as_game(game: Any, scoring: Scoring | None = None) -> Game:
    """A copy of a `TwoPlayerGame` as a `Game`, with easyAI's moves.

    `scoring(game)` is for the player to move. By default it is the game's own `scoring()`, or else
    follows from its `lose()` or `win()`.
    """
    arguments.function("scoring", scoring)
    for name in ("possible_moves", "make_move", "is_over", "switch_player", "current_player"):
        if not hasattr(game, name) or isinstance(game, type):
            raise GameError(f"{game!r} is not a game of easyAI 2: it has no {name}")
    if game.current_player not in (1, 2):
        raise GameError(f"current_player must be 1 or 2, as in easyAI, not {game.current_player!r}")
    if scoring is None and not any(hasattr(game, name) for name in ("scoring", "lose", "win")):
        raise GameError(f"{type(game).__name__} has no scoring(), lose() or win(); pass scoring=")
    # A player's search, and its table, are no part of a position.
    players = getattr(game, "players", None) or ()
    left_out = {id(player.AI_algo): None for player in players if hasattr(player, "AI_algo")}
    usual = _own_score if hasattr(game, "scoring") else _by_result
    return EasyAIGame(copy.deepcopy(game, left_out), scoring or usual)


class Negamax:
    """Goes where easyAI's own goes: `AI_Player(Negamax(8))`.

    `win_score` only lets easyAI stop early, so it changes nothing here. `tt` is read, for a
    position that it has settled to this depth, and is never written.
    """

    def __init__(
        self,
        depth: int,
        scoring: Scoring | None = None,
        win_score: float = math.inf,
        tt: Any = None,
    ) -> None:
        arguments.function("scoring", scoring)
        if not isinstance(win_score, numbers.Real):
            raise ArgumentError(f"win_score must be a number, not {win_score!r}")
        if tt is not None and (isinstance(tt, type) or not hasattr(tt, "lookup")):
            raise ArgumentError(f"tt must be a table such as TranspositionTable(), not {tt!r}")
        self.depth: int = arguments.count("depth", depth, least=1)
        self.scoring: Scoring | None = scoring
        self.win_score: float = win_score
        self.tt: Any = tt
        self.alpha: float | None = None  # the score of the last move chosen

    def __call__(self, game: Any) -> Any:
        ours = as_game(game, self.scoring)
        entry = self.tt.lookup(game) if self.tt is not None and hasattr(game, "ttentry") else None
        if entry and entry["flag"] == EXACT and entry["depth"] >= self.depth:
            self.alpha, game.ai_move = entry["value"], entry["move"]
        else:
            result = search(ours, depth=self.depth)
            self.alpha, game.ai_move = result.score.value, result.move
        return game.ai_move
