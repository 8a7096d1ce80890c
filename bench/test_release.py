"""Fixed costs and searches, beside those of the last release."""

import contextlib
import json
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import pytest

from bench.positions import connect_four, random_line
from bench.solving import position
from bench.test_engine import environment
from tests.shared_data import data_file

RELEASE, ROOT, ROUNDS = "a9a331f", Path(__file__).parents[1], 7
TURNS, ENOUGH_SECONDS = 10, 3  # a set is solved in this many parts, and again until this has passed
START = """
import outplay, outplay.games
game, engine = outplay.games.ConnectFour().after("4455"), outplay.Engine()
engine.solve(game)
"""
CALLS = f"""{START}
import time
started = time.perf_counter()
for _ in range(2000):
    engine.solve(game)
print(time.perf_counter() - started)
"""
Case = tuple[str, list[Any], int | None]  # as `bench.solving` takes it
Target = Callable[..., None]


@pytest.fixture(scope="module")
def environments(tmp_path_factory: pytest.TempPathFactory) -> list[dict[str, str]]:
    """That of the release, and ours."""
    archive = subprocess.run(["git", "archive", RELEASE, "engine"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    folder = tmp_path_factory.mktemp("release")
    subprocess.run(["tar", "x"], cwd=folder, input=archive.stdout, check=True)
    return [environment(folder / "cache") | {"PYTHONPATH": f"{at}/engine"} for at in (folder, ROOT)]


def seconds(code: str, env: dict[str, str]) -> float:
    """Those that the code prints, or else those of its whole process."""
    started = time.perf_counter()
    printed = subprocess.check_output([sys.executable, "-c", code], env=env)
    return float(printed or time.perf_counter() - started)


def test_fixed_costs(figures: Any, target: Target, environments: list[dict[str, str]]) -> None:
    speeds: dict[str, float] = {}

    def measure() -> dict[str, str]:
        for name, code in {"a warm start": START, "a solve of a few nodes": CALLS}.items():
            rounds = [[seconds(code, env) for env in environments] for _ in range(ROUNDS)]
            old, new = map(min, zip(*rounds, strict=True))
            speeds[name] = old / new
        return {name: f"{speed:.2f}" for name, speed in speeds.items()}

    figures("Fixed costs: times the speed of release 0.1", measure)
    target("a start no slower", speeds["a warm start"] >= 1)
    target("a call no slower", speeds["a solve of a few nodes"] >= 1, xfail=True)


@pytest.fixture(scope="module")
def speed(environments: list[dict[str, str]]) -> Iterator[Callable[[list[Case]], float]]:
    """Gives a function that says how many times the release's speed we have on some positions."""
    command, pipe = [sys.executable, "-m", "bench.solving"], subprocess.PIPE
    with contextlib.ExitStack() as stack:
        sides = [
            stack.enter_context(
                subprocess.Popen(command, cwd=ROOT, env=env, stdin=pipe, stdout=pipe, text=True)
            )
            for env in environments
        ]

        def ask(side: Any, request: object) -> Any:
            print(json.dumps(request), file=side.stdin, flush=True)
            return request and json.loads(side.stdout.readline())

        def measure(cases: list[Case]) -> float:
            size = -(-len(cases) // TURNS)
            parts = [cases[at : at + size] for at in range(0, len(cases), size)]
            best, spent = [[float("inf")] * len(parts) for _ in sides], 0.0
            for _ in range(ROUNDS):
                for side in sides:
                    ask(side, None)
                for number, part in enumerate(parts):
                    (old, expected), (new, found) = (ask(side, part) for side in sides)
                    assert found == expected
                    for times, taken in zip(best, (old, new), strict=True):
                        times[number] = min(times[number], taken)
                    spent += old
                if spent > ENOUGH_SECONDS:
                    break
            return sum(best[0]) / sum(best[1])

        yield measure


def columns(name: str | int, count: int, start: str = "ConnectFour()") -> dict[str, list[Case]]:
    title, rows = connect_four(name, count)
    return {title: [(start, [int(column) - 1 for column in line], None) for line, _ in rows]}


def seeded(start: str, plies: int, count: int, depth: int | None = None) -> list[Case]:
    chance, game = random.Random(plies), position(start, [])
    return [(start, random_line(game, plies, chance)[1], depth) for _ in range(count)]


def measured(figures: Any, title: str, speed: Any, sets: dict[str, list[Case]]) -> dict[str, float]:
    speeds: dict[str, float] = {}

    def measure() -> dict[str, str]:
        speeds.update({name: speed(cases) for name, cases in sets.items()})
        return {name: f"{found:.2f}" for name, found in speeds.items()}

    figures(f"{title}: times the speed of release 0.1", measure)
    return speeds


@pytest.mark.slow
def test_connect_four(figures: Any, target: Target, speed: Any) -> None:
    sets = columns("L2_R2", 1000) | columns("L1_R2", 200) | columns("L1_R3", 20) | columns(9, 100)
    sets["the empty board"] = [("ConnectFour()", [], None)]
    sets["9x5"] = seeded("ConnectFour(9, 5)", 12, 20)
    speeds = measured(figures, "Connect Four", speed, sets)
    target("1.5 on 9x5", speeds.pop("9x5") >= 1.5, xfail=True)
    target("1.8 on each of the others", min(speeds.values()) >= 1.8, xfail=True)


@pytest.mark.slow
def test_othello(figures: Any, target: Target, speed: Any) -> None:
    lines = data_file("othello/fforum-20-39.obf").read_text().strip().splitlines()
    sets: dict[str, list[Case]] = {
        "fforum-20-39": [(f"Othello.from_obf({line!r})", [], None) for line in lines],
        "14 empty squares": seeded("Othello()", 46, 200),
        "20 empty squares": seeded("Othello()", 40, 12),
    }
    speeds = measured(figures, "Othello", speed, sets)
    target("2.5 on each", min(speeds.values()) >= 2.5, xfail=True)


@pytest.mark.slow
def test_connect_four_by_its_rules_alone(figures: Any, target: Target, speed: Any) -> None:
    sets = {
        f"{title} on {kind}": cases
        for kind, start in {"bitboards": "BitFour()", "lists": "ListFour()"}.items()
        for title, cases in columns("L2_R2", 100, start).items()
    }
    speeds = measured(figures, "Connect Four by its rules alone", speed, sets)
    target("3.5 on each", min(speeds.values()) >= 3.5, xfail=True)


@pytest.mark.slow
def test_other_games_by_their_rules_alone(figures: Any, target: Target, speed: Any) -> None:
    plies = {"Breakthrough": 4, "Clobber": 2, "Domineering": 3, "FourInLine": 7, "Hex": 7}
    plies |= {"Reversi": 19, "Sowing": 15}
    sets = {name: seeded(f"{name}()", count, 20) for name, count in plies.items()}
    speeds = measured(figures, "Other games by their rules alone", speed, sets).values()
    target("a geometric mean of 2", geometric_mean(speeds) >= 2)
    target("none more than a tenth slower", min(speeds) >= 0.9)


@pytest.mark.slow
def test_the_other_built_in_games(figures: Any, target: Target, speed: Any) -> None:
    sets = {
        "Kalah solves": seeded("Kalah(6, 3)", 3, 6),
        "Kalah to depth 16": seeded("Kalah()", 3, 6, 16),
        "checkers to depth 13": seeded("Checkers()", 6, 20, 13),
        "m,n,k solves": seeded("MNK(6, 5, 4)", 2, 20),
        "m,n,k to depth 5": seeded("MNK(9, 9, 5)", 4, 10, 5),
    }
    speeds = measured(figures, "The other built-in games", speed, sets)
    target("none slower beyond the noise of a twentieth", min(speeds.values()) >= 0.95)
