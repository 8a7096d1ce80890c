"""A bot for the games that OpenSpiel and outplay both have."""

from __future__ import annotations

from time import perf_counter
from typing import Any

from outplay.adapters.shared import checked_time
from outplay.adapters.spiel_games import Actions, Translation
from outplay.errors import ArgumentError, OutplayError
from outplay.game.base import Game
from outplay.game.results import Score
from outplay.game.states import child_of, position
from outplay.play.player import Player

__all__ = ["Bot"]


class _MissingPackageError(OutplayError, ImportError):
    """OpenSpiel is not installed."""


try:
    import pyspiel
except ImportError as error:
    raise _MissingPackageError("this adapter needs OpenSpiel: pip install open-spiel") from error


class Bot(pyspiel.Bot):  # type: ignore[misc]
    """Plays any seat of `game`, searching for at most `time` seconds a move.

    It is given the whole state, but uses only what the player to move has seen.
    The game is compiled here, so that no move has to wait for that.
    """

    def __init__(self, game: Any, time: float = 1.0) -> None:
        super().__init__()
        if not isinstance(game, pyspiel.Game):
            raise ArgumentError(f"pass a game from pyspiel.load_game, not {game!r}")
        self._spiel_game, self._ours = game, Translation(game)
        self._seconds = checked_time(time)
        self._plan: Actions = ()  # the history, up to the end of the last turn that we chose
        self._player = Player(self._seconds)
        self._player.prepare(self._ours.start)

    def restart(self) -> None:
        self._plan = ()

    def restart_at(self, state: Any) -> None:
        self.restart()

    def inform_action(self, state: Any, player_id: int, action: int) -> None:
        """Needs nothing, as `step` reads the state's own history."""

    def provides_policy(self) -> bool:
        return True

    def get_policy(self, state: Any) -> list[tuple[int, float]]:
        return self.step_with_policy(state)[0]

    def step_with_policy(self, state: Any) -> tuple[list[tuple[int, float]], int]:
        action = self.step(state)
        return [(action, 1.0)], action

    def step(self, state: Any) -> int:
        """The action for the player to move."""
        deadline = perf_counter() + self._seconds
        self._check(state)
        history = tuple(state.history())
        game, begun = self._ours.replay(history)
        if game.is_over():  # OpenSpiel's Pig has the winner hold
            return int(state.legal_actions()[0])
        if not (begun and self._plan[:-1][: len(history)] == history):
            turn = self._choose_turn(game, begun, deadline - perf_counter())
            self._plan = history + turn[len(begun) :]
        return self._plan[len(history)]

    def _check(self, state: Any) -> None:
        kind = state.get_game()
        if kind.get_type().short_name != self._spiel_game.get_type().short_name or (
            position(Translation(kind).start) != position(self._ours.start)
        ):
            raise ArgumentError(f"this bot plays {self._spiel_game}, but the state is of {kind}")
        if state.is_terminal():
            raise ArgumentError("the game is over, so there is no action to choose")
        if state.is_chance_node():
            raise ArgumentError("chance is to move, so there is no action to choose")
        replayed = kind.new_initial_state()
        for action in state.history():
            outcomes = dict(replayed.chance_outcomes()) if replayed.is_chance_node() else {}
            if action not in (outcomes or replayed.legal_actions()):
                break
            replayed.apply_action(action)
        if str(replayed) != str(state):
            raise ArgumentError(
                "this state's history does not lead to it; build it by applying actions "
                "to new_initial_state()"
            )

    def _choose_turn(self, game: Game, begun: Actions, seconds: float) -> Actions:
        actions = self._ours.actions
        if not begun:
            return actions(game, self._player.choose(game, time=max(seconds, 0)).move)
        fitting = [move for move in game.moves() if actions(game, move)[: len(begun)] == begun]

        def harm(move: int) -> Score:
            return self._player.choose(
                child_of(game, move), time=max(seconds, 0) / len(fitting)
            ).score

        return actions(game, min(fitting, key=harm))
