"""Memory is taken as it is needed, given back at once, and one call's needs are its own."""

import gc
import os
import subprocess
import sys
import weakref
from pathlib import Path

import pytest

import outplay
from outplay import Engine, Player
from outplay.games import ConnectFour, TicTacToe
from outplay.searches import mcts, memory

LINUX = pytest.mark.skipif(sys.platform != "linux", reason="limits a process as Linux does")


class Scroll(outplay.Game):
    """The first move sets how wide and how long the game is, and how much a move makes."""

    SHAPES = (2, 4, 0), (5000, 2, 0), (40, 300, 0), (2, 3, 1_000_000)

    def __init__(self):
        self.lines, self.width, self.left, self.waste = [], 0, 1, 0

    def turn(self):
        return len(self.lines) % 2

    def moves(self):
        return range((self.width or len(self.SHAPES)) if self.left else 0)

    def perform(self, move):
        if not self.width:
            self.width, self.left, self.waste = self.SHAPES[move]
            return
        scrap = [n + move for n in range(self.waste)]
        self.lines.append((move + (scrap[-1] if scrap else 0)) % 3)
        self.left -= 1

    def value(self):
        lead = 0 if self.left else self.lines[0] - self.lines[-1] + 1
        return lead, -lead


def scroll(shape):
    (game := Scroll()).perform(shape)
    return game


def run(code):
    limited = f"""
import resource
for limit in resource.RLIMIT_AS, resource.RLIMIT_DATA:
    resource.setrlimit(limit, (2 << 30, 2 << 30))
from tests.engine.test_memory import *
{code}"""
    root, env = Path(__file__).parents[2], os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-c", limited], cwd=root, env=env, check=True)


@pytest.fixture
def mapped(monkeypatch):
    """The blocks that are mapped from now on and still exist, with the collector switched off."""
    blocks, real = weakref.WeakSet(), memory._mapped

    def noted(*args):
        blocks.add(block := real(*args))
        return block

    monkeypatch.setattr(memory, "_mapped", noted)
    gc.disable()
    yield blocks
    gc.enable()


def mebibytes(blocks):
    return sum(map(len, blocks)) / 2**20


def test_lists_and_objects_that_outgrow_a_worker_give_the_same_answers():
    engine = Engine(compiled=True)
    # The first player writes a 2. Whoever writes the last line makes it a 0 or a 2, as suits them.
    assert engine.solve(scroll(1)).score.value == 2 - 2 + 1
    assert engine.solve(scroll(3)).score.value == 2 - 0 + 1


@pytest.mark.thorough
def test_a_line_that_outgrows_a_worker_is_counted_whole():
    class Comb(Scroll):
        def perform(self, move):
            super().perform(move)
            self.left *= move == 2 or not self.lines

    (game := Comb()).perform(2)
    assert outplay.perft(game, 300) == 40


@pytest.mark.parametrize("compiled", [True, False])
def test_a_dropped_engine_or_player_frees_its_memory_at_once(mapped, compiled):
    game, settings = TicTacToe().after("1 5"), {"compiled": compiled, "threads": 2}
    jobs = [
        lambda: Engine(**settings).solve(game),
        lambda: Engine(**settings).solve(game, nodes=5, progress=lambda _: None),
        lambda: Engine(**settings).analyse(game, depth=2),
        lambda: Engine(**settings).solve_many([game, game]),
        lambda: Engine(**settings).analyse_many([game, game]),
        lambda: Engine(**settings).best_lines(game, 2),
        lambda: outplay.match(game, [Player(nodes=20, **settings)] * 2, games=2),
        lambda: Player(nodes=300, **settings).choose(game),
        lambda: Player(nodes=300, method="mcts", **settings).choose(game, progress=lambda _: None),
        lambda: Player(nodes=300, method="alphabeta", **settings).choose(game),
        lambda: len(outplay.tabulate(game, threads=2)),
    ]
    for job in jobs:
        job()  # the compiler's own garbage may hold its callers' frames
    gc.collect()
    for number, job in enumerate(jobs):
        kept = job()
        assert (number, mebibytes(mapped)) == (number, 0) and kept


def test_small_jobs_map_little(mapped):
    player = Player(nodes=100, method="mcts", table_mb=4096 if sys.platform == "linux" else 256)
    player.choose(TicTacToe())
    assert mebibytes(mapped) < 24
    del player
    table = outplay.tabulate(TicTacToe())
    assert len(table) == 5478 and mebibytes(mapped) < 1


def test_a_tree_that_grows_plays_as_one_that_had_room(monkeypatch):
    def played():
        player = Player(nodes=200_000, method="mcts", table_mb=48, seed=1)
        result = player.choose(ConnectFour())
        return result.move, result.score, result.nodes, player._agents._first._forest._trees[0]

    *grown, tree = played()
    resize = mcts.Tree._resize
    monkeypatch.setattr(mcts.Tree, "_resize", lambda tree, _: resize(tree, 1 << 40))
    assert [*played()[:3]] == grown
    assert tree.words[0] * 8 > 4 << 20  # more than it had at first


def test_an_engine_that_is_refused_memory_says_so_and_goes_on(monkeypatch):
    engine, real = Engine(compiled=True), memory._mapped
    monkeypatch.setattr(memory, "_mapped", lambda size, sparse=False: real(1 << 60))
    with pytest.raises(outplay.OutplayError, match="address space cannot be had"):
        engine.solve(TicTacToe())
    monkeypatch.undo()
    assert engine.solve(TicTacToe()).score.outcome == "draw"


@LINUX
@pytest.mark.thorough
def test_small_jobs_run_in_two_gibibytes():
    run("""
for game in TicTacToe(), scroll(0):
    engine = Engine(threads=4)
    assert engine.solve(game).exact and engine.search(game, depth=2)
    assert engine.solve_many([game] * 9) and len(engine.analyse_many([game] * 9)) == 9
    assert len(outplay.tabulate(game, threads=4)) > 1
    players = [Player(nodes=100, method=method, threads=4) for method in ("auto", "mcts")]
    assert len(outplay.match(game, players, games=40).games) == 40
""")
