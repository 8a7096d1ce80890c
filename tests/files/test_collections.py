"""The habits of public collections: annotators' marks, null moves, stray bytes and odd columns."""

import io
import random
import re

import pytest

from outplay import OutplayError
from outplay.games import Checkers, Chess, ConnectFour, Othello
from tests.files.test_reading import meaning, read

chess = pytest.importorskip("chess")
pgn = pytest.importorskip("chess.pgn")

__all__ = ["read"]

ENDING = "7k/8/5K2/8/8/8/8/R7 w - -"


def after(moves, fen=chess.STARTING_FEN):
    board = chess.Board(fen)
    for move in moves.split():
        board.push_san(move)
    return board.fen()


def fens(records):
    return [record.error or record.game.fen() for record in records]


@pytest.mark.parametrize(
    "mark",
    "+- -+ +/- -/+ = += =+ +/= =/+ ± ∓ ⩲ ⩱ ∞ =/∞ □ → ↑ ⇆ ‼ ⁉ N !N !?± +\u2212 $14".split(),
)
@pytest.mark.parametrize("gap", ["", " "])
def test_an_annotators_mark_is_passed_over(read, mark, gap):
    records = read(f'[Event "a"]\n\n1. e4 e5 2. Nf3{gap}{mark} Nc6{gap}{mark} *', Chess())
    assert fens(records) == [after("e4 e5 Nf3 Nc6")]


@pytest.mark.parametrize(
    "text",
    [
        "1 e4 a6 2 e5 d5 3 exd6 Nf6",
        "1.e4 a6 2.e5 d5 3.exd6 ep Nf6 1:0",
        "1.e4 a6 2.e5 d5 3.exd6ep Nf6 ½:½",
        "1.e4 a6 2.e5 d5 3.exd6 e.p. Nf6 (=) 0.5-0.5",
        "startpos moves e2e4 a7a6 e4e5 d7d5 e5d6 g8f6",
        "position startpos moves e2e4 a7a6 e4e5 d7d5 e5d6 g8f6",
        f"{chess.STARTING_FEN}; 1 e4 a6 2 e5 d5 3 exd6 Nf6",
        "eco\tname\tpgn\nB00\tSt. George\t1. e4 a6 2. e5 d5 3. exd6 Nf6",
        "```\nname,pgn\nSt. George,1. e4 a6 2. e5 d5 3. exd6 Nf6\n```",
        "pgn,moves\nelsewhere,e4 a6 e5 d5 exd6 Nf6",
    ],
)
def test_a_game_as_books_and_programs_write_it(read, text):
    assert fens(read(text, Chess())) == [after("e4 a6 e5 d5 exd6 Nf6")]


@pytest.mark.parametrize("null", ["--", "Z0", "0000", "@@@@", "--!"])
def test_a_null_move_passes_the_turn_and_the_record_starts_after_it(read, null):
    text = f"1. e4 {null} 2. d4 d5 3. {null} dxe4 4. Nc3 *"
    board = pgn.read_game(io.StringIO(text)).end().board()
    for form in text, f"{chess.STARTING_FEN} moves {text[:-2]}", f"moves,id\n{text},a":
        (record,) = read(form, Chess())
        assert record.game.fen() == board.fen()
        assert record.start.fen() == after("e4 -- d4 d5 --")
        assert [*map(record.start.format_move, record.moves)][1:] == ["b1c3"]


def test_a_null_move_is_no_way_out_of_check(read):
    (record,) = read("1. e4 f5\n2. Qh5+ -- *", Chess())
    assert "line 2: move 4 is a null move, but Black is in check" in str(record.error)


@pytest.mark.parametrize(
    ("rest", "tags"),
    [
        (" bm #7; 00:01 @ C0/R-3;", {"bm": "#7", "Comment": "00:01 @ C0/R-3"}),
        (" bm #-2; ep; --:--;", {"bm": "#-2", "ep": "", "Comment": "--:--"}),
        (" 0 1; v=-396", {"v": "-396"}),
        (" ; bm Kg6; id Position 1", {"bm": "Kg6", "id": "Position 1"}),
        (r' c0 "a \"b;\" c"; id "d\\";', {"c0": 'a "b;" c', "id": "d\\"}),
        (' c0 "one" "two"; id "cut short', {"c0": '"one" "two"', "id": "cut short"}),
        (" 0 1; 3 men", {"Comment": "3 men"}),
        (" 0 1 [0.5]", {"Comment": "[0.5]"}),
        (" 0 1 | -35 | 1.0", {"Comment": "-35 | 1.0"}),
    ],
)
def test_whatever_follows_a_fen_and_is_no_move_is_kept(read, rest, tags):
    (record,) = read(ENDING + rest, Chess())
    assert (record.error, record.tags, record.score) == (None, tags, None)
    assert record.game.fen() == f"{ENDING} 0 1"


