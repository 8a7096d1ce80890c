"""Every part of a line is read as what it is, or is refused."""

import gzip
import itertools

import pytest

from outplay import NotationError, OutplayError
from outplay.cli.loaders import load_position
from outplay.files import read_records
from outplay.games import Checkers, ConnectFour, Kalah, Othello, TicTacToe
from tests.files.test_reading import BOARD, pipe, read, written

__all__ = ["read"]

FEN = "W:W18,K10:B1-3"
LIMIT = 1_000_000


def outcomes(records):
    return [str(r.error).partition(", ")[2] if r.error else written(r) for r in records]


@pytest.mark.parametrize(
    ("start", "line", "moves"),
    [
        (Checkers(), f"{FEN}; 18-14 1-5", "18-14 1-5"),
        (Checkers(), f'"{FEN}";"18-14";"1-5"', "18-14 1-5"),
        (Checkers(), f"{FEN} {{a problem}} 1. ... 18-14 {{best}} 2. 1-5 0-1", "18-14 1-5"),
        (Checkers(), f"{FEN}; White to win", ""),
        (Checkers(), f"{FEN}; 1847", ""),
        (Checkers(), f"{FEN}; v2 of the problem", ""),
        (Othello(), f"{BOARD} O; D6:+0; 12 empty corners; 1990", ""),
        (Checkers(), f"{FEN} {{a remark\nof two lines}}", ""),
        (Checkers(), "11-15; 22-18; 15x22 {forced}", "11-15 22-18 15x22"),
        (Checkers(), "1. 11-15; 22-18; 15x22 # forced", "11-15 22-18 15x22"),
        (Checkers(), "1. 11-15 ; 9-13 is weaker\n22-18", "11-15 22-18"),
        (Othello(), f"{BOARD} O;d6c3", "d6 c3"),
        (Othello(), f"{BOARD} O; d6; c3 % two moves", "d6 c3"),
        (Othello(), f"{BOARD.replace('O', '0')} 0; d6", "d6"),
        (Othello(), f"{BOARD} O; note: easy", ""),
        (Othello(), "d3c3b3b2f5a3a1c1; pass; e3", "d3 c3 b3 b2 f5 a3 a1 c1 pass e3"),
    ],
)
def test_what_follows_a_semicolon_is_played_unless_it_is_a_remark(read, start, line, moves):
    assert outcomes(read(line, start)) == [moves]


def test_a_position_with_moves_is_written_as_the_command_takes_it(read):
    (record,) = read(f"{FEN};18-14", Checkers())
    assert record.text == f"{FEN}; 18-14"
    assert str(record.game) == str(Checkers.from_fen("B:W14,K10:B1-3"))


@pytest.mark.parametrize(
    ("start", "text", "message"),
    [
        (Checkers(), f"{FEN}; 18-14 oops", 'move 2 ("oops")'),
        (Checkers(), "W:W18:B1 2", "commas between its squares"),
        (Checkers(), "?:W18:B1", "does not say who is to move"),
        (Checkers(), "1. 11-15 24-20 2. ... ... 3. 8-11 *", "moves that are not given"),
        (Checkers(), "1. 11-15 24-20 2. ... 3. 8-11 *", "moves that are not given"),
        (Checkers(), "1. a6-b5 *", "a6 is a light square"),
        (Checkers(), '[GameType "21,B,8,8,N0,0"] 1. 11-15 *', "lays the board out"),
        (Checkers(), '[GameType "21,B,10,10,N1,0"] 1. 11-15 *', "lays the board out"),
        (Othello(), f"{BOARD} 0", "X or O to move"),
        (Othello(), f"{BOARD} -12", "X or O to move"),
        (Othello(), f"{BOARD} O; d6; F6:-2", '"d6" is not a score'),
        (Othello(), f"{BOARD} O; D6:+0; F6 -2;", '"F6 -2" is not a score'),
        (Othello(), f"{BOARD} O; D6:+0,5", "is not a score"),
        (Othello(), f"{BOARD} O; D6:+0; D6:-2", "D6 has two scores"),
        (Othello(), f'[FEN "{BOARD} O; d6"] *', "holds only a position"),
        (Othello(), "f5; d6; z9", 'move 3 ("z9")'),
        (ConnectFour(), "moves,score\n4,4,5,3,2", "5 cells under 2 headings"),
        (ConnectFour(), "moves;score\n;11", "the moves are missing"),
        (ConnectFour(), "moves,score\n4453 -2,", 'move 5 ("-2")'),
        (ConnectFour(), "3.2E+15,2", 'rounded the moves to "3.2E+15"; format them as text'),
        (ConnectFour(), "Games of May", "a title needs # before it"),
        (Kalah(), "3 6 -2", 'move 3 ("-2")'),
        (TicTacToe(), "52 -1", 'move 3 ("-1")'),
    ],
)
def test_a_part_that_cannot_be_placed_is_refused(read, start, text, message):
    (record,) = read(text, start)
    assert record.game is None and message in str(record.error)


