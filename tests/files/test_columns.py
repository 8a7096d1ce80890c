"""No column or score in a file is dropped, or taken for a move."""

import pytest

from outplay.games import Checkers, Chess, ConnectFour, Kalah, Othello, Pig, TicTacToe
from tests.files.test_reading import BOARD, read
from tests.game.test_notation import Listed

__all__ = ["read"]

ENDING = "7k/R7/6K1/8/8/8/8/8 b - -"
OPENING = Chess().fen()


def digits(record):
    assert record.error is None
    return "".join(map(record.start.format_move, record.moves))


@pytest.mark.parametrize(
    ("line", "moves", "scores"),
    [
        ("4453 2 3 1 2 3 2 1", "4453", [2, 3, 1, 2, 3, 2, 1]),
        ("4453,-2,3,0,2,3,2,1", "4453", [-2, 3, 0, 2, 3, 2, 1]),
        ("4 4 5 3;2 3 1 2 3 2 1", "4453", [2, 3, 1, 2, 3, 2, 1]),
        ("4-4-5-3\t2\t3\t1\t2\t3\t2\t1", "4453", [2, 3, 1, 2, 3, 2, 1]),
        ("1 1 2 1 2 -1 1 -2", "1", [1, 2, 1, 2, -1, 1, -2]),
        ("444444 1 2 3 -1000 3 2 1", "444444", [1, 2, 3, None, 3, 2, 1]),
        ("777777 1 2 3 4 3 2 -", "777777", [1, 2, 3, 4, 3, 2, None]),
    ],
)
def test_connect_four_may_have_a_score_for_each_column(read, line, moves, scores):
    (record,) = read(line, ConnectFour())
    expected = {column: score for column, score in enumerate(scores) if score is not None}
    assert (digits(record), record.scores) == (moves, expected)
    assert record.score == max(expected.values())


@pytest.mark.parametrize(
    ("start", "text", "message"),
    [
        *[
            (ConnectFour(), line, "cannot be told from other numbers")
            for line in ["4453 2 1", "4453,2,1234", "1,4453,2", "4453 2,5", "4 4 5 3,2,1"]
        ],
        (ConnectFour(), "4 4 5 3   2", "cannot be told"),
        (ConnectFour(), "4 4 5 12", "cannot be told"),
        (ConnectFour(), "4453 2/3", "is not a score"),
        (ConnectFour(), "4 4 5 -2\n4 4 5 3", "may end in a move or"),
        (ConnectFour(), "444444 1 2 3 4 3 2 1", "column 4 cannot be played"),
        (ConnectFour(), "44 1 2 3 100 3 2 1", "100 is no score"),
        (ConnectFour(), "moves,position\n4,4453", '"moves" and "position" may each hold'),
        (ConnectFour(), "moves,score,score\n44,1,2", "may each hold the score"),
        (ConnectFour(), "4453,position", 'move 5 ("p")'),
        (ConnectFour(), "moves mood score\n4 4 5 1 2", "put commas between the columns"),
        (ConnectFour(), "4453-2", "cannot be told"),
        (ConnectFour(), "moves,score\n4453 2 3 1 2 3 2 1,3", "cannot be told"),
        (TicTacToe(), "52 1", "cannot be told"),
        (TicTacToe(), "5 2,1", "cannot be told"),
        (Kalah(), "36\t2", "cannot be told"),
        (Pig(), "roll 4 roll,1", "cannot be told"),
        (Listed(0, 1, 2), "2 1 2;0", "cannot be told"),
        (Chess(), f"{ENDING} 12", "a counter or a score"),
        (Chess(), f"{ENDING}\t12\t30", "a counter or a score"),
        (Chess(), f"{ENDING} ce 12; ce 13;", "two values"),
        (Chess(), f"{ENDING} ce 12; -13;", '"-13" is not an operation'),
        (Othello(), "f5 +2 d6 -1", "stands among the moves"),
        (Othello(), f"{BOARD} O; +2.5", "a margin is a whole number"),
        (Othello(), '[Variant "Anti"] 1. f5 *', "not standard Othello"),
        (Checkers(), '[Variant "Giveaway"] 1. 11-15 *', "not standard checkers"),
        (Checkers(), "11-15 1-0 0-1", "the result of no game"),
    ],
)
def test_a_number_that_may_be_either_is_refused(read, start, text, message):
    assert message in str(read(text, start)[-1].error)


