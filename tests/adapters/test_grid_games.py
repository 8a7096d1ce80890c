"""Each adapter, against the real package."""

import importlib
import random
import socket
import subprocess
import sys
import threading
from concurrent.futures import Future
from types import SimpleNamespace

import pytest

import outplay
from outplay.adapters import connectx, pettingzoo
from outplay.games import ConnectFour


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)


def test_importing_the_adapters_loads_no_framework():
    code = "import sys, outplay.adapters as a; a.connectx, a.pettingzoo; print(*sys.modules)"
    loaded = set(python(code).stdout.split())
    assert "outplay.adapters.connectx" in loaded
    assert not loaded & {"pyspiel", "pettingzoo", "kaggle_environments", "numpy", "numba"}


def test_a_missing_openspiel_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    monkeypatch.delitem(sys.modules, "outplay.adapters.openspiel", raising=False)
    with pytest.raises(outplay.OutplayError, match="pip install open-spiel") as caught:
        importlib.import_module("outplay.adapters.openspiel")
    assert isinstance(caught.value, ImportError)


# ConnectX


@pytest.fixture
def untimed(monkeypatch, nodes_for_time):
    """The agent's clock stands still."""
    monkeypatch.setattr(connectx, "perf_counter", lambda: 0.0)


@pytest.fixture
def kaggle(monkeypatch, untimed):
    def refuse(*args, **kwargs):
        raise OSError("the tests do not use the network")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    return pytest.importorskip("kaggle_environments")


def ask(picture, mark, reserve=60, **settings):
    rows = picture.split()
    board = [".XO".index(cell) for row in rows for cell in row]
    configuration = {"rows": len(rows), "columns": len(rows[0]), "inarow": 4, "actTimeout": 0.1}
    observation = {"board": board, "mark": mark, "remainingOverageTime": reserve}
    return connectx.agent(observation, configuration | settings)


TOP = "....... " * 4


@pytest.mark.parametrize(("columns", "rows", "inarow"), [(7, 6, 4), (10, 7, 5)])
@pytest.mark.parametrize("seat", [0, 1])
def test_connectx_beats_a_random_player_in_kaggles_environment(kaggle, columns, rows, inarow, seat):
    rng = random.Random(seat)

    def rival(observation):
        return rng.choice([c for c in range(columns) if not observation.board[c]])

    def hurried(observation, configuration):  # Kaggle takes only whole seconds
        return connectx.agent(observation, {**configuration, "actTimeout": 0.05})

    env = kaggle.make("connectx", {"columns": columns, "rows": rows, "inarow": inarow}, debug=True)
    last = env.run([hurried, rival][:: -1 if seat else 1])[-1]
    assert [player.status for player in last] == ["DONE", "DONE"]
    assert last[seat].reward == 1


def test_connectx_runs_as_a_submitted_file(kaggle, tmp_path):
    (tmp_path / "main.py").write_text("from outplay.adapters.connectx import agent\n")
    env = kaggle.make("connectx", {"actTimeout": 0}, debug=True)
    last = env.run([str(tmp_path / "main.py"), lambda seen: seen.board.index(0)])[-1]
    assert (last[0].status, last[0].reward) == ("DONE", 1)


@pytest.mark.parametrize(
    ("picture", "mark", "column"),
    [
        (TOP + "OO..... XXX...O", 1, 3),  # wins
        (TOP + ".....OO ....XXX", 2, 3),  # blocks
        (TOP + "XX..... OOO...X", 2, 3),  # wins, in a game that the second mark began
    ],
)
def test_connectx_wins_and_blocks_with_a_plain_int(untimed, picture, mark, column):
    found = ask(picture, mark)
    assert (found, type(found)) == (column, int)


def test_connectx_takes_attributes_as_well_as_keys(untimed):
    observation = SimpleNamespace(board=[1, 0, 2], mark=1)
    assert connectx.agent(observation, SimpleNamespace(rows=1, columns=3, inarow=4)) == 1


def test_connectx_answers_in_plain_python_while_the_compiler_is_busy(monkeypatch):
    monkeypatch.setattr(connectx, "_preparations", {(7, 6, 4): Future()})
    monkeypatch.setattr(connectx, "shared_player", None)
    assert ask(TOP + ".....OO ....XXX", 2, reserve=0, actTimeout=0) == 3