def test_the_command_drops_no_move_that_stands_among_scores():
    with pytest.raises(NotationError):
        load_position(Othello(), f"{BOARD} O; d6; C3:+2")
    assert str(load_position(Othello(), f"{BOARD} O; D6:+0;")) == str(Othello().after("f5"))


@pytest.mark.parametrize(
    "text",
    [
        "#,moves,score\n1,4453,2",
        "moves,name,score\n4453,Game #1,2",
        "name;moves;score\n;4453;2",
        "moves,score\n4453,2 # one, two",
        'moves,note,score\n4453,"see\n\n44",2',
        '"moves,score"\n"4453,2"',
        "```csv\nmoves,score\n4453,2\n```",
        "id moves score\n1 4453 2",
        "score moves\n2 4453",
        "Positions, easy\n4453 2",
    ],
)
def test_cells_keep_to_their_columns(read, text):
    (record,) = read(text, ConnectFour())
    assert (written(record), record.score) == ("4 4 5 3", 2)


def test_a_quote_that_is_never_closed_hides_no_row(read):
    assert outcomes(read('moves,note\n44,"a\n53,b', ConnectFour())) == ["4 4", "5 3"]


def test_any_games_table_keeps_its_scores(read):
    number, word = read("moves,score\n52.0,-1\n\uff15\uff11,draw", TicTacToe())
    assert outcomes([number, word]) == ["5 2", "5 1"]
    assert (number.score, word.score, word.tags) == (-1, None, {"Score": "draw"})


def test_an_othello_position_may_have_one_score(read):
    (record,) = read(f"{BOARD} O; -4;", Othello())
    assert (record.score, record.scores, record.game.turn()) == (-4, {}, 1)


@pytest.mark.parametrize("form", ['[FEN "{}"] *', "{}"])
def test_an_othello_fen_in_ranks_runs_from_row_8(read, form):
    (record,) = read(form.format("8/8/8/3ppp2/3Pp3/8/8/8 w - - 0 1"), Othello())
    assert str(record.game) == str(Othello().after("f5"))


@pytest.mark.parametrize(
    "text",
    [
        "1. 09-14 1. ... 22-18 2. 05-09 *",
        "1. 9-14 ...\n1. ... 22-18\n2. 5-9 ... *",
        "01. 9-14 01\u2026 22-18 02. 5-9 0-0",
        "1. 9-14(!) 22-18!?$3 2. 5-9(?!) 2-0",
        "1. 9-14% a remark (\n22-18 2. 5-9 1-1",
        "1. 9 -\n14 22\n-18 2. 5-9 *",
        "1. b6-c5 c3-d4 2. a7-b6 *",
        "1. b6c5 C3D4 2. a7 - b6 *",
        '[GameType "21,B,8,8,A0,0"] 1. g3-f4 f6-e5 2. h2-g3 *',
        '[Event "a [b c] \\"d\\" {"] 1. 9-14 22-18 2. 5-9 *',
        '[\nEvent\n"two\nlines"\n]\n1. 9-14 22-18 2. 5-9 *',
        '1. 9-14 (/FEN "W:W18:B1"/ 18-15) 22-18 2. 5-9 *',
        '/FEN "B:W21-32:B1-12"/\n9-14 22-18\n5-9 *',
        '/FEN\n"B:W21-32:B1-6:B7-12"/ 9-14 22-18 5-9 *',
    ],
)
def test_the_pdn_reading_grammar(read, text):
    assert outcomes(read(text, Checkers())) == ["9-14 22-18 5-9"]


def test_a_star_after_a_move_ends_the_game_only_if_another_begins(read):
    records = read("1. 11-15* 22-18 2. 15:22* 1. 9-13*", Checkers())
    assert outcomes(records) == ["11-15 22-18 15x22", "9-13"]


@pytest.mark.parametrize(
    "tags", ['[FEN "W:Wa1,Kh8:Bb8"]', '[GameType "21,B,8,8,A0"][FEN "W:Wh8,Ka1:Bg1"]']
)
def test_a_fen_may_name_its_squares(read, tags):
    (record,) = read(tags, Checkers())
    assert str(record.game) == str(Checkers.from_fen("W:W29,K4:B1"))


def test_a_setup_in_mid_game_begins_a_record_with_the_same_tags(read):
    before, after = read('[Event "a"]\n1. 11-15\n/FEN "W:W18:B1"/ 18-15 2. 1-5 *', Checkers())
    assert outcomes([before, after]) == ["11-15", "18-15 1-5"]
    assert (after.line, after.tags["Event"]) == (3, "a")
    assert str(after.game) == str(Checkers.from_fen("W:W15:B5"))


def test_a_wrapped_tag_keeps_its_words(read):
    (record,) = read('[Event "two\nlines"]\n1. 11-15 *', Checkers())
    assert record.tags["Event"] == "two lines"


SGF = "(;FF[4]GM[2]\nC[a :) \\] b\nf5]\n;B[f5]\n(;W[d6])\n(;W[f6]))"
PGN = '[Event "a"]\n[Site "b"]\n\n1. 11-15 22-18 2.\n15x22 1-0'


