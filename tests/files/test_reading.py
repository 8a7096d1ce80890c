"""Reading whole files, as they are written and as they are saved."""

import io
import itertools
import sys
from types import SimpleNamespace

import pytest

from outplay import IllegalMoveError, NotationError, OutplayError
from outplay.files import read_records
from outplay.games import MNK, Checkers, ConnectFour, Kalah, Othello, TicTacToe

# After f5, by hand: White's three replies are f4, d6 and f6.
BOARD = "-" * 27 + "OX------XXX" + "-" * 26
OBF = f"{BOARD} O; D6:+0; F6:-2; F4:-8;\n"
PGN = '[Event "Café"]\n[Result "0-0"]\n1. F5 D6\n2. C3 D3\n\n[Event "B"]\n\n1. F5 F6 *\n'
PDN = (
    '[Event "Café"]\n1. 11-15 22-18\n2. 15x22 25x18 1/2-1/2\n\n'
    '[Event "B"]\n[FEN "W:W18,K10:B1-3."]\n0-1\n'
)
GGF = (
    "1 (;GM[Othello]PB[Café]TY[8]RE[+2.00:r]BO[8 -------- -------- -------- ---O*--- ---*O--- "
    "-------- -------- -------- *]B[F5//0.01]W[d6/-1.50/2.3];)\n(;GM[Othello]B[f5]W[f6];)\n"
)
SAMPLES = {
    "ggf": (Othello(), GGF),
    "list": (ConnectFour(), "4453 -2\n71 0\n# café\n12 11\n"),
    "obf": (Othello(), OBF * 2),
    "transcripts": (Othello(), "f5d6c3\nf5f6\n"),
    "pgn": (Othello(), PGN),
    "pdn": (Checkers(), PDN),
    "squares": (MNK(9, 9, 5), "e5 f6\na1\n"),
}
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "latin-1": lambda text: text.encode("latin-1"),
    "dos": lambda text: f"{text}\x1a".encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}
