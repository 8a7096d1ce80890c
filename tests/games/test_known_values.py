"""Published counts and results, and mistakes that other engines have made."""

import random
from collections import Counter
from xml.etree import ElementTree

import pytest

import outplay
from docs.examples.newcomer_games import Dither
from docs.examples.published import CONNECT_FOUR, KALAH, PERFT, connect_four_result, obf_scores
from docs.examples.shared_data import connect_four_set, data_file, pons_score
from outplay.games import MNK, Checkers, ConnectFour, Kalah, Othello, TicTacToe
from outplay.naive import minimax
from tests.oracle import assert_agrees, fields, random_position


@pytest.mark.parametrize("kind", PERFT)
def test_perft_matches_the_published_counts(kind):
    assert [outplay.perft(kind(), depth) for depth in range(10)] == [1, *PERFT[kind][:9]]


def test_tic_tac_toe_has_the_published_numbers_of_games():
    assert sum(outplay.perft(TicTacToe(), depth) for depth in range(10)) == 549_946


@pytest.mark.thorough
def test_analyse_matches_minimax_on_every_tic_tac_toe_position_through_one_small_table():
    known = {}

    def best(game):
        """Minimax with a memo, as (value, plies) for the player to move."""
        key = tuple(game.stones)
        if key not in known:
            scores = {}
            for move in game.moves():
                child = game.copy()
                child.perform(move)
                value, plies = best(child)
                scores[move] = -value, plies + 1
            ranked = max(scores.values(), key=lambda s: (s[0], -s[0] * s[1]), default=None)
            known[key] = game, scores, ranked or (game.value()[game.turn()], 0)
        return known[key][2]

    best(TicTacToe())
    assert Counter(bool(scores) for _, scores, _ in known.values()) == {True: 4520, False: 958}
    engine = outplay.Engine(table_mb=0.01)
    for game, scores, _ in known.values():
        found = {move: (s.value, s.plies) for move, s in engine.analyse(game).items()}
        assert found == {move: (v, plies if v else None) for move, (v, plies) in scores.items()}
        if scores and game.empty.bit_count() <= 5:
            assert fields(engine.solve(game).score) == fields(minimax(game).score)


def self_play(game):
    plies = 0
    while (move := game.best_move()) is not None:
        game.play(move)
        plies += 1
    return plies, tuple(game.value())


def test_self_play_draws_tic_tac_toe():
    assert self_play(TicTacToe()) == (9, (0, 0))


@pytest.mark.parametrize(
    ("name", "count"),
    [("L3_R1", 1000), ("L2_R1", 1000), ("L2_R2", 1000), ("L1_R1", 1000), ("L1_R2", 30)],
)
def test_connect_four_scores_match_the_public_sets(name, count):
    rows = connect_four_set(f"Test_{name}", count)
    results = outplay.solve_many(ConnectFour().after(moves) for moves, _ in rows)
    found = [pons_score(r.score, len(moves)) for r, (moves, _) in zip(results, rows, strict=True)]
    assert found == [score for _, score in rows]


@pytest.mark.sampled
@pytest.mark.parametrize("size", [size for size in CONNECT_FOUR if size[0] * size[1] <= 30])
def test_small_connect_four_boards_have_their_published_results(size):
    assert connect_four_result(outplay.solve(ConnectFour(*size))) == CONNECT_FOUR[size]


@pytest.mark.sampled
@pytest.mark.parametrize(
    ("size", "outcome"),
    [
        ((3, 3, 3), "draw"),
        ((4, 4, 4), "draw"),
        ((5, 5, 4), "draw"),
        ((4, 3, 3), "win"),
        ((4, 4, 3), "win"),
        ((6, 5, 4), "win"),
    ],
)
def test_m_n_k_games_have_their_published_results(size, outcome):
    assert outplay.solve(MNK(*size)).score.outcome == outcome


@pytest.mark.sampled
@pytest.mark.parametrize("size", [size for size in KALAH if size[0] * size[1] <= 16])
def test_kalah_has_its_published_margins(size):
    found = [outplay.solve(Kalah(*size, empty_capture=rule)).score.value for rule in (True, False)]
    assert tuple(found) == KALAH[size]


def test_black_loses_small_othello_by_ten():
    assert str(outplay.solve(Othello(4)).score) == "loss by 10"


def test_every_move_of_the_first_fforum_problems_has_its_score():
    for line in data_file("othello/fforum-1-19.obf").read_text().strip().splitlines():
        game = Othello.from_obf(line)
        found = {game.format_move(move): s.value for move, s in outplay.analyse(game).items()}
        assert found == obf_scores(line)


BUILT_IN = {
    "tictactoe": (TicTacToe(), 2),
    "connect4": (ConnectFour(), 34),
    "connect3": (ConnectFour(5, 3, 3), 7),
    "connect5": (ConnectFour(9, 7, 5), 57),
    "mnk": (MNK(4, 4, 3), 10),
    "mnk3": (MNK(4, 3, 3, players=3), 6),
    "othello": (Othello(), 54),
    "othello6": (Othello(6), 26),
    "kalah": (Kalah(3, 2), 2),
    "checkers": (Checkers(), 30),
}


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_game_agrees_with_minimax(name):
    (start, plies), engine, chance = BUILT_IN[name], outplay.Engine(compiled=True), random.Random(3)
    for _ in range(3):
        assert_agrees(engine, random_position(start, 6, chance), 3)
        late = random_position(start, plies, chance)
        if name != "checkers" and outplay.perft(late, 6) < 3000:
            assert_agrees(engine, late)


