"""A solve that is cut into jobs, in any way and in any order, scores as minimax does."""

import math
import os
import random
import warnings
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import outplay
from docs.examples import plain_games
from docs.examples.newcomer_games import Nim
from docs.examples.published import CONNECT_FOUR, KALAH, connect_four_result
from outplay import Engine, OutplayError
from outplay.game.results import weakened
from outplay.game.scores import INFINITY, finished
from outplay.games import MNK, ConnectFour, Kalah, Othello, Pig
from outplay.naive import minimax
from outplay.parallel import long_solves
from outplay.parallel.executors import Dispatcher
from outplay.parallel.long_solves import codes
from tests import chance_oracle, oracle
from tests.oracle import fields
from tests.searches.test_floats import MARGIN, THREE_WAY, Sized

pytestmark = pytest.mark.filterwarnings("ignore::outplay.SlowGameWarning")


@pytest.fixture
def short_jobs(monkeypatch):
    """Gives each job a random number of nodes, up to `most[0]`, and none of them to the caller."""
    chance, job, most = random.Random(0), long_solves.LongSolve._job, [6]

    def short(*args):
        return job(*args)._replace(seconds=math.inf, nodes=chance.randint(1, most[0]))

    monkeypatch.setattr(long_solves.LongSolve, "_job", short)
    monkeypatch.setattr(long_solves, "LOCAL_SECONDS", -1)
    return most


class Shuffler(ThreadPoolExecutor):
    """Its workers finish in a seeded order, each when the caller waits."""

    def __init__(self, monkeypatch, workers):
        super().__init__(workers)
        self.held, self.chance, self.count = [], random.Random(workers), 0
        monkeypatch.setattr(Dispatcher, "wait", lambda _: self.finish_one())

    def submit(self, task):
        self.held.append((task, future := Future()))
        return future

    def finish_one(self):
        task, future = self.held.pop(self.chance.randrange(len(self.held)))
        if future.set_running_or_notify_cancel():
            self.count += 1
            future.set_result(task())


class Mixed(oracle.Graph):
    """As Python, some jobs meet only ints and others a float."""

    def value(self):
        eval("0")
        return [value / 4 if self.at % 3 == 0 else value for value in self.values[self.at]]


class MixedMargin(Mixed):
    QUICKEST_WIN = False


class Twins(oracle.Graph):
    """Its moves come in any order, and all look alike."""

    def moves(self):
        moves = [Door(to) for to in self.edges[self.at]]
        random.shuffle(moves)
        return moves

    def perform(self, move):
        self.at = move()


class Door:
    __slots__ = ()

    def __new__(cls, to):
        return lambda: to


KINDS = [kind for kind in oracle.GRAPHS if not kind.REPEATS]
KINDS += [Sized, MARGIN, THREE_WAY, Mixed, MixedMargin]


@pytest.mark.sampled
@pytest.mark.parametrize("compiled", [None, False])
@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_jobs_in_any_order_agree_with_minimax(kind, compiled, short_jobs, monkeypatch):
    chance, engine = random.Random(1), Engine(compiled=compiled, table_mb=1)
    executor = Shuffler(monkeypatch, 3)
    for number in range(30):
        game, weak = oracle.random_graph(kind, chance), number % 3 == 0
        expected, seen = minimax(game), []
        found = engine.solve(game, weak=weak, executor=executor, progress=seen.append)
        score = weakened(expected.score) if weak else expected.score
        assert (fields(found.score), found.exact) == (fields(score), True)
        assert all(low <= score <= high for low, high in (result.bounds for result in seen))
        if game.moves():
            assert engine.analyse(game, weak=weak)[found.move] == score
        if not weak and (kind.PLAYERS != 2 or not kind.ZERO_SUM):
            assert (found.move, found.values) == (expected.move, expected.values)
    assert executor.count > 60


@pytest.mark.sampled
@pytest.mark.parametrize("kind", chance_oracle.KINDS, ids=lambda kind: kind.__name__)
def test_jobs_with_chance_agree_with_minimax(kind, short_jobs, monkeypatch):
    chance, executor = random.Random(2), Shuffler(monkeypatch, 4)
    for _ in range(30):
        expected = minimax(game := chance_oracle.random_graph(kind, chance, 14))
        found = outplay.solve(game, executor=executor)
        assert found.values == pytest.approx(expected.values, abs=1e-12)
        assert found.score.value == found.values[game.turn()]
    assert executor.count > 60