TYPED = {
    "upper": str.upper,
    "lower": str.lower,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "indented": lambda text: text.replace("\n", " \t\n  "),
    "remarks": lambda text: "% one\n" + text.replace("\n", " # two\n"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "hard spaces": lambda text: text.replace(" ", "\u00a0"),
}


@pytest.fixture
def read(tmp_path):
    def run(content, start):
        path = tmp_path / "games.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_records(path, start))

    return run


def meaning(records):
    assert records
    assert [record.error for record in records if record.error] == []
    return [(str(r.start), r.moves, str(r.game), r.score, r.scores) for r in records]


def written(record):
    assert record.error is None
    return " ".join(map(record.start.format_move, record.moves))


@pytest.mark.parametrize(("sample", "form"), list(itertools.product(SAMPLES, SAVED)))
def test_encodings_and_line_ends_change_nothing(read, sample, form):
    start, text = SAMPLES[sample]
    clean, saved = read(text, start), read(SAVED[form](text), start)
    assert meaning(saved) == meaning(clean)
    assert [(r.line, r.text, r.tags) for r in saved] == [(r.line, r.text, r.tags) for r in clean]


@pytest.mark.parametrize(("sample", "form"), list(itertools.product(SAMPLES, TYPED)))
def test_case_space_and_remarks_change_nothing(read, sample, form):
    start, text = SAMPLES[sample]
    assert meaning(read(TYPED[form](text), start)) == meaning(read(text, start))


@pytest.mark.parametrize(
    ("line", "moves", "score"),
    [
        ("4453", "4 4 5 3", None),
        ("4453 2", "4 4 5 3", 2),
        ("4453;-2", "4 4 5 3", -2),
        ("4453 \u22122", "4 4 5 3", -2),
        ('"4453","2.0",,', "4 4 5 3", 2),
        ("moves,score\n4453,2", "4 4 5 3", 2),
        ('Score,name,Moves\n2,"a, b",4453.0', "4 4 5 3", 2),
        ("position;nodes\n4 4;3", "4 4", None),
        ("moves score\n\x1b[32m4453\x1b[0m 2", "4 4 5 3", 2),
        ("4 4 5 3", "4 4 5 3", None),
        ("4, 4, 5,3", "4 4 5 3", None),
        ("4-4-5-3", "4 4 5 3", None),
        ("4-4-5 3", "4 4 5", 3),
        ("4 4 5,3", "4 4 5", 3),
        ("4 4 5 +3", "4 4 5", 3),
        ("4 4 5 0", "4 4 5", 0),
        ("44 1\n1 2", "1", 2),
        ("44\n1 2", "1 2", None),
    ],
)
def test_a_connect_four_score_is_told_from_the_moves(read, line, moves, score):
    record = read(line, ConnectFour())[-1]
    assert (written(record), record.score) == (moves, score)


def test_wide_boards_have_columns_of_two_digits(read):
    records = read("10 11 3\n10 11 -3\n", ConnectFour(12, 6))
    assert [(r.moves, r.score) for r in records] == [([9, 10, 2], None), ([9, 10], -3)]


def test_obf_gives_the_position_and_every_score(read):
    (record,) = read(OBF, Othello())
    assert str(record.game) == str(Othello().after("f5"))
    assert (record.text, record.score, record.scores) == (f"{BOARD} O", 0, {43: 0, 45: -2, 29: -8})
    assert meaning(read(OBF.replace(";", ",").replace(" ", ","), Othello())) == meaning([record])


def test_a_transcripts_missing_pass_is_filled_in(read):
    (record,) = read("d3c3b3b2f5a3a1c1e3", Othello())
    assert written(record) == "d3 c3 b3 b2 f5 a3 a1 c1 pass e3"


def test_pdn_gives_games_and_problems_with_their_tags(read):
    game, problem = read(PDN, Checkers())
    assert written(game) == "11-15 22-18 15x22 25x18"
    assert game.tags == {"Event": "Café", "Result": "1/2-1/2"}
    assert (problem.line, problem.text, problem.moves) == (5, "W:W18,K10:B1-3.", [])
    assert str(problem.game) == str(Checkers.from_fen("W:WK10,18:B1,2,3"))


@pytest.mark.parametrize(
    "text",
    [
        "1. 11-15 {a (remark\n1. over [two] lines} 22-18 2. 15x22 *",
        "1. 11-15 (1. 9-13 (1. 9-14 {)} 1-0)\n22-17) 1... 22-18 2. 15x22",
        "1.11-15! $1 22-18?! ; not 24-20 {\n2.15-22",
        "11-15; 22-18; 15x22",
        "11-15, 22-18, 15x22.",
        "1. 11\u201315 22\u201318 2. 15\u00d722 \u00bd\u2013\u00bd",
        '[Event "a "quoted" [1] name"][Round 1] 11 - 15 22-18\n\n15X22',
        "{before}\n[Event \u201cx\u201d]\n1. 11-15\n1... 22-18\n2. 15x22 1-0 {after}",
    ],
)
def test_comments_variations_and_marks_are_passed_over(read, text):
    assert [written(record) for record in read(text, Checkers())] == ["11-15 22-18 15x22"]


@pytest.mark.parametrize(
    "text",
    [
        "11-15\n9-13",
        "1. 11-15\n1. 9-13",
        "1. 11-15\n\n9-13",
        "1. 11-15 * 1. 9-13 *",
        '[Event "a"]\n11-15\n[Event "b"]\n9-13',
    ],
)
def test_games_are_told_apart(read, text):
    assert [written(record) for record in read(text, Checkers())] == ["11-15", "9-13"]


def test_problems_need_neither_results_nor_tags(read):
    text = '[Event "a"]\n[FEN "W:W18:B1"]\n[Event "b"]\n[FEN "W:W18:B2"]\n1. 18-15\nB:W18:B3\n'
    records = read(text, Checkers())
    assert [r.text for r in records] == ["W:W18:B1", "W:W18:B2 1. 18-15", "B:W18:B3"]
    assert str(records[1].game) == str(Checkers.from_fen("B:W15:B2"))


@pytest.mark.parametrize(
    ("start", "bad", "kind", "message"),
    [
        (ConnectFour(), "4444444 1", IllegalMoveError, 'line 1: move 7 ("4"): column 4 is full'),
        (ConnectFour(), "1 2", NotationError, "write 1-2 or 1 +2"),
        (ConnectFour(), ",11", NotationError, "the moves are missing"),
        (ConnectFour(), "#N/A,11", NotationError, 'move 1 ("#")'),
        (ConnectFour(), "44,2-", NotationError, "minus sign goes before"),
        (ConnectFour(), "moves,score\n44,(2)", NotationError, 'line 2: "(2)" is not a score'),
        (ConnectFour(), "44 53", NotationError, "too large for a score"),
        (ConnectFour(), "44 -2 12 3", NotationError, "must come last"),
        (ConnectFour(), "4\x1b[2J", NotationError, r'move 2 ("\x1b")'),
        (Kalah(), "3 3", IllegalMoveError, 'move 2 ("3"): pit 3 is empty'),
        (Othello(), f"{BOARD[1:]} O", NotationError, "this has 64 marks"),
        (Othello(), f"{BOARD} O; A1:+2;", NotationError, "a1 turns no disc"),
        (Othello(), f"{BOARD} O; D6:99;", NotationError, "from -64 to +64"),
        (Othello(), "1. f5 d6\n2. a1 d3 *", IllegalMoveError, 'line 2: move 3 ("a1")'),
        (Checkers(), '[A "b"]\n[FEN "W:W33:B1"]\n*', NotationError, "line 2: '33' is not a square"),
        (Checkers(), '[GameType "20"]\n1. 32-28 *', NotationError, "not English checkers"),
        (Checkers(), '[FEN "W:W18:B1\n1. 11-15 *', NotationError, "is not a tag"),
        (Checkers(), "1. 11-15\n{oops 22-18 *", NotationError, 'line 2: this "{" is never closed'),
        (Checkers(), "1. 11-15 (9-13 *", NotationError, 'this "(" is never closed'),
    ],
)
def test_a_bad_record_is_named_and_the_next_is_still_read(read, start, bad, kind, message):
    good = {Checkers: '[Event "x"]\n11-15', Othello: "f5"}.get(type(start), "4")
    first, second = read(f"{bad}\n{good}\n", start)
    assert (type(first.error), first.game) == (kind, None)
    assert "games.txt, line " in str(first.error)
    assert message in str(first.error)
    assert written(second) == good.split()[-1]


def test_records_share_no_state_with_each_other_or_the_start(read):
    start = TicTacToe().after("5")
    first, second = read("1\n2\n", start)
    first.start.play(8)
    assert list(start.moves()) == list(second.start.moves()) == [0, 1, 2, 3, 5, 6, 7, 8]
    assert list(second.game.moves()) == [0, 2, 3, 5, 6, 7, 8]


def test_an_unreadable_file_raises_at_once(tmp_path):
    (tmp_path / "packed.zip").write_bytes(b"PK\x03\x04\x14\x00\x00\x00")
    reasons = {"missing": "No such file", "": "cannot read", "packed.zip": "not text", "\0": "null"}
    for name, reason in reasons.items():
        with pytest.raises(OutplayError, match=reason):
            read_records(tmp_path / name, Othello())


def pipe(monkeypatch, chunks):
    buffer = SimpleNamespace(read1=lambda size: next(chunks, b""))
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=buffer))


