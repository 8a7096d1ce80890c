"""A short test of every main call. CI also runs it on Windows and on Arm: see `.ci/platforms`.

Compiling is slow under emulation, so the tests share a few games.
"""

import contextlib
import io
import json
import math
import os
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

import outplay
from outplay.cli import main
from outplay.compiler import cache
from outplay.games import ConnectFour, LeducPoker, Pig, TicTacToe
from outplay.naive import minimax
from outplay.storage.tablebases import file as table_file
from outplay.web.server import Server, setup_for

pytestmark = pytest.mark.filterwarnings("error::outplay.SlowGameWarning")
RELEASED = Path(__file__).parents[1] / "released"
EARLY = TicTacToe().after("5 2")


@pytest.mark.parametrize("threads", [1, 2])
def test_a_solve_in_lanes_has_the_same_score_and_on_one_thread_the_same_nodes(threads):
    found = outplay.Engine(threads=threads).solve(ConnectFour().after("4444432655"))
    assert str(found.score) == "win in 31" and (threads > 1 or found.nodes == 72967)


def test_scores_and_counts_are_those_of_minimax():
    assert outplay.search(EARLY, depth=3).score == minimax(EARLY, 3).score
    assert max(outplay.analyse(EARLY).values()) == minimax(EARLY).score
    assert outplay.analyse_many([EARLY])[0] == outplay.analyse(EARLY)
    assert outplay.search(Pig(), depth=3).score.value == pytest.approx(
        minimax(Pig(), 3).score.value
    )


def test_a_search_that_was_not_built_with_the_package_is_compiled_here(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "prebuilt", lambda: tmp_path)
    assert outplay.perft(TicTacToe(), 5) == 9 * 8 * 7 * 6 * 5


class Waves(outplay.Game):
    PLAYERS = 1

    def __init__(self):
        self.count = 0

    def moves(self):
        return [] if self.count else [300]

    def perform(self, move):
        self.count = move

    def value(self):
        total = 0
        for step in range(1, self.count):
            x = step / 100
            waves = math.tanh(x) + math.sin(x) + math.cos(x) + math.exp(-x) + math.log(x) + x**0.3
            total += int(waves * 2**48) % 997
        return (total,)


def test_compiled_floats_are_pythons_to_the_last_bit():
    assert outplay.solve(Waves()).score == minimax(Waves()).score


def test_a_model_is_learnt_and_players_meet_in_a_match(tmp_path):
    outplay.learn(TicTacToe(), positions=2000, seed=1).save(tmp_path / "a.model")
    model = outplay.Model.load(tmp_path / "a.model")
    sampler = outplay.Player(60, nodes=3000, method="mcts", threads=2, seed=1)
    players = [outplay.Player(depth=9, evaluation=model), sampler]
    standings = outplay.match(TicTacToe(), players, games=2, opening=0)
    assert standings.points[0] >= 0.5
    standings.report(tmp_path / "match.html")


def test_a_tablebase_is_saved_over_while_it_is_loaded(tmp_path, monkeypatch):
    monkeypatch.setattr(table_file, "READ_AT_ONCE", 0)
    (table := outplay.tabulate(TicTacToe())).save(path := tmp_path / "a.table")
    loaded = outplay.Tablebase.load(path)
    table.save(path)
    assert len(loaded) == 5478 and loaded.score(EARLY) == minimax(EARLY).score


def test_a_book_and_a_checkpoint_keep_their_work_even_on_a_network_share(tmp_path):
    folder = Path(os.environ.get("OUTPLAY_TEST_SHARE", tmp_path))
    outplay.Book(path := folder / f"{os.getpid()} #1.book").build(EARLY, plies=1)
    known = outplay.Engine(book=path).solve(EARLY)
    assert (known.score, known.nodes) == (minimax(EARLY).score, 0)
    outplay.solve(EARLY, nodes=3, checkpoint=tmp_path / "work")
    assert outplay.solve(EARLY, checkpoint=tmp_path / "work").score == known.score


def test_a_strategy_made_elsewhere_opens_and_a_hand_is_played_unseen():
    game = LeducPoker().after("Ks Jh")
    assert sum(outplay.Strategy.load(RELEASED / "leduc-format-1.strategy")(game).values()) > 0.99
    assert outplay.equilibrium(LeducPoker()).value[0] == pytest.approx(-0.085606, abs=2e-3)
    assert {world.cards[0] for world in outplay.determinize(game, 0, 20)} == {game.cards[0]}
    assert outplay.Player(nodes=200).choose(game).move in game.moves()


def test_a_check_passes_and_a_profile_prints_in_ascii():
    outplay.check(TicTacToe(), games=2)
    assert str(outplay.profile(EARLY, depth=3, tree_depth=2, compiled=False)).isascii()


def test_the_command_takes_a_players_absolute_path(tmp_path):
    outplay.Book(path := tmp_path / "a.book").build(EARLY, plies=1)
    words = "match", "tictactoe", "52", "--players", f"auto:book={path}:depth=9,random"
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert main([*words, "--games", "2", "--opening", "0", "--json"]) == 0
    assert json.loads(out.getvalue())["points"][0] >= 0.5


@pytest.mark.skipif("OUTPLAY_TEST_EMULATED" in os.environ, reason="qemu starts no subprocess")
def test_the_command_leaves_quietly_when_its_pipe_is_closed():
    reader, writer = os.pipe()
    os.close(reader)
    command = sys.executable, "-m", "outplay", "--version"
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_the_page_is_served():
    pytest.importorskip("uvicorn")
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with Server(setup_for(EARLY, None), 0, "127.0.0.1") as server, direct.open(server.url) as page:
        assert b"main.js" in page.read()
