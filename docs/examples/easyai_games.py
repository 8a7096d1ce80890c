"""easyAI's own twelve games, untouched. Run this to print the depth that the rule gives each."""

import importlib
import itertools
import time
from collections.abc import Callable
from typing import Any

Scoring = Callable[[Any], float]

LONG_ENOUGH = 0.3  # seconds of easyAI's
# By `depth_by_rule`. They are written down so that one run can be compared with another.
DEPTHS = {
    "Awele": 10,
    "AweleTactical": 8,
    "Chopsticks": 14,
    "ConnectFour": 7,
    "Cram": 4,
    "GameOfBones": 12,
    "Hexapawn": 11,
    "Knights": 10,
    "Nim": 20,
    "Reversi": 6,
    "ThreeMusketeers": 10,
    "TicTacToe": 9,
}
# Two games have no scoring(). These are the scorings that their own demonstrations use.
SCORINGS: dict[str, Scoring] = {
    "Awele": lambda game: game.player.score - game.opponent.score,
    "Hexapawn": lambda game: -100 if game.lose() else 0,
}


def start(name: str, players: list[Any] | None = None) -> Any:
    """The game at its default size. Human players are the cheapest for easyAI to copy."""
    human = importlib.import_module("easyAI").Human_Player
    kind = getattr(importlib.import_module(f"easyAI.games.{name}"), name)
    return kind(players or [human(), human()])


def negamax(name: str, depth: int, scoring: Scoring | None = None) -> Callable[[], float]:
    """easyAI's search of a new game, with a new table if the game has a key for one."""
    easyai, game = importlib.import_module("easyAI"), start(name)
    table = easyai.TranspositionTable() if hasattr(game, "ttentry") else None
    ai = easyai.Negamax(depth, scoring or SCORINGS.get(name), tt=table)

    def search() -> float:
        ai(game)
        return float(ai.alpha)

    return search


def _seconds(search: Callable[[], float]) -> float:
    started = time.process_time()
    search()
    return time.process_time() - started


def _sees_the_end(name: str, depth: int) -> bool:
    over = []

    def scoring(game: Any) -> float:
        over.append(game.is_over())
        return SCORINGS.get(name, lambda game: game.scoring())(game)

    negamax(name, depth, scoring)()
    return all(over)


def depth_by_rule(name: str) -> int:
    """The first depth at which easyAI takes `LONG_ENOUGH`, or follows every line to the end."""
    return next(
        depth
        for depth in itertools.count(1)
        if all(_seconds(negamax(name, depth)) > LONG_ENOUGH for _ in range(2))
        or _sees_the_end(name, depth)
    )


if __name__ == "__main__":
    for name in DEPTHS:
        print(name, depth_by_rule(name), flush=True)
