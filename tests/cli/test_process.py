"""The command as a process: pipes, signals and a real terminal."""

import contextlib
import json
import os
import select
import signal
import subprocess
import sys
import time

import pytest

import outplay
from outplay.cli.loaders import load_game
from tests.cli.test_commands import NIM

COMMAND = [sys.executable, "-m", "outplay"]
PATIENCE = 120  # seconds; reached only if the command hangs
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX pipes and terminals")


@contextlib.contextmanager
def started(words, command=COMMAND, **given):
    with subprocess.Popen([*command, *words.split()], **given) as process:
        try:
            yield process
        finally:
            process.kill()


class Terminal:
    def __init__(self, process, descriptor):
        self.process, self.descriptor, self.screen = process, descriptor, b""

    def type(self, keys):
        os.write(self.descriptor, keys)

    def expect(self, text):
        """Reads up to the text, and returns what was shown until then."""
        while text not in self.screen:
            assert select.select([self.descriptor], [], [], PATIENCE)[0], self.screen
            shown = os.read(self.descriptor, 4096)
            assert shown, self.screen
            self.screen += shown
        before, _, self.screen = self.screen.partition(text)
        return before


@contextlib.contextmanager
def terminal(words, command=COMMAND, **environment):
    ours, theirs = os.openpty()
    env = os.environ | {"TERM": "xterm", "NO_COLOR": "", "COLUMNS": "100"} | environment

    def allow_ctrl_c():  # a test run in the background inherits it as ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    try:
        with started(
            words, command, **dict.fromkeys(PIPES, theirs), env=env, preexec_fn=allow_ctrl_c
        ) as run:
            yield Terminal(run, ours)
    finally:
        os.close(ours)
        os.close(theirs)


@pytest.mark.parametrize("status", [0, 130])
def test_leaving_a_game_prints_the_moves(status):
    with terminal("play tictactoe --players human,human") as screen:
        screen.expect(b"X> ")
        screen.type(b"5\n")
        assert b"\x1b[31m" in screen.expect(b"O> ")
        if status:
            screen.process.send_signal(signal.SIGINT)
        else:
            screen.type(b"\x04")
        screen.expect(b"Resume with: outplay play tictactoe 5 --players human,human")
        assert screen.process.wait(PATIENCE) == status


# Another thread takes the signal. As when it lands just before a read, that read is not woken.
NOT_WOKEN = """
import runpy, signal, threading
threading.Thread(target=threading.Event().wait, daemon=True).start()
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
runpy.run_module("outplay", run_name="__main__")
"""


@pytest.mark.parametrize(
    ("words", "typed", "answer"),
    [
        ("play tictactoe --players human,human", b"5\n", b"O> "),
        ("solve tictactoe --file - --json --no-compile", b"1425\n", b"}\r\n"),
        ("uci", b"uci\n", b"uciok"),
    ],
    ids=["play", "file", "uci"],
)
def test_ctrl_c_ends_a_wait_for_input_that_it_did_not_wake(words, typed, answer):
    with terminal(words, [sys.executable, "-c", NOT_WOKEN]) as screen:
        screen.type(typed)
        screen.expect(answer)
        time.sleep(0.2)  # for the next read to begin
        screen.process.send_signal(signal.SIGINT)
        assert screen.process.wait(PATIENCE) == 130


def test_lines_that_arrive_together_are_all_read_while_the_pipe_stays_open():
    with started("play tictactoe --players human,human", **PIPES, bufsize=0) as process:
        process.stdin.write(b"1\n4\r\n\xff\n2\n5\n3\n")
        assert process.wait(PATIENCE) == 0 and b"X wins." in process.stdout.read()


def test_an_input_that_cannot_be_read_is_not_waited_for():
    reading, writing = os.pipe()
    given = PIPES | {"stdin": writing}
    with open(reading), open(writing), started("solve tictactoe --file -", **given) as process:
        assert process.wait(PATIENCE) == 2
        assert b"cannot read standard input" in process.stderr.read()


def test_no_color_is_honoured():
    with terminal("play tictactoe 51", NO_COLOR="1") as screen:
        assert b"\x1b" not in screen.expect(b"X> ")


def test_long_work_shows_progress_and_yields_to_ctrl_c():
    with terminal("solve othello --no-compile") as screen:
        screen.expect(b"nodes/s")
        screen.process.send_signal(signal.SIGINT)
        screen.expect(b"\x1b[?25h")  # the cursor is back
        assert screen.process.wait(PATIENCE) == 130


def test_a_file_gets_a_bar_with_the_time_left(tmp_path):
    (tmp_path / "games.txt").write_text("f5\nd3\nc4\n")
    with terminal(f"search othello --file {tmp_path}/games.txt -d 60 --no-compile") as screen:
        assert b"0/3" in screen.expect(b"left")


def test_each_piped_line_is_answered_before_the_next_is_sent():
    with started("solve tictactoe --file - --json", **PIPES, bufsize=0) as process:
        for position, move in ((b"1425\n", "3"), (b"14259\n", "6")):
            process.stdin.write(position)
            assert select.select([process.stdout], [], [], PATIENCE)[0]
            assert json.loads(process.stdout.readline())["move"] == move
        assert process.communicate(timeout=PATIENCE) == (b"", b"") and process.returncode == 0


def test_a_closed_pipe_ends_the_run_quietly():
    with started("solve tictactoe --file -", **PIPES) as process:
        process.stdout.close()
        process.stdin.write(b"1425\n")
        process.stdin.close()
        assert process.wait(PATIENCE) == 141 and process.stderr.read() == b""


def python(code, **given):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, **given)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_warm_solve_imports_nothing_heavy():
    outplay.solve(load_game("connect4").after("112233")).pv  # noqa: B018 (fills the cache)
    code = (
        "import sys, typer; given = set(sys.modules);"  # older Typers import `rich` themselves
        "from outplay.cli import main; main(['solve', 'connect4', '112233']);"
        "print({'numba', 'rich', 'dask', 'matplotlib', 'sqlite3'} & (set(sys.modules) - given))"
    )
    assert python(code).endswith(b"set()\n")


def test_a_users_game_and_its_neighbours_reach_a_process_that_lacks_their_files(tmp_path):
    pytest.importorskip("cloudpickle")
    (tmp_path / "rules.py").write_text("def takes():\n    return (1, 2)\n")
    (tmp_path / "nim.py").write_text("import rules" + NIM.replace("(1, 2, 3)", "rules.takes()"))
    pickled = python(
        "import sys, cloudpickle; from outplay.cli.loaders import load_game;"
        f"sys.stdout.buffer.write(cloudpickle.dumps(load_game({f'{tmp_path}/nim.py:Nim'!r})))"
    )
    code = "import sys, pickle; print(*pickle.load(sys.stdin.buffer).moves())"
    assert python(code, input=pickled) == b"1 2\n"
