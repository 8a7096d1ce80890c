"""No file is replaced by another kind, and no finished work is lost."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import pytest

import outplay
from outplay.files import read_records
from outplay.games import TicTacToe
from outplay.storage import paths
from tests.cli.test_commands import run  # noqa: F401 (a fixture)
from tests.learning.test_model import Noughts

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it needs signals, links and pipes")

MATCH = "match tictactoe -p random,random -n 4"
WRITERS = {
    "match": f"{MATCH} --save out.txt",
    "tabulate": "tabulate tictactoe --from 5193 --memory-mb 16 out.table",
    "learn": "learn tictactoe --time 0.01 out.model",
    "analyse_many": "analyse tictactoe -f positions.txt --no-compile -o out.npz",
    "profile": "profile tictactoe 5192 --no-compile -o out.html",
    "compare": "bench tictactoe 5192 --threads 1 -o out.json",
}
STRANGERS = [
    b"# version: 1\nimport outplay\n",
    b"# Notes\n",
    b"moves,score\n519,1\n",
    b'{"game": "mine"}',
    b"<!DOCTYPE html><p>mine",
    b"SQLite format 3\0" + bytes(100),
    b"PK\x05\x06" + bytes(18),
]


@pytest.mark.parametrize("work", WRITERS)
def test_a_path_is_tried_before_the_work(run, work, monkeypatch):  # noqa: F811
    monkeypatch.setattr(outplay, work, lambda *_, **__: pytest.fail("the work began"))
    file = Path(WRITERS[work].split()[-1])
    for content in STRANGERS:
        file.write_bytes(content)
        status, _, err = run(WRITERS[work])
        assert (status, file.read_bytes()) == (2, content) and "--force" in err
    for target, reason in (
        ("unmounted/disk", "no folder"),
        (file, "symbolic links"),
        (".", "folder"),
    ):
        file.unlink()
        file.symlink_to(target)
        status, _, err = run(WRITERS[work])
        assert status == 2 and reason in err and os.listdir() == [file.name]


@pytest.mark.parametrize(
    "work",
    ["match", "tabulate", "analyse_many"]
    + [pytest.param(one, marks=pytest.mark.thorough) for one in ("learn", "profile", "compare")],
)
def test_its_own_kind_or_an_empty_file_is_replaced_and_another_by_force(run, work):  # noqa: F811
    Path("positions.txt").write_text("5192\n")
    (file := Path(WRITERS[work].split()[-1])).write_text("mine")
    assert run(f"{WRITERS[work]} --force")[0] == 0 and file.read_bytes() != b"mine"
    assert run(WRITERS[work])[0] == 0
    file.write_text("")
    assert run(WRITERS[work])[0] == 0 and file.read_bytes()


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf", "json"])
def test_a_profile_replaces_an_earlier_one_in_each_format(suffix, tmp_path):
    pytest.importorskip("matplotlib")
    found = outplay.profile(TicTacToe().after("51928"), compiled=False)
    (path := tmp_path / f"tree.{suffix}").write_bytes(b"%PDF-1.4 a thesis")
    with pytest.raises(outplay.OutplayError, match="force=True"):
        found.save(path)
    found.save(path, force=True)
    found.save(path)
    assert b"a thesis" not in path.read_bytes()


def test_other_arrays_are_not_replaced_by_labels(run):  # noqa: F811
    numpy.savez("out.npz", positions=[1], value=[2])
    assert run(WRITERS["analyse_many"])[0] == 2 and numpy.load("out.npz")["value"] == [2]


def test_looking_at_a_file_leaves_its_locks(tmp_path):
    import fcntl

    (path := tmp_path / "book").write_bytes(b"SQLite format 3\0")
    code = f"import fcntl; fcntl.lockf(open({str(path)!r}, 'r+'), fcntl.LOCK_EX | fcntl.LOCK_NB)"
    with path.open("r+") as held:
        fcntl.lockf(held, fcntl.LOCK_EX)
        with pytest.raises(outplay.OutplayError, match="not a model"):
            paths.destination(path, paths.MODEL, False)
        assert b"BlockingIOError" in subprocess.run([sys.executable, "-c", code], stderr=-1).stderr


def test_work_that_cannot_be_saved_is_shown_and_kept_elsewhere(run, monkeypatch):  # noqa: F811
    def match(*arguments, **named):
        Path("disk").rmdir()
        return real(*arguments, **named)

    real = outplay.match
    monkeypatch.setattr(outplay, "match", match)
    monkeypatch.setattr(tempfile, "tempdir", os.getcwd())
    Path("disk").mkdir()
    status, out, err = run(f"{MATCH} --save disk/games.txt")
    assert status == 2 and "points" in out and "saved" not in out
    assert len([*read_records(re.search("kept in (.*)", err)[1], TicTacToe())]) == 4


def failing_after(games, error):
    begun, lock = [], threading.Lock()

    def player(game):
        with lock:
            begun.extend([game] * (len([*game.moves()]) > 7))
            if len(begun) > games:
                raise error
        return min(game.moves())

    return player


@pytest.mark.parametrize("error", [KeyboardInterrupt, SystemExit, TimeoutError])
@pytest.mark.parametrize("has_pool", [False, True])
def test_whatever_ends_a_match_holds_its_finished_games(error, has_pool):
    players = [failing_after(5, error()), lambda game: max(game.moves())]
    with (
        ThreadPoolExecutor(1) if has_pool else contextlib.nullcontext() as pool,
        pytest.raises(outplay.GameError if error is TimeoutError else error) as caught,
    ):
        outplay.match(TicTacToe(), players, games=20, opening=0, executor=pool)
    found = caught.value.standings
    assert [game.seats for game in found.games] == [(0, 1), (1, 0), (0, 1), (1, 0), (0, 1)]
    assert found.points == [0.6, 0.4] and "15 still to play" in str(found)


def test_an_error_from_progress_holds_the_model():
    with pytest.raises(ZeroDivisionError) as caught:
        outplay.learn(Noughts(), time=0, positions=1000, progress=lambda _: 1 / 0)
    assert len(caught.value.model(Noughts())) == 2


BOT = """
import signal
games = 0
def choose(game):
    global games
    games += len([*game.moves()]) > 7
    if games > 3:
        {}
    return min(game.moves())
