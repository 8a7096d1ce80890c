"""The engine in a process with signals, forks, small stacks and little memory."""

import copy
import gc
import mmap
import os
import pickle
import subprocess
import sys
import threading
import time
import weakref
from pathlib import Path

import pytest

import outplay
from docs.examples.newcomer_games import Nim
from outplay import Engine
from outplay.compiler import lowering
from outplay.compiler.graph import loops_of
from outplay.engine.state import state_of
from outplay.games import ConnectFour, TicTacToe
from outplay.threads import Bell, timer

LINUX = pytest.mark.skipif(sys.platform != "linux", reason="uses fork, signals or /proc")


class Line(outplay.Game):
    def __init__(self, plies):
        self.left = plies

    def turn(self):
        return self.left & 1

    def moves(self):
        return range(1 if self.left else 0)

    def perform(self, move):
        self.left -= 1

    def value(self):
        return (0, 0) if self.left else (1, -1)


class Spin(outplay.Game):
    """Its third move takes days."""

    def __init__(self):
        self.ply, self.h = 0, 1

    def turn(self):
        return self.ply & 1

    def moves(self):
        return range(2 if self.ply < 9 else 0)

    def perform(self, move):
        self.ply += 1
        if self.ply == 3:
            self.spin()

    def spin(self):
        for i in range(10**15):
            self.h = (self.h * 31 + i) % 1000003

    def value(self):
        return self.h % 3 - 1, 1 - self.h % 3


class NestedSpin(Spin):
    def spin(self):
        for a in range(1000):
            for b in range(1000):
                for c in range(1000):
                    for d in range(1000):
                        self.h = (self.h * 31 + a + b + c + d) % 1000003


