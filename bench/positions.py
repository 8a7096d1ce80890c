"""The positions that the benchmarks use, and the engine as a contender."""

import random
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import outplay
from docs.examples.positions import random_line
from docs.examples.shared_data import FOLDER, connect_four_set
from outplay.engine.state import state_of
from outplay.games import ConnectFour

# Plies of seeded play that stand in for each public set where the sets are missing.
STAND_INS = {"L3_R1": 32, "L2_R1": 24, "L2_R2": 18, "L1_R1": 14, "L1_R2": 10, "L1_R3": 6}


def openings(start: Any, plies: int, count: int, seed: int) -> list[Any]:
    chance = random.Random(seed)
    return [random_line(start, plies, chance)[0] for _ in range(count)]


def seeded_connect_four(plies, count):
    chance = random.Random(plies)
    lines = (random_line(ConnectFour(), plies, chance)[1] for _ in range(count))
    return [("".join(str(column + 1) for column in line), None) for line in lines]


def connect_four(name, count):
    """A title, and rows of moves with their published score, if there is one."""
    if name in STAND_INS and (FOLDER / "connect4").exists():
        return f"Test_{name} ({count})", connect_four_set(f"Test_{name}", count)
    plies = STAND_INS.get(name, name)
    count = count if plies == name else max(count // 10, 3)
    return f"{plies} random plies ({count})", seeded_connect_four(plies, count)


def contender(
    games: Sequence[Any], ask: Callable[..., Any], off: Iterable[str] = (), **options: Any
) -> Callable[[], Callable[[], Any]]:
    """A new engine for each round, compiled off the clock. `ask` takes it and all the games."""

    def prepare() -> Callable[[], Any]:
        engine = outplay.Engine(**options)
        state = state_of(engine)
        state.settings = state.settings._replace(off=frozenset(off))
        engine.clear()
        engine.prepare(games[0])
        return lambda: ask(engine, games)

    return prepare


def solve_each(engine, games):
    return [engine.solve(game) for game in games]


def scores(answers):
    """Every contender's scores in every round, which must all be one list."""
    return {tuple(r.score for r in results) for rounds in answers.values() for results in rounds}
