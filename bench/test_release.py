"""The fixed costs of a process and of a call, beside those of the last release."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

RELEASE, ROOT, ROUNDS = "a9a331f", Path(__file__).parents[1], 7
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


def seconds(code: str, root: Path, cache: Path) -> float:
    """Those that the code prints, or else those of its whole process."""
    env = os.environ | {"PYTHONPATH": str(root / "engine"), "OUTPLAY_CACHE": str(cache)}
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    started = time.perf_counter()
    printed = subprocess.check_output([sys.executable, "-c", code], env=env)
    return float(printed or time.perf_counter() - started)


def test_fixed_costs(figures: Any, target: Callable[..., None], tmp_path: Path) -> None:
    archive = subprocess.run(["git", "archive", RELEASE, "engine"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    subprocess.run(["tar", "x"], cwd=tmp_path, input=archive.stdout, check=True)
    speeds: dict[str, float] = {}

    def measure() -> dict[str, str]:
        for name, code in {"a warm start": START, "a solve of a few nodes": CALLS}.items():
            rounds = [
                [seconds(code, root, tmp_path / "cache") for root in (tmp_path, ROOT)]
                for _ in range(ROUNDS)
            ]
            old, new = map(min, zip(*rounds, strict=True))
            speeds[name] = old / new
        return {name: f"{speed:.2f}" for name, speed in speeds.items()}

    figures("Fixed costs: times the speed of release 0.1", measure)
    target("no slower in either", min(speeds.values()) >= 1, xfail=True)
