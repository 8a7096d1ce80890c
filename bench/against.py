"""Compares the working tree's speed with a commit's, on a few uses of the public API.

Each side has a process of its own. They take turns, and the best round of each counts.
"""

import argparse
import contextlib
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import outplay
from bench.games.cantstop import CantStop
from bench.games.quoridor import Quoridor
from bench.results import ROOT
from docs.examples import to_solve
from docs.examples.plain_games import (
    BitFour,
    Breakthrough,
    Clobber,
    Domineering,
    ListFour,
    Reversi,
    Sowing,
)
from docs.examples.santorini import Santorini
from outplay import games


class Workload(NamedTuple):
    start: Callable[[], outplay.Game]
    plies: int  # of seeded play, which lead to each position
    positions: int
    depth: int | None = None  # None solves
    repeats: int = 1
    playouts: int = 0  # of MCTS, in place of either
    weak: bool = False
    threads: int = 1
    tabulates: bool = False


WORKLOADS = {
    "a warm solve of a few nodes": Workload(
        lambda: games.ConnectFour().after("4455"), 0, 1, repeats=2000
    ),
    "Connect Four solves": Workload(lambda: games.ConnectFour(), 12, 30),
    "Othello solves, 16 empty squares": Workload(lambda: games.Othello(), 44, 20),
    "Othello solves, 20 empty squares": Workload(lambda: games.Othello(), 40, 6),
    "Connect Four openings": Workload(lambda: games.ConnectFour(), 6, 8),
    "Connect Four openings, two threads": Workload(lambda: games.ConnectFour(), 6, 8, threads=2),
    "rules alone: Connect Four, bitboards": Workload(BitFour, 14, 30),
    "rules alone: Connect Four, lists": Workload(ListFour, 14, 30),
    "rules alone: Reversi 6x6": Workload(Reversi, 17, 20),
    "rules alone: Clobber": Workload(Clobber, 1, 4),
    "rules alone: Breakthrough 3x6": Workload(Breakthrough, 2, 8),
    "rules alone: Domineering 6x6": Workload(Domineering, 1, 4),
    "rules alone: Sowing": Workload(Sowing, 1, 4),
    "tabulating Connect Four 5x4": Workload(lambda: games.ConnectFour(5, 4), 0, 1, tabulates=True),
    "Kalah solves": Workload(lambda: games.Kalah(6, 3), 3, 2),
    "checkers to depth 11": Workload(lambda: games.Checkers(), 6, 10, depth=11),
    "Quoridor to depth 3": Workload(Quoridor, 6, 2, depth=3),
    "Santorini to depth 4": Workload(Santorini, 10, 6, depth=4),
    "MCTS, Can't Stop": Workload(lambda: CantStop(2), 25, 3, playouts=100),
    "MCTS, Connect Four on lists": Workload(ListFour, 2, 3, playouts=50_000),
    "MCTS, Reversi on lists": Workload(lambda: Reversi(8), 2, 3, playouts=2000),
}
SLOW = {  # one round of each
    "rules alone: Hex 5x5": Workload(lambda: to_solve.Hex(5), 0, 1, weak=True),
    "rules alone: Breakthrough 5x5": Workload(to_solve.Breakthrough, 0, 1, weak=True),
    "rules alone: Domineering 7x7": Workload(lambda: to_solve.Domineering(7, 7), 0, 1, weak=True),
    "tabulating Connect Four 6x4": Workload(lambda: games.ConnectFour(6, 4), 0, 1, tabulates=True),
}


def position(workload: Workload, rng: random.Random) -> outplay.Game:
    while True:
        game = workload.start()
        for _ in range(workload.plies):
            if not game.is_over():
                game.play(rng.choice(sorted(game.moves(), key=repr)))
        if not game.is_over() and game.turn() != outplay.CHANCE:
            return game


def timed(workload: Workload) -> tuple[float, list[str]]:
    """The seconds for each call, from a fresh table, and the scores."""
    rng = random.Random(0)
    positions = [position(workload, rng) for _ in range(workload.positions)]
    if workload.playouts:
        return timed_playouts(positions, workload.playouts), []
    if workload.tabulates:
        return timed_table(positions[0])
    engine = outplay.Engine(compiled=True, threads=workload.threads)
    engine.prepare(positions[0])
    calls = positions * workload.repeats
    started = time.perf_counter()
    if workload.depth is None:
        results = [engine.solve(game, weak=workload.weak) for game in calls]
    else:
        results = [engine.search(game, depth=workload.depth) for game in calls]
    seconds = time.perf_counter() - started
    return seconds / len(calls), [str(result.score) for result in results]


def timed_table(game: outplay.Game) -> tuple[float, list[str]]:
    outplay.tabulate(games.Pig(2))
    with contextlib.suppress(outplay.OutplayError):  # which has compiled it
        outplay.tabulate(game, memory_mb=1)
    started = time.perf_counter()
    table = outplay.tabulate(game)
    return time.perf_counter() - started, [str(table.counts)]


def timed_playouts(positions: list[outplay.Game], playouts: int) -> float:
    """The seconds for each one."""
    player = outplay.Player(nodes=playouts, method="mcts", seed=0, compiled=True)
    player.prepare(positions[0])
    started = time.perf_counter()
    made = sum(player.choose(game).nodes for game in positions)
    return (time.perf_counter() - started) / made


def serve() -> None:
    """Times each workload that is named on standard input, with the outplay on the path."""
    for name in sys.stdin:
        print(json.dumps(timed((WORKLOADS | SLOW)[name.strip()])), flush=True)


def server(tree: Path) -> subprocess.Popen[str]:
    command = [sys.executable, "-c", "from bench.against import serve; serve()"]
    env = os.environ | {"PYTHONPATH": str(tree / "engine")}
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=ROOT, env=env, stdin=pipe, stdout=pipe, text=True)


def ask(side: subprocess.Popen[str], name: str) -> Any:
    assert side.stdin and side.stdout
    print(name, file=side.stdin, flush=True)
    if not (answer := side.stdout.readline()):
        sys.exit(f"{name}: one side failed")
    return json.loads(answer)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.against", description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("-k", default="", help="run only the workloads with this in their name")
    parser.add_argument("--rounds", type=int, default=7, help="turns for each side")
    parser.add_argument("--slow", action="store_true", help="add the workloads that take minutes")
    options = parser.parse_args()
    offered = WORKLOADS | SLOW if options.slow else WORKLOADS
    names = [name for name in offered if options.k.lower() in name.lower()]
    if not names or options.rounds < 1:
        parser.error(f"nothing to run; the workloads are: {'; '.join(offered)}")
    command = ["git", "archive", options.commit, "engine"]
    archive = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE)
    if archive.returncode:
        sys.exit(archive.returncode)

    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        subprocess.run(["tar", "x"], cwd=folder, input=archive.stdout, check=True)
        sides = [stack.enter_context(server(tree)) for tree in (folder, ROOT)]
        print(f"{'':38}{options.commit[:12]:>15}{'working tree':>15}   speed")
        for name in names:
            count = 1 if name in SLOW else options.rounds
            rounds = [[ask(side, name) for side in sides] for _ in range(count)]
            (old, old_scores), (new, new_scores) = map(min, zip(*rounds, strict=True))
            note = "" if old_scores == new_scores else "  the scores differ"
            print(f"{name:38}{1e3 * old:12,.4f} ms{1e3 * new:12,.4f} ms{old / new:8.2f}{note}")


if __name__ == "__main__":
    main()
