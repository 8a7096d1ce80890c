"""`outplay uci`, through python-chess's client, and line by line."""

import subprocess
import sys
import time

import pytest

import outplay
from outplay.adapters import uci
from outplay.games import Chess

chess = pytest.importorskip("chess")
client = pytest.importorskip("chess.engine")

COMMAND = [sys.executable, "-m", "outplay", "uci"]
MATE_IN_TWO = "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1"
thorough = pytest.mark.thorough


@pytest.fixture(scope="module")
def engine():
    with client.SimpleEngine.popen_uci(COMMAND, timeout=200) as engine:
        engine.ping()
        yield engine


def answers(*lines):
    text = "".join(f"{line}\r\n" for line in lines)
    done = subprocess.run(COMMAND, input=text, text=True, capture_output=True, check=True)
    assert not done.stderr
    return done.stdout.splitlines()


@thorough
def test_it_names_itself_and_its_options(engine):
    assert engine.id["name"] == f"outplay {outplay.__version__}"
    assert {"Hash", "Threads", "MultiPV"} <= {*engine.options}


@thorough
def test_depth_and_nodes_limit_it_and_info_tells_of_the_search(engine):
    board = chess.Board()
    info = engine.analyse(board, client.Limit(depth=7), game=1)
    assert info["depth"] == 7
    assert {"seldepth", "nodes", "nps", "time"} <= {*info}
    assert abs(info["score"].white().score()) < 100
    assert len(board.variation_san(info["pv"]).split()) > 4  # which raises if one is illegal
    assert 15_000 <= engine.analyse(board, client.Limit(nodes=20_000), game=2)["nodes"] <= 21_000


@thorough
@pytest.mark.parametrize("threads", [2, 1])
def test_it_counts_a_mate_from_both_sides(engine, threads):
    engine.configure({"Threads": threads, "Hash": 8 * threads})
    board = chess.Board(MATE_IN_TWO)
    found = engine.play(board, client.Limit(depth=12), info=client.INFO_ALL)
    assert (board.san(found.move), found.info["score"].relative) == ("Ra6", client.Mate(2))
    board.push(found.move)
    assert engine.analyse(board, client.Limit(depth=6))["score"].relative == client.Mate(-1)


@thorough
def test_several_lines_and_chosen_moves(engine):
    lines = engine.analyse(chess.Board(), client.Limit(depth=6), multipv=4)
    scores = [line["score"].relative for line in lines]
    assert len({line["pv"][0] for line in lines}) == 4
    assert scores == sorted(scores, reverse=True)
    only = [chess.Move.from_uci(text) for text in ("a2a3", "g2g4")]
    lines = engine.analyse(chess.Board(), client.Limit(depth=6), multipv=4, root_moves=only)
    assert [line["pv"][0] for line in lines] == only


@thorough
def test_it_answers_isready_while_it_searches_and_moves_only_at_stop():
    with subprocess.Popen(COMMAND, stdin=-1, stdout=-1, text=True, bufsize=1) as process:

        def until(sent, awaited):
            print(sent, file=process.stdin)
            lines = [process.stdout.readline()]
            while lines[-1] and not lines[-1].startswith(awaited):
                lines.append(process.stdout.readline())
            return "".join(lines)

        for position in "startpos", f"fen {MATE_IN_TWO}":
            said = until(f"position {position}\ngo infinite", "info depth 3")
            time.sleep(0.2)
            said += until("isready", "readyok")
            assert said.endswith("readyok\n")
            assert "bestmove" not in said
            assert "bestmove" in until("stop", "bestmove")
        until("go infinite\nquit", "never")
    assert process.returncode == 0


@thorough
def test_an_endless_analysis_is_stopped_by_the_client(engine):
    with engine.analysis(chess.Board()) as analysis:
        assert any(info.get("depth") == 8 for info in analysis)
    assert analysis.wait().move in chess.Board().legal_moves


