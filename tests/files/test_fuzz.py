"""Whatever the text, a parser gives a position or one of our own errors."""

import contextlib
import io
import sys
from unittest import mock

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from outplay import IllegalMoveError, NotationError, OutplayError
from outplay.files import read_records
from outplay.games import MNK, Checkers, Chess, ConnectFour, Kalah, Othello, TicTacToe
from tests.files.test_othello import wthor
from tests.files.test_reading import SAMPLES

STARTS = [ConnectFour(), ConnectFour(12, 4), Othello(), Othello(4), Checkers()]
STARTS += [Kalah(), TicTacToe(), MNK(15, 15, 5)]
PIECES = [
    *'{}()[]";:,.-+*#%$\\/ \t\n\r\0xXOKWBH0149\u00b2\u0663\u00bd\u0130\u00df\ufeff',
    *[
        "moves,score\n",
        "11-15",
        "22-18",
        "f5",
        "d6",
        "pass",
        "1.",
        "1-0",
        '[FEN "',
        '"]',
        "W:W18:B1",
        "H1",
        "-" * 16,
        "(;GM[Othello]",
        "B[f5]",
        "BO[4",
        ";)",
        '/FEN "',
        "...",
    ],
]

soup = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
seeded = settings(max_examples=300, derandomize=True, deadline=None, database=None)


@st.composite
def damaged(draw):
    _, text = draw(st.sampled_from(list(SAMPLES.values())))
    at = draw(st.integers(0, len(text)))
    return text[:at] + draw(soup) + text[at + draw(st.integers(0, 8)) :]


def records_of(content, start):
    with mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(content))):
        return list(read_records("-", start))


binary = st.binary() | st.binary().map(lambda rest: wthor([56], count=2) + rest * 9)


@seeded
@given(st.one_of(soup, damaged(), st.text()).map(str.encode) | binary)
def test_every_record_has_a_one_line_error_or_legal_moves(content):
    for start in STARTS:
        try:
            records = records_of(content, start)
        except OutplayError as error:
            assert "not text" in str(error)
            continue
        for record in records:
            if record.error:
                assert record.game is None
                assert str(record.error).isprintable()
                continue
            game = record.start.copy()
            for move in record.moves:
                game.play(move)
            assert str(game) == str(record.game)


@seeded
@given(st.one_of(soup, damaged(), st.text()))
@example("H1")
@example("4" * 5000)
def test_single_positions_and_moves_raise_only_our_errors(text):
    for parse in (Othello.from_obf, Checkers.from_fen, *(start.after for start in STARTS)):
        with contextlib.suppress(IllegalMoveError, NotationError):
            assert parse(text).turn() in (0, 1)
    for start in STARTS:
        with contextlib.suppress(IllegalMoveError, NotationError):
            assert start.parse_move(text) >= 0


@pytest.mark.parametrize(
    "piece", ["1", "(", "{", ";", "1;", '[a "', '"', " ", "-", "a1", "/FEN", "] [", "... ", "/ "]
)
def test_a_huge_line_gets_a_short_error(piece):
    """Quadratic work on a line of this length would not finish."""
    for start in (ConnectFour(), Othello(), Checkers(), Chess()):
        record, *_ = records_of(f"z {piece * 50_000}z".encode(), start)
        assert 0 < len(str(record.error or "")) < 300


FEN = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"
CHESS_PIECES = [
    *'{}()";:,.-+#=/\\ \t\n\0KQHb18',
    "--",
    "O-O",
    "e1a1",
    "Kd7",
    "1.",
    "bm ",
    "ce ",
    FEN,
]
CHESS_PIECES += ["startpos", " moves ", "fen,pgn\n", '[FEN "', '"]', FEN[:25]]


@seeded
@given(st.lists(st.sampled_from(CHESS_PIECES), max_size=12).map("".join))
def test_every_chess_record_has_a_one_line_error_or_legal_moves(text):
    for record in records_of(f"{FEN}\n{text}".encode(), Chess()):
        assert str(record.error).isprintable()
        if not record.error:
            for move in record.moves:
                record.start.perform(move)
            assert record.start.fen() == record.game.fen()


@pytest.mark.parametrize("piece", ['"', '\\"', "+", "\0", "1", "a ", "; "])
def test_a_huge_line_after_a_fen_is_read_in_one_pass(piece):
    for opening in "bm", "Kd2":
        text = f"{FEN}\n{FEN} {opening} {piece * 50_000}z"
        assert len(records_of(text.encode(), Chess())) == 2
