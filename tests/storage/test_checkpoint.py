"""A checkpoint's file: what it keeps, what it refuses, and what a kill or a full disk leaves."""

import copy
import errno
import functools
import json
import os
import random
import shutil
import signal
import subprocess
import sys
from collections import deque
from pathlib import Path

import numpy as np
import pytest

import outplay
from docs.examples.newcomer_games import Nim
from docs.examples.published import CONNECT_FOUR, connect_four_result
from outplay import Engine, OutplayError
from outplay.games import MNK, ConnectFour
from outplay.naive import minimax
from outplay.parallel import long_solves
from outplay.storage import paths
from outplay.storage.container import START, checksum
from tests.cli.test_commands import run  # noqa: F401 (a fixture)

KEPT = Path(__file__).parents[1] / "released"


@pytest.fixture(autouse=True)
def _jobs_end_only_by_nodes(monkeypatch):
    monkeypatch.setattr(long_solves, "JOB_SECONDS", float("inf"))


@pytest.fixture
def begun(tmp_path):
    assert not Engine().solve(ConnectFour(6, 5), nodes=50_000, checkpoint=tmp_path / "c").exact
    return tmp_path / "c"


def test_stopping_ten_times_wastes_little(tmp_path):
    game, nodes = ConnectFour(7, 5), 0
    whole = Engine().solve(game, checkpoint=tmp_path / "whole").nodes
    limit = whole // 10
    while not (found := Engine().solve(game, nodes=limit, checkpoint=tmp_path / "c")).exact:
        nodes += limit * 7 // 8
        assert nodes < 1.5 * whole
    assert connect_four_result(found) == CONNECT_FOUR[7, 5]


def test_a_finished_one_answers_with_no_search_and_a_weak_one_starts_a_strong(tmp_path):
    game, path = ConnectFour(6, 4), tmp_path / "c"
    assert str(Engine().solve(game, weak=True, checkpoint=path).score) == "loss"
    assert Engine().solve(game, nodes=0, checkpoint=path).score.outcome == "loss"
    first, again = (Engine().solve(game, checkpoint=path) for _ in range(2))
    assert (again.move, again.nodes, again.exact) == (first.move, 0, True)
    assert connect_four_result(again) == CONNECT_FOUR[6, 4]


@pytest.mark.parametrize(
    ("name", "game"), [("connect4", ConnectFour(6, 5)), ("mnk", MNK(4, 3, 3, players=3))]
)
def test_format_1_still_opens_and_saves_work(tmp_path, name, game):
    shutil.copy(KEPT / f"{name}-format-1.checkpoint", path := tmp_path / "c")
    assert Engine().solve(game, nodes=0, checkpoint=path).settled[0] > 0
    assert Engine().solve(game, checkpoint=path).score == Engine().solve(game).score


class Greedy(Nim):
    def moves(self):
        return [take for take in super().moves() if take > 1 or self.stones == 1]


@pytest.mark.parametrize(
    ("made", "given", "reason"),
    [
        (ConnectFour(5, 4), ConnectFour(5, 4).after("1"), "another position"),
        (ConnectFour(5, 4), ConnectFour(4, 5), r"for ConnectFour\(width=5.*, not ConnectFour"),
        (Nim(9), Greedy(9), "Nim.*, not Greedy"),
        (Nim(9), type("Nim", (Greedy,), {})(9), "other rules, as self.moves has changed"),
        (Nim(9), type("Nim", (Nim,), {"QUICKEST_WIN": False})(9), "QUICKEST_WIN"),
    ],
)
def test_one_for_another_game_is_refused_and_left_as_it_is(tmp_path, made, given, reason):
    outplay.solve(made, checkpoint=(path := tmp_path / "c"))
    before = path.read_bytes()
    with pytest.raises(OutplayError, match=reason):
        outplay.solve(given, checkpoint=path)
    assert path.read_bytes() == before


class Safe(outplay.Game):
    """One line in 1,024 wins what is kept, so that no trial game shows what that is."""

    PLAYERS = 1

    def __init__(self, kept):
        self.kept1, self.dialled = kept, 1

    def moves(self):
        return range(4) if self.dialled < 1024 else []

    def perform(self, digit):
        self.dialled = 4 * self.dialled + digit

    def value(self):
        return [len(repr(getattr(self, f"kept{self.dialled % 2}"))) if self.dialled == 1777 else 0]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (1, 22),
        ([object(), 1], [object(), 22]),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}),
        ([1], (1,)),
        ([True], [1]),
        (deque(maxlen=1), deque(maxlen=22)),
        (np.zeros(1, "i1"), np.zeros(1, "i2")),
        (random.Random(1), random.Random(2)),
        (np.random.default_rng(1), np.random.default_rng(2)),
    ],
)
def test_positions_that_only_a_rare_line_tells_apart_have_their_own(tmp_path, one, other):
    solve = functools.partial(Engine(compiled=False).solve, checkpoint=tmp_path / "c", nodes=0)
    for kept in one, copy.deepcopy(one):
        assert not solve(Safe(kept)).exact
    with pytest.raises(OutplayError, match="another position"):
        solve(Safe(other))


