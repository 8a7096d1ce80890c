"""The rules and notation of chess, against python-chess and the published counts."""

import random
import re

import pytest

import outplay
from docs.examples.published import KIWIPETE
from outplay import IllegalMoveError, NotationError
from outplay.cli import main
from outplay.games import Chess

chess = pytest.importorskip("chess")

# Positions and counts from the Chess Programming Wiki's "Perft Results", and Martin Sedlak's set.
AWKWARD = [
    (chess.STARTING_FEN, 5, 4865609),
    (KIWIPETE, 4, 4085603),
    ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", 6, 11030083),
    ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1", 5, 15833292),
    ("rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8", 4, 2103487),
    ("3k4/3p4/8/K1P4r/8/8/8/8 b - - 0 1", 6, 1134888),
    ("8/8/4k3/8/2p5/8/B2P2K1/8 w - - 0 1", 6, 1015133),
    ("8/8/1k6/2b5/2pP4/8/5K2/8 b - d3 0 1", 6, 1440467),
    ("5k2/8/8/8/8/8/8/4K2R w K - 0 1", 6, 661072),
    ("r3k2r/8/3Q4/8/8/5q2/8/R3K2R b KQkq - 0 1", 4, 1720476),
    ("2K2r2/4P3/8/8/8/8/8/3k4 w - - 0 1", 6, 3821001),
    ("8/P1k5/K7/8/8/8/8/8 w - - 0 1", 6, 92683),
    ("K1k5/8/P7/8/8/8/8/8 w - - 0 1", 6, 2217),
]


def counted(board, depth):
    if depth == 1:
        return board.legal_moves.count()
    total = 0
    for move in board.legal_moves:
        board.push(move)
        total += counted(board, depth - 1)
        board.pop()
    return total


def is_over(board):
    return board.is_checkmate() or any(
        (board.is_stalemate(), board.is_insufficient_material(), board.halfmove_clock >= 100)
    )


def seeded_game(seed):
    """The one board, after each of its random moves."""
    luck = random.Random(seed)
    board = chess.Board(AWKWARD[seed % 5][0] if seed % 2 else chess.STARTING_FEN)
    yield board
    while not is_over(board):
        board.push(luck.choice([*board.legal_moves]))
        yield board


@pytest.mark.parametrize(("fen", "depth", "count"), AWKWARD)
def test_perft_of_the_awkward_positions(fen, depth, count):
    game = Chess.from_fen(fen)
    assert outplay.perft(game, 3) == counted(chess.Board(fen), 3)
    assert outplay.perft(game, depth) == count


@pytest.mark.parametrize("seed", range(4))
def test_perft_of_random_positions(seed):
    for board in seeded_game(seed):
        if board.ply() % 23 == 0 or is_over(board):
            assert outplay.perft(Chess.from_fen(board.fen()), 3) == counted(board, 3), board.fen()


def test_seeded_games_agree_move_for_move():
    endings = set()
    for seed in range(14):
        boards = seeded_game(seed)
        board = next(boards)
        game, before = Chess.from_fen(board.fen()), board.copy()
        for board in boards:
            played = board.peek()
            assert sorted(map(game.format_move, game.moves())) == sorted(
                map(str, before.legal_moves)
            )
            move = game.parse_move(str(played))
            assert game.san(move) == before.san(played)
            assert game.parse_move(game.san(move)) == move
            game.perform(move)
            before.push(played)
            assert (game.fen(), game.quiet()) == (board.fen(), not board.is_check())
            assert vars(Chess.from_fen(game.fen())) == vars(game)
        lead = (-1 if board.turn else 1) * board.is_checkmate()
        assert (game.is_over(), game.value()) == (True, (lead, -lead))
        endings.add(board.outcome(claim_draw=True).termination.name)
    assert endings >= {"CHECKMATE", "INSUFFICIENT_MATERIAL", "FIFTY_MOVES"}


