"""easyAI's own games: its Negamax beside outplay, compiled and not, and the time to compile."""

from pathlib import Path
from statistics import median
from typing import Any

import pytest

from bench.positions import contender
from bench.test_engine import python
from docs.examples import easyai_games
from docs.examples.easyai_games import DEPTHS, SCORINGS
from outplay.adapters.easyai import as_game

pytest.importorskip("easyAI")

COMPILE = """
import time, outplay
from docs.examples.easyai_games import SCORINGS, start
from outplay.adapters.easyai import as_game
game = as_game(start({name!r}), SCORINGS.get({name!r}))
started = time.perf_counter()
outplay.Engine(compiled=True).prepare(game)
print(time.perf_counter() - started)
"""
FIRST = """
import time, outplay, outplay.games
started = time.perf_counter()
outplay.Engine(compiled=True).prepare(outplay.games.TicTacToe())
print(time.perf_counter() - started)
"""
Times = dict[str, dict[str, float]]


@pytest.fixture(scope="module")
def times() -> Times:
    """The seconds of each race so far, by game and contender."""
    return {}


@pytest.mark.parametrize("name", DEPTHS)
def test_against_its_negamax(race: Any, benchmark: Any, times: Times, name: str) -> None:
    depth, game = DEPTHS[name], as_game(easyai_games.start(name), SCORINGS.get(name))

    def search(engine: Any, games: list[Any]) -> Any:
        return engine.search(games[0], depth=depth)

    contenders = {
        "outplay": contender([game], search, compiled=True),
        "easyAI": lambda: easyai_games.negamax(name, depth),
        "uncompiled": contender([game], search, compiled=False),
    }
    answers = race(f"easyAI's {name}, depth {depth}", contenders, patience=3)
    score = answers["outplay"][0].score
    assert all(result.score == score for result in answers["outplay"] + answers["uncompiled"])
    # easyAI adds a thousandth of the score for each ply by which a game ends early.
    assert all(alpha == pytest.approx(score.value, rel=depth / 1000) for alpha in answers["easyAI"])
    times[name] = benchmark.extra_info["race"]["seconds"]


def listed(values: dict[str, float], form: str) -> dict[str, str]:
    return {k: form.format(v) for k, v in ({"median": median(values.values())} | values).items()}


@pytest.mark.parametrize("how", ["compiled", "uncompiled"])
def test_the_median_speed(figures: Any, times: Times, how: str) -> None:
    if times.keys() != DEPTHS.keys():
        pytest.skip("needs the race of every game")
    ours = "outplay" if how == "compiled" else how
    speeds = {name: seconds["easyAI"] / seconds[ours] for name, seconds in times.items()}
    figures(f"easyAI's games, {how}: times its Negamax's speed", lambda: listed(speeds, "{:,.2f}"))


def test_compiling(figures: Any, tmp_path: Path) -> None:
    """Each game has a new process."""
    seconds: dict[str, float] = {}

    def measure() -> dict[str, str]:
        first = float(python(FIRST, tmp_path))
        for name in DEPTHS:
            seconds[name] = float(python(COMPILE.format(name=name), tmp_path))
        return listed(seconds, "{:.1f} s") | {"before them, into an empty cache": f"{first:.1f} s"}

    figures("easyAI's games: compiling", measure)
