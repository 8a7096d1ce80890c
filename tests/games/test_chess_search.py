"""The searches on chess. Each takes seconds to compile."""

import pytest

import outplay
from outplay import naive
from outplay.games import Chess

chess = pytest.importorskip("chess")
pytestmark = pytest.mark.thorough

# The second is Paul Morphy's problem. Stockfish 15.1 gives the distances of the others.
MATES = [
    ("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", 1),
    ("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", 2),
    ("r2qkb1r/pp2nppp/3p4/2pNN1B1/2BnP3/3P4/PPP2PPP/R2bK2R w KQkq - 1 1", 2),
    ("r1b1kb1r/pppp1ppp/5q2/4n3/3KP3/2N3PN/PPP4P/R1BQ1B1R b kq - 0 1", 3),
    ("1k5r/pP3ppp/3p2b1/1BN1n3/1Q2P3/P1B5/KP3P1P/7q w - - 1 1", 3),
    ("1r2k1r1/pbppnp1p/1b3P2/8/Q7/B1PB1q2/P4PPP/3R2K1 w - - 0 21", 4),
    ("4r2k/6pp/8/6N1/2Q5/8/6PP/6K1 w - - 0 1", 4),
    ("2q1nk1r/4Rp2/1ppp1P2/6Pp/3p1B2/3P3P/PPP1Q3/6K1 w - - 0 1", 5),
    ("6r1/p3p1rk/1p1pPp1p/q3n2R/4P3/3BR2P/PPP2QP1/7K w - - 0 1", 5),
]


@pytest.mark.parametrize(("fen", "moves"), MATES)
def test_a_mate_has_its_exact_distance(fen, moves):
    game, board = Chess.from_fen(fen), chess.Board(fen)
    result = outplay.Engine().solve(game)
    assert (result.score.outcome, result.score.plies) == ("win", 2 * moves - 1)
    for move in result.pv:
        board.push_uci(game.format_move(move))
        game.perform(move)
    assert (board.is_checkmate(), len(board.move_stack)) == (True, 2 * moves - 1)


def test_the_clock_can_come_before_a_mate():
    engine, fen = outplay.Engine(), "7k/8/5K2/8/8/8/8/R7 w - - {} 80"
    found = [str(engine.solve(Chess.from_fen(fen.format(n))).score) for n in (0, 98, 97, 99, 0)]
    assert found == ["win in 3", "draw", "win in 3", "draw", "win in 3"]


def test_a_third_occurrence_is_a_draw_whatever_the_clock():
    start = Chess.from_fen("7k/8/8/8/8/8/q7/6KN w - - 0 1")
    line = ["Kf1", "Kh7", "Kg1", "Kh8"] * 2
    *history, game = (start.after(" ".join(line[:count])) for count in range(9))
    result = outplay.Player(depth=6).choose(game, history=history)
    assert (game.san(result.move), result.score.value) == ("Kf1", 0)


def test_a_search_by_depth_is_minimax():
    game = Chess().after("e4 e5 Nf3 Nc6 Bc4 Nf6 Ng5")
    assert outplay.search(game, depth=2).score == naive.minimax(game, 2).score


def test_king_and_rook_win_in_at_most_sixteen_moves():
    table = outplay.tabulate(Chess.from_fen("8/8/8/4k3/8/8/8/R3K3 w - - 0 1"))
    assert table.longest == 31
    assert str(table.score(Chess.from_fen("7k/8/5K2/8/8/8/8/R7 w - - 12 80"))) == "win in 3"


@pytest.mark.parametrize(
    "fen",
    [
        "8/8/8/4k3/8/8/8/1Q2K3 w",
        "8/8/8/4k3/8/8/8/R3K3 w",
        "8/8/8/4k3/8/8/8/2B1KB2 w",
        "8/8/8/4k3/8/8/8/1N2KB2 w",
        "4k3/8/8/8/8/8/4P3/4K3 w",
    ],
)
def test_a_player_wins_the_won_endings(fen):
    player, game, history = outplay.Player(nodes=100_000, seed=1), Chess.from_fen(fen), []
    while not game.is_over():
        move = player.choose(game, history=history).move
        history.append(game.copy())
        game.perform(move)
    assert game.value() == (1, -1), game.fen()


def test_chess_passes_the_check():
    assert outplay.check(Chess(), games=3) is None