@pytest.mark.parametrize(
    ("fen", "values"),
    [
        ("7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", (0, 0)),
        ("R6k/8/6K1/8/8/8/8/8 b - - 100 90", (1, -1)),  # mate comes before the clock
        ("7k/8/6K1/8/8/8/8/R7 w - - 100 90", (0, 0)),
        ("7k/8/6K1/8/8/8/8/N7 w - - 0 1", (0, 0)),
        ("7k/8/6K1/8/8/8/1b6/B1B5 w - - 0 1", (0, 0)),
        ("7k/8/6K1/8/8/8/b7/B7 b - - 0 1", None),
        ("7k/8/6K1/8/8/8/8/NN6 w - - 0 1", None),
        ("7k/8/6K1/8/8/8/n7/N7 w - - 0 1", None),
    ],
)
def test_the_ends_of_a_game(fen, values):
    game = Chess.from_fen(fen)
    assert is_over(chess.Board(fen)) == game.is_over() == (values is not None)
    assert values is None or game.value() == values


def test_the_estimate_is_the_same_for_either_colour():
    for board in (board for seed in range(4) for board in seeded_game(seed)):
        mirrored = Chess.from_fen(board.mirror().fen())
        assert Chess.from_fen(board.fen()).value() == mirrored.value()[::-1], board.fen()


@pytest.mark.parametrize(
    "text",
    [
        "e2e4 e7e5 g1f3 b8c6 f1b5 g8f6 e1g1 f6e4",
        "1. e4 e5 2. Nf3 Nc6 3. Bb5 Nf6 4. O-O Nxe4 *",
        "1.e4 e5 2.Nf3! {the usual} 2...Nc6 3.Bb5 $1 Nf6?! 4.0-0 Ne4",
        "e2-e4, e7-e5, Ng1-f3, Nb8-c6, Bf1-b5, Ng8-f6, o-o, Nf6:e4",
        "e4 e5 ♘f3 ♞c6 ♗b5 ♞f6 0\u20130 ♞\u00d7e4",
        "E4 e5 nf3 nc6 bb5 nf6 OO nxe4",
    ],
)
def test_moves_as_people_write_them(text):
    fen = "r1bqkb1r/pppp1ppp/2n5/1B2p3/4n3/5N2/PPPP1PPP/RNBQ1RK1 w kq - 0 5"
    assert Chess().after(text).fen() == fen


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("e5", IllegalMoveError, "not legal here"),
        ("d4 d5 Nf3 Nf6 Nd2", IllegalMoveError, "Nbd2 or Nfd2"),
        ("e4 f5 Qh5 a6", IllegalMoveError, "in check"),
        ("a4 b5 axb5 h6 b6 h5 bxa7 h4 axb8", IllegalMoveError, "axb8=Q or axb8=R"),
        ("castle", NotationError, "written like e4"),
    ],
)
def test_a_bad_move_is_refused_with_the_reason(text, error, message):
    with pytest.raises(error, match=message):
        Chess().after(text)


@pytest.mark.parametrize(
    ("fen", "message"),
    [
        ("", "has 0 field"),
        ("4k3/8/8/8/8/8/4K3 w", "7 rank"),
        ("4k3/8/8/8/8/8/8/4K4 w", "rank 1 has 9"),
        ("4k3/8/8/8/8/8/8/4K2X w", '"X" is no piece'),
        ("4k3/8/8/8/8/8/8/4K3 x", "w or b"),
        ("8/8/8/8/8/8/8/4K3 w", "Black has 0 kings"),
        ("4k3/8/8/8/8/8/8/K3K3 w", "White has 2 kings"),
        ("4k2P/8/8/8/8/8/8/4K3 w", "cannot stand on h8"),
        ("4k3/8/8/8/8/8/PPPPPPPP/QQ2K3 w", "8 pawns and 1 promoted"),
        ("4k3/8/8/8/8/8/8/K3R3 w", "Black is in check, but White is to move"),
        ("8/8/8/8/8/8/8/3kK3 w", "Black is in check"),
        ("4k3/8/8/8/8/8/8/4K3 w K", "rook on h1"),
        ("4k3/8/8/8/8/8/8/4K2R w H", "some of KQkq"),
        ("4k3/8/8/8/8/8/8/4K3 w - e6", "can just have passed e6"),
        ("4k3/8/8/8/8/8/8/4K3 w - - -1 1", "a counter is a number"),
        ("4k3/8/3N1N2/8/8/8/8/4K3 b", "check from d6 and f6 at once"),
        ("R3k2R/8/8/8/8/8/8/4K3 b", "check from a8 and h8 at once"),
    ],
)
def test_an_impossible_position_is_refused_with_the_reason(fen, message):
    with pytest.raises(NotationError, match=re.escape(message)):
        Chess.from_fen(fen)


