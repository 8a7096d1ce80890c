"""How solving scales with workers, lookups with a book's size, and memory with a file's length."""

import random
import statistics
import subprocess
import sys
import time

import pytest

import outplay
from docs.examples.positions import child
from docs.examples.shared_data import FOLDER, connect_four_set, pons_score
from outplay.games import ConnectFour


def positions(count):
    """Games and their scores: Pons's if they are there, or else seeded ones solved in-process."""
    if (FOLDER / "connect4/Test_L1_R2").exists():
        lines = connect_four_set("Test_L1_R2", count)
        return "Test_L1_R2", [(ConnectFour().after(m), len(m), score) for m, score in lines]
    chance, found = random.Random(8), []
    while len(found) < count:
        game = ConnectFour()
        for _ in range(10):
            if not game.is_over():
                game.perform(chance.choice(list(game.moves())))
        if not game.is_over():
            found.append((game, 10, pons_score(outplay.solve(game).score, 10)))
    return "seeded openings", found


def local_cluster(workers):
    return pytest.importorskip("distributed").LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


@pytest.mark.slow
def test_two_workers_against_one(race):
    name, cases = positions(count := 1000)
    games = [game for game, _, _ in cases]
    with local_cluster(2) as two, local_cluster(1) as one:

        def contender(cluster):
            def prepare():
                client = cluster.get_client()
                client.run(lambda: outplay.Engine().prepare(ConnectFour()))
                return lambda: outplay.solve_many(games, executor=client)

            return prepare

        contenders = {"two Dask workers": contender(two), "one Dask worker": contender(one)}
        # One round only: in a second, the workers' tables would hold the answers.
        answers = race(f"Two Dask workers, {count} positions of {name}", contenders, rounds=1)
        for cluster in (one, two):
            cluster.get_client().close()
    for (results,) in answers.values():
        found = [pons_score(r.score, case[1]) for r, case in zip(results, cases, strict=True)]
        assert found == [score for _, _, score in cases]


class Digits(outplay.Game):
    """Write a number by turns: a game with many positions that are all quick to solve."""

    def __init__(self, length):
        self.length, self.written, self.number = length, 0, 0

    def turn(self):
        return self.written % 2

    def moves(self):
        return range(10 if self.written < self.length else 0)

    def perform(self, digit):
        self.written += 1
        self.number = 10 * self.number + digit

    def value(self):
        lead = self.number * 7919 % 10007 % 21 - 10
        return lead, -lead


@pytest.mark.parametrize(
    ("root", "plies"),
    [
        pytest.param(ConnectFour(5, 4), 6, id="small"),
        pytest.param(Digits(6), 6, id="million", marks=pytest.mark.slow),
    ],
)
def test_lookup(figures, tmp_path, root, plies):
    book, chance, games = outplay.Book(tmp_path / "book"), random.Random(8), []
    book.build(root, plies=plies)
    while len(games) < 1000:
        game = root
        for _ in range(plies - chance.randrange(2)):
            if not game.is_over():
                game = child(game, chance.choice(list(game.moves())))
        if not game.is_over():
            games.append(game)
    expected = [result.score for result in outplay.solve_many(games)]

    def measure():
        engine, seconds = outplay.Engine(book=tmp_path / "book"), []
        for game, score in zip(games, expected, strict=True):
            started = time.perf_counter()
            result = engine.solve(game)
            seconds.append(time.perf_counter() - started)
            assert result.score == score and result.nodes == 0
        return {
            "first lookup, which tests the rules": f"{1e3 * seconds[0]:.1f} ms",
            "median lookup": f"{1e3 * statistics.median(seconds):.3f} ms",
            "99th percentile": f"{1e3 * statistics.quantiles(seconds, n=100)[-1]:.3f} ms",
        }

    figures(f"A book of {len(book):,} positions of {type(root).__name__}", measure)


PEAK = r"""
import pathlib, re, resource, sys
from outplay.cli import main
status = main(["solve", "connect4", "--table-mb", "1", "--json", "--file", sys.argv[1]])
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
if sys.platform == "linux":  # where that figure starts at the parent's
    peak = int(re.search(r"VmHWM:\s*(\d+)", pathlib.Path("/proc/self/status").read_text())[1])
print(peak / 2 ** (20 if sys.platform == "darwin" else 10), file=sys.stderr)
sys.exit(status)
"""


@pytest.mark.parametrize("count", [2000, pytest.param(100_000, marks=pytest.mark.slow)])
def test_memory_of_a_stream(figures, tmp_path, count):
    pytest.importorskip("resource")
    outplay.Engine().prepare(ConnectFour())

    def peak(lines):
        with (tmp_path / "positions.txt").open("w") as file:
            file.writelines("121212\n" for _ in range(lines))
        command, pipe = [sys.executable, "-c", PEAK, file.name], subprocess.PIPE
        with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as run:
            assert sum('"outcome": "win"' in line for line in run.stdout) == lines
            return f"{float(run.stderr.read().split()[-1]):.0f} MiB"

    figures(
        "Peak memory of solve --file",
        lambda: {f"{lines:,} positions": peak(lines) for lines in (count, 10 * count)},
    )
