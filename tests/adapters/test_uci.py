"""`outplay uci`, through python-chess's client, and line by line."""

import queue
import random
import subprocess
import sys
import threading
import time

import pytest

import outplay
from outplay.adapters.uci import Dialogue, commands, strength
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
    limits = commands.go_limits(f"wtime {left} {more}".split(), 0, 0.015)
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
    limits = commands.go_limits(words.split(), 0, 0)
    assert (limits.depth, limits.prunes, limits.waits) == (depth, prunes, False)


@pytest.fixture
def talk():
    """Sends lines to a dialogue in this process, and gives its answers up to the awaited one."""
    sent, said = queue.SimpleQueue(), queue.SimpleQueue()
    reader = threading.Thread(target=Dialogue(said.put, None).hold, args=[iter(sent.get, None)])
    reader.start()

    def until(awaited, *lines):
        for line in lines:
            sent.put(line)
        heard = [said.get(timeout=200)]
        while not heard[-1].startswith(awaited):
            heard.append(said.get(timeout=200))
        return heard

    yield until
    sent.put("quit")
    reader.join(200)
    assert not reader.is_alive()


@pytest.mark.parametrize(
    "go",
    ["wtime 0 btime 900", "wtime -40", "movetime 0", "nodes 1", "infinite\nstop", "ponder\nstop"],
)
def test_with_no_time_it_still_searches_a_ply(talk, go):
    """The queen could take a rook that is guarded, or a knight that is not."""
    fen = "6k1/5p2/4r3/8/n3Q3/8/8/6K1 w - - 0 1"
    *_, info, best = talk("bestmove", f"position fen {fen}", *f"go {go}".splitlines())
    assert " score cp " in info and best.split()[1] == "e4a4"


def test_a_first_ply_that_explodes_gives_way_to_the_limits(talk):
    fen = "qqqqkqqq/qqqqqqqq/qqqqqqqq/8/8/QQQQQQQQ/QQQQQQQQ/QQQQKQQQ w - - 0 1"
    *_, info, best = talk("bestmove", f"position fen {fen}", "go nodes 1")
    assert int(info.partition(" nodes ")[2].split()[0]) < 60_000
    assert chess.Board(fen).is_capture(chess.Move.from_uci(best.split()[1]))


@pytest.mark.parametrize(
    ("command", "moves"),
    [("ucinewgame", 1), ("setoption name Hash value 2", 1), ("go depth 60", 2), ("go mate 4", 2)],
)
def test_nothing_that_is_sent_during_a_search_stops_the_reading(talk, command, moves):
    talk("info depth 2", "go depth 60")
    assert not any("bestmove" in line for line in talk("readyok", command, "isready"))
    assert sum("bestmove" in line for line in talk("readyok", "stop", "isready")) == moves


def test_searches_that_wait_their_turn_keep_their_own_positions(talk):
    lines = "position startpos f2f3 e7e5 g2g4", "go depth 2", f"position fen {MATE_IN_TWO}"
    assert talk("bestmove", *lines, "go mate 2")[-1] == "bestmove d8h4"
    assert talk("bestmove")[-1].split()[1] == "a1a6"


@pytest.mark.parametrize("go", ["mate 5", "depth 25"])
def test_it_goes_on_past_a_long_mate_to_the_short_one(talk, go):
    """Stockfish 15.1 also gives a mate in 5."""
    said = talk("bestmove", "position fen 7k/8/8/3R4/5K2/8/8/8 w - - 0 1", f"go {go}")
    assert " score mate 5 " in said[-2]


@pytest.mark.parametrize(
    "position",
    [
        "startpos moves e2e4 e7e5 g1f3 g8f6 f1c4 f8c5 e1h1 e8h8",
        "startpos moves e2e4 0000 d2d4",
        "startpos moves" + 3 * " g1f3 g8f6 f3g1 f6g8",
        "fen 4k3/8/8/8/8/8/8/R2K4 w KQkq e6 120 0",
        "fen nnnnknnn/pppppppp/8/8/8/8/PPPPPPPP/NNNNKNNN b - -",
    ],
)
def test_it_searches_what_servers_and_editors_send(talk, position):
    setup, _, moves = position.partition(" moves ")
    board = chess.Board() if setup == "startpos" else chess.Board(setup.removeprefix("fen "))
    for move in moves.split():
        board.push_uci(move)
    *_, info, best = talk("bestmove", f"position {position}", "go depth 3")
    assert info.startswith("info depth 3 ") and board.parse_uci(best.split()[1])


def test_searchmoves_are_read_like_any_others(talk):
    position = "position fen r3k3/8/8/8/8/8/8/4K2R w K -"
    said = talk("bestmove", position, "go depth 2 searchmoves a1a2 e1h1")
    assert said[0].startswith('info string searchmoves "a1a2"') and said[-1].split()[1] == "e1g1"


def test_the_strength_is_limited_only_when_asked_and_never_in_analysis(talk):
    def nodes(*lines):
        *_, info, best = talk("bestmove", *lines)
        assert info.partition(" pv ")[2].split()[0] == best.split()[1]
        return int(info.partition(" nodes ")[2].split()[0])

    assert nodes("setoption name UCI_Elo value 800", "go nodes 9000") > 8000
    assert nodes("setoption name UCI_LimitStrength value true", "go nodes 9000") < 1000
    assert nodes("go mate 9 nodes 9000") > 8000
    assert "true or false" in talk("info", "setoption name UCI_LimitStrength value 1")[0]


def test_a_lower_level_errs_more_often_but_takes_a_mate():
    rng, levels = random.Random(0), [strength.Handicap.at(elo) for elo in (800, 1400, 2400)]
    errors = [sum(level.choose([0, -60], rng) for _ in range(1000)) for level in levels]
    assert errors[0] > errors[1] > errors[2] == 0
    assert {levels[0].choose([900, 10**7], rng) for _ in range(1000)} == {1}
