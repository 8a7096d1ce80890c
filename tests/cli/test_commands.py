"""The command's answers and its refusals, run in this process."""

import inspect
import io
import json
import math
import shlex
import sys
import textwrap

import pytest
import typer
from hypothesis import given, settings
from hypothesis import strategies as st

import outplay
from docs.examples.newcomer_games import Nim
from docs.examples.shared_data import connect_four_set, data_file
from outplay.cli import main
from outplay.cli.loaders import load_game
from outplay.cli.output import say_json
from outplay.games import ConnectFour, Kalah, Othello, TicTacToe
from outplay.play.review import Judge

NIM = "\nimport outplay\n\n" + inspect.getsource(Nim).replace("stones=11", "stones=21")
OTHELLO_START = "-" * 27 + "OX------XO" + "-" * 27 + " X"


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a command line in an empty folder. Gives its status, output and complaints."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])

    def run(command, typed=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        return main(shlex.split(command)), *capsys.readouterr()

    yield run
    for name, module in list(sys.modules.items()):
        if str(tmp_path) in str(getattr(module, "__dict__", {}).get("__file__")):
            del sys.modules[name]


@pytest.fixture
def ask(run):
    def ask(command, typed=""):
        status, out, err = run(f"{command} --json", typed)
        assert (status, err) == (0, "")
        return [json.loads(line) for line in out.splitlines()]

    return ask


def verdict(answer):
    return answer["move"], answer["outcome"], answer["value"], answer["plies"]


def test_solve_names_the_winning_move_and_the_line(run, ask):
    [answer] = ask("solve tictactoe 1425")
    assert (answer["position"], *verdict(answer)) == ("1425", "3", "win", 1, 1)
    assert run("solve tictactoe 1425")[1].startswith("move   3\nscore  win in 1 for X\nline   3\n")


def test_a_weak_solve_gives_only_the_outcome(ask):
    assert verdict(*ask("solve tictactoe 1425 --weak"))[1:] == ("win", None, None)


def test_a_finished_game_has_no_move(run, ask):
    assert verdict(*ask("solve tictactoe 14253"))[:3] == (None, "loss", -1)
    assert "the game is over" in run("analyse tictactoe 14253 --no-review")[1]


def test_a_limit_gives_a_legal_move_that_is_not_called_exact(ask):
    [answer] = ask("solve connect4 --nodes 2000")
    assert answer["move"] in list("1234567") and not answer["exact"]


@pytest.mark.parametrize("game", ["tictactoe", "connect4", "othello", "checkers", "kalah"])
def test_search_scores_as_minimax_does(ask, game):
    start = load_game(game)
    [answer] = ask(f"search {game} --depth 3 --no-compile")
    assert answer["value"] == outplay.naive.minimax(start, 3).score.value
    start.after(" ".join(answer["line"]))
    assert len(answer["line"]) >= 3 and answer["line"][0] == answer["move"]


@pytest.mark.parametrize(
    ("words", "count"),
    [
        ("tictactoe -d 5", 9 * 8 * 7 * 6 * 5),
        ("connect4 --set width=5 -d 3", 5**3),
        ("mnk -d 0", 1),
        (f"othello '{OTHELLO_START}' -d 4", 244),
        (f"othello '{OTHELLO_START}; f5' -d 3", 244 // 4),
        ("checkers B:W21-32:B1-12 -d 3", 302),
        ("checkers W:W18:B1 -d 1", 2),
    ],
)
def test_perft_counts_from_any_kind_of_position(run, words, count):
    assert run(f"perft {words}") == (0, f"{count}\n", "")


def test_perft_divides_by_first_move(ask):
    [answer] = ask("perft tictactoe 1425 -d 2 --divide")
    assert answer["moves"] == {"3": 0, "6": 4, "7": 4, "8": 4, "9": 4} and answer["count"] == 16


@pytest.mark.parametrize("source", ["positions.txt", "-"])
@pytest.mark.parametrize("verb", ["solve", "search", "analyse"])
def test_a_bad_record_is_reported_and_the_rest_are_answered(run, tmp_path, verb, source):
    text = "1425\n155\n14259\n"
    (tmp_path / "positions.txt").write_text(text)
    status, out, err = run(f"{verb} tictactoe --file {source} --json", text)
    answers = [json.loads(line) for line in out.splitlines()]
    assert [(a["position"], a["move"]) for a in answers] == [("1425", "3"), ("14259", "6")]
    assert status == 2 and err.count("\n") == 1 and 'line 2: move 3 ("5")' in err


def test_a_public_set_gets_its_published_outcomes(ask):
    answers = ask(f"solve connect4 --file {shlex.quote(str(data_file('connect4/Test_L3_R1')))}")
    expected = [(moves, (n > 0) - (n < 0)) for moves, n in connect_four_set("Test_L3_R1")]
    assert [(answer["position"], answer["value"]) for answer in answers] == expected


def test_analyse_shows_the_board_and_every_move(run):
    out = run("analyse tictactoe 14259")[1]
    assert out.startswith("X X 3\nO O 6\n7 8 X\nO to move\n")
    assert "6     win in 1\n" in out and "7     loss in 2\n" in out
    assert out.endswith("best line: 6\n")


def test_a_review_marks_what_was_thrown_away(run, ask):
    # Against the centre, only a corner holds the draw.
    [answer] = ask("analyse tictactoe 521974 --review")
    assert [turn["number"] for turn in answer["review"] if turn["mistake"]] == [2]
    assert answer["review"][1]["best"]["move"] in list("1379")
    out = run("analyse tictactoe 142596")[1]
    assert "?? threw away a win; better was 3 (win in 1)" in out


def test_a_limited_review_marks_the_costliest_moves(ask):
    [answer] = ask("analyse connect4 171717 --review --depth 1 --no-compile")
    game, costs = ConnectFour(), []
    for column in (0, 6) * 3:
        values = [game.after(str(c + 1)).value()[game.turn()] for c in range(7)]
        costs.append(max(values) - values[column])
        game.play(column)
    marked = [turn["mistake"] for turn in answer["review"] if turn["mistake"]]
    assert sorted(marked) == sorted(f"lost {cost}" for cost in sorted(costs)[-3:])


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.sampled_from([(TicTacToe(), 3), (Kalah(2, 2), 0), (Othello(4), 5)]), st.randoms())
def test_a_reviewed_move_scores_as_minimax_does(case, random):
    game = case[0].copy()
    for _ in range(case[1] + random.randrange(4)):
        if not game.is_over():
            game.play(random.choice(list(game.moves())))
    for move in list(game.moves()):
        turn = Judge(outplay.Engine(1, compiled=False), None, None, False).turn(1, game, move)
        child = game.copy()
        child.play(move)
        expected = outplay.naive.minimax(child)
        assert turn.score.value == expected.values[game.turn()]
        assert turn.score.plies == (
            None if expected.score.plies is None else expected.score.plies + 1
        )
        assert turn.best_score == outplay.naive.minimax(game).score


@pytest.mark.parametrize("name", ["nim.py:Nim", "nim.py"])
def test_a_users_game_is_loaded_with_its_settings(ask, tmp_path, name):
    (tmp_path / "nim.py").write_text(NIM)
    assert verdict(*ask(f"solve {name} 1 --set stones=8")) == ("3", "win", 1, 3)
    assert ask(f"check {name}")[0]["compiled"]


def test_a_users_file_may_share_its_name_with_a_standard_module(ask, tmp_path):
    (tmp_path / "json.py").write_text(NIM)
    assert ask("solve json.py:Nim")[0]["move"] == "1"
    assert sys.modules["json"] is json


def test_check_reports_a_fault(run, tmp_path):
    (tmp_path / "nim.py").write_text(NIM.replace("(1, -1) if", "(1, 1) if"))
    status, out, err = run("check nim.py:Nim")
    assert (status, out, err.count("\n")) == (2, "", 1) and "zero" in err.lower()


@pytest.mark.parametrize("verb", ["solve", "play -p full,full", "perft -d 30", "check"])
@pytest.mark.parametrize(
    ("right", "wrong", "line"),
    [
        ("self.stones -= take", "self.stones -= take + 0 // (self.stones - 20)", 18),
        ("self.player = 0", "self.player = nobody", 7),
        ("def turn(self):", "def turn(self)", 9),
        ("import outplay", "import outplai", 2),
    ],
)
def test_an_error_in_a_users_file_names_its_line(run, tmp_path, verb, right, wrong, line):
    (tmp_path / "nim.py").write_text(NIM.replace(right, wrong))
    status, _, err = run(f"{verb} nim.py:Nim")
    assert (status, err.count("\n")) == (2, 1) and f"nim.py, line {line}" in err


def test_a_game_that_cannot_be_compiled_warns_in_one_line(run, tmp_path):
    chatty = "def turn(self):\n" + textwrap.indent("open(__file__).close()", " " * 8)
    (tmp_path / "nim.py").write_text(NIM.replace("def turn(self):", chatty))
    status, out, err = run("solve nim.py")
    assert status == 0 and "win in 11" in out
    assert err.startswith("outplay: warning:") and err.count("\n") == 1
    assert "plain Python" in run("check nim.py")[1]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("slove connect4", "slove"),
        ("solve", "GAME"),
        ("solve conect4", "did you mean connect4?"),
        ("solve reversi", "did you mean othello?"),
        ("solve go", "file.py:Class"),
        ("solve connect4 --wek", "--weak"),
        ("solve connect4 1111111", 'move 7 ("1"): column 1 is full'),
        ("solve connect4 '4\x1b'", r"\x1b"),
        ("solve connect4 --set widht=9", "did you mean width?"),
        ("solve connect4 --set width", "NAME=VALUE"),
        ("solve connect4 --set width=wide", "whole number"),
        ("solve connect4 --threads 0", "threads"),
        ("solve connect4 --table-mb 0", "table"),
        ("solve connect4 --time -1", "time"),
        ("solve connect4 --time soon", "--time"),
        ("solve connect4 44 --file x", "not both"),
        ("solve connect4 --file missing.txt", "missing.txt"),
        ("solve connect4 --file .", "directory"),
        ("solve connect4 --book missing.db", "no such book"),
        ("solve connect4 --file - --checkpoint c", "--file"),
        ("solve othello ---------XO", "OBF"),
        ("solve checkers B:W99:B1", "1 to 32"),
        ("solve missing.py:Nim", "no such file"),
        ("solve nim.py:Nimm", "did you mean Nim?"),
        ("solve nim.py:outplay", "extends outplay.Game"),
        ("search connect4 --depth -1", "depth"),
        ("analyse connect4 --weak --depth 3", "--weak"),
        ("analyse connect4 --review", "needs a game's moves"),
        ("perft connect4", "--depth"),
        ("play connect4 --level eazy", "did you mean easy?"),
        ("play connect4 --players human", "seats 2"),
        ("play connect4 --players humna,full", "did you mean human?"),
        ("play connect4 --symbols A,A", "different"),
        ("play connect4 --time 0", "--time"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(run, tmp_path, command, cause):
    (tmp_path / "nim.py").write_text(NIM)
    status, out, err = run(command)
    assert (status, out, err.count("\n")) == (2, "", 1) and cause in err
    assert not (tmp_path / "missing.db").exists()


@pytest.mark.parametrize("verb", ["solve", "search", "analyse", "play", "check", "perft"])
def test_each_help_has_an_example(run, verb):
    status, out, _ = run(f"{verb} --help")
    assert status == 0 and f"Examples:\n    outplay {verb} " in out


def test_version(run):
    assert run("--version") == (0, f"outplay {outplay.__version__}\n", "")


def test_a_book_answers_without_searching(run, ask, tmp_path):
    book = outplay.Book(tmp_path / "openings.db")
    book.build(TicTacToe(), plies=2)
    book.close()
    [answer] = ask("solve tictactoe 52 --book openings.db")
    assert (answer["outcome"], answer["plies"], answer["nodes"]) == ("win", 5, 0)
    assert {
        move["outcome"] for move in ask("analyse tictactoe --book openings.db")[0]["moves"]
    } == {"draw"}
    assert "Draw." in run("play tictactoe -p full,full --time 60 --book openings.db")[1]


def test_a_cluster_solves_a_file_of_a_users_game(ask, tmp_path):
    distributed = pytest.importorskip("distributed")
    (tmp_path / "nim.py").write_text(NIM)
    (tmp_path / "lines.txt").write_text("1\n2\n3\n3 1\n")
    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, processes=False, **local) as cluster:
        answers = ask(f"solve nim.py -f lines.txt --scheduler {cluster.scheduler_address}")
    assert [answer["outcome"] for answer in answers] == ["loss", "win", "win", "win"]


def test_a_win_with_a_size_and_a_distance_shows_both(run, tmp_path):
    (tmp_path / "nim.py").write_text(
        NIM.replace("(1, -1)", "(7, -7)").replace("(-1, 1)", "(-7, 7)")
    )
    assert "win in 11, worth 7" in run("solve nim.py")[1]


@pytest.mark.parametrize(
    ("words", "hint"), [("4 4 5", "moves in quotes"), ("--depth 3", "`outplay search`")]
)
def test_a_usual_slip_gets_its_remedy(run, words, hint):
    status, _, err = run(f"solve connect4 {words}")
    assert status == 2 and hint in err


@pytest.mark.skipif(
    tuple(map(int, typer.__version__.split(".")[:2])) < (0, 20),
    reason="Typer suggests verbs from 0.20 on",
)
def test_a_mistyped_verb_gets_a_suggestion(run):
    assert "Did you mean 'solve'" in run("slove connect4")[2]


def test_an_empty_file_is_pointed_out(run, tmp_path):
    (tmp_path / "none.txt").touch()
    warning = "outplay: warning: none.txt holds no positions\n"
    assert run("solve connect4 --file none.txt") == (0, "", warning)


def test_an_infinite_value_is_written_as_strict_json(capsys):
    fields = {"value": -math.inf, "values": [math.inf], "position": 'a " Infinity \\'}
    say_json(fields)
    assert json.loads(capsys.readouterr().out, parse_constant=pytest.fail) == fields


def test_dividing_counts_a_move_that_is_given_twice(ask, tmp_path):
    (tmp_path / "twice.py").write_text(NIM.replace("(1, 2, 3)", "(1, 1, 2)"))
    [answer] = ask("perft twice.py --depth 2 --divide")
    assert (answer["count"], answer["moves"]) == (9, {"1": 6, "2": 3})