@pytest.mark.thorough
@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_game_passes_check(name):
    assert outplay.check(BUILT_IN[name][0], games=8) is None


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_game_reads_what_it_writes_and_draws_itself(name):
    start, chance, words = BUILT_IN[name][0], random.Random(5), []
    game = start.copy()
    while not game.is_over() and len(words) < 120:
        move = chance.choice(list(game.moves()))
        words.append(game.format_move(move))
        game.play(move)
    assert vars(start.after(" ".join(words))) == vars(game)
    assert str(game) != str(start)
    assert ElementTree.fromstring(game._repr_svg_()).tag == "{http://www.w3.org/2000/svg}svg"


@pytest.mark.thorough
def test_gomoku_sees_open_threes_and_fours():
    gomoku = MNK(15, 15, 5)
    for moves, answers in [
        ("g8 a1 h8 o15 i8", {"f8", "j8"}),
        ("g8 f8 h8 a1 i8 o15 j8", {"k8"}),
        ("g8 a1 h8 o15 i8 a15", {"f8", "j8"}),
    ]:
        assert gomoku.format_move(gomoku.after(moves).best_move()) in answers


def test_a_king_can_jump_round_to_its_own_square():
    game = Checkers.from_fen("B:W14,15,22,23:BK10")
    assert {game.format_move(move) for move in game.moves()} == {"10x17x26x19x10", "10x19x26x17x10"}
    assert not game.quiet()
    assert game.after("10x10").value() == (1, -1)


def test_crowning_ends_the_turn():
    game = Checkers.from_fen("B:W26,27:B22")
    assert [game.format_move(move) for move in game.moves()] == ["22x31"]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: ConnectFour(16, 16), "272 bits"),
        (lambda: ConnectFour(3, 3, 4), "connect must be"),
        (lambda: MNK(16, 15, 5), "width must be"),
        (lambda: MNK(3, 3, 3, players=1), "players must be"),
        (lambda: Othello(5), "4, 6 or 8"),
        (lambda: Kalah(0), "pits must be"),
        (lambda: Othello.from_obf("-" * 64 + " X"), "centre"),
        (lambda: Checkers.from_fen("B:W5:B5"), "two pieces"),
        (lambda: ConnectFour.from_rows([[1, 0], [0, 0]], 2), "empty cell below"),
    ],
)
def test_an_impossible_size_or_position_is_refused(make, reason):
    with pytest.raises(outplay.OutplayError, match=reason):
        make()


@pytest.mark.parametrize(
    ("moves", "error", "message"),
    [
        (
            "4444444",
            outplay.IllegalMoveError,
            'move 7 ("4"): column 4 is full; legal moves are 1 2 3 5',
        ),
        ("44x3", outplay.NotationError, 'move 3 ("x"): a column is a number from 1 to 7'),
        ("448", outplay.NotationError, 'move 3 ("8"): a column is a number from 1 to 7'),
        ("12121212", outplay.IllegalMoveError, 'move 8 ("2"): the game is already over'),
    ],
)
def test_a_bad_move_is_named_with_its_place(moves, error, message):
    with pytest.raises(error) as caught:
        ConnectFour().after(moves)
    assert str(caught.value).startswith(message)


# Mistakes that other engines have made. The rest are in test_control, test_check and compiler/.


def test_a_lost_player_takes_the_longest_defence():
    assert TicTacToe().after("1 2 4").best_move() == 7 - 1


def test_a_block_is_found():
    assert ConnectFour().after("14131126").best_move() == 5 - 1


def test_a_kept_table_does_not_spoil_win_distances():
    engine = outplay.Engine()
    engine.solve(TicTacToe())
    result = engine.solve(TicTacToe().after("1 2 4 9"))
    assert (result.move, str(result.score)) == (7 - 1, "win in 1")


def test_every_best_move_is_shown():
    for moves, drawing in (("1", {5}), ("1 5", {2, 3, 4, 6, 7, 8, 9})):
        scores = outplay.analyse(TicTacToe().after(moves))
        assert {move + 1 for move, score in scores.items() if score.outcome == "draw"} == drawing


def test_the_score_belongs_to_the_player_to_move():
    result = outplay.solve(ConnectFour().after("4455"))
    assert str(result.score) == "win in 3"
    assert result.move + 1 in (3, 6)
    assert str(outplay.solve(ConnectFour().after("44553")).score) == "loss in 2"


def test_a_winner_does_not_dither():
    assert str(outplay.solve(Dither()).score) == "win in 5"
    assert self_play(Dither()) == (5, (1, -1))


def test_an_extra_turn_keeps_the_sign_of_the_score():
    scores = outplay.analyse(Kalah.from_pits([0, 0, 0, 0, 2, 1], [1, 0, 0, 0, 0, 0]))
    assert {pit + 1: str(score) for pit, score in scores.items()} == {5: "draw", 6: "win by 2"}


def test_a_pass_does_not_end_othello():
    game = Othello().after("d3c3b3b2f5a3a1c1")
    assert list(game.moves()) == [64]
    assert outplay.search(game, depth=3).move == 64
    assert not game.after("pass").is_over()


def test_a_finished_game_gives_no_move_and_its_result():
    game = TicTacToe().after("1 4 2 5 3")
    for result in (outplay.solve(game), outplay.search(game, depth=3), minimax(game)):
        assert (result.move, result.pv, fields(result.score)) == (None, [], ("loss", -1, 0))
    assert (game.best_move(), outplay.analyse(game)) == (None, {})


def test_not_knowing_is_not_a_draw():
    assert outplay.search(ConnectFour(), depth=2).score.outcome is None
    assert outplay.search(TicTacToe(), depth=9).score.outcome == "draw"


def test_a_playable_threat_does_not_count_as_zugzwang():
    game = ConnectFour().after("333152325325365222557766767714174")
    assert fields(outplay.solve(game).score) == fields(minimax(game).score)
