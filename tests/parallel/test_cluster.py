"""Executors and Dask give the results of one process. Every cluster here is on loopback."""

import itertools
import multiprocessing
import os
import random
import socket
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import outplay
from outplay import Book, Engine, OutplayError
from outplay.games import ConnectFour, Kalah, TicTacToe
from outplay.naive import minimax
from outplay.parallel import long_solves
from outplay.parallel.executors import connect
from outplay.parallel.long_solves import LongSolve
from outplay.parallel.streams import solve_stream
from tests.storage.book_games import Heaps, Ring, Scramble, exactly, within
from tests.storage.test_book_file import contents


def openings(count):
    chance, games = random.Random(8), []
    for _ in range(count):
        games.append(game := ConnectFour(5, 4))
        for _ in range(chance.randrange(4, 12)):
            if moves := list(game.moves()):
                game.perform(chance.choice(moves))
    return games


def scores(results):
    return [exactly(result.score) for result in results]


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    with cluster, connect(cluster.scheduler_address) as client:
        yield client


def test_one_position_survives_the_loss_of_a_worker(client, monkeypatch):
    job, land, landed = LongSolve._job, LongSolve._land, itertools.count()

    def land_and_kill(*args):
        if next(landed) == 10:
            victim = next(iter(client.run(os.getpid).values()))
            next(one for one in multiprocessing.active_children() if one.pid == victim).kill()
        land(*args)

    monkeypatch.setattr(long_solves, "LOCAL_SECONDS", -1)
    monkeypatch.setattr(LongSolve, "_job", lambda *args: job(*args)._replace(nodes=3000))
    monkeypatch.setattr(LongSolve, "_land", land_and_kill)
    assert str(Engine().solve(ConnectFour(6, 4), executor=client).score) == "loss in 24"
    assert next(landed) > 11
    client.wait_for_workers(2)


def test_a_cluster_gives_the_same_results_even_if_a_worker_is_killed(client):
    games = openings(400)
    expected = scores(outplay.solve_many(games))
    assert scores(outplay.solve_many(games, executor=client)) == expected
    victim = next(iter(client.run(os.getpid).values()))
    stream = solve_stream(Engine(), games, executor=client)
    results = list(itertools.islice(stream, 20))
    next(child for child in multiprocessing.active_children() if child.pid == victim).kill()
    results += stream
    assert scores(results) == expected
    assert all(r.move in g.moves() or g.is_over() for r, g in zip(results, games, strict=True))


def test_a_cluster_builds_the_same_book(client, tmp_path):
    from outplay.cli import main

    Book(tmp_path / "here").build(ConnectFour(5, 4), plies=2)
    command = ["book", "connect4", str(tmp_path / "there"), "--set", "width=5", "--set", "height=4"]
    assert main([*command, "--plies", "2", "--scheduler", client.scheduler.address]) == 0
    assert contents(tmp_path / "there") == contents(tmp_path / "here")


SCRIPT = """
import multiprocessing, sys
from concurrent.futures import ProcessPoolExecutor
import outplay
from outplay.parallel import long_solves
from outplay.parallel.executors import connect
from outplay.parallel.long_solves import LongSolve

TAKES = (1, 2, 3)

class Nim(outplay.Game):
    def __init__(self, stones):
        self.stones, self.player = stones, 0
    def turn(self):
        return self.player
    def moves(self):
        return [take for take in TAKES if take <= self.stones]
    def perform(self, take):
        self.stones -= take
        self.player ^= 1
    def value(self):
        return (0, 0) if self.stones else (1, -1) if self.player else (-1, 1)

if __name__ == "__main__":
    spawn = multiprocessing.get_context("spawn")
    pool = connect(sys.argv[1]) if sys.argv[1:] else ProcessPoolExecutor(1, spawn)
    with pool as executor:
        results = outplay.solve_many(map(Nim, range(1, 41)), executor=executor)
    print(*(f"{result.score.outcome}-{result.compiled}" for result in results))
"""


def run_script(folder, *arguments):
    (folder / "script.py").write_text(SCRIPT)
    printed = subprocess.check_output([sys.executable, folder / "script.py", *arguments], text=True)
    assert printed.split() == ["win-True", "win-True", "win-True", "loss-True"] * 10


def test_a_class_from_main_compiles_on_a_dask_worker(client, tmp_path):
    run_script(tmp_path, client.scheduler.address)


def test_a_class_from_main_compiles_in_a_spawned_process(tmp_path):
    run_script(tmp_path)


def test_a_broken_pool_costs_only_time():
    games = within(TicTacToe().after("5 1 9 3"), 2)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(os._exit, 1)
        with pytest.warns(RuntimeWarning, match="lost a worker"):
            results = outplay.solve_many(games, executor=pool)
    assert scores(results) == scores(map(minimax, games))


def test_mixed_games_keep_their_order_lines_and_values(tmp_path):
    games = [Heaps(), Kalah(2, 2), Heaps(0, 0), Ring(), Scramble(3, 3), Scramble(4, 1)] * 3
    book = Book(tmp_path / "book").build(Heaps(), plies=1, engine=Engine(compiled=False))
    with ThreadPoolExecutor(2) as pool:
        results = Engine(compiled=False).solve_many(games, executor=pool)
        heaps = within(Heaps(), 3)
        aided = Engine(compiled=False, book=book).solve_many(heaps, executor=pool)
    for game, result in zip(games + heaps, results + aided, strict=True):
        assert exactly(result.score) == exactly(minimax(game).score)
        assert result.values == minimax(game).values
        assert result.pv[:1] == ([] if game.is_over() else [result.move])
    assert aided[0].nodes == 0


@pytest.mark.thorough
@pytest.mark.parametrize("workers", [0, 2])
def test_an_endless_stream_is_read_only_a_little_ahead(workers):
    game, read = TicTacToe().after("5 1 9"), itertools.count()
    with ThreadPoolExecutor(2) as pool:
        stream = solve_stream(Engine(), (game for _ in read), executor=pool if workers else None)
        assert next(stream).score.outcome == "draw"
        assert next(read) <= (20_000 if workers else 1)
        assert sum(1 for _ in itertools.islice(stream, 40_000)) == 40_000
        assert next(read) < 85_000
        stream.close()


@pytest.mark.parametrize("workers", [0, 2])
def test_results_before_a_failing_source_are_not_lost(workers):
    def source():
        yield from [TicTacToe().after("5 1 9")] * 10
        raise KeyError("the source broke")

    results = []
    with ThreadPoolExecutor(2) as pool, pytest.raises(KeyError):
        for result in solve_stream(Engine(), source(), executor=pool if workers else None):
            results.append(result)
    assert len(results) == 10


def test_what_cannot_be_sent_or_cannot_take_work_is_named():
    game = Heaps()
    game.lock = threading.Lock()
    with pytest.raises(OutplayError, match="Executor or a Dask Client"):
        outplay.solve_many([Heaps()], executor=4)
    with ProcessPoolExecutor(1) as pool, pytest.raises(OutplayError, match=r"self.lock, .*pickle"):
        outplay.solve_many([game], executor=pool)
    with pytest.raises(OutplayError, match="takes no work"):
        outplay.solve_many([Heaps()], executor=pool)


def test_a_silent_scheduler_and_a_missing_dask_are_explained(monkeypatch):
    pytest.importorskip("distributed")
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(OutplayError, match="no Dask scheduler"), connect(address, 0.2):
            pass
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(OutplayError, match=r"outplay\[cluster\]"), connect(address):
            pass
