"""Chess in PGN, EPD and FEN."""

import random

import pytest

from outplay.games import Chess
from tests.files.test_reading import read

chess = pytest.importorskip("chess")
pgn = pytest.importorskip("chess.pgn")

__all__ = ["read"]

RUY = "r1bqkbnr/pppp1ppp/2n5/1B2p3/4P3/5N2/PPPP1PPP/RNBQK2R b KQkq - 3 3"
ENDING = "7k/8/5K2/8/8/8/8/R7 w - -"


def test_games_that_python_chess_wrote(read):
    luck, games = random.Random(0), []
    for number in range(8):
        game = node = pgn.Game({"Event": f"Café {number}", "Result": "*"})
        board = chess.Board(RUY if number % 2 else chess.STARTING_FEN)
        game.setup(board)
        while board.ply() < 120 and not board.is_game_over():
            move, other = (luck.choice([*board.legal_moves]) for _ in range(2))
            before, node = node, node.add_variation(move)
            if luck.random() < 0.2:
                before.add_variation(other, comment="or; (this)", nags=[2])
                node.comment = "[%clk 0:03:00] 1-0 soon"
            board.push(move)
        games.append((game.accept(pgn.StringExporter()), board.fen(), game.headers["Event"]))
    records = read("\n\n".join(text for text, *_ in games), Chess())
    assert [(one.game.fen(), one.tags["Event"]) for one in records] == [one[1:] for one in games]


@pytest.mark.parametrize(
    "text",
    [
        "1. e4 e5 2. Nf3 Nc6 3. Bb5",
        "e2e4 e7e5 g1f3 b8c6 f1b5",
        '[White "Ruy \\"the priest\\""]\r\n\r\n1.e4 e5 ; open\r\n2.Nf3 Nc6\r\n3.Bb5 1/2-1/2\r\n',
        '[Variant "Standard"]\n1. e4 { [%eval 0.2] } 1... e5 2. Nf3 (2. f4 (2. d4))Nc6 3. Bb5! ½-½',
        RUY,
        f'"{RUY}"',
        f"FEN: {RUY}",
        f"{chess.STARTING_FEN}; e4 e5 Nf3 Nc6 Bb5",
        f"{chess.STARTING_FEN} moves e2e4 e7e5 g1f3 b8c6 f1b5",
        f"position fen {RUY}",
        f"fen,score\n{RUY},12",
        f"# Openings, by position\nid\tFEN\n1\t{RUY}",
        f"PuzzleId,FEN,Moves,Rating\n00sHx,{RUY},a7a6 b5a4,1760",
        'Opening;Moves\nRuy Lopez;"1. e4 e5 2. Nf3 Nc6 3. Bb5"',
        f'{RUY[:-4]} hmvc 3; fmvn 3; id "Ruy";',
        f"{RUY} ;D1 30 ;D2 959",
    ],
)
def test_one_position_as_people_save_it(read, text):
    assert [record.error or record.game.fen() for record in read(text, Chess())] == [RUY]


def test_the_operations_of_epd_are_tags(read):
    (record,) = read(f'{ENDING} bm Kg6 Kf7; id "mate; #2"; ce 32764; c0 "end"; # a remark', Chess())
    assert (record.tags, record.score) == (
        {"bm": "Kg6 Kf7", "id": "mate; #2", "ce": "32764", "c0": "end"},
        32764,
    )


def test_a_game_may_go_on_where_nobody_claimed_the_draw(read):
    (record,) = read(f'[FEN "{ENDING} 100 80"]\n80. Kg6 Kg8 81. Ra8# 1-0', Chess())
    assert record.game.value() == (1, -1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1. e4 e5\n2. Ke3 *", 'line 2: move 3 ("Ke3")'),
        ('[Variant "Chess960"]\n1. e4 *', "not standard chess"),
        ('[FEN "8/8/8/8/8/8/8/8 w - - 0 1"]\n*', "White has 0 kings"),
        ("8/8/8/8/8/8/8/K7 w - - bm Ka2;", "Black has 0 kings"),
    ],
)
def test_a_bad_record_names_its_fault_and_the_next_is_read(read, text, message):
    bad, good = read(f"{text}\n\n{RUY}\n", Chess())
    assert message in str(bad.error)
    assert good.game.fen() == RUY