@thorough
@pytest.mark.parametrize(
    "limit",
    [{"time": 0.005}, {"white_clock": 0.3, "black_clock": 0, "white_inc": 0.01, "black_inc": 0}],
)
def test_a_whole_game_by_the_clock_with_pondering(engine, limit):
    board = chess.Board()
    while not board.is_game_over() and board.ply() < 160:
        move = engine.play(board, client.Limit(**limit), ponder=board.ply() < 20).move
        assert move in board.legal_moves
        board.push(move)


@thorough
def test_a_losing_side_repeats_the_game_s_positions(engine):
    board = chess.Board("7k/8/8/8/8/8/q7/6KN w - - 0 1")
    scores = []
    for moves in "Kf1 Kh7 Kg1 Kh8", "Kf1 Kg8 Ke1 Kh8":
        for move in moves.split():
            board.push_san(move)
        scores.append(engine.analyse(board, client.Limit(depth=6))["score"].relative)
    # Only the second time does Kf1 make a third occurrence.
    assert scores[0] < client.Cp(-500) and scores[1] == client.Cp(0)


@thorough
def test_bad_orders_are_explained_and_it_goes_on():
    said = answers(
        "hello",
        "setoption name Hash value lots",
        "setoption name Style value risky",
        "position startpos moves e2e5",
        "go depth 1",
        "position fen 7k/5Q2/6K1/8/8/8/8/8 b - - 0 1",
        "go depth 1",
        "position startpos moves f2f3 e7e5 g2g4",
        "go depth soon",
        "please go depth 2",
    )
    reasons = "unknown command", '"lots"', '"style"', "e2e5", "was refused", "needs a number"
    notes = [line for line in said if line.startswith("info string")]
    assert all(reason in note for reason, note in zip(reasons, notes, strict=True))
    assert [line.split()[1] for line in said if "bestmove" in line] == [*3 * ["0000"], "d8h4"]


@thorough
def test_it_plays_by_a_model(tmp_path):
    outplay.learn(Chess(), positions=20_000, seed=0).save(tmp_path / "chess.model")
    command = [*COMMAND, "--model", str(tmp_path / "chess.model")]
    with client.SimpleEngine.popen_uci(command, timeout=200) as engine:
        engine.ping()
        rich = chess.Board("4k3/pppp4/8/8/8/8/PPPP4/QQQ1K3 w - - 0 1")
        assert abs(engine.analyse(rich, client.Limit(depth=2))["score"].white().score()) <= 1000
        assert engine.play(chess.Board(MATE_IN_TWO), client.Limit(depth=12)).move.uci() == "a1a6"


def test_another_game_s_model_is_refused():
    command = [*COMMAND, "--model", "tests/released/tictactoe-format-1.model"]
    done = subprocess.run(command, input="", text=True, capture_output=True, check=False)
    assert (done.returncode, "does not fit this Chess" in done.stderr) == (2, True)


@pytest.mark.parametrize("left", [1, 40, 1000, 60_000])
@pytest.mark.parametrize("more", ["", "winc 5000", "movestogo 1", "btime 9999999 binc 99999"])
def test_a_move_never_takes_all_of_the_clock(left, more):
    limits = uci.go_limits(f"wtime {left} {more}".split(), 0, 0.015)
    assert limits.most < left / 1000
    assert not limits.waits


@thorough
def test_a_search_for_a_short_mate_ends_whether_or_not_there_is_one(engine):
    board = chess.Board(MATE_IN_TWO)
    engine.analyse(board, client.Limit(depth=4))
    found = engine.play(board, client.Limit(mate=2), info=client.INFO_ALL)
    assert (board.san(found.move), found.info["score"].relative) == ("Ra6", client.Mate(2))
    assert not engine.analyse(chess.Board(), client.Limit(mate=2))["score"].is_mate()


@pytest.mark.parametrize(
    ("words", "depth", "prunes"),
    [("mate 3", 5, False), ("mate 3 depth 2", 2, False), ("mate 9", None, True)],
)
def test_a_short_mate_is_looked_for_in_every_line(words, depth, prunes):
    limits = uci.go_limits(words.split(), 0, 0)
    assert (limits.depth, limits.prunes, limits.waits) == (depth, prunes, False)