def test_any_damage_is_refused_and_left_as_it_is(begun):
    good = begun.read_bytes()
    flipped = [
        good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :]
        for at in range(0, len(good), len(good) // 40)
    ]
    for bad in *flipped, good[:-1], good[:20], good[:3], good + b"\n", b"my notes\n":
        begun.write_bytes(bad)
        with pytest.raises(OutplayError, match=r"damaged|not a checkpoint"):
            outplay.solve(ConnectFour(6, 5), checkpoint=begun)
        assert begun.read_bytes() == bad


@pytest.mark.parametrize("state", [[], {"low": 1}, {"low": None, "high": "x", "windows": []}])
def test_a_header_that_makes_no_sense_is_refused(begun, state):
    magic, version, size = START.unpack_from(content := begun.read_bytes())
    header = json.dumps(json.loads(content[START.size :][:size]) | {"state": state}).encode()
    content = START.pack(magic, version, len(header)) + header
    begun.write_bytes(content + checksum(content))
    with pytest.raises(OutplayError, match="makes no sense"):
        outplay.solve(ConnectFour(6, 5), checkpoint=begun)


def test_a_path_that_cannot_be_written_is_refused_first(tmp_path):
    for path in tmp_path, tmp_path / "none" / "c", 4:
        with pytest.raises(OutplayError, match=r"not a file|no folder|needs the path"):
            outplay.solve(ConnectFour(9, 7), checkpoint=path)
    (empty := tmp_path / "empty").touch()
    assert outplay.solve(Nim(), checkpoint=empty).score == minimax(Nim()).score


def test_a_full_disk_leaves_the_last_one_and_the_solve_goes_on(begun, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = begun.read_bytes()
    monkeypatch.setattr(paths.os, "fsync", full)
    with pytest.warns(RuntimeWarning, match="No space left"):
        result = Engine().solve(ConnectFour(6, 5), checkpoint=begun)
    assert connect_four_result(result) == CONNECT_FOUR[6, 5]
    assert (begun.read_bytes(), [*begun.parent.iterdir()]) == (before, [begun])


KILLED = """
import os, signal, sys, outplay
from outplay.games import ConnectFour
from outplay.parallel import long_solves as solves

job = solves.LongSolve._job
def counted(solve, *args):
    if solve._call.nodes > 3_000_000:
        os.kill(os.getpid(), signal.SIGKILL)
    return job(solve, *args)._replace(nodes=200_000, seconds=float("inf"))

solves.LongSolve._job, solves.SAVE_SECONDS, solves.SAVING_SHARE = counted, 0, float("inf")
outplay.solve(ConnectFour(7, 5), checkpoint=sys.argv[1])
"""


def test_a_kill_leaves_the_work_so_far(tmp_path):
    path, game = tmp_path / "c", ConnectFour(7, 5)
    assert subprocess.run([sys.executable, "-c", KILLED, path]).returncode == -signal.SIGKILL
    resumed, fresh = (Engine().solve(game, checkpoint=one) for one in (path, tmp_path / "new"))
    assert connect_four_result(resumed) == CONNECT_FOUR[7, 5]
    assert resumed.nodes < fresh.nodes - 1_500_000


def test_the_command_keeps_its_work_when_it_is_interrupted(run, monkeypatch):  # noqa: F811
    land = long_solves.LongSolve._land

    def interrupted(solve, *args):
        land(solve, *args)
        if solve._call.nodes > 20_000:
            solve._call.report(solve.proven_so_far())
            raise KeyboardInterrupt

    command = "solve connect4 --set width=6 --set height=5 --checkpoint kept"
    with monkeypatch.context() as patch:
        patch.setattr(long_solves.LongSolve, "_land", interrupted)
        status, out, err = run(command)
    assert (status, out) == (130, "")
    assert "stopped: at best a draw, 0 of 6 moves settled" in err and "goes on from kept" in err
    assert "score  draw" in run(command)[1]
    assert "one position" in run("solve connect4 --file - --checkpoint kept")[2]