def test_the_board_is_drawn():
    game = Chess().after("e4 f5 Qh5")
    lines = str(game).splitlines()
    assert [line[2:] for line in lines[:8]] == str(chess.Board(game.fen())).splitlines()
    assert lines[-1] == "Black (k) to move, in check"
    assert [game._repr_svg_().count(figure) for figure in "♔♛♜"] == [1, 1, 2]


def test_the_command_takes_a_fen_and_moves(capsys):
    board = chess.Board(KIWIPETE)
    board.push_san("O-O")
    assert main(["perft", "chess", f"{KIWIPETE}; O-O", "--depth", "2"]) == 0
    assert int(capsys.readouterr().out) == counted(board, 2)


@pytest.mark.parametrize(
    "fen",
    [
        "r3k2r/8/8/8/8/8/8/R2K3R w KQkq - 0 1",
        "1r2k2r/8/8/8/8/8/8/4K2R b KQkq - 0 1",
        "r3k2r/8/8/8/8/8/8/R3K2R w HAh - 0 1",
        "4k3/8/8/3P4/8/8/8/4K3 w - e6 0 1",
        "nnnnknnn/pppppppp/8/8/8/PPPPPPPP/PPPPPPPP/QQQQKQQQ w - - 0 1",
        "4k3/8/3N1N2/8/8/8/8/K3R3 b - - 0 1",
    ],
)
def test_an_editors_position_is_played_unless_the_reading_is_strict(fen):
    board = chess.Board(fen)
    if board.status() & chess.STATUS_INVALID_EP_SQUARE:
        board.ep_square = None
    with pytest.raises(NotationError):
        Chess.from_fen(fen)
    game = Chess.from_fen(fen, strict=False)
    assert game.fen() == board.fen()
    assert {*map(game.format_move, game.moves())} == {move.uci() for move in board.legal_moves}


@pytest.mark.parametrize("piece", "QRBNP")
def test_the_estimate_favours_an_army_of_any_size(piece):
    board = chess.Board(f"k7/pp6/pp6/{4 * (8 * piece + '/')}7K w - - 0 1")
    lead, other = (
        Chess.from_fen(one.fen(), strict=False).value() for one in (board, board.mirror())
    )
    assert lead == other[::-1] and lead[0] > 1000


@pytest.mark.parametrize(
    ("mover", "written", "castling"),
    [("w", "e1h1", "O-O"), ("w", "e1a1", "O-O-O"), ("b", "e8h8", "O-O"), ("b", "e8a8", "O-O-O")],
)
def test_castling_may_be_written_as_a_move_onto_the_rook(mover, written, castling):
    game = Chess.from_fen(f"r3k2r/8/8/8/8/8/8/R3K2R {mover} KQkq -")
    assert game.san(game.parse_move(written)) == castling
    with pytest.raises(IllegalMoveError):
        Chess.from_fen(f"r3k2r/8/8/8/8/8/8/R3K2R {mover} - -").parse_move(written)


def test_a_board_full_of_queens_is_good_for_their_side():
    fen = "6bk/6pp/QQQQQ3/QQQQQQ2/1QQQQQQ1/Q1QQQQQQ/QQQQQQQQ/KQQQQQQQ b - - 0 1"
    assert Chess.from_fen(fen, strict=False).value()[0] > 30_000