@pytest.mark.parametrize("move", ["Kg9", "Ta8", "1. Kg9", "1 Kh6", "0-0", "1.0-0", "♔h6"])
def test_a_wrong_move_after_a_fen_is_not_taken_for_a_remark(read, move):
    (record,) = read(f"{ENDING} 0 1; {move}", Chess())
    assert "move 1" in str(record.error)


@pytest.mark.parametrize("form", ["{}", "{} bm e4;", '[FEN "{}"]\n*', "fen,id\n{},a"])
def test_a_game_at_odds_loses_the_right_of_its_missing_rook(read, form):
    fen = chess.STARTING_FEN.replace("RNBQK", "1NBQK")
    assert fens(read(form.format(fen), Chess())) == [chess.Board(fen).fen()]


@pytest.mark.parametrize("shredder", [False, True])
def test_chess960_is_not_taken_for_stale_rights(read, shredder):
    (record,) = read(chess.Board.from_chess960_pos(0).fen(shredder=shredder), Chess())
    assert "Chess960" in str(record.error)


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_table_of_puzzles_needs_no_headings(read, delimiter):
    row = delimiter.join(["00a", f"{ENDING} 0 1", "f6g6 h8g8", "600", "example.org/a#3", ""])
    first, _ = records = read(f"{row}\n{row}\n", Chess())
    assert fens(records) == 2 * [f"{ENDING} 0 1"]
    assert (first.tags["Column 3"], first.tags["Column 5"]) == ("f6g6 h8g8", "example.org/a#3")


@pytest.mark.parametrize("end", ["\0\n", "\0\r\n", "\n\0", "\0\0\0\r"])
@pytest.mark.parametrize(
    ("start", "line"),
    [(Chess(), f'{ENDING} id "Réti";'), (ConnectFour(), "4453 -2"), (Othello(), "f5d6")],
)
def test_a_nul_may_end_each_line(read, start, line, end):
    clean, saved = (read(3 * (line + one).encode("cp1252"), start) for one in ("\n", end))
    assert meaning(saved) == meaning(clean)
    assert saved[0].tags == clean[0].tags


def test_a_nul_within_a_line_is_still_refused(read):
    with pytest.raises(OutplayError, match="not text"):
        read("4453\0\0\0\x004\n", ConnectFour())
    assert read("4453\n44\x0053\n", ConnectFour())[1].error


@pytest.mark.parametrize("quote", ['[Event "b"] too', '[Event "b"]\n[Site "c"]\n\n1. 9-13 *\n'])
def test_a_comment_may_quote_tags(read, quote):
    records = read(f'[Event "a"]\n1. 11-15 {{see\n{quote}}} 22-18 *\n1. 9-13 *', Checkers())
    assert [(record.text, record.error) for record in records] == [
        ("1. 11-15 22-18", None),
        ("1. 9-13", None),
    ]


@pytest.mark.parametrize("comment", ["", "{good}"])
def test_a_comment_left_open_spares_the_next_game(read, comment):
    bad, good = read(f'1. e4 {{oops *\n\n[Event "b"]\n\n1. d4 {comment} d5 *', Chess())
    assert "never closed" in str(bad.error)
    assert fens([good]) == [after("d4 d5")]


def cells(columns):
    return ",".join("".join(column.ljust(6, "b") for column in [*columns, *7 * [""]][:7]))


@pytest.mark.parametrize("seed", range(8))
def test_a_row_of_connect_four_cells_is_its_position(read, seed):
    game, columns, rng = ConnectFour(), 7 * [""], random.Random(seed)
    while not game.is_over() and len("".join(columns)) < 8 + 4 * seed:
        move = rng.choice([*game.moves()])
        columns[move] += "xo"[game.turn()]
        game.play(move)
    headings = ",".join(column + row for column in "abcdefg" for row in "123456")
    (record,) = read(f"{headings},class\n{cells(columns)},draw\n", ConnectFour())
    assert str(record.game) == str(game) == str(ConnectFour().after(record.text))
    assert record.tags == {"Result": "draw"}


@pytest.mark.parametrize(
    ("columns", "reason"),
    [(["bx"], "empty cell below"), (["xx"], "x moves first"), (["ox"], "no order of moves")],
)
def test_cells_that_no_game_leads_to_are_refused(read, columns, reason):
    (record,) = read(cells(columns), ConnectFour())
    assert re.search(f"line 1: .*{reason}", str(record.error))
