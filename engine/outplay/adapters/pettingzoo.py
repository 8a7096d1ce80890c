"""A player for PettingZoo's Connect Four and tic-tac-toe."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

from outplay.adapters._common import checked_time, connect_position, shared_engine
from outplay.api.playing import choose
from outplay.errors import ArgumentError
from outplay.games import TicTacToe
from outplay.model.game import Game

__all__ = ["act"]

Rows = list[list[int]]  # top row first: 1 is the agent to move, and 2 its opponent


def act(env: Any, time: float = 1.0) -> int | None:
    """The action for the agent to move, after at most `time` seconds of search.

    It is None if that agent has finished, which is what `env.step` then expects.
    """
    seconds = checked_time(time)
    name = getattr(env, "metadata", {}).get("name", type(env).__name__)
    if name not in _POSITIONS:
        raise ArgumentError(
            f"outplay plays the environments {' and '.join(_POSITIONS)}, not {name!r}; "
            "for another game, write its rules as an outplay.Game"
        )
    if not hasattr(env, "agent_iter"):
        raise ArgumentError(f"pass the turn-based environment that {name}.env() makes")
    agent = getattr(env, "agent_selection", None)
    if agent is None:
        raise ArgumentError("call env.reset() before asking for an action")
    if env.terminations.get(agent, True) or env.truncations.get(agent, True):
        return None
    planes = env.unwrapped.observe(agent)["observation"]  # wrappers may have reshaped it
    game = _POSITIONS[name]([[int(own + 2 * other) for own, other in row] for row in planes])
    return int(choose(shared_engine(), game, seconds))


def _tic_tac_toe(rows: Rows) -> Game:
    cells = list(itertools.chain(*rows))
    own, other = ([at for at, cell in enumerate(cells) if cell == mark] for mark in (1, 2))
    sides = (own, other) if len(own) == len(other) else (other, own)
    game = TicTacToe()
    for ply in range(len(own) + len(other)):
        game.play(sides[ply % 2][ply // 2])
    return game


_POSITIONS: dict[str, Callable[[Rows], Game]] = {
    "connect_four_v3": lambda rows: connect_position(rows, 1, 4),
    "tictactoe_v3": _tic_tac_toe,
}