def test_connectx_compiles_off_the_thread_that_must_answer(monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(connectx, "_preparations", {})
    monkeypatch.setattr(connectx, "_compile", lambda game: release.wait(600))
    try:
        assert ask(TOP + "OO..... XXX...O", 1, reserve=0, actTimeout=0) == 3
        assert not connectx._preparations[7, 6, 4].done()
    finally:
        release.set()


@pytest.mark.parametrize(
    ("settings", "limit"), [({"actTimeout": 2}, 2), ({"actTimeout": 60, "runTimeout": 420}, 10)]
)
def test_connectx_asks_for_less_time_than_either_limit_leaves(
    monkeypatch, untimed, settings, limit
):
    asked = []
    monkeypatch.setattr(connectx, "_column", lambda player, game, time: asked.append(time) or 0)
    ask(TOP + "....... .......", 1, **settings)
    assert 0 < asked[0] < 0.8 * limit


@pytest.mark.parametrize(
    ("picture", "settings", "message"),
    [
        (("." * 20 + " ") * 20, {}, "256 fit"),
        (TOP, {"rows": 6}, "28 cells"),
        (TOP, {"inarow": None}, "'inarow' is missing"),
        (TOP + "OOO.... XXXX...", {}, "the game is over"),
    ],
)
def test_connectx_refuses_what_it_cannot_play(picture, settings, message):
    with pytest.raises(outplay.OutplayError, match=message):
        ask(picture, 2, **settings)


# PettingZoo


def zoo(name):
    env = pytest.importorskip(f"pettingzoo.classic.{name}").env()
    env.reset(seed=0)
    return env


@pytest.mark.thorough
@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.usefixtures("nodes_for_time")
def test_pettingzoo_connect_four_beats_a_random_player(seat):
    env, rng, rewards = zoo("connect_four.connect_four"), random.Random(seat), {}
    ours = env.agents[seat]
    for agent in env.agent_iter():
        seen, rewards[agent], finished, _, _ = env.last()
        if agent == ours or finished:
            env.step(pettingzoo.act(env, time=0.03))
        else:
            env.step(rng.choice(seen["action_mask"].nonzero()[0].tolist()))
    assert rewards[ours] == 1


@pytest.mark.parametrize("seat", [0, 1])
def test_pettingzoo_tic_tac_toe_never_loses_to_any_replies(seat):
    env, results = zoo("tictactoe.tictactoe"), []
    unplayed = [[]]
    while unplayed:
        history = unplayed.pop()
        env.reset()
        for action in history:
            env.step(action)
        if any(env.terminations.values()):
            results.append(env.rewards[env.possible_agents[seat]])
        elif len(history) % 2 == seat:
            unplayed.append([*history, pettingzoo.act(env, time=60)])
        else:
            unplayed += [[*history, cell] for cell in range(9) if cell not in history]
    assert set(results) == {0, 1}


def test_pettingzoo_says_what_is_wrong_with_an_environment():
    with pytest.raises(outplay.OutplayError, match=r"connect_four_v3 and tictactoe_v3.*rps_v2"):
        pettingzoo.act(zoo("rps.rps"))
    with pytest.raises(outplay.OutplayError, match=r"env\.reset"):
        pettingzoo.act(pytest.importorskip("pettingzoo.classic.tictactoe.tictactoe").env())
    for time in (0, -1, None, "1", float("nan"), float("inf")):
        with pytest.raises(outplay.OutplayError, match="time must be"):
            pettingzoo.act(zoo("tictactoe.tictactoe"), time=time)


def test_with_no_time_left_a_win_in_one_is_still_taken():
    assert connectx._column(outplay.Player(), ConnectFour().after("616162"), 0) == 5


def test_a_pettingzoo_variant_with_rules_of_its_own_is_refused():
    class NoLines(type(zoo("connect_four.connect_four").unwrapped)):
        def check_for_winner(self):
            return False

    (env := NoLines()).reset()
    with pytest.raises(outplay.OutplayError, match=r"NoLines\.check_for_winner"):
        pettingzoo.act(env)


def test_connectx_refuses_a_mark_of_neither_player():
    with pytest.raises(outplay.OutplayError, match="1 or 2, not 0"):
        connectx.agent({"board": [0] * 42, "mark": 0}, {"rows": 6, "columns": 7, "inarow": 4})