@pytest.mark.parametrize(
    ("start", "line"),
    [
        (ConnectFour(), "4\n"),
        (ConnectFour(), "4\r\n"),
        (ConnectFour(), '"4\n'),
        (Othello(), "f5\n"),
        (Othello(), OBF),
        (Othello(), "(;GM[Othello]B[f5];)\n"),
        (Checkers(), "W:W18:B1; 1. 18-15\n"),
        (Checkers(), "W:W18:B1\n"),
        (Checkers(), "1. 11-15 *\n"),
    ],
)
def test_standard_input_is_answered_without_reading_ahead(monkeypatch, start, line):
    chunks = iter([line.encode(), b"unread"])
    pipe(monkeypatch, chunks)
    assert next(read_records("-", start)).error is None
    assert list(chunks) == [b"unread"]


@pytest.mark.parametrize("form", SAVED)
def test_input_may_arrive_a_byte_at_a_time(monkeypatch, form):
    pipe(monkeypatch, (bytes([byte]) for byte in SAVED[form](PDN)))
    records = list(read_records("-", Checkers()))
    assert [(r.line, r.tags["Event"], r.error) for r in records] == [
        (1, "Café", None),
        (5, "B", None),
    ]


def test_standard_input_may_be_text(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("44\n8\n"))
    good, bad = read_records("-", ConnectFour())
    assert good.moves == [3, 3]
    assert str(bad.error).startswith("standard input, line 2: move 1")
