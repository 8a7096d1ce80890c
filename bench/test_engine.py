"""Start-up, memory, threads, the table's size, and what each technique is worth."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import outplay
from bench.positions import connect_four, contender, openings, scores, solve_each
from docs.examples import to_solve
from docs.examples.plain_games import BitFour, Reversi
from outplay.games import MNK, Checkers, ConnectFour, Kalah, Othello

FIRST_ANSWER = """
import sys, outplay, outplay.games
assert str(outplay.solve(outplay.games.ConnectFour().after("4455")).score) == "win in 3"
print("numba" in sys.modules)
"""
PEAK = """
def peak():
    with open("/proc/self/status") as status:
        return int(next(line for line in status if line.startswith("VmHWM")).split()[1]) >> 10
"""


def environment(cache: Path) -> dict[str, str]:
    env = os.environ | {"OUTPLAY_CACHE": str(cache)}
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # without it, every import is three times as slow
    return env


def python(code: str, cache: Path) -> str:
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, env=environment(cache), capture_output=True, check=True)
    return done.stdout.decode().strip()


def test_a_warm_start_against_importing_numba(race, tmp_path):
    python(FIRST_ANSWER, tmp_path)
    contenders = {
        "outplay": lambda: lambda: python(FIRST_ANSWER, tmp_path),
        "import numba": lambda: lambda: python("import numba", tmp_path),
    }
    assert set(race("A new process's first answer, warm", contenders, 7)["outplay"]) == {"False"}


def test_a_cold_compile(figures, tmp_path):
    code = """
import time, outplay, outplay.games
for game in outplay.games.ConnectFour(), outplay.games.Othello():
    started = time.perf_counter()
    outplay.Engine(compiled=True).prepare(game)
    print(f"{time.perf_counter() - started:.1f} s")
"""
    labels = "Connect Four, into an empty cache", "Othello, after that"
    figures("Compiling", lambda: dict(zip(labels, python(code, tmp_path).split("\n"), strict=True)))
    assert python(FIRST_ANSWER, tmp_path) == "False"


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_memory(figures, tmp_path):
    code = f"""{PEAK}
import json, random, outplay, outplay.games
engine, start, found = outplay.Engine(), outplay.games.ConnectFour(), {{}}
assert engine.solve(start.after("4455")).move in (2, 5)
found["after a small solve"] = peak()
assert engine.solve(start.after("4")).exact
found["with the 64 MiB table full"] = peak()
assert peak() > found["after a small solve"] + 56
chance = random.Random(0)
games = [start.after("".join(chance.sample("1234567", 6))) for _ in range(100)]
for call in range(1, 100_001):
    assert engine.search(games[call % 100], depth=1 + call % 3).move is not None
    if call in (10_000, 100_000):
        found[f"after {{call:,}} more calls"] = peak()
print(json.dumps({{label: f"{{size}} MiB" for label, size in found.items()}}))
"""
    python(FIRST_ANSWER + "outplay.Engine().prepare(outplay.games.ConnectFour())", tmp_path)
    figures("Peak memory of the process, warm", lambda: json.loads(python(code, tmp_path)))


def hard_connect_four(count):
    title, rows = connect_four("L1_R3", count)
    return title, [ConnectFour().after(line) for line, _ in rows]


@pytest.mark.parametrize(("table_mb", "count"), [(64, 16), (1, 2)])
def test_two_threads_against_one(race, table_mb, count):
    title, games = hard_connect_four(count)
    contenders = {
        "outplay": contender(games, solve_each, table_mb=table_mb, threads=2),
        "one thread": contender(games, solve_each, table_mb=table_mb),
    }
    assert len(scores(race(f"Two threads, {table_mb} MiB, {title}", contenders, 3))) == 1


def test_two_threads_in_max_n(race):
    games = [MNK(4, 3, 3, players=3)]
    contenders = {
        "outplay": contender(games, solve_each, threads=2),
        "one thread": contender(games, solve_each),
    }
    assert len(scores(race("Two threads, max-n: MNK(4, 3, 3, players=3)", contenders, 2))) == 1


@pytest.mark.slow
def test_how_time_changes_with_the_table(race):
    games = [ConnectFour().after("44")]
    sizes = {"outplay": 64} | {f"{size} MiB": size for size in (1, 4, 16, 256, 1024, 4096)}
    contenders = {name: contender(games, solve_each, table_mb=size) for name, size in sizes.items()}
    assert (
        len(scores(race("Table size, against 64 MiB: Connect Four after 44", contenders, 3))) == 1
    )


def _to_depth(depth):
    return lambda engine, games: [engine.search(game, depth=depth) for game in games]


def _quick_wins():
    """Openings that a search of nine plies decides."""
    games = openings(ConnectFour(), 10, 600, seed=10)
    return [game for game in games if outplay.search(game, depth=9).exact]


MEMORY = "use_prefetch huge_pages vectors use_near_table use_etc"
WORKLOADS = {
    "Connect Four solves": (
        (ConnectFour(), 11, 20),
        solve_each,
        f"{MEMORY} use_refutations use_probes has_bounds has_candidates has_priority",
    ),
    "Connect Four, quick wins": (None, solve_each, "use_probes"),
    "Connect Four by its rules alone": (
        (BitFour(), 16, 60),
        solve_each,
        "use_prefetch huge_pages use_near_table use_etc use_history use_effect_history "
        "use_refutations use_goals",
    ),
    "Reversi by its rules alone": ((Reversi(), 18, 20), solve_each, "use_mobility use_tt_move"),
    "Breakthrough by its rules alone": (
        (to_solve.Breakthrough(), 6, 12),
        lambda engine, games: [engine.solve(game, weak=True) for game in games],
        "use_critic use_mate_killer use_mobility",
    ),
    "Othello solves": (
        (Othello(), 40, 8),
        solve_each,
        f"{MEMORY} use_table use_critic has_bounds has_priority",
    ),
    "Kalah solves": ((Kalah(6, 3), 3, 6), solve_each, "use_etc has_key has_bounds"),
    "Connect Four to depth 12": (
        (ConnectFour(), 3, 20),
        _to_depth(12),
        "huge_pages has_bounds has_priority",
    ),
    "Checkers to depth 12": (
        (Checkers(), 6, 24),
        _to_depth(12),
        "use_table use_tt_move use_history use_effect_history",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", WORKLOADS)
def test_what_each_technique_is_worth(race, name):
    positions, ask, techniques = WORKLOADS[name]
    games = openings(*positions, seed=positions[1]) if positions else _quick_wins()
    contenders = {"outplay": contender(games, ask)}
    contenders |= {f"without {t}": contender(games, ask, off=[t]) for t in techniques.split()}
    # A repetition may make estimates differ, but none decides a score of these checkers openings.
    assert len(scores(race(f"Techniques: {name}", contenders, 5))) == 1
