"""An agent for Kaggle's ConnectX."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from concurrent import futures
from time import perf_counter
from typing import Any

from outplay.adapters.shared import connect_position, shared_player
from outplay.errors import ArgumentError
from outplay.game.base import Game
from outplay.play.player import Player

__all__ = ["agent"]

_SHARE = 0.75  # of each limit. The rest is the margin for a busy machine.
_LEAST_SECONDS = 0.02  # for a move, if the reserve can pay for it
_HASTY_SECONDS = 0.002

_preparations: dict[object, futures.Future[None]] = {}  # by the board's size


def agent(observation: Any, configuration: Any) -> int:
    """The column to play, found within the configuration's time limits."""
    started = perf_counter()
    width, height = _field(configuration, "columns"), _field(configuration, "rows")
    board, connect = list(_field(observation, "board")), _field(configuration, "inarow")
    if width < 1 or len(board) != width * height:
        raise ArgumentError(f"the board has {len(board)} cells, not {height} rows of {width}")
    if connect > max(width, height) and 0 in board[:width]:  # nobody can win
        return board.index(0)
    rows = [board[at : at + width] for at in range(0, len(board), width)]
    game = connect_position(rows, _field(observation, "mark"), connect)
    if game.is_over():
        raise ArgumentError("the game is over, so there is no move to choose")

    reserve = max(_field(observation, "remainingOverageTime", 0), 0)
    seconds = _allowance(configuration, reserve, len(board))
    ready = _prepare((width, height, connect), (seconds + reserve) / 2)
    left = seconds - (perf_counter() - started)
    if not ready:  # plain Python shares the interpreter with the compiler, so it gets more margin
        return _column(Player(method="alphabeta", table_mb=1, compiled=False), game, left / 2)
    return _column(shared_player(), game, max(left, min(seconds, reserve) / 4))


def _column(player: Player, game: Game, seconds: float) -> int:
    """With no time at all, a search would not even see a threat to win at once."""
    if seconds < _HASTY_SECONDS:
        return int(Player(depth=2, table_mb=1, compiled=False).choose(game).move)
    return int(player.choose(game, time=seconds).move)


def _field(values: Any, name: str, default: float | None = None) -> Any:
    """Kaggle passes dicts whose keys are also attributes; people's own tests pass either."""
    found = values.get(name) if isinstance(values, Mapping) else getattr(values, name, None)
    if found is None and default is None:
        raise ArgumentError(f"{name!r} is missing; pass ConnectX's observation and configuration")
    return default if found is None else found


def _allowance(configuration: Any, reserve: float, cells: int) -> float:
    """The seconds for one move, such that a full board also fits the limit on the whole game."""
    limit = max(_field(configuration, "actTimeout", 2), min(reserve / cells, _LEAST_SECONDS))
    return float(_SHARE * min(limit, _field(configuration, "runTimeout", 1200) / cells))


def _prepare(size: tuple[int, int, int], patience: float) -> bool:
    """Whether the board's code is ready in time. If not, compiling goes on in the background."""
    if size not in _preparations:
        width, height, connect = size
        start = connect_position([[0] * width] * height, 1, connect)
        _preparations[size] = _compiler().submit(_compile, start)
    try:
        _preparations[size].result(patience)
    except TimeoutError:
        return False
    return True


def _compile(game: Game) -> None:
    shared_player().prepare(game)


@functools.cache
def _compiler() -> futures.Executor:
    return futures.ThreadPoolExecutor(1, "outplay-connectx")