@pytest.mark.sampled
@pytest.mark.parametrize(
    "kind", [*KINDS, Twins, oracle.CyclicGraph], ids=lambda kind: kind.__name__
)
def test_a_solve_that_is_stopped_again_and_again_agrees_with_minimax(kind, tmp_path):
    chance, stops = random.Random(3), 0
    for number in range(12):
        game, path = oracle.random_graph(kind, chance), tmp_path / str(number)
        expected, nodes = minimax(game).score, 2
        while (found := Engine(1).solve(game, checkpoint=path, nodes=nodes)).settled:
            assert found.bounds[0] <= expected <= found.bounds[1]
            stops, nodes = stops + 1, nodes + 1
        assert fields(found.score) == fields(expected)
        assert fields(Engine(1).solve(game, checkpoint=path).score) == fields(expected)
    assert stops > 6


@pytest.mark.sampled
@pytest.mark.parametrize(
    "game",
    [
        ConnectFour(5, 4),
        Kalah(3, 3),
        Othello(4),
        MNK(4, 3, 3, players=3).after("a1 b2"),
        plain_games.Domineering(4),
    ],
    ids=lambda game: type(game).__name__,
)
@pytest.mark.parametrize("threads", [1, 2])
def test_real_games_score_as_on_one_thread(game, threads, short_jobs, monkeypatch, tmp_path):
    short_jobs[0], expected = 400, Engine().solve(game, seed=5)
    for how in {"executor": Shuffler(monkeypatch, 5)}, {"checkpoint": tmp_path / "kept"}:
        found = Engine(threads=threads).solve(game, seed=5, **how)
        assert (fields(found.score), found.move) == (fields(expected.score), expected.move)


def test_processes_find_the_published_results(short_jobs):
    short_jobs[0] = 3000
    with ProcessPoolExecutor(2) as pool:
        result = Engine().solve(ConnectFour(5, 5), executor=pool)
        assert connect_four_result(result) == CONNECT_FOUR[5, 5]
        kalah = Engine().solve(Kalah(3, 3, empty_capture=True), executor=pool)
        assert kalah.score.value == KALAH[3, 3][0]


def test_a_pool_that_loses_its_workers_leaves_the_rest_to_the_caller(short_jobs):
    short_jobs[0] = 3000
    with ProcessPoolExecutor(1) as pool:
        pool.submit(os._exit, 1).exception()
        with pytest.warns(RuntimeWarning, match="lost a worker"):
            result = Engine().solve(ConnectFour(5, 5), executor=pool)
    assert connect_four_result(result) == CONNECT_FOUR[5, 5]


def test_a_fault_in_the_rules_comes_back_from_a_job(short_jobs, monkeypatch):
    class Faulty(plain_games.BitFour):
        def value(self):
            raise KeyError("at the end")

    with warnings.catch_warnings(), pytest.raises(KeyError, match="at the end"):
        Engine().solve(Faulty(), executor=Shuffler(monkeypatch, 2))


def test_what_cannot_be_cut_into_jobs_is_said():
    chance, unused = random.Random(4), Executor()
    cyclic = oracle.random_graph(oracle.CyclicGraph, chance)
    with pytest.warns(RuntimeWarning, match="solved here"):
        assert Engine().solve(cyclic, executor=unused).score == minimax(cyclic).score
    with pytest.raises(OutplayError, match="no history"):
        Engine().solve(cyclic, executor=unused, history=[cyclic.copy()])
    with pytest.raises(OutplayError, match="max-n"):
        Engine().solve(oracle.random_graph(oracle.CyclicThreeWayGraph, chance), executor=unused)
    with pytest.raises(OutplayError, match="Executor or a Dask Client"):
        Engine().solve(cyclic, executor=4)
    with pytest.raises(OutplayError, match=r"recur|never ends|tabulate"):
        Engine().solve(Pig(5), executor=unused)


@pytest.mark.parametrize("is_timed", [False, True])
def test_a_score_keeps_its_place_in_every_form(is_timed):
    chance = random.Random(5)
    values = [0, 1, -1, 10**9, -(10**9), *(chance.randint(-99, 99) for _ in range(50))]
    raws = {finished(v, chance.randrange(2000)) if is_timed else v for v in values} | {1, -1}
    raws = sorted({*raws, INFINITY, -INFINITY})
    wide = [codes.widened(raw, False, is_timed) for raw in raws]
    assert wide == sorted({*wide})
    assert [codes.narrowed(score, False, is_timed) for score in wide] == raws
    assert [codes.read(codes.written(score), score) for score in wide] == wide


def test_a_seed_chooses_among_the_moves_of_a_weak_loss_with_floats(tmp_path):
    class Halves(Nim):
        def value(self):
            return [value / 2 for value in super().value()]

    found = Engine(1, compiled=False).solve(
        Halves(12), weak=True, seed=1, checkpoint=tmp_path / "c"
    )
    assert str(found.score) == "loss" and found.exact
