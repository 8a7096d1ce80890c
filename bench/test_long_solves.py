"""One long solve: what a checkpoint costs, what workers gain, and what many more of them would."""

import heapq
import itertools
import time

import pytest

import outplay
from bench.test_scaling import local_cluster
from docs.examples.published import CONNECT_FOUR, connect_four_result
from outplay.engine.state import EngineState, Settings
from outplay.games import ConnectFour
from outplay.parallel.long_solves import JOB_SECONDS, seconds_for
from outplay.parallel.long_solves.entries import Entries, Stock
from outplay.parallel.long_solves.jobs import Job
from outplay.parallel.long_solves.proofs import ProofTree

pytestmark = pytest.mark.slow

GAME = ConnectFour(8, 5)
ROUND_TRIP = 0.01  # seconds, about what Dask adds to a job


def solver(**options):
    (engine := outplay.Engine()).prepare(GAME)
    return lambda: connect_four_result(engine.solve(GAME, **options))


def assert_published(answers):
    assert {*itertools.chain(*answers.values())} == {CONNECT_FOUR[8, 5]}


def test_a_checkpoint(race, tmp_path):
    names = (tmp_path / str(number) for number in itertools.count())
    contenders = {"with a checkpoint": lambda: solver(checkpoint=next(names)), "without": solver}
    assert_published(race("Connect Four 8x5, saved as it goes", contenders, rounds=2))


def test_one_position_on_dask(race):
    with local_cluster(2) as cluster, cluster.get_client() as client:
        client.run(lambda: outplay.Engine().prepare(ConnectFour(8, 5)))
        contenders = {"two Dask workers": lambda: solver(executor=client), "one thread": solver}
        # One round only: in a second, the workers' tables would hold the answer.
        assert_published(race("Connect Four 8x5, on two Dask workers", contenders, rounds=1))


def simulated(call, count):
    """The seconds that so many workers would take, and the answer."""
    tree, stock = ProofTree(call, False, None), Stock(Entries())
    workers = [EngineState(Settings(table_mb=32)) for _ in range(count)]
    free, landings, now = [(0.0, number) for number in range(count)], [], 0.0
    while tree.is_open():
        started = time.perf_counter()
        nodes = tree.next_jobs(count - len(landings))
        seconds = seconds_for(count, len(landings) + len(nodes))
        entries = stock.recent(2 * JOB_SECONDS)
        now += time.perf_counter() - started
        for node in nodes:
            (idle_at, number), node.is_running = heapq.heappop(free), True
            job, started = Job(node.alpha, node.ply, seconds, None, 1, entries), time.perf_counter()
            (reply,) = job.run(workers[number], [node.game])
            ends_at = max(idle_at, now + ROUND_TRIP / 2) + time.perf_counter() - started
            heapq.heappush(free, (ends_at, number))
            heapq.heappush(landings, (ends_at + ROUND_TRIP / 2, id(node), node, reply))
        now, started = max(now, landings[0][0]), time.perf_counter()
        while landings and landings[0][0] <= now:
            *_, node, reply = heapq.heappop(landings)
            node.is_running = False
            stock.add(reply.entries, now)
            tree.land(node, reply)
        now += time.perf_counter() - started
    return now, tree.answer()


@pytest.mark.parametrize("count", [16, 64, 256])
def test_a_simulated_cluster(figures, count):
    def measure():
        solve, started = solver(), time.perf_counter()
        solve()
        alone = time.perf_counter() - started
        seconds, answer = EngineState(Settings()).ask(
            GAME, [*GAME.moves()], lambda call: simulated(call, count), proving=True
        )
        assert connect_four_result(answer) == CONNECT_FOUR[8, 5]
        return {
            "one thread": f"{alone:.1f} s",
            "speed-up to expect": f"{alone / seconds:.1f} times",
        }

    figures(f"A simulation: Connect Four 8x5 on {count} workers", measure)