def run(code, **env):
    prelude = f"import os, signal, sys, threading, time, outplay\nfrom {__name__} import *\n"
    done = subprocess.run(
        [sys.executable, "-W", "ignore", "-c", prelude + code],
        cwd=Path(__file__).parents[2],
        env=os.environ | env,
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("game", [Spin(), NestedSpin()], ids=["flat", "nested"])
def test_a_loop_that_would_run_for_days_keeps_to_a_limit_and_to_stop(game, threads):
    engine = Engine(threads=threads, compiled=True)

    def shorten(result):
        if result.depth == 2:  # the next iteration is the one that never ends
            state_of(engine).call.deadline = time.perf_counter() + 0.05

    assert engine.search(game, time=600, progress=shorten).depth == 2
    assert not engine.solve(game, time=0.05).exact
    assert engine.solve(game, progress=lambda result: engine.stop()).move in (0, 1)


def test_a_brief_loop_does_not_look_up():
    class Brief(Spin):
        def spin(self):
            for i in range(self.h % 200):
                self.h = (self.h * 31 + i) % 1000003

    def count(game):
        return len(loops_of(lowering.analysed(game).functions["perform"])[1])

    assert (count(Brief()), count(Spin())) == (0, 1)


def test_python_is_asked_nothing_more_once_it_is_stopped():
    engine, asked = Engine(compiled=False), []

    class Slow(Nim):
        def moves(self):
            return range(60)

        def perform(self, move):
            if state_of(engine).call.running:
                asked.append(move)
                engine.stop()
                time.sleep(0.002)
            self.stones += move + 1

        def move_priority(self, move):
            return move

    engine.solve(Slow())
    assert len(asked) == 1


def test_limits_hold_where_no_thread_can_be_started(monkeypatch):
    monkeypatch.setattr(timer, "add", lambda listener: False)
    assert not Engine().solve(ConnectFour(8, 7), time=0.02).exact


@pytest.mark.thorough
@LINUX
def test_ctrl_c_at_any_moment_is_raised_and_leaves_the_engine_sound():
    run("""
import random
signal.signal(signal.SIGALRM, signal.default_int_handler)
engine, game, chance = Engine(threads=4, table_mb=8), ConnectFour(8, 7), random.Random(0)
engine.prepare(game)
for _ in range(1500):
    try:
        signal.setitimer(signal.ITIMER_REAL, chance.random() * 0.002 + 1e-5)
        engine.solve(game, time=60)
        sys.exit("it was swallowed")
    except KeyboardInterrupt:
        pass
assert str(engine.solve(Nim(21)).score) == "win in 11"
""")


@LINUX
def test_a_fork_during_another_threads_compiling_or_search_does_not_hang():
    run("""
import logging
class Fresh(Line):
    SPECIALISE = True
    def value(self):
        return (0, 0) if self.left else (self.prize, -self.prize)
fresh = Fresh(5)
fresh.prize = time.time_ns() % 10**8
engine = Engine(threads=2)
engine.prepare(ConnectFour(8, 7))
for target, game in (outplay.solve, fresh), (engine.solve, ConnectFour(8, 7)):
    threading.Thread(target=target, args=(game,), daemon=True).start()
    time.sleep(0.1)
    if not (child := os.fork()):
        signal.alarm(100)
        assert not engine.solve(ConnectFour(8, 7), time=0.05).exact
        os._exit(engine.solve(Line(3)).score.plies - 3)
    assert os.waitpid(child, 0)[1] == 0
os._exit(0)
""")


@LINUX
def test_a_small_stack_gives_the_answer_or_an_error():
    said = run("""
def solve(plies):
    try:
        print(outplay.solve(Line(plies)).score)
    except outplay.OutplayError as error:
        print(error)
for size, plies in (32, 5), (128, 5), (128, 1990), (4096, 1990):
    threading.stack_size(size << 10)
    (thread := threading.Thread(target=solve, args=(plies,))).start()
    thread.join()
    assert threading.stack_size() == size << 10
""").splitlines()
    assert "stack of 32 KiB ran out" in said[0] and "stack of 128 KiB ran out" in said[2]
    assert [said[1], said[3]] == ["loss in 5", "win in 1990"]


@LINUX
def test_a_lack_of_address_space_is_an_error_of_ours():
    assert "fewer threads" in run("""
import resource
Engine().prepare(TicTacToe())
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**29,) * 2)
try:
    Engine(threads=64).prepare(TicTacToe())
except outplay.OutplayError as error:
    print(error)
""")
    with pytest.raises(outplay.OutplayError, match="more than this machine's memory"):
        Engine(table_mb=1e308)


def resident_mib():
    gc.collect()
    status = Path("/proc/self/statm")
    return int(status.read_text().split()[1]) * mmap.PAGESIZE >> 20 if status.exists() else 0


@LINUX
@pytest.mark.parametrize("limits, is_taken", [({"time": 1}, True), ({"depth": 3}, False)])
def test_a_player_on_the_clock_takes_its_table_when_it_is_prepared(limits, is_taken):
    outplay.Player(method="alphabeta", table_mb=1, **limits).prepare(TicTacToe())
    player = outplay.Player(method="alphabeta", table_mb=128, **limits)
    before = resident_mib()
    player.prepare(TicTacToe())
    assert (resident_mib() - before > 100) == is_taken


@pytest.mark.parametrize("cpu, said", [("native", "draw"), ("abacus", "OUTPLAY_CPU='abacus'")])
def test_any_name_of_a_cpu_gives_an_answer_or_an_error(cpu, said):
    code = """
try:
    print(outplay.solve(TicTacToe()).score)
except outplay.OutplayError as error:
    print(error)
"""
    assert said in run(code, OUTPLAY_CPU=cpu)


@LINUX
def test_helper_threads_last_between_calls_and_end_with_their_engine():
    run("""
def settled(count):
    while len(found := os.listdir("/proc/self/task")) != count:
        time.sleep(0.02)
    return found
signal.alarm(100)
game = ConnectFour(8, 7)
Engine().prepare(game)
before = len(os.listdir("/proc/self/task"))
engine = Engine(threads=4)
engine.prepare(game)
crew = settled(before + 3)
kept = engine.solve(game, time=0.05)
assert settled(before + 3) == crew
del engine
settled(before)
""")


@pytest.mark.parametrize("compiled", [True, False])
def test_a_kept_result_does_not_keep_its_engines_table(compiled):
    engine = Engine(compiled=compiled)
    results = [
        engine.solve(Nim(9)),
        *engine.solve_many([Nim(9)] * 3),
        engine.search(Nim(9), depth=6),
    ]
    table = weakref.ref(state_of(engine).table)
    gc.disable()
    try:
        del engine
        assert table() is None
    finally:
        gc.enable()
    assert [sum(result.pv) for result in results] == [9] * 5


class Tagged(Engine):
    def __init__(self, tag, **settings):
        super().__init__(**settings)
        self.tag = tag


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda e: pickle.loads(pickle.dumps(e))]
)
def test_an_engine_is_copied_as_its_settings(duplicate, tmp_path):
    book = outplay.Book(tmp_path / "book").build(TicTacToe(), plies=0)
    engine = Tagged("mine", table_mb=2, threads=3, compiled=True, book=book)
    twin = duplicate(engine)
    assert (twin.tag, state_of(twin).settings[:3]) == ("mine", (2, 3, True))
    assert twin.solve(TicTacToe()).nodes == 0
    assert state_of(twin).table is not state_of(engine).table
    assert len(pickle.dumps(engine)) < 1000


def test_a_wait_whose_time_runs_out_as_it_begins_still_ends():
    bell, waits = Bell(), []

    def wait_often():
        for _ in range(2000):
            bell.ring()
            waits.extend([bell.wait(1e-9), bell.wait(1e-9)])

    (waiter := threading.Thread(target=wait_often, daemon=True)).start()
    waiter.join(60)
    assert len(waits) == 4000
