"""A player for PettingZoo's Connect Four and tic-tac-toe."""

from __future__ import annotations

from typing import Any

from outplay.adapters.shared import PETTINGZOO_POSITIONS, checked_time, shared_player
from outplay.errors import ArgumentError

__all__ = ["act"]

_RULES = ("step", "observe", "check_for_winner", "_legal_moves", "board")


def act(env: Any, time: float = 1.0) -> int | None:
    """The action for the agent to move, after at most `time` seconds of search.

    It is None if that agent has finished, which is what `env.step` then expects.
    """
    seconds = checked_time(time)
    name = getattr(env, "metadata", {}).get("name", type(env).__name__)
    if name not in PETTINGZOO_POSITIONS:
        raise ArgumentError(
            f"outplay plays the environments {' and '.join(PETTINGZOO_POSITIONS)}, "
            f"not {name!r}; for another game, write its rules as an outplay.Game"
        )
    if not hasattr(env, "agent_iter"):
        raise ArgumentError(f"pass the turn-based environment that {name}.env() makes")
    if changed := _changed_rules(env.unwrapped):
        raise ArgumentError(
            f"{changed} is not PettingZoo's own, so this may not be {name}; "
            "write its rules as an outplay.Game"
        )
    agent = getattr(env, "agent_selection", None)
    if agent is None:
        raise ArgumentError("call env.reset() before asking for an action")
    if env.terminations.get(agent, True) or env.truncations.get(agent, True):
        return None
    planes = env.unwrapped.observe(agent)["observation"]  # wrappers may have reshaped it
    rows = [[int(own + 2 * other) for own, other in row] for row in planes]
    game = PETTINGZOO_POSITIONS[name](rows)
    return int(shared_player().choose(game, time=seconds).move)


def _changed_rules(raw: Any) -> str | None:
    """A variant that extends one of the environments keeps its name."""
    for name in _RULES:
        part = getattr(raw, name, None)
        module = (part if callable(part) else type(part)).__module__
        if module.partition(".")[0] not in ("pettingzoo", "builtins", "numpy"):
            return f"{type(raw).__name__}.{name}"
    return None