"""


@pytest.fixture
def usual_signals():
    """A test run in the background inherits some as ignored."""
    old = {
        number: signal.signal(number, signal.SIG_DFL) for number in (signal.SIGHUP, signal.SIGTERM)
    }
    yield
    assert [signal.signal(*pair) for pair in old.items()] == [signal.SIG_DFL] * 2


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("signal.raise_signal(signal.SIGINT)", 130),
        ("signal.raise_signal(signal.SIGTERM)", 143),
        ("signal.raise_signal(signal.SIGHUP)", 129),
        ("1 / 0", 2),
    ],
)
def test_a_match_that_is_stopped_shows_and_saves_its_games(run, usual_signals, ending, status):  # noqa: F811
    Path("bot.py").write_text(BOT.format(ending))
    found, out, _ = run("match tictactoe -p bot.py:choose,random --opening 0 --save games")
    assert found == status and "3 games" in out and len([*read_records("games", TicTacToe())]) == 3


def test_a_signal_does_not_spoil_a_save(run, usual_signals, monkeypatch):  # noqa: F811
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGTERM))
    assert run(WRITERS["match"])[0] == 143 and len([*read_records("out.txt", TicTacToe())]) == 4


def test_a_match_that_finished_no_game_leaves_the_earlier_file(run):  # noqa: F811
    Path("bot.py").write_text("def choose(game): raise KeyboardInterrupt")
    Path("games").write_text("5 1\n")
    assert run("match tictactoe -p bot.py:choose,random --save games")[0] == 130
    assert Path("games").read_text() == "5 1\n"


@pytest.mark.thorough
@pytest.mark.parametrize(("ending", "status"), [("term", 143), ("pipe", 141)])
def test_learning_that_is_stopped_saves_its_model(run, usual_signals, monkeypatch, ending, status):  # noqa: F811
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as closed:
        if ending == "pipe":
            monkeypatch.setattr(sys, "stdout", closed)
        else:
            monkeypatch.setattr("outplay.cli.stores.say", lambda _: signal.raise_signal(15))
        assert run(WRITERS["learn"])[0] == status
    assert len(outplay.Model.load("out.model")(TicTacToe())) == 2


def started(words, folder, **streams):
    command = [sys.executable, "-m", "outplay", *words.split()]
    return subprocess.Popen(command, cwd=folder, **streams)


def test_standard_output_takes_the_games_after_what_it_holds(tmp_path):
    (log := tmp_path / "log").write_text("earlier\n")
    with log.open("a") as out:
        assert started(f"{MATCH} --save /dev/stdout", tmp_path, stdout=out).wait() == 0
    text = log.read_text()
    assert text.startswith("earlier\nplayer") and text.count("# random v random") == 4


def test_a_player_that_hangs_on_a_thread_holds_up_no_ending(tmp_path):
    hanging = "import os, time; os.kill(os.getpid(), signal.SIGTERM); time.sleep(600)"
    (tmp_path / "bot.py").write_text(BOT.format(hanging))
    words = "match tictactoe -p bot.py:choose,random --opening 0 --jobs 2 --save games"
    assert started(words, tmp_path, stdout=subprocess.DEVNULL).wait(60) == 143
    assert len([*read_records(tmp_path / "games", TicTacToe())]) in (2, 3)


def test_a_terminal_that_closes_loses_no_game(tmp_path):
    waiting = "print('waiting', flush=True); import time; [time.sleep(0.1) for _ in range(600)]"
    (tmp_path / "bot.py").write_text(BOT.format(waiting))
    ours, theirs = os.openpty()
    words = "match tictactoe -p bot.py:choose,random --opening 0 --save games"

    def heed():
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    streams = {"stdout": theirs, "stderr": theirs, "env": os.environ | {"TERM": "xterm"}}
    with started(words, tmp_path, preexec_fn=heed, **streams) as process:
        os.close(theirs)
        screen = b""
        while b"waiting" not in screen or b"left" not in screen:
            screen += os.read(ours, 4096)
        os.close(ours)
        process.send_signal(signal.SIGHUP)
    assert process.returncode == 129 and len([*read_records(tmp_path / "games", TicTacToe())]) == 3