@pytest.mark.parametrize(
    ("start", "text", "plies", "score", "tags"),
    [
        (ConnectFour(), "id,moves,score,Nodes\n7,4453,2,90", 4, 2, {"id": "7", "Nodes": "90"}),
        (
            ConnectFour(),
            "moves,a,a,,b\n44,1,2,3,",
            2,
            None,
            {"a": "1", "a 2": "2", "Column 4": "3"},
        ),
        (ConnectFour(), "moves,kind\n44,position", 2, None, {"kind": "position"}),
        (ConnectFour(), "moves,score,name\n44 # x,1,Game #1", 2, 1, {"name": "Game #1"}),
        (ConnectFour(), "moves score\n4 4 5 3 2", 4, 2, {}),
        (ConnectFour(), "moves depth\n4453 7", 4, None, {"depth": "7"}),
        (ConnectFour(), "Test positions\n4453 2", 4, 2, {}),
        (ConnectFour(), "Positions from 2019\n4 4 5 3", 4, None, {}),
        (Checkers(), "fen,score\nW:W18:B1,2", 0, 2, {}),
        (ConnectFour(), "4 - 4 - 5", 3, None, {}),
        (ConnectFour(), "# hard v easy: 1, -1\n44 1 2 1 2 1 2 1", 9, None, {}),
        (TicTacToe(), "moves score\n5 2 1", 2, 1, {}),
        (Chess(), f"Moves,FEN\nh8g8 a7a8,{ENDING}", 0, None, {"Moves": "h8g8 a7a8"}),
        (Chess(), "moves,id\n1. e4 e5 1-0,a", 2, None, {"id": "a", "Result": "1-0"}),
        (Chess(), "FEN,Moves\n,e4 e5", 2, None, {}),
        (Chess(), f"fen,score,id\n{ENDING},#-1,a", 0, None, {"Score": "#-1", "id": "a"}),
        (Chess(), f"{ENDING} 0 1 1-0", 0, None, {"Result": "1-0"}),
        (Chess(), f"{OPENING}; c4 e5", 2, None, {}),
        (Chess(), f"{OPENING[:-4]}; Nf3 d5; g3", 3, None, {}),
        (Chess(), f"{ENDING} bm #2; ce 900;", 0, 900, {"bm": "#2", "ce": "900"}),
        (
            Chess(),
            f'{ENDING} c0 "a"; c0 "b"; c0 "c"',
            0,
            None,
            {"c0": "a", "c0 2": "b", "c0 3": "c"},
        ),
        (Chess(), "e4 e5;0.3", 2, None, {"Comment": "0.3"}),
        (Chess(), '[Result "1-0"] 1. e4 0-1', 1, None, {"Result": "1-0", "Result 2": "0-1"}),
        (Othello(), "f5d6; +12", 2, None, {"Comment": "+12"}),
        (Othello(), f"{BOARD} O; +18.0; 4000", 0, 18, {"Comment": "4000"}),
        (Othello(), f"{BOARD} O; D6:+0; 1990", 0, 0, {"Comment": "1990"}),
        (
            Othello(),
            "(;GM[Othello]B[f5//1.2]W[d6/-1.5];)",
            2,
            None,
            {"GM": "Othello", "Estimates": "- -1.5", "Times": "1.2 -"},
        ),
        (Checkers(), "W:W18:B1; +1", 0, None, {"Comment": "+1"}),
    ],
)
def test_every_column_is_kept(read, start, text, plies, score, tags):
    (record,) = read(text, start)
    assert (record.error, len(record.moves), record.score, record.tags) == (
        None,
        plies,
        score,
        tags,
    )