@pytest.mark.parametrize(
    ("start", "good", "foreign"),
    [
        (Othello(), "f5", SGF),
        (Othello(), "f5", "(;FF[4]B[f5])"),
        (Checkers(), "11-15", SGF),
        (Othello(), "f5", "(;GM[Amazons]B[D1-D7-G7];)"),
        (Checkers(), "11-15", "(;GM[Othello]\nB[f5];)"),
        (Kalah(), "3", f"{BOARD} O; D6:+0;"),
        (ConnectFour(), "4", FEN),
        (Othello(), "f5", FEN),
    ],
)
def test_a_record_of_another_format_is_refused_and_the_rest_is_read(read, start, good, foreign):
    first, refused, last = outcomes(read(f"{good}\n{foreign}\n{good}", start))
    assert first == last == good and refused.startswith("line 2: ")


@pytest.mark.parametrize("foreign", [PGN, SGF, '[Event "a"]\n1. 4 4\n2. 5 3'])
def test_no_line_of_a_longer_format_passes_for_a_position_in_a_list(read, foreign):
    first, refused = outcomes(read(f"4\n{foreign}\n4", ConnectFour()))
    assert first == "4" and refused.startswith("line 2: this is in a format that is not read")


def test_a_comment_may_quote_another_format(read):
    assert outcomes(read(f"1. f5 {{from\n{SGF}\n}} d6 *", Othello())) == ["f5 d6"]


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(b"11-15\n", mtime=0),
        b"PK\x03\x04\x14\0",
        b"%PDF-1.4\n",
        b"\x14\x18\x01\x02" + bytes(12),
        '{"position": "11-15"}\n'.encode("utf-16"),
        b'[\n  {\n    "position": "11-15"',
        b"{\\rtf1\\ansi 11-15}",
        b"<!DOCTYPE html>\n<html>",
    ],
)
def test_a_file_of_another_kind_is_refused_whole(read, content):
    with pytest.raises(OutplayError, match=r"cannot read .*games\.txt: it is not text"):
        read(content, Checkers())


@pytest.mark.parametrize(("start", "good"), [(ConnectFour(), "4"), (Othello(), "f5")])
def test_a_line_may_reach_the_limit_and_not_pass_it(read, start, good):
    text = "\n".join([good.ljust(LIMIT), good.ljust(LIMIT + 1), " " * 3 * LIMIT + good, good])
    records = read(text, start)
    refusal = "this line is longer than the limit of 1,000,000 characters"
    assert outcomes(records) == [good, f"line 2: {refusal}", f"line 3: {refusal}", good]
    assert records[-1].line == 4


def test_a_game_that_loses_a_line_is_refused_whole(read):
    text = f'[Event "a"]\n1. f5\n{"x" * (LIMIT + 1)}\nd6 *\nf5f6'
    lost, good = outcomes(read(text, Othello()))
    assert lost.startswith("line 3: this line is longer") and good == "f5 f6"


def test_a_line_that_never_ends_is_refused_at_the_limit(monkeypatch):
    chunks = itertools.repeat(b"4" * 1000, 5000)
    pipe(monkeypatch, chunks)
    assert "longer than the limit" in str(next(read_records("-", ConnectFour())).error)
    assert len(list(chunks)) > 3900


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("text", ["4", "4\n"])
def test_the_shortest_file_needs_no_byte_order_mark(read, text, encoding):
    assert outcomes(read(text.encode(encoding), ConnectFour())) == ["4"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "cp1252"])
def test_a_pipe_in_any_encoding_is_answered_line_by_line(monkeypatch, encoding):
    lines = ["moves,name\n", "4,Ann\n", "44,Müller\r\n", "4,Zoë\n"]
    chunks = iter([line.encode(encoding) for line in lines])
    pipe(monkeypatch, chunks)
    records = read_records("-", ConnectFour())
    assert [next(records).tags["name"] for _ in range(2)] == ["Ann", "Müller"]
    assert len(list(chunks)) == 1


def test_windows_1252_may_first_show_deep_in_a_file(read):
    content = '[Event "Café"] *\n'.encode() + b" \n" * 100_000 + b'[Event "Caf\xe9"] 11\x9615 *'
    first, last = read(content, Checkers())
    assert (first.tags["Event"], last.tags["Event"], written(last)) == ("Café", "Café", "11-15")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line", ["44\n", "\x1b[1m44\x1b[0m\n"])
def test_the_first_line_of_a_pipe_is_read_before_any_other_comes(monkeypatch, line, encoding):
    chunks = iter([line.encode(encoding), b"never asked for"])
    pipe(monkeypatch, chunks)
    assert next(read_records("-", ConnectFour())).moves == [3, 3]
    assert len(list(chunks)) == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "cp1252"])
def test_control_codes_do_not_hide_the_encoding(read, encoding):
    content = "moves,name\r\n\x1b[31m44\x1b[0m,José\r\n\x1a".encode(encoding)
    (record,) = read(content, ConnectFour())
    assert (record.moves, record.tags) == ([3, 3], {"name": "José"})
